"""Rows as markers on matplotlib axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.markers import CARETDOWNBASE, CARETLEFTBASE, CARETRIGHTBASE, CARETUPBASE

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.data import Column, Dataset
from dtviz.i18n import gettext, ngettext
from dtviz.plots.canvas import MAX_Y_LABEL_LENGTH, add_legend, add_note, estimate_width, fit_label
from dtviz.plots.view import View, format_encoded
from dtviz.rendering import colors
from dtviz.rendering.formatting import format_value
from dtviz.rendering.ordering import argsort_values
from dtviz.rendering.outliers import find_inlier_range
from dtviz.rendering.points import rank_coincident, sample_by_group
from dtviz.rendering.scales import create_linear_scale

#: More points would hide each other, and make the notebook large.
MAX_POINTS = 1000
COLORMAP = LinearSegmentedColormap.from_list("dtviz", colors.GRADIENT)
_MARKERS = "os^DvP<X>p"  # so that color is not the only cue
_ARROWHEADS = ((CARETLEFTBASE, CARETRIGHTBASE), (CARETDOWNBASE, CARETUPBASE))
_EDGE_STYLES = {  # by whether the marker is hollow
    False: {"mec": colors.BACKGROUND, "mew": 0.5},
    True: {"mfc": colors.BACKGROUND, "mew": 1.2},
}
_MIN_SAMPLED_PER_CLASS = 10
_COINCIDENT_DISTANCE = 0.006  # as a fraction of the axes

type Limits = Sequence[tuple[float, float]]


def select_rows(ax: Axes, view: View) -> IntArray:
    """Return the rows to draw, and add a note on those that are omitted or are outliers."""
    is_missing = np.isnan(view.values).any(axis=0)
    rows = np.flatnonzero(~is_missing)
    if count := int(is_missing.sum()):
        message = ngettext(
            "Not drawn: {count:,} row with a missing value here.",
            "Not drawn: {count:,} rows with a missing value here.",
            count,
        )
        add_note(ax, message.format(count=count))
    values, y = view.values[:, rows], view.dataset.y[rows]
    for column, column_values, limits in zip(view.columns, values, view.limits, strict=True):
        add_outlier_notes(ax, column, column_values, limits)
    if len(rows) <= MAX_POINTS:
        return rows
    message = gettext("A sample of {count:,} of {total:,} rows is drawn.")
    add_note(ax, message.format(count=MAX_POINTS, total=len(rows)))
    is_inside = ~view.is_outside[rows]
    if view.dataset.schema.target.classes:
        groups = 2 * y + is_inside
    else:
        targets = find_inlier_range(view.dataset.y)
        groups = is_inside & (targets.low <= y) & (y <= targets.high)
    return rows[sample_by_group(groups, MAX_POINTS, _MIN_SAMPLED_PER_CLASS, np.array([*values, y]))]


def add_outlier_notes(
    ax: Axes, column: Column, values: FloatArray, limits: tuple[float, float]
) -> None:
    """Add a note for each end of an axis that some of `values` lie beyond."""
    for outliers in (values[values < limits[0]], values[values > limits[1]]):
        if len(outliers):
            extreme = outliers.max() if outliers[0] > limits[1] else outliers.min()
            message = ngettext(
                "Arrowhead: {count:,} outlier beyond the axis, at {name} = {value}.",
                "Arrowheads: {count:,} outliers beyond the axis, as far as {name} = {value}.",
                len(outliers),
            )
            name, value = format_value(column.name), format_encoded(column, extreme)
            add_note(ax, message.format(count=len(outliers), name=name, value=value))


def draw_outliers(
    ax: Axes, points: FloatArray, limits: Limits, color: Any, **options: Any
) -> BoolArray:
    """Draw the points beyond `limits` as arrowheads outside the frame, so they are in no region.

    `points` has shape (2, n_points). Returns which of them are inside.
    """
    low, high = np.array(limits).T[:, :, None]
    clipped = np.clip(points, low, high)
    style = {"linestyle": "", "ms": 8, "color": color, "clip_on": False, "in_layout": False}
    for markers, is_below, is_above in zip(_ARROWHEADS, points < low, points > high, strict=True):
        for marker, is_beyond in zip(markers, (is_below, is_above), strict=True):
            if is_beyond.any():
                ax.plot(*clipped[:, is_beyond], marker=marker, gid="outlier", **style, **options)
    return (clipped == points).all(axis=0)


def compute_marker_size(ax: Axes, point_count: int) -> float:
    """Return a diameter in points, which decreases with the density of the markers."""
    return round(min(max(1.7 * (estimate_width(ax) ** 2 / max(point_count, 1)) ** 0.19, 3.5), 8), 1)


def draw_classes(
    ax: Axes,
    dataset: Dataset,
    rows: IntArray,
    points: FloatArray,
    limits: Limits,
    is_hollow: BoolArray | bool = False,
    **options: Any,
) -> None:
    """Draw `rows` at `points`, shape (2, n_rows), with a marker for each class and a legend.

    Where classes coincide, the markers nest, with the larger behind. No point is moved.
    """
    classes, y = dataset.schema.target.classes, dataset.y[rows]
    sorted_index = np.argsort(argsort_values(list(classes)))
    series = [
        (code, format_value(classes[code]), color, _MARKERS[sorted_index[code] % len(_MARKERS)])
        for code, color in enumerate(colors.get_class_colors(classes))
    ]
    if (y < 0).any():
        series.append((-1, gettext("other classes"), colors.MUTED, "*"))
    fractions = [
        create_linear_scale(*ends, 0, 1)(np.clip(values, *ends))
        for values, ends in zip(points, limits, strict=True)
    ]
    layers = 2 * np.where(y < 0, len(classes), y) + is_hollow  # the last is in front
    ranks = np.array(rank_coincident(np.transpose(fractions), -layers, _COINCIDENT_DISTANCE, None))
    entries: list[Any] = []
    for code, label, color, marker in series:
        style: Any = {"linestyle": "", "marker": marker, "color": color}
        size = compute_marker_size(ax, len(rows)) * (0.88 if marker in "sD" else 1)
        is_drawn = y == code
        is_drawn[is_drawn] = draw_outliers(ax, points[:, is_drawn], limits, color, **options)
        for hollow, edge_style in _EDGE_STYLES.items():
            is_in_layer = is_drawn & (is_hollow == hollow)
            for rank in np.unique(ranks[is_in_layer]):
                ax.plot(
                    *points[:, is_in_layer & (ranks == rank)],
                    ms=size + 5 * rank**0.8,
                    zorder=3 - rank / 100,
                    label=None if hollow else label,
                    **edge_style | style | options,
                )
        entries.append((Line2D([], [], ms=7, mew=0, **style), label))
    add_legend(ax, entries)


def draw_rows(
    ax: Axes, view: View, rows: IntArray, norm: Normalize, is_hollow: BoolArray | bool = False
) -> None:
    """Draw `rows` in two columns, colored by class or by target, with a legend or a color bar."""
    dataset, points = view.dataset, view.locate_rows(rows)
    if dataset.schema.target.classes:
        draw_classes(ax, dataset, rows, points, view.limits, is_hollow)
        return
    style: Any = {"edgecolors": colors.TEXT, "linewidths": 0.3, "zorder": 3}
    (x, y), area = points, compute_marker_size(ax, len(rows)) ** 2
    markers = ax.scatter(x, y, area, dataset.y[rows], cmap=COLORMAP, norm=norm, **style)
    bar_x = 1.03 if draw_outliers(ax, points, view.limits, colors.MUTED).all() else 1.07
    is_below, is_above = dataset.y.min() < norm.vmin, dataset.y.max() > norm.vmax
    extend = ("neither", "min", "max", "both")[int(is_below) + 2 * int(is_above)]
    bar = ax.figure.colorbar(markers, cax=ax.inset_axes((bar_x, 0, 0.035, 1)), extend=extend)
    bar.set_label(fit_label(dataset.schema.target.name, MAX_Y_LABEL_LENGTH, 2))
    bar.outline.set_visible(False)
