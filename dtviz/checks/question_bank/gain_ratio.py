"""Exercise 4: gain ratio and C4.5."""

import math
import operator
from collections.abc import Callable
from random import Random
from statistics import fmean
from typing import Any

import dtviz
from dtviz.i18n import gettext_noop

from ..answers import UNDEFINED_RESULT, AnyOf, ValidatedAnswer, best
from ..questions import MANUAL_TOLERANCE, Calculation, Function, Rule, choice, such_that
from . import load_table
from .columns import Column, generate_values_and_labels
from .entropy import create_log_mistakes
from .information_gain import compute_unweighted_gain

SEEDLINGS = load_table("seedlings")
X, THRIVED = SEEDLINGS.iloc[:, :-1], SEEDLINGS["thrived"]

type Scores = dict[str, float]


def _divide_or_zero(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0


def _compute_iv(x: Column, y: Column) -> float:
    return dtviz.intrinsic_value(x)


INTRINSIC_VALUE = Rule(
    _compute_iv,
    iv_of_classes=lambda x, y: dtviz.entropy(y),
    iv_assumes_even=lambda x, y: math.log2(len(set(x))),
    **create_log_mistakes(_compute_iv),
)
GAIN_RATIO = Rule(
    dtviz.gain_ratio,
    gain_for_ratio=dtviz.gain,
    ratio_as_normalized=lambda x, y: _divide_or_zero(dtviz.gain(x, y), dtviz.entropy(y)),
    iv_assumes_even=lambda x, y: _divide_or_zero(dtviz.gain(x, y), math.log2(len(set(x)))),
    ratio_inverted=lambda x, y: _divide_or_zero(_compute_iv(x, y), dtviz.gain(x, y)),
    unweighted_branches=lambda x, y: AnyOf(
        _divide_or_zero(gain, _compute_iv(x, y)) for gain in compute_unweighted_gain(x, y).options
    ),
    zero_iv=lambda x, y: dtviz.gain_ratio(x, y) if len(set(x)) > 1 else UNDEFINED_RESULT,
)


def _expect_best_ratio(
    is_eligible: Callable[[float, float], bool],
) -> Callable[..., ValidatedAnswer]:
    """Expect the largest ratio among the features for which `is_eligible(gain, mean_gain)`."""

    def is_valid(gains: Scores, ivs: Scores, name: Any) -> bool:
        mean = fmean(gains.values())
        eligible = [other for other in gains if is_eligible(gains[other], mean)]
        if not eligible:
            return name not in gains
        return is_eligible(gains[name], mean) and not any(
            gains[other] * ivs[name] > gains[name] * ivs[other] for other in eligible
        )

    return such_that(is_valid, gettext_noop("the name of one feature"))


C45_CHOICE = Rule(
    _expect_best_ratio(operator.ge),
    ratio_without_filter=_expect_best_ratio(lambda gain, mean: True),
    largest_gain_for_c45=lambda gains, ivs: best(gains),
    filter_too_strict=_expect_best_ratio(operator.gt),
)
C45_ROOT = Rule(
    lambda: dtviz.C45Classifier(max_depth=1).fit(X, THRIVED).tree_.root.feature,
    ratio_without_filter=lambda: best({a: dtviz.gain_ratio(X[a], THRIVED) for a in X}),
    largest_gain_for_c45=lambda: best({a: dtviz.gain(X[a], THRIVED) for a in X}),
)


def _generate_scores(random: Random, size: int) -> tuple[Scores, Scores]:
    """Let a gain equal the mean only for sizes 1, 2 and 4, where the mean has no rounding error."""
    names = "abcdef"[:size]
    gains = {name: random.randint(1, 7) / 8 for name in names}
    if size not in (1, 2, 4) and fmean(gains.values()) in gains.values():
        return _generate_scores(random, size)
    return gains, {name: gains[name] + random.choice([0, 0.125, 0.5, 1, 2]) for name in names}


QUESTIONS = (
    Calculation("iv_soil", INTRINSIC_VALUE, (X["soil"], THRIVED)),
    Calculation("ratio_soil", GAIN_RATIO, (X["soil"], THRIVED), MANUAL_TOLERANCE * 0.8),
    Calculation("c45_root", C45_ROOT, names=tuple(X)),
    Function("gain_ratio", GAIN_RATIO, generate_values_and_labels, may_use=("entropy", "gain")),
    Function("c45_choice", C45_CHOICE, _generate_scores, sizes=range(1, 7), cases_per_size=20),
    choice(
        "serial_number",
        "2349a012",
        ratio_rejects_identifiers="2f85cc7a",
        filter_stops_identifiers="f685c06c",
        perfect_fit_is_good="dabaa89c",
    ),
)
