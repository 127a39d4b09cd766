"""Every depth-3 tree that rpart built, node for node. Which side it calls left does not matter."""

import pytest

from dtviz import CARTClassifier, CARTRegressor
from dtviz.training import rank_splits
from tests.reference.datasets import COMPLETE, load_reference


@pytest.mark.parametrize("name", [*COMPLETE, "cpu"])
def test_cart_matches_rpart(reference, name):
    X, y, runs = load_reference(reference, name)
    rpart = runs["rpart_full"]
    tree = (CARTRegressor if name == "cpu" else CARTClassifier)(max_depth=3).fit(X, y).tree_
    nodes = {node["id"]: node for node in rpart["nodes"]}

    pending, leaf_by_row = [(tree.root, 1)], {}
    while pending:
        actual, id = pending.pop()
        check_node(actual, nodes[id])
        if actual.is_leaf:
            leaf_by_row |= dict.fromkeys(actual.samples.rows.tolist(), id)
            continue
        check_score(actual, nodes[id])
        left, right = order_children_as_rpart(actual, nodes[id])
        pending += [(left, 2 * id), (right, 2 * id + 1)]

    assert (tree.n_leaves, tree.n_nodes) == (rpart["leaves"], rpart["size"])
    assert [leaf_by_row[row] for row in range(len(X))] == rpart["leaf_id"]
    assert tree.predict(X).tolist() == pytest.approx(rpart["predicted"])


def check_node(actual, expected):
    assert actual.feature == expected.get("attribute")
    assert actual.n_rows == expected["n"]
    assert actual.prediction == pytest.approx(expected["prediction"])
    if "sse" in expected:
        assert actual.n_rows * actual.impurity == pytest.approx(expected["sse"])
    else:
        assert list(actual.counts.values()) == expected["counts"]


def check_score(actual, expected):
    ranking = rank_splits(actual.samples, actual.tree.params)
    unit = 1 / actual.impurity if "sse" in expected else actual.n_rows
    assert ranking.best.gain * unit == pytest.approx(expected["improve"])
    tied_features = [
        candidate.split.feature for candidate in ranking.candidates if candidate.is_best
    ]
    assert tied_features == expected["tied_attributes"]


def order_children_as_rpart(actual, expected):
    if "threshold" in expected:
        assert actual.threshold == pytest.approx(expected["threshold"], abs=1e-9)
        below, above = actual.children.values()
        return (below, above) if expected["left_is"] == "<" else (above, below)
    subsets = [tuple(expected[subset]) for subset in ("left_values", "right_values")]
    # rpart lists only the categories at the node, and sends the others to the heavier child.
    listed = {*subsets[0], *subsets[1]}
    children = {tuple(v for v in key if v in listed): c for key, c in actual.children.items()}
    assert set(children) == set(subsets)
    heavier = max(actual.children.values(), key=lambda child: child.weight)
    assert all(c == heavier for key, c in actual.children.items() if set(key) - listed)
    return [children[subset] for subset in subsets]
