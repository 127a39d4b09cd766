"""The text and charts of nodes and edges. Expected values are the textbook's or hand-computed."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz import CARTClassifier, CARTRegressor, ID3Classifier, draw
from dtviz.model import Tree
from dtviz.oblique import linear_split
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import load_xy, make_random_xy


@pytest.mark.parametrize("style", ["charts", "compact"])
def test_watermelon_root_matches_textbook(style):
    root = ParsedDiagram(draw(ID3Classifier().fit(*load_xy("watermelon2")), style=style)).nodes[0]
    assert root.title == "texture"
    assert {"17 rows", "Ent 0.998", "gain 0.381"} <= set(root.items)
    assert (root.texts[1:7] == ["clear", "9", "slightly blurry", "5", "blurry", "3"]) == (
        style == "charts"
    )


@pytest.mark.parametrize("style", ["charts", "compact", "small"])
def test_node_ids_match_worked_solutions(style):
    model = ID3Classifier().fit(*load_xy("watermelon2"))
    nodes = ParsedDiagram(draw(model, style=style, folded=[2])).nodes.values()
    title_by_id = {node.id_text: node.texts[0] for node in nodes}
    assert len(title_by_id) == len(nodes)
    for id, column in [(0, "texture"), (1, "root"), (2, "surface")]:
        assert f"Why node {id} tests {column}" in dtviz.explain.node(model, id).text
        assert title_by_id[f"#{id}"] == column


def test_converted_tree_shows_no_node_ids():
    diagram = ParsedDiagram(draw(DecisionTreeClassifier(max_depth=2).fit(*load_xy("iris"))))
    assert {node.id_text for node in diagram.nodes.values()} == {""}


def test_c45_shows_gain_ratio():
    root = ParsedDiagram(draw(dtviz.C45Classifier().fit(*load_xy("watermelon2")))).nodes[0]
    assert {"gain 0.381", "gain ratio 0.263"} <= set(root.items)


def test_j48_omits_uncorrected_gain_ratio():
    root = ParsedDiagram(draw(dtviz.J48Classifier().fit(*load_xy("play_tennis")))).nodes[0]
    assert [item for item in root.items if "gain" in item] == ["gain 0.247"]


def test_missing_values_match_textbook():
    diagram = ParsedDiagram(draw(ID3Classifier().fit(*load_xy("watermelon2a"))))
    assert {"gain 0.424", "(missing)"} <= set(diagram.nodes[0].items)
    assert diagram.edges[1].texts == ["clear", "+ 0.93 missing"]  # 2 × 7/15
    assert {"7.93 rows", "good 6.47", "bad 1.47"} <= set(diagram.nodes[1].items)


def test_empty_leaf_is_dashed_and_shows_parent_prediction():
    model = ID3Classifier().fit(*load_xy("watermelon2"))
    (empty,) = (leaf.id for leaf in model.tree_.leaves if leaf.is_empty)
    leaf = ParsedDiagram(draw(model)).nodes[empty]
    assert "".join(leaf.texts) == "goodempty: as its parent"
    assert leaf.find_all("rect", "box dashed")


def test_histogram_has_bin_edge_at_threshold():
    x = np.random.default_rng(0).normal(size=500)
    root = ParsedDiagram(draw(CARTClassifier().fit({"x": x}, x > 0.3))).nodes[0]
    threshold_x = root.threshold_x
    low, high = dtviz.rendering.colors.get_class_colors([False, True])
    assert {(color, bar_x > threshold_x) for color, bar_x, _ in root.bars} == {
        (low, False),
        (high, True),
    }


def test_uniform_rounded_values_give_equal_bars():
    x = np.arange(60).repeat(3) / 10
    root = ParsedDiagram(draw(CARTClassifier().fit({"x": x}, x > 2.35))).nodes[0]
    assert len({height for _, _, height in root.bars}) == 1


def test_regression_shows_points_and_both_means():
    diagram = ParsedDiagram(
        draw(CARTRegressor(max_depth=1).fit({"x": [1, 2, 3, 4]}, [1, 3, 9, 11]))
    )
    root = diagram.nodes[0]
    assert {"mean 2", "mean 10", "MSE 17", "gain 16"} <= set(root.items)
    assert [path.get("d").count("M") for path in root.find_all("path", "dots")[:2]] == [2, 2]
    left, right = map(int, re.findall(r" (\d+)H", root.find_all("path", "rule")[0].get("d")))
    assert left > right  # lower on the page
    assert diagram.nodes[2].texts == ["10", "2 rows", "MSE 1"]


def test_linear_split_has_one_term_per_line():
    X, y = load_xy("watermelon3a")
    fitted = CARTClassifier().fit(X.set_axis(["a + b", "sugar"], axis=1), y).tree_
    split = linear_split(fitted.table, {"a + b": -0.8, "sugar": -0.044}, -0.313)
    diagram = ParsedDiagram(
        draw(Tree.create_root(fitted.table, fitted.params).split_leaf(0, split))
    )
    assert diagram.nodes[0].texts[:2] == ["-0.8 × a + b", "− 0.044 × sugar"]
    assert diagram.labels == ["≤ -0.313", "> -0.313"]
    assert diagram.nodes[0].bars


def test_ordered_categorical_has_a_bar_for_each_value_in_order():
    sizes = pd.Categorical(list("SSSMML"), list("SML"), ordered=True)
    diagram = ParsedDiagram(draw(CARTClassifier().fit({"size": sizes}, sizes == "L")))
    assert diagram.labels == ["≤ M", "> M"]
    assert diagram.nodes[0].texts[1:7] == ["S", "3", "M", "2", "L", "1"]
    assert diagram.nodes[0].find_all("path", "rule dashed")


@pytest.mark.parametrize("style", ["charts", "compact", "small"])
@pytest.mark.parametrize("ids", [range(17), [f"melon {number}" for number in range(17)]])
def test_split_on_identifier_shows_alert(style, ids):
    X, y = load_xy("watermelon2")
    assert "identifier" not in draw(ID3Classifier().fit(X, y), style=style).svg
    picture = draw(ID3Classifier().fit(X.assign(id=ids), y), style=style)
    assert "identifier" in ParsedDiagram(picture).nodes[0].texts
    assert "Column id is an identifier" in picture.description


def test_excess_classes_and_categories_are_merged():
    X = pd.DataFrame({"code": [f"v{n:02}" for n in range(40)] * 2})
    leaf = ParsedDiagram(draw(CARTClassifier(max_depth=0).fit(X, X["code"]))).nodes[0]
    assert leaf.counts == {**{f"v0{n}": "2" for n in range(5)}, "35 other classes": "70"}
    diagram = ParsedDiagram(draw(CARTClassifier().fit(X, X["code"] < "v10")))
    assert sorted(label[-12:] for label in diagram.labels) == [" and 24 more", "5 and 4 more"]
    assert {"7 others", "27 others"} <= set(diagram.nodes[0].texts)


@pytest.mark.parametrize("class_count", [0, 3])
def test_svg_size_is_independent_of_row_count(class_count):
    model = (CARTClassifier if class_count else CARTRegressor)(max_depth=2)
    small, large = (
        len(draw(model.fit(*make_random_xy(1, n, ["continuous", "text"], class_count, 0.1))).svg)
        for n in (2_000, 40_000)
    )
    assert large < 1.15 * small < 25_000


def test_other_rows_change_only_the_charts():
    X, y = load_xy("iris")
    model = CARTClassifier(max_depth=2).fit(X, y)
    assert draw(model, X, y).svg == draw(model).svg
    diagram = ParsedDiagram(draw(model, X[:50], y[:50]))
    assert len({color for color, _, _ in diagram.nodes[0].bars}) == 1
    assert "150 rows" in diagram.nodes[0].items
    assert "no row of X reaches this node" in diagram.nodes[2].texts
    assert "The charts show the 50 rows of X" in diagram.texts[-2] + diagram.texts[-1]
    assert len({color for color, _, _ in ParsedDiagram(draw(model)).nodes[0].bars}) == 3


def test_description_lists_nodes_in_preorder():
    picture = draw(ID3Classifier().fit({"sky": ["sun", "sun", "rain"]}, ["go", "go", "stay"]))
    assert picture.description == (
        "Decision tree for y: depth 1, 2 leaves. "
        "Root: test sky (3 rows, Ent 0.918, gain 0.918, go: 2, stay: 1). "
        "Depth 1, if sky is rain: predict stay (stay: 1). "
        "Depth 1, if sky is sun: predict go (go: 2)."
    )
    assert ParsedDiagram(picture).root[0].text == picture.description


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "compcat"}, "Did you mean 'compact'"),
        ({"row": 3}, "row must be one row"),
        ({"row": [1, 2]}, "row must be one row"),
        ({"row": pd.DataFrame({"x": [1, 2]})}, "row must be one row"),
        ({"row": {"z": 1}}, "lacks 'x'"),
        ({"row": {"x": "tall"}}, "Column 'x' had the type 'number'"),
        ({"X": {"x": [1]}}, "Pass both X and y"),
        ({"X": {"x": [1, 2]}, "y": ["a", "c"]}, "the class 'c'"),
        ({"marked": [9]}, "no node 9"),
        ({"ghosts": CARTClassifier().fit({"x": [5, 6]}, ["a", "b"])}, "pruned from"),
    ],
)
def test_invalid_arguments_raise_value_error(options, message):
    with pytest.raises(ValueError, match=message):
        draw(CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]), **options)


def test_unfitted_model_raises_type_error():
    with pytest.raises(TypeError, match="Fit one first"):
        draw(CARTClassifier())


def test_category_named_missing_is_labeled_like_any_other():
    X, y = pd.DataFrame({"c": ["missing", "missing", "b", np.nan]}), [0, 0, 1, 0]
    model = DecisionTreeClassifier(categorical_features=["c"]).fit(X, y)
    edges = ParsedDiagram(draw(model, X, y)).edges.values()
    assert sorted(edge.texts for edge in edges) == [["b"], ["missing", "or missing"]]


def test_weighted_footer_keeps_impurity_beside_gain():
    model = CARTClassifier(class_weight={"setosa": 10.01}, max_depth=1).fit(*load_xy("iris"))
    *_, sizes, scores = ParsedDiagram(draw(model)).nodes[0].texts
    assert sizes == "150 rows · weight 600.5"
    assert scores == "Gini 0.291 · gain 0.208"  # 1 − (500.5² + 2 × 50²) / 600.5², less 50 / 600.5
