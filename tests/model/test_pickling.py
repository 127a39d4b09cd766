"""No pickle holds a training row. A copy in the same process keeps its rows."""

import copy
import pickle
import struct

import numpy as np
import pandas as pd
import pytest

import dtviz
from tests.helpers import CLASSIFIERS

ROW_COUNT = 200


@pytest.fixture(scope="module")
def xy():
    """Rows whose values, names and index labels can all be found among a pickle's bytes."""
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.normal(size=(ROW_COUNT, 2)), columns=["a", "b"])
    X["name"] = pd.Categorical(["nobody"] * ROW_COUNT, ["nobody", "secret name"])
    X["color"] = generator.choice(["red", "blue", None], ROW_COUNT)
    X.index = [f"secret label {i}" for i in range(ROW_COUNT)]
    return X, (X.a + X.b + (X.color == "red") + generator.normal(0, 0.3, ROW_COUNT) > 0)


def find_numbers(data, numbers):
    return {x for x in numbers if struct.pack("<d", x) in data or struct.pack(">d", x) in data}


def list_public_objects(model, X, y):
    """Return the objects that a user may save, with their caches filled."""
    tree = model.fit(X, y).tree_
    node = tree.leaves[-1].parent
    assert len(node.samples.rows)
    objects = [model, tree, node, node.split, tree.root.split, tree.rules(), tree.rules()[0]]
    objects += [tree.cut(1), dtviz.prune_at(tree, 0.01), dtviz.post_prune(model, X[:50], y[:50])]
    objects += [dtviz.pre_prune(model, X, y, X[:50], y[:50]).steps[0]]
    if "ccp_alpha" in model.get_params():
        objects.append(dtviz.choose_alpha(model, X, y, cv=2))
    return objects


@pytest.mark.parametrize(
    "estimator_class", [*CLASSIFIERS, dtviz.ObliqueClassifier, dtviz.J48Classifier]
)
def test_pickle_holds_no_value_label_or_untested_category(estimator_class, xy):
    X, y = xy
    model = estimator_class()
    objects = list_public_objects(model, X, y)
    thresholds = {node.threshold for node in model.tree_}  # J48's are training values
    for saved in objects:
        data = pickle.dumps(saved)
        assert b"secret" not in data, type(saved)
        assert find_numbers(data, [*X.a, *X.b]) <= thresholds, type(saved)
        assert repr(pickle.loads(data)) == repr(saved)
    assert "secret" not in model.tree_.to_json()


def test_j48_pickle_holds_no_unlabeled_row(xy):
    X, y = xy
    labels = y.astype(object).mask(np.arange(ROW_COUNT) % 2 == 0)
    model = dtviz.J48Classifier().fit(X, labels)
    data = pickle.dumps(model)
    assert b"secret" not in data
    assert find_numbers(data, [*X.a, *X.b]) <= {node.threshold for node in model.tree_}
    assert len(pickle.loads(data).tree_.attach_data(X, labels).table) == ROW_COUNT / 2


def test_pickle_of_pruned_tree_holds_no_collapsed_leaf(xy):
    X = xy[0][["a", "b"]]
    y = X.a * 3 + X.b  # each leaf of the full tree holds one row's target
    tree = dtviz.CARTRegressor().fit(X, y).tree_
    assert len(find_numbers(pickle.dumps(tree), y)) == ROW_COUNT
    for pruned in (tree.cut(1), tree.collapse([1, 5, 6]), dtviz.prune_at(tree, 0.2)):
        data = pickle.dumps(pruned)
        assert not find_numbers(data, y)
        assert len(data) < 5000
        loaded = pickle.loads(data)
        assert [node.id for node in loaded] == [node.id for node in pruned]
        assert str(loaded.renumber_nodes()) == str(pruned)


def test_stump_on_100_000_rows_pickles_to_few_kilobytes():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 20))).add_prefix("x")
    X["color"] = np.where(X.x0 > 0, "red", "blue")
    X["name"] = pd.Categorical.from_codes(np.zeros(len(X), int), range(len(X)))
    model = dtviz.CARTClassifier(max_depth=1).fit(X.iloc[:, 1:], X.x0 > 0)
    assert model.tree_.root.feature == "color"
    assert len(pickle.dumps(model)) < 5000
    assert len(model.tree_.to_json()) < 2000


@pytest.mark.parametrize("copy_object", [copy.copy, copy.deepcopy])
def test_copy_keeps_rows(copy_object, xy):
    model = dtviz.CARTClassifier().fit(*xy)
    assert len(copy_object(model).tree_.table) == len(copy_object(model.tree_).table) == ROW_COUNT
    assert copy_object(model.tree_.root).samples.row_count == ROW_COUNT
    assert copy_object(model.tree_.rules())[0].leaf.samples.row_count > 0
    assert len(copy_object(dtviz.post_prune(model, *xy)).validation_set) == ROW_COUNT
    assert len(copy_object(dtviz.choose_alpha(model, *xy, cv=2)).tree.table) == ROW_COUNT


def test_loaded_objects_raise_value_error_when_rows_are_needed(xy):
    model = dtviz.CARTClassifier().fit(*xy)
    result = pickle.loads(pickle.dumps(dtviz.post_prune(model, *xy)))
    with pytest.raises(ValueError, match=r"needs the training rows.*attach_data"):
        _ = result.tree.root.samples
    with pytest.raises(ValueError, match="needs the validation rows"):
        _ = result.validation_set
    assert dtviz.depth_path(result.unpruned).train_score.isna().all()
    path = dtviz.depth_path(result.unpruned, X=xy[0], y=xy[1])
    pd.testing.assert_frame_equal(path, dtviz.depth_path(model))
