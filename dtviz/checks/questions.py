"""The two types of question: a value to calculate, and a function to write."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

from dtviz.i18n import gettext, ngettext
from dtviz.rendering.formatting import join_items, round_half_up

from .answers import (
    AnswerForm,
    HashedAnswer,
    ValidatedAnswer,
    find_unknown_names,
    get_form,
    has_form,
    is_match,
    parse_number,
)
from .code_formatting import format_literal
from .feedback import report_failure, report_stub, report_wrong_form
from .guarded_call import CheckTimeoutError, GuardedCall, InputRequestedError, call_guarded, is_stub
from .results import CheckResult, State

# Three decimals kept at every step of a sum of logarithms can accumulate this error.
MANUAL_TOLERANCE = 0.0025
EXACT_TOLERANCE = 1e-6
TWO_DECIMAL_TOLERANCE = 0.0051
UNKNOWN_MISTAKE = "unknown"  # A validator's result for a wrong answer that it cannot diagnose.

type Formula = Callable[..., Any]  # Computes a result from the arguments of a question.
type Case = tuple[Any, ...]  # The arguments of one call.


class Rule:
    """How to compute the correct result, and the result of each known mistake.

    Parameters
    ----------
    expected : callable
        Returns the correct result for a question's arguments.
    mistakes : mapping of str to callable, optional
        For each key of `mistakes.toml`, a function of the same arguments. The first match wins.
    **named : callable
        Further mistakes, as keyword arguments.

    Examples
    --------
    >>> import dtviz
    >>> Rule(dtviz.gini, {"error_for_gini": dtviz.error_rate}).expected(["a", "b"])
    0.5
    """

    def __init__(
        self, expected: Formula, mistakes: Mapping[str, Formula] = {}, /, **named: Formula
    ) -> None:
        self.expected, self.mistakes = expected, {**mistakes, **named}

    def apply_adapter(self, adapter: Callable[[Formula], Formula], **mistakes: Formula) -> Rule:
        """Return a rule with `adapter` applied to each function, and with further `mistakes`."""
        adapted = {name: adapter(compute) for name, compute in self.mistakes.items()}
        return Rule(adapter(self.expected), adapted | mistakes)


@dataclass(frozen=True)
class Calculation:
    """A question whose answer is the result of a rule on fixed arguments.

    Parameters
    ----------
    name : str
        The variable that holds the answer.
    rule : Rule
        The correct result and the known mistakes.
    arguments : tuple, optional
        The arguments of the rule's functions.
    tolerance : float, default=0.0025
        The largest absolute error that is accepted.
    names : tuple of str, optional
        The lowercase names that an answer may contain, for reporting a misspelling.

    Examples
    --------
    >>> Calculation("half", Rule(lambda n: n / 2), (3,)).judge("3/2")
    Correct.
    """

    name: str
    rule: Rule
    arguments: tuple[Any, ...] = ()
    tolerance: float = MANUAL_TOLERANCE
    names: tuple[str, ...] = ()

    def judge(self, answer: Any, seed: int = 0) -> CheckResult:
        """Check a value.

        Parameters
        ----------
        answer : object
            The student's answer.
        seed : int, default=0
            Unused. It matches the signature of `Function.judge`.

        Returns
        -------
        CheckResult
            The `state`, and the diagnosed `mistake` if there is one.

        Examples
        --------
        >>> Calculation("third", Rule(lambda: 1 / 3)).judge(0.33).mistake
        'rounded_too_far'
        """
        expected = self.rule.expected(*self.arguments)
        if not has_form(answer, expected):
            return report_wrong_form(answer, expected, self.names)
        if is_match(answer, expected, self.tolerance):
            return CheckResult(State.CORRECT)
        if self.names and (unknown := find_unknown_names(answer, self.names)):
            message = gettext("Use only these names, each in its own quotes: {names}.")
            message = message.format(names=join_items(self.names, len(self.names)))
            details = gettext("Unknown name:\n{name}").format(name=format_literal(unknown[0]))
            return CheckResult(State.WRONG, message, details=details)
        if isinstance(expected, dict) and len(answer) < len(expected):
            keys = join_items(map(str, expected), len(expected))
            message = gettext("Give an entry for each of these keys: {keys}.").format(keys=keys)
            return CheckResult(State.WRONG, message)
        if mistake := self._diagnose_mistake(answer, expected):
            return CheckResult.from_mistake(mistake)
        message = gettext("That is not the answer, nor a common mistake. Check each step.")
        return CheckResult(State.WRONG, message)

    def _diagnose_mistake(self, answer: Any, expected: Any) -> str:
        def match_mistake(tolerance: float) -> str:
            for mistake, compute in self.rule.mistakes.items():
                if is_match(answer, compute(*self.arguments), tolerance):
                    return mistake
            return ""

        if isinstance(expected, ValidatedAnswer):
            return _get_known_mistake(expected, answer)
        number = parse_number(answer) if isinstance(expected, float) else None
        # Rounding is tested first, because a mistake's result may be equally close.
        if number is not None and number == round_half_up(expected, 2):
            return "rounded_too_far"
        if (mistake := match_mistake(self.tolerance)) or self.tolerance <= EXACT_TOLERANCE:
            return mistake
        if number is not None:
            if abs(number - expected) <= max(TWO_DECIMAL_TOLERANCE, 2 * self.tolerance):
                return "rounded_too_far"
            if abs(number / 100 - expected) <= self.tolerance:
                return "percentage"
        return match_mistake(TWO_DECIMAL_TOLERANCE)


@dataclass(frozen=True)
class Function:
    """A question whose answer is a function, tested against a rule on generated arguments.

    Parameters
    ----------
    name : str
        The name of the student's function.
    rule : Rule
        The correct result and the known mistakes.
    generate_case : callable
        Takes a `random.Random` and a size, and returns a tuple of arguments.
    may_use : tuple of str, optional
        The functions (such as "entropy") or packages (such as "sklearn.tree") that the answer may
        call. Any other call to dtviz, scikit-learn or `scipy.stats` fails the check.
    sizes : sequence of int, optional
        The sizes to generate, in ascending order.
    cases_per_size : int, default=8
        The number of cases generated for each size.
    corners : sequence of tuple, optional
        Corner cases that are always tested.

    Examples
    --------
    >>> import math
    >>> Function("magnitude", Rule(abs), lambda random, size: (-size,)).judge(math.fabs)
    Correct. It passes all 10 generated inputs.
    """

    name: str
    rule: Rule
    generate_case: Callable[[Random, int], Case]
    may_use: tuple[str, ...] = ()
    sizes: Sequence[int] = (1, 2, 3, 4, 5, 6, 8, 10, 14, 20)
    cases_per_size: int = 8
    corners: Sequence[Case] = ()

    def generate_cases(self, seed: int) -> list[Case]:
        """Return distinct cases, shortest first."""
        random = Random(f"{self.name} {seed}")
        sizes = [size for size in self.sizes for _ in range(self.cases_per_size)]
        cases = [*self.corners, *(self.generate_case(random, size) for size in sizes)]
        case_by_repr = {repr(case): case for case in cases}
        return [case_by_repr[text] for text in sorted(case_by_repr, key=len)]

    def judge(self, answer: Any, seed: int = 0) -> CheckResult:
        """Check a function.

        Parameters
        ----------
        answer : callable
            The student's function.
        seed : int, default=0
            Selects the generated cases.

        Returns
        -------
        CheckResult
            The `state`, the diagnosed `mistake` if there is one, and the smallest failing call.

        Examples
        --------
        >>> Function("f", Rule(abs), lambda random, size: (size,)).judge(bool).mistake
        'constant'
        """
        if not callable(answer):
            message = gettext("`{name}` should be a function. Has another cell reused its name?")
            return CheckResult(State.WRONG, message.format(name=self.name))
        calls = []
        for case in self.generate_cases(seed):
            calls.append((case, call := call_guarded(answer, case, self.may_use)))
            if call.forbidden_call or call.is_fatal:
                break
        if is_stub(answer, call):
            return report_stub(self.name, call)
        if call.forbidden_call:
            details = gettext("Forbidden call: {name}").format(name=call.forbidden_call)
            return CheckResult.from_mistake("forbidden_call", details)
        for case, call in calls:
            if self._is_failure(case, call):
                case, call = self._shrink_failure(answer, case, call)
                expected = self.rule.expected(*case)
                mistake = self._diagnose_mistake([(case, call), *calls], expected)
                return report_failure(self.name, case, call, expected, mistake)
        message = ngettext(
            "It passes {count} generated input.",
            "It passes all {count} generated inputs.",
            len(calls),
        )
        return CheckResult(State.CORRECT, message.format(count=len(calls)))

    def _is_failure(self, case: Case, call: GuardedCall) -> bool:
        expected = self.rule.expected(*case)
        is_correct = not call.error and is_match(call.value, expected, EXACT_TOLERANCE)
        return not is_correct or _is_text_for_number(call.value, expected)

    def _shrink_failure(
        self, answer: Any, case: Case, call: GuardedCall
    ) -> tuple[Case, GuardedCall]:
        """Search many small cases for a shorter failure, which the student can work by hand."""
        if not call.is_fatal:
            for smaller in replace(self, sizes=self.sizes[:5], cases_per_size=60).generate_cases(0):
                if len(repr(smaller)) >= len(repr(case)):
                    break
                smaller_call = call_guarded(answer, smaller, self.may_use)
                if self._is_failure(smaller, smaller_call):
                    return smaller, smaller_call
        return case, call

    def _diagnose_mistake(self, calls: Sequence[tuple[Case, GuardedCall]], expected: Any) -> str:
        """Return the mistake that explains all `calls`. `expected` belongs to the first."""
        first = calls[0][1]

        def matches_all(compute: Formula, tolerance: float = EXACT_TOLERANCE) -> bool:
            return all(is_match(call.value, compute(*case), tolerance) for case, call in calls)

        if _is_text_for_number(first.value, expected):
            return "text_for_number"
        if first.is_infinite_recursion:
            return "infinite_recursion"
        if isinstance(first.error, CheckTimeoutError | MemoryError):
            return "infinite_loop"
        if isinstance(first.error, InputRequestedError):
            return "input_requested"
        if all(call.value is None for _, call in calls):
            return "no_return"
        if not first.error and len({format_literal(call.value) for _, call in calls}) == 1:
            return "constant"
        for mistake, compute in self.rule.mistakes.items():
            if matches_all(compute):
                return mistake
        if isinstance(expected, ValidatedAnswer):
            return "" if first.error else _get_known_mistake(expected, first.value)
        return "rounded_result" if matches_all(self.rule.expected, TWO_DECIMAL_TOLERANCE) else ""


type Question = Calculation | Function


def choice(name: str, right: str, **wrong: str) -> Calculation:
    """Create a multiple-choice question.

    Parameters
    ----------
    name : str
        The variable that holds the answer.
    right : str
        The correct letter, as `dtviz.checks.answers.seal` returns it.
    **wrong : str
        Each wrong letter in the same form, keyed by its mistake.

    Returns
    -------
    Calculation

    Examples
    --------
    >>> from dtviz.checks.answers import seal
    >>> choice("q", seal("q", "b"), largest_gini=seal("q", "a")).judge("A").mistake
    'largest_gini'
    """
    mistakes = {mistake: partial(HashedAnswer, name, digest) for mistake, digest in wrong.items()}
    return Calculation(name, Rule(partial(HashedAnswer, name, right), mistakes))


def open_answer(name: str, validator: Callable[[Any], str], form: str) -> Calculation:
    """Create a question with many correct answers, such as an input that exposes a bug.

    Parameters
    ----------
    name : str
        The variable that holds the answer.
    validator : callable
        Takes the answer, and returns a key of `mistakes.toml`, or "" if the answer is correct.
    form : str
        The expected type in words, displayed if `validator` raises TypeError or ValueError.

    Returns
    -------
    Calculation

    Examples
    --------
    >>> open_answer("p", lambda p: "percentage" if p > 1 else "", "a proportion").judge(0.2)
    Correct.
    """
    return Calculation(name, Rule(partial(ValidatedAnswer, validator, form)))


def such_that(holds: Callable[..., Any], form: str) -> Callable[..., ValidatedAnswer]:
    """Define a result by a predicate, so that the question bank holds no solution.

    Parameters
    ----------
    holds : callable
        Takes the question's arguments followed by a result, and returns whether it is correct.
    form : str
        The expected type in words, displayed if `holds` raises TypeError or ValueError.

    Returns
    -------
    callable
        A function to pass to `Rule`.

    Examples
    --------
    >>> rule = Rule(such_that(lambda n, root: root * root == n, "a square root"))
    >>> Calculation("root", rule, (9,)).judge(-3)
    Correct.
    """
    return lambda *case: ValidatedAnswer(
        lambda result: "" if holds(*case, result) else UNKNOWN_MISTAKE, form
    )


def _get_known_mistake(expected: ValidatedAnswer, actual: Any) -> str:
    mistake = expected.find_mistake(actual)
    return mistake if mistake and mistake != UNKNOWN_MISTAKE else ""


def _is_text_for_number(value: Any, expected: Any) -> bool:
    return isinstance(value, str) and get_form(expected) is AnswerForm.NUMBER
