"""Properties of the worked solutions on any dataset."""

import os
import re
import subprocess
import sys
from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz import explain
from tests.explain.helpers import ParsedHtml, find_arithmetic_errors, generate_solutions
from tests.helpers import CLASSIFIERS, generate_xy, load_xy

DATASETS = generate_xy(class_counts=(0, 2, 2, 3, 5))
PARAMS = st.sampled_from(
    [{}, {}, {"min_samples_leaf": 3}, {"max_bins": 3}, {"max_features": 1}, {"splitter": "random"}]
)
BINARY_PARAMS = st.sampled_from([{"branching": "binary", "min_samples_leaf": n} for n in (0, 3)])
OTHER_ESTIMATORS = st.sampled_from([dtviz.J48Classifier, dtviz.ObliqueClassifier])
ERROR_CART = partial(dtviz.CARTClassifier, "error")
CUSTOM_CART = partial(dtviz.CARTClassifier, lambda p: np.sqrt(p * (1 - p)).sum(axis=-1))


@st.composite
def generate_fitted(draw, params=PARAMS, other_estimators=OTHER_ESTIMATORS):
    X, y = draw(DATASETS)
    if y.dtype == float:
        model = dtviz.CARTRegressor()
    else:
        model = draw(st.sampled_from([*CLASSIFIERS, ERROR_CART, CUSTOM_CART]))()
        if draw(st.integers(0, 3)) == 0:
            return draw(other_estimators)().fit(X, y), X, y
    weights = draw(st.sampled_from([None, None, (1, 2, 5), (0.5, 0, 1.37)]))
    model.set_params(random_state=0, **draw(params))
    return model.fit(X, y, weights and np.resize(weights, len(y))), X, y


@given(generate_fitted())
def test_printed_arithmetic_is_correct(case):
    for solution in generate_solutions(*case, max_nodes=4):
        assert not find_arithmetic_errors(solution), solution.text
        assert not re.search(r"\bnan\b|\binf\b|np\.|<[a-z]", solution.text), solution.text
        ParsedHtml(solution.html)


def test_find_arithmetic_errors_detects_wrong_last_digit():
    solution = explain.entropy(["ab"])
    solution.text = "  Gain(D, color) ≈ 0.998 − 0.889 ≈ 0.108"
    assert find_arithmetic_errors(solution)


@given(generate_fitted())
def test_candidates_ranks_actual_split_first(case):
    for node in [node for node in case[0].tree_ if not node.is_leaf][:6]:
        solution = explain.candidates(node)
        assert solution.value == node.feature
        assert "by hand" not in solution.text
        assert str(node.split) in solution.text


@given(generate_fitted(st.just({})), st.integers(0, 2**31))
def test_prediction_agrees_with_rules_and_predict(case, seed):
    model, X, _ = case
    rng, rules = np.random.default_rng(seed), model.tree_.rules()
    rows = X.apply(lambda column: column.sample(4, replace=True, random_state=rng).array)
    for i in range(len(rows)):
        row = rows.iloc[[i]]
        solution = explain.prediction(model, row)
        assert solution.value == approx(model.predict(row)[0])
        assert sum(solution.numbers["leaves"].values()) == approx(1)
        printed = solution.text.rpartition(" = ")[2].replace("−", "-")
        assert float(printed) == approx(solution.value, abs=0.01)
        for rule in (rule for rule in rules if rule.matches(row)[0]):
            assert solution.numbers["leaves"] == {rule.leaf.id: 1}
            assert repr(rule).endswith(solution.text.rpartition("Prediction: ")[2])
            conditions = re.findall(
                r"^Node \d+: (.*?)(?:, since.*|\.)$", solution.text, re.MULTILINE
            )
            if "shared among" not in solution.text:
                assert conditions == [node.condition for node in rule.leaf.path[1:]]


@given(generate_fitted(BINARY_PARAMS, st.just(dtviz.CARTClassifier)))
def test_best_threshold_or_subset_matches_tree(case):
    root = case[0].tree_.root
    if root.threshold is not None:
        assert explain.thresholds(root).value == root.threshold
    elif root.split:
        solution = explain.subsets(root)
        assert solution.value == root.split.keys
        assert " best" in solution.text.partition("---\n")[2].partition("\n\n")[0]


def test_alpha_and_cost_match_scikit_learn():
    X, y = load_xy("wine")
    path = DecisionTreeClassifier(max_depth=2).cost_complexity_pruning_path(X, y)
    tree = dtviz.CARTClassifier(max_depth=2).fit(X, y).tree_
    for cost, alpha in zip(path.impurities, path.ccp_alphas[1:], strict=False):
        weakest = explain.weakest_link(tree)
        assert weakest.value == approx(alpha)
        assert explain.effective_alpha(tree, weakest.numbers["weakest"][0]).value == approx(alpha)
        assert explain.cost_complexity(tree, 0.1).value == approx(cost + 0.1 * tree.n_leaves)
        tree = tree.collapse(weakest.numbers["weakest"])
    assert explain.weakest_link(tree).value is None


def test_output_is_independent_of_hash_seed(pytestconfig):
    script = (
        "import hashlib; from tests.explain.helpers import *\n"
        "X, y = load_xy('watermelon2a'); model = dtviz.CARTClassifier().fit(X, y)\n"
        "pages = [w.html + w.text for w in generate_solutions(model, X, y)]\n"
        "print(hashlib.sha256(''.join(pages).encode()).hexdigest())"
    )
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=pytestconfig.rootpath,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(digests) == 1
