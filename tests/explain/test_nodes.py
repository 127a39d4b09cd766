"""Why a node has its split, or why it is a leaf."""

import pytest
from pytest import approx

import dtviz
from dtviz import CARTClassifier, CARTRegressor, ID3Classifier, explain
from dtviz.model.split import split_on
from tests.explain.helpers import find_line, fit_dataset
from tests.helpers import make_random_xy


@pytest.mark.parametrize(
    ("name", "params", "reason"),
    [
        ("iris", {}, "All its rows have the same class"),
        ("accounts", {}, "no feature has two values among them"),
        ("iris", {"max_depth": 2}, "at depth 2, the deepest that max_depth allows"),
        ("iris", {"max_leaf_nodes": 3}, "only max_leaf_nodes=3 leaves"),
        ("iris", {"min_samples_split": 60}, "at least min_samples_split=60 rows, and it holds 54."),
        (
            "iris",
            {"min_samples_leaf": 30},
            "too small. Each branch needs min_samples_leaf=30 rows.",
        ),
        ("iris", {"min_weight_fraction_leaf": 0.2}, "a weight of 30 (min_weight_fraction_leaf)"),
        ("iris", {"min_impurity": 0.2}, "Gini impurity is already no more than min_impurity=0.2"),
        (
            "iris",
            {"min_impurity_decrease": 0.1},
            "min_impurity_decrease=0.1. That product is 0.02966.",
        ),
        ("iris", {"ccp_alpha": 0.1}, "pruning (剪枝) made it a leaf"),
        ("iris", {"criterion": "error"}, "No split that was tried lowers the error rate"),
    ],
)
def test_leaf_states_stop_reason(name, params, reason):
    leaves = fit_dataset(CARTClassifier, name, **params).tree_.leaves
    assert any(reason in explain.leaf(leaf).text for leaf in leaves)


def test_empty_leaf_predicts_as_parent():
    (empty,) = (
        leaf for leaf in fit_dataset(ID3Classifier, "watermelon2").tree_.leaves if leaf.is_empty
    )
    solution = explain.node(empty)
    assert "It predicts good, as its parent does" in solution.text
    assert solution.numbers["stop"] == "EMPTY"
    assert explain.candidates(empty).value is None


def test_leaf_reports_less_than_one_row():
    """A quarter of each row that lacks x goes to x = b, where z separates them from row 3."""
    X = {"x": [*"aaab", None, None], "z": list("uuuuvv")}
    tree = ID3Classifier().fit(X, list("ppppqr")).tree_.collapse(0)
    tree = tree.split_leaf(0, split_on(tree.table, "x"))
    b = tree.root.children["b"].id
    solution = explain.leaf(tree.split_leaf(b, split_on(tree.table, "z")).node(b).children["v"])
    assert "0.5 training rows (exactly 1/2)" in solution.text
    assert "less than one whole row" in solution.text


def test_regression_node_matches_hand_calculation():
    """The mean is 4, so the loss is (9 + 1 + 1 + 9) / 4 = 5. Each half has a loss of 1."""
    model = CARTRegressor(max_depth=1).fit({"x": [1, 2, 3, 4]}, [1, 3, 5, 7])
    solution = explain.node(model)
    assert find_line(solution, "D¹") == "D¹: ≤ 2.5 2 2 1"
    assert find_line(solution, "Loss(D²)") == "Loss(D²) = 1/2 × [(5 − 6)² + (7 − 6)²] = 1"
    assert find_line(solution, "= 5 −") == "= 5 − 1 = 4"
    assert "It predicts 6, the mean of its 2 training rows" in explain.node(model, 2).text


def test_node_and_feature_name_select_best_split():
    model = fit_dataset(ID3Classifier, "watermelon3")
    assert explain.gain(model, "density").value == approx(0.262439, abs=1e-6)
    assert explain.gain(model, "density", threshold=0.244).value == approx(0.056326, abs=1e-6)
    assert explain.gini_index(
        fit_dataset(CARTClassifier, "accounts"), "log_density"
    ).value == approx(32 / 105)


def test_candidates_compares_manual_split_with_best():
    root_only = fit_dataset(ID3Classifier, "watermelon2").tree_.collapse(0)
    assert "texture would win" in explain.candidates(root_only).text
    tree = root_only.split_leaf(0, split_on(root_only.table, "color"))
    solution = explain.candidates(tree)
    assert solution.value == "color"
    assert "color, was set by hand. The learner would have taken texture." in solution.text
    assert solution.text.count("\n  color ") == 1
    assert "not been split yet" in explain.node(tree.root.children["dark"]).text


@pytest.mark.parametrize("params", [{"max_features": 1}, {"splitter": "random"}])
def test_candidates_omits_ranking_for_random_search(params):
    model = fit_dataset(CARTClassifier, "wine", random_state=0, **params)
    internal_nodes = [node for node in model.tree_ if not node.is_leaf]
    solutions = [explain.candidates(node) for node in internal_nodes]
    assert [solution.value for solution in solutions] == [node.feature for node in internal_nodes]
    assert all("random" in solution.text for solution in solutions)
    assert "A full search would have taken proline ≤ 755" in solutions[0].text
    assert "Gini index" not in solutions[0].text


def test_solutions_mention_max_bins():
    model = fit_dataset(CARTClassifier, "wine", max_bins=3)
    assert "edges of 3 bins" in explain.candidates(model).text
    assert "it tries only the edges of its bins" in explain.thresholds(model).text


def test_thresholds_and_subsets_respect_size_limits():
    model = CARTClassifier(min_samples_leaf=2).fit(
        {"n": range(5), "c": list("abbcc")}, list("pqqqq")
    )
    assert find_line(explain.thresholds(model, "n"), "≤ 0.5").endswith("a side is too small")
    assert explain.thresholds(model, "n").value == 1.5
    assert find_line(explain.subsets(model, "c"), "{a} ").endswith("a side is too small")
    assert explain.subsets(model, "c").value in [(("a", "b"), ("c",)), (("a", "c"), ("b",))]


def test_candidates_ranks_oblique_split_first():
    model = fit_dataset(dtviz.ObliqueClassifier, "watermelon3a")
    for node in (node for node in model.tree_ if not node.is_leaf):
        solution = explain.candidates(node)
        assert solution.value == node.feature
        assert "by hand" not in solution.text
    assert "this sum of features gains more" in explain.node(model).text
    solution = explain.prediction(model, {"density": None, "sugar": 0.3})
    assert "Its sum needs density, which the row lacks" in solution.text


def test_j48_node_shows_penalized_ranking():
    """Each threshold pays log₂(14)/17, so texture wins, where the notes' rule takes sugar."""
    solution = explain.node(fit_dataset(dtviz.J48Classifier, "watermelon3", prune=False))
    assert find_line(solution, "sugar").split()[3:6] == ["0.349", "0.224", "0.125"]
    assert "below the mean, 0.154." in solution.text
    assert "texture wins." in solution.text


def test_j48_node_counts_missing_values_as_branch():
    solution = explain.node(fit_dataset(dtviz.J48Classifier, "watermelon2a", prune=False))
    assert solution.numbers["ratio"] == approx(0.228800, abs=1e-6)
    assert "− 3/17 log₂(3/17) − 2/17 log₂(2/17)" in find_line(solution, "IV")


def test_j48_node_subtracts_threshold_penalty():
    model = fit_dataset(dtviz.J48Classifier, "iris")
    solution = explain.node(model)
    assert find_line(solution, "gain ≈") == "gain ≈ 0.9183 − 0.0288 ≈ 0.8895"
    assert "C4.5 has rules of its own" in explain.thresholds(model).text
    assert "C4.5 drops a subtree" in " ".join(explain.leaf(n).text for n in model.tree_.leaves)


def test_j48_candidates_omits_ranking_after_subtree_raising():
    X, y = make_random_xy(9, 200, ["rounded", "text", "continuous"], 2, 0.1)
    nodes = [node for node in dtviz.J48Classifier().fit(X, y).tree_ if not node.is_leaf]
    raised = [text for node in nodes if "raised" in (text := explain.candidates(node).text)]
    assert raised
    assert not any("gain ratio" in text for text in raised)


def test_loss_formula_names_known_rows_and_weights():
    model = CARTRegressor().fit({"x": [1, 2, 3, None]}, [1, 2, 8, 4], sample_weight=[1, 2, 1, 1])
    assert "Loss(D\u0303) = 1/|D\u0303| Σᵢ wᵢ (yᵢ − y\u0304)²" in explain.split(model).text
