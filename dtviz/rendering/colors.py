"""The colors of classes, regression targets and the two themes, shared by all output."""

import colorsys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

lazy from matplotlib.colors import is_color_like, to_hex

from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_value
from dtviz.rendering.ordering import argsort_values

TEXT, MUTED, LINE, BACKGROUND = "#1b222c", "#525c6b", "#8d97a5", "#ffffff"
NEUTRAL = "#f3f4f6"  # of no class
ACCENT = "#6a3fd1"  # of the user's selection
ALERT = "#c2255c"  # of what needs attention

#: From the palettes that Okabe and Ito, and Paul Tol, made for color-blind readers.
PALETTE = (
    *("#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#f0e442", "#882255", "#999999", "#5544aa"),
)
#: For regression targets, from low to high.
GRADIENT = ("#f2cf5b", "#7cc47f", "#2a9d9f", "#2f6cb3", "#5b47a8")
#: The opacity of the class color in a pure leaf or region.
FILL_OPACITY = 0.34

LIGHT_THEME = {
    **{"background": BACKGROUND, "node": BACKGROUND, "neutral": NEUTRAL, "border": "#b4bcc8"},
    **{"text": TEXT, "muted": MUTED, "faint": "#626b78", "accent": ACCENT, "alert": ALERT},
}
DARK_THEME = {
    **{"background": "#111111", "node": "#20242b", "neutral": "#20242b", "border": "#566070"},
    **{"text": "#f5f7fa", "muted": "#b9c1cd", "faint": "#8d97a5"},
    **{"accent": "#b79cff", "alert": "#ff8fb3"},
}

_user_colors: dict[str, str] = {}


def set_colors(colors: Mapping[Any, Any] | None = None) -> None:
    """Set the colors of classes, for all later pictures and plots.

    Parameters
    ----------
    colors : dict, optional
        From class label to any matplotlib color, such as "teal" or "#0072b2". Each call replaces
        the previous one, so `set_colors()` restores the defaults.

    Returns
    -------
    None

    Examples
    --------
    >>> set_colors({"yes": "teal"})
    >>> get_class_colors(["yes", "no"])
    ['#008080', '#e69f00']
    >>> set_colors()
    """
    colors = {} if colors is None else colors
    if not isinstance(colors, Mapping):
        raise TypeError(
            gettext("colors must be a dict from class to color, such as dict(yes='teal').")
        )
    for label, color in colors.items():
        if not is_color_like(color):
            message = gettext(
                "{color!r}, for class {label!r}, is not a color. "
                "Use a name such as 'teal' or a code such as '#0072b2'."
            )
            raise ValueError(message.format(color=color, label=label))
    _user_colors.clear()
    _user_colors.update({format_value(label): to_hex(color) for label, color in colors.items()})


def get_class_colors(classes: Iterable[Any]) -> list[str]:
    """Return each class's color. Defaults follow the sorted labels, not the order of `classes`.

    >>> get_class_colors(["yes", "no"]), get_class_colors(["no", "yes"])
    (['#0072b2', '#e69f00'], ['#e69f00', '#0072b2'])
    """
    labels = list(classes)
    colors = [_user_colors.get(format_value(label), "") for label in labels]
    reserved = set(colors)
    defaults = [_get_default_color(index) for index in range(2 * len(labels))]
    substitutes = (color for color in defaults[len(labels) :] if color not in reserved)
    for default, index in zip(defaults, argsort_values(labels), strict=False):
        colors[index] = colors[index] or (next(substitutes) if default in reserved else default)
    return colors


def _get_default_color(index: int) -> str:
    if index < len(PALETTE):
        return PALETTE[index]
    hue = index * 0.618034 % 1  # steps of the golden ratio keep each hue far from the previous ones
    rgb = colorsys.hls_to_rgb(hue, (0.42, 0.56, 0.7)[index % 3], 0.45 + index * 0.137 % 0.4)
    return _format_hex(255 * channel for channel in rgb)


def compute_margin(probabilities: Iterable[float]) -> float:
    """Return the largest probability minus the second: 0 at a tie, and 1 if pure."""
    second, first = sorted([0, *probabilities])[-2:]
    return float(first - second)


def get_gradient_color(fraction: float) -> str:
    """Return the color of a target, from 0 for the lowest to 1 for the highest."""
    position = min(max(fraction, 0), 1) * (len(GRADIENT) - 1)
    index = min(int(position), len(GRADIENT) - 2)
    return mix_colors(GRADIENT[index], GRADIENT[index + 1], position - index)


@lru_cache(maxsize=1024)
def mix_colors(start: str, end: str, fraction: float) -> str:
    """Interpolate linearly between two hex colors.

    >>> mix_colors("#000000", "#ff8000", 0.5)
    '#804000'
    """
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return _format_hex(a + (b - a) * fraction for a, b in channels)


def _format_hex(channels: Iterable[float]) -> str:
    return "#" + bytes(map(round, channels)).hex()
