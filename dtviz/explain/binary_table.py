"""The table that compares the binary splits of one feature, and its conclusion."""

from collections.abc import Sequence

from dtviz._utils.arrays import BoolArray
from dtviz.explain import labels, notation
from dtviz.explain.arguments import SplitContext
from dtviz.explain.markup import format_math, format_name
from dtviz.explain.number_format import NumberFormatter
from dtviz.explain.working import Block, Paragraph, TableBlock
from dtviz.i18n import gettext
from dtviz.model import Split, SubsetSplit
from dtviz.training import (
    SplitEvaluation,
)


def create_split_table(
    context: SplitContext,
    evaluations: Sequence[SplitEvaluation],
    is_best: BoolArray,
    is_allowed: BoolArray,
) -> list[Block]:
    """Tabulate each split's two branches and its score."""
    criterion, dataset, first = context.params.criterion, context.samples.dataset, evaluations[0]
    classes, before, rho = dataset.schema.target.classes, first.impurity_before, first.rho
    has_counts, is_subset = 0 < len(classes) <= 4, isinstance(first.split, SubsetSplit)
    # The two best scores must print differently, unless they differ only by rounding error.
    relative_gains = sorted({round(e.gain / (before or 1), 10) for e in evaluations})
    top_gains = [gain * before for gain in relative_gains[-2:]]
    fmt = NumberFormatter.from_impurity(criterion, before).fit_magnitude(top_gains[-1])
    fmt = fmt.distinguish_values(top_gains).distinguish_values(before - g / rho for g in top_gains)
    fmt = fmt.limit_fractions(evaluation.impurity_after for evaluation in evaluations)

    rows, printed_before = [], fmt.format_operand(before).value
    for i, evaluation in enumerate(evaluations):
        after, gain, branches = evaluation.impurity_after, evaluation.gain, evaluation.branches
        fmt.check_result(rho * (printed_before - fmt.format_operand(after).value), gain)
        label = labels.format_branch(evaluation.split, 0)
        if is_subset:
            second = labels.format_branch(evaluation.split, 1)
            label = gettext("{first} against {second}").format(first=label, second=second)
        sizes = branches.value if has_counts else branches.weight[:, None]
        sides = [f"<t><m>{' : '.join(map(fmt.format_weight, size))}</m></t>" for size in sizes]
        scores = map(format_math, (fmt.format_cell(after), fmt.format_decimal(gain)))
        remark = "" if is_allowed[i] else gettext("<t>a side is too small</t>")
        rows.append([label, *sides, *scores, gettext("<b>best</b>") if is_best[i] else remark])

    if has_counts:
        content = gettext("Each side shows its counts as {classes}.")
        content = content.format(classes=" : ".join(map(format_name, classes)))
    elif dataset.weights is None:
        content = gettext("Each side shows its number of rows.")
    else:
        content = gettext("Each side shows its weight.")
    if rho < 1:
        share = fmt.format_share(first.known.weight[0], first.weight)
        gain_rule = gettext(
            "The gain is how far that is below {before}, times the known share <m>ρ = {rho}</m>."
        ).format(before=fmt.format_statement(f"{criterion.symbol}(D\u0303)", before), rho=share)
    else:
        gain_rule = gettext("The gain is how far that is below {before}.")
        gain_rule = gain_rule.format(before=fmt.format_statement(f"{criterion.symbol}(D)", before))
    after_label = notation.get_after_label(criterion)
    after_rule = gettext("Weighting the two sides by their size gives the “{header}” column.")
    if is_subset:
        sides = [gettext("first"), gettext("second")]
    else:
        sides = [gettext("≤ side"), gettext("&gt; side")]
    header = [format_name(first.split.feature_text), *sides, after_label, gettext("gain"), ""]
    table = TableBlock(header, rows, is_best.nonzero()[0].tolist(), text_columns=(0, -1))
    introduction = Paragraph(content, after_rule.format(header=after_label), gain_rule)
    return [introduction, table, *fmt.footnote]


def create_conclusion(context: SplitContext, best: Split | None, tie_count: int) -> Paragraph:
    if best is None:
        message = gettext("Every split leaves a side below the size limits.")
        return Paragraph(message, style="conclusion")
    if tie_count <= 1:
        message = gettext("The best is <b>{split}</b>.")
    elif isinstance(best, SubsetSplit):
        message = gettext(
            "{count:,} splits tie for the best gain. The learner takes the first that it finds: "
            "<b>{split}</b>."
        )
    else:
        message = gettext(
            "{count:,} splits tie for the best gain. The learner takes the lowest threshold: "
            "<b>{split}</b>."
        )
    sentences = [message.format(count=tie_count, split=labels.format_split(best))]
    if context.params.criterion.uses_gain_ratio:
        sentences += [gettext("Gain ratio compares features; within one, the gain decides.")]
    actual = context.node.split if context.node else None
    if actual and actual.feature == best.feature and str(actual) != str(best):
        sentences.append(_describe_difference(context, actual, best))
    return Paragraph(*sentences, style="conclusion")


def _describe_difference(context: SplitContext, actual: Split, best: Split) -> str:
    """Say why the node's `actual` split of a feature is not the `best` one in the table."""
    params = context.params
    if isinstance(actual, SubsetSplit) and context.samples.is_same_partition(actual, best):
        message = gettext("The node's own split, {split}, divides these rows in the same way.")
    elif params.splitter == "random":
        message = gettext("The node itself tests {split}: this tree draws thresholds at random.")
    elif params.splitter == "c45":
        message = gettext(
            "The node itself tests {split}: C4.5 has rules of its own, which explain.node shows."
        )
    elif params.max_bins:
        message = gettext(
            "The node itself tests {split}: with max_bins={max_bins} it tries only the edges of "
            "its bins."
        )
    else:
        message = gettext("The node itself tests {split}: it was not chosen from this list.")
    return message.format(split=labels.format_split(actual), max_bins=params.max_bins)
