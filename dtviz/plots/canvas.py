"""Axes that display themselves in a notebook, and the style, legend and notes of all plots."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from numbers import Integral
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import rcsetup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from dtviz.i18n import gettext, ngettext
from dtviz.plots.fonts import set_installed_fonts, use_portable_fonts
from dtviz.plots.svg import render_svg
from dtviz.rendering import colors
from dtviz.rendering.escaping import create_image_tag, replace_unprintable
from dtviz.rendering.export import save_svg
from dtviz.rendering.formatting import format_value
from dtviz.rendering.svg import fit_text
from dtviz.rendering.text import measure_text

type LegendEntry = tuple[Artist, str]

# Lengths are in points.
FONT_SIZE = 10
MAX_Y_LABEL_LENGTH = 170
_MIN_AXES_HEIGHT = 200  # with the ticks and the x label
_MAX_LEGEND_ENTRIES = 20
_MAX_PANELS = 24
_STYLE: Any = {
    "font.size": FONT_SIZE,
    **{f"figure.constrained_layout.{side}_pad": 0.08 for side in "wh"},
    "axes.titlesize": FONT_SIZE + 1,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": colors.LINE,
    "axes.axisbelow": True,
    "axes.prop_cycle": rcsetup.cycler(color=[colors.PALETTE[i] for i in (1, 0, 2, 3, 4, 5)]),
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-7, 13),  # a "1e6" in the corner is easily missed
    **dict.fromkeys(["text.color", "axes.labelcolor"], colors.TEXT),
    **dict.fromkeys(["xtick.labelcolor", "ytick.labelcolor"], colors.MUTED),
    **dict.fromkeys(["xtick.color", "ytick.color"], colors.LINE),
}


class Plot(Axes):
    """matplotlib axes that display their whole figure as the last value of a cell."""

    @property
    def svg(self) -> str:
        """The figure as SVG. The same plot gives the same text."""
        figure = self.get_figure(root=True)
        assert figure is not None
        with use_portable_fonts(figure), matplotlib.style.context(_STYLE, after_reset=True):
            return render_svg(figure, self._description)

    def save(self, path: str | Path) -> None:
        """Write the whole figure to a file.

        Parameters
        ----------
        path : str or Path
            Its extension selects the format: .svg, .png or .pdf.

        Returns
        -------
        None

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     panels().save(f"{directory}/plot.svg")
        """
        save_svg(self.svg, path)

    def set_title(self, label: str, *args: Any, **options: Any) -> Any:
        with matplotlib.style.context(_STYLE, after_reset=True):
            return super().set_title(label, *args, **{"pad": _measure_title_pad(self), **options})

    @property
    def _description(self) -> str:
        descriptions = [_describe_axes(ax) for ax in self.figure.axes if isinstance(ax, Plot)]
        return "; ".join(filter(None, descriptions)).replace(r"\$", "$")

    def __repr__(self) -> str:
        return f"<Plot: {self._description}>"

    def _repr_html_(self) -> str:
        alt = gettext("Plot. {description}").format(description=self._description)
        return create_image_tag(self.svg, alt)


def _describe_axes(ax: Axes) -> str:
    x, y = ax.get_xlabel(), ax.get_ylabel()
    labels = gettext("{y} against {x}").format(x=x, y=y) if x and y else x or y
    return ": ".join(filter(None, [ax.get_title("left") or ax.get_title(), labels]))


def panels(n: int = 1, columns: int | None = None) -> Any:
    """Create empty axes, to pass as `ax=` or to draw on with matplotlib.

    Parameters
    ----------
    n : int, default 1
        The number of axes in the figure, up to 24.
    columns : int, optional
        The number of axes in each row. The default is 3, or 2 if `n` is 4.

    Returns
    -------
    Axes or list of Axes
        A list if `n` is above 1. Any of them displays the whole figure.

    Examples
    --------
    >>> left, right = panels(2)
    >>> left.figure is right.figure
    True
    """
    for name, value in (("n", n), ("columns", 1 if columns is None else columns)):
        if not (isinstance(value, Integral) and 1 <= value <= _MAX_PANELS):
            message = gettext("{name} must be an integer from 1 to {maximum}, not {value!r}.")
            raise ValueError(message.format(name=name, maximum=_MAX_PANELS, value=value))
    columns = min(n, columns or (2 if n == 4 else 3))
    rows = math.ceil(n / columns)
    width, height = {1: (6.2, 4.1), 2: (8.6, 3.8)}.get(columns, (9.0, 3.4))
    with matplotlib.style.context(_STYLE, after_reset=True):
        figure = Figure((width, height * rows), layout="constrained")
        axes = [figure.add_subplot(rows, columns, i + 1, axes_class=Plot) for i in range(n)]
    return axes[0] if n == 1 else axes


@contextmanager
def open_axes(ax: Axes | None, title: str | None) -> Iterator[Axes]:
    """Yield `ax`, or new axes, with the style in effect. On exit, set the title and the fonts."""
    if not isinstance(ax, Axes | None):
        raise TypeError(
            gettext("ax must be one matplotlib Axes, as in left, right = plots.panels(2).")
        )
    axes = panels() if ax is None else ax
    with matplotlib.style.context(_STYLE, after_reset=True):
        yield axes
        if title is not None:
            label = fit_label(title, estimate_width(axes), 4, FONT_SIZE + 2)
            axes.set_title(label, pad=_measure_title_pad(axes))
        elif existing_title := axes.get_title("left") or axes.get_title():
            axes.set_title("", loc="center")
            axes.set_title(existing_title, pad=_measure_title_pad(axes))
    if isinstance(axes, Plot):
        _ensure_min_height(axes)
    for sibling in axes.get_shared_x_axes().get_siblings(axes):
        set_installed_fonts(sibling, keep_bold=isinstance(axes, Plot))


def fit_label(value: object, max_width: float, max_lines: int = 1, size: int = FONT_SIZE) -> str:
    """Format, wrap, truncate and escape a label, so that matplotlib displays it as typed."""
    lines = fit_text(format_value(value), max_width, max_lines, size + 1)  # DejaVu Sans is wider
    return "\n".join(replace_unprintable(line).replace("$", r"\$") for line in lines)


def estimate_width(ax: Axes) -> float:
    """Estimate the width of the axes after layout, in points."""
    width = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi * 72
    labels = ax.get_yticklabels() if isinstance(ax.yaxis.get_major_locator(), FixedLocator) else []
    label_width = max((measure_text(text.get_text(), FONT_SIZE + 1) for text in labels), default=0)
    return max(width - max(label_width - 25, 0), width / 2)


def add_legend(ax: Axes, entries: list[LegendEntry]) -> None:
    """Add a legend above the axes, where it hides no data."""
    visible, omitted_count = entries[:_MAX_LEGEND_ENTRIES], len(entries) - _MAX_LEGEND_ENTRIES
    if omitted_count > 0:
        message = ngettext(
            "The legend leaves out {count:,} more class.",
            "The legend leaves out {count:,} more classes.",
            omitted_count,
        )
        add_note(ax, message.format(count=omitted_count))
    max_width = estimate_width(ax)
    labels = [fit_label(label, max_width - 2 * FONT_SIZE, 2) for _, label in visible]
    widths = [1.1 * measure_text(label, FONT_SIZE) + 2.8 * FONT_SIZE for label in labels]
    ax.legend(
        [handle for handle, _ in visible],
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=len(labels) if sum(widths) <= max_width else max(int(max_width // max(widths)), 1),
        frameon=False,
        borderaxespad=0.1,
        borderpad=0.2,
        columnspacing=1.0,
        handlelength=1.4,
        handletextpad=0.4,
        labelspacing=0.3,
    ).set_gid("dtviz-legend")


def add_note(ax: Axes, sentence: str) -> None:
    """Add a sentence under the axes, below any earlier notes."""
    text = fit_label(sentence, estimate_width(ax), 6, FONT_SIZE - 1)
    if note := next((note for note in ax.texts if note.get_gid() == "note"), None):
        note.set_text(f"{note.get_text()}\n{text}")
        return
    ax.annotate(
        text,
        (0, 0),
        (0, -5),
        xycoords=(ax.transAxes, ax.xaxis.label),
        textcoords="offset points",
        va="top",
        color=colors.MUTED,
        fontsize=FONT_SIZE - 1,
        gid="note",
    )


def add_grid(ax: Axes) -> None:
    ax.grid(axis="y", color=colors.LINE, alpha=0.25, linewidth=0.6)


def _ensure_min_height(ax: Plot) -> None:
    """Make the figure taller if the title, legend and notes leave too little for the axes."""
    figure, spec = ax.get_figure(root=True), ax.get_subplotspec()
    assert figure is not None and spec is not None
    notes = [note.get_text() for note in ax.texts if note.get_gid() == "note"]
    line_count = sum(len(text.splitlines()) for text in (ax.get_title("left"), *notes))
    is_rotated = any(label.get_rotation() for label in ax.xaxis.get_majorticklabels())
    height = _MIN_AXES_HEIGHT + _measure_title_pad(ax) + 12 * line_count + 50 * is_rotated
    figure.set_figheight(max(figure.get_figheight(), spec.get_geometry()[0] * height / 72))


def _measure_title_pad(ax: Axes) -> float:
    """Return the distance from axes to title, which includes the legend of `add_legend`."""
    legend = ax.get_legend()
    if legend is None or legend.get_gid() != "dtviz-legend":
        return 8
    set_installed_fonts(legend)
    with use_portable_fonts(legend) if isinstance(ax, Plot) else nullcontext():
        return 8 + round(legend.get_window_extent().height / ax.figure.dpi * 72)
