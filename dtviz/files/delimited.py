"""The cells of a text file with separators: CSV, TSV, Orange's .tab, UCI's .data and so on."""

import csv
import io
import re
from collections import Counter
from itertools import islice, zip_longest
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from dtviz.data.column import MAX_EXACT_INTEGER
from dtviz.files.layout import RawTable
from dtviz.files.options import HEAD_ROW_COUNT, LIMITS, ReadOptionError
from dtviz.files.parsers import NUMBER_PATTERNS
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list

type Rows = list[list[str]]
_QUOTED_CELL = re.compile(r'(?<![^,;|\t\n ])"(?:[^"]|"")*+"')
_BARE_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+\.?(?:[eE][-+]?\d+)?|\?|NA")
_WORD = re.compile(r"(?i)(?!inf|true|false)[^\W\d]")  # pandas parses those three itself.
# A zero that a number does not keep, as in 007 or 1.10. MARK is the decimal mark.
_PADDING_ZERO = rb"0(?:(?<![\w.:/MARK-]0)\d|(?<=[MARK]\d0)\b|(?<=[MARK]\d\d0)\b)"


def read_delimited(text: str, table: RawTable) -> None:
    """Fill `table` with the header and the cells of `text`."""
    text, options = text.replace("\0", ""), table.options
    last_line_end = text.find("\n", len(text.rstrip(",;\t \n")))  # Empty rows may trail a sheet.
    text = text if last_line_end < 0 else text[: last_line_end + 1]
    separator = table.used_options["separator"] = options.separator or _detect_separator(text)
    if separator == " ":  # Any run of white space, such as tabs or full-width spaces.
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    data, skipped = text.encode(), 0
    try:
        rows = list(islice(_read_rows(data, separator), HEAD_ROW_COUNT + (options.header_row or 0)))
        head = [[cell.strip() for cell in row] for row in rows]
        skipped = table.set_header(head)
        table.decimal = options.decimal or _detect_decimal_mark(head[skipped:], separator)
        # pandas' own skiprows counts quoted line breaks differently.
        line_count = sum(1 + "".join(row).count("\n") for row in rows[:skipped])
        *lines, body = data.split(b"\n", line_count)
        missing = ["", "?", *(["~", ".", "NA", "nan"] if table.declarations else [])]
        if lines and lines[-1].startswith(b'"') and lines[-1].endswith(b'"'):
            # R quotes text, but not NA. pandas ignores quotes, so pad the text with a space.
            body, missing = re.sub(rb'"NA"(?<!""NA")(?!")', b'"NA "', body), [*missing, "NA"]
        table.cells = _parse_cells(body, head[skipped:], table, missing)
        table.cells.index += skipped + 1
    except (csv.Error, pd.errors.ParserError) as error:
        if match := re.search(r"fields in line (\d+)", str(error)):
            raise _create_long_row_error(skipped + int(match[1]), separator) from None
        raise ValueError(gettext('A quotation mark (") in the file is never closed.')) from None

    surplus = table.cells.iloc[:, len(table.header) :]
    if table.header and surplus.size and len(long_rows := surplus.dropna(how="all").index):
        row_widths = {len(row) for row in head[skipped:] if row}
        if row_widths != {len(table.header) + 1} or not table.cells[0].is_unique:
            raise _create_long_row_error(long_rows[0], separator)
        table.header = ["", *table.header]  # R's write.table has no name for the row labels.
    _check_quotes(data, separator, skipped + len(table.cells))
    _check_short_rows(data, separator, table)


def _detect_separator(text: str) -> str:
    """Return the separator that splits the most lines into the same number of cells.

    csv.Sniffer fails on titles, decimal commas and aligned columns.
    """
    sample = "\n".join(text[: 2**21].split("\n", HEAD_ROW_COUNT)[:HEAD_ROW_COUNT])
    lines = [line for line in _QUOTED_CELL.sub("x", sample).split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")] or lines

    def score_separator(separator: str | None) -> tuple[int, int]:
        widths = Counter(len(line.split(separator)) for line in lines)
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))

    # On a tie the first wins. Commas come last, because they may be decimal commas.
    best = max("\t;|,", key=lambda separator: score_separator(separator)[0])
    best_score, space_score = score_separator(best), score_separator(None)
    # Spaces occur inside cells too, so they win only between numbers, or with no real rival.
    words = " ".join(lines[-5:]).split()
    is_numeric = 2 * sum(bool(_BARE_NUMBER.fullmatch(word)) for word in words) > len(words)
    spaces_fit = space_score > best_score and 2 * space_score[0] > len(lines)
    if spaces_fit and (is_numeric or 2 * best_score[0] < len(lines)):
        return " "
    if best_score[0]:
        return best
    for row_number, line in enumerate(sample.split("\n"), 1):
        _check_full_width_separators(row_number, line)
    cause = gettext("No separator splits the lines into cells. A table needs at least two columns.")
    raise ReadOptionError("separator", cause, ",", ":")


def _read_rows(data: bytes, separator: str, strict: bool = False) -> Any:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _detect_decimal_mark(rows: Rows, sep: str) -> str | None:
    """Return the only mark with which the numbers in `rows` can all be parsed, if there is one."""
    cells = {cell for row in rows for cell in row}
    if sep != ";" and not any(re.fullmatch(r"[-+ .\d]*\d,\d+", c) for c in cells if "," in c):
        return "."
    point, comma = (set(filter(NUMBER_PATTERNS[mark].fullmatch, cells)) for mark in ".,")
    return "." if point > comma else "," if comma > point else None


def _parse_cells(body: bytes, head: Rows, table: RawTable, missing: list[str]) -> pd.DataFrame:
    """Parse the rows below the header, of which `head` holds the first."""
    width, decimal = max(map(len, [table.header, *head])), table.decimal or "."
    is_padded = bool(re.search(rb" (?<!\w )", body))  # skipinitialspace slows pandas by a fifth.
    options = {"sep": table.used_options["separator"], "skipinitialspace": is_padded}
    options |= {"na_values": missing, "keep_default_na": False, "skip_blank_lines": False}
    options |= {"names": range(width), "decimal": decimal, "low_memory": False}
    options["nrows"] = LIMITS.check_shape(0, width) + 1
    text_dtype = "category" if len(body) > 2**19 else object  # Categories have a high fixed cost.
    columns = enumerate(set(column) - set(missing) for column in zip_longest(*head, fillvalue=""))
    words = {j: len(values) for j, values in columns if any(map(_WORD.match, values))}
    dtypes = {j: text_dtype if 2 * count < len(head) else object for j, count in words.items()}
    # Where 1.234 may mean 1234, pandas must not decide.
    cells = pd.read_csv(io.BytesIO(body), dtype=dtypes if table.decimal else object, **options)
    if not isinstance(cells.index, pd.RangeIndex):  # pandas makes surplus cells an index.
        raise pd.errors.ParserError
    LIMITS.check_shape(*cells.shape)
    lossy = dict.fromkeys(_find_lossy_columns(cells, body, decimal), text_dtype)
    return pd.read_csv(io.BytesIO(body), dtype=dtypes | lossy, **options) if lossy else cells


def _find_lossy_columns(cells: pd.DataFrame, data: bytes, decimal: str) -> list[int]:
    """Return the columns to keep as text: with integers too long for a float, or codes like 007."""
    dtypes = list(enumerate(cells.dtypes))
    numbers = {j: cells[j].to_numpy() for j, dtype in dtypes if dtype.kind in "iuf"}
    long = [j for j, x in numbers.items() if (abs(x) >= MAX_EXACT_INTEGER).any()]
    long += [j for j, dtype in dtypes if dtype == "O" and infer_dtype(cells[j]) == "integer"]
    codes = [j for j, x in numbers.items() if len(pd.unique(x[:2000])) <= LIMITS.max_categories]
    has_padding = codes and re.search(_PADDING_ZERO.replace(b"MARK", decimal.encode()), data)
    return sorted({*long, *codes}) if has_padding else long


def _check_quotes(data: bytes, separator: str, row_count: int) -> None:
    """Two stray quotation marks would make one cell of all the rows between them."""
    if b'"' not in data or data.count(b"\n") + (not data.endswith(b"\n")) <= row_count:
        return
    rows = _read_rows(data, separator, strict=True)
    for row_number in range(1, row_count + 1):
        first_line = rows.line_num + 1
        try:
            next(rows, None)
        except csv.Error:
            if rows.line_num > first_line:
                message = gettext('Row {row} opens a quotation mark (") and does not close it.')
                raise ValueError(message.format(row=row_number)) from None


def _check_short_rows(data: bytes, separator: str, table: RawTable) -> None:
    """pandas pads a short row with missing values, so count cells again if a row ends in one."""
    width = max((n for n, name in enumerate(table.header, 1) if name), default=table.cells.shape[1])
    if not table.cells[width - 1].hasnans:
        return
    short_rows, last_split_row, skipped = [], 0, table.cells.index[0] - 1
    for row_number, row in islice(enumerate(_read_rows(data, separator), 1), skipped, None):
        last_split_row = row_number if len(row) > 1 else last_split_row
        if len(row) < width and any(map(str.strip, row)):
            _check_full_width_separators(row_number, "".join(row), width - len(row))
            short_rows.append(row_number)
    # The short rows below the last split one are remarks.
    if short_rows := [number for number in short_rows if number <= last_split_row]:
        message = gettext("Rows with fewer cells than the header end in missing values: {rows}.")
        table.add_warning(message.format(rows=format_list(short_rows, 5)))


def _check_full_width_separators(row_number: int, text: str, count: int | None = None) -> None:
    """Reject a row with `count` marks of a Chinese keyboard in place of separators, or with any."""
    if (marks := re.findall("[，；]", text)) and count in (None, len(marks)):
        message = gettext("Row {row} has {mark!r}, a full-width mark. Type an ASCII one instead.")
        raise ValueError(message.format(row=row_number, mark=marks[0]))


def _create_long_row_error(row_number: int, separator: str) -> ReadOptionError:
    cause = gettext(
        "Row {row} has more cells than the header. Either a value that holds {separator!r} lacks "
        "quotation marks, or the file has another separator or header row."
    )
    cause = cause.format(row=row_number, separator=separator)
    return ReadOptionError("separator", cause, *",;\t".replace(separator, ""))
