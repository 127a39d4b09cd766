"""The edge from a node to its child, and the label of that branch (分支)."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isinf
from typing import NamedTuple

from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.diagram.node_data import NodeData
from dtviz.i18n import gettext, ngettext, pgettext
from dtviz.model import Node, Split, SubsetSplit, ThresholdSplit
from dtviz.rendering import colors, svg
from dtviz.rendering.formatting import format_value, format_weight, join_items
from dtviz.rendering.svg import LINE_HEIGHT

MIN_THICKNESS, MAX_THICKNESS, MAX_CATEGORIES = 1.5, 16, 8


class EdgeCaption(NamedTuple):
    """An edge's text in a box, centered on x = 0 and ending just above y = 0."""

    svg: str
    width: int
    height: int


@dataclass(frozen=True)
class Edge:
    label: str
    thickness: float
    color: str
    is_small: bool
    is_missing_only: bool  # no known value takes this branch
    missing_share: float  # the fraction of a row with a missing value that takes it
    missing_note: str = ""  # how it takes rows with a missing value
    share: str = ""  # the fraction of the highlighted row on it, if below 1

    @property
    def text(self) -> str:
        """The caption as plain text."""
        share = self.share and f"({self.share})"
        return " ".join(filter(None, [self.label, self.missing_note, share]))

    @cached_property
    def caption(self) -> EdgeCaption:
        label_lines = svg.fit_text(self.label, 170 if self.is_small else 132, 8, bold=True)
        label_lines[-1] += f" · {self.share}" if self.share else ""
        lines = [(line, "bold") for line in label_lines]
        lines += [(self.missing_note, "muted")] if self.missing_note else []
        label_width = svg.measure_lines(label_lines, bold=True)
        width = max(label_width, svg.measure_lines([self.missing_note])) + 12
        height = len(lines) * LINE_HEIGHT + 3
        top = -height - (3 if self.is_small else 6)
        markup = svg.draw_box(width, top, height, "pill", radius=9)
        for index, (line, css_class) in enumerate(lines):
            markup += svg.draw_text(0, top + 13 + index * LINE_HEIGHT, line, css_class)
        return EdgeCaption(markup, width, -top)

    def include_missing(self) -> Edge:
        """Return this edge, labeled as the one that takes every missing value."""
        return self if self.is_missing_only else replace(self, missing_note=gettext("or missing"))


def create_edges(node: Node, data: NodeData, is_small: bool) -> list[Edge]:
    """Return an edge for each child. Its thickness grows with the child's weight."""
    assert node.split is not None
    max_thickness = MAX_THICKNESS / 2 if is_small else MAX_THICKNESS
    scale = (max_thickness - MIN_THICKNESS) / float(node.tree.stats.weight[0])
    edges = []
    for label, child in zip(_format_labels(node.split), node.children.values(), strict=True):
        margin = 0 if child.is_empty else data.compute_margin(child)
        color = colors.mix_colors(colors.LINE, data.get_color(child), margin)
        thickness = round(MIN_THICKNESS + scale * child.weight, 1)
        is_missing_only = label is None
        if label is None:
            label = pgettext("label of missing values", "missing") if child.share else "∅"
        edges.append(Edge(label, thickness, color, is_small, is_missing_only, child.share))
    return edges if is_small else _add_missing_notes(edges, node, data)


def _format_labels(split: Split) -> tuple[str | None, ...]:
    """Return each branch's label, or None if no known value takes the branch."""
    if isinstance(split, ThresholdSplit) and isinf(split.threshold):
        return gettext("any value"), None  # scikit-learn can split on missingness alone
    if isinstance(split, SubsetSplit):
        return tuple(_join_categories(subset) if subset else None for subset in split.keys)
    return split.labels


def _join_categories(categories: tuple[object, ...]) -> str:
    max_count = MAX_CATEGORIES if len(categories) <= MAX_CATEGORIES else MAX_CATEGORIES - 2
    return join_items(map(format_value, categories), max_count)


def _add_missing_notes(edges: list[Edge], node: Node, data: NodeData) -> list[Edge]:
    """Return `edges`, with a note on each that takes rows with a missing value."""
    if data.is_converted:  # it does not record whether training had missing values
        if data.chart_rows and not data.chart_rows.count_missing(node):
            return edges
        return [edge.include_missing() if edge.missing_share else edge for edge in edges]
    count = data.count_missing(node)
    if count < min(1 - WEIGHT_TOLERANCE, node.n_rows / 20):  # too few for more than the chart
        return edges
    return [
        replace(edge, missing_note=_format_missing_count(count * edge.missing_share))
        if edge.missing_share
        else edge
        for edge in edges
    ]


def _format_missing_count(count: float) -> str:
    message = ngettext("+ {count} missing", "+ {count} missing", count)
    return message.format(count=format_weight(count))
