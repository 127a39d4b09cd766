"""Why growth stopped, where the search was binned, random or manual."""

import numpy as np

from dtviz import CARTClassifier, ID3Classifier, ObliqueClassifier, explain
from dtviz.model.split import split_on


def get_stop_message(leaf):
    return explain.leaf(leaf).text.split("Why growth stopped. ")[1]


def test_leaf_reports_rows_in_one_bin():
    tree = ID3Classifier(max_bins=2).fit({"x": [1, 2, 3, 4]}, list("abbb")).tree_
    assert get_stop_message(tree.node(1)) == (
        "Thresholds may fall only between the max_bins=2 bins, and no such split can separate "
        "its rows."
    )
    assert "in one bin" in explain.candidates(tree, 1).text


def test_leaf_quotes_decrease_only_for_repeatable_search():
    X, y = {"useful": [0, 0, 1, 1], "useless": [0, 1, 0, 1]}, list("aabb")
    models = [
        CARTClassifier(max_features=1, min_impurity_decrease=0.1, random_state=seed).fit(X, y)
        for seed in range(8)
    ]
    single_leaf = next(model for model in models if model.get_n_leaves() == 1)
    oblique = ObliqueClassifier(min_impurity_decrease=0.6).fit(X, y)
    assert get_stop_message(single_leaf).endswith(
        "all the rows, is less than min_impurity_decrease=0.1."
    )
    assert get_stop_message(oblique).endswith(
        "all the rows, is less than min_impurity_decrease=0.6."
    )
    assert "=0.6. That product is 0.5." in get_stop_message(
        CARTClassifier(min_impurity_decrease=0.6).fit(X, y)
    )


def test_manual_split_overrides_max_depth():
    tree = CARTClassifier(max_depth=0).fit({"x": np.arange(4)}, list("abab")).tree_
    manual = tree.split_leaf(0, split_on(tree.table, "x", threshold=1.5))
    assert get_stop_message(manual.node(1)) == "Nothing stops it: it has just not been split yet."
