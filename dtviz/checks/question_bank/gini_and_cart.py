"""Exercise 5: Gini impurity and CART."""

from collections.abc import Callable
from itertools import permutations
from random import Random
from typing import Any

import dtviz
from dtviz.i18n import gettext_noop

from ..answers import TIE_TOLERANCE, AnyOf, best
from ..questions import EXACT_TOLERANCE, Calculation, Function, Rule, choice, open_answer
from . import load_table
from .columns import Column, expand_counts, generate_values_and_labels
from .information_gain import combine_unweighted, compute_entropy_after
from .learner import score_subsets

PARCELS = load_table("parcels")
CARRIER, DAMAGED = PARCELS["carrier"], PARCELS["damaged"]
BALANCED_LABELS = [("yes", *rest) for rest in sorted(set(permutations(("yes", "no", "no"))))]

GINI = Rule(
    dtviz.gini,
    gini_without_two=lambda y: dtviz.gini(y) / 2,
    gini_without_one_minus=lambda y: 1 - dtviz.gini(y),
    gini_without_replacement=lambda y: dtviz.gini(y) * len(y) / (len(y) - 1),
    entropy_for_gini=dtviz.entropy,
    error_for_gini=dtviz.error_rate,
)
GINI_INDEX = Rule(
    dtviz.gini_index,
    unweighted_branches=lambda x, y: AnyOf(combine_unweighted(dtviz.gini, x, y)),
    decrease_for_index=lambda x, y: dtviz.gini(y) - dtviz.gini_index(x, y),
    gini_without_two=lambda x, y: dtviz.gini_index(x, y) / 2,
    gini_without_one_minus=lambda x, y: 1 - dtviz.gini_index(x, y),
    entropy_for_gini=compute_entropy_after,
)


def _adapt_to_subset(metric: Callable[[Column, Column], Any]) -> Callable[..., Any]:
    return lambda x, y, group: metric([value in group for value in x], y)


SUBSET_GINI_INDEX = GINI_INDEX.apply_adapter(
    _adapt_to_subset, multiway_for_binary=lambda x, y, group: dtviz.gini_index(x, y)
)


def _find_best_group(x: Column, y: Column, select: Any = min, one_vs_rest: bool = False) -> AnyOf:
    """Accept either group of each best split."""
    scores = {
        frozenset(group): gini_index
        for groups, gini_index in score_subsets(x, y).items()
        for group in groups
        if not one_vs_rest or 1 in map(len, groups)
    }
    return best(scores, select)


BEST_GROUP = Rule(
    _find_best_group,
    largest_gini=lambda x, y: _find_best_group(x, y, select=max),
    one_against_rest=lambda x, y: _find_best_group(x, y, one_vs_rest=True),
)
SPLIT_COUNT = Rule(
    lambda n: (2**n - 2) // 2,
    mirror_splits_counted=lambda n: 2**n - 2,
    empty_side_counted=lambda n: AnyOf((2**n, 2**n - 1, 2 ** (n - 1))),
    one_against_rest=lambda n: n,
)


def _generate_splittable_column(random: Random, size: int) -> tuple[list[str], list[str]]:
    while True:
        x, y = generate_values_and_labels(random, size + 1)
        if len(set(x)) > 1:
            return x, y


def _generate_subset_case(random: Random, size: int) -> tuple[list[str], list[str], set[str]]:
    x, y = _generate_splittable_column(random, size)
    values = sorted(set(x))
    return x, y, set(random.sample(values, random.randint(1, len(values) - 1)))


def _validate_split(branches: Any) -> str:
    (a, b), (c, d) = branches
    if any(count % 1 for count in (a, b, c, d)):
        raise ValueError
    if min(a, b, c, d) < 0 or (a + c, b + d) != (12, 4) or not (a + b and c + d):
        return "not_a_split"
    left, right = (expand_counts(map(int, branch)) for branch in ((a, b), (c, d)))
    x, y = expand_counts([len(left), len(right)]), left + right
    if dtviz.gini(y) - dtviz.gini_index(x, y) <= TIE_TOLERANCE:
        return "gini_unchanged"
    errors = sum(len(side) * dtviz.error_rate(side) for side in (left, right))
    return "error_changed" if errors < len(y) * dtviz.error_rate(y) - TIE_TOLERANCE else ""


QUESTIONS = (
    Calculation("gini_parcels", GINI, (DAMAGED,)),
    Calculation("index_carrier", GINI_INDEX, (CARRIER, DAMAGED)),
    Calculation("n_splits", SPLIT_COUNT, (5,), EXACT_TOLERANCE),
    Calculation("carrier_group", BEST_GROUP, (CARRIER, DAMAGED), names=tuple(sorted(set(CARRIER)))),
    Function("gini_index", SUBSET_GINI_INDEX, _generate_subset_case),
    Function(
        "best_group",
        BEST_GROUP,
        _generate_splittable_column,
        may_use=("gini", "gini_index"),
        sizes=range(1, 8),  # Small enough for a search that keeps duplicate values.
        corners=[(["red", "blue", "green", "grey"], list(labels)) for labels in BALANCED_LABELS],
    ),
    open_answer(
        "stalls", _validate_split, gettext_noop("two pairs of whole numbers, `[(a, b), (c, d)]`")
    ),
    choice(
        "criteria",
        "11d1db5a",
        criteria_swapped="4abaf89e",
        largest_gini="d1c835b2",
        ratio_without_filter="9829e931",
    ),
)
