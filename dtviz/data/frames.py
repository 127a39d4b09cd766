"""Conversion of any library's data frame or series to pandas with NumPy-backed dtypes."""

from typing import Any

import numpy as np
import pandas as pd
lazy import narwhals as nw

from dtviz.data.column import MAX_EXACT_INTEGER


def convert_to_pandas(data: Any) -> Any:
    """Convert a data frame or series of any library that narwhals knows. Return others unchanged.

    Names and declared categories are kept. pandas columns backed by Arrow get NumPy dtypes.
    """
    if isinstance(data, pd.Series):
        return _convert_arrow_series(data)
    if isinstance(data, pd.DataFrame):
        if pd.ArrowDtype not in map(type, data.dtypes.tolist()):
            return data
        columns = [_convert_arrow_series(series).array for _, series in data.items()]
        return pd.DataFrame(dict(enumerate(columns)), data.index).set_axis(data.columns, axis=1)
    if data is None or isinstance(data, np.ndarray | list | tuple | dict | str | int | float):
        return data
    if type(data).__module__.startswith("pyarrow") and hasattr(data, "to_pandas"):
        # narwhals knows no RecordBatch or Array, and drops the order of a dictionary.
        return convert_to_pandas(data.to_pandas(types_mapper=pd.ArrowDtype))
    match nw.from_native(data, pass_through=True, allow_series=True):
        case nw.Series() as series:
            return _convert_series(series)
        case nw.LazyFrame() as frame:
            return convert_to_pandas(frame.collect().to_native())
        case nw.DataFrame() as frame:
            return pd.DataFrame(
                {column.name: _convert_series(column) for column in frame.iter_columns()}
            )
    return data


def _convert_series(series: nw.Series[Any]) -> pd.Series:
    # Series.to_pandas would need pyarrow, which polars users may not have.
    dtype = series.dtype
    values: Any
    if isinstance(dtype, nw.Enum):
        values = pd.Categorical(series.to_list(), list(dtype.categories), ordered=True)
    elif isinstance(dtype, nw.Categorical):
        values = pd.Categorical(series.to_list())
    elif isinstance(dtype, nw.Datetime) and dtype.time_zone:
        values = pd.to_datetime(series.to_numpy(), utc=True).tz_convert(dtype.time_zone)
    elif isinstance(dtype, nw.Datetime | nw.Duration):
        values = series.to_numpy()  # Python's own types would drop nanoseconds
    elif dtype.is_float() or (dtype.is_integer() and not series.null_count()):
        values = series.to_numpy()
    else:
        values = series.to_list()
    converted = pd.Series(values, name=series.name or None)
    if dtype.is_integer() and _has_lost_digits(converted):
        return pd.Series(values, dtype=object, name=converted.name)
    return converted


def _convert_arrow_series(series: pd.Series) -> pd.Series:
    if not isinstance(series.dtype, pd.ArrowDtype):
        return series
    converted = series.array.__arrow_array__().to_pandas()
    if series.dtype.kind in "iu" and _has_lost_digits(converted):
        return series.astype(object)
    return pd.Series(converted.array, series.index, name=series.name)


def _has_lost_digits(integers: pd.Series) -> bool:
    """A missing value turns integers into floats, which may merge large ones."""
    return integers.dtype.kind == "f" and integers.abs().max() >= MAX_EXACT_INTEGER
