"""The stability lab's charts: a model's decision regions over two features."""

from collections import defaultdict
from itertools import compress

import numpy as np
from markupsafe import Markup

from dtviz._utils.arrays import BoolArray
from dtviz.i18n import gettext
from dtviz.labs.bootstrap import ENSEMBLE, BootstrapModels
from dtviz.labs.formatting import render_legend_item
from dtviz.plots import geometry
from dtviz.rendering.colors import get_class_colors
from dtviz.rendering.formatting import format_value
from dtviz.rendering.points import rank_coincident
from dtviz.widgets import charts
from dtviz.widgets.axes import BACKGROUND, MUTED, TEXT, draw_chart, format_points, stretch_shapes

MAP_HEIGHT, GRID_SIZE, SHADE_COUNT = 230, 40, 5
_FIXED_STROKE = "vector-effect:non-scaling-stroke"
_DOT_DIAMETER, _HOLE_DIAMETER = 6, 3.5


class RegionMaps:
    """Draws each of `models` with the same axes and the same rows."""

    def __init__(self, models: BootstrapModels, angle: int) -> None:
        self.models, self.dataset = models, (dataset := models.dataset)
        self.view = geometry.View.of(dataset, dataset.schema.names).exclude_outliers()
        titles = [format_value(name) for name in dataset.schema.names]
        if angle:
            message = gettext("{feature}, rotated {angle}°")
            titles = [message.format(feature=title, angle=angle) for title in titles]
        self._axes = charts.create_axes(self.view, titles)
        self._to_x, self._to_y = self._axes[0].to_x_percent, self._axes[1].to_y_percent
        xs, ys = charts.locate_rows(dataset, (0, 1), np.arange(len(dataset)))
        self._points = list(zip(self._to_x(xs).tolist(), self._to_y(ys).tolist(), strict=True))
        self._dots = self._draw_dots()

    def render_legend(self) -> Markup:
        if classes := self.dataset.schema.target.classes:
            return Markup().join(
                map(render_legend_item, get_class_colors(classes), classes, strict=True)
            )
        return charts.draw_legend(self.dataset)

    def draw_model(self, name: str, is_changed: BoolArray) -> Markup:
        """Draw a model's regions under the rows, with a ring around each changed prediction."""
        regions = self._draw_grid() if name == ENSEMBLE else self._draw_regions(name)
        points, labels = compress(self._points, is_changed), self.dataset.index[is_changed]
        rings = "".join(
            f'<circle cx="{x}%" cy="{y}%" r="5.5">{tooltip}</circle>'
            for (x, y), tooltip in charts.create_tooltips(points, labels).items()
        )
        rings = f'<g class="dtv-changed" style="fill:transparent;stroke:{TEXT}">{rings}</g>'
        x_axis, y_axis = self._axes
        return draw_chart(f"{regions}{self._dots}{rings}", x_axis, y_axis, MAP_HEIGHT, right=4)

    def _draw_dots(self) -> str:
        """Draw every row. A position with no row in the bootstrap sample is hollow."""
        colors = charts.get_point_colors(self.dataset, np.arange(len(self.dataset)))
        ranks = rank_coincident(self._points, colors)
        # The browser lays out a few paths of round dots much faster than hundreds of circles.
        layers: dict[tuple[float, str], list[tuple[float, float]]] = defaultdict(list)
        for point, color, rank in zip(self._points, colors, ranks, strict=True):
            layers[_DOT_DIAMETER + 2 * charts.RING_WIDTH * rank, color].append(point)
        sampled = {self._points[row] for row in self.models.rows}
        layers[_HOLE_DIAMETER, BACKGROUND] = [p for p in self._points if p not in sampled]
        paths = (
            f'<path d="{"".join(f"M{x} {y}h0" for x, y in layers[width, color])}" '
            f'style="{_FIXED_STROKE};stroke-linecap:round;stroke-width:{width};stroke:{color}"/>'
            for width, color in sorted(layers, reverse=True)
        )
        return stretch_shapes("".join(paths))

    def _draw_regions(self, name: str) -> str:
        regions, borders = geometry.compute_partition(self.models.trees[name], self.view)
        to_x, to_y, shapes = self._to_x, self._to_y, []
        for region in regions:
            xs, ys = np.transpose(region.corners)
            style = charts.get_fill_style(self.dataset, region.output)
            shapes.append(
                f'<polygon points="{format_points(to_x(xs), to_y(ys))}" style="{style}"/>'
            )
        lines = "".join(
            f"M{to_x(x0)} {to_y(y0)}L{to_x(x1)} {to_y(y1)}" for _, _, (x0, y0), (x1, y1) in borders
        )
        shapes.append(f'<path d="{lines}" style="{_FIXED_STROKE};stroke:{MUTED}"/>')
        return stretch_shapes("".join(shapes))

    def _draw_grid(self) -> str:
        """The ensemble has too many regions for polygons, so it is evaluated on a grid."""
        dataset = self.dataset
        outputs = self.models.compute_outputs(ENSEMBLE, geometry.grid(self.view, GRID_SIZE))
        if dataset.schema.target.classes:
            padded = np.pad(outputs, [(0, 0), (0, 1)])  # in case there is only one class
            second, first = np.sort(padded, axis=1)[:, -2:].T
            shades = np.rint((first - second) * SHADE_COUNT)
            shades += outputs.argmax(axis=1) * (SHADE_COUNT + 1)
        else:
            fractions = (outputs[:, 0] - dataset.y.min()) / (np.ptp(dataset.y) or 1)
            shades = np.rint(fractions * 4 * SHADE_COUNT)
        # Each horizontal run of one shade is one rectangle, and each shade is one path.
        is_row_start = np.arange(len(shades)) % GRID_SIZE == 0
        starts = np.flatnonzero(is_row_start | (np.diff(shades, prepend=-1) != 0))
        lengths, size = np.diff(starts, append=len(shades)), 100 / GRID_SIZE
        rectangles = defaultdict(list)
        for start, length in zip(starts.tolist(), lengths.tolist(), strict=True):
            (row, column), width = divmod(start, GRID_SIZE), length * size
            corner = f"M{column * size:g} {100 - row * size:g}"
            rectangles[shades[start]].append(f"{corner}h{width:g}v{-size:g}h{-width:g}z")
        paths = (
            f'<path d="{"".join(subpaths)}" shape-rendering="crispEdges" '
            f'style="{charts.get_fill_style(dataset, outputs[shades == shade].mean(axis=0))}"/>'
            for shade, subpaths in rectangles.items()
        )
        return stretch_shapes("".join(paths))
