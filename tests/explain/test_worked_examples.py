"""The lecture notes' examples, as the solution prints them. Numbers are from the notes' tables."""

import pandas as pd
import pytest
from pytest import approx

import dtviz
from dtviz import explain
from tests.explain.helpers import find_arithmetic_errors, find_line, fit_dataset, flatten_text
from tests.helpers import load_xy

X, y = load_xy("watermelon2")
X_MISSING, _ = load_xy("watermelon2a")
ACCOUNTS, REAL = load_xy("accounts")
L, F, H = (column for _, column in ACCOUNTS.items())


def approx_6_decimals(number):
    return approx(number, abs=1e-6)


def test_gain_of_color_matches_full_text():
    """The notes get 0.109 from three decimals, so the solution takes a fourth."""
    assert explain.gain(X["color"], y).text == (
        "Information gain (信息增益) of color\n"
        "\n"
        "  color      good  bad  rows  entropy\n"
        "  -----------------------------------\n"
        "  D¹: green     3    3     6        1\n"
        "  D²: dark      4    2     6   0.9183\n"
        "  D³: light     1    4     5   0.7219\n"
        "  -----------------------------------\n"
        "  D: all        8    9    17   0.9975\n"
        "\n"
        "The entropy before the split, and then in each branch:\n"
        "\n"
        "  Ent(D) = −Σₖ pₖ log₂ pₖ\n"
        "         = −8/17 log₂(8/17) − 9/17 log₂(9/17) ≈ 0.9975\n"
        "  Ent(D¹) = −3/6 log₂(3/6) − 3/6 log₂(3/6) = 1\n"
        "  Ent(D²) = −4/6 log₂(4/6) − 2/6 log₂(2/6) ≈ 0.9183\n"
        "  Ent(D³) = −1/5 log₂(1/5) − 4/5 log₂(4/5) ≈ 0.7219\n"
        "\n"
        "Weight each branch by its share of the rows, and subtract:\n"
        "\n"
        "  Gain(D, color) = Ent(D) − Σᵥ |Dᵛ|/|D| Ent(Dᵛ)\n"
        "                 ≈ 0.9975 − (6/17 × 1 + 6/17 × 0.9183 + 5/17 × 0.7219)\n"
        "                 ≈ 0.9975 − 0.8894 ≈ 0.1081"
    )


@pytest.mark.parametrize(
    ("create_solution", "value", "printed"),
    [
        (lambda: explain.entropy(y), 0.997503, "−8/17 log₂(8/17) − 9/17 log₂(9/17) ≈ 0.998"),
        (lambda: explain.gain(X["texture"], y), 0.380592, "≈ 0.38"),
        (lambda: explain.gain(X.index, y), 0.997503, "D¹⁷: 17 0 1 1 0"),
        (lambda: explain.intrinsic_value(X.index), 4.087463, "≈ 4.087"),
        (lambda: explain.gain_ratio(X.index, y), 0.244040, "≈ 0.244"),
        (lambda: explain.gain_ratio(X["texture"], y), 0.263085, "≈ 0.263"),
        (lambda: explain.gain(X_MISSING["color"], y), 0.251966, "14/17 × 0.306 ≈ 0.252"),
        (lambda: explain.blanks(X_MISSING["texture"]), 15 / 17, "7/15 slightly blurry 5 5/15"),
        (lambda: explain.entropy(REAL), 0.881291, "≈ 0.881"),
        (lambda: explain.gain(L, REAL), 0.281291, "0.881 − 0.6 ≈ 0.281"),
        (lambda: explain.gain(F, REAL), 0.556780, "≈ 0.55"),
        (lambda: explain.gain(H, REAL), 0.034852, "≈ 0.03"),
        (lambda: explain.gini(REAL), 0.42, "1 − (7/10)² − (3/10)² = 21/50 = 0.42"),
        (lambda: explain.error_rate(REAL), 0.3, "1 − 7/10 = 3/10 = 0.3"),
        (lambda: explain.gini_index(H, REAL), 0.4, "5/10 × 8/25 + 5/10 × 12/25 = 2/5 = 0.4"),
        (lambda: explain.split(H, REAL, "error"), 0, "5/10 × 1/5 + 5/10 × 2/5 = 3/10"),
        (lambda: explain.gini_index(L, REAL, subset="s"), 32 / 105, "4/9 + 7/10 × 12/49 = 32/105"),
        (lambda: explain.gini_index(L, REAL, subset="l"), 12 / 35, "7/10 × 24/49 = 12/35"),
        (lambda: explain.gini_index(L, REAL, subset="m"), 5 / 12, "3/8 + 6/10 × 4/9 = 5/12"),
        (lambda: explain.entropy({"a": 4, "b": 0}), 0, "0 log₂ 0 counts as 0"),
        (lambda: explain.entropy(list("abcdefgh")), 3, "− ⋯ − 1/8 log₂(1/8) = 3"),
        (lambda: explain.squared_loss([1, 2, 6]), 14 / 3, "[(1 − 3)² + (2 − 3)² + (6 − 3)²]"),
    ],
)
def test_solution_matches_notes(create_solution, value, printed):
    solution = create_solution()
    assert solution.value == approx_6_decimals(value)
    assert printed in flatten_text(solution)
    assert not find_arithmetic_errors(solution)


def test_row_number_passes_gain_filter_and_loses():
    numbered = X.assign(number=pd.Categorical(X.index))
    solution = explain.candidates(dtviz.C45Classifier().fit(numbered, y))
    assert solution.value == "texture"
    assert "below the mean, 0.295." in solution.text
    assert find_line(solution, "number") == "number 0.998 4.087 0.244"
    assert solution.text.count("gain below the mean") == 5


def test_candidates_with_missing_values_match_notes():
    solution = explain.candidates(fit_dataset(dtviz.ID3Classifier, "watermelon2a"))
    gains = [0.423560, 0.288825, 0.251966, 0.171178, 0.144803, 0.005713]
    order = ["texture", "umbilicus", "color", "root", "sound", "surface"]
    assert list(solution.numbers["scores"]) == order
    assert list(solution.numbers["scores"].values()) == approx_6_decimals(gains)
    assert find_line(solution, "color") == "color 14/17 0.985 0.679 0.252"


def test_weights_after_missing_value_stay_exact():
    model = fit_dataset(dtviz.ID3Classifier, "watermelon2a")
    assert "(here 8 and 10) goes down every branch" in explain.node(model).text
    clear = explain.node(model.tree_.root.children["clear"])
    assert find_line(clear, "D: all") == "D: all 97/15 22/15 119/15 0.691"
    assert "(75/119 × 0 + 37/119 × 0.974 + 7/119 × 0)" in clear.text
    assert clear.value == approx(0.3878, abs=1e-4)


def test_candidates_reports_three_way_tie():
    clear = fit_dataset(dtviz.ID3Classifier, "watermelon2").tree_.root.children["clear"]
    solution = explain.candidates(clear)
    assert "root, umbilicus and surface tie. A tie goes to the leftmost column" in solution.text
    assert "texture offers no split" in solution.text
    assert explain.gain(clear, "sound").value == approx(0.3309, abs=1e-4)


def test_candidates_match_notes_for_accounts():
    node = fit_dataset(dtviz.ID3Classifier, "accounts").tree_.root.children["s"]
    assert list(explain.candidates(node).numbers["scores"].values()) == approx_6_decimals(
        [0.311278, 0.122556]
    )


@pytest.mark.parametrize(
    ("column", "threshold", "gain"), [("density", 0.3815, 0.262439), ("sugar", 0.126, 0.349294)]
)
def test_thresholds_match_notes_for_melons(column, threshold, gain):
    table, ripe = load_xy("watermelon3a")
    solution = explain.thresholds(table[column], ripe)
    assert solution.value == threshold
    assert solution.numbers["gain"].max() == approx_6_decimals(gain)
    assert find_line(solution, f"≤ {threshold}").endswith(f"{gain:.3f} best")
    assert solution.text.count("\n  ≤ ") == 16


def test_thresholds_match_notes_for_fruit():
    table, fruit = load_xy("fruit")
    width, height = (explain.thresholds(table[name], fruit, "gini") for name in ("width", "height"))
    assert width.numbers["after"] == approx([2 / 5, 1 / 4, 4 / 9, 2 / 5])
    assert find_line(width, "≤ 6.55") == "≤ 6.55 0 : 2 3 : 1 1/4 = 0.25 0.25 best"
    assert find_line(width, "≤ 6.75") == "≤ 6.75 1 : 2 2 : 1 4/9 ≈ 0.444 0.056"
    assert height.numbers["after"] == approx([2 / 5, 1 / 2, 2 / 5])
    assert "2 splits tie" in height.text
    assert height.value == 6.3


def test_subsets_match_notes_for_log_density():
    solution = explain.subsets(L, REAL)
    assert sorted(solution.numbers["after"]) == approx([32 / 105, 12 / 35, 5 / 12])
    assert solution.value == (("s",), ("m", "l"))
    assert find_line(solution, "{s} against").endswith("32/105 ≈ 0.305 0.115 best")


@pytest.fixture(scope="module")
def pre_pruning():
    table = X[["umbilicus", "color", "root", "sound", "texture", "surface"]]
    valid = [4, 5, 8, 9, 11, 12, 13]
    rows = table.drop(valid), y.drop(valid), table.loc[valid], y.loc[valid]
    return dtviz.pre_prune(dtviz.ID3Classifier(), *rows), rows[2:]


def test_pre_pruning_matches_figure_4_6(pre_pruning):
    solution = explain.pruning(pre_pruning[0])
    assert solution.value == approx(5 / 7)
    assert find_line(solution, "1 0") == "1 0 umbilicus 3/7 ≈ 42.9% 5/7 ≈ 71.4% split"
    assert find_line(solution, "2 1") == "2 1 color 5/7 ≈ 71.4% 4/7 ≈ 57.1% stop"
    assert find_line(solution, "3 2").endswith("stop (a tie)")
    assert find_line(explain.pruning(pre_pruning[0], 1), "5 ") == "5 good good ✓ bad ✗ broken"
    assert "needs a strict gain" in explain.pruning(pre_pruning[0], 2).text


def test_post_pruning_matches_figure_4_7(pre_pruning):
    result = dtviz.post_prune(pre_pruning[0].unpruned, *pre_pruning[1])
    assert "has 7 leaves, where the unpruned one has 11" in explain.pruning(result).text
    steps = [explain.pruning(result, i) for i in range(5)]
    assert [step.value * 7 for step in steps] == approx([4, 4, 5, 5, 5])
    assert find_line(steps[0], "8 ") == "8 good bad ✗ good ✓ fixed"
    assert find_line(steps[2], "5 ") == "5 good bad ✗ good ✓ fixed"


def test_cost_complexity_matches_hand_calculation():
    """Six fruit: the root's Gini is 1/2, and its first split leaves 4/6 × 3/8 = 1/4."""
    stump = fit_dataset(dtviz.CARTClassifier, "fruit", max_depth=1)
    alpha = explain.effective_alpha(stump)
    assert alpha.value == approx(1 / 4)
    assert "2/6 × 0 + 4/6 × 3/8 = 1/4" in alpha.text
    assert "(1/2 − 1/4)/(2 − 1) = 1/4 = 0.25" in alpha.text
    assert explain.weakest_link(stump).numbers["weakest"] == [0]
    low, tied, high = (explain.cost_complexity(stump, alpha) for alpha in (0.1, 0.25, 0.3))
    assert low.value == approx(0.45)
    assert "1/4 + 0.1 × 2 = 0.45" in low.text
    assert "keeps the whole tree" in low.text
    assert "It ties with a larger one" in tied.text
    assert find_line(high, "1 ") == "1 0.5 0.3 0.8 lowest"
