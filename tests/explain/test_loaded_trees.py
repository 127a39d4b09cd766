"""Worked solutions for a tree that was saved, and so holds no training rows."""

import pickle

import pytest

import dtviz
from dtviz import CARTClassifier, CARTRegressor, ID3Classifier, J48Classifier, Tree, explain
from tests.explain.helpers import fit_column, flatten_text
from tests.helpers import load_xy

ESTIMATORS = [
    ("watermelon2a", ID3Classifier()),
    ("watermelon2a", J48Classifier(prune=False)),
    ("watermelon3", ID3Classifier(class_weight={"good": 3, "bad": 1})),
    ("iris", CARTClassifier(min_impurity_decrease=0.1)),
    ("diabetes", CARTRegressor(max_depth=2)),
]


@pytest.fixture(scope="module", params=ESTIMATORS)
def fitted(request):
    name, estimator = request.param
    X, y = load_xy(name)
    return estimator.fit(X, y).tree_, X, y


@pytest.fixture(params=["pickle", "json"])
def loaded(request, fitted):
    if request.param == "json":
        return Tree.from_json(fitted[0].to_json())
    return pickle.loads(pickle.dumps(fitted[0]))


def test_solutions_without_rows_equal_originals(fitted, loaded):
    tree, X, y = fitted
    for create_solution in (
        explain.effective_alpha,
        explain.weakest_link,
        lambda tree: explain.cost_complexity(tree, 0.01),
        lambda tree: explain.prediction(tree, X.iloc[0]),
        lambda tree: explain.prediction(tree, dict.fromkeys(X)),
        lambda tree: explain.pruning(dtviz.post_prune(tree, X[::2], y[::2]), 0),
        *([explain.entropy] if tree.classes else []),
    ):
        assert create_solution(loaded).text == create_solution(tree).text
    for leaf in tree.leaves:
        actual, expected = explain.leaf(loaded, leaf.id), explain.leaf(leaf)
        assert (actual.value, actual.numbers) == (expected.value, expected.numbers)


def test_solutions_with_rows_equal_originals(fitted, loaded):
    tree, X, y = fitted
    for node in list(tree)[:4]:
        for function in explain.node, explain.candidates:
            assert function(loaded.node(node.id), X=X, y=y).text == function(node).text
    leaf = tree.leaves[0]
    assert explain.leaf(loaded, leaf.id, X=X, y=y).text == explain.leaf(leaf).text
    assert explain.split(loaded.attach_data(X, y).root).text == explain.split(tree).text


def test_missing_rows_raise_error_that_names_remedy(loaded):
    for function in explain.node, explain.candidates:
        with pytest.raises(ValueError, match="Pass X and y"):
            function(loaded)
    for function in explain.split, explain.thresholds, explain.subsets, explain.blanks:
        with pytest.raises(ValueError, match=r"Pass tree\.attach_data\(X, y\)"):
            function(loaded)


def test_regression_leaf_without_rows_states_loss():
    tree = Tree.from_json(fit_column([1, 1], [1, 3], CARTRegressor).tree_.to_json())
    assert "Loss(D) = 1/|D| Σᵢ (yᵢ − y\u0304)² = 1 " in flatten_text(explain.leaf(tree))
    assert "It predicts 2, the mean of its 2 training rows." in explain.leaf(tree).text
