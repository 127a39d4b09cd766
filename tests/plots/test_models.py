"""Plots of custom criteria, loaded trees, weighted scores and ordered categories."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import dtviz
from dtviz import CARTClassifier, CARTRegressor, plots
from dtviz.model import Tree
from tests.helpers import load_xy, make_random_xy
from tests.plots.plot_helpers import get_full_text, get_line_data, get_texts

X, Y = make_random_xy(0, 200, ["continuous"] * 3)
TRAIN, VALID = (X[:100], Y[:100]), (X[100:], Y[100:])
for_each_format = pytest.mark.parametrize(
    "reload",
    [lambda tree: pickle.loads(pickle.dumps(tree)), lambda tree: Tree.from_json(tree.to_json())],
    ids=["pickle", "json"],
)


def root_gini(p):
    return np.sqrt(1 - (p**2).sum(axis=-1))


def test_impurity_plots_function_under_its_name_with_first_class_on_x_axis():
    plot = plots.impurity(["gini", root_gini, lambda p: p[..., 0] ** 2 * p[..., 1]])
    assert np.interp(0.3, *get_line_data(plot, "root_gini")) == pytest.approx(0.42**0.5)
    assert np.interp(0.3, *get_line_data(plot, "custom")) == pytest.approx(0.09 * 0.7)
    assert len({line.get_color() for line in plot.lines}) == 3


def test_chord_accepts_function():
    # √0.42 − (√0.48 + √0.32) / 2
    assert "gain 0.0188" in get_texts(plots.chord([[3, 2], [4, 1]], root_gini))


def test_chord_shows_negative_gain_of_function_that_is_not_concave():
    # (0.1 × 0.9)² − (0² + (0.2 × 0.8)²) / 2
    plot = plots.chord([[0, 5], [1, 4]], lambda p: p.prod(axis=-1) ** 2)
    assert "gain -0.0047" in get_texts(plot)


def test_thresholds_accept_function_as_argument_or_from_tree():
    x, y = [1, 2, 3, 4], list("aabb")
    one_sided_gain = 0.5**0.5 - 3 / 4 * (4 / 9) ** 0.5
    model = CARTClassifier(criterion=root_gini).fit({"x": x}, y)
    for plot in (plots.thresholds(x, y, root_gini), plots.thresholds(model, "x")):
        gains = get_line_data(plot, "gain")[1]
        assert gains == pytest.approx([one_sided_gain, 0.5**0.5, one_sided_gain])


def test_thresholds_follow_order_of_categorical():
    sizes, y = pd.Categorical(list("LMSL"), list("SML"), ordered=True), list("baab")
    plot = plots.thresholds(pd.Series(sizes, name="size"), y, "gini")
    np.testing.assert_allclose(get_line_data(plot, "Gini index"), [[0.5, 1.5], [1 / 3, 0]])
    assert [label.get_text() for label in plot.get_xticklabels()] == list("SML")
    assert "0 at ≤ M" in get_texts(plot)
    assert "uses no threshold" not in get_full_text(plot)
    multiway = dtviz.ID3Classifier().fit({"size": sizes}, y)
    assert "uses no threshold" in get_full_text(plots.thresholds(multiway, "size"))


@for_each_format
@pytest.mark.parametrize(
    "estimator", [CARTClassifier, dtviz.J48Classifier, dtviz.ObliqueClassifier]
)
def test_loaded_classifier_plots_equal_fitted_ones(reload, estimator):
    X, y = load_xy("penguins")
    tree = estimator().fit(X, y).tree_
    loaded, feature = reload(tree), X.select_dtypes("number").columns[0]
    pairs = [
        (plots.regions(loaded, X, y, at=loaded.node(1)), plots.regions(tree, at=tree.node(1))),
        (
            plots.thresholds(loaded.node(1), feature=feature, X=X, y=y),
            plots.thresholds(tree.node(1), feature),
        ),
        (plots.depth_curve(loaded, X=X, y=y), plots.depth_curve(tree)),
        (plots.alpha_curve(loaded, X, y, X=X, y=y), plots.alpha_curve(tree, X, y)),
        (plots.importances(loaded), plots.importances(tree)),
    ]
    for actual, expected in pairs:
        assert actual.svg == expected.svg


@for_each_format
def test_loaded_regressor_steps_match_leaf_means(reload):
    X, y = {"x": [1, 2, 3, 4]}, [5, 5, 9, 7]
    plot = plots.steps(reload(CARTRegressor().fit(X, y).tree_), X, y)
    assert get_line_data(plot, "prediction")[1].tolist() == [5, 5, 9, 9, 7, 7]


def test_loaded_tree_needs_only_validation_rows_for_curve():
    model = CARTClassifier().fit(*TRAIN)
    plot = plots.depth_curve(Tree.from_json(model.tree_.to_json()), *VALID)
    assert "training" not in get_texts(plot)
    assert get_line_data(plot, "validation")[1][-1] == pytest.approx(model.score(*VALID))


@pytest.mark.parametrize(
    "create_plot",
    [
        plots.regions,
        plots.depth_curve,
        plots.alpha_curve,
        lambda t: plots.thresholds(t, X.columns[0]),
    ],
)
def test_loaded_tree_without_rows_raises(create_plot):
    with pytest.raises(ValueError, match=r"X and y|X=X, y=y"):
        create_plot(Tree.from_json(CARTClassifier().fit(*TRAIN).tree_.to_json()))


def test_class_weights_are_named_on_score_axis():
    first_class = Y.iloc[0]
    model = CARTClassifier(class_weight={first_class: 5}).fit(*TRAIN)
    plot = plots.depth_curve(model, *VALID)
    weights = np.where(VALID[1] == first_class, 5, 1)
    expected = accuracy_score(VALID[1], model.predict(VALID[0]), sample_weight=weights)
    assert get_line_data(plot, "validation")[1][-1] == pytest.approx(expected)
    assert plot.get_ylabel() == plots.alpha_curve(model).get_ylabel() == "weighted accuracy"


def test_sample_weights_are_attributed_to_training_score_only():
    model = CARTClassifier().fit(*TRAIN, sample_weight=np.arange(100) % 3 + 1)
    assert plots.depth_curve(model).get_ylabel() == "weighted accuracy"
    plot = plots.depth_curve(model, *VALID)
    assert plot.get_ylabel() == "accuracy"
    assert "training score is weighted" in get_full_text(plot)


def score_size(model, X, y):
    return -model.get_n_leaves()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "accuracy"),
        ({"sample_weight": np.arange(100) % 3 + 1}, "weighted accuracy"),
        ({"scoring": "f1_macro"}, "f1_macro"),
        ({"scoring": score_size}, "score_size"),
    ],
)
def test_alpha_curve_names_scoring(options, expected):
    plot = plots.alpha_curve(dtviz.choose_alpha(CARTClassifier(), *TRAIN, **options))
    assert plot.get_ylabel() == expected
    assert f"and {expected} " in get_full_text(plot)
