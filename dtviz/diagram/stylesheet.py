"""The CSS of tree diagrams, for the light and the dark theme."""

from dtviz.rendering.colors import DARK_THEME, LIGHT_THEME
from dtviz.rendering.svg import FADED_OPACITY, FONT_SIZE, TITLE_FONT_SIZE
from dtviz.rendering.text import FONT

_BASE_RULES = {
    "text": f"font-family:{FONT};font-size:{FONT_SIZE}px;text-anchor:middle",
    ".title": f"font-size:{TITLE_FONT_SIZE}px;font-weight:bold",
    ".bold": "font-weight:bold",
    ".start": "text-anchor:start",
    ".end": "text-anchor:end",
    "path": "fill:none",
    ".dots": "stroke-linecap:round",
    ".line": "opacity:.65",
    ".lit .line": "opacity:1",
    ".band": "opacity:.2",
    ".dashed,.ghost .box": "stroke-dasharray:4 3",
    ".dim path,.dim .tint,.ghost path,.ghost .tint": f"opacity:{FADED_OPACITY}",
}
_COLOR_RULES = {
    ".background": "fill:{background}",
    ".box,.pill": "fill:{node};stroke:{border}",
    ".leaf .box": "fill:{neutral}",
    "text": "fill:{text}",
    ".muted": "fill:{muted}",
    ".axis": "stroke:{border}",
    ".rule": "stroke:{text}",
    ".break": "stroke:{alert}",
    ".alert": "fill:{alert}",
    ".dim .box,.ghost .box": "fill:{background}",
    ".dim text,.ghost text": "fill:{faint};font-weight:normal",
    ".lit .line,.marker": "stroke:{accent}",
    ".lit .box,.selected .box": "stroke:{accent};stroke-width:3",
    ".ring": "fill:none;stroke:{alert};stroke-width:2",
    ".tag .pill": "fill:{alert};stroke:none",
    ".row .pill": "fill:{accent}",
    ".tag text": "fill:{background}",
}


def _format_rules(rules: dict[str, str], theme: dict[str, str]) -> str:
    return "".join(
        f".dtviz {selectors.replace(',', ',.dtviz ')}{{{rule.format(**theme)}}}"
        for selectors, rule in rules.items()
    )


# An SVG in an <img> gets the theme from the media query, and an inline one from JupyterLab's
# attribute. Both set the same variables. File converters read only the first, literal colors.
_DARK_VARIABLES = ";".join(f"--{name}:{color}" for name, color in DARK_THEME.items())
_VARIABLE_THEME = {name: f"var(--{name},{color})" for name, color in LIGHT_THEME.items()}
STYLESHEET = (
    _format_rules(_BASE_RULES, {})
    + _format_rules(_COLOR_RULES, LIGHT_THEME)
    + "@media screen{"
    + _format_rules(_COLOR_RULES, _VARIABLE_THEME)
    + f"[data-jp-theme-light=false] .dtviz{{{_DARK_VARIABLES}}}"
    + f"@media (prefers-color-scheme:dark){{.dtviz:root{{{_DARK_VARIABLES}}}}}}}"
)
