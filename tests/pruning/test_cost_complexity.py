"""Pruning paths, compared with brute force and with refitting."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from tests import brute_force
from tests.helpers import classifiers, generate_xy, list_structure, load_xy, split_in_half


def choose_estimator_class(y, classifier):
    return dtviz.CARTRegressor if y.dtype == float else classifier


any_task_xy = generate_xy(row_range=(8, 50), class_counts=(0, 2, 3))


@given(generate_xy(row_range=(2, 16), class_counts=(0, 2, 3)), classifiers, st.floats(1e-4, 0.6))
def test_prune_at_returns_smallest_optimal_subtree(xy, classifier, alpha):
    tree = choose_estimator_class(xy[1], classifier)(max_depth=4).fit(*xy).tree_
    subtree_costs = brute_force.list_subtree_costs(tree.root)
    for a in [alpha, *dtviz.cost_complexity_path(tree).alpha[1:]]:
        min_cost = min(cost + a * n for cost, n in subtree_costs)
        pruned = dtviz.prune_at(tree, a)
        cost = sum(leaf.weight * leaf.impurity for leaf in pruned.leaves) / tree.root.weight
        assert cost + a * pruned.n_leaves == pytest.approx(min_cost)
        assert pruned.n_leaves == min(
            n for cost, n in subtree_costs if cost + a * n < min_cost + 1e-11
        )


@given(any_task_xy, classifiers)
def test_cost_complexity_path_equals_refits(xy, classifier):
    estimator_class, (train, valid) = choose_estimator_class(xy[1], classifier), split_in_half(xy)
    path = dtviz.cost_complexity_path(estimator_class().fit(*train), *valid)
    assert (np.diff(path.n_leaves) < 0).all()
    assert path.n_leaves.iloc[-1] == 1
    for row in path.itertuples():
        model = estimator_class(ccp_alpha=row.alpha).fit(*train)
        assert row.n_leaves == model.get_n_leaves()
        assert row.train_score == pytest.approx(model.score(*train), abs=1e-9)
        assert row.valid_score == pytest.approx(model.score(*valid), abs=1e-9)


@given(any_task_xy, classifiers)
def test_depth_path_equals_refits(xy, classifier):
    estimator_class, (train, valid) = choose_estimator_class(xy[1], classifier), split_in_half(xy)
    for row in dtviz.depth_path(estimator_class().fit(*train), *valid).itertuples():
        model = estimator_class(max_depth=row.depth).fit(*train)
        assert row.n_leaves == model.get_n_leaves()
        assert row.valid_score == pytest.approx(model.score(*valid), abs=1e-9)


def test_path_matches_hand_calculation():
    # Root 4:2, Gini 4/9. Its right child 1:2 costs 3/6 × 4/9 = 2/9, and both splits save 2/9.
    model = dtviz.CARTClassifier().fit({"x": [1, 2, 3, 4, 5, 6]}, list("aaabba"))
    path = dtviz.cost_complexity_path(model)
    assert path.n_leaves.tolist() == [3, 1]
    assert path.alpha.tolist() == pytest.approx([0, 2 / 9])
    assert path.impurity.tolist() == pytest.approx([0, 4 / 9])
    assert path.train_score.tolist() == pytest.approx([1, 4 / 6])
    assert path.valid_score.isna().all()


def test_prune_at_keeps_node_ids_and_original_tree():
    tree = dtviz.CARTClassifier().fit(*load_xy("iris")).tree_
    before, pruned = list_structure(tree), dtviz.prune_at(tree, 0.02)
    assert 1 < pruned.n_leaves < tree.n_leaves
    assert all(node.counts == tree.node(node.id).counts for node in pruned)
    assert list_structure(tree) == before
