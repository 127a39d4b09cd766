"""The part of an impurity that differs between splits, computed directly from counts.

A group's *purity* is −weight × impurity, up to a term that is additive over rows and so cancels
from every gain. A split's *improvement* is the purity of its branches less that of their union,
which is the gain times the node's weight.

Entropy, Gini impurity and variance have forms that skip the division of each count by the weight.
Every other criterion is computed from its own formula.
"""

import numpy as np

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import Criterion, avoid_zero, compute_entropy, compute_gini, compute_x_log_x


def has_additive_terms(criterion: Criterion) -> bool:
    """Return whether purity is a function of a sum of one term for each class."""
    return criterion.is_regression or criterion.impurity in (compute_entropy, compute_gini)


def compute_class_terms(criterion: Criterion, counts: FloatArray) -> FloatArray:
    """Return each class's term, for a criterion with additive terms."""
    if criterion.impurity is compute_entropy:
        return compute_x_log_x(counts)
    return np.square(counts, dtype=float)


def compute_purity(criterion: Criterion, counts: FloatArray, weight: FloatArray) -> FloatArray:
    """Return the purity of groups, from class counts (or the target sum) along the first axis."""
    if not has_additive_terms(criterion):
        return -weight * criterion.compute_impurity(counts)
    total = np.add.reduce(compute_class_terms(criterion, counts), axis=0)
    if criterion.impurity is compute_entropy:
        return total - compute_x_log_x(weight)
    return total / avoid_zero(weight)
