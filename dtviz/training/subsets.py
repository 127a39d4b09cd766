"""The best partition of a feature's categories into two subsets."""

from functools import cache

import numpy as np

from dtviz._utils.arrays import (
    BLOCK_SIZE,
    BoolArray,
    FloatArray,
    IntArray,
    find_first_true,
    group_by_size,
)
from dtviz.criteria import avoid_zero
from dtviz.training.contingency import ContingencyTables

#: Up to this many categories, every partition can be tried: 2¹¹ − 1 of them.
MAX_EXHAUSTIVE_CATEGORIES = 12


def find_best_subsets(tables: ContingencyTables) -> tuple[FloatArray, BoolArray]:
    """Return each table's largest improvement, and which of its rows take the second branch.

    For two classes or a numeric target, the best partition is a threshold on the categories sorted
    by class proportion or mean (Breiman et al., 1984). That fails with more classes, with an
    impurity that is not concave, or if a size limit forbids the best threshold. Then up to 12
    categories are searched exhaustively, and more are sorted by each class's proportion in turn.
    """
    scorer, is_present = tables.scorer, tables.is_present
    first_class, value_counts = len(scorer.sizes), is_present.sum(axis=0)
    is_sortable = (scorer.local_classes[0].take(tables.node) <= 2) & (
        not scorer.criterion.is_custom
    )
    best, is_second = np.full(len(value_counts), -np.inf), np.zeros_like(is_present)
    needs_search = ~is_sortable

    if len(selected := is_sortable.nonzero()[0]):
        best[selected], is_second[:, selected], needs_search[selected] = _search_sorted(
            tables, selected, first_class
        )

    is_small = value_counts <= MAX_EXHAUSTIVE_CATEGORIES
    selected = (needs_search & is_small & (value_counts > 1)).nonzero()[0]
    for group in group_by_size(len(tables.counts) << (value_counts[selected] - 1), 2 * BLOCK_SIZE):
        batch = selected[group]
        rows = (~is_present[:, batch]).argsort(axis=0, kind="stable")[: value_counts[batch].max()]
        best[batch], is_second[rows, batch] = _search_exhaustively(tables.select_rows(batch, rows))

    if len(selected := (~is_sortable & ~is_small).nonzero()[0]):
        for statistic in range(first_class, len(tables.counts)):
            improvement, branches, _ = _search_sorted(tables, selected, statistic)
            has_class = tables.counts[statistic].any(axis=0)[selected]
            is_better = has_class & (improvement > best[selected] + tables.tolerance[selected])
            best[selected[is_better]] = improvement[is_better]
            is_second[:, selected[is_better]] = branches[:, is_better]

    # The first branch is the one with the first category.
    return best, is_second ^ is_second[find_first_true(is_present), np.arange(len(best))]


def _search_sorted(
    tables: ContingencyTables, selected: IntArray, statistic: int
) -> tuple[FloatArray, BoolArray, BoolArray]:
    """Threshold the rows sorted by `statistic` / weight. Also says if a better one is forbidden."""
    proportion = (tables.counts[statistic] / avoid_zero(tables.counts[0])).take(selected, axis=1)
    order = proportion.round(12).argsort(axis=0, kind="stable")
    ordered = tables.select_rows(selected, order)
    improvement, is_allowed = ordered.score_thresholds()
    best, last_left = ordered.find_best(improvement, is_allowed)
    is_second = np.empty(order.shape, bool)
    flat_indices = order * len(selected) + np.arange(len(selected))
    is_second.ravel()[flat_indices] = np.arange(len(order))[:, None] > last_left
    return best, is_second, improvement.max(axis=0) > best + ordered.tolerance


def _search_exhaustively(tables: ContingencyTables) -> tuple[FloatArray, BoolArray]:
    groups = _list_partitions_and_total(tables.counts.shape[1])
    best, index = tables.find_best(*tables.score_binary(groups @ tables.counts))
    return best, groups.T.take(index, axis=1) > 0


@cache
def _list_partitions_and_total(value_count: int) -> FloatArray:
    return np.vstack([list_partitions(value_count), np.ones(value_count)])


@cache
def list_partitions(value_count: int) -> FloatArray:
    """Return every partition into two subsets, as each value's branch. The first value's is 0.

    >>> list_partitions(3)
    array([[0., 1., 0.],
           [0., 0., 1.],
           [0., 1., 1.]])
    """
    bit_masks = np.arange(2, 2**value_count, 2)
    return (bit_masks[:, None] >> np.arange(value_count) & 1).astype(float)
