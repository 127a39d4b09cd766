"""Integer codes for categorical values, and the checks that keep numbers from becoming them."""

import math
import re
from collections.abc import Hashable
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import IntArray
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list
from dtviz.rendering.ordering import argsort_values

_MISSING_MARKERS = {"", "?", "-", "--", ".", "na", "n/a", "nan", "null", "missing", "#n/a"}
_OPEN_ENDED_RANGE = re.compile(r"(?i)[<>≤≥]=? ?\d+|\d+ ?(\+|(or )?(more|less))")
_MAX_STRAY_VALUES = 3
_MAX_STRAY_FRACTION = 0.05
_MAX_DECIMAL_CATEGORIES = 10


def factorize_values(name: Hashable, values: pd.Series) -> tuple[list[Any], IntArray]:
    """Return the declared or observed categories, and each value's code (−1 if missing)."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.array.categories.tolist(), values.array.codes
    # Bare arrays are faster: pandas would wrap the result in an Index, and copy Python strings.
    is_bare = values.dtype.kind in "iufb" and isinstance(values.dtype, np.dtype)
    is_bare |= getattr(values.dtype, "storage", None) == "python"
    try:
        codes, uniques = pd.factorize(np.asarray(values.array) if is_bare else values)
    except TypeError as error:
        message = gettext(
            "Column {name!r} holds a value that is not hashable ({error}). Each value of the "
            "argument must be a string, a number, a date or missing."
        )
        raise TypeError(message.format(name=name, error=error)) from None
    return [v.item() if isinstance(v, np.generic) else v for v in uniques.tolist()], codes


def factorize_sorted(name: Hashable, values: pd.Series) -> tuple[tuple[Any, ...], IntArray]:
    """Factorize in the order that a Categorical declares, and otherwise in sorted order."""
    categories, codes = factorize_values(name, values)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return tuple(categories), codes
    order = argsort_values(categories)
    new_codes = np.full(len(order) + 1, -1)  # the last one is for the code −1
    new_codes[order] = np.arange(len(order))
    return tuple(categories[i] for i in order), new_codes.take(codes)


def get_type_group(value: Any) -> type:
    """Return a type shared by all values that can equal `value`, such as 1, 1.0 and True."""
    if isinstance(value, Number | np.bool_):
        return Number
    return str if isinstance(value, str) else type(value)


def check_numbers_as_text(name: Hashable, categories: tuple[Any, ...], codes: IntArray) -> None:
    """Raise ValueError if a text column is evidently a numeric one that failed to parse."""
    numbers: list[float] = []
    stray_codes = []
    for code, category in enumerate(categories):
        number = _parse_number(category)
        if math.isfinite(number):
            numbers.append(number)
            continue
        stray_codes.append(code)
        if len(stray_codes) > _MAX_STRAY_VALUES:
            return
    strays = [categories[code] for code in stray_codes]
    if any(_OPEN_ENDED_RANGE.fullmatch(str(stray)) for stray in strays):
        return  # such as "10+" or "5more": the numbers are the other levels of a scale
    if strays and len(numbers) >= 2:
        are_markers = all(str(stray).strip().lower() in _MISSING_MARKERS for stray in strays)
        are_rare = np.isin(codes, stray_codes).sum() <= max(1, _MAX_STRAY_FRACTION * len(codes))
        if are_markers or (are_rare and len(numbers) >= 5):
            message = gettext(
                "Column {name!r} holds numbers and also {strays}, which would make every number a "
                "category. Use pd.to_numeric(column, errors='coerce') to treat these as missing "
                "values, or column.astype('category') if the values are categories."
            )
            raise ValueError(message.format(name=name, strays=format_list(strays)))
    elif len(numbers) > _MAX_DECIMAL_CATEGORIES and any(number % 1 for number in numbers):
        message = gettext(
            "Column {name!r} holds numbers as text, such as {value!r}, which would make every "
            "number a category. Use pd.to_numeric(column), or column.astype('category') if the "
            "values are categories."
        )
        raise ValueError(message.format(name=name, value=categories[0]))


def _parse_number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        return math.nan
