"""The label, limits and ticks of a matplotlib axis that shows one column."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from dtviz.data import Column
from dtviz.plots.canvas import FONT_SIZE, MAX_Y_LABEL_LENGTH, estimate_width, fit_label
from dtviz.plots.view import View
from dtviz.rendering.text import measure_text
from dtviz.rendering.ticks import compute_column_ticks

_MAX_TICK_COUNTS = {"category": 15, "date": 9, "duration": 5, "time": 5, "period": 5}
_ROTATED: Any = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}


def label_axes(ax: Axes, view: View) -> None:
    """Label an axis for each column of `view`. The y ticks come first: they narrow the x axis."""
    axes = list(zip((ax.xaxis, ax.yaxis), view.columns, view.limits, strict=False))
    for axis, column, limits in reversed(axes):
        _label_axis(axis, column, limits)


def _label_axis(axis: Axis, column: Column, limits: tuple[float, float]) -> None:
    ax, is_x = axis.axes, axis is axis.axes.xaxis
    width = estimate_width(ax)
    axis.set_label_text(fit_label(column.name, width if is_x else MAX_Y_LABEL_LENGTH, 2))
    (ax.set_xlim if is_x else ax.set_ylim)(*limits)
    if column.feature_type == "number":  # a locator follows the user's later changes of limits
        is_short = max(map(abs, limits)) < 9999.5
        axis.set_major_locator(MaxNLocator("auto" if is_short else 4, steps=[1, 2, 5, 10]))
        return
    ticks = compute_column_ticks(column, *limits, _MAX_TICK_COUNTS[column.feature_type])
    labels = [label for _, label in ticks]
    if column.is_categorical:
        labels = [fit_label(label, max(width / 3, 70)) for label in labels]
    slot_count = len(ticks) + (0 if column.is_categorical else 2)  # others stop short of the ends
    label_width = max((measure_text(label, FONT_SIZE + 2) for label in labels), default=0)
    is_crowded = is_x and label_width * slot_count > width
    axis.set_ticks([value for value, _ in ticks], labels, **(_ROTATED if is_crowded else {}))
