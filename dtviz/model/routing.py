"""The splits of many nodes as arrays, and the one function that routes rows through them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray, RecordArrays, Segments

# The values of `SplitArrays.split_type`. A leaf is stored as a threshold that nothing exceeds.
THRESHOLD, MULTIWAY, SUBSET, LINEAR = range(4)


@dataclass(frozen=True, eq=False)
class SplitArrays(RecordArrays):
    """One split for each of several nodes. `dtviz.model.split` has them one at a time."""

    split_type: IntArray
    branch_count: IntArray  # 0 in a leaf
    feature_index: IntArray
    threshold: FloatArray
    margin: FloatArray  # the distance from the threshold to the nearest training value
    branch_codes: IntArray  # (n_nodes, n_categories): 1 + a category's branch, or 0 if it has none
    coefficients: FloatArray  # (n_nodes, n_features), of linear splits

    @classmethod
    def create_leaves(
        cls, node_count: int, category_count: int = 0, coefficient_count: int = 0
    ) -> SplitArrays:
        """Allocate arrays that hold no split yet."""
        return cls(
            split_type=np.zeros(node_count, np.int8),
            branch_count=np.zeros(node_count, np.intp),
            feature_index=np.zeros(node_count, np.intp),
            threshold=np.full(node_count, np.inf),
            margin=np.zeros(node_count),
            branch_codes=np.zeros((node_count, category_count), np.int8),
            coefficients=np.zeros((node_count, coefficient_count)),
        )

    def remove_splits(self, nodes: IntArray | BoolArray) -> SplitArrays:
        """Return a copy in which `nodes` are leaves."""
        split_type, branch_count = self.split_type.copy(), self.branch_count.copy()
        threshold = self.threshold.copy()
        split_type[nodes], branch_count[nodes], threshold[nodes] = THRESHOLD, 0, np.inf
        return replace(self, split_type=split_type, branch_count=branch_count, threshold=threshold)

    def normalize_thresholds(self) -> SplitArrays:
        """Return a copy whose thresholds have no rounding error."""
        nodes = ((self.split_type == THRESHOLD) & (self.branch_count > 0)).nonzero()[0]
        threshold = self.threshold.copy()
        threshold[nodes] = remove_rounding_error(threshold[nodes], self.margin[nodes])
        return replace(self, threshold=threshold)

    def get_subsets(self, node: int) -> tuple[list[int], list[int]]:
        """Return the category codes of each branch of a subset split."""
        codes = self.branch_codes[node]
        return np.flatnonzero(codes == 1).tolist(), np.flatnonzero(codes == 2).tolist()

    @cached_property
    def _has_only_thresholds(self) -> bool:
        return not np.count_nonzero(self.split_type)

    def route_rows(
        self, values: FloatArray, rows: IntArray, nodes: IntArray
    ) -> tuple[IntArray, IntArray]:
        """Return the branch that `rows[i]` takes at `nodes[i]`, and the i whose value is missing.

        `values` has shape (n_features, n_rows). A category without a branch counts as missing.
        The branch of a missing value is returned as 0.
        """
        flat_indices = self.feature_index.take(nodes, mode="wrap")  # the fastest mode; none wraps
        if values.flags.f_contiguous:  # as a user's NumPy array is: read it without a copy
            flat_indices += rows * len(values)
            x = values.T.take(flat_indices, mode="wrap")
        else:
            flat_indices *= values.shape[1]
            flat_indices += rows
            x = values.take(flat_indices, mode="wrap")
        if self._has_only_thresholds:
            branch = x > self.threshold.take(nodes, mode="wrap")
        else:
            branch = self._route_mixed_types(values, rows, nodes, x)
        missing = np.isnan(x).nonzero()[0]
        if len(missing):
            missing = missing[self.branch_count.take(nodes[missing]) > 0]
        return branch, missing

    def _route_mixed_types(
        self, values: FloatArray, rows: IntArray, nodes: IntArray, x: FloatArray
    ) -> IntArray:
        """Route through splits of any type. Sets `x` to NaN where there is no branch."""
        split_type = self.split_type.take(nodes)
        if self.coefficients.size:
            linear = (split_type == LINEAR).nonzero()[0]
            x[linear] = project_rows(values[:, rows[linear]], self.coefficients[nodes[linear]].T)
        code = np.fmax(x, 0)  # a missing value reads as code 0, and stays NaN in x
        is_above = x > self.threshold.take(nodes)
        branch = np.where(split_type == MULTIWAY, code, is_above).astype(np.intp)
        if self.branch_codes.size:
            subset = (split_type == SUBSET).nonzero()[0]
            flat_indices = nodes[subset] * self.branch_codes.shape[1] + code[subset].astype(np.intp)
            branch_code = self.branch_codes.take(flat_indices)
            branch[subset] = branch_code == 2
            x[subset[branch_code == 0]] = np.nan
            branch[np.isnan(x)] = 0
        return branch


def project_rows(values: FloatArray, coefficients: FloatArray) -> FloatArray:
    """Return Σ coefficient × value along the first axis. NaN counts only with a nonzero factor.

    The terms are added in column order, so that training and prediction round equally.
    """
    total = np.zeros(values.shape[1:])
    for column, coefficient in zip(values, coefficients, strict=True):
        total += np.where(coefficient != 0, column * coefficient, 0)
    return total


def fan_out(
    first_child: IntArray, branch_count: IntArray, shares: FloatArray
) -> tuple[IntArray, IntArray]:
    """Copy each entry to every child with a positive share. Returns (entry index, child)."""
    copies = Segments(branch_count)
    children = copies.enumerate_from(first_child)
    positive = shares.take(children).nonzero()[0]
    return copies.segment_indices.take(positive), children.take(positive)


def compute_midpoint(low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the threshold in [low, high) between adjacent values, and its margin."""
    midpoint = low * 0.5 + high * 0.5  # halve first: the sum could overflow
    midpoint = np.where(midpoint < high, midpoint, low)
    return midpoint, np.minimum(midpoint - low, high - midpoint)


def snap_between_codes(threshold: FloatArray) -> FloatArray:
    """Move a threshold on an ordered Categorical to halfway between two adjacent codes."""
    return np.floor(threshold) + 0.5


def remove_rounding_error(threshold: FloatArray, margin: FloatArray) -> FloatArray:
    """Round off floating-point error, so that the printed threshold is the one that is used.

    >>> midpoint, margin = compute_midpoint(np.array(0.1), np.array(0.2))
    >>> float(midpoint), float(remove_rounding_error(midpoint, margin))
    (0.15000000000000002, 0.15)
    """
    magnitude = np.maximum(np.maximum(abs(threshold), margin), 1e-9)
    scale = 10.0 ** np.maximum(13 - np.floor(np.log10(magnitude)), 0)
    rounded = np.rint(threshold * scale) / scale
    change, max_error = abs(rounded - threshold), abs(threshold) * 3e-16 + margin * 3e-16
    return np.where((change <= max_error) & (change < margin), rounded, threshold)
