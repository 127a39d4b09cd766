"""A node's box, and the canvas that builds it, centered on x = 0 with its top at y = 0."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from dtviz.diagram.charts import NodeChart, draw_stacked_bar
from dtviz.diagram.labels import KeyEntry, format_id, format_title
from dtviz.diagram.node_data import NodeData
from dtviz.i18n import pgettext
from dtviz.model import Node
from dtviz.rendering import colors, svg
from dtviz.rendering.escaping import escape_text
from dtviz.rendering.svg import FONT_SIZE, LINE_HEIGHT, TITLE_FONT_SIZE


@dataclass(frozen=True)
class NodeBox:
    svg: str
    width: int
    height: int
    lines: tuple[str, ...]  # the content as plain text, title first
    draw_marker: Callable[[float], str] | None = None  # see `NodeChart`
    identifiers: Sequence[Hashable] = ()  # the identifier columns that the node tests


class SvgCanvas:
    """A node's box, filled from the top down. `content_width` grows to fit the widest line."""

    def __init__(
        self, node: Node, data: NodeData, content_width: int, is_small: bool = False
    ) -> None:
        self.node, self.data, self.is_small = node, data, is_small
        self.content_width, self.padding = content_width, 2 if is_small else 5
        self.y, self.markup, self._id_text = self.padding, "", format_id(node, data)
        self._draw_marker: Callable[[float], str] | None = None
        self._identifiers: Sequence[Hashable] = ()

    @property
    def width(self) -> int:
        """The outer width. It is even, so that both sides lie on whole pixels."""
        return self.content_width + self.content_width % 2 + 2 * (self.padding + 3)

    def add_title(self, texts: Iterable[str], max_width: int) -> None:
        """Add a bold title. Each of `texts` starts a line, and wraps at `max_width`."""
        size, css_class = (FONT_SIZE, "bold") if self.is_small else (TITLE_FONT_SIZE, "title")
        lines = [
            line for text in texts for line in svg.fit_text(text, max_width, 5, size, bold=True)
        ]
        title_width = svg.measure_lines(lines, size, bold=True)
        id_width = svg.measure_lines([self._id_text]) + 3 if self._id_text else 0
        self.content_width = max(self.content_width, title_width + id_width)
        x = max(id_width - (self.content_width - title_width) // 2, 0)  # clear of the id
        for line in lines:
            self.y += size + 3
            self.markup += svg.draw_text(x, self.y - 4, line, css_class)

    def add_split_title(self, max_width: int) -> None:
        """Add what the node tests, and an alert if that is an identifier column."""
        self.add_title(format_title(self.node), max_width)
        self._identifiers = self.data.find_identifiers(self.node)
        if self._identifiers:
            self.add_lines([pgettext("label under a feature's name", "identifier")], "alert")

    def add_lines(self, lines: Sequence[str], css_class: str = "") -> None:
        for line in lines:
            self.y += LINE_HEIGHT
            self.markup += svg.draw_text(0, self.y - 4, line, css_class)
        self.content_width = max(self.content_width, svg.measure_lines(lines))

    def add_chart(self, chart: NodeChart) -> None:
        self.markup += chart.svg
        self.y += 6 + chart.height
        self.content_width = max(self.content_width, chart.width)
        self._draw_marker = chart.draw_marker
        self.add_lines(chart.captions, "alert")

    def add_bar(self, label: str = "") -> None:
        """Add a bar of the class proportions or, in regression, the prediction on a scale."""
        node, data = self.node, self.data
        left, y, length = -self.content_width // 2, self.y + 7, self.content_width
        if label:
            length -= svg.measure_lines([label]) + 5
            self.markup += svg.draw_text(self.content_width // 2, y + 4, label, "end")
        if data.class_colors:
            counts = node.tree.stats.value[node.id].tolist()
            self.markup += draw_stacked_bar(left, y, length, counts, data.class_colors)
        else:
            x = left + 5 + data.normalize_target(node.prediction) * (length - 10)
            self.markup += svg.draw_path(f"M{left} {y}h{length}", 2, colors.LINE)
            self.markup += svg.draw_dots([(x, y)], 10, data.get_color(node))
        self.y += 14

    def add_table(self, entries: list[KeyEntry]) -> None:
        """Add the entries one below another."""
        left, right = -self.content_width // 2, self.content_width // 2
        for entry in entries:
            self.markup += svg.draw_dots([(left + 4, self.y + 7)], 8, entry.color)
            self.markup += svg.draw_text(right, self.y + 11, entry.amount, "end")
            for line in _wrap_label(entry):
                self.y += LINE_HEIGHT
                self.markup += svg.draw_text(left + 12, self.y - 4, line, "start")

    def add_key(self, entries: list[KeyEntry]) -> None:
        """Add the entries side by side, wrapped onto as few lines as possible."""
        texts = [f"{svg.fit_text(entry.label, 120, 1)[0]} {entry.amount}" for entry in entries]
        widths = [svg.measure_lines([text]) + 19 for text in texts]
        for indices in _pack_lines(widths, self.content_width + 30):
            line_width = sum(widths[index] for index in indices) - 8
            x, self.content_width = -line_width // 2, max(self.content_width, line_width)
            self.y += LINE_HEIGHT
            for index in indices:
                self.markup += svg.draw_dots([(x + 4, self.y - 8)], 8, entries[index].color)
                self.markup += svg.draw_text(x + 11, self.y - 4, texts[index], "start")
                x += widths[index]

    def add_unfold_button(self, label: str) -> None:
        self.markup += svg.draw_pill(self.y + 1, label, "more")
        self.content_width = max(self.content_width, svg.measure_pill(label))
        self.y += 20

    def finish_split(self, lines: list[str]) -> NodeBox:
        """Return the box of an internal node, whose plain text is `lines`."""
        width, height = self.width, self.y + self.padding
        return self._finish_box(svg.draw_box(width, 0, height, "box"), "muted start", lines)

    def finish_leaf(self, lines: list[str]) -> NodeBox:
        """Return the box of a leaf, tinted in proportion to its prediction's margin."""
        node, width, height = self.node, self.width, self.y + self.padding
        opacity = 0 if node.is_empty else colors.FILL_OPACITY * self.data.compute_margin(node)
        fill = f" fill='{self.data.get_color(node)}' fill-opacity='{opacity:.2f}'"
        frame = svg.draw_box(width, 0, height, "box dashed" if node.is_empty else "box")
        frame += svg.draw_box(width, 0, height, "tint", fill)
        return self._finish_box(frame, "start", lines)  # a muted id would lack contrast on the tint

    def _finish_box(self, frame: str, id_class: str, lines: list[str]) -> NodeBox:
        markup, width, height = frame + self.markup, self.width, self.y + self.padding
        if self._id_text:
            markup += svg.draw_text(4 - width // 2, 13, self._id_text, f"id {id_class}")
        if self.is_small:
            markup += f"<title>{'&#10;'.join(map(escape_text, lines))}</title>"
        return NodeBox(markup, width, height, tuple(lines), self._draw_marker, self._identifiers)


def measure_table(entries: list[KeyEntry]) -> int:
    """Return the content width that `SvgCanvas.add_table` needs."""
    widths = (svg.measure_lines(_wrap_label(e)) + svg.measure_lines([e.amount]) for e in entries)
    return max((width + 19 for width in widths), default=0)


def join_labels(labels: list[str], max_width: int) -> list[str]:
    """Join `labels` with dots, on as few lines as possible."""
    lines = _pack_lines([svg.measure_lines([label]) + 11 for label in labels], max_width + 11)
    return [" · ".join(labels[index] for index in indices) for indices in lines]


def _wrap_label(entry: KeyEntry) -> list[str]:
    return svg.fit_text(entry.label, 124, 3)


def _pack_lines(widths: list[int], max_width: int) -> list[list[int]]:
    """Return the indices of the items on each line, filling the lines in order."""
    lines: list[list[int]] = []
    for index, width in enumerate(widths):
        if not lines or sum(widths[other] for other in lines[-1]) + width > max_width:
            lines.append([])
        lines[-1].append(index)
    return lines
