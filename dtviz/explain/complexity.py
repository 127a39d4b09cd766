"""Cost-complexity pruning: C_α, α_eff and the weakest link."""

import math
from numbers import Real
from typing import Any

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.explain.arguments import get_node
from dtviz.explain.labels import format_split
from dtviz.explain.markup import format_fraction, format_math
from dtviz.explain.notation import MAX_WEIGHTED_TERMS, format_weighted_impurity
from dtviz.explain.number_format import NumberFormatter
from dtviz.explain.working import Block, Equation, Paragraph, TableBlock, Working
from dtviz.i18n import gettext, ngettext
from dtviz.model import Node, Tree
from dtviz.model.tree import get_tree
from dtviz.pruning import PruningSequence
from dtviz.pruning.cost_complexity import MIN_POSITIVE_ALPHA
from dtviz.rendering.formatting import format_significant, format_weight, join_items

MAX_LISTED_SUBTREES = 12
_ALPHA_EFF, _C_ALPHA = "α<sub>eff</sub>", "C<sub>α</sub>(T)"
_ALPHA_FORMULA = format_fraction("C(t) − C(Tₜ)", "|Tₜ| − 1")


def effective_alpha(node: Any, id: int | None = None, *, X: Any = None, y: Any = None) -> Working:
    """Work out α_eff: the α from which one leaf costs no more than a node's subtree.

    Parameters
    ----------
    node : node, tree or fitted model
    id : int, optional
        The node's id. A tree or a model stands for its root by default.
    X, y : optional
        The training rows. A loaded tree does not need them here.

    Returns
    -------
    Working
        `value` is α_eff. `numbers` has the costs `as_leaf` and `as_subtree`, and `n_leaves`.

    Examples
    --------
    >>> import dtviz
    >>> effective_alpha(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"])).value
    0.5
    """
    node = get_node(node, id, X, y)
    if node.is_leaf:
        message = gettext("Node {id} is a leaf, so it has no α_eff. Choose a node with a split.")
        raise ValueError(message.format(id=node.id))
    tree, count = node.tree, int(node.tree.subtree_leaf_counts[node.id])
    as_leaf, as_subtree, alpha = (float(array[node.id]) for array in _compute_costs(tree))
    leaf_heading = gettext("If the node <m>t</m> were one leaf:")
    subtree_heading = ngettext(
        "With its subtree <m>Tₜ</m>, of {count:,} leaf:",
        "With its subtree <m>Tₜ</m>, of {count:,} leaves:",
        count,
    )

    def create_attempt(fmt: NumberFormatter) -> list[Block]:
        first, second = fmt.format_operand(as_leaf), fmt.format_operand(as_subtree)
        fmt.check_result((first.value - second.value) / max(count - 1, 1), alpha)
        quotient = format_fraction(f"{first} − {second}", f"{count} − 1")
        return [
            Paragraph(_define_cost(tree), leaf_heading),
            Equation("C(t)", _format_cost(tree, np.array([node.id]), as_leaf, fmt)),
            Paragraph(subtree_heading.format(count=count)),
            Equation("C(Tₜ)", _format_cost(tree, _list_leaves(node), as_subtree, fmt)),
            Paragraph(gettext("The cost that is saved for each extra leaf:")),
            Equation(_ALPHA_EFF, [_ALPHA_FORMULA, quotient, *fmt.format_result(alpha)]),
        ]

    conclusion = gettext(
        "Once <m>α</m> reaches <m>α<sub>eff</sub></m>, one leaf costs no more than this subtree."
    )
    blocks = _create_formatter(tree, alpha).create_consistent(create_attempt)
    blocks += [Paragraph(conclusion, style="conclusion"), _describe_unit(tree)]
    title = gettext("The effective α (有效 α) of node {id}, which tests {split}")
    title = title.format(id=node.id, split=format_split(node.split))
    return Working(title, blocks, alpha, as_leaf=as_leaf, as_subtree=as_subtree, n_leaves=count)


def weakest_link(model: Any, *, X: Any = None, y: Any = None) -> Working:
    """List the α_eff of every node with a split, lowest first.

    Parameters
    ----------
    model : tree or fitted model
    X, y : optional
        The training rows. A loaded tree does not need them here.

    Returns
    -------
    Working
        `value` is the lowest α_eff, or None for a single leaf. `numbers` has all `alphas` by node
        id, and the ids of the `weakest`.

    Examples
    --------
    >>> import dtviz
    >>> weakest_link(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"])).numbers
    {'alphas': {0: 0.5}, 'weakest': [0]}
    """
    tree, title = get_tree(model, X, y), gettext("The weakest link (最弱连接)")
    if tree.root.is_leaf:
        message = gettext("The tree is a single leaf, so there is nothing left to cut.")
        return Working(title, [Paragraph(message)], None, alphas={}, weakest=[])
    as_leaf, as_subtree, alpha = _compute_costs(tree)
    sequence = PruningSequence.from_tree(tree)
    ids, weakest = tree.internal_ids, sequence.find_weakest_links(0)
    ranked = ids[np.lexsort((alpha[ids], ~np.isin(ids, weakest)))]
    listed, lowest = ranked[:MAX_LISTED_SUBTREES].tolist(), float(alpha[weakest[0]])
    fmt = _create_formatter(tree, lowest).distinguish_values(alpha[listed[: len(weakest) + 1]])

    rows = []
    for id in listed:
        first, second, third = map(fmt.format_decimal, (as_leaf[id], as_subtree[id], alpha[id]))
        count = tree.subtree_leaf_counts[id]
        fmt.check_result((first.value - second.value) / max(count - 1, 1), alpha[id])
        cells = map(format_math, (first, second, count, third))
        remark = gettext("<b>weakest</b>") if id in weakest else ""
        rows.append([str(id), format_split(tree.node(id).split), *cells, remark])
    symbols = map(format_math, ("C(t)", "C(Tₜ)", "|Tₜ|", _ALPHA_EFF))
    header = [gettext("node"), gettext("test"), *symbols, ""]
    method = gettext(
        "Each node <m>t</m> with a test could be one leaf, or keep its subtree <m>Tₜ</m> of "
        "<m>|Tₜ|</m> leaves. <m>α<sub>eff</sub></m> is the cost that the subtree saves for each "
        "extra leaf."
    )
    sentences = [_define_cost(tree), method]
    if len(listed) < len(ids):
        message = gettext("Listed are the lowest {listed} of {total:,}.")
        sentences.append(message.format(listed=len(listed), total=len(ids)))
    links = ngettext(
        "Node {ids} is the weakest link.",
        "Nodes {ids} tie as the weakest links, and go together.",
        len(weakest),
    ).format(ids=join_items(map(str, weakest), 6, conjunction=True))
    if sequence.alphas[1] > MIN_POSITIVE_ALPHA:
        statement = fmt.format_statement("α", sequence.alphas[1])
        cut = gettext("The cut comes at {alpha}.").format(alpha=statement)
    else:
        cut = gettext("The cut comes as soon as <m>α</m> is above 0.")
    blocks = [
        Paragraph(*sentences),
        Equation(_ALPHA_EFF, _ALPHA_FORMULA),
        TableBlock(header, rows, range(len(weakest)), text_columns=(1, -1)),
        *fmt.footnote,
        Paragraph(links, cut, style="conclusion"),
        _describe_unit(tree),
    ]
    alphas = dict(zip(ranked.tolist(), alpha[ranked].tolist(), strict=True))
    return Working(title, blocks, lowest, alphas=alphas, weakest=weakest)


def cost_complexity(model: Any, alpha: float, *, X: Any = None, y: Any = None) -> Working:
    """Work out C_α(T) for a tree, and for the subtrees on its pruning path.

    Parameters
    ----------
    model : tree or fitted model
    alpha : float
        The cost of a leaf, in the unit of `ccp_alpha`.
    X, y : optional
        The training rows. A loaded tree does not need them here.

    Returns
    -------
    Working
        `value` is the whole tree's C_α. `numbers` has its `cost` C(T) and `n_leaves`, and the
        `lowest` C_α on the path.

    Examples
    --------
    >>> import dtviz
    >>> cost_complexity(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]), 0.1).value
    0.2
    """
    tree = get_tree(model, X, y)
    if not (isinstance(alpha, Real) and 0 <= alpha < math.inf):
        message = gettext("alpha must be a finite number from 0 up, not {alpha!r}.")
        raise ValueError(message.format(alpha=alpha))
    sequence = PruningSequence.from_tree(tree)
    costs, sizes, best = sequence.impurities, sequence.leaf_counts, int(sequence.find_step(alpha))
    totals = costs + alpha * sizes
    start = max(min(best - MAX_LISTED_SUBTREES // 2, len(sequence) - MAX_LISTED_SUBTREES), 0)
    listed = range(start, min(start + MAX_LISTED_SUBTREES, len(sequence)))
    if len(listed) < len(sequence):
        heading = gettext(
            "The same for {listed} of the {total:,} subtrees that weakest-link pruning passes "
            "through:"
        ).format(listed=len(listed), total=len(sequence))
    else:
        heading = gettext("The same for the subtrees that weakest-link pruning passes through:")
    penalty_rule = gettext("Each of the <m>|T|</m> leaves also pays <m>α</m>.")

    def create_attempt(fmt: NumberFormatter) -> list[Block]:
        cost, factor = fmt.format_operand(costs[0]), fmt.format_decimal(alpha, fmt.decimals + 3)
        fmt.check_result(cost.value + factor.value * sizes[0], totals[0])
        total = [f"{cost} + {factor} × {sizes[0]}", f"<b>{fmt.format_decimal(totals[0])}</b>"]
        rows = []
        for step in listed:
            cost, penalty = map(fmt.format_decimal, (costs[step], alpha * sizes[step]))
            fmt.check_result(cost.value + penalty.value, totals[step])
            cells = map(format_math, (sizes[step], cost, penalty, fmt.format_decimal(totals[step])))
            rows.append([*cells, gettext("<b>lowest</b>") if step == best else ""])
        header = [*map(format_math, ("|T|", "C(T)", "α |T|", _C_ALPHA)), ""]
        return [
            Paragraph(_define_cost(tree), penalty_rule),
            Equation("C(T)", _format_cost(tree, _list_leaves(tree.root), costs[0], fmt)),
            Equation(_C_ALPHA, ["C(T) + α |T|", *total]),
            Paragraph(heading),
            TableBlock(header, rows, [best - start], text_columns=(-1,)),
        ]

    if best:
        message = ngettext(
            "At this <m>α</m>, pruning keeps <b>the subtree with {count:,} leaf</b>.",
            "At this <m>α</m>, pruning keeps <b>the subtree with {count:,} leaves</b>.",
            sizes[best],
        )
    else:
        message = gettext("At this <m>α</m>, pruning keeps <b>the whole tree</b>.")
    sentences = [message.format(count=sizes[best])]
    if best and math.isclose(totals[best - 1], totals[best], rel_tol=1e-9):
        sentences.append(gettext("It ties with a larger one, and the smaller is preferred."))
    fmt = _create_formatter(tree, alpha).distinguish_values(totals[max(best - 1, 0) : best + 2])
    blocks = fmt.create_consistent(create_attempt)
    blocks += [Paragraph(*sentences, style="conclusion"), _describe_unit(tree)]
    title = gettext("Cost-complexity (代价复杂度) at α = {alpha}")
    title = title.format(alpha=format_significant(alpha, 6))
    numbers = {"cost": float(costs[0]), "n_leaves": tree.n_leaves, "lowest": float(totals[best])}
    return Working(title, blocks, float(totals[0]), **numbers)


def _compute_costs(tree: Tree) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return C(t), C(Tₜ) and α_eff, each indexed by node id."""
    as_leaf = tree.stats.weight / tree.root.weight * tree.stats.impurity
    as_subtree = tree.sum_subtrees(as_leaf * ~tree.is_split)
    # The pruner's decreases are free of rounding error, but never negative, which a non-concave
    # custom impurity can be.
    clipped, difference = tree.sum_subtrees(tree.impurity_decreases), as_leaf - as_subtree
    is_overstated = tree.params.criterion.is_custom & (clipped - difference > 1e-12)
    decrease = np.where(is_overstated, difference, clipped)
    return as_leaf, as_subtree, decrease / np.maximum(tree.subtree_leaf_counts - 1, 1)


def _create_formatter(tree: Tree, alpha: float) -> NumberFormatter:
    fmt = NumberFormatter.from_impurity(tree.params.criterion, tree.root.impurity)
    return fmt.fit_magnitude(alpha / 10)  # gives α a third significant digit


def _list_leaves(node: Node) -> IntArray:
    leaves, level = [], np.array([node.id])
    while len(level):
        leaves.append(level[~node.tree.is_split[level]])
        level = node.tree.get_children(level)
    return np.concatenate(leaves)


def _format_cost(tree: Tree, ids: IntArray, cost: float, fmt: NumberFormatter) -> list[str]:
    """Return the steps to the `cost` of some leaves. Of many, the pure ones are only counted."""
    weight, impurity = tree.stats.weight, tree.stats.impurity
    mixed = ids[impurity[ids] > 0]
    listed = mixed if len(ids) > MAX_WEIGHTED_TERMS and len(mixed) else ids
    terms = format_weighted_impurity(weight[listed], weight[0], impurity[listed], cost, fmt)
    if count := len(ids) - len(listed):
        note = ngettext("(for {count:,} pure leaf)", "(for {count:,} pure leaves)", count)
        terms += f" + 0 <n>{note.format(count=count)}</n>"
    return [terms, *fmt.format_result(cost)]


def _define_cost(tree: Tree) -> str:
    return gettext(
        "The cost <m>C</m> adds up each leaf's share of all the rows times its {impurity}."
    ).format(impurity=gettext(tree.params.criterion.impurity_label))


def _describe_unit(tree: Tree) -> Paragraph:
    message = gettext(
        "This is the unit of ccp_alpha. Weighting leaves by row counts, as the notes do, "
        "multiplies every cost and every α by {weight}."
    )
    return Paragraph(message.format(weight=format_weight(tree.root.weight)), style="note")
