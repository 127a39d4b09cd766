"""Exercise 10: regression trees."""

from collections.abc import Callable
from random import Random
from statistics import fmean
from typing import Any

import numpy as np

import dtviz

from ..answers import UNDEFINED_RESULT, AnyOf, best
from ..questions import EXACT_TOLERANCE, Calculation, Function, Rule, choice
from . import load_table
from .columns import Column, generate_numbers
from .information_gain import combine_unweighted
from .learner import score_thresholds

FLATS = load_table("flats")
AREA, RENT = FLATS["area"].tolist(), FLATS["rent"].tolist()

type LossFunction = Callable[[Column], Any]


def _compute_loss(y: Column) -> float:
    return float(dtviz.explain.squared_loss(y).value)


def _compute_absolute_loss(y: Column) -> float:
    return float(np.abs(np.subtract(y, np.mean(y))).mean())


def _split_targets(x: Column, y: Column, t: float) -> list[list[Any]]:
    return [[y[i] for i, value in enumerate(x) if (value <= t) == left] for left in (True, False)]


def _adapt_to_split(loss: LossFunction) -> Callable[[Column, Column, float], float]:
    return lambda x, y, t: sum(len(side) * loss(side) for side in _split_targets(x, y, t)) / len(y)


def _expect_stump(weighted: bool = True, select: Any = min) -> Callable[..., AnyOf]:
    def fit_stump(x: Column, y: Column) -> AnyOf:
        losses = {}
        for t, decrease in score_thresholds(x, y, "squared_error").items():
            sides = _split_targets(x, y, t)
            losses[t, *map(fmean, sides)] = -decrease if weighted else sum(map(np.var, sides))
        return best(losses, select)

    return fit_stump


_compute_split_loss = _adapt_to_split(_compute_loss)
LOSS = Rule(
    _compute_loss,
    sum_for_mean=lambda y: _compute_loss(y) * len(y),
    absolute_errors=_compute_absolute_loss,
    sample_variance=lambda y: (
        _compute_loss(y) * len(y) / (len(y) - 1) if len(y) > 1 else UNDEFINED_RESULT
    ),
    square_root_taken=lambda y: _compute_loss(y) ** 0.5,
)
SPLIT_LOSS = Rule(
    _compute_split_loss,
    unweighted_branches=lambda x, y, t: AnyOf(
        combine_unweighted(_compute_loss, [v <= t for v in x], y)
    ),
    parent_mean_kept=lambda x, y, t: _compute_loss(y),
    decrease_for_loss=lambda x, y, t: _compute_loss(y) - _compute_split_loss(x, y, t),
    sum_for_mean=lambda x, y, t: _compute_split_loss(x, y, t) * len(y),
    absolute_errors=_adapt_to_split(_compute_absolute_loss),
)
STUMP = Rule(
    _expect_stump(),
    unweighted_branches=_expect_stump(weighted=False),
    largest_loss=_expect_stump(select=max),
)


def _predict_mansion_rent() -> float:
    model = dtviz.CARTRegressor(max_depth=1).fit(FLATS[["area"]], RENT)
    return float(model.predict(FLATS[["area"]][:1].assign(area=300))[0])


def _generate_points(random: Random, size: int) -> tuple[list[int], list[int]]:
    while len(set(x := generate_numbers(random, size + 1))) < 2:
        pass
    return x, [random.randint(0, 20) for _ in x]


EXTRAPOLATION = Rule(
    _predict_mansion_rent,
    nearest_row_for_leaf=lambda: RENT[-1],
    parent_mean_kept=lambda: np.mean(RENT),
)

QUESTIONS = (
    Calculation("leaf_value", Rule(np.mean, median_for_mean=np.median), (RENT,)),
    Calculation("loss_root", LOSS, (RENT,)),
    Calculation("loss_split", SPLIT_LOSS, (AREA, RENT, 62.5)),
    Function("squared_loss", LOSS, lambda random, size: (generate_numbers(random, size),)),
    Function("fit_stump", STUMP, _generate_points, cases_per_size=6),
    Calculation("mansion", EXTRAPOLATION, tolerance=EXACT_TOLERANCE),
    choice(
        "typing_slip",
        "90498b4e",
        outlier_ignored="0a851869",
        outlier_shifts_all="7b11d159",
        trees_draw_slopes="7820c74d",
    ),
)
