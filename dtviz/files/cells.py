"""One column's cells and their conversion to a kind. Each distinct value is parsed only once."""

import re
import unicodedata
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.column import MAX_EXACT_INTEGER
from dtviz.files import kinds, parsers
from dtviz.files.header import Declaration
from dtviz.rendering.formatting import format_value

# Nothing is lost in reading this as a number, whereas 007 and 1.10 would lose their zeros.
_SHORTEST_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,](0|\d*[1-9]))?")


def normalize_text(text: str) -> str:
    """Remove invisible differences: extra whitespace, and how an accent is encoded.

    >>> normalize_text(" light\\u00a0 green ")
    'light green'
    """
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text.strip("\u200b\ufeff "))


class ColumnCells:
    """A column's cells, and the values that each kind would give them.

    Attributes
    ----------
    values, codes, counts
        The distinct values, each row's index into them (-1 if missing), and their row counts.
        A column that pandas has parsed as numbers has a value for each row, and no `codes`.
    symbols, is_marker
        Each distinct value as the parsers take it, and whether it is a marker such as NA.
    parsed, unit
        `values` as each kind of number, date or time that most cells fit, and the numbers' unit.
    best_kinds
        The kinds in `parsed` that leave the fewest values unparsed.
    near_duplicates
        Groups of indices of the values that differ only in case, width or a final period.
    """

    def __init__(self, series: pd.Series, declaration: Declaration, *markers: str) -> None:
        self.series, self.array, self.declaration, self.unit = series, series.array, declaration, ""
        self.codes: np.ndarray | None = None
        self.near_duplicates: list[Any] = []
        is_numpy = series.dtype == object or series.dtype.kind in "iuf"
        array: Any = np.asarray(self.array) if is_numpy else self.array
        if array.dtype.kind in "iuf" and not np.isinf(array).any():
            self.values, self.is_present, self.is_marker = array, ~np.isnan(array), np.array([])
            self.parsed, self.best_kinds = {kinds.NUMBER: array}, [kinds.NUMBER]
            return
        is_coded = isinstance(array, pd.Categorical)  # Some of its categories may be unused.
        codes, distinct = (array.codes, array.categories) if is_coded else pd.factorize(array)
        counts = np.bincount(np.add(codes, 1, dtype=int), minlength=len(distinct) + 1)[1:]
        texts = [normalize_text(v) if isinstance(v, str) else v for v in distinct.tolist()]
        cleaned, missing = np.fromiter(texts, object), {"", "?", "？", *markers}
        cleaned[(counts == 0) | np.array([text in missing for text in texts], bool)] = None
        merged_codes, self.values = pd.factorize(cleaned)
        self.codes = np.append(merged_codes, -1).take(codes)
        self.is_present = self.codes >= 0
        self.counts = np.bincount(merged_codes + 1, counts, minlength=1)[1:]
        self.symbols = parsers.normalize_symbols(self.values.tolist())
        keys = [str(value).casefold().rstrip(".。") for value in self.symbols]
        self.is_marker = np.array([key in parsers.MISSING_MARKERS for key in keys], bool)
        self.parsed = self._parse_values(self.symbols)
        self.best_kinds = self._find_best_kinds()
        if len(set(keys)) < len(keys):
            groups = pd.Series(keys).groupby(np.array(keys, object), sort=False).indices.values()
            self.near_duplicates = [group for group in groups if len(group) > 1]

    def expand_to_rows(self, per_value: np.ndarray, missing: Any = False) -> np.ndarray:
        """Convert an array of shape (value_count,) to one of shape (row_count,)."""
        return per_value if self.codes is None else np.append(per_value, missing)[self.codes]

    def find_unparsed(self, kind: str) -> np.ndarray:
        """Return a mask of the values that `kind` cannot parse."""
        return np.isnan(self.parsed[kind]) & ~self.is_marker

    def _parse_values(self, values: list[Any]) -> parsers.ValuesByKind:
        """Try numbers, dates, times, and last numbers with a unit, which sets `unit`."""
        may_parse = [not isinstance(v, str) or parsers.PARSABLE_START.match(v) for v in values]
        if not self._is_majority(np.array(may_parse, bool)):  # Words skip the slow parsers.
            return {}
        parsed = self._merge_variants(parsers.parse_numbers(values))
        parsed = parsed or self._merge_variants(parsers.parse_dates(values))
        if parsed := parsed or self._merge_variants(self._parse_times(values)):
            return parsed
        bare_values, self.unit = parsers.strip_unit(values)
        return self._merge_variants(parsers.parse_numbers(bare_values))

    def _parse_times(self, values: list[Any]) -> parsers.ValuesByKind:
        """8:30 is a time of day, unless it is among values such as 45:10."""
        parsed = parsers.parse_times(values)
        kind = min(parsed, key=lambda kind: np.isnat(parsed[kind]).sum())
        not_times = set(compress(values, np.isnat(parsed[kinds.TIME]) & ~self.is_marker))
        has_two_orders = kind == kinds.HOURS_FIRST and not_times != {"24:00"}  # The end of a day.
        return {k: parsed[k] for k in ([kind, kinds.MINUTES_FIRST] if has_two_orders else [kind])}

    def _merge_variants(self, variants: parsers.ValuesByKind) -> parsers.ValuesByKind:
        """Drop a kind's variants if most cells fit none, and merge them if they all agree."""
        kind, first = next(iter(variants.items()))
        if all(np.array_equal(first, other, equal_nan=True) for other in variants.values()):
            variants = {kind.split(",")[0]: first}
        is_parsed = np.logical_or.reduce([~np.isnan(values) for values in variants.values()])
        return variants if self._is_majority(is_parsed) else {}

    def _is_majority(self, mask: np.ndarray) -> bool:
        """Whether the values in `mask` fill half the rows, or are most of the distinct values."""
        counts = self.counts * ~self.is_marker
        fills_rows = mask.any() and 2 * counts[mask].sum() >= counts.sum()
        return bool(fills_rows or 2 * mask.sum() > np.count_nonzero(counts))

    def _find_best_kinds(self) -> list[str]:
        failures = {kind: self.find_unparsed(kind).sum() for kind in self.parsed}
        best = [kind for kind in failures if failures[kind] == min(failures.values())]
        # One impossible date, such as 31/02/24, is no proof that the year comes first.
        if best == [kinds.YEAR_FIRST] and 2 * failures[kinds.DAY_FIRST] < len(self.values):
            return [kinds.DAY_FIRST, *best]
        return best


def convert_cells(cells: ColumnCells, kind: str) -> Any:
    """Return an array with a value of `kind` for each row."""
    if (parsed := cells.parsed.get(kind)) is None:
        codes, labels = pd.Index(_create_labels(cells, kind)).factorize(sort=True)
        row_codes = cells.expand_to_rows(codes, -1)
        values = pd.Categorical.from_codes(row_codes, _downcast_to_int(labels), validate=False)
        ranks = {name.lower(): rank for rank, name in enumerate(cells.declaration.categories)}
        order = ranks and sorted(values.categories, key=lambda c: ranks.get(str(c).lower(), np.inf))
        return values.reorder_categories(order) if order else values
    if kind.startswith(kinds.NUMBER):
        if cells.codes is not None and (np.abs(parsed) >= MAX_EXACT_INTEGER).any():
            return _convert_long_numbers(cells, kind)
        return _downcast_to_int(cells.expand_to_rows(parsed, np.nan))
    times = cells.expand_to_rows(parsed, np.array("NaT", parsed.dtype))
    if kind == kinds.TIME:
        return np.where(np.isnat(times), np.array(None), pd.DatetimeIndex(times).time)
    frequency = {kinds.MONTH: "M", kinds.QUARTER: "Q"}.get(kind)
    return pd.DatetimeIndex(times).to_period(frequency).array if frequency else times


def _convert_long_numbers(cells: ColumnCells, kind: str) -> Any:
    """An integer that is too long for a float keeps every digit."""
    syntax = parsers.TO_PYTHON_SYNTAX["." if kind == kinds.NUMBER else ","]
    exact = np.where(np.isnan(cells.parsed[kind]), np.array(None), cells.parsed[kind])
    for index, value in enumerate(parsers.strip_unit(cells.symbols)[0]):
        text = value.translate(syntax) if isinstance(value, str) else str(value)
        if exact[index] is not None and (match := re.fullmatch(r"([-+]?\d+)(\.0*)?", text)):
            exact[index] = int(match[1])
    rows = cells.expand_to_rows(exact, None)
    if all(value is None or (isinstance(value, int) and abs(value) < 2**63) for value in exact):
        return pd.array(rows, "Int64") if None in rows else rows.astype(np.int64)
    has_long_integer = any(isinstance(v, int) and abs(v) >= MAX_EXACT_INTEGER for v in exact)
    return rows if has_long_integer else rows.astype(float)


def _create_labels(cells: ColumnCells, kind: str) -> np.ndarray:
    """Return each distinct value's category: its text, unless all are numbers or booleans."""
    if cells.codes is None:
        return cells.values
    texts = np.array([v if isinstance(v, str) else format_value(v) for v in cells.values], object)
    if len(cells.best_kinds) == 1 and all(map(_SHORTEST_NUMBER.fullmatch, texts)):
        numbers = cells.parsed[cells.best_kinds[0]]
        return texts if np.isnan(numbers).any() else numbers
    for group in cells.near_duplicates if kind == kinds.ANY_CASE else ():
        texts[group] = texts[max(group, key=lambda index: cells.counts[index])]
    are_booleans = all(text.lower() in ("true", "false") for text in texts)
    if are_booleans and (kind == kinds.ANY_CASE or not cells.near_duplicates):
        return np.array([text.lower() == "true" for text in texts], bool)
    return texts


def _downcast_to_int(numbers: Any) -> Any:
    """3.0 is 3, however the file writes it."""
    is_exact = numbers.dtype.kind == "f" and (abs(numbers) < MAX_EXACT_INTEGER).all()
    return numbers.astype(np.int64) if is_exact and (numbers == numbers.round()).all() else numbers
