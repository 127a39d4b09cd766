"""The training rows at one node: the set D of the notes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray, Segments
from dtviz.data import Dataset
from dtviz.model.frontier import Frontier
from dtviz.model.split import Split
from dtviz.rendering.formatting import format_weight


@dataclass(frozen=True, eq=False, repr=False)
class NodeSamples:
    """Row indices into a dataset, and each row's fraction (below 1 after a missing value)."""

    dataset: Dataset
    rows: IntArray
    fractions: FloatArray

    @classmethod
    def create_root(cls, dataset: Dataset) -> NodeSamples:
        """Return every row of positive weight."""
        return cls.from_frontier(Frontier.create_root(dataset), 0)

    @classmethod
    def from_frontier(cls, frontier: Frontier, node: int) -> NodeSamples:
        entries = slice(frontier.segments.starts[node], frontier.segments.stops[node])
        rows, fractions = frontier.rows[entries], frontier.fractions
        fractions = np.ones(len(rows)) if fractions is None else fractions[entries]
        return cls(frontier.dataset, rows, fractions)

    def __repr__(self) -> str:
        return f"<NodeSamples row_count={format_weight(self.row_count)}>"

    @cached_property
    def frontier(self) -> Frontier:
        """These rows as a frontier of one node, which is what the learner scores."""
        fractions = None if (self.fractions == 1).all() else self.fractions
        segments = Segments(np.array([len(self.rows)]))
        return Frontier.from_segments(self.dataset, self.rows, fractions, segments)

    @property
    def row_count(self) -> float:
        """|D|, the sum of the fractions."""
        return float(self.fractions.sum())

    @property
    def weights(self) -> FloatArray:
        """Each row's fraction times its sample weight."""
        return self.frontier.apply_weights(np.ones(len(self.rows)))

    @property
    def y(self) -> FloatArray:
        """The class codes or targets."""
        return self.frontier.y

    @property
    def is_empty(self) -> bool:
        return len(self.rows) == 0

    def get_column(self, feature_index: int) -> FloatArray:
        """Return one column's encoded values."""
        return self.dataset.values[feature_index].take(self.rows)

    def apply_split(self, split: Split) -> list[NodeSamples]:
        """Return the rows of each branch, Dᵛ. A row with a missing value is shared among them."""
        children = self.frontier.apply_splits(split.to_arrays())
        fractions = children.fractions
        if fractions is None:
            fractions = np.ones(len(children.rows))
        order = np.lexsort((children.rows, children.node))
        branches = np.split(order, children.sum_by_node(None).cumsum()[:-1].astype(int))
        return [NodeSamples(self.dataset, children.rows[b], fractions[b]) for b in branches]

    def is_same_partition(self, first: Split, second: Split) -> bool:
        """Return whether two splits of one column put these rows in the same groups."""
        if first == second:
            return True
        if first.feature != second.feature or len(first.keys) != len(second.keys):
            return False
        a, b = (split.route_rows(self.dataset.values, self.rows) for split in (first, second))
        return bool((a == b).all() or (a == np.where(b < 0, b, 1 - b)).all())
