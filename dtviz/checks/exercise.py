"""The interface that exercise notebooks call. Saved notebooks depend on its documented names."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import pandas as pd
from IPython.display import display

from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list

from .answers import is_match
from .guarded_call import call_guarded, find_global_names
from .messages import get_hints
from .question_bank import load_questions, load_table
from .questions import EXACT_TOLERANCE, Function
from .results import CheckResult, ExerciseScore, State


class WrongAnswerError(AssertionError):
    """Raised only under a grader, which awards no points to a cell that raises."""


class Exercise:
    """The checks of one exercise. A question's name is the variable that holds its answer.

    Parameters
    ----------
    name : str
        The exercise's name, such as "02_entropy".
    answers : mapping, optional
        The answers by question name. By default, the global variables of the calling notebook.

    Examples
    --------
    >>> Exercise("02_entropy", answers={"ent_dawn": 0.598}).check("ent_dawn")
    Not yet. That is what natural logarithms give. ...
    """

    def __init__(self, name: str, answers: Mapping[str, Any] | None = None) -> None:
        self.name = name
        self._questions = load_questions(name)
        self._answers = sys._getframe(1).f_globals if answers is None else answers
        self._hint_counts: dict[str, int] = {}
        self._last_states: dict[str, State] = {}

    def __repr__(self) -> str:
        return f"Exercise({self.name!r})"

    def table(self, name: str) -> pd.DataFrame:
        """Load one of the exercises' tables.

        Parameters
        ----------
        name : str
            The table's name, such as "buses".

        Returns
        -------
        DataFrame
            A new copy, with the target last and the rows numbered from 1.

        Examples
        --------
        >>> list(Exercise("03_information_gain").table("buses"))
        ['weather', 'hour', 'route', 'late']
        """
        return load_table(name)

    def check(self, question: str) -> None:
        """Display whether an answer is correct and, if it is not, the likely mistake.

        Parameters
        ----------
        question : str
            The question's name.

        Examples
        --------
        >>> Exercise("02_entropy", answers={}).check("ent_dawn")
        Not attempted. Run the cell that defines `ent_dawn` first.
        """
        result = self.evaluate_answer(question)
        self._last_states[question] = result.state
        report = {"state": result.state.value, "mistake": result.mistake}
        display(result, metadata={"dtviz_check_result": report})
        if result.state != State.CORRECT and os.environ.get("NBGRADER_EXECUTION"):
            message = gettext("The answer to {question} is not correct.")
            raise WrongAnswerError(message.format(question=question))

    def passed(self, question: str) -> bool:
        """Tell whether the latest `check` of a question found it correct.

        Parameters
        ----------
        question : str
            The question's name.

        Returns
        -------
        bool
            False if the question has not been checked.

        Examples
        --------
        >>> Exercise("02_entropy").passed("ent_dawn")
        False
        """
        return self._last_states.get(question) == State.CORRECT

    def hint(self, question: str) -> None:
        """Print one more of a question's three hints on each call.

        Parameters
        ----------
        question : str
            The question's name.

        Examples
        --------
        >>> Exercise("02_entropy").hint("ent_dawn")
        Hint 1 of 3: Entropy depends only on ...
        """
        self._validate_question(question)
        hints = get_hints(self.name, question)
        self._hint_counts[question] = self._hint_counts.get(question, 0) + 1
        line = gettext("Hint {number} of {count}: {hint}")
        for number, hint in enumerate(hints[: self._hint_counts[question]], start=1):
            print(line.format(number=number, count=len(hints), hint=hint))

    def score(self, **points: float) -> ExerciseScore:
        """Check the current answers, and add up the points of the correct ones.

        Parameters
        ----------
        **points : float
            The points of each question to score. By default, every question is worth 1.

        Returns
        -------
        ExerciseScore
            A displayable table, with the totals as `earned` and `possible`.

        Examples
        --------
        >>> Exercise("02_entropy", answers={}).score(ent_dawn=2)
        Score so far: 0 of 2
        1. ent_dawn: Not attempted. 0 / 2
        """
        points = points or dict.fromkeys(self._questions, 1)
        return ExerciseScore(points, {name: self.evaluate_answer(name).state for name in points})

    def evaluate_answer(self, question: str, seed: int = 0) -> CheckResult:
        """Check the current answer without displaying it. `seed` selects a function's cases."""
        self._validate_question(question)
        if message := self._explain_missing_answer(question):
            result = CheckResult(State.NOT_ATTEMPTED, message.format(question=question))
        else:
            result = self._questions[question].judge(self._answers[question], seed)
            if result.details and (helper := self._find_faulty_helper(question)):
                details = gettext("{name} calls {helper}.").format(name=question, helper=helper)
                result = CheckResult.from_mistake("faulty_helper", details)
        if result.state == State.CORRECT:
            return result
        return replace(result, hints=get_hints(self.name, question))

    def _explain_missing_answer(self, question: str) -> str:
        """Return a message template if the question is not attempted, and otherwise ""."""
        if question not in self._answers:
            return gettext("Run the cell that defines `{question}` first.")
        answer = self._answers[question]
        if answer is ... or answer is None:
            return gettext("Give `{question}` a value, and rerun both cells.")
        if isinstance(answer, dict) and any(value is ... for value in answer.values()):
            return gettext("Replace each `...`, and rerun both cells.")
        return ""

    def _find_faulty_helper(self, question: str) -> str:
        """Return the name of an earlier, wrong function that this answer calls, or ""."""
        used_names = find_global_names(getattr(self._answers[question], "__code__", None))
        for name in takewhile(question.__ne__, self._questions):
            if name in used_names and isinstance(self._questions[name], Function):
                result = self.evaluate_answer(name)
                is_wrong = result.state in (State.WRONG, State.ERROR)
                if is_wrong and result.mistake != "forbidden_call":
                    return name
        return ""

    def _validate_question(self, question: str) -> None:
        if question not in self._questions:
            message = gettext("Exercise {name} has no question {question!r}. Choose from {names}.")
            names = format_list(self._questions, len(self._questions))
            raise ValueError(message.format(name=self.name, question=question, names=names))


def require(
    exercise: str,
    question: str,
    answer: Any,
    seed: int = 0,
    cases: Iterable[tuple[Sequence[Any], Any]] = (),
) -> None:
    """Run a hidden test.

    Parameters
    ----------
    exercise, question : str
        The names of the exercise and of the question.
    answer : object
        The student's value or function.
    seed : int, default=0
        Selects the generated cases of a function.
    cases : iterable of (arguments, expected result), optional
        Further cases for a function.

    Raises
    ------
    WrongAnswerError
        If the answer is wrong. The message shows no case.

    Examples
    --------
    >>> require("02_entropy", "ent_dawn", 0.598)
    Traceback (most recent call last):
    dtviz.checks.exercise.WrongAnswerError: ent_dawn fails a hidden test.
    """
    result = Exercise(exercise, {question: answer}).evaluate_answer(question, seed)
    is_correct, definition = result.state == State.CORRECT, load_questions(exercise)[question]
    for arguments, expected in cases:
        if not isinstance(definition, Function):
            message = gettext("{question} is not a function, so `cases` must be empty.")
            raise ValueError(message.format(question=question))
        if is_correct:
            call = call_guarded(answer, arguments, definition.may_use)
            is_valid = not (call.error or call.forbidden_call)
            is_correct = is_valid and is_match(call.value, expected, EXACT_TOLERANCE)
    if not is_correct:
        raise WrongAnswerError(gettext("{question} fails a hidden test.").format(question=question))
