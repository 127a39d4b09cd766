"""A binary split of an ordered Categorical is a threshold, as on its integer codes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz.model import ThresholdSplit
from dtviz.training import rank_splits
from tests.helpers import generate_xy

LEVELS = ["low", "mid", "high"]


def make_ordered(values, categories=LEVELS):
    return {"g": pd.Categorical(values, categories, ordered=True)}


@pytest.mark.parametrize("estimator_class", [dtviz.CARTClassifier, dtviz.ObliqueClassifier])
def test_binary_splits_follow_declared_order(estimator_class):
    model = estimator_class().fit(make_ordered(LEVELS * 2), list("abaaba"))
    assert [str(node.split) for node in model.tree_ if node.split] == ["g ≤ low", "g ≤ mid"]
    rules = model.tree_.rules()
    assert [rule.premise for rule in rules] == ["g ≤ low", "low < g ≤ mid", "g > mid"]
    assert model.predict({"g": LEVELS}).tolist() == list("aba")
    assert model.predict_proba({"g": [None, "unseen"]})[:, 0] == pytest.approx([2 / 3, 2 / 3])


@pytest.mark.parametrize("estimator_class", [dtviz.ID3Classifier, dtviz.J48Classifier])
def test_multiway_split_has_branch_for_each_category(estimator_class):
    root = estimator_class().fit(make_ordered(LEVELS * 2), list("abaaba")).tree_.root
    assert list(root.children) == LEVELS


def test_absent_categories_take_nearest_branch():
    X = make_ordered(["XS", "XL"], ["XS", "S", "L", "XL"])
    model = dtviz.CARTClassifier().fit(X, ["a", "b"])
    assert model.tree_.root.threshold == "S"
    assert model.predict({"g": ["S", "L"]}).tolist() == ["a", "b"]


def test_metrics_accept_category_as_threshold():
    x, y = make_ordered(LEVELS * 2)["g"], list("abaaba")
    assert dtviz.gini_index(x, y, threshold="mid") == pytest.approx(4 / 6 * 0.5)


@pytest.mark.parametrize(
    ("model", "class_count"),
    [
        (dtviz.CARTClassifier(), 3),
        (dtviz.CARTClassifier("error"), 2),
        (dtviz.C45Classifier(branching="binary"), 3),
        (dtviz.CARTClassifier(max_bins=3), 2),
        (dtviz.CARTClassifier(max_leaf_nodes=4, min_samples_leaf=3), 2),
        (dtviz.CARTClassifier(splitter="random", random_state=0), 2),
        (dtviz.ObliqueClassifier(), 2),
        (dtviz.CARTRegressor(), 0),
    ],
    ids=str,
)
@given(data=st.data())
def test_tree_equals_tree_on_integer_codes(model, class_count, data):
    X, y = data.draw(generate_xy((2, 120), ["rounded"], [class_count]))
    x = X.iloc[:, 0] * 10
    codes = (x - x.min()).round()
    categories = [f"level {199 - code}" for code in range(200)]
    ordered = {"g": pd.Categorical.from_codes(codes.fillna(-1).astype(int), categories, True)}
    expected = model.fit({"g": codes}, y).tree_
    actual = model.fit(ordered, y).tree_
    assert [node.n_rows for node in actual] == pytest.approx([node.n_rows for node in expected])
    for node, expected_node in zip(actual, expected, strict=True):
        if node.split:
            assert isinstance(node.split, ThresholdSplit)
            assert node.threshold == categories[int(np.floor(expected_node.threshold))]
    if actual.params.splitter == "best" and actual.root.split and not actual.params.max_bins:
        assert rank_splits(actual.root.samples, actual.params).best.split == actual.root.split
