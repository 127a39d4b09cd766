"""Feedback on an answer of the wrong type, an unwritten function and a failing call."""

from collections.abc import Sequence
from typing import Any

from dtviz.i18n import gettext
from dtviz.rendering.formatting import join_items

from .answers import AnswerForm, ValidatedAnswer, get_form, has_form
from .code_formatting import INDENT, format_call, format_literal
from .guarded_call import CheckTimeoutError, GuardedCall, InputRequestedError
from .results import CheckResult, State


def report_wrong_form(actual: Any, expected: Any, names: tuple[str, ...]) -> CheckResult:
    """Name the expected type of a value, and the likely error in its notation."""
    form = get_form(expected)
    message = gettext("The answer has the wrong form. Expected: {form}.")
    if form is AnswerForm.NUMBER and isinstance(actual, tuple | str) and "," in str(actual):
        message = gettext("Give one number, and write its decimals with a point, not a comma.")
    elif form is AnswerForm.NUMBER and isinstance(actual, str):
        message = gettext(
            "Give one number. As text, it may be a decimal or a fraction, with no unit and no "
            "other arithmetic."
        )
    elif names:
        message = gettext("The answer has the wrong form. Expected: {form}. Valid names: {names}.")
    message = message.format(form=gettext(form), names=join_items(names, len(names)))
    details = gettext("Your answer:\n{value}").format(value=format_literal(actual))
    return CheckResult(State.WRONG, message, details=details)


def report_stub(name: str, call: GuardedCall) -> CheckResult:
    """Say whether the function `name` is unwritten, or a function that it calls."""
    message = gettext("Write the body of `{name}`, remove its `raise` line, and rerun both cells.")
    if (stack := call.student_stack) and stack[-1].name != name:
        message = gettext("`{name}` calls a function that you have not written yet.")
    return CheckResult(State.NOT_ATTEMPTED, message.format(name=name))


def report_failure(
    name: str, arguments: Sequence[Any], call: GuardedCall, expected: Any, mistake: str
) -> CheckResult:
    """Show a failing call with its error or its result. `mistake` is "" if none was diagnosed."""
    lines = [gettext("Smallest failing input found:"), format_call(name, arguments)]
    if call.error:
        state, message = State.ERROR, ""
        if not isinstance(call.error, CheckTimeoutError | InputRequestedError):
            error = f"{type(call.error).__name__}: {str(call.error)[:300]}"
            lines += [gettext("Error:"), INDENT + error]
        for frame in call.student_stack[-1:]:
            location = gettext("At line {number} of its cell, in {function}:")
            lines += [location.format(number=frame.lineno, function=frame.name)]
            lines += [f"{INDENT}{frame.line}"]
    else:
        state, message = State.WRONG, gettext("Work this input by hand, then trace your code.")
        lines += [gettext("Your result:"), format_literal(call.value)]
        if not isinstance(expected, ValidatedAnswer):
            lines += [gettext("Expected result:"), format_literal(expected)]
        if not has_form(call.value, expected):
            message = gettext("The result has the wrong form. Expected: {form}.")
            message = message.format(form=gettext(get_form(expected)))
    details = "\n".join(lines).strip()
    if mistake:
        return CheckResult.from_mistake(mistake, details, state)
    return CheckResult(state, message, details=details)
