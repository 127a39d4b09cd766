"""The estimators work in scikit-learn's checks, searches, pipelines and ensembles."""

import pickle

import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import estimator_checks_generator

import dtviz
from dtviz import CARTClassifier, J48Classifier, ObliqueClassifier
from tests.helpers import CLASSIFIERS, list_structure, load_xy

MIXED_X, MIXED_Y = (
    pd.DataFrame({"a": range(12), "b": ["u", "v", None] * 4}),
    ["no"] * 6 + ["yes"] * 6,
)


@pytest.mark.parametrize(
    "model", [CARTClassifier(random_state=0), ObliqueClassifier(random_state=0), J48Classifier()]
)
def test_inspection_and_calibration_accept_raw_frame(model):
    importances = permutation_importance(
        model.fit(MIXED_X, MIXED_Y), MIXED_X, MIXED_Y, random_state=0
    ).importances_mean
    assert importances[0] > 0 == importances[1]
    calibrated = CalibratedClassifierCV(model, cv=3).fit(MIXED_X, MIXED_Y)
    assert calibrated.predict(MIXED_X.iloc[[0, -1]]).tolist() == ["no", "yes"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator_class", [*CLASSIFIERS, dtviz.CARTRegressor])
def test_estimator_checks_pass(estimator_class):
    for model, check in estimator_checks_generator(estimator_class()):
        if "array_api" not in str(check):  # needs SciPy started in a special mode
            check(model)


def test_grid_search_accepts_raw_frame():
    search = GridSearchCV(dtviz.C45Classifier(), {"max_depth": [0, 4]}).fit(*load_xy("penguins"))
    assert search.best_params_ == {"max_depth": 4}
    assert search.best_score_ > 0.9


def test_estimator_works_in_pipeline():
    X, y = load_xy("wine")
    pipeline = make_pipeline(StandardScaler(), dtviz.CARTClassifier()).fit(X, y)
    assert pipeline.predict(X).tolist() == y.tolist()
    assert cross_val_score(pipeline, X, y).mean() > 0.8


def test_ensembles_accept_text_and_missing_values():
    X, y = load_xy("penguins")
    bagged = BaggingClassifier(dtviz.CARTClassifier(), 10, random_state=0).fit(X[::3], y[::3])
    assert bagged.score(X[1::3], y[1::3]) > 0.93
    X, y = load_xy("breast_cancer")
    boosted = AdaBoostClassifier(dtviz.CARTClassifier(max_depth=1), n_estimators=10).fit(X, y)
    reference = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=10).fit(X, y)
    assert boosted.estimator_weights_ == pytest.approx(reference.estimator_weights_)


def test_pickle_preserves_tree_and_probabilities():
    X, y = load_xy("penguins")
    model = dtviz.C45Classifier().fit(X, y)
    loaded = pickle.loads(pickle.dumps(model))
    assert list_structure(loaded.tree_) == list_structure(model.tree_)
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
