"""Every class and every row stays visible: at equal positions, in a sample, beside an outlier."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from dtviz import CARTClassifier, CARTRegressor, plots
from dtviz.rendering import colors
from tests.plots.plot_helpers import get_colors_near, get_full_text, get_line_data, get_pixel

X = pd.DataFrame({"x": [*range(1, 41), 1e6], "z": np.arange(41) % 7})
PLOTTERS = [plots.scatter, lambda X, y: plots.regions(CARTClassifier().fit(X, y))]


@pytest.mark.parametrize("create_plot", PLOTTERS, ids=["scatter", "regions"])
@pytest.mark.parametrize("classes", ["ab", "abcd"])
@pytest.mark.parametrize("offset", [0, 1e-4])
def test_coincident_classes_are_all_visible_and_unmoved(create_plot, classes, offset):
    rows = [[0, 0], [2, 2], *([1 + offset * index, 1] for index in range(len(classes)))]
    plot = create_plot(np.array(rows), ["a", "b", *classes])
    assert set(colors.get_class_colors(classes)) <= get_colors_near(plot, 1, 1)
    assert sorted(point for item in plot.lines for point in item.get_xydata().tolist()) == sorted(
        rows
    )


def test_sample_keeps_a_rare_class():
    rows = np.random.default_rng(0).normal(size=(50_000, 2))
    plot = plots.scatter(rows, ["common"] * 49_998 + ["rare"] * 2)
    assert get_line_data(plot, "rare").T.tolist() == rows[-2:].tolist()


@pytest.mark.parametrize(
    "create_plot",
    [*PLOTTERS, lambda X, y: plots.thresholds(X["x"], y)],
    ids=["scatter", "regions", "thresholds"],
)
def test_outlier_is_an_arrowhead_beyond_the_axis(create_plot):
    plot = create_plot(X, X["x"] > 20)
    assert plot.get_xlim() == pytest.approx((1, 40), abs=3)
    (arrowhead,) = [item for item in plot.lines if item.get_gid() == "outlier"]
    assert arrowhead.get_xdata().tolist() == [plot.get_xlim()[1]]
    assert to_hex(arrowhead.get_color()) == colors.get_class_colors([False, True])[1]
    assert "1 outlier beyond the axis, at x = 1000000" in get_full_text(plot)


def test_best_threshold_stays_on_the_axis():
    assert plots.thresholds(X["x"], X["x"] > 40).get_xlim()[1] > 500_020


def test_target_outlier_flattens_neither_steps_nor_colors():
    model = CARTRegressor(max_depth=3).fit(X.assign(x=range(41)), X["x"].rename("y"))
    plot = plots.steps(model, feature="x")
    assert plot.get_ylim() == pytest.approx((1, 40), abs=3)
    assert "at y = 1000000" in get_full_text(plot)
    plot = plots.regions(model)
    assert np.abs(np.subtract(get_pixel(plot, 4.5, 2.5), get_pixel(plot, 34.5, 2.5))).max() > 50


def test_threshold_on_an_ordered_categorical_falls_between_its_bands():
    rows = {"size": pd.Categorical(list("SML"), list("SML"), ordered=True), "z": [0, 0, 0]}
    plot = plots.regions(CARTClassifier().fit(rows, [0, 0, 1]))
    assert get_pixel(plot, 0, 0.5) == get_pixel(plot, 1.4, 0.5) != get_pixel(plot, 1.6, 0.5)
