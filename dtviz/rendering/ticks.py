"""Axis ticks for numbers, dates, durations, times, periods and categories."""

import math
from datetime import tzinfo
from typing import Any, Protocol

import pandas as pd
lazy from matplotlib.dates import AutoDateLocator, num2date

from dtviz.i18n import gettext, gettext_noop
from dtviz.rendering.formatting import format_exact, format_value

#: An encoded value and its label.
type Tick = tuple[float, str]

# Dates, durations and times are encoded in microseconds.
_SECOND = 1e6
_DAY = 86_400 * _SECOND
_DURATION_FORMATS = {
    _DAY: gettext_noop("{amount} d"),
    3600 * _SECOND: gettext_noop("{amount} h"),
    60 * _SECOND: gettext_noop("{amount} min"),
    _SECOND: gettext_noop("{amount} s"),
}


class TickSource(Protocol):
    """The part of `dtviz.data.Column` that ticks depend on."""

    @property
    def feature_type(self) -> str: ...
    @property
    def categories(self) -> tuple[Any, ...]: ...
    @property
    def timezone(self) -> tzinfo | None: ...
    def decode_value(self, number: float) -> Any: ...


def compute_number_ticks(low: float, high: float, max_count: int = 5) -> list[float]:
    """Return up to `max_count` evenly spaced round numbers from `low` to `high`.

    matplotlib's `MaxNLocator` finds similar ones, but its import would slow a widget's start.

    >>> compute_number_ticks(0.31, 1), compute_number_ticks(2, 2)
    ([0.4, 0.6, 0.8, 1.0], [2])
    """
    min_step = high / max_count - low / max_count
    if not min_step > 0:
        return [low]
    unit = 10.0 ** math.floor(math.log10(min_step))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if factor > min_step / unit + 1e-9)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return sorted({float(f"{multiple * step:.15g}") for multiple in multiples})


def compute_column_ticks(column: TickSource, low: float, high: float, max_count: int) -> list[Tick]:
    """Return up to `max_count` ticks from `low` to `high`, labeled with the column's values."""
    match column.feature_type:
        case "number":
            return [(x, format_exact(x)) for x in compute_number_ticks(low, high, max_count)]
        case "date":
            return _select_evenly(_compute_date_ticks(column, low, high), max_count)
        case "duration":
            return _compute_duration_ticks(low, high, max_count)
        case "time":
            values = [x for x, _ in _compute_duration_ticks(low, high, max_count) if 0 <= x < _DAY]
        case "period":
            values = _select_evenly(range(math.ceil(low), math.floor(high) + 1), max_count)
        case _:
            values = _select_evenly(range(len(column.categories)), max_count)
    return [(float(value), format_value(column.decode_value(value))) for value in values]


def _select_evenly(items: Any, max_count: int) -> Any:
    return items[:: math.ceil(len(items) / max_count) or 1]


def _compute_date_ticks(column: TickSource, low: float, high: float) -> list[Tick]:
    """Return round dates in the column's time zone, without the fields that never vary."""
    middle = low / 2 + high / 2
    ends = (
        min(low, middle - 2 * _SECOND),
        max(high, middle + 2 * _SECOND),
    )  # ticks are whole seconds
    first, last = (column.decode_value(end).floor("s").to_pydatetime() for end in ends)
    locator = AutoDateLocator(column.timezone, minticks=2, maxticks=7)
    dates = map(pd.Timestamp, num2date(locator.tick_values(first, last), column.timezone))
    labels = {date.timestamp() * _SECOND: f"{date:%Y-%m-%d %H:%M:%S}" for date in dates}
    ticks = [(value, label) for value, label in labels.items() if low <= value <= high]
    for suffix in (":00", " 00:00", "-01", "-01"):
        if not all(label.endswith(suffix) for _, label in ticks):
            break
        ticks = [(value, label.removesuffix(suffix)) for value, label in ticks]
    return ticks


def _compute_duration_ticks(low: float, high: float, max_count: int) -> list[Tick]:
    unit = next((unit for unit in _DURATION_FORMATS if high - low > 3 * unit), _SECOND)
    template = gettext(_DURATION_FORMATS[unit])
    return [
        (amount * unit, template.format(amount=format_exact(amount)))
        for amount in compute_number_ticks(low / unit, high / unit, max_count)
    ]
