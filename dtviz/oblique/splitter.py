"""The splitter of a multivariate tree: CART's best split, unless a linear split beats it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from dtviz._utils.arrays import IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.data import Dataset, Schema
from dtviz.i18n import gettext
from dtviz.model import LinearSplit, NodeSamples, TreeParams
from dtviz.model.frontier import Frontier, FrontierUpdate, NodeStats
from dtviz.model.routing import SplitArrays, project_rows
from dtviz.model.split import THRESHOLD_OFFSET
from dtviz.oblique.feature_matrix import Hyperplane, NodeFeatureMatrix
from dtviz.oblique.hyperplane_search import find_hyperplane
from dtviz.training.splitter import BestSplits, BestSplitter


@dataclass(frozen=True, eq=False)
class ObliqueSplitter:
    """The oblique tree's `Splitter` for `build_tree`."""

    params: TreeParams
    univariate: BestSplitter
    numeric_features: IntArray  # those that may enter a sum

    @classmethod
    def from_dataset(cls, dataset: Dataset, params: TreeParams) -> ObliqueSplitter:
        numeric = np.flatnonzero([c.feature_type == "number" for c in dataset.schema.columns])
        return cls(
            params, BestSplitter.from_frontier(Frontier.create_root(dataset), params), numeric
        )

    def follow_update(self, update: FrontierUpdate) -> ObliqueSplitter:
        return replace(self, univariate=self.univariate.follow_update(update))

    def find_splits(self, frontier: Frontier, stats: NodeStats) -> BestSplits:
        splits, gain = self.univariate.find_splits(frontier, stats)
        parts = [replace(splits, threshold=splits.threshold + splits.margin * THRESHOLD_OFFSET)]
        best_index = np.arange(frontier.node_count)
        can_improve = (gain < stats.impurity - WEIGHT_TOLERANCE) & (len(self.numeric_features) > 1)
        for node in np.flatnonzero(can_improve).tolist():
            samples = NodeSamples.from_frontier(frontier, node)
            matrix = NodeFeatureMatrix.from_samples(samples, self.numeric_features, self.params)
            if len(matrix.features) < 2:
                continue
            plane = find_hyperplane(matrix)
            is_better = plane.gain > gain[node] + WEIGHT_TOLERANCE
            if is_better and (split := _convert_to_split(plane, matrix, samples)):
                best_index[node], gain[node] = frontier.node_count + len(parts) - 1, plane.gain
                parts.append(split.to_arrays())
        return BestSplits(SplitArrays.concatenate_records(parts).select_records(best_index), gain)


def _convert_to_split(
    plane: Hyperplane, matrix: NodeFeatureMatrix, samples: NodeSamples
) -> LinearSplit | None:
    """Return the hyperplane in the features' own units, or None if floats cannot express it."""
    direction = plane.direction
    main = np.abs(direction).round(8).argmax()  # this feature's slope becomes 1
    is_beyond = (direction @ matrix.points > plane.offset)[matrix.point_indices]
    is_above = is_beyond == (direction[main] > 0)
    values = samples.dataset.values.take(samples.rows, axis=1)
    slopes = np.zeros(len(values))
    with np.errstate(all="ignore"):
        slopes[matrix.features] = (
            direction / direction[main] * (matrix.scales[main] / matrix.scales)
        )
        sums, magnitudes = project_rows(values, slopes), project_rows(abs(values), abs(slopes))
    is_known = ~np.isnan(values[slopes != 0]).any(axis=0)
    if np.count_nonzero(slopes) < 2 or not np.isfinite(magnitudes[is_known]).all():
        return None
    low = sums.max(where=is_known & ~is_above, initial=-np.inf)
    high = sums.min(where=is_known & is_above, initial=np.inf)
    if not -np.inf < low < high < np.inf:
        return None
    threshold = float(low / 2 + high / 2 + (high / 2 - low / 2) * THRESHOLD_OFFSET)
    distances = abs(sums / 2 - threshold / 2)[is_known]
    margin = float((distances / (magnitudes / 2 + abs(threshold) / 2)[is_known]).min()) / 2
    return LinearSplit(samples.dataset.schema.columns, tuple(slopes.tolist()), threshold, margin)


def linear_split(
    table: Dataset | Schema, slopes: Mapping[Hashable, float], threshold: float
) -> LinearSplit:
    """Create the split Σ slope × column ≤ threshold, for `Tree.split_leaf`.

    Parameters
    ----------
    table : Dataset or Schema
        `tree.table` or `tree.schema`.
    slopes : dict
        From the name of a numeric column to its coefficient.
    threshold : float

    Returns
    -------
    LinearSplit

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTClassifier().fit({"a": [1, 2], "b": [3, 4]}, ["no", "yes"]).tree_
    >>> print(linear_split(tree.table, {"a": 2, "b": -0.5}, 1))
    2 × a − 0.5 × b ≤ 1
    """
    schema = table if isinstance(table, Schema) else table.schema
    all_slopes = np.zeros(len(schema.columns))
    for name, slope in slopes.items():
        index = schema.get_index(name)
        if (feature_type := schema.columns[index].feature_type) != "number":
            message = gettext("Only numbers can be added up, but {name!r} has the type {type!r}.")
            raise ValueError(message.format(name=name, type=feature_type))
        all_slopes[index] = slope
    if not (all_slopes.any() and np.isfinite([*all_slopes, threshold]).all()):
        raise ValueError(
            gettext("The slopes and threshold must be finite, and some slope must not be 0.")
        )
    return LinearSplit(schema.columns, tuple(all_slopes.tolist()), float(threshold))
