"""Write the workbook, a feedback page for each student, and the class summary."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import jinja2

from dtviz.checks.results import render_inline_markup
from dtviz.grading.gradebook import Gradebook
from dtviz.grading.records import GradeRecord, QuestionScore, format_score
from dtviz.grading.settings import Status
from dtviz.grading.sources import SourceNotebook
from dtviz.grading.submissions import Student
from dtviz.i18n import gettext, ngettext, pgettext
from dtviz.rendering.formatting import format_decimal, format_percent, join_items

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("dtviz.grading"),
    extensions=["jinja2.ext.i18n"],
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.install_gettext_callables(gettext, ngettext, newstyle=True, pgettext=pgettext)  # type: ignore[attr-defined]
TEMPLATES.filters.update(
    score=format_score,
    decimal=format_decimal,
    percent=format_percent,
    markup=render_inline_markup,
    join_all=lambda items: pgettext("list separator", ", ").join(items),
)


@dataclass(frozen=True)
class QuestionSummary:
    """The results of one question, among the students whose notebook was scored."""

    exercise: str
    title: str
    score_fraction: float
    student_count: int
    unattempted_count: int
    mistakes: Counter[str]


def write_reports(gradebook: Gradebook, students: Sequence[Student]) -> Path | None:
    """Write the reports of all runs. Return the backup directory, if a file was moved there."""
    records = list(gradebook.records.values())
    records_by_student = defaultdict(list)
    for record in sorted(records, key=lambda record: record.exercise):
        records_by_student[record.student].append(record)
    unmatched_files = {student.name: student.unmatched_files for student in students}
    edited_scores = gradebook.find_edited_scores()
    questions = summarize_questions(records)
    files = {
        f"feedback/{name}.html": _render_page(
            "feedback.html",
            student=name,
            records=student_records,
            edited_scores=edited_scores,
            unmatched_files=unmatched_files.get(name, []),
        )
        for name, student_records in records_by_student.items()
    }
    files["grades.xlsx"] = gradebook.render_workbook()
    files["summary.html"] = _render_page(
        "summary.html",
        records=records,
        students=students,
        student_names=sorted(records_by_student),
        overridden=gradebook.overridden,
        questions=questions,
        mistake_counts=sum((question.mistakes for question in questions), Counter[str]()),
        mistake_messages={
            question.mistake: question.feedback
            for record in records
            for question in record.questions
        },
    )
    return _write_with_backup(gradebook.report_directory, files)


def _render_page(template: str, **context: object) -> bytes:
    return TEMPLATES.get_template(template).render(context).encode(errors="replace")


def _write_with_backup(directory: Path, files: Mapping[str, bytes]) -> Path | None:
    """Write `files`, first moving to a backup each one that changed since it was written."""
    checksum_file = directory / "checksums.json"
    try:
        checksums = dict(json.loads(checksum_file.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        checksums = {}
    backup_directory = directory / "backup" / f"{datetime.now():%Y-%m-%d_%H-%M-%S-%f}"
    for name, content in files.items():
        path, checksum = directory / name, hashlib.sha256(content).hexdigest()
        if path.exists() and checksum == checksums.get(name):
            continue
        if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != checksums.get(name):
            (backup_directory / name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(backup_directory / name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        checksums[name] = checksum
    checksum_file.write_text(json.dumps(checksums))
    return backup_directory if backup_directory.exists() else None


def summarize_questions(records: Iterable[GradeRecord]) -> list[QuestionSummary]:
    """Summarize each question that carries points, starting with the lowest mean score."""
    groups: dict[tuple[str, int, str], list[QuestionScore]] = defaultdict(list)
    for record in records:
        for index, question in enumerate(record.questions):
            if question.max_score:
                groups[record.exercise, index, question.title].append(question)
    summaries = [
        QuestionSummary(
            exercise,
            title,
            score_fraction=sum(entry.score / entry.max_score for entry in group) / len(group),
            student_count=len(group),
            unattempted_count=sum(not entry.is_attempted for entry in group),
            mistakes=Counter(entry.mistake for entry in group if entry.mistake),
        )
        for (exercise, _, title), group in sorted(groups.items())
    ]
    return sorted(summaries, key=lambda summary: summary.score_fraction)


def describe_run(
    gradebook: Gradebook,
    records: Collection[GradeRecord],
    students: Collection[Student],
    sources: Iterable[SourceNotebook],
) -> str:
    """Return the terminal's summary of one run."""
    status_counts = Counter(record.status for record in records)
    statuses = (f"{status_counts[status]} {status}" for status in Status if status_counts[status])
    lines = [
        gettext(
            "Students: {student_count}. Notebooks: {statuses}.\n"
            "Grades:   {grades}\nSummary:  {summary}\nFeedback: {feedback}"
        ).format(
            student_count=len(students),
            statuses=join_items(statuses),
            grades=gradebook.path,
            summary=gradebook.report_directory / "summary.html",
            feedback=gradebook.report_directory / "feedback",
        )
    ]
    if directories := sorted({student.shared_directory for student in students} - {""}):
        message = gettext(
            "Ownership is unclear in {directories}: the file names suggest several students, "
            "so each has a separate row. The summary lists them."
        )
        lines.append(message.format(directories=join_items(directories)))
    if count := sum(len(student.unmatched_files) for student in students):
        message = gettext("Files that match no exercise: {count}. See the summary.")
        lines.append(message.format(count=count))
    if count := sum(record.is_suspicious for record in records):
        message = gettext("Notebooks that may tamper with the checks: {count}. See the summary.")
        lines.append(message.format(count=count))
    if count := len(gradebook.overridden):
        message = gettext("Rows that keep an edit or an earlier result: {count}. See the summary.")
        lines.append(message.format(count=count))
    message = gettext("{exercise} has manually graded cells, which score and max_score exclude.")
    lines += [message.format(exercise=source.name) for source in sources if source.has_manual_cells]
    return "\n".join(lines)
