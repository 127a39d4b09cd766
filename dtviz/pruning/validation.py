"""Pre-pruning (预剪枝) and post-pruning (后剪枝) on a validation set."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
lazy from sklearn.base import clone

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.data import ValidationSet
from dtviz.i18n import gettext, ngettext
from dtviz.model import Node, Tree, traversal
from dtviz.model.tree import get_tree
from dtviz.pruning.subtree_scores import create_validation_set


@dataclass(frozen=True)
class PruningStep:
    """One change that pruning tried.

    Attributes
    ----------
    node : Node
        The node, in the unpruned tree.
    before, after : float
        The whole tree's validation score without the change, and with it.
    action : {"split", "stop", "cut", "keep"}
        Pre-pruning tries a split, and post-pruning tries making the node a leaf.
    fixed, broken : tuple of int
        The positions of the validation rows that the change makes better, and worse.
    """

    node: Node
    before: float
    after: float
    action: Literal["split", "stop", "cut", "keep"]
    fixed: tuple[int, ...] = field(repr=False)
    broken: tuple[int, ...] = field(repr=False)

    @property
    def feature(self) -> Any:
        """The feature that the node tests."""
        return self.node.feature


@dataclass(frozen=True, eq=False, repr=False)
class PruningResult:
    """The result of `pre_prune` or `post_prune`.

    Attributes
    ----------
    unpruned : Tree
    steps : list of PruningStep
    """

    unpruned: Tree
    steps: list[PruningStep]
    is_pre_pruning: bool
    validation_data: ValidationSet | None = None  # left out of a pickle

    def __reduce__(self) -> tuple[Any, ...]:
        return PruningResult, (self.unpruned, self.steps, self.is_pre_pruning)

    def __copy__(self) -> PruningResult:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> PruningResult:
        return self

    @property
    def validation_set(self) -> ValidationSet:
        if self.validation_data is None:
            raise ValueError(
                gettext(
                    "This needs the validation rows, which a pickled result does not hold. "
                    "Call pre_prune or post_prune again."
                )
            )
        return self.validation_data

    @property
    def tree(self) -> Tree:
        """The pruned tree."""
        return self.tree_after(len(self.steps))

    def tree_after(self, n_steps: int) -> Tree:
        """Return the tree after the first steps.

        Parameters
        ----------
        n_steps : int

        Returns
        -------
        Tree

        Examples
        --------
        >>> import dtviz
        >>> model = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aab"))
        >>> result = post_prune(model, {"x": [3]}, ["a"])
        >>> result.tree_after(0).n_leaves, result.tree_after(1).n_leaves
        (2, 1)
        """
        changed = [s.node.id for s in self.steps[:n_steps] if s.action in ("split", "cut")]
        leaves = np.setdiff1d(self.unpruned.ids, changed) if self.is_pre_pruning else changed
        return self.unpruned.collapse(leaves)

    def to_frame(self) -> pd.DataFrame:
        """Return the steps as a table.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import dtviz
        >>> model = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aab"))
        >>> post_prune(model, {"x": [3]}, ["a"]).to_frame()
           node feature  before  after action
        0     0       x     0.0    1.0    cut
        """
        rows = [(s.node.id, s.feature, s.before, s.after, s.action) for s in self.steps]
        return pd.DataFrame(rows, columns=["node", "feature", "before", "after", "action"])

    def __repr__(self) -> str:
        return ngettext(
            "<Pruning of {unpruned!r} to {tree!r} in {count} step>",
            "<Pruning of {unpruned!r} to {tree!r} in {count} steps>",
            len(self.steps),
        ).format(unpruned=self.unpruned, tree=self.tree, count=len(self.steps))


def pre_prune(
    model: Any,
    X: Any,
    y: Any,
    X_valid: Any,
    y_valid: Any,
    sample_weight: Any = None,
    sample_weight_valid: Any = None,
) -> PruningResult:
    """Grow from the root, making a split only if it strictly raises the validation score.

    Parameters
    ----------
    model : estimator
        It chooses the splits, and is left unchanged. Its `class_weight` applies to the score too.
    X, y : the training rows
    X_valid, y_valid : the validation rows
    sample_weight, sample_weight_valid : column, optional
        The weights of each.

    Returns
    -------
    PruningResult

    Examples
    --------
    >>> import dtviz
    >>> result = pre_prune(dtviz.ID3Classifier(), {"x": [1, 2, 3]}, list("aab"), {"x": [3]}, ["a"])
    >>> [step.action for step in result.steps], result.tree.n_leaves
    (['stop'], 1)
    """
    if isinstance(model, type) or not hasattr(model, "fit"):
        message = gettext("Pre-pruning grows its own tree. Pass ID3Classifier(), not {model!r}.")
        raise TypeError(message.format(model=model))
    # A node's best split does not depend on other nodes, so the full tree has every one to try.
    options = {} if sample_weight is None else {"sample_weight": sample_weight}
    tree = get_tree(clone(model).fit(X, y, **options))
    rows = create_validation_set(tree, X_valid, y_valid, sample_weight_valid)
    pruner = _ValidationPruner(tree, rows, is_pre_pruning=True)
    steps, queue = [], [0] if tree.is_split[0] else []
    for node in queue:
        steps.append(pruner.try_change(node))
        if steps[-1].action == "split":
            children = tree.get_children(np.array([node]))
            queue += children[tree.is_split[children]].tolist()
    return PruningResult(tree, steps, True, rows)


def post_prune(
    tree: Any, X_valid: Any, y_valid: Any, sample_weight_valid: Any = None
) -> PruningResult:
    """Make each node a leaf if that strictly raises the validation score, deepest level first.

    Parameters
    ----------
    tree : Tree or fitted model
        Its `class_weight` applies to the score too.
    X_valid, y_valid : the validation rows
    sample_weight_valid : column, optional

    Returns
    -------
    PruningResult

    Examples
    --------
    >>> import dtviz
    >>> model = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aab"))
    >>> post_prune(model, {"x": [1, 3]}, ["a", "a"]).tree.n_leaves
    1
    """
    tree = get_tree(tree)
    rows = create_validation_set(tree, X_valid, y_valid, sample_weight_valid)
    pruner = _ValidationPruner(tree, rows, is_pre_pruning=False)
    levels = [level[tree.is_split[level]].tolist() for level in reversed(tree.levels)]
    steps = [pruner.try_change(node) for level in levels for node in level]
    return PruningResult(tree, steps, False, rows)


class _ValidationPruner:
    """The validation rows' outputs, updated as nodes are split or collapsed.

    A visit's *contribution* is what its node's subtree adds to its row's class probabilities, or
    to its predicted number.
    """

    def __init__(self, tree: Tree, rows: ValidationSet, is_pre_pruning: bool) -> None:
        self.tree, self.rows, self.is_pre_pruning = tree, rows, is_pre_pruning
        visits = traversal.traverse_tree(tree, rows.values)
        self.visits = visits.select_visits(np.lexsort((visits.rows, visits.nodes)))
        self.first_visit = self.visits.nodes.searchsorted(np.arange(tree.id_count + 1))
        self.leaf_contributions = self.visits.fractions[:, None] * tree.outputs[self.visits.nodes]
        self.contributions = self.leaf_contributions.copy()
        self.outputs = traversal.compute_outputs(
            tree.cut(0) if is_pre_pruning else tree, rows.values
        )
        self.total_score = self._score_rows(self.outputs, np.arange(len(rows))).sum()

    def try_change(self, node: int) -> PruningStep:
        """Split or collapse the node, and keep the change if it strictly raises the score."""
        first_child = self.tree.topology.first_child[node]
        child_range = [first_child, first_child + self.tree.splits.branch_count[node]]
        at_node = slice(*self.first_visit[node : node + 2])
        at_children = slice(*self.first_visit[child_range])
        rows, as_leaf = self.visits.rows[at_node], self.leaf_contributions[at_node]
        as_split = np.zeros_like(as_leaf)
        child_rows = rows.searchsorted(self.visits.rows[at_children])
        np.add.at(as_split, child_rows, self.contributions[at_children])

        outputs = self.outputs[rows] + (as_split - as_leaf) * (1 if self.is_pre_pruning else -1)
        current = self._score_rows(self.outputs[rows], rows)
        deltas = self._score_rows(outputs, rows) - current
        deltas[np.abs(deltas) <= WEIGHT_TOLERANCE * np.abs(current)] = 0
        totals = self.total_score, self.total_score + deltas.sum()
        before, after = (float(self.rows.normalize_score(total)) for total in totals)
        action: Literal["split", "stop", "cut", "keep"]
        if deltas.sum() > WEIGHT_TOLERANCE * np.abs(deltas).sum():
            action = "split" if self.is_pre_pruning else "cut"
            self.outputs[rows], self.total_score = outputs, totals[1]
        elif self.is_pre_pruning:
            action = "stop"
        else:
            action = "keep"
            self.contributions[at_node] = as_split
        fixed, broken = (tuple(rows[mask].tolist()) for mask in (deltas > 0, deltas < 0))
        return PruningStep(Node(self.tree, node), before, after, action, fixed, broken)

    def _score_rows(self, outputs: FloatArray, rows: IntArray) -> FloatArray:
        return self.rows.score_rows(self.tree.reduce_outputs(outputs.T), rows)
