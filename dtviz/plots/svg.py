"""A matplotlib figure as compact, deterministic SVG that follows the notebook's theme."""

import io
import re
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from dtviz.rendering.colors import DARK_THEME, LIGHT_THEME
from dtviz.rendering.escaping import escape_text
from dtviz.rendering.text import FONT

_RC_PARAMS: Any = {"svg.fonttype": "none", "svg.hashsalt": "dtviz"}
_NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])
_DARK_COLORS = {
    LIGHT_THEME[name]: DARK_THEME[name]
    for name in ("background", "neutral", "text", "muted", "accent", "alert")
}
_DARK_RULES = f"svg:root{{fill:{DARK_THEME['text']}}}" + "".join(
    f"svg:root [style*='{attribute}:{light}']{{{attribute}:{dark}!important}}"
    for light, dark in {**_DARK_COLORS, "#000000": DARK_THEME["text"]}.items()
    for attribute in ("fill", "stroke")
)
_STYLE = f"<style>@media screen and (prefers-color-scheme:dark){{{_DARK_RULES}}}</style>"


def render_svg(figure: Figure, description: str) -> str:
    """Render `figure` with a `description` for screen readers. Text stays text."""
    for ax in figure.axes:  # the layout depends slightly on the initial positions
        if spec := ax.get_subplotspec():
            ax.set_subplotspec(spec)
    file = io.StringIO()
    with matplotlib.rc_context(_RC_PARAMS):
        figure.savefig(file, format="svg", metadata=_NO_METADATA)
    svg = file.getvalue()
    svg = re.sub(r"<[^>]+>", lambda tag: _minify_tag(tag[0]), svg[svg.index("<svg") :])
    svg = re.sub(r">\s*\n\s*<", "><", svg)
    svg = re.sub(r"<use [^>]*( style='[^']*')/>(?:<use [^>]*\1/>)+", _group_markers, svg)
    svg = _renumber_ids(svg)
    head = f' font-family="{FONT}" role="img"><desc>{escape_text(description)}</desc>{_STYLE}'
    return svg.replace(">", head, 1)


def _minify_tag(tag: str) -> str:
    """Remove redundant attributes, and the digits in which machines could differ."""
    tag = re.sub(r"""font-family: 'DejaVu Sans'[^;"]*;? ?| (?<=<g )id="[^"]*\"""", "", tag)
    tag = re.sub(r"([:;]) ", r"\1", re.sub(r"\s+", " ", tag))
    tag = tag.replace("'", "&apos;").replace('"', "'")
    return tag if tag.startswith("<image") else re.sub(r"(\.\d\d)\d+", r"\1", tag)


def _group_markers(markers: re.Match[str]) -> str:
    """Move the style of consecutive markers to an enclosing group."""
    return f"<g{markers[1]}>{markers[0].replace(markers[1], '')}</g>"


def _renumber_ids(svg: str) -> str:
    """Number the ids, which matplotlib derives from a hash of unrounded positions."""
    ids = {old: f"i{index}" for index, old in enumerate(re.findall(r"<[^>]* id='(\w+)'", svg))}
    references = r"(?:(?<= id=')|(?<=href='#)|(?<=url\(#))\w+(?=[^<>]*>)"
    return re.sub(references, lambda match: ids.get(match[0], match[0]), svg)
