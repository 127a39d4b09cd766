"""Exercise 8: overfitting and pruning."""

import operator
from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any

from sklearn.metrics import accuracy_score

import dtviz
from dtviz.i18n import gettext_noop

from ..answers import AnyOf, ValidatedAnswer, is_match
from ..questions import EXACT_TOLERANCE, Calculation, Function, Rule, choice, such_that
from . import load_table
from .columns import Column, find_majorities, generate_labels

TRAIN, VALID = (
    (table.iloc[:, :-1], table["sails"])
    for table in map(load_table, ("ferries_train", "ferries_valid"))
)

type Scores = dict[int, dict[str, float]]


@cache
def _fit_tree() -> Any:
    return dtviz.ID3Classifier().fit(*TRAIN).tree_


def _count_pruned_leaves(should_prune: Callable[[float, float], bool]) -> int:
    """Collapse each child of the root for which `should_prune(pruned_accuracy, accuracy)`."""
    tree, accuracy = _fit_tree(), _fit_tree().score(*VALID)
    child_ids = [child.id for child in tree.root.children.values()]
    pruned_ids = [i for i in child_ids if should_prune(tree.collapse(i).score(*VALID), accuracy)]
    return int(tree.collapse(pruned_ids).n_leaves)


def _expect_pruning_decision(
    is_better: Callable[[float, float], bool], label_from_valid: bool = False
) -> Any:
    def decide_pruning(train: Column, valid: Column, predictions: Column) -> AnyOf:
        labels = find_majorities(valid if label_from_valid else train).options
        leaf_accuracies = (accuracy_score(valid, [label] * len(valid)) for label in labels)
        subtree_accuracy = accuracy_score(valid, predictions)
        return AnyOf(is_better(accuracy, subtree_accuracy) for accuracy in leaf_accuracies)

    return decide_pruning


def _generate_node_labels(random: Random, size: int) -> tuple[list[str], ...]:
    train, valid, predictions = (generate_labels(random, size) for _ in range(3))
    train.append(random.choice(find_majorities(train).options))  # Breaks a tie for the majority.
    return train, valid, predictions


def _expect_tuned_depth(
    tune_on: str, report_on: str = "test", depth_preference: int = -1
) -> Callable[..., ValidatedAnswer]:
    def is_valid(scores: Scores, result: Any) -> bool:
        depth, accuracy = result
        ranks = {other: (scores[other][tune_on], depth_preference * other) for other in scores}
        is_best = ranks[depth] == max(ranks.values())
        return is_best and is_match(accuracy, scores[depth][report_on], EXACT_TOLERANCE)

    return such_that(is_valid, gettext_noop("a pair, `(depth, accuracy)`"))


def _generate_scores(random: Random, size: int) -> tuple[Scores]:
    def generate_accuracies(depth: int) -> dict[str, float]:
        valid, test = random.randint(12, 16) / 20, random.randint(60, 80) / 100
        return {"train": (80 + 3 * depth) / 100, "valid": valid, "test": test}

    return ({depth: generate_accuracies(depth) for depth in range(1, size + 1)},)


TREE_ACCURACY = Rule(
    lambda: _fit_tree().score(*VALID),
    scored_on_training=lambda: _fit_tree().score(*TRAIN),
    error_for_accuracy=lambda: 1 - _fit_tree().score(*VALID),
)
LEAF_ACCURACY = Rule(
    lambda: _fit_tree().cut(0).score(*VALID),
    label_from_validation=lambda: 1 - dtviz.error_rate(VALID[1]),
    scored_on_training=lambda: _fit_tree().cut(0).score(*TRAIN),
)
PRE_PRUNED_LEAF_COUNT = Rule(
    lambda: dtviz.pre_prune(dtviz.ID3Classifier(), *TRAIN, *VALID).tree.n_leaves,
    splits_on_a_tie=lambda: _count_pruned_leaves(operator.gt),
    pruned_by_training=lambda: _fit_tree().n_leaves,
)
POST_PRUNED_LEAF_COUNT = Rule(
    lambda: dtviz.post_prune(_fit_tree(), *VALID).tree.n_leaves,
    prunes_on_a_tie=lambda: _count_pruned_leaves(operator.ge),
    pruned_by_training=lambda: _fit_tree().n_leaves,
)
SHOULD_PRUNE = Rule(
    _expect_pruning_decision(operator.gt),
    prunes_on_a_tie=_expect_pruning_decision(operator.ge),
    label_from_validation=_expect_pruning_decision(operator.gt, label_from_valid=True),
    pruning_reversed=_expect_pruning_decision(operator.lt),
)
CHOOSE_DEPTH = Rule(
    _expect_tuned_depth("valid"),
    tuned_on_test=_expect_tuned_depth("test"),
    tuned_on_training=_expect_tuned_depth("train"),
    reports_validation=_expect_tuned_depth("valid", report_on="valid"),
    tie_to_larger_tree=_expect_tuned_depth("valid", depth_preference=1),
)

QUESTIONS = (
    Calculation("accuracy_full", TREE_ACCURACY),
    Calculation("accuracy_leaf", LEAF_ACCURACY),
    Calculation("leaves_pre", PRE_PRUNED_LEAF_COUNT, tolerance=EXACT_TOLERANCE),
    Calculation("leaves_post", POST_PRUNED_LEAF_COUNT, tolerance=EXACT_TOLERANCE),
    Function("should_prune", SHOULD_PRUNE, _generate_node_labels, cases_per_size=6),
    Function("choose_depth", CHOOSE_DEPTH, _generate_scores, sizes=range(1, 7)),
    choice(
        "two_switches",
        "ff661120",
        pre_and_post_swapped="874d4d39",
        pre_and_post_alike="134f7f2a",
        pre_pruning_looks_ahead="5291e7ef",
    ),
)
