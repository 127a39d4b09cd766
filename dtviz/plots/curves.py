"""Plots of a tree's score and size along a pruning path."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.i18n import gettext, gettext_noop, ngettext
from dtviz.model import Tree
from dtviz.model.tree import get_tree
from dtviz.plots.canvas import (
    MAX_Y_LABEL_LENGTH,
    LegendEntry,
    add_grid,
    add_legend,
    add_note,
    estimate_width,
    fit_label,
    open_axes,
)
from dtviz.pruning import cost_complexity_path, depth_path
from dtviz.pruning.cost_complexity import MIN_POSITIVE_ALPHA, round_up_alpha
from dtviz.rendering import colors
from dtviz.rendering.formatting import format_decimal, format_exact

_SCORE_LINES = {
    "train_score": (gettext_noop("training"), colors.PALETTE[1]),
    "valid_score": (gettext_noop("validation"), colors.PALETTE[5]),
    "mean_score": (gettext_noop("cross-validation"), colors.PALETTE[5]),
}
_MAX_MARKERS = 40
_MIN_TICK_SPACING = 40  # in points; below it, every second tick has a label
_MAX_LINEAR_RATIO = 20  # of the largest α to the smallest; above it, the axis is logarithmic


def depth_curve(
    model: Any,
    X_valid: Any = None,
    y_valid: Any = None,
    *,
    X: Any = None,
    y: Any = None,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot the score and the number of leaves of a tree that is cut at each depth.

    Parameters
    ----------
    model : Tree or fitted dtviz model
    X_valid, y_valid : optional
        Validation rows. The smallest depth with the best score on them is marked.
    X, y : optional
        The training rows, which a loaded tree needs for the training score.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import dtviz
    >>> depth_curve(dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aba")))
    <Plot: accuracy against depth>
    """
    tree = get_tree(model, X, y)
    path = depth_path(tree, X_valid, y_valid)
    depths = path["depth"].to_numpy()
    with open_axes(ax, title) as ax:
        metric = _label_score_axis(ax, tree, path)
        _draw_path(ax, depths, path, is_step=False)
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        ax.set_xlabel(gettext("depth"))
        if X_valid is not None:
            best = _find_best(path["valid_score"])[0]
            count, score = _mark_choice(ax, depths[best], path.iloc[best])
            message = ngettext(
                "Best on validation: depth {depth}, with {count:,} leaf and {metric} {score}.",
                "Best on validation: depth {depth}, with {count:,} leaves and {metric} {score}.",
                count,
            )
            add_note(ax, message.format(depth=best, count=count, metric=metric, score=score))
    return ax


def alpha_curve(
    model: Any,
    X_valid: Any = None,
    y_valid: Any = None,
    *,
    X: Any = None,
    y: Any = None,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot the score and the number of leaves of a tree that is pruned at each α.

    Parameters
    ----------
    model : Tree, fitted dtviz model, or the result of `choose_alpha`
        For the last, the plot shows the cross-validation scores and marks the chosen α.
    X_valid, y_valid : optional
        Validation rows. The smallest tree with the best score on them is marked.
    X, y : optional
        The training rows, which a loaded tree needs for the training score.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import dtviz
    >>> alpha_curve(dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aba")))
    <Plot: accuracy against α>
    """
    is_choice = isinstance(getattr(model, "scores", None), pd.DataFrame)
    if is_choice and not (X_valid is None and y_valid is None):
        raise ValueError(
            gettext("The result of choose_alpha has its own scores. Omit X_valid and y_valid.")
        )
    tree = get_tree(model, X, y)
    path = model.scores if is_choice else cost_complexity_path(tree, X_valid, y_valid)
    alphas = path["alpha"].to_numpy()
    with open_axes(ax, title) as ax:
        metric = _label_score_axis(ax, tree, path, model.scoring if is_choice else None)
        _draw_path(ax, np.append(alphas, _scale_alpha_axis(ax, alphas)), path, is_step=True)
        if not is_choice and X_valid is None:
            return ax
        best = (
            alphas.searchsorted(model.alpha) if is_choice else _find_best(path["valid_score"])[-1]
        )
        count, score = _mark_choice(ax, alphas[best], path.iloc[best])
        if is_choice:
            message = ngettext(
                "Chosen: α = {alpha}, with {count:,} leaf and {metric} {score}.",
                "Chosen: α = {alpha}, with {count:,} leaves and {metric} {score}.",
                count,
            )
        else:
            message = ngettext(
                "Best on validation: α = {alpha}, with {count:,} leaf and {metric} {score}.",
                "Best on validation: α = {alpha}, with {count:,} leaves and {metric} {score}.",
                count,
            )
        alpha = format_exact(round_up_alpha(alphas, best))
        add_note(ax, message.format(alpha=alpha, count=count, metric=metric, score=score))
        if is_choice:
            add_note(ax, gettext("The band is one standard error either way."))
    return ax


def _find_best(scores: pd.Series) -> IntArray:
    return np.flatnonzero(scores >= scores.max() - WEIGHT_TOLERANCE)


def _label_score_axis(ax: Axes, tree: Tree, path: pd.DataFrame, scoring: Any = None) -> str:
    """Label the y axis, and return the name of the metric of the score that is marked."""
    has_train, has_valid, has_mean = (_has_scores(path, column) for column in _SCORE_LINES)
    if not (has_train or has_valid or has_mean):
        raise ValueError(
            gettext("A saved tree holds no rows to score. Pass X and y, or X_valid and y_valid.")
        )
    unweighted = gettext("accuracy") if tree.classes else "R²"
    weighted = gettext("weighted accuracy") if tree.classes else gettext("weighted R²")
    has_class_weights = tree.params.class_weights is not None
    has_weights = has_class_weights or not np.allclose(tree.stats.weight, tree.stats.row_count)
    # Validation rows get the class weights, but have no sample weights.
    metric = weighted if (has_class_weights if has_valid else has_weights) else unweighted
    if scoring is not None:
        metric = getattr(scoring, "__name__", str(scoring))
    elif has_train and has_valid and has_weights and not has_class_weights:
        add_note(ax, gettext("The training score is weighted by sample_weight."))
    ax.set_ylabel(fit_label(metric, MAX_Y_LABEL_LENGTH, 2))
    return metric


def _has_scores(path: pd.DataFrame, column: str) -> bool:
    return column in path and path[column].notna().any()


def _scale_alpha_axis(ax: Axes, alphas: FloatArray) -> float:
    """Set up the x axis and return its end. If most α are near 0, its scale is logarithmic."""
    positive = alphas[alphas > MIN_POSITIVE_ALPHA]
    end = 1.15 * positive[-1] if len(positive) else 1.0
    ax.set_xlabel("α")
    if len(positive) and positive[-1] > _MAX_LINEAR_RATIO * positive[0]:
        end, start = 1.6 * positive[-1], max(positive[0], positive[-1] / 1e5)
        powers = range(math.floor(math.log10(start)), math.floor(math.log10(end)) + 1)
        ticks = [0, *(float(f"1e{power}") for power in powers)]
        ax.set_xscale("symlog", linthresh=ticks[1], linscale=0.6)  # unlike "log", it includes 0
        is_long = powers[-1] > 3 or powers[0] < -5  # in decimal notation, labels would overlap
        labels = [f"1e{power}" if is_long else f"{10.0**power:g}" for power in powers]
        if estimate_width(ax) < _MIN_TICK_SPACING * len(ticks):
            labels = [label if index % 2 else "" for index, label in enumerate(labels)]
        ax.set_xticks(ticks, ["0", *labels])
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xlabel(gettext("α (log scale)"))
    ax.set_xlim(0, end)
    return end


def _draw_path(ax: Axes, x: FloatArray, path: pd.DataFrame, is_step: bool) -> None:
    """Draw the scores as lines, over the number of leaves as an area with its own axis."""
    if is_step:  # each subtree is optimal up to the next α, and the last to the end of the axis
        path = pd.concat([path, path.tail(1)])
    step: Any = "post" if is_step else None
    style: Any = {"drawstyle": "steps-post" if is_step else "default", "lw": 1.8, "ms": 4}
    if len(x) <= _MAX_MARKERS:
        style |= {"marker": "o", "markevery": slice(len(x) - is_step)}
    entries: list[LegendEntry] = []
    for column, (label, color) in _SCORE_LINES.items():
        if _has_scores(path, column):
            (line,) = ax.plot(x, path[column], color=color, label=gettext(label), **style)
            entries.append((line, gettext(label)))
    if "standard_error" in path:
        low, high = (path["mean_score"] + sign * path["standard_error"] for sign in (-1, 1))
        _, color = _SCORE_LINES["mean_score"]
        ax.fill_between(x, low, high, step=step, color=color, alpha=0.2, lw=0)
    add_grid(ax)

    leaf_ax, leaf_counts = ax.twinx(), path["n_leaves"]
    area = leaf_ax.fill_between(x, leaf_counts, step=step, color=colors.LINE, alpha=0.25, lw=0)
    leaf_ax.set_ylim(0, 1.6 * leaf_counts.max())
    leaf_ax.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    leaf_ax.set_ylabel(gettext("leaves"), color=colors.MUTED)
    leaf_ax.spines["right"].set_visible(True)
    ax.set_zorder(leaf_ax.get_zorder() + 1)
    ax.patch.set_visible(False)
    add_legend(ax, [*entries, (area, gettext("leaves"))])


def _mark_choice(ax: Axes, x: float, row: pd.Series) -> tuple[int, str]:
    """Mark one row of a path. Returns its number of leaves and its formatted score."""
    score = row["mean_score" if "mean_score" in row else "valid_score"]
    ax.axvline(x, color=colors.ALERT, linewidth=1, linestyle="--")
    ax.plot(x, score, "o", ms=11, mfc="none", mew=2, color=colors.ALERT, clip_on=False)
    return int(row["n_leaves"]), format_decimal(score)
