"""The split search for numbers with many values: sort once, and keep the order at each level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtviz._utils.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    downcast_codes,
    make_blocks,
    mask_to_bounds,
)
from dtviz.model.frontier import Frontier, FrontierUpdate
from dtviz.training.scans import BranchWeights, create_scan
from dtviz.training.scorer import FrontierScorer, compute_binary_intrinsic_value
from dtviz.training.split_scores import SplitScores

# With more branches than this, sorting again is faster than filtering once for each.
_MAX_FILTERED_BRANCHES = 16


@dataclass(eq=False)
class PresortedSplitter:
    """For each feature, the frontier's entries sorted by node and value, missing values last."""

    features: IntArray
    order: IntArray  # (n_features, n_entries)
    #: In the same order, each value's rank from 1 up, or 0 if it is missing. Ranks reveal repeated
    #: and missing values without reading the dataset. None if no feature has either.
    ranks: IntArray | None
    is_distinct: list[bool]  # for each feature: no value is repeated or missing
    has_missing: list[bool]

    @classmethod
    def from_frontier(cls, frontier: Frontier, features: IntArray) -> PresortedSplitter:
        entry_count = len(frontier.rows)
        order = np.empty((len(features), entry_count), np.int32)
        ranks = np.empty(order.shape, np.min_scalar_type(entry_count))
        is_distinct, has_missing = np.empty((2, len(features)), bool)
        for block in make_blocks(*order.shape):
            x = frontier.dataset.values[features[block]].take(frontier.rows, axis=1)
            order[block] = by_value = np.fmin(x, np.inf).argsort()  # ∞ sorts much faster than NaN
            x = x.take(by_value + np.arange(0, x.size, entry_count)[:, None])
            is_new = x == x
            has_missing[block] = ~is_new[:, -1]
            is_new[:, 1:] &= x[:, :-1] < x[:, 1:]
            is_distinct[block] = is_new.all(axis=1)
            if is_new.all():
                ranks[block] = np.arange(1, entry_count + 1)
            else:
                ranks[block] = is_new.cumsum(axis=1, dtype=ranks.dtype) * (x == x)
        if frontier.node_count > 1:
            nodes = downcast_codes(frontier.node, frontier.node_count)
            by_node = nodes.take(order).argsort(kind="stable")
            order, ranks = (np.take_along_axis(array, by_node, axis=1) for array in (order, ranks))
        kept_ranks = None if is_distinct.all() else ranks
        return cls(features, order, kept_ranks, is_distinct.tolist(), has_missing.tolist())

    def follow_update(self, update: FrontierUpdate) -> PresortedSplitter:
        """Return the order of the next frontier. Filtering a sorted array leaves it sorted."""
        if update.branch[-1] >= _MAX_FILTERED_BRANCHES:
            return PresortedSplitter.from_frontier(update.frontier, self.features)
        feature_count, old_entry_count = self.order.shape
        order = np.empty((feature_count, len(update.source)), np.int32)
        ranks = None if self.ranks is None else np.empty(order.shape, self.ranks.dtype)
        filters = list(_iter_branch_filters(update, old_entry_count))
        for block in make_blocks(feature_count, old_entry_count):
            old_order = self.order[block].astype(np.intp)
            for branch, new_index in filters:
                indices = new_index.take(old_order, mode="wrap")
                kept = (indices >= 0).ravel().nonzero()[0].reshape(len(indices), -1)
                order[block, branch] = indices.take(kept, mode="wrap")
                if ranks is not None and self.ranks is not None:
                    ranks[block, branch] = self.ranks[block].take(kept, mode="wrap")
        return PresortedSplitter(self.features, order, ranks, self.is_distinct, self.has_missing)

    def write_scores(self, scores: SplitScores) -> None:
        """Write the best threshold of each feature at each node."""
        scorer, frontier = scores.scorer, scores.scorer.frontier
        shape = (len(self.features), frontier.node_count)
        best, last_left = np.empty(shape), np.empty(shape, np.intp)
        for block, improvement, weights in self._scan_blocks(scorer):
            best[block], last_left[block] = frontier.segments.find_first_max(
                improvement, scorer.tolerance
            )
            if scorer.criterion.uses_gain_ratio:
                left, right = (
                    np.take_along_axis(np.broadcast_to(w, improvement.shape), last_left[block], 1)
                    for w in (weights.left, weights.right)
                )
                scores.intrinsic_value[self.features[block]] = compute_binary_intrinsic_value(
                    left, right
                )

        scores.improvement[self.features] = best
        last_left += np.arange(0, self.order.size, self.order.shape[1])[:, None]
        rows = frontier.rows.take(self.order.take([last_left, last_left + 1], mode="clip"))
        dataset = frontier.dataset
        low, high = dataset.values.take(rows + self.features[:, None] * len(dataset))
        scores.low[self.features], scores.high[self.features] = low, high

    def _scan_blocks(
        self, scorer: FrontierScorer
    ) -> Iterator[tuple[slice, FloatArray, BranchWeights]]:
        """Yield, for each block of features, the improvement of a threshold after each entry."""
        scan, shared = create_scan(scorer), None
        for block in make_blocks(*self.order.shape):
            order, has_missing = self.order[block].astype(np.intp), any(self.has_missing[block])
            ranks = (
                None if self.ranks is None or all(self.is_distinct[block]) else self.ranks[block]
            )
            if scorer.frontier.weights is None and not has_missing:
                if shared is None:  # equal weights give the same sums in any order
                    weights = _compute_branch_weights(scorer, scorer.sizes)
                    shared = (
                        weights,
                        scan.prepare_scan(weights, None),
                        mask_to_bounds(weights.is_allowed),
                    )
                weights, scan_features, bounds = shared
            else:
                sizes = scorer.sizes.take(order, axis=1, mode="wrap")
                if ranks is not None and has_missing:
                    sizes *= ranks > 0
                weights = _compute_branch_weights(scorer, sizes)
                scan_features, bounds = scan.prepare_scan(weights, order), None
            if ranks is not None:
                bounds = mask_to_bounds(weights.is_allowed & _differs_from_next(ranks))
            elif bounds is None:
                bounds = mask_to_bounds(weights.is_allowed)
            improvement = scan_features(order)
            yield block, np.minimum(improvement, bounds, out=improvement), weights


def _iter_branch_filters(
    update: FrontierUpdate, old_entry_count: int
) -> Iterator[tuple[slice, IntArray]]:
    """Yield each branch's slice of the new frontier, and each old entry's index in it, or −1."""
    start = 0
    for size in np.bincount(update.branch, update.frontier.segments.sizes).tolist():
        stop = start + int(size)
        new_index = np.full(old_entry_count, -1, np.int32)
        new_index[update.source[start:stop]] = np.arange(start, stop)
        yield slice(start, stop), new_index
        start = stop


def _compute_branch_weights(scorer: FrontierScorer, sizes: IntArray) -> BranchWeights:
    segments = scorer.frontier.segments
    known = segments.sum_values(sizes)
    left = segments.cumsum_inplace(sizes.copy(), known).astype(float)
    right = segments.repeat_values(known.astype(float))
    right -= left
    is_allowed = scorer.check_sizes((left, right), known, slice(None), segments.repeat_values)
    return BranchWeights(sizes[0], known[0], left[0], right[0], is_allowed)


def _differs_from_next(ranks: IntArray) -> BoolArray:
    """Return where a threshold would lie between different values."""
    differs = np.zeros(ranks.shape, bool)
    np.less(ranks[:, :-1], ranks[:, 1:], out=differs[:, :-1])
    return differs
