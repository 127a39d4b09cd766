"""Each feature's candidate split at each node, by J48's rules."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray, Segments, find_unique, make_blocks
from dtviz.c45.tolerance import EPSILON, find_sequential_max
from dtviz.criteria import compute_x_log_x
from dtviz.model.frontier import Frontier
from dtviz.model.routing import compute_midpoint

_MIN_GAP = 1e-5  # no threshold separates values closer than this
# Each side of a threshold needs this fraction of the mean class's weight, up to the cap.
_MIN_BRANCH_FRACTION, _MIN_BRANCH_CAP = 0.1, 25


class J48Scores:
    """Arrays of shape (n_features, n_nodes). A gain of −∞ means that no split is allowed."""

    def __init__(self, feature_count: int, node_weight: FloatArray) -> None:
        self.node_weight = node_weight
        shape = feature_count, len(node_weight)
        self.raw_gain = np.full(shape, -np.inf)
        self.threshold_count, self.split_information, self.midpoint = np.zeros((3, *shape))

    @property
    def penalty(self) -> FloatArray:
        """The bits per row that it costs to name one of the thresholds (the MDL correction)."""
        return np.log2(np.maximum(self.threshold_count, 1)) / self.node_weight


class _StackedTables(NamedTuple):
    """The contingency tables of many (feature, node) pairs end to end, without missing values."""

    location: tuple[IntArray, IntArray]  # each table's feature and node
    segments: Segments  # each table's rows: one for each value, in increasing order
    counts: FloatArray  # (n_classes, n_table_rows)
    values: FloatArray
    entry_counts: IntArray  # of each table, whatever the entries' fractions


@dataclass(frozen=True, eq=False)
class RankedValues:
    """A dataset's values, each replaced by its rank among the distinct values of its feature."""

    ranks: IntArray  # (n_features, n_rows); −1 for a missing value
    uniques: FloatArray  # the distinct values of one feature after another
    features: Segments  # of `uniques`

    @classmethod
    def from_values(cls, values: FloatArray) -> RankedValues:
        ranks, uniques = np.empty(values.shape, np.int32), []
        for j, column in enumerate(values):
            column_uniques, ranks[j] = np.unique(column, return_inverse=True)
            uniques.append(column_uniques)
        ranks[np.isnan(values)] = -1
        return cls(ranks, np.concatenate(uniques), Segments(np.array([len(u) for u in uniques])))

    def snap_threshold(self, feature: int, midpoint: float) -> float:
        """Return the feature's largest value in the whole dataset that is at most `midpoint`."""
        values = self.uniques[self.features.starts[feature] : self.features.stops[feature]]
        return values[values.searchsorted(midpoint + EPSILON, side="right") - 1]

    def score_features(
        self, frontier: Frontier, node_weight: FloatArray, min_cases: int
    ) -> J48Scores:
        """Score every feature at every node."""
        is_categorical = frontier.dataset.schema.category_counts > 0
        scores = J48Scores(len(is_categorical), node_weight)
        for mask, write in (
            (is_categorical, _score_multiway),
            (~is_categorical, _score_thresholds),
        ):
            features = mask.nonzero()[0]
            for block in make_blocks(len(features), len(frontier.rows)):
                if tables := self._tabulate_features(frontier, features[block]):
                    write(tables, scores, min_cases)
        return scores

    def _tabulate_features(self, frontier: Frontier, features: IntArray) -> _StackedTables | None:
        width, node_count = int(self.features.sizes[features].max()), frontier.node_count
        ranks = np.array([self.ranks[j].take(frontier.rows) for j in features])
        entry_tables = np.arange(len(features))[:, None] * node_count + frontier.node
        is_known = ranks >= 0
        if not is_known.any():
            return None

        def select_known(array: FloatArray) -> FloatArray:
            return np.broadcast_to(array, is_known.shape)[is_known]

        key_limit = len(features) * node_count * width
        keys, table_row = find_unique(select_known(entry_tables * width + ranks), key_limit)
        weights = None if frontier.weights is None else select_known(frontier.weights)
        size = len(frontier.dataset.schema.target.classes) * len(keys)
        counts = np.bincount(select_known(frontier.y * len(keys)) + table_row, weights, size)
        row_tables = keys // width
        segments = Segments.from_labels(row_tables)
        feature_indices, nodes = np.divmod(row_tables[segments.starts], node_count)
        offsets = segments.repeat_values(self.features.starts[features[feature_indices]])
        return _StackedTables(
            (features[feature_indices], nodes),
            segments,
            counts.reshape(-1, len(keys)).astype(float, copy=False),
            self.uniques.take(offsets + keys - row_tables * width),
            segments.sum_values(np.bincount(table_row)),
        )


def _compute_terms(weight: FloatArray) -> FloatArray:
    """Return x log₂ x, where a weight below `EPSILON` counts as 0."""
    return compute_x_log_x(weight * (weight >= EPSILON))


def _compute_information(counts: FloatArray, weight: FloatArray) -> FloatArray:
    """Return weight × entropy, in bits."""
    return _compute_terms(weight) - _compute_terms(counts).sum(axis=0)


def _compute_gain(saved_bits: FloatArray, node_weight: FloatArray) -> FloatArray:
    """Divide by the node's whole weight, not its known weight, which applies ρ."""
    return saved_bits * (np.abs(saved_bits) >= EPSILON) / node_weight


def _compute_split_information(
    branch_terms: FloatArray, known: FloatArray, node_weight: FloatArray
) -> FloatArray:
    """Return the entropy of the branch weights, with the missing values as one more branch."""
    bits = _compute_terms(node_weight) - branch_terms - _compute_terms(node_weight - known)
    return bits * (bits >= EPSILON) / node_weight


def _score_multiway(tables: _StackedTables, scores: J48Scores, min_cases: int) -> None:
    """Score one branch for each category. At least two branches must hold `min_cases`."""
    index, segments, counts, _, _ = tables
    weights, node_weight = counts.sum(axis=0), scores.node_weight[index[1]]
    known = segments.sum_values(weights)
    saved_bits = _compute_information(segments.sum_values(counts), known)
    saved_bits -= segments.sum_values(_compute_information(counts, weights))
    is_allowed = segments.sum_values(1 * (weights > min_cases - EPSILON)) >= 2
    scores.raw_gain[index] = np.where(is_allowed, _compute_gain(saved_bits, node_weight), -np.inf)
    branch_terms = segments.sum_values(_compute_terms(weights))
    scores.split_information[index] = _compute_split_information(branch_terms, known, node_weight)


def _score_thresholds(tables: _StackedTables, scores: J48Scores, min_cases: int) -> None:
    """Score the threshold with the largest gain among those that leave enough on both sides."""
    index, segments, counts, values, entry_counts = tables
    totals, node_weight = segments.sum_values(counts), scores.node_weight[index[1]]
    known = totals.sum(axis=0)
    limit = _MIN_BRANCH_FRACTION * known / len(counts)
    limit = np.where(limit < min_cases + EPSILON, min_cases, np.minimum(limit, _MIN_BRANCH_CAP))
    limit = segments.repeat_values(
        np.where(entry_counts > 2 * limit - EPSILON, limit - EPSILON, np.inf)
    )

    left = segments.cumsum_inplace(counts, totals)
    right = segments.repeat_values(totals) - left
    left_weight, right_weight = left.sum(axis=0), right.sum(axis=0)
    next_values = np.append(values[1:], 0)
    is_allowed = (values + _MIN_GAP < next_values) & (left_weight > limit) & (right_weight > limit)
    bits_before = segments.repeat_values(_compute_information(totals, known))
    bits_after = _compute_information(left, left_weight) + _compute_information(right, right_weight)
    gains = _compute_gain(bits_before - bits_after, segments.repeat_values(node_weight))
    gain, best = find_sequential_max(gains * is_allowed, segments)

    scores.threshold_count[index] = threshold_count = segments.sum_values(1 * is_allowed)
    scores.raw_gain[index] = np.where(threshold_count > 0, gain, -np.inf)
    # If no threshold gains anything, the first allowed one represents them all.
    best = np.where(gain > 0, best, segments.find_first_max(1.0 * is_allowed, np.array(0))[1])
    branch_terms = _compute_terms(left_weight[best]) + _compute_terms(right_weight[best])
    scores.split_information[index] = _compute_split_information(branch_terms, known, node_weight)
    low, high = values[best], next_values[best]
    # A table without a threshold has no next value, and its midpoint is never used.
    scores.midpoint[index] = compute_midpoint(low, np.maximum(low, high))[0]
