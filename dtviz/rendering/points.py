"""Sampling, jitter and nesting of the points of a scatter plot, so that no class is hidden."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dtviz._utils.arrays import FloatArray, IntArray

# The fractional parts of the multiples of these two numbers cover the unit square evenly.
_JITTER_STEPS = (0.7548777, 0.5698403)
_JITTER_WIDTH = 0.6


def sample_by_group(
    groups: IntArray, max_count: int, min_per_group: int, points: FloatArray | None = None
) -> IntArray:
    """Return up to `max_count` sorted indices, with `min_per_group` from each group if they fit.

    With `points`, shape (n_axes, n_rows), the sample also holds every distinct point if they fit.

    >>> groups = np.array([0] * 99 + [1])
    >>> groups[sample_by_group(groups, max_count=3, min_per_group=1)].tolist()
    [0, 0, 1]
    """
    if len(groups) <= max_count:
        return np.arange(len(groups))
    order = np.random.default_rng(0).permutation(len(groups))
    rank_in_group = pd.Series(order).groupby(groups[order]).cumcount().to_numpy()
    priority = np.minimum(rank_in_group, min_per_group)
    if points is not None:
        is_distinct = ~pd.DataFrame(points.T[order]).duplicated().to_numpy()
        if (is_distinct | (priority < min_per_group)).sum() <= max_count:
            priority[is_distinct] = 0
    return np.sort(order[priority.argsort(kind="stable")[:max_count]])


def sample_evenly(rows: IntArray, x: FloatArray, y: FloatArray, max_count: int) -> IntArray:
    """Return up to `max_count` of `rows`, evenly spaced in the order of `x`, then `y`."""
    order = rows[
        np.argsort(x[rows] + 1j * y[rows])
    ]  # complex numbers sort by their real part first
    if len(order) <= max_count:
        return order
    return order[np.arange(max_count) * (len(order) - 1) // (max_count - 1)]


def jitter_categories(points: FloatArray, is_categorical: list[bool]) -> FloatArray:
    """Spread `points`, shape (n_axes, n_points), across the band of each category."""
    fractions = np.outer(_JITTER_STEPS[: len(points)], np.arange(points.shape[1])) % 1
    return points + _JITTER_WIDTH * (fractions - 0.5) * np.array(is_categorical)[:, None]


def rank_coincident(
    points: ArrayLike, layers: ArrayLike, tolerance: float = 0, max_rank: int | None = 5
) -> list[int]:
    """Count, for each (x, y) point, the lower `layers` that have a point within `tolerance`.

    A marker of a higher rank is drawn larger and behind, as a ring around the others.

    >>> rank_coincident([(0, 0), (0, 0), (0, 0), (1, 0)], ["blue", "red", "blue", "red"])
    [0, 1, 0, 0]
    """
    x, y = np.reshape(points, (-1, 2)).T
    labels, codes = np.unique(layers, return_inverse=True)
    point, other = np.nonzero((x[:, None] >= x - tolerance) & (x[:, None] <= x + tolerance))
    is_covered = codes[other] < codes[point]
    is_covered &= (x[point] - x[other]) ** 2 + (y[point] - y[other]) ** 2 <= tolerance**2
    covering_layers = np.zeros((len(x), len(labels)), bool)
    covering_layers[point[is_covered], codes[other[is_covered]]] = True
    return covering_layers.sum(axis=1).clip(max=max_rank).tolist()
