"""Charts that follow a slider. They are written as SVG, because matplotlib would be too slow."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from markupsafe import Markup

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data import Dataset
from dtviz.i18n import gettext, ngettext
from dtviz.model import Node, Tree
from dtviz.plots import geometry
from dtviz.plots.view import View, locate_rows
from dtviz.rendering import colors
from dtviz.rendering.escaping import escape_text
from dtviz.rendering.formatting import format_significant, format_value, join_items
from dtviz.rendering.outliers import InlierRange, find_inlier_range
from dtviz.rendering.points import rank_coincident, sample_by_group
from dtviz.rendering.scales import create_linear_scale
from dtviz.rendering.svg import measure_lines
from dtviz.widgets import axes, markup
from dtviz.widgets.axes import ACCENT, ALERT, BACKGROUND, MUTED, TEXT, Axis

#: More points would hide each other, and slow each update.
MAX_POINTS = 400
#: The increase in radius, in pixels, for each further color where points coincide.
RING_WIDTH = 2
_MAX_LEAVES_TO_MIX = 32
_MIN_SAMPLED_PER_CLASS = 5
_LABEL_HEIGHT = 13
_STROKE = "fill:none;vector-effect:non-scaling-stroke;stroke-linejoin:round"


def draw_curves(
    x: Any,
    series: Mapping[str, Any],
    marker_x: float | None = None,
    best_x: float | None = None,
    *,
    x_axis: Axis | str = "",
    y_axis: Axis | str = "",
    height: int = 160,
    margins: tuple[int, int] | None = None,
) -> Markup:
    """Draw labeled lines over increasing `x`, with markers at `marker_x`.

    The last line has a ring at `best_x`. An axis may be just a title. `margins` is (left, right).
    """
    x, curves = np.asarray(x, float), [np.asarray(y, float) for y in series.values()]
    if isinstance(x_axis, str):
        x_axis = Axis.from_range(x[0], x[-1], title=x_axis)
    if isinstance(y_axis, str):
        y_axis = Axis.from_range(np.nanmin(curves), np.nanmax(curves), title=y_axis)
    to_x, to_y = x_axis.to_x_percent, y_axis.to_y_percent
    line_colors = [ACCENT] if len(curves) == 1 else [MUTED, ACCENT, ALERT, TEXT]
    indices = np.linspace(0, len(x) - 1, min(len(x), MAX_POINTS)).round().astype(int)
    indices = np.union1d(indices, [*np.argmin(curves, axis=1), *np.argmax(curves, axis=1)])
    end_ys = np.array([to_y(y[-1]) for y in curves])
    offsets = _separate_labels(end_ys * height / 100, np.nanmean(curves, axis=1))
    lines, markers, labels = "", "", ""
    if marker_x is not None:
        markers = axes.draw_line(
            to_x(marker_x), 0, to_x(marker_x), 100, f"stroke:{TEXT};opacity:.45"
        )
    for index, (label, y, color) in enumerate(zip(series, curves, line_colors, strict=False)):
        points = axes.format_points(to_x(x[indices]), to_y(y[indices]))
        style = f"{_STROKE};stroke:{color};stroke-width:2"
        style += ";stroke-dasharray:4 3" if color == MUTED else ""
        lines += f'<polyline points="{points}" style="{style}"/>'
        if marker_x is not None:
            center = to_x(marker_x), to_y(np.interp(marker_x, x, y))
            markers += _draw_circle(*center, 4, f"fill:{color};stroke:{BACKGROUND}")
        dy = 4 - round(offsets[index])
        labels += axes.draw_text(label, 100, end_ys[index], 10, dy, f"fill:{color}")
    if best_x is not None:
        center = to_x(best_x), to_y(np.interp(best_x, x, curves[-1]))
        markers += _draw_circle(*center, 6.5, f"fill:none;stroke:{ALERT};stroke-width:1.5")
    content = axes.stretch_shapes(lines) + markers + labels
    return axes.draw_chart(
        content, x_axis, y_axis, height, *(margins or (0, 14 + measure_lines(series)))
    )


def _separate_labels(ys: FloatArray, curve_means: FloatArray) -> FloatArray:
    """Return how many pixels to move each label up, so that none overlaps the one below."""
    offsets, max_y = np.zeros(len(ys)), np.inf
    # Where curves end at the same pixel, the labels are stacked in the order of `curve_means`.
    for index in np.lexsort((curve_means, -ys.round())):
        offsets[index] = max(ys[index] - max_y, 0)
        max_y = ys[index] - offsets[index] - _LABEL_HEIGHT
    return offsets


def draw_regions(
    tree: Tree, features: Sequence[Hashable], node: Node | None = None, height: int = 240
) -> Markup:
    """Draw the decision regions in two columns, with `node` outlined. A click selects a leaf."""
    dataset, node = tree.table, node if node and node.id else None
    view, note = _create_view(tree, features, node)
    x, y = create_axes(view, [format_value(column.name) for column in view.columns])

    def draw_polygon(corners: Any, attributes: str) -> str:
        xs, ys = np.transpose(corners)
        points = axes.format_points(x.to_x_percent(xs), y.to_y_percent(ys))
        return f'<polygon points="{points}" {attributes}/>'

    polygons = [
        draw_polygon(
            region.corners,
            f'data-action="select" value="{region.node}" '
            f'style="{_STROKE};stroke:{BACKGROUND};{get_fill_style(dataset, region.output)}"',
        )
        for region in geometry.regions(tree, view)
    ]
    if node:
        attributes = f'class="dtv-outline" style="{_STROKE};stroke:{ACCENT};stroke-width:3"'
        polygons += [draw_polygon(corners, attributes) for corners in geometry.outline(node, view)]
    rows, highlighted = sample_rows(dataset), node.samples.rows if node else None
    xs, ys = locate_rows(dataset, view.feature_indices, rows)
    dots = draw_points(dataset, rows, x.to_x_percent(xs), y.to_y_percent(ys), highlighted)
    # A click passes through a dot to its region.
    content = f'{axes.stretch_shapes("".join(polygons))}<g style="pointer-events:none">{dots}</g>'
    caption = markup.render_hint(draw_legend(dataset), " ", note, " ", describe_outliers(view))
    return axes.draw_chart(content, x, y, height) + caption


@lru_cache(maxsize=2)
def _create_root_view(dataset: Dataset, features: tuple[Hashable, ...]) -> View:
    return View.of(dataset, features).exclude_outliers()


def _create_view(tree: Tree, features: Sequence[Hashable], node: Node | None) -> tuple[View, str]:
    """Return a view of `features`, and a note on the other columns.

    Those are missing values, so the tree mixes its branches. That gives a large tree too many
    regions, so there they are fixed at the medians of `node`.
    """
    view = _create_root_view(tree.table, tuple(features))
    if tree.n_leaves <= _MAX_LEAVES_TO_MIX:
        note = gettext("Other columns count as missing.") if view.describe_slice(tree) else ""
        return replace(view, fixed_values=np.full_like(view.fixed_values, np.nan)), note
    if node:
        view = replace(View.of(tree.table, features, at=node), limits=view.limits)
    return view, view.describe_slice(tree)


def create_axes(view: View, titles: Sequence[str]) -> list[Axis]:
    """Return an axis for each column of `view`. Values beyond its limits go to the edge."""
    return [
        replace(Axis.from_range(*limits, column, title), is_clipped=True)
        for limits, column, title in zip(view.limits, view.columns, titles, strict=True)
    ]


def describe_outliers(view: View) -> str:
    """Return a sentence that names the rows beyond the limits of `view`, or "" if none is."""
    labels = view.dataset.index[view.is_outside]
    if labels.empty:
        return ""
    return ngettext(
        "Row {labels} is an outlier, drawn at the edge.",
        "Rows {labels} are outliers, drawn at the edge.",
        len(labels),
    ).format(labels=join_items(map(format_value, labels), max_count=4))


@lru_cache(maxsize=2)
def sample_rows(dataset: Dataset) -> IntArray:
    """Return up to `MAX_POINTS` sorted row indices, among them some of every class."""
    groups = dataset.y if dataset.schema.target.classes else np.zeros(len(dataset), int)
    rows = sample_by_group(groups, MAX_POINTS, _MIN_SAMPLED_PER_CLASS)
    rows.setflags(write=False)  # the result is cached
    return rows


def draw_points(
    dataset: Dataset, rows: IntArray, xs: FloatArray, ys: FloatArray, highlighted: Any = None
) -> str:
    """Draw `rows` at percentages `xs` and `ys`. A dot's tooltip names the rows at its position."""
    is_visible = ~np.isnan(xs + ys)
    radius, rows = 3 if len(rows) > 60 else 4.5, rows[is_visible]
    points = tuple(zip(xs[is_visible].tolist(), ys[is_visible].tolist(), strict=True))
    fills, labels = tuple(get_point_colors(dataset, rows)), tuple(dataset.index[rows].tolist())
    is_faded = np.zeros(len(rows), bool) if highlighted is None else ~np.isin(rows, highlighted)
    opacities = np.where(is_faded, ";opacity:.2", "").tolist()
    circles = _prepare_circles(points, fills, labels, radius, _draw_tooltip(""))
    content = "".join(start + opacities[index] + end for index, start, end in circles)
    return f'<g style="stroke:{BACKGROUND};stroke-width:.6">{content}</g>'


@lru_cache(maxsize=2)
def _prepare_circles(
    points: tuple[tuple[float, float], ...],
    fills: tuple[str, ...],
    labels: tuple[Hashable, ...],
    radius: float,
    language_key: str,
) -> list[tuple[int, str, str]]:
    """Return, in drawing order, each circle's index and its SVG before and after the opacity.

    Only the opacity changes with a slider. `language_key` keeps cached tooltips in one language.
    """
    ranks, tooltips = rank_coincident(points, fills), create_tooltips(points, labels)
    return [
        (
            index,
            f'<circle cx="{x}%" cy="{y}%" r="{radius + RING_WIDTH * ranks[index]}" '
            f'style="fill:{fills[index]}',
            f'">{tooltips[x, y]}</circle>',
        )
        for index, (x, y) in sorted(enumerate(points), key=lambda item: -ranks[item[0]])
    ]


def create_tooltips[Point](points: Iterable[Point], labels: Iterable[object]) -> dict[Point, str]:
    """Return an SVG `title` for each distinct point, with the labels of the rows at it."""
    labels_by_point = defaultdict(list)
    for point, label in zip(points, labels, strict=True):
        labels_by_point[point].append(format_value(label))
    return {point: _draw_tooltip(*row_labels) for point, row_labels in labels_by_point.items()}


def _draw_tooltip(*labels: str) -> str:
    text = ngettext("Row {labels}", "Rows {labels}", len(labels)).format(labels=join_items(labels))
    return f"<title>{escape_text(text)}</title>"


def draw_legend(dataset: Dataset) -> Markup:
    """Draw each class's color, or the gradient from the lowest target to the highest."""
    target = dataset.schema.target
    if target.classes:
        class_colors = colors.get_class_colors(target.classes)
        entries = list(map(markup.render_swatch, class_colors, target.classes, strict=True))
    else:
        inliers = _find_target_range(dataset)
        low = ("≤ " if len(inliers.below) else "") + format_significant(inliers.low)
        high = ("≥ " if len(inliers.above) else "") + format_significant(inliers.high)
        style = f"background:linear-gradient(90deg,{','.join(colors.GRADIENT)})"
        gradient = markup.render_tag("i", class_="dtv-ramp", style=style)
        entries = [markup.render_tag("span", low, gradient, high, class_="dtv-swatch")]
    return Markup(" ").join([markup.render_tag("b", target.name, class_="dtv-swatch"), *entries])


def get_point_colors(dataset: Dataset, rows: IntArray) -> list[str]:
    """Return the color of each row's target."""
    if classes := dataset.schema.target.classes:
        return np.array(colors.get_class_colors(classes))[dataset.y[rows]].tolist()
    return list(map(colors.get_gradient_color, _scale_targets(dataset, dataset.y[rows]).tolist()))


def get_fill_style(dataset: Dataset, output: Any) -> str:
    """Return the CSS of a region. Its fill is translucent, and nearly invisible near a tie."""
    if classes := dataset.schema.target.classes:
        color = colors.get_class_colors(classes)[int(np.argmax(output))]
        opacity = colors.FILL_OPACITY * colors.compute_margin(output)
    else:
        color = colors.get_gradient_color(_scale_targets(dataset, output[0]))
        opacity = colors.FILL_OPACITY
    return f"fill:{color};fill-opacity:{opacity:.2f}"


@lru_cache(maxsize=2)
def _find_target_range(dataset: Dataset) -> InlierRange:
    return find_inlier_range(dataset.y)


def _scale_targets(dataset: Dataset, targets: Any) -> Any:
    """Map the range of the targets, without outliers, to 0 to 1."""
    inliers = _find_target_range(dataset)
    return create_linear_scale(inliers.low, inliers.high, 0, 1)(targets)


def _draw_circle(x: float, y: float, radius: float, style: str) -> str:
    return f'<circle cx="{x}%" cy="{y}%" r="{radius}" style="{style}"/>'
