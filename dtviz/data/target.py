"""What a tree predicts: a class (类别) or a number."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.data.categories import factorize_sorted, factorize_values
from dtviz.data.column import Column, infer_feature_type
from dtviz.data.inputs import check_lengths, to_series
from dtviz.i18n import gettext, ngettext
from dtviz.rendering.formatting import format_list

#: Beyond this, or its inverse, a weight times a squared target would overflow or underflow.
MAX_MAGNITUDE = 1e100


@dataclass(frozen=True)
class Target:
    """The target's name, and its classes in their declared order (none in regression)."""

    name: Hashable
    classes: tuple[Any, ...] = ()

    @classmethod
    def from_values(cls, y: Any, is_regression: bool) -> tuple[Target, NDArray[Any]]:
        """Infer the target. Returns it and `y` encoded: numbers, or indices into `classes`."""
        series = to_series(y, "y")
        name = "y" if series.name is None else series.name
        if is_regression:
            return cls(name), _encode_numbers(series)
        classes, codes = factorize_sorted(name, series)
        _check_not_missing(series, codes < 0)
        continuous = [label for label in classes if _is_continuous(label)]
        if continuous and not isinstance(series.dtype, pd.CategoricalDtype):
            message = gettext(
                "Unknown label type: y is continuous (it holds {value}). Use CARTRegressor to "
                "predict numbers, or y.astype('category') if the values are classes."
            )
            raise ValueError(message.format(value=continuous[0]))
        return cls(name, classes), codes.astype(np.intp)

    @property
    def is_numeric(self) -> bool:
        return not self.classes

    @cached_property
    def labels(self) -> NDArray[Any]:
        """The classes as an array, indexed by class code."""
        return pd.Series(self.classes).to_numpy()

    def encode_values(self, y: Any, parameter: str = "y") -> FloatArray | IntArray:
        """Encode the targets of other rows. An unknown class is −1, and so never predicted."""
        series = to_series(y, parameter)
        if self.is_numeric:
            return _encode_numbers(series, parameter)
        labels, codes = factorize_values(self.name, series)
        _check_not_missing(series, codes < 0, parameter)
        class_codes = {label: code for code, label in enumerate(self.classes)}
        encoded = np.array([class_codes.get(label, -1) for label in labels], np.intp).take(codes)
        if len(encoded) and encoded.max() < 0:
            message = gettext(
                "No label in {parameter} is known: it holds {labels}, but the classes are "
                "{classes}. Write the labels as in training."
            )
            raise ValueError(
                message.format(
                    parameter=parameter,
                    labels=format_list(series.drop_duplicates().tolist(), 3),
                    classes=format_list(self.classes, 3),
                )
            )
        return encoded


def validate_weights(
    sample_weight: Any, row_count: int, parameter: str = "sample_weight"
) -> FloatArray:
    """Return one finite, non-negative weight for each row."""
    if np.isscalar(sample_weight):
        sample_weight = np.full(row_count, sample_weight)
    column, weights = Column.from_series(parameter, to_series(sample_weight, parameter) * 1)
    check_lengths(row_count, len(weights), y_name=parameter)
    if column.feature_type != "number" or not ((weights >= 0) & (weights <= MAX_MAGNITUDE)).all():
        message = gettext("{parameter} must hold finite numbers, from 0 to {limit:g}.")
        raise ValueError(message.format(parameter=parameter, limit=MAX_MAGNITUDE))
    if not weights.any():
        message = gettext("Every {parameter} is zero. Give at least one row a positive weight.")
        raise ValueError(message.format(parameter=parameter))
    return weights.copy()


def _is_continuous(label: Any) -> bool:
    return isinstance(label, complex) or (isinstance(label, float) and not label.is_integer())


def _encode_numbers(series: pd.Series, parameter: str = "y") -> FloatArray:
    _check_not_missing(series, series.isna().to_numpy(), parameter)
    series = series.astype(int) if series.dtype.kind == "b" else series
    if len(series) and infer_feature_type(parameter, series) != "number":
        message = gettext(
            "Regression needs numbers, but {parameter} has the dtype {dtype}. "
            "Convert it to numbers, or use a classifier such as CARTClassifier."
        )
        raise ValueError(message.format(parameter=parameter, dtype=series.dtype))
    _, numbers = Column.from_series(parameter, series)
    if (np.abs(numbers) > MAX_MAGNITUDE).any():
        message = gettext(
            "{parameter} holds infinity or a value beyond {limit:g}. "
            "Drop those rows, or rescale the target."
        )
        raise ValueError(message.format(parameter=parameter, limit=MAX_MAGNITUDE))
    if len(numbers) and 0 < np.ptp(numbers) < 1 / MAX_MAGNITUDE:
        message = gettext("{parameter} varies by less than {limit:g}. Rescale the target.")
        raise ValueError(message.format(parameter=parameter, limit=1 / MAX_MAGNITUDE))
    return numbers.copy()


def _check_not_missing(series: pd.Series, is_missing: BoolArray, parameter: str = "y") -> None:
    if count := int(is_missing.sum()):
        message = ngettext(
            "{parameter} (column {name!r}) is missing (NaN) in {count:,} row: {rows}. "
            "Every row needs a target, so fill in or drop that row.",
            "{parameter} (column {name!r}) is missing (NaN) in {count:,} rows: {rows}. "
            "Every row needs a target, so fill in or drop those rows.",
            count,
        )
        name = parameter if series.name is None else series.name
        rows = format_list(series.index[is_missing].tolist(), 5)
        raise ValueError(message.format(parameter=parameter, name=name, count=count, rows=rows))
