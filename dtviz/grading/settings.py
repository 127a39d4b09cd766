"""Resource limits, status values, and the error that stops a grading run."""

from dataclasses import dataclass
from enum import StrEnum


class GradingError(Exception):
    """An error in the instructor's setup. A faulty submission never raises it."""


class Status(StrEnum):
    """The values of the CSV's `status` column."""

    OK = "ok"
    MISSING = "missing"
    UNREADABLE = "unreadable"
    WRONG_FILE = "wrong_file"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    CRASHED = "crashed"
    GRADER_ERROR = "grader_error"


@dataclass(frozen=True)
class Limits:
    """The processor time of one cell, and the memory of one notebook."""

    cell_seconds: int = 30
    memory_megabytes: int = 1024

    @property
    def memory_bytes(self) -> int:
        return self.memory_megabytes * 2**20

    @property
    def notebook_seconds(self) -> int:
        """Enough for an infinite loop in every question, but not in a thousand pasted cells."""
        return 20 * self.cell_seconds
