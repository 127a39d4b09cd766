"""Edge cases, large inputs and invalid calls."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import dtviz
from dtviz import CARTClassifier, CARTRegressor, ID3Classifier, explain
from tests.explain.helpers import (
    ParsedHtml,
    find_arithmetic_errors,
    find_line,
    fit_column,
    fit_dataset,
    flatten_text,
    generate_solutions,
)
from tests.helpers import load_xy

ALLOWED_TAGS = {"div", "span", "b", "i", "sub", "sup", "bdi", "table", "tr", "th", "td"}
NAMES = [
    *("R&D", "<18", "<none>", "<5 or >9", "price_$_per_$", "<b>x</b>", "it's sunny", "花瓣宽度"),
    *(r"\frac{a}{b}\\", "*a* | b", "&amp;", "{rows}", "</n><f>1<o>2</f>", "a² Dᵛ (D)"),
]


def test_prediction_shares_unseen_category_among_branches():
    X, y = load_xy("play_tennis")
    row = {**X.iloc[0], "Outlook": "Fog"}  # humid, with a weak wind: only Sunny says No
    solution = explain.prediction(ID3Classifier().fit(X, y), row)
    assert "Outlook is Fog, which no training row had" in solution.text
    assert "5/14 of it takes Outlook = Sunny" in solution.text
    assert solution.numbers["probabilities"] == approx({"Yes": 9 / 14, "No": 5 / 14})
    assert solution.value == "Yes"


def test_prediction_sends_absent_category_to_heavier_branch():
    values = pd.Categorical(list("aabb"), list("abc"))
    solution = explain.prediction(fit_column(values, list("yynn")), {"x": "c"})
    assert "x ∈ {a, c}, since the row has c" in solution.text  # the branches tie, so the first
    assert "The category c has no training row here, so it takes the heavier" in solution.text
    assert solution.value == "y"


def test_node_lists_rows_with_missing_values():
    solution = explain.node(fit_column([1, 2, 3, 4, None, None], [0, 0, 1, 1, 0, 0]))
    assert "= 4/6 ≈ 0.667" in find_line(solution, "ρ")
    assert "(here 4 and 5) goes down every branch" in solution.text
    assert find_line(solution, "≤ 2.5") == "≤ 2.5 2 2/4"


def test_node_distinguishes_row_count_from_weight():
    solution = explain.node(fit_column([1, 2, 3, 4], [0, 0, 0, 1], class_weight={0: 1, 1: 5}))
    assert "4 training rows. The total weight is 8." in solution.text
    assert find_line(solution, "x 0 1") == "x 0 1 weight Gini impurity"
    assert "1 − (3/8)² − (5/8)² = 15/32" in solution.text


def test_prediction_takes_first_branch_on_threshold():
    solution = explain.prediction(fit_column([2, 2, 4, 4], [0, 0, 1, 1]), [3])
    assert "x ≤ 3, since the row has 3. A value on the threshold takes the ≤" in solution.text
    assert solution.value == 0


def test_prediction_prints_exact_threshold_when_shortened_one_misleads():
    model = fit_column([0, 0.24691357802], [0, 1])
    assert model.tree_.root.split.threshold_text == "0.12346"
    solution = explain.prediction(model, [0.123458])
    assert "x > 0.12345678901, since the row has 0.123458" in solution.text


def test_thresholds_prints_small_threshold_in_full():
    x = [0.0001, 0.0002, 0.0003, 0.0004]
    assert "The best is x ≤ 0.00025." in explain.thresholds(x, [0, 0, 1, 1]).text


def test_gain_table_names_classes_in_order():
    solution = explain.gain(["p", "p", "p", "q"], ["yes", "yes", "no", "no"])
    assert find_line(solution, "x no") == "x no yes rows entropy"
    assert find_line(solution, "D¹").startswith("D¹: p 1 2 3")


def test_node_reports_tied_features_and_tied_classes():
    model = CARTClassifier().fit({"p": [1, 2], "q": [1, 2]}, ["a", "b"])
    assert "p ≤ 1.5 and q ≤ 1.5 tie" in explain.node(model).text
    leaf = explain.node(fit_column([1, 1], ["pear", "apple"]))
    assert "The classes apple and pear tie, and a tie goes to the first class" in leaf.text
    assert leaf.value == "apple"


def test_candidates_adds_decimals_for_near_tie():
    y = [0] * 2001 + [1] * 2000
    X = {"p": [0] * 1000 + [1] * 3001, "q": [1] * 3001 + [0] * 1000}
    solution = explain.candidates(ID3Classifier().fit(X, y))
    assert find_line(solution, "p ").split()[4] != find_line(solution, "q ").split()[4]
    assert "tie" not in solution.text


def test_node_explains_gain_without_changed_prediction():
    solution = explain.node(fit_column([0] * 4 + [1] * 3, list("aaaaaab")))
    assert "changes no prediction. It still has a gain because purity rose" in solution.text


def test_gain_evaluates_explicit_threshold():
    solution = explain.gain([1, 2, 3, 4], list("aabb"), threshold=1.5)
    assert solution.value == approx(0.311278, abs=1e-6)
    assert "1 − (1/4 × 0 + 3/4 × 0.9183) ≈ 1 − 0.6887 ≈ 0.3113" in flatten_text(solution)


def test_candidates_ranks_equal_gains_by_gain_ratio():
    X, y = {"p": list("kkllmmnn"), "q": list("aaaabbbb")}, list("aaaabbbb")
    solution = explain.candidates(dtviz.C45Classifier().fit(X, y))
    assert (find_line(solution, "q "), find_line(solution, "p ")) == ("q 1 1 1 best", "p 1 2 0.5")


def test_zero_gain_split_is_explained():
    xor = ID3Classifier().fit({"p": list("aabb"), "q": list("abab")}, [0, 1, 1, 0])
    assert "It gains nothing, but it separates the rows" in explain.node(xor).text
    assert "as soon as α is above 0" in explain.weakest_link(xor.tree_.cut(1)).text


def test_error_rate_rounds_half_up():
    assert "= 5/16 ≈ 0.313" in explain.error_rate({"a": 11, "b": 5}).text


def test_dates_print_as_dates():
    days = pd.to_datetime(["2024-01-01", "2024-01-03", "2024-01-05", "2024-01-07"])
    assert explain.thresholds(days, [0, 0, 1, 1]).value == pd.Timestamp("2024-01-04")
    solution = explain.prediction(fit_column(days, [0, 0, 1, 1]), {"x": pd.Timestamp("2024-02-01")})
    assert "x > 2024-01-04, since the row has 2024-02-01." in solution.text


def test_squared_loss_keeps_digits_of_large_targets():
    solution = explain.squared_loss([1e9 + 0.25, 1e9 + 0.75])
    assert "= 1000000000.5" in solution.text
    assert solution.value == 0.0625


@pytest.mark.parametrize("scale", [1e-90, 1e-7, 1e9, 1e90])
def test_regression_solutions_handle_any_target_scale(scale):
    X, y = pd.DataFrame({"x": range(6)}), pd.Series([1, 2, 3, 7, 8, 10.5]) * scale
    for solution in generate_solutions(CARTRegressor().fit(X, y), X, y):
        assert max(map(len, solution.text.replace("--", "").split())) < 30
        assert "nan" not in solution.text
    mean, loss = find_line(explain.split(CARTRegressor().fit(X, y)), "D: all").split()[-2:]
    assert float(mean.replace("−", "-")) == approx(5.25 * scale, rel=1e-3)
    assert float(loss.replace("−", "-")) == approx(y.var(ddof=0), rel=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_names_are_escaped(name):
    X = pd.DataFrame({name: [name, name, "b", "b", None, "c"], "n": [1, 2, 1, 2, 1, 2]})
    y = pd.Series([name, name, "z", name, "z", "z"], name=name)
    X.index = y.index = [f"{name}{i}" for i in range(6)]
    for estimator_class in ID3Classifier, CARTClassifier:
        for solution in generate_solutions(estimator_class().fit(X, y), X, y, max_nodes=3):
            page = ParsedHtml(solution.html)
            assert page.tags <= ALLOWED_TAGS
            assert page.text.count(name) == solution.text.count(name)
    assert (
        f"Node 0: {name} is missing"
        in explain.prediction(estimator_class().fit(X, y), X.iloc[4]).text
    )


def test_text_table_aligns_chinese_characters():
    melons = dtviz.datasets.load("watermelon2", language="zh")
    assert (
        "  色泽      是  否  rows  entropy\n" in explain.gain(melons["色泽"], melons["好瓜"]).text
    )
    assert (
        "  D¹: 青绿   3   3     6        1\n" in explain.gain(melons["色泽"], melons["好瓜"]).text
    )


@pytest.mark.parametrize("estimator_class", [ID3Classifier, CARTClassifier, CARTRegressor])
def test_large_dataset_gives_truncated_solutions(estimator_class):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1500, 30))).mask(rng.random((1500, 30)) < 0.02)
    X.insert(0, "town", [f"t{code}" for code in rng.integers(0, 200, 1500)])
    y = pd.Series(rng.integers(0, 40, 1500))
    model = estimator_class(max_depth=2 if estimator_class is ID3Classifier else 7).fit(X, y)
    for solution in generate_solutions(model, X, y, max_nodes=3):
        assert len(solution.text) < 9000
        assert len(solution.html) < 90_000
        assert not find_arithmetic_errors(solution)
    assert "Listed are the best 10 of 31." in explain.candidates(model).text
    assert "Listed are the best, its neighbors" in explain.thresholds(model, 0).text
    assert "190 more branches" in explain.gain(X["town"], y).text
    assert "33 other classes" in explain.entropy(y).text


def test_truncated_formula_starts_with_listed_classes():
    solution = explain.gini({f"c{n}": n for n in range(1, 13)})
    assert find_line(solution, "count") == "count 6 7 8 9 10 11 12 15 78"
    assert "1 − (6/78)² − (7/78)² −" in solution.text


def test_truncated_path_names_its_leaf():
    model = fit_column(range(60), [0, 1] * 30)
    deepest = max(model.tree_.leaves, key=lambda leaf: leaf.depth)
    solution = explain.prediction(model, [deepest.samples.rows[0]])
    assert "more nodes in the same way" in solution.text
    assert f"Node {deepest.id} is a leaf" in solution.text
    assert f"{deepest.depth - 6} earlier conditions" in explain.leaf(deepest).text


MELONS = fit_dataset(ID3Classifier, "watermelon2")
EMPTY = next(leaf for leaf in MELONS.tree_.leaves if leaf.is_empty)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explain.entropy([]), "no rows"),
        (lambda: explain.entropy({"a": 0}), "not all 0"),
        (lambda: explain.entropy({"a": -1}), r"from 0 up, not all 0, but is \[-1\]"),
        (lambda: explain.entropy(EMPTY), "No training row reaches"),
        (lambda: explain.entropy(fit_column([1, 2], [1.5, 2], CARTRegressor)), "predicts numbers"),
        (lambda: explain.gain([1, 2], ["a"]), "2 rows but y has 1"),
        (lambda: explain.gain([1, 2]), "y to be passed"),
        (lambda: explain.gain([None, None], ["a", "b"]), "missing in every"),
        (lambda: explain.gain(MELONS, "colour"), "Did you mean 'color'"),
        (lambda: explain.gain(MELONS, load_xy("watermelon2")[1]), "pass the name of a column"),
        (lambda: explain.split(MELONS.tree_.leaves[0]), "pass the name of a column"),
        (lambda: explain.split([1, 2], [0, 1], "gain ratio"), "Did you mean 'gain_ratio'"),
        (lambda: explain.thresholds(MELONS, "color"), "Use explain.subsets"),
        (lambda: explain.thresholds([], []), "no rows"),
        (lambda: explain.subsets(fit_column([1, 2], [0, 1]), "x"), "Use explain.thresholds"),
        (lambda: explain.node(MELONS, 99), "no node 99"),
        (lambda: explain.node(ID3Classifier()), "Fit one first"),
        (lambda: explain.leaf(MELONS), "not a leaf"),
        (lambda: explain.effective_alpha(EMPTY), "is a leaf"),
        (lambda: explain.cost_complexity(MELONS, -1), "from 0 up"),
        (lambda: explain.prediction(MELONS, load_xy("watermelon2")[0]), "Pass one row"),
        (lambda: explain.prediction(MELONS, {"color": "dark"}), "lacks 'root'"),
        (lambda: explain.pruning(MELONS), "result of pre_prune or post_prune"),
        (lambda: explain.pruning(dtviz.post_prune(MELONS, *load_xy("watermelon2")), 5), "0 to 4"),
    ],
)
def test_invalid_call_raises_clear_error(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
