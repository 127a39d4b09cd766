"""The plotted numbers, compared with the notes, hand calculations and scikit-learn."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz import CARTClassifier, plots
from tests.helpers import load_xy, make_random_xy
from tests.plots.plot_helpers import get_full_text, get_line_data, get_texts

X, Y = make_random_xy(0, 400, ["continuous"] * 3)
TRAIN, VALID = (X[:200], Y[:200]), (X[200:], Y[200:])


def test_impurity_curves_match_hand_values():
    plot = plots.impurity(["entropy", "gini", "error", "half_entropy"])
    expected_heights = {
        "entropy": 0.881291,
        "Gini impurity": 0.42,
        "error rate": 0.3,
        "entropy / 2": 0.440645,
    }
    for name, height in expected_heights.items():
        actual = np.interp([0, 0.3, 1], *get_line_data(plot, name))
        assert actual == pytest.approx([0, height, 0], abs=1e-6)


def test_chord_shows_gini_gain_and_no_error_rate_gain():
    gini, error = (get_texts(plots.chord([[3, 2], [4, 1]], name)) for name in ("gini", "error"))
    assert {"parent 0.42", "branches 0.48, 0.32", "weighted mean 0.4"} <= set(gini)
    assert "gain 0.02" in gini
    assert {"parent 0.3", "weighted mean 0.3", "no gain"} <= set(error)


def test_chord_accepts_multiway_split_with_empty_branch():
    branches = [[3, 3], [4, 2], [1, 4], [0, 0]]
    assert "gain 0.108" in get_texts(plots.chord(branches, "entropy"))


def test_thresholds_match_notes():
    X, y = load_xy("watermelon3a")
    assert "0.262 at 0.3815" in get_texts(plots.thresholds(X["density"], y))
    node = dtviz.ID3Classifier().fit(X, y).tree_.root.children[">"]
    assert "0.317 at 0.3815" in get_texts(plots.thresholds(node, "density"))
    assert "0.262 at 0.3815" in get_texts(plots.thresholds(node.tree, "density"))
    X, y = load_xy("fruit")
    actual = get_line_data(plots.thresholds(X["width"], y, "gini"), "Gini index")
    np.testing.assert_allclose(actual, [[6.25, 6.55, 6.75, 6.95], [2 / 5, 1 / 4, 4 / 9, 2 / 5]])
    assert "2 thresholds tie" in get_full_text(plots.thresholds(X["height"], y, "gini"))


def test_thresholds_note_other_splitter():
    root = dtviz.J48Classifier().fit(*load_xy("watermelon3a")).tree_.root
    assert "its own way" in get_full_text(plots.thresholds(root, "sugar"))


def test_thresholds_plot_squared_loss():
    plot = plots.thresholds([1, 2, 3], [0.0, 2.0, 8.0], "squared_error")
    assert get_line_data(plot, "squared loss")[1] == pytest.approx([18 / 3, 2 / 3])


def test_depth_curve_matches_refitted_models():
    plot = plots.depth_curve(CARTClassifier(max_depth=4).fit(*TRAIN), *VALID)
    refits = [CARTClassifier(max_depth=depth).fit(*TRAIN) for depth in range(5)]
    scores = [model.score(*VALID) for model in refits]
    assert get_line_data(plot, "validation")[1] == pytest.approx(scores)
    assert get_line_data(plot, "training")[1] == pytest.approx(
        [model.score(*TRAIN) for model in refits]
    )
    best = np.argmax(scores)
    assert f"depth {best}, with {refits[best].get_n_leaves()} leaves" in get_full_text(plot)


@pytest.mark.parametrize("seed", range(3))
def test_printed_alpha_reproduces_marked_tree(seed):
    X, y = make_random_xy(seed, 400, ["continuous"] * 3)
    plot = plots.alpha_curve(CARTClassifier().fit(X[:200], y[:200]), X[200:], y[200:])
    alpha, leaves = re.search(r"α = (\S+), with (\d+) lea", get_full_text(plot)).groups()
    refit = CARTClassifier(ccp_alpha=float(alpha)).fit(X[:200], y[:200])
    assert refit.get_n_leaves() == int(leaves)
    assert refit.score(X[200:], y[200:]) == pytest.approx(
        get_line_data(plot, "validation")[1].max()
    )


def test_alpha_curve_marks_cross_validated_choice():
    choice = dtviz.choose_alpha(CARTClassifier(), *TRAIN, one_standard_error=True)
    assert re.search(
        rf"Chosen: α = \S+, with {choice.tree.n_leaves} lea",
        get_full_text(plots.alpha_curve(choice)),
    )


@pytest.mark.parametrize("y", [[0, 0, 0, 0], [0, 1, 1, 0]], ids=["lone root", "no gain"])
@pytest.mark.parametrize("plot", [plots.depth_curve, plots.alpha_curve])
def test_curves_accept_trivial_trees(plot, y):
    X = [[0], [0], [1], [1]] if y[1] else [[0]] * 4
    model = CARTClassifier().fit(X, [*y[:2], *y[:2]])
    assert "validation" not in get_texts(plot(model))
    assert "with 1 leaf" in get_full_text(plot(model, X, y))


def test_importances_are_sorted_and_omitted_ones_summed():
    X, y = load_xy("breast_cancer")
    forest = RandomForestClassifier(5, random_state=0).fit(X, y)
    expected = pd.Series(forest.feature_importances_, X.columns).sort_values(ascending=False)
    for model in (forest, expected[::-1]):
        plot = plots.importances(model)
        assert [bar.get_width() for bar in plot.patches] == pytest.approx(expected[:12].tolist())
        assert [t.get_text() for t in plot.get_yticklabels()] == expected.index[:12].tolist()
        assert f"18 more columns, with {expected[12:].sum():.3f}" in get_full_text(plot)


def test_importances_of_a_list_are_averaged_by_name():
    trees = [DecisionTreeClassifier().fit(X.iloc[:, :1], Y), CARTClassifier().fit(X.iloc[:, 2:], Y)]
    assert [bar.get_width() for bar in plots.importances(trees).patches] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plots.impurity("Gini"), "Did you mean 'gini'"),
        (lambda: plots.chord([[1, 2, 3], [1, 1, 1]]), "two class counts"),
        (lambda: plots.chord([[1, -2], [1, 1]]), "two class counts"),
        (lambda: plots.chord("ab"), "two class counts"),
        (lambda: plots.thresholds(["a", "b"], [0, 1]), "holds categories"),
        (lambda: plots.thresholds([1, 1], [0, 1]), "two different values"),
        (lambda: plots.thresholds([1, 2], [0]), "x has 2 rows"),
        (lambda: plots.importances(len), "no feature_importances_"),
        (lambda: plots.panels(0), "n must be"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
