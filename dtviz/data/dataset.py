"""The training set (训练集): validated rows, encoded as floats."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data.column import MAX_EXACT_INTEGER, Column
from dtviz.data.inputs import check_lengths, normalize_input, to_frame, to_series
from dtviz.data.schema import Schema, check_finite, is_all_numeric
from dtviz.data.target import Target, validate_weights
from dtviz.data.validation import ValidationSet
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Encoded rows and their schema."""

    schema: Schema
    values: FloatArray  # (n_features, n_rows)
    y: NDArray[Any]  # class codes, or regression targets
    index: pd.Index  # the rows' labels
    weights: FloatArray | None = None  # None if all are 1
    unlabeled_values: FloatArray | None = None  # rows without a class, which J48's thresholds use

    def __post_init__(self) -> None:
        self.values.setflags(write=False)
        self.y.setflags(write=False)

    @classmethod
    def from_data(
        cls, X: Any, y: Any, sample_weight: Any = None, is_regression: bool = False
    ) -> Dataset:
        """Validate and encode the arguments of `fit`. Rows are paired by position."""
        frame = to_frame(X := normalize_input(X))
        if frame.columns.has_duplicates:
            names = format_list(frame.columns[frame.columns.duplicated()].unique().tolist())
            message = gettext("X has two columns named {names}. Rename one.")
            raise ValueError(message.format(names=names))
        columns, values = _infer_columns(frame)
        target, targets = Target.from_values(y, is_regression)
        check_lengths(len(frame), len(targets))
        schema = Schema(columns, target, isinstance(X, pd.DataFrame | Mapping))
        dataset = cls(schema, values, targets, frame.index)
        return dataset if sample_weight is None else dataset.multiply_weights(sample_weight)

    @classmethod
    def from_column(cls, x: Any, y: Any, is_regression: bool) -> Dataset:
        """Return a dataset whose one feature is `x`."""
        series, labels = to_series(x, "x"), to_series(y, "y")
        if series.empty:
            raise ValueError(gettext("x has no rows. Pass at least one value."))
        check_lengths(len(series), len(labels), X_name="x")
        column, values = Column.from_series("x" if series.name is None else series.name, series)
        check_finite((column,), values[None], series.index)
        target, targets = Target.from_values(labels, is_regression)
        return cls(Schema((column,), target), values[None].copy(), targets, series.index)

    @classmethod
    def from_schema(cls, schema: Schema, X: Any, y: Any) -> Dataset:
        """Encode other rows in an existing schema. An unknown class is −1.

        A categorical column without categories, as a saved tree has where no split tests it,
        takes those of `X`.
        """
        if X is not None and any(c.is_categorical and not c.categories for c in schema.columns):
            pairs = zip(schema.columns, schema.align_columns(X).items(), strict=True)
            columns = tuple(
                Column.from_series(column.name, series.astype("category"))[0]
                if column.is_categorical and not column.categories
                else column
                for column, (_, series) in pairs
            )
            schema = replace(schema, columns=columns)
        rows = schema.encode_labeled(X, y)
        index = pd.RangeIndex(len(rows)) if rows.index is None else rows.index
        return cls(schema, np.array(rows.values, order="C"), rows.y, index)

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"<Dataset row_count={len(self)} column_count={len(self.values)}>"

    @cached_property
    def class_sizes(self) -> IntArray:
        """The number of rows of each class."""
        return np.bincount(self.y, minlength=len(self.schema.target.classes))

    def multiply_weights(self, sample_weight: Any) -> Dataset:
        """Return a copy with each row's weight multiplied by `sample_weight`."""
        weights = validate_weights(sample_weight, len(self))
        if self.weights is not None:
            weights = validate_weights(weights * self.weights, len(self))
        return replace(self, weights=None if (weights == 1).all() else weights)

    def select_rows(self, rows: IntArray) -> Dataset:
        """Return the rows at these indices, in the same schema."""
        weights = None if self.weights is None else self.weights[rows]
        values, index = self.values.take(rows, axis=1), self.index[rows]
        return replace(self, values=values, y=self.y[rows], index=index, weights=weights)

    def replace_columns(self, columns: tuple[Column, ...], values: FloatArray) -> Dataset:
        """Return the same rows and targets with other features."""
        return replace(self, schema=replace(self.schema, columns=columns), values=values)

    def to_validation_set(self) -> ValidationSet:
        is_regression = self.schema.target.is_numeric
        return ValidationSet(self.values, self.y, is_regression, self.weights, self.index)


def _infer_columns(frame: pd.DataFrame) -> tuple[tuple[Column, ...], FloatArray]:
    if is_all_numeric(frame):
        values = np.array(frame.to_numpy().T, float, order="C")
        # Beyond these bounds, each column needs the checks below.
        low, high = np.fmin.reduce(values, None), np.fmax.reduce(values, None)
        if low > -MAX_EXACT_INTEGER and high < MAX_EXACT_INTEGER:
            return tuple(Column(name) for name in frame.columns.tolist()), values
    values, columns = np.empty(frame.shape[::-1]), []
    for j, (name, series) in enumerate(frame.items()):
        column, values[j] = Column.from_series(name, series)
        columns.append(column)
    check_finite(tuple(columns), values, frame.index)
    return tuple(columns), values
