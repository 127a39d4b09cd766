"""An outlier does not flatten a node's chart."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtviz import CARTClassifier, CARTRegressor, draw
from dtviz.rendering import colors
from dtviz.rendering.outliers import find_inlier_range
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import load_xy

X = np.append(np.arange(1.0, 41), 1e6)


def get_dot_positions(node):
    paths = "".join(path.get("d") for path in node.find_all("path", "dots")[:2])
    return np.array(re.findall(r"M(\S+) (\d+)h", paths), int).T


@pytest.mark.parametrize(("sign", "caption"), [(1, "1 outlier > 40"), (-1, "1 outlier < -40")])
@pytest.mark.parametrize("threshold", [20, 40])
def test_histogram_shows_both_sides_and_marks_the_outlier(sign, caption, threshold):
    root = ParsedDiagram(draw(CARTClassifier().fit({"x": sign * X}, threshold < X))).nodes[0]
    threshold_x = root.threshold_x
    low, high = colors.get_class_colors([False, True])
    sides = {(color, sign * x > sign * threshold_x) for color, x, _ in root.bars}
    assert sides == {(low, False), (high, True)}
    assert len(root.bars) > 10
    assert caption in root.texts and len(root.find_all("path", "break")) == 1


def test_scatter_spreads_the_other_rows_along_both_axes():
    y = np.append(-1e5, np.arange(40.0))
    root = ParsedDiagram(draw(CARTRegressor(max_depth=1).fit({"x": X}, y))).nodes[0]
    assert [len(set(axis)) > 30 for axis in get_dot_positions(root)] == [True, True]
    assert {"1 outlier > 40", "1 target outlier < 0"} <= set(root.texts)


def test_target_outlier_leaves_category_strips_and_colors_distinct():
    diagram = ParsedDiagram(draw(CARTRegressor().fit({"group": ["a"] * 20 + ["b"] * 21}, X)))
    assert "1 target outlier > 40" in diagram.nodes[0].texts and "≥ 40" in diagram.texts
    assert len(set(get_dot_positions(diagram.nodes[0])[0])) > 30


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0] * 500 + [1, 2, 3, 1e6], (0, 3)),
        ([*range(50), *[9999] * 10], (0, 49)),
        ([-1e9, *range(20), np.nan, 1e6], (0, 19)),
        ([0, 1, 100] * 10, (0, 100)),
        ([0] * 99 + [1], (0, 1)),
    ],
)
def test_inlier_range(values, expected):
    inliers = find_inlier_range(np.array(values, float))
    assert (inliers.low, inliers.high) == expected


def test_ordinary_data_has_no_outliers():
    assert "outlier" not in draw(CARTClassifier().fit(*load_xy("iris"))).svg


@given(st.lists(st.floats(-1e12, 1e12) | st.integers(0, 9), min_size=2, max_size=40), st.data())
def test_compression_keeps_the_order_and_the_sides_of_the_threshold(values, data):
    ordered = np.sort(np.array(values, float))
    index = data.draw(st.integers(1, len(values) - 1))
    threshold = (ordered[index - 1] + ordered[index]) / 2
    inliers = find_inlier_range(ordered, threshold)
    compressed = inliers.compress_outliers(ordered)
    assert (np.diff(compressed) >= 0).all()
    assert ((compressed > inliers.compress_outliers(threshold)) == (ordered > threshold)).all()
