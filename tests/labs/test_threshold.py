"""The threshold lab, against the notes and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import dtviz
from dtviz import labs
from dtviz.datasets import load
from tests.labs.tools import click_button, get_view_text


@pytest.mark.parametrize("value", [0.1, 0.774, 100])
def test_cut_at_rejects_value_that_leaves_branch_empty(value):
    with pytest.raises(ValueError, match=r"at least 0\.243 and less than 0\.774"):
        labs.threshold().cut_at(value)


def test_fruit_gini_indices_match_notes():
    lab, actual = labs.threshold(load("fruit"), column="width", criterion="gini"), {}
    for _, value in lab.threshold.options:
        lab.threshold.value = value
        actual[value] = lab.view_state.stats["Gini index"]
    assert actual == {6.25: "0.400", 6.55: "0.250", 6.75: "0.444", 6.95: "0.400"}


def test_best_thresholds_match_textbook():
    lab = labs.threshold()
    click_button(lab, "Best cut")
    assert (lab.threshold.value, lab.gain) == pytest.approx((0.3815, 0.262439), abs=1e-6)
    assert [leaf.n_rows for leaf in lab.tree.leaves] == [4, 13]
    lab.criterion.value = "gini"
    assert lab.threshold.value == 0.3815
    lab.column.value = "sugar"
    lab.criterion.value = "entropy"
    lab.best()
    assert (lab.threshold.value, lab.gain) == pytest.approx((0.126, 0.349294), abs=1e-6)


def test_missing_values_scale_gain_and_go_to_both_branches():
    table = pd.DataFrame({"x": [1, 2, 3, 4, None, None], "y": list("aabbaa")})
    lab = labs.threshold(table)
    lab.cut_at(2)
    assert (lab.threshold.value, lab.gain) == pytest.approx((2.5, 4 / 6))
    assert [leaf.n_rows for leaf in lab.tree.leaves] == [3, 3]
    assert "share 2 rows" in get_view_text(lab)


def test_subsampled_slider_includes_best_and_requested_thresholds():
    rng = np.random.default_rng(0)
    x = rng.permutation(3000) / 4
    table = pd.DataFrame({"x": x, "y": np.sin(x / 200) + rng.normal(size=3000)})
    lab = labs.threshold(table)
    assert len(lab.threshold.options) < 700
    lab.best()
    reference = DecisionTreeRegressor(max_depth=1).fit(table[["x"]], table["y"])
    assert lab.tree.root.threshold == reference.tree_.threshold[0]
    lab.cut_at(0.3)
    assert lab.threshold.value == 0.375


def test_rejects_unordered_or_unknown_column():
    with pytest.raises(ValueError, match=r"labs\.grow"):
        labs.threshold(load("watermelon2"))
    with pytest.raises(ValueError, match="Did you mean 'sugar'"):
        labs.threshold(column="suger")


@pytest.mark.parametrize(("criterion", "y"), [("error", "aaabaaa"), ("entropy", "aaaaaaa")])
def test_notes_report_that_algorithm_would_stop(criterion, y):
    table = pd.DataFrame({"x": range(7), "y": list(y)})
    assert dtviz.CARTClassifier(criterion).fit(table[["x"]], table["y"]).get_n_leaves() == 1
    assert "the algorithm makes none" in get_view_text(labs.threshold(table, criterion=criterion))


def test_duration_axis_has_ticks_in_seconds():
    laps = pd.DataFrame({"lap": pd.to_timedelta([40, 50, 70, 80], "s"), "won": list("yynn")})
    chart = "".join(map(str, labs.threshold(laps).view_state.main))
    assert ">60 s<" in chart


def test_custom_criterion_scores_thresholds():
    lab = labs.threshold(load("fruit"), column="width", criterion=lambda p: 1 - (p**2).sum(axis=-1))
    lab.best()
    # The root's Gini impurity is 0.5, and the notes give this threshold a Gini index of 0.25.
    assert (lab.threshold.value, lab.gain, lab.error) == (6.55, pytest.approx(0.25), "")
    assert lab.view_state.stats["highest gain"] == "0.250"


def test_rejects_gain_ratio():
    with pytest.raises(ValueError, match="Unknown criterion 'gain_ratio'"):
        labs.threshold(criterion="gain_ratio")
