"""Worked solutions (计算过程): the formula, the substituted numbers and the result.

Each function returns a `Working`, which displays as typeset math in a notebook and as plain text
elsewhere. The numbers come from the learner's own scoring.

>>> gain([1, 2, 3, 4], ["a", "a", "b", "b"], threshold=1.5).value
0.311...
"""

from dtviz.explain.binary_splits import subsets, thresholds
from dtviz.explain.complexity import cost_complexity, effective_alpha, weakest_link
from dtviz.explain.decision_path import prediction
from dtviz.explain.impurity import entropy, error_rate, gini, squared_loss
from dtviz.explain.nodes import leaf, node
from dtviz.explain.ranking import candidates
from dtviz.explain.splits import blanks, gain, gain_ratio, gini_index, intrinsic_value, split
from dtviz.explain.validation import pruning
from dtviz.explain.working import Working

__all__ = [
    "Working",
    "blanks",
    "candidates",
    "cost_complexity",
    "effective_alpha",
    "entropy",
    "error_rate",
    "gain",
    "gain_ratio",
    "gini",
    "gini_index",
    "intrinsic_value",
    "leaf",
    "node",
    "prediction",
    "pruning",
    "split",
    "squared_loss",
    "subsets",
    "thresholds",
    "weakest_link",
]
