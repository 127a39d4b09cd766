"""IF-THEN rules cover every row and agree with `predict`."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz.model import Tree
from tests.helpers import CLASSIFIERS, classifiers, generate_xy, load_xy


def fit_cart(x, y, **params):
    return dtviz.CARTClassifier(**params).fit({"x": x}, y)


def test_rule_prints_small_threshold_in_full():
    rules = fit_cart([0.0001, 0.0002, 0.0003, 0.0004], [0, 0, 1, 1]).tree_.rules()
    assert repr(rules) == "IF x ≤ 0.00025 THEN y = 0\nIF x > 0.00025 THEN y = 1"


def test_rule_merges_bounds_of_one_feature():
    rules = fit_cart(range(6), list("aabbaa")).tree_.rules()
    assert rules.disjunction("b") == "(1.5 < x ≤ 3.5)"
    assert rules.disjunction("a") == "(x ≤ 1.5)\nOR (x > 3.5)"


def test_rule_prints_category_without_quotes():
    rules = fit_cart(["it's sunny", "rain"], ["go", "stay"]).tree_.rules()
    assert repr(rules[0]) == "IF x = it's sunny THEN y = go"


@given(generate_xy(missing_rates=[0]), classifiers)
def test_training_row_matches_one_rule_that_agrees_with_predict(xy, estimator_class):
    X, y = xy
    tree = estimator_class().fit(X, y).tree_
    rules = tree.rules()
    matches = np.array([rule.matches(X) for rule in rules])
    assert (matches.sum(axis=0) == 1).all()
    assert [rules[i].prediction for i in matches.argmax(axis=0)] == tree.predict(X).tolist()
    assert all(len(rule.conditions) <= X.shape[1] for rule in rules)


ALL_CLASSIFIERS = (*CLASSIFIERS, dtviz.J48Classifier, dtviz.ObliqueClassifier)


def match_printed_condition(condition, X):
    """Apply a condition from its text alone, as a reader would."""
    if match := re.fullmatch(r"(\w+) (?:= (.*)|∈ \{(.*)\})", condition):
        return X[match[1]].isin([match[2]] if match[2] else match[3].split(", ")).to_numpy()
    code = condition.replace("×", "*").replace("−", "-").replace("≤", "<=")
    return np.ones(len(X), bool) if code == "true" else X.eval(code).to_numpy()


def assert_rules_agree_with_predict(tree, X):
    rules = tree.rules()
    matches = np.array([rule.matches(X) for rule in rules]).T
    assert (matches.sum(axis=1) == 1).all()
    assert [rules[i].prediction for i in matches.argmax(axis=1)] == tree.predict(X).tolist()
    np.testing.assert_array_equal(rules.compute_shares(X), matches)
    for rule, expected in zip(rules, matches.T, strict=True):
        masks = [match_printed_condition(text, X) for text in rule.premise.split(" AND ")]
        np.testing.assert_array_equal(np.all(masks, axis=0), expected)


@pytest.mark.parametrize("name", ["watermelon2", "watermelon2a"])
@pytest.mark.parametrize("estimator_class", ALL_CLASSIFIERS)
def test_rules_cover_all_486_melons(estimator_class, name):
    X, y = load_xy(name)
    melons = pd.DataFrame(itertools.product(*(X[c].dropna().unique() for c in X)), columns=list(X))
    assert len(melons) == 486
    tree = estimator_class().fit(X, y).tree_
    for variant in (tree, tree.cut(2), Tree.from_json(tree.to_json())):
        assert_rules_agree_with_predict(variant, melons)


@given(
    generate_xy(row_range=(8, 30), class_counts=(0, 2, 4)),
    st.sampled_from(ALL_CLASSIFIERS),
    st.integers(0, 99),
)
def test_rules_cover_new_combinations_of_known_values(xy, estimator_class, seed):
    X, y = xy
    tree = (dtviz.CARTRegressor if y.dtype == float else estimator_class)().fit(X, y).tree_
    generator = np.random.default_rng(seed)
    X_new = pd.DataFrame({name: generator.choice(X[name].dropna(), 60) for name in X})
    for name in X.select_dtypes("number"):
        thresholds = [node.threshold for node in tree if node.feature == name]
        if estimator_class is dtviz.ObliqueClassifier or not thresholds:
            X_new[name] += generator.normal(size=60)
        else:
            X_new.loc[:29, name] = generator.choice(thresholds, 30)
    assert_rules_agree_with_predict(tree, X_new)


@given(generate_xy(row_range=(8, 40), missing_rates=[0.3]), st.sampled_from(ALL_CLASSIFIERS))
def test_shares_sum_to_one_and_reproduce_probabilities(xy, estimator_class):
    X, y = xy
    tree = estimator_class().fit(X, y).tree_
    shares = tree.rules().compute_shares(X)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    probabilities = [list(rule.leaf.probabilities.values()) for rule in tree.rules()]
    np.testing.assert_allclose(shares @ probabilities, tree.predict_proba(X), atol=1e-12)


def test_shares_of_missing_and_unseen_values_match_hand_calculation():
    rules = dtviz.ID3Classifier().fit(*load_xy("play_tennis")).tree_.rules()
    for outlook in (None, "Fog"):
        row = {"Outlook": outlook, "Temperature": "Hot", "Humidity": "High", "Wind": None}
        shares = zip(rules, rules.compute_shares(row)[0] * 14, strict=True)
        assert {rule.premise: share for rule, share in shares if share} == pytest.approx(
            {
                "Outlook = Sunny AND Humidity = High": 5,
                "Outlook = Overcast": 4,
                "Outlook = Rain AND Wind = Weak": 3,
                "Outlook = Rain AND Wind = Strong": 2,
            }
        )
