"""Feature types: text, dates, times, periods and large integers."""

from datetime import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import CARTClassifier
from tests.helpers import load_xy


def fit_cart(x, y, **params):
    return dtviz.CARTClassifier(**params).fit({"x": x}, y)


Y = ["a", "a", "b", "b"]
TIMES = [time(8), time(8, 30), time(9), time(17, 45)]


def make_frame(values, dtype=None):
    return pd.DataFrame({"x": pd.Series(values, dtype=dtype)})


def fit_id3(values, y=Y, dtype=None):
    return dtviz.ID3Classifier().fit(make_frame(values, dtype), y)


MONTHS = pd.PeriodIndex(["2023-11", "2023-12", "2024-01", "2024-05"], freq="M")
LARGE_INTEGERS = [2**53 - 1, 2**53, 2**53 + 1, 2**53 + 2]


@pytest.mark.parametrize("dtype", ["category", "str", object])
def test_fit_accepts_text_dtypes(dtype):
    X, y = load_xy("play_tennis")
    tree = dtviz.ID3Classifier().fit(X.astype(dtype), (y == "Yes").astype(int)).tree_
    assert (tree.root.feature, tree.n_leaves, tree.depth, tree.classes) == ("Outlook", 5, 2, (0, 1))
    assert set(tree.root.children) == {"Sunny", "Overcast", "Rain"}


def test_date_column_splits_at_threshold():
    days = pd.to_datetime(["2024-01-01", "2024-01-03", "2024-01-07", None])
    model = fit_cart(days, list("aaba"))
    assert model.tree_.root.threshold == pd.Timestamp("2024-01-05")
    assert model.predict({"x": pd.Timestamp("2024-01-06")})[0] == "b"


def test_time_column_splits_at_threshold():
    model = fit_id3(TIMES)
    assert (model.tree_.root.threshold, model.tree_.n_leaves) == (time(8, 45), 2)
    assert "x ≤ 08:45" in str(model.tree_.rules())
    new_rows = make_frame([time(0), time(8, 45), time(8, 45, 1), time(23, 59)])
    assert model.predict(new_rows).tolist() == Y


@pytest.mark.parametrize("dtype", [None, object])
@pytest.mark.parametrize(("frequency", "label"), [("M", "2023-12"), ("Q", "2023Q4"), ("Y", "2023")])
def test_period_column_splits_at_period(frequency, label, dtype):
    periods = MONTHS.asfreq(frequency)
    model = fit_id3(periods, dtype=dtype)
    assert model.tree_.root.split.labels == (f"≤ {label}", f"> {label}")
    assert model.predict(make_frame(periods.shift(-50))).tolist() == ["a"] * 4
    assert model.predict(make_frame(periods)).tolist() == Y


@pytest.mark.parametrize("values", [TIMES, list(MONTHS)])
def test_missing_time_or_period_takes_both_branches(values):
    model = fit_id3([*values, None], [*Y, "a"])
    assert [child.weight for child in model.tree_.root.children.values()] == [2.5, 2.5]
    np.testing.assert_allclose(model.predict_proba({"x": None}), [[0.6, 0.4]])


def test_predict_rejects_other_type_or_frequency():
    with pytest.raises(ValueError, match="had the type 'time' in training, but now holds '08:00'"):
        fit_id3(TIMES).predict({"x": "08:00"})
    with pytest.raises(ValueError, match=r"asfreq\('M'\)"):
        fit_id3(MONTHS).predict(make_frame(MONTHS.asfreq("D")))


@given(st.lists(st.times(), min_size=2, max_size=8, unique=True))
def test_time_threshold_lies_between_adjacent_values(times):
    first, *later = sorted(times)
    threshold = fit_id3([first, *later], ["a"] + ["b"] * len(later)).tree_.root.threshold
    assert first <= threshold < later[0]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", object])
def test_fit_rejects_integers_that_round_to_one_float(dtype):
    with pytest.raises(ValueError, match=r"'x' holds 9007199254740992 and 9007199254740993.*categ"):
        fit_id3(LARGE_INTEGERS, dtype=dtype)


def test_large_integers_fit_after_subtraction_or_as_categories():
    assert fit_id3(np.array(LARGE_INTEGERS) - min(LARGE_INTEGERS)).tree_.root.threshold == 1.5
    assert list(fit_id3(LARGE_INTEGERS, dtype="category").tree_.root.children) == LARGE_INTEGERS


def test_fit_accepts_large_integers_with_distinct_floats():
    timestamps = [1_700_000_000_000_000_001 + 10**9 * second for second in (0, 0, 1, 2)]
    assert fit_id3(timestamps, dtype="Int64").predict(make_frame(timestamps)).tolist() == Y


def test_fit_rejects_dates_one_nanosecond_apart():
    timestamps = pd.to_datetime([1_700_000_000_000_000_000 + step for step in range(4)], unit="ns")
    with pytest.raises(ValueError, match=r"cannot tell apart.*floor"):
        fit_id3(timestamps)


def test_gain_treats_large_integers_as_categories():
    assert dtviz.gain(LARGE_INTEGERS, Y) == 1


def test_gain_parses_time_and_period_threshold_text():
    assert dtviz.gain(TIMES, Y, threshold="8:30") == 1
    assert dtviz.gain(MONTHS, Y, threshold="2023-12") == 1
    assert fit_id3(TIMES).tree_.root.split.labels == ("≤ 08:45", "> 08:45")


def test_naive_date_is_in_column_time_zone():
    dates = pd.to_datetime(["2021-03-01 08:00", "2021-03-01 12:00"]).tz_localize("Asia/Shanghai")
    model = CARTClassifier().fit({"when": dates}, ["early", "late"])
    nine, eleven = pd.Timestamp("2021-03-01 09:00"), pd.Timestamp("2021-03-01 11:00")
    assert model.predict({"when": [nine, eleven]}).tolist() == ["early", "late"]
    mixed = pd.Series([nine, nine.tz_localize("UTC"), None], dtype=object)
    assert model.predict_proba({"when": mixed})[:, 0].tolist() == [1, 0, 0.5]
    assert dtviz.gain(dates, ["early", "late"], threshold="2021-03-01 09:00") == 1


def test_gain_parses_duration_threshold_text():
    assert dtviz.gain(pd.to_timedelta([1, 30], "h"), ["a", "b"], threshold="1 day") == 1


def test_object_dates_keep_time_zone():
    dates = pd.Series(pd.to_datetime(["2021-03-01 08:00+08:00", "2021-03-01 12:00+08:00"]))
    root = CARTClassifier().fit({"when": dates.astype(object)}, ["a", "b"]).tree_.root
    assert str(root.split) == "when ≤ 2021-03-01 10:00:00+08:00"
