"""What C4.5 adds to the notes' gain ratio, for the trees of `J48Classifier`."""

from typing import Any

import numpy as np

from dtviz.c45 import J48Candidate, J48Ranking
from dtviz.c45.tolerance import EPSILON
from dtviz.criteria import ENTROPY
from dtviz.explain.labels import MAX_CANDIDATES, describe_truncation, format_split
from dtviz.explain.markup import format_fraction, format_math, format_name, join_names
from dtviz.explain.notation import substitute_counts
from dtviz.explain.number_format import NumberFormatter
from dtviz.explain.working import Block, Equation, Paragraph, TableBlock
from dtviz.i18n import gettext, ngettext
from dtviz.model import Node
from dtviz.training import SplitEvaluation


def find_chosen(node: Node, ranking: J48Ranking) -> J48Candidate | None:
    """Return the best candidate if it is the node's own split, which subtree raising can undo."""
    best = next((entry for entry in ranking.entries if entry.is_best), None)
    is_chosen = best and node.split and node.samples.is_same_partition(best.split, node.split)
    return best if is_chosen else None


def explain_ranking(node: Node, ranking: J48Ranking) -> tuple[list[Block], Any, dict[Any, float]]:
    """Return the blocks of a node's ranking, the winning feature, and each feature's ratio."""
    entries, chosen = ranking.entries, find_chosen(node, ranking)
    if node.split and not chosen:
        message = gettext(
            "The split <b>{split}</b> did not win on these rows. It was chosen on other rows, and "
            "came to them when pruning raised a subtree to replace its parent."
        ).format(split=format_split(node.split))
        return [Paragraph(message, style="conclusion")], node.feature, {}
    if not entries:
        message = gettext("No feature can fill two branches with enough rows.")
        return [Paragraph(message, style="conclusion")], None, {}

    listed, first = entries[:MAX_CANDIDATES], entries[0]
    fmt = NumberFormatter().fit_magnitude(first.gain)
    fmt = fmt.distinguish_values(entry.gain_ratio for entry in listed[:2])
    has_penalty = any(entry.penalty for entry in listed)
    columns = slice(0 if has_penalty else 2, None)
    rows = []
    for entry in listed:
        label = format_split(node.split if entry is chosen else entry.split)
        scores = map(format_math, _format_scores(entry, fmt)[columns])
        rows.append([label, *scores, _get_remark(entry, first)])
    header = [gettext("raw gain"), gettext("penalty"), gettext("gain"), "IV", gettext("gain ratio")]
    header = [gettext("split"), *header[columns], ""]
    table = TableBlock(header, rows, [0] if first.is_best else [], text_columns=(0, -1))

    sentences = [gettext("Each feature offers its best split.")]
    if has_penalty:
        sentences.append(gettext("A threshold pays a penalty for having been picked from many."))
    message = gettext(
        "C4.5 drops the candidates whose gain is more than 0.001 below the mean, {mean}. The "
        "highest gain ratio among the rest wins."
    )
    sentences.append(message.format(mean=fmt.format_decimal(ranking.mean_gain)))
    if excluded := [entry.split.feature_text for entry in entries if not entry.is_averaged]:
        message = gettext("Left out of the mean, for having no gain or very many values: {names}.")
        sentences.append(message.format(names=join_names(excluded)))
    sentences.append(describe_truncation(len(listed), len(entries)))

    if not first.is_best:
        message = gettext("No candidate passes with a gain ratio above 0.")
    elif node.is_leaf:
        message = gettext("<b>{split}</b> would win, but this node is a leaf.")
    else:
        message = gettext("<b>{split}</b> wins.")
    conclusion = Paragraph(message.format(split=rows[0][0]), style="conclusion")
    blocks = [Paragraph(*sentences), table, *fmt.footnote, conclusion]
    ratios = {entry.split.feature: entry.gain_ratio for entry in entries}
    return blocks, first.split.feature if first.is_best else None, ratios


def create_ratio_blocks(entry: J48Candidate, evaluation: SplitEvaluation) -> list[Block]:
    """Return the steps from the information gain to C4.5's gain ratio."""
    missing_weight, count = evaluation.weight - evaluation.known.weight[0], entry.threshold_count

    def create_attempt(fmt: NumberFormatter) -> list[Block]:
        raw_gain, penalty, gain, divisor, ratio = _format_scores(entry, fmt)
        blocks: list[Block] = []
        if count:
            message = ngettext(
                "C4.5 could choose among {count:,} threshold, and charges for the choice.",
                "C4.5 could choose among {count:,} thresholds, and charges for the choice.",
                count,
            )
            snapping = gettext("It then lowers the threshold to a value in the table.")
            bits = format_fraction(f"log₂({count})", fmt.format_weight(evaluation.weight))
            difference = [f"{raw_gain} − {penalty}", f"<b>{gain}</b>"]
            blocks += [
                Paragraph(message.format(count=count), snapping),
                Equation(format_name(gettext("penalty")), [bits, penalty]),
                Equation(format_name(gettext("gain")), difference),
            ]
        if missing_weight:
            message = gettext(
                "Divide by IV, the entropy of the branch sizes, with the missing values as one "
                "more branch:"
            )
        else:
            message = gettext("Divide by IV, the entropy of the branch sizes:")
        sizes = np.append(evaluation.branches.weight, missing_weight)
        quotient = [format_fraction(gain, divisor), f"<b>{ratio}</b>"]
        return [
            *blocks,
            Paragraph(message),
            Equation("IV", [substitute_counts(ENTROPY, sizes, fmt), divisor]),
            Equation(format_name(gettext("gain ratio")), quotient),
        ]

    return NumberFormatter().fit_magnitude(entry.gain).create_consistent(create_attempt)


def _format_scores(entry: J48Candidate, fmt: NumberFormatter) -> list[str]:
    """Format the raw gain, the penalty, the gain, the split information and the ratio."""
    numbers = entry.raw_gain, entry.penalty, entry.gain, entry.split_information, entry.gain_ratio
    raw_gain, penalty, gain, divisor, ratio = map(fmt.format_decimal, numbers)
    fmt.check_result(raw_gain.value - penalty.value, entry.gain)
    fmt.check_result(gain.value / (divisor.value or 1), entry.gain_ratio)
    return [raw_gain, penalty, gain, divisor, ratio]


def _get_remark(entry: J48Candidate, first: J48Candidate) -> str:
    if entry.is_best:
        return gettext("<b>best</b>")
    if entry.is_eligible:
        is_tied = first.is_best and first.gain_ratio - entry.gain_ratio <= EPSILON
        return gettext("tie; the leftmost wins") if is_tied else ""
    if entry.threshold_count and entry.gain <= EPSILON:
        return gettext("no gain left")
    return gettext("<t>gain below the mean</t>")
