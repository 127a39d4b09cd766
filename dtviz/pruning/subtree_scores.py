"""The scores of a whole sequence of subtrees, from one traversal of the full tree.

A sequence is given by `collapse_steps`: for each node id, the first step at which the node is a
leaf or gone. The tree's own leaves have step 0, and a parent never precedes its children.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray, IntArray, make_blocks
from dtviz.data import ValidationSet
from dtviz.data.target import validate_weights
from dtviz.i18n import gettext
from dtviz.model import Tree, traversal
from dtviz.model.traversal import NodeVisits
from dtviz.model.tree import get_tree


class SubtreeScores:
    """How some rows would score if any node of a tree were made a leaf."""

    def __init__(self, tree: Tree, rows: ValidationSet) -> None:
        self.tree, self.rows = tree, rows
        self._node_scores = np.zeros(tree.id_count)
        leaf = traversal.find_single_leaves(tree, rows.values)
        indices = (leaf >= 0).nonzero()[0]
        nodes = leaf[indices]
        while len(indices):
            row_scores = rows.score_rows(tree.predictions[nodes], indices)
            self._node_scores += np.bincount(nodes, row_scores, tree.id_count)
            below_root = nodes.nonzero()[0]
            indices, nodes = (
                indices.take(below_root),
                tree.topology.parent.take(nodes.take(below_root)),
            )
        # A row that meets a missing value is scored on a mixture of leaves, so it is kept apart.
        self._shared_visits: list[NodeVisits] = []
        shared = (leaf < 0).nonzero()[0]
        for block in make_blocks(len(shared), tree.n_nodes, 4_000_000):
            visits = traversal.traverse_tree(tree, rows.values[:, shared[block]])
            self._shared_visits.append(visits._replace(rows=shared[block][visits.rows]))

    @classmethod
    def from_training_data(cls, tree: Tree) -> SubtreeScores:
        return cls(tree, tree.table.to_validation_set())

    def score_steps(self, collapse_steps: IntArray, step_count: int) -> FloatArray:
        """Return the accuracy or R² at each step."""
        removal_steps = collapse_steps[self.tree.topology.parent]
        removal_steps[0] = step_count
        # A node predicts for its rows from its own collapse until its parent's.
        scores = self._node_scores * (collapse_steps < removal_steps)
        deltas = np.bincount(collapse_steps, scores, step_count + 1)
        deltas -= np.bincount(removal_steps, scores, step_count + 1)
        for visits in self._shared_visits:
            starts, stops = collapse_steps[visits.nodes], removal_steps[visits.nodes]
            deltas += self._compute_mixture_deltas(visits, starts, stops, step_count)
        return self.rows.normalize_score(deltas[:step_count].cumsum())

    def _compute_mixture_deltas(
        self, visits: NodeVisits, starts: IntArray, stops: IntArray, step_count: int
    ) -> FloatArray:
        """Return the change in the total row score at each step, for rows shared among leaves."""
        is_ever_leaf = (starts < stops).nonzero()[0]
        visits, width = visits.select_visits(is_ever_leaf), step_count + 1
        events = np.concatenate([visits.rows * width + s[is_ever_leaf] for s in (starts, stops)])
        events, inverse = np.unique(events, return_inverse=True)
        rows, steps = np.divmod(events, width)
        # Each contribution is added and later subtracted, so the cumulative sum is 0 between rows.
        origin = 0 if self.tree.classes else self.tree.outputs[0, 0]
        contributions = visits.fractions * (self.tree.outputs[visits.nodes].T - origin)
        mixtures = [np.bincount(inverse, np.concatenate([c, -c])).cumsum() for c in contributions]
        scores = self.rows.score_rows(self.tree.reduce_outputs(np.array(mixtures) + origin), rows)
        scores[steps == step_count] = 0
        return np.bincount(steps, np.diff(scores, prepend=0), width)


def create_validation_set(
    tree: Tree, X_valid: Any, y_valid: Any, sample_weight_valid: Any = None
) -> ValidationSet:
    """Encode rows to prune by. They are weighted by the tree's class weights too."""
    rows = tree.schema.encode_labeled(X_valid, y_valid, ("X_valid", "y_valid"))
    if sample_weight_valid is not None:
        weights = validate_weights(sample_weight_valid, len(rows), "sample_weight_valid")
        rows = replace(rows, weights=weights)
    return apply_class_weights(tree, rows)


def apply_class_weights(tree: Tree, rows: ValidationSet) -> ValidationSet:
    """Multiply the rows' weights by the tree's class weights. An unknown class weighs 1."""
    if tree.params.class_weights is None:
        return rows
    weights = np.append(tree.params.class_weights, 1)[rows.y]
    weights *= 1 if rows.weights is None else rows.weights
    if not weights.any():
        raise ValueError(gettext("class_weight gives every validation row a weight of zero."))
    return replace(rows, weights=weights)


def compute_score_columns(
    tree: Tree, collapse_steps: IntArray, step_count: int, *validation_data: Any
) -> dict[str, Any]:
    """Return `train_score` and `valid_score` at each step, as NaN where there are no rows."""
    train = valid = np.full(step_count, np.nan)
    if tree.training_data is not None:
        train = SubtreeScores.from_training_data(tree).score_steps(collapse_steps, step_count)
    if any(argument is not None for argument in validation_data):
        rows = create_validation_set(tree, *validation_data)
        valid = SubtreeScores(tree, rows).score_steps(collapse_steps, step_count)
    return {"train_score": train, "valid_score": valid}


def count_leaves(tree: Tree, collapse_steps: IntArray, step_count: int) -> IntArray:
    """Return the number of leaves at each step."""
    ids = tree.internal_ids
    removed = np.bincount(collapse_steps[ids], tree.splits.branch_count[ids] - 1, step_count)
    return tree.n_leaves - removed.cumsum().astype(int)


def compute_depth_steps(tree: Tree) -> IntArray:
    """Return the `collapse_steps` that remove one level at a time, from the bottom."""
    return np.where(tree.is_split & tree.is_used, tree.depth - tree.topology.depth, 0)


def depth_path(
    tree: Any,
    X_valid: Any = None,
    y_valid: Any = None,
    sample_weight_valid: Any = None,
    *,
    X: Any = None,
    y: Any = None,
) -> pd.DataFrame:
    """Return the size and scores of a tree cut at each depth, without refitting.

    Parameters
    ----------
    tree : Tree or fitted model
    X_valid, y_valid, sample_weight_valid : optional
        The rows for `valid_score`. Both scores use the model's class and sample weights.
    X, y : optional
        The training rows, which a loaded tree needs for `train_score`.

    Returns
    -------
    DataFrame
        A row for each `depth`, with `n_leaves`, `train_score` and `valid_score`. A score without
        rows is NaN.

    Examples
    --------
    >>> import dtviz
    >>> depth_path(dtviz.CARTClassifier().fit({"x": [1, 2, 3, 4]}, list("aabb")))
       depth  n_leaves  train_score  valid_score
    0      0         1          0.5          NaN
    1      1         2          1.0          NaN
    """
    tree = get_tree(tree, X, y)
    steps, step_count = compute_depth_steps(tree), tree.depth + 1
    columns = {
        "depth": np.arange(step_count)[::-1],
        "n_leaves": count_leaves(tree, steps, step_count),
    }
    columns |= compute_score_columns(tree, steps, step_count, X_valid, y_valid, sample_weight_valid)
    return pd.DataFrame({name: column[::-1] for name, column in columns.items()})
