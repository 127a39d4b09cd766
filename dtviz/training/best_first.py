"""Best-first growth under `max_leaf_nodes`."""

import heapq
from itertools import count

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.data import Schema
from dtviz.model import StopReason, Tree, TreeParams


class LeafBudget:
    """Gives the result of best-first growth, although the tree is built level by level.

    Best-first growth reaches a node no sooner than the worst split on its path allows. So a node
    whose path is worse than those of enough others is never split, and need not be built.
    """

    def __init__(self, schema: Schema, params: TreeParams) -> None:
        assert params.max_leaf_nodes is not None
        self.max_leaf_count = params.max_leaf_nodes
        # A multiway split may not fit in the budget, so it cannot be counted on to use it up.
        self.is_binary = params.branching == "binary" or schema.category_counts.max() <= 2
        self.impurity_decrease: dict[int, float] = {}
        self.path_minimum: dict[int, float] = {}
        self.parent: dict[int, int] = {0: 0}

    def add_children(self, parents: IntArray, children: IntArray) -> None:
        self.parent.update(zip(children.tolist(), parents.tolist(), strict=True))

    def add_splits(self, ids: IntArray, impurity_decreases: FloatArray) -> BoolArray:
        """Record these nodes' splits. Returns which of them best-first growth never reaches."""
        for node, decrease in zip(ids.tolist(), impurity_decreases, strict=True):
            self.impurity_decrease[node] = rounded = float(f"{decrease:.11e}")  # so ties are exact
            self.path_minimum[node] = min(rounded, self.path_minimum.get(self.parent[node], np.inf))
        split_count = self.max_leaf_count - 1
        best = heapq.nlargest(split_count, self.path_minimum.values())
        cutoff = best[-1] if self.is_binary and len(best) == split_count else -np.inf
        return np.array([self.path_minimum[node] < cutoff for node in ids.tolist()], bool)

    def limit_leaves(self, tree: Tree) -> Tree:
        """Keep the best reachable split that fits, until the leaves run out."""
        insertion_order = count()
        queue = [(0.0, next(insertion_order), 0)] if tree.is_split[0] else []
        leaf_count, rejected = 1, []
        while queue:
            node = heapq.heappop(queue)[-1]
            children = tree.get_children(np.array([node]))
            if leaf_count + len(children) - 1 > self.max_leaf_count:
                rejected.append(node)
                continue
            leaf_count += len(children) - 1
            for child in children[tree.is_split[children]].tolist():
                heapq.heappush(
                    queue, (-self.impurity_decrease[child], next(insertion_order), child)
                )
        return tree.collapse(rejected, StopReason.MAX_LEAF_NODES)
