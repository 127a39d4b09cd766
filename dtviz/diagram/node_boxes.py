"""The boxes of internal, folded and leaf nodes, in each style."""

from dataclasses import replace

from dtviz.diagram import labels
from dtviz.diagram.axis_chart import draw_axis_chart
from dtviz.diagram.canvas import NodeBox, SvgCanvas, join_labels, measure_table
from dtviz.diagram.category_chart import draw_category_chart
from dtviz.diagram.node_data import NodeData
from dtviz.i18n import gettext, pgettext
from dtviz.model import Node
from dtviz.rendering import svg
from dtviz.rendering.text import wrap_text

#: The most class counts that an internal node and a leaf list.
MAX_SPLIT_CLASSES, MAX_LEAF_CLASSES = 3, 6


def draw_chart_split(node: Node, data: NodeData, width: int) -> NodeBox:
    """Draw an internal node with a chart of its rows, at least `width` pixels wide."""
    assert node.split is not None and data.chart_rows is not None
    canvas, samples = SvgCanvas(node, data, width), data.chart_rows.get_samples(node)
    canvas.add_split_title(width + 12)
    captions: list[str] = []
    if samples.is_empty:
        canvas.add_lines([gettext("no row of X reaches this node")], "muted")
    else:
        column = node.tree.schema.columns[node.split.feature_indices[0]]
        draw_chart = draw_category_chart if column.is_categorical else draw_axis_chart
        canvas.add_chart(chart := draw_chart(node, samples, data, canvas.y + 4, width))
        captions += chart.captions
    counts = labels.list_class_counts(node, data, MAX_SPLIT_CLASSES)
    canvas.add_key(counts or labels.list_predictions(node, data))
    sizes, scores = labels.format_sizes(node), labels.format_scores(node, data)
    max_width = canvas.content_width + 16
    footer = join_labels(sizes + scores, max_width)
    if len(footer) > 1 and len(scores) == 2:  # keep the impurity beside the gain
        footer = join_labels(sizes, max_width) + join_labels(scores, max_width)
    canvas.add_lines(footer, "muted")
    lines = [node.split.feature_text, *sizes, *scores, *map(str, counts), *captions]
    return canvas.finish_split(lines)


def draw_compact_split(node: Node, data: NodeData) -> NodeBox:
    """Draw an internal node with a class bar instead of a chart."""
    (row_count, *weight), scores = labels.format_sizes(node), labels.format_scores(node, data)
    footer = [*weight, *join_labels(scores, 150)]
    width = max(svg.measure_lines(footer), svg.measure_lines([row_count]) + 50)
    canvas = SvgCanvas(node, data, width)
    canvas.add_split_title(170)
    canvas.add_bar(row_count)
    canvas.add_lines(footer, "muted")
    return canvas.finish_split(_describe_split(node, data, scores))


def draw_folded(node: Node, data: NodeData, leaf_count: int) -> NodeBox:
    """Draw an internal node that hides `leaf_count` leaves, as the top of a stack of boxes."""
    sizes, button = labels.format_sizes(node), labels.format_hidden_leaves(leaf_count)
    canvas = SvgCanvas(node, data, max(svg.measure_lines(sizes), svg.measure_pill(button)))
    canvas.add_split_title(124)
    canvas.add_bar()
    canvas.add_lines(sizes, "muted")
    canvas.add_unfold_button(button)
    box = canvas.finish_split(_describe_split(node, data, [button]))
    path = f"M{6 - box.width // 2} {box.height + 3}.5h{box.width - 12}m-6 3h{24 - box.width}"
    stack = svg.draw_path(path, 1, css_class="axis")
    return replace(box, svg=box.svg + stack, height=box.height + 7)


def draw_leaf(node: Node, data: NodeData) -> NodeBox:
    """Draw a leaf's prediction above its class counts or its regression statistics."""
    title, counts = node.prediction_text, labels.list_class_counts(node, data, MAX_LEAF_CLASSES)
    statistics = labels.format_leaf_statistics(node, data)
    rules, rule_width = labels.explain_prediction(node, data), 60 if node.is_empty else 70
    footer = statistics + [
        line for rule in rules for line in wrap_text(rule, rule_width, svg.FONT_SIZE)
    ]
    canvas = SvgCanvas(node, data, max(44, svg.measure_lines(footer), measure_table(counts)))
    canvas.add_title([title], max(canvas.content_width, 120))
    if not node.is_empty:
        canvas.add_bar()
    canvas.add_table(counts)
    canvas.add_lines(footer)
    return canvas.finish_leaf([title, *map(str, counts), *statistics, *rules])


# The small style has two lines for each node, and the full text in a tooltip.


def draw_small_split(node: Node, data: NodeData) -> NodeBox:
    lines = _describe_split(node, data, labels.format_scores(node, data))
    row_count = lines[1]
    width = svg.measure_lines([row_count]) + 40
    canvas = SvgCanvas(node, data, width, is_small=True)
    canvas.add_split_title(170)
    canvas.add_bar(row_count)
    return canvas.finish_split(lines)


def draw_small_folded(node: Node, data: NodeData, leaf_count: int) -> NodeBox:
    button = labels.format_hidden_leaves(leaf_count)
    canvas = SvgCanvas(node, data, 0, is_small=True)
    canvas.add_split_title(170)
    canvas.add_unfold_button(button)
    return canvas.finish_split(_describe_split(node, data, [button]))


def draw_small_leaf(node: Node, data: NodeData) -> NodeBox:
    title, counts = node.prediction_text, labels.list_class_counts(node, data, MAX_LEAF_CLASSES)
    rules = labels.explain_prediction(node, data)
    lines = [title, *map(str, counts), *labels.format_leaf_statistics(node, data), *rules]
    if rules and not node.is_empty:
        title = gettext("{prediction} (tie)").format(prediction=title)
    row_count = labels.format_sizes(node)[0]
    width = 0 if node.is_empty else svg.measure_lines([row_count]) + 25
    canvas = SvgCanvas(node, data, width, is_small=True)
    canvas.add_title([title], 170)
    if node.is_empty:
        canvas.add_lines([pgettext("label of a leaf", "empty")])
    else:
        canvas.add_bar(row_count)
    return canvas.finish_leaf(lines)


def _describe_split(node: Node, data: NodeData, details: list[str]) -> list[str]:
    """Return an internal node's plain text: its feature, its sizes, `details` and its counts."""
    assert node.split is not None
    counts = labels.list_class_counts(node, data, MAX_SPLIT_CLASSES)
    return [node.split.feature_text, *labels.format_sizes(node), *details, *map(str, counts)]


#: The functions that draw an internal node without a chart, a folded node and a leaf.
FULL_STYLE = (draw_compact_split, draw_folded, draw_leaf)
SMALL_STYLE = (draw_small_split, draw_small_folded, draw_small_leaf)
