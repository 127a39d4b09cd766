"""The first rows of a file: which one is the header, and what Orange's headers declare.

A header is detected from how each of its cells compares with the column below.
"""

import re
from collections import Counter
from itertools import pairwise, zip_longest
from typing import NamedTuple

from dtviz.files.options import ReadOptionError, ReadOptions
from dtviz.files.parsers import MISSING_MARKERS
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list

_NOT_EVIDENCE = {"", "?", *MISSING_MARKERS}
_NUMBER = r"[-+$]?[.,]?\d[\d.,]*(e[-+]?\d+)?%?"
_PATTERN = re.compile(rf"(?i)(?P<number>{_NUMBER})|(?P<date>\d+[-/:]\d[-/:.\d T]*)")
# Orange declares each column's type and role in two rows below its name, or in a prefix.
_TEXT_TYPES = {"s", "string", "text"}
_CATEGORICAL_TYPES = {*_TEXT_TYPES, "d", "discrete", "categorical"}
_TYPES = {*_CATEGORICAL_TYPES, "c", "continuous", "n", "numeric", "t", "time"}
_FLAG = re.compile(r"c|class|i|ignore|m|meta|w|weight|.+=.*")
# A name, after any prefix of a role and a type: cD#name is a discrete class.
_PREFIXED_NAME = re.compile(r"(?s)(?:(?=\w\w?#[^\W\d])([cimw]?)([CDST]?)([cimw]?)#)?(.*)")


class Declaration(NamedTuple):
    """What a file itself says about a column."""

    is_categorical: bool = False
    categories: tuple[str, ...] = ()
    is_feature: bool = True
    is_target: bool = False


def find_header(rows: list[list[str]], options: ReadOptions) -> tuple[int, int]:
    """Return the header's row number (0 for none) and the number of rows above the data."""
    header_row, width = options.header_row, len(rows[-1])
    # A comment, like a title, counts as one cell.
    sizes = [1 if row[:1] == ["#"] and len(row) != width else sum(map(bool, row)) for row in rows]
    if not any(sizes[header_row or 0 :]):
        cause = gettext("The file has no rows of data.")
        raise ReadOptionError("header_row", cause, 1) if header_row else ValueError(cause)
    if header_row:
        return header_row, header_row
    index, names = _find_first_row(rows, sizes), [] if options.names is None else [*options.names]
    if header_row is None and _is_header(rows, index, names):
        _check_second_header(rows, index)
        return index + 1, index + 1
    wide_rows = (index for index, row in enumerate(rows) if 2 * len(row) > width)
    return 0, next((index for index in wide_rows if sizes[index] > 1), 0)


def _find_first_row(rows: list[list[str]], sizes: list[int]) -> int:
    """Return the index of the first row below any title. `sizes` counts each row's filled cells."""
    size_counts = Counter(size for size in sizes if size > 1) or Counter([1])
    typical_size = max(size_counts, key=lambda size: (size_counts[size], size))
    first_full = next(index for index, size in enumerate(sizes) if size >= typical_size)
    votes = _count_votes(rows, first_full)
    if votes["name"] > votes["value"]:
        return first_full
    width, is_data = len(rows[first_full]), votes["value"] > votes["likely name"]
    for index, row in enumerate(rows[:first_full]):
        # pandas writes an empty cell above each column of row labels.
        label_count = width - sizes[index]
        is_from_pandas = len(row) == width and row[-1] and not any(row[:label_count])
        is_nearly_full = is_from_pandas or 2 * sizes[index] > typical_size
        if (is_from_pandas and label_count == 1) or (is_data and is_nearly_full):
            return index
    # R's write.table writes no cell above its row labels, which are distinct.
    above, labels = rows[first_full - 1], [row[0] for row in rows[first_full:] if row]
    is_from_r = first_full > 0 and sizes[first_full - 1] == len(above) == width - 1 > 1
    is_from_r = is_from_r and len(set(labels)) == len(labels) and not any(map(_get_pattern, above))
    return first_full - 1 if is_from_r and votes["likely name"] <= votes["value"] else first_full


def _count_votes(rows: list[list[str]], index: int) -> Counter[str]:
    """Count the cells of a row that look like a "value", a "name" or a "likely name"."""
    row = rows[index]
    below = [other for other in rows[index + 1 :] if any(other) and other != row]
    votes: Counter[str] = Counter()
    offset = int(bool(below) and all(len(other) > len(row) and other[-1] for other in below))
    for cell, *column in zip_longest([""] * offset + row, *below, fillvalue=""):
        if cell.lower() in _NOT_EVIDENCE:
            continue
        values = [value for value in dict.fromkeys(column) if value.lower() not in _NOT_EVIDENCE]
        pattern = _get_pattern(cell)
        patterns = set(map(_get_pattern, values[:20])) or {pattern}
        if cell in values or (pattern and pattern in patterns):
            votes["value"] += 1
        elif pattern not in patterns:
            votes["name"] += 1
        elif 0 < 2 * len(values) <= len(column):  # Its column repeats values, but never this one.
            votes["likely name"] += 1
        votes["recurring number" if pattern else "recurring word"] += cell in values
    return votes


def _get_pattern(cell: str) -> str | None:
    """Return "number", "date", or None for a word."""
    return match.lastgroup if (match := _PATTERN.fullmatch(cell)) else None


def _is_header(rows: list[list[str]], index: int, names: list[str]) -> bool:
    """Decide whether a row is the header or data. Raise ReadOptionError if it may be either."""
    row = [cell for cell in rows[index] if cell.lower() not in _NOT_EVIDENCE]
    votes = _count_votes(rows, index)
    name_votes, value_votes = votes["name"] + votes["likely name"], votes["value"]
    # pandas writes ",0" above an unnamed Series. With `names`, only a clear header is one.
    if (is_clear := name_votes > value_votes or rows[index] in (names, ["", "0"])) or names:
        return is_clear
    # Numbers are names too: pandas' default 0, 1, 2, or years.
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 5]
    steps = {second - first for first, second in pairwise(numbers)}
    is_series = len(steps) == 1 and min(steps) > 0 and len(numbers) >= value_votes
    is_series = is_series and not votes["recurring word"]
    is_range = is_series and numbers[0] < 2 and steps == {1} and len(rows[index]) > 2 + numbers[0]
    is_range = is_range and (name_votes > 0 or votes["recurring number"] < len(numbers))
    is_year = bool(numbers) and 1900 <= numbers[0] < 2100 and not votes["recurring number"]
    if not value_votes or is_range or (is_series and (votes["name"] or is_year)):
        return True
    has_numbers = value_votes > votes["recurring word"]
    is_data = (has_numbers and value_votes > name_votes) or 2 * value_votes > len(row)
    may_be_names = (is_series and len(row) > len(numbers) > 2) or (is_year and value_votes == 1)
    if is_data and votes["name"] <= votes["recurring word"] / 2 and not may_be_names:
        return False
    if name_votes == value_votes and not has_numbers:  # A column "play" may hold the value "play".
        return True
    cause = gettext("Row {row} may be column names, or data with no header (row 0): {cells}.")
    cause = cause.format(row=index + 1, cells=format_list(row, 4))
    raise ReadOptionError("header_row", cause, index + 1, 0)


def _check_second_header(rows: list[list[str]], index: int) -> None:
    """A title such as "Name:, Ana" may be as wide as the table that follows a gap below it."""
    second = next((other for other in range(index + 1, len(rows)) if any(rows[other])), index)
    has_rows = sum(map(any, rows[second + 1 : second + 4])) == 3
    is_apart = second > index + 1 and has_rows and rows.count(rows[second]) == 1
    if is_apart and not _count_votes(rows, second)["value"]:
        cause = gettext("Row {first} and row {second} both look like column names.")
        cause = cause.format(first=index + 1, second=second + 1)
        raise ReadOptionError("header_row", cause, index + 1, second + 1)


def parse_declaration_rows(rows: list[list[str]]) -> list[Declaration]:
    """Return a declaration for each column, or none if rows 2 and 3 are not Orange's."""
    if len(rows) < 4 or not any(rows[0]) or len(rows[1]) > len(rows[0]):
        return []
    declarations, keywords = [], []
    for _, type_cell, flag_cell in zip_longest(*rows[:3], fillvalue=""):
        flags, is_keyword = _split_list(flag_cell), type_cell in _TYPES
        is_unknown_type = len(_split_list(type_cell)) == 1 and not is_keyword
        if is_unknown_type or not all(map(_FLAG.fullmatch, flags)):
            return []
        roles = [flag for flag in flags if "=" not in flag]
        keywords += roles + [type_cell] * is_keyword
        declarations.append(_create_declaration(type_cell, "".join(role[0] for role in roles)))
    # Two rows of single letters with no empty cell are data.
    is_orange = any(len(keyword) > 1 or not all(rows[2] or [""]) for keyword in keywords)
    return declarations if is_orange else []


def parse_prefix(cell: str) -> tuple[str, Declaration]:
    """Split a header cell such as "cD#play" into its name and its declaration."""
    role, type_code, later_role, name = _PREFIXED_NAME.findall(cell)[0]
    return name, _create_declaration(type_code.lower(), role + later_role)


def _create_declaration(type_name: str, roles: str) -> Declaration:
    """`type_name` is a keyword or a list of categories. `roles` holds each role's first letter."""
    categories = _split_list(type_name) if " " in type_name else ()
    is_categorical = bool(categories) or type_name in _CATEGORICAL_TYPES
    is_feature = not roles and type_name not in _TEXT_TYPES
    return Declaration(is_categorical, categories, is_feature, is_target="c" in roles)


def _split_list(cell: str) -> tuple[str, ...]:
    return tuple(item.replace("\\ ", " ") for item in re.findall(r"(?:\\ |\S)+", cell))
