"""Pessimistic pruning (悲观剪枝) and subtree raising (子树提升), which use no validation rows."""

from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray, Segments, downcast_codes
from dtviz.c45.tolerance import EPSILON
from dtviz.data import Dataset
from dtviz.i18n import gettext
from dtviz.model import StopReason, Tree, routing
from dtviz.model.frontier import ChildEntries, Frontier
from dtviz.model.stopping import check_before_search

_MIN_ERROR_REDUCTION = 1e-3  # a subtree that avoids fewer training errors is collapsed
_ERROR_MARGIN = 0.1 + EPSILON  # the smaller tree wins unless it is worse by more errors than this


def check_confidence(confidence: Any) -> None:
    if not (isinstance(confidence, Real) and 0 < float(confidence) <= 0.5):
        message = gettext("confidence must be above 0 and at most 0.5, not {confidence!r}.")
        raise ValueError(message.format(confidence=confidence))


def pessimistic_errors(n: Any, errors: Any, confidence: float = 0.25) -> Any:
    """Estimate a leaf's errors as `n` times the upper confidence limit of its error rate.

    Parameters
    ----------
    n : float or array
        The number of training rows in the leaf.
    errors : float or array
        How many of them it misclassifies.
    confidence : float, default 0.25
        Above 0 and at most 0.5. A lower value gives a larger estimate.

    Returns
    -------
    float or array

    Examples
    --------
    >>> round(pessimistic_errors(14, 5), 4)
    6.7611
    """
    check_confidence(confidence)
    n, errors = np.asarray(n, float), np.asarray(errors, float)
    if not np.all((errors >= 0) & (errors <= n)):
        raise ValueError(gettext("errors must be from 0 to n, the number of rows in the leaf."))
    size, z, clipped_errors = np.maximum(n, EPSILON), -ndtri(confidence), np.maximum(errors, 1)
    rate = np.minimum((clipped_errors + 0.5) / size, 1)
    deviation = np.sqrt(rate * (1 - rate) / size + (z / size / 2) ** 2)
    upper = size * (rate + z * z / size / 2 + z * deviation) / (1 + z * z / size)
    upper = np.where(clipped_errors + 0.5 >= size, np.maximum(size, clipped_errors), upper)
    # The normal approximation is poor below one error, so interpolate from the exact limit at 0.
    at_zero = size * (1 - confidence ** (1 / size))
    estimate = (n >= EPSILON) * np.where(errors < 1, at_zero + errors * (upper - at_zero), upper)
    return estimate if estimate.ndim else float(estimate)


def collapse_useless_splits(tree: Tree) -> Tree:
    """Make a leaf of each node whose subtree classifies no more training rows correctly."""
    node_errors = tree.stats.weight - tree.stats.value.max(axis=1)
    subtree_errors = tree.sum_subtrees(node_errors * ~tree.is_split)
    useless = np.flatnonzero(subtree_errors >= node_errors - _MIN_ERROR_REDUCTION)
    return tree.collapse(useless).renumber_nodes()


def prune_pessimistically(tree: Tree, confidence: float, subtree_raising: bool) -> Tree:
    """From the leaves up, keep each subtree, make it a leaf, or raise its largest branch."""
    pruner = _PessimisticPruner(tree, confidence)
    pending = pruner.update_stats(_Level(np.array([0]), Frontier.create_root(tree.table)))
    while pending:
        level = pending.pop().to_level(tree.table)
        is_raised = pruner.prune_level(level, subtree_raising)
        if is_raised.any():  # they now hold more rows, so they are pruned again
            pending += pruner.update_stats(level.select_nodes(is_raised))
    return pruner.to_tree()


class _Level(NamedTuple):
    """Nodes of which none is an ancestor of another, and their rows."""

    ids: IntArray
    frontier: Frontier

    def select_nodes(self, is_selected: BoolArray) -> _Level:
        return _Level(self.ids[is_selected], self.frontier.select_nodes(is_selected))


class _CompactLevel(NamedTuple):
    """A level in few bytes. All levels are pending at once, and a deep tree has thousands."""

    ids: IntArray
    rows: IntArray
    fractions: FloatArray | None
    sizes: IntArray

    @classmethod
    def from_level(cls, level: _Level) -> _CompactLevel:
        frontier = level.frontier
        rows = downcast_codes(frontier.rows, len(frontier.dataset))
        return cls(level.ids, rows, frontier.fractions, frontier.segments.sizes)

    def to_level(self, dataset: Dataset) -> _Level:
        rows, segments = self.rows.astype(np.intp), Segments(self.sizes)
        return _Level(self.ids, Frontier.from_segments(dataset, rows, self.fractions, segments))


class _PessimisticPruner:
    """A copy of a tree's arrays, which is modified in place."""

    def __init__(self, tree: Tree, confidence: float) -> None:
        self.unpruned, self.confidence, self.criterion = tree, confidence, tree.params.criterion
        all_ids = np.arange(tree.id_count)
        self.topology = tree.topology.select_records(all_ids)
        self.splits = tree.splits.select_records(all_ids)
        self.stats = tree.stats.select_records(all_ids)
        #: Each node's estimated errors: as a leaf, and of its subtree once that is pruned.
        self.errors = self._estimate_leaf_errors(self.stats.value)

    def update_stats(self, level: _Level) -> list[_CompactLevel]:
        """Route the rows down from these nodes and recount. Returns the internal nodes by level."""
        levels = []
        while (is_split := self.splits.branch_count[level.ids] > 0).any():
            level = level if is_split.all() else level.select_nodes(is_split)
            levels.append(_CompactLevel.from_level(level))
            ids, children = self._apply_splits(level)
            stats = children.compute_stats(self.criterion)
            for name, array in vars(stats).items():
                getattr(self.stats, name)[ids] = array
            self.topology.parent[ids] = parents = children.siblings.repeat_values(level.ids)
            self.topology.depth[ids] = self.topology.depth[parents] + 1
            self.topology.share[ids] = children.shares
            self.errors[ids] = self._estimate_leaf_errors(stats.value)
            is_internal = (self.splits.branch_count[ids] > 0) & (stats.weight > 0)
            if not is_internal.any():
                break
            update = children.create_frontier(is_internal)
            level = _Level(ids[update.nodes], update.frontier)
        return levels

    def prune_level(self, level: _Level, subtree_raising: bool) -> BoolArray:
        """Prune these nodes, whose children are pruned. Returns at which a branch was raised."""
        ids, splits, topology = level.ids, self.splits, self.topology
        siblings = Segments(splits.branch_count[ids])
        children = siblings.enumerate_from(topology.first_child[ids])
        weights = self.stats.weight[children]
        max_weights = siblings.repeat_values(np.maximum.reduceat(weights, siblings.starts))
        is_largest = weights > max_weights - EPSILON
        largest = np.maximum.reduceat(children * is_largest, siblings.starts)  # the last on a tie

        as_subtree = siblings.sum_values(self.errors[children])
        as_leaf = self._estimate_leaf_errors(self.stats.value[ids])
        as_raised: FloatArray | float = np.inf
        if subtree_raising:
            as_raised = self._estimate_subtree_errors(_Level(largest, level.frontier))
        is_pruned = as_leaf < np.minimum(as_subtree, as_raised) + _ERROR_MARGIN
        is_raised = ~is_pruned & (as_raised < as_subtree + _ERROR_MARGIN)

        self.errors[ids] = np.where(is_pruned, as_leaf, as_subtree)
        pruned = ids[is_pruned]
        splits.split_type[pruned], splits.branch_count[pruned] = routing.THRESHOLD, 0
        splits.threshold[pruned], topology.stop_reason[pruned] = np.inf, StopReason.PRUNED
        arrays = splits.split_type, splits.branch_count, splits.feature_index, splits.threshold
        for array in (*arrays, topology.first_child):
            array[ids[is_raised]] = array[largest[is_raised]]
        return is_raised

    def to_tree(self) -> Tree:
        # A leaf that received other rows is no longer a leaf for its original reason.
        has_changed = abs(self.stats.weight - self.unpruned.stats.weight) > EPSILON
        has_changed &= self.splits.branch_count == 0
        reasons = check_before_search(self.stats, 0, self.unpruned.params)[has_changed]
        self.topology.stop_reason[has_changed] = np.where(reasons, reasons, StopReason.PRUNED)
        tree = replace(self.unpruned, topology=self.topology, splits=self.splits, stats=self.stats)
        return tree.renumber_nodes()

    def _estimate_subtree_errors(self, level: _Level) -> FloatArray:
        """Return the estimated errors of each of these subtrees, if it held these rows."""
        totals, subtree_index = np.zeros(len(level.ids)), np.arange(len(level.ids))
        is_final = self.splits.branch_count[level.ids] == 0
        counts = level.frontier.compute_stats(self.criterion).value
        totals[is_final] = self._estimate_leaf_errors(counts[is_final])
        while not is_final.all():
            ids, children = self._apply_splits(level)
            subtree_index = children.siblings.repeat_values(subtree_index)
            counts = children.compute_stats(self.criterion).value
            # Nothing changes below a node that gets the rows it had.
            is_same = (abs(counts - self.stats.value[ids]) < 1e-12).all(axis=1)
            is_final = is_same | (self.splits.branch_count[ids] == 0) | ~counts.any(axis=1)
            errors = np.where(is_same, self.errors[ids], self._estimate_leaf_errors(counts))
            totals += np.bincount(subtree_index, errors * is_final, len(totals))
            if not is_final.all():
                update = children.create_frontier(~is_final)
                level = _Level(ids[update.nodes], update.frontier)
                subtree_index = subtree_index[update.nodes]
        return totals

    def _apply_splits(self, level: _Level) -> tuple[IntArray, ChildEntries]:
        children = level.frontier.apply_splits(self.splits.select_records(level.ids))
        return children.siblings.enumerate_from(self.topology.first_child[level.ids]), children

    def _estimate_leaf_errors(self, counts: FloatArray) -> FloatArray:
        weight = counts.sum(axis=1)
        return pessimistic_errors(weight, weight - counts.max(axis=1), self.confidence)
