"""One row's path from the root to its prediction, in sentences."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import is_majority
from dtviz.explain import labels, markup
from dtviz.explain.markup import format_math, format_name, parenthesize_negative
from dtviz.explain.notation import MAX_TERMS, count_target_decimals
from dtviz.explain.number_format import NumberFormatter, scale_to_integers
from dtviz.explain.working import Block, Equation, Paragraph, TableBlock, Working
from dtviz.i18n import gettext, ngettext
from dtviz.model import LinearSplit, Node, Split, SubsetSplit, ThresholdSplit, Tree, traversal
from dtviz.model.routing import project_rows
from dtviz.model.split import UnivariateSplit
from dtviz.model.tree import get_tree

MAX_PATH_NODES, MAX_LEAVES, MAX_PROBABILITIES, MAX_INDENT = 24, 8, 4, 12
_OPERATORS = ("≤", "&gt;")


def prediction(model: Any, row: Any, *, X: Any = None, y: Any = None) -> Working:
    """Follow one row through a tree, and mix the leaves that it reaches after a missing value.

    Parameters
    ----------
    model : tree or fitted model
    row : dict, Series, one-row table or list of values
    X, y : optional
        The training rows. A loaded tree needs them only to say that no row at a node had the
        row's category.

    Returns
    -------
    Working
        `value` is what `predict` returns. `numbers` has the row's share of each of the `leaves`,
        by id, and the class `probabilities`.

    Examples
    --------
    >>> import dtviz
    >>> model = dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"])
    >>> prediction(model, {"x": 5}).text.splitlines()[1]
    'Node 0: x > 1.5, since the row has 5.'
    """
    tree = get_tree(model, X, y)
    # Only the raw values distinguish a missing value from an unseen category.
    raw_values, values = tree.schema.encode_row(row)
    visits = traversal.traverse_tree(tree, values)
    shares = dict(zip(visits.nodes.tolist(), visits.fractions.tolist(), strict=True))
    leaves = {id: share for id, share in sorted(shares.items()) if not tree.is_split[id]}
    outputs = traversal.compute_outputs(tree, values)[0]
    code = tree.reduce_outputs(outputs[:, None])[0]
    value = tree.classes[code] if tree.classes else float(code)

    blocks = _describe_path(tree, raw_values, values, shares)
    if len(leaves) == 1:
        text = format_name(Node(tree, *leaves).prediction_text)
    else:
        blocks += _create_mixture_blocks(tree, leaves, outputs)
        text = format_prediction(tree, code)
    message = gettext("Prediction: {target} = <b>{prediction}</b>")
    conclusion = message.format(target=format_name(tree.schema.target.name), prediction=text)
    blocks.append(Paragraph(conclusion, style="conclusion"))
    probabilities = dict(zip(tree.classes, outputs.tolist(), strict=False))
    title = gettext("One row's prediction (预测)")
    return Working(title, blocks, value, leaves=leaves, probabilities=probabilities)


def format_prediction(tree: Tree, code: Any) -> str:
    """Format a class code, which is −1 for an unknown class, or a regression target."""
    if not tree.classes:
        decimals = count_target_decimals(tree.root.prediction, tree.root.impurity)
        return NumberFormatter(decimals).format_decimal(code)
    return format_name(tree.classes[code]) if code >= 0 else gettext("a class new to the tree")


def _describe_path(
    tree: Tree, raw_values: list[Any], values: FloatArray, shares: dict[int, float]
) -> list[Block]:
    """Describe each node that the row reaches, with an indent wherever the row is divided."""
    blocks: list[Block] = []
    stack, described_count = [(tree.root, 0, "")], 0
    while stack and described_count < MAX_PATH_NODES:
        node, indent, heading = stack.pop()
        described_count += 1
        if heading:
            blocks.append(Paragraph(heading, indent=indent - 1))
        if node.split is None:
            blocks.append(_describe_leaf(node, indent))
            continue
        if (branch := int(node.split.route_rows(values)[0])) >= 0:
            child = Node(tree, int(tree.topology.first_child[node.id]) + branch)
            sentences = _describe_branch(node.split, child, values[:, 0])
            stack.append((child, indent, ""))
        else:
            sentences = [
                _describe_missing(node.split, raw_values, values[:, 0]),
                gettext("So the row is shared among the branches, as the training rows were."),
            ]
            for child, heading in reversed(_describe_shares(node, node.split)):
                stack.append((child, min(indent + 2, MAX_INDENT), heading))
        prefix = gettext("Node {id}:").format(id=node.id)
        blocks.append(Paragraph(prefix, *sentences, indent=indent))
    if stack:
        count = len(shares) - described_count
        message = ngettext(
            "The row passes through {count:,} more node in the same way.",
            "The row passes through {count:,} more nodes in the same way.",
            count,
        )
        blocks.append(Paragraph(message.format(count=count)))
        if shares[last := max(shares)] == 1:
            blocks.append(_describe_leaf(Node(tree, last)))
    return blocks


def _describe_leaf(leaf: Node, indent: int = 0) -> Paragraph:
    first = gettext("Node {id} is a leaf.").format(id=leaf.id)
    return Paragraph(first, *labels.describe_prediction(leaf), indent=indent)


def _describe_shares(node: Node, split: Split) -> list[tuple[Node, str]]:
    """Return each child that gets part of a row with a missing value, and its heading."""
    children = [child for child in node.children.values() if child.share][:MAX_PATH_NODES]
    counts = scale_to_integers([1, *(child.share for child in children)])
    message, headings = gettext("<m>{share}</m> of it takes <b>{condition}</b>:"), []
    for index, child in enumerate(children, 1):
        if counts:
            share = markup.format_fraction(counts[index], counts[0])
        else:
            share = NumberFormatter().fit_magnitude(child.share).format_decimal(child.share)
        condition = labels.format_condition(split, child.branch)
        headings.append((child, message.format(share=share, condition=condition)))
    return headings


def _describe_branch(split: Split, child: Node, row: FloatArray) -> list[str]:
    """Say why the row takes the branch of `split` that leads to `child`."""
    branch = child.branch
    if isinstance(split, LinearSplit):
        return [_describe_linear_branch(split, branch, row)]
    assert isinstance(split, UnivariateSplit)
    x, remark = row[split.feature_index], ""
    value = split.column.decode_value(x)
    if isinstance(split, ThresholdSplit):
        # A new value can lie between the shortened threshold and the exact one.
        threshold = split.shown if (x > split.shown) == branch else split.threshold
        threshold_text = format_name(split.column.decode_value(threshold))
        condition = f"{format_name(split.feature_text)} {_OPERATORS[branch]} {threshold_text}"
        if x == threshold:
            remark = gettext("A value on the threshold takes the ≤ branch.")
    else:
        condition = labels.format_condition(split, branch)
        if not isinstance(split, SubsetSplit) or len(split.keys[branch]) == 1:
            return [gettext("<b>{condition}</b>.").format(condition=condition)]
        if _is_absent_category(split, child, x):
            remark = labels.describe_absent_categories([value])
    message = gettext("<b>{condition}</b>, since the row has {value}.")
    return [message.format(condition=condition, value=format_name(value)), remark]


def _is_absent_category(split: SubsetSplit, child: Node, code: float) -> bool:
    """Return whether `child` is the heavier branch, and has no training row of this category."""
    dataset, sibling = child.tree.training_data, Node(child.tree, child.id + 1 - 2 * child.branch)
    shares = [sibling.share, child.share] if child.branch else [child.share, sibling.share]
    if dataset is None or is_majority(np.array(shares)).argmax() != child.branch:
        return False
    # Following only this category's rows is much faster than computing `child.samples`.
    rows = np.flatnonzero(dataset.values[split.feature_index] == code)
    if dataset.weights is not None:
        rows = rows[dataset.weights[rows] > 0]
    for parent, node in pairwise(child.path[:-1]):
        nodes = np.full(len(rows), parent.id)
        branches, missing = child.tree.splits.route_rows(dataset.values, rows, nodes)
        is_kept = branches == node.branch
        is_kept[missing] = True
        rows = rows[is_kept]
    return not len(rows)


def _describe_linear_branch(split: LinearSplit, branch: int, row: FloatArray) -> str:
    def project_row(split: LinearSplit) -> float:
        return float(project_rows(row[:, None], np.array(split.slopes)[:, None])[0])

    def format_term(index: int) -> str:
        slope, x = shown.slopes[index], parenthesize_negative(markup.format_number(row[index]))
        return x if slope == 1 else f"{parenthesize_negative(markup.format_number(slope))} × {x}"

    shown = split.shown
    if (project_row(shown) > shown.threshold) != branch:  # shortening moves this row across
        shown = split.exact
    total = project_row(shown)
    fmt = NumberFormatter().fit_magnitude(total).distinguish_values([total, shown.threshold])
    terms = markup.format_series(shown.feature_indices, format_term, MAX_TERMS)
    left, right = format_name(shown.feature_text), format_name(shown.threshold_text)
    return gettext("<b>{condition}</b>, since {equation}.").format(
        condition=f"{left} {_OPERATORS[branch]} {right}",
        equation=fmt.format_statement(terms, total),
    )


def _describe_missing(split: Split, raw_values: list[Any], row: FloatArray) -> str:
    if isinstance(split, LinearSplit):
        names = [split.columns[j].name for j in split.feature_indices if np.isnan(row[j])]
        message = gettext("Its sum needs {features}, which the row lacks.")
        return message.format(features=markup.join_names(names))
    feature, value = format_name(split.feature_text), raw_values[split.feature_indices[0]]
    if pd.isna(value):
        return gettext("{feature} is missing.").format(feature=feature)
    return gettext(
        "{feature} is {value}, which no training row had. It has no branch, and is treated as a "
        "missing value."
    ).format(feature=feature, value=format_name(value))


def _create_mixture_blocks(
    tree: Tree, leaves: dict[int, float], outputs: FloatArray
) -> list[Block]:
    """Weight the leaves' outputs by the row's share of each leaf."""
    ids = sorted(leaves, key=lambda id: -round(leaves[id], 12))[:MAX_LEAVES]
    if is_complete := len(ids) == len(leaves):  # use the order of the sentences
        ids.sort(key=lambda id: [node.id for node in Node(tree, id).path])
    listed = np.sort(np.argsort(-outputs.round(12), kind="stable")[:MAX_PROBABILITIES])
    if tree.classes:
        symbols = [f"P({format_name(tree.classes[k])})" for k in listed]
        header, initial = list(map(format_math, symbols)), NumberFormatter(uses_fractions=True)
        method = gettext(
            "The row ends in {count:,} leaves. Weight each leaf's class shares by how much of the "
            "row it gets (the product of the shares on the way), and add up."
        )
    else:
        decimals = count_target_decimals(tree.root.prediction, tree.root.impurity)
        symbols = [format_name(gettext("prediction"))]
        header, initial = [gettext("mean")], NumberFormatter(max(decimals, 0))
        method = gettext(
            "The row ends in {count:,} leaves. Weight each leaf's mean by how much of the row it "
            "gets (the product of the shares on the way), and add up."
        )

    def create_attempt(fmt: NumberFormatter) -> list[Block]:
        share_fmt = NumberFormatter(3 + fmt.decimals - initial.decimals, uses_fractions=True)
        shares = [share_fmt.fit_magnitude(leaves[id]).format_operand(leaves[id]) for id in ids]
        columns = [[fmt.format_operand(output) for output in tree.outputs[ids, k]] for k in listed]
        rows = [
            [gettext("node {id}").format(id=id), *map(format_math, cells)]
            for id, *cells in zip(ids, shares, *columns, strict=True)
        ]
        table = TableBlock([gettext("leaf"), gettext("share of the row"), *header], rows)
        blocks: list[Block] = [table]
        for symbol, column, output in zip(symbols, columns, outputs[listed], strict=True):
            pairs = list(zip(shares, column, strict=True))
            terms = [f"{share} × {parenthesize_negative(cell)}" for share, cell in pairs]
            if is_complete:
                fmt.check_result(sum(share.value * cell.value for share, cell in pairs), output)
            else:
                terms.append("⋯")
            total = markup.format_series(terms, str, len(terms))
            blocks.append(Equation(symbol, [total, *fmt.format_result(output)]))
        return blocks

    sentences = [method.format(count=len(leaves))]
    if not is_complete:
        message = gettext("Listed are the {count} leaves that get the most.")
        sentences.append(message.format(count=MAX_LEAVES))
    if len(listed) < len(outputs):
        message = gettext("Only the {count} likeliest classes are worked out.")
        sentences.append(message.format(count=len(listed)))
    blocks = [Paragraph(*sentences), *initial.create_consistent(create_attempt)]
    tied = tuple(c for c, is_top in zip(tree.classes, is_majority(outputs), strict=False) if is_top)
    return [*blocks, Paragraph(labels.describe_class_tie(tied))] if len(tied) > 1 else blocks
