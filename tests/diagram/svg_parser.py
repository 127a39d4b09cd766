"""Parse a diagram from its SVG alone, so that tests check what a viewer displays."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


@dataclass
class ParsedGroup:
    """A node or an edge."""

    element: ElementTree.Element

    @property
    def states(self):
        return set(self.element.get("class").split()[1:])

    @property
    def position(self):
        return tuple(map(int, re.findall(r"-?\d+", self.element.get("transform"))))

    @property
    def texts(self):
        """Every text except the node's id."""
        texts = self.element.iter(f"{SVG}text")
        return [text.text for text in texts if "id" not in text.get("class", "").split()]

    @property
    def id_text(self):
        texts = self.element.iter(f"{SVG}text")
        return "".join(text.text for text in texts if "id" in text.get("class", "").split())

    @property
    def items(self):
        """The texts, split into items such as `gain 0.381`."""
        return [item for text in self.texts for item in text.split(" · ")]

    @property
    def title(self):
        return "".join(text.text for text in self.find_all("text", "title"))

    @property
    def label(self):
        """An edge's label, without the highlighted row's share."""
        return "".join(text.text for text in self.find_all("text", "bold")).split(" · ")[0]

    @property
    def counts(self):
        """A leaf's class counts, by name."""
        pairs = zip(self.find_all("text", "start"), self.find_all("text", "end"), strict=True)
        return {name.text.removesuffix(":"): amount.text for name, amount in pairs}

    @property
    def thickness(self):
        return float(self.find_all("path", "line")[0].get("stroke-width"))

    @property
    def tint(self):
        (tint,) = self.find_all("rect", "tint")
        return tint.get("fill"), float(tint.get("fill-opacity"))

    @property
    def bars(self):
        """A histogram's segments, as (color, x, height)."""
        return [
            (path.get("stroke"), float(x), int(height))
            for path in self.find_all("path", None)
            for x, height in re.findall(r"M(\S+) \d+v-(\d+)", path.get("d"))
        ]

    @property
    def threshold_x(self):
        return float(self.find_all("path", "rule dashed")[0].get("d")[1:].split()[0])

    def find_all(self, tag, css_class):
        return [child for child in self.element.iter(SVG + tag) if child.get("class") == css_class]


class ParsedDiagram:
    """`nodes` and `edges` are keyed by id. An edge has the id of its child."""

    def __init__(self, picture):
        self.root = ElementTree.fromstring(getattr(picture, "svg", picture))
        self.texts = [text.text for text in self.root.iter(f"{SVG}text")]
        self.nodes, self.edges = (
            {
                int(group.get("data-id")): ParsedGroup(group)
                for group in self.root.iter(f"{SVG}g")
                if group.get("class", "").startswith(css_class) and group.get("data-id")
            }
            for css_class in ("node", "edge")
        )

    def find_ids(self, state):
        return {id for id, node in self.nodes.items() if state in node.states}

    @property
    def labels(self):
        return [edge.label for edge in self.edges.values()]

    @property
    def highlighted_leaf_id(self):
        (id,) = self.find_ids("lit") & self.find_ids("leaf")
        return id
