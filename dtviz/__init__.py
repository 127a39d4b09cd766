"""A decision-tree (决策树) course: a learner, pictures, widgets and exercise checks.

Each public name is imported on first use, so `import dtviz` loads no other library.
"""

lazy from dtviz import checks, datasets, explain, labs, plots, textbook
lazy from dtviz.diagram import draw, set_colors
lazy from dtviz.estimators import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    ID3Classifier,
    choose_alpha,
)
lazy from dtviz.estimators.j48 import J48Classifier
lazy from dtviz.estimators.oblique import ObliqueClassifier
lazy from dtviz.files import read_table
lazy from dtviz.metrics import (
    entropy,
    error_rate,
    gain,
    gain_ratio,
    gini,
    gini_index,
    intrinsic_value,
)
lazy from dtviz.model import Node, Tree
lazy from dtviz.pruning import cost_complexity_path, depth_path, post_prune, pre_prune, prune_at
lazy from dtviz.widgets import explore

__all__ = [
    "C45Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "ID3Classifier",
    "J48Classifier",
    "Node",
    "ObliqueClassifier",
    "Tree",
    "checks",
    "choose_alpha",
    "cost_complexity_path",
    "datasets",
    "depth_path",
    "draw",
    "entropy",
    "error_rate",
    "explain",
    "explore",
    "gain",
    "gain_ratio",
    "gini",
    "gini_index",
    "intrinsic_value",
    "labs",
    "plots",
    "post_prune",
    "pre_prune",
    "prune_at",
    "read_table",
    "set_colors",
    "textbook",
]
