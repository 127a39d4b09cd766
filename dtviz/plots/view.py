"""The one or two columns that a plot shows, and the values at which the others are fixed."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.data import Column, Dataset
from dtviz.i18n import gettext, pgettext
from dtviz.model import MultiwaySplit, Node, Tree, routing
from dtviz.rendering.formatting import format_significant, format_value, join_items
from dtviz.rendering.outliers import find_inlier_range
from dtviz.rendering.points import jitter_categories

_MARGIN = 0.06  # around the data, as a fraction of its range


@dataclass(frozen=True, eq=False)
class View:
    """A slice of the feature space, created by `View.of`. Its numbers are encoded values.

    Attributes
    ----------
    dataset : Dataset
    feature_indices : tuple of int
        The column on each axis.
    limits : tuple of (float, float)
        The range of each axis.
    fixed_values : ndarray, shape (n_features,)
        The values of the columns that are on no axis.
    """

    dataset: Dataset
    feature_indices: tuple[int, ...]
    limits: tuple[tuple[float, float], ...]
    fixed_values: FloatArray

    @classmethod
    def of(
        cls, dataset: Dataset, features: Any = None, at: Any = None, tree: Tree | None = None
    ) -> View:
        """Create a view of one or two columns.

        Parameters
        ----------
        dataset : Dataset
            The rows that set the limits, such as `tree.table`.
        features : name or list of names, optional
            The default is the two most important in `tree`, or else the first two.
        at : dict, row or Node, optional
            Values for the other columns. The default is their median or mode, over `dataset` or
            over a node's rows.
        tree : Tree, optional

        Returns
        -------
        View

        Examples
        --------
        >>> import dtviz
        >>> tree = dtviz.CARTClassifier().fit({"a": [0, 50], "b": [1, 2]}, [0, 1]).tree_
        >>> View.of(tree.table, "a").limits
        ((-3.0, 53.0),)
        """
        if features is None:
            features = select_top_features(dataset, None if tree is None else tree.importances)
        names = features if isinstance(features, list | tuple | pd.Index) else [features]
        indices = tuple(dataset.schema.get_index(name) for name in names)
        if len(set(indices)) < len(indices):
            message = gettext("features names {name!r} twice. Choose two different columns.")
            raise ValueError(message.format(name=names[0]))
        limits = (_compute_limits(dataset.schema.columns[j], dataset.values[j]) for j in indices)
        return cls(dataset, indices, tuple(limits), _resolve_fixed_values(dataset, at))

    @property
    def columns(self) -> list[Column]:
        return [self.dataset.schema.columns[index] for index in self.feature_indices]

    @property
    def values(self) -> FloatArray:
        """The dataset's values on the axes, shape (n_axes, n_rows)."""
        return self.dataset.values[list(self.feature_indices)]

    @property
    def is_outside(self) -> BoolArray:
        """Whether each row lies beyond the limits of some axis."""
        low, high = np.array(self.limits).T[:, :, None]
        return ((self.values < low) | (self.values > high)).any(axis=0)

    def locate_rows(self, rows: IntArray) -> FloatArray:
        return locate_rows(self.dataset, self.feature_indices, rows)

    def exclude_outliers(self, threshold: float = np.nan) -> View:
        """Return this view with limits that exclude the outliers, and include `threshold`."""
        limits = []
        for column, values in zip(self.columns, self.values, strict=True):
            inliers = find_inlier_range(values)
            limits.append(_compute_limits(column, np.array([inliers.low, inliers.high, threshold])))
        return replace(self, limits=tuple(limits))

    def create_rows(self, points: FloatArray) -> FloatArray:
        """Extend `points`, shape (n_axes, n_points), to rows of shape (n_features, n_points)."""
        values = self.fixed_values[:, None].repeat(len(points[0]), axis=1)
        values[list(self.feature_indices)] = points
        return values

    def describe_slice(self, tree: Tree | None = None) -> str:
        """Return a sentence with the fixed values of the columns that `tree` tests, or ""."""
        columns = self.dataset.schema.columns
        assignments = [
            f"{format_value(columns[j].name)} = {format_encoded(columns[j], self.fixed_values[j])}"
            for j in (range(len(columns)) if tree is None else get_split_features(tree))
            if j not in self.feature_indices
        ]
        if not assignments:
            return ""
        max_count = 4 if len(assignments) == 4 else 3
        return gettext("Slice at {values}.").format(values=join_items(assignments, max_count))


def locate_rows(dataset: Dataset, feature_indices: Sequence[int], rows: IntArray) -> FloatArray:
    """Return the coordinates of `rows`, shape (n_axes, n_rows), with jitter on categories."""
    is_categorical = [dataset.schema.columns[index].is_categorical for index in feature_indices]
    return jitter_categories(dataset.values[np.ix_(feature_indices, rows)], is_categorical)


def select_top_features(
    dataset: Dataset, importances: FloatArray | None, count: int = 2
) -> list[Hashable]:
    """Return the names of the `count` most important columns, or the first, in column order."""
    names = dataset.schema.names
    scores = np.zeros(len(names)) if importances is None else np.round(importances, 12)
    return [names[index] for index in sorted((-scores).argsort(kind="stable")[:count])]


def get_split_features(tree: Tree) -> Iterable[int]:
    """Return the indices of the columns that `tree` tests, in breadth-first order."""
    splits = tree.splits.select_records(tree.internal_ids)
    is_linear = splits.split_type == routing.LINEAR
    linear_features = splits.coefficients[is_linear].nonzero()[1]
    return dict.fromkeys([*splits.feature_index[~is_linear].tolist(), *linear_features.tolist()])


def format_encoded(column: Column, number: float) -> str:
    """Format an encoded value of `column` for a note."""
    if np.isnan(number):
        return pgettext("value", "missing")
    value = column.decode_value(number)
    return format_significant(value, 5) if column.feature_type == "number" else format_value(value)


def _compute_limits(column: Column, values: FloatArray) -> tuple[float, float]:
    if column.is_categorical:
        return -0.5, max(len(column.categories), 1) - 0.5
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if np.isnan(low):
        return 0.0, 1.0
    margin = high * _MARGIN - low * _MARGIN or abs(low) * _MARGIN or 1.0
    return low - margin, high + margin


def _resolve_fixed_values(dataset: Dataset, at: Any) -> FloatArray:
    if isinstance(at, Node):
        return _compute_node_medians(dataset, at)
    schema, values = dataset.schema, _compute_medians(dataset, np.arange(len(dataset)))
    if isinstance(at, pd.DataFrame) and len(at) == 1:
        at = at.astype(object).iloc[0]
    if not isinstance(at, Mapping | pd.Series | None):
        raise TypeError(gettext("at must be one row, a node, or a dict from column to value."))
    for name, value in ({} if at is None else at).items():
        if name in schema.names or name != schema.target.name:
            index = schema.get_index(name)
            values[index] = schema.columns[index].encode_value(value)
    return values


def _compute_node_medians(dataset: Dataset, node: Node) -> FloatArray:
    """Use the node's training rows or, in a loaded tree, the rows of `dataset` that reach it."""
    if node.tree.training_data is None:
        node = replace(node.tree, training_data=dataset).node(node.id)
    if node.samples.is_empty and node.parent:
        values = _compute_node_medians(dataset, node.parent)
        if isinstance(node.parent.split, MultiwaySplit):
            values[node.parent.split.feature_index] = node.branch
        return values
    return _compute_medians(node.samples.dataset, node.samples.rows)


def _compute_medians(dataset: Dataset, rows: IntArray) -> FloatArray:
    """Return each column's lower median, or its mode if it is categorical."""
    medians = np.full(len(dataset.values), np.nan)
    for index, column in enumerate(dataset.schema.columns):
        values = dataset.values[index].take(rows)
        known = values[~np.isnan(values)]
        if len(known) and column.is_categorical:
            medians[index] = np.bincount(known.astype(int)).argmax()
        elif len(known):
            middle = (len(known) - 1) // 2
            medians[index] = np.partition(known, middle)[middle]
    return medians
