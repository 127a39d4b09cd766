"""Scoring the splits of a frontier's nodes, and checking them against the size limits.

Weights are fixed-point integers. While every row weighs 1, the unit is one row. Otherwise the
weights are scaled so that each node holds nearly 2⁵² units. Integer sums are exact in any order, so
row order never changes a score, features that partition the rows equally tie exactly, and a large
node costs the small node beside it no precision.

An array of *counts* describes groups of a node's rows. Its first axis holds their weight, then
their row count if a limit needs it, then each class's weight (in regression, the target sum).
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.criteria import ENTROPY, WEIGHT_TOLERANCE, avoid_zero
from dtviz.model import TreeParams
from dtviz.model.frontier import Frontier, NodeStats
from dtviz.training.purity import compute_purity

FIXED_POINT_SCALE = 2.0**52


class FrontierScorer:
    """The fixed-point weights, tolerances and limits of one frontier."""

    def __init__(self, frontier: Frontier, stats: NodeStats, params: TreeParams) -> None:
        self.frontier, self.stats, self.params = frontier, stats, params
        self.criterion = params.criterion
        self.class_count = len(frontier.dataset.schema.target.classes)

        is_weighted, min_weight = frontier.dataset.weights is not None, params.min_weight_leaf
        if not is_weighted:
            min_weight = max(min_weight, params.min_samples_leaf)
        measures = [(frontier.weights, stats.weight, min_weight)]
        if is_weighted and params.min_samples_leaf > (frontier.fractions is None):
            measures += [(frontier.fractions, stats.row_count, params.min_samples_leaf)]
        sizes, self._min_sizes = zip(*[self._to_fixed_point(*m) for m in measures], strict=True)
        #: Shape (1 or 2, n_entries): each entry's weight, and its fraction if a limit needs it.
        self.sizes: IntArray = np.array(sizes, np.int64)
        self.node_sizes = frontier.segments.sum_values(self.sizes).astype(float)

        # Regression targets are fixed-point too, and this is the square of their unit.
        self._squared_unit: Any = 1.0
        if not self.class_count:
            scale = self.node_sizes[0] / FIXED_POINT_SCALE
            self._squared_unit = avoid_zero(stats.impurity * scale**2)
        #: At each node, how much two improvements can differ and still tie.
        self.tolerance = self.criterion.get_tolerance(stats.impurity / self._squared_unit)
        self.tolerance *= self.node_sizes[0]

    def _to_fixed_point(
        self, sizes: FloatArray | None, node_sizes: FloatArray, min_size: float
    ) -> tuple[FloatArray, FloatArray | None]:
        """Return each entry's size and each node's limit: None if any non-empty branch meets it."""
        limit = min_size * (1 - WEIGHT_TOLERANCE)
        if sizes is None:
            limits = None if min_size <= 1 else np.full(len(node_sizes), limit)
            return np.ones(len(self.frontier.rows), np.int64), limits
        power = np.ldexp(1.0, np.frexp(node_sizes)[1])  # a power of two keeps whole rows exact
        scaled = sizes / self.frontier.segments.repeat_values(power) * FIXED_POINT_SCALE
        limits = limit / power * FIXED_POINT_SCALE if min_size else None
        return np.maximum(np.rint(scaled), 1), limits

    @cached_property
    def local_classes(self) -> tuple[IntArray, IntArray]:
        """Each node's number of classes, and each entry's class code among them.

        Classes absent from a node are dropped, unless a user's criterion could tell.
        """
        frontier = self.frontier
        if self.class_count <= 2 or self.criterion.is_custom:
            return np.full(frontier.node_count, max(self.class_count, 1)), frontier.y
        flat_indices = frontier.node * self.class_count + frontier.y
        is_present = np.zeros(frontier.node_count * self.class_count, np.intp)
        is_present[flat_indices] = 1
        ranks = is_present.reshape(frontier.node_count, -1).cumsum(axis=1)
        return ranks[:, -1], ranks.take(flat_indices) - 1

    @cached_property
    def weighted_residuals(self) -> IntArray:
        """Each entry's weight × (target − its node's mean), in fixed point."""
        residuals = self.frontier.center_targets(self.stats.weight)[1]
        residuals /= self.frontier.segments.repeat_values(np.sqrt(self._squared_unit))
        return np.rint(self.sizes[0] * residuals).astype(np.int64)

    def compute_purity(self, counts: FloatArray) -> FloatArray:
        return compute_purity(self.criterion, counts[len(self.sizes) :], counts[0])

    def compute_gain(self, improvement: FloatArray) -> FloatArray:
        """Divide by each node's whole weight, not its known weight, which applies the notes' ρ."""
        return improvement / self.node_sizes[0] * self._squared_unit

    def check_sizes(
        self,
        branches: Sequence[FloatArray],
        known: FloatArray,
        nodes: IntArray | slice,
        broadcast: Callable[[FloatArray], FloatArray] = np.asarray,
    ) -> BoolArray:
        """Return which splits leave large enough branches, with their shares of missing rows.

        `broadcast` aligns an array shaped like `known[0]` with the splits of those rows.
        """
        min_weight = self._min_sizes[0]
        smallest = branches[0][0] if len(branches) == 1 else np.minimum(*(b[0] for b in branches))
        if min_weight is None:
            is_allowed = smallest > 0
        else:
            min_known = min_weight[nodes] * (known[0] / self.node_sizes[0, nodes])
            is_allowed = smallest >= broadcast(np.maximum(min_known, 1))
        if len(self.sizes) == 2 and (min_rows := self._min_sizes[1]) is not None:
            missing_rows = self.node_sizes[1, nodes] - known[1]
            missing_per_unit = broadcast(missing_rows / np.maximum(known[0], 1))
            for branch in branches:
                is_allowed &= branch[1] + branch[0] * missing_per_unit >= broadcast(min_rows[nodes])
        return is_allowed


def compute_binary_intrinsic_value(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return IV, the entropy of two branches' weights."""
    return ENTROPY.compute_impurity(np.array([left, right]))
