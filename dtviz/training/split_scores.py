"""Each feature's best split at each node, and the choice among the features."""

from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.model import routing
from dtviz.model.routing import SplitArrays
from dtviz.training.scorer import FrontierScorer


class BestSubsets(NamedTuple):
    """The best subsets of some contingency tables. All but the first are (n_values, n_tables)."""

    flat_indices: IntArray  # of each table in the arrays of `SplitScores`
    codes: IntArray | None  # as in `ContingencyTables`
    is_present: BoolArray
    is_second: BoolArray

    def write_branch_codes(self, split_indices: IntArray, branch_codes: IntArray) -> None:
        """Write table i's subsets to `branch_codes[split_indices[i]]`. An index of −1 skips it."""
        selected = (split_indices >= 0).nonzero()[0]
        row, table = self.is_present.take(selected, axis=1).nonzero()
        table = selected.take(table)
        category = row if self.codes is None else self.codes[row, table] - 1
        branch_codes[split_indices.take(table), category] = 1 + self.is_second[row, table]


class SplitScores:
    """Arrays of shape (n_features, n_nodes). An improvement of −∞ means that there is no split."""

    def __init__(self, scorer: FrontierScorer) -> None:
        self.scorer, self.schema = scorer, scorer.frontier.dataset.schema
        shape = len(self.schema.columns), scorer.frontier.node_count
        self.improvement, self.intrinsic_value = np.zeros(shape), np.zeros(shape)
        # A threshold is the midpoint of these two values.
        self.low, self.high = np.zeros(shape), np.zeros(shape)
        self.subsets: list[BestSubsets] = []

    def get_flat_indices(self, features: IntArray, nodes: IntArray) -> IntArray:
        return features * self.improvement.shape[1] + nodes

    def get_splits(self, features: IntArray, nodes: IntArray) -> SplitArrays:
        """Return the best split of `features[i]` at `nodes[i]`."""
        count, flat_indices = len(nodes), self.get_flat_indices(features, nodes)
        low, high = self.low.take(flat_indices), self.high.take(flat_indices)
        threshold, margin = routing.compute_midpoint(low, high)
        if self.schema.has_ordered:
            is_ordered = self.schema.is_ordered.take(features)
            threshold[is_ordered] = routing.snap_between_codes(threshold[is_ordered])
            margin[is_ordered] = 0.5
        category_counts = self.scorer.params.count_nominal_categories(self.schema).take(features)
        split_type, branch_count = np.zeros(count, np.int8), np.full(count, 2)
        code_width = self.schema.category_counts.max() if self.subsets else 0
        branch_codes = np.zeros((count, code_width), np.int8)
        if self.subsets:
            split_type[category_counts > 0] = routing.SUBSET
            split_indices = np.full(self.improvement.size, -1)
            split_indices[flat_indices] = np.arange(count)
            for subsets in self.subsets:
                subsets.write_branch_codes(split_indices.take(subsets.flat_indices), branch_codes)
        elif len(nominal := category_counts.nonzero()[0]):
            split_type[nominal], branch_count[nominal] = routing.MULTIWAY, category_counts[nominal]
        coefficients = np.zeros((count, 0))
        return SplitArrays(
            split_type, branch_count, features, threshold, margin, branch_codes, coefficients
        )

    @property
    def mean_improvement(self) -> FloatArray:
        """At each node, the mean over the features that have a split."""
        has_split = self.improvement > -np.inf
        return self.improvement.sum(axis=0, where=has_split) / np.maximum(has_split.sum(axis=0), 1)

    @property
    def is_eligible(self) -> BoolArray:
        """The features that may be chosen. C4.5 admits only those with at least the mean gain."""
        if self.scorer.criterion.uses_gain_ratio:
            return self.improvement >= self.mean_improvement - self.scorer.tolerance
        return self.improvement > -np.inf

    @property
    def is_best(self) -> BoolArray:
        """The features that tie for the best score at each node."""
        tolerance = self.scorer.tolerance
        if not self.scorer.criterion.uses_gain_ratio:
            return self.improvement >= self.improvement.max(axis=0) - tolerance
        improvement = np.where(self.is_eligible, self.improvement, -np.inf)
        intrinsic_value = np.where(self.intrinsic_value > 0, self.intrinsic_value, 1)
        best_ratio = (improvement / intrinsic_value).max(axis=0)
        # Ratios are compared as improvements: a tiny intrinsic value would magnify rounding errors.
        return improvement >= best_ratio * intrinsic_value - tolerance
