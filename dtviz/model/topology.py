"""The parent and child relations of a tree's nodes."""

from dataclasses import dataclass

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray, RecordArrays


@dataclass(frozen=True, eq=False)
class TreeTopology(RecordArrays):
    """Arrays by node id. The root is 0, siblings have consecutive ids, and a parent's is lower."""

    parent: IntArray
    first_child: IntArray
    depth: IntArray
    share: FloatArray  # the fraction of a row that comes here if the parent's feature is missing
    stop_reason: IntArray  # a `StopReason`

    @classmethod
    def create_root(cls) -> TreeTopology:
        return cls.create_leaves(np.array([0]), np.array([0]), np.ones(1))

    @classmethod
    def create_leaves(cls, parent: IntArray, depth: IntArray, share: FloatArray) -> TreeTopology:
        return cls(parent, np.zeros_like(parent), depth, share, np.zeros(len(parent), np.int8))
