"""The textbook recursion builds the fast learner's trees."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import textbook
from dtviz.criteria import ENTROPY, GINI
from dtviz.training.manual import build_manually
from tests.helpers import (
    COLUMN_TYPES,
    classifiers,
    generate_xy,
    list_structure,
    load_xy,
    make_random_xy,
)

criteria = st.sampled_from(["entropy", "gain_ratio", "gini", "error"])


def assert_textbook_builds_same_tree(model, X, y):
    """Fit `model` without a leaf size limit, which the textbook lacks. Returns its tree."""
    tree = model.set_params(min_samples_leaf=0).fit(X, y).tree_
    params = tree.params

    def generate_root(X, y, criterion):
        rows = textbook.Rows(X, y, pd.Series(1.0, y.index))
        return textbook.generate(rows, criterion, params.branching, params.min_samples_split)

    textbook_tree = build_manually(X, y, params.criterion, params.branching, generate_root)
    assert list_structure(textbook_tree) == list_structure(tree)
    return tree


@given(generate_xy(), classifiers, st.none() | criteria)
def test_classification_trees_are_equal(xy, estimator_class, criterion):
    model = estimator_class(criterion) if criterion else estimator_class()
    assert_textbook_builds_same_tree(model, *xy)


@given(generate_xy(class_counts=[0]), st.sampled_from([(0, 1), (1e9, 1), (0, 2.0**-70)]))
def test_regression_trees_are_equal_at_any_offset_and_scale(xy, transform):
    (X, y), (offset, scale) = xy, transform
    assert_textbook_builds_same_tree(dtviz.CARTRegressor(), X, offset + y * scale)


@given(generate_xy(column_types=["text", "few"], class_counts=[0, 3]), classifiers)
def test_trees_on_ordered_categories_are_equal(xy, estimator_class):
    X, y = xy
    dtype = pd.CategoricalDtype(list("fbdzaec"), ordered=True)
    X = X.astype({name: dtype for name in X if name.startswith("text")})
    model = dtviz.CARTRegressor() if y.dtype == float else estimator_class()
    assert_textbook_builds_same_tree(model, X, y)


@pytest.mark.parametrize("missing_rate", [0, 0.1])
@pytest.mark.parametrize(
    ("model", "class_count"),
    [
        (dtviz.ID3Classifier(min_samples_split=20), 2),
        (dtviz.C45Classifier(min_samples_split=30), 4),
        (dtviz.CARTClassifier(min_samples_split=20), 2),
        (dtviz.CARTClassifier(min_samples_split=30), 6),
        (dtviz.CARTRegressor(min_samples_split=40), 0),
    ],
)
def test_trees_are_equal_when_features_are_presorted(model, class_count, missing_rate):
    X, y = make_random_xy(1, 700, COLUMN_TYPES * 2, class_count, missing_rate)
    assert assert_textbook_builds_same_tree(model, X, y).n_leaves > 20


@pytest.mark.parametrize("branching", ["multiway", "binary"])
@pytest.mark.parametrize("class_count", [0, 2, 7])
def test_trees_are_equal_with_many_categories(branching, class_count):
    X, y = make_random_xy(4, 400, ["continuous", "rounded", "text"], class_count, missing_rate=0.1)
    X["name"] = (X.continuous0 * 30).round().astype("category")
    estimator_class = dtviz.CARTClassifier if class_count else dtviz.CARTRegressor
    model = estimator_class(branching=branching, min_samples_split=8)
    assert assert_textbook_builds_same_tree(model, X, y).n_leaves > 20


@pytest.mark.parametrize("missing_rate", [0, 0.05])
def test_trees_are_equal_when_block_mixes_distinct_and_repeated_values(missing_rate):
    # The root's columns fill two blocks, and the smaller levels' fill one.
    X, y = make_random_xy(6, 2500, ["continuous"] * 19 + ["rounded"])
    X["rounded19"] = X.rounded19.mask(np.arange(len(X)) < missing_rate * len(X))
    model = dtviz.CARTClassifier(min_samples_split=150)
    assert assert_textbook_builds_same_tree(model, X, y).depth > 4


def test_learn_separates_adjacent_floats():
    X = {"x": [np.nextafter(1.0, 0), 1.0, np.nextafter(1.0, 2)]}
    assert textbook.learn(X, list("abc")).predict(X).tolist() == list("abc")


def test_functions_on_plain_pandas_give_numbers_of_notes():
    X, y = load_xy("watermelon2a")
    D = textbook.Rows(X.astype("category"), y.astype("category"), pd.Series(1.0, y.index))
    assert textbook.count_classes(D, "texture").loc["clear"].tolist() == [7, 6, 1]
    split = textbook.choose_split(D, ENTROPY, "multiway")
    assert (split.feature, split.gain) == ("texture", pytest.approx(0.423560, abs=5e-7))
    weights = [D_v.w.sum() for D_v in textbook.divide_rows(D, split)]
    assert weights == pytest.approx([7 + 14 / 15, 5 + 10 / 15, 3 + 6 / 15])
    assert textbook.compute_node_impurity(D, GINI) == pytest.approx(144 / 289)
