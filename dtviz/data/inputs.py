"""Conversion of the `X` and `y` that users pass to pandas objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.data.frames import convert_to_pandas
from dtviz.i18n import gettext, ngettext


def normalize_input(X: Any) -> Any:
    """Convert a sparse matrix to an array, and records or another library's frame to pandas."""
    if isinstance(X, list) and X and isinstance(X[0], Mapping):
        return pd.DataFrame(X)
    if hasattr(type(X), "toarray"):
        return X.toarray()
    if isinstance(X, Mapping):
        return {name: convert_to_pandas(values) for name, values in X.items()}
    return convert_to_pandas(X)


def to_frame(X: Any) -> pd.DataFrame:
    """Return a non-empty DataFrame. Unnamed columns become x0, x1 and so on."""
    if isinstance(X, Mapping):
        lengths = {name: len(v) for name, v in X.items() if pd.api.types.is_list_like(v)}
        if len(set(lengths.values())) > 1:
            message = gettext("X's columns differ in length: {lengths}. Give each row every value.")
            raise ValueError(message.format(lengths=lengths))
        X = pd.DataFrame(X)
    if not isinstance(X, pd.DataFrame):
        array = _to_array(X)
        if array.ndim != 2:
            message = gettext(
                "X must be two-dimensional, but its shape is {shape}. "
                "Reshape your data: write table[['name']] for one column, or [row] for one row."
            )
            raise ValueError(message.format(shape=array.shape))
        X = pd.DataFrame(array, columns=[f"x{j}" for j in range(array.shape[1])], copy=False)
    if len(X) == 0:
        raise ValueError(gettext("X has no rows. Pass a table with at least one row."))
    if X.shape[1] == 0:
        message = gettext(
            "X has 0 feature(s) (shape={shape}) while a minimum of 1 is required. "
            "Pass at least one column besides the target."
        )
        raise ValueError(message.format(shape=X.shape))
    return X


def to_series(values: Any, parameter: str) -> pd.Series:
    """Convert a list, an array or a one-column table. Errors name `parameter`."""
    values = convert_to_pandas(values)
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        return values.iloc[:, 0]
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    if values is None:
        message = gettext("This requires {parameter} to be passed, but the target y is None.")
        raise ValueError(message.format(parameter=parameter))
    array = _to_array(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        message = gettext(
            "{parameter} must be one column with a value for each row, but it is a {type} with "
            "shape {shape}. Pass a list or a column, such as table['name']."
        )
        raise ValueError(
            message.format(parameter=parameter, type=type(values).__name__, shape=array.shape)
        )
    return pd.Series(array).infer_objects()


def check_lengths(row_count: int, value_count: int, X_name: str = "X", y_name: str = "y") -> None:
    """Raise ValueError if two arguments differ in length."""
    if row_count != value_count:
        message = ngettext(
            "{X} has {row_count:,} row but {y} has {value_count:,}. "
            "Pass one value of {y} for each row of {X}.",
            "{X} has {row_count:,} rows but {y} has {value_count:,}. "
            "Pass one value of {y} for each row of {X}.",
            row_count,
        )
        raise ValueError(
            message.format(X=X_name, y=y_name, row_count=row_count, value_count=value_count)
        )


def _to_array(values: Any) -> NDArray[Any]:
    """Convert to an array in which numbers stay numbers beside text."""
    return np.asarray(values, dtype=None if hasattr(values, "__array__") else object)
