"""The grades CSV, which accumulates every run's rows and the instructor's edits.

`records.json` stores what the grader last computed for each row. A cell that differs from its
record is the instructor's edit, and is never overwritten.
"""

import csv
import io
import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from zipfile import BadZipFile

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from dtviz.grading.records import GradeRecord, format_score
from dtviz.grading.settings import GradingError, Status
from dtviz.i18n import gettext

COLUMNS = ("student", "exercise", "score", "max_score", "status")
NUMERIC_COLUMNS = ("score", "max_score")
FORMULA_PREFIXES = tuple("=+-@＝＋－＠")


def get_report_directory(csv_path: Path) -> Path:
    """Return `grades-report` for `grades.csv`."""
    return csv_path.with_name(f"{csv_path.stem}-report")


class Gradebook:
    """The CSV at `path` with its records. Raises GradingError if it is some other file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.report_directory = get_report_directory(path)
        self.header, *self.rows = _read_csv(path) or [list(COLUMNS)]
        for row in self.rows:
            row += [""] * (len(self.header) - len(row))
        self.records = {record.key: record for record in _read_records(self.report_directory)}
        #: The latest run's records that the CSV differs from, with the CSV's score.
        self.overridden: list[tuple[GradeRecord, str]] = []

    def merge_records(self, records: Sequence[GradeRecord], submissions_directory: Path) -> None:
        """Add or update the row of each record, and keep all other rows."""
        rows = self._index_rows(records)
        for record in records:
            record = replace(record, submissions_directory=str(submissions_directory.resolve()))
            row, previous = rows.get(record.key), self.records.get(record.key)
            if row is None:
                cells = _format_cells(record)
                self.rows.append([cells.get(column, "") for column in self.header])
                self.records[record.key] = record
                continue
            if _should_replace(record, previous):
                # Without a record, only the default row is known not to be an edit.
                previous = previous or replace(record, score=0, status=Status.MISSING)
                edited_columns = self._find_differences(row, previous)
                for column, text in _format_cells(record).items():
                    if column not in edited_columns:
                        row[self.header.index(column)] = text
                self.records[record.key] = record
            if self._find_differences(row, record):
                self.overridden.append((record, row[self.header.index("score")]))
        self._remove_directory_rows(records)
        # Deleting a row from the CSV also deletes it from the reports.
        remaining_keys = self._index_rows(list(self.records.values()))
        self.records = {key: self.records[key] for key in remaining_keys}

    def find_edited_scores(self) -> dict[tuple[str, str], str]:
        """Return the scores that the instructor changed, by student and exercise."""
        return {
            key: row[self.header.index("score")]
            for key, row in self._index_rows(list(self.records.values())).items()
            if "score" in self._find_differences(row, self.records[key])
        }

    def save_files(self) -> None:
        """Write the CSV, then the records."""
        text = io.StringIO()
        csv.writer(text).writerows([self.header, *self.rows])
        # Excel reads a CSV as UTF-8 only if it starts with a byte order mark.
        _write_atomically(self.path, text.getvalue().encode("utf-8-sig"))
        records = json.dumps([asdict(record) for record in self.records.values()])
        _write_atomically(self.report_directory / "records.json", records.encode())

    def render_workbook(self) -> bytes:
        """Return the table as xlsx, in which a student named 007 stays text."""
        workbook = openpyxl.Workbook()
        sheet = workbook.worksheets[0]
        sheet.title = "grades"
        for row_number, row in enumerate([self.header, *self.rows], start=1):
            for index, text in enumerate(row):
                text = ILLEGAL_CHARACTERS_RE.sub("", _unescape_formula(text))
                is_numeric = any(index == self.header.index(name) for name in NUMERIC_COLUMNS)
                cell = sheet.cell(row_number, index + 1, _parse_cell(text) if is_numeric else text)
                if isinstance(cell.value, str):
                    cell.data_type, cell.number_format = "s", "@"
        for letter in "ABE":
            sheet.column_dimensions[letter].width = 28
        content = io.BytesIO()
        workbook.save(content)
        return content.getvalue()

    def _index_rows(self, records: Sequence[GradeRecord]) -> dict[tuple[str, str], list[str]]:
        """Return the rows of `records` by key, restoring leading zeros that Excel removed."""
        all_rows = {self._get_key(row): row for row in reversed(self.rows)}
        known_keys = {record.key for record in records} | self.records.keys()
        rows = {}
        for record in records:
            row = all_rows.get(record.key)
            numeric_key = record.student.lstrip("0"), record.exercise
            is_number = record.student.isdecimal() and numeric_key not in known_keys
            if row is None and is_number and (row := all_rows.pop(numeric_key, None)):
                row[self.header.index("student")] = record.student
            if row is not None:
                rows[record.key] = row
        return rows

    def _get_key(self, row: list[str]) -> tuple[str, str]:
        student, exercise = (
            _unescape_formula(row[self.header.index(column)]) for column in COLUMNS[:2]
        )
        return student, exercise

    def _find_differences(self, row: list[str], record: GradeRecord) -> set[str]:
        """Return the columns in which `row` differs from `record`. "9.00" equals "9"."""
        cells = _format_cells(record)
        return {
            column
            for column in COLUMNS[2:]
            if _parse_cell(row[self.header.index(column)]) != _parse_cell(cells[column])
        }

    def _remove_directory_rows(self, records: Sequence[GradeRecord]) -> None:
        """Remove the unedited row of a directory that is now split into several students."""
        directory_keys = {
            (record.student[:index], record.exercise)
            for record in records
            for index, character in enumerate(record.student)
            if character == "/" and record.status != Status.MISSING
        } - {record.key for record in records}
        obsolete = [self.records[key] for key in directory_keys & self.records.keys()]
        for key, row in self._index_rows(obsolete).items():
            cells = _format_cells(self.records[key])
            if [text for text in row if text] == [
                cells[name] for name in self.header if name in cells
            ]:
                self.rows.remove(row)


def _should_replace(record: GradeRecord, previous: GradeRecord | None) -> bool:
    """Return whether `record` replaces `previous`: an absent file or a worse copy does not."""
    if record.status == Status.MISSING:
        return previous is not None and previous.status == Status.MISSING
    if previous is None or previous.submissions_directory in ("", record.submissions_directory):
        return True
    return record.score >= previous.score


def _format_cells(record: GradeRecord) -> dict[str, str]:
    names = map(_escape_formula, record.key)
    scores = map(format_score, (record.score, record.max_score))
    return dict(zip(COLUMNS, [*names, *scores, str(record.status)], strict=True))


def _parse_cell(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _escape_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate."""
    return f"'{text}" if text.lstrip().startswith(FORMULA_PREFIXES) else text


def _unescape_formula(text: str) -> str:
    return text[1:] if _escape_formula(text[1:]) == text else text


def _read_csv(path: Path) -> list[list[str]]:
    """Return the header and rows of an existing gradebook, or no rows if there is none."""
    if not path.exists():
        return []
    with suppress(UnicodeError, csv.Error), path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.reader(file) if row]
        if not rows or set(COLUMNS) <= set(rows[0]):
            return rows
    message = gettext(
        "{path} exists and is not a comma-separated UTF-8 file with the columns {columns}. "
        "It was not changed. Set --out to another file, or save this one as CSV UTF-8."
    )
    raise GradingError(message.format(path=path, columns=", ".join(COLUMNS)))


def _read_records(report_directory: Path) -> list[GradeRecord]:
    """Return the stored records, or none if they are missing or damaged."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        stored = json.loads((report_directory / "records.json").read_bytes())
        return [GradeRecord.from_dict(fields) for fields in stored]
    # Version 0.1 stored no records, but its worksheet, "Sheet", holds the computed values.
    with suppress(FileNotFoundError, BadZipFile, ValueError, KeyError, TypeError):
        sheet = openpyxl.load_workbook(report_directory / "grades.xlsx")["Sheet"]
        rows = sheet.iter_rows(min_row=2, max_col=len(COLUMNS), values_only=True)
        return [
            GradeRecord(str(student), exercise, float(score), float(max_score), Status(status))
            for student, exercise, score, max_score, status in rows
        ]
    return []


def _write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that an interruption cannot truncate it."""
    path = path.resolve()
    temporary_path = path.with_name(f".{path.name}.tmp")
    temporary_path.write_bytes(content)
    with suppress(FileNotFoundError):
        shutil.copymode(path, temporary_path)
    temporary_path.replace(path)
