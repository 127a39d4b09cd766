"""The improvement at every threshold, from cumulative sums over each node's sorted entries.

With many values a contingency table would have a row for nearly every entry, so it is never built.
Each scan here takes a few passes, whatever the number of classes, and needs a criterion with
additive terms (see `purity`).

`order` has shape (n_features, n_entries). While all rows weigh the same, much of the work is equal
for every feature. So `prepare_scan` does that part, with `order=None`, and returns the rest.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray, Segments, downcast_codes
from dtviz.criteria import compute_entropy, compute_gini, compute_x_log_x
from dtviz.training.purity import compute_class_terms
from dtviz.training.scorer import FrontierScorer

#: Maps a sort order of the entries to the improvement of a threshold after each.
type ScanFunction = Callable[[IntArray], FloatArray]


class BranchWeights(NamedTuple):
    """Fixed-point weights in sorted order, for a threshold after each entry."""

    entry: IntArray  # 0 if the value is missing
    known: IntArray  # for each node
    left: FloatArray
    right: FloatArray
    is_allowed: BoolArray


class SumScan:
    """For variance, and for two-class Gini impurity, which is twice the variance of a 0/1 target.

    The improvement depends on how far the left branch's sum is from its expected value.
    """

    def __init__(self, scorer: FrontierScorer) -> None:
        self.segments = scorer.frontier.segments
        if scorer.class_count:
            self.factor, self.targets = 2.0, scorer.sizes[0] * scorer.frontier.y
        else:
            self.factor, self.targets = 1.0, scorer.weighted_residuals

    def prepare_scan(self, weights: BranchWeights, order: IntArray | None) -> ScanFunction:
        segments, targets = self.segments, self.targets
        if order is not None:
            targets = targets.take(order, mode="wrap")
            targets *= weights.entry > 0
        totals = segments.sum_values(targets)
        expected = segments.repeat_values(totals / np.maximum(weights.known, 1))
        expected *= weights.left
        product = np.maximum(weights.left * weights.right, 1)  # a branch may be empty
        scale = segments.repeat_values(weights.known * self.factor) / product

        def scan_features(feature_order: IntArray) -> FloatArray:
            sorted_targets = targets.take(feature_order, mode="wrap") if order is None else targets
            deviation = segments.cumsum_inplace(sorted_targets, totals).astype(float)
            deviation -= expected
            deviation *= deviation
            deviation *= scale
            return deviation

        return scan_features


class ClassScan:
    """For entropy, and for Gini impurity with more than two classes.

    When an entry moves from the right branch to the left, only its own class's term changes, by an
    amount that depends only on the weight of that class which moved before it. So the entries are
    regrouped by class to compute these deltas, which are put back in order and accumulated.
    """

    def __init__(self, scorer: FrontierScorer) -> None:
        frontier = scorer.frontier
        self.criterion, self.segments = scorer.criterion, frontier.segments
        self.classes = downcast_codes(frontier.y, scorer.class_count)
        sizes = np.bincount(frontier.y * frontier.node_count + frontier.node)
        group_keys = sizes.nonzero()[0]
        self.groups = Segments(sizes.take(group_keys))  # one for each class at each node
        self.group_node = group_keys % frontier.node_count
        # The terms are fixed-point too, so that their deltas add up exactly.
        max_terms = compute_class_terms(self.criterion, 2 * scorer.node_sizes[0])
        self.scale = np.ldexp(1.0, 61 - np.frexp(max_terms)[1])
        self.group_scale = self.scale.take(self.group_node)
        self.entry_scale = self.groups.repeat_values(self.group_scale)

    def prepare_scan(self, weights: BranchWeights, order: IntArray | None) -> ScanFunction:
        by_class = None if order is None else self._group_by_class(order)
        entry_weights = weights.entry.copy() if by_class is None else weights.entry.take(by_class)
        totals = self.groups.sum_values(entry_weights)
        left_counts = self.groups.cumsum_inplace(entry_weights, totals)
        total_terms = self._compute_terms(totals, self.group_scale)
        left_deltas = self._compute_deltas(left_counts, 0)
        right_deltas = self._compute_deltas(
            self.groups.repeat_values(totals) - left_counts, total_terms
        )
        if self.criterion.impurity is compute_entropy:
            scan = self._prepare_entropy(weights, left_deltas + right_deltas)
        else:
            scan = self._prepare_gini(weights, left_deltas, right_deltas, total_terms)
        return lambda order: scan(self._group_by_class(order) if by_class is None else by_class)

    def _prepare_entropy(self, weights: BranchWeights, deltas: IntArray) -> ScanFunction:
        """Nothing is divided, so one cumulative sum serves both branches. It ends a node at 0."""
        weight_terms = compute_x_log_x(weights.left) + compute_x_log_x(weights.right)
        weight_terms -= self.segments.repeat_values(compute_x_log_x(weights.known))
        unit = self.segments.repeat_values(1 / self.scale)

        def scan_features(by_class: IntArray) -> FloatArray:
            sorted_deltas = _restore_order(deltas, by_class)
            improvement = sorted_deltas.cumsum(axis=1, out=sorted_deltas).astype(float)
            improvement *= unit
            improvement -= weight_terms
            return improvement

        return scan_features

    def _prepare_gini(
        self,
        weights: BranchWeights,
        left_deltas: IntArray,
        right_deltas: IntArray,
        totals: IntArray,
    ) -> ScanFunction:
        segments = self.segments
        node_terms = np.zeros((*totals.shape[:-1], len(segments)), np.int64)
        np.add.at(node_terms.T, self.group_node, totals.T)
        unit = segments.repeat_values(1 / self.scale)
        left_scale = unit / np.maximum(weights.left, 1)
        right_scale = unit / np.maximum(weights.right, 1)
        node_purity = segments.repeat_values(node_terms / self.scale / np.maximum(weights.known, 1))

        def scan_features(by_class: IntArray) -> FloatArray:
            left, right = (
                _restore_order(left_deltas, by_class),
                _restore_order(right_deltas, by_class),
            )
            right[:, segments.starts] += node_terms
            improvement = segments.cumsum_inplace(left, node_terms) * left_scale
            improvement += right.cumsum(axis=1, out=right) * right_scale
            improvement -= node_purity
            return improvement

        return scan_features

    def _group_by_class(self, order: IntArray) -> IntArray:
        """Return flat indices into `order` that regroup each row by class, and then by node."""
        by_class = self.classes.take(order, mode="wrap").argsort(axis=1, kind="stable")
        if len(order) > 1:
            by_class += np.arange(0, order.size, order.shape[1])[:, None]
        return by_class

    def _compute_deltas(self, counts: IntArray, initial_terms: IntArray | int) -> IntArray:
        """Return how each entry changes its class's term."""
        terms, starts = self._compute_terms(counts, self.entry_scale), self.groups.starts
        deltas = np.empty_like(terms)
        np.subtract(terms[..., 1:], terms[..., :-1], out=deltas[..., 1:])
        deltas[..., starts] = terms[..., starts] - initial_terms
        return deltas

    def _compute_terms(self, counts: IntArray, scale: FloatArray) -> IntArray:
        return (compute_class_terms(self.criterion, counts.astype(float)) * scale).astype(np.int64)


def _restore_order(deltas: IntArray, by_class: IntArray) -> IntArray:
    sorted_deltas = np.empty(by_class.shape, np.int64)
    sorted_deltas.ravel()[by_class] = deltas
    return sorted_deltas


def create_scan(scorer: FrontierScorer) -> SumScan | ClassScan:
    """Return the fastest scan for the criterion."""
    is_binary_gini = scorer.criterion.impurity is compute_gini and scorer.class_count == 2
    return SumScan(scorer) if is_binary_gini or not scorer.class_count else ClassScan(scorer)
