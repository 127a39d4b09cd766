"""Plots of impurity, thresholds, decision regions and scores. docs/plots.md shows each.

Each name is imported on first use, so importing `dtviz.plots.geometry` does not load matplotlib.
"""

lazy from dtviz.plots.canvas import panels
lazy from dtviz.plots.curves import alpha_curve, depth_curve
lazy from dtviz.plots.importance_bars import importances
lazy from dtviz.plots.impurity_curves import chord, impurity
lazy from dtviz.plots.predictions import regions, scatter, steps
lazy from dtviz.plots.threshold_scores import thresholds

__all__ = [
    "alpha_curve",
    "chord",
    "depth_curve",
    "importances",
    "impurity",
    "panels",
    "regions",
    "scatter",
    "steps",
    "thresholds",
]
