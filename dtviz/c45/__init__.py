"""C4.5 as Quinlan's program and Weka's J48 implement it. docs/j48-and-oblique.md has the rules."""

from dtviz.c45.pruning import collapse_useless_splits, pessimistic_errors, prune_pessimistically
from dtviz.c45.splitter import J48Candidate, J48Ranking, J48Splitter, contest

__all__ = [
    "J48Candidate",
    "J48Ranking",
    "J48Splitter",
    "collapse_useless_splits",
    "contest",
    "pessimistic_errors",
    "prune_pessimistically",
]
