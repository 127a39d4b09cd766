"""Dots have ids, and no class or row is hidden by coincidence, sampling or an outlier."""

import re

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import labs
from dtviz.datasets import load
from dtviz.rendering.outliers import find_inlier_range
from dtviz.widgets import Axis, charts
from tests.labs.tools import get_view_text
from tests.widgets.tools import extract_text

OUTLIER_TABLE = pd.DataFrame(
    {"x": [*range(1, 41), 1e6], "z": np.arange(41) % 9 / 2, "y": ["a"] * 20 + ["b"] * 21}
)

COINCIDENT_TABLE = pd.DataFrame({"x": [1, 1, 2, 2], "z": [1, 1, 2, 2], "y": list("abab")})


def fit_tree(table):
    return dtviz.CARTClassifier().fit(table[["x", "z"]], table["y"]).tree_


def find_dots(svg):
    return re.findall(r'<circle cx="([\d.]+)%" cy="[\d.]+%" r="([\d.]+)" style="fill:(#\w+)', svg)


@pytest.mark.parametrize("column", ["density", "sugar"])
def test_every_melon_is_labeled(column):
    (page,) = labs.threshold(column=column).view_state.main
    labels = re.search(r'<g class="dtv-row-labels">(.*?)</g>', page)[1]
    assert sorted(map(int, extract_text(labels).split())) == list(range(1, 18))


def test_threshold_names_rows_beside_cut():
    lab = labs.threshold()
    lab.cut_at(0.41)  # melon 6 has a density of 0.403, and melon 8 of 0.437
    assert "Nearest rows: 6 on the left; 8 on the right." in get_view_text(lab)


def test_unlabeled_dots_have_tooltips():
    iris = load("iris")
    (page,) = labs.threshold(iris).view_state.main
    tooltips = " ".join(re.findall(r"<title>(.*?)</title>", page))
    assert set(map(int, re.findall(r"\d+", tooltips))) == set(iris.index)


def test_outlier_does_not_flatten_threshold_or_region_chart():
    (page,) = labs.threshold(OUTLIER_TABLE, column="x").view_state.main
    for svg in (page, charts.draw_regions(fit_tree(OUTLIER_TABLE), ["x", "z"])):
        xs = sorted(float(x) for x, _, _ in find_dots(svg))
        assert (len(xs), xs[-1]) == (41, 100)
        assert xs[-2] - xs[0] > 80


@pytest.mark.parametrize("name", ["threshold", "stability"])
def test_outlier_is_named(name):
    assert "Row 40 is an outlier" in get_view_text(getattr(labs, name)(OUTLIER_TABLE))


@pytest.mark.parametrize("name", ["iris", "wine", "diabetes", "watermelon3a"])
def test_lesson_tables_have_no_outliers(name):
    for _, series in load(name).select_dtypes("number").items():
        inliers = find_inlier_range(series.to_numpy(float))
        assert (inliers.low, inliers.high) == (series.min(), series.max())


def test_coincident_classes_are_concentric_in_region_chart():
    dots = find_dots(charts.draw_regions(fit_tree(COINCIDENT_TABLE), ["x", "z"]))
    (_, outer_radius, outer_fill), (_, inner_radius, inner_fill) = dots[::2]
    assert float(outer_radius) > float(inner_radius)
    assert outer_fill != inner_fill


def test_stability_dots_are_concentric_and_left_out_rows_hollow():
    def find_layers(lab):
        pattern = r'<path d="([^"]+)" style="[^"]*round;stroke-width:([\d.]+);stroke:([^"]+)"'
        actual = re.findall(pattern, lab.view_state.main[0])
        return [(path.count("M"), float(width), color) for path, width, color in actual]

    outer, inner = find_layers(labs.stability(COINCIDENT_TABLE))
    assert outer[1] > inner[1]
    assert outer[2] != inner[2]
    lab = labs.stability(OUTLIER_TABLE)
    lab.sample.value = 1
    *_, (hole_count, _, color) = find_layers(lab)
    assert hole_count == 41 - len(set(lab.tree.table.index))
    assert "background" in color


def test_sampling_keeps_rare_class():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=20_000), "z": rng.normal(size=20_000), "y": "a"})
    table.loc[[7, 8], "y"] = "rare"
    assert {7, 8} <= set(labs.stability(table).predictions.index)
    assert "400 of the 20,000 rows are drawn" in get_view_text(labs.threshold(table))


def test_thinned_curve_keeps_its_peak():
    y = np.zeros(5000)
    y[1001] = 1
    svg = charts.draw_curves(np.arange(5000), {"": y}, y_axis=Axis(0, 1))
    assert "20.02,0 " in svg
