"""The ticks, sampling and marker nesting that all charts share."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtviz import CARTRegressor
from dtviz.data import Column
from dtviz.rendering import colors
from dtviz.rendering.points import jitter_categories, rank_coincident, sample_by_group
from dtviz.rendering.ticks import compute_column_ticks, compute_number_ticks
from dtviz.widgets import charts


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0, 1, [0, 0.5, 1]),
        (0.1, 0.6, [0.2, 0.4, 0.6]),
        (-7, 12, [-5, 0, 5, 10]),
        (-1.5e308, 1.5e308, [-1e308, 0, 1e308]),
    ],
)
def test_number_ticks_are_round(low, high, expected):
    assert compute_number_ticks(low, high) == expected


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e9), st.integers(3, 10))
def test_number_ticks_are_within_range_and_count(low, span, max_count):
    ticks = compute_number_ticks(low, low + span, max_count)
    assert 1 <= len(ticks) <= max_count
    assert low - span * 1e-6 <= ticks[0] <= ticks[-1] <= low + span * (1 + 1e-6)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (list("abcdef"), ["a", "c", "e"]),
        (pd.to_datetime(["2019-02-03", "2022-05-06"]), ["2020", "2021", "2022"]),
        (pd.to_timedelta([0, 11], "D"), ["0 d", "5 d", "10 d"]),
        (pd.period_range("2023Q4", periods=3, freq="Q"), ["2023Q4", "2024Q1", "2024Q2"]),
    ],
)
def test_column_ticks_show_column_values(values, expected):
    column, encoded = Column.from_series("x", pd.Series(values))
    ticks = compute_column_ticks(column, encoded.min(), encoded.max(), max_count=3)
    assert [label for _, label in ticks] == expected


def test_sample_keeps_every_group_when_minimum_does_not_fit():
    groups = np.append(np.arange(50).repeat(20), 50)
    assert set(groups[sample_by_group(groups, 60, min_per_group=10)]) == set(range(51))


def test_sample_keeps_every_distinct_point():
    x = np.append(np.zeros(5000), np.arange(1, 20))
    assert set(x[sample_by_group(np.zeros(len(x), int), 30, 5, x[None])]) == set(range(20))


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), max_size=30), st.sampled_from([0, 1, 1.5]))
def test_rank_coincident_matches_brute_force(rows, tolerance):
    expected = [
        len({k for a, b, k in rows if k < layer and np.hypot(a - x, b - y) <= tolerance})
        for x, y, layer in rows
    ]
    points, layers = [row[:2] for row in rows], [row[2] for row in rows]
    assert rank_coincident(points, layers, tolerance) == expected


def test_jitter_separates_categories_within_band_and_leaves_numbers():
    numbers, codes = jitter_categories(np.ones((2, 100)), [False, True])
    assert (numbers == 1).all()
    assert len(set(codes)) == 100
    assert (codes.round() == 1).all()


def test_target_outlier_does_not_flatten_widget_colors():
    dataset = CARTRegressor().fit({"x": range(41)}, [*range(1, 41), 1e6]).tree_.table
    fills = charts.get_point_colors(dataset, np.array([0, 39, 40]))
    assert fills == [colors.GRADIENT[0], colors.GRADIENT[-1], colors.GRADIENT[-1]]
    assert "≥ 40" in charts.draw_legend(dataset)
