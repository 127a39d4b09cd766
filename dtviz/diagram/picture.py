"""A finished diagram: its layout, its SVG, its display in a notebook and its export."""

from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from dtviz.diagram import folding, layout, legend
from dtviz.diagram.diagram_model import DiagramModel, DiagramNode
from dtviz.diagram.stylesheet import STYLESHEET
from dtviz.i18n import gettext
from dtviz.rendering import svg
from dtviz.rendering.escaping import create_image_tag, escape_text
from dtviz.rendering.export import save_svg
lazy from dtviz.diagram.dot import Digraph, create_digraph

#: The margin around the tree. The bottom one also holds the tags of the lowest nodes.
MARGIN, BOTTOM_MARGIN = 12, 18
MIN_LEGEND_WIDTH, TAG_HEIGHT = 360, 20
#: A notebook shrinks a wide picture to this scale at most, and then scrolls it.
MIN_SCALE = 0.7


class Picture:
    """A tree diagram, as `draw` returns it. It displays itself in a notebook.

    Attributes
    ----------
    svg : str
        The SVG document.
    width, height : int
        The size in pixels.
    description : str
        The diagram as sentences, for screen readers.
    folded : frozenset of int
        The ids of the folded nodes.

    Examples
    --------
    >>> import dtviz
    >>> picture = dtviz.draw(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]))
    >>> picture.svg[:4], sorted(picture.boxes)
    ('<svg', [0, 1, 2])
    """

    def __init__(self, model: DiagramModel, has_legend: bool) -> None:
        self._model, self.folded = model, model.folded
        nodes = list(model.nodes.values())
        index_by_id = {node.id: index for index, node in enumerate(nodes)}
        parents = tuple(index_by_id[node.parent_id] for node in nodes)
        centers = layout.compute_centers(tuple(node.width for node in nodes), parents)
        tree_width = max(x + (node.width + 1) // 2 for x, node in zip(centers, nodes, strict=True))
        header = footer = legend.LegendBlock()
        if has_legend:
            header = legend.draw_header(model, max(tree_width, MIN_LEGEND_WIDTH))
            footer = legend.draw_footer(model, max(tree_width, MIN_LEGEND_WIDTH))
        self.width = max(tree_width, header.width, footer.width) + 2 * MARGIN
        left = (self.width - tree_width) // 2
        self._x = {node.id: left + x for node, x in zip(nodes, centers, strict=True)}
        self._arrange_levels(nodes, MARGIN + header.height)
        footer_y = self._bottoms[-1] + BOTTOM_MARGIN
        self.height = footer_y + footer.height
        self.description = legend.describe_diagram(model)

        elements = [
            f"<svg xmlns='http://www.w3.org/2000/svg' class='dtviz' width='{self.width}' "
            f"height='{self.height}' viewBox='0 0 {self.width} {self.height}' role='img' "
            f"aria-label='{escape_text(legend.format_headline(model))}'>",
            f"<desc>{escape_text(self.description)}</desc>",
            f"<style>{STYLESHEET}</style>",
            f"<rect class='background' width='{self.width}' height='{self.height}'/>",
            f"<g class='legend' transform='translate({MARGIN} {MARGIN})'>{header.svg}</g>",
            *["<g>", *self._draw_edges(), "</g>"],
            *["<g>", *map(self._draw_node, nodes), "</g>"],
            f"<g class='legend' transform='translate({MARGIN} {footer_y})'>{footer.svg}</g></svg>",
        ]
        self.svg = "\n".join(elements)

    def _arrange_levels(self, nodes: list[DiagramNode], top: int) -> None:
        """Give each level the height of its tallest box, below its edges' curves and captions."""
        level_count = nodes[-1].depth + 1
        heights, caption_heights, spans = ([0] * level_count for _ in range(3))
        for node in nodes:
            depth = node.depth
            heights[depth] = max(heights[depth], node.height + TAG_HEIGHT * len(node.tags[1:]))
            if node.edge:
                caption_heights[depth] = max(caption_heights[depth], node.edge.caption.height)
                spans[depth] = max(spans[depth], abs(self._x[node.id] - self._x[node.parent_id]))
        max_curve_height = 22 if self._model.is_small else 120
        tag_space = 10 if self._model.path else 0
        curves = [0, *(min(22 + span // 14, max_curve_height) + tag_space for span in spans[1:])]
        offsets = accumulate(map(sum, zip(curves, caption_heights, heights, strict=True)))
        self._bottoms = [top + offset for offset in offsets]
        self._tops = [y - height for y, height in zip(self._bottoms, heights, strict=True)]
        self._caption_heights = caption_heights

    def _draw_edges(self) -> list[str]:
        """Draw each node's edges so that they leave it side by side, as in a Sankey diagram."""
        elements, nodes = [], self._model.nodes
        for id, children in self._model.visible_children.items():
            widths = [edge.thickness for child in children if (edge := nodes[child].edge)]
            total = sum(widths)
            scale = min(1, (nodes[id].box.width - 20) / (total or 1))
            for child, end, width in zip(children, accumulate(widths), widths, strict=True):
                offset = (end - width / 2 - total / 2) * scale
                elements.append(self._draw_edge(nodes[id], nodes[child], self._x[id] + offset))
        return elements

    def _draw_edge(self, parent: DiagramNode, child: DiagramNode, start_x: float) -> str:
        """Draw an edge with its origin at the child's top, as its caption expects."""
        assert child.edge is not None
        x, y = self._x[child.id], self._tops[child.depth]
        dx, start_y = round(start_x - x, 1), self._tops[parent.depth] + parent.box.height - y
        curve_top = self._bottoms[parent.depth] - y
        curve_bottom = 6 - self._caption_heights[child.depth]
        middle = (curve_top + curve_bottom) // 2
        path = f"M{dx:g} {start_y}V{curve_top}C{dx:g} {middle} 0 {middle} 0 {curve_bottom}V0"
        line = svg.draw_path(path, child.edge.thickness, child.edge.color, "line")
        states = [state for state in child.states if state in ("ghost", "dim", "lit")]
        return _draw_group(["edge", *states], child.id, x, y, line + child.edge.caption.svg)

    def _draw_node(self, node: DiagramNode) -> str:
        box, markup = node.box, node.box.svg + node.marker
        if "marked" in node.states:
            markup += svg.draw_box(box.width + 8, -4, box.height + 8, "ring dashed", radius=10)
        for index, (text, css_class) in enumerate(node.tags):
            markup += svg.draw_pill(box.height - 1 + TAG_HEIGHT * index, text, css_class)
        x, y = self._x[node.id], self._tops[node.depth]
        return _draw_group(["node", *node.states], node.id, x, y, markup)

    @property
    def boxes(self) -> dict[int, tuple[int, int, int, int]]:
        """Each visible node's (left, top, width, height) in pixels, by id."""
        boxes = {}
        for id, node in self._model.nodes.items():
            width, height = node.box.width, node.box.height
            boxes[id] = self._x[id] - width // 2, self._tops[node.depth], width, height
        return boxes

    def toggled(self, id: int) -> frozenset[int]:
        """Return the folds with one node folded or, if it is folded, unfolded by one level.

        Parameters
        ----------
        id : int
            The id of an internal node.

        Returns
        -------
        frozenset of int
            A value for the `folded` argument of `draw`.

        Examples
        --------
        >>> import dtviz
        >>> model = dtviz.CARTClassifier().fit({"x": [1, 2, 3]}, list("aba"))
        >>> dtviz.draw(model, folded=[0]).toggled(0)
        frozenset({2})
        """
        if id not in self.folded:
            return self.folded | {id}
        tree, visible = self._model.full_tree, self._model.nodes
        hidden = (child for child in folding.get_child_ids(tree, id) if child not in visible)
        return self.folded.union(child for child in hidden if tree.is_split[child]) - {id}

    @cached_property
    def graphviz(self) -> Digraph:
        """The same nodes and edges as a `graphviz.Digraph`, without the charts."""
        return create_digraph(self._model)

    def save(self, path: str | Path) -> None:
        """Write the picture to a file.

        Parameters
        ----------
        path : str or Path
            Its extension selects the format: .svg, .png, .pdf or .dot.

        Examples
        --------
        >>> import dtviz, tempfile
        >>> picture = dtviz.draw(dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]))
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     picture.save(f"{directory}/tree.svg")
        """
        if Path(path).suffix.lower() == ".dot":
            Path(path).expanduser().write_bytes(self.graphviz.source.encode())
        else:
            save_svg(self.svg, path, extra_extensions=[".dot"])

    def __repr__(self) -> str:
        return f"<Picture. {legend.format_headline(self._model)[:-1]}>"

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        width, image = round(self.width * MIN_SCALE), create_image_tag(self.svg, self.description)
        html = f'<div style="overflow-x:auto"><div style="min-width:{width}px">{image}</div></div>'
        if legend.count_hidden_leaves(self._model):  # outside the SVG, so that no file has it
            hint = gettext("Pass folded=[] to draw every leaf.")
            html += f"<small>{escape_text(hint)}</small>"
        return {"text/html": html, "image/svg+xml": self.svg, "text/plain": repr(self)}


def _draw_group(css_classes: list[str], id: int, x: int, y: int, markup: str) -> str:
    attributes = f"class='{' '.join(css_classes)}' data-id='{id}' transform='translate({x} {y})'"
    return f"<g {attributes}>{markup}</g>"
