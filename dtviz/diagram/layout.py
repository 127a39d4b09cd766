"""Tree layout: Reingold and Tilford's merging of contours, then compaction.

Each pass visits a node a fixed number of times, so ten times the nodes take ten times as long.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from math import inf
from operator import sub

import numpy as np

from dtviz._utils.arrays import FloatArray

GAP = 12
#: (left, right, distance): box `right` has its center at least `distance` past that of `left`.
type Constraint = tuple[int, int, float]


@dataclass
class _Contour:
    """One side of a subtree: its x at each level, deepest first, less `offset`."""

    edges: list[float]
    offset: float = 0

    def add_level(self, x: float) -> None:
        """Add a level at the top."""
        self.edges.append(x - self.offset)

    def merge_contour(self, inner: _Contour) -> _Contour:
        """Continue this contour with the deeper levels of `inner`, reusing the longer list."""
        if len(self.edges) >= len(inner.edges):
            return self
        inner.edges[-len(self.edges) :] = [x + self.offset - inner.offset for x in self.edges]
        return inner


@lru_cache(maxsize=16)  # pruning and selection redraw a tree with the same layout
def compute_centers(widths: tuple[int, ...], parents: tuple[int, ...]) -> tuple[int, ...]:
    """Return the x of each box's center, with the leftmost edge at 0.

    The boxes are in breadth-first order. `parents` has the index of each one's parent.

    >>> compute_centers((40, 20, 20), (0, 0, 0))
    (26, 10, 42)
    """
    children: list[list[int]] = [[] for _ in widths]
    for index, parent in enumerate(parents[1:], 1):
        children[parent].append(index)
    # Packing to one side crowds small subtrees there. The mean of both directions spreads them.
    offsets = _pack_subtrees(widths, children)
    mirrored = _pack_subtrees(widths, [siblings[::-1] for siblings in children])
    centers, depths = [0.0], [0]
    for index, parent in enumerate(parents[1:], 1):
        centers.append(centers[parent] + (offsets[index] - mirrored[index]) / 2)
        depths.append(depths[parent] + 1)
    levels = [list(level) for _, level in groupby(range(len(depths)), depths.__getitem__)]
    centers = _minimize_width(centers, widths, children, levels)
    _center_parents(centers, widths, children, levels)
    left = min(x - width / 2 for x, width in zip(centers, widths, strict=True))
    return tuple(round(x - left) for x in centers)


def _pack_subtrees(widths: Sequence[int], children: list[list[int]]) -> list[float]:
    """Return each box's x relative to its parent, with every subtree as far left as it fits."""
    offsets = [0.0] * len(widths)
    contours: dict[int, tuple[_Contour, _Contour]] = {}
    for parent in reversed(range(len(widths))):
        left, right = _Contour([]), _Contour([])
        if siblings := children[parent]:
            left, right = contours.pop(siblings[0])
            for child in siblings[1:]:
                child_left, child_right = contours.pop(child)
                from_top = reversed(right.edges), reversed(child_left.edges)
                overlap = max(map(sub, *from_top, strict=False))
                shift = GAP + overlap + right.offset - child_left.offset
                offsets[child] = shift
                child_left.offset += shift
                child_right.offset += shift
                left, right = left.merge_contour(child_left), child_right.merge_contour(right)
            center = offsets[siblings[-1]] / 2
            for child in siblings:
                offsets[child] -= center
            left.offset -= center
            right.offset -= center
        left.add_level(-widths[parent] / 2)
        right.add_level(widths[parent] / 2)
        contours[parent] = left, right
    return offsets


def _minimize_width(
    centers: list[float], widths: Sequence[int], children: list[list[int]], levels: list[list[int]]
) -> list[float]:
    """Compact the layout to the minimum width at which each parent is between its children."""
    constraints: list[Constraint] = [
        (left, right, GAP + (widths[left] + widths[right]) / 2)
        for level in levels
        for left, right in pairwise(level)
    ]
    for parent, siblings in enumerate(children):
        if len(siblings) > 1:
            constraints += [(siblings[0], parent, GAP), (parent, siblings[-1], GAP)]
    constraints.sort(key=lambda constraint: centers[constraint[0]])  # a topological order
    mirrored = [(right, left, distance) for left, right, distance in reversed(constraints)]

    half_widths = np.array(widths) / 2
    leftmost = _push_right(half_widths, constraints)
    width = (leftmost + half_widths).max()
    rightmost = -_push_right(half_widths - width, mirrored)
    shifted = centers - (centers - half_widths).min()
    scaled = np.clip(shifted * width / (shifted + half_widths).max(), leftmost, rightmost)
    return ((_push_right(scaled, constraints) - _push_right(-scaled, mirrored)) / 2).tolist()


def _push_right(start: FloatArray, constraints: list[Constraint]) -> FloatArray:
    """Return the lowest centers from `start` up that meet `constraints`, in topological order."""
    centers = start.tolist()
    for left, right, distance in constraints:
        centers[right] = max(centers[right], centers[left] + distance)
    return np.array(centers)


def _center_parents(
    centers: list[float], widths: Sequence[int], children: list[list[int]], levels: list[list[int]]
) -> None:
    """Move each parent toward the middle of its children, as far as its neighbors allow."""
    # An outer child stops below its parent, whose own neighbors may keep it from following.
    max_centers = {ids[0]: x for ids, x in zip(children, centers, strict=True) if ids}
    min_centers = {ids[-1]: x for ids, x in zip(children, centers, strict=True) if ids}
    for level in reversed(levels):
        for index in [*reversed(level), *level]:
            siblings = children[index] or [index]
            x = (centers[siblings[0]] + centers[siblings[-1]]) / 2
            x = min(max(x, min_centers.get(index, -inf)), max_centers.get(index, inf))
            if index < level[-1]:
                x = min(x, centers[index + 1] - GAP - (widths[index] + widths[index + 1]) / 2)
            if index > level[0]:
                x = max(x, centers[index - 1] + GAP + (widths[index] + widths[index - 1]) / 2)
            centers[index] = x
