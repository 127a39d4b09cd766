"""`dtviz grade`: grade a class's notebooks. The `grade` extra loads only when the command runs."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from dtviz.grading.settings import GradingError, Limits, Status
from dtviz.i18n import gettext
lazy from dtviz.grading.batch import BatchGrader
lazy from dtviz.grading.execution import start_fork_server
lazy from dtviz.grading.gradebook import Gradebook
lazy from dtviz.grading.reports import describe_run, write_reports
lazy from dtviz.grading.sources import read_sources, select_sources
lazy from dtviz.grading.submissions import read_students


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the command and its arguments."""
    summary = gettext("Grade a class's exercise notebooks.")
    epilog = gettext(
        "Students' code runs with your permissions. See docs/teaching.md to isolate it."
    )
    parser = subparsers.add_parser("grade", help=summary, description=summary, epilog=epilog)
    parser.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help=gettext("a directory with a subdirectory for each student"),
    )
    parser.add_argument(
        "--source",
        type=Path,
        required=True,
        metavar="DIR",
        help=gettext("the directory of notebooks with solutions"),
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help=gettext("the grades CSV to create or update"),
    )
    parser.add_argument(
        "--exercise",
        action="append",
        default=[],
        metavar="NAME",
        help=gettext("grade only this exercise, such as 02_entropy; may be repeated"),
    )
    parser.add_argument(
        "--jobs",
        type=_parse_positive_integer,
        metavar="N",
        help=gettext("the number of notebooks to run in parallel (default: one for each core)"),
    )
    parser.add_argument(
        "--timeout",
        type=_parse_positive_integer,
        default=Limits.cell_seconds,
        metavar="SECONDS",
        help=gettext("the processor time limit of one cell (default: %(default)s)"),
    )
    parser.add_argument(
        "--memory",
        type=_parse_positive_integer,
        default=Limits.memory_megabytes,
        metavar="MB",
        help=gettext(
            "the memory limit of one notebook, beyond Python's own (default: %(default)s)"
        ),
    )
    parser.add_argument(
        "--fresh", action="store_true", help=gettext("ignore cached results and run every notebook")
    )


def run_command(arguments: argparse.Namespace) -> int:
    """Grade the submissions and return the exit status."""
    try:
        _check_arguments(arguments)
        _grade_submissions(arguments)
    except (GradingError, OSError) as error:
        print("dtviz grade:", error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\n" + gettext("Interrupted. Run the same command again to resume."), file=sys.stderr)
        return 130
    return 0


def _grade_submissions(arguments: argparse.Namespace) -> None:
    if find_spec("nbgrader") is None:
        raise GradingError(
            gettext(
                "Grading requires the `grade` extra. In the course's checkout (the directory "
                'with pyproject.toml), run: pip install -e ".[grade]"'
            )
        )
    start_fork_server()  # It loads the students' libraries while this process loads nbgrader.
    report_directory = Gradebook(arguments.out).report_directory  # Rejects an unrelated file.
    all_sources = read_sources(arguments.source)
    sources = select_sources(all_sources, arguments.exercise)
    students = read_students(arguments.submissions, all_sources)
    limits = Limits(arguments.timeout, arguments.memory)
    grader = BatchGrader(report_directory / "progress", limits, clear_cache=arguments.fresh)
    records = grader.grade_students(students, sources, arguments.jobs)

    gradebook = Gradebook(arguments.out)  # Read again, since it may have been edited meanwhile.
    gradebook.merge_records(records, arguments.submissions)
    try:
        gradebook.save_files()
        backup_directory = write_reports(gradebook, students)
    except PermissionError as error:
        message = gettext(
            "Cannot write {path}. If it is open in Excel, close it. "
            "Then run the command again: the results are cached."
        )
        raise GradingError(message.format(path=error.filename2 or error.filename)) from error
    print(describe_run(gradebook, records, students, sources))
    if backup_directory:
        message = gettext("Reports that you may have edited were moved to {directory}")
        print(message.format(directory=backup_directory))
    if any(record.status == Status.GRADER_ERROR for record in records):
        raise GradingError(
            gettext("Some rows have the status grader_error. Run the command again.")
        )


def _check_arguments(arguments: argparse.Namespace) -> None:
    for name, path in (("SUBMISSIONS", arguments.submissions), ("--source", arguments.source)):
        if not path.is_dir():
            message = gettext("{argument} must be a directory, got {path}.")
            raise GradingError(message.format(argument=name, path=path))
    if arguments.out.is_dir() or arguments.out.suffix.lower() in {".ipynb", ".xlsx"}:
        message = gettext("--out must name a CSV file, such as grades.csv, got {path}.")
        raise GradingError(message.format(path=arguments.out))
    for name, path in (("--out", arguments.out), ("--source", arguments.source)):
        if path.resolve().is_relative_to(arguments.submissions.resolve()):
            message = gettext(
                "{argument} is inside SUBMISSIONS, where every directory is a student's. "
                "Choose a path outside it."
            )
            raise GradingError(message.format(argument=name))


def _parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        message = gettext("expected a positive integer, got {text!r}")
        raise argparse.ArgumentTypeError(message.format(text=text))
    return int(text)
