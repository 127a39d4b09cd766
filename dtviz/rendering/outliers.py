"""Detection of outliers, which would compress all other values into a small part of an axis."""

from dataclasses import dataclass
from math import inf, nan
from typing import Any

import numpy as np

from dtviz._utils.arrays import FloatArray

#: The gap between the other values and the outliers, as a fraction of the other values' range.
GAP_FRACTION = 0.2
MAX_OUTLIER_FRACTION = 0.25


@dataclass(frozen=True)
class InlierRange:
    """The range of the values that are not outliers, and the outliers on each side, sorted."""

    low: float
    high: float
    below: FloatArray
    above: FloatArray
    distinct: FloatArray  # outliers included

    @property
    def gap(self) -> float:
        return self.high * GAP_FRACTION - self.low * GAP_FRACTION

    @property
    def breaks(self) -> list[float]:
        """The middle of each gap on a compressed axis."""
        sides = (self.below, self.low - self.gap / 2), (self.above, self.high + self.gap / 2)
        return [position for outliers, position in sides if len(outliers)]

    def compress_outliers(self, values: Any) -> Any:
        """Move outliers to one `gap` outside the range. No two values swap their order."""
        if len(self.above):
            values = _compress_above(values, self.high, self.above[0], self.gap)
        if len(self.below):
            values = -_compress_above(-values, -self.low, -self.below[-1], self.gap)
        return values


def _compress_above(values: Any, high: float, first_outlier: float, gap: float) -> Any:
    """Map what exceeds `high` into the gap. A distant mean or threshold lands past the break."""
    at_break = min(high + gap / 2, high / 2 + first_outlier / 2)
    moved = np.interp(values, [high, at_break, first_outlier], [high, high + gap / 2, high + gap])
    return np.where(values > high, moved, values)


def find_inlier_range(values: FloatArray, threshold: float = nan) -> InlierRange:
    """Separate the outliers from `values`. Those on one side never straddle `threshold`.

    >>> inliers = find_inlier_range(np.array([*range(1, 41), 1e6]))
    >>> inliers.low, inliers.high, inliers.above.tolist()
    (1.0, 40.0, [1000000.0])
    """
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(nan)]
    if len(ordered) == 0:
        return InlierRange(nan, nan, ordered, ordered, ordered)
    # Distinct values, so that neither many zeros nor a repeated code such as 9999 hides the rest.
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    start = int(ordered.searchsorted(_find_fence(distinct[::-1], direction=-1)))
    stop = int(ordered.searchsorted(_find_fence(distinct, direction=1), "right"))
    max_count = max(MAX_OUTLIER_FRACTION * len(ordered), 1)
    start = start if start <= max_count else 0
    stop = stop if len(ordered) - stop <= max_count else len(ordered)
    if abs(threshold) < inf:
        left_count = int(ordered.searchsorted(threshold, "right"))
        start, stop = min(start, left_count), max(stop, left_count)
    low, high = float(ordered[start]), float(ordered[stop - 1])
    return InlierRange(low, high, ordered[:start], ordered[stop:], distinct)


def _find_fence(distinct: FloatArray, direction: int) -> float:
    """Return the value past which outliers lie, at the end of `distinct`, sorted in `direction`."""
    if len(distinct) < 3:
        return direction * inf
    tail_count = len(distinct) // 10
    core_start, core_end = float(distinct[tail_count]), float(distinct[-1 - max(tail_count, 1)])
    # A few values are often uneven by chance, so they need a wider distance.
    min_distance = (5 if tail_count else 20) * abs(core_end - core_start)
    if abs(float(distinct[-1]) - core_end) <= min_distance:
        return direction * inf
    return core_end + 1.5 * (core_end - core_start)
