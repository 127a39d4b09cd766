"""Find each student's notebooks, under any file name, and read their cells.

Every notebook is read before any is run, and this module never writes.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from dtviz.grading.owners import assign_owners
from dtviz.grading.settings import GradingError
from dtviz.grading.sources import SourceNotebook
from dtviz.i18n import gettext

MAX_NOTEBOOK_MEGABYTES = 200
MAX_SUPPORT_FILE_BYTES = 10 * 2**20
SUPPORT_FILE_SUFFIXES = {".py", ".csv", ".tsv", ".txt", ".json", ".xlsx"}


@dataclass(frozen=True)
class SubmittedCell:
    """A cell of a student's notebook. `number` counts from 1."""

    number: int
    grade_id: str
    text: str
    is_code: bool


@dataclass(frozen=True)
class Submission:
    """A submitted file: its cells, or the message that says why it could not be read."""

    path: Path
    cells: tuple[SubmittedCell, ...] = ()
    read_error: str = ""

    def measure_overlap(self, source: SourceNotebook) -> float:
        """Return the fraction of the test cells of `source` that this notebook contains."""
        grade_ids = {cell.grade_id for cell in self.cells}
        texts = {cell.text.strip() for cell in self.cells}
        match_count = sum(
            test_id in grade_ids or source.handout_code[test_id].strip() in texts
            for test_id in source.points
        )
        return match_count / len(source.points)


@dataclass(frozen=True)
class Student:
    """A student's submissions by exercise name, and the files that match no exercise."""

    name: str
    submissions: dict[str, list[Submission]] = field(default_factory=dict)
    unmatched_files: list[str] = field(default_factory=list)

    @property
    def shared_directory(self) -> str:
        """The directory that was split into this and other students, or an empty string."""
        return self.name.rpartition("/")[0]


def read_students(directory: Path, sources: Sequence[SourceNotebook]) -> list[Student]:
    """Read the submissions in each subdirectory of `directory`."""
    entries = [path for path in sorted(directory.iterdir()) if not _is_hidden(path.name)]
    for path in entries:
        if path.is_file() and _is_submission(path.name):
            message = gettext(
                "{name} is not in a student's directory. "
                "Expected SUBMISSIONS/<student>/<exercise>.ipynb."
            )
            raise GradingError(message.format(name=path.name))
    subdirectories = [path for path in entries if path.is_dir()]
    if not subdirectories:
        message = gettext(
            "{directory} has no subdirectory. Expected SUBMISSIONS/<student>/<exercise>.ipynb."
        )
        raise GradingError(message.format(directory=directory))
    return [student for path in subdirectories for student in _read_directory(path, sources)]


def _read_directory(directory: Path, sources: Sequence[SourceNotebook]) -> list[Student]:
    """Return the students whose files are in `directory`: usually one, named after it."""
    submissions: dict[PurePath, Submission] = {
        path.relative_to(directory): read_submission(path) for path in _find_files(directory)
    }
    exercises = {path: _match_exercise(file, sources) for path, file in submissions.items()}
    students: dict[str, Student] = {}
    owners = assign_owners(directory.name, exercises)
    submitters = {owner for path, owner in owners.items() if exercises[path]}
    for path, owner in owners.items():
        parent = owner.rpartition("/")[0]
        if owner not in submitters and parent in submitters and not submissions[path].read_error:
            owner = parent  # A lesson beside a student's exercises is not another student.
        student = students.setdefault(owner, Student(_decode_name(owner)))
        if exercises[path]:
            student.submissions.setdefault(exercises[path], []).append(submissions[path])
        else:
            student.unmatched_files.append(_decode_name(path.as_posix()))
    return list(students.values()) or [Student(_decode_name(directory.name))]


def _decode_name(name: str) -> str:
    """Escape the undecodable bytes that unzipping with the wrong encoding leaves in a file name."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _find_files(directory: Path) -> Iterator[Path]:
    for parent, subdirectories, names in directory.walk():
        subdirectories[:] = sorted(name for name in subdirectories if not _is_hidden(name))
        yield from (parent / name for name in sorted(names) if _is_submission(name))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _is_submission(name: str) -> bool:
    """Accept archives and a browser's `x.ipynb.json` too, so that the reports list them."""
    return not _is_hidden(name) and (".ipynb" in name.lower() or name.lower().endswith(".zip"))


def read_submission(path: Path) -> Submission:
    """Read only the fields that grading needs, so that invalid metadata costs no points."""
    try:
        if path.is_symlink() or not path.is_file():
            message = gettext("{name} was not read: it is not a regular file.")
        elif path.stat().st_size > MAX_NOTEBOOK_MEGABYTES * 2**20:
            message = gettext("{name} was not read: it exceeds {limit} MB.")
        else:
            cells = enumerate(json.loads(path.read_bytes())["cells"], start=1)
            return Submission(path, tuple(_parse_cell(number, cell) for number, cell in cells))
    except OSError as error:
        message = gettext("{name} could not be opened: {reason}.")
        return Submission(path, read_error=message.format(name=path.name, reason=error.strerror))
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        message = gettext("{name} was not read: it is corrupt, or is not a notebook.")
    return Submission(path, read_error=message.format(name=path.name, limit=MAX_NOTEBOOK_MEGABYTES))


def _parse_cell(number: int, cell: dict[str, Any]) -> SubmittedCell:
    try:
        grade_id = cell["metadata"]["nbgrader"]["grade_id"]
    except KeyError, TypeError:
        grade_id = cell.get("id", "")  # Some editors drop metadata. The cell id is the grade id.
    text = "".join(cell.get("source") or "").replace("\r\n", "\n")
    return SubmittedCell(number, str(grade_id), text, cell.get("cell_type") == "code")


def _match_exercise(submission: Submission, sources: Sequence[SourceNotebook]) -> str:
    """Name the exercise by its test cells, its `Exercise(...)` call or the file name, or ""."""

    def measure_similarity(source: SourceNotebook) -> tuple[float, bool, int]:
        stem, file_name = (
            re.sub("[ -]", "_", name.lower()) for name in (source.name, submission.path.name)
        )
        has_call = any(f'Exercise("{source.name}")' in cell.text for cell in submission.cells)
        return submission.measure_overlap(source), has_call, len(stem) * (stem in file_name)

    best = max(sources, key=measure_similarity)
    return best.name if any(measure_similarity(best)) else ""


def find_support_files(notebook: Path) -> list[Path]:
    """Return the small modules and data files beside `notebook`, which it may import or read."""
    return [
        path
        for path in sorted(notebook.parent.iterdir())
        if path.suffix.lower() in SUPPORT_FILE_SUFFIXES
        and not _is_submission(path.name)
        and not path.is_symlink()
        and path.is_file()
        and os.access(path, os.R_OK)
        and path.stat().st_size <= MAX_SUPPORT_FILE_BYTES
    ]
