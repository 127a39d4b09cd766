"""Number and value formats, shared so that every output rounds in the same way."""

import math
from collections.abc import Iterable
from datetime import time

import numpy as np
import pandas as pd

from dtviz.i18n import gettext, ngettext, pgettext


def round_half_up(number: float, decimals: int) -> float:
    """Round a half away from zero, as by hand, even if floating-point error left it just short.

    >>> round(13 / 16, 3), round_half_up(13 / 16, 3), round_half_up(1.005, 2)
    (0.812, 0.813, 1.01)
    """
    number, unit = float(number), 10.0**-decimals
    ulp = math.ulp(number)
    offset = max(unit * 1e-9, ulp) if ulp < unit * 1e-3 else 0.0
    return round(number + math.copysign(offset, number), decimals) + 0.0  # + 0.0 removes -0.0


def count_decimals(magnitude: float, digits: int) -> int:
    """Return the decimal places that give `magnitude` that many significant digits."""
    return digits - 1 - math.floor(math.log10(magnitude)) if magnitude > 0 else digits - 1


def format_exact(number: float) -> str:
    """Return the shortest text that parses back to `number`.

    >>> format_exact(0.00025), format_exact(3.0), format_exact(1e300)
    ('0.00025', '3', '1e+300')
    """
    if number == 0 or 1e-6 <= abs(number) < 1e16:
        return np.format_float_positional(number + 0.0, trim="-")
    return repr(float(number))


def format_decimal(number: float, decimals: int = 3) -> str:
    """Format with a fixed number of decimal places.

    >>> format_decimal(13 / 16), format_decimal(-1e-9)
    ('0.813', '0.000')
    """
    return f"{round_half_up(number, decimals):.{decimals}f}"


def format_percent(fraction: float, decimals: int = 1) -> str:
    """Format a fraction as a percentage.

    >>> format_percent(13 / 16)
    '81.3%'
    """
    return f"{format_decimal(100 * fraction, decimals)}%"


def format_significant(number: float, digits: int = 4) -> str:
    """Format with `digits` significant digits, keeping every digit of the integer part.

    >>> format_significant(152.13348), format_significant(1234567.8), format_significant(9 / 16, 3)
    ('152.1', '1234568', '0.563')
    """
    magnitude = abs(number)
    if not 1e-300 < magnitude < 1e16:
        return format_exact(float(f"{number:.{digits}g}"))
    return format_exact(round_half_up(number, max(count_decimals(magnitude, digits), 0)))


def shorten_number(number: float, margin: float) -> float:
    """Return a number with few digits that is well within `margin` of `number`, or `number`.

    >>> shorten_number(0.38151234567, margin=0.02), shorten_number(0.38151234567, margin=1e-7)
    (0.38151, 0.38151235)
    >>> shorten_number(-3.5527e-15, margin=0.5)  # rounding error around zero
    0.0
    """
    if abs(number) < margin * 1e-9:
        return 0.0
    if float(f"{number:.7g}") == number:
        return number
    candidates = (float(f"{number:.{digits}g}") for digits in range(5, 17))
    return next((short for short in candidates if abs(short - number) < margin / 10), number)


def format_weight(weight: float) -> str:
    """Format a row count or a weight, which missing values can make fractional.

    >>> format_weight(8.0), format_weight(97 / 15), format_weight(0.004), format_weight(2.999)
    ('8', '6.47', '0.004', '3.00')
    """
    if not 0.1 <= weight < 1e16:
        return format_significant(weight, 2)
    if abs(weight - round(weight)) <= 1e-9 * weight:
        return f"{weight:,.0f}"
    text = f"{round_half_up(weight, 2):,.2f}"
    return text if text.endswith(".00") else text.rstrip("0")


def format_row_count(row_count: float) -> str:
    """Format a row count, which missing values can make fractional, with its noun."""
    message = ngettext("{count} row", "{count} rows", row_count)
    return message.format(count=format_weight(row_count))


def format_value(value: object) -> str:
    """Format a cell, a class label or a column name as a user would type it."""
    if isinstance(value, float | np.floating):
        return format_exact(float(value))
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return value.date().isoformat()
    if isinstance(value, time) and not (value.second or value.microsecond):
        return value.isoformat("minutes")
    return str(value)


def join_items(items: Iterable[str], max_count: int = 8, conjunction: bool = False) -> str:
    """Join up to `max_count` formatted items, and count the others.

    >>> join_items("abc"), join_items("abc", conjunction=True), join_items("abc", max_count=2)
    ('a, b, c', 'a, b and c', 'a, b and 1 more')
    """
    items, separator = list(items), pgettext("list separator", ", ")
    if len(items) > max_count:
        return gettext("{items} and {count:,} more").format(
            items=separator.join(items[:max_count]), count=len(items) - max_count
        )
    if conjunction and len(items) > 1:
        return gettext("{items} and {last}").format(
            items=separator.join(items[:-1]), last=items[-1]
        )
    return separator.join(items)


def format_list(values: Iterable[object], max_count: int = 8) -> str:
    """List the `repr` of each value, for an error message.

    >>> format_list(["a", "b", "c"], max_count=2)
    "'a', 'b' and 1 more"
    """
    return join_items(map(repr, values), max_count)
