"""The ranking of the features at one node, recomputed on demand by the learner's own splitter."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from dtviz.criteria import avoid_zero
from dtviz.model import NodeSamples, Split, TreeParams
from dtviz.model.frontier import Frontier
from dtviz.model.split import UnivariateSplit, unpack_split
from dtviz.training.evaluation import SplitEvaluation, create_scorer, evaluate_split
from dtviz.training.splitter import BestSplitter


@dataclass(frozen=True, eq=False)
class SplitCandidate(SplitEvaluation):
    """One feature's best split."""

    is_eligible: bool  # false if C4.5's filter drops it for a gain below the mean
    is_best: bool  # true for every feature that ties for the best score


@dataclass(frozen=True, eq=False)
class SplitRanking:
    """A node's candidates, best first; among equals, the leftmost column first."""

    candidates: list[SplitCandidate]
    unsplittable: list[Hashable]  # features with one value here, or no split within the size limits
    mean_gain: float

    @property
    def best(self) -> SplitCandidate | None:
        return self.candidates[0] if self.candidates else None

    @property
    def tied(self) -> list[SplitCandidate]:
        """The candidates that tie for the best score, or [] if there is no tie."""
        best = [candidate for candidate in self.candidates if candidate.is_best]
        return best if len(best) > 1 else []


def rank_splits(samples: NodeSamples, params: TreeParams) -> SplitRanking:
    """Find each feature's best split of these rows, and rank them as the learner does.

    Nothing is random: every feature takes part with its best threshold. So with `max_features` or
    `splitter="random"`, the best candidate may not be the tree's split. A subset split lists only
    the categories that these rows have, so compare it by `NodeSamples.is_same_partition`.
    """
    schema, criterion = samples.dataset.schema, params.criterion
    if samples.is_empty:
        return SplitRanking([], list(schema.names), 0.0)
    params = replace(params, splitter="best", max_features=None)
    if params.max_bins is None:
        dataset = samples.dataset.select_rows(samples.rows)
        samples = NodeSamples(dataset, np.arange(len(dataset)), samples.fractions)
        splitter = BestSplitter.from_frontier(samples.frontier, params)
    else:  # the bins come from the whole dataset
        splitter = BestSplitter.from_frontier(Frontier.create_root(samples.dataset), params)
    scorer = create_scorer(samples, params)
    scores = splitter.score_features(scorer)
    is_eligible, is_best = scores.is_eligible[:, 0].tolist(), scores.is_best[:, 0].tolist()

    has_split = scores.improvement[:, 0] > -np.inf
    features = has_split.nonzero()[0]
    splits = scores.get_splits(features, np.zeros_like(features)).normalize_thresholds()
    candidates = [
        SplitCandidate(
            **vars(evaluate_split(samples, unpack_split(splits, i, schema.columns), criterion)),
            is_eligible=is_eligible[j],
            is_best=is_best[j],
        )
        for i, j in enumerate(features)
    ]

    unit = float(avoid_zero(scorer.stats.impurity[0])) if criterion.is_regression else 1

    def get_sort_key(candidate: SplitCandidate) -> tuple[bool, bool, float]:
        score = candidate.gain_ratio if criterion.uses_gain_ratio else candidate.gain / unit
        is_behind = not candidate.is_best
        return is_behind, not candidate.is_eligible, -round(score, 10) * is_behind

    unsplittable = [schema.names[j] for j in (~has_split).nonzero()[0]]
    mean_gain = float(scorer.compute_gain(scores.mean_improvement)[0])
    return SplitRanking(sorted(candidates, key=get_sort_key), unsplittable, mean_gain)


def find_best_split(samples: NodeSamples, feature_index: int, params: TreeParams) -> Split | None:
    """Return the split that the learner finds in one feature, if there is any."""
    dataset, only = samples.dataset, slice(feature_index, feature_index + 1)
    dataset = dataset.replace_columns(dataset.schema.columns[only], dataset.values[only])
    best = rank_splits(replace(samples, dataset=dataset), params).best
    if best is None:
        return None
    assert isinstance(best.split, UnivariateSplit)
    return replace(best.split, feature_index=feature_index)
