"""One feature (属性): its type, and how its values are encoded as floats."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import UTC, time, tzinfo
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from dtviz._utils.arrays import FloatArray
from dtviz.data.categories import (
    check_numbers_as_text,
    factorize_sorted,
    factorize_values,
    get_type_group,
)
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list, format_value

type FeatureType = Literal["number", "date", "duration", "time", "period", "category"]

#: Beyond this, a float cannot represent every integer.
MAX_EXACT_INTEGER = 2**53
MICROSECONDS_PER_DAY = 86_400e6

_FEATURE_TYPES: dict[str, FeatureType] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal"], "number"),
    **dict.fromkeys(["datetime64", "datetime", "date"], "date"),
    **dict.fromkeys(["timedelta64", "timedelta"], "duration"),
    "time": "time",
    "period": "period",
}
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
_MICROSECOND = np.timedelta64(1, "us")


@dataclass(frozen=True)
class Column:
    """A feature's name and type.

    Every value is encoded as a float: a category as its index in `categories`, a date, duration or
    time of day in microseconds, a period as its ordinal, and a missing value as NaN.
    """

    name: Hashable
    feature_type: FeatureType = "number"
    categories: tuple[Any, ...] = ()
    timezone: tzinfo | None = None
    frequency: str | None = None  # of periods, as pandas names it
    is_ordered: bool = False  # true for an ordered Categorical

    @classmethod
    def from_series(cls, name: Hashable, series: pd.Series) -> tuple[Column, FloatArray]:
        """Infer a column from its values. Returns it and the encoded values."""
        feature_type = infer_feature_type(name, series)
        if feature_type == "category":
            categories, codes = factorize_sorted(name, series)
            is_declared = isinstance(series.dtype, pd.CategoricalDtype)
            if not is_declared:
                check_numbers_as_text(name, categories, codes)
            is_ordered = is_declared and bool(series.dtype.ordered)
            column = cls(name, feature_type, categories, is_ordered=is_ordered)
            return column, np.where(codes < 0, np.nan, codes)
        column = cls(
            name,
            feature_type,
            timezone=_infer_timezone(series) if feature_type == "date" else None,
            frequency=pd.PeriodIndex(series).freqstr if feature_type == "period" else None,
        )
        values = column.encode_series(series)
        column._check_precision(series, values)
        return column, values

    @property
    def is_categorical(self) -> bool:
        return self.feature_type == "category"

    @cached_property
    def category_codes(self) -> dict[Any, int]:
        return {category: code for code, category in enumerate(self.categories)}

    def encode_series(self, series: pd.Series) -> FloatArray:
        """Encode values. A category that was never declared or seen becomes a missing value."""
        if self.is_categorical:
            uniques, codes = factorize_values(self.name, series)
            return np.array([*map(self._encode_category, uniques), np.nan], float).take(codes)
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.astype(object)
        if infer_feature_type(self.name, series) != self.feature_type:
            self._check_all_missing(series)
            return np.full(len(series), np.nan)
        match self.feature_type:
            case "number":
                return series.to_numpy(float, na_value=np.nan)
            case "time":
                uniques, codes = factorize_values(self.name, series)
                return np.array([*map(_count_microseconds, uniques), np.nan]).take(codes)
            case "period":
                return self._encode_periods(pd.PeriodIndex(series))
        durations = self._convert_to_utc(series) - _EPOCH if self.feature_type == "date" else series
        return np.asarray(pd.to_timedelta(durations) / _MICROSECOND, float)

    def encode_value(self, value: Any) -> float:
        """Encode one value, with a fast path for text and numbers."""
        if self.is_categorical and isinstance(value, str):
            return self._encode_category(value)
        if self.feature_type == "number" and type(value) in (int, float):
            return float(value)
        return float(self.encode_series(pd.Series([value]))[0])

    def parse_text(self, text: str) -> Any:
        """Parse text such as "2024-01-31" or "8:30" as a value of this temporal column."""
        if self.feature_type == "period":
            return pd.Period(text, self.frequency)
        if self.feature_type == "time":
            return pd.Timestamp(f"1970-01-01 {text}").time()
        return (pd.Timestamp if self.feature_type == "date" else pd.Timedelta)(text)

    def decode_value(self, number: float) -> Any:
        """Return the value that an encoded value or threshold stands for. NaN gives None."""
        if np.isnan(number):
            return None
        match self.feature_type:
            case "number":
                return float(number)
            case "category":
                return self.categories[int(number)]
            case "period":
                return pd.Period(ordinal=int(np.floor(number)), freq=self.frequency)
            case "time":  # a plot's margin may extend past midnight
                microseconds = int(np.clip(number, 0, MICROSECONDS_PER_DAY - 1))
                return pd.Timestamp(microseconds, unit="us").time()
        duration = pd.Timedelta(np.timedelta64(int(np.floor(number)), "us"))
        if self.feature_type == "duration":
            return duration
        return (_EPOCH + duration).tz_convert(self.timezone)

    def _encode_category(self, value: Any) -> float:
        """Return the code, or NaN for a new category. A value of a new type is an error."""
        code = self.category_codes.get(value)
        if code is not None:
            return code
        is_new_type = get_type_group(value) not in self._type_groups
        if self.categories and (is_new_type or format_value(value) in self._mixed_type_texts):
            message = gettext(
                "Column {name!r} held categories such as {categories} in training, but now holds "
                "{value!r}, of type {type}. Convert it with .astype() to its type in training."
            )
            categories, type_name = format_list(self.categories[:3]), type(value).__name__
            raise ValueError(
                message.format(name=self.name, categories=categories, value=value, type=type_name)
            )
        return np.nan

    @cached_property
    def _type_groups(self) -> set[type]:
        return set(map(get_type_group, self.categories))

    @cached_property
    def _mixed_type_texts(self) -> set[str]:
        """In a column such as 2, 3, "5more", the text "2" has changed its type too."""
        return set(map(format_value, self.categories)) if len(self._type_groups) > 1 else set()

    def _convert_to_utc(self, series: pd.Series) -> pd.Series:
        """A naive datetime is in the column's time zone."""
        if self.timezone is None and _infer_timezone(series):
            message = gettext(
                "Column {name!r} had no time zone in training, but now holds dates with one. "
                "Remove it with .dt.tz_localize(None)."
            )
            raise ValueError(message.format(name=self.name))
        timestamps = pd.to_datetime(series, utc=True)
        if self.timezone is None or getattr(series.dtype, "tz", None):
            return timestamps
        is_naive = series.map(lambda value: getattr(value, "tzinfo", None) is None)
        localized = timestamps.where(is_naive).dt.tz_localize(None).dt.tz_localize(self.timezone)
        return timestamps.mask(is_naive, localized.dt.tz_convert("UTC"))

    def _encode_periods(self, periods: pd.PeriodIndex) -> FloatArray:
        if periods.freqstr != self.frequency:
            message = gettext(
                "Column {name!r} held periods of frequency {expected!r} in training, but now "
                "{actual!r}. Convert them with .dt.asfreq({expected!r})."
            )
            raise ValueError(
                message.format(name=self.name, expected=self.frequency, actual=periods.freqstr)
            )
        return np.where(periods.isna(), np.nan, periods.asi8)

    def _check_precision(self, series: pd.Series, values: FloatArray) -> None:
        """Reject distinct values that round to one float, since no split could separate them."""
        has_nanoseconds = getattr(series.array, "unit", None) == "ns"
        if series.dtype.kind == "f":
            return
        if not (has_nanoseconds or (np.abs(values) >= MAX_EXACT_INTEGER).any()):
            return
        is_distinct = (~series.duplicated() & series.notna()).to_numpy()
        collides = pd.Series(values[is_distinct]).duplicated(keep=False).to_numpy()
        if not collides.any():
            return
        if self.feature_type == "number":
            message = gettext(
                "Column {name!r} holds {first} and {second}, which a tree cannot tell apart, "
                "because it keeps about 16 digits. If they are codes, make the column a category "
                "or leave it out. If they are amounts, subtract the smallest from each, or round "
                "them."
            )
        else:
            message = gettext(
                "Column {name!r} holds {first} and {second}, which a tree cannot tell apart, "
                "because it keeps about 16 digits. Round them, as with .dt.floor('ms')."
            )
        first, second = sorted(series[is_distinct][collides])[:2]
        raise ValueError(message.format(name=self.name, first=first, second=second))

    def _check_all_missing(self, series: pd.Series) -> None:
        """Values of another feature type are an error, unless all are missing."""
        if values := series.dropna().tolist():
            wrong = (v for v in values if _FEATURE_TYPES.get(infer_dtype([v])) != self.feature_type)
            message = gettext(
                "Column {name!r} had the type {type!r} in training, but now holds {value!r}. "
                "Pass values of that type, and None or NaN for a missing value."
            )
            raise ValueError(
                message.format(name=self.name, type=self.feature_type, value=next(wrong, values[0]))
            )


def is_rejected_text(series: pd.Series) -> bool:
    """Return whether `fit` rejects a text column, as it does numbers with a stray "?"."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return False
    try:
        Column.from_series(series.name, series)
    except ValueError:
        return True
    return False


def infer_feature_type(name: Hashable, series: pd.Series) -> FeatureType:
    """Return a column's feature type, from the types of its values."""
    inferred = infer_dtype(series.dropna() if series.dtype == object else series)
    if inferred == "complex":
        message = gettext("Complex data not supported: column {name!r} must hold real numbers.")
        raise ValueError(message.format(name=name))
    return _FEATURE_TYPES.get(inferred, "category")


def _count_microseconds(value: time) -> float:
    return ((value.hour * 60 + value.minute) * 60 + value.second) * 1e6 + value.microsecond


def _infer_timezone(dates: pd.Series) -> tzinfo | None:
    """Return the time zone that `dates` share, or UTC if they have several."""
    if dates.dtype != object:
        return getattr(dates.dtype, "tz", None)
    zones = {getattr(date, "tzinfo", None) for date in dates.dropna()} - {None}
    return UTC if len(zones) > 1 else next(iter(zones), None)
