"""Pruning (剪枝): on a validation set, and by cost and complexity."""

from dtviz.pruning.cost_complexity import PruningSequence, cost_complexity_path, prune_at
from dtviz.pruning.subtree_scores import SubtreeScores, depth_path
from dtviz.pruning.validation import PruningResult, PruningStep, post_prune, pre_prune

__all__ = [
    "PruningResult",
    "PruningSequence",
    "PruningStep",
    "SubtreeScores",
    "cost_complexity_path",
    "depth_path",
    "post_prune",
    "pre_prune",
    "prune_at",
]
