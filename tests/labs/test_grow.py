"""The grow lab, against the textbook's tree and the learner."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import labs
from dtviz.criteria import CRITERIA
from dtviz.datasets import load
from dtviz.labs.completion import complete_tree
from dtviz.model import StopReason
from tests.helpers import load_xy
from tests.labs.tools import click_button, get_disabled_labels, get_view_text, make_mixed_table
from tests.widgets.tools import extract_text, send_action


def test_finished_tree_lists_splits_only_for_selected_node():
    lab = labs.grow()
    assert get_disabled_labels(lab) == {"Undo", "Start over"}
    lab.finish()
    assert get_disabled_labels(lab) == {"Step", "Finish"}
    assert 'data-action="split"' not in lab.view.panel
    send_action(lab, "select", 0)
    assert lab.view.panel.count('data-action="split"') == 6
    send_action(lab, "split", "0 0")
    assert lab.tree.root.feature == "color"


def test_show_scores_opens_choose_tab():
    lab = labs.grow()
    lab.panel, lab.show_scores.value = "Rows", False
    assert lab.panel == "Choose"


def test_compare_tab_ignores_growth_order():
    lab = labs.grow()
    lab.step()
    send_action(lab, "select", 2)
    lab.step()
    lab.finish()
    lab.panel = "Compare"
    assert "The two trees are the same." in get_view_text(lab)
    lab.selected = 2
    lab.split("color")
    lab.finish()
    assert "The two trees are the same." not in get_view_text(lab)


MELONS = load("watermelon2")


def step_until_finished(lab):
    while "Every leaf is finished" not in " ".join(lab.view_state.notes):
        lab.step()


def test_steps_follow_figure_4_4_depth_first():
    lab, order = labs.grow(), []
    for _ in range(5):
        before = {node.id for node in lab.tree if not node.is_leaf}
        click_button(lab, "Step")
        order += [node.feature for node in lab.tree if not (node.is_leaf or node.id in before)]
    assert order == ["texture", "root", "color", "surface", "surface"]
    assert (lab.tree.n_leaves, lab.tree.depth) == (9, 4)
    click_button(lab, "Step")  # as if sent before the button was disabled
    assert (lab.error, lab.tree.n_leaves) == ("", 9)
    with pytest.raises(ValueError, match="Every leaf is finished"):
        lab.step()


@given(st.integers(0, 10**6), st.sampled_from(list(CRITERIA)), st.booleans())
def test_repeated_step_matches_complete_tree(seed, criterion, is_binary):
    table = make_mixed_table(12, criterion == "squared_error", seed).drop(columns=["day", "name"])
    lab = labs.grow(table, criterion=criterion, branching="binary" if is_binary else "multiway")
    if lab.tree.root.stop:
        return
    if seed % 2:
        lab.split(7, threshold=float(table[7].median()))
    completed = complete_tree(lab.tree)
    step_until_finished(lab)
    assert lab.tree.to_text() == completed.to_text()
    assert seed % 2 or completed.to_text() == lab.greedy.to_text()


def test_manual_split_is_compared_with_best_split():
    lab = labs.grow()
    send_action(lab, "split", "0 0")
    assert "color (gain 0.108). The algorithm would take texture (gain 0.381)" in get_view_text(lab)
    send_action(lab, "split", "0 0")  # a double click must not split the next leaf
    assert lab.tree.n_leaves == 3
    click_button(lab, "Finish")
    for value, child in lab.tree.root.children.items():
        rows = MELONS[MELONS["color"] == value]
        fitted = dtviz.ID3Classifier().fit(rows.iloc[:, :-1], rows["ripe"])
        assert child.feature == fitted.tree_.root.feature
    lab.panel = "Compare"
    assert lab.view_state.stats["leaves"] == f"{lab.tree.n_leaves} : 9"


def test_manual_tree_can_be_shallower_than_greedy():
    lab = labs.grow()
    lab.split("texture")
    lab.split("color")
    lab.finish()
    lab.panel = "Compare"
    assert lab.view_state.stats["depth"] == "3 : 4"
    assert "yours is shallower" in get_view_text(lab)


def test_step_and_split_apply_to_selected_node():
    lab = labs.grow()
    lab.step()
    send_action(lab, "select", 2)
    lab.step()
    assert [node.feature for node in lab.tree.root.children.values()] == [None, "surface", None]
    lab.selected = 0
    lab.split("surface")
    assert (lab.tree.root.feature, lab.tree.n_leaves) == ("surface", 2)


def test_undo_reverts_steps_resets_and_parameters():
    lab = labs.grow()
    lab.split("sound")
    manual_tree = lab.tree
    click_button(lab, "Start over")
    lab.criterion.value = "gini"
    lab.step()
    for _ in range(3):
        click_button(lab, "Undo")
    assert (lab.tree, lab.criterion.value) == (manual_tree, "entropy")
    lab.undo()
    lab.undo()
    assert lab.tree.n_leaves == 1


def test_hidden_scores_list_features_in_table_order():
    lab = labs.grow()
    lab.show_scores.value = False
    text = extract_text(lab.view.panel)
    assert "0.381" not in text
    assert sorted(MELONS.columns[:-1], key=lambda n: text.index(f"Split {n}")) == [*MELONS][:-1]


def test_unsplittable_leaf_shows_stop_reason():
    lab = labs.grow(pd.DataFrame({"x": [1, 1, 2], "y": ["a", "b", "b"]}))
    lab.step()
    lab.step()
    assert "no split can separate its rows" in get_view_text(lab)
    lab.selected = 2
    assert "same class" in get_view_text(lab)
    with pytest.raises(ValueError, match="nothing to split"):
        lab.split("x")
    with pytest.raises(ValueError, match="Did you mean 'color'"):
        labs.grow().split("colour")


def test_manual_split_notes_that_algorithm_would_stop():
    lab = labs.grow(pd.DataFrame({"x": range(7), "y": list("aaabaaa")}), criterion="error")
    lab.split("x")
    assert lab.greedy.n_leaves == 1
    assert "The algorithm would stop here." in get_view_text(lab)


def test_custom_criterion_builds_same_tree_as_builtin_and_survives_undo():
    lab = labs.grow(criterion=lambda p: 1 - (p**2).sum(axis=-1))
    lab.step()
    # The root's Gini impurity is 0.498, and texture's Gini index is 0.277.
    assert "texture (gain 0.221)" in get_view_text(lab)
    lab.finish()
    expected = dtviz.ID3Classifier("gini").fit(*load_xy("watermelon2")).tree_
    assert lab.tree.to_text() == expected.to_text()
    lab.criterion.value = "entropy"
    lab.undo()
    assert (lab.criterion.value, lab.error) == ("custom", "")


def test_step_stops_where_non_concave_criterion_has_negative_gain():
    def impurity(p):
        return (p.min(axis=-1) > 0) * (1 - p.min(axis=-1)) ** 4

    # 0.0625 at the root, and 0.198 in each branch.
    table = pd.DataFrame({"x": list("pppqqq"), "y": list("aababb")})
    lab = labs.grow(table, criterion=impurity)
    lab.step()
    assert (lab.tree.root.stop, lab.greedy.root.stop) == (StopReason.NO_GAIN,) * 2


@pytest.mark.parametrize(
    ("column", "options"),
    [("c", {"subset": "p"}), ("c", {"subset": ["q", "unused"]}), ("x", {"threshold": 2.1})],
)
def test_manual_split_with_same_partition_matches_algorithm(column, options):
    categories = pd.Categorical(list("ppqq"), ["p", "q", "unused"])
    table = pd.DataFrame({"c": categories, "x": [1, 2, 3, 4], "y": list("aabb")})
    lab = labs.grow(table[[column, "y"]], branching="binary")
    lab.split(column, **options)
    assert "The algorithm would do the same." in get_view_text(lab)
    lab.panel = "Compare"
    assert "The two trees are the same." in get_view_text(lab)


def test_note_names_subset_split_as_drawn():
    categories = pd.Categorical(list("pppqq"), ["p", "q", "unused"])
    lab = labs.grow(pd.DataFrame({"c": categories, "y": list("aaabb")}), branching="binary")
    lab.step()
    assert "split the root on c ∈ {p, unused}" in get_view_text(lab)
