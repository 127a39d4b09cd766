"""The choice of a column's kind, or the ambiguity that the user must resolve."""

import re
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtviz.files import kinds
from dtviz.files.cells import ColumnCells
from dtviz.files.layout import RawTable
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_value, join_items

#: Numbers with at most this many distinct values may be codes or classes.
MAX_CODE_COUNT = 12
_GROUP_SUFFIX = re.compile("st|nd|rd|th|[A-Fa-f]|.?[班级组号楼等区期类]")
_CODE = re.compile(r"\d+(?:\.([1-9]\d?))?")  # Such as 007, or section 1.10.


class KindAmbiguity(NamedTuple):
    """Why a column's kind is unclear, and a sentence on each kind that resolves it."""

    cause: str
    effects: dict[str, str]


def infer_kind(column: ColumnCells, preferred: set[str]) -> str | KindAmbiguity:
    """Return the column's kind or its ambiguity. `preferred` holds the file's own variants."""

    def describe(cause: str, selection: Any, effects: dict[str, str]) -> KindAmbiguity:
        cause = cause.format(cells=_format_cells(column, selection), unit=column.unit)
        labeled = {k: text.format(kind=kinds.get_kind_label(k)) for k, text in effects.items()}
        return KindAmbiguity(cause, labeled)

    if column.codes is None:
        return kinds.NUMBER
    keep_all = {kinds.CATEGORY: gettext("{kind!r} makes each distinct value a category.")}
    if not column.parsed or _are_labels(column):
        if not column.near_duplicates:
            return kinds.CATEGORY
        cause = gettext("It holds {cells}, which look like one value.")
        effects = {kinds.ANY_CASE: gettext("{kind!r} makes them one category."), **keep_all}
        return describe(cause, column.near_duplicates[0], effects)

    best = [kind for kind in column.best_kinds if kind in preferred] or column.best_kinds
    kind, values = best[0], column.parsed[best[0]]
    differs = np.any([values != column.parsed[other] for other in best], 0) & ~np.isnan(values)
    if differs.any():
        index, effect = np.argmax(differs), gettext("{{kind!r}} reads it as {value}.")
        examples = {k: format_value(column.parsed[k][index].item()) for k in best}
        effects = {k: effect.format(value=examples[k].removesuffix(" 00:00:00")) for k in best}
        effects |= keep_all if kind == kinds.HOURS_FIRST else {}  # 60:40 may be a ratio.
        cause = gettext("It holds {cells}, which can be read in two ways or more.")
        return describe(cause, [index], effects)
    if (unparsed := column.find_unparsed(kind)).any():
        cause = gettext("It holds mostly dates or times, but also {cells}.")
        if kind.startswith(kinds.NUMBER):
            cause = gettext("It holds mostly numbers, but also {cells}.")
        if unparsed.sum() == 1 and column.expand_to_rows(unparsed)[0]:
            cause += " " + gettext("If that row holds units or more names, delete it.")
        effect = gettext("{kind!r} makes such cells missing values.")
        return describe(cause, unparsed, {kind: effect, **keep_all})
    drop_unit = {kind: gettext("{kind!r} drops the unit and scales nothing."), **keep_all}
    if column.unit not in ("", "%", "$", "€", "£", "¥"):
        return describe(gettext("It has {unit!r} beside its numbers."), unparsed, drop_unit)
    is_bare = (abs(values) > 0) & ["%" not in str(v) for v in column.symbols] if column.unit else []
    if column.unit == "%" and np.any(is_bare):
        cause = gettext("It holds percentages, but also {cells}, with no % sign.")
        return describe(cause, is_bare, drop_unit)  # Beside 12%, 0.5 may mean 50% or 0.5%.
    if kind == kinds.NUMBER and (number := _find_ambiguous_code(column)) is not None:
        cause = gettext("It holds {cells}, which are one number but may be two codes.")
        effects = {**keep_all, kind: gettext("{kind!r} makes them equal.")}
        return describe(cause, values == number, effects)
    return kind


def _are_labels(column: ColumnCells) -> bool:
    """Whether values that mostly parse are categories: 1班 and 2班, 16:9, or 2, 4 and 5more."""
    kind, values = column.best_kinds[0], column.parsed[column.best_kinds[0]]
    if kind in (kinds.TIME, kinds.DURATION, kinds.HOURS_FIRST, kinds.MONTH):
        texts = [str(value) for value in compress(column.symbols, ~column.is_marker)]
        seasons = (re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", text) for text in texts)  # As in 2010-11.
        are_seasons = all(s and (int(s[1]) + 1) % 100 == int(s[2]) for s in seasons)
        # Ratios and scores partly parse as times, but a few among many times are typing errors.
        unparsed = compress(texts, np.isnan(values[~column.is_marker]))
        pairs = [text for text in unparsed if re.fullmatch(r"\d+[-:/]\d+", text)]
        return are_seasons or 10 * len(pairs) > len(texts)
    if not kind.startswith(kinds.NUMBER):
        return False
    are_integers = not (values % 1 > 0).any()
    if are_integers and len(values) <= MAX_CODE_COUNT and _GROUP_SUFFIX.fullmatch(column.unit):
        return True
    # One word is a typing error, and "-" or a few words among many measurements are placeholders.
    is_word = np.logical_and.reduce([column.find_unparsed(other) for other in column.parsed])
    is_word[is_word] = [any(map(str.isalnum, str(v))) for v in compress(column.symbols, is_word)]
    are_common = are_integers and is_word.sum() * MAX_CODE_COUNT >= len(values)
    return bool(is_word.sum() >= 20 or (are_common and column.counts[is_word].sum() > 1))


def _find_ambiguous_code(column: ColumnCells) -> float | None:
    """Return a number that is written as both 007 and 7, or 1.1 and 1.10, among possible codes."""
    numbers = column.parsed[kinds.NUMBER]
    duplicates = np.flatnonzero(pd.Index(numbers).duplicated(keep=False))
    padded = [i for i in duplicates if re.search(r"^0\d|\.10$", format_value(column.symbols[i]))]
    codes = (_CODE.fullmatch(format_value(v)) for v in compress(column.symbols, ~column.is_marker))
    # Sections are counted one by one, so among a few values 3.75 is a measurement.
    are_codes = padded and all(code and int(code[1] or 0) <= 10 + len(numbers) for code in codes)
    return numbers[padded[0]] if are_codes else None


def _format_cells(column: ColumnCells, selection: Any) -> str:
    """List the distinct values in a mask or list of indices, each with its first row."""
    indices, template = np.arange(len(column.values))[selection], gettext("{value!r} (row {row})")
    rows = {i: column.series.index[np.argmax(column.codes == i)] for i in indices[:3]}
    items = [template.format(value=format_value(column.values[i])[:40], row=rows[i]) for i in rows]
    return join_items(items + [""] * len(indices[3:]), max_count=3)  # The others are only counted.


def apply_missing_markers(columns: dict[str, ColumnCells], table: RawTable) -> None:
    """What the file writes for a missing number is missing among words too."""
    markers = {"NaN", "nan", "<NA>", "#N/A"}
    marked = {name: column for name, column in columns.items() if column.is_marker.any()}
    markers.update(*(c.values[c.is_marker] for c in marked.values() if c.parsed))
    for name, column in marked.items():
        # Among codes such as EU, NA is North America or Namibia.
        has_codes = any(re.fullmatch("(?!N[AO])[A-Z]{2}", str(value)) for value in column.values)
        found = [v for v in column.values if v in markers and not (has_codes and v == "NA")]
        if found and not column.parsed:
            columns[name] = ColumnCells(column.series, column.declaration, *found)
            note = gettext("In column {name!r}, {marker!r} is read as missing.")
            table.notes += [note.format(name=name, marker=marker) for marker in found]


def find_preferred_kinds(cells: list[ColumnCells], table: RawTable) -> set[str]:
    """A column of 1,234 or 01/02/2024 follows the options, or else the file's clear columns."""
    options, decimal = table.options, table.options.decimal or table.decimal
    clear = {c.best_kinds[0] for c in cells if len(c.parsed) > 1 and len(c.best_kinds) == 1}
    marks = set() if options.decimal else clear & {kinds.NUMBER, kinds.DECIMAL_COMMA}
    # With no evidence in the first rows the point is only assumed, which does not decide 1,234.
    values = (value for c in cells if kinds.DECIMAL_COMMA in c.best_kinds for value in c.symbols)
    is_assumed = not options.decimal and decimal == "." and any("," in str(v) for v in values)
    if not marks and decimal and not is_assumed:
        marks = {kinds.KIND_BY_DECIMAL_MARK[decimal]}
    if options.dayfirst is None:
        return marks | (clear & {kinds.DAY_FIRST, kinds.MONTH_FIRST, kinds.YEAR_FIRST})
    return marks | {kinds.DAY_FIRST if options.dayfirst else kinds.MONTH_FIRST}
