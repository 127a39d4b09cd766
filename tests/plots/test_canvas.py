"""Text, layout, SVG output and export of plots."""

import io
import logging

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import dtviz
from dtviz import plots
from dtviz.plots import fonts
from tests.helpers import load_xy
from tests.plots.plot_helpers import get_texts

NAMES = [
    "R&D",
    "<none>",
    "<5 or >9",
    "price_$_per_$",
    "<b>x</b>",
    r"\$1",
    "_x",
    "花瓣宽度",
    "it's 1.2345",
]


def create_plots(name, ax=lambda: None):
    """Yield plots that use `name` as title, column, category and class, with its count."""
    X = pd.DataFrame({name: [1, 2, 3, 4], "category": [name, "other"] * 2})
    y = [name, name, "other", "other"]
    model = dtviz.CARTClassifier().fit(X, y)
    numbers = dtviz.CARTRegressor().fit(X, pd.Series([1, 2, 3, 4], name=name))
    yield plots.regions(model, ax=ax(), title=name), 4
    yield plots.thresholds(X[name], y, ax=ax(), title=name), 3
    yield plots.steps(numbers, ax=ax(), title=name), 3
    yield plots.importances(model, ax=ax(), title=name), 2


@pytest.mark.parametrize("name", NAMES)
def test_names_appear_as_typed(name):
    for plot, expected_count in create_plots(name):
        assert get_texts(plot).count(name) == expected_count


def test_chinese_text_logs_nothing_and_svg_ignores_installed_fonts(monkeypatch, caplog):
    with_font = [plot.svg for plot, _ in create_plots("山鸢尾")]
    monkeypatch.setattr(fonts, "_find_chinese_font", list)
    with caplog.at_level(logging.WARNING):
        assert [plot.svg for plot, _ in create_plots("山鸢尾")] == with_font
        for ax, _ in create_plots("山鸢尾", lambda: Figure().add_subplot()):
            ax.figure.savefig(io.BytesIO(), format="png")
    assert not caplog.records


def test_svg_is_deterministic_and_ignores_rc_params():
    model = dtviz.CARTClassifier().fit(*load_xy("iris"))
    plot, before = plots.regions(model), dict(matplotlib.rcParams)
    assert plot.svg == plot.svg
    assert dict(matplotlib.rcParams) == before
    with matplotlib.style.context("ggplot"):
        assert plots.regions(model).svg == plot.svg


def test_bold_latin_text_on_pyplot_axes_stays_bold_and_logs_nothing(caplog):
    ax = plots.chord([[3, 2], [4, 1]], "gini", ax=Figure().add_subplot(), title="Gini")
    ax.figure.savefig(io.BytesIO(), format="png")
    assert ax.texts[0].get_fontweight() == "bold"
    assert not caplog.records


def test_rendering_leaves_no_logging_filter():
    assert "山鸢尾" in plots.impurity(title="山鸢尾").svg
    assert logging.getLogger("matplotlib.font_manager").filters == []


def test_each_panel_shows_the_whole_figure():
    left, right = plots.panels(2)
    assert plots.impurity("gini", ax=left, title="One") is left
    right.plot([0, 1], label="数据")
    right.legend()
    right.set_title("二")
    assert {"One", "二", "数据"} <= set(get_texts(left))
    assert left._repr_html_().startswith('<img src="data:image/svg+xml')
    assert repr(right) == "<Plot: One: impurity against p, the share of the first class; 二>"


@pytest.mark.parametrize("panel_count", [1, 3])
def test_long_labels_neither_overlap_nor_leave_figure(panel_count):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3))).add_prefix("long name " * 9)
    X.iloc[:, 1] = X.iloc[:, 1].round()
    X = X.astype({X.columns[1]: str}).replace("1.0", "a category with a long name")
    y = [f"{i % 7} " + "种类" * 4 for i in range(90)]
    ax = np.ravel(plots.panels(panel_count))[0]
    plots.regions(
        dtviz.CARTClassifier().fit(X, y),
        features=X.columns[:2],
        ax=ax,
        title="A title that goes on " * 3,
    )
    parts = [ax.get_legend(), ax._left_title, ax.xaxis.label, ax.yaxis.label, *ax.texts, ax.patch]
    with fonts.use_portable_fonts(ax.figure):  # as in the SVG
        ax.figure.draw_without_rendering()
        boxes = [part.get_window_extent() for part in parts]
    for box in boxes:
        assert box.count_overlaps(boxes) == 1
        assert all(ax.figure.bbox.contains(*corner) for corner in box.corners())


@pytest.mark.parametrize(
    ("extension", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_save_writes_format_of_extension(tmp_path, extension, start):
    plots.impurity(title="不纯度").save(tmp_path / f"plot.{extension}")
    assert (tmp_path / f"plot.{extension}").read_bytes().startswith(start)
