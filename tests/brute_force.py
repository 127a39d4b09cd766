"""A brute-force reference implementation in plain Python, which shares no code with dtviz.

A row is a (feature value, target, weight) tuple.
"""

import math
from collections import Counter
from itertools import combinations

import pandas as pd


def sum_weights(rows):
    return sum(weight for _, _, weight in rows)


def compute_impurity(rows, criterion, classes=()):
    """`criterion` is a name, or a function of the proportions of `classes`."""
    total = sum_weights(rows)
    if criterion == "squared_error":
        mean = sum(y * weight for _, y, weight in rows) / total
        return sum((y - mean) ** 2 * weight for _, y, weight in rows) / total
    proportions = Counter()
    for _, y, weight in rows:
        proportions[y] += weight / total
    if callable(criterion):
        return criterion([proportions[label] for label in classes])
    if criterion == "gini":
        return 1 - sum(p * p for p in proportions.values())
    if criterion == "error":
        return 1 - max(proportions.values())
    return -sum(p * math.log2(p) for p in proportions.values())


def list_partitions(values, branching):
    """Return every partition of a feature's sorted distinct values that a split can make."""
    if not isinstance(values[0], str):
        return [[set(values[:index]), set(values[index:])] for index in range(1, len(values))]
    if branching == "multiway":
        return [[{value} for value in values]]
    subsets = [set(c) for size in range(1, len(values)) for c in combinations(values[1:], size)]
    return [[set(values) - subset, subset] for subset in subsets]


def find_best_gain(rows, criterion, branching, min_branch_weight=0, classes=()):
    """Return the highest gain of any split on one feature, or None if it has no valid split."""
    known_rows = [row for row in rows if not pd.isna(row[0])]
    values = sorted({x for x, _, _ in known_rows})
    if len(values) < 2:
        return None
    known_weight = sum_weights(known_rows)
    rho = known_weight / sum_weights(rows)
    before = compute_impurity(known_rows, criterion, classes)
    gains = []
    for partition in list_partitions(values, branching):
        branches = [[row for row in known_rows if row[0] in subset] for subset in partition]
        if all(sum_weights(branch) / rho >= min_branch_weight - 1e-9 for branch in branches):
            after = sum(
                sum_weights(branch) / known_weight * compute_impurity(branch, criterion, classes)
                for branch in branches
            )
            gains.append(rho * (before - after))
    return max(gains, default=None)


def list_subtree_costs(node):
    """Return (cost, leaf count) of every pruned subtree that is rooted at `node`."""
    as_leaf = [(node.weight / node.tree.root.weight * node.impurity, 1)]
    if node.is_leaf:
        return as_leaf
    combined = [(0, 0)]
    for child in node.children.values():
        combined = [
            (cost + child_cost, leaf_count + child_leaf_count)
            for cost, leaf_count in combined
            for child_cost, child_leaf_count in list_subtree_costs(child)
        ]
    return as_leaf + combined


def predict_probabilities(node, row):
    """Route `row` down from `node`. Where no branch matches, average the children by weight."""
    if node.is_leaf:
        return pd.Series(node.probabilities or {"mean": node.prediction})
    x = row[node.feature]
    for key, child in node.children.items():
        if node.threshold is not None:
            is_match = x <= node.threshold if key == "<=" else x > node.threshold
        else:
            is_match = x in key if isinstance(key, tuple) else x == key
        if is_match:
            return predict_probabilities(child, row)
    return sum(
        child.weight / node.weight * predict_probabilities(child, row)
        for child in node.children.values()
    )
