"""What the charts in internal nodes share.

A chart is centered on x = 0 and starts at y = `top`. Its size does not depend on the row count.
"""

from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.i18n import ngettext
from dtviz.model import NodeSamples
from dtviz.rendering import svg
from dtviz.rendering.outliers import InlierRange

#: The most points in a scatter plot, and in a strip: one category, the outliers or missing values.
MAX_POINTS, MAX_STRIP_POINTS = 120, 20


class NodeChart(NamedTuple):
    svg: str
    width: int
    height: int
    draw_marker: Callable[[float], str]  # marks one row's tested value
    captions: Sequence[str]  # the counts of outliers


def tabulate_classes(samples: NodeSamples, bins: IntArray, bin_count: int) -> FloatArray:
    """Return the weights by bin and class, shape (bin_count, n_classes)."""
    class_count = len(samples.dataset.schema.target.classes)
    weights = np.bincount(bins * class_count + samples.y, samples.weights, bin_count * class_count)
    return weights.reshape(bin_count, class_count)


def describe_outliers(
    inliers: InlierRange, format_limit: Callable[[float], str], is_target: bool = False
) -> list[str]:
    """Return a caption for each side of an axis that has outliers."""
    captions = []
    for outliers, sign, limit in (
        (inliers.below, "<", inliers.low),
        (inliers.above, ">", inliers.high),
    ):
        if count := len(outliers):
            if is_target:
                message = ngettext(
                    "{count:,} target outlier {bound}", "{count:,} target outliers {bound}", count
                )
            else:
                message = ngettext("{count:,} outlier {bound}", "{count:,} outliers {bound}", count)
            captions.append(message.format(count=count, bound=f"{sign} {format_limit(limit)}"))
    return captions


def draw_break(x: float, y: float, is_vertical: bool = False) -> str:
    """Draw the two slashes that mark a break in an axis."""
    slashes = "m-4 0l8-3m-8 7l8-3" if is_vertical else "m-4 4l3-8m1 8l3-8"
    return svg.draw_path(f"M{round(x)} {round(y)}{slashes}", 1.5, css_class="break")


def draw_stacked_bar(
    x: int, y: int, length: float, counts: Sequence[float], class_colors: Sequence[str]
) -> str:
    """Draw a horizontal bar with a segment for each class."""
    scale, markup = length / sum(counts), ""
    for code, start, size in iter_segments(counts, scale):
        markup += svg.draw_path(f"M{x + start} {y}h{size}", 9, class_colors[code])
    return markup


def iter_segments(counts: Sequence[float], scale: float) -> Iterator[tuple[int, int, int]]:
    """Yield the class code, start and size of each visible segment of a stacked bar."""
    start, total = 0, 0.0
    for code, count in enumerate(counts):
        total += count
        end = ceil(total * scale - 1e-6)  # rounded up, so that a single row shows
        if end > start:
            yield code, start, end - start
        start = end
