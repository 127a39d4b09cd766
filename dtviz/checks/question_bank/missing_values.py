"""Exercise 7: missing values, which are represented by None."""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

import dtviz

from ..answers import AnswerForm, AnyOf, get_options
from ..questions import Calculation, Function, Rule, choice, such_that
from . import load_table
from .columns import COLORS, Column, expand_counts, generate_column, generate_labels
from .entropy import create_log_base_mistakes
from .information_gain import GAIN, compute_entropy_after
from .learner import distribute_weights

WELLS = load_table("wells").astype(object).replace({np.nan: None})
DEPTH, LINED, SAFE = (WELLS[name].tolist() for name in WELLS)
UNIT_WEIGHTS = [1] * len(WELLS)
P_SAFE = {"shallow": 0.1, "middle": 0.6, "deep": 0.9}

type Proportions = dict[str, float]


def _select_known(x: Column, other: Column) -> list[Any]:
    return [item for value, item in zip(x, other, strict=True) if value is not None]


def _compute_rho(x: Column, weights: Column | None = None) -> float:
    weights = weights or [1] * len(x)
    return sum(_select_known(x, weights)) / sum(weights)


def _drop_missing(x: Column, y: Column) -> tuple[Column, Column]:
    return _select_known(x, x), _select_known(x, y)


def _compute_known_gain(x: Column, y: Column) -> float:
    return dtviz.gain(*_drop_missing(x, y))


def _scale_by_rho(compute: Callable[[Column, Column], Any]) -> Callable[[Column, Column], AnyOf]:
    """Apply a mistake of exercise 3 to the known rows, and multiply its result by ρ."""
    return lambda x, y: AnyOf(
        _compute_rho(x) * gain for gain in get_options(compute(*_drop_missing(x, y)))
    )


def _compute_gain_over_all_rows(x: Column, y: Column) -> float:
    rho, (known_x, known_y) = _compute_rho(x), _drop_missing(x, y)
    return rho * (dtviz.entropy(known_y) - rho * compute_entropy_after(known_x, known_y))


RHO = Rule(_compute_rho, rho_of_missing=lambda x, w: 1 - _compute_rho(x, w))
ROOT_RHO = Rule(
    _compute_rho,
    **RHO.mistakes,
    count_for_proportion=lambda x, w: sum(_select_known(x, w)),
    rho_of_complete_rows=lambda x, w: len(WELLS.dropna()) / len(WELLS),
)
WEIGHTED_RHO = Rule(
    _compute_rho,
    **RHO.mistakes,
    rows_not_weights=lambda x, w: _compute_rho(x),
    missing_dropped=lambda x, w: _compute_rho(x, np.floor(w).tolist()),
    rho_of_root=lambda x, w: _compute_rho(LINED),
)
GAIN_WITH_MISSING = Rule(
    dtviz.gain,
    forgot_rho=_compute_known_gain,
    missing_as_category=lambda x, y: dtviz.gain([str(value) for value in x], y),
    parent_of_all_rows=lambda x, y: (
        dtviz.gain(x, y) + _compute_rho(x) * (dtviz.entropy(y) - dtviz.entropy(_select_known(x, y)))
    ),
    rho_of_missing=lambda x, y: _compute_known_gain(x, y) - dtviz.gain(x, y),
    branches_over_all_rows=_compute_gain_over_all_rows,
    **{
        name: _scale_by_rho(GAIN.mistakes[name])
        for name in ("unweighted_branches", "forgot_parent", "gain_reversed")
    },
    **create_log_base_mistakes(dtviz.gain),
)


def _adapt_to_weights(metric: Callable[[Column, Column], float]) -> Callable[..., float]:
    """Replace each row by one to four copies, since the weights are multiples of 0.25."""

    def compute_weighted(x: Column, y: Column, weights: Column) -> float:
        copies = expand_counts(round(4 * weight) for weight in weights)
        return metric([x[i] for i in copies], [y[i] for i in copies])

    return compute_weighted


_compute_weighted_known_gain = _adapt_to_weights(_compute_known_gain)
WEIGHTED_GAIN = GAIN_WITH_MISSING.apply_adapter(
    _adapt_to_weights,
    rows_not_weights=lambda x, y, w: AnyOf(
        (dtviz.gain(x, y), _compute_rho(x) * _compute_weighted_known_gain(x, y, w))
    ),
)


def _compute_proportions(x: Column, weights: Column) -> Proportions:
    """Return the weight that each branch receives from an extra row whose value is missing."""
    branches = distribute_weights([*x, None], [*weights, 1])
    return {value: branch_weights[-1] for value, branch_weights in branches.items()}


def _fill_branches(x: Column, proportion: float) -> Proportions:
    return dict.fromkeys(_select_known(x, x), proportion)


PROPORTIONS = Rule(
    _compute_proportions,
    missing_copied_whole=lambda x, w: _fill_branches(x, 1),
    missing_split_evenly=lambda x, w: _fill_branches(x, 1 / len(set(x) - {None})),
    proportion_of_all_rows=lambda x, w: {
        v: r * _compute_rho(x, w) for v, r in _compute_proportions(x, w).items()
    },
)


def _adapt_to_rows(get_proportions: Callable[..., Proportions], is_scaled: bool = True) -> Any:
    """Use the correct weights for known rows, and `get_proportions` for the others."""

    def distribute_rows(x: Column, weights: Column) -> dict[str, Any]:
        is_missing, expected = [value is None for value in x], distribute_weights(x, weights)
        scale = np.array(weights) if is_scaled else 1
        return {
            value: list(np.where(is_missing, proportion * scale, expected[value]))
            for value, proportion in get_proportions(x, weights).items()
        }

    return distribute_rows


SEND_DOWN_MISTAKES = PROPORTIONS.apply_adapter(
    _adapt_to_rows,
    missing_dropped=_adapt_to_rows(lambda x, w: _fill_branches(x, 0)),
    rows_not_weights=_adapt_to_rows(lambda x, w: _compute_proportions(x, [1] * len(x))),
    own_weight_forgotten=_adapt_to_rows(_compute_proportions, is_scaled=False),
    missing_as_branch=such_that(lambda x, w, out: (None in out) == (None in x), AnswerForm.DICT),
).mistakes
SEND_DOWN = Rule(distribute_weights, SEND_DOWN_MISTAKES)
# r is each branch's proportion of the known weight, and p is its prediction.
WEIGHTED_PREDICTION = Rule(
    lambda r, p: float(np.average(p, weights=r)),
    missing_split_evenly=lambda r, p: np.mean(p),
    missing_follows_largest=lambda r, p: p[np.argmax(r)],
    missing_copied_whole=lambda r, p: sum(p),
    proportion_of_all_rows=lambda r, p: np.dot(r, p) * _compute_rho(DEPTH),
)
DEPTH_PROPORTIONS = [_compute_proportions(DEPTH, UNIT_WEIGHTS)[depth] for depth in P_SAFE]


def _generate_weighted_case(random: Random, size: int) -> tuple[Column, Column, Column]:
    """Generate values of which at least one is known, their labels and their weights."""
    complete = generate_column(random, size, COLORS[:3])
    x = [value if i == 0 or random.random() < 0.7 else None for i, value in enumerate(complete)]
    random.shuffle(x)
    return x, generate_labels(random, size), random.choices([1, 1, 1, 0.75, 0.5, 0.25], k=size)


def _select_shallow_rows() -> tuple[list[Any], list[float]]:
    weights = distribute_weights(DEPTH, UNIT_WEIGHTS)["shallow"]
    return [x for x, w in zip(LINED, weights, strict=True) if w], [w for w in weights if w]


QUESTIONS = (
    Calculation("rho_depth", ROOT_RHO, (DEPTH, UNIT_WEIGHTS)),
    Calculation("gain_depth", GAIN_WITH_MISSING, (DEPTH, SAFE)),
    Calculation("well_11", PROPORTIONS, (DEPTH, UNIT_WEIGHTS), names=tuple(P_SAFE)),
    Calculation("rho_lined", WEIGHTED_RHO, _select_shallow_rows()),
    Calculation("p_safe", WEIGHTED_PREDICTION, (DEPTH_PROPORTIONS, [*P_SAFE.values()])),
    Function(
        "send_down", SEND_DOWN, lambda random, size: _generate_weighted_case(random, size)[::2]
    ),
    Function("weighted_gain", WEIGHTED_GAIN, _generate_weighted_case),
    choice(
        "two_gains",
        "c86cdbc5",
        missing_only_lowers_gain="3a48e88d",
        gains_from_two_tables="1b64059a",
        rho_recovers_full_gain="a358d7ce",
    ),
)
