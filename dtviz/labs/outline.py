"""A tree as an indented list, which is narrow enough to show three side by side."""

from collections.abc import Mapping
from itertools import islice

from markupsafe import Markup

from dtviz.i18n import gettext, ngettext
from dtviz.labs.formatting import render_legend_item
from dtviz.model import Node, Tree
from dtviz.rendering.colors import get_class_colors
from dtviz.rendering.escaping import escape_text
from dtviz.rendering.formatting import format_row_count
from dtviz.widgets.axes import GRID, MUTED
from dtviz.widgets.markup import render_button, render_heading, render_hint

MAX_LINE_COUNT = 60


def render_outline(
    title: str, tree: Tree, tree_index: int, notes: Mapping[int, str] | None = None
) -> Markup:
    """Return a line for each node. A click sends the action "node" with `tree_index` and the id.

    With `notes`, only those node ids are listed, each with its note instead of a row count.
    """
    class_colors = dict(zip(tree.classes, get_class_colors(tree.classes), strict=True))

    def render_line(node: Node) -> str:
        parts: list[str] = [
            render_button(node.condition or gettext("always"), "node", f"{tree_index} {node.id}")
        ]
        if notes:
            parts.append(_render_note(notes[node.id]))
        if node.is_leaf:
            text, color = node.prediction_text, class_colors.get(node.prediction)
            parts += ["→", render_legend_item(color, text) if color else escape_text(text)]
        if node.is_leaf and not notes:
            row_count = gettext("empty") if node.is_empty else format_row_count(node.n_rows)
            parts.append(_render_note(row_count))
        indent = 12 * max(node.depth - 1, 0)
        style = f"margin-left:{indent}px;padding:1px 0 1px 4px;border-left:2px solid {GRID}"
        return f'<div class="dtv-outline-line" style="{style}">{" ".join(parts)}</div>'

    nodes = (node for node in tree if (node.id or node.is_leaf) and (not notes or node.id in notes))
    lines = list(map(render_line, islice(nodes, MAX_LINE_COUNT)))
    if (omitted_count := (len(notes) if notes else tree.n_nodes) - 1 - len(lines)) > 0:
        message = ngettext("And {count:,} more line.", "And {count:,} more lines.", omitted_count)
        lines.append(render_hint(message.format(count=omitted_count)))
    return Markup("".join([render_heading(title), *lines]))


def _render_note(text: str) -> str:
    style = f"color:{MUTED};font-size:12px;white-space:nowrap"
    return f'<small style="{style}">{escape_text(text)}</small>'
