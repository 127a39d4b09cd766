"""A tree from pickle or JSON draws like the fitted one. Only its charts need X and y."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import CARTClassifier, ID3Classifier, draw
from dtviz.model import Tree
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import CLASSIFIERS, generate_xy, load_xy

LOADERS = [
    lambda tree: pickle.loads(pickle.dumps(tree)),
    lambda tree: Tree.from_json(tree.to_json()),
]


def compute_sqrt_impurity(p):
    return np.sqrt(p * (1 - p)).sum(axis=-1)


@pytest.mark.parametrize("load_tree", LOADERS, ids=["pickle", "json"])
class TestLoadedTree:
    def test_shows_ids_gains_and_missing_counts(self, load_tree):
        tree = load_tree(ID3Classifier().fit(*load_xy("watermelon2a")).tree_)
        diagram = ParsedDiagram(draw(tree))
        assert diagram.nodes[0].id_text == "#0"
        assert "gain 0.424" in diagram.nodes[0].items
        assert diagram.edges[1].texts == ["clear", "+ 0.93 missing"]  # 2 × 7/15
        with pytest.raises(ValueError, match="Pass X and y"):
            draw(tree, style="charts")

    def test_other_rows_change_only_the_charts(self, load_tree):
        X, y = load_xy("watermelon2a")
        tree = ID3Classifier(max_depth=2).fit(X, y).tree_
        picture = draw(load_tree(tree), X[::-2], y[::-2])
        assert picture.svg == draw(tree, X[::-2], y[::-2]).svg
        assert "The charts show the 9 rows of X" in picture.description

    def test_cached_boxes_follow_the_attached_rows(self, load_tree):
        X, y = {"id": [1, 2, 3, 4]}, list("aabb")
        tree = load_tree(CARTClassifier().fit(X, y).tree_)
        for arguments in [(), (X, y), ()]:
            texts = ParsedDiagram(draw(tree, *arguments, style="compact")).texts
            assert ("identifier" in texts) == bool(arguments)

    def test_sample_weights_need_attach_data(self, load_tree):
        X, y, weights = {"x": [1, 2, 3, 4]}, list("aabb"), [1, 2, 3, 4]
        tree = CARTClassifier().fit(X, y, weights).tree_
        assert "the numbers are from training" in draw(load_tree(tree), X, y).description
        assert draw(load_tree(tree).attach_data(X, y, weights)).svg == draw(tree).svg

    @pytest.mark.parametrize("estimator_type", [CARTClassifier, dtviz.ObliqueClassifier])
    def test_ghosts_test_columns_that_the_pruned_tree_does_not(self, load_tree, estimator_type):
        X, y = load_xy("penguins")
        full_tree = estimator_type(max_depth=3).fit(X, y).tree_
        options = {"row": X.iloc[0], "style": "compact"}
        expected = draw(full_tree.cut(1), ghosts=full_tree, **options).svg
        for ghosts in (full_tree, load_tree(full_tree)):
            assert draw(load_tree(full_tree.cut(1)), ghosts=ghosts, **options).svg == expected

    def test_custom_criterion_shows_its_own_impurity(self, load_tree):
        X, y = pd.DataFrame({"x": [1, 2, 3, 4, None]}), list("aabba")
        tree = CARTClassifier(criterion=compute_sqrt_impurity, max_depth=1).fit(X, y).tree_
        for picture in (draw(tree), draw(load_tree(tree)), draw(load_tree(tree), X, y)):
            # 2 √(3/5 × 2/5), and ρ = 4/5 times a decrease from 1 to 0.
            assert {"impurity 0.980", "gain 0.800"} <= set(ParsedDiagram(picture).nodes[0].items)


@given(
    generate_xy(class_counts=(0, 2, 3)),
    st.sampled_from(
        [
            *CLASSIFIERS,
            dtviz.J48Classifier,
            dtviz.ObliqueClassifier,
            lambda: CARTClassifier(class_weight="balanced"),
        ]
    ),
    st.sampled_from(LOADERS),
)
def test_loaded_tree_draws_like_the_fitted_tree(table, estimator_type, load_tree):
    X, y = table
    tree = (dtviz.CARTRegressor if y.dtype == float else estimator_type)().fit(X, y).tree_
    loaded, options = load_tree(tree), {"row": X.iloc[0], "folded": []}
    assert draw(loaded, X, y, **options).svg == draw(tree, **options).svg
    assert draw(loaded, **options).description == draw(tree, style="compact", **options).description
