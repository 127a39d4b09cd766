"""Exercise 6: continuous features."""

from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

import dtviz

from ..answers import AnswerForm, AnyOf, ValidatedAnswer, best
from ..questions import EXACT_TOLERANCE, Calculation, Function, Rule, choice, such_that
from . import load_table
from .columns import Column, generate_labels, generate_numbers, group_labels
from .information_gain import GAIN
from .learner import score_thresholds

LOAVES = load_table("loaves")
MINUTES, LOAF = LOAVES["minutes"].tolist(), LOAVES["loaf"].tolist()
ZERO_GAIN_CASE = [1, 1, 2, 2], ["yes", "no", "yes", "no"]


def _average_pairs(x: Column) -> list[float]:
    return list(np.convolve(x, [0.5, 0.5])[1:-1])


def _compute_midpoints(x: Column) -> list[float]:
    return _average_pairs(sorted(set(x)))


MIDPOINTS = Rule(
    _compute_midpoints,
    values_as_thresholds=lambda x: AnyOf((sorted(set(x)), sorted(set(x))[:-1])),
    duplicates_kept=lambda x: AnyOf(
        (_average_pairs(sorted(x)), sorted(set(_average_pairs(sorted(x)))))
    ),
    not_sorted=lambda x: AnyOf((_average_pairs(x), _average_pairs(list(dict.fromkeys(x))))),
    floor_division=lambda x: [t // 1 for t in _compute_midpoints(x)],
)


def _find_boundary_midpoints(x: Column, y: Column) -> list[float]:
    """Read the class boundaries from a full tree, which never splits a run of one class."""
    tree = dtviz.ID3Classifier().fit(np.c_[x], y).tree_
    return sorted(node.threshold for node in tree if not node.is_leaf)


def _omits_mixed_boundaries(x: Column, y: Column, actual: Column) -> bool:
    """Return whether `actual` omits only midpoints next to a value that has several classes."""
    groups = zip(dict.fromkeys(x), group_labels(x, y), strict=True)
    mixed = {value for value, labels in groups if len(set(labels)) > 1}
    optional = {sum(pair) / 2 for pair in pairwise(sorted(set(x))) if mixed & set(pair)}
    actual, boundaries = list(actual), _find_boundary_midpoints(x, y)
    return actual == [t for t in boundaries if t in actual or t not in optional]


def _expect_subset_of(get_superset: Callable[..., Column]) -> Callable[..., ValidatedAnswer]:
    return such_that(lambda x, y, actual: set(actual) <= set(get_superset(x, y)), AnswerForm.LIST)


BOUNDARY_MIDPOINTS = Rule(
    _find_boundary_midpoints,
    every_midpoint_kept=lambda x, y: _compute_midpoints(x),
    mixed_value_overlooked=such_that(_omits_mixed_boundaries, AnswerForm.LIST),
    floor_division=lambda x, y: [t // 1 for t in _find_boundary_midpoints(x, y)],
    values_as_thresholds=_expect_subset_of(lambda x, y: x),
    not_sorted=_expect_subset_of(
        lambda x, y: _average_pairs(x) + _average_pairs(list(dict.fromkeys(x)))
    ),
    duplicates_kept=_expect_subset_of(lambda x, y: [*x, *_find_boundary_midpoints(x, y)]),
)


def _adapt_to_threshold(metric: Callable[[Column, Column], Any]) -> Callable[..., Any]:
    return lambda x, y, t: metric([value <= t for value in x], y)


THRESHOLD_GAIN = Rule(
    lambda x, y, t: dtviz.gain(x, y, threshold=t),
    branch_per_number=lambda x, y, t: dtviz.gain(x, y),
    **{mistake: _adapt_to_threshold(compute) for mistake, compute in GAIN.mistakes.items()},
)


def _find_best_threshold(x: Column, y: Column, use_lower_value: bool = False) -> Any:
    """With one class, accept None as well as every threshold, since all have a gain of 0."""
    gains = score_thresholds(x, y)
    if use_lower_value:
        gains = dict(zip(sorted(set(x)), gains.values(), strict=False))
    if not gains:
        return None
    return best(gains) if len(set(y)) > 1 else AnyOf((None, *gains))


def _find_worst_threshold(x: Column, y: Column) -> AnyOf:
    """Accept the smallest gain among all midpoints, or among the boundary midpoints."""
    worst = [
        best({t: dtviz.gain(x, y, threshold=t) for t in thresholds}, min) if thresholds else None
        for thresholds in (_compute_midpoints(x), _find_boundary_midpoints(x, y))
    ]
    return AnyOf(worst)


def _find_best_positive_threshold(x: Column, y: Column) -> Any:
    """Accept either result if every gain is 0, since rounding error can make one positive."""
    expected = _find_best_threshold(x, y)
    return expected if any(score_thresholds(x, y).values()) else AnyOf((None, expected))


BEST_THRESHOLD = Rule(
    _find_best_threshold,
    smallest_gain=_find_worst_threshold,
    values_as_thresholds=lambda x, y: _find_best_threshold(x, y, use_lower_value=True),
    zero_gain_skipped=_find_best_positive_threshold,
)


def _fit_tree(max_depth: int | None = None) -> Any:
    return dtviz.ID3Classifier(max_depth=max_depth).fit(LOAVES[["minutes"]], LOAF).tree_


def _predict_near_thresholds(offset: float) -> list[str]:
    rows = LOAVES[["minutes"]][:2].assign(minutes=[50 + offset, 87.5 + offset])
    return list(_fit_tree().predict(rows))


def _generate_numbers_and_labels(random: Random, size: int) -> tuple[list[int], list[str]]:
    return generate_numbers(random, size), generate_labels(random, size)


LEAF_COUNT = Rule(
    lambda: _fit_tree().n_leaves,
    number_used_once=lambda: _fit_tree(max_depth=1).n_leaves,
    branch_per_number=lambda: len(set(MINUTES)),
)
THRESHOLD_PREDICTIONS = Rule(
    lambda: _predict_near_thresholds(0), strict_threshold=lambda: _predict_near_thresholds(1)
)

QUESTIONS = (
    Calculation("thresholds", MIDPOINTS, (MINUTES,), EXACT_TOLERANCE),
    Calculation("gain_late_cut", THRESHOLD_GAIN, (MINUTES, LOAF, 87.5)),
    Calculation("n_leaves", LEAF_COUNT, tolerance=EXACT_TOLERANCE),
    Calculation("on_the_line", THRESHOLD_PREDICTIONS, names=("good", "flat")),
    Function(
        "midpoints",
        BOUNDARY_MIDPOINTS,
        _generate_numbers_and_labels,
        cases_per_size=6,
        corners=[ZERO_GAIN_CASE],
    ),
    Function(
        "best_threshold",
        BEST_THRESHOLD,
        _generate_numbers_and_labels,
        may_use=("entropy", "gain"),
        cases_per_size=6,
        corners=[ZERO_GAIN_CASE],
    ),
    choice(
        "after_log",
        "aecc57b2",
        midpoints_survive="932ed31a",
        scale_changes_gain="05964dc6",
        trees_need_scaling="33701c3d",
    ),
)
