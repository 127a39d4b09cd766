"""Pruning decisions on weighted validation rows, against hand calculations."""

import pytest
from pytest import approx

from dtviz import CARTRegressor, explain, post_prune
from tests.explain.helpers import find_arithmetic_errors, find_line, fit_column, flatten_text


@pytest.mark.parametrize(
    ("params", "weights"), [({}, [1, 1, 1, 5]), ({"class_weight": {"a": 1, "b": 5}}, None)]
)
def test_weighted_accuracy_is_correct_weight_over_total(params, weights):
    """A leaf would fix two rows of weight 1 and break one of weight 5, out of 8."""
    model = fit_column([1] * 6 + [2], list("aaaaaab"), **params)
    result = post_prune(model, {"x": [1, 2, 2, 2]}, list("aaab"), weights)
    summary, step = explain.pruning(result), explain.pruning(result, 0)
    assert summary.value == step.value == approx(6 / 8)
    assert find_line(summary, "1 0") == "1 0 x ≤ 1.5 6/8 = 75% 3/8 = 37.5% keep"
    assert "Its weighted accuracy is 6/8 = 75%." in summary.text
    assert "The fixed rows weigh 2, and the broken rows 5." in step.text
    assert find_line(step, "row") == "row weight y as it is as a leaf"
    assert find_line(step, "3 ") == "3 5 b b ✓ a ✗ broken"


def test_rounded_weights_give_printed_percentage():
    model = fit_column([1, 1, 2], list("aab"))
    solution = explain.pruning(post_prune(model, {"x": [1, 2]}, list("aa"), [1 / 3, 1 / 7]))
    assert "0.3333/0.4762 ≈ 70%" in solution.text
    assert not find_arithmetic_errors(solution)


def test_weighted_r_squared_shows_weights():
    """The weighted mean is 3, so the total is 1 × 9 + 3 × 1 = 12. The residual is 3 × 1."""
    model = fit_column([1, 2], [0, 5], CARTRegressor)
    solution = explain.pruning(post_prune(model, {"x": [1, 2]}, [0, 4], [1, 3]), 0)
    assert "/(Σᵢ wᵢ (yᵢ − y\u0304)²) = 1 − 3/12 = 0.75" in flatten_text(solution)
    assert not find_arithmetic_errors(solution)
