"""Exercise 3: information gain and ID3."""

from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any

import numpy as np

import dtviz
from dtviz.i18n import gettext_noop

from ..answers import AnyOf, ValidatedAnswer, best
from ..questions import Calculation, Function, Rule, choice
from . import load_table
from .columns import (
    Column,
    find_majorities,
    generate_labels,
    generate_values_and_labels,
    group_labels,
)
from .entropy import create_log_base_mistakes, create_log_mistakes

BUSES = load_table("buses")
LATE = BUSES["late"]
DOMAINS = {"sky": ["sun", "fog", "rain"], "day": ["work", "rest"], "wind": ["low", "mid", "high"]}

type Rows = list[dict[str, str]]
type Domains = dict[str, list[str]]


def combine_unweighted(
    metric: Callable[[Column], float], x: Column, y: Column
) -> tuple[float, float]:
    """Return the sum and the unweighted mean of the branch impurities."""
    impurities = [metric(branch) for branch in group_labels(x, y)]
    return sum(impurities), sum(impurities) / len(impurities)


def compute_unweighted_gain(x: Column, y: Column) -> AnyOf:
    return AnyOf(dtviz.entropy(y) - after for after in combine_unweighted(dtviz.entropy, x, y))


def compute_entropy_after(x: Column, y: Column) -> float:
    return dtviz.entropy(y) - dtviz.gain(x, y)


GAIN = Rule(
    dtviz.gain,
    unweighted_branches=compute_unweighted_gain,
    forgot_parent=compute_entropy_after,
    gain_reversed=lambda x, y: -dtviz.gain(x, y),
    counts_for_weights=lambda x, y: dtviz.entropy(y) - len(y) * compute_entropy_after(x, y),
    parent_taken_as_one=lambda x, y: 1 - compute_entropy_after(x, y),
    entropy_before=lambda x, y: dtviz.entropy(y),
    **create_log_base_mistakes(dtviz.gain),
)
CONDITIONAL_ENTROPY = Rule(
    compute_entropy_after,
    unweighted_branches=lambda x, y: AnyOf(combine_unweighted(dtviz.entropy, x, y)),
    gain_for_remainder=dtviz.gain,
    entropy_of_feature=lambda x, y: dtviz.entropy(x),
    counts_for_weights=lambda x, y: len(y) * compute_entropy_after(x, y),
    entropy_before=lambda x, y: dtviz.entropy(y),
    **create_log_mistakes(compute_entropy_after),
)


def _compute_branch_terms(x: Column, y: Column) -> list[float]:
    return [len(branch) / len(y) * dtviz.entropy(branch) for branch in group_labels(x, y)]


GAIN_FUNCTION = Rule(
    dtviz.gain,
    **GAIN.mistakes,
    branch_for_each_row=lambda x, y: (
        dtviz.entropy(y) - np.dot(_compute_branch_terms(x, y), [*map(len, group_labels(x, y))])
    ),
    one_branch_only=lambda x, y: AnyOf(
        dtviz.entropy(y) - term for term in _compute_branch_terms(x, y)
    ),
    entropy_of_feature=lambda x, y: dtviz.entropy(y) - dtviz.entropy(x),
)


def _select_root(select: Any) -> AnyOf:
    return best({name: dtviz.gain(BUSES[name], LATE) for name in BUSES.columns[:-1]}, select)


def _predict_snow_in_town() -> Any:
    row = BUSES.iloc[:1, :-1].assign(weather="snow", route="town")
    return dtviz.ID3Classifier().fit(BUSES.iloc[:, :-1], LATE).predict(row)[0]


def _validate_id3_tree(
    score: Callable[[Column, Column], float], rows: Rows, y: Column, domains: Domains, tree: Any
) -> str:
    """Return the first mistake in `tree`, for an ID3 that maximizes `score`."""
    columns = {name: [row[name] for row in rows] for name in domains}
    is_pure, has_identical_rows = len(set(y)) == 1, all(len(set(x)) == 1 for x in columns.values())
    if isinstance(tree, str):
        if not (is_pure or has_identical_rows):
            return "stops_early"
        return "" if tree in find_majorities(y).options else "not_majority"
    name, children = tree
    if not isinstance(children, Mapping):
        raise TypeError
    if is_pure:
        return "splits_pure_node"
    if name not in domains:
        return "feature_reused" if name in rows[0] else "not_best_feature"
    if has_identical_rows:
        return "splits_identical_rows"
    if name not in best({other: score(x, y) for other, x in columns.items()}).options:
        return "not_best_feature"
    if children.keys() != set(domains[name]):
        return "branch_missing"
    child_domains = {other: values for other, values in domains.items() if other != name}
    for value, child in children.items():
        indices = [i for i, row in enumerate(rows) if row[name] == value]
        if not indices and child not in find_majorities(y).options:
            return "empty_branch_label"
        if indices:
            subset = [rows[i] for i in indices], [y[i] for i in indices]
            if mistake := _validate_id3_tree(score, *subset, child_domains, child):
                return mistake
    return ""


def _expect_id3_tree(score: Callable[[Column, Column], float]) -> Callable[..., ValidatedAnswer]:
    form = gettext_noop("a label, or a pair `(feature, {value: subtree})`")
    return lambda *case: ValidatedAnswer(partial(_validate_id3_tree, score, *case), form)


def _generate_training_set(random: Random, size: int) -> tuple[Rows, list[str], Domains]:
    names = random.sample(list(DOMAINS), random.randint(1 + (size > 5), min(3, 1 + size // 2)))
    rows = [{name: random.choice(DOMAINS[name]) for name in names} for _ in range(size)]
    return rows, generate_labels(random, size), {name: DOMAINS[name] for name in names}


def _parse_case(names: list[str], *lines: str) -> tuple[Rows, list[str], Domains]:
    """Parse lines that hold a row's values followed by its label."""
    cells = [line.split() for line in lines]
    rows = [dict(zip(names, values, strict=True)) for *values, _ in cells]
    return rows, [label for *_, label in cells], {name: DOMAINS[name] for name in names}


ID3_CORNERS = (
    # Every split of the root has a gain of 0.
    _parse_case(["day", "sky"], "work sun yes", "work fog no", "rest sun no", "rest fog yes"),
    # Every gain is 0 at every depth, so a tie must not select a feature that was already used.
    _parse_case(["day", "sky"], "work sun yes", "work sun no", "work fog yes", "work fog no"),
    # The majority is neither the first label nor the last.
    _parse_case(["day"], "work no", "work yes", "work yes", "work maybe"),
)
ID3 = Rule(
    _expect_id3_tree(dtviz.gain),
    smallest_gain=_expect_id3_tree(lambda x, y: -dtviz.gain(x, y)),
    unweighted_branches=_expect_id3_tree(lambda x, y: compute_unweighted_gain(x, y).options[1]),
)
ROOT = Rule(lambda: _select_root(max), smallest_gain=lambda: _select_root(min))
EMPTY_BRANCH_PREDICTION = Rule(
    _predict_snow_in_town, empty_branch_label=lambda: find_majorities(LATE)
)

QUESTIONS = (
    Calculation("ent_after_weather", CONDITIONAL_ENTROPY, (BUSES["weather"], LATE)),
    Calculation("gain_route", GAIN, (BUSES["route"], LATE)),
    Calculation("root", ROOT, names=tuple(BUSES.columns[:-1])),
    Calculation("snow_in_town", EMPTY_BRANCH_PREDICTION, names=("yes", "no")),
    Function("gain", GAIN_FUNCTION, generate_values_and_labels, may_use=("entropy",)),
    Function(
        "id3",
        ID3,
        _generate_training_set,
        may_use=("entropy", "gain"),
        cases_per_size=6,
        corners=ID3_CORNERS,
    ),
    choice(
        "negative_gain",
        "bd2187c4",
        gain_can_be_negative="81f68e89",
        log_base_changes_sign="059dba87",
        many_values_go_negative="bda04cf0",
    ),
)
