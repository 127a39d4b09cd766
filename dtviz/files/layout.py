"""The table among a file's cells: below any title, above any totals, between the gaps."""

import re
from itertools import count, takewhile

import numpy as np
import pandas as pd

from dtviz.files.cells import ColumnCells, normalize_text
from dtviz.files.header import Declaration, find_header, parse_declaration_rows, parse_prefix
from dtviz.files.options import ReadOptions
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list, format_value

_TOTAL_LABEL = re.compile(
    r"(?i)(grand |sub)?total(s|e|en)?|sum(a|me|ma)?|average|avg|mean|gesamt|insgesamt|mittelwert"
    r"|durchschnitt|somm[ae]|moyenne|promedio|totaal|[合总小共]计|总和|平均[值分数]?"
)


class RawTable:
    """A header and the cells below it, indexed by the row numbers that a spreadsheet shows."""

    cells: pd.DataFrame
    worksheets: tuple[str, ...] = ()
    decimal: str | None = "."  # What the first rows suggest, if anything.

    def __init__(self, options: ReadOptions) -> None:
        self.options, self.notes, self.warnings = options, list[str](), list[str]()
        self.used_options = dict.fromkeys(["header_row", "separator", "encoding", "sheet"])

    def set_header(self, head: list[list[str]]) -> int:
        """Find the header among a file's first rows. Return the number of rows above the data."""
        header_row, names = self.options.header_row, self.options.names
        self.declarations = parse_declaration_rows(head) if header_row in (None, 1) else []
        row, skipped_row_count = (1, 3) if self.declarations else find_header(head, self.options)
        self.header, self.used_options["header_row"] = head[row - 1] if row else [], row
        if (first_row := row or skipped_row_count + 1) > 1:
            message = gettext("The table starts in row {row}. The rows above it are left out.")
            self.notes.append(message.format(row=first_row))
        if not row:
            self.notes.append(gettext("The file has no header, so its first row is data."))
        elif names is not None and not header_row and self.header != list(names):
            self.add_warning(gettext("The names in row {row} are replaced.").format(row=row))
        return skipped_row_count

    def apply_names(self, header: list[str]) -> list[str]:
        """Return the `names` option as text if it is set, or else `header`."""
        names = header if self.options.names is None else self.options.names
        if len(names) != len(header):
            message = gettext("names has length {length}, but the file's column count is {count}.")
            raise ValueError(message.format(length=len(names), count=len(header)))
        return list(map(format_value, names))

    def add_warning(self, message: str) -> None:
        """Add a note that `read_table` also issues as a warning."""
        self.notes.append(message)
        self.warnings.append(message)


def extract_columns(table: RawTable) -> dict[str, ColumnCells]:
    """Return the non-empty columns by unique name, without the rows that are not data."""
    header, columns = [], []
    for index, (_, series) in enumerate(table.cells.items()):
        name, declaration = parse_prefix("".join(table.header[index : index + 1]))
        header.append(normalize_text(name))
        columns.append(ColumnCells(series, next(iter(table.declarations[index:]), declaration)))
    if not (is_data := _find_data_rows(table, header, columns)).any():
        raise ValueError(gettext("The file has no rows of data."))
    if not is_data.all():
        columns = [ColumnCells(column.series[is_data], column.declaration) for column in columns]
    if table.header and not header[0] and columns[0].series.is_unique:  # pandas' or R's row labels.
        columns[0].declaration = Declaration(is_feature=False)
    end = 1 + max(i for i, column in enumerate(columns) if header[i] or column.is_present.any())
    header[:end] = table.apply_names(header[:end])

    result: dict[str, ColumnCells] = {}
    for index, (original, column) in enumerate(zip(header, columns, strict=True)):
        if not column.is_present.any():
            note = gettext("Column {name!r} is empty, so it is left out.").format(name=original)
            table.notes += [note] if original else []
            continue
        stem = original or f"column {index + 1}"
        variants = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
        name = next(v for v in variants if v not in result and (v == original or v not in header))
        if original and name != original:
            message = gettext("The name {original!r} is repeated. The later one is {name!r}.")
            table.add_warning(message.format(original=original, name=name))
        result[name] = column
    return result


def _find_data_rows(table: RawTable, header: list[str], columns: list[ColumnCells]) -> np.ndarray:
    """Return a mask of the rows to keep, and warn of each non-empty row that is left out."""
    sizes = sum((column.is_present for column in columns), np.zeros(len(table.cells), np.int16))
    is_data = sizes > 0

    def drop_rows(indices: np.ndarray, message: str) -> None:
        if len(indices):
            is_data[indices] = False
            table.add_warning(message.format(rows=format_list(table.cells.index[indices], 5)))

    named = [(name, column) for name, column in zip(header, columns, strict=True) if name]
    if len(named) > 1 and all(column.codes is not None for _, column in named):
        matches = [column.expand_to_rows(column.values == name) for name, column in named]
        message = gettext("Left out the rows that repeat the header: {rows}.")
        drop_rows(np.flatnonzero(np.logical_and.reduce(matches)), message)

    if sizes[1:2].any() and str(columns[0].series.iat[1]).startswith('{"ImportId"'):
        drop_rows(np.arange(2), gettext("Left out Qualtrics' rows of questions and ids: {rows}."))

    # A remark has one cell. With two columns, only a gap tells it from a row with a missing value.
    end = np.flatnonzero(sizes > 1).max(initial=-1) + 1
    if end and (sizes.max() > 2 or not sizes[end : end + 1].any()):
        message = gettext("Left out the rows of remarks below the table: {rows}.")
        drop_rows(np.flatnonzero(is_data[end:]) + end, message)

    for row in takewhile(lambda row: _is_total_row(row, columns), np.flatnonzero(is_data)[:-4:-1]):
        drop_rows(np.array([row]), gettext("Left out row {rows}: it sums up the other rows."))
    return is_data


def _is_total_row(row_index: np.intp, columns: list[ColumnCells]) -> bool:
    """Its only word is such as "Total", comes first, and is nowhere else in its column."""
    first, *others = (column.series for column in columns if column.is_present[row_index])
    label, *cells = (str(series.iat[row_index]) for series in [first, *others])
    is_total = others and _TOTAL_LABEL.fullmatch(normalize_text(label).rstrip(":："))
    return bool(is_total and all(re.search(r"\d", c) for c in cells) and sum(first == label) == 1)
