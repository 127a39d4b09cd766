"""Exercise 2: entropy."""

import math
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

import dtviz
from dtviz.i18n import gettext_noop

from ..answers import UNDEFINED_RESULT, AnyOf
from ..questions import Calculation, Function, Rule, choice, open_answer
from .columns import Column, expand_counts, generate_labels

type NetCounts = list[list[int]]  # Bird counts, shape (n_nets, n_species).


def create_log_base_mistakes(metric: Callable[..., float]) -> dict[str, Callable[..., float]]:
    """Return the results of a `metric` in bits with the two wrong logarithm bases."""
    return {
        "natural_log": lambda *arguments: metric(*arguments) * math.log(2),
        "log_base_ten": lambda *arguments: metric(*arguments) * math.log10(2),
    }


def create_log_mistakes(metric: Callable[..., float]) -> dict[str, Callable[..., float]]:
    """Return the mistakes that apply to any entropy: a wrong base, or a wrong sign."""
    return {**create_log_base_mistakes(metric), "missing_minus_sign": lambda *args: -metric(*args)}


def _compute_one_vs_rest_entropy(y: Column) -> AnyOf:
    return AnyOf(dtviz.entropy([label == positive for label in y]) for positive in set(y))


ENTROPY = Rule(
    dtviz.entropy,
    **create_log_mistakes(dtviz.entropy),
    counts_not_proportions=lambda y: len(y) * (dtviz.entropy(y) - math.log2(len(y))),
    unweighted_logs=lambda y: sum(math.log2(len(y) / n) for n in Counter(y).values()),
    two_classes_only=_compute_one_vs_rest_entropy,
    gini_for_entropy=dtviz.gini,
)


def _adapt_to_counts(metric: Callable[[Column], Any]) -> Callable[[list[int]], Any]:
    return lambda counts: metric(expand_counts(counts))


_compute_entropy = _adapt_to_counts(dtviz.entropy)
ENTROPY_OF_COUNTS = ENTROPY.apply_adapter(
    _adapt_to_counts,
    zero_log_zero=lambda counts: UNDEFINED_RESULT if 0 in counts else _compute_entropy(counts),
)


def _adapt_to_nets(metric: Callable[[list[int]], Any]) -> Callable[[NetCounts], Any]:
    return lambda nets: metric(np.sum(nets, axis=0).tolist())


def _combine_net_entropies(nets: NetCounts) -> AnyOf:
    entropies, sizes = [_compute_entropy(net) for net in nets], np.sum(nets, axis=1)
    return AnyOf((sum(entropies), np.mean(entropies), np.average(entropies, weights=sizes)))


ENTROPY_OF_NETS = ENTROPY_OF_COUNTS.apply_adapter(
    _adapt_to_nets,
    nets_kept_apart=_combine_net_entropies,
    cells_as_classes=lambda nets: _compute_entropy(np.ravel(nets).tolist()),
    nets_as_classes=lambda nets: _compute_entropy(np.sum(nets, axis=1).tolist()),
    one_net_only=lambda nets: AnyOf(map(_compute_entropy, (nets[0], nets[-1]))),
)


def _generate_nets(random: Random, size: int) -> tuple[NetCounts]:
    max_count = 2 + min(size // 2, 3)
    species = range(random.randint(2, max_count))
    nets = [[random.randint(0, size) for _ in species] for _ in range(random.randint(1, max_count))]
    for net in nets:
        net[random.choice(species)] += 1
    return (nets,)


def _validate_counterexample(y: Any) -> str:
    if not isinstance(y, list | tuple) or not y:
        raise TypeError
    return "" if len(set(y)) > 2 else "not_a_counterexample"


MAX_ENTROPY = Rule(
    dtviz.entropy, entropy_capped_at_one=lambda y: 1, **create_log_mistakes(dtviz.entropy)
)

QUESTIONS = (
    Calculation("ent_dawn", ENTROPY, (expand_counts([5, 2]),)),
    Calculation("ent_dusk", ENTROPY_OF_COUNTS, ([6, 3, 1, 0],)),
    Calculation("most_bits", MAX_ENTROPY, (expand_counts([1] * 6),)),
    Function("entropy_of_counts", ENTROPY_OF_NETS, _generate_nets, corners=[([[2, 0], [1, 0]],)]),
    Function("entropy", ENTROPY, lambda random, size: (generate_labels(random, size),)),
    open_answer("breaks_it", _validate_counterexample, gettext_noop("a list of labels")),
    choice(
        "doubled",
        "a33f3785",
        entropy_grows_with_rows="97229699",
        entropy_counts_rows="1bc96520",
        entropy_falls_with_rows="fc389667",
    ),
)
