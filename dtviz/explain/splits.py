"""The worked solutions for one split, under any criterion."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dtviz.criteria import ENTROPY, GAIN_RATIO, GINI, find_majority
from dtviz.data.inputs import to_series
from dtviz.explain.arguments import SplitContext, is_tree_like, resolve_split
from dtviz.explain.labels import format_split, format_title
from dtviz.explain.markup import format_name
from dtviz.explain.number_format import NumberFormatter
from dtviz.explain.split_calculation import SplitCalculation
from dtviz.explain.working import Block, Paragraph, Working
from dtviz.i18n import gettext
from dtviz.model import J48Params
from dtviz.training import SplitEvaluation


def split(
    x: Any, y: Any = None, criterion: Any = None, *, threshold: Any = None, subset: Any = None
) -> Working:
    """Work out a split's gain under any criterion.

    Parameters
    ----------
    x : column, node or model
        The feature, or a node. A model or a tree stands for its root.
    y : column or feature name, optional
        After a column, the targets. After a node, the feature whose best split is worked out;
        by default the node's own split.
    criterion : str or callable, optional
        As for the estimators. The default is "entropy", or the criterion of the node's tree.
    threshold, subset : optional
        Make the split binary, as in `dtviz.gain`.

    Returns
    -------
    Working
        `value` is the gain; under "gain_ratio", the ratio. `numbers` has `before`, `after`,
        `gain`, `rho`, `intrinsic_value`, `ratio`, and each branch's `shares` and `impurities`.

    Examples
    --------
    >>> split(["u", "u", "v", "v"], [1, 3, 5, 7], "squared_error").value
    4.0
    """
    context, evaluation = _evaluate_arguments(x, y, criterion, threshold, subset)
    criterion = context.params.criterion
    if criterion.uses_gain_ratio:
        title = gettext("Gain ratio (增益率) of {split}")
    elif criterion.ranks_by_gain and not criterion.is_custom:
        title = gettext("Information gain (信息增益) of {split}")
    else:
        title = gettext("Decrease in {impurity} ({term}) from splitting on {split}")
    blocks = create_split_blocks(context, evaluation)
    if context.node and subset is None:
        blocks += context.create_absence_note(evaluation)
    value = evaluation.gain_ratio if criterion.uses_gain_ratio else evaluation.gain
    title = _fill_title(title, context, evaluation)
    return Working(title, blocks, value, **collect_numbers(evaluation))


def gain(x: Any, y: Any = None, *, threshold: Any = None, subset: Any = None) -> Working:
    """Work out the information gain Gain(D, a), with ρ if `x` has missing values.

    Parameters
    ----------
    x, y, threshold, subset
        As in `split`.

    Returns
    -------
    Working
        `value` is the gain. `numbers` is as in `split`.

    Examples
    --------
    >>> gain(["u", "u", "v", "v"], ["a", "a", "b", "b"]).value
    1.0
    """
    return split(x, y, ENTROPY, threshold=threshold, subset=subset)


def gain_ratio(x: Any, y: Any = None, *, threshold: Any = None, subset: Any = None) -> Working:
    """Work out the information gain, the intrinsic value and their ratio.

    Parameters
    ----------
    x, y, threshold, subset
        As in `split`.

    Returns
    -------
    Working
        `value` is the ratio. `numbers` is as in `split`.

    Examples
    --------
    >>> gain_ratio([1, 2, 3, 4], ["a", "a", "b", "b"]).value
    0.5
    """
    return split(x, y, GAIN_RATIO, threshold=threshold, subset=subset)


def gini_index(x: Any, y: Any = None, *, threshold: Any = None, subset: Any = None) -> Working:
    """Work out the branches' weighted Gini impurity, on the rows where `x` is known.

    Parameters
    ----------
    x, y, threshold, subset
        As in `split`.

    Returns
    -------
    Working
        `value` is the Gini index. `numbers` is as in `split`.

    Examples
    --------
    >>> gini_index(["u", "u", "v", "w"], ["a", "b", "b", "b"], subset="u").value
    0.25
    """
    context, evaluation = _evaluate_arguments(x, y, GINI, threshold, subset)
    blocks = _create_blocks(context, evaluation, SplitCalculation.show_impurity_after)
    title = _fill_title(gettext("Gini index (基尼指数) of {split}"), context, evaluation)
    return Working(title, blocks, evaluation.impurity_after, **collect_numbers(evaluation))


def intrinsic_value(
    x: Any, column: Any = None, *, threshold: Any = None, subset: Any = None
) -> Working:
    """Work out IV(a), the entropy of the branch sizes.

    Parameters
    ----------
    x, threshold, subset
        As in `split`.
    column : feature name, optional
        After a node, the feature to split on. The default is the node's own split.

    Returns
    -------
    Working
        `value` is the intrinsic value. `numbers` has each branch's `shares`.

    Examples
    --------
    >>> intrinsic_value([1, 2, 3, 4]).value
    2.0
    """
    context, evaluation = _evaluate_unlabeled(x, column, threshold, subset)
    fmt = NumberFormatter().fit_magnitude(evaluation.intrinsic_value)
    calculation = SplitCalculation(context.samples, evaluation, context.params.criterion, fmt)
    blocks = calculation.show_rho() + calculation.show_table(sizes_only=True)
    blocks += calculation.show_intrinsic_value() + fmt.footnote
    title = _fill_title(gettext("Intrinsic value (固有值) of {split}"), context, evaluation)
    return Working(title, blocks, evaluation.intrinsic_value, shares=_get_shares(evaluation))


def blanks(x: Any, column: Any = None, *, threshold: Any = None, subset: Any = None) -> Working:
    """Work out ρ, and the share of a row with a missing value that each branch gets.

    Parameters
    ----------
    x, column, threshold, subset
        As in `intrinsic_value`.

    Returns
    -------
    Working
        `value` is ρ. `numbers` has each branch's `shares`.

    Examples
    --------
    >>> blanks(["u", "u", "v", None]).value
    0.75
    """
    context, evaluation = _evaluate_unlabeled(x, column, threshold, subset)
    fmt = NumberFormatter()
    calculation = SplitCalculation(context.samples, evaluation, context.params.criterion, fmt)
    message = gettext("{feature} has no missing values here, so <m>ρ = 1</m>.")
    blocks = calculation.show_rho() or [
        Paragraph(message.format(feature=format_name(evaluation.split.feature_text)))
    ]
    blocks += calculation.show_missing_shares() + fmt.footnote
    title = _fill_title(gettext("Missing values (缺失值) in {split}"), context, evaluation)
    return Working(title, blocks, evaluation.rho, shares=_get_shares(evaluation))


def create_split_blocks(context: SplitContext, evaluation: SplitEvaluation) -> list[Block]:
    """Return the contingency table, the impurities, the gain, and any remark on it."""

    def show_score(calculation: SplitCalculation) -> list[Block]:
        blocks = calculation.show_gain()
        if context.params.criterion.uses_gain_ratio:
            blocks += calculation.show_intrinsic_value() + calculation.show_gain_ratio()
            if isinstance(context.params, J48Params):
                note = gettext(
                    "This is the notes' ratio. Real C4.5 corrects it for thresholds and missing "
                    "values: see explain.node."
                )
                blocks.append(Paragraph(note, style="note"))
        remark = _describe_effect(context, evaluation)
        return [*blocks, Paragraph(remark)] if remark else blocks

    return _create_blocks(context, evaluation, show_score)


def collect_numbers(evaluation: SplitEvaluation) -> dict[str, Any]:
    impurities = evaluation.branches.impurity.tolist()
    return {
        "before": evaluation.impurity_before,
        "after": evaluation.impurity_after,
        "gain": evaluation.gain,
        "rho": evaluation.rho,
        "intrinsic_value": evaluation.intrinsic_value,
        "ratio": evaluation.gain_ratio,
        "shares": _get_shares(evaluation),
        "impurities": dict(zip(evaluation.split.keys, impurities, strict=True)),
    }


def _get_shares(evaluation: SplitEvaluation) -> dict[Any, float]:
    return dict(zip(evaluation.split.keys, evaluation.shares.tolist(), strict=True))


def _evaluate_arguments(
    x: Any, y: Any, criterion: Any, threshold: Any, subset: Any
) -> tuple[SplitContext, SplitEvaluation]:
    context, chosen = resolve_split(x, y, criterion, threshold, subset)
    if chosen.keys and (evaluation := context.evaluate_split(chosen)).rho:
        return context, evaluation
    message = gettext(
        "{feature} is missing in every one of these rows, so it cannot split them. "
        "Choose another column."
    )
    raise ValueError(message.format(feature=chosen.feature_text))


def _evaluate_unlabeled(
    x: Any, column: Any, threshold: Any, subset: Any
) -> tuple[SplitContext, SplitEvaluation]:
    y = column if is_tree_like(x) else np.zeros(len(to_series(x, "x")), int)
    return _evaluate_arguments(x, y, None, threshold, subset)


def _create_blocks(
    context: SplitContext,
    evaluation: SplitEvaluation,
    show_score: Callable[[SplitCalculation], list[Block]],
) -> list[Block]:
    """Return ρ, the table and the impurities, followed by the blocks of `show_score`."""
    criterion = context.params.criterion

    def create_attempt(fmt: NumberFormatter) -> list[Block]:
        calculation = SplitCalculation(context.samples, evaluation, criterion, fmt)
        blocks = calculation.show_rho() + calculation.show_table() + calculation.show_impurities()
        return blocks + show_score(calculation)

    fmt = NumberFormatter.from_impurity(criterion, evaluation.impurity_before)
    return fmt.fit_magnitude(evaluation.gain).create_consistent(create_attempt)


def _fill_title(template: str, context: SplitContext, evaluation: SplitEvaluation) -> str:
    criterion, label = context.params.criterion, format_split(evaluation.split)
    impurity, term = gettext(criterion.impurity_label), criterion.chinese_term
    return format_title(template.format(split=label, impurity=impurity, term=term), context.node)


def _describe_effect(context: SplitContext, evaluation: SplitEvaluation) -> str:
    """Return a remark on a split that has no gain, or that changes no prediction."""
    samples, is_nonempty = context.samples, evaluation.branches.weight > 0
    if is_nonempty.sum() < 2:
        return gettext("All rows take one branch, so this is no split at all.")
    if evaluation.gain <= 0:
        message = gettext("The {impurity} does not decrease: this split alone gains nothing.")
        return message.format(impurity=gettext(context.params.criterion.impurity_label))
    if not (classes := samples.dataset.schema.target.classes):
        return ""
    missing = np.bincount(samples.y, samples.weights, len(classes)) - evaluation.known.value[0]
    counts = evaluation.branches.value + np.outer(evaluation.shares, missing)
    majority, *others = set(find_majority(counts[is_nonempty].T).tolist())
    message = gettext(
        "Every branch has the same majority, {label}, so this split by itself changes no "
        "prediction. It still has a gain because purity rose: the branches are less mixed than "
        "the whole, and their probabilities are sharper."
    )
    return "" if others else message.format(label=format_name(classes[majority]))
