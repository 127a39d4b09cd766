"""The follow lab, against the notes and the estimators."""

import pickle

import pandas as pd
import pytest

import dtviz
from dtviz import labs
from dtviz.widgets.controls import iter_controls
from tests.helpers import load_xy
from tests.labs.tools import click_button, get_view_text
from tests.widgets.tools import send_action


def test_why_tab_lists_every_path_with_its_share():
    lab = labs.follow()
    lab.set(texture=None)
    lab.panel = "Why"
    # Of the 15 melons with a texture, 7 are clear, 5 slightly blurry and 3 blurry.
    for path in ["texture = clear 47%", "texture = slightly blurry 33%", "texture = blurry 20%"]:
        assert path in get_view_text(lab)
    send_action(lab, "node", "0 2")
    assert lab.view.selected == [0, 2]


def test_missing_value_takes_every_branch():
    X, y = load_xy("play_tennis")
    lab = labs.follow(
        X.assign(play=y), row={"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
    )
    assert (lab.prediction, lab.view_state.stats["leaf reached"]) == ("No", "1")
    lab.set(Outlook=None)
    assert lab.probabilities == pytest.approx({"Yes": 9 / 14, "No": 5 / 14})
    assert "Yes 64%" in get_view_text(lab)
    lab.set(Outlook="Fog")
    assert (lab.error, lab.view_state.stats["leaves reached"]) == ("", "3")
    click_button(lab, "All missing")
    assert set(lab.row.values()) == {None}
    click_button(lab, "Restore")
    assert lab.row["Outlook"] == "Sunny"


@pytest.mark.parametrize(
    ("estimator_class", "name"),
    [
        (dtviz.ObliqueClassifier, "iris"),
        (dtviz.J48Classifier, "penguins"),
        (dtviz.CARTRegressor, "diabetes"),
    ],
)
def test_prediction_matches_fitted_model(estimator_class, name):
    X, y = load_xy(name)
    model = estimator_class().fit(X, y)
    lab = labs.follow(model, row=X.loc[[120]])
    assert lab.prediction == model.predict(X.loc[[120]])[0]
    lab.row = 4
    assert (lab.error, lab.prediction) == ("", model.predict(X.loc[[4]])[0])


def test_reached_leaves_are_not_folded():
    lab = labs.follow()
    lab.set(texture=None)
    reached = dtviz.explain.prediction(lab.tree, lab.row).numbers["leaves"]
    assert len(reached) > 3
    assert set(map(str, reached)) <= set(lab.view.main[0]["boxes"])


def test_focus_is_last_node_common_to_all_paths():
    lab = labs.follow()
    for values, feature in [({}, None), ({"root": None}, "root"), ({"texture": None}, "texture")]:
        lab.set(values)
        assert lab.tree.node(lab.view_state.main[0].focus_id).feature == feature


def test_invalid_value_is_rejected_and_row_is_unchanged():
    lab = labs.follow(pd.DataFrame({"x": [2, 2, 4, 4], "y": list("aabb")}))
    for change, message in [({"x": "three"}, "had the type 'number'"), ({"z": 1}, "no column 'z'")]:
        with pytest.raises(ValueError, match=message):
            lab.set(change)
    assert lab.row == {"x": 2}
    lab.set(x=3)
    assert (lab.prediction, lab.error) == ("a", "")
    with pytest.raises(ValueError, match="no training row 9"):
        lab.row = 9


def reload_from_json(tree):
    return dtviz.Tree.from_json(tree.to_json())


@pytest.mark.parametrize(
    "reload", [reload_from_json, lambda tree: pickle.loads(pickle.dumps(tree))]
)
@pytest.mark.parametrize(
    ("model", "name"),
    [
        (dtviz.J48Classifier(), "penguins"),
        (dtviz.C45Classifier(), "watermelon2a"),
        (dtviz.CARTRegressor(max_depth=3), "diabetes"),
    ],
)
def test_loaded_tree_is_followed_with_or_without_rows(model, name, reload):
    X, y = load_xy(name)
    loaded, row = reload(model.fit(X, y).tree_), X.iloc[[7]]
    assert set(labs.follow(loaded).row.values()) == {None}
    for lab in labs.follow(loaded, row=row), labs.follow(loaded, row=X.index[7], X=X, y=y):
        assert lab.prediction == model.predict(row)[0]
        lab.panel = "Why"
        assert (lab.error, "Prediction" in lab.view.panel) == ("", True)
        send_action(lab, "select", 0)
        assert lab.error == ""


def test_slider_of_loaded_tree_reaches_every_leaf():
    tree = dtviz.CARTClassifier().fit({"x": [1, 2, 4, 8]}, list("abcd")).tree_
    lab, predictions = labs.follow(reload_from_json(tree)), set()
    (slider,) = (c for c in iter_controls(lab.children[:1]) if c.description == "x")
    for index in reversed(range(len(slider.options))):
        slider.index = index
        predictions.add(lab.prediction)
    assert predictions == set("abcd")


def test_loaded_tree_asks_for_rows_where_it_needs_them():
    X, y = load_xy("iris")
    loaded = reload_from_json(dtviz.ObliqueClassifier().fit(X, y).tree_)
    with pytest.raises(ValueError, match="Pass X and y"):
        labs.follow(loaded)
    with pytest.raises(TypeError, match="X= and y="):
        labs.follow(loaded, X)
    assert labs.follow(loaded, X=X, y=y).prediction == y.iloc[0]
    with pytest.raises(ValueError, match="Pass X and y"):
        labs.follow(reload_from_json(dtviz.CARTClassifier().fit(X, y).tree_), row=3)


def test_model_with_custom_criterion_is_followed():
    X, y = load_xy("watermelon2")
    model = dtviz.CARTClassifier(criterion=lambda p: 1 - (p**2).sum(axis=-1)).fit(X, y)
    for tree in model, reload_from_json(model.tree_):
        lab = labs.follow(tree, row=X.iloc[0])
        send_action(lab, "select", 0)
        assert (lab.prediction, lab.error, lab.panel) == ("good", "", "Why")
