"""Grade all students in parallel, caching each result so that a second run resumes."""

import hashlib
import json
import re
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path

from joblib import cpu_count

from dtviz.grading.execution import NotebookExecutor
from dtviz.grading.execution_plan import build_execution_plan
from dtviz.grading.records import GradeRecord, format_score
from dtviz.grading.scoring import score_notebook
from dtviz.grading.settings import GradingError, Limits, Status
from dtviz.grading.sources import SourceNotebook
from dtviz.grading.submissions import Student, Submission, find_support_files, read_submission
from dtviz.i18n import gettext, ngettext
from dtviz.rendering.escaping import replace_unprintable

# Code that reaches the checks or the solutions from a notebook. No answer needs it.
TAMPERING_PATTERN = re.compile(
    r"dtviz\.(checks|grading)\b(?! import (Exercise|practice)$|\.practice\()"
    r"|import checks|sys\.modules"
    r"|settrace|_getframe|\.ipynb|NBGRADER|\b[Ee]xercise(\.\w+)? *=(?! *Exercise\()|setattr"
    r"|exercise\.(?!check|hint|passed|score|table)\w",
)


class BatchGrader:
    """Grades submissions, with one cache file for each in `cache_directory`."""

    def __init__(self, cache_directory: Path, limits: Limits, clear_cache: bool = False) -> None:
        cache_directory.mkdir(parents=True, exist_ok=True)
        if clear_cache:
            for path in cache_directory.glob("*.json"):
                path.unlink()
        self._cache_directory, self._limits = cache_directory, limits
        self._initial_cache_files = set(cache_directory.glob("*.json"))
        self._cache_hits: set[tuple[str, str]] = set()
        self._environment_hash = _hash_environment()
        self._cancel = threading.Event()

    def grade_students(
        self, students: Sequence[Student], sources: Sequence[SourceNotebook], job_count: int | None
    ) -> list[GradeRecord]:
        """Return a record for each student and exercise, in that order."""
        tasks = [(student, source) for student in students for source in sources]
        submitted_names = [
            source.name for student, source in tasks if source.name in student.submissions
        ]
        submitted_sources = [source for source in sources if source.name in submitted_names]
        # The threads only wait, since each notebook runs in its own process.
        with ThreadPoolExecutor(job_count or cpu_count()) as pool:
            try:
                list(pool.map(self._check_source, submitted_sources))
                futures = [pool.submit(self._grade_exercise, *task) for task in tasks]
                records = (future.result() for future in as_completed(futures))
                graded = (record for record in records if record.status != Status.MISSING)
                for number, record in enumerate(graded, start=1):
                    print(
                        f"[{number}/{len(submitted_names)}]",
                        self._format_progress(record),
                        file=sys.stderr,
                    )
            finally:
                self._cancel.set()
                pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def _check_source(self, source: SourceNotebook) -> None:
        """Raise unless the solutions earn the maximum score, since no score would be reliable."""
        record = self._run_submission(read_submission(source.path), source)
        for test_id, question in zip(source.points, record.questions, strict=True):
            if question.score < question.max_score:
                message = gettext(
                    "{path} fails its own test {test_id}, so no submission was graded. "
                    "Set --source to the notebooks with solutions (exercises/source), not the "
                    "handouts, and check that --timeout and --memory are large enough."
                ).format(path=source.path, test_id=test_id)
                raise GradingError("\n".join([message, question.feedback, *record.notes]))

    def _grade_exercise(self, student: Student, source: SourceNotebook) -> GradeRecord:
        """Grade each of the student's files for `source`, and return the best record."""
        zero = GradeRecord(student.name, source.name, 0, source.max_score, Status.MISSING)
        submissions = student.submissions.get(source.name, [])
        if not submissions:
            return zero
        # A lesson has the file name of its exercise. It is skipped if the exercise is present.
        if any(file.measure_overlap(source) for file in submissions):
            submissions = [
                file for file in submissions if file.read_error or file.measure_overlap(source)
            ]
        attempts = [(self._grade_submission(file, source, zero), file) for file in submissions]
        record, best = max(attempts, key=lambda pair: (pair[0].score, pair[0].status != Status.OK))
        if record.is_scored and not record.score and not best.measure_overlap(source):
            note = gettext("The file has none of the exercise's checks. It may be the lesson.")
            record = replace(zero, status=Status.WRONG_FILE, notes=[note])
        return replace(
            record,
            student=student.name,
            notes=_describe_files(student, submissions, best, source) + record.notes,
            is_suspicious=_is_suspicious(best, source),
        )

    def _grade_submission(
        self, submission: Submission, source: SourceNotebook, zero: GradeRecord
    ) -> GradeRecord:
        """Return the cached or new record, or `zero` with the status of the failure."""
        if submission.read_error:
            return replace(zero, status=Status.UNREADABLE)
        try:
            cache_file = self._get_cache_file(submission, source)
            if cache_file in self._initial_cache_files:
                with suppress(ValueError, KeyError, TypeError):  # A damaged entry is regraded.
                    record = GradeRecord.from_dict(json.loads(cache_file.read_bytes()))
                    self._cache_hits.add(zero.key)
                    return record
            record = self._run_submission(submission, source)
            cache_file.write_text(json.dumps(asdict(record)))
            return record
        except Exception as error:  # One submission must not stop the others from being graded.
            note = gettext("The grader raised {error_type}. The next run retries this file.")
            note = note.format(error_type=type(error).__name__)
            return replace(zero, status=Status.GRADER_ERROR, notes=[note])

    def _run_submission(self, submission: Submission, source: SourceNotebook) -> GradeRecord:
        files = find_support_files(submission.path) + find_support_files(source.path)
        with closing(NotebookExecutor(files, self._limits, self._cancel)) as executor:
            return score_notebook(build_execution_plan(submission.cells, source), source, executor)

    def _get_cache_file(self, submission: Submission, source: SourceNotebook) -> Path:
        """Name the cache entry after everything that the result depends on."""
        files = [
            *find_support_files(submission.path),
            *find_support_files(source.path),
            source.path,
        ]
        file_hashes = [(path.name, _hash_file(path)) for path in files]
        inputs = [self._environment_hash, self._limits, submission.cells, file_hashes]
        return self._cache_directory / f"{hashlib.sha256(ascii(inputs).encode()).hexdigest()}.json"

    def _format_progress(self, record: GradeRecord) -> str:
        score = f"{format_score(record.score)}/{format_score(record.max_score)}"
        fields = [replace_unprintable(record.student), record.exercise, score, record.status]
        if record.key in self._cache_hits:
            fields.append(gettext("(graded earlier)"))
        return "  ".join(fields)


def _describe_files(
    student: Student, submissions: Sequence[Submission], best: Submission, source: SourceNotebook
) -> list[str]:
    """Return notes on the files that were unreadable, and on the file that counts."""
    notes = [file.read_error for file in submissions if file.read_error]
    if (count := len(submissions)) > 1:
        note = ngettext(
            "Of {count} file, {name} scored best and counts.",
            "Of {count} files, {name} scored best and counts.",
            count,
        )
        notes.append(note.format(count=count, name=best.path.name))
    elif best.path.name != source.path.name and not (best.read_error or student.shared_directory):
        notes.append(gettext("The file was named {name}.").format(name=best.path.name))
    return notes


def _is_suspicious(submission: Submission, source: SourceNotebook) -> bool:
    """Return whether a line of the student's code, other than a comment, may be tampering."""
    return any(
        TAMPERING_PATTERN.search(line) and not line.lstrip().startswith("#")
        for step in build_execution_plan(submission.cells, source)
        if step.is_student_code
        for line in step.code.split("\n")
    )


def _hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _hash_environment() -> str:
    """Hash dtviz's files and the installed versions, so that a change invalidates the cache."""
    package = Path(__file__).parents[1]
    paths = sorted(path for suffix in ("py", "toml") for path in package.rglob(f"*.{suffix}"))
    versions = sorted(path.name for entry in sys.path for path in Path(entry).glob("*.dist-info"))
    return hashlib.sha256(ascii([*map(_hash_file, paths), *versions]).encode()).hexdigest()
