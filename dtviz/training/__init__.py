"""The fast learner. Read `dtviz.textbook` first, and then `builder.py`."""

from dtviz.training.builder import build_tree
from dtviz.training.evaluation import (
    SplitEvaluation,
    ThresholdScan,
    evaluate_split,
    evaluate_subsets,
    scan_thresholds,
)
from dtviz.training.ranking import SplitCandidate, SplitRanking, find_best_split, rank_splits

__all__ = [
    "SplitCandidate",
    "SplitEvaluation",
    "SplitRanking",
    "ThresholdScan",
    "build_tree",
    "evaluate_split",
    "evaluate_subsets",
    "find_best_split",
    "rank_splits",
    "scan_thresholds",
]
