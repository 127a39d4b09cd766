"""Ordered categories, and categories that have no row at a subset split."""

import pandas as pd
from pytest import approx

from dtviz import CARTClassifier, explain
from dtviz.model.split import split_on
from tests.explain.helpers import find_line, fit_column

SIZES = pd.Categorical(["S", "M", "L", "L"], ["S", "M", "L"], ordered=True)
COLORS = pd.Categorical(["red", "blue", "blue"], ["red", "green", "blue"])
ABSENCE_NOTE = "The category green has no training row here, so it takes the heavier branch"


def test_thresholds_of_ordered_feature_are_categories():
    solution = explain.thresholds(SIZES, list("aabb"), "gini")
    assert solution.value == "M"
    assert solution.numbers["thresholds"].tolist() == ["S", "M"]
    assert solution.numbers["after"] == approx([1 / 3, 0])
    assert "in their order (S, M, L)" in solution.text
    assert "midway" not in solution.text
    assert find_line(solution, "≤ M") == "≤ M 2 : 0 0 : 2 0 0.5 best"


def test_node_and_prediction_show_ordered_threshold():
    model = fit_column(SIZES, list("aabb"))
    assert "x ≤ M wins" in explain.candidates(model).text
    assert find_line(explain.node(model), "D²") == "D²: > M 0 2 2 0"
    assert "Node 0: x ≤ M, since the row has M.\n" in explain.prediction(model, ["M"]).text
    assert "Node 0: x > M, since the row has L.\n" in explain.prediction(model, ["L"]).text


def test_subsets_of_ordered_feature_says_that_order_is_ignored():
    labels = list("abaa")
    for solution in explain.subsets(SIZES, labels), explain.subsets(fit_column(SIZES, labels), "x"):
        assert solution.value == (("S", "L"), ("M",))
        assert "This ignores the order of the categories." in solution.text


def test_absent_category_is_explained_once():
    model = fit_column(COLORS, list("abb"))
    assert model.tree_.root.split.keys == (("red",), ("green", "blue"))
    for function in explain.node, explain.candidates, explain.split, explain.subsets:
        text = function(model).text
        assert text.count(ABSENCE_NOTE) == 1
        assert "by hand" not in text
        assert "not chosen" not in text
    assert ABSENCE_NOTE in explain.prediction(model, ["green"]).text
    assert "no training row" not in explain.prediction(model, ["blue"]).text


def test_category_is_absent_only_below_other_split():
    """The root tests n, and green occurs only where n is 1."""
    X = {"n": [0, 0, 0, 1, 1, 1, 1], "x": ["red", "blue", "blue", "green", "red", "blue", "blue"]}
    model = CARTClassifier().fit(X, list("abbcccc"))
    assert ABSENCE_NOTE in explain.prediction(model, {"n": 0, "x": "green"}).text
    assert ABSENCE_NOTE in explain.node(model, 1).text
    assert "no training row" not in explain.prediction(model, {"n": 0, "x": "blue"}).text


def test_category_excluded_by_ancestor_is_not_mentioned():
    tree = fit_column(list("uvw"), list("abc")).tree_
    assert not any("heavier" in explain.node(node).text for node in tree)


def test_manual_split_may_put_absent_category_in_lighter_branch():
    tree = fit_column(COLORS, list("abb"), max_depth=0).tree_
    tree = tree.split_leaf(0, split_on(tree.table, "x", subset=["red", "green"]))
    assert "heavier" not in explain.node(tree).text
    assert "heavier" not in explain.prediction(tree, ["green"]).text
