"""A tree as shapes: its decision regions (决策区域) in two columns, and its steps in one.

This module imports no matplotlib, so that widgets can use it too.
"""

import math
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import FloatArray
from dtviz.model import (
    LinearSplit,
    MultiwaySplit,
    Node,
    Split,
    SubsetSplit,
    ThresholdSplit,
    Tree,
    routing,
)
from dtviz.plots.view import View

__all__ = ["Border", "Region", "View", "borders", "grid", "outline", "regions", "steps"]

type Point = tuple[float, float]
type Polygon = list[Point]
_NO_BRANCH = -1


class Region(NamedTuple):
    """A convex polygon with one prediction. If it mixes leaves, `node` is the heaviest."""

    node: int
    corners: Polygon
    output: FloatArray  # the class probabilities, or the mean alone


class Border(NamedTuple):
    """The line segment that separates two branches of a node."""

    node: int
    depth: int
    start: Point
    end: Point


def regions(tree: Tree, view: View) -> list[Region]:
    """Return convex polygons that tile a view.

    Parameters
    ----------
    tree : Tree
    view : View

    Returns
    -------
    list of Region
        Each has a `node` id, `corners` and `output`. A leaf may have none, or several.

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTClassifier().fit({"x": [0, 50], "z": [0, 50]}, ["a", "b"]).tree_
    >>> [region.node for region in regions(tree, View.of(tree.table))]
    [1, 2]
    """
    return compute_partition(tree, view)[0]


def borders(tree: Tree, view: View) -> list[Border]:
    """Return the line segments along which a tree's splits cross a view.

    Parameters
    ----------
    tree : Tree
    view : View

    Returns
    -------
    list of Border
        Each has a `node` id, `depth`, `start` and `end`.

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTClassifier().fit({"x": [0, 50], "z": [0, 50]}, ["a", "b"]).tree_
    >>> borders(tree, View.of(tree.table))
    [Border(node=0, depth=0, start=(25.0, -3.0), end=(25.0, 53.0))]
    """
    return compute_partition(tree, view)[1]


def outline(node: Node, view: View) -> list[Polygon]:
    """Return the polygons in which a node's rows can lie, whatever the other columns hold.

    Parameters
    ----------
    node : Node
    view : View

    Returns
    -------
    list of list of (float, float)

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTClassifier().fit({"x": [0, 50], "z": [0, 50]}, ["a", "b"]).tree_
    >>> outline(tree.node(1), View.of(tree.table))
    [[(-3.0, -3.0), (25.0, -3.0), (25.0, 53.0), (-3.0, 53.0)]]
    """
    polygons = [_get_bounds(view)]
    for parent, child in pairwise(node.path):
        assert parent.split is not None
        if set(parent.split.feature_indices) <= set(view.feature_indices):
            polygons = [
                part
                for polygon in polygons
                for branch, part in _apply_split(polygon, parent.split, view)
                if branch == child.branch
            ]
    return polygons


def steps(tree: Tree, view: View) -> tuple[FloatArray, FloatArray]:
    """Return a regression tree's step function.

    Parameters
    ----------
    tree : Tree
    view : View
        Of one column.

    Returns
    -------
    edges : ndarray, shape (n_steps + 1,)
    heights : ndarray, shape (n_steps,)

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTRegressor().fit({"x": [0, 1, 2, 3]}, [5, 5, 8, 8]).tree_
    >>> edges, heights = steps(tree, View.of(tree.table))
    >>> edges.round(2).tolist(), heights.tolist()
    ([-0.18, 1.5, 3.18], [5.0, 8.0])
    """
    pairs = sorted((min(region.corners)[0], region.output[0]) for region in regions(tree, view))
    starts, heights = np.array(pairs).T
    return np.append(starts, view.limits[0][1]), heights


def grid(view: View, n: int) -> FloatArray:
    """Return encoded rows at the centers of a grid's cells.

    Parameters
    ----------
    view : View
    n : int
        The number of cells along each axis.

    Returns
    -------
    ndarray, shape (n_features, n_cells)
        The x coordinate varies fastest.

    Examples
    --------
    >>> import dtviz
    >>> tree = dtviz.CARTRegressor().fit({"x": [0, 50]}, [5, 8]).tree_
    >>> grid(View.of(tree.table), 2).tolist()
    [[11.0, 39.0]]
    """
    axes = []
    for column, (low, high) in zip(view.columns, view.limits, strict=True):
        centers = low + (high - low) * (np.arange(n) + 0.5) / n
        axes.append(np.rint(centers) if column.is_categorical else centers)
    return view.create_rows(np.array([axis.ravel() for axis in np.meshgrid(*axes)]))


def compute_partition(tree: Tree, view: View) -> tuple[list[Region], list[Border]]:
    """Return both regions and borders. With a missing value, a polygon takes every branch."""
    all_regions, all_borders = [], []
    pending: list[tuple[Polygon, list[tuple[Node, float]]]]  # the nodes have their fractions
    pending = [(_get_bounds(view), [(tree.root, 1.0)])]
    while pending:
        polygon, visits = pending.pop()
        index = next((i for i, (node, _) in enumerate(visits) if not node.is_leaf), None)
        if index is None:
            output = sum(fraction * tree.outputs[leaf.id] for leaf, fraction in visits)
            heaviest, _ = max(visits, key=lambda visit: (visit[1], -visit[0].id))
            all_regions.append(Region(heaviest.id, polygon, np.asarray(output)))
            continue
        (node, fraction), other_visits = visits[index], visits[:index] + visits[index + 1 :]
        assert node.split is not None
        children, parts = list(node.children.values()), _apply_split(polygon, node.split, view)
        for (_, first), (_, second) in pairwise(parts):
            if shared := [corner for corner in first if corner in second]:
                all_borders.append(Border(node.id, node.depth, min(shared), max(shared)))
        for branch, part in reversed(parts):
            if branch == _NO_BRANCH:
                new_visits = [(child, fraction * child.share) for child in children if child.share]
            else:
                new_visits = [(children[branch], fraction)]
            pending.append((part, new_visits + other_visits))
    return all_regions, all_borders


def _get_bounds(view: View) -> Polygon:
    (left, right), (bottom, top) = (*view.limits, (0.0, 1.0))[:2]
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def _apply_split(polygon: Polygon, split: Split, view: View) -> list[tuple[int, Polygon]]:
    """Return the parts of `polygon` in spatial order, each with its branch."""
    if set(split.feature_indices).isdisjoint(view.feature_indices):
        return [(int(split.route_rows(view.fixed_values[:, None])[0]), polygon)]
    if isinstance(split, LinearSplit):
        fixed_slopes = np.array(split.slopes)
        fixed_slopes[list(view.feature_indices)] = 0
        slopes = [split.slopes[j] for j in view.feature_indices]
        bound = split.threshold - float(routing.project_rows(view.fixed_values, fixed_slopes))
    else:
        slopes = [float(j in split.feature_indices) for j in view.feature_indices]
        if isinstance(split, SubsetSplit | MultiwaySplit):
            return _split_into_bands(polygon, split, slopes)
        assert isinstance(split, ThresholdSplit)
        bound = split.threshold
    if math.isnan(bound):
        return [(_NO_BRANCH, polygon)]
    parts = _clip_polygon(polygon, slopes, bound)
    return [(branch, part) for branch, part in enumerate(parts) if part]


def _split_into_bands(
    polygon: Polygon, split: SubsetSplit | MultiwaySplit, slopes: list[float]
) -> list[tuple[int, Polygon]]:
    """Categories lie at 0, 1, 2, … on their axis. Adjacent ones of one branch share a band."""
    codes = np.arange(len(split.column.categories), dtype=float)
    branches = split.route_rows(np.tile(codes, (split.feature_index + 1, 1)))
    parts, end = [], -0.5
    for branch, run in groupby(branches.tolist()):
        end += len(list(run))
        band, polygon = _clip_polygon(polygon, slopes, end)
        if band:
            parts.append((branch, band))
    return parts


def _clip_polygon(polygon: Polygon, slopes: list[float], bound: float) -> tuple[Polygon, Polygon]:
    """Return the parts of a convex polygon with a·x + b·y ≤ bound and > bound. One may be []."""
    a, b = (*slopes, 0.0)[:2]
    distances = [a * x + b * y - bound for x, y in polygon]
    if max(distances, default=0) <= 0:
        return polygon, []
    if min(distances) >= 0:
        return [], polygon
    below, above = [], []
    for i, (x, y) in enumerate(polygon):
        (x0, y0), previous, current = polygon[i - 1], distances[i - 1], distances[i]
        if previous < 0 < current or current < 0 < previous:
            fraction = previous / (previous - current)
            intersection = (
                x0 + fraction * (x - x0) if b else bound / a,
                y0 + fraction * (y - y0) if a else bound / b,
            )
            below.append(intersection)
            above.append(intersection)
        if current <= 0:
            below.append((x, y))
        if current >= 0:
            above.append((x, y))
    return below, above
