"""A node's rows as standardized points, and the best threshold along any direction."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray, Segments, make_blocks
from dtviz.criteria import WEIGHT_TOLERANCE, avoid_zero
from dtviz.model import NodeSamples, TreeParams
from dtviz.training.purity import compute_purity

# Values are quantized to this fraction of their feature's range. That removes the rounding errors
# of a change of unit, so the search sees identical numbers in inches and in centimeters.
_RESOLUTION = 2.0**-30
# No threshold separates points that are closer than this along a direction.
_MIN_GAP = 1e-6


class Hyperplane(NamedTuple):
    """The test `direction · point ≤ offset`, its gain, and the width of the gap that it lies in."""

    direction: FloatArray
    offset: float
    gain: float
    gap: float


@dataclass(frozen=True, eq=False)
class NodeFeatureMatrix:
    """The distinct rows of a node as sorted points, with each feature standardized (标准化)."""

    params: TreeParams
    features: IntArray  # the dataset's columns that take part
    scales: FloatArray  # the size of 1 here, in each feature's own unit
    points: FloatArray  # (n_features, n_points); a missing value is at the mean, 0
    is_missing: BoolArray
    counts: FloatArray  # (n_classes, n_points): the class weights
    row_counts: FloatArray  # of each point
    point_indices: IntArray  # of each of the node's rows

    @classmethod
    def from_samples(
        cls, samples: NodeSamples, features: IntArray, params: TreeParams
    ) -> NodeFeatureMatrix:
        """Use those of the numeric `features` that vary among these rows."""
        halves = samples.dataset.values[features[:, None], samples.rows] / 2  # a range may overflow
        low = np.fmin.reduce(halves, axis=1, keepdims=True)
        span = np.fmax.reduce(halves, axis=1, keepdims=True) - low
        varies = span[:, 0] > 0
        quantized = np.rint((halves - low)[varies] / span[varies] / _RESOLUTION)
        quantized[np.isnan(quantized)] = -1

        order = np.lexsort((samples.weights, *quantized))
        quantized = quantized[:, order]
        duplicates = Segments.from_labels(np.append(0, np.diff(quantized).any(axis=0).cumsum()))
        classes = np.unique(samples.y)
        if params.criterion.is_custom:  # it gets a proportion for every class
            classes = np.arange(len(samples.dataset.schema.target.classes))
        counts = duplicates.sum_values(
            (samples.y[order] == classes[:, None]) * samples.weights[order]
        )
        row_counts = duplicates.sum_values(samples.fractions[order])
        quantized = quantized[:, duplicates.starts]

        is_missing = quantized < 0
        weights = ~is_missing * counts.sum(axis=0)
        weights /= weights.sum(axis=1, keepdims=True)
        centered = (quantized - (quantized * weights).sum(axis=1, keepdims=True)) * ~is_missing
        deviations = np.sqrt((centered**2 * weights).sum(axis=1)) + 1
        scales = span[varies, 0] * (deviations * _RESOLUTION * 2)
        points, indices = (
            centered / deviations[:, None],
            duplicates.segment_indices[order.argsort()],
        )
        return cls(
            params, features[varies], scales, points, is_missing, counts, row_counts, indices
        )

    def __len__(self) -> int:
        return len(self.row_counts)

    def subsample_points(self, max_count: int) -> NodeFeatureMatrix:
        """Return evenly spaced points, weighted to represent all of them."""
        step = -(-len(self) // max_count)
        if step == 1:
            return self
        return replace(
            self,
            points=self.points[:, ::step],
            is_missing=self.is_missing[:, ::step],
            counts=self.counts[:, ::step] * step,
            row_counts=self.row_counts[::step] * step,
        )

    def find_best_hyperplane(self, directions: FloatArray) -> Hyperplane:
        """Return the best threshold along any of `directions`. A tie goes to the widest gap."""
        directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        blocks = make_blocks(len(directions), len(self))
        offset, gain, gap = np.hstack([self._find_thresholds(directions[b]) for b in blocks])
        best = _find_widest_of_best(gain, gap)
        return Hyperplane(directions[best], offset[best], gain[best], gap[best])

    def _find_thresholds(self, directions: FloatArray) -> FloatArray:
        """Return the offset, gain and gap of each direction's best threshold."""
        projections = directions @ self.points
        if self.is_missing.any():
            projections[(directions != 0) @ self.is_missing] = np.nan
        order, all_directions = projections.argsort(axis=1), np.arange(len(directions))
        projections = projections[all_directions[:, None], order]  # missing values sort last
        is_known = ~np.isnan(projections)

        left = (self.counts.take(order, axis=1) * is_known).cumsum(axis=-1)
        right = np.maximum(left[..., -1:] - left, 0)
        left_weight, params = left.sum(axis=0), self.params
        purity = compute_purity(params.criterion, left, left_weight)
        purity += compute_purity(params.criterion, right, right.sum(axis=0))
        # The last threshold leaves the known rows together. Dividing by all the weight applies ρ.
        gain = (purity[:, :-1] - purity[:, -1:]) / self.counts.sum()

        gap = projections[:, 1:] - projections[:, :-1]
        is_allowed = gap > _MIN_GAP
        # Each branch also gets its share of the rows with a missing value.
        left_share = left_weight / avoid_zero(left_weight[:, -1:])
        if params.min_samples_leaf > self.row_counts.min():
            left_rows = (self.row_counts.take(order) * is_known).cumsum(axis=1)
            left_rows += (self.row_counts.sum() - left_rows[:, -1:]) * left_share
            is_allowed &= _check_sizes(left_rows, self.row_counts.sum(), params.min_samples_leaf)
        if params.min_weight_leaf:
            is_allowed &= _check_sizes(left_share, 1, params.min_weight_leaf / self.counts.sum())
        gain[~is_allowed] = -np.inf
        best = all_directions, _find_widest_of_best(gain, gap)
        return np.array([projections[best] + gap[best] / 2, gain[best], gap[best]])


def _check_sizes(left: FloatArray, total: float, min_size: float) -> BoolArray:
    return np.minimum(left, total - left)[:, :-1] >= min_size * (1 - WEIGHT_TOLERANCE)


def _find_widest_of_best(gain: FloatArray, gap: FloatArray) -> IntArray:
    is_best = gain >= gain.max(axis=-1, keepdims=True) - WEIGHT_TOLERANCE
    return np.where(is_best, gap.round(8), -1).argmax(axis=-1)
