"""SVG elements with coordinates in pixels. A stylesheet gives their CSS classes a look."""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil

from dtviz.rendering.escaping import escape_text
from dtviz.rendering.text import measure_text, wrap_text

FONT_SIZE, TITLE_FONT_SIZE, LINE_HEIGHT = 12, 14, 15
#: The opacity of a pruned node, or of a node outside the decision path.
FADED_OPACITY = 0.18


@lru_cache(maxsize=4096)
def draw_text(x: float, y: float, text: str, css_class: str = "") -> str:
    """Draw one line of text on the baseline `y`."""
    x_attribute = f" x='{round(x)}'" if x else ""
    return f"<text{x_attribute} y='{round(y)}'{_format_class(css_class)}>{escape_text(text)}</text>"


def draw_path(commands: str, thickness: float, color: str = "", css_class: str = "") -> str:
    """Draw a stroked path. Without `color`, its `css_class` must give it one."""
    stroke = f" stroke='{color}'" if color else ""
    return f"<path d='{commands}' stroke-width='{thickness:g}'{stroke}{_format_class(css_class)}/>"


def draw_dots(points: Iterable[tuple[float, float]], size: float, color: str) -> str:
    return draw_path("".join(f"M{round(x)} {round(y)}h.1" for x, y in points), size, color, "dots")


@lru_cache(maxsize=1024)
def draw_box(
    width: float, top: float, height: float, css_class: str, attributes: str = "", radius: int = 7
) -> str:
    """Draw a rounded rectangle that is centered on x = 0."""
    bounds = f"x='{-width / 2:g}' y='{top:g}' width='{width:g}' height='{height:g}' rx='{radius}'"
    return f"<rect {bounds}{_format_class(css_class)}{attributes}/>"


def measure_pill(text: str) -> int:
    return ceil(measure_text(text, FONT_SIZE, bold=True)) + 14


def draw_pill(top: float, text: str, css_class: str) -> str:
    """Draw a short bold text in a rectangle with round ends."""
    box = draw_box(measure_pill(text), top, 18, "pill", radius=9)
    return f"<g class='{css_class}'>{box}{draw_text(0, top + 13, text, 'bold')}</g>"


def fit_text(
    text: str, max_width: float, max_lines: int, size: int = FONT_SIZE, bold: bool = False
) -> list[str]:
    """Wrap `text`, and truncate it with … after `max_lines`. Whitespace alone is quoted."""
    lines = wrap_text(text if text.strip() else f'"{text}"', max_width, size, bold)
    if len(lines) <= max_lines:
        return lines
    return [*lines[: max_lines - 1], lines[max_lines - 1][:-1] + "…"]


def measure_lines(lines: Iterable[str], size: int = FONT_SIZE, bold: bool = False) -> int:
    """Return the width of the widest line."""
    return ceil(max([0, *[measure_text(line, size, bold) for line in lines]]))


def _format_class(css_class: str) -> str:
    return f" class='{css_class}'" if css_class else ""
