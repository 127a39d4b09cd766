"""The training rows at several nodes at once, and how splits distribute them to the children.

An *entry* is a row at a node. A row with a missing value has an entry in every branch, and the
entry's *fraction* says how much of the row is there.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray, RecordArrays, Segments
from dtviz.criteria import Criterion, avoid_zero
from dtviz.data import Dataset
from dtviz.model.routing import SplitArrays, fan_out


@dataclass(frozen=True, eq=False)
class NodeStats(RecordArrays):
    """The statistics of several nodes."""

    row_count: FloatArray  # the sum of the fractions
    weight: FloatArray  # the sum of fraction × sample weight
    value: FloatArray  # (n_nodes, n_classes): the class weights; in regression one column, the mean
    impurity: FloatArray  # in regression, the variance


@dataclass(eq=False)
class NodeEntries:
    """Entries of `node_count` nodes, in any order."""

    dataset: Dataset
    rows: IntArray
    fractions: FloatArray | None  # None if all are 1
    node: IntArray
    node_count: int

    @cached_property
    def weights(self) -> FloatArray | None:
        """Each entry's weight, or None if all are 1."""
        if self.dataset.weights is None:
            return self.fractions
        weights = self.dataset.weights.take(self.rows)
        return weights if self.fractions is None else weights * self.fractions

    @cached_property
    def y(self) -> FloatArray:
        return self.dataset.y.take(self.rows)

    def sum_by_node(self, per_entry: FloatArray | None) -> FloatArray:
        """Return each node's sum. None counts the entries."""
        return np.bincount(self.node, per_entry, self.node_count).astype(float, copy=False)

    def apply_weights(self, per_entry: FloatArray) -> FloatArray:
        return per_entry if self.weights is None else per_entry * self.weights

    def compute_stats(self, criterion: Criterion) -> NodeStats:
        """Count each node's rows and classes."""
        weight: FloatArray
        if class_count := len(self.dataset.schema.target.classes):
            flat_indices = self.y * self.node_count + self.node
            totals = np.bincount(flat_indices, self.weights, class_count * self.node_count)
            counts: FloatArray = totals.astype(float).reshape(class_count, -1)
            weight, value = counts.sum(axis=0), counts.T
            impurity = criterion.compute_impurity(counts)
        else:
            weight = self.sum_by_node(self.weights)
            mean, residuals = self.center_targets(weight)
            value = mean[:, None]
            impurity = self.sum_by_node(self.apply_weights(residuals**2)) / avoid_zero(weight)
        row_count = weight if self.dataset.weights is None else self.sum_by_node(self.fractions)
        return NodeStats(row_count, weight, value, impurity)

    def center_targets(self, node_weight: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return each node's mean target, and each entry's residual."""
        # Subtract one of the node's own targets first, or 1e9 + 0.001 would lose its digits.
        origin = np.zeros(self.node_count)
        origin[self.node] = self.y
        offsets = self.y - origin.take(self.node)
        mean_offset = self.sum_by_node(self.apply_weights(offsets)) / avoid_zero(node_weight)
        return origin + mean_offset, offsets - mean_offset.take(self.node)


@dataclass(eq=False)
class Frontier(NodeEntries):
    """The entries of the nodes that are about to be split, grouped by node."""

    segments: Segments

    @classmethod
    def from_segments(
        cls, dataset: Dataset, rows: IntArray, fractions: FloatArray | None, segments: Segments
    ) -> Frontier:
        return cls(dataset, rows, fractions, segments.segment_indices, len(segments), segments)

    @classmethod
    def create_root(cls, dataset: Dataset) -> Frontier:
        """Return one node with every row of positive weight."""
        rows = np.arange(len(dataset)) if dataset.weights is None else dataset.weights.nonzero()[0]
        return cls.from_segments(dataset, rows, None, Segments(np.array([len(rows)])))

    def select_nodes(self, is_selected: BoolArray) -> Frontier:
        is_kept = self.segments.repeat_values(is_selected)
        fractions = None if self.fractions is None else self.fractions[is_kept]
        segments = Segments(self.segments.sizes[is_selected])
        return Frontier.from_segments(self.dataset, self.rows[is_kept], fractions, segments)

    def apply_splits(self, splits: SplitArrays) -> ChildEntries:
        """Route each entry through its node's split. A missing value takes every branch."""
        siblings = Segments(splits.branch_count)
        child_count = int(siblings.stops[-1])
        branch, missing = splits.route_rows(self.dataset.values, self.rows, self.node)
        child = siblings.starts.take(self.node) + branch
        if len(missing) == 0 and np.count_nonzero(splits.branch_count) == self.node_count:
            return ChildEntries(
                self.dataset, self.rows, self.fractions, child, child_count, None, siblings
            )

        has_branch = self.segments.repeat_values(splits.branch_count > 0)
        has_branch[missing] = False
        source = has_branch.nonzero()[0]
        child = child.take(source)
        fractions = None if self.fractions is None else self.fractions.take(source)
        if len(missing):
            weights = None if self.weights is None else self.weights.take(source)
            shares = _compute_shares(np.bincount(child, weights, child_count), siblings)
            parent = self.node.take(missing)
            copied, copy_child = fan_out(
                siblings.starts.take(parent), siblings.sizes.take(parent), shares
            )
            copy_source = missing.take(copied)
            copy_fractions = shares.take(copy_child)
            if self.fractions is not None:
                copy_fractions *= self.fractions[copy_source]
            fractions = np.ones(len(source)) if fractions is None else fractions
            fractions = np.concatenate([fractions, copy_fractions])
            source = np.concatenate([source, copy_source])
            child = np.concatenate([child, copy_child])
        rows = self.rows.take(source)
        return ChildEntries(self.dataset, rows, fractions, child, child_count, source, siblings)


def _compute_shares(weights: FloatArray, siblings: Segments) -> FloatArray:
    totals = np.bincount(siblings.segment_indices, weights, len(siblings))
    return weights / siblings.repeat_values(avoid_zero(totals))


@dataclass(eq=False)
class ChildEntries(NodeEntries):
    """A frontier's entries after one split of each node."""

    source: IntArray | None  # each entry's index in the frontier; None if it is the same
    siblings: Segments  # the children of each parent

    @cached_property
    def shares(self) -> FloatArray:
        """Each child's fraction of its parent's weight."""
        return _compute_shares(self.sum_by_node(self.weights), self.siblings)

    def create_frontier(self, is_selected: BoolArray) -> FrontierUpdate:
        """Return the next frontier, made of the selected children.

        All first children come first, then all second children, and so on. A sort order of the old
        entries then only needs to be filtered, once for each branch, to sort the new ones.
        """
        nodes = is_selected.nonzero()[0]
        branch = nodes - self.siblings.repeat_values(self.siblings.starts).take(nodes)
        by_branch = branch.argsort(kind="stable")
        nodes, branch = nodes.take(by_branch), branch.take(by_branch)
        # A narrow dtype sorts faster. Unselected children sort last.
        new_index = np.full(self.node_count, len(nodes), np.min_scalar_type(len(nodes)))
        new_index[nodes] = np.arange(len(nodes))
        segments = Segments(np.bincount(self.node).take(nodes))
        kept = new_index.take(self.node).argsort(kind="stable")[: segments.stops[-1]]
        fractions = None if self.fractions is None else self.fractions.take(kept)
        frontier = Frontier.from_segments(self.dataset, self.rows.take(kept), fractions, segments)
        source = kept if self.source is None else self.source[kept]
        return FrontierUpdate(frontier, nodes, branch, source)


class FrontierUpdate(NamedTuple):
    """A new frontier, and how it derives from the previous one."""

    frontier: Frontier
    nodes: IntArray  # each node's index among the children
    branch: IntArray  # the branch that leads to each node, in increasing order
    source: IntArray  # each entry's index in the previous frontier
