"""Every J48 and Id3 tree that Weka built, node for node."""

import json

import numpy as np
import pytest

from dtviz import ID3Classifier, J48Classifier
from tests.reference.datasets import COMPLETE, NOMINAL, WITH_MISSING_VALUES, load_reference

PARAMS_BY_RUN = {
    "j48_unpruned": {"prune": False},
    "j48_pruned": {},
    "j48_no_raising": {"subtree_raising": False},
}


def test_every_recorded_tree_is_tested(reference):
    runs = {file.stem: json.loads(file.read_bytes()) for file in reference.glob("*.json")}
    tested = {"id3": NOMINAL, "rpart_full": [*COMPLETE, "cpu"]}
    for run, names in (
        tested | dict.fromkeys(PARAMS_BY_RUN, COMPLETE + WITH_MISSING_VALUES)
    ).items():
        assert {name for name in runs if run in runs[name]} == set(names)


@pytest.mark.parametrize("run", PARAMS_BY_RUN)
@pytest.mark.parametrize("name", COMPLETE + WITH_MISSING_VALUES)
def test_j48_matches_weka(reference, name, run):
    X, y, runs = load_reference(reference, name)
    weka, tree = runs[run], J48Classifier(**PARAMS_BY_RUN[run]).fit(X, y).tree_

    pending = [(tree.root, weka["tree"])]
    while pending:
        actual, expected = pending.pop()
        assert actual.feature == expected.get("attribute")
        assert actual.threshold == expected.get("threshold")
        assert actual.prediction == expected["prediction"]
        assert list(actual.counts.values()) == pytest.approx(expected["counts"], abs=1e-9)
        children = expected.get("children", [])
        assert list(actual.children) == [child["branch"] for child in children]
        pending += zip(actual.children.values(), children, strict=True)

    assert (tree.n_leaves, tree.n_nodes) == (weka["leaves"], weka["size"])
    assert tree.predict(X).tolist() == weka["predicted"]
    np.testing.assert_allclose(tree.predict_proba(X), weka["probabilities"], atol=1e-9, rtol=0)


@pytest.mark.parametrize("name", NOMINAL)
def test_id3_matches_weka(reference, name):
    X, y, runs = load_reference(reference, name)
    weka, tree = runs["id3"], ID3Classifier().fit(X, y).tree_

    def format_as_weka(node):
        suffix = f": {'null' if node.is_empty else node.prediction}" if node.is_leaf else ""
        return "|  " * (node.depth - 1) + node.condition + suffix

    assert [format_as_weka(node) for node in tree if node.id] == weka["text"].strip().splitlines()
    assert tree.predict(X).tolist() == weka["predicted"]
    np.testing.assert_allclose(tree.predict_proba(X), weka["probabilities"], atol=1e-9, rtol=0)
