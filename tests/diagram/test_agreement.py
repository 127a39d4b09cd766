"""On random datasets, the picture agrees with the rules and with `predict`."""

from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from tests.diagram.svg_parser import ParsedDiagram
from tests.helpers import CLASSIFIERS, generate_xy

estimator_types = st.sampled_from([*CLASSIFIERS, dtviz.J48Classifier, dtviz.ObliqueClassifier])
styles = st.sampled_from(["charts", "compact", "small"])


def matches_label(label, value):
    """Return whether `value` takes the edge that has `label`."""
    if label[0] in "≤>":
        return (value <= float(label[2:])) == (label[0] == "≤")
    return value in label.split(", ")


def evaluate_title(node, row):
    """Evaluate a node's title, a column name or a sum of terms, on `row`."""
    terms = [line.text for line in node.find_all("text", "title")]
    if len(terms) == 1 and terms[0] in row:
        return row[terms[0]]
    return eval(" ".join(terms).replace("×", "*").replace("−", "-"), dict(row))


def find_leaf(diagram, tree, row):
    """Return the id of the leaf that the displayed titles and labels lead `row` to."""
    id = 0
    while "leaf" not in diagram.nodes[id].states:
        children, value = tree.node(id).children.values(), evaluate_title(diagram.nodes[id], row)
        (id,) = (
            child.id for child in children if matches_label(diagram.edges[child.id].label, value)
        )
    return id


@given(generate_xy(missing_rates=(0,), class_counts=(0, 2, 3, 5)), estimator_types)
def test_displayed_labels_route_rows_like_rules_and_predict(table, estimator_type):
    X, y = table
    is_numeric = y.dtype == float
    model = (dtviz.CARTRegressor if is_numeric else estimator_type)().fit(X, y)
    diagram = ParsedDiagram(dtviz.draw(model, folded=[], style="charts"))
    rules = [(rule, rule.matches(X)) for rule in model.tree_.rules()]
    for index, (row, predicted) in enumerate(
        zip(X.to_dict("records"), model.predict(X), strict=True)
    ):
        leaf = find_leaf(diagram, model.tree_, row)
        assert [rule.leaf.id for rule, matches in rules if matches[index]] == [leaf]
        assert float(diagram.nodes[leaf].title) == pytest.approx(predicted, rel=1e-3)


@given(generate_xy(missing_rates=(0, 0.3)), estimator_types, styles, st.data())
def test_highlighted_path_matches_decision_path_and_explanation(table, estimator_type, style, data):
    X, y = table
    model = estimator_type().fit(X, y)
    row = X.iloc[[data.draw(st.integers(0, len(X) - 1))]]
    picture = dtviz.draw(model, row=row, folded=[], style=style)
    diagram, (predicted,) = ParsedDiagram(picture), model.predict(row)
    assert diagram.find_ids("lit") == set(model.decision_path(row).indices)
    assert diagram.find_ids("dim") == set(diagram.nodes) - diagram.find_ids("lit")
    assert f"For this row the tree predicts {predicted} (" in picture.description
    solution = dtviz.explain.prediction(model, row)
    assert solution.value == predicted
    if not row.isna().any(axis=None):
        for id in diagram.find_ids("lit") - {0}:
            assert all(word in solution.text for word in diagram.edges[id].label.split(", "))


@given(generate_xy(missing_rates=(0,)), estimator_types)
def test_leaf_counts_match_apply(table, estimator_type):
    X, y = table
    model = estimator_type().fit(X, y)
    diagram = ParsedDiagram(dtviz.draw(model, folded=[]))
    for leaf, classes in y.groupby(pd.Series(model.apply(X))):
        assert diagram.nodes[leaf].counts == {
            str(c): str(n) for c, n in classes.value_counts().items()
        }


@given(generate_xy(row_range=(1, 120), class_counts=(0, 2, 5)), estimator_types, styles)
def test_boxes_do_not_overlap_and_keep_branch_order(table, estimator_type, style):
    X, y = table
    tree = (dtviz.CARTRegressor if y.dtype == float else estimator_type)().fit(X, y).tree_
    picture = dtviz.draw(tree, style=style)
    boxes = picture.boxes
    for (x, y, w, h), (u, v, m, n) in combinations(boxes.values(), 2):
        assert x + w < u or u + m < x or y + h < v or v + n < y
    for x, y, w, h in boxes.values():
        assert 0 < x < x + w < picture.width and 0 < y < y + h < picture.height
    for level in tree.levels:
        lefts = [boxes[id][0] for id in level if id in boxes]
        assert lefts == sorted(lefts)
