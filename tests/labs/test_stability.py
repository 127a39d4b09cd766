"""The stability lab, against the estimators."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import labs
from dtviz.datasets import load
from dtviz.labs.bootstrap import BootstrapModels, draw_bags, draw_bootstrap_sample, rotate_features
from dtviz.labs.inputs import LabInputs
from tests.helpers import load_xy
from tests.labs.tools import get_view_text


@pytest.mark.parametrize(("sample", "depth", "n_trees"), [(0, 2, 7), (3, 4, 5)])
def test_models_match_cart_oblique_tree_and_bagging(sample, depth, n_trees):
    X, y = load_xy("wine")
    X = X[["alcohol", "hue"]]
    lab = labs.stability()
    lab.sample.value, lab.depth.value, lab.n_trees.value = sample, depth, n_trees
    rows = draw_bootstrap_sample(len(X), sample)

    def fit_tree(estimator_class, rows):
        return estimator_class(max_depth=depth).fit(X.iloc[rows], y.iloc[rows]).tree_

    assert lab.tree.to_text() == fit_tree(dtviz.CARTClassifier, rows).to_text()
    assert lab.oblique.to_text() == fit_tree(dtviz.ObliqueClassifier, rows).to_text()
    trees = [
        fit_tree(dtviz.CARTClassifier, rows[bag]) for bag in draw_bags(len(X), sample, n_trees)
    ]
    mean = sum(tree.predict_proba(X) for tree in trees).round(9)
    assert lab.predictions["Average of trees"].tolist() == mean.idxmax(axis=1).tolist()
    baseline, current = (
        fit_tree(dtviz.CARTClassifier, indices) for indices in (np.arange(len(X)), rows)
    )
    assert lab.changes["One tree"] == np.mean(baseline.predict(X) != current.predict(X))
    gained = (current.predict_proba(X) - baseline.predict_proba(X)).clip(lower=0)
    assert lab.shifts["One tree"] == pytest.approx(gained.sum(axis=1).mean())


def test_ensemble_resists_resampling_and_oblique_tree_resists_rotation():
    lab, resampled, rotated = labs.stability(), [], []
    for value in range(15, 90, 15):
        lab.angle.value = value
        rotated.append(lab.shifts)
    lab.angle.value = 0
    for value in range(1, 11):
        lab.sample.value = value
        resampled.append(lab.shifts)
    resampled, rotated = pd.DataFrame(resampled).mean(), pd.DataFrame(rotated).mean()
    assert resampled["Average of trees"] < 0.8 * resampled["One tree"]
    assert rotated["Oblique tree"] < 0.3 * rotated["One tree"]
    assert f"over 10 samples: {resampled['One tree']:.3f}" in get_view_text(lab)


def test_rotation_by_90_degrees_swaps_features():
    lab = labs.stability()
    lab.depth.value = 1
    before = lab.tree.root.feature
    lab.angle.value = 90
    assert (lab.changes["One tree"], {before, lab.tree.root.feature}) == (0, {"alcohol", "hue"})


def test_duplicate_axis_swaps_and_categorical_axis_disables_rotation():
    lab = labs.stability(load("penguins"))
    x_name, y_name = lab.x.value, lab.y.value
    lab.x.value = y_name
    assert (lab.y.value, lab.error) == (x_name, "")
    lab.x.value, lab.angle.value = "island", 30
    assert (lab.angle.disabled, lab.oblique, lab.changes["One tree"]) == (True, None, 0)


def test_models_do_not_depend_on_order_of_changes():
    lab = labs.stability()
    changes = [("sample", 2), ("depth", 5), ("n_trees", 30), ("depth", 2), ("n_trees", 4)]
    for name, value in [*changes, ("depth", 7), ("angle", 20), ("n_trees", 9), ("depth", 8)]:
        getattr(lab, name).value = value
        pair = load("wine").iloc[:, [0, 10, -1]]
        dataset = rotate_features(LabInputs.from_table(pair).dataset, lab.angle.value)
        size = lab.depth.value, lab.n_trees.value
        refitted = BootstrapModels.fit(dataset, lab.tree.params, lab.sample.value, *size)
        for model, codes in refitted.predictions.items():
            assert lab.predictions[model].tolist() == lab.tree.decode_predictions(codes).tolist()


def test_error_names_feature_without_values():
    table = pd.DataFrame({"a": [1, 2, None, None], "b": [None, None, 3, 4], "c": np.nan})
    table["y"] = list("pqpq")
    with pytest.raises(ValueError, match="'c' has too few values"):
        labs.stability(table, features=["a", "c"])
    with pytest.raises(ValueError, match="Too few rows have both 'a' and 'b'"):
        labs.stability(table, features=["a", "b"])


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_rotation_handles_extreme_magnitudes(unit):
    X = pd.DataFrame({"a": [1.0, 3.0], "b": [2.0, 6.0]}) * unit
    dataset = dtviz.CARTClassifier().fit(X, ["x", "y"]).tree_.table
    assert rotate_features(dataset, 90).values / unit == pytest.approx(np.array([[3, 1], [2, 6]]))
