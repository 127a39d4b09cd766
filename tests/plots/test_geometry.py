"""A tree's shapes, against the book's figures and against `predict`."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

import dtviz
from dtviz.model import traversal
from dtviz.oblique import linear_split
from dtviz.plots.geometry import View, borders, grid, outline, regions, steps
from tests.helpers import generate_xy, load_xy

ESTIMATORS = [
    dtviz.ID3Classifier,
    dtviz.CARTClassifier,
    dtviz.ObliqueClassifier,
    dtviz.J48Classifier,
]


def compute_area(corners):
    x, y = np.array(corners).T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def test_borders_match_figure_4_11():
    tree = dtviz.ID3Classifier().fit(*load_xy("watermelon3a")).tree_
    view = View.of(tree.table, ["density", "sugar"])
    (left, right), (_, top) = view.limits
    np.testing.assert_allclose(
        [[*line.start, *line.end] for line in borders(tree, view)],
        [
            [left, 0.126, right, 0.126],
            [0.3815, 0.126, 0.3815, top],
            [0.3815, 0.2045, right, 0.2045],
            [0.56, 0.126, 0.56, 0.2045],
        ],
    )


def test_borders_match_figure_4_14():
    tree = dtviz.CARTClassifier(max_depth=0).fit(*load_xy("watermelon3a")).tree_
    for id, density, sugar, bound in [(0, -0.8, -0.044, -0.313), (1, -0.365, 0.366, -0.158)]:
        slopes = {"density": density, "sugar": sugar}
        tree = tree.split_leaf(id, linear_split(tree.table, slopes, bound))
    first, second = borders(tree, View.of(tree.table))
    for density, sugar in (first.start, first.end):
        assert density == pytest.approx(0.391 - 0.055 * sugar, abs=1e-3)
    for density, sugar in (second.start, second.end):
        assert sugar == pytest.approx(0.997 * density - 0.432, abs=1e-3)


@given(generate_xy(row_range=(2, 60)), st.sampled_from(ESTIMATORS), st.booleans())
def test_regions_tile_the_view_and_agree_with_predict(xy, estimator, fix_as_missing):
    X, y = xy
    X = X.assign(extra=np.arange(len(X)) % 3)
    tree = estimator().fit(X, y).tree_
    view = View.of(tree.table, at=dict.fromkeys(X) if fix_as_missing else None, tree=tree)
    actual = regions(tree, view)
    assert sum(compute_area(item.corners) for item in actual) == pytest.approx(
        np.ptp(view.limits, 1).prod()
    )

    points = np.random.default_rng(0).uniform(*np.transpose(view.limits), (300, 2))
    values = np.where([column.is_categorical for column in view.columns], points.round(), points)
    values[:, [column.is_categorical and not column.categories for column in view.columns]] = np.nan
    expected = traversal.compute_outputs(tree, view.create_rows(values.T))
    for item in actual:
        inside = Path(item.corners).contains_points(points)
        np.testing.assert_allclose(expected[inside] - item.output, 0, atol=1e-12)


@given(generate_xy(row_range=(2, 60), class_counts=[0]))
def test_steps_agree_with_predict(xy):
    tree = dtviz.CARTRegressor().fit(*xy).tree_
    view = View.of(tree.table, tree.schema.names[0])
    edges, heights = steps(tree, view)
    rows = grid(view, 97) + (np.arange(len(view.fixed_values)) == 0)[:, None] * 1e-9
    if view.columns[0].categories or not view.columns[0].is_categorical:
        expected = traversal.compute_outputs(tree, rows)[:, 0]
        np.testing.assert_allclose(heights[edges.searchsorted(rows[0]) - 1], expected, atol=1e-12)
    assert (edges[0], edges[-1]) == view.limits[0]


@pytest.mark.parametrize("estimator", ESTIMATORS[:2])
def test_outline_and_slice_contain_node_rows(estimator):
    X, y = load_xy("watermelon3")
    tree = estimator().fit(X, y).tree_
    for node in tree:
        view = View.of(tree.table, ["color", "sugar"], at=node)
        points = tree.table.values[np.ix_(view.feature_indices, node.samples.rows)].T
        inside = [Path(item).contains_points(points) for item in outline(node, view)]
        assert np.any(inside, axis=0).all()
        assert any(node in tree.node(item.node).path for item in regions(tree, view))


def test_describe_slice_lists_only_tested_fixed_columns():
    X, y = load_xy("iris")
    X.columns = list("abcd")
    tree = dtviz.CARTClassifier(max_depth=2).fit(X, y).tree_
    assert View.of(tree.table, tree=tree).describe_slice(tree) == ""
    assert View.of(tree.table, ["a", "c"]).describe_slice(tree) == "Slice at d = 1.3."
    assert (
        View.of(tree.table, ["a", "c"], {"d": None}).describe_slice(tree) == "Slice at d = missing."
    )
    row = pd.concat([X, y], axis=1).iloc[[0]]
    assert View.of(tree.table, ["a", "b"], row).describe_slice(tree) == "Slice at c = 1.4, d = 0.2."


def test_regions_handle_deep_tree():
    x = np.arange(1500)
    tree = dtviz.CARTClassifier().fit({"x": x, "same": 0 * x}, x % 2).tree_
    assert len(regions(tree, View.of(tree.table))) == 1500


def test_matplotlib_is_not_imported():
    code = "import sys, dtviz.plots.geometry; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
