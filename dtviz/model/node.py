"""One node (结点) of a tree, in the user's own names and values."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from dtviz.criteria import is_majority
from dtviz.i18n import ngettext
from dtviz.model.routing import SUBSET
from dtviz.model.samples import NodeSamples
from dtviz.model.split import LinearSplit, Split, SubsetSplit, ThresholdSplit, unpack_split
from dtviz.model.stopping import StopReason
from dtviz.model.structure import TreeStructure
from dtviz.rendering.formatting import format_significant, format_value, format_weight


@dataclass(frozen=True, repr=False)
class Node[TreeType: TreeStructure = Any]:
    """A view of one node of a tree.

    Parameters
    ----------
    tree : Tree
        The tree that the node belongs to.
    id : int
        The node's id, which stays the same when the tree is cut, pruned or extended.

    Examples
    --------
    >>> import dtviz
    >>> root = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("abb")).tree_.root
    >>> root.feature, root.threshold, root.children[">"].counts
    ('x', 1.5, {'a': 0.0, 'b': 2.0})
    """

    tree: TreeType
    id: int

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.tree, self.id)  # without the cached samples

    @cached_property
    def split(self) -> Split | None:
        """The node's test, or None in a leaf."""
        if self.is_leaf:
            return None
        split = unpack_split(self.tree.splits, self.id, self.tree.schema.columns)
        return self._drop_unreachable(split) if isinstance(split, SubsetSplit) else split

    def _drop_unreachable(self, split: SubsetSplit) -> SubsetSplit:
        """Omit the categories that an ancestor sends down another branch."""
        splits = self.tree.splits
        is_reachable = np.ones(splits.branch_codes.shape[1], bool)
        for parent, child in pairwise(self.path):
            is_same_feature = splits.feature_index[parent.id] == split.feature_index
            if is_same_feature and splits.split_type[parent.id] == SUBSET:
                is_reachable &= splits.branch_codes[parent.id] == 1 + child.branch
        first, second = (
            tuple(code for code in codes if is_reachable[code]) or codes
            for codes in (split.first, split.second)
        )
        return replace(split, first=first, second=second)

    @property
    def is_leaf(self) -> bool:
        """Whether the node has no split."""
        return not self.tree.is_split[self.id]

    @property
    def feature(self) -> Hashable | None:
        """The name of the column that is tested, or None in a leaf."""
        return None if self.split is None else self.split.feature

    @property
    def threshold(self) -> Any:
        """The number, date or ordered category that the feature is compared with, or None."""
        if isinstance(self.split, ThresholdSplit):
            return self.split.column.decode_value(self.split.threshold)
        return self.split.threshold if isinstance(self.split, LinearSplit) else None

    @property
    def children(self) -> dict[Any, Node[TreeType]]:
        """The children in branch order, keyed by value, by "<=" and ">", or by tuple of values."""
        keys = () if self.split is None else self.split.keys
        first = int(self.tree.topology.first_child[self.id])
        return {key: Node(self.tree, first + branch) for branch, key in enumerate(keys)}

    @property
    def parent(self) -> Node[TreeType] | None:
        """The parent, or None at the root."""
        return Node(self.tree, int(self.tree.topology.parent[self.id])) if self.id else None

    @property
    def branch(self) -> int:
        """The index of the parent's branch that leads here."""
        topology = self.tree.topology
        return int(self.id - topology.first_child[topology.parent[self.id]]) if self.id else 0

    @property
    def depth(self) -> int:
        """The number of splits above the node."""
        return int(self.tree.topology.depth[self.id])

    @property
    def path(self) -> list[Node[TreeType]]:
        """The nodes from the root down to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    @property
    def condition(self) -> str:
        """The condition that leads here from the parent, such as `texture = clear`."""
        parent = self.parent
        return parent.split.format_condition(self.branch) if parent and parent.split else ""

    @property
    def share(self) -> float:
        """The fraction of a row that comes here when the parent's feature is missing."""
        return float(self.tree.topology.share[self.id])

    @property
    def n_rows(self) -> float:
        """The number of training rows. Missing values make it fractional."""
        return float(self.tree.stats.row_count[self.id])

    @property
    def weight(self) -> float:
        """The rows' total weight: `n_rows`, unless there are class or sample weights."""
        return float(self.tree.stats.weight[self.id])

    @property
    def is_empty(self) -> bool:
        """Whether no training row reaches the node."""
        return self.weight == 0

    @property
    def counts(self) -> dict[Any, float]:
        """Each class's weight. Empty in regression."""
        return dict(zip(self.tree.classes, self.tree.stats.value[self.id].tolist(), strict=False))

    @property
    def impurity(self) -> float:
        """The impurity under the tree's criterion; in regression, the variance."""
        return float(self.tree.stats.impurity[self.id])

    @cached_property
    def samples(self) -> NodeSamples:
        """The training rows that reach the node."""
        samples = NodeSamples.create_root(self.tree.table)
        for parent, child in pairwise(self.path):
            assert parent.split is not None
            samples = samples.apply_split(parent.split)[child.branch]
        return samples

    @property
    def prediction(self) -> Any:
        """The majority class or the mean target. An empty leaf takes its parent's."""
        prediction = self.tree.predictions[self.id]
        return self.tree.classes[prediction] if self.tree.classes else float(prediction)

    @property
    def prediction_text(self) -> str:
        """The prediction as it is printed. A mean gets enough digits to distinguish leaves."""
        if self.tree.classes:
            return format_value(self.prediction)
        deviation = float(self.tree.stats.impurity[0]) ** 0.5 or abs(self.prediction)
        magnitude = abs(self.prediction) / deviation if deviation else 0
        return format_significant(self.prediction, min(3 + len(f"{magnitude:.0f}"), 15))

    @property
    def probabilities(self) -> dict[Any, float]:
        """Each class's probability. Empty in regression."""
        return dict(zip(self.tree.classes, self.tree.outputs[self.id].tolist(), strict=False))

    @property
    def tied(self) -> tuple[Any, ...]:
        """The classes that tie for the majority, or () if there is no tie."""
        pairs = zip(self.tree.classes, is_majority(self.tree.outputs[self.id]), strict=False)
        classes = tuple(label for label, is_tied in pairs if is_tied)
        return classes if len(classes) > 1 else ()

    @property
    def stop(self) -> StopReason:
        """Why the node is a leaf."""
        return StopReason(self.tree.topology.stop_reason[self.id])

    def __repr__(self) -> str:
        if self.split:
            template = ngettext(
                "<Node {id}: tests {text}, {count} row>",
                "<Node {id}: tests {text}, {count} rows>",
                self.n_rows,
            )
        else:
            template = ngettext(
                "<Node {id}: predicts {text}, {count} row>",
                "<Node {id}: predicts {text}, {count} rows>",
                self.n_rows,
            )
        text = self.split or self.prediction_text
        return template.format(id=self.id, text=text, count=format_weight(self.n_rows))
