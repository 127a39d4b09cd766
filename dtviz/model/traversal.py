"""Prediction: routing many rows at once from the root to the leaves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import BLOCK_SIZE, FloatArray, IntArray, make_blocks, warm_up_allocator
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.model.routing import fan_out
from dtviz.model.structure import TreeStructure

# Removing the rows that reached a leaf costs as much as a level, so it is not done at each.
_LEVELS_BETWEEN_CHECKS = 6


class NodeVisits(NamedTuple):
    """Pairs of a row and a node, and the fraction of the row that is there (None if all are 1)."""

    rows: IntArray
    nodes: IntArray
    partial_fractions: FloatArray | None

    def select_visits(self, indices: IntArray) -> NodeVisits:
        fractions = None if self.partial_fractions is None else self.partial_fractions.take(indices)
        return NodeVisits(self.rows.take(indices), self.nodes.take(indices), fractions)

    @property
    def fractions(self) -> FloatArray:
        return np.ones(len(self.rows)) if self.partial_fractions is None else self.partial_fractions


def traverse_tree(tree: TreeStructure, values: FloatArray) -> NodeVisits:
    """Return every node that each row reaches. `values` has shape (n_features, n_rows)."""
    return _concatenate_visits(list(_iter_visits(tree, values, leaves_only=False)))


def visit_leaves(tree: TreeStructure, values: FloatArray) -> NodeVisits:
    """Return every leaf that each row reaches."""
    return _concatenate_visits(list(_iter_visits(tree, values, leaves_only=True)))


def find_single_leaves(tree: TreeStructure, values: FloatArray) -> IntArray:
    """Return each row's leaf, or −1 if the row is shared among several."""
    return _route_to_leaves(tree, values)[0]


def find_main_leaves(tree: TreeStructure, values: FloatArray) -> IntArray:
    """Return the leaf with the largest fraction of each row; the lowest id on a tie."""
    visits = visit_leaves(tree, values)
    largest = np.zeros(values.shape[1])
    np.maximum.at(largest, visits.rows, visits.fractions)
    is_largest = visits.fractions >= largest.take(visits.rows) * (1 - WEIGHT_TOLERANCE)
    leaf = np.full(values.shape[1], tree.id_count)
    np.minimum.at(leaf, visits.rows[is_largest], visits.nodes[is_largest])
    return leaf


def compute_outputs(tree: TreeStructure, values: FloatArray) -> FloatArray:
    """Return class probabilities, shape (n_rows, n_classes); in regression, one column."""
    leaf, mixtures = _route_to_leaves(tree, values)
    outputs = tree.outputs.take(leaf, axis=0)
    outputs[leaf < 0] = mixtures.T
    return outputs


def compute_predictions(tree: TreeStructure, values: FloatArray) -> FloatArray | IntArray:
    """Return each row's predicted number, or the code of its most probable class."""
    leaf, mixtures = _route_to_leaves(tree, values)
    predictions = tree.predictions.take(leaf)
    predictions[leaf < 0] = tree.reduce_outputs(mixtures)
    return predictions


def _route_to_leaves(tree: TreeStructure, values: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return each row's leaf, or −1 if it reaches several; and the outputs of the latter rows."""
    leaf = np.full(values.shape[1], -1)
    mixtures = np.zeros((tree.outputs.shape[1], len(leaf)))
    for rows, nodes, fractions in _iter_visits(tree, values, leaves_only=True):
        if fractions is None:
            leaf[rows] = nodes
            continue
        is_whole = fractions == 1
        leaf[rows[is_whole]] = nodes[is_whole]
        for total, output in zip(mixtures, tree.outputs.T, strict=True):
            np.add.at(total, rows, fractions * output[nodes])
    return leaf, mixtures[:, leaf < 0]


def _iter_visits(
    tree: TreeStructure, values: FloatArray, leaves_only: bool
) -> Iterator[NodeVisits]:
    """Yield visits in batches that fit in the CPU cache."""
    warm_up_allocator()
    values = values if values.flags.f_contiguous else np.ascontiguousarray(values)
    level_count = min(_LEVELS_BETWEEN_CHECKS, tree.depth) if leaves_only else 1
    for block in make_blocks(values.shape[1], 1):
        rows = np.arange(block.start, block.stop)
        pending = [NodeVisits(rows, np.zeros_like(rows), None)]
        while pending:
            visits = pending.pop()
            is_internal = tree.is_split.take(visits.nodes)
            yield visits.select_visits((~is_internal).nonzero()[0]) if leaves_only else visits
            internal = is_internal.nonzero()[0]
            for batch in make_blocks(len(internal), 1):  # missing values multiply the visits
                below = _descend_level(tree, values, visits.select_visits(internal[batch]))
                for _ in range(level_count - 1):
                    if len(below.rows) <= BLOCK_SIZE:
                        below = _descend_level(tree, values, below)
                pending.append(below)


def _descend_level(tree: TreeStructure, values: FloatArray, visits: NodeVisits) -> NodeVisits:
    """Move one level down. A missing value takes every branch, and a row at a leaf stays."""
    branch, missing = tree.splits.route_rows(values, visits.rows, visits.nodes)
    nodes = tree.next_node.take(visits.nodes, mode="wrap")
    nodes += branch
    moved = NodeVisits(visits.rows, nodes, visits.partial_fractions)
    if len(missing) == 0:
        return moved
    branch_count = tree.splits.branch_count.take(visits.nodes[missing])
    copied, children = fan_out(nodes[missing], branch_count, tree.topology.share)
    copies = visits.select_visits(missing[copied])
    shared = NodeVisits(
        copies.rows, children, copies.fractions * tree.topology.share.take(children)
    )
    known = moved.select_visits(np.delete(np.arange(len(nodes)), missing))
    return _concatenate_visits([known, shared])


def _concatenate_visits(parts: list[NodeVisits]) -> NodeVisits:
    fields = zip(*[(part.rows, part.nodes, part.fractions) for part in parts], strict=True)
    return NodeVisits(*map(np.concatenate, fields))
