"""Pre-pruning and post-pruning on a validation set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, r2_score

import dtviz
from tests.helpers import classifiers, generate_xy, make_random_xy, split_in_half


def choose_estimator_class(y, classifier):
    return dtviz.CARTRegressor if y.dtype == float else classifier


any_task_xy = generate_xy(row_range=(8, 50), class_counts=(0, 2, 3))


@given(any_task_xy, classifiers, st.booleans())
def test_step_scores_equal_whole_tree_scores(xy, classifier, is_pre_pruning):
    model, (train, valid) = choose_estimator_class(xy[1], classifier)(), split_in_half(xy)
    if is_pre_pruning:
        result = dtviz.pre_prune(model, *train, *valid)
    else:
        result = dtviz.post_prune(model.fit(*train), *valid)
    for i, step in enumerate(result.steps):
        before, after = (result.tree_after(n).score(*valid) for n in (i, i + 1))
        is_applied = step.action in ("split", "cut")
        assert step.before == pytest.approx(before, abs=1e-9)
        assert after == pytest.approx(step.after if is_applied else before, abs=1e-9)
        assert is_applied == (step.after > step.before + 1e-12)


def make_weighted_task(class_count):
    """Return a model, (X, y, sample_weight) for training and validation, and a reference scorer."""
    X, y = make_random_xy(7, 120, ["continuous", "text", "few"], class_count, missing_rate=0.1)
    weights = np.random.default_rng(0).uniform(0, 4, len(y))
    train, valid = ((X[i::2], y[i::2], weights[i::2]) for i in (0, 1))
    class_weight = {0: 1, 1: 7, 2: 0.3}

    def score_tree(tree, X, y, weights):
        if not class_count:
            return r2_score(y, tree.predict(X), sample_weight=weights)
        return accuracy_score(y, tree.predict(X), sample_weight=weights * y.map(class_weight))

    model = (
        dtviz.CARTClassifier(class_weight=class_weight) if class_count else dtviz.CARTRegressor()
    )
    return model, train, valid, score_tree


@pytest.mark.parametrize("class_count", [0, 3])
@pytest.mark.parametrize("is_pre_pruning", [True, False])
def test_steps_use_class_and_sample_weights(class_count, is_pre_pruning):
    model, train, valid, score_tree = make_weighted_task(class_count)
    if is_pre_pruning:
        result = dtviz.pre_prune(model, *train[:2], *valid[:2], train[2], valid[2])
    else:
        result = dtviz.post_prune(model.fit(*train), *valid)
    assert str(result.unpruned) == str(model.fit(*train).tree_)
    assert result.steps
    for index, step in enumerate(result.steps):
        before, after = (score_tree(result.tree_after(n), *valid) for n in (index, index + 1))
        assert (step.before, max(step.before, step.after)) == pytest.approx((before, after))


@pytest.mark.parametrize("class_count", [0, 3])
def test_paths_use_class_and_sample_weights(class_count):
    model, train, valid, score_tree = make_weighted_task(class_count)
    tree = model.fit(*train).tree_
    alpha_path, depth_path = (
        dtviz.cost_complexity_path(tree, *valid),
        dtviz.depth_path(tree, *valid),
    )
    for path, subtrees in (
        (alpha_path, [dtviz.prune_at(tree, alpha) for alpha in alpha_path.alpha]),
        (depth_path, [tree.cut(depth) for depth in depth_path.depth]),
    ):
        expected = [[score_tree(t, *train), score_tree(t, *valid)] for t in subtrees]
        np.testing.assert_allclose(path[["train_score", "valid_score"]], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("class_weight", "weights", "before", "after", "action"),
    [
        (None, None, 1 / 3, 2 / 3, "cut"),
        ({"a": 1, "b": 3}, None, 3 / 5, 2 / 5, "keep"),
        (None, [1, 1, 6], 6 / 8, 2 / 8, "keep"),
    ],
)
def test_weights_change_post_pruning_decision(class_weight, weights, before, after, action):
    model = dtviz.CARTClassifier(class_weight=class_weight).fit({"x": range(5)}, list("aaaab"))
    (step,) = dtviz.post_prune(model, {"x": [4, 4, 4]}, list("aab"), weights).steps
    assert (step.before, step.after, step.action) == pytest.approx((before, after, action))
