"""The compare lab, against the estimators."""

import pandas as pd
import pytest

import dtviz
from dtviz import labs
from dtviz.datasets import load
from tests.helpers import load_xy
from tests.labs.tools import get_view_text
from tests.widgets.tools import send_action

ESTIMATOR_CLASSES = {
    "ID3": dtviz.ID3Classifier,
    "C4.5": dtviz.C45Classifier,
    "CART": dtviz.CARTClassifier,
}


@pytest.mark.parametrize("name", ["watermelon2", "watermelon2a", "watermelon3"])
def test_trees_and_scores_match_estimators(name):
    lab = labs.compare(load(name))
    for depth in range(lab.depth.max + 1):
        lab.depth.value = depth
        for algorithm, estimator_class in ESTIMATOR_CLASSES.items():
            model = estimator_class(max_depth=depth).fit(*load_xy(name))
            assert lab.trees[algorithm].to_text() == model.tree_.to_text()
            assert lab.scores[algorithm] == {"train": pytest.approx(model.score(*load_xy(name)))}


def test_row_number_scores_match_notes():
    lab = labs.compare()
    lab.row_number.value, lab.panel = True, "Scores"
    assert "row number 0.998 best 0.998 / 4.087 ≈ 0.244" in get_view_text(lab)
    assert "0.263 best" in get_view_text(lab)
    assert "differ at the root. ID3 tests 'row number'. C4.5 tests 'texture'." in get_view_text(lab)


def test_selection_shows_one_tree_with_worked_solution():
    lab = labs.compare()
    send_action(lab, "select", 0, pane_index=2)
    assert [pane.title for pane in lab.view_state.main] == ["CART"]
    assert "Gini" in lab.view.panel
    send_action(lab, "select", 1)
    send_action(lab, "panel", "Working")
    assert (len(lab.view_state.main), lab.view.selected) == (3, [2, 1])


def test_outline_line_opens_worked_solution():
    lab = labs.compare(depth=2)
    assert "root = curly → ● good 5 rows" in get_view_text(lab)
    send_action(lab, "node", "1 1")
    assert [pane.title for pane in lab.view_state.main] == ["C4.5"]
    assert "Why node 1 tests surface" in get_view_text(lab)


def test_rejects_regression_and_too_many_row_numbers():
    with pytest.raises(ValueError, match="predict classes"):
        labs.compare(load("diabetes"))
    lab = labs.compare(pd.DataFrame({"x": range(2000), "y": ["a"] * 999 + ["b"] * 1001}))
    lab.row_number.value = True
    assert "Clear the checkbox" in lab.error
    lab.row_number.value = False
    assert lab.error == ""


def test_notes_report_agreement_and_remaining_advice():
    lab = labs.compare()
    assert (
        "all three test 'texture', but their branches differ. Try a greater depth."
        in get_view_text(lab)
    )
    lab = labs.compare(pd.DataFrame({"x": [1, 2, 3, 4], "y": list("aabb")}))
    assert lab.view_state.notes == ["The three trees are the same.", "Try adding the row number."]


@pytest.mark.parametrize("row_number", [False, True])
def test_train_and_valid_reproduce_trees_and_scores(row_number):
    lab = labs.compare(load("penguins"), depth=2, row_number=row_number)
    assert (len(lab.train), len(lab.valid)) == (240, 104)
    model = dtviz.C45Classifier(max_depth=2).fit(lab.train.iloc[:, :-1], lab.train["species"])
    assert model.tree_.to_text() == lab.trees["C4.5"].to_text()
    accuracy = model.score(lab.valid.iloc[:, :-1], lab.valid["species"])
    assert lab.scores["C4.5"]["validation"] == pytest.approx(accuracy)
    assert labs.compare().valid is None
