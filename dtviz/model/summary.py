"""What a tree keeps of its training rows when it is saved."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import Criterion
from dtviz.data import Dataset
from dtviz.model.frontier import Frontier, NodeEntries
from dtviz.model.routing import SplitArrays
from dtviz.model.topology import TreeTopology


@dataclass(frozen=True, eq=False)
class TrainingSummary:
    """The aggregates of the training rows that a tree needs besides its `NodeStats`."""

    class_sizes: IntArray  # the number of rows of each class
    feature_scales: FloatArray  # standard deviations, of the columns in linear splits only
    gains: FloatArray  # by node id: ρ × the impurity decrease among the rows with a known value
    missing_row_counts: FloatArray  # by node id: the rows whose tested value is missing


def score_known_rows(
    dataset: Dataset, splits: SplitArrays, topology: TreeTopology, criterion: Criterion
) -> Iterator[tuple[IntArray, FloatArray, FloatArray]]:
    """Yield, for each level, the internal nodes' ids, gains and missing row counts."""
    ids, frontier = np.array([0]), Frontier.create_root(dataset)
    while splits.branch_count[ids].all():
        level = splits.select_records(ids)
        children = frontier.apply_splits(level)
        branch, missing = level.route_rows(dataset.values, frontier.rows, frontier.node)
        child = children.siblings.starts[frontier.node] + branch
        fractions = np.ones(len(branch)) if frontier.fractions is None else frontier.fractions
        known = np.delete(np.arange(len(branch)), missing)
        before, after = (
            NodeEntries(
                dataset, frontier.rows[known], fractions[known], node[known], count
            ).compute_stats(criterion)
            for node, count in ((frontier.node, len(ids)), (child, children.node_count))
        )
        cost_after = children.siblings.sum_values(after.weight * after.impurity)
        gain = (before.weight * before.impurity - cost_after) / frontier.sum_by_node(
            frontier.weights
        )
        gain[gain <= criterion.get_tolerance(before.impurity)] = 0
        yield ids, gain, np.bincount(frontier.node[missing], fractions[missing], len(ids))

        child_ids = children.siblings.enumerate_from(topology.first_child[ids])
        is_internal = (splits.branch_count[child_ids] > 0) & (children.shares > 0)
        if not is_internal.any():
            return
        update = children.create_frontier(is_internal)
        ids, frontier = child_ids[update.nodes], update.frontier
