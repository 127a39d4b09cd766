"""The splits of a scikit-learn `tree_`, as arrays that route every row as it does."""

from typing import Any

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.i18n import gettext
from dtviz.model.routing import SUBSET, SplitArrays
from dtviz.model.topology import TreeTopology

# The values of `tree_.split_kind`. Random splitters assign categories by a hash.
_NUMERIC, _BITSET, _HASH = range(3)


def convert_splits(
    source: Any,
    node_ids: IntArray,
    topology: TreeTopology,
    category_counts: IntArray,
    values: FloatArray,
) -> SplitArrays:
    """Convert the nodes `node_ids` of `source`. `values` has shape (n_features, n_rows)."""
    nodes = source.__getstate__()["nodes"][node_ids]
    is_split, split_types = nodes["left_child"] >= 0, nodes["split_kind"]
    if unknown := set(split_types[is_split].tolist()) - {_NUMERIC, _BITSET, _HASH}:
        raise ValueError(
            gettext("Trees with split_kind={value} are not supported.").format(value=min(unknown))
        )
    splits = SplitArrays.create_leaves(len(nodes), category_counts.max())
    splits.branch_count[is_split], splits.feature_index[is_split] = 2, nodes["feature"][is_split]
    numeric = is_split & (split_types == _NUMERIC)
    splits.threshold[numeric] = _shorten_thresholds(
        nodes["threshold"][numeric], splits.feature_index[numeric], values
    )
    for index in np.flatnonzero(is_split & ~numeric).tolist():
        count = category_counts[splits.feature_index[index]]
        goes_left = _route_categories(source, nodes[[index, -1, -1]], count)
        splits.split_type[index] = SUBSET
        splits.branch_codes[index, :count] = np.where(goes_left, 1, 2)
        splits.branch_codes[index] *= _find_reachable_categories(splits, topology, index)
    return splits


def _route_categories(source: Any, nodes: Any, category_count: int) -> BoolArray:
    """Return which codes go left, by applying a stump made of `nodes`: a split and two leaves."""
    nodes["left_child"][0], nodes["right_child"][0], nodes["feature"][0] = 1, 2, 0
    stump = type(source)(1, np.ones(1, np.intp), 1, np.array([category_count], np.intp))
    stump.__setstate__(
        {"max_depth": 1, "node_count": 3, "nodes": nodes, "values": np.zeros((3, 1, 1))}
    )
    return stump.apply(np.arange(category_count, dtype=np.float32)[:, None]) == 1


def _find_reachable_categories(
    splits: SplitArrays, topology: TreeTopology, index: int
) -> BoolArray:
    """Return the codes that the nearest ancestor on the same feature sends toward this node."""
    feature = splits.feature_index[index]
    while index:
        parent = topology.parent[index]
        if splits.feature_index[parent] == feature:
            return splits.branch_codes[parent] == 1 + index - topology.first_child[parent]
        index = parent
    return np.ones(splits.branch_codes.shape[1], bool)


def _shorten_thresholds(stored: FloatArray, features: IntArray, values: FloatArray) -> FloatArray:
    """Return thresholds with few digits that divide `values` as the `stored` ones do.

    scikit-learn rounds values to 32 bits before it compares them, so it stores 2.45 as
    2.449999988079071, and sends 2.45 itself to the right.
    """
    below = stored.astype(np.float32)
    below = np.where(below > stored, np.nextafter(below, np.float32(-np.inf)), below)
    above = np.nextafter(below, np.float32(np.inf))
    # The largest number that still goes left is where rounding changes from `below` to `above`.
    midpoint = (below.astype(float) + above) / 2
    exact = np.where(midpoint.astype(np.float32) > below, np.nextafter(midpoint, -np.inf), midpoint)

    low, high = np.full(len(stored), -np.inf), np.full(len(stored), np.inf)
    for feature in np.unique(features):
        selected, known = features == feature, values[feature][~np.isnan(values[feature])]
        ordered = np.concatenate([[-np.inf], np.sort(known), [np.inf]])
        index = ordered[:-1].searchsorted(exact[selected], side="right")
        low[selected], high[selected] = ordered[index - 1], ordered[index]

    thresholds = exact.copy()
    pending = np.flatnonzero(np.isfinite(stored))
    tolerance = 2 * (above[pending] - below[pending])
    for digits in range(1, 12):
        short = np.array([float(f"{number:.{digits}g}") for number in stored[pending].tolist()])
        is_valid = (abs(short - stored[pending]) <= tolerance) & (low[pending] <= short)
        is_valid &= short < high[pending]
        thresholds[pending[is_valid]] = short[is_valid]
        pending, tolerance = pending[~is_valid], tolerance[~is_valid]
    return thresholds
