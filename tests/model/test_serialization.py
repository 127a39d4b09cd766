"""`to_json`, `from_json` and `attach_data`."""

import datetime as dt
import json
import pickle
from decimal import Decimal
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz.model import Tree
from dtviz.model.split import split_on
from tests.helpers import CLASSIFIERS, generate_xy, load_xy

#: Written by hand. Every later release must read it, so never edit it.
VERSION_1 = Path(__file__).with_name("tree_v1.json").read_text()
DAMAGED = "damaged, or is not the JSON of a dtviz tree"
ALL_CLASSIFIERS = (*CLASSIFIERS, dtviz.J48Classifier, dtviz.ObliqueClassifier)


def describe_nodes(tree):
    return [
        (n.id, n.depth, n.split, n.n_rows, n.counts, n.prediction, n.impurity, n.share, n.stop)
        for n in tree
    ]


def assert_round_trip(tree, X):
    """Check both formats, and return the tree that was loaded from JSON."""
    text = tree.to_json()
    json.loads(text, parse_constant=pytest.fail)  # strict JSON has no NaN or Infinity
    for loaded in (pickle.loads(pickle.dumps(tree)), Tree.from_json(text)):
        assert loaded.training_data is None
        assert describe_nodes(loaded) == describe_nodes(tree)
        assert repr(loaded.rules()) == repr(tree.rules())
        assert json.loads(loaded.to_json()) == json.loads(text)
        np.testing.assert_array_equal(loaded.predict(X), tree.predict(X))
        np.testing.assert_array_equal(loaded.importances, tree.importances)
    return loaded


@given(
    generate_xy(row_range=(1, 60), class_counts=(0, 2, 4)),
    st.sampled_from(ALL_CLASSIFIERS),
    st.booleans(),
    st.randoms(use_true_random=False),
)
def test_round_trip_and_attach_data(xy, estimator_class, is_weighted, generator):
    X, y = xy
    model = dtviz.CARTRegressor() if y.dtype == float else estimator_class()
    weights = []
    if is_weighted and not isinstance(model, dtviz.J48Classifier):
        weights = [(1 + np.arange(len(y))) % 4 / 3]
        if y.dtype != float:
            model.set_params(class_weight="balanced")
    tree = model.fit(X, y, *weights).tree_
    for variant in (tree, tree.collapse(generator.choices(tree.ids.tolist(), k=2))):
        loaded = assert_round_trip(variant, X)
        assert loaded.params == tree.params
        attached = loaded.attach_data(X, y, *weights)
        for node in attached:
            assert node.samples.weights.sum() == pytest.approx(node.weight)


TIMESTAMPS = pd.to_datetime(["2024-01-01 08:00", "2024-07-01 09:30"])
VALUE_PAIRS = {
    "text": ['"</script>\\', "好瓜\n"],
    "integer": [-1, 2**70],
    "float": [0.1, 2.0],
    "boolean": [False, True],
    "mixed": [1, "one"],
    "decimal": [Decimal("0.10"), Decimal("1E+3")],
    "date": [dt.date(1, 1, 1), dt.date(2024, 2, 29)],
    "time": [dt.time(8), dt.time(9, 30, 0, 5)],
    "timestamp": list(TIMESTAMPS),
    "named zone": list(TIMESTAMPS.tz_localize("Europe/Berlin")),
    "UTC": list(TIMESTAMPS.tz_localize("UTC")),
    "offset": list(TIMESTAMPS.tz_localize("-03:30")),
    "duration": list(pd.to_timedelta(["-1 days +01:00:00.5", "3 days"])),
    "period": list(TIMESTAMPS.to_period("Q")),
    "interval": [pd.Interval(-np.inf, 1.5), pd.Interval(1.5, np.inf)],
    "date interval": list(pd.interval_range(TIMESTAMPS[0], periods=2)),
    "tuple": [("a", 1), ("b", (2.5, None))],
}


@pytest.mark.parametrize("value_type", VALUE_PAIRS)
def test_round_trip_of_values_names_and_classes(value_type):
    values = VALUE_PAIRS[value_type]
    x = pd.Series(values)
    ordered = x.astype("category").cat.as_ordered()
    for column in (x, x.astype("category"), ordered):
        X = pd.DataFrame({values[0]: column})
        for estimator_class in (dtviz.ID3Classifier, dtviz.CARTClassifier):
            tree = estimator_class().fit(X, ordered.rename(values[1])).tree_
            loaded = assert_round_trip(tree, X)
            assert loaded.schema == tree.schema
            assert loaded.predict(X).tolist() == tree.predict(X).tolist()
            assert list(map(type, loaded.classes)) == list(map(type, tree.classes))


@pytest.mark.parametrize("weight", [1e-300, 1, 1e100])
@pytest.mark.parametrize(
    "x", [[-1.7e308, 1e308, 1.7e308], [0, 5e-324, 1e-300], [1, 1 + 2**-52, 1 + 2**-51]]
)
def test_round_trip_of_extreme_numbers(x, weight):
    X, weights = {"x": x}, [weight] * 3
    assert_round_trip(dtviz.CARTClassifier().fit(X, list("abc"), weights).tree_, X)
    for y in ([-1e100, 0, 1e100], [1e9, 1e9 + 0.001, 1e9]):
        assert_round_trip(dtviz.CARTRegressor().fit(X, y, weights).tree_, X)


def test_round_trip_of_array_input_and_extreme_parameters():
    X = np.array([[0, 1], [1, 0]])
    tree = (
        dtviz.CARTClassifier(min_impurity_decrease=np.inf, max_depth=2**63 - 1)
        .fit(X, ["a", "b"])
        .tree_
    )
    assert not assert_round_trip(tree, X).schema.has_feature_names


def test_to_json_rejects_unsupported_value_type():
    tree = dtviz.CARTClassifier().fit({"x": [1, 2]}, [b"a", b"b"]).tree_
    with pytest.raises(TypeError, match="JSON cannot store b'a', of type bytes"):
        tree.to_json()


def test_attached_tree_can_split_on_untested_column():
    X, y = load_xy("play_tennis")
    tree = dtviz.ID3Classifier(max_depth=0).fit(X, y).tree_
    attached = Tree.from_json(tree.to_json()).attach_data(X[::-1], y[::-1])
    children = attached.split_leaf(0, split_on(attached.table, "Wind")).root.children
    assert {key: child.n_rows for key, child in children.items()} == {"Weak": 8, "Strong": 6}


@pytest.mark.parametrize("estimator_class", [dtviz.CARTClassifier, dtviz.CARTRegressor])
def test_attach_data_rejects_other_rows(estimator_class):
    X, y = pd.DataFrame({"x": range(6)}), np.array([0, 0, 1, 1, 1, 2])
    loaded = Tree.from_json(estimator_class().fit(X, y).tree_.to_json())
    for arguments in ((X[1:], y[1:]), (X, y[::-1]), (X, y + 1), (X + 1, y), (X, y, [2] * 6)):
        with pytest.raises(ValueError, match="do not give the counts"):
            loaded.attach_data(*arguments)


def test_version_1_document_loads():
    tree = Tree.from_json(VERSION_1)
    assert list(map(repr, tree.rules())) == [
        "IF sky = fog THEN play = no",
        "IF sky = rain AND a − 2 × b ≤ 0.5 THEN play = no",
        "IF sky = rain AND a − 2 × b > 0.5 THEN play = yes",
        "IF sky = sun AND when ≤ 2024-01-01 08:00:00+08:00 THEN play = yes",
        "IF sky = sun AND when > 2024-01-01 08:00:00+08:00 AND ('day', 1) ∈ {2024-01-01, True} "
        "THEN play = no",
        "IF sky = sun AND when > 2024-01-01 08:00:00+08:00 AND ('day', 1) = 2 THEN play = yes",
    ]
    row = dict.fromkeys(tree.schema.names) | {"a": 3, "b": 1}
    assert tree.predict_proba(row)["yes"].tolist() == [0.5 * 1 + 0.5 * 0.75]
    assert Tree.from_json(VERSION_1.encode("utf-8-sig")).n_leaves == 6


def test_newer_version_raises_value_error():
    with pytest.raises(ValueError, match=r"format_version 2.*Upgrade dtviz"):
        Tree.from_json('{"format": "dtviz-tree", "format_version": 2, "new_field": []}')


def test_truncated_or_foreign_text_raises_value_error():
    texts = [VERSION_1[:length] for length in range(0, len(VERSION_1) - 1, 7)]
    texts += ["[]", "null", "tree.json", '{"a":' + "[" * 100_000, "\ud800", pickle.dumps([1])]
    for text in [*texts, VERSION_1.replace("dtviz-tree", "other")]:
        with pytest.raises(ValueError, match=DAMAGED):
            Tree.from_json(text)


DELETED = sentinel("DELETED")


def replace_value(path, value):
    """Return the version 1 document with the value at `path` replaced."""
    document = json.loads(VERSION_1)
    parent = reduce(getitem, path[:-1], document)
    if value is DELETED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return json.dumps(document)


def list_paths(value, path=()):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [p for key in keys for p in [(*path, key), *list_paths(value[key], (*path, key))]]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("nodes", 0, "row_count"), 9),
        (("nodes", 0, "impurity"), 0.4),
        (("nodes", 0, "stop"), "PURE"),
        (("nodes", 4, "value"), [0, 3]),
        (("nodes", 4, "weight"), 4),
        (("nodes", 4, "share"), 0.7),
        (("nodes", 4, "id"), 5),
        (("nodes", 4), DELETED),
        (("nodes", 2, "split", "children"), [2, 3]),  # a cycle
        (("nodes", 3, "split", "children"), [4, 5]),  # two parents
        (("nodes", 3, "split", "feature"), 0),
        (("nodes", 2, "split", "coefficients"), [0] * 6),
        (("nodes", 2, "split", "coefficients", 0), 1),  # of a categorical column
        (("nodes", 7, "split", "subsets"), [[0, 1], [1, 2]]),
        (("features", 3, "timezone"), "Asia"),
        (("features", 5, "frequency"), "fortnight"),
        (("target", "class_sizes"), [0, 0]),
        (("params", "criterion"), "squared_error"),
    ],
    ids=str,
)
def test_inconsistent_document_raises_value_error(path, value):
    with pytest.raises(ValueError, match=DAMAGED):
        Tree.from_json(replace_value(path, value))


@pytest.mark.parametrize(
    "value", [DELETED, None, -1, 0, 3, 2**31, 1e308, "x", [], {}], ids=range(10)
)
def test_any_mutation_raises_value_error_or_gives_usable_tree(value):
    for path in list_paths(json.loads(VERSION_1)):
        try:
            tree = Tree.from_json(replace_value(path, value))
        except ValueError as error:
            assert DAMAGED in str(error) or path == ("format_version",), path
            continue
        rows = [[None] * len(tree.schema.names)]
        assert tree.predict_proba(rows).sum(axis=1).tolist() == pytest.approx([1]), path
        assert len(repr(tree.rules()).splitlines()) == 6, path
        assert str(Tree.from_json(tree.to_json())) == str(tree), path
