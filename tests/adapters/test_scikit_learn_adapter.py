"""Converted trees predict as scikit-learn does, and unsupported features are rejected by name."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import (
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

from dtviz import draw, plots
from dtviz.adapters.scikit_learn import ScikitLearnAdapter
from dtviz.data import Dataset
from dtviz.plots import geometry
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import load_xy
from tests.plots.plot_helpers import get_line_data

COLORS = pd.DataFrame({"color": pd.Categorical(["red", "blue", "green"] * 4)})
IS_GREEN = np.where(COLORS["color"] == "green", "go", "stop")
TREE_TYPES = [
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
]


def create_rows(rng, row_count, category_count, missing_share):
    """Return a text feature, an integer-coded one with gaps, and a numeric one."""
    X = pd.DataFrame(
        {
            "text": [f"v{code}" for code in rng.integers(category_count, size=row_count)],
            "number": rng.normal(size=row_count).round(1),
            "code": rng.integers(category_count, size=row_count) * 7 - 3,
        }
    )
    return X.mask(rng.random(X.shape) < missing_share)


def convert_model(model, X, y=None, tree_index=None):
    adapter = ScikitLearnAdapter(model, X, y, tree_index)
    return adapter.convert_tree(adapter.schema.encode_features(X))


def get_highlighted_leaf(picture):
    diagram = ParsedDiagram(picture)
    return diagram.nodes[diagram.highlighted_leaf_id]


@given(
    st.integers(0, 10_000),
    st.sampled_from(TREE_TYPES),
    st.sampled_from([2, 5, 200]),
    st.sampled_from([0, 0.2]),
    st.sampled_from([{}, {"max_leaf_nodes": 6}, {"ccp_alpha": 0.01}]),
)
def test_tree_and_regions_predict_as_the_model(seed, tree_type, category_count, missing, limits):
    rng = np.random.default_rng(seed)
    X, y = create_rows(rng, 150, category_count, missing), rng.integers(2, size=150)
    model = tree_type(categorical_features=["text", "code"], random_state=seed, **limits)
    model.fit(X, y, sample_weight=rng.choice([0.1, 0.2, 0.3], 150))
    unseen = create_rows(rng, 200, category_count + 2, 0.2)
    tree = convert_model(model, unseen)
    np.testing.assert_allclose(tree.predict(unseen), model.predict(unseen))

    title = get_highlighted_leaf(draw(model, X, y, row=unseen.iloc[0])).title
    assert float(title) == pytest.approx(model.predict(unseen[:1])[0], abs=1e-3)

    if category_count < 200:
        view = geometry.View.of(
            Dataset.from_schema(tree.schema, X, y), ["text", "code"], at={"number": 0.33}
        )
        regions = geometry.regions(tree, view)
        centers = np.rint([np.mean(region.corners, axis=0) for region in regions]).T
        rows = pd.DataFrame(
            {
                column.name: map(column.decode_value, values)
                for column, values in zip(
                    tree.schema.columns, view.create_rows(centers), strict=True
                )
            }
        )
        expected = getattr(model, "predict_proba", model.predict)(rows).reshape(len(rows), -1)
        np.testing.assert_allclose([region.output for region in regions], expected, atol=1e-8)


def test_edges_name_the_categories():
    model = DecisionTreeClassifier(categorical_features="from_dtype").fit(COLORS, IS_GREEN)
    for data in [(), (COLORS, IS_GREEN)]:
        assert sorted(ParsedDiagram(draw(model, *data)).labels) == ["blue, red", "green"]
        for color, expected in [("green", "go"), ("red", "stop"), ("pink", "stop"), (None, "stop")]:
            assert get_highlighted_leaf(draw(model, *data, row={"color": color})).title == expected


def test_edges_omit_categories_that_an_ancestor_excluded_and_steps_match():
    y = [1, 2, 9] * 4
    model = DecisionTreeRegressor(categorical_features="from_dtype").fit(COLORS, y)
    assert sorted(ParsedDiagram(draw(model)).labels) == ["blue", "blue, red", "green", "red"]
    _, heights = get_line_data(plots.steps(model, COLORS, y), "prediction")
    assert heights[::2].tolist() == [2, 9, 1]  # blue, green, red


def test_categorical_split_on_missingness_alone():
    X, y = pd.DataFrame({"c": ["a", "b", np.nan, np.nan]}), [0, 0, 1, 1]
    model = DecisionTreeClassifier(categorical_features=["c"]).fit(X, y)
    edges = ParsedDiagram(draw(model, X, y, row={"c": np.nan})).edges.values()
    assert sorted(edge.texts for edge in edges) == [["a, b"], ["missing"]]


def test_none_is_a_category_and_nan_is_missing():
    X = np.array([["a"], ["b"], [None], [np.nan]] * 2, object)
    model = DecisionTreeRegressor(categorical_features=[0]).fit(X, [1, 2, 3, 4] * 2)
    for row, expected in zip(X[:4], "1234", strict=True):
        assert get_highlighted_leaf(draw(model, row=list(row))).title == expected


# A categorical forest warns about its own encoded rows while it fits.
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("forest_type", [RandomForestClassifier, ExtraTreesRegressor])
def test_tree_of_a_categorical_forest_predicts_as_the_forest(forest_type):
    rng = np.random.default_rng(0)
    X, y = create_rows(rng, 100, 6, 0.1), rng.choice([3, 8], 100)
    forest = forest_type(1, categorical_features=["text", "code"], random_state=0).fit(X, y)
    unseen = create_rows(rng, 100, 8, 0.1)
    for tree in (
        convert_model(forest, unseen, tree_index=0),
        convert_model(forest.estimators_[0], X, y),
    ):
        np.testing.assert_allclose(tree.predict(unseen), forest.predict(unseen))
    for data in [(), (unseen, y), (X.replace({"text": {"v0": "z"}}), y)]:
        with pytest.raises(ValueError, match=r"categorical_features.*tree_index"):
            draw(forest.estimators_[0], *data)


def test_tree_of_a_forest_has_its_class_labels_and_bootstrap_sample():
    X, y = load_xy("iris")
    forest = RandomForestClassifier(2, max_depth=2, random_state=0).fit(X, y)
    for picture in (
        draw(forest.estimators_[1], X, y, row=X.iloc[0]),
        draw(forest, row=X.iloc[0], tree_index=1),
    ):
        assert get_highlighted_leaf(picture).title == "setosa"
    adapter = ScikitLearnAdapter(forest, X, y, 1)
    weights = adapter.restore_weights(Dataset.from_schema(adapter.schema, X, y)).weights
    assert weights == pytest.approx(np.bincount(forest.estimators_samples_[1], minlength=150))
    with pytest.raises(ValueError, match="every class"):
        draw(forest.estimators_[0], X[:100], y[:100])
    with pytest.raises(ValueError, match="from 0 to 1, not 2"):
        draw(forest, tree_index=2)
    with pytest.raises(TypeError, match="DecisionTreeClassifier"):
        draw(forest.estimators_[0], tree_index=0)


def test_steps_of_a_forest_evaluate_only_known_integer_categories():
    X, y = np.array([[10], [20], [40]] * 20), [5, 9, 7] * 20
    forest = RandomForestRegressor(2, categorical_features=[0], random_state=0).fit(X, y)
    _, heights = get_line_data(plots.steps(forest, X, y), "prediction")
    assert heights.reshape(3, -1).mean(axis=1) == pytest.approx([5, 9, 7])


def test_monotonic_constraints_show_probabilities_instead_of_counts():
    X, y = load_xy("breast_cancer")
    X = X.iloc[:, :3]
    model = DecisionTreeClassifier(monotonic_cst=[-1, -1, -1], random_state=0)
    model.fit(X, (y == "benign").astype(int))
    for index in (0, 40, 100):
        leaf = get_highlighted_leaf(draw(model, row=X.iloc[index]))
        shares = [float(leaf.counts.get(label, "0%").removesuffix("%")) / 100 for label in "01"]
        assert shares == pytest.approx(model.predict_proba(X.iloc[[index]])[0], abs=6e-4)
    assert all(text.endswith("%") for text in leaf.counts.values())


def test_boosted_leaf_values_are_not_called_means():
    X, y = [[1], [2], [3], [4]], [0, 0, 0, 1]
    tree = GradientBoostingClassifier(n_estimators=1).fit(X, y).estimators_[0, 0]
    assert "predicts 4" in ParsedDiagram(draw(tree, X, y)).nodes[0].texts  # 0.75 / (0.25 × 0.75)


def test_poisson_impurity_is_half_the_deviance():
    model = DecisionTreeRegressor(criterion="poisson").fit([[0], [1]], [1, 3])
    assert "½ deviance 0.2616" in draw(model).description  # (ln 0.5 + 3 ln 1.5) / 2


def test_subclass_is_drawn_unless_it_overrides_predict():
    class Renamed(DecisionTreeRegressor):
        pass

    class Doubled(DecisionTreeRegressor):
        def predict(self, X):
            return 2 * super().predict(X)

    X, y = [[0], [1]], [1, 3]
    assert ParsedDiagram(draw(Renamed().fit(X, y))).labels == ["≤ 0.5", "> 0.5"]
    with pytest.raises(TypeError, match="Doubled overrides predict"):
        draw(Doubled().fit(X, y))
    assert set(get_line_data(plots.steps(Doubled().fit(X, y), X, y), "prediction")[1]) == {2, 6}


def test_unknown_split_type_and_criterion_are_rejected():
    model = DecisionTreeRegressor().fit([[0], [1]], [1, 3])
    model.tree_.split_kind[0] = 7
    with pytest.raises(ValueError, match="split_kind=7"):
        draw(model)
    with pytest.raises(ValueError, match="criterion='huber'"):
        draw(model.set_params(criterion="huber"))
