"""A diagram in Graphviz's DOT language, for restyling."""

from collections.abc import Iterable
from typing import Any

import graphviz

from dtviz.diagram.diagram_model import DiagramModel, DiagramNode
from dtviz.model import Node
from dtviz.rendering import colors
from dtviz.rendering.escaping import replace_unprintable


class Digraph(graphviz.Digraph):
    """Displays its source in a notebook, because rendering it would need the `dot` program."""

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, str]:
        return {"text/plain": self.source}


def create_digraph(model: DiagramModel) -> Digraph:
    graph = Digraph(
        "tree",
        graph_attr={"ordering": "out"},
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": "Helvetica"},
        edge_attr={"arrowhead": "none", "fontname": "Helvetica"},
    )
    for node in model.iter_preorder():
        graph.node(str(node.id), _escape_label(node.box.lines), **_get_attributes(node, model))
        if edge := node.edge:
            color = colors.ACCENT if "lit" in node.states else edge.color
            attributes = {"color": color, "penwidth": f"{edge.thickness / 2:g}"}
            attributes |= {"style": "dashed"} if "ghost" in node.states else {}
            graph.edge(str(node.parent_id), str(node.id), _escape_label([edge.text]), **attributes)
    return graph


def _get_attributes(node: DiagramNode, model: DiagramModel) -> dict[str, str]:
    if "ghost" in node.states:
        return {"style": "rounded,dashed", "color": colors.LINE, "fontcolor": colors.MUTED}
    tree_node = Node(model.full_tree, node.id)
    opacity = colors.FILL_OPACITY * model.data.compute_margin(tree_node)
    tint = colors.mix_colors(colors.NEUTRAL, model.data.get_color(tree_node), opacity)
    outline = {"color": colors.ACCENT, "penwidth": "3"} if "lit" in node.states else {}
    return {"fillcolor": tint if "leaf" in node.states else colors.BACKGROUND, **outline}


def _escape_label(lines: Iterable[str]) -> str:
    """Escape backslashes, entities and <…>, which Graphviz interprets even in a plain label."""
    escaped = (graphviz.escape(replace_unprintable(line)).replace("&", "&amp;") for line in lines)
    return graphviz.nohtml("\\n".join(escaped))
