"""Stopping conditions and their `StopReason`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz.model import StopReason
from tests.helpers import CLASSIFIERS, classifiers, generate_xy, make_random_xy


def fit_cart(x, y, **params):
    return dtviz.CARTClassifier(**params).fit({"x": x}, y)


@pytest.mark.parametrize("estimator_class", CLASSIFIERS)
def test_xor_is_learned_except_with_error_rate(estimator_class):
    X, y = {"p": [0, 0, 1, 1], "q": [False, True, False, True]}, [0, 1, 1, 0]
    assert estimator_class().fit(X, y).score(X, y) == 1
    assert estimator_class("error").fit(X, y).tree_.root.stop is StopReason.NO_GAIN


def test_single_class_gives_single_leaf():
    tree = fit_cart([1, 2], ["a", "a"]).tree_
    assert (tree.depth, tree.n_leaves, tree.to_text()) == (0, 1, "always → a  (a: 2)")


def test_min_impurity_is_inclusive():
    X, y = {"x": range(10)}, list("aaaaaaaaab")  # Gini 0.18
    assert (
        dtviz.CARTClassifier(min_impurity=0.18).fit(X, y).tree_.root.stop is StopReason.MIN_IMPURITY
    )
    assert dtviz.CARTClassifier(min_impurity=0.17).fit(X, y).get_n_leaves() == 2


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"max_depth": 0}, StopReason.MAX_DEPTH),
        ({"min_samples_split": 5}, StopReason.MIN_SAMPLES_SPLIT),
        ({"min_samples_leaf": 3}, StopReason.MIN_SAMPLES_LEAF),
        ({"min_impurity_decrease": 0.51}, StopReason.MIN_IMPURITY_DECREASE),
        ({"ccp_alpha": 0.5}, StopReason.PRUNED),
    ],
)
def test_leaf_reports_stop_reason(params, expected):
    model = dtviz.CARTClassifier(**params).fit({"x": [1, 2, 3, 4]}, list("aabb"))
    assert model.tree_.root.stop is expected


@given(generate_xy(), classifiers, st.integers(2, 9))
def test_leaf_count_never_exceeds_max_leaf_nodes(xy, estimator_class, max_leaf_nodes):
    assert estimator_class(max_leaf_nodes=max_leaf_nodes).fit(*xy).get_n_leaves() <= max_leaf_nodes


def test_node_with_less_than_one_row_is_not_split():
    X, y = make_random_xy(0, 1000, ["continuous"] * 6, missing_rate=0.3)
    tree = dtviz.ID3Classifier().fit(X, y).tree_
    assert min(node.n_rows for node in tree if node.split) >= 1 - 1e-9
    assert min(leaf.n_rows for leaf in dtviz.CARTClassifier().fit(X, y).tree_.leaves) >= 1 - 1e-9
