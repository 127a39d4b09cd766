"""Stopping conditions (停止条件): when a node stays a leaf."""

from enum import IntEnum, auto

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.model.frontier import Frontier, NodeStats
from dtviz.model.params import TreeParams

#: Splitting nodes that hold only fractions of a row would give about ten times as many nodes.
MIN_SPLIT_ROW_COUNT = 1


class StopReason(IntEnum):
    """Why a node is a leaf."""

    NOT_STOPPED = 0  # the node is split, or could be
    # The notes' three cases.
    EMPTY = auto()
    PURE = auto()
    INSEPARABLE = auto()
    # The learner's own rules.
    LESS_THAN_A_ROW = auto()
    NO_GAIN = auto()
    # The user's limits, named after their parameters.
    MAX_DEPTH = auto()
    MAX_LEAF_NODES = auto()
    MIN_SAMPLES_SPLIT = auto()
    MIN_SAMPLES_LEAF = auto()  # every split would leave a branch too few rows or too little weight
    MAX_BINS = auto()  # the same, or the rows differ only inside a bin
    MIN_IMPURITY = auto()
    MIN_IMPURITY_DECREASE = auto()
    # Later edits.
    PRUNED = auto()


def needs_search(stats: NodeStats, depth: IntArray | int, params: TreeParams) -> BoolArray:
    """Return which nodes are impure, large and shallow enough to search for a split."""
    is_small = _has_fewer_rows(stats, max(params.min_samples_split, MIN_SPLIT_ROW_COUNT))
    can_split = ~(is_small | _is_pure_enough(stats, params))
    return can_split if params.max_depth is None else can_split & (depth < params.max_depth)


def check_before_search(stats: NodeStats, depth: IntArray | int, params: TreeParams) -> IntArray:
    """Return the `StopReason` of each node that needs no search. Later reasons take precedence."""
    reasons = np.zeros(len(stats.row_count), np.int8)
    reasons[~needs_search(stats, depth, params)] = int(StopReason.MAX_DEPTH)
    reasons[_has_fewer_rows(stats, params.min_samples_split)] = int(StopReason.MIN_SAMPLES_SPLIT)
    reasons[_has_fewer_rows(stats, MIN_SPLIT_ROW_COUNT)] = int(StopReason.LESS_THAN_A_ROW)
    reasons[_is_pure_enough(stats, params)] = int(StopReason.MIN_IMPURITY)
    is_pure = stats.impurity == 0
    if params.criterion.is_custom:  # its impurity may be 0 for mixed classes too
        is_pure &= np.count_nonzero(stats.value, axis=1) == 1
    reasons[is_pure] = int(StopReason.PURE)
    reasons[stats.row_count == 0] = int(StopReason.EMPTY)
    return reasons


def check_after_search(
    frontier: Frontier, gain: FloatArray, impurity_decrease: FloatArray, params: TreeParams
) -> IntArray:
    """Return the `StopReason` of each node whose best split is rejected, or that has none.

    `impurity_decrease` is the gain times the node's fraction of the total weight.
    """
    reasons = np.zeros(len(gain), np.int8)
    if params.min_impurity_decrease:
        is_small = impurity_decrease * (1 + WEIGHT_TOLERANCE) < params.min_impurity_decrease
        reasons[is_small] = int(StopReason.MIN_IMPURITY_DECREASE)
    # Only a function that is not concave can give a negative gain.
    reasons[gain <= 0 if params.requires_gain else gain < 0] = int(StopReason.NO_GAIN)
    if np.count_nonzero(has_no_split := gain == -np.inf):
        reasons[has_no_split] = explain_no_split(frontier.select_nodes(has_no_split), params)
    return reasons


def explain_no_split(frontier: Frontier, params: TreeParams) -> IntArray:
    """Return each node's `StopReason`, given that the search found no allowed split there."""
    values = frontier.dataset.values.take(frontier.rows, axis=1)
    low, high = (f.reduceat(values, frontier.segments.starts, axis=1) for f in (np.fmin, np.fmax))
    limit = StopReason.MAX_BINS if params.max_bins else StopReason.MIN_SAMPLES_LEAF
    return np.where((low < high).any(axis=0), int(limit), int(StopReason.INSEPARABLE))


def _is_pure_enough(stats: NodeStats, params: TreeParams) -> BoolArray:
    return stats.impurity <= params.min_impurity * (1 + WEIGHT_TOLERANCE)


def _has_fewer_rows(stats: NodeStats, row_count: float) -> BoolArray:
    return stats.row_count < row_count * (1 - WEIGHT_TOLERANCE)
