"""The chart of a categorical split: a bar for each category, and one for the missing values."""

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.diagram.charts import (
    MAX_STRIP_POINTS,
    NodeChart,
    describe_outliers,
    draw_break,
    draw_stacked_bar,
    tabulate_classes,
)
from dtviz.diagram.node_data import NodeData
from dtviz.i18n import ngettext, pgettext
from dtviz.model import Node, NodeSamples, SubsetSplit, ThresholdSplit
from dtviz.model.split import UnivariateSplit
from dtviz.rendering import colors, svg
from dtviz.rendering.formatting import format_significant, format_value, format_weight
from dtviz.rendering.outliers import InlierRange, find_inlier_range
from dtviz.rendering.points import sample_evenly
from dtviz.rendering.scales import Scale, create_linear_scale
from dtviz.rendering.svg import LINE_HEIGHT

MAX_BARS = 8


def draw_category_chart(
    node: Node, samples: NodeSamples, data: NodeData, top: int, width: int
) -> NodeChart:
    """Draw a stacked bar for each category or, in regression, a strip plot of its targets."""
    split = node.split
    assert isinstance(split, UnivariateSplit)
    codes = np.nan_to_num(samples.get_column(split.feature_index), nan=-1).astype(np.intp)
    names, bar_by_code, divider_index = _assign_bars(split, codes, samples.weights)
    bars = bar_by_code.take(codes)
    totals = np.bincount(bars, samples.weights, len(names))
    amounts = [format_weight(total) for total in totals.tolist()]
    wrapped_names = [svg.fit_text(name, 110, 2) for name in names]
    name_width = max(map(svg.measure_lines, wrapped_names)) + 6
    amount_width = svg.measure_lines(amounts) + 4
    width = max(width, name_width + 64 + amount_width)
    left, max_length = name_width - width // 2, width - name_width - amount_width
    table = tabulate_classes(samples, bars, len(names)) if data.class_colors else None
    targets = find_inlier_range(samples.y if table is None else np.zeros(1))
    compressed = targets.compress_outliers(samples.y)
    to_x = create_linear_scale(compressed.min(), compressed.max(), left + 2, max_length - 4)

    markup, y, centers = "", top, []
    for bar, lines in enumerate(wrapped_names):
        if bar == divider_index:
            divider = f"M{-width // 2} {y + 2}h{width}"
            markup += svg.draw_path(divider, 1.5, css_class="rule dashed")
            y += 5
        centers.append(center := y + len(lines) * LINE_HEIGHT // 2)
        for line in lines:
            markup += svg.draw_text(left - 6, y + 11, line, "end")
            y += LINE_HEIGHT
        length = max_length if table is None else max_length * totals[bar] / totals.max()
        if totals[bar] and table is not None:
            markup += draw_stacked_bar(left, center, length, table[bar].tolist(), data.class_colors)
        elif totals[bar]:
            markup += _draw_strip(samples, np.flatnonzero(bars == bar), targets, to_x, center, data)
        markup += svg.draw_text(left + length + 4, center + 4, amounts[bar], "muted start")

    def draw_marker(value: float) -> str:
        bar = bar_by_code[-1 if np.isnan(value) else int(value)]
        if bar < 0:
            return ""
        band = f"M{-width // 2 - 3} {centers[bar]}h{width + 6}"
        return svg.draw_path(band, LINE_HEIGHT * len(wrapped_names[bar]), css_class="marker band")

    captions = describe_outliers(targets, format_significant, is_target=True)
    return NodeChart(markup, width, y - top + 2, draw_marker, captions)


def _assign_bars(
    split: UnivariateSplit, codes: IntArray, weights: FloatArray
) -> tuple[list[str], IntArray, int | None]:
    """Return the bars' names, each code's bar or −1, and the first bar of a second branch.

    The code of a missing value is −1, so its bar is the array's last element.
    """
    categories, is_missing = split.column.categories, codes < 0
    totals = np.bincount(codes[~is_missing], weights[~is_missing], len(categories))
    groups = _group_codes(split)
    branch_count = len(groups)
    groups.append(sorted(set(totals.nonzero()[0].tolist()).difference(*groups)))
    max_bars = MAX_BARS if sum(map(len, groups)) <= MAX_BARS else MAX_BARS // branch_count
    names: list[str] = []
    bar_by_code, starts = np.full(len(categories) + 1, -1), []
    for group in groups:
        starts.append(len(names))
        by_weight = sorted(group, key=lambda code: -totals[code])
        merged = by_weight[max_bars - 1 :] if len(group) > max_bars else []
        for code in sorted(by_weight[: len(group) - len(merged)]):
            bar_by_code[code] = len(names)
            names.append(format_value(categories[code]))
        if count := len(merged):
            bar_by_code[merged] = len(names)
            names.append(ngettext("{count} other", "{count} others", count).format(count=count))
    if is_missing.any():
        bar_by_code[-1] = len(names)
        names.append(pgettext("label of missing values", "(missing)"))
    return names, bar_by_code, starts[1] if branch_count == 2 else None


def _group_codes(split: UnivariateSplit) -> list[list[int]]:
    """Return the codes of each branch of a binary split. A multiway split has a single group."""
    codes = list(range(len(split.column.categories)))
    if isinstance(split, ThresholdSplit):  # on an ordered Categorical
        return [codes[: int(split.threshold) + 1], codes[int(split.threshold) + 1 :]]
    return [list(split.first), list(split.second)] if isinstance(split, SubsetSplit) else [codes]


def _draw_strip(
    samples: NodeSamples, rows: IntArray, targets: InlierRange, to_x: Scale, y: int, data: NodeData
) -> str:
    """Draw the targets of `rows` as dots at the height `y`, with a tick at their mean."""
    values = samples.y[rows]
    mean = np.average(values, weights=samples.weights[rows])
    sampled = samples.y[sample_evenly(rows, samples.y, samples.y, MAX_STRIP_POINTS)]
    points = [(x, y) for x in to_x(targets.compress_outliers(sampled)).tolist()]
    markup = svg.draw_dots(points, 4, colors.get_gradient_color(data.normalize_target(mean)))
    tick = f"M{round(float(to_x(targets.compress_outliers(mean))))} {y - 6}v12"
    markup += svg.draw_path(tick, 2, css_class="rule")
    if (targets.compress_outliers(values) != values).any():
        markup += "".join(draw_break(to_x(value), y) for value in targets.breaks)
    return markup
