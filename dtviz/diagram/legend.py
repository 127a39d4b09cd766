"""The text around a tree: the color key, the footnotes and the description for screen readers."""

from typing import NamedTuple

import numpy as np

from dtviz.data import Dataset
from dtviz.diagram.diagram_model import DiagramModel, DiagramNode
from dtviz.diagram.node_data import NodeData
from dtviz.i18n import gettext, ngettext
from dtviz.rendering import colors, svg
from dtviz.rendering.formatting import format_significant, format_value, join_items

MAX_CLASSES, MAX_DESCRIBED_NODES = 30, 80
_LINE_HEIGHT = 19


class LegendBlock(NamedTuple):
    """SVG whose top left corner is at (0, 0)."""

    svg: str = ""
    width: int = 0
    height: int = 0


def draw_header(model: DiagramModel, max_width: int) -> LegendBlock:
    """Draw the target's name, its color key and the highlighted row's prediction."""
    target = format_value(model.tree.schema.target.name)
    (title,) = svg.fit_text(target, max_width - 30, 1, bold=True)
    markup = svg.draw_text(0, 13, title, "bold start")
    x, y = svg.measure_lines([title], bold=True) + 12, 13
    width = x
    for swatch, swatch_width, label in _list_key_entries(model.data, max_width):
        entry_width = swatch_width + svg.measure_lines([label])
        if x + entry_width > max_width:
            x, y = 0, y + _LINE_HEIGHT
        markup += f"<g transform='translate({x} {y - 4})'>{swatch}</g>"
        markup += svg.draw_text(x + swatch_width, y, label, "start")
        x, width = x + entry_width + 12, max(width, x + entry_width)
    text = _draw_sentences(_describe_prediction(model), max_width, y + 6, is_bold=True)
    return LegendBlock(markup + text.svg, max(width, text.width), y + 14 + text.height)


def draw_footer(model: DiagramModel, max_width: int) -> LegendBlock:
    """Draw the footnotes. They go below the tree, so that adding one moves no node."""
    return _draw_sentences(_list_footnotes(model), max_width, 0, is_bold=False)


def _draw_sentences(sentences: list[str], max_width: int, top: int, is_bold: bool) -> LegendBlock:
    lines = [line for text in sentences for line in svg.fit_text(text, max_width, 4, bold=is_bold)]
    css_class = "bold start" if is_bold else "muted start"
    markup = "".join(
        svg.draw_text(0, top + 13 + index * _LINE_HEIGHT, line, css_class)
        for index, line in enumerate(lines)
    )
    return LegendBlock(markup, svg.measure_lines(lines, bold=is_bold), len(lines) * _LINE_HEIGHT)


def _list_key_entries(data: NodeData, max_width: int) -> list[tuple[str, int, str]]:
    """Return each swatch's SVG, its width, and the label that follows it."""
    if not data.class_colors:
        targets = data.target_range
        low, high = (format_significant(limit, 6) for limit in (targets.low, targets.high))
        gradient = "".join(
            svg.draw_path(f"M{8 * step - 6} 0h8", 10, colors.get_gradient_color(step / 8))
            for step in range(9)
        )
        return [
            ("", 0, f"≤ {low}" if len(targets.below) else low),
            (gradient, 72, f"≥ {high}" if len(targets.above) else high),
        ]
    entries = [
        (svg.draw_dots([(5, 0)], 11, color), 15, svg.fit_text(name, max_width - 30, 1)[0])
        for color, name in zip(data.class_colors[:MAX_CLASSES], data.class_names, strict=False)
    ]
    if (count := len(data.class_colors) - MAX_CLASSES) > 0:
        message = ngettext("and {count} more", "and {count} more", count)
        entries.append(("", 0, message.format(count=count)))
    return entries


def _describe_prediction(model: DiagramModel) -> list[str]:
    if model.path is None:
        return []
    message = gettext("For this row the tree predicts {prediction}.")
    return [message.format(prediction=model.path.format_prediction())]


def count_hidden_leaves(model: DiagramModel) -> int:
    """Count the leaves inside folded nodes, excluding pruned ones."""
    return sum(count for id, count in model.hidden_leaf_counts.items() if model.tree.is_used[id])


def _list_footnotes(model: DiagramModel) -> list[str]:
    sentences, data = [], model.data
    if hidden_count := count_hidden_leaves(model):
        total = model.tree.n_leaves
        if hidden_count == total:
            message = gettext("All {total:,} leaves are hidden in folded nodes.")
        else:
            message = gettext("{count:,} of the {total:,} leaves are hidden in folded nodes.")
        sentences.append(message.format(count=hidden_count, total=total))
    boxes = [node.box for node in model.nodes.values() if "ghost" not in node.states]
    for name in dict.fromkeys(name for box in boxes for name in box.identifiers):
        message = gettext(
            "Column {name} is an identifier: a split on it memorizes the training rows and says "
            "nothing about new ones."
        )
        sentences.append(message.format(name=format_value(name)))
    if data.is_adjusted and data.class_colors:
        message = gettext("Percentages are the predicted probabilities, under monotonic_cst.")
        sentences.append(message)
    if len(boxes) < len(model.nodes):
        sentences.append(gettext("The faded, dashed nodes were pruned."))
    if model.chart_width and data.chart_rows and data.chart_rows is not data.training_rows:
        sentences += _describe_chart_rows(model, data.chart_rows.dataset)
    return sentences


def _describe_chart_rows(model: DiagramModel, dataset: Dataset) -> list[str]:
    """Say how the rows in the charts differ from the training rows, if they do."""
    root = model.tree.root
    if dataset.weights is not None:  # restored from a converted tree; exact for class weights
        if not dataset.schema.target.classes or all(
            np.allclose(weights, weights[:1])
            for weights in (dataset.weights[dataset.y == code] for code in np.unique(dataset.y))
        ):
            return []
        return [gettext("The bars are scaled to the model's weights in each leaf.")]
    if model.data.is_converted and len(dataset) == root.n_rows == root.weight:
        return []
    message = ngettext(
        "The charts show the {count:,} row of X; the numbers are from training.",
        "The charts show the {count:,} rows of X; the numbers are from training.",
        len(dataset),
    )
    return [message.format(count=len(dataset))]


def format_headline(model: DiagramModel) -> str:
    tree = model.tree
    message = ngettext(
        "Decision tree for {target}: depth {depth}, {count:,} leaf.",
        "Decision tree for {target}: depth {depth}, {count:,} leaves.",
        tree.n_leaves,
    )
    target = format_value(tree.schema.target.name)
    return message.format(target=target, depth=tree.depth, count=tree.n_leaves)


def describe_diagram(model: DiagramModel) -> str:
    """Return the diagram as sentences, for screen readers."""
    sentences = [format_headline(model), *_describe_prediction(model), *_list_footnotes(model)]
    nodes = [node for node in model.iter_preorder() if "ghost" not in node.states]
    sentences += [_describe_node(node, model) for node in nodes[:MAX_DESCRIBED_NODES]]
    if (count := len(nodes) - MAX_DESCRIBED_NODES) > 0:
        message = ngettext("And {count:,} more node.", "And {count:,} more nodes.", count)
        sentences.append(message.format(count=count))
    return " ".join(sentences)


def _describe_node(node: DiagramNode, model: DiagramModel) -> str:
    is_leaf, (title, *details) = "leaf" in node.states, node.box.lines
    if node.edge is None and is_leaf:
        message = gettext("Root: predict {title} ({details}).")
    elif node.edge is None:
        message = gettext("Root: test {title} ({details}).")
    elif is_leaf:
        message = gettext("Depth {depth}, if {feature} is {branch}: predict {title} ({details}).")
    else:
        message = gettext("Depth {depth}, if {feature} is {branch}: test {title} ({details}).")
    return message.format(
        depth=node.depth,
        feature=model.nodes[node.parent_id].box.lines[0],
        branch=node.edge and node.edge.text,
        title=title,
        details=join_items(details, len(details)),
    )
