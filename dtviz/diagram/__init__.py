"""Tree diagrams as SVG, with a chart of the rows in each internal node."""

from dtviz.diagram.drawing import draw
from dtviz.diagram.picture import Picture
from dtviz.rendering.colors import set_colors

__all__ = ["Picture", "draw", "set_colors"]
