"""Counting a frontier's contingency tables, in batches that fit in the CPU cache.

Values arrive as *codes*, which are numbered from 1. A missing value is 0.
"""

from collections.abc import Iterator

import numpy as np

from dtviz._utils.arrays import (
    BLOCK_SIZE,
    FloatArray,
    IntArray,
    Segments,
    find_unique,
    group_by_size,
    make_blocks,
)
from dtviz.training.contingency import ContingencyTables
from dtviz.training.scorer import FrontierScorer

#: Up to this many values, a table row for each costs less than finding those that are present.
MAX_DENSE_VALUE_COUNT = 24


def tabulate_codes(
    scorer: FrontierScorer, codes: IntArray, value_count: int
) -> Iterator[ContingencyTables]:
    """Yield a table for each feature at each node, from codes of shape (n_entries, n_features)."""
    node_count, segments = scorer.frontier.node_count, scorer.frontier.segments
    if value_count <= MAX_DENSE_VALUE_COUNT or node_count * value_count <= 2 * len(codes) + 1000:
        yield from _tabulate_batches(scorer, codes, np.full(node_count, max(value_count, 2)))
        return
    # Most rows would be empty, so renumber the values that each table has.
    for block in make_blocks(codes.shape[1], len(codes), 10 * BLOCK_SIZE):
        # A key identifies a table and a code. Each table's first key is its missing value's.
        first_keys = np.arange((block.stop - block.start) * node_count) * (value_count + 1)
        keys = codes.T[block] + segments.repeat_values(first_keys.reshape(-1, node_count))
        key_limit = first_keys[-1] + value_count + 1
        unique_keys, inverse = find_unique(np.append(first_keys, keys), key_limit)
        offsets = inverse[: len(first_keys)].reshape(-1, node_count)
        local_codes = inverse[len(first_keys) :].reshape(keys.shape) - segments.repeat_values(
            offsets
        )
        value_counts = np.maximum.reduceat(local_codes.max(axis=0), segments.starts)
        for tables in _tabulate_batches(scorer, local_codes.T, np.maximum(value_counts, 2)):
            rows = np.arange(1, tables.counts.shape[1] + 1)[:, None]
            row_keys = unique_keys.take(offsets[tables.feature, tables.node] + rows, mode="clip")
            tables.codes = row_keys % (value_count + 1) * tables.is_present
            tables.feature += block.start
            yield tables


def _tabulate_batches(
    scorer: FrontierScorer, codes: IntArray, value_counts: IntArray
) -> Iterator[ContingencyTables]:
    """Batch nodes with similar numbers of classes and values, so that there is little padding."""
    class_counts, feature_count = scorer.local_classes[0], codes.shape[1]
    for nodes in group_by_size(class_counts * value_counts, 2 * BLOCK_SIZE // feature_count):
        class_count, value_count = int(class_counts[nodes].max()), int(value_counts[nodes].max())
        batch = _TableBatch(scorer, nodes, class_count, value_count)
        batch_codes = batch.select_entries(codes).T
        for block in make_blocks(
            feature_count, class_count * value_count * len(nodes), 2 * BLOCK_SIZE
        ):
            feature = np.arange(block.start, block.stop).repeat(len(nodes))
            node = nodes[None].repeat(block.stop - block.start, axis=0).ravel()
            yield ContingencyTables(scorer, batch.count_codes(batch_codes[block]), feature, node)


class _TableBatch:
    """Some of a frontier's nodes, whose tables are padded to one shape."""

    def __init__(
        self, scorer: FrontierScorer, nodes: IntArray, class_count: int, value_count: int
    ) -> None:
        self.scorer, self.node_count = scorer, len(nodes)
        self.class_count, self.value_count = class_count, value_count
        segments = scorer.frontier.segments
        self.entries: IntArray | None = None  # None selects all
        self.node_index = scorer.frontier.node  # each entry's index into `nodes`
        if len(nodes) < len(segments):
            selected = Segments(segments.sizes.take(nodes))
            self.entries = selected.enumerate_from(segments.starts.take(nodes))
            self.node_index = selected.segment_indices

    def select_entries(self, per_entry: IntArray) -> IntArray:
        return per_entry if self.entries is None else per_entry.take(self.entries, axis=0)

    def count_codes(self, codes: IntArray) -> FloatArray:
        """Return (n_statistics, n_values, n_tables) counts from (n_features, n_entries) codes."""
        scorer, size_count = self.scorer, len(self.scorer.sizes)
        shape = self.value_count + 1, size_count + self.class_count, len(codes), self.node_count
        counts = np.zeros(shape)
        weights = None if scorer.frontier.weights is None else scorer.sizes[0]
        if size_count == 2:
            self._add_entries(counts, codes, 1, scorer.sizes[1])
        if scorer.class_count:
            statistic = size_count + self.select_entries(scorer.local_classes[1])
            self._add_entries(counts, codes, statistic, weights)
            np.add.reduce(counts[:, size_count:], axis=1, out=counts[:, 0])
        else:
            self._add_entries(counts, codes, 0, weights)
            self._add_entries(counts, codes, size_count, scorer.weighted_residuals)
        return counts.reshape(*shape[:2], -1)[1:].swapaxes(0, 1)  # without the missing values

    def _add_entries(
        self,
        counts: FloatArray,
        codes: IntArray,
        statistic: IntArray | int,
        weights: IntArray | None,
    ) -> None:
        """Add each entry's weight, or 1, to `counts[code, statistic, feature, node]`."""
        table_count, dtype = len(codes) * self.node_count, np.min_scalar_type(counts.size)
        offsets = (statistic * table_count + self.node_index).astype(dtype)
        for block in make_blocks(len(codes), len(offsets), 2 * BLOCK_SIZE):
            flat_indices = codes[block].astype(dtype, order="C")
            flat_indices *= counts[0].size
            flat_indices += offsets
            flat_indices += np.arange(0, table_count, self.node_count, dtype=dtype)[block, None]
            increments: FloatArray | float = 1.0
            if weights is not None:
                increments = np.tile(self.select_entries(weights).astype(float), len(flat_indices))
            np.add.at(counts.ravel(), flat_indices.ravel().astype(np.intp), increments)
