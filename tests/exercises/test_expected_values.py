"""Expected values agree with independent arithmetic, and multiple-choice answers with experiments.

The notebooks' solutions are that arithmetic: they count from the tables, and call no dtviz metric.
"""

import ast
import math
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from dtviz.checks import Exercise, question_bank
from dtviz.checks.answers import is_match
from dtviz.checks.messages import HINTS, MISTAKES
from dtviz.checks.question_bank import load_table
from dtviz.checks.results import State
from tests.exercises.notebooks import (
    evaluate_code,
    for_each_function,
    get_code_cells,
    get_solution,
    load_source_notebook,
    run_solutions,
)

NUMERIC_SOLUTIONS = {
    (name, question): value
    for name in question_bank.EXERCISE_NAMES
    for question, value in run_solutions(name).items()
    if question in question_bank.load_questions(name) and isinstance(value, int | float)
}
for_each_number = pytest.mark.parametrize(("name", "question"), NUMERIC_SOLUTIONS)


@for_each_number
def test_expected_value_equals_manual_calculation(name, question):
    definition = question_bank.load_questions(name)[question]
    assert definition.rule.expected(*definition.arguments) == pytest.approx(
        NUMERIC_SOLUTIONS[name, question], abs=1e-12
    )


class RoundEveryStep(ast.NodeTransformer):
    def visit_BinOp(self, node):
        return ast.parse(f"round({ast.unparse(self.generic_visit(node))}, 3)", mode="eval").body

    visit_Call = visit_BinOp


@for_each_number
def test_check_accepts_three_decimal_intermediates(name, question):
    rounded = ast.unparse(RoundEveryStep().visit(ast.parse(get_solution(name, question))))
    assert evaluate_code(name, question, rounded).state == State.CORRECT


@for_each_number
def test_check_rejects_offset_of_two_hundredths(name, question):
    for offset in (-0.02, 0.02):
        result = Exercise(
            name, {question: NUMERIC_SOLUTIONS[name, question] + offset}
        ).evaluate_answer(question)
        assert result.state == State.WRONG


@for_each_number
def test_hints_and_messages_omit_answer(name, question):
    mistakes = question_bank.load_questions(name)[question].rule.mistakes
    text = " ".join([*HINTS[name][question], *(MISTAKES[mistake] for mistake in mistakes)])
    numerals = re.findall(r"(?<![\w.])(\d+(?:\.\d+)?)(?:/(\d+))?", text)
    printed = [float(numerator) / float(denominator or 1) for numerator, denominator in numerals]
    assert all(abs(number - abs(NUMERIC_SOLUTIONS[name, question])) > 0.005 for number in printed)


@for_each_function
def test_solution_passes_with_another_seed(name, question):
    exercise = Exercise(name, run_solutions(name))
    assert exercise.evaluate_answer(question, seed=1).state == State.CORRECT


def test_question_examples_match_solutions():
    example = re.compile(r"`(\w+\([^`]*\))` is (`[^`]+`|[\d.]*\d)|```python\n(.+)\n# (.+)\n```")
    examples = [
        (name, match)
        for name in question_bank.EXERCISE_NAMES
        for cell in load_source_notebook(name).cells
        for match in example.finditer(cell.source)
    ]
    assert len(examples) >= 13
    for name, match in examples:
        call, expected = (part.strip("`") for part in match.groups() if part)
        assert is_match(eval(call, run_solutions(name)), ast.literal_eval(expected), 1e-9), call
    path = run_solutions("09_cost_complexity_pruning")
    exec(
        get_code_cells(load_source_notebook("09_cost_complexity_pruning"))["given_example"].source,
        path,
    )
    assert path["effective_alpha"](path["example"]) == 3.5
    assert path["weakest_link_path"](path["example"]) == [(0, 3), (2, 2), (5, 1)]


def compute_gain_and_iv(x, y):
    counts = pd.crosstab(np.asarray(x), np.asarray(y)).to_numpy()
    sizes = counts.sum(axis=1)
    after = np.average(entropy(counts, base=2, axis=1), weights=sizes)
    return entropy(counts.sum(axis=0), base=2) - after, entropy(sizes, base=2)


def select_c45_feature(table):
    scores = {a: compute_gain_and_iv(table[a], table.iloc[:, -1]) for a in table.columns[:-1]}
    mean = np.mean([gain for gain, _ in scores.values()])
    return max((gain / iv, a) for a, (gain, iv) in scores.items() if gain >= mean)[1]


def test_bus_answers_agree_with_scipy():
    buses = load_table("buses")
    gains = {a: compute_gain_and_iv(buses[a], buses["late"])[0] for a in buses.columns[:-1]}
    assert max(gains, key=gains.get) == "route"
    town = buses[buses["route"] == "town"]
    assert "snow" not in set(town["weather"])
    assert town["late"].mode().item() == "yes" != buses["late"].mode().item()
    unweighted = entropy(pd.crosstab(buses["weather"], buses["late"]), base=2, axis=1).sum()
    assert round(entropy([5, 7], base=2) - unweighted, 3) == -0.938


def test_c45_root_agrees_with_scipy_with_and_without_identifier():
    seedlings = load_table("seedlings")
    assert select_c45_feature(seedlings) == "soil"
    assert select_c45_feature(seedlings.reset_index(names="serial")) == "serial"


def test_log_transform_keeps_partition_and_moves_threshold():
    loaves = load_table("loaves")
    x, y = loaves[["minutes"]].to_numpy(), loaves["loaf"]
    raw_model, log_model = (
        DecisionTreeClassifier(criterion="entropy").fit(v, y) for v in (x, np.log(x))
    )
    assert list(raw_model.apply(x)) == list(log_model.apply(np.log(x)))
    assert raw_model.predict([[49.9]]) != log_model.predict([[math.log(49.9)]])
    assert list(raw_model.predict([[50], [87.5]])) == ["flat", "good"]


def test_filling_missing_depths_lowers_gain():
    wells = load_table("wells")
    completed, _ = compute_gain_and_iv(wells["depth"].fillna("shallow"), wells["safe"])
    assert completed < NUMERIC_SOLUTIONS["07_missing_values", "gain_depth"]


def test_only_post_pruning_keeps_xor_splits():
    X, y = pd.DataFrame({"top": list("uudd"), "foot": list("udud")}), ["off", "on", "on", "off"]
    assert dtviz.pre_prune(dtviz.ID3Classifier(), X, y, X, y).tree.n_leaves == 1
    assert dtviz.post_prune(dtviz.ID3Classifier().fit(X, y).tree_, X, y).tree.n_leaves == 4


def test_pruning_solutions_agree_with_scikit_learn():
    pots, variables = load_table("pots"), run_solutions("09_cost_complexity_pruning")
    X, y = pots[["heat"]], pots["pot"]
    pruned = DecisionTreeClassifier(ccp_alpha=0.15).fit(X, y)
    assert pruned.get_n_leaves() == variables["leaves_left"]
    tree = DecisionTreeClassifier().fit(X, y).tree_

    def convert_to_dict(i):
        children = [
            convert_to_dict(j) for j in (tree.children_left[i], tree.children_right[i]) if j > 0
        ]
        return {"cost": tree.n_node_samples[i] * tree.impurity[i], "children": children}

    alphas = DecisionTreeClassifier().cost_complexity_pruning_path(X, y).ccp_alphas * len(y)
    assert [a for a, _ in variables["weakest_link_path"](convert_to_dict(0))] == pytest.approx(
        alphas
    )


def test_target_outlier_gets_own_leaf():
    flats = load_table("flats")
    stump = DecisionTreeRegressor(max_depth=1).fit(flats[["area"]], flats["rent"].replace(20, 200))
    assert list(stump.tree_.n_node_samples) == [8, 7, 1]


def test_encoding_and_leaf_size_answers_agree_with_scikit_learn():
    assert DecisionTreeClassifier().fit([[0], [1], [2]], [0, 1, 0]).get_n_leaves() == 3
    limited = DecisionTreeClassifier(min_samples_leaf=5).fit(np.c_[:20], np.arange(20) < 2)
    assert list(limited.tree_.n_node_samples) == [20, 5, 15]
    assert pd.get_dummies(load_table("orders").iloc[:, :-1]).shape[1] == 10


NUMPY_AND_PANDAS_ANSWERS = [
    (
        "02_entropy",
        "entropy",
        "lambda y: -sum(p * np.log2(p) for p in pd.Series(y).value_counts(normalize=True))",
    ),
    ("10_regression_trees", "squared_loss", "np.var"),
    ("11_multivariate_trees", "goes_left", "lambda points, w, t: np.dot(points, w) <= t"),
    ("13_limits_and_forests", "out_of_bag", "lambda n, drawn: np.setdiff1d(range(n), drawn)"),
    ("13_limits_and_forests", "vote", "lambda trees: pd.DataFrame(trees).mode().iloc[0]"),
]


@pytest.mark.parametrize(("name", "question", "answer"), NUMPY_AND_PANDAS_ANSWERS)
def test_check_accepts_numpy_and_pandas_answers(name, question, answer):
    code = f"import numpy as np, pandas as pd\n{question} = {answer}"
    assert evaluate_code(name, question, code).state == State.CORRECT
