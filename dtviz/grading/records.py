"""Grading results, in a form that JSON stores and that reports need no notebook to display."""

from dataclasses import dataclass, field
from typing import Any, Self

from dtviz.grading.settings import Status
from dtviz.rendering.formatting import format_significant


@dataclass(frozen=True)
class QuestionScore:
    """The result of one test cell. `mistake` is a key of `MISTAKES`, or empty."""

    title: str
    max_score: float
    score: float
    feedback: str
    mistake: str = ""
    is_attempted: bool = True
    answer: str = ""


@dataclass(frozen=True)
class GradeRecord:
    """One student's result for one exercise, without the instructor's edits."""

    student: str
    exercise: str
    score: float
    max_score: float
    status: Status
    questions: list[QuestionScore] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_suspicious: bool = False
    submissions_directory: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.student, self.exercise

    @property
    def is_scored(self) -> bool:
        return self.status in (Status.OK, Status.TIMEOUT, Status.OUT_OF_MEMORY, Status.CRASHED)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """Invert `dataclasses.asdict`."""
        questions = [QuestionScore(**question) for question in fields["questions"]]
        fields = fields | {"status": Status(fields["status"]), "questions": questions}
        return cls(**fields)


def format_score(score: float) -> str:
    """Format a score in the same way for the CSV, the pages and the terminal."""
    return format_significant(score, 6)
