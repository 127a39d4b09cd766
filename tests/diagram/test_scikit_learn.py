"""scikit-learn's trees are drawn with their own values and their own routing."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

from dtviz import draw
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import generate_xy, load_xy


def draw_row(model, row, *data):
    diagram = ParsedDiagram(draw(model, *data, row=row, folded=[]))
    return diagram, diagram.highlighted_leaf_id


def test_iris_with_and_without_its_rows():
    X, y = load_xy("iris")
    model = DecisionTreeClassifier(max_depth=2).fit(X.iloc[:, :3], y)
    without_rows, with_rows = ParsedDiagram(draw(model)), ParsedDiagram(draw(model, X, y))
    for diagram in (without_rows, with_rows):
        assert diagram.labels[:2] == ["≤ 2.45", "> 2.45"]
        assert {"150 rows", "Gini 0.667", "gain 0.333"} <= set(diagram.nodes[0].items)
        assert diagram.nodes[1].counts == {"setosa": "50"}
    assert with_rows.nodes[0].bars and not without_rows.nodes[0].bars
    with pytest.raises(ValueError, match="Pass X and y"):
        draw(model, style="charts")


@given(
    generate_xy(column_types=("continuous", "rounded", "few"), missing_rates=(0, 0.3)),
    st.sampled_from([DecisionTreeClassifier, ExtraTreeClassifier]),
    st.data(),
)
def test_highlighted_leaf_matches_apply(table, tree_type, data):
    X, y = table
    model = tree_type(random_state=0, max_leaf_nodes=data.draw(st.sampled_from([None, 4]))).fit(
        X, y
    )
    row = X.iloc[[data.draw(st.integers(0, len(X) - 1))]].copy()
    index = data.draw(st.integers(0, X.shape[1] - 1))
    thresholds = model.tree_.threshold[
        (model.tree_.feature == index) & np.isfinite(model.tree_.threshold)
    ]
    row.iloc[0, index] = data.draw(
        st.sampled_from([row.iloc[0, index], np.nan, *thresholds, *thresholds.round(2)])
    )
    diagram, leaf = draw_row(model, row, *data.draw(st.sampled_from([(), (X, y)])))
    expected_leaf = model.apply(row)[0]
    counts = model.tree_.value[expected_leaf, 0] * model.tree_.n_node_samples[expected_leaf]
    assert len(diagram.find_ids("lit")) == model.tree_.compute_node_depths()[expected_leaf]
    assert diagram.nodes[leaf].title == str(model.predict(row)[0])
    assert diagram.nodes[leaf].counts == {
        str(label): f"{n:.0f}" for label, n in zip(model.classes_, counts, strict=True) if n
    }


def test_missing_values_take_one_branch():
    X, y = pd.DataFrame({"x": [1, 2, 3, 4, np.nan, np.nan]}), [0, 0, 1, 1, 0, 0]
    model = DecisionTreeClassifier().fit(X, y)
    for diagram in (ParsedDiagram(draw(model)), ParsedDiagram(draw(model, X, y))):
        assert [edge.texts for edge in diagram.edges.values()] == [
            ["≤ 2.5", "or missing"],
            ["> 2.5"],
        ]
        assert [diagram.nodes[id].counts for id in (1, 2)] == [{"0": "4"}, {"1": "2"}]
        assert "gain 0.444" in diagram.nodes[0].items


def test_split_on_missingness_alone():
    X, y = pd.DataFrame({"x": [1, 2, np.nan, np.nan]}), [0, 0, 1, 1]
    diagram, leaf = draw_row(DecisionTreeClassifier().fit(X, y), {"x": None}, X, y)
    assert (diagram.labels, leaf) == (["any value", "missing"], 2)


def test_threshold_label_agrees_with_float32_comparison():
    model = DecisionTreeClassifier().fit([[1.9], [3.0]], [0, 1])
    assert model.predict([[2.45]]) == [1]
    diagram, leaf = draw_row(model, [2.45])
    assert leaf == 2 and float(diagram.edges[2].label[2:]) < 2.45


def test_weights_and_medians_match_the_model():
    model = DecisionTreeClassifier(class_weight={0: 1, 1: 5}).fit(
        [[1], [2], [3], [4]], [0, 0, 0, 1]
    )
    assert {"4 rows", "weight 8"} <= set(ParsedDiagram(draw(model)).nodes[0].items)
    X, y = [[1], [1], [1], [2]], [1, 2, 9, 50]
    diagram = ParsedDiagram(draw(DecisionTreeRegressor(criterion="absolute_error").fit(X, y), X, y))
    assert diagram.nodes[1].texts == ["2", "3 rows", "MAE 2.667"]
    assert "median 2" in diagram.nodes[0].texts


def test_one_hot_columns():
    X, y = load_xy("play_tennis")
    X = pd.get_dummies(X)
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    diagram, leaf = draw_row(model, X.iloc[2], X, y)
    assert (diagram.nodes[0].title, diagram.edges[leaf].label) == ("Outlook_Overcast", "> 0.5")


def test_ghosts():
    X, y = load_xy("iris")
    full_tree, pruned = (
        DecisionTreeClassifier(ccp_alpha=alpha, random_state=0).fit(X, y) for alpha in (0, 0.1)
    )
    assert (
        len(ParsedDiagram(draw(pruned, ghosts=full_tree)).find_ids("ghost"))
        == full_tree.tree_.node_count - 5
    )


def test_forest_unfitted_and_multi_output_models_raise():
    X, y = load_xy("iris")
    forest = RandomForestClassifier(2, random_state=0).fit(X, y)
    with pytest.raises(TypeError, match=r"estimators_\[0\]"):
        draw(forest)
    assert "weight 150" in ParsedDiagram(draw(forest.estimators_[0])).nodes[0].items
    with pytest.raises(NotFittedError):
        draw(DecisionTreeClassifier())
    with pytest.raises(ValueError, match="several targets"):
        draw(DecisionTreeRegressor().fit(X, X))


def test_class_weights_scale_the_bars():
    X, y = [[1], [2], [3], [4]], [0, 0, 0, 1]
    picture = draw(DecisionTreeClassifier(class_weight={1: 5}).fit(X, y), X, y)
    heights = [height for _, _, height in ParsedDiagram(picture).nodes[0].bars]
    assert heights == pytest.approx([heights[-1] / 5] * 3 + [heights[-1]], abs=1)
    assert "The charts" not in picture.description and "The bars" not in picture.description


def test_sample_weights_scale_the_bars():
    X, y = pd.DataFrame({"letter": pd.Categorical(list("aabbcc"))}), [0, 0, 1, 1, 1, 0]
    model = DecisionTreeClassifier(categorical_features="from_dtype")
    picture = draw(model.fit(X, y, sample_weight=[1, 2, 3, 4, 5, 6]), X, y)
    texts = ParsedDiagram(picture).nodes[0].texts
    assert [texts[texts.index(category) + 1] for category in "abc"] == ["3", "7", "11"]
    assert "scaled to the model's weights" in picture.description
