"""The axes of a small SVG chart, which stretches to its container while its text keeps its size.

Positions are percentages of the plotting area, and the labels are in a margin around it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from dtviz.data import Column
from dtviz.i18n import gettext
from dtviz.rendering import colors
from dtviz.rendering.escaping import create_image_tag, escape_text
from dtviz.rendering.scales import create_linear_scale
from dtviz.rendering.svg import FONT_SIZE, fit_text
from dtviz.rendering.text import FONT, measure_text
from dtviz.rendering.ticks import Tick, compute_column_ticks

# The fallback colors apply in a static image, which has no stylesheet.
TEXT, MUTED, ACCENT, ALERT, BACKGROUND = (
    f"var(--dtv-{name},{colors.LIGHT_THEME[name]})"
    for name in ("text", "muted", "accent", "alert", "background")
)
GRID = "var(--dtv-grid,#dde1e7)"
# An image inherits the page's color scheme, but none of its CSS.
_DARK_STYLE = (
    "@media screen and (prefers-color-scheme:dark){{:root{{--dtv-text:{text};--dtv-muted:{muted};"
    "--dtv-accent:{accent};--dtv-alert:{alert};--dtv-background:{background};--dtv-grid:{border}}}}}"
).format(**colors.DARK_THEME)
#: The width of the plotting area in a static image.
STATIC_WIDTH = 340
_MAX_TICK_COUNTS = {"number": 5, "category": 7, "date": 3, "duration": 5, "time": 5, "period": 4}
_MAX_CATEGORY_WIDTH = 76


@dataclass(frozen=True)
class Axis:
    """A range of values, with its ticks and title."""

    low: float
    high: float
    ticks: Sequence[Tick] = ()
    title: str = ""
    #: Whether values outside the range are drawn at its ends.
    is_clipped: bool = False

    @classmethod
    def from_range(
        cls, low: float, high: float, column: Column | None = None, title: str = ""
    ) -> Axis:
        """Create an axis with round ticks, labeled as values of `column` or else as numbers."""
        column = column or Column(title)
        ticks = compute_column_ticks(column, low, high, _MAX_TICK_COUNTS[column.feature_type])
        if column.is_categorical:
            ticks = [(code, fit_text(label, _MAX_CATEGORY_WIDTH, 1)[0]) for code, label in ticks]
        return cls(low, high, ticks, title)

    def to_x_percent(self, values: Any) -> Any:
        """Convert a number or an array to percentages from the left."""
        values = np.clip(values, self.low, self.high) if self.is_clipped else values
        return _round_percent(create_linear_scale(self.low, self.high, 0, 100)(values))

    def to_y_percent(self, values: Any) -> Any:
        """Convert a number or an array to percentages from the top."""
        return _round_percent(100 - self.to_x_percent(values))


def draw_text(text: str, x: Any, y: Any, dx: float = 0, dy: float = 4, style: str = "") -> str:
    """Draw `text` at percentages `x` and `y`, offset by `dx` and `dy` pixels."""
    position = f'x="{x}%" y="{y}%" dx="{dx:g}" dy="{dy:g}"'
    return f'<text {position} style="{style}">{escape_text(text)}</text>'


def draw_line(x1: Any, y1: Any, x2: Any, y2: Any, style: str) -> str:
    return f'<line x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%" style="{style}"/>'


def stretch_shapes(shapes: str) -> str:
    """Wrap polygons and paths, so that their coordinates are read as percentages."""
    return (
        f'<svg viewBox="0 0 100 100" preserveAspectRatio="none" overflow="visible">{shapes}</svg>'
    )


def format_points(xs: Any, ys: Any) -> str:
    """Format two arrays as the `points` attribute of a polygon or a polyline."""
    return " ".join(f"{x:g},{y:g}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True))


def draw_chart(
    content: str, x: Axis, y: Axis, height: int, left: int = 0, right: int = 12
) -> Markup:
    """Draw axes around `content`. If the margin `left` is 0, it is fitted to the y ticks."""
    tick_widths = (measure_text(label, FONT_SIZE) for _, label in y.ticks)
    left = left or 10 + round(max(tick_widths, default=0))
    top, bottom = 22 if y.title else 8, 6 + 14 * bool(x.ticks) + 16 * bool(x.title)
    parts = [draw_text(y.title, 0, 0, -left, -9, f"fill:{TEXT}")]
    for value, label in y.ticks:
        position = y.to_y_percent(value)
        parts.append(draw_line(0, position, 100, position, f"stroke:{GRID}"))
        parts.append(draw_text(label, 0, position, -6, style="text-anchor:end"))
    for value, label in x.ticks:
        position = x.to_x_percent(value)
        overflow = measure_text(label, FONT_SIZE) / 2 - right - STATIC_WIDTH * (1 - position / 100)
        dx = -max(round(overflow), 0)
        parts.append(draw_text(label, position, 100, dx, 15, "text-anchor:middle"))
    parts.append(draw_text(x.title, 50, 100, 0, bottom - 5, f"text-anchor:middle;fill:{TEXT}"))
    style = (
        f"margin:{top}px {right}px {bottom}px {left}px;width:calc(100% - {left + right}px);"
        f"overflow:visible;font:{FONT_SIZE}px {FONT};fill:{MUTED}"
    )
    description = x.title or y.title
    if x.title and y.title:
        description = gettext("{y} against {x}").format(x=x.title, y=y.title)
    return Markup(
        f'<svg class="dtv-chart" height="{height}" style="{style}" role="img" '
        f'aria-label="{escape_text(description)}">{"".join(parts)}{content}</svg>'
    )


def to_static_image(svg: str) -> str:
    """Convert a chart, or any other SVG, to an `img` element for an untrusted notebook."""
    sizes = r'height="(\d+)" style="margin:(\d+)px (\d+)px (\d+)px (\d+)px;width:[^;]*;'
    if match := re.match(f'<svg class="dtv-chart" {sizes}', svg):
        height, top, right, bottom, left = map(int, match.groups())
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + STATIC_WIDTH + right}" '
            f'height="{top + height + bottom}" style="background:{BACKGROUND}">'
            f"<style>{_DARK_STYLE}</style>"
            f'<svg x="{left}" y="{top}" width="{STATIC_WIDTH}" height="{height}" style="'
            f"{svg[match.end() :]}</svg>"
        )
    return create_image_tag(svg, gettext("A chart"))


def _round_percent(percent: Any) -> Any:
    """Round a number or an array to two decimal places, which keeps the SVG small."""
    return (percent * 100 + 0.5) // 1 / 100
