"""Regions, steps and scatter plots."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtviz
from dtviz import CARTClassifier, CARTRegressor, plots
from dtviz.rendering import colors
from tests.helpers import load_xy
from tests.plots.plot_helpers import get_full_text, get_line_data, get_pixel, get_texts

# On the left a pure leaf; on the right 11 against 10, in data that is 80% "yes".
X = pd.DataFrame({"a": [0.0] * 29 + [1.0] * 21, "b": 0.0})
Y = pd.Series(pd.Categorical(["yes"] * 40 + ["no"] * 10, ["yes", "no"]))


def compute_fill(yes):
    color = colors.get_class_colors(["yes", "no"])[yes < 0.5]
    mixed = colors.mix_colors(colors.NEUTRAL, color, colors.FILL_OPACITY * abs(2 * yes - 1))
    return pytest.approx(list(bytes.fromhex(mixed[1:])), abs=2)


def create_one_hot_pipeline():
    encoder = make_column_transformer((OneHotEncoder(), ["b"]), remainder="passthrough")
    return make_pipeline(encoder, DecisionTreeClassifier())


@pytest.mark.parametrize(
    "model",
    [
        CARTClassifier().fit(X, Y),
        DecisionTreeClassifier().fit(X, Y),
        RandomForestClassifier(3, bootstrap=False).fit(X, Y),
        [CARTClassifier().fit(X, Y), DecisionTreeClassifier().fit(X, Y)],
        lambda rows: np.where(rows[["a"]] > 0.5, [10 / 21, 11 / 21], [0, 1]),
    ],
    ids=["ours", "scikit-learn", "forest", "list", "function"],
)
def test_region_fill_follows_class_and_margin(model):
    plot = plots.regions(model, X, Y)
    assert get_pixel(plot, 0.25, 0.5) == compute_fill(1)
    assert get_pixel(plot, 0.75, 0.5) == compute_fill(11 / 21)
    assert get_pixel(plot, 0.75, 0.5) == pytest.approx([0xF3, 0xF4, 0xF6], abs=6)


def test_raster_orientation_with_function_that_returns_labels():
    plot = plots.regions(lambda rows: np.where(rows["b"] > 0.3, "no", "yes"), X, Y)
    assert (get_pixel(plot, 0.5, 0.7), get_pixel(plot, 0.5, -0.7)) == (
        compute_fill(0),
        compute_fill(1),
    )


def test_pipeline_receives_decoded_categories():
    rows = X.assign(b=["u", "v"] * 25)
    plot = plots.regions(create_one_hot_pipeline().fit(rows, Y), rows, Y)
    assert get_pixel(plot, 0.25, 0.3) == compute_fill(1)
    assert [label.get_text() for label in plot.get_yticklabels()] == ["u", "v"]


def test_list_members_are_averaged_by_class_label():
    plot = plots.regions([DecisionTreeClassifier().fit(X, [c] * 50) for c in Y[37:41]], X, Y)
    assert get_pixel(plot, 0.5, 0.5) == compute_fill(0.75)


def test_scatter_uses_set_colors():
    dtviz.set_colors({"yes": "#00ff00"})
    try:
        assert get_pixel(plots.scatter(X, Y), 0, 0) == [0, 255, 0]
    finally:
        dtviz.set_colors()


def test_slice_has_note_and_hollow_markers():
    X, y = load_xy("watermelon3")
    plot = plots.regions(dtviz.ID3Classifier().fit(X, y), features=["texture", "density"])
    assert "Slice at surface = hard. Hollow rows" in get_full_text(plot)
    (hollow,) = [item for item in plot.lines if item.get_markerfacecolor() == colors.BACKGROUND]
    assert hollow.get_ydata().tolist() == [X.loc[7, "density"]]
    assert "Slice" not in get_full_text(
        plots.regions(CARTClassifier().fit(*load_xy("watermelon3a")))
    )


def test_rows_that_are_not_drawn_are_counted():
    assert "2 rows with a missing value" in get_full_text(plots.scatter(*load_xy("penguins")))
    rows = np.random.default_rng(0).normal(size=(50_000, 2))
    plot = plots.regions(CARTClassifier(max_depth=3).fit(rows, rows[:, 0] > rows[:, 1]))
    assert "1,000 of 50,000 rows" in get_full_text(plot)
    assert len(plot.svg) < 70_000


def test_regions_draw_unknown_class():
    plot = plots.regions(CARTClassifier().fit(X, Y), X[:2], ["yes", "maybe"])
    assert get_line_data(plot, "other classes").shape == (2, 1)


@pytest.mark.parametrize(
    "estimator",
    [
        CARTRegressor(),
        DecisionTreeRegressor(),
        GradientBoostingRegressor(n_estimators=1, learning_rate=1),
    ],
)
def test_steps_match_leaf_means(estimator):
    x, y = [[1], [2], [3], [4]], [5, 5, 9, 7]
    xs, ys = get_line_data(plots.steps(estimator.fit(x, y), x, y), "prediction")
    assert ys[np.append(True, np.diff(ys) != 0)] == pytest.approx([5, 9, 7])
    assert xs[1:][np.diff(ys) != 0] == pytest.approx([2.5, 3.5], abs=0.002)


def test_steps_of_a_function_and_regions_of_a_regression():
    X, y = load_xy("diabetes")
    xs, ys = get_line_data(plots.steps(lambda rows: 2 * rows["bmi"], X, y, "bmi"), "prediction")
    np.testing.assert_allclose(ys, 2 * xs, atol=0.05)
    assert y.name in get_full_text(plots.regions(CARTRegressor(max_depth=2).fit(X, y)))


def test_date_axis_has_date_labels():
    rows = pd.DataFrame({"day": pd.date_range("2024-03-01", periods=40), "n": range(40)})
    model = CARTClassifier().fit(rows, rows["n"] > 9)
    assert "2024-03-" in get_full_text(plots.regions(model))
    assert "2024-03-" in get_full_text(plots.regions([model, model], rows, rows["n"] > 9))


@pytest.mark.parametrize(
    "rows",
    [
        {"a": [1.0], "b": [0.0]},
        {"a": [None, None], "b": [1, 2]},
        {"a": [np.nan, 1], "b": [1, np.nan]},
        {"a": [1e300, -1e300], "b": [1e-300, 2e-300]},
        {"a": [1.0, np.nextafter(1, 2)], "b": [1e9, 1e9 + 0.001]},
        {"a": [True, False], "b": pd.to_timedelta([1, 2], "ms")},
        {"a": [f"name {i}" for i in range(60)], "b": range(60)},
    ],
)
def test_degenerate_data_is_drawn_without_warning(rows):
    y = np.arange(len(rows["a"]))
    assert {"a", "b"} <= set(get_texts(plots.regions(CARTClassifier().fit(rows, y))))
    assert {"a", "y"} <= set(get_texts(plots.steps(CARTRegressor().fit(rows, y), feature="a")))


MODEL, FOREST = CARTClassifier().fit(X, Y), RandomForestClassifier(2).fit(X, Y)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: plots.regions(CARTClassifier()), NotFittedError, "not fitted"),
        (lambda: plots.regions(X, Y), TypeError, "got a DataFrame"),
        (lambda: plots.regions(FOREST), ValueError, "both X and y"),
        (lambda: plots.regions(FOREST, X, Y.cat.codes), ValueError, "as in training"),
        (lambda: plots.regions(lambda rows: [1], X, Y), ValueError, "For each row"),
        (lambda: plots.regions(MODEL, features=["a", "c"]), ValueError, "no column 'c'"),
        (lambda: plots.regions(MODEL, features=["a", "a"]), ValueError, "twice"),
        (lambda: plots.regions(MODEL, features="a"), ValueError, "two columns"),
        (lambda: plots.regions(MODEL, at=3), TypeError, "one row"),
        (lambda: plots.regions(MODEL, ax=plots.panels(2)), TypeError, "one matplotlib Axes"),
        (lambda: plots.scatter(X[["a"]], Y), ValueError, "X has one"),
        (lambda: plots.steps(MODEL), ValueError, "use regions"),
    ],
)
def test_invalid_arguments_raise(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_list_of_estimators_equals_forest():
    forest = RandomForestClassifier(3, random_state=0).fit(X, Y)
    expected = plots.regions(forest, X, Y).images[0].get_array()
    for y in (Y, forest.classes_.searchsorted(Y)):
        assert np.allclose(plots.regions(forest.estimators_, X, y).images[0].get_array(), expected)
    assert get_pixel(plots.regions(forest.estimators_[0], X, Y), 0.25, 0.5) == compute_fill(1)
