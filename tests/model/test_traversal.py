"""Routing rows to leaves, with missing values and unseen categories."""

import numpy as np
import pytest
from hypothesis import given

import dtviz
from tests import brute_force
from tests.helpers import classifiers, generate_xy, load_xy


def fit_cart(x, y, **params):
    return dtviz.CARTClassifier(**params).fit({"x": x}, y)


def test_unseen_category_is_shared_among_branches():
    model = dtviz.ID3Classifier().fit(*load_xy("play_tennis"))
    row = {"Outlook": "Fog", "Temperature": "Hot", "Humidity": "High", "Wind": "Strong"}
    # Sunny (5 of 14 rows) and Rain (5) say No, and Overcast (4) says Yes.
    assert model.classes_.tolist() == ["No", "Yes"]
    assert model.predict_proba(row)[0] == pytest.approx([10 / 14, 4 / 14])
    assert model.decision_path(row).sum() == 6
    assert model.tree_.node(model.apply(row)[0]).condition == "Humidity = High"


def test_missing_values_take_both_branches():
    tree = fit_cart([1, 2, 3, 4, None, None], [0, 0, 1, 1, 0, 0]).tree_
    assert [child.counts for child in tree.root.children.values()] == [{0: 3, 1: 0}, {0: 1, 1: 2}]


def test_value_equal_to_threshold_takes_first_branch():
    model = fit_cart([2, 2, 4, 4], [0, 0, 1, 1])
    assert (model.tree_.root.threshold, model.predict({"x": 3})[0]) == (3, 0)


@given(generate_xy(row_range=(4, 30), missing_rates=[0.25]), classifiers)
def test_row_with_missing_value_gets_weighted_mean_of_leaves(xy, estimator_class):
    X, y = xy
    tree = estimator_class().fit(X[::2], y[::2]).tree_
    known = [c.name for c in tree.schema.columns if X[c.name][::2].notna().any()]
    X = X[known].reindex(columns=X.columns)  # an empty column has no type
    expected = [brute_force.predict_probabilities(tree.root, row) for _, row in X.iterrows()]
    assert tree.predict_proba(X).to_numpy() == pytest.approx(np.array(expected))
