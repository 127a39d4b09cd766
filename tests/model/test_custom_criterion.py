"""A user's impurity function as `criterion=`."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz.model import StopReason, Tree
from tests import brute_force
from tests.helpers import CLASSIFIERS, generate_xy, list_structure, load_xy, make_random_xy

branchings = st.sampled_from(["multiway", "binary"])


def compute_gini(p):
    return (p * (1 - p)).sum(axis=-1)


def compute_entropy(p):
    return -np.where(p > 0, p * np.log2(p), 0).sum(axis=-1)


def compute_asymmetric(p):
    return (np.arange(1, p.shape[-1] + 1) ** 2 * p * (1 - p) ** 2).sum(axis=-1)


def compute_non_concave(p):
    return compute_gini(p) ** 3


def compute_first_against_rest(p):
    """It is 0 for some mixed nodes."""
    return p[..., 0] * p[..., 1:].sum(axis=-1)


functions = st.sampled_from([compute_asymmetric, compute_non_concave, compute_first_against_rest])


@pytest.mark.parametrize(
    ("name", "function"), [("gini", compute_gini), ("entropy", compute_entropy)]
)
@pytest.mark.parametrize("estimator_class", [*CLASSIFIERS, dtviz.ObliqueClassifier])
@pytest.mark.parametrize(("class_count", "missing_rate"), [(2, 0), (4, 0.1)])
def test_function_equal_to_builtin_gives_same_tree(
    estimator_class, name, function, class_count, missing_rate
):
    X, y = make_random_xy(0, 90, ["continuous", "rounded", "text"], class_count, missing_rate)
    weights = np.linspace(0.5, 2, len(y)) if missing_rate else None
    actual, expected = (estimator_class(c).fit(X, y, weights) for c in (function, name))
    assert str(actual.tree_) == str(expected.tree_)
    np.testing.assert_allclose(actual.feature_importances_, expected.feature_importances_)
    np.testing.assert_allclose(*(dtviz.cost_complexity_path(m, X, y) for m in (actual, expected)))


@pytest.mark.parametrize(
    "params", [{"max_bins": 8}, {"splitter": "random"}, {"max_features": 1}, {"max_leaf_nodes": 9}]
)
def test_function_works_with_other_parameters_and_choose_alpha(params):
    X, y = load_xy("wine")
    actual, expected = (
        dtviz.choose_alpha(dtviz.CARTClassifier(c, random_state=0, **params), X, y, cv=2)
        for c in (compute_gini, "gini")
    )
    assert str(actual.tree) == str(expected.tree)
    np.testing.assert_allclose(actual.scores, expected.scores)


@given(generate_xy(), functions, branchings)
def test_splits_and_leaves_match_brute_force(xy, function, branching):
    X, y = xy
    tree = dtviz.ID3Classifier(function, branching=branching).fit(X, y).tree_

    def compute_impurity(proportions):
        return function(np.array(proportions))

    for node in tree:
        if node.is_leaf and node.stop is not StopReason.NO_GAIN:
            continue
        rows, weights = node.samples.rows, node.samples.weights
        gains = {}
        for name in X:
            column = list(zip(X[name].iloc[rows], y.iloc[rows], weights, strict=True))
            gain = brute_force.find_best_gain(column, compute_impurity, branching, 0, tree.classes)
            gains[name] = -np.inf if gain is None else gain
        if node.is_leaf:
            assert max(gains.values()) < 0
        else:
            actual = tree.training_summary.gains[node.id], gains[node.feature]
            assert actual == pytest.approx([max(gains.values())] * 2, abs=1e-9)


@given(generate_xy(), functions, branchings)
def test_textbook_builds_same_tree(xy, function, branching):
    expected = dtviz.ID3Classifier(function, branching=branching).fit(*xy).tree_
    actual = dtviz.textbook.learn(*xy, function, branching)
    assert list_structure(actual) == list_structure(expected)


@pytest.mark.parametrize("scale", [0.01, 1e6])
def test_tree_is_invariant_to_impurity_scale(scale):
    X, y = make_random_xy(1, 120, ["few", "few", "text"], class_count=3)
    for estimator_class in (dtviz.CARTClassifier, dtviz.ObliqueClassifier):
        actual = estimator_class(lambda p: scale * compute_gini(p)).fit(X, y).tree_
        assert str(actual) == str(estimator_class().fit(X, y).tree_)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda p: 1 - (p**2).sum(), r"returned shape \(\).*axis=-1"),
        (lambda p: p * (1 - p), "returned shape"),
        (lambda p: 1 - sum(p**2), "returned shape"),
        (lambda p: None, "returned shape"),
        (lambda p: -(p * np.log2(p)).sum(axis=-1), "returned nan.*0 log 0"),
        (lambda p: -compute_gini(p), "returned -0.6.*at least 0"),
        (lambda p: (p**2).sum(axis=-1), "returned 1 .*0 if one class has every row"),
        (lambda p: "gini", "criterion failed on proportions of shape"),
        (lambda p: -sum(q * np.log2(q) for q in p if q > 0), "criterion failed on proportions"),
        (lambda p: 2 * p[0] * p[1], "criterion failed on proportions"),
        (lambda y_true, y_pred: 0, "criterion failed on proportions"),
        (dtviz.gini, "criterion failed on proportions"),
    ],
)
@pytest.mark.parametrize("estimator_class", [dtviz.CARTClassifier, dtviz.ObliqueClassifier])
def test_faulty_function_raises_value_error(estimator_class, function, message):
    with pytest.raises(ValueError, match=message):
        estimator_class(function).fit(*load_xy("iris"))


def test_regressor_rejects_function():
    with pytest.raises(ValueError, match="'squared_error'"):
        dtviz.CARTRegressor(compute_gini).fit({"x": [1, 2]}, [1, 2])


def test_saved_tree_predicts_and_prunes():
    X, y = load_xy("penguins")
    tree = dtviz.CARTClassifier(compute_asymmetric).fit(X, y).tree_
    from_json = Tree.from_json(tree.to_json())
    for loaded in (from_json, pickle.loads(pickle.dumps(tree))):
        assert loaded.params.criterion.label == "compute_asymmetric"
        assert str(dtviz.prune_at(loaded, 0.01)) == str(dtviz.prune_at(tree, 0.01)) != str(tree)
        assert loaded.attach_data(X, y).predict(X).tolist() == tree.predict(X).tolist()
    with pytest.raises(ValueError, match="JSON does not store functions"):
        from_json.params.criterion.compute_impurity(np.array([1, 1, 1]))


@pytest.mark.parametrize("seed", range(10))
def test_pruning_path_has_true_costs_if_a_split_raises_impurity(seed):
    X, y = make_random_xy(seed, 40, ["continuous", "text"], missing_rate=0.3)
    tree = dtviz.CARTClassifier(compute_non_concave).fit(X, y).tree_
    for row in dtviz.cost_complexity_path(tree).itertuples():
        leaves = dtviz.prune_at(tree, row.alpha).leaves
        expected = sum(leaf.weight * leaf.impurity for leaf in leaves) / tree.root.weight
        assert row.impurity == pytest.approx(expected)
