"""`choose_alpha`, compared with scikit-learn's grid search."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold

import dtviz
from tests.helpers import list_structure, load_xy, make_random_xy


def test_choose_alpha_matches_grid_search():
    X, y = make_random_xy(0, 120, ["continuous", "text", "rounded"], missing_rate=0.05)
    X = X.astype({"text1": "category"})  # so that every fold knows every category
    folds = KFold(4, shuffle=True, random_state=0)
    choice = dtviz.choose_alpha(dtviz.CARTClassifier(), X, y, cv=folds)
    alphas = dtviz.CARTClassifier().cost_complexity_pruning_path(X, y).ccp_alphas
    grid = {"ccp_alpha": [*np.sqrt(alphas[:-1] * alphas[1:]), np.inf]}
    assert choice.scores.fold_alpha.tolist() == pytest.approx(grid["ccp_alpha"])
    search = GridSearchCV(dtviz.CARTClassifier(), grid, cv=folds).fit(X, y).cv_results_
    means, errors = search["mean_test_score"], search["std_test_score"] / np.sqrt(3)
    assert choice.scores.mean_score.tolist() == pytest.approx(means)
    assert choice.scores.standard_error.tolist() == pytest.approx(errors)

    best = np.flatnonzero(np.isclose(means, means.max()))[-1]
    one_error_choice = dtviz.choose_alpha(
        dtviz.CARTClassifier(), X, y, cv=folds, one_standard_error=True
    )
    assert choice.alpha == alphas[best]
    assert one_error_choice.alpha == alphas[np.flatnonzero(means >= means[best] - errors[best])[-1]]
    assert list_structure(one_error_choice.tree) == list_structure(
        dtviz.CARTClassifier(ccp_alpha=one_error_choice.alpha).fit(X, y).tree_
    )


def test_last_step_is_scored_as_single_leaf():
    X, y = {"x": range(20)}, list("aaaabaaaaabbbbbabbbb")
    scores = dtviz.choose_alpha(dtviz.CARTClassifier(), X, y).scores
    assert scores.mean_score.iloc[-1] == 0.5  # each fold has two rows of each class


def assert_matches_grid_search(choice, model, X, y, folds, scoring, **fit_params):
    grid = {"ccp_alpha": choice.scores.fold_alpha.tolist()}
    search = GridSearchCV(model, grid, cv=folds, scoring=scoring, refit=False)
    means = search.fit(X, y, **fit_params).cv_results_["mean_test_score"]
    assert len(means) > 3
    assert choice.scores.mean_score.tolist() == pytest.approx(means)
    assert choice.alpha == choice.scores.alpha[np.flatnonzero(np.isclose(means, means.max()))[-1]]
    refitted = clone(model).set_params(ccp_alpha=choice.alpha).fit(X, y, **fit_params)
    assert list_structure(choice.tree) == list_structure(refitted.tree_)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("class_count", "scoring"),
    [
        (3, None),
        (3, "balanced_accuracy"),
        (3, "neg_log_loss"),
        (2, "roc_auc"),
        (0, None),
        (0, "neg_mean_absolute_error"),
    ],
)
def test_scoring_and_sample_weight_match_grid_search(class_count, scoring, is_weighted):
    X, y = make_random_xy(1, 90, ["continuous", "few"], class_count, missing_rate=0.05)
    if class_count:  # a declared order that differs from the sorted order of `classes_`
        y = y.astype("category").cat.reorder_categories(range(class_count)[::-1])
    model = (dtviz.CARTClassifier if class_count else dtviz.CARTRegressor)(max_depth=3)
    weights = {"sample_weight": np.linspace(0.1, 4, len(y))} if is_weighted else {}
    folds = KFold(3, shuffle=True, random_state=0)
    choice = dtviz.choose_alpha(model, X, y, folds, scoring=scoring, **weights)
    assert_matches_grid_search(choice, model, X, y, folds, scoring, **weights)


def test_default_score_is_weighted_by_class_weight():
    X, y = make_random_xy(2, 200, ["continuous"] * 2, class_count=10)
    y, class_weight = (y == 9).astype(int), {0: 1, 1: 20}
    model = dtviz.CARTClassifier(class_weight=class_weight)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)

    def score_weighted(y_true, y_pred):
        return accuracy_score(y_true, y_pred, sample_weight=y_true.map(class_weight))

    choice = dtviz.choose_alpha(model, X, y, cv=3)
    assert_matches_grid_search(choice, model, X, y, folds, make_scorer(score_weighted))
    unweighted = dtviz.choose_alpha(model, X, y, cv=3, scoring="accuracy")
    assert choice.tree.n_leaves < unweighted.tree.n_leaves


def test_cv_none_is_stratified_as_in_scikit_learn():
    X, y = load_xy("iris")  # sorted by class
    choice = dtviz.choose_alpha(dtviz.CARTClassifier(), X, y, cv=None)
    assert_matches_grid_search(choice, dtviz.CARTClassifier(), X, y, None, None)
