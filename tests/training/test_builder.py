"""Invariants of every built tree."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz.training import builder
from tests.helpers import (
    COLUMN_TYPES,
    classifiers,
    generate_xy,
    list_structure,
    make_random_xy,
)

seeds = st.integers(0, 2**31)


@pytest.mark.parametrize("class_count", [0, 2, 6])
def test_tree_is_invariant_to_block_size(class_count, monkeypatch):
    xy = make_random_xy(5, 500, COLUMN_TYPES * 2, class_count, missing_rate=0.05)
    model = dtviz.CARTClassifier() if class_count else dtviz.CARTRegressor()
    expected = model.fit(*xy).tree_
    for module in ("builder", "splitter", "subsets", "tabulation"):
        monkeypatch.setattr(sys.modules[f"dtviz.training.{module}"], "BLOCK_SIZE", 100)
    assert list_structure(model.fit(*xy).tree_) == list_structure(expected)


@given(generate_xy(), classifiers)
def test_child_counts_sum_to_parent_counts(xy, estimator_class):
    tree = estimator_class().fit(*xy).tree_
    assert tree.root.weight == len(xy[1])
    for node in tree:
        child_counts = [list(child.counts.values()) for child in node.children.values()]
        if child_counts:
            assert np.sum(child_counts, axis=0) == pytest.approx(list(node.counts.values()))


@given(generate_xy(row_range=(1, 600)), classifiers, seeds)
def test_tree_is_invariant_to_row_order(xy, estimator_class, seed):
    X, y = xy
    order = np.random.default_rng(seed).permutation(len(y))
    shuffled = estimator_class().fit(X.iloc[order], y.iloc[order]).tree_
    assert list_structure(shuffled) == list_structure(estimator_class().fit(X, y).tree_)


@given(
    generate_xy(column_types=COLUMN_TYPES[:3], missing_rates=[0]), classifiers, st.integers(1, 4)
)
def test_training_predictions_are_invariant_to_monotonic_transform(xy, estimator_class, depth):
    X, y = xy
    expected = estimator_class(max_depth=depth).fit(X, y).predict_proba(X)
    assert (
        estimator_class(max_depth=depth).fit(np.exp(X), y).predict_proba(np.exp(X)) == expected
    ).all()


@given(generate_xy(missing_rates=[0]), classifiers, seeds)
def test_integer_weight_equals_repeated_rows(xy, estimator_class, seed):
    X, y = xy
    X = X.astype({name: "category" for name in X if name.startswith("text")})
    repeats = np.random.default_rng(seed).integers(0, 4, len(y))
    repeats[0] += 1
    repeated_index = X.index.repeat(repeats)
    repeated = (
        estimator_class().fit(X.loc[repeated_index], y.astype("category")[repeated_index]).tree_
    )
    assert list_structure(estimator_class().fit(X, y, repeats).tree_) == list_structure(repeated)


def test_fit_rejects_tree_over_memory_limit(monkeypatch):
    monkeypatch.setattr(builder, "MAX_TREE_BYTES", 10_000)
    X = pd.DataFrame({"name": [f"person {i}" for i in range(500)]})
    with pytest.raises(ValueError, match="leave out column 'name', which has 500 categories"):
        dtviz.ID3Classifier().fit(X, np.arange(500) % 2)
