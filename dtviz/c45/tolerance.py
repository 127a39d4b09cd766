"""How Weka compares numbers."""

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray, Segments

#: Weka treats numbers this close as equal.
EPSILON = 1e-6


def find_sequential_max(scores: FloatArray, segments: Segments) -> tuple[FloatArray, IntArray]:
    """Return each segment's best score and its index, by Weka's rule. A score of 0 means none.

    Weka goes through the scores in order, starting from a best of 0, and keeps one only if it
    exceeds the best so far by more than `EPSILON`.

    >>> find_sequential_max(np.array([0.5, 0.5000007, 0.5000015]), Segments(np.array([3])))[1]
    array([2])
    """
    maxima, index = segments.find_first_max(scores, np.array(EPSILON))
    _, near_index = segments.find_first_max(scores, np.array(2 * EPSILON))
    # The order matters only in a chain of near ties.
    has_chain = (maxima > EPSILON) & ((near_index < index) | (maxima <= 2 * EPSILON))
    for segment in np.flatnonzero(has_chain):
        start, best = segments.starts[segment], 0.0
        values = scores[start : segments.stops[segment]]
        for i in np.flatnonzero(values == np.maximum.accumulate(values)).tolist():
            if values[i] > best + EPSILON:
                index[segment], best = start + i, values[i]
    return np.where(maxima > EPSILON, scores[index], 0), index
