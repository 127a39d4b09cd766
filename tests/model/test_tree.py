"""A tree's node attributes and edits."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import CARTClassifier
from tests.helpers import (
    classifiers,
    generate_xy,
    list_structure,
)


def fit_cart(x, y, **params):
    return dtviz.CARTClassifier(**params).fit({"x": x}, y)


MIXED_X, MIXED_Y = (
    pd.DataFrame({"a": range(12), "b": ["u", "v", None] * 4}),
    ["no"] * 6 + ["yes"] * 6,
)


def test_class_weight_changes_weight_but_not_row_count():
    root = fit_cart([1, 2, 3, 4], [0, 0, 0, 1], class_weight={0: 1, 1: 5}).tree_.root
    assert (root.n_rows, root.weight) == (4, 8)


def test_class_tie_predicts_first_class():
    assert fit_cart([1, 1], ["pear", "apple"]).tree_.root.tied == ("apple", "pear")
    assert fit_cart([1, 1], ["pear", "apple"]).predict({"x": 1})[0] == "apple"
    declared = pd.Categorical(["pear", "apple"], ["pear", "apple"])
    assert fit_cart([1, 1], declared).predict({"x": 1})[0] == "pear"


def test_tree_of_depth_2000_needs_no_recursion():
    X, y = pd.DataFrame({"x": range(2001)}), np.arange(2001) % 2
    model = pickle.loads(pickle.dumps(dtviz.CARTClassifier().fit(X, y)))
    assert model.get_depth() == 2000
    assert model.score(X, y) == 1
    assert len(model.tree_.to_text().splitlines()) == 4000
    assert len(model.tree_.rules()) == 2001
    assert dtviz.cost_complexity_path(model, X, y).n_leaves.iloc[[0, -1]].tolist() == [2001, 1]
    assert dtviz.post_prune(model, X[:5], 1 - y[:5]).tree.depth < 5


def test_collapse_and_split_leaf_validate_arguments():
    tree = CARTClassifier().fit(MIXED_X, MIXED_Y).tree_
    assert tree.collapse(np.int64(0)).n_leaves == 1
    for ids in ([99], -1, [0.5], "a", [tree.root]):
        with pytest.raises(ValueError, match="ids of nodes"):
            tree.collapse(ids)
    with pytest.raises(TypeError, match="split_on"):
        tree.cut(0).split_leaf(0, "a")


@given(generate_xy(), classifiers, st.integers(0, 4))
def test_cut_equals_fit_with_max_depth(xy, estimator_class, depth):
    cut = estimator_class().fit(*xy).tree_.cut(depth)
    assert list_structure(cut) == list_structure(estimator_class(max_depth=depth).fit(*xy).tree_)
    assert cut.depth <= depth
