"""A split (划分): the test at a node, its routing of rows, and the labels of its branches."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data import Column, Dataset, Schema
from dtviz.i18n import gettext
from dtviz.model import routing
from dtviz.model.routing import SplitArrays
from dtviz.rendering.choices import suggest_choice
from dtviz.rendering.formatting import format_exact, format_value, shorten_number

#: An oblique tree raises its thresholds by this fraction of their margin, so that a new row exactly
#: on a threshold takes the first branch in any unit.
THRESHOLD_OFFSET = 1e-9


class Split(ABC):
    """The interface of all splits. Branches are numbered from 0."""

    @property
    @abstractmethod
    def feature(self) -> Hashable:
        """The name of the column that is tested."""

    @property
    @abstractmethod
    def feature_indices(self) -> list[int]:
        """The indices of the columns that the test reads."""

    @property
    @abstractmethod
    def keys(self) -> tuple[Any, ...]:
        """The keys of `Node.children`."""

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]:
        """A short text for each branch, such as `≤ 0.3815` or `clear`."""

    @abstractmethod
    def to_arrays(self) -> SplitArrays:
        """Return this split in the form that routes rows."""

    @property
    def feature_text(self) -> str:
        return format_value(self.feature)

    @property
    def exact(self) -> Self:
        """This split, with labels that print its numbers in full."""
        return self

    def format_condition(self, branch: int) -> str:
        """Return the condition that the rows of a branch meet, such as `density ≤ 0.3815`."""
        return f"{self.feature_text} {self.labels[branch]}"

    def route_rows(self, values: FloatArray, rows: IntArray | None = None) -> IntArray:
        """Return the branch of each encoded row, or of `rows`. It is −1 for a missing value."""
        rows = np.arange(values.shape[1]) if rows is None else rows
        values, nodes = np.ascontiguousarray(values), np.zeros_like(rows)
        branch, missing = self.to_arrays().route_rows(values, rows, nodes)
        branch = branch.astype(np.intp)
        branch[missing] = -1
        return branch

    def __str__(self) -> str:
        return self.format_condition(0)


@dataclass(frozen=True)
class UnivariateSplit(Split):
    """A split that tests one column."""

    feature_index: int
    column: Column = field(repr=False)

    @property
    def feature(self) -> Hashable:
        return self.column.name

    @property
    def feature_indices(self) -> list[int]:
        return [self.feature_index]


@dataclass(frozen=True)
class ThresholdSplit(UnivariateSplit):
    """x ≤ threshold, or x > threshold. No training value is within `margin` of the threshold."""

    threshold: float
    margin: float = field(default=0.0, compare=False)

    keys = ("<=", ">")

    @property
    def shown(self) -> float:
        """The threshold in few digits, still between the same training values."""
        is_number = self.column.feature_type == "number"
        return shorten_number(self.threshold, self.margin) if is_number else self.threshold

    @property
    def exact(self) -> Self:
        is_exact = 0 <= self.threshold - self.shown <= 2 * THRESHOLD_OFFSET * self.margin
        return self if is_exact else replace(self, margin=0.0)

    @property
    def threshold_text(self) -> str:
        return format_value(self.column.decode_value(self.shown))

    @property
    def labels(self) -> tuple[str, ...]:
        text = self.threshold_text
        return f"≤ {text}", f"> {text}"

    def to_arrays(self) -> SplitArrays:
        return _pack_split(routing.THRESHOLD, 2, self.feature_index, self.threshold, self.margin)


@dataclass(frozen=True)
class MultiwaySplit(UnivariateSplit):
    """One branch for each category."""

    @property
    def keys(self) -> tuple[Any, ...]:
        return self.column.categories

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(format_value, self.keys))

    def format_condition(self, branch: int) -> str:
        return format_membership(self.feature_text, [self.keys[branch]])

    def to_arrays(self) -> SplitArrays:
        return _pack_split(routing.MULTIWAY, len(self.keys), self.feature_index)

    def __str__(self) -> str:
        return self.feature_text


@dataclass(frozen=True)
class SubsetSplit(UnivariateSplit):
    """Two subsets of a column's categories, as codes."""

    first: tuple[int, ...]
    second: tuple[int, ...]

    @property
    def keys(self) -> tuple[Any, ...]:
        categories = self.column.categories
        return tuple(tuple(categories[c] for c in codes) for codes in (self.first, self.second))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(", ".join(map(format_value, subset)) for subset in self.keys)

    def format_condition(self, branch: int) -> str:
        return format_membership(self.feature_text, self.keys[branch])

    def to_arrays(self) -> SplitArrays:
        category_count = len(self.column.categories)
        splits = _pack_split(routing.SUBSET, 2, self.feature_index, category_count=category_count)
        splits.branch_codes[0, self.first], splits.branch_codes[0, self.second] = 1, 2
        return splits


@dataclass(frozen=True)
class LinearSplit(Split):
    """Σ slope × column ≤ threshold, or > threshold: the test of a multivariate tree.

    Each of its numbers could change by the fraction `margin` without moving a training row to the
    other branch. That is how far they are rounded for display.
    """

    columns: tuple[Column, ...] = field(repr=False, compare=False)
    slopes: tuple[float, ...]  # one for each column
    threshold: float
    margin: float = field(default=0.0, compare=False)

    keys = ("<=", ">")

    def __reduce__(self) -> tuple[Any, ...]:
        # No categorical column is in the sum, and one may have a category for each row.
        columns = tuple(replace(column, categories=()) for column in self.columns)
        return LinearSplit, (columns, self.slopes, self.threshold, self.margin)

    @property
    def shown(self) -> LinearSplit:
        """This split in few digits, still partitioning the training rows equally."""
        *slopes, threshold = map(self._shorten_number, (*self.slopes, self.threshold))
        return LinearSplit(self.columns, tuple(slopes), threshold)

    @property
    def exact(self) -> Self:
        return replace(self, margin=0.0)

    def _shorten_number(self, number: float) -> float:
        candidates = (float(f"{number:.{digits}g}") for digits in range(3, 17))
        return next((x for x in candidates if abs(x - number) <= self.margin * abs(number)), number)

    @property
    def feature_indices(self) -> list[int]:
        return [index for index, slope in enumerate(self.slopes) if slope]

    @property
    def coefficients(self) -> dict[Hashable, float]:
        """The nonzero slopes, by column name."""
        return {c.name: slope for c, slope in zip(self.columns, self.slopes, strict=True) if slope}

    @property
    def terms(self) -> list[str]:
        """The terms of the sum, such as `-0.8 × density` and `− 0.044 × sugar`."""
        terms: list[str] = []
        for name, slope in self.shown.coefficients.items():
            sign = ("− " if slope < 0 else "+ ") if terms else "-" * (slope < 0)
            factor = "" if abs(slope) == 1 else f"{format_exact(abs(slope))} × "
            terms.append(f"{sign}{factor}{format_value(name)}")
        return terms

    @property
    def feature(self) -> str:
        return " ".join(self.terms)

    @property
    def threshold_text(self) -> str:
        return format_exact(self._shorten_number(self.threshold))

    @property
    def labels(self) -> tuple[str, ...]:
        return f"≤ {self.threshold_text}", f"> {self.threshold_text}"

    def to_arrays(self) -> SplitArrays:
        splits = _pack_split(
            routing.LINEAR, 2, 0, self.threshold, self.margin, coefficient_count=len(self.slopes)
        )
        splits.coefficients[0] = self.slopes
        return splits


def format_membership(feature_text: str, values: Iterable[Any]) -> str:
    """Return `color = green`, or `color ∈ {green, dark}`."""
    texts = [format_value(value) for value in values]
    if len(texts) == 1:
        return f"{feature_text} = {texts[0]}"
    return f"{feature_text} ∈ {{{', '.join(texts)}}}"


def _pack_split(
    split_type: int,
    branch_count: int,
    feature_index: int,
    threshold: float = np.inf,
    margin: float = 0,
    **widths: int,
) -> SplitArrays:
    splits = SplitArrays.create_leaves(1, **widths)
    splits.split_type[0], splits.branch_count[0] = split_type, branch_count
    splits.feature_index[0] = feature_index
    splits.threshold[0], splits.margin[0] = threshold, margin
    return splits


def unpack_split(splits: SplitArrays, node: int, columns: tuple[Column, ...]) -> Split:
    """Return the split of an internal node."""
    index = int(splits.feature_index[node])
    threshold, margin = float(splits.threshold[node]), float(splits.margin[node])
    match splits.split_type[node]:
        case routing.THRESHOLD:
            return ThresholdSplit(index, columns[index], threshold, margin)
        case routing.MULTIWAY:
            return MultiwaySplit(index, columns[index])
        case routing.SUBSET:
            first, second = splits.get_subsets(node)
            return SubsetSplit(index, columns[index], tuple(first), tuple(second))
    return LinearSplit(columns, tuple(splits.coefficients[node].tolist()), threshold, margin)


def split_on(
    table: Dataset | Schema, name: Hashable, threshold: Any = None, subset: Any = None
) -> Split:
    """Create a split of one column, for `Tree.split_leaf`.

    Parameters
    ----------
    table : Dataset or Schema
        `tree.table` or `tree.schema`.
    name : hashable
        The column's name.
    threshold : number, date, str or category, optional
        Values up to this one take the first branch. The column must be numeric, temporal or an
        ordered Categorical.
    subset : category or list of categories, optional
        These take the first branch. With neither argument, each category gets a branch.

    Returns
    -------
    Split

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTClassifier(max_depth=0).fit({"x": [1, 2, 3]}, list("abb")).tree_
    >>> print(tree.split_leaf(0, split_on(tree.table, "x", threshold=2)))
    x ≤ 2 → a  (a: 1, b: 1)
    x > 2 → b  (b: 1)
    """
    schema = table if isinstance(table, Schema) else table.schema
    index = schema.get_index(name)
    column = schema.columns[index]
    if threshold is not None and subset is not None:
        raise ValueError(gettext("Pass threshold= or subset=, not both."))
    if not column.is_categorical:
        return ThresholdSplit(index, column, _encode_threshold(column, threshold))
    if threshold is not None:
        if not column.is_ordered:
            message = gettext("Column {name!r} holds categories, so pass subset=, not threshold=.")
            raise ValueError(message.format(name=name))
        return ThresholdSplit(index, column, _get_category_code(column, threshold) + 0.5, 0.5)
    if subset is None:
        return MultiwaySplit(index, column)
    values = subset if pd.api.types.is_list_like(subset) else [subset]
    first = {_get_category_code(column, value) for value in values}
    second = set(range(len(column.categories))) - first
    return SubsetSplit(index, column, tuple(sorted(first)), tuple(sorted(second)))


def _get_category_code(column: Column, value: Any) -> int:
    if value not in column.category_codes:
        message = gettext("Column {name!r} has no category {value!r}. {suggestion}")
        suggestion = suggest_choice(value, column.categories)
        raise ValueError(message.format(name=column.name, value=value, suggestion=suggestion))
    return column.category_codes[value]


def _encode_threshold(column: Column, threshold: Any) -> float:
    if isinstance(threshold, str) and column.feature_type != "number":
        threshold = column.parse_text(threshold)
    actual, (number,) = Column.from_series("threshold", pd.Series([threshold]))
    if actual.feature_type != column.feature_type or not np.isfinite(number):
        message = gettext(
            "Column {name!r} has the type {type!r}, so pass threshold= with a value of that type, "
            "not {value!r}."
        )
        raise ValueError(
            message.format(name=column.name, type=column.feature_type, value=threshold)
        )
    return column.encode_value(threshold)
