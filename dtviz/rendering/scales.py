"""Maps from data values to coordinates."""

from collections.abc import Callable
from typing import Any

#: Takes a number or an array.
type Scale = Callable[[Any], Any]


def create_linear_scale(low: float, high: float, start: float, length: float) -> Scale:
    """Map `low` to `start` and `high` to `start + length`. An empty range maps to the middle."""
    # Halving first keeps the widest range of floats from overflowing.
    if high / 2 == low / 2:
        return lambda number: start + length / 2 + 0 * number
    return lambda number: start + (number / 2 - low / 2) / (high / 2 - low / 2) * length
