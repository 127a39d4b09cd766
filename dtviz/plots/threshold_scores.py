"""The plot of the score of every threshold (划分点) of one column."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtviz.criteria import ENTROPY
from dtviz.data import Dataset
from dtviz.i18n import gettext, ngettext
from dtviz.model import Node, NodeSamples, TreeParams
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.model.tree import find_tree, get_tree
from dtviz.plots import points
from dtviz.plots.axis_labels import label_axes
from dtviz.plots.canvas import add_grid, add_note, estimate_width, fit_label, open_axes
from dtviz.plots.view import View
from dtviz.rendering import colors
from dtviz.rendering.formatting import format_significant
from dtviz.rendering.scales import create_linear_scale
from dtviz.rendering.ticks import compute_number_ticks
from dtviz.training import ThresholdScan, scan_thresholds

_MAX_MARKERS = 60


def thresholds(
    x: Any,
    y: Any = None,
    criterion: Any = None,
    *,
    feature: Any = None,
    X: Any = None,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot the score of every midpoint threshold of one column, above its rows.

    Parameters
    ----------
    x : column, Node or fitted model
        Numbers, dates or an ordered Categorical. A node gives its rows, and a model its root's.
    y : column or name
        The targets. After a node or a model, and without `feature`, the name of the column.
    criterion : str or function, optional
        The default is the tree's criterion, or else "entropy".
    feature : name, optional
        The column of a node or a model.
    X : table, optional
        With `feature` and `y`, the training rows of a loaded tree.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> thresholds([1, 2, 3], ["a", "b", "b"], "gini")
    <Plot: Gini index (lower is better) against x>
    """
    scan, params = _scan_column(x, y, criterion, feature, X)
    dataset = scan.samples.dataset.select_rows(scan.samples.rows)
    best = np.flatnonzero(scan.is_best)
    view = View.of(dataset, [dataset.schema.names[scan.feature_index]])
    view = view.exclude_outliers(scan.thresholds[best[0]] if len(best) else np.nan)
    is_gain = params.criterion.ranks_by_gain  # C4.5 too chooses a column's threshold by gain
    if is_gain:
        scores, label = scan.gain, gettext("gain")
        axis_label = gettext("{score} (higher is better)")
    else:
        scores, label = scan.impurity_after, gettext(params.criterion.score_label)
        axis_label = gettext("{score} (lower is better)")
    with open_axes(ax, title) as ax:
        marker = "o" if len(scan) <= _MAX_MARKERS else ""
        ax.plot(scan.thresholds, scores, c=colors.TEXT, label=label, marker=marker, ms=4, lw=1.4)
        label_axes(ax, view)
        ax.set_ylabel(axis_label.format(score=label))
        low = min(scores.min(), 0) if is_gain else scores.min()
        _draw_strips(ax, view, low, scores.max(), has_label_below=not is_gain)
        if len(best):
            ax.plot(scan.thresholds[best], scores[best], "o", ms=8, color=colors.ALERT)
            _mark_threshold(ax, scan, int(best[0]), scores[best[0]], is_above=is_gain)
        _add_notes(ax, scan, params)
        add_grid(ax)
    return ax


def _scan_column(
    x: Any, y: Any, criterion: Any, feature: Any, X: Any
) -> tuple[ThresholdScan, TreeParams]:
    params = TreeParams(ENTROPY if criterion is None else resolve_criterion(criterion), "binary")
    if tree := find_tree(x):
        if feature is None:
            feature, y = y, None
        if feature is None or (tree.training_data is None and (X is None or y is None)):
            raise ValueError(
                gettext(
                    "Name a column, as in thresholds(model, 'density'). A loaded tree also needs "
                    "its training rows, as in thresholds(tree, feature='density', X=X, y=y)."
                )
            )
        samples = get_tree(tree, X, y).node(x.id if isinstance(x, Node) else 0).samples
        index, params = tree.schema.get_index(feature), tree.params if criterion is None else params
        if params.criterion.is_regression != tree.schema.target.is_numeric:
            message = gettext("criterion {criterion!r} does not suit this tree's target. Omit it.")
            raise ValueError(message.format(criterion=params.criterion.name))
    elif y is None or feature is not None or X is not None:
        raise ValueError(
            gettext("With a column as x, pass its targets as y, and omit feature and X.")
        )
    else:
        dataset = Dataset.from_column(x, y, params.criterion.is_regression)
        samples, index = NodeSamples.create_root(dataset), 0
    column = samples.dataset.schema.columns[index]
    if column.is_categorical and not column.is_ordered:
        message = gettext(
            "Column {name!r} holds categories without an order. Thresholds need numbers, dates or "
            "an ordered Categorical."
        )
        raise ValueError(message.format(name=column.name))
    scan = scan_thresholds(samples, index, params)
    if len(scan) == 0:
        message = gettext("Column {name!r} needs two different values to have a threshold.")
        raise ValueError(message.format(name=column.name))
    return scan, params


def _draw_strips(ax: Axes, view: View, low: float, high: float, has_label_below: bool) -> None:
    """Extend the y axis below the scores, `low` to `high`, for a strip of rows for each class."""
    dataset, rows = view.dataset, points.select_rows(ax, view)
    (x,) = view.locate_rows(rows)
    strip_count = max(len(dataset.schema.target.classes), 1)
    height = min(0.055 * strip_count + 0.02, 0.3)  # of all strips, as a fraction of the axes
    span = high - low or abs(high) or 1
    bottom, top = low - span * (0.18 if has_label_below else 0.04), high + span * 0.16
    ax.set_ylim(bottom - (top - bottom) * height / (1 - height), top)
    ax.set_yticks(compute_number_ticks(max(bottom, min(low, 0)), top, max_count=6))
    transform, limits = ax.get_xaxis_transform(), [view.limits[0], (0.0, 1.0)]
    ax.axvspan(*view.limits[0], 0, height, color=colors.NEUTRAL, lw=0, zorder=0)
    if dataset.schema.target.classes:
        y = height * (strip_count - 0.35 - dataset.y[rows]) / (strip_count + 0.3)
        points.draw_classes(ax, dataset, rows, np.array([x, y]), limits, transform=transform)
    else:
        xy, color = np.array([x, np.full(len(x), height / 2)]), colors.PALETTE[1]
        is_inside = points.draw_outliers(ax, xy, limits, color, transform=transform)
        ax.plot(*xy[:, is_inside], "|", color=color, transform=transform)


def _mark_threshold(
    ax: Axes, scan: ThresholdScan, index: int, score: float, is_above: bool
) -> None:
    """Draw a line at one threshold, with a label on the side that has more space."""
    split = scan.get_split(index)
    threshold = split.labels[0] if split.column.is_ordered else split.threshold_text
    text = gettext("{score} at {threshold}").format(
        score=format_significant(score, 3), threshold=threshold
    )
    fraction = float(create_linear_scale(*ax.get_xlim(), 0, 1)(split.threshold))
    is_left, max_width = fraction < 0.5, 0.75 * max(fraction, 1 - fraction) * estimate_width(ax)
    ax.axvline(split.threshold, color=colors.ALERT, linewidth=1, linestyle="--")
    ax.annotate(
        fit_label(text, max_width, 3),
        (split.threshold, score),
        (7 if is_left else -7, 6 if is_above else -6),
        textcoords="offset points",
        ha="left" if is_left else "right",
        va="bottom" if is_above else "top",
        color=colors.ALERT,
        fontweight="bold",
    )


def _add_notes(ax: Axes, scan: ThresholdScan, params: TreeParams) -> None:
    """Note ties, and the parameters with which the tree's split may differ from the best here."""
    if (count := int(scan.is_best.sum())) > 1:
        message = ngettext(
            "{count:,} threshold ties, and the lowest is taken.",
            "{count:,} thresholds tie, and the lowest is taken.",
            count,
        )
        add_note(ax, message.format(count=count))
    if not scan.is_allowed.all():
        add_note(ax, gettext("The tree's minimum leaf size rules out thresholds near the ends."))
    if params.count_nominal_categories(scan.samples.dataset.schema)[scan.feature_index]:
        add_note(ax, gettext("This tree makes a branch for each category, and uses no threshold."))
    elif params.splitter != "best" or params.max_bins:
        add_note(
            ax, gettext("This tree has its own way to choose thresholds, and may use another.")
        )
