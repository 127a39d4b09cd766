"""The edits of an immutable tree. Each returns a new tree."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from dtviz.criteria import GINI
from dtviz.data import Dataset
from dtviz.data.unlabeled import separate_unlabeled
from dtviz.i18n import gettext
from dtviz.model.frontier import Frontier, NodeEntries, NodeStats
from dtviz.model.node import Node
from dtviz.model.params import J48Params
from dtviz.model.routing import SplitArrays
from dtviz.model.split import Split
from dtviz.model.stopping import StopReason, check_before_search
from dtviz.model.structure import TreeStructure
from dtviz.model.topology import TreeTopology
from dtviz.model.traversal import visit_leaves
from dtviz.rendering.formatting import format_list


def collapse_nodes[T: TreeStructure](tree: T, nodes: Iterable[int] | int, reason: StopReason) -> T:
    is_iterator = isinstance(nodes, Iterable) and not isinstance(nodes, np.ndarray)
    ids = np.atleast_1d(list(nodes) if is_iterator else nodes)  # type: ignore[arg-type]
    if ids.size and not (ids.dtype.kind in "iu" and 0 <= ids.min() <= ids.max() < tree.id_count):
        message = gettext("Pass the ids of nodes, not {nodes!r}. This tree's are {ids}.")
        raise ValueError(message.format(nodes=nodes, ids=format_list(tree.ids.tolist())))
    ids = ids.astype(np.intp)
    ids = ids[tree.is_split[ids]]
    stop_reason = tree.topology.stop_reason.copy()
    stop_reason[ids] = reason
    topology = replace(tree.topology, stop_reason=stop_reason)
    return replace(tree, topology=topology, splits=tree.splits.remove_splits(ids))


def split_leaf[T: TreeStructure](tree: T, leaf: Node, split: Split) -> T:
    if not leaf.is_leaf or leaf.is_empty:
        message = gettext("Node {id} cannot be split. Choose a leaf that holds some rows.")
        raise ValueError(message.format(id=leaf.id))
    if not isinstance(split, Split):
        raise TypeError(
            gettext("Create the split with dtviz.model.split.split_on(tree.table, column).")
        )
    new_split = split.to_arrays()
    children = leaf.samples.frontier.apply_splits(new_split)
    if not children.shares.any():
        message = gettext("No row at node {id} has a value for {feature}.")
        raise ValueError(message.format(id=leaf.id, feature=split.feature_text))

    params, count, depth = tree.params, children.node_count, leaf.depth + 1
    if params.max_depth is not None and depth > params.max_depth:
        params = replace(params, max_depth=None)  # the user has overridden it
    stats = children.compute_stats(params.criterion)
    leaves = TreeTopology.create_leaves(
        np.full(count, leaf.id), np.full(count, depth), children.shares
    )
    leaves.stop_reason[:] = check_before_search(stats, depth, params)
    topology = TreeTopology.concatenate_records([tree.topology, leaves])
    topology.first_child[leaf.id] = tree.id_count
    topology.stop_reason[leaf.id] = StopReason.NOT_STOPPED

    splits = [tree.splits, SplitArrays.create_leaves(count), new_split]
    order = np.arange(tree.id_count + count)
    order[leaf.id] = tree.id_count + count  # the index of new_split
    return replace(
        tree,
        topology=topology,
        splits=SplitArrays.concatenate_records(splits).select_records(order),
        stats=NodeStats.concatenate_records([tree.stats, stats]),
        saved_summary=None,
    ).assign_absent_categories()


def attach_data[T: TreeStructure](tree: T, X: Any, y: Any, sample_weight: Any) -> T:
    if isinstance(tree.params, J48Params) and y is not None:
        dataset = separate_unlabeled(y, lambda labels: Dataset.from_schema(tree.schema, X, labels))
    else:
        dataset = Dataset.from_schema(tree.schema, X, y)
    if sample_weight is not None:
        dataset = dataset.multiply_weights(sample_weight)
    if tree.params.class_weights:
        dataset = dataset.multiply_weights(np.take(tree.params.class_weights, dataset.y))
    if not _reproduces_leaves(tree, dataset):
        raise ValueError(
            gettext(
                "X and y do not give the counts in this tree's leaves. Pass the rows that it was "
                "fitted on. If it had a sample_weight, call tree.attach_data(X, y, sample_weight)."
            )
        )
    return replace(tree, schema=dataset.schema, training_data=dataset)


def _reproduces_leaves(tree: TreeStructure, dataset: Dataset) -> bool:
    if tree.classes and dataset.y.min() < 0:
        return False
    rows = Frontier.create_root(dataset).rows
    visits = visit_leaves(tree, dataset.values.take(rows, axis=1))
    entries = NodeEntries(dataset, rows[visits.rows], visits.fractions, visits.nodes, tree.id_count)
    # Any criterion gives the same counts, and a custom one may be unavailable.
    actual, expected = entries.compute_stats(GINI), tree.stats
    leaves = tree.ids[~tree.is_split[tree.ids]]
    tolerance = 1e-9 * (expected.weight[0] if tree.classes else expected.impurity[0] ** 0.5)
    return np.allclose(actual.weight[leaves], expected.weight[leaves], 1e-6, 0) and np.allclose(
        actual.value[leaves], expected.value[leaves], 1e-6, tolerance
    )
