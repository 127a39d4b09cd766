"""J48's rules one at a time. The expected trees are those that Weka 3.6.14 builds."""

import inspect
import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from dtviz import C45Classifier, J48Classifier
from dtviz.c45 import contest, pessimistic_errors
from dtviz.model import StopReason
from tests.helpers import generate_xy, load_xy
from tests.variants.weka import PARAMS_BY_OPTIONS, make_weka_xy

# p has the higher gain, 1 against 0.717, and q the higher ratio, 0.725 against 0.5.
COMPETING_X = pd.DataFrame({"p": list("aaaabbbbccccdddd"), "q": list("sssssssssttttttt")})
COMPETING_Y = ["yes"] * 8 + ["no"] * 8


def fit_root(X, y):
    return J48Classifier(prune=False).fit(X, y).tree_.root


def test_feature_with_gain_below_mean_is_not_chosen():
    assert fit_root(COMPETING_X, COMPETING_Y).feature == "p"


def test_zero_gain_feature_lowers_mean_gain():
    assert fit_root(COMPETING_X.assign(z=list("uv") * 8), COMPETING_Y).feature == "q"


def test_many_valued_feature_is_excluded_from_mean_gain():
    X = COMPETING_X.astype({"p": pd.CategoricalDtype(list("abcde"))})  # 5 ≥ 0.3 × 16
    assert fit_root(X, COMPETING_Y).feature == "q"
    # Rows without a class count here: 5 < 0.3 × 18.
    assert fit_root(pd.concat([X, X[:2]]), [*COMPETING_Y, None, None]).feature == "p"


def test_min_branch_size_is_capped_at_25_rows():
    x = np.arange(1000)
    assert fit_root({"x": x}, x < 30).threshold == 29
    assert fit_root({"x": x}, x < 20).threshold == 24


def test_threshold_snaps_to_value_of_unlabeled_row():
    node = fit_root({"x": [1, 2, 3, 4.5, 7, 8, 9]}, ["a", "a", "a", None, "b", "b", "b"])
    assert (node.threshold, node.n_rows) == (4.5, 6)


@pytest.mark.parametrize(
    ("seed", "options", "node_count", "sum_of_squares"),
    [
        pytest.param(15, "-C 0.5 -M 1", 433, 677.98622906, id="the last heaviest child is raised"),
        pytest.param(2, "-C 0.25", 3, 463.09284617, id="no threshold lies between close values"),
    ],
)
def test_random_datasets_match_weka(seed, options, node_count, sum_of_squares):
    X, y = make_weka_xy(seed)
    model = J48Classifier(**PARAMS_BY_OPTIONS[options]).fit(X, y)
    assert model.tree_.n_nodes == node_count
    assert (model.predict_proba(X) ** 2).sum() == pytest.approx(sum_of_squares, abs=1e-7)


def test_pessimistic_errors_match_weka():
    n, errors = [0, 1, 6, 9, 3.4, 2, 6, 14, 16, 100], [0, 0, 0, 0, 0.2, 1, 2, 5, 1, 10]
    expected = [
        0,
        0.75,
        1.237797,
        1.284804,
        1.331582,
        1.791493,
        3.321326,
        6.76112,
        2.475715,
        12.749611,
    ]
    np.testing.assert_allclose(pessimistic_errors(n, errors), expected, atol=1e-6)
    with pytest.raises(ValueError, match="from 0 to n"):
        pessimistic_errors(3, 4)


def test_threshold_penalty_changes_watermelon_root():
    X, y = load_xy("watermelon3")
    result = contest(fit_root(X, y))
    entries = {entry.split.feature: entry for entry in result.entries}
    sugar, density = entries["sugar"], entries["density"]
    assert (sugar.threshold_count, sugar.is_eligible) == (14, False)
    actual = [sugar.raw_gain, sugar.penalty, sugar.gain, density.gain]
    assert actual == pytest.approx([0.349294, 0.223962, 0.125332, 0.038477], abs=1e-6)
    assert result.mean_gain == pytest.approx(0.1539, abs=1e-4)
    assert result.entries[0].split.feature == "texture"
    assert C45Classifier().fit(X, y).tree_.root.feature == "sugar"


def test_missing_values_count_as_branch_in_split_information():
    best = contest(fit_root(*load_xy("watermelon2a"))).entries[0]
    assert (best.gain, best.gain_ratio) == pytest.approx((0.423560, 0.228800), abs=1e-6)


@given(generate_xy(row_range=(4, 120)))
def test_contest_reports_chosen_split(xy):
    for node in J48Classifier(prune=False).fit(*xy).tree_:
        best_splits = [entry.split for entry in contest(node).entries if entry.is_best]
        if not node.is_leaf or node.stop is StopReason.NO_GAIN:
            assert best_splits == [node.split] * (not node.is_leaf)


@pytest.mark.parametrize("seed", range(12))
def test_stop_reasons_are_valid_after_subtree_raising(seed):
    for leaf in J48Classifier().fit(*make_weka_xy(seed)).tree_.leaves:
        assert (leaf.stop is StopReason.EMPTY) == leaf.is_empty
        assert leaf.stop is not StopReason.NOT_STOPPED
        assert leaf.stop is not StopReason.PURE or len(set(leaf.samples.y)) == 1


def test_fit_and_pickle_need_no_recursion():
    x = np.arange(150 * 30)
    y, limit = x // 30 % 2, sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 80)
    try:
        model = pickle.loads(pickle.dumps(J48Classifier().fit({"x": x}, y)))
    finally:
        sys.setrecursionlimit(limit)
    assert (model.get_depth(), model.score({"x": x}, y)) == (149, 1)


@pytest.mark.parametrize(
    "params",
    [{"confidence": 0.6}, {"confidence": 0}, {"min_cases": 0}, {"min_cases": 1.5}, {"prune": "no"}],
)
def test_invalid_parameter_raises_value_error(params):
    with pytest.raises(ValueError, match=f"{next(iter(params))} must be"):
        J48Classifier(**params).fit(COMPETING_X, COMPETING_Y)


def test_fit_rejects_target_with_only_missing_values():
    with pytest.raises(ValueError, match="missing"):
        J48Classifier().fit(COMPETING_X, [None] * 16)


def test_pruning_memory_is_bounded_for_deep_tree():
    x = np.arange(25 * 301)
    tracemalloc.start()
    depth = J48Classifier().fit({"x": x}, x // 25 % 2).get_depth()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert depth == 300
    assert peak < 8 * len(x) * depth / 2
