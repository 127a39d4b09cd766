"""The ranking of the features' best splits at one node."""

from dataclasses import replace
from typing import Any

from dtviz import c45
from dtviz.criteria import Criterion
from dtviz.explain import j48, labels, notation
from dtviz.explain.arguments import SplitContext, get_node
from dtviz.explain.labels import MAX_CANDIDATES, format_split
from dtviz.explain.markup import ROUNDED, format_math, join_names
from dtviz.explain.number_format import NumberFormatter
from dtviz.explain.working import Block, Paragraph, TableBlock, Working
from dtviz.i18n import gettext, ngettext
from dtviz.model import J48Params, LinearSplit, Node, TreeParams
from dtviz.rendering.formatting import join_items
from dtviz.training import SplitCandidate, SplitEvaluation, SplitRanking, rank_splits


def candidates(node: Any, id: int | None = None, *, X: Any = None, y: Any = None) -> Working:
    """Rank each feature's best split at a node.

    Parameters
    ----------
    node : node, tree or fitted model
    id : int, optional
        The node's id. A tree or a model stands for its root by default.
    X, y : optional
        The training rows, which a loaded tree needs.

    Returns
    -------
    Working
        `value` is the name of the winning feature, or None. `numbers["scores"]` maps each feature
        to its gain; under gain ratio, to its ratio.

    Examples
    --------
    >>> import dtviz
    >>> model = dtviz.ID3Classifier().fit({"p": list("uvuv"), "q": list("uuvv")}, list("aabb"))
    >>> candidates(model).numbers["scores"]
    {'q': 1.0, 'p': 0.0}
    """
    node = get_node(node, id, X, y)
    title = gettext("The candidates (候选划分) at {node}").format(node=labels.format_node(node))
    if node.is_empty:
        message = gettext("No training row reaches this node, so there is nothing to split.")
        return Working(title, [Paragraph(message)], None, scores={})
    if isinstance(node.tree.params, J48Params):
        blocks, feature, scores = j48.explain_ranking(node, c45.contest(node))
    else:
        blocks, feature, scores = explain_ranking(node)
    return Working(title, blocks, feature, scores=scores)


def explain_ranking(node: Node) -> tuple[list[Block], Any, dict[Any, float]]:
    """Return the blocks of a node's ranking, the winning feature, and each feature's score."""
    samples, params = node.samples, node.tree.params
    context, ranking = SplitContext(samples, params, node), rank_splits(samples, params)
    entries: list[SplitEvaluation] = [*ranking.candidates]
    randomness, is_greedy = _describe_randomness(params), True
    if node.split:
        others = [e for e in entries if not samples.is_same_partition(e.split, node.split)]
        is_greedy = bool(entries) and entries[0] not in others
        actual = context.evaluate_split(node.split)
        # The node's own split has the label that the tree shows.
        entries = [replace(entries[0], **vars(actual)) if is_greedy else actual, *others]
    if not entries:
        return [Paragraph(_describe_unsplittable(ranking, params), style="conclusion")], None, {}

    if randomness and not is_greedy:  # the draws are not recorded, so there is no ranking
        entries = entries[:1]
        blocks = _describe_random_choice(entries[0], ranking, params)
    else:
        blocks = _create_table(entries, ranking.mean_gain, params)
        if ranking.unsplittable:
            blocks.append(Paragraph(_describe_unsplittable(ranking, params), style="note"))
        if randomness:
            note = gettext("The table shows a full search.")
            blocks.append(Paragraph(*randomness, note, style="note"))
        if is_greedy:
            blocks.append(_describe_winner(entries, node))
        else:
            blocks.append(_describe_override(entries[0], ranking, params))
    # A manual split and the learner's split may share a feature. The first one counts.
    scores: dict[Any, float] = {}
    for entry in entries:
        scores.setdefault(entry.split.feature, _get_score(entry, params.criterion))
    return blocks + context.create_absence_note(entries[0]), entries[0].split.feature, scores


def _get_score(evaluation: SplitEvaluation, criterion: Criterion) -> float:
    return evaluation.gain_ratio if criterion.uses_gain_ratio else evaluation.gain


def _create_formatter(entries: list[SplitEvaluation], criterion: Criterion) -> NumberFormatter:
    fmt = NumberFormatter.from_impurity(criterion, entries[0].impurity_before)
    scores = [_get_score(entry, criterion) for entry in entries]
    return fmt.fit_magnitude(entries[0].gain).distinguish_values(scores)


def _create_table(
    entries: list[SplitEvaluation], mean_gain: float, params: TreeParams
) -> list[Block]:
    criterion, listed = params.criterion, entries[:MAX_CANDIDATES]
    fmt = _create_formatter(listed, criterion).limit_fractions(e.impurity_after for e in listed)
    has_missing = not criterion.uses_gain_ratio and any(entry.rho < 1 for entry in listed)
    header = [notation.get_after_label(criterion), gettext("gain")]
    if criterion.uses_gain_ratio:
        nearest = min(listed, key=lambda entry: abs(entry.gain - mean_gain))
        fmt = fmt.distinguish_values([nearest.gain, mean_gain])
        header = [gettext("gain"), "IV", gettext("gain ratio")]
        rule = gettext(
            "C4.5 first drops the candidates whose gain is below the mean, {mean}. The highest "
            "gain ratio among the rest wins."
        ).format(mean=fmt.format_decimal(mean_gain))
    elif has_missing:
        header = [format_math("ρ"), gettext("before"), *header]
        rule = gettext(
            "Each gain is the decrease in {impurity} on the rows with a known value, times their "
            "share <m>ρ</m>. The highest wins."
        ).format(impurity=gettext(criterion.impurity_label))
    else:
        before = fmt.format_statement(f"{criterion.symbol}(D)", listed[0].impurity_before)
        rule = gettext("Each gain is the decrease from {before}. The highest wins.")
        rule = rule.format(before=before)
    sentences = [gettext("Each feature offers its best split."), rule]
    if params.max_bins:
        message = gettext("Only the edges of {count} bins are tried as thresholds.")
        sentences.append(message.format(count=params.max_bins))
    sentences.append(labels.describe_truncation(len(listed), len(entries)))

    rows, has_tie = [], len(_list_best(entries)) > 1
    for entry in listed:
        scores = map(format_math, _format_scores(entry, criterion, has_missing, fmt))
        rows.append([format_split(entry.split), *scores, _get_remark(entry, entries[0], has_tie)])
    table = TableBlock([gettext("split"), *header, ""], rows, [0], text_columns=(0, -1))
    return [Paragraph(*sentences), table, *fmt.footnote]


def _format_scores(
    entry: SplitEvaluation, criterion: Criterion, has_missing: bool, fmt: NumberFormatter
) -> list[str]:
    gain = fmt.format_decimal(entry.gain)
    if criterion.uses_gain_ratio:
        divisor = fmt.format_decimal(entry.intrinsic_value)
        fmt.check_result(gain.value / (divisor.value or 1), entry.gain_ratio)
        return [gain, divisor, fmt.format_decimal(entry.gain_ratio)]
    before, after = map(fmt.format_operand, (entry.impurity_before, entry.impurity_after))
    fmt.check_result(entry.rho * (before.value - after.value), entry.gain)
    if not has_missing:
        return [fmt.format_cell(entry.impurity_after), gain]
    rho = fmt.format_share(entry.known.weight[0], entry.weight)
    if entry.rho == 1 or ROUNDED in rho:
        rho = fmt.format_decimal(entry.rho, 3)
    return [rho, before, fmt.format_cell(entry.impurity_after), gain]


def _list_best(entries: list[SplitEvaluation]) -> list[SplitCandidate]:
    return [entry for entry in entries if isinstance(entry, SplitCandidate) and entry.is_best]


def _get_remark(entry: SplitEvaluation, first: SplitEvaluation, has_tie: bool) -> str:
    if not isinstance(entry, SplitCandidate):
        return gettext("<b>chosen</b>")
    if not entry.is_eligible:
        return gettext("<t>gain below the mean</t>")
    if not entry.is_best:
        return ""
    if isinstance(first.split, LinearSplit):
        return gettext("best on one feature")
    if not isinstance(first, SplitCandidate):
        return gettext("the learner's choice")
    if has_tie:
        return gettext("<b>tie, leftmost</b>") if entry is first else gettext("tie")
    return gettext("<b>best</b>")


def _describe_unsplittable(ranking: SplitRanking, params: TreeParams) -> str:
    count = len(ranking.unsplittable)
    if params.max_bins:
        message = ngettext(
            "{features} offers no split: its values here are in one bin, or no split meets the "
            "size limits.",
            "{features} offer no split: the values of each are in one bin, or no split meets the "
            "size limits.",
            count,
        )
    elif params.min_weight_leaf or params.min_samples_leaf > 0:
        message = ngettext(
            "{features} offers no split: it has fewer than two values here, or no split within "
            "the size limits.",
            "{features} offer no split: each has fewer than two values here, or no split within "
            "the size limits.",
            count,
        )
    else:
        message = ngettext(
            "{features} offers no split: it has fewer than two values here.",
            "{features} offer no split: each has fewer than two values here.",
            count,
        )
    return message.format(features=join_names(ranking.unsplittable))


def _describe_winner(entries: list[SplitEvaluation], node: Node) -> Paragraph:
    tied = [format_split(entry.split) for entry in _list_best(entries)]
    if len(tied) > 1 and node.is_leaf:
        message = gettext("{tied} tie. A tie goes to the leftmost column, so {split} would win.")
    elif len(tied) > 1:
        message = gettext("{tied} tie. A tie goes to the leftmost column, so {split} wins.")
    elif node.is_leaf:
        message = gettext("{split} would win, with the highest {score}.")
    else:
        message = gettext("{split} wins, with the highest {score}.")
    winner = message.format(
        split=f"<b>{format_split(entries[0].split)}</b>",
        tied=join_items(tied, 6, conjunction=True),
        score=_get_score_label(node.tree.params.criterion),
    )
    remark = ""
    if node.is_leaf:
        remark = gettext("But this node is a leaf.")
    elif entries[0].gain <= 0:
        remark = gettext(
            "It gains nothing, but it separates the rows, so a split below it may (as in XOR)."
        )
    return Paragraph(winner, remark, style="conclusion")


def _get_score_label(criterion: Criterion) -> str:
    return gettext("gain ratio") if criterion.uses_gain_ratio else gettext("gain")


def _describe_override(
    actual: SplitEvaluation, ranking: SplitRanking, params: TreeParams
) -> Paragraph:
    """Explain a split that is not the greedy search's best."""
    label, alternative = format_split(actual.split), ""
    if params.splitter == "oblique" and isinstance(actual.split, LinearSplit):
        message = gettext(
            "<b>{split}</b> wins: this sum of features gains more than any split on one feature."
        )
    else:
        message = gettext("This node's split, <b>{split}</b>, was set by hand.")
        if ranking.best:
            alternative = gettext("The learner would have taken {split}.")
            alternative = alternative.format(split=format_split(ranking.best.split))
    return Paragraph(message.format(split=label), alternative, style="conclusion")


def _describe_randomness(params: TreeParams) -> list[str]:
    sentences = []
    if params.max_features:
        message = gettext("This tree draws {count} of the features at random at each node.")
        sentences.append(message.format(count=params.max_features))
    if params.splitter == "random":
        sentences.append(gettext("This tree tries one random threshold for each numeric feature."))
    return sentences


def _describe_random_choice(
    actual: SplitEvaluation, ranking: SplitRanking, params: TreeParams
) -> list[Block]:
    choice = gettext("Of those drawn, <b>{split}</b> was the best.")
    sentences = [*_describe_randomness(params), choice.format(split=format_split(actual.split))]
    blocks: list[Block] = [Paragraph(*sentences, style="conclusion")]
    if best := ranking.best:
        criterion = params.criterion
        fmt = _create_formatter([actual, best], criterion)
        comparison = gettext(
            "Its {score} is {actual}. A full search would have taken {split}, with {best}."
        ).format(
            score=_get_score_label(criterion),
            actual=fmt.format_decimal(_get_score(actual, criterion)),
            split=format_split(best.split),
            best=fmt.format_decimal(_get_score(best, criterion)),
        )
        blocks.append(Paragraph(comparison))
    return blocks
