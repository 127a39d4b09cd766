"""The data that a diagram shows for each node: its rows, its gain and its color."""

from collections.abc import Hashable
from functools import cache, cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.adapters.params import ConvertedParams
from dtviz.data import Dataset
from dtviz.data.identifiers import is_identifier
from dtviz.model import LinearSplit, Node, NodeSamples, Split, Tree
from dtviz.model.routing import project_rows
from dtviz.rendering import colors
from dtviz.rendering.formatting import format_value
from dtviz.rendering.outliers import InlierRange, find_inlier_range
from dtviz.training.evaluation import evaluate_split


def compute_tested_values(split: Split, values: FloatArray, rows: IntArray) -> FloatArray:
    """Return the value that `split` tests in each of `rows`: one feature, or a weighted sum."""
    indices = split.feature_indices
    if isinstance(split, LinearSplit):
        return project_rows(values[np.ix_(indices, rows)], np.take(split.slopes, indices))
    return values[indices[0]].take(rows)


# A widget draws many trees of one dataset.
_IDENTIFIER_CACHE: WeakKeyDictionary[Dataset, dict[int, bool]] = WeakKeyDictionary()


def _is_identifier_feature(dataset: Dataset, feature_index: int) -> bool:
    column, values = dataset.schema.columns[feature_index], dataset.values[feature_index]
    if column.is_categorical:  # only the value counts matter, so the codes are not decoded
        codes = np.nan_to_num(values, nan=-1).astype(np.intp)
        categories = pd.RangeIndex(len(column.categories))
        series = pd.Series(pd.Categorical.from_codes(codes, categories, column.is_ordered))
    elif values[0] % 1 > 0:  # no identifier has fractions, and a Series is slow to create
        return False
    else:
        series = pd.Series(values, copy=False)
    return column.feature_type in ("number", "category") and is_identifier(column.name, series)


class RowRouter:
    """Routes a dataset's rows down a tree, lazily, so that folded subtrees cost nothing."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._samples: dict[int, NodeSamples] = {}
        self._has_missing = cache(lambda index: bool(np.isnan(dataset.values[index].max())))

    def is_identifier(self, feature_index: int) -> bool:
        results = _IDENTIFIER_CACHE.setdefault(self.dataset, {})
        if feature_index not in results:
            results[feature_index] = _is_identifier_feature(self.dataset, feature_index)
        return results[feature_index]

    def get_samples(self, node: Node) -> NodeSamples:
        """Return the rows that reach `node`. Missing values follow the tree's own shares."""
        if not self._samples:
            self._samples[0] = NodeSamples.create_root(self.dataset)
        path = [node]
        while path[-1].id not in self._samples:
            path.append(path[-1].parent or node)
        for ancestor in path[:0:-1]:
            self._route_to_children(ancestor)
        return self._samples[node.id]

    def count_missing(self, node: Node) -> float:
        """Count the rows at an internal node whose tested value is missing."""
        assert node.split is not None
        if not any(map(self._has_missing, node.split.feature_indices)):
            return 0.0
        samples = self.get_samples(node)
        tested_values = compute_tested_values(node.split, self.dataset.values, samples.rows)
        return float(samples.fractions @ np.isnan(tested_values))

    def _route_to_children(self, node: Node) -> None:
        assert node.split is not None
        samples = self._samples[node.id]
        branches = node.split.route_rows(self.dataset.values, samples.rows)
        is_missing = branches < 0
        for branch, child in enumerate(node.children.values()):
            shares = is_missing * child.share + (branches == branch)
            indices = shares.nonzero()[0]
            rows, fractions = samples.rows.take(indices), samples.fractions.take(indices)
            fractions *= shares.take(indices)
            self._samples[child.id] = NodeSamples(self.dataset, rows, fractions)


class NodeData:
    """What node boxes need besides the tree's arrays.

    `chart_rows` is None if there are no charts. `training_rows` is None for a loaded or a
    converted tree. They are the same object if the charts show the training rows.
    """

    def __init__(self, tree: Tree, chart_dataset: Dataset | None) -> None:
        self.tree = tree
        training_data, params = tree.training_data, tree.params
        self.training_rows = None if training_data is None else RowRouter(training_data)
        self.chart_rows = self.training_rows if chart_dataset is None else RowRouter(chart_dataset)
        self._available_rows = self.training_rows or self.chart_rows
        self.is_converted = isinstance(params, ConvertedParams)
        self.predicts_median = isinstance(params, ConvertedParams) and params.predicts_median
        self.is_adjusted = isinstance(params, ConvertedParams) and params.has_adjusted_values
        self.class_colors = tuple(colors.get_class_colors(tree.classes))
        self.class_names = [format_value(label) for label in tree.classes]

    @cached_property
    def target_range(self) -> InlierRange:
        """The range of regression targets that the color gradient covers."""
        rows = self._available_rows
        return find_inlier_range(rows.dataset.y if rows else self.tree.predictions)

    def normalize_target(self, target: float) -> float:
        """Map `target_range` onto the interval from 0 to 1."""
        low, high = self.target_range.low, self.target_range.high
        return min(max((target - low) / (high - low), 0), 1) if high > low else 0.5

    def get_color(self, node: Node) -> str:
        """Return the color of the node's prediction."""
        prediction = self.tree.predictions[node.id]
        if self.class_colors:
            return self.class_colors[prediction]
        return colors.get_gradient_color(self.normalize_target(float(prediction)))

    def compute_margin(self, node: Node) -> float:
        """Return the gap between the two largest class probabilities; in regression, 1."""
        outputs = self.tree.outputs[node.id].tolist()
        return colors.compute_margin(outputs) if self.class_colors else 1.0

    def find_identifiers(self, node: Node) -> list[Hashable]:
        """Return the names of the identifier columns that the node tests."""
        rows = self._available_rows
        if rows is None or node.split is None:
            return []
        names = self.tree.schema.names
        return [names[index] for index in node.split.feature_indices if rows.is_identifier(index)]

    def count_missing(self, node: Node) -> float:
        """Count the training rows at an internal node whose tested value is missing."""
        if self.training_rows is None or self.tree.saved_summary:
            return float(self.tree.training_summary.missing_row_counts[node.id])
        return self.training_rows.count_missing(node)

    def compute_gain(self, node: Node) -> float:
        """Return ρ × the impurity decrease. In a converted tree, ρ is 1."""
        tree = self.tree
        if self.training_rows is None or tree.saved_summary:
            return float(tree.training_summary.gains[node.id])
        # Computing the summary would route the rows through every node, folded ones included.
        if node.split and self.count_missing(node):
            samples = self.training_rows.get_samples(node)
            return evaluate_split(samples, node.split, tree.params.criterion).gain
        return float(tree.impurity_decreases[node.id] * tree.stats.weight[0] / node.weight)
