"""Contingency tables: value by class, as a student draws them, for many features and nodes.

A multiway split scores a table's rows. A threshold scores their cumulative sums.
"""

from dataclasses import dataclass

import numpy as np

from dtviz._utils.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    cumsum_second_axis,
    find_first_true,
    mask_to_bounds,
)
from dtviz.criteria import ENTROPY
from dtviz.training.scorer import FrontierScorer


@dataclass(eq=False)
class ContingencyTables:
    """Tables stacked along the last axis. A value that is absent has a row of zeros."""

    scorer: FrontierScorer
    counts: FloatArray  # (n_statistics, n_values, n_tables)
    feature: IntArray  # of each table
    node: IntArray  # of each table
    codes: IntArray | None = None  # (n_values, n_tables): each row's value code, if not 1, 2, 3, …

    def select_rows(self, tables: IntArray, rows: IntArray) -> ContingencyTables:
        """Return `tables` with the `rows` of shape (n_rows, len(tables)), and without codes."""
        statistic_count, _, table_count = self.counts.shape
        flat_indices = rows * (statistic_count * table_count) + tables
        flat_indices = flat_indices[:, None] + np.arange(statistic_count)[:, None] * table_count
        counts = self.counts.swapaxes(0, 1).take(flat_indices).swapaxes(0, 1)
        return ContingencyTables(self.scorer, counts, self.feature[tables], self.node[tables])

    def get_codes(self, rows: IntArray, tables: IntArray) -> IntArray:
        """Return the value code that each of these rows counts."""
        return rows + 1 if self.codes is None else self.codes[rows, tables]

    @property
    def is_present(self) -> BoolArray:
        """Shape (n_values, n_tables): which values occur."""
        return self.counts[0] > 0

    @property
    def tolerance(self) -> FloatArray:
        return self.scorer.tolerance.take(self.node)

    def score_multiway(self) -> FloatArray:
        """Return the improvement of one branch for each value, or −∞ if that is not allowed."""
        scorer, known, is_present = self.scorer, self.counts.sum(axis=1), self.is_present
        is_allowed = (scorer.check_sizes([self.counts], known, self.node) == is_present).all(axis=0)
        improvement = scorer.compute_purity(self.counts).sum(axis=0) - scorer.compute_purity(known)
        return np.where(is_allowed & (is_present.sum(axis=0) > 1), improvement, -np.inf)

    def compute_intrinsic_value(self) -> FloatArray:
        """Return IV of the multiway split: the entropy of the values' weights."""
        return ENTROPY.compute_impurity(self.counts[0])

    def score_binary(self, groups: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Return the improvement of each group against the other rows, and whether it is allowed.

        `groups` has shape (n_statistics, n_groups + 1, n_tables), and its last group is the total.
        """
        known, purity = groups[:, -1], self.scorer.compute_purity(groups)
        branches = groups[:, :-1], groups[:, -1:] - groups[:, :-1]
        improvement = self.scorer.compute_purity(branches[1])
        improvement += purity[:-1]
        improvement -= purity[-1]
        return improvement, self.scorer.check_sizes(branches, known, self.node)

    def score_thresholds(self) -> tuple[FloatArray, BoolArray]:
        """Score the split between each row and the next."""
        return self.score_binary(cumsum_second_axis(self.counts))

    def find_best(
        self, improvement: FloatArray, is_allowed: BoolArray
    ) -> tuple[FloatArray, IntArray]:
        """Return each table's largest allowed improvement, and the first split that ties it."""
        improvement = np.minimum(improvement, mask_to_bounds(is_allowed))
        best = improvement.max(axis=0)
        return best, find_first_true(improvement >= best - self.tolerance)
