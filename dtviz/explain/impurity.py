"""The impurity of one set of rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import ENTROPY, ERROR_RATE, GINI, SQUARED_ERROR, Criterion
from dtviz.data import Dataset, Target
from dtviz.data.inputs import to_series
from dtviz.explain import notation
from dtviz.explain.arguments import SplitContext, get_node, is_tree_like, resolve_params
from dtviz.explain.labels import format_other_classes
from dtviz.explain.markup import format_fraction, format_math, format_name, parenthesize_negative
from dtviz.explain.number_format import NumberFormatter
from dtviz.explain.working import Block, Equation, Paragraph, TableBlock, Working
from dtviz.i18n import gettext
from dtviz.metrics import count_classes, is_class_counts
from dtviz.model import NodeSamples


def entropy(y: Any = None, *, counts: Any = None) -> Working:
    """Work out the entropy Ent(D).

    Parameters
    ----------
    y : column, dict, node or model, optional
        One class label for each row, a dict from class to count, or a node.
    counts : list, dict or Series, optional
        Instead of `y`: the count of each class, such as `y.value_counts()`.

    Returns
    -------
    Working
        `value` is the entropy. `numbers` has `shares` and `weight`.

    Examples
    --------
    >>> entropy({"good": 8, "bad": 9}).text.splitlines()[-2:]
    ['         = −8/17 log₂(8/17) − 9/17 log₂(9/17)', '         ≈ 0.998']
    """
    return _explain_impurity(gettext("Entropy (信息熵)"), ENTROPY, y, counts)


def gini(y: Any = None, *, counts: Any = None) -> Working:
    """Work out the Gini impurity Gini(D).

    Parameters
    ----------
    y, counts
        As in `entropy`.

    Returns
    -------
    Working
        `value` is the Gini impurity. `numbers` has `shares` and `weight`.

    Examples
    --------
    >>> gini(["a", "a", "a", "b"]).value
    0.375
    """
    return _explain_impurity(gettext("Gini impurity (基尼值)"), GINI, y, counts)


def error_rate(y: Any = None, *, counts: Any = None) -> Working:
    """Work out the fraction of the rows outside the majority class.

    Parameters
    ----------
    y, counts
        As in `entropy`.

    Returns
    -------
    Working
        `value` is the error rate. `numbers` has `shares` and `weight`.

    Examples
    --------
    >>> error_rate(counts=[3, 1]).value
    0.25
    """
    return _explain_impurity(gettext("Error rate (错误率)"), ERROR_RATE, y, counts)


def squared_loss(y: Any) -> Working:
    """Work out the mean, and the mean squared distance from it.

    Parameters
    ----------
    y : column, node or model
        One number for each row, or a node of a regression tree.

    Returns
    -------
    Working
        `value` is the loss. `numbers` has `mean` and `weight`.

    Examples
    --------
    >>> squared_loss([1, 3, 5, 7]).value
    5.0
    """
    if is_tree_like(y):
        samples = SplitContext.from_node(get_node(y), SQUARED_ERROR).samples
    elif len(targets := to_series(y, "y")):
        dataset = Dataset.from_data(np.zeros((len(targets), 1)), targets, is_regression=True)
        samples = NodeSamples.create_root(dataset)
    else:
        raise ValueError(gettext("y has no rows. Pass at least one value."))
    stats = samples.frontier.compute_stats(SQUARED_ERROR)
    mean, loss, weight = stats.value.item(), stats.impurity.item(), float(stats.weight[0])
    blocks = create_loss_blocks(samples, mean, loss)
    return Working(gettext("Squared loss (平方损失)"), blocks, loss, mean=mean, weight=weight)


def create_class_blocks(
    classes: Sequence[Any], counts: FloatArray, criterion: Criterion, impurity: float
) -> list[Block]:
    """Return the table of class counts, and the equation that gives their `impurity`."""
    fmt = NumberFormatter.from_impurity(criterion, impurity)
    listed, total = notation.select_classes(counts), counts.sum()
    names, cells = [format_name(classes[k]) for k in listed], counts[listed].tolist()
    if other_count := int(np.count_nonzero(others := np.delete(counts, listed))):
        names.append(format_other_classes(other_count))
        cells.append(others.sum())
    weights = [format_math(fmt.format_weight(count)) for count in [*cells, total]]
    shares = [format_math(fmt.format_share(count, total)) for count in cells]
    table = TableBlock(
        [gettext("class"), *names, gettext("all, <m>|D|</m>")],
        [[gettext("count"), *weights], [gettext("share <m>pₖ</m>"), *shares, format_math(1)]],
    )
    equation = Equation(
        f"{criterion.symbol}(D)",
        notation.format_formula(criterion),
        notation.substitute_counts(criterion, counts, fmt, listed),
        fmt.format_result(impurity),
    )
    blocks: list[Block] = [table, equation]
    if "log₂ pₖ" in criterion.formula and not counts[listed].all():
        note = gettext("A class with no rows adds nothing: <m>0 log₂ 0</m> counts as 0.")
        blocks.append(Paragraph(note, style="note"))
    return blocks + fmt.footnote


def create_loss_blocks(samples: NodeSamples, mean: float, loss: float) -> list[Block]:
    """Return the equations for the mean and the squared loss."""
    y, weights, is_weighted = samples.y, samples.weights, samples.frontier.weights is not None
    initial = NumberFormatter.from_impurity(SQUARED_ERROR, loss)

    def create_equations(fmt: NumberFormatter) -> list[Block]:
        decimals = notation.count_target_decimals(mean, loss) + fmt.decimals - initial.decimals
        if len(y) <= notation.MAX_TERMS:
            printed = [fmt.format_decimal(target, decimals).value for target in y]
            fmt.check_result(np.average(printed, weights=weights), mean, decimals)
        terms = notation.format_mean(
            y, weights, fmt, lambda y_i: parenthesize_negative(fmt.format_decimal(y_i, decimals))
        )
        mean_formula = f"{format_fraction(1, '|D|')} <sum>ᵢ {'wᵢ yᵢ' if is_weighted else 'yᵢ'}"
        loss_formula = notation.format_formula(SQUARED_ERROR, "D", is_weighted)
        squares = notation.substitute_targets(y, weights, mean, loss, fmt, decimals)
        center = f"<b>{fmt.format_decimal(mean, decimals)}</b>"
        return [
            Equation(notation.MEAN, mean_formula, terms, center),
            Equation(f"{SQUARED_ERROR.symbol}(D)", loss_formula, squares, fmt.format_result(loss)),
        ]

    sentences = [
        gettext("The best single guess is the mean. The loss is the mean squared distance from it.")
    ]
    if is_weighted:
        sentences += [gettext("Row <m>i</m> has weight <m>wᵢ</m>, and <m>|D|</m> is their sum.")]
    return [Paragraph(*sentences), *initial.create_consistent(create_equations)]


def _explain_impurity(title: str, criterion: Criterion, y: Any, counts: Any) -> Working:
    classes, counts = _resolve_classes(criterion, y, counts)
    impurity, total = float(criterion.compute_impurity(counts)), float(counts.sum())
    shares = dict(zip(classes, (counts / total).tolist(), strict=True))
    blocks = create_class_blocks(classes, counts, criterion, impurity)
    return Working(title, blocks, impurity, shares=shares, weight=total)


def _resolve_classes(criterion: Criterion, y: Any, counts: Any) -> tuple[Sequence[Any], FloatArray]:
    """Return the classes and their counts. The classes of a plain list of counts are 1, 2, …"""
    if counts is None and y is not None:
        if is_tree_like(y):
            resolve_params(node := get_node(y), criterion)
            return node.tree.classes, node.tree.stats.value[node.id]
        if isinstance(y, Mapping):
            y, counts = None, y
        elif len(labels := to_series(y, "y")) and not is_class_counts(labels):
            target, codes = Target.from_values(labels, is_regression=False)
            return target.classes, 1.0 * np.bincount(codes, minlength=len(target.classes))
    values = count_classes(y, counts)  # raises ValueError for every other y
    has_names = isinstance(counts, Mapping | pd.Series)
    return list(counts.keys()) if has_names else range(1, len(values) + 1), values
