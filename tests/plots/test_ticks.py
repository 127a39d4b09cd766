"""Ticks are at round values and do not overlap."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from dtviz import CARTRegressor, plots


def get_tick_labels(ax):
    return [label.get_text() for label in ax.get_xticklabels()]


def plot_column(values, ax=None):
    return plots.scatter({"x": values, "z": [0, 1]}, ["a", "b"], ["x", "z"], ax=ax)


@pytest.mark.parametrize("zone", [None, "Asia/Shanghai"])
@pytest.mark.parametrize(
    ("first", "last", "expected_label"),
    [
        ("2019-02-03", "2023-05-06", "2020"),
        ("2021-03-04", "2021-07-20", "2021-05"),
        ("2021-03-04", "2021-03-08", "2021-03-06"),
        ("2021-03-04 08:10", "2021-03-04 12:20", "2021-03-04 10:00"),
    ],
)
def test_date_ticks_are_round_in_column_timezone(first, last, expected_label, zone):
    ax = plot_column(pd.to_datetime([first, last]).tz_localize(zone))
    position = ax.get_xticks()[get_tick_labels(ax).index(expected_label)]
    assert position == pd.Timestamp(expected_label, tz=zone).timestamp() * 1e6


def test_date_ticks_are_distinct_for_any_span():
    start = pd.Timestamp("1900-03-04 05:06:07")
    for seconds in (0, *np.geomspace(0.01, 6e9, 60)):
        ax = plot_column([start, start + pd.Timedelta(seconds=seconds)])
        assert len(set(get_tick_labels(ax))) == len(get_tick_labels(ax)) <= 9


def test_durations_have_a_unit():
    assert get_tick_labels(plot_column(pd.to_timedelta([0, 8], "h"))) == [
        "0 h",
        "2 h",
        "4 h",
        "6 h",
        "8 h",
    ]


def test_time_and_period_ticks_use_own_format():
    times = pd.to_datetime([0, 8], unit="h").time
    assert get_tick_labels(plot_column(times)) == ["00:00", "02:00", "04:00", "06:00", "08:00"]
    months = pd.PeriodIndex(["2023-11", "2024-01"], freq="M")
    assert get_tick_labels(plot_column(months)) == ["2023-11", "2023-12", "2024-01"]


@pytest.mark.parametrize(("panel_count", "scale"), [(2, 1), (3, 1), (3, 1e-5)])
def test_alpha_ticks_do_not_overlap(panel_count, scale):
    ax = plots.panels(panel_count)[0]
    prices = np.random.default_rng(0).normal(3e5, 4e4, 80) * scale
    plots.alpha_curve(CARTRegressor().fit({"x": range(80)}, np.sort(prices)), ax=ax)
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels() if label.get_text()]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
