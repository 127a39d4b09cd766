"""The result of a check and the score of an exercise, as plain text and as HTML."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Self

from dtviz.i18n import gettext, gettext_noop
from dtviz.rendering.escaping import escape_text
from dtviz.rendering.formatting import format_significant

from .messages import get_mistake_message


class State(StrEnum):
    """The outcome of a check. The values are identifiers, and are never displayed."""

    CORRECT = auto()
    WRONG = auto()
    ERROR = auto()
    NOT_ATTEMPTED = auto()


# Label, symbol and accent color. The text keeps the theme's color, so it is legible in any theme.
_STATE_STYLES = {
    State.CORRECT: (gettext_noop("Correct."), "✓", "#009e73"),
    State.WRONG: (gettext_noop("Not yet."), "✗", "#d55e00"),
    State.ERROR: (gettext_noop("Your code stopped."), "✗", "#d55e00"),
    State.NOT_ATTEMPTED: (gettext_noop("Not attempted."), "○", "#888888"),
}


@dataclass(frozen=True, repr=False)
class CheckResult:
    """The feedback on one answer.

    Attributes
    ----------
    state : State
        Equal to "correct", "wrong", "error" or "not_attempted".
    message : str
        The explanation, in which backticks mark code.
    mistake : str
        The diagnosed mistake's key in `mistakes.toml`, or "".
    details : str
        Preformatted text, such as the failing call and its result.
    hints : tuple of str
        The question's hints, unless the answer is correct.
    """

    state: State
    message: str = ""
    mistake: str = ""
    details: str = ""
    hints: tuple[str, ...] = ()

    @classmethod
    def from_mistake(cls, mistake: str, details: str = "", state: State = State.WRONG) -> Self:
        """Create the result that reports a diagnosed mistake."""
        return cls(state, get_mistake_message(mistake), mistake, details)

    def __repr__(self) -> str:
        return f"{gettext(_STATE_STYLES[self.state][0])} {self.message}\n{self.details}".strip()

    def _repr_html_(self) -> str:
        label, symbol, _ = _STATE_STYLES[self.state]
        body = f"<b>{symbol} {escape_text(gettext(label))}</b> {render_inline_markup(self.message)}"
        if self.details:
            style = "margin:.5em 0 0;white-space:pre-wrap;word-break:normal;background:none"
            lines = "\n".join(map(escape_text, self.details.splitlines()))
            body += f'<pre style="{style}">{lines}</pre>'
        return _render_box(body + _render_hints(self.hints), self.state)


@dataclass(frozen=True, repr=False)
class ExerciseScore:
    """The points available for each question, and the state of its answer."""

    points: Mapping[str, float]
    states: Mapping[str, State]

    @property
    def earned(self) -> float:
        return sum(map(self._get_earned_points, self.points))

    @property
    def possible(self) -> float:
        return sum(self.points.values())

    def _get_earned_points(self, question: str) -> float:
        return self.points[question] if self.states[question] == State.CORRECT else 0

    def _format_title(self) -> str:
        return gettext("Score so far: {earned} of {possible}").format(
            earned=format_significant(self.earned), possible=format_significant(self.possible)
        )

    def _format_points(self, question: str) -> str:
        points = self._get_earned_points(question), self.points[question]
        return " / ".join(map(format_significant, points))

    def __repr__(self) -> str:
        lines = [self._format_title()]
        for number, question in enumerate(self.points, start=1):
            label = gettext(_STATE_STYLES[self.states[question]][0])
            lines.append(f"{number}. {question}: {label} {self._format_points(question)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        rows = ""
        for number, question in enumerate(self.points, start=1):
            label, symbol, color = _STATE_STYLES[self.states[question]]
            rows += (
                f'<tr style="background:none"><td>{number}</td>'
                f'<td style="text-align:left"><code>{escape_text(question)}</code></td>'
                f'<td style="text-align:left"><b style="color:{color}">{symbol}</b> '
                f"{escape_text(gettext(label))}</td><td>{self._format_points(question)}</td></tr>"
            )
        table = f'<table style="margin:.4em 0 0;font-size:inherit">{rows}</table>'
        state = State.CORRECT if self.earned == self.possible else State.NOT_ATTEMPTED
        return _render_box(f"<b>{escape_text(self._format_title())}</b>{table}", state)


def render_inline_markup(text: str) -> str:
    """Escape a message for HTML, with `backticks` as code and the v of D^v as a superscript."""
    html = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape_text(text))
    return html.replace("^v", "<sup>v</sup>")


def _render_box(body: str, state: State) -> str:
    color = _STATE_STYLES[state][2]
    # The two classes keep MathJax from typesetting the text between dollar signs.
    return (
        f'<div class="mathjax_ignore tex2jax_ignore" style="border-left:4px solid {color};'
        f'background:{color}1a;padding:.5em .9em;max-width:52em;line-height:1.5">{body}</div>'
    )


def _render_hints(hints: tuple[str, ...]) -> str:
    """Nest each hint in the previous one, so that they open in order."""
    html = ""
    for number, hint in reversed(list(enumerate(hints, start=1))):
        title = gettext("Hint {number} of {count}").format(number=number, count=len(hints))
        html = (
            '<details style="margin-top:.3em"><summary style="cursor:pointer">'
            f"{escape_text(title)}</summary>{render_inline_markup(hint)}{html}</details>"
        )
    return html
