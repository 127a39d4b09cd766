"""A criterion's symbols and formula in markup, and the formula with numbers substituted."""

from collections.abc import Callable

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import Criterion
from dtviz.explain.markup import (
    format_fraction,
    format_group,
    format_name,
    format_series,
    format_square,
    parenthesize_negative,
)
from dtviz.explain.number_format import NumberFormatter
from dtviz.i18n import gettext
from dtviz.rendering.formatting import count_decimals

MAX_CLASSES = 8
#: The most terms that are printed of a sum over classes or rows, and over branches or leaves.
MAX_TERMS, MAX_WEIGHTED_TERMS = 6, 8
KNOWN_ROWS, MEAN = "D\u0303", "y\u0304"


def format_symbol(symbol: str) -> str:
    """Convert one of a criterion's symbols, in which "_" starts a subscript."""
    base, _, subscript = symbol.partition("_")
    return f"{base}<sub>{subscript}</sub>" if subscript else base


def format_formula(criterion: Criterion, rows: str = "D", is_weighted: bool = False) -> str:
    """Return the formula for the set `rows`. Only squared loss names the set and its weights."""
    if criterion.is_custom:
        return f"{format_name(criterion.name)}(p)"
    formula = criterion.formula.replace("1/|D|", format_fraction(1, f"|{rows}|"))
    return formula.replace("Σᵢ", "Σᵢ wᵢ" if is_weighted else "Σᵢ").replace("Σ", "<sum>")


def get_after_label(criterion: Criterion) -> str:
    """Return the column header for the branches' weighted impurity."""
    has_own_name = not criterion.ranks_by_gain and criterion.score_label != criterion.impurity_label
    if has_own_name:
        return gettext(criterion.score_label)
    return gettext("{impurity} after").format(impurity=gettext(criterion.impurity_label))


def select_classes(counts: FloatArray) -> IntArray:
    """Return the classes that get a table column, in order: all of them, or the heaviest."""
    if len(counts) <= MAX_CLASSES:
        return np.arange(len(counts))
    present_count = np.count_nonzero(counts)
    listed_count = present_count if present_count <= MAX_CLASSES else MAX_CLASSES - 1
    return np.sort(np.argsort(-counts, kind="stable")[:listed_count])


def substitute_counts(
    criterion: Criterion, counts: FloatArray, fmt: NumberFormatter, listed: IntArray | None = None
) -> str:
    """Substitute the class proportions into the formula. A sum starts with the `listed` classes.

    >>> from dtviz.criteria import GINI
    >>> from dtviz.explain.markup import to_text
    >>> to_text(substitute_counts(GINI, np.array([7, 0, 3]), NumberFormatter()))
    '1 − (7/10)² − (3/10)²'
    """
    total = counts.sum()
    if criterion.is_custom:  # it may be asymmetric, so every class keeps its position
        arguments: list[str] = [fmt.format_share(count, total) for count in counts[:MAX_CLASSES]]
        if len(counts) > MAX_CLASSES:
            arguments.append("⋯")
        return format_name(criterion.name) + format_group(", ".join(arguments))
    prefix, _, term = criterion.formula.partition("Σₖ ")
    if not term:
        return prefix.replace("maxₖ pₖ", fmt.format_share(counts.max(), total))

    def substitute_term(count: float) -> str:
        share = fmt.format_share(count, total)
        result = term.replace("log₂ pₖ", "log₂<h>(</h>pₖ<h>)</h>")
        return result.replace("pₖ²", format_square(share)).replace("pₖ", share)

    if listed is not None and len(listed) < len(counts):
        counts = np.append(counts[listed], np.delete(counts, listed))
    operator = "−" if prefix.rstrip().endswith("−") else "+"
    return prefix + format_series(counts[counts > 0].tolist(), substitute_term, MAX_TERMS, operator)


def substitute_targets(
    y: FloatArray,
    weights: FloatArray,
    mean: float,
    loss: float,
    fmt: NumberFormatter,
    decimals: int,
) -> str:
    """Substitute targets into the squared loss. They and their mean get `decimals` decimals."""
    center = fmt.format_decimal(mean, decimals)
    if len(y) <= MAX_TERMS:  # every term is printed
        printed = np.array([fmt.format_decimal(target, decimals).value for target in y])
        fmt.check_result(np.average((printed - center.value) ** 2, weights=weights), loss)

    def format_term(target: float) -> str:
        return f"({fmt.format_decimal(target, decimals)} − {parenthesize_negative(center)})²"

    return format_mean(y, weights, fmt, format_term)


def format_mean(
    y: FloatArray, weights: FloatArray, fmt: NumberFormatter, format_term: Callable[[float], str]
) -> str:
    """Format the weighted mean of a term for each target."""

    def format_weighted(row: int) -> str:
        term = format_term(y[row])
        return term if weights[row] == 1 else f"{fmt.format_weight(weights[row])} × {term}"

    terms = format_series(range(len(y)), format_weighted, MAX_TERMS if len(y) <= MAX_TERMS else 4)
    return f"{format_fraction(1, fmt.format_weight(weights.sum()))} × [{terms}]"


def format_weighted_impurity(
    weights: FloatArray, total: float, impurities: FloatArray, result: float, fmt: NumberFormatter
) -> str:
    """Format Σ weight / `total` × impurity over branches or leaves, which equals `result`."""
    if len(weights) <= MAX_WEIGHTED_TERMS:  # every term is printed
        printed = [fmt.format_operand(impurity).value for impurity in impurities]
        fmt.check_result(weights / total @ printed, result)
    return format_series(
        range(len(weights)),
        lambda i: f"{fmt.format_share(weights[i], total)} × {fmt.format_operand(impurities[i])}",
        MAX_WEIGHTED_TERMS,
    )


def count_target_decimals(mean: float, loss: float) -> int:
    """Return the decimals that distinguish targets with this mean and variance."""
    return count_decimals(loss**0.5, 4) if loss else count_decimals(abs(mean), 12)
