"""Worked solutions under a user's impurity function."""

from pytest import approx

from dtviz import Tree, explain
from dtviz.model.split import split_on
from tests.explain.helpers import find_arithmetic_errors, find_line, fit_column, flatten_text


def double_gini(p):
    return 2 * (1 - (p**2).sum(axis=-1))


def test_split_shows_function_call_with_proportions():
    """Twice the Gini impurity: 3/4 before, and 1 and 0 in the two halves."""
    solution = explain.split(list("uuvv"), list("abbb"), double_gini)
    assert solution.value == approx(0.25)
    assert "I(D) = double_gini(p) = double_gini(1/4, 3/4) = 0.75" in flatten_text(solution)
    assert find_line(solution, "I(D¹)") == "I(D¹) = double_gini(1/2, 1/2) = 1"
    assert "0.75 − (2/4 × 1 + 2/4 × 0) = 0.75 − 0.5 = 0.25" in flatten_text(solution)
    assert not find_arithmetic_errors(solution)


def test_criterion_argument_accepts_function():
    assert explain.thresholds([1, 2, 3], list("abb"), double_gini).numbers["gain"] == approx(
        [8 / 9, 2 / 9]
    )
    assert explain.subsets(list("uvw"), list("aba"), double_gini).value == (("u", "w"), ("v",))
    assert explain.split(fit_column([1, 2], [0, 1]), criterion=double_gini).value == approx(1)


def test_proportions_keep_class_order_and_zeros():
    """The function ignores the first class, so a mixed branch can have impurity 0."""
    solution = explain.split(list("uuvv"), list("abbc"), lambda p: p[..., 1] * p[..., 2])
    assert find_line(solution, "I(D¹)") == "I(D¹) = custom(1/2, 1/2, 0/2) = 0"
    assert find_line(solution, "I(D²)") == "I(D²) = custom(0/2, 1/2, 1/2) = 0.25"
    assert "one class" not in solution.text


def test_negative_gain_is_printed_with_its_sign():
    """min(p)² is not concave: 1/16 before, and 1/2 × 1/4 after."""
    solution = explain.split(list("uuvv"), list("abbb"), lambda p: p.min(axis=-1) ** 2)
    assert solution.value == approx(-1 / 16)
    assert "−0.0625" in solution.text
    assert "purity rose" not in solution.text
    assert not find_arithmetic_errors(solution)


def test_effective_alpha_is_negative_if_split_raises_impurity():
    """The split of the previous test: C(t) is 1/16, and C(Tₜ) is 1/8."""
    model = fit_column(
        list("uuvv"), list("abbb"), criterion=lambda p: p.min(axis=-1) ** 2, max_depth=0
    )
    tree = model.tree_.split_leaf(0, split_on(model.tree_.table, "x"))
    solution = explain.effective_alpha(tree)
    assert solution.numbers["as_subtree"] == approx(1 / 8)
    assert solution.value == approx(-1 / 16)
    assert not find_arithmetic_errors(solution)
    assert "as soon as α is above 0" in explain.weakest_link(tree).text


def test_leaf_of_json_tree_needs_no_function():
    tree = fit_column([1, 1, 1, 1], list("abbb"), criterion=double_gini).tree_
    assert explain.leaf(Tree.from_json(tree.to_json())).text == explain.leaf(tree).text
