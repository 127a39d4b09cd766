"""Split searches on contingency tables: for categories, binned numbers and random thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from dtviz._utils.arrays import (
    BLOCK_SIZE,
    BoolArray,
    FloatArray,
    IntArray,
    downcast_codes,
    find_first_true,
    make_blocks,
)
from dtviz.data import Dataset
from dtviz.model.frontier import FrontierUpdate
from dtviz.training.contingency import ContingencyTables
from dtviz.training.scorer import compute_binary_intrinsic_value
from dtviz.training.split_scores import BestSubsets, SplitScores
from dtviz.training.subsets import find_best_subsets
from dtviz.training.tabulation import MAX_DENSE_VALUE_COUNT, tabulate_codes


@dataclass(frozen=True, eq=False)
class _CodedFeatures:
    """Features whose values are coded from 1 to at most `value_count`. A missing value is 0."""

    features: IntArray
    codes: IntArray  # (n_rows, n_features)
    value_count: int

    def follow_update(self, update: FrontierUpdate) -> Self:
        return self

    def iter_tables(self, scores: SplitScores) -> Iterator[tuple[ContingencyTables, IntArray]]:
        """Yield the contingency tables, with their flat indices in `scores`."""
        codes = self.codes.take(scores.scorer.frontier.rows, axis=0)
        for tables in tabulate_codes(scores.scorer, codes, self.value_count):
            yield tables, scores.get_flat_indices(self.features.take(tables.feature), tables.node)


class CategorySplitter(_CodedFeatures):
    """Scores the multiway split, or the best subset split, of categorical features."""

    @classmethod
    def from_dataset(cls, dataset: Dataset, features: IntArray) -> CategorySplitter:
        max_code = int(dataset.schema.category_counts[features].max())
        codes = [downcast_codes(np.fmax(dataset.values[j] + 1, 0), max_code) for j in features]
        return cls(features, np.stack(codes, axis=1), max_code)

    def write_scores(self, scores: SplitScores) -> None:
        params = scores.scorer.params
        for tables, indices in self.iter_tables(scores):
            if params.branching == "multiway":
                scores.improvement.ravel()[indices] = tables.score_multiway()
                if params.criterion.uses_gain_ratio:
                    scores.intrinsic_value.ravel()[indices] = tables.compute_intrinsic_value()
            else:
                improvement, is_second = find_best_subsets(tables)
                _write_binary_scores(tables, scores, indices, improvement, is_second)
                scores.subsets.append(
                    BestSubsets(indices, tables.codes, tables.is_present, is_second)
                )


@dataclass(frozen=True, eq=False)
class HistogramSplitter(_CodedFeatures):
    """Scores the best threshold between bins. A bin holds one value, unless `max_bins` is set."""

    bin_min: FloatArray  # (n_features, value_count + 1), indexed by code
    bin_max: FloatArray

    @classmethod
    def from_bins(
        cls, dataset: Dataset, features: IntArray, bins: list[tuple[FloatArray, FloatArray]]
    ) -> HistogramSplitter:
        """`bins` has, for each feature, the result of `compute_bins`."""
        max_code = max(2, *(len(low) for low, _ in bins))
        bin_min, bin_max = np.zeros((2, len(features), max_code + 1))
        codes = np.empty((len(features), len(dataset)), np.min_scalar_type(max_code))
        for i, (low, high) in enumerate(bins):
            bin_min[i, 1 : len(low) + 1], bin_max[i, 1 : len(high) + 1] = low, high
            x = dataset.values[features[i]]
            if len(low) <= MAX_DENSE_VALUE_COUNT:  # comparing with each beats a binary search
                (x >= low[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8, out=codes[i])
            else:
                codes[i] = low.searchsorted(x, side="right") * (x == x)
        return cls(features, codes.T.copy(), max_code, bin_min, bin_max)

    def write_scores(self, scores: SplitScores) -> None:
        for tables, indices in self.iter_tables(scores):
            code_below, code_above = _write_best_thresholds(tables, scores, indices)
            offsets = tables.feature * (self.value_count + 1)
            scores.low.ravel()[indices] = self.bin_max.take(offsets + code_below)
            scores.high.ravel()[indices] = self.bin_min.take(offsets + code_above)


def compute_bins(
    values: FloatArray, weights: FloatArray | None, max_bins: int | None
) -> tuple[FloatArray, FloatArray]:
    """Return each bin's lowest and highest value. Up to `max_bins` bins have similar weights."""
    sorted_values = np.sort(values)
    is_new = sorted_values == sorted_values  # false for NaN
    is_new[1:] &= sorted_values[1:] != sorted_values[:-1]
    uniques = sorted_values[is_new]
    if max_bins is None or len(uniques) <= max_bins:
        return uniques, uniques
    cumulative: FloatArray
    if weights is None:
        cumulative = np.append(is_new.nonzero()[0][1:], (values == values).sum())
    else:  # missing values fall in one more bin, which is dropped
        cumulative = np.bincount(uniques.searchsorted(values), weights)[: len(uniques)].cumsum()
    last = cumulative.searchsorted(cumulative[-1] * (np.arange(1, max_bins) / max_bins - 1e-12))
    last = np.unique(np.append(np.minimum(last, len(uniques) - 2), len(uniques) - 1))
    return uniques[np.append(0, last[:-1] + 1)], uniques[last]


@dataclass(frozen=True, eq=False)
class RandomThresholdSplitter:
    """Scores one threshold for each numeric feature, drawn uniformly from the node's range."""

    features: IntArray
    rng: np.random.Generator

    def follow_update(self, update: FrontierUpdate) -> Self:
        return self

    def write_scores(self, scores: SplitScores) -> None:
        frontier = scores.scorer.frontier
        dataset, segments = frontier.dataset, frontier.segments
        for block in make_blocks(len(self.features), len(frontier.rows), 3 * BLOCK_SIZE):
            features = self.features[block]
            x = dataset.values.take(features[:, None] * len(dataset) + frontier.rows)
            low, high = (f.reduceat(x, segments.starts, axis=1) for f in (np.fmin, np.fmax))
            fraction = self.rng.random(low.shape)
            threshold = low * (1 - fraction) + high * fraction
            threshold = np.where((low <= threshold) & (threshold < high), threshold, low)
            codes = (x == x).view(np.uint8) + (x > segments.repeat_values(threshold))
            for tables in tabulate_codes(scores.scorer, codes.T, value_count=2):
                indices = scores.get_flat_indices(features.take(tables.feature), tables.node)
                _write_best_thresholds(tables, scores, indices)
            distance = np.abs(x / 2 - segments.repeat_values(threshold / 2))
            margin = np.fmin.reduceat(distance, segments.starts, axis=1) / 2
            scores.low[features], scores.high[features] = threshold - margin, threshold + margin


def _write_best_thresholds(
    tables: ContingencyTables, scores: SplitScores, indices: IntArray
) -> tuple[IntArray, IntArray]:
    """Write each table's best score. Returns the codes on either side of its threshold."""
    improvement, row_below = tables.find_best(*tables.score_thresholds())
    is_second = np.arange(tables.counts.shape[1])[:, None] > row_below
    _write_binary_scores(tables, scores, indices, improvement, is_second)
    row_above, all_tables = find_first_true(is_second & tables.is_present), np.arange(len(indices))
    return tables.get_codes(row_below, all_tables), tables.get_codes(row_above, all_tables)


def _write_binary_scores(
    tables: ContingencyTables,
    scores: SplitScores,
    indices: IntArray,
    improvement: FloatArray,
    is_second: BoolArray,
) -> None:
    scores.improvement.ravel()[indices] = improvement
    if tables.scorer.criterion.uses_gain_ratio:
        weights = ((tables.counts[0] * mask).sum(axis=0) for mask in (~is_second, is_second))
        scores.intrinsic_value.ravel()[indices] = compute_binary_intrinsic_value(*weights)
