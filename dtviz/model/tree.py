"""A fitted decision tree (决策树)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtviz.data import Dataset, ValidationSet
from dtviz.data.target import validate_weights
from dtviz.i18n import gettext, ngettext
from dtviz.model import editing, traversal
from dtviz.model.frontier import Frontier
from dtviz.model.node import Node
from dtviz.model.outline import format_outline_line
from dtviz.model.params import TreeParams
from dtviz.model.routing import SplitArrays
from dtviz.model.rules import RuleSet, extract_rules
from dtviz.model.split import Split
from dtviz.model.stopping import StopReason, check_before_search
from dtviz.model.structure import TreeStructure
from dtviz.model.topology import TreeTopology
from dtviz.rendering.formatting import format_list
lazy from dtviz.model.serialization import decode_tree, encode_tree


class Tree(TreeStructure):
    """An immutable decision tree, as a fitted model has in `tree_`.

    Each edit returns a new tree, in which the remaining nodes keep their ids. Iteration gives each
    node before its subtree. A pickle of a tree holds no training row.

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aba")).tree_
    >>> tree.depth, tree.n_leaves, [node.id for node in tree]
    (2, 3, [0, 1, 2, 3, 4])
    """

    @classmethod
    def create_root(cls, dataset: Dataset, params: TreeParams) -> Tree:
        """Return a tree of one node that holds the whole dataset."""
        stats = Frontier.create_root(dataset).compute_stats(params.criterion)
        topology = TreeTopology.create_root()
        topology.stop_reason[:] = check_before_search(stats, 0, params)
        return cls(dataset.schema, params, topology, SplitArrays.create_leaves(1), stats, dataset)

    @property
    def root(self) -> Node[Tree]:
        """The root node, whose id is 0."""
        return Node(self, 0)

    @property
    def leaves(self) -> list[Node[Tree]]:
        """The leaves, from left to right."""
        return [node for node in self if node.is_leaf]

    def node(self, id: int) -> Node[Tree]:
        """Return a node by its id.

        Parameters
        ----------
        id : int
            As a picture prints it, after `#`.

        Returns
        -------
        Node

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_.node(2)
        <Node 2: predicts b, 1 row>
        """
        if not (isinstance(id, int | np.integer) and 0 <= id < self.id_count and self.is_used[id]):
            message = gettext("This tree has no node {id!r}. Its nodes are {ids}.")
            raise ValueError(message.format(id=id, ids=format_list(self.ids.tolist())))
        return Node(self, int(id))

    def __iter__(self) -> Iterator[Node[Tree]]:
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children.values())

    def __repr__(self) -> str:
        return ngettext(
            "<Tree of depth {depth} with {count:,} leaf>",
            "<Tree of depth {depth} with {count:,} leaves>",
            self.n_leaves,
        ).format(depth=self.depth, count=self.n_leaves)

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each row's class or number.

        Parameters
        ----------
        X : table or one row
            Columns are matched by name. A dict or a Series stands for one row.

        Returns
        -------
        ndarray, shape (n_rows,)

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_.predict({"x": 5}).tolist()
        ['b']
        """
        values = self.schema.encode_features(X)
        return self.decode_predictions(traversal.compute_predictions(self, values))

    def predict_proba(self, X: Any) -> pd.DataFrame:
        """Predict each row's class probabilities.

        Parameters
        ----------
        X : table or one row

        Returns
        -------
        DataFrame
            A column for each class, in the order of `classes`.

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_.predict_proba({"x": None})
             a    b
        0  0.5  0.5
        """
        if not self.classes:
            raise ValueError(gettext("A regression tree has no class probabilities. Use predict."))
        probabilities = traversal.compute_outputs(self, self.schema.encode_features(X))
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(probabilities, index=index, columns=self.schema.target.labels)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on some rows; in regression, R².

        Parameters
        ----------
        X : table
        y : column
        sample_weight : column, optional

        Returns
        -------
        float

        Examples
        --------
        >>> import dtviz
        >>> tree = dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_
        >>> tree.score({"x": [0, 5]}, ["a", "a"])
        0.5
        """
        return self.score_encoded(self.schema.encode_labeled(X, y), sample_weight)

    def score_encoded(self, rows: ValidationSet, sample_weight: Any = None) -> float:
        if sample_weight is not None:
            rows = replace(rows, weights=validate_weights(sample_weight, len(rows)))
        row_scores = rows.score_rows(traversal.compute_predictions(self, rows.values))
        return float(rows.normalize_score(row_scores.sum()))

    def rules(self) -> RuleSet:
        """Return one IF-THEN rule for each leaf.

        Returns
        -------
        RuleSet
            A tuple of `DecisionRule`.

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_.rules()
        IF x ≤ 1.5 THEN y = a
        IF x > 1.5 THEN y = b
        """
        return extract_rules(self)

    def to_text(self) -> str:
        """Return the tree as an indented outline, which `print(tree)` shows too.

        Returns
        -------
        str

        Examples
        --------
        >>> import dtviz
        >>> print(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_.to_text())
        x ≤ 1.5 → a  (a: 1)
        x > 1.5 → b  (b: 1)
        """
        return "\n".join(format_outline_line(node) for node in self if node.id or node.is_leaf)

    __str__ = to_text

    def to_json(self) -> str:
        """Serialize the tree, without any training row.

        Returns
        -------
        str
            JSON with a `format_version`, which every later release reads.

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_.to_json()[:43]
        '{"format":"dtviz-tree","format_version":1,"'
        """
        return encode_tree(self)

    @classmethod
    def from_json(cls, text: str | bytes) -> Tree:
        """Load a tree that `to_json` wrote.

        Parameters
        ----------
        text : str or bytes
            A damaged document, or one from a newer release, raises ValueError.

        Returns
        -------
        Tree
            It predicts, prints its rules and draws. See `attach_data` for what needs rows.

        Examples
        --------
        >>> import dtviz
        >>> text = dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).tree_.to_json()
        >>> Tree.from_json(text).predict({"x": 0}).tolist()
        ['a']
        """
        return decode_tree(text, cls)

    def attach_data(self, X: Any, y: Any, sample_weight: Any = None) -> Tree:
        """Give a loaded tree its training rows, for charts, worked solutions and `split_leaf`.

        Parameters
        ----------
        X, y, sample_weight
            The arguments that `fit` was called with. Other rows raise ValueError.

        Returns
        -------
        Tree

        Examples
        --------
        >>> import dtviz
        >>> X, y = {"x": [1, 2]}, ["a", "b"]
        >>> loaded = Tree.from_json(dtviz.CARTClassifier().fit(X, y).tree_.to_json())
        >>> len(loaded.attach_data(X, y).table)
        2
        """
        return editing.attach_data(self, X, y, sample_weight)

    def collapse(self, nodes: Iterable[int] | int, reason: StopReason = StopReason.PRUNED) -> Tree:
        """Return the tree with some nodes made leaves.

        Parameters
        ----------
        nodes : int or iterable of int
            Node ids.
        reason : StopReason, optional
            What the new leaves report as `stop`.

        Returns
        -------
        Tree

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aba")).tree_.collapse([2]).n_leaves
        2
        """
        return editing.collapse_nodes(self, nodes, reason)

    def cut(self, depth: int) -> Tree:
        """Return the tree that `max_depth=depth` would give, without refitting.

        Parameters
        ----------
        depth : int
            The root is at depth 0.

        Returns
        -------
        Tree

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aba")).tree_.cut(1).n_leaves
        2
        """
        if not isinstance(depth, int | np.integer) or depth < 0:
            message = gettext("depth must be an integer from 0 up, not {depth!r}.")
            raise ValueError(message.format(depth=depth))
        if depth >= self.depth:
            return self
        shallow = self.collapse(self.levels[depth], StopReason.MAX_DEPTH)
        return replace(shallow, params=replace(self.params, max_depth=int(depth)))

    def split_leaf(self, id: int, split: Split) -> Tree:
        """Return the tree with one more split. The children get new ids.

        Parameters
        ----------
        id : int
            A leaf that holds training rows.
        split : Split
            From `dtviz.model.split.split_on` or `dtviz.oblique.linear_split`.

        Returns
        -------
        Tree

        Examples
        --------
        >>> import dtviz
        >>> from dtviz.model.split import split_on
        >>> tree = dtviz.CARTClassifier(max_depth=0).fit({"x": [1, 2]}, ["a", "b"]).tree_
        >>> tree.split_leaf(0, split_on(tree.table, "x", threshold=1)).n_leaves
        2
        """
        return editing.split_leaf(self, self.node(id), split)


def find_tree(model: Any) -> Tree | None:
    """Return `model` if it is a tree, or the tree of a fitted model, node or pruning result."""
    candidates = (model, getattr(model, "tree_", None), getattr(model, "tree", None))
    return next((tree for tree in candidates if isinstance(tree, Tree)), None)


def get_tree(model: Any, X: Any = None, y: Any = None) -> Tree:
    """Like `find_tree`, but raise TypeError if there is none. A loaded tree gets `X` and `y`."""
    if tree := find_tree(model):
        needs_rows = tree.training_data is None and (X is not None or y is not None)
        return tree.attach_data(X, y) if needs_rows else tree
    if hasattr(model, "best_estimator_"):
        message = gettext(
            "Expected a dtviz tree or a fitted dtviz model, but got a {type}. "
            "Pass its best_estimator_."
        )
    elif hasattr(model, "tree_"):
        message = gettext(
            "Expected a dtviz tree or a fitted dtviz model, but got a {type}. "
            "This needs the training rows, which scikit-learn's trees do not keep."
        )
    else:
        message = gettext(
            "Expected a dtviz tree or a fitted dtviz model, but got a {type}. "
            "Fit one first, as in dtviz.CARTClassifier().fit(X, y)."
        )
    raise TypeError(message.format(type=type(model).__name__))
