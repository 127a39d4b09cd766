"""Exercise 13: the limits of trees, and ensembles."""

import math
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

from dtviz.i18n import gettext_noop

from ..questions import Calculation, Function, Rule, choice, such_that
from .columns import Column, find_majorities, generate_labels
from .regression_trees import RENT

LABELS_FORM = gettext_noop("a list with one label for each row")
STUMP_PACKAGES = ("dtviz.estimators", "sklearn.base", "sklearn.tree", "sklearn.utils")


def _sum_binomial(success_counts: Column, n: int, p: float) -> float:
    return sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in success_counts)


def _predict_boosted(
    x: Column, y: Column, rounds: int, rate: float, **overrides: Any
) -> list[float]:
    params = {"n_estimators": rounds, "learning_rate": rate, "max_depth": 1, **overrides}
    X = np.reshape(x, (-1, 1))
    return list(GradientBoostingRegressor(**params).fit(X, y).predict(X).tolist())


def _repeat_first_stump(from_mean: bool) -> Callable[..., list[float]]:
    def predict_targets(x: Column, y: Column, rounds: int, rate: float) -> list[float]:
        stump = np.array(_predict_boosted(x, y, 1, 1.0)) - from_mean * np.mean(y)
        return list(np.mean(y) + rounds * rate * stump)

    return predict_targets


def _is_complement(n: int, drawn: Column, actual: Column) -> bool:
    """Return whether `actual` and `drawn` partition the row indices 0 to `n` - 1."""
    return sorted([*actual, *set(drawn)]) == list(range(n))


def _are_majorities(votes_by_row: Column, actual: Column) -> bool:
    pairs = zip(actual, votes_by_row, strict=True)
    return all(label in find_majorities(votes).options for label, votes in pairs)


def _generate_bootstrap(random: Random, size: int) -> tuple[int, list[int]]:
    return size, random.choices(range(size), k=size)


def _generate_votes(random: Random, size: int) -> tuple[list[list[str]]]:
    row_count = random.randint(1, min(size, 4))
    return ([generate_labels(random, row_count) for _ in range(size)],)


def _generate_boosting_case(random: Random, size: int) -> tuple[list[int], list[float], int, float]:
    """Generate targets with three decimals, so that thresholds almost never tie."""
    y = [round(random.uniform(0, 10), 3) for _ in range(size)]
    return random.sample(range(2 * size), size), y, random.randint(1, 3), random.choice([0.3, 0.5])


OUT_OF_BAG_PROBABILITY = Rule(
    lambda n: _sum_binomial([0], n, 1 / n),
    one_draw_only=lambda n: 1 - 1 / n,
    in_bag_for_out=lambda n: 1 - _sum_binomial([0], n, 1 / n),
    limit_for_small_n=lambda n: 1 / math.e,
)
MAJORITY_PROBABILITY = Rule(
    lambda p: _sum_binomial([2, 3], 3, p),
    unanimous_only=lambda p: _sum_binomial([3], 3, p),
    unanimous_left_out=lambda p: _sum_binomial([2], 3, p),
    voting_changes_nothing=lambda p: p,
)
BOOSTING_STEP = Rule(
    lambda start, leaf, rate: start + rate * (leaf - start),
    rate_forgotten=lambda start, leaf, rate: leaf,
    targets_for_residuals=lambda start, leaf, rate: start + rate * leaf,
    residual_reversed=lambda start, leaf, rate: start + rate * (start - leaf),
)
OUT_OF_BAG = Rule(
    such_that(_is_complement, gettext_noop("a list of row indices")),
    in_bag_for_out=lambda n, drawn: set(drawn),
)
VOTE = Rule(
    such_that(
        lambda trees, actual: _are_majorities(np.transpose(trees).tolist(), actual), LABELS_FORM
    ),
    vote_within_a_tree=such_that(_are_majorities, LABELS_FORM),
)
BOOST = Rule(
    _predict_boosted,
    rate_forgotten=lambda *case: _predict_boosted(*case, learning_rate=1.0),
    starts_from_zero=lambda *case: _predict_boosted(*case, init="zero"),
    targets_for_residuals=_repeat_first_stump(from_mean=False),
    residuals_not_updated=_repeat_first_stump(from_mean=True),
)

QUESTIONS = (
    Calculation("p_left_out", OUT_OF_BAG_PROBABILITY, (8,)),
    Calculation("p_majority", MAJORITY_PROBABILITY, (0.7,)),
    Calculation("after_one_round", BOOSTING_STEP, (np.mean(RENT), np.mean(RENT[4:]), 0.25)),
    Function("out_of_bag", OUT_OF_BAG, _generate_bootstrap),
    Function("vote", VOTE, _generate_votes, sizes=range(1, 10)),
    Function(
        "boost",
        BOOST,
        _generate_boosting_case,
        may_use=STUMP_PACKAGES,
        sizes=(2, 3, 5, 8, 12),
        cases_per_size=4,
    ),
    choice(
        "no_better",
        "9b45b6df",
        more_copies_help="8bdd0160",
        forests_need_pruning="030db930",
        voting_changes_nothing="704a9622",
    ),
)
