"""The static view of a widget: HTML that needs no kernel, no script and no trusted notebook."""

import re
from collections.abc import Mapping

from dtviz.diagram import Picture
from dtviz.i18n import gettext
from dtviz.rendering.escaping import create_image_tag, escape_text
from dtviz.widgets.axes import to_static_image
from dtviz.widgets.view_state import TreePane, ViewState

# A chart may contain nested <svg> elements, one level deep.
_SVG_PATTERN = re.compile(r"<svg(?:<svg.*?</svg>|.)*?</svg>", re.DOTALL)
# Form controls do nothing without a kernel. Group 1 is the selected option of a <select>.
_CONTROL_PATTERN = re.compile(
    r'<label class="dtv-upload">.*?</label>|<input[^>]*>'
    r'|<select.*?selected="True"[^>]*>([^<]*).*?</select>'
)
# In a reopened notebook, the preceding output (the live view) would say "model not found".
_HIDE_DISCONNECTED_VIEW = (
    "<style>.jp-OutputArea-child:has(+ * .dtv-static) > .jupyter-widgets:not(:has(.dtv))"
    " { display: none }</style>"
)
_ITEM_STYLE = "display:inline-block;vertical-align:top;margin-right:12px"
# Without the last two, a column named "from $5 to $9" would be typeset as a formula.
_CSS_CLASSES = "dtv-static mathjax_ignore tex2jax_ignore"


def render_static_view(state: ViewState, pictures: Mapping[int, Picture], error: str) -> str:
    """Return `state` as HTML. `pictures` has the picture of each tree pane, by index."""
    items = (
        _render_tree(item, pictures[index]) if isinstance(item, TreePane) else _render_page(item)
        for index, item in enumerate(state.main)
    )
    body = "".join(f'<div style="{_ITEM_STYLE}">{item}</div>' for item in items)
    lines = [state.format_stats(), *state.notes, error, gettext("Run this cell to try it.")]
    caption = "".join(f"<p>{escape_text(line)}</p>" for line in lines if line)
    return f'<div class="{_CSS_CLASSES}">{_HIDE_DISCONNECTED_VIEW}{body}{caption}</div>'


def _render_tree(pane: TreePane, picture: Picture) -> str:
    title = f"<b>{escape_text(pane.title)}</b><br>" if pane.title else ""
    return f"{title}{create_image_tag(picture.svg, picture.description)}"


def _render_page(html: str) -> str:
    html = _CONTROL_PATTERN.sub(r"\1", str(html))
    return _SVG_PATTERN.sub(lambda match: to_static_image(match[0]), html)
