"""Exercise 11: multivariate trees."""

import operator
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import linear_kernel

from dtviz.i18n import gettext_noop

from ..answers import AnyOf, parse_number
from ..questions import EXACT_TOLERANCE, Calculation, Function, Rule, choice, open_answer
from . import load_table
from .columns import Column

BERRIES = load_table("berries")
POINTS = BERRIES[["sugar", "acid"]].to_numpy()
IS_LEAVE_CLASS = (BERRIES["verdict"] == "leave").to_numpy()

type Point = tuple[int, ...]


def _create_router(
    compare: Any = operator.le, column_count: int | None = None
) -> Callable[..., list[bool]]:
    def route_points(points: Any, weights: Column, t: float) -> list[bool]:
        sums = linear_kernel([weights[:column_count]], np.array(points)[:, :column_count])[0]
        return list(compare(sums, t).tolist())

    return route_points


def _create_correct_counter(compare: Any) -> Callable[..., int]:
    return lambda *split: int((_create_router(compare)(POINTS, *split) == IS_LEAVE_CLASS).sum())


def _validate_line(line: Any) -> str:
    w_sugar, w_acid, t = (float(parse_number(number)) for number in line)  # type: ignore[arg-type]
    correct_count = _create_correct_counter(operator.le)((w_sugar, w_acid), t)
    if correct_count == len(POINTS):
        return ""
    if correct_count == 0:
        return "sides_swapped"
    return "line_misses" if w_sugar and w_acid else "line_parallel_to_axis"


def _compute_direction(points: list[Point], y: Column) -> list[float]:
    """Regress each feature on the 0/1 label: the slope is the difference of its class means."""
    return list(LinearRegression().fit(np.reshape(y, (-1, 1)), points).coef_.flat)


def _generate_points(random: Random, size: int, column_count: int) -> list[Point]:
    return [tuple(random.randint(-1, 4) for _ in range(column_count)) for _ in range(size)]


def _generate_points_and_split(random: Random, size: int) -> tuple[list[Point], Point, int]:
    weights, *points = _generate_points(random, size + 1, random.choice([2, 2, 3]))
    boundary = int(np.dot(weights, random.choice(points)))
    return points, weights, boundary + random.choice([-1, 0, 0, 1])


def _generate_labeled_points(random: Random, size: int) -> tuple[list[Point], list[int]]:
    y = [0, 1, *random.choices([0, 1], k=size - 1)]
    random.shuffle(y)
    return _generate_points(random, len(y), random.choice([2, 2, 3])), y


WEIGHTED_SUM = Rule(
    np.dot,
    weights_swapped=lambda w, x: np.dot(w[::-1], x),
    weight_sign_lost=lambda w, x: np.dot(np.abs(w), x),
)
CORRECT_COUNT = Rule(
    _create_correct_counter(operator.le),
    strict_threshold=_create_correct_counter(operator.lt),
    sides_swapped=_create_correct_counter(operator.gt),
)
GOES_LEFT = Rule(
    _create_router(),
    strict_threshold=_create_router(operator.lt),
    sides_swapped=_create_router(operator.gt),
    two_columns_only=_create_router(column_count=2),
)
DIRECTION = Rule(
    _compute_direction,
    direction_reversed=lambda points, y: [-w for w in _compute_direction(points, y)],
    sums_for_centroids=lambda points, y: list(np.where(y, 1, -1) @ points),
)
NEW_WEIGHT = Rule(operator.truediv, weight_not_rescaled=lambda w, factor: AnyOf((w, w * factor)))

QUESTIONS = (
    Calculation("weighted_sum", WEIGHTED_SUM, ((0.5, -1.5), POINTS[5])),
    Calculation("n_right", CORRECT_COUNT, ((1, -1), 3), EXACT_TOLERANCE),
    open_answer("line", _validate_line, gettext_noop("three numbers, `(w_sugar, w_acid, t)`")),
    Function("goes_left", GOES_LEFT, _generate_points_and_split),
    Function("direction", DIRECTION, _generate_labeled_points),
    Calculation("new_weight", NEW_WEIGHT, (-1.5, 10)),
    choice(
        "checkerboard",
        "4d2784fb",
        one_line_solves_all="ea9c7d6a",
        oblique_never_helps_deeper="b7de78ca",
        oblique_can_curve="f729eacd",
    ),
)
