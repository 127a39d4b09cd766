"""A tree as arrays indexed by node id, and the quantities that follow from them."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray, Segments
from dtviz.criteria import WEIGHT_TOLERANCE, avoid_zero, find_majority
from dtviz.data import Dataset, Schema
from dtviz.i18n import gettext
from dtviz.model import routing
from dtviz.model.frontier import NodeStats
from dtviz.model.params import TreeParams
from dtviz.model.routing import SplitArrays
from dtviz.model.summary import TrainingSummary, score_known_rows
from dtviz.model.topology import TreeTopology

#: A tree whose arrays would take more memory is rejected, whether built or loaded.
MAX_TREE_BYTES = 1_000_000_000


@dataclass(frozen=True, eq=False, repr=False)
class TreeStructure:
    """The immutable arrays of a `Tree`. Collapsed branches leave their ids unused.

    `training_data` is a reference that lives only in the process that fitted the tree. A pickle
    or a JSON file has `saved_summary` in its place.
    """

    schema: Schema
    params: TreeParams
    topology: TreeTopology
    splits: SplitArrays
    stats: NodeStats
    training_data: Dataset | None = None
    saved_summary: TrainingSummary | None = None

    def __post_init__(self) -> None:
        for arrays in (self.topology, self.splits, self.stats):
            arrays.set_read_only()

    def __reduce__(self) -> tuple[Any, ...]:
        detached = self.detach_data()
        return type(self), tuple(getattr(detached, field.name) for field in fields(self))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @property
    def table(self) -> Dataset:
        """The training rows. A tree that was loaded has none until `attach_data` is called."""
        if self.training_data is None:
            raise ValueError(
                gettext(
                    "This needs the training rows, which a saved tree does not hold. "
                    "Pass X and y, or call tree.attach_data(X, y)."
                )
            )
        return self.training_data

    @property
    def classes(self) -> tuple[Any, ...]:
        """The classes in their declared order. Empty in regression."""
        return self.schema.target.classes

    @property
    def depth(self) -> int:
        """The largest number of splits on a path. A tree with one node has depth 0."""
        return len(self.levels) - 1

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.ids)

    @property
    def n_leaves(self) -> int:
        """The number of leaves, empty ones included."""
        return self.n_nodes - len(self.internal_ids)

    @property
    def id_count(self) -> int:
        """The length of the arrays that are indexed by node id."""
        return len(self.topology.parent)

    @cached_property
    def levels(self) -> list[IntArray]:
        """The ids at each depth, from left to right."""
        levels = [np.array([0])]
        while len(children := self.get_children(levels[-1])):
            levels.append(children)
        return levels

    @cached_property
    def ids(self) -> IntArray:
        """The ids in use, in breadth-first order."""
        return np.concatenate(self.levels)

    @cached_property
    def internal_ids(self) -> IntArray:
        """The ids of the nodes with a split, in breadth-first order."""
        return self.ids[self.is_split[self.ids]]

    @cached_property
    def is_used(self) -> BoolArray:
        """Whether each id is in use."""
        return np.bincount(self.ids, minlength=self.id_count) > 0

    @cached_property
    def is_split(self) -> BoolArray:
        return self.splits.branch_count > 0

    @cached_property
    def next_node(self) -> IntArray:
        """Each node's first child. A leaf points to itself."""
        return np.where(self.is_split, self.topology.first_child, np.arange(self.id_count))

    @cached_property
    def subtree_leaf_counts(self) -> IntArray:
        return self.sum_subtrees(1 * ~self.is_split)

    def get_children(self, ids: IntArray) -> IntArray:
        siblings = Segments(self.splits.branch_count[ids])
        return siblings.enumerate_from(self.topology.first_child[ids])

    def sum_subtrees(self, per_node: NDArray[Any]) -> NDArray[Any]:
        """Return, for each id, the sum over that node and its descendants."""
        sums = per_node.copy()
        for level in self.levels[:0:-1]:
            np.add.at(sums, self.topology.parent[level], sums[level])
        return sums

    @cached_property
    def outputs(self) -> FloatArray:
        """Class probabilities, (n_ids, n_classes), or means. An empty leaf has its parent's."""
        value, weight = self.stats.value, self.stats.weight
        outputs = value / avoid_zero(weight)[:, None] if self.classes else value
        return outputs[np.where(weight > 0, np.arange(self.id_count), self.topology.parent)]

    @cached_property
    def predictions(self) -> IntArray | FloatArray:
        """Each node's class code or mean."""
        return self.reduce_outputs(self.outputs.T)

    def reduce_outputs(self, outputs: FloatArray) -> IntArray | FloatArray:
        """Convert outputs, shape (n_classes or 1, n_rows), to class codes or numbers."""
        return find_majority(outputs) if self.classes else outputs[0]

    def decode_predictions(self, predictions: IntArray | FloatArray) -> NDArray[Any]:
        """Convert class codes to the user's labels. Numbers are returned unchanged."""
        return self.schema.target.labels.take(predictions) if self.classes else predictions

    @cached_property
    def impurity_decreases(self) -> FloatArray:
        """How much each node's split lowers the tree's impurity, with the root weighing 1."""
        weight = self.stats.weight / self.stats.weight[0]
        cost, children = weight * self.stats.impurity, self.ids[1:]
        child_cost = np.bincount(self.topology.parent[children], cost[children], self.id_count)
        decrease = cost - child_cost
        tolerance = weight * self.params.criterion.get_tolerance(self.stats.impurity)
        is_nonzero = decrease > tolerance
        if self.params.criterion.is_custom:  # one that is not concave can raise the impurity
            is_nonzero |= decrease < -tolerance
        return np.where(self.is_split & self.is_used & is_nonzero, decrease, 0)

    @property
    def importances(self) -> FloatArray:
        """Each column's fraction of the total impurity decrease."""
        is_linear, decreases = self.splits.split_type == routing.LINEAR, self.impurity_decreases
        column_count = len(self.schema.columns)
        totals = np.bincount(self.splits.feature_index, decreases * ~is_linear, column_count)
        if is_linear.any():  # shared in proportion to each term's standard deviation
            scales = (
                np.abs(self.splits.coefficients[is_linear]) * self.training_summary.feature_scales
            )
            totals += decreases[is_linear] @ (
                scales / avoid_zero(scales.sum(axis=1, keepdims=True))
            )
        return totals / avoid_zero(totals.sum(keepdims=True))

    @property
    def class_sizes(self) -> IntArray:
        """The number of training rows of each class."""
        dataset = self.training_data
        return self.training_summary.class_sizes if dataset is None else dataset.class_sizes

    @cached_property
    def training_summary(self) -> TrainingSummary:
        """Aggregates of the training rows, available without them."""
        if self.saved_summary:
            return self.saved_summary
        decreases = np.maximum(self.impurity_decreases, 0)
        gains = decreases * self.stats.weight[0] / avoid_zero(self.stats.weight)
        missing_row_counts, scales = np.zeros(self.id_count), np.zeros(len(self.schema.columns))
        if (dataset := self.training_data) is None:  # converted from another library's tree
            class_sizes = np.ceil(self.stats.value[0, : len(self.classes)]).astype(int)
        else:
            class_sizes = dataset.class_sizes if self.classes else np.zeros(0, int)
            if len(used := self.splits.coefficients.any(axis=0).nonzero()[0]):
                scales[used] = pd.DataFrame(dataset.values[used].T).std(ddof=0).fillna(0)
            if np.isnan(dataset.values.max()):
                for ids, level_gains, counts in score_known_rows(
                    dataset, self.splits, self.topology, self.params.criterion
                ):
                    gains[ids] = np.where(counts > 0, level_gains, gains[ids])
                    missing_row_counts[ids] = counts
        return TrainingSummary(class_sizes, scales, gains, missing_row_counts)

    def detach_data(self) -> Self:
        """Return this tree without its rows, and without anything unused that may describe one.

        An untested column may have a category for each row, and a collapsed branch a leaf for each.
        """
        is_univariate = self.splits.split_type[self.internal_ids] != routing.LINEAR
        tested = set(self.splits.feature_index[self.internal_ids[is_univariate]].tolist())
        columns = tuple(
            column if index in tested else replace(column, categories=())
            for index, column in enumerate(self.schema.columns)
        )
        schema = replace(self.schema, columns=columns)
        is_used = self.is_used[: self.ids.max() + 1]
        is_internal = is_used & self.is_split[: len(is_used)]
        topology = self.topology.mask_records(is_used)
        topology.first_child[~is_internal] = 0
        splits = self.splits.mask_records(is_internal).remove_splits(~is_internal)
        branch_codes = splits.branch_codes[:, : schema.category_counts.max()].copy()
        summary = self.training_summary
        return replace(
            self,
            schema=schema,
            topology=topology,
            splits=replace(splits, branch_codes=branch_codes),
            stats=self.stats.mask_records(is_used),
            training_data=None,
            saved_summary=replace(
                summary,
                gains=summary.gains[: len(is_used)] * is_internal,
                missing_row_counts=summary.missing_row_counts[: len(is_used)] * is_internal,
            ),
        )

    def renumber_nodes(self) -> Self:
        """Return this tree with consecutive ids in breadth-first order."""
        new_id = np.zeros(self.id_count, np.intp)
        new_id[self.ids] = np.arange(self.n_nodes)
        topology = self.topology.select_records(self.ids)
        parent, first_child = new_id[topology.parent], new_id[topology.first_child]
        return replace(
            self,
            topology=replace(topology, parent=parent, first_child=first_child),
            splits=self.splits.select_records(self.ids),
            stats=self.stats.select_records(self.ids),
            saved_summary=None,
        )

    def assign_absent_categories(self) -> Self:
        """Send each category that a subset split does not list down its heavier branch."""
        nodes = (self.splits.split_type == routing.SUBSET).nonzero()[0]
        if not len(nodes):
            return self
        first, weight = self.topology.first_child[nodes], self.stats.weight
        is_second_heavier = weight[first + 1] > weight[first] * (1 + WEIGHT_TOLERANCE)
        codes = self.splits.branch_codes.copy()
        category_counts = self.schema.category_counts[self.splits.feature_index[nodes], None]
        is_absent = (codes[nodes] == 0) & (np.arange(codes.shape[1]) < category_counts)
        codes[nodes] += is_absent * (1 + is_second_heavier[:, None].astype(np.int8))
        return replace(self, splits=replace(self.splits, branch_codes=codes))


def estimate_tree_bytes(node_count: int, class_count: int, branch_code_width: int) -> int:
    return node_count * (100 + 8 * class_count + branch_code_width)
