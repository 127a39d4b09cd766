"""The arguments of the public functions: a column and labels, or a node of a tree."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtviz.criteria import find_majority
from dtviz.data import Dataset
from dtviz.explain.labels import describe_absent_categories
from dtviz.explain.working import Block, Paragraph
from dtviz.i18n import gettext
from dtviz.metrics import create_column_split
from dtviz.model import Node, NodeSamples, Split, SubsetSplit, Tree, TreeParams
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.model.split import split_on
from dtviz.model.tree import get_tree
from dtviz.pruning import PruningResult
from dtviz.rendering.formatting import format_list
from dtviz.training import SplitEvaluation, evaluate_split, find_best_split


class SplitContext(NamedTuple):
    """The rows to split, the parameters that score them, and their node if they have one."""

    samples: NodeSamples
    params: TreeParams
    node: Node | None = None

    @classmethod
    def from_node(cls, node: Node, criterion: Any = None) -> SplitContext:
        params = resolve_params(node, criterion)
        if node.tree.training_data is None:
            raise ValueError(
                gettext(
                    "This needs the training rows, which a saved tree does not hold. "
                    "Pass tree.attach_data(X, y), or one of its nodes."
                )
            )
        return cls(node.samples, params, node)

    def evaluate_split(self, split: Split) -> SplitEvaluation:
        return evaluate_split(self.samples, split, self.params.criterion)

    def create_absence_note(self, evaluation: SplitEvaluation) -> list[Block]:
        """Name the categories that could reach a subset split, but have no row in it."""
        split = evaluation.split
        if not isinstance(split, SubsetSplit):
            return []
        codes = set(range(len(split.column.categories)))
        for parent, child in pairwise(self.node.path if self.node else []):
            if isinstance(parent.split, SubsetSplit) and parent.feature == split.feature:
                codes &= set((parent.split.first, parent.split.second)[child.branch])
        # A manual split may list an absent category in its lighter branch.
        codes -= set(split.first if find_majority(evaluation.branches.weight) else split.second)
        codes -= set(np.unique(self.samples.get_column(split.feature_index)).tolist())
        absent = [split.column.categories[code] for code in sorted(codes)]
        return [Paragraph(describe_absent_categories(absent), style="note")] if absent else []


def is_tree_like(argument: Any) -> bool:
    """Return whether `argument` is a node, or an object that stands for a root."""
    return isinstance(argument, Node | Tree | PruningResult) or hasattr(type(argument), "fit")


def get_node(source: Any, id: int | None = None, X: Any = None, y: Any = None) -> Node:
    """Return node `id` of a tree-like `source`; by default `source` itself, or its root."""
    tree = get_tree(source, X, y)
    if id is None and isinstance(source, Node):
        return source if source.tree is tree else tree.node(source.id)
    return tree.node(0 if id is None else id)


def resolve_params(node: Node, criterion: Any) -> TreeParams:
    """Return the parameters of a non-empty node's tree, with `criterion` unless it is None."""
    if node.is_empty:
        message = gettext(
            "No training row reaches node {id}, so there is nothing to calculate. "
            "explain.leaf(node) says what it predicts."
        )
        raise ValueError(message.format(id=node.id))
    if criterion is None:
        return node.tree.params
    criterion = resolve_criterion(criterion)
    if criterion.is_regression == node.tree.params.criterion.is_regression:
        return replace(node.tree.params, criterion=criterion)
    if criterion.is_regression:
        message = gettext("This tree predicts classes, so it has no {impurity}. Use explain.node.")
    else:
        message = gettext("This tree predicts numbers, so it has no {impurity}. Use explain.node.")
    raise ValueError(message.format(impurity=gettext(criterion.impurity_label)))


def resolve_split(
    x: Any, y: Any, criterion: Any, threshold: Any, subset: Any
) -> tuple[SplitContext, Split]:
    """Resolve a column and its labels; or a node and a feature name, a `Split` or None."""
    if not is_tree_like(x):
        params = TreeParams(resolve_criterion("entropy" if criterion is None else criterion))
        samples, split = create_column_split(
            x, y, threshold, subset, params.criterion.is_regression
        )
        return SplitContext(samples, params), split
    node = get_node(x)
    context, schema = SplitContext.from_node(node, criterion), node.tree.schema
    if isinstance(y, Split):
        return context, y
    name = _get_feature_name(node, y)
    if threshold is None and subset is None:
        if node.split and name == node.feature:
            return context, node.split
        if best := find_best_split(context.samples, schema.get_index(name), context.params):
            return context, best
    return context, split_on(schema, name, threshold, subset)


def resolve_feature(x: Any, y: Any, criterion: Any, default: str) -> tuple[SplitContext, int]:
    """Resolve a column and its labels, or a node and a feature name. Return the feature's index."""
    if is_tree_like(x):
        node = get_node(x)
        context = SplitContext.from_node(node, criterion)
        return context, node.tree.schema.get_index(_get_feature_name(node, y))
    params = TreeParams(resolve_criterion(default if criterion is None else criterion))
    dataset = Dataset.from_column(x, y, params.criterion.is_regression)
    return SplitContext(NodeSamples.create_root(dataset), params), 0


def _get_feature_name(node: Node, name: Any) -> Any:
    name = node.feature if name is None else name
    if name is None or not pd.api.types.is_hashable(name):
        message = gettext("After the node, pass the name of a column: one of {names}.")
        raise ValueError(message.format(names=format_list(node.tree.schema.names)))
    return name
