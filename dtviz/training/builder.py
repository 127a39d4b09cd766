"""Building a tree one level at a time. `dtviz.textbook` does the same one node at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import BLOCK_SIZE, BoolArray, IntArray, warm_up_allocator
from dtviz.data import Dataset
from dtviz.i18n import gettext
from dtviz.model import StopReason, Tree, TreeParams, stopping
from dtviz.model.frontier import ChildEntries, Frontier, NodeStats
from dtviz.model.routing import SplitArrays
from dtviz.model.structure import MAX_TREE_BYTES, estimate_tree_bytes
from dtviz.model.topology import TreeTopology
from dtviz.training.best_first import LeafBudget
from dtviz.training.splitter import BestSplits, BestSplitter, Splitter

#: Called at each level with the node count and the fraction of the rows that have reached a leaf.
type ProgressCallback = Callable[[int, float], None]


def build_tree(
    dataset: Dataset,
    params: TreeParams,
    splitter: Splitter | None = None,
    progress: ProgressCallback | None = None,
) -> Tree:
    """Split every node that can be split. The default splitter is `BestSplitter`."""
    initial = Tree.create_root(dataset, params)
    if initial.root.stop:
        return initial

    warm_up_allocator()
    root, builder = Frontier.create_root(dataset), TreeBuilder(initial)
    pending = [(root, builder.root, splitter or BestSplitter.from_frontier(root, params))]
    while pending:
        if progress:
            pending_rows = sum(nodes.stats.row_count.sum() for _, nodes, _ in pending)
            progress(builder.node_count, 1 - pending_rows / len(root.rows))
        frontier, nodes, splitter = pending.pop()
        splits = builder.add_splits(nodes, frontier, splitter.find_splits(frontier, nodes.stats))
        children = frontier.apply_splits(splits)
        child_nodes, needs_search = builder.add_children(nodes, children)
        for batch in _make_batches(children, needs_search):
            update = children.create_frontier(batch)
            next_nodes = child_nodes.select_nodes(update.nodes)
            pending.append((update.frontier, next_nodes, splitter.follow_update(update)))
    return builder.to_tree()


def _make_batches(children: ChildEntries, needs_search: BoolArray) -> list[BoolArray]:
    """Return the nodes to search, in two halves if they would not fit in the CPU cache."""
    if len(children.rows) <= 2 * BLOCK_SIZE:
        return [needs_search] if np.count_nonzero(needs_search) else []
    entry_counts = children.sum_by_node(None) * needs_search
    is_first_half = entry_counts.cumsum() - entry_counts / 2 < entry_counts.sum() / 2
    halves = (needs_search & is_first_half, needs_search & ~is_first_half)
    return [half for half in halves if np.any(half)]


class NodeBatch(NamedTuple):
    """Nodes of one depth."""

    ids: IntArray
    depth: int
    stats: NodeStats

    def select_nodes(self, indices: IntArray) -> NodeBatch:
        return NodeBatch(self.ids.take(indices), self.depth, self.stats.select_records(indices))


class TreeBuilder:
    """Records the nodes and splits of `build_tree`. Nodes are numbered in order of creation."""

    def __init__(self, initial: Tree) -> None:
        self.dataset, self.schema, self.params = initial.table, initial.schema, initial.params
        self.root = NodeBatch(np.array([0]), 0, initial.stats)
        self.node_count = 1
        self._batches = [self.root]
        self._searches: list[
            tuple[IntArray, IntArray, SplitArrays]
        ] = []  # ids, stop reasons, splits
        self._budget = LeafBudget(self.schema, self.params) if self.params.max_leaf_nodes else None

    def add_splits(self, nodes: NodeBatch, frontier: Frontier, best: BestSplits) -> SplitArrays:
        """Record the splits that pass the stopping conditions, and return them."""
        splits, gain = best
        decrease = np.maximum(gain, 0.0) * nodes.stats.weight / self.root.stats.weight
        reasons = stopping.check_after_search(frontier, gain, decrease, self.params)
        if self._budget:
            accepted = (reasons == 0).nonzero()[0]
            is_unreachable = self._budget.add_splits(nodes.ids[accepted], decrease[accepted])
            reasons[accepted[is_unreachable]] = StopReason.MAX_LEAF_NODES
        if np.count_nonzero(reasons):
            splits = splits.remove_splits(reasons > 0)
        self._check_memory_limit(self.node_count + int(splits.branch_count.sum()), splits)
        self._searches.append((nodes.ids, reasons, splits))
        return splits

    def add_children(
        self, parents: NodeBatch, children: ChildEntries
    ) -> tuple[NodeBatch, BoolArray]:
        """Record the new children. Returns them, and which of them need a search."""
        ids = np.arange(self.node_count, self.node_count + children.node_count)
        self.node_count += children.node_count
        nodes = NodeBatch(ids, parents.depth + 1, children.compute_stats(self.params.criterion))
        self._batches.append(nodes)
        if self._budget:
            self._budget.add_children(children.siblings.repeat_values(parents.ids), ids)
        return nodes, stopping.needs_search(nodes.stats, nodes.depth, self.params)

    def to_tree(self) -> Tree:
        id_parts, reason_parts, split_parts = zip(*self._searches, strict=True)
        searched_ids = np.concatenate(id_parts)
        splits = SplitArrays.concatenate_records([*split_parts, SplitArrays.create_leaves(1)])
        child_counts = splits.branch_count[:-1]
        parent = np.append(0, searched_ids.repeat(child_counts))
        depth = np.repeat([b.depth for b in self._batches], [len(b.ids) for b in self._batches])
        stats = NodeStats.concatenate_records([batch.stats for batch in self._batches])

        topology = TreeTopology.create_leaves(parent, depth, stats.weight / stats.weight[parent])
        first_child = 1 + child_counts.cumsum() - child_counts
        topology.first_child[searched_ids] = first_child * (child_counts > 0)
        topology.stop_reason[:] = stopping.check_before_search(stats, depth, self.params)
        topology.stop_reason[searched_ids] = np.concatenate(reason_parts)
        split_index = np.full(self.node_count, len(searched_ids))  # the last record is a leaf
        split_index[searched_ids] = np.arange(len(searched_ids))
        splits = splits.normalize_thresholds().select_records(split_index)
        tree = Tree(self.schema, self.params, topology, splits, stats, self.dataset)
        if self._budget:
            tree = self._budget.limit_leaves(tree)
        return tree.renumber_nodes().assign_absent_categories()

    def _check_memory_limit(self, node_count: int, splits: SplitArrays) -> None:
        class_count, code_width = len(self.schema.target.classes), splits.branch_codes.shape[1]
        if estimate_tree_bytes(node_count, class_count, code_width) <= MAX_TREE_BYTES:
            return
        widest = max(self.schema.columns, key=lambda column: len(column.categories))
        if widest.categories:
            message = gettext(
                "Tree size exceeds the 1 GB limit (node_count={node_count:,}). Set max_depth or "
                "min_samples_leaf, or leave out column {name!r}, which has {count:,} categories."
            )
        else:
            message = gettext(
                "Tree size exceeds the 1 GB limit (node_count={node_count:,}). "
                "Set max_depth or min_samples_leaf."
            )
        raise ValueError(
            message.format(node_count=node_count, name=widest.name, count=len(widest.categories))
        )
