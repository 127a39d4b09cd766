"""What J48 and the oblique tree share with the other estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import estimator_checks_generator

import dtviz
from tests.helpers import generate_xy, load_xy

pytestmark = pytest.mark.parametrize(
    "estimator_class", [dtviz.J48Classifier, dtviz.ObliqueClassifier]
)


def test_estimator_checks_pass(estimator_class):
    for model, check in estimator_checks_generator(estimator_class()):
        if "array_api" not in str(check):  # needs SciPy started in a special mode
            check(model)


def test_unpickled_model_predicts_and_draws_equally(estimator_class):
    X, y = load_xy("penguins")
    model = estimator_class().fit(X, y)
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.score(X, y) > 0.98
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert dtviz.draw(loaded.tree_.attach_data(X, y)).svg == dtviz.draw(model).svg


def test_grid_search_finds_best_parameter(estimator_class):
    grid = {"min_cases" if estimator_class is dtviz.J48Classifier else "min_samples_leaf": [100, 2]}
    search = GridSearchCV(estimator_class(), grid, cv=3).fit(*load_xy("iris"))
    assert list(search.best_params_.values()) == [2]


@given(xy=generate_xy())
def test_tree_is_invariant_to_row_order(estimator_class, xy):
    X, y = xy
    order = np.random.default_rng(0).permutation(len(X))
    model, shuffled = (
        estimator_class().fit(X, y),
        estimator_class().fit(X.iloc[order], y.iloc[order]),
    )
    assert [n.condition for n in model.tree_] == [n.condition for n in shuffled.tree_]
    np.testing.assert_allclose(model.predict_proba(X), shuffled.predict_proba(X), atol=1e-12)


@given(xy=generate_xy(row_range=(1, 150)))
def test_node_counts_match_node_samples(estimator_class, xy):
    for node in estimator_class().fit(*xy).tree_:
        counts = np.bincount(node.samples.y, node.samples.weights, len(node.counts))
        assert list(node.counts.values()) == pytest.approx(counts.tolist())
        assert node.depth == len(node.path) - 1


@given(xy=generate_xy(missing_rates=[0], column_types=("continuous", "rounded", "few")))
def test_rules_agree_with_predict(estimator_class, xy):
    X, y = xy
    model = estimator_class().fit(X, y)
    rules = model.tree_.rules()
    matches = np.array([rule.matches(X) for rule in rules])
    assert (matches.sum(axis=0) == 1).all()
    assert [rules[i].prediction for i in matches.argmax(axis=0)] == model.predict(X).tolist()


@pytest.mark.parametrize("scale", [1.0, 1e150, 1.7e307])
def test_fit_separates_extreme_values(estimator_class, scale):
    X = np.array([[-9, -8], [-3, -2], [4, 5], [-8, -9], [-2, -3], [5, 4]]).repeat(9, axis=0) * scale
    y = np.repeat([0, 1], 27)
    assert estimator_class().fit(X, y).score(X, y) == 1


def test_fit_ignores_constant_and_missing_columns(estimator_class):
    X = pd.DataFrame(
        {"missing": np.nan, "constant": 1.0, "x": range(12), "none": None, "word": "a"}
    )
    X["day"] = pd.date_range("2020-01-01", periods=12)
    tree = estimator_class().fit(X, X["x"] > 5).tree_
    assert (tree.root.feature, tree.n_leaves) == ("x", 2)
    assert estimator_class().fit(X[["missing", "constant", "none"]], X["x"] > 5).get_n_leaves() == 1
