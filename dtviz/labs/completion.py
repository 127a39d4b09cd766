"""Greedy completion of a tree whose first splits were chosen manually."""

from dataclasses import dataclass, field

import numpy as np

from dtviz._utils.arrays import IntArray, Segments
from dtviz.model import Tree, stopping
from dtviz.model.frontier import Frontier, FrontierUpdate, NodeStats
from dtviz.model.routing import SplitArrays
from dtviz.training import build_tree
from dtviz.training.splitter import BestSplits, BestSplitter

_NEW_NODE = -1


def complete_tree(tree: Tree) -> Tree:
    """Keep the splits of `tree`, and build a subtree at each leaf. Nodes get new ids."""
    best_splitter = BestSplitter.from_frontier(Frontier.create_root(tree.table), tree.params)
    return build_tree(tree.table, tree.params, _ReplaySplitter(tree, np.array([0]), best_splitter))


@dataclass(eq=False)
class _ReplaySplitter:
    """A `Splitter` that repeats the splits of `tree`, and searches where it has none."""

    tree: Tree
    ids: IntArray  # for each node of the frontier, its id in `tree`, or _NEW_NODE
    best_splitter: BestSplitter
    child_ids: IntArray = field(init=False)  # the same, for the children of the last splits

    def find_splits(self, frontier: Frontier, stats: NodeStats) -> BestSplits:
        tree, ids, count = self.tree, self.ids, len(self.ids)
        is_replayed = (ids != _NEW_NODE) & tree.is_split[ids]
        splits = tree.splits.select_records(ids)
        gain = np.ones(count)  # so that no stopping condition rejects a replayed split
        if not is_replayed.all():
            best = self.best_splitter.find_splits(frontier, stats)
            all_splits = SplitArrays.concatenate_records([best.splits, splits])
            splits = all_splits.select_records(np.arange(count) + count * is_replayed)
            gain = np.where(is_replayed, gain, best.gain)
        is_accepted = stopping.check_after_search(frontier, gain, gain, tree.params) == 0
        siblings = Segments(splits.branch_count * is_accepted)
        child_ids = siblings.enumerate_from(tree.topology.first_child[ids])
        self.child_ids = np.where(siblings.repeat_values(is_replayed), child_ids, _NEW_NODE)
        return BestSplits(splits, gain)

    def follow_update(self, update: FrontierUpdate) -> _ReplaySplitter:
        ids = self.child_ids[update.nodes]
        return _ReplaySplitter(self.tree, ids, self.best_splitter.follow_update(update))
