"""J48's choice among the features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray, Segments
from dtviz.c45.split_scores import J48Scores, RankedValues
from dtviz.c45.tolerance import EPSILON, find_sequential_max
from dtviz.data import Dataset
from dtviz.i18n import gettext
from dtviz.model import J48Params, Node, Split, routing
from dtviz.model.frontier import Frontier, FrontierUpdate, NodeStats
from dtviz.model.routing import SplitArrays
from dtviz.model.split import unpack_split
from dtviz.model.tree import get_tree
from dtviz.training.splitter import BestSplits

_MAX_CATEGORIES_PER_ROW = 0.3  # a feature with this many is left out of the mean gain
_MEAN_GAIN_TOLERANCE = 1e-3  # how far below the mean an eligible gain may be


class _FeatureSelection(NamedTuple):
    gain: FloatArray  # (n_features, n_nodes), after the penalty
    gain_ratio: FloatArray
    is_averaged: BoolArray
    is_eligible: BoolArray
    mean_gain: FloatArray  # for each node
    best_feature: IntArray  # −1 if there is none


@dataclass(frozen=True, eq=False)
class J48Splitter:
    """J48's `Splitter` for `build_tree`."""

    category_counts: IntArray
    min_cases: int
    ranked: RankedValues

    @classmethod
    def from_dataset(cls, dataset: Dataset, params: J48Params) -> J48Splitter:
        values, unlabeled = dataset.values, dataset.unlabeled_values
        ranked = RankedValues.from_values(
            values if unlabeled is None else np.hstack([values, unlabeled])
        )
        return cls(dataset.schema.category_counts, params.min_cases, ranked)

    def follow_update(self, update: FrontierUpdate) -> J48Splitter:
        return self

    def find_splits(self, frontier: Frontier, stats: NodeStats) -> BestSplits:
        scores = self.ranked.score_features(frontier, stats.weight, self.min_cases)
        selection, nodes = self.select_features(scores), np.arange(frontier.node_count)
        features = selection.best_feature
        fallback_gain = np.where((scores.raw_gain > -np.inf).any(axis=0), 0, -np.inf)
        gain = np.where(features >= 0, selection.gain[features, nodes], fallback_gain)
        return BestSplits(self.get_splits(scores, np.maximum(features, 0), nodes), gain)

    def select_features(self, scores: J48Scores) -> _FeatureSelection:
        """Choose the largest gain ratio among the features with about the mean gain or more."""
        category_counts, gain = self.category_counts[:, None], scores.raw_gain - scores.penalty
        is_candidate = np.where(category_counts > 0, gain > -np.inf, gain > EPSILON)
        row_count = self.ranked.ranks.shape[1]
        has_many = category_counts > _MAX_CATEGORIES_PER_ROW * row_count - EPSILON
        is_averaged = is_candidate & (~has_many | has_many.all())
        mean = gain.sum(axis=0, where=is_averaged) / np.maximum(is_averaged.sum(axis=0), 1)
        is_eligible = is_candidate & is_averaged.any(axis=0) & (gain >= mean - _MEAN_GAIN_TOLERANCE)
        divisor = scores.split_information
        ratio = np.divide(gain, divisor, out=np.zeros_like(gain), where=divisor > 0)
        nodes = Segments(np.full(len(mean), len(category_counts)))
        best, index = find_sequential_max(np.where(is_eligible, ratio, 0).T.ravel(), nodes)
        best_feature = np.where(best > 0, index - nodes.starts, -1)
        return _FeatureSelection(gain, ratio, is_averaged, is_eligible, mean, best_feature)

    def get_splits(self, scores: J48Scores, features: IntArray, nodes: IntArray) -> SplitArrays:
        """Return the split of `features[i]` at `nodes[i]`."""
        splits, counts = SplitArrays.create_leaves(len(nodes)), self.category_counts[features]
        splits.feature_index[:], splits.branch_count[:] = features, np.where(counts > 0, counts, 2)
        splits.split_type[counts > 0] = routing.MULTIWAY
        for i in np.flatnonzero(counts == 0):
            midpoint = scores.midpoint[features[i], nodes[i]]
            splits.threshold[i] = self.ranked.snap_threshold(features[i], midpoint)
        return splits


@dataclass(frozen=True)
class J48Candidate:
    """One feature's split at a node of a J48 tree.

    Attributes
    ----------
    split : Split
    raw_gain : float
        ρ × the gain among the rows with a known value.
    penalty : float
        log₂(`threshold_count`) / the node's weight; 0 for a categorical feature.
    gain : float
        `raw_gain` − `penalty`.
    split_information, gain_ratio : float
        Missing values count as one more branch.
    threshold_count : int
        The number of allowed thresholds.
    is_averaged, is_eligible, is_best : bool
        Whether the gain counts in the mean, passes the filter, and is chosen.
    """

    split: Split
    raw_gain: float
    penalty: float
    gain: float
    split_information: float
    gain_ratio: float
    threshold_count: int
    is_averaged: bool
    is_eligible: bool
    is_best: bool


@dataclass(frozen=True)
class J48Ranking:
    """The result of `contest`.

    Attributes
    ----------
    entries : list of J48Candidate
        One for each feature that can fill two branches, best first.
    mean_gain : float
    """

    entries: list[J48Candidate]
    mean_gain: float


def contest(node: Node, *, X: object = None, y: object = None) -> J48Ranking:
    """Recompute J48's ranking of the features on a node's rows.

    Parameters
    ----------
    node : Node
        A node of a `J48Classifier`'s tree. After subtree raising it holds more rows than its split
        was chosen on, so another feature may rank first.
    X, y : optional
        The training rows, which a loaded tree needs.

    Returns
    -------
    J48Ranking

    Examples
    --------
    >>> import dtviz
    >>> root = dtviz.J48Classifier().fit({"x": [1, 2, 3, 7, 8, 9]}, list("aaabbb")).tree_.root
    >>> best = contest(root).entries[0]
    >>> best.raw_gain, best.threshold_count, round(best.penalty, 3)
    (1.0, 3, 0.264)
    """
    tree = get_tree(node, X, y)
    node, params = tree.node(node.id), tree.params
    if not isinstance(params, J48Params):
        raise TypeError(gettext("contest needs a node of a J48Classifier's tree."))
    if node.is_empty:
        return J48Ranking([], 0.0)
    splitter, weight = J48Splitter.from_dataset(tree.table, params), np.array([node.weight])
    scores = splitter.ranked.score_features(node.samples.frontier, weight, params.min_cases)
    selection, features = (
        splitter.select_features(scores),
        np.flatnonzero(scores.raw_gain > -np.inf),
    )
    splits = splitter.get_splits(scores, features, np.zeros_like(features))
    candidates = [
        J48Candidate(
            unpack_split(splits, i, tree.schema.columns),
            raw_gain=scores.raw_gain.item(j),
            penalty=scores.penalty.item(j),
            gain=selection.gain.item(j),
            split_information=scores.split_information.item(j),
            gain_ratio=selection.gain_ratio.item(j),
            threshold_count=int(scores.threshold_count.item(j)),
            is_averaged=selection.is_averaged.item(j),
            is_eligible=selection.is_eligible.item(j),
            is_best=bool(j == selection.best_feature[0]),
        )
        for i, j in enumerate(features)
    ]
    candidates.sort(key=lambda c: (not c.is_best, not c.is_eligible, -round(c.gain_ratio, 9)))
    return J48Ranking(candidates, float(selection.mean_gain[0]))
