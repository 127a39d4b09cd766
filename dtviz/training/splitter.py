"""The greedy split search: find each feature's best split, and choose the best of those."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from dtviz._utils.arrays import BLOCK_SIZE, FloatArray, IntArray
from dtviz.model import TreeParams
from dtviz.model.frontier import Frontier, FrontierUpdate, NodeStats
from dtviz.model.routing import SplitArrays
from dtviz.training.histogram import (
    CategorySplitter,
    HistogramSplitter,
    RandomThresholdSplitter,
    compute_bins,
)
from dtviz.training.presorted import PresortedSplitter
from dtviz.training.purity import has_additive_terms
from dtviz.training.scorer import FrontierScorer
from dtviz.training.split_scores import SplitScores
from dtviz.training.tabulation import MAX_DENSE_VALUE_COUNT


class BestSplits(NamedTuple):
    """A split for each node of a frontier, and its gain: −∞ where there is none."""

    splits: SplitArrays
    gain: FloatArray


class Splitter(Protocol):
    """What `build_tree` needs of an algorithm."""

    def find_splits(self, frontier: Frontier, stats: NodeStats) -> BestSplits: ...

    def follow_update(self, update: FrontierUpdate) -> Self:
        """Return the splitter for the next frontier."""
        ...


class FeatureSplitter(Protocol):
    """Finds the best split of each of some features."""

    def write_scores(self, scores: SplitScores) -> None: ...

    def follow_update(self, update: FrontierUpdate) -> FeatureSplitter: ...


@dataclass(eq=False)
class BestSplitter:
    """The splitter of ID3, C4.5 and CART."""

    params: TreeParams
    feature_splitters: list[FeatureSplitter]
    rng: np.random.Generator | None

    @classmethod
    def from_frontier(cls, frontier: Frontier, params: TreeParams) -> BestSplitter:
        """Assign each feature to the feature splitter that suits it."""
        dataset = frontier.dataset
        is_random = params.splitter == "random" or params.max_features is not None
        rng = np.random.default_rng(params.seed) if is_random else None
        category_counts = params.count_nominal_categories(dataset.schema)
        nominal, ordered = category_counts.nonzero()[0], (category_counts == 0).nonzero()[0]
        groups = _group_by_value_count(nominal, category_counts[nominal], len(frontier.rows))
        splitters: list[FeatureSplitter] = [
            CategorySplitter.from_dataset(dataset, g) for g in groups
        ]
        if rng and params.splitter == "random":
            splitters.append(RandomThresholdSplitter(ordered, rng))
        else:
            splitters += _create_threshold_splitters(frontier, ordered, params)
        return cls(params, splitters, rng)

    def follow_update(self, update: FrontierUpdate) -> BestSplitter:
        splitters = [splitter.follow_update(update) for splitter in self.feature_splitters]
        return BestSplitter(self.params, splitters, self.rng)

    def score_features(self, scorer: FrontierScorer) -> SplitScores:
        """Return each feature's best split at each node."""
        scores = SplitScores(scorer)
        for splitter in self.feature_splitters:
            splitter.write_scores(scores)
        scores.improvement[abs(scores.improvement) <= scorer.tolerance] = 0
        if self.rng and self.params.max_features:
            _sample_features(scores, self.params.max_features, self.rng)
        return scores

    def find_splits(self, frontier: Frontier, stats: NodeStats) -> BestSplits:
        scorer = FrontierScorer(frontier, stats, self.params)
        scores = self.score_features(scorer)
        features, nodes = scores.is_best.argmax(axis=0), np.arange(frontier.node_count)
        gain = scorer.compute_gain(scores.improvement[features, nodes])
        return BestSplits(scores.get_splits(features, nodes), gain)


def _create_threshold_splitters(
    frontier: Frontier, features: IntArray, params: TreeParams
) -> list[FeatureSplitter]:
    """Use histograms for features with few values, and presorting for the others if possible."""
    dataset, rows = frontier.dataset, frontier.rows
    can_scan = has_additive_terms(params.criterion) and params.max_bins is None
    # The first rows are enough to recognize most features with many values.
    head = np.sort(dataset.values[features[:, None], rows[: 4 * MAX_DENSE_VALUE_COUNT]], axis=1)
    is_scanned = can_scan & ((head[:, 1:] > head[:, :-1]).sum(axis=1) >= MAX_DENSE_VALUE_COUNT)
    if is_scanned.any() and len(rows) * (~is_scanned).sum() < BLOCK_SIZE // 8:
        is_scanned[:] = True  # too few values to repay a second splitter's overhead
    bins = {}
    for i in (~is_scanned).nonzero()[0]:
        values = dataset.values[features[i]].take(rows)
        bins[features[i]] = low, _ = compute_bins(values, frontier.weights, params.max_bins)
        is_scanned[i] = can_scan and len(low) > MAX_DENSE_VALUE_COUNT
    binned = features[~is_scanned]
    bin_counts = np.array([len(bins[j][0]) for j in binned], int)
    splitters: list[FeatureSplitter] = [
        HistogramSplitter.from_bins(dataset, group, [bins[j] for j in group])
        for group in _group_by_value_count(binned, bin_counts, len(rows))
    ]
    if is_scanned.any():
        splitters.append(PresortedSplitter.from_frontier(frontier, features[is_scanned]))
    return splitters


def _group_by_value_count(
    features: IntArray, value_counts: IntArray, row_count: int
) -> list[IntArray]:
    """Group features with similar value counts, since their tables are padded to the longest."""
    if len(features) == 0:
        return []
    min_count = 4 if row_count * len(features) > 10 * BLOCK_SIZE else MAX_DENSE_VALUE_COUNT
    size_class = np.ceil(np.log(np.maximum(value_counts, min_count) / min_count) / np.log(4))
    return [features[size_class == size] for size in sorted(set(size_class.tolist()))]


def _sample_features(scores: SplitScores, feature_count: int, rng: np.random.Generator) -> None:
    """Keep `feature_count` random features at each node, and more until one has a split."""
    draw_order = rng.random(scores.improvement.shape)
    last_drawn = np.partition(draw_order, feature_count - 1, axis=0)[feature_count - 1]
    first_usable = draw_order.min(axis=0, where=scores.improvement > -np.inf, initial=1)
    scores.improvement[draw_order > np.maximum(last_drawn, first_usable)] = -np.inf
