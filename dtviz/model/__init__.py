"""A fitted tree: its splits, its nodes, and how rows are routed through it."""

from dtviz.model.node import Node
from dtviz.model.params import J48Params, TreeParams
from dtviz.model.samples import NodeSamples
from dtviz.model.split import LinearSplit, MultiwaySplit, Split, SubsetSplit, ThresholdSplit
from dtviz.model.stopping import StopReason
from dtviz.model.tree import Tree

__all__ = [
    "J48Params",
    "LinearSplit",
    "MultiwaySplit",
    "Node",
    "NodeSamples",
    "Split",
    "StopReason",
    "SubsetSplit",
    "ThresholdSplit",
    "Tree",
    "TreeParams",
]
