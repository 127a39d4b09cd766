"""Small inputs that have broken other tools' pictures."""

import os
import subprocess
import sys
from html import unescape
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import CARTClassifier, CARTRegressor, ID3Classifier, draw
from dtviz.rendering import colors
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import load_xy

MARKUP = ["R&D", "<18", "<none>", "<5 or >9", "price_$_per_$", "<b>x</b>", "it's sunny", 'a\\n"#%']


def fit_stump(x, y, **params):
    return CARTClassifier(max_depth=1, **params).fit({"x": x}, y)


@pytest.mark.parametrize("dtype", [str, "category"])
def test_text_columns(dtype):
    X, y = load_xy("play_tennis")
    diagram = ParsedDiagram(draw(ID3Classifier().fit(X.astype(dtype), y.astype(dtype))))
    assert diagram.nodes[0].title == "Outlook"
    assert len(diagram.find_ids("leaf")) == 5
    assert set(diagram.labels) == {"Sunny", "Overcast", "Rain", "High", "Normal", "Weak", "Strong"}


def test_integer_classes_are_counted_and_not_averaged():
    X, y = load_xy("play_tennis")
    diagram = ParsedDiagram(draw(ID3Classifier().fit(X, (y == "Yes").astype(int))))
    assert {diagram.nodes[id].title for id in diagram.find_ids("leaf")} == {"0", "1"}
    assert {"0: 5", "1: 9"} <= set(diagram.nodes[0].texts)


def test_unseen_category_highlights_every_branch():
    X, y = load_xy("play_tennis")
    row = {"Outlook": "Fog", "Temperature": "Hot", "Humidity": "High", "Wind": "Weak"}
    diagram = ParsedDiagram(draw(ID3Classifier().fit(X, y), row=row))
    assert "value: Fog (no branch)" in diagram.nodes[0].texts
    assert {"Sunny · 36%", "Overcast · 29%", "Rain · 36%"} <= set(diagram.texts)  # 5, 4 and 5 of 14
    assert "For this row the tree predicts Yes (64%)." in diagram.texts


def test_edges_and_chart_show_missing_values():
    diagram = ParsedDiagram(draw(fit_stump([1, 2, 3, 4, None, None], [0, 0, 1, 1, 0, 0])))
    assert [edge.texts for edge in diagram.edges.values()] == [
        ["≤ 2.5", "+ 1 missing"],
        ["> 2.5", "+ 1 missing"],
    ]
    assert [diagram.nodes[id].counts for id in (1, 2)] == [{"0": "3"}, {"0": "1", "1": "2"}]
    assert {"missing", "gain 0.333"} <= set(diagram.nodes[0].items)  # ρ = 4/6, times 0.5
    *known, missing = sorted(diagram.nodes[0].bars, key=lambda bar: bar[1])
    assert missing[2] == pytest.approx(2 * known[0][2], abs=1)


@pytest.mark.parametrize("style", ["charts", "compact"])
def test_row_count_and_weight_are_shown_separately(style):
    diagram = ParsedDiagram(
        draw(fit_stump([1, 2, 3, 4], [0, 0, 0, 1], class_weight={0: 1, 1: 5}), style=style)
    )
    assert {"4 rows", "weight 8"} <= set(diagram.nodes[0].items)
    assert {"1 row", "weight 5"} <= set(diagram.nodes[2].items)
    assert diagram.edges[2].thickness > diagram.edges[1].thickness


def test_value_equal_to_threshold_goes_left():
    diagram = ParsedDiagram(draw(fit_stump([2, 2, 4, 4], [0, 0, 1, 1]), row={"x": 3}))
    assert diagram.find_ids("lit") == {0, 1}
    assert diagram.edges[1].label == "≤ 3"


def test_value_near_threshold_is_not_rounded_onto_it():
    diagram = ParsedDiagram(draw(fit_stump([2, 2, 4, 4], [0, 0, 1, 1]), row={"x": 3.00000000123}))
    assert diagram.find_ids("lit") == {0, 2}
    assert "value: 3.0000000012" in diagram.nodes[0].texts


def test_small_thresholds():
    diagram = ParsedDiagram(draw(fit_stump([0.0001, 0.0002, 0.0003, 0.0004], [0, 0, 1, 1])))
    assert diagram.labels == ["≤ 0.00025", "> 0.00025"]


@pytest.mark.parametrize(
    "x",
    [
        [-1.7e308, -1e308, 1e308, 1.7e308],
        [5e-324, 1e-323, 1.5e-323, 2e-323],
        [1e300, 1e300, np.nextafter(1e300, 2e300), np.nextafter(1e300, 2e300)],
        [1e9 + 0.001, 1e9 + 0.002, 1e9 + 0.003, 1e9 + 0.004],
        pd.date_range("2024-01-01", periods=4, tz="Asia/Shanghai"),
        pd.to_timedelta([1, 2, 3, 4], unit="h"),
        [False, False, True, True],
    ],
)
@pytest.mark.parametrize("estimator_type", [CARTClassifier, CARTRegressor])
def test_extreme_numbers_dates_and_booleans(x, estimator_type):
    X = pd.DataFrame({"x": x})
    model = estimator_type().fit(X, [0, 0, 1, 1])
    diagram = ParsedDiagram(draw(model, row=X.iloc[3]))
    assert diagram.labels == list(model.tree_.root.split.labels)
    assert diagram.find_ids("lit") == {0, 2}


def test_leaf_titles_counts_and_colors_match():
    diagram = ParsedDiagram(draw(fit_stump([1, 2, 3, 4], ["yes", "yes", "no", "no"])))
    assert [(diagram.nodes[id].title, diagram.nodes[id].counts) for id in (1, 2)] == [
        ("yes", {"yes": "2"}),
        ("no", {"no": "2"}),
    ]
    assert [diagram.nodes[id].tint[0] for id in (2, 1)] == colors.get_class_colors(["no", "yes"])


def test_tint_is_proportional_to_margin():
    diagram = ParsedDiagram(draw(fit_stump([0] * 29 + [1] * 21, ["a"] * 40 + ["b"] * 10)))
    (_, pure), (_, near) = diagram.nodes[1].tint, diagram.nodes[2].tint
    assert near < pure / 10
    assert near == pytest.approx(colors.FILL_OPACITY * (11 - 10) / 21, abs=0.005)


def test_identical_columns_give_the_same_picture_in_any_row_order():
    X, y = pd.DataFrame({"p": [1, 2, 3, 4], "q": [1, 2, 3, 4]}), pd.Series([0, 0, 1, 1])
    picture = draw(CARTClassifier().fit(X, y))
    assert picture.svg == draw(CARTClassifier().fit(X[::-1], y[::-1])).svg
    assert ParsedDiagram(picture).nodes[0].title == "p"


def test_tied_leaf_shows_tie_rule():
    model = fit_stump([1, 1], ["pear", "apple"])
    leaf = ParsedDiagram(draw(model)).nodes[0]
    assert (leaf.title, leaf.tint[1]) == ("apple", 0)
    assert "tie: the first class wins" in "".join(leaf.texts)
    assert "apple (tie)" in ParsedDiagram(draw(model, style="small")).texts


@pytest.mark.parametrize("name", [*MARKUP, "花瓣宽度", "山鸢尾 🌸"])
@pytest.mark.parametrize("style", ["charts", "compact", "small"])
def test_names_are_displayed_verbatim(name, style):
    model = ID3Classifier().fit({name: [name, "z"]}, pd.Series([name, "z"], name=name))
    picture = draw(model, row={name: name}, style=style, notes={0: name})
    diagram = ParsedDiagram(picture)
    leaf = model.tree_.root.children[name].id
    assert (
        diagram.nodes[0].texts[0]
        == diagram.edges[leaf].label
        == diagram.nodes[leaf].texts[0]
        == name
    )
    assert {name, f"value: {name}"} <= set(diagram.nodes[0].texts[1:])
    html = picture._repr_mimebundle_()["text/html"]
    url, alt = html.split('src="')[1].split('" alt="')
    assert unquote(url.partition(",")[2]) == picture.svg
    assert unescape(alt.split('"')[0]) == picture.description


def test_unprintable_and_empty_names_give_valid_xml():
    model = ID3Classifier().fit({("a", 1): ["", "x\x00\ny"]}, ["\x1b", "b"])
    diagram = ParsedDiagram(draw(model))
    assert diagram.nodes[0].title == "('a', 1)"
    assert diagram.labels == ['""', "x  y"]


def test_cut_tree_draws_like_max_depth():
    X, y = load_xy("wine")
    cut, fitted = CARTClassifier().fit(X, y).tree_.cut(3), CARTClassifier(max_depth=3).fit(X, y)
    assert draw(cut).svg == draw(fitted).svg
    assert len({node.position[1] for node in ParsedDiagram(draw(cut)).nodes.values()}) == 4


def test_single_node_tree_is_one_leaf():
    X, y = load_xy("iris")
    for model in (CARTClassifier(ccp_alpha=1).fit(X, y), CARTClassifier().fit(X[:9], y[:9])):
        diagram = ParsedDiagram(draw(model, row=X.iloc[0]))
        assert (diagram.find_ids("leaf"), len(diagram.nodes), diagram.edges) == ({0}, 1, {})
    assert ParsedDiagram(draw(CARTRegressor().fit(X, [7.5] * 150))).nodes[0].title == "7.5"


def test_export_is_silent_and_reproducible_without_dot_program(tmp_path):
    """The subprocess also has another hash seed and locale."""
    script = (
        "import dtviz; t = dtviz.datasets.load('watermelon3', language='zh');"
        "p = dtviz.draw(dtviz.C45Classifier().fit(t.iloc[:, :-1], t.iloc[:, -1]));"
        "[p.save('child.' + extension) for extension in ('svg', 'png', 'pdf', 'dot')]"
    )
    environment = {**os.environ, "PATH": "", "LC_ALL": "C", "PYTHONUTF8": "0"}
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    table = dtviz.datasets.load("watermelon3", language="zh")
    picture = draw(dtviz.C45Classifier().fit(table.iloc[:, :-1], table.iloc[:, -1]))
    for extension, signature in {
        "svg": b"<svg",
        "png": b"\x89PNG",
        "pdf": b"%PDF",
        "dot": b"digr",
    }.items():
        picture.save(tmp_path / f"parent.{extension}")
        parent = (tmp_path / f"parent.{extension}").read_bytes()
        assert parent.startswith(signature)
        assert parent == (tmp_path / f"child.{extension}").read_bytes(), extension


def test_impurity_rounds_half_up_like_worked_solution():
    model = fit_stump([0] * 5 + [1] * 3, list("aaaaabcd"))  # Gini = 1 − 28/64 = 0.5625
    assert "Gini 0.563" in draw(model).description
    assert "0.563" in dtviz.explain.gini(model).text


def test_value_between_displayed_and_exact_threshold_shows_comparison():
    model = fit_stump([100000.5, 146913], ["a", "b"])  # the midpoint is 123456.75
    assert model.tree_.root.split.threshold_text == "123460"
    picture = draw(model, row=[123458])
    assert "value: 123458 &gt; 123456.8" in picture.svg
    assert "predicts b" in picture.description


def test_linear_value_uses_displayed_slopes():
    melons, y = load_xy("watermelon3a")
    model = dtviz.ObliqueClassifier(max_depth=1).fit(melons, y)
    assert model.tree_.root.feature == "-0.329 × density + sugar"
    assert "value: 0.671<" in draw(model, row=[1, 1]).svg
