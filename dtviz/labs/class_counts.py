"""The impurity lab's `counts` argument, in each form that it takes."""

import os
from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data import Target
from dtviz.data.frames import convert_to_pandas
from dtviz.i18n import gettext
from dtviz.labs.inputs import LabInputs

MAX_CLASS_COUNT, MAX_ROW_COUNT = 10, 10**9


def parse_class_counts(source: Any) -> dict[Hashable, int]:
    """Return validated counts from a mapping, `value_counts()`, labels or a table."""
    counts = _to_mapping(convert_to_pandas(source))
    if not 2 <= len(counts) <= MAX_CLASS_COUNT:
        message = gettext("This lab takes 2 to {limit} classes, not {count:,}.")
        raise ValueError(message.format(limit=MAX_CLASS_COUNT, count=len(counts)))
    for label, count in counts.items():
        if not (isinstance(count, Real) and 0 <= float(count) <= MAX_ROW_COUNT and count % 1 == 0):
            message = gettext(
                "The count of {label!r} must be an integer from 0 to {limit:,}, not {count!r}."
            )
            raise ValueError(message.format(label=label, limit=MAX_ROW_COUNT, count=count))
    return {label: int(count) for label, count in counts.items()}


def _to_mapping(source: Any) -> Mapping[Hashable, Any]:
    if isinstance(source, Mapping):
        return source
    if isinstance(source, pd.Series) and source.name in ("count", "proportion"):
        return source.to_dict()  # from pandas' `value_counts`
    if isinstance(source, pd.DataFrame) and list(source.columns[1:]) == ["count"]:
        labels = source.iloc[:, 0].dropna()
        if labels.is_unique:  # from polars' `value_counts`
            return dict(zip(labels.tolist(), source["count"][labels.index].tolist(), strict=True))
    if isinstance(source, pd.DataFrame | str | os.PathLike):
        inputs = LabInputs.from_table(source)
        if inputs.is_regression:
            message = gettext(
                "This lab counts classes, but {target!r} is numeric. Pass a column of classes."
            )
            raise ValueError(message.format(target=inputs.y.name))
        source = inputs.y
    elif isinstance(source, list | tuple | np.ndarray | pd.Series) and _is_distinct_numbers(source):
        raise ValueError(gettext("Give each count its class, as in dict(good=8, bad=9)."))
    target, codes = Target.from_values(pd.Series(source).dropna(), is_regression=False)
    counts = np.bincount(codes, minlength=len(target.classes))
    return dict(zip(target.classes, counts.tolist(), strict=True))


def _is_distinct_numbers(values: Any) -> bool:
    """Distinct numbers are more likely to be counts than labels."""
    return all(isinstance(value, Real) for value in values) and len(set(values)) == len(values)
