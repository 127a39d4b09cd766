"""Plots of the rows, and of a model's predictions, over one or two columns."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.criteria import find_majority
from dtviz.data import Column, Dataset
from dtviz.i18n import gettext
from dtviz.model import Tree
from dtviz.plots import geometry, points
from dtviz.plots.axis_labels import label_axes
from dtviz.plots.canvas import MAX_Y_LABEL_LENGTH, add_grid, add_note, fit_label, open_axes
from dtviz.plots.model_adapter import ModelAdapter, create_dataset
from dtviz.plots.view import View, select_top_features
from dtviz.rendering import colors
from dtviz.rendering.formatting import format_list
from dtviz.rendering.outliers import find_inlier_range

# A model that is not a single tree is evaluated at this many cells along each axis.
_GRID_SIZE_2D, _GRID_SIZE_1D = 200, 1200
_REGRESSION_OPACITY = 0.55


def scatter(
    X: Any, y: Any, features: Any = None, *, ax: Axes | None = None, title: str | None = None
) -> Axes:
    """Plot the rows in two columns, colored by class or by target.

    Parameters
    ----------
    X : table
    y : column
    features : list of two names, optional
        The default is the first two numeric columns.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> scatter({"density": [0.2, 0.7], "sugar": [0.1, 0.4]}, ["bad", "good"])
    <Plot: sugar against density>
    """
    dataset = create_dataset(X, y)
    view = _create_view(dataset, features, None, 1.0 * (dataset.schema.category_counts == 0), 2)
    with open_axes(ax, title) as ax:
        label_axes(ax, view)
        points.draw_rows(ax, view, points.select_rows(ax, view), _create_norm(dataset))
    return ax


def regions(
    model: Any,
    X: Any = None,
    y: Any = None,
    features: Any = None,
    at: Any = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot the decision regions (决策区域) in two columns, under the rows.

    Parameters
    ----------
    model : fitted model, list of models, or function
        Of dtviz or scikit-learn. A list is averaged. A function maps `X` to predictions.
    X, y : optional
        The rows to draw. A dtviz tree that holds its training rows needs none.
    features : list of two names, optional
        The default is the model's two most important columns.
    at : dict, row or Node, optional
        Values for the other columns. The default is their median or mode.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import dtviz
    >>> regions(dtviz.CARTClassifier().fit({"x": [1, 2], "z": [4, 3]}, ["a", "b"]))
    <Plot: z against x>
    """
    adapter = ModelAdapter.from_model(model, X, y)
    dataset, tree = adapter.dataset, adapter.tree
    view = _create_view(dataset, features, at, adapter.importances, 2)
    norm = _create_norm((tree and tree.training_data) or dataset)
    with open_axes(ax, title) as ax:
        if dataset.schema.target.classes:
            ax.set_facecolor(colors.NEUTRAL)
        if tree:
            _draw_polygons(ax, tree, view, norm)
        else:
            _draw_raster(ax, adapter, view, norm)
        label_axes(ax, view)
        if slice_note := view.describe_slice(tree):
            add_note(ax, slice_note)
        rows = points.select_rows(ax, view)
        is_hollow = _differs_from_slice(adapter, view, rows) if slice_note and len(rows) else False
        if np.any(is_hollow):
            note = gettext("Hollow rows get a different prediction, from their other columns.")
            add_note(ax, note)
        points.draw_rows(ax, view, rows, norm, is_hollow)
    return ax


def steps(
    model: Any,
    X: Any = None,
    y: Any = None,
    feature: Any = None,
    at: Any = None,
    *,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot a regression model's prediction along one column, over the rows.

    Parameters
    ----------
    model, X, y
        As in `regions`.
    feature : name, optional
        The default is the model's most important column.
    at : dict, row or Node, optional
        As in `regions`.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import dtviz
    >>> steps(dtviz.CARTRegressor().fit({"x": [1, 2, 3]}, [5, 5, 8]))
    <Plot: y against x>
    """
    adapter = ModelAdapter.from_model(model, X, y, is_regression=True)
    dataset, color = adapter.dataset, colors.PALETTE[1]
    if dataset.schema.target.classes:
        raise ValueError(gettext("steps needs a regression model. For a classifier, use regions."))
    view = _create_view(dataset, feature, at, adapter.importances, 1)
    if adapter.tree:
        edges, heights = geometry.steps(adapter.tree, view)
    else:
        edges = np.linspace(*view.limits[0], _GRID_SIZE_1D + 1)
        heights = adapter.compute_outputs(geometry.grid(view, _GRID_SIZE_1D))[:, 0]
    with open_axes(ax, title) as ax:
        if slice_note := view.describe_slice(adapter.tree):
            add_note(ax, slice_note)
        rows = points.select_rows(ax, view)
        limits = [view.limits[0], _limit_target_axis(ax, dataset, heights)]
        xy = np.array([*view.locate_rows(rows), dataset.y[rows]])
        is_inside = points.draw_outliers(ax, xy, limits, color)
        size = points.compute_marker_size(ax, len(rows))
        ax.plot(*xy[:, is_inside], "o", color=color, ms=size, mew=0, alpha=0.55)
        style: Any = {"color": colors.ALERT, "linewidth": 2, "solid_joinstyle": "miter"}
        ax.plot(edges.repeat(2)[1:-1], heights.repeat(2), label=gettext("prediction"), **style)
        label_axes(ax, view)
        ax.set_ylabel(fit_label(dataset.schema.target.name, MAX_Y_LABEL_LENGTH, 2))
        add_grid(ax)
    return ax


def _limit_target_axis(ax: Axes, dataset: Dataset, heights: FloatArray) -> tuple[float, float]:
    """Exclude outlying targets from the y axis of `steps`, and return its limits."""
    targets = find_inlier_range(dataset.y)
    if not targets.breaks:
        return -np.inf, np.inf
    # The line leaves the axes only where an outlier has pulled a prediction far away.
    distances = np.maximum(targets.low - heights, heights - targets.high)
    visible = heights[distances <= max(distances.min(), targets.high - targets.low)]
    low, high = min(targets.low, visible.min()), max(targets.high, visible.max())
    limits = ax.set_ylim(low - 0.06 * (high - low), high + 0.06 * (high - low))
    points.add_outlier_notes(ax, Column(dataset.schema.target.name), dataset.y, limits)
    return limits


def _create_view(
    dataset: Dataset, features: Any, at: Any, importances: FloatArray | None, axis_count: int
) -> View:
    if len(dataset.schema.columns) < axis_count:
        raise ValueError(
            gettext("This plot needs two columns, but X has one. For one, use thresholds or steps.")
        )
    if features is None:
        features = select_top_features(dataset, importances, axis_count)
    view = View.of(dataset, features, at)
    if len(view.feature_indices) != axis_count:
        if axis_count == 2:
            message = gettext("features must name two columns, not {value!r}. Choose from {names}.")
        else:
            message = gettext("feature must name one column, not {value!r}. Choose from {names}.")
        raise ValueError(message.format(value=features, names=format_list(dataset.schema.names)))
    return view.exclude_outliers()


def _create_norm(dataset: Dataset) -> Normalize:
    """Return the range of the colormap, which excludes outlying targets."""
    targets = find_inlier_range(dataset.y)
    low, high = targets.low, targets.high
    return Normalize(low, high) if low < high else Normalize(low - 1, high + 1)


def _compute_fills(dataset: Dataset, outputs: FloatArray, norm: Normalize) -> FloatArray:
    """Return RGBA colors, shape (n_outputs, 4). Being translucent, they suit both themes."""
    classes = dataset.schema.target.classes
    if not classes:
        return points.COLORMAP(norm(outputs[:, 0]), alpha=_REGRESSION_OPACITY)
    fills = to_rgba_array(colors.get_class_colors(classes))[find_majority(outputs.T)]
    distinct, inverse = np.unique(outputs.round(3), axis=0, return_inverse=True)
    margins = np.array([colors.compute_margin(output) for output in distinct.tolist()])
    fills[:, 3] = colors.FILL_OPACITY * margins[inverse]
    return fills


def _draw_polygons(ax: Axes, tree: Tree, view: View, norm: Normalize) -> None:
    polygons, borders = geometry.compute_partition(tree, view)
    fills = _compute_fills(view.dataset, np.array([region.output for region in polygons]), norm)
    paths_by_fill = defaultdict(list)  # one compound path for each color has no seams
    for region, fill in zip(polygons, fills.tolist(), strict=True):
        paths_by_fill[tuple(fill)].append(Path([*region.corners, region.corners[0]], closed=True))
    for fill, paths in paths_by_fill.items():
        ax.add_artist(PathPatch(Path.make_compound_path(*paths), facecolor=fill, linewidth=0))
    widths = [max(2 * 0.68**border.depth, 0.4) for border in borders]
    segments = [(border.start, border.end) for border in borders]
    ax.add_collection(LineCollection(segments, colors=colors.TEXT, linewidths=widths, zorder=2))


def _draw_raster(ax: Axes, adapter: ModelAdapter, view: View, norm: Normalize) -> None:
    outputs = adapter.compute_outputs(geometry.grid(view, _GRID_SIZE_2D))
    fills = _compute_fills(view.dataset, outputs, norm).reshape(_GRID_SIZE_2D, _GRID_SIZE_2D, 4)
    placement: Any = {"extent": (*view.limits[0], *view.limits[1]), "origin": "lower"}
    ax.imshow(fills, aspect="auto", interpolation="none", **placement)
    predictions = find_majority(outputs.T).reshape(_GRID_SIZE_2D, _GRID_SIZE_2D)
    for code in np.unique(predictions)[1:]:
        ax.contour(predictions == code, [0.5], colors=colors.TEXT, linewidths=0.9, **placement)


def _differs_from_slice(adapter: ModelAdapter, view: View, rows: IntArray) -> BoolArray:
    """Return which `rows` are predicted another class than the region that they are drawn on."""
    actual, projected = (
        find_majority(adapter.compute_outputs(values).T)
        for values in (view.dataset.values[:, rows], view.create_rows(view.values[:, rows]))
    )
    return actual != projected
