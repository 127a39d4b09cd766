"""The records of the tree JSON format, version 1. docs/saving.md describes them."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from msgspec import Meta, Struct

from dtviz.i18n import gettext

FORMAT_NAME = "dtviz-tree"
FORMAT_VERSION = 1

Index = Annotated[int, Meta(ge=0, le=2**31)]
Count = Annotated[int, Meta(ge=0)]
NonNegative = Annotated[float, Meta(ge=0)]


class TaggedValue(Struct):
    """A name, category or class that JSON has no type for."""

    type: str
    value: Any


JsonValue = str | int | float | bool | None | TaggedValue


class FeatureRecord(Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: JsonValue
    type: Literal["number", "date", "duration", "time", "period", "category"]
    categories: tuple[JsonValue, ...] = ()
    ordered: bool = False
    timezone: str | None = None
    frequency: str | None = None
    scale: NonNegative = 0.0


class TargetRecord(Struct, forbid_unknown_fields=True):
    name: JsonValue
    classes: list[JsonValue]
    class_sizes: list[Index]


class ParamsRecord(Struct, forbid_unknown_fields=True):
    criterion: str
    branching: Literal["multiway", "binary"]
    splitter: str
    max_depth: Count | None
    max_leaf_nodes: Count | None
    min_samples_split: NonNegative
    min_samples_leaf: NonNegative
    min_weight_leaf: NonNegative
    min_impurity: NonNegative
    min_impurity_decrease: NonNegative
    max_features: Count | None
    max_bins: Count | None
    class_weights: tuple[NonNegative, ...] | None
    seed: int
    min_cases: Count | None = None


class SplitRecord(Struct, forbid_unknown_fields=True):
    children: list[Index]
    gain: NonNegative
    missing_row_count: NonNegative


class ThresholdRecord(SplitRecord, tag="threshold"):
    feature: Index
    threshold: float
    margin: NonNegative


class MultiwayRecord(SplitRecord, tag="multiway"):
    feature: Index


class SubsetRecord(SplitRecord, tag="subset"):
    feature: Index
    subsets: tuple[list[Index], list[Index]]


class LinearRecord(SplitRecord, tag="linear"):
    coefficients: list[float]
    threshold: float
    margin: NonNegative


AnySplitRecord = ThresholdRecord | MultiwayRecord | SubsetRecord | LinearRecord


class NodeRecord(Struct, omit_defaults=True, forbid_unknown_fields=True):
    id: Index
    row_count: NonNegative
    weight: NonNegative
    value: list[float]
    impurity: NonNegative
    share: Annotated[float, Meta(ge=0, le=1.000001)]
    stop: str = "NOT_STOPPED"
    split: AnySplitRecord | None = None


class HeaderRecord(Struct):
    format: str
    format_version: Annotated[int, Meta(ge=1)]


class TreeRecord(HeaderRecord, forbid_unknown_fields=True):
    features: Annotated[list[FeatureRecord], Meta(min_length=1)]
    has_feature_names: bool
    target: TargetRecord
    params: ParamsRecord
    nodes: Annotated[list[NodeRecord], Meta(min_length=1)]


def encode_value(value: Any) -> JsonValue:
    """Convert a name, category or class to JSON, tagging the types that JSON lacks."""
    match value:
        case np.datetime64() | dt.datetime():
            timestamp = pd.Timestamp(value)
            return TaggedValue("timestamp", [timestamp.isoformat(), encode_timezone(timestamp.tz)])
        case np.timedelta64() | dt.timedelta():
            return TaggedValue("duration", pd.Timedelta(value).isoformat())
        case np.generic():
            return encode_value(value.item())
        case float() if not math.isfinite(value):
            return TaggedValue("float", str(value))
        case str() | int() | float() | None:
            return value
        case dt.date() | dt.time() | Decimal():
            return TaggedValue(type(value).__name__.lower(), str(value))
        case pd.Period():
            return TaggedValue("period", [value.ordinal, value.freqstr])
        case pd.Interval():
            bounds = [encode_value(value.left), encode_value(value.right)]
            return TaggedValue("interval", [*bounds, value.closed])
        case tuple():
            return TaggedValue("tuple", [encode_value(item) for item in value])
    message = gettext(
        "JSON cannot store {value!r}, of type {type}. Convert such names, categories and classes "
        "to text before fitting."
    )
    raise TypeError(message.format(value=value, type=type(value).__name__))


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "timestamp": lambda v: pd.Timestamp(v[0], tz=v[1]),
    "duration": pd.Timedelta,
    "float": float,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "decimal": Decimal,
    "period": lambda v: pd.Period(ordinal=v[0], freq=v[1]),
    "interval": lambda v: pd.Interval(decode_value(v[0]), decode_value(v[1]), v[2]),
    "tuple": lambda v: tuple(map(decode_value, v)),
}


def decode_value(value: Any) -> Any:
    """Invert `encode_value`. A nested tagged value arrives as a dict."""
    if isinstance(value, dict):
        value = TaggedValue(**value)
    return _DECODERS[value.type](value.value) if isinstance(value, TaggedValue) else value


def encode_timezone(zone: dt.tzinfo | None) -> str | None:
    """Return an IANA name, or a fixed offset such as "+08:00"."""
    if zone is None:
        return None
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return name
    return f"{pd.Timestamp(0, tz=zone):%:z}"
