"""Exercise 12: trees in scikit-learn."""

import operator
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz.i18n import gettext_noop

from ..answers import TIE_TOLERANCE, AnyOf, ValidatedAnswer
from ..questions import (
    EXACT_TOLERANCE,
    UNKNOWN_MISTAKE,
    Calculation,
    Function,
    Rule,
    choice,
    open_answer,
)
from . import load_table
from .columns import Column, expand_counts
from .information_gain import combine_unweighted

ORDERS = load_table("orders")
RETURNED = ORDERS.pop("returned")
VALUE_COUNTS = ORDERS.nunique()
DECREASES = (("age", 0.216), ("income", 0.054), ("income", 0.030))
LEAF, UNDEFINED = -1, -2  # scikit-learn's values for a leaf's children, and for its split.


def _expand_split(left: Column, right: Column) -> tuple[list[int], list[int]]:
    """Return each row's branch and class, from the class counts of the two branches."""
    return expand_counts([sum(left), sum(right)]), expand_counts(left) + expand_counts(right)


def _compute_decrease(x: Column, y: Column) -> float:
    return dtviz.gini(y) - dtviz.gini_index(x, y)


DECREASE = Rule(
    lambda x, y, n: _compute_decrease(x, y) * len(y) / n,
    node_proportion_forgotten=lambda x, y, n: _compute_decrease(x, y),
    rows_for_proportion=lambda x, y, n: _compute_decrease(x, y) * len(y),
    unweighted_branches=lambda x, y, n: AnyOf(
        (dtviz.gini(y) - after) * len(y) / n for after in combine_unweighted(dtviz.gini, x, y)
    ),
    index_for_decrease=lambda x, y, n: AnyOf(
        (dtviz.gini_index(x, y), dtviz.gini_index(x, y) * len(y) / n)
    ),
    gini_without_two=lambda x, y, n: _compute_decrease(x, y) / 2 * len(y) / n,
)


def _sum_decreases(name: str | None = None) -> float:
    return sum(decrease for feature, decrease in DECREASES if name in (None, feature))


IMPORTANCE = Rule(
    lambda name: _sum_decreases(name) / _sum_decreases(),
    importance_not_normalized=_sum_decreases,
    importance_counts_splits=lambda name: [f for f, _ in DECREASES].count(name) / len(DECREASES),
    importance_of_one_split=lambda name: AnyOf(
        (decrease / _sum_decreases() for feature, decrease in DECREASES if feature == name)
    ),
)


def _expect_leaf(goes_left: Callable[[float, float], bool]) -> Callable[..., ValidatedAnswer]:
    """Expect a leaf such that every split between it and the root agrees with the row."""

    def validate_leaf(arrays: tuple[Column, ...], node: int) -> str:
        left, right, feature, threshold, row = arrays
        if operator.index(node) not in range(len(left)):
            return UNKNOWN_MISTAKE
        if left[node] != LEAF:
            return "not_a_leaf"
        while node:
            is_left = node in left
            node = (left if is_left else right).index(node)
            if goes_left(row[feature[node]], threshold[node]) != is_left:
                return UNKNOWN_MISTAKE
        return ""

    form = gettext_noop("the index of a node")
    return lambda *arrays: ValidatedAnswer(partial(validate_leaf, arrays), form)


def _generate_tree_arrays(random: Random, size: int) -> tuple[list[Any], ...]:
    """Generate the arrays of a tree with `size` leaves, in depth-first order, and a row."""
    nodes: list[list[Any]] = []

    def add_subtree(leaf_count: int) -> int:
        node_id, node = len(nodes), [LEAF, LEAF, UNDEFINED, float(UNDEFINED)]
        nodes.append(node)
        if leaf_count > 1:
            left_count = random.randint(1, leaf_count - 1)
            split = random.randrange(2), random.randint(-4, 4) / 2
            node[:] = (add_subtree(left_count), add_subtree(leaf_count - left_count), *split)
        return node_id

    add_subtree(size)
    return *map(list, zip(*nodes, strict=True)), [random.randint(-4, 4) / 2 for _ in range(2)]


def _validate_model(model: Any) -> str:
    """Validate the fitted tree against the wine data, since parameters can change after `fit`."""
    if not isinstance(model, DecisionTreeClassifier):
        raise TypeError
    if model.criterion not in ("entropy", "log_loss"):
        return "default_criterion"
    if not hasattr(model, "tree_"):
        return "not_fitted"
    tree, wine = model.tree_, dtviz.datasets.load("wine")
    X, y = wine.iloc[:, :-1], wine.iloc[:, -1].cat.codes.to_numpy()
    columns = list(getattr(model, "feature_names_in_", X))
    if set(columns) != set(X) or (tree.n_features, *tree.n_classes) != (X.shape[1], len(set(y))):
        return "other_rows"
    X = X[columns].to_numpy(np.float32)
    node_masks = tree.decision_path(X).toarray().T.astype(bool)  # Shape (n_nodes, n_rows).
    counts = node_masks @ np.eye(len(set(y)))[y]
    if not np.allclose(counts, tree.value[:, 0] * tree.n_node_samples[:, None]):
        return "other_rows"
    if tree.n_leaves != 5:
        return "leaf_count_differs"
    if (min_node_size := tree.n_node_samples.min()) < 15:
        return "split_size_for_leaf_size" if model.min_samples_split > 2 else "leaf_too_small"
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1, min_samples_leaf=min_node_size)
    for mask, left in zip(node_masks, tree.children_left, strict=True):
        if left != LEAF:
            best_sides = stump.fit(X[mask], y[mask]).apply(X[mask]) == 1
            gain = dtviz.gain(node_masks[left, mask], y[mask])
            if gain < dtviz.gain(best_sides, y[mask]) - TIE_TOLERANCE:
                return "not_best_split"
    return ""


COLUMN_COUNT = Rule(
    lambda: VALUE_COUNTS.drop("price").sum() + 1,
    codes_for_one_hot=lambda: len(VALUE_COUNTS),
    numbers_encoded=VALUE_COUNTS.sum,
    numbers_left_out=VALUE_COUNTS.drop("price").sum,
    class_encoded=lambda: VALUE_COUNTS.drop("price").sum() + 1 + RETURNED.nunique(),
    first_value_dropped=lambda: (VALUE_COUNTS.drop("price") - 1).sum() + 1,
)
LEAF_INDEX = Rule(
    _expect_leaf(operator.le),
    strict_threshold=_expect_leaf(operator.lt),
    sides_swapped=_expect_leaf(operator.gt),
)

QUESTIONS = (
    Calculation("n_columns", COLUMN_COUNT, tolerance=EXACT_TOLERANCE),
    Calculation("decrease", DECREASE, (*_expand_split((27, 3), (3, 7)), 100)),
    Calculation("importance_income", IMPORTANCE, ("income",)),
    open_answer("small_tree", _validate_model, gettext_noop("a fitted `DecisionTreeClassifier`")),
    Function("leaf_of", LEAF_INDEX, _generate_tree_arrays, sizes=range(1, 9), cases_per_size=15),
    choice(
        "coded_colours",
        "f876724d",
        codes_read_as_categories="3de099dc",
        sklearn_splits_multiway="929fc0c0",
        codes_cannot_be_separated="7338e6ad",
    ),
    choice(
        "small_leaf",
        "bc84330d",
        limit_prunes_afterwards="03d65b91",
        limit_stops_the_node="802d8a47",
        split_size_for_leaf_size="abbedcbc",
    ),
)
