"""Why a node has its split, or why it is a leaf."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from dtviz import c45
from dtviz.criteria import ENTROPY
from dtviz.explain import j48, labels, notation
from dtviz.explain.arguments import SplitContext, get_node
from dtviz.explain.impurity import create_class_blocks, create_loss_blocks
from dtviz.explain.number_format import NumberFormatter, drop_repeated_footnotes
from dtviz.explain.ranking import explain_ranking
from dtviz.explain.split_calculation import SplitCalculation
from dtviz.explain.splits import collect_numbers, create_split_blocks
from dtviz.explain.stopping import describe_stop_reason
from dtviz.explain.working import Block, Equation, Paragraph, Working
from dtviz.i18n import gettext, ngettext
from dtviz.model import J48Params, Node
from dtviz.rendering.formatting import format_weight, join_items

MAX_CONDITIONS = 6


def node(node: Any, id: int | None = None, *, X: Any = None, y: Any = None) -> Working:
    """Show a node's rows, rank its candidates and work out its split. For a leaf, call `leaf`.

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
        `value` is the split's gain. `numbers` has the entries of `split` and of `candidates`.

    Examples
    --------
    >>> import dtviz
    >>> node(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"])).text.splitlines()[0]
    'Why node 0 tests x ≤ 1.5'
    """
    node = get_node(node, id, X, y)
    if node.split is None:
        return leaf(node)
    is_j48, label = isinstance(node.tree.params, J48Params), labels.format_split(node.split)
    # J48 has its own gain ratio, so the common calculation stops at the gain.
    params = replace(node.tree.params, criterion=ENTROPY) if is_j48 else node.tree.params
    context = SplitContext(node.samples, params, node)
    evaluation = context.evaluate_split(node.split)
    steps = create_split_blocks(context, evaluation) if evaluation.rho else []
    numbers = collect_numbers(evaluation)
    if is_j48:
        ranking = c45.contest(node)
        ranking_blocks, _, scores = j48.explain_ranking(node, ranking)
        if chosen := j48.find_chosen(node, ranking):
            steps += j48.create_ratio_blocks(chosen, evaluation)
            numbers |= {"intrinsic_value": chosen.split_information, "ratio": chosen.gain_ratio}
    else:
        ranking_blocks, _, scores = explain_ranking(node)
    heading = Paragraph(gettext("The candidates"), style="heading")
    blocks: list[Block] = [_describe_rows(node), heading, *ranking_blocks]
    if steps:
        message = gettext("The worked solution for {split}")
        blocks += [Paragraph(message.format(split=label), style="heading"), *steps]
        calculation = SplitCalculation(
            node.samples, evaluation, params.criterion, NumberFormatter()
        )
        if calculation.has_missing:
            blocks += calculation.show_missing_shares()
    title = gettext("Why node {id} tests {split}").format(id=node.id, split=label)
    return Working(
        title, drop_repeated_footnotes(blocks), evaluation.gain, **numbers, scores=scores
    )


def leaf(node: Any, id: int | None = None, *, X: Any = None, y: Any = None) -> Working:
    """Show what a leaf predicts, and why growth stopped there.

    Parameters
    ----------
    node : node, tree or fitted model
    id : int, optional
        The leaf's id, after a tree or a model.
    X, y : optional
        The training rows. A loaded tree needs them only to list a regression leaf's targets.

    Returns
    -------
    Working
        `value` is the prediction. `numbers` has `impurity`, and the name of the reason in `stop`.

    Examples
    --------
    >>> import dtviz
    >>> solution = leaf(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]), 1)
    >>> solution.value, solution.numbers["stop"]
    ('a', 'PURE')
    """
    node = get_node(node, id, X, y)
    if not node.is_leaf:
        message = gettext("Node {id} is not a leaf: it tests {split}. Use explain.node.")
        raise ValueError(message.format(id=node.id, split=node.split))
    reason = [gettext("<b>Why growth stopped.</b>"), *describe_stop_reason(node)]
    blocks = [
        _describe_rows(node),
        *([] if node.is_empty else _create_impurity_blocks(node)),
        Paragraph(*labels.describe_prediction(node)),
        Paragraph(*reason, style="conclusion"),
    ]
    title = gettext("Why node {id} is a leaf (叶结点)").format(id=node.id)
    return Working(title, blocks, node.prediction, impurity=node.impurity, stop=node.stop.name)


def _create_impurity_blocks(node: Node) -> list[Block]:
    tree, criterion, impurity = node.tree, node.tree.params.criterion, node.impurity
    if tree.classes:
        return create_class_blocks(tree.classes, tree.stats.value[node.id], criterion, impurity)
    if tree.training_data is not None:
        return create_loss_blocks(node.samples, node.prediction, impurity)
    fmt = NumberFormatter.from_impurity(criterion, impurity)
    formula = notation.format_formula(criterion, is_weighted=labels.has_weights(tree))
    note = gettext("A saved tree does not hold the targets. Pass X and y to see each term.")
    return [
        Equation(f"{criterion.symbol}(D)", [formula, *fmt.format_result(impurity)]),
        Paragraph(note, style="note"),
    ]


def _describe_rows(node: Node) -> Paragraph:
    exact_count = NumberFormatter().format_weight(node.n_rows)
    if "<f>" in exact_count:
        message = gettext("It holds {count} training rows (exactly <m>{fraction}</m>).")
    else:
        message = ngettext(
            "It holds {count} training row.", "It holds {count} training rows.", node.n_rows
        )
    size = message.format(count=format_weight(node.n_rows), fraction=exact_count)
    sentences = [_describe_path(node), size]
    if labels.has_weights(node.tree):
        message = gettext("The total weight is {weight}.")
        sentences.append(message.format(weight=format_weight(node.weight)))
    if node.tree.training_data is None:
        has_fractions = not exact_count.isdigit()
    else:
        has_fractions = bool((node.samples.fractions < 1).any())
    if has_fractions:
        sentences.append(gettext("A row with a missing value higher up counts only in part."))
    return Paragraph(*sentences)


def _describe_path(node: Node) -> str:
    conditions = [
        labels.format_condition(parent.split, child.branch)
        for parent, child in pairwise(node.path[-MAX_CONDITIONS - 1 :])
        if parent.split
    ]
    if not conditions:
        return gettext("Node 0 is the root.")
    if earlier_count := node.depth - len(conditions):
        message = ngettext(
            "Node {id} is reached by {count:,} earlier condition, and then {conditions}.",
            "Node {id} is reached by {count:,} earlier conditions, and then {conditions}.",
            earlier_count,
        )
    else:
        message = gettext("Node {id} is reached by {conditions}.")
    listed = join_items(conditions, conjunction=True)
    return message.format(id=node.id, count=earlier_count, conditions=listed)
