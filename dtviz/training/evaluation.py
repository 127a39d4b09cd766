"""One split at one node, with every intermediate result of a hand calculation."""

from dataclasses import dataclass

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray
from dtviz.criteria import ENTROPY, Criterion
from dtviz.i18n import gettext
from dtviz.model import NodeSamples, Split, SubsetSplit, ThresholdSplit, TreeParams
from dtviz.model.frontier import NodeEntries, NodeStats
from dtviz.model.routing import compute_midpoint, remove_rounding_error, snap_between_codes
from dtviz.training.scorer import FrontierScorer
from dtviz.training.subsets import MAX_EXHAUSTIVE_CATEGORIES, list_partitions
from dtviz.training.tabulation import tabulate_codes


@dataclass(frozen=True, eq=False)
class SplitEvaluation:
    """A split's contingency table. `known` and `branches` exclude rows with a missing value."""

    split: Split
    weight: float  # of all the node's rows
    known: NodeStats  # one record
    branches: NodeStats  # one record for each branch

    @property
    def rho(self) -> float:
        """ρ: the fraction of the weight whose value is known."""
        return min(float(self.known.weight[0] / self.weight), 1.0)

    @property
    def shares(self) -> FloatArray:
        """|Dᵛ| / |D| for each branch."""
        return self.branches.weight / (self.known.weight[0] or 1)

    @property
    def impurity_before(self) -> float:
        """The impurity of the rows with a known value."""
        return float(self.known.impurity[0])

    @property
    def impurity_after(self) -> float:
        """The branches' weighted impurity. With Gini impurity this is the Gini index."""
        return float(self.shares @ self.branches.impurity)

    @property
    def gain(self) -> float:
        """ρ × the impurity decrease."""
        decrease = self.impurity_before - self.impurity_after
        # Only a user's function that is not concave can be negative by more than rounding error.
        is_zero = -1e-9 * self.impurity_before - 1e-14 <= decrease <= 1e-14 * self.impurity_before
        return 0.0 if is_zero else self.rho * decrease

    @property
    def intrinsic_value(self) -> float:
        return float(ENTROPY.compute_impurity(self.branches.weight))

    @property
    def gain_ratio(self) -> float:
        """Gain / intrinsic value, or 0 if all rows take one branch."""
        return self.gain / self.intrinsic_value if self.intrinsic_value else 0.0

    def get_score(self, criterion: Criterion) -> float:
        """Return the number that `criterion.score_label` names."""
        if criterion.uses_gain_ratio:
            return self.gain_ratio
        return self.gain if criterion.ranks_by_gain else self.impurity_after


def evaluate_split(samples: NodeSamples, split: Split, criterion: Criterion) -> SplitEvaluation:
    """Tabulate any split of a node's rows."""
    dataset = samples.dataset
    branch = split.route_rows(dataset.values, samples.rows)
    is_known = branch >= 0
    rows, fractions, branch = samples.rows[is_known], samples.fractions[is_known], branch[is_known]
    known = NodeEntries(dataset, rows, fractions, np.zeros_like(branch), 1).compute_stats(criterion)
    branches = NodeEntries(dataset, rows, fractions, branch, len(split.keys)).compute_stats(
        criterion
    )
    weight = known.weight[0] + samples.weights[~is_known].sum()
    return SplitEvaluation(split, float(weight), known, branches)


def create_scorer(samples: NodeSamples, params: TreeParams) -> FrontierScorer:
    return FrontierScorer(
        samples.frontier, samples.frontier.compute_stats(params.criterion), params
    )


@dataclass(frozen=True, eq=False)
class ThresholdScan:
    """Every midpoint threshold of one feature at one node, in increasing order."""

    samples: NodeSamples
    feature_index: int
    values: FloatArray  # the distinct values, one more than the thresholds
    thresholds: FloatArray
    gain: FloatArray
    impurity_after: FloatArray
    is_allowed: BoolArray  # by the size limits
    is_best: BoolArray  # among the allowed; the learner takes the first of these

    def __len__(self) -> int:
        return len(self.thresholds)

    def get_split(self, index: int | np.integer) -> ThresholdSplit:
        _, margin = compute_midpoint(self.values[:-1][index], self.values[1:][index])
        column = self.samples.dataset.schema.columns[self.feature_index]
        return ThresholdSplit(
            self.feature_index, column, float(self.thresholds[index]), float(margin)
        )


def scan_thresholds(samples: NodeSamples, feature_index: int, params: TreeParams) -> ThresholdScan:
    """Score every threshold of a numeric, temporal or ordered feature."""
    x, column = samples.get_column(feature_index), samples.dataset.schema.columns[feature_index]
    values = np.unique(x[~np.isnan(x)])
    thresholds = remove_rounding_error(*compute_midpoint(values[:-1], values[1:]))
    if column.is_ordered:
        thresholds = snap_between_codes(thresholds)
    if len(thresholds) == 0:
        empty, no_mask = thresholds, np.zeros(0, bool)
        return ThresholdScan(samples, feature_index, values, empty, empty, empty, no_mask, no_mask)
    scorer = create_scorer(samples, params)
    codes = values.searchsorted(x, side="right") * ~np.isnan(x)
    (tables,) = tabulate_codes(scorer, codes[:, None], len(values))
    improvement, is_allowed = (array[:, 0] for array in tables.score_thresholds())
    improvement[abs(improvement) <= scorer.tolerance] = 0
    best = improvement.max(where=is_allowed, initial=-np.inf)
    is_best = is_allowed & (improvement >= best - scorer.tolerance)
    gain = scorer.compute_gain(improvement)
    first = evaluate_split(
        samples, ThresholdSplit(feature_index, column, thresholds[0]), params.criterion
    )
    after = np.maximum(first.impurity_before - gain / first.rho, 0)
    return ThresholdScan(
        samples, feature_index, values, thresholds, gain, after, is_allowed, is_best
    )


def evaluate_subsets(
    samples: NodeSamples, feature_index: int, criterion: Criterion
) -> list[SplitEvaluation]:
    """Evaluate every partition into two subsets of the categories at this node."""
    x, column = samples.get_column(feature_index), samples.dataset.schema.columns[feature_index]
    codes = np.unique(x[~np.isnan(x)]).astype(int)
    if len(codes) > MAX_EXHAUSTIVE_CATEGORIES:
        message = gettext(
            "Column {name!r} has {count} categories here, and every subset can be listed for at "
            "most {limit}. Score one with subset=."
        )
        raise ValueError(
            message.format(name=column.name, count=len(codes), limit=MAX_EXHAUSTIVE_CATEGORIES)
        )
    splits = (
        SubsetSplit(feature_index, column, *(tuple(codes[branches == b].tolist()) for b in (0, 1)))
        for branches in list_partitions(len(codes))
    )
    return [evaluate_split(samples, split, criterion) for split in splits]
