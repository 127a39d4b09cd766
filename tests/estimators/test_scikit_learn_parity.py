"""On numeric features the estimators build scikit-learn's trees."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from tests.helpers import make_random_xy

# Uneven weights leave no ties, except where two columns divide a node's rows alike.
# They add up exactly, or scikit-learn would split pure nodes on its rounding errors.
WEIGHTS = np.random.default_rng(0).integers(2**11, 2**13, 600) / 2**12
PARAMETER_SETS = [
    {"max_depth": 3},
    {"min_samples_split": 60},
    {"min_samples_split": 0.1},
    {"min_samples_leaf": 15},
    {"min_samples_leaf": 0.04},
    {"min_weight_fraction_leaf": 0.03},
    {"min_impurity_decrease": 0.008},
    {"max_leaf_nodes": 12},
    {"max_leaf_nodes": 12, "max_depth": 4},
    {"ccp_alpha": 0.01},
    {},
]


def fit_both(criterion, **params):
    """Our model and scikit-learn's, fitted on the same rows."""
    is_regression = criterion == "squared_error"
    X, y = make_random_xy(3, 600, ["continuous", "rounded", "few"] * 2, 0 if is_regression else 3)
    X = X.astype("float32").astype(float)  # scikit-learn rounds to 32 bits
    model = (dtviz.CARTRegressor if is_regression else dtviz.CARTClassifier)(criterion, **params)
    reference_class = DecisionTreeRegressor if is_regression else DecisionTreeClassifier
    reference = reference_class(criterion=criterion, random_state=0, **params)
    return model.fit(X, y, WEIGHTS), reference.fit(X, y, WEIGHTS), X, y


def list_node_rows(model, X):
    return sorted(rows for rows in model.decision_path(X).T.tolil().rows)


@pytest.mark.parametrize("params", PARAMETER_SETS, ids=str)
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_tree_matches_scikit_learn(criterion, params):
    model, reference, X, _ = fit_both(criterion, **params)
    assert model.get_n_leaves() > 3
    assert (model.get_depth(), model.get_n_leaves()) == (
        reference.get_depth(),
        reference.get_n_leaves(),
    )
    assert list_node_rows(model, X) == list_node_rows(reference, X)
    assert model.predict(X) == pytest.approx(reference.predict(X))


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 1: 1, 2: 0.5}])
def test_predictions_and_attributes_match_scikit_learn(class_weight):
    model, reference, X, y = fit_both(
        "log_loss", max_depth=3, min_samples_leaf=25, class_weight=class_weight
    )
    X_new = X + 0.013
    assert model.predict_proba(X_new) == pytest.approx(reference.predict_proba(X_new))
    with np.errstate(divide="ignore"):
        assert model.predict_log_proba(X_new) == pytest.approx(reference.predict_log_proba(X_new))
    assert model.score(X_new, y, WEIGHTS) == pytest.approx(reference.score(X_new, y, WEIGHTS))
    assert model.feature_importances_ == pytest.approx(reference.feature_importances_)
    assert (
        len(set(zip(model.apply(X), reference.apply(X), strict=True))) == reference.get_n_leaves()
    )
    for name in ("classes_", "feature_names_in_", "max_features_", "n_classes_", "n_outputs_"):
        assert np.array_equal(getattr(model, name), getattr(reference, name)), name


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_pruning_path_matches_scikit_learn(criterion):
    model, reference, X, y = fit_both(criterion, min_samples_leaf=3)
    path, expected = (m.cost_complexity_pruning_path(X, y, WEIGHTS) for m in (model, reference))
    assert path.ccp_alphas == pytest.approx(expected.ccp_alphas)
    assert path.impurities == pytest.approx(expected.impurities)


@pytest.mark.parametrize("max_features", ["sqrt", "log2", 0.5, 4, None])
def test_max_features_matches_scikit_learn(max_features):
    model, reference, *_ = fit_both("gini", max_depth=1, max_features=max_features)
    assert model.max_features_ == reference.max_features_
