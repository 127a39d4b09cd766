"""Matching a user's columns and labels to those of training."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import CARTClassifier
from tests.helpers import to_nested_tuple

MIXED_X, MIXED_Y = (
    pd.DataFrame({"a": range(12), "b": ["u", "v", None] * 4}),
    ["no"] * 6 + ["yes"] * 6,
)


def test_columns_are_matched_by_name_of_any_type():
    X = pd.DataFrame({7: [1, 1, 1], ("a", "b"): pd.Series([1, 2.5, None], dtype=object)})
    model = dtviz.CARTClassifier().fit(X, list("abb"))
    assert to_nested_tuple(model.tree_.root) == (("a", "b"), 1.75, "a", "b")
    assert model.predict(X.iloc[:2, ::-1].assign(extra=0)).tolist() == ["a", "b"]


def test_fit_copies_its_input():
    X, y = np.array([[1.0], [2.0]]), np.array([1.0, 5.0])
    tree = dtviz.CARTRegressor().fit(X, y).tree_
    X[:], y[:] = 0, 0
    assert dtviz.cost_complexity_path(tree).train_score.tolist() == [1, 0]


def test_generated_array_names_match_in_any_order():
    model = CARTClassifier().fit([[0, 1], [1, 0]], ["a", "b"])
    assert model.predict({"x1": 1, "x0": 0}).tolist() == ["a"]


def test_fit_accepts_list_of_dicts():
    rows = MIXED_X.to_dict("records")
    assert CARTClassifier().fit(rows, MIXED_Y).predict(MIXED_X[["b", "a"]]).tolist() == MIXED_Y


@pytest.mark.parametrize(
    ("training_values", "new_values"),
    [
        (["1", "2"], [1, 2]),
        ([1, 2], ["1", "2"]),
        (pd.Categorical([1, 2]), ["1", "2"]),
        (["1", "2"], pd.Categorical([1, 2])),
        (["True", "False"], [True, False]),
        ([True, False], ["True", "False"]),
        ([0, 1], [False, True]),
        ([2, "5more"], ["2", "5more"]),
        (["2", "5more"], [2, "5more"]),
        (pd.cut([1, 2], 2), [1, 2]),
        (pd.to_datetime(["2024-01-01", "2024-02-01"]), ["2024-01-01", "2024-02-01"]),
        (["2024-01-01", "2024-02-01"], pd.to_datetime(["2024-01-01", "2024-02-01"])),
        (pd.to_datetime(["2024-01-01", "2024-02-01"]), [1, 2]),
        (pd.to_timedelta([1, 2], "h"), [1, 2]),
        (pd.to_datetime([1, 2], unit="D"), pd.to_datetime([1, 2], unit="D", utc=True)),
    ],
    ids=lambda values: repr(list(values)),
)
def test_changed_column_type_raises_value_error(training_values, new_values):
    model = dtviz.CARTClassifier().fit({"room": training_values}, ["a", "b"])
    X_new = pd.DataFrame({"room": new_values})
    for call in (model.predict, model.tree_.rules()[0].matches):
        with pytest.raises(ValueError, match=r"Column 'room' .* in training, but now holds"):
            call(X_new)
    with pytest.raises(ValueError, match=r"Column 'room' .* in training, but now holds"):
        model.tree_.schema.encode_row(X_new.iloc[0])


@pytest.mark.parametrize(
    ("training_values", "new_values"),
    [
        ([1, 2], [1.0, 2.0]),
        ([1, 2], pd.Categorical([1, 2])),
        (pd.Categorical([1, 2]), [1.0, 2.0]),
        ([False, True], [0, 1]),
        (["u", "v"], pd.Categorical(["u", "v"], ["w", "v", "u"])),
        (pd.Categorical(["u", "v"], ["v", "u"], ordered=True), ["u", "v"]),
    ],
)
def test_equal_values_of_other_dtype_predict_equally(training_values, new_values):
    model = dtviz.CARTClassifier().fit({"x": training_values}, ["a", "b"])
    assert model.predict_proba({"x": new_values}).tolist() == [[1, 0], [0, 1]]
    for missing in (None, np.nan, pd.NA, pd.NaT):
        assert model.predict_proba({"x": [missing]}).tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("labels", [["1.", "2."], [1, 2], [True, False], [" 1", " 2"]])
def test_scoring_rejects_labels_that_are_all_unknown(labels):
    X, y = {"x": [1, 2]}, ["1", "2"]
    model = dtviz.CARTClassifier().fit(X, y)
    for call in (
        lambda: model.score(X, labels),
        lambda: model.tree_.score(X, labels),
        lambda: dtviz.post_prune(model, X, labels),
        lambda: dtviz.pre_prune(model, X, y, X, labels),
        lambda: dtviz.depth_path(model, X, labels),
        lambda: dtviz.cost_complexity_path(model, X, labels),
    ):
        with pytest.raises(ValueError, match=r"No label in y(_valid)? is known"):
            call()


def test_one_unknown_label_counts_as_error():
    model = dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"])
    assert model.score({"x": [1, 2, 2, 2]}, list("abbc")) == 0.75
