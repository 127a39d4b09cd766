"""The impurity lab, against hand calculations."""

import math
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dtviz import labs
from dtviz.datasets import load
from tests.labs.tools import click_button, get_disabled_labels, get_view_text


def test_count_slider_extends_its_range():
    lab = labs.impurity()
    lab.sliders["good"].value = 100
    assert lab.counts == {"good": 100, "bad": 9}
    assert lab.view_state.stats["rows"] == "109"


def test_rejects_unnamed_counts_and_proportions():
    y = load("watermelon2")["ripe"]
    with pytest.raises(ValueError, match="Give each count its class"):
        labs.impurity(y.groupby(y).size().rename(None))
    with pytest.raises(ValueError, match="must be an integer"):
        labs.impurity(y.value_counts(normalize=True))


def test_default_counts_and_slider_update_impurities():
    lab = labs.impurity()
    assert lab.entropy == pytest.approx(0.997503, abs=1e-6)
    lab.sliders["good"].value, lab.sliders["bad"].value = 7, 3
    assert (lab.entropy, lab.gini, lab.error_rate) == pytest.approx((0.881291, 0.42, 0.3), abs=1e-6)
    assert lab.view_state.stats["entropy"] == "0.881"
    lab.panel = "Gini"
    assert "0.42" in lab.view.panel


@given(st.lists(st.integers(1, 20), min_size=2, max_size=4))
@example([7, 5, 4])  # an error rate of exactly 0.5625
@example([3, 77])
def test_stats_round_half_up(counts):
    stats, n = labs.impurity(dict(enumerate(counts))).view_state.stats, Decimal(sum(counts))
    exact = {
        "error rate": 1 - max(counts) / n,
        "Gini impurity": 1 - sum(c * c for c in counts) / n**2,
    }
    for name, number in exact.items():
        assert stats[name] == str(number.quantize(Decimal("0.001"), ROUND_HALF_UP))


def test_buttons_update_counts():
    lab = labs.impurity({"a": 12, "b": 4})
    click_button(lab, "Double")
    assert (lab.counts, lab.gini) == ({"a": 24, "b": 8}, 0.375)
    click_button(lab, "Add class")
    click_button(lab, "Even")
    assert lab.entropy == pytest.approx(math.log2(3))
    lab.sliders["class 3"].value = 20
    assert "share of class 3" in get_view_text(lab)
    click_button(lab, "Pure")
    assert (lab.counts, lab.entropy) == ({"a": 0, "b": 0, "class 3": 52}, 0)
    click_button(lab, "Remove class")
    assert "no rows" in get_view_text(lab)
    click_button(lab, "Remove class")
    assert "Remove class" in get_disabled_labels(lab)
    assert list(lab.counts) == ["a", "b"]
    lab.counts = {"b": 5}
    assert (lab.error, lab.view_state.stats["rows"]) == ("", "5")


def test_accepts_labels_or_table():
    assert labs.impurity(["y", "n", "y", None]).counts == {"n": 1, "y": 2}
    assert labs.impurity(load("play_tennis")).counts == {"Yes": 9, "No": 5}


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ({"a": 1.5, "b": 1}, "must be an integer"),
        ({"a": -1, "b": 1}, "must be an integer"),
        ({"a": 1}, "2 to 10 classes"),
        (load("diabetes"), "counts classes"),
    ],
)
def test_rejects_invalid_counts(counts, message):
    with pytest.raises(ValueError, match=message):
        labs.impurity(counts)


def test_counts_are_not_parsed_as_labels():
    assert labs.impurity(load("watermelon2")["ripe"].value_counts()).counts == {"good": 8, "bad": 9}
    assert labs.impurity([0, 1, 1]).counts == {0: 1, 1: 2}
    with pytest.raises(ValueError, match="Give each count its class"):
        labs.impurity([8, 9])


def test_slider_can_increase_after_double():
    lab = labs.impurity({"a": 30, "b": 10})
    lab.double()
    lab.sliders["a"].value += 1
    assert lab.counts == {"a": 61, "b": 20}
