"""The decision path of the row that a diagram highlights."""

from typing import Any

import numpy as np
import pandas as pd

from dtviz.diagram.node_data import compute_tested_values
from dtviz.i18n import gettext
from dtviz.model import LinearSplit, Split, ThresholdSplit, Tree, traversal
from dtviz.rendering.formatting import (
    format_exact,
    format_percent,
    format_significant,
    format_value,
    shorten_number,
)


class DecisionPath:
    """One row's path. `shares` maps each visited node's id to the fraction of the row there."""

    def __init__(self, tree: Tree, row: Any) -> None:
        self.tree = tree
        self._raw_values, self._values = tree.schema.encode_row(row)
        visits = traversal.traverse_tree(tree, self._values)
        self.shares = dict(zip(visits.nodes.tolist(), visits.fractions.tolist(), strict=True))
        self.main_leaf_id = int(traversal.find_main_leaves(tree, self._values)[0])

    def compute_value(self, split: Split) -> float:
        """Return the row's encoded value that `split` tests, or NaN."""
        return float(compute_tested_values(split, self._values, np.array([0]))[0])

    def describe_value(self, split: Split) -> str:
        """Return the tag that shows the row's value at `split`."""
        value, raw_value = self.compute_value(split), self._raw_values[split.feature_indices[0]]
        if np.isnan(value) and (isinstance(split, LinearSplit) or pd.isna(raw_value)):
            return gettext("value: missing")
        if isinstance(split, LinearSplit):
            text = self._format_sum(split)
        elif isinstance(split, ThresholdSplit) and split.column.feature_type == "number":
            text = _format_near_threshold(value, split.threshold, split.shown)
        elif split.route_rows(self._values)[0] < 0:
            return gettext("value: {value} (no branch)").format(value=format_value(raw_value))
        else:
            text = format_value(raw_value)
        return gettext("value: {value}").format(value=text)

    def _format_sum(self, split: LinearSplit) -> str:
        """Format the sum that the displayed slopes give, unless it would take the other branch."""
        displayed = split.shown
        exact_sum, displayed_sum = self.compute_value(split), self.compute_value(displayed)
        if (displayed_sum > displayed.threshold) == (exact_sum > split.threshold):
            return _format_near_threshold(displayed_sum, displayed.threshold, displayed.threshold)
        return _format_near_threshold(exact_sum, split.threshold, displayed.threshold)

    def format_prediction(self) -> str:
        """Return the predicted class with its probability, or the predicted number."""
        tree, outputs = self.tree, traversal.compute_outputs(self.tree, self._values)
        prediction = tree.reduce_outputs(outputs.T)[0]
        if tree.classes:
            share = format_share(outputs[0, prediction])
            return f"{format_value(tree.classes[prediction])} ({share})"
        leaf_text = tree.node(self.main_leaf_id).prediction_text
        digits = max(4, sum(map(str.isdigit, leaf_text.lstrip("-0."))))
        return format_significant(prediction, digits)


def _format_near_threshold(value: float, threshold: float, displayed_threshold: float) -> str:
    """Format `value` in few digits, without rounding it onto or across the threshold.

    If it lies between `threshold` and `displayed_threshold`, the comparison is spelled out.

    >>> _format_near_threshold(0.123456789, 0.5, 0.5)
    '0.12346'
    >>> _format_near_threshold(123458, 123456.75, 123460)
    '123458 > 123456.8'
    """
    if (value > displayed_threshold) == (value > threshold):
        return format_exact(shorten_number(value, abs(value - displayed_threshold)))
    left, right = (shorten_number(x, abs(value - threshold)) for x in (value, threshold))
    return f"{format_exact(left)} {'>' if value > threshold else '≤'} {format_exact(right)}"


def format_share(share: float) -> str:
    """Format a positive fraction as a percentage, without rounding it to 0% or 100%.

    >>> format_share(7 / 15), format_share(0.999), format_share(0.001), format_share(1.0)
    ('47%', '>99%', '<1%', '100%')
    """
    if share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else format_percent(share, 0)
