"""The text in a node's box. `node_boxes` arranges it."""

from typing import NamedTuple

import numpy as np

from dtviz.criteria import ENTROPY, WEIGHT_TOLERANCE
from dtviz.diagram.node_data import NodeData
from dtviz.i18n import gettext, ngettext, pgettext
from dtviz.model import J48Params, LinearSplit, Node
from dtviz.rendering.formatting import (
    count_decimals,
    format_decimal,
    format_percent,
    format_row_count,
    format_significant,
    format_weight,
    round_half_up,
)

MAX_TERMS = 6


class KeyEntry(NamedTuple):
    """A colored dot with a name and a number: a class count, or a branch's prediction."""

    color: str
    name: str
    amount: str

    @property
    def label(self) -> str:
        """The name, with a colon if it ends in a digit that would run into the amount."""
        return f"{self.name}:" if self.name[-1:].isdigit() else self.name

    def __str__(self) -> str:
        return f"{self.name}: {self.amount}"


def format_id(node: Node, data: NodeData) -> str:
    """Return the id that worked solutions cite. A converted tree's library has other ids."""
    return "" if data.is_converted else f"#{node.id}"


def format_title(node: Node) -> list[str]:
    """Return the tested feature's name, or the terms of a linear split, one for each line."""
    assert node.split is not None
    if not isinstance(node.split, LinearSplit):
        return [node.split.feature_text]
    terms = node.split.terms
    if len(terms) <= MAX_TERMS:
        return terms
    count = len(terms) - MAX_TERMS + 1
    message = ngettext("+ {count} more term", "+ {count} more terms", count)
    return [*terms[:-count], message.format(count=count)]


def list_class_counts(node: Node, data: NodeData, max_count: int) -> list[KeyEntry]:
    """Return at most `max_count` entries. If more classes are present, the lightest are merged."""
    weights = node.tree.stats.value[node.id].tolist() if data.class_colors else []
    total = node.weight

    def format_amount(weight: float) -> str:
        return format_percent(weight / total) if data.is_adjusted else format_weight(weight)

    codes = [code for code, weight in enumerate(weights) if weight]
    codes.sort(key=lambda code: -round(weights[code] / total, 9))
    merged = codes[max_count - 1 :] if len(codes) > max_count else []
    entries = [
        KeyEntry(data.class_colors[code], data.class_names[code], format_amount(weights[code]))
        for code in sorted(codes[: len(codes) - len(merged)])
    ]
    if count := len(merged):
        name = ngettext("{count} other class", "{count} other classes", count).format(count=count)
        entries.append(KeyEntry("none", name, format_amount(sum(weights[c] for c in merged))))
    return entries


def list_predictions(node: Node, data: NodeData) -> list[KeyEntry]:
    """Return the predictions of a binary regression split's children."""
    children = node.children.values()
    if len(children) != 2:
        return []
    if data.is_adjusted:
        name = pgettext("label of a predicted number", "predicts")
    elif data.predicts_median:
        name = pgettext("label of a predicted number", "median")
    else:
        name = pgettext("label of a predicted number", "mean")
    return [KeyEntry(data.get_color(child), name, child.prediction_text) for child in children]


def format_sizes(node: Node) -> list[str]:
    """Return the row count, followed by the weight if that differs."""
    count, weight = node.n_rows, node.weight
    sizes = [format_row_count(count)]
    if abs(weight - count) > WEIGHT_TOLERANCE * count:
        sizes.append(gettext("weight {value}").format(value=format_weight(weight)))
    return sizes


def format_scores(node: Node, data: NodeData) -> list[str]:
    """Return an internal node's impurity, its gain and, if it ranked the splits, the gain ratio."""
    gain, params = data.compute_gain(node), node.tree.params
    gain_text = gettext("gain {value}").format(value=_format_score(gain, data))
    scores = [_format_impurity(node, data), gain_text]
    # J48's gain ratio has corrections that a box has no space to explain.
    if params.criterion.uses_gain_ratio and not isinstance(params, J48Params):
        shares = np.array([child.share for child in node.children.values()])
        intrinsic_value = float(ENTROPY.compute_impurity(shares))
        ratio = gain / intrinsic_value if intrinsic_value else 0
        scores.append(gettext("gain ratio {value}").format(value=_format_score(ratio, data)))
    return scores


def format_leaf_statistics(node: Node, data: NodeData) -> list[str]:
    """Return the numbers of a leaf that its class counts do not already show."""
    if node.is_empty:
        return []
    sizes = format_sizes(node)
    if not data.class_colors:
        return [*sizes, _format_impurity(node, data)]
    return sizes if len(sizes) > 1 else []


def explain_prediction(node: Node, data: NodeData) -> list[str]:
    """Return the rule that decided an empty or a tied leaf, or nothing for any other leaf."""
    if node.is_empty:
        return [gettext("empty: as its parent")]
    if data.compute_margin(node) < 0.01 and node.tied:  # the margin is the faster test
        return [gettext("tie: the first class wins")]
    return []


def format_hidden_leaves(count: int) -> str:
    return ngettext("+ {count:,} leaf", "+ {count:,} leaves", count).format(count=count)


def _format_impurity(node: Node, data: NodeData) -> str:
    name = gettext(node.tree.params.criterion.abbreviation)
    return f"{name} {_format_score(node.impurity, data)}"


def _format_score(score: float, data: NodeData) -> str:
    """Use three decimals, as the notes do, except for a tiny score or a regression loss."""
    if 1e7 <= score < 1e16:
        return f"{round_half_up(score, count_decimals(score, 4)):.4g}"
    score = float(f"{score:.10g}")  # the last digits of a logarithm differ between machines
    if data.class_colors and 0.0005 <= score < 1e7:
        return format_decimal(score)
    return format_significant(score, 1 if data.class_colors else 4)
