"""Multivariate trees."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import CARTClassifier, ObliqueClassifier
from dtviz.model import LinearSplit
from dtviz.oblique import linear_split
from dtviz.training import evaluate_split
from tests.helpers import generate_xy, load_xy, make_random_xy

seeds = st.integers(0, 2**31)


def get_root_gain(model):
    return model.tree_.impurity_decreases[0]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_watermelon_tree_has_two_splits(criterion):
    X, y = load_xy("watermelon3a")
    model = ObliqueClassifier(criterion).fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (3, 1)


def test_manual_splits_reproduce_figure_4_13():
    X, y = load_xy("watermelon3a")
    tree = CARTClassifier(max_depth=0).fit(X, y).tree_
    tree = tree.split_leaf(0, linear_split(tree.table, {"density": -0.8, "sugar": -0.044}, -0.313))
    second = linear_split(tree.table, {"density": -0.365, "sugar": 0.366}, -0.158)
    tree = tree.split_leaf(1, second)
    assert str(tree.root.split) == "-0.8 × density − 0.044 × sugar ≤ -0.313"
    assert [X.index[leaf.samples.rows].tolist() for leaf in tree.leaves] == [
        [9, 13, 14, 16, 17],
        [1, 2, 3, 4, 5, 6, 7, 8],
        [10, 11, 12, 15],
    ]


@given(seeds, st.integers(4, 13))
def test_split_of_few_points_matches_brute_force(seed, n):
    generator = np.random.default_rng(seed)
    X, y = generator.normal(size=(n, 2)), generator.integers(0, 3, n)
    gains = [0]
    # Any line can be moved until it touches two points, and each of those put on either side.
    for i, j in combinations(range(n), 2):
        is_above = (X - X[i]) @ ((X[j] - X[i])[::-1] * [1, -1]) > 0
        for is_above[i], is_above[j] in [(0, 0), (0, 1), (1, 0), (1, 1)]:
            parts = [part for part in (y[is_above], y[~is_above]) if len(part)]
            purity = sum((np.bincount(part) ** 2).sum() / len(part) for part in parts)
            gains.append((purity - (np.bincount(y) ** 2).sum() / n) / n)
    assert get_root_gain(ObliqueClassifier(max_depth=1).fit(X, y)) == pytest.approx(max(gains))


@pytest.mark.parametrize(("row_count", "column_count"), [(60, 2), (500, 2), (300, 6)])
def test_linearly_separable_classes_need_one_split(row_count, column_count):
    for seed in range(8):
        generator = np.random.default_rng(seed)
        X = generator.normal(size=(row_count, column_count))
        y = X @ generator.normal(size=column_count) > 0.2
        assert ObliqueClassifier().fit(X, y).get_n_leaves() == 2


def test_subsampled_search_finds_boundary():
    X = np.random.default_rng(0).normal(size=(9000, 2))
    y = X[:, 0] > 2 * X[:, 1]
    model = ObliqueClassifier(max_depth=1).fit(X, y)
    assert model.score(X, y) > 0.998
    assert model.tree_.root.split.slopes == pytest.approx((-0.5, 1), abs=0.01)


def test_irrelevant_feature_has_no_coefficient():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    X = X[abs(X["a"] + X["c"]) > 0.3]
    split = ObliqueClassifier().fit(X, X["a"] + X["c"] > 0).tree_.root.split
    assert list(split.coefficients) == ["a", "c"]


def test_univariate_split_is_preferred_on_tie():
    root = ObliqueClassifier().fit(*load_xy("iris")).tree_.root
    assert str(root.split) == "petal length (cm) ≤ 2.45"


@given(generate_xy(row_range=(5, 90)), st.sampled_from([1e-9, 0.001, 2.54, 37.3, 1e12]), seeds)
def test_predictions_are_invariant_to_feature_scale(xy, factor, seed):
    X, y = xy
    numeric = X.select_dtypes("number").columns
    generator = np.random.default_rng(seed)
    X_new = X.sample(400, replace=True, random_state=0)
    X_new[numeric] = generator.normal(size=(400, len(numeric))).round(2)

    def rescale_rows(rows):
        return rows.assign(**{name: rows[name] * factor for name in numeric[:1]})

    model, scaled = ObliqueClassifier().fit(X, y), ObliqueClassifier().fit(rescale_rows(X), y)
    for rows in (X, X_new):
        np.testing.assert_allclose(
            scaled.predict_proba(rescale_rows(rows)), model.predict_proba(rows)
        )


@given(generate_xy(row_range=(5, 120)))
def test_gain_is_at_least_cart_gain(xy):
    oblique_tree, cart_tree = (
        m(max_depth=1).fit(*xy).tree_ for m in (ObliqueClassifier, CARTClassifier)
    )
    if not cart_tree.root.is_leaf:
        gains = [
            evaluate_split(t.root.samples, t.root.split, t.params.criterion).gain
            for t in (oblique_tree, cart_tree)
        ]
        assert (
            gains[0] > gains[1]
            if isinstance(oblique_tree.root.split, LinearSplit)
            else gains[0] == gains[1]
        )


@given(generate_xy(row_range=(5, 120)), st.integers(1, 9))
def test_leaves_respect_size_limits(xy, min_size):
    tree = ObliqueClassifier(min_samples_leaf=min_size).fit(*xy).tree_
    assert tree.root.is_leaf or min(leaf.n_rows for leaf in tree.leaves) > min_size - 1e-6
    weights = 1 + np.arange(len(xy[1])) % 4
    tree = ObliqueClassifier(min_weight_fraction_leaf=min_size / 30).fit(*xy, weights).tree_
    assert min(leaf.weight for leaf in tree.leaves) > min_size / 30 * weights.sum() - 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_printed_split_is_short_and_routes_rows_equally(seed):
    X, y = make_random_xy(seed, 150, ["continuous", "rounded", "continuous"])
    X = X * [1000, 1, 0.001] + [0, 50, 0]
    nodes = [n for n in ObliqueClassifier().fit(X, y).tree_ if isinstance(n.split, LinearSplit)]
    assert nodes
    for node in nodes:
        code = str(node.split).replace("×", "*").replace("−", "-").replace("≤", "<=")
        passing = np.flatnonzero(X.eval(code))
        first = node.children["<="].samples.rows
        assert np.intersect1d(passing, node.samples.rows).tolist() == first.tolist()
        assert len(node.split.threshold_text.strip("-0.")) < 11


def test_integer_weight_equals_repeated_rows():
    X, y = make_random_xy(3, 60, ["continuous"] * 3, class_count=3)
    repeats = np.random.default_rng(0).integers(0, 4, 60)
    weighted = ObliqueClassifier().fit(X, y, sample_weight=repeats)
    repeated = ObliqueClassifier().fit(X.loc[X.index.repeat(repeats)], y.repeat(repeats))
    assert weighted.predict(X).tolist() == repeated.predict(X).tolist()


def test_missing_term_takes_both_branches():
    X = pd.DataFrame({"a": [0, 1, 2, 3, 1, 3], "b": [1, 2, 3, 4, 0, 2], "c": 0})
    model = ObliqueClassifier().fit(X, list("uuuudd"))
    rows = {"a": [None, 0], "b": [9, 9], "c": [0, None]}
    np.testing.assert_allclose(model.predict_proba(rows), [[1 / 3, 2 / 3], [0, 1]])


def test_max_depth_and_ccp_alpha_give_subtrees():
    X, y = make_random_xy(1, 200, ["continuous"] * 2)
    full = ObliqueClassifier().fit(X, y).tree_
    assert str(ObliqueClassifier(max_depth=2).fit(X, y).tree_) == str(full.cut(2))
    pruned = ObliqueClassifier(ccp_alpha=0.01).fit(X, y).tree_
    assert str(pruned) == str(dtviz.prune_at(full, 0.01)) != str(full)
    assert ObliqueClassifier(max_leaf_nodes=5).fit(X, y).get_n_leaves() == 5
    assert dtviz.choose_alpha(ObliqueClassifier(), X, y, cv=3).tree.n_leaves < full.n_leaves


def test_invalid_criterion_and_slopes_raise_value_error():
    X, y = load_xy("watermelon3")
    with pytest.raises(ValueError, match="Choose from 'gini', 'entropy'"):
        ObliqueClassifier("gain_ratio").fit(X, y)
    dataset = CARTClassifier().fit(X, y).tree_.table
    with pytest.raises(ValueError, match="'color' has the type 'category'"):
        linear_split(dataset, {"color": 1}, 0)
    with pytest.raises(ValueError, match="must not be 0"):
        linear_split(dataset, {"sugar": 0}, 0)
