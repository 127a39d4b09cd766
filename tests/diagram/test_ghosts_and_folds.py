"""Pruned and large trees, and the options that widgets use."""

import gc
import re
import weakref

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import CARTClassifier, ID3Classifier, draw
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import load_xy, make_random_xy


@pytest.fixture(scope="module")
def large():
    table = make_random_xy(0, 4000, ["continuous"] * 4)
    return CARTClassifier(max_leaf_nodes=500).fit(*table).tree_, table[0]


def count_shown_and_hidden_leaves(diagram):
    folds = (re.fullmatch(r"\+ (\d+) lea\w+", text) for text in diagram.texts)
    return len(diagram.find_ids("leaf")) + sum(int(fold[1]) for fold in folds if fold)


@pytest.mark.parametrize("style", ["charts", "compact", "small"])
def test_pruning_marks_ghosts_and_keeps_positions(style):
    full_tree = CARTClassifier(max_depth=4).fit(*load_xy("penguins")).tree_.cut(3)
    first = ParsedDiagram(draw(full_tree, ghosts=full_tree, style=style))
    for alpha in dtviz.cost_complexity_path(full_tree)["alpha"]:
        tree = dtviz.prune_at(full_tree, alpha)
        diagram = ParsedDiagram(
            draw(tree, ghosts=full_tree, style=style, marked=[0], notes={0: "weakest link"})
        )
        assert [n.position for n in diagram.nodes.values()] == [
            n.position for n in first.nodes.values()
        ]
        assert diagram.find_ids("ghost") == set(full_tree.ids) - set(tree.ids)
        assert diagram.find_ids("leaf") - diagram.find_ids("ghost") == {
            leaf.id for leaf in tree.leaves
        }
        assert {id for id, e in diagram.edges.items() if "ghost" in e.states} == diagram.find_ids(
            "ghost"
        )
    assert tree.n_leaves == 1


def test_ghosts_accepts_separately_fitted_model():
    X, y = load_xy("iris")
    full_tree, pruned = CARTClassifier().fit(X, y), CARTClassifier(ccp_alpha=0.01).fit(X, y)
    expected = draw(dtviz.prune_at(full_tree.tree_, 0.01), ghosts=full_tree)
    assert draw(pruned, ghosts=full_tree).svg == expected.svg
    with pytest.raises(ValueError, match="larger tree"):
        draw(full_tree, ghosts=full_tree.tree_.cut(1))


def test_highlighted_path_excludes_ghosts():
    X, y = load_xy("iris")
    full_tree = CARTClassifier().fit(X, y).tree_
    assert ParsedDiagram(draw(full_tree.cut(1), ghosts=full_tree, row=X.iloc[-1])).find_ids(
        "lit"
    ) == {0, 2}


def test_selected_marked_and_notes():
    model = CARTClassifier(max_depth=2).fit(*load_xy("iris"))
    diagram = ParsedDiagram(draw(model, selected=1, marked=2, notes={2: "weakest link"}))
    assert (diagram.find_ids("selected"), diagram.find_ids("marked")) == ({1}, {2})
    assert diagram.nodes[2].texts[-1] == "weakest link"
    assert "weakest link" not in draw(model).svg


def test_large_tree_is_folded_and_counts_hidden_leaves(large):
    picture = draw(large[0])
    diagram = ParsedDiagram(picture)
    assert picture.width < 1200 and len(picture.svg) < 40_000
    assert diagram.find_ids("folded") == picture.folded
    assert count_shown_and_hidden_leaves(diagram) == 500
    assert "500 leaves are hidden" in diagram.texts[-1]
    assert len(ParsedDiagram(draw(large[0], folded=[])).find_ids("leaf")) == 500


def test_saved_picture_has_no_python_hint(large, tmp_path):
    picture = draw(large[0])
    picture.save(tmp_path / "tree.svg")
    assert "folded=" not in (tmp_path / "tree.svg").read_text()
    assert "Pass folded=[]" in picture._repr_mimebundle_()["text/html"]
    assert "folded=" not in draw(large[0].cut(2))._repr_mimebundle_()["text/html"]


def test_medium_tree_is_folded_only_if_too_wide():
    melons = dtviz.datasets.load("watermelon2a", language="zh")
    narrow = dtviz.C45Classifier().fit(melons.iloc[:, :-1], melons.iloc[:, -1])
    wide = CARTClassifier(max_depth=5).fit(*load_xy("breast_cancer"))
    assert 16 < wide.get_n_leaves() <= narrow.get_n_leaves()
    assert draw(wide).folded and not draw(narrow).folded


def test_toggled_unfolds_one_level_and_folds_again(large):
    tree, picture = large[0], draw(large[0])
    id = min(picture.folded)
    unfolded = draw(tree, folded=picture.toggled(id))
    assert set(unfolded.boxes) - set(picture.boxes) == {
        n.id for n in tree.node(id).children.values()
    }
    assert count_shown_and_hidden_leaves(ParsedDiagram(unfolded)) == 500
    assert draw(tree, folded=unfolded.toggled(id)).svg == picture.svg


def test_highlighted_leaf_is_visible_and_hidden_mark_moves_to_ancestor(large):
    tree, X = large
    diagram = ParsedDiagram(draw(tree, row=X.iloc[0]))
    (leaf,) = diagram.find_ids("lit") & diagram.find_ids("leaf")
    assert diagram.nodes[leaf].title == str(tree.predict(X[:1])[0])
    diagram = ParsedDiagram(draw(tree, marked=[leaf], notes={leaf: "here"}))
    (fold,) = diagram.find_ids("marked") & diagram.find_ids("folded")
    assert tree.node(fold) in tree.node(leaf).path
    assert "here (inside)" in diagram.nodes[fold].texts


def test_small_pruned_tree_is_fully_visible_among_ghosts(large):
    path = dtviz.cost_complexity_path(large[0])
    tree = dtviz.prune_at(large[0], path["alpha"][path["n_leaves"] <= 16].iloc[0])
    diagram = ParsedDiagram(draw(tree, ghosts=large[0]))
    assert set(diagram.nodes) - diagram.find_ids("ghost") == set(tree.ids)
    assert not any("hidden" in text for text in diagram.texts)


def test_split_with_300_branches_shows_the_heaviest():
    X = pd.DataFrame({"town": [f"t{n:03}" for n in [*range(300), 250, 250]]})
    model = ID3Classifier().fit(X, np.arange(302) % 2)
    picture = draw(model, row={"town": "t123"})
    diagram = ParsedDiagram(picture)
    assert picture.width < 1200
    assert {"t250", "t123"} <= set(diagram.labels)
    assert count_shown_and_hidden_leaves(diagram) == 300


def test_depth_above_1000_does_not_recurse():
    tree = CARTClassifier().fit({"x": range(1100)}, np.arange(1100) % 2).tree_
    assert tree.depth > 1000
    assert draw(tree).height < 1600
    assert len(draw(tree, folded=[], style="small").boxes) == tree.n_nodes


def test_box_cache_does_not_keep_tree_alive():
    tree = CARTClassifier().fit(*load_xy("penguins")).tree_
    draw(tree)
    stats, dataset = weakref.ref(tree.stats), weakref.ref(tree.table)
    del tree
    gc.collect()
    assert stats() is dataset() is None
