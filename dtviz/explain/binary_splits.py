"""Every binary split of one feature: its thresholds, or its subsets."""

from dataclasses import replace
from typing import Any

import numpy as np

from dtviz._utils.arrays import IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.data.inputs import to_series
from dtviz.explain import labels, markup
from dtviz.explain.arguments import SplitContext, is_tree_like, resolve_feature
from dtviz.explain.binary_table import create_conclusion, create_split_table
from dtviz.explain.markup import format_math, format_name
from dtviz.explain.working import Block, Equation, Paragraph, Working
from dtviz.i18n import gettext, ngettext
from dtviz.model import Split, SubsetSplit
from dtviz.training import (
    SplitEvaluation,
    ThresholdScan,
    evaluate_subsets,
    find_best_split,
    scan_thresholds,
)
from dtviz.training.subsets import MAX_EXHAUSTIVE_CATEGORIES

MAX_LISTED_SPLITS = 20
#: Every subset is evaluated only up to this many row visits, which take about half a second.
#: The overhead of one evaluation counts as a fixed number of visits.
_MAX_ROW_VISITS, _OVERHEAD_ROW_VISITS = 7_000_000, 3000


def thresholds(x: Any, y: Any = None, criterion: Any = None) -> Working:
    """Score every threshold of a numeric, temporal or ordered feature.

    Parameters
    ----------
    x, y
        A column and the targets, or a node and a feature name, as in `split`.
    criterion : str or callable, optional
        The default is "entropy", or the criterion of the node's tree.

    Returns
    -------
    Working
        `value` is the best threshold, or None. `numbers` has all `thresholds`, with the `gain`
        and the weighted impurity `after` of each.

    Examples
    --------
    >>> thresholds([1, 2, 4, 8], ["a", "a", "b", "b"]).value
    3.0
    """
    context, index = resolve_feature(x, y, criterion, default="entropy")
    column = context.samples.dataset.schema.columns[index]
    if column.is_categorical and not column.is_ordered:
        message = gettext(
            "Column {name!r} holds unordered categories, which have no thresholds. "
            "Use explain.subsets, or explain.gain for one branch for each value."
        )
        raise ValueError(message.format(name=column.name))
    scan = scan_thresholds(context.samples, index, context.params)
    title = gettext("Every threshold (划分点) of {feature}").format(
        feature=format_name(column.name)
    )
    title = labels.format_title(title, context.node)
    numbers = {"thresholds": scan.thresholds, "gain": scan.gain, "after": scan.impurity_after}
    if column.is_ordered:
        numbers["thresholds"] = np.fromiter(map(column.decode_value, scan.thresholds), object)
    if not len(scan):
        return Working(title, [_describe_constant(column.name)], None, **numbers)

    best = scan.is_best.nonzero()[0]
    listed = _select_around(int(best[0] if len(best) else scan.gain.argmax()), len(scan))
    blocks = _describe_scan(scan)
    if len(listed) < len(scan):
        message = gettext(
            "All {count:,} were scored. Listed are the best, its neighbors, and a few spread over "
            "the whole range."
        )
        blocks.append(Paragraph(message.format(count=len(scan))))
    evaluations = [context.evaluate_split(scan.get_split(i)) for i in listed]
    blocks += create_split_table(
        context, evaluations, scan.is_best[listed], scan.is_allowed[listed]
    )
    split = scan.get_split(best[0]) if len(best) else None
    blocks.append(create_conclusion(context, split, len(best)))
    return Working(title, blocks, split and column.decode_value(split.threshold), **numbers)


def subsets(x: Any, y: Any = None, criterion: Any = None) -> Working:
    """Score every partition of a categorical feature's values into two subsets.

    Parameters
    ----------
    x, y
        A column and the targets, or a node and a feature name, as in `split`.
    criterion : str or callable, optional
        The default is "gini", or the criterion of the node's tree.

    Returns
    -------
    Working
        `value` is the best two subsets of the values that these rows have, or None. `numbers` has
        the `subsets` that were scored, with the `gain` and the weighted impurity `after` of each.

    Examples
    --------
    >>> subsets(["u", "v", "w"], ["a", "b", "a"]).value
    (('u', 'w'), ('v',))
    """
    if not is_tree_like(x):  # as in dtviz.gain, numbers can serve as categories
        x = to_series(x, "x").astype("category")
    context, index = resolve_feature(x, y, criterion, default="gini")
    column = context.samples.dataset.schema.columns[index]
    if not column.is_categorical:
        message = gettext("Column {name!r} is not categorical. Use explain.thresholds.")
        raise ValueError(message.format(name=column.name))
    title = gettext("Every subset (子集) of {feature}").format(feature=format_name(column.name))
    title = labels.format_title(title, context.node)
    values = context.samples.get_column(index)
    codes = tuple(np.unique(values[~np.isnan(values)]).astype(int).tolist())
    if len(codes) < 2:
        return Working(title, [_describe_constant(column.name)], None, subsets=[])
    if column.is_ordered:
        context = _drop_order(context, index)
    samples, params = context.samples, context.params
    best = find_best_split(samples, index, replace(params, branching="binary"))
    evaluations, introduction = _evaluate_partitions(context, index, codes, best)

    gains = np.array([evaluation.gain for evaluation in evaluations])
    is_allowed = np.array([_meets_size_limits(context, evaluation) for evaluation in evaluations])
    is_chosen = np.array([evaluation.split == best for evaluation in evaluations])
    tolerance = params.criterion.get_tolerance(evaluations[0].known.impurity)
    is_best = is_allowed & (np.abs(gains - gains[is_chosen].max(initial=-np.inf)) <= tolerance)
    listed = np.arange(len(evaluations))
    if len(listed) > MAX_LISTED_SPLITS:
        listed = np.lexsort((-gains.round(12), ~is_best))[:MAX_LISTED_SPLITS]
    rows = [evaluations[i] for i in listed]
    blocks = [introduction, *create_split_table(context, rows, is_best[listed], is_allowed[listed])]
    blocks.append(create_conclusion(context, best, int(is_best.sum())))
    if column.is_ordered:
        note = gettext(
            "This ignores the order of the categories. A tree's binary splits keep it, so they "
            "are only those of explain.thresholds."
        )
        blocks.append(Paragraph(note, style="note"))
    elif best:
        blocks += context.create_absence_note(evaluations[is_chosen.argmax()])
    keys = [evaluation.split.keys for evaluation in evaluations]
    after = np.array([evaluation.impurity_after for evaluation in evaluations])
    return Working(title, blocks, best and best.keys, subsets=keys, gain=gains, after=after)


def _drop_order(context: SplitContext, index: int) -> SplitContext:
    dataset = context.samples.dataset
    columns = list(dataset.schema.columns)
    columns[index] = replace(columns[index], is_ordered=False)
    dataset = dataset.replace_columns(tuple(columns), dataset.values)
    return SplitContext(replace(context.samples, dataset=dataset), context.params)


def _evaluate_partitions(
    context: SplitContext, index: int, codes: tuple[int, ...], best: Split | None
) -> tuple[list[SplitEvaluation], Paragraph]:
    """Evaluate every partition of `codes`, or a few if there are too many, and say which."""
    samples, criterion = context.samples, context.params.criterion
    schema, count = samples.dataset.schema, 2 ** (len(codes) - 1) - 1
    formula = f"2{markup.format_superscript(len(codes) - 1)} − 1"
    formula = format_math(f"{formula} = {count:,}" if len(codes) <= 30 else formula)
    message = gettext("The number of ways to put {count:,} values in two groups is {formula}.")
    sentences = [message.format(count=len(codes), formula=formula)]
    is_exhaustive = len(codes) <= MAX_EXHAUSTIVE_CATEGORIES
    if is_exhaustive and count * (len(samples.rows) + _OVERHEAD_ROW_VISITS) <= _MAX_ROW_VISITS:
        truncation = labels.describe_truncation(min(count, MAX_LISTED_SPLITS), count)
        return evaluate_subsets(samples, index, criterion), Paragraph(*sentences, truncation)
    splits = [best] if best else []
    for i, code in enumerate(codes[:8]):
        pair = sorted([(code,), codes[:i] + codes[i + 1 :]])
        splits.append(SubsetSplit(index, schema.columns[index], *pair))
    sentences.append(
        gettext("Listed are the learner's choice and, to compare, single values against the rest.")
    )
    if not is_exhaustive and (len(schema.target.classes) > 2 or criterion.is_custom):
        sentences.append(gettext("With so many values, its search can miss the very best."))
    return list(map(context.evaluate_split, dict.fromkeys(splits))), Paragraph(*sentences)


def _meets_size_limits(context: SplitContext, evaluation: SplitEvaluation) -> bool:
    missing = context.samples.row_count - evaluation.known.row_count[0]
    row_counts = evaluation.branches.row_count + evaluation.shares * missing
    weights, slack = evaluation.shares * evaluation.weight, 1 + WEIGHT_TOLERANCE
    return bool(
        row_counts.min() * slack >= context.params.min_samples_leaf
        and weights.min() * slack >= context.params.min_weight_leaf
    )


def _select_around(best: int, count: int) -> IntArray:
    """Return all indices below `count`; of many, `best`, its neighbors and an even spread."""
    if count <= MAX_LISTED_SPLITS:
        return np.arange(count)
    neighbors = np.arange(best - 2, best + 3).clip(0, count - 1)
    return np.union1d(neighbors, np.linspace(0, count - 1, 7).astype(int))


def _describe_scan(scan: ThresholdScan) -> list[Block]:
    column = scan.samples.dataset.schema.columns[scan.feature_index]
    if column.is_ordered:
        categories = [column.decode_value(code) for code in scan.values]
        method = gettext(
            "Take the categories here in their order ({categories}), and put a threshold between "
            "each pair of neighbors."
        ).format(categories=markup.join_names(categories, 8, conjunction=False))
    else:
        method = gettext(
            "Sort the {count:,} distinct values, and put a threshold midway between each pair of "
            "neighbors."
        ).format(count=len(scan.values))
    total = ngettext(
        "That gives {count:,} threshold.", "That gives {count:,} thresholds.", len(scan)
    )
    blocks: list[Block] = [Paragraph(method, total.format(count=len(scan)))]
    low, high, midpoint = map(markup.format_number, (*scan.values[:2], scan.thresholds[0]))
    if column.feature_type == "number" and len(midpoint) <= 12:
        mean = markup.format_fraction(f"{low} + {markup.parenthesize_negative(high)}", 2)
        blocks.append(Equation(format_name(gettext("first threshold")), [mean, midpoint]))
    return blocks


def _describe_constant(name: Any) -> Paragraph:
    message = gettext("{feature} has fewer than two values here, so it cannot be split.")
    return Paragraph(message.format(feature=format_name(name)))
