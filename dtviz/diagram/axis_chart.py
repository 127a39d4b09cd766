"""The chart of a numeric split: a histogram stacked by class or, in regression, a scatter plot."""

from dataclasses import dataclass
from math import ceil, isnan

import numpy as np

from dtviz._utils.arrays import FloatArray
from dtviz.diagram.charts import (
    MAX_POINTS,
    MAX_STRIP_POINTS,
    NodeChart,
    describe_outliers,
    draw_break,
    iter_segments,
    tabulate_classes,
)
from dtviz.diagram.node_data import NodeData, compute_tested_values
from dtviz.i18n import pgettext
from dtviz.model import LinearSplit, Node, NodeSamples, ThresholdSplit
from dtviz.rendering import colors, svg
from dtviz.rendering.formatting import format_exact, format_significant, format_value
from dtviz.rendering.outliers import InlierRange, find_inlier_range
from dtviz.rendering.points import sample_evenly
from dtviz.rendering.scales import Scale, create_linear_scale

BIN_COUNT = 18


def draw_axis_chart(
    node: Node, samples: NodeSamples, data: NodeData, top: int, width: int
) -> NodeChart:
    """Draw `samples` along a numeric axis, with the missing values to its right."""
    split = node.split
    assert isinstance(split, ThresholdSplit | LinearSplit)
    missing_label = pgettext("label of missing values", "missing")
    missing_width = svg.measure_lines([missing_label]) + 6
    width = max(width, svg.measure_lines([split.threshold_text], bold=True) + missing_width)
    height = width // 4 + (8 if data.class_colors else 20)
    axis = _SplitAxis(split, samples, top, top + height, width, missing_width)
    captions = describe_outliers(axis.inliers, axis.format_limit)
    if data.class_colors:
        markup = axis.draw_histogram(data.class_colors)
    else:
        targets = find_inlier_range(samples.y)
        markup = axis.draw_scatter(node, data, targets)
        captions += describe_outliers(targets, format_significant, is_target=True)
    markup += svg.draw_path(f"M{axis.left} {axis.bottom}.5H{axis.right}", 1, css_class="axis")
    markup += "".join(draw_break(axis.to_x(value), axis.bottom) for value in axis.inliers.breaks)
    if axis.missing_x is not None:
        markup += svg.draw_text(axis.missing_x, axis.bottom + 14, missing_label, "muted")
    if np.isfinite(split.threshold):
        markup += axis.draw_ticks()
    limits = axis.low, axis.high
    marker = _RowMarker(axis.to_x, axis.inliers, limits, axis.missing_x, top, axis.bottom)
    return NodeChart(markup, width, height + 17, marker, captions)


@dataclass(frozen=True)
class _RowMarker:
    """Marks one value on a finished chart. It is cached, so it must not refer to the samples."""

    to_x: Scale
    inliers: InlierRange
    limits: tuple[float, float]
    missing_x: int | None
    top: int
    bottom: int

    def __call__(self, value: float) -> str:
        x = self.missing_x
        if not isnan(value):
            x = round(self.to_x(np.clip(self.inliers.compress_outliers(value), *self.limits)))
        if x is None:
            return ""
        arrow = f"M{x} {self.bottom}V{self.top + 3}l-2.5-4h5l-2.5 4"
        return svg.draw_path(arrow, 2, css_class="marker")


class _SplitAxis:
    """A chart's geometry. `values` and `threshold` are compressed; `to_x` maps them to pixels."""

    def __init__(
        self,
        split: ThresholdSplit | LinearSplit,
        samples: NodeSamples,
        top: int,
        bottom: int,
        width: int,
        missing_width: int,
    ) -> None:
        self.split, self.samples, self.top, self.bottom = split, samples, top, bottom
        values = compute_tested_values(split, samples.dataset.values, samples.rows)
        self.is_missing = np.isnan(values)
        self.inliers = find_inlier_range(values, split.threshold)
        self.values = self.inliers.compress_outliers(values)
        self.distinct = self.inliers.compress_outliers(self.inliers.distinct)
        if np.isfinite(split.threshold):
            self.threshold = float(self.inliers.compress_outliers(split.threshold))
        else:  # the split separates only the missing values
            self.threshold = float(self.distinct.max(initial=0))
        self.low = float(self.distinct.min(initial=self.threshold))
        self.high = float(self.distinct.max(initial=self.threshold))
        self.left, self.right, self.missing_x = -width // 2, width // 2, None
        if self.is_missing.any():
            self.missing_x = self.right + 3 - missing_width // 2
            self.right -= missing_width
        length = self.right - self.left - 4
        self.to_x = create_linear_scale(self.low, self.high, self.left + 2, length)

    def draw_histogram(self, class_colors: tuple[str, ...]) -> str:
        """Draw stacked bars with a bin edge at the threshold, and align `to_x` with them."""
        values, threshold, length = self.values, self.threshold, self.right - self.left
        step = _choose_bin_width(self.distinct, self.high / BIN_COUNT - self.low / BIN_COUNT)
        bins = np.ceil((values / 2 - threshold / 2) / step * 2 - 1e-6)  # halved against overflow
        bins[(values > threshold) & (bins < 1)] = 1
        first, last = bins[~self.is_missing].min(initial=0), bins[~self.is_missing].max(initial=1)
        bin_count = int(last - first) + 1
        indices = np.where(self.is_missing, bin_count, bins - first).astype(np.intp)
        table = tabulate_classes(self.samples, indices, bin_count + 1)

        pitch = length // bin_count
        start = self.left + (length - pitch * bin_count) // 2
        origin = start + pitch * (1 - first)
        self.to_x = lambda value: origin + (value / 2 - threshold / 2) / step * 2 * pitch
        centers = [*(start + pitch * (index + 0.5) for index in range(bin_count)), self.missing_x]
        scale = float((self.bottom - self.top) / table.sum(axis=1).max())
        paths = [""] * len(class_colors)
        for center, counts in zip(centers, table.tolist(), strict=True):
            for code, offset, size in iter_segments(counts, scale):
                paths[code] += f"M{center:g} {self.bottom - offset}v-{size}"
        bar_width, pairs = min(pitch - 1, 20), zip(paths, class_colors, strict=True)
        return "".join(svg.draw_path(path, bar_width, color) for path, color in pairs if path)

    def draw_scatter(self, node: Node, data: NodeData, targets: InlierRange) -> str:
        """Plot the target against the tested value, with a line at each branch's prediction."""
        children = list(node.children.values())
        x, y = self.values, targets.compress_outliers(self.samples.y)
        predictions = targets.compress_outliers(
            np.array([child.prediction for child in children])
        ).tolist()
        low, high = min(y.min(), *predictions), max(y.max(), *predictions)
        to_y = create_linear_scale(low, high, self.bottom - 3, self.top - self.bottom + 6)
        rows = sample_evenly(np.flatnonzero(~self.is_missing), x, y, MAX_POINTS)
        outliers = np.flatnonzero((y != self.samples.y) & ~self.is_missing)
        if len(outliers):  # sampled separately, so that some always remain
            rows = np.union1d(rows, sample_evenly(outliers, x, y, MAX_STRIP_POINTS))
        bounds = [self.left, round(self.to_x(self.threshold)), self.right]
        dots, path, size = "", "", 3.5 if len(rows) > 30 else 5.5
        for branch, child in enumerate(children):
            selected = rows[(x[rows] > self.threshold) == branch]
            points = zip(self.to_x(x[selected]).tolist(), to_y(y[selected]).tolist(), strict=True)
            dots += svg.draw_dots(points, size, data.get_color(child))
            path += f"M{bounds[branch]} {round(to_y(predictions[branch]))}H{bounds[branch + 1]}"
        if self.missing_x is not None:
            selected = sample_evenly(np.flatnonzero(self.is_missing), y, y, MAX_STRIP_POINTS)
            strip = [(self.missing_x, point_y) for point_y in to_y(y[selected]).tolist()]
            dots += svg.draw_dots(strip, size, colors.LINE)
        breaks = (draw_break(self.left, to_y(value), is_vertical=True) for value in targets.breaks)
        return dots + svg.draw_path(path, 2, css_class="rule") + "".join(breaks)

    def draw_ticks(self) -> str:
        """Draw the threshold's line and label, and label each end of the axis if it fits."""
        x, y, label = round(self.to_x(self.threshold)), self.bottom + 14, self.split.threshold_text
        line = f"M{x} {self.top - 1}V{self.bottom + 4}"
        half_width = svg.measure_lines([label], bold=True) / 2
        x = round(min(max(x, self.left + half_width), self.right - half_width))
        markup = svg.draw_path(line, 1.5, css_class="rule dashed")
        markup += svg.draw_text(x, y, label, "bold")
        low = self.inliers.below[0] if len(self.inliers.below) else self.low
        high = self.inliers.above[-1] if len(self.inliers.above) else self.high
        for value, end_x, anchor in ((low, self.left, "start"), (high, self.right, "end")):
            label, space = self.format_limit(float(value)), abs(x - end_x) - half_width
            if value != self.threshold and svg.measure_lines([label]) + 6 < space:
                markup += svg.draw_text(end_x, y, label, f"muted {anchor}")
        return markup

    def format_limit(self, value: float) -> str:
        """Format `value` in few digits, unless that moves it by more than 1% of the axis."""
        if isinstance(self.split, ThresholdSplit) and self.split.column.feature_type != "number":
            return format_value(self.split.column.decode_value(value))
        text, tolerance = format_significant(value), (self.high / 2 - self.low / 2) / 50
        return text if abs(float(text) - value) <= tolerance else format_exact(value)


def _choose_bin_width(distinct: FloatArray, nominal_width: float) -> float:
    """Return a multiple of the sorted values' resolution, so that bins span equally many values."""
    gaps = np.diff(distinct / 2)
    resolution = 2 * float(gaps[gaps > 0].min(initial=np.finfo(float).max / 4))
    if not nominal_width / 6 < resolution <= nominal_width * BIN_COUNT * 1.001:
        return nominal_width or 1.0
    return resolution * max(1, ceil(nominal_width / resolution - 0.2))
