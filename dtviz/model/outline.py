"""A tree as indented text."""

from dtviz.i18n import gettext
from dtviz.model.node import Node
from dtviz.rendering.formatting import format_row_count, format_value, format_weight


def format_outline_line(node: Node) -> str:
    """Return a node's condition and, for a leaf, its prediction and counts."""
    condition = "|   " * (node.depth - 1) + node.condition
    if not node.is_leaf:
        return condition
    if node.is_empty:
        counts = gettext("empty")
    elif node.counts:
        present = [(label, weight) for label, weight in node.counts.items() if weight]
        counts = ", ".join(f"{format_value(c)}: {format_weight(w)}" for c, w in present)
    else:
        counts = format_row_count(node.n_rows)
    return f"{condition or gettext('always')} → {node.prediction_text}  ({counts})"
