"""The choice of a split: optimality, ties, precision, bins and randomness."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz.training import evaluate_split, rank_splits
from tests import brute_force
from tests.helpers import (
    classifiers,
    generate_xy,
    list_structure,
    load_xy,
    make_random_xy,
    to_nested_tuple,
)

branchings = st.sampled_from(["multiway", "binary"])


def assert_splits_match_brute_force(model, X, y, min_branch_weight=0):
    tree = model.tree_
    for node in tree:
        if node.is_leaf:
            continue
        rows, weights = node.samples.rows, node.samples.weights
        columns = [list(zip(X[name].iloc[rows], y.iloc[rows], weights, strict=True)) for name in X]
        gains = [
            brute_force.find_best_gain(c, model.criterion, model.branching, min_branch_weight)
            for c in columns
        ]
        best = max(gain for gain in gains if gain is not None)
        leftmost = next(j for j, g in enumerate(gains) if g is not None and g > best - 1e-11)
        assert evaluate_split(
            node.samples, node.split, tree.params.criterion
        ).gain == pytest.approx(best)
        assert node.feature == X.columns[leftmost]


seeds = st.integers(0, 2**31)


def test_ties_choose_leftmost_feature_and_lowest_threshold():
    tree = dtviz.CARTClassifier().fit({"b": [1, 2, 3], "a": [1, 2, 3]}, list("aba")).tree_
    assert (tree.root.feature, tree.root.threshold) == ("b", 1.5)
    assert len(rank_splits(tree.root.samples, tree.params).tied) == 2


def test_gain_ratio_breaks_tie_of_gains():
    X, y = {"p": list("sstt" + "uuvv"), "q": list("aaaabbbb")}, list("aaaabbbb")
    assert [dtviz.gain_ratio(x, y) for x in X.values()] == [0.5, 1]
    assert dtviz.ID3Classifier().fit(X, y).tree_.root.feature == "p"
    assert dtviz.C45Classifier().fit(X, y).tree_.root.feature == "q"


def test_zero_weight_row_gives_no_threshold():
    model = dtviz.CARTClassifier().fit({"x": [0, 1, 10]}, [0, 0, 1], [1, 0, 1])
    assert model.tree_.root.threshold == 5


@pytest.mark.parametrize("weight", [1e-300, 1e-9, 1e100])
def test_tree_is_invariant_to_weight_scale(weight):
    model = dtviz.CARTClassifier().fit({"x": [1, 2, 3, 4]}, list("aabb"), [weight] * 4)
    assert to_nested_tuple(model.tree_.root) == ("x", 2.5, "a", "b")


@pytest.mark.parametrize("copy_count", [1, 1000])
@pytest.mark.parametrize(
    "x",
    [
        [1.0, np.nextafter(1.0, 2), np.nextafter(np.nextafter(1.0, 2), 2)],
        [-1.7e308, 1e300, 1.7e308],
        [0, 5e-324, 1e-300],
    ],
)
def test_fit_separates_extreme_values(x, copy_count):
    filler = np.linspace(2, 3, copy_count - 1)  # many values select the presorted splitter
    X = pd.DataFrame({"x": [*x * copy_count, *filler]})
    y = [0, 1, 2] * copy_count + [3] * len(filler)
    model = dtviz.CARTClassifier().fit(X, y)
    assert model.score(X, y) == 1
    assert sum(rule.matches(X).sum() for rule in model.tree_.rules()) == len(y)


@pytest.mark.parametrize("row_count", [8, 4000])
def test_regression_keeps_small_differences_of_large_targets(row_count):
    x = np.arange(row_count)
    y = 1e9 + 0.001 * (x >= row_count // 4)
    tree = dtviz.CARTRegressor().fit({"x": x}, y).tree_
    assert to_nested_tuple(tree.root) == ("x", row_count // 4 - 0.5, 1e9, 1e9 + 0.001)


@given(generate_xy(), st.sampled_from(["entropy", "gini", "error"]), branchings, st.integers(0, 4))
def test_splits_match_brute_force(xy, criterion, branching, min_branch_weight):
    model = dtviz.CARTClassifier(criterion, branching=branching, min_samples_leaf=min_branch_weight)
    assert_splits_match_brute_force(model.fit(*xy), *xy, min_branch_weight)


@given(generate_xy(class_counts=[0]), seeds)
def test_weighted_regression_splits_match_brute_force(xy, seed):
    weights = np.random.default_rng(seed).uniform(0.1, 5, len(xy[1]))
    model = dtviz.CARTRegressor(min_samples_leaf=0).fit(*xy, weights)
    assert_splits_match_brute_force(model, *xy)


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
@pytest.mark.parametrize("class_count", [2, 5])
def test_presorted_splits_match_brute_force_with_weights_and_missing_values(criterion, class_count):
    X, y = make_random_xy(2, 150, ["continuous", "rounded"] * 6, class_count, missing_rate=0.1)
    model = dtviz.ID3Classifier(criterion, max_depth=2)
    assert_splits_match_brute_force(model.fit(X, y, np.linspace(0.5, 3, 150)), X, y)


def test_max_bins_allows_only_thresholds_between_bins():
    X, y = {"x": range(100)}, [0] * 30 + [1] * 70
    tree = dtviz.CARTClassifier(max_bins=4).fit(X, y).tree_
    assert [node.threshold for node in tree if node.split] == [24.5, 49.5]


@given(generate_xy(), classifiers)
def test_max_bins_above_row_count_has_no_effect(xy, estimator_class):
    assert list_structure(estimator_class(max_bins=40).fit(*xy).tree_) == list_structure(
        estimator_class().fit(*xy).tree_
    )


@pytest.mark.parametrize("params", [{"splitter": "random"}, {"max_features": 1}])
def test_random_tree_depends_on_seed_and_fits_all_rows(params):
    X, y = load_xy("wine")
    a, repeated, b = (dtviz.CARTClassifier(random_state=s, **params).fit(X, y) for s in (0, 0, 1))
    assert list_structure(a.tree_) == list_structure(repeated.tree_) != list_structure(b.tree_)
    assert a.score(X, y) == b.score(X, y) == 1


def test_random_thresholds_are_uniform():
    stumps = (dtviz.CARTClassifier(splitter="random", random_state=s) for s in range(200))
    thresholds = [stump.fit({"x": [0, 8]}, [0, 1]).tree_.root.threshold for stump in stumps]
    assert np.quantile(thresholds, [0.25, 0.5, 0.75]) == pytest.approx([2, 4, 6], abs=0.8)


def test_max_features_draws_every_feature():
    X, y = load_xy("iris")
    stumps = (dtviz.CARTClassifier(max_depth=1, max_features=1, random_state=s) for s in range(40))
    assert {stump.fit(X, y).tree_.root.feature for stump in stumps} == set(X)


def test_subset_heuristic_separates_one_class_of_30_categories():
    x = [f"v{i:02}" for i in range(30)]
    tree = dtviz.CARTClassifier().fit({"x": x}, [i % 3 for i in range(30)]).tree_
    assert (tree.n_leaves, tree.depth) == (3, 2)
