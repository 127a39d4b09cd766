"""The threshold lab's rows along one feature, each with its label where there is space."""

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data import Dataset
from dtviz.rendering.formatting import format_value
from dtviz.rendering.text import measure_text
from dtviz.widgets import Axis, charts
from dtviz.widgets.axes import BACKGROUND, STATIC_WIDTH, TEXT, draw_text

PLOT_HEIGHT = 130
MAX_LABELED_ROWS = 40
_FONT_SIZE = 11
_LABEL_OFFSET = 6  # pixels from the center of a dot
_LABEL_STYLE = (
    f"fill:{TEXT};font-size:{_FONT_SIZE}px;stroke:{BACKGROUND};stroke-width:3;paint-order:stroke"
)
_LANE_OFFSETS = (0, 0.3, -0.3)  # as fractions of a class's band, in order of preference


def draw_labeled_points(dataset: Dataset, x_axis: Axis, y_axis: Axis) -> str:
    """Draw a dataset of two columns, the second of which is a copy of its target."""
    rows = charts.sample_rows(dataset)
    rows = rows[~np.isnan(dataset.values[0, rows])]
    if len(rows) > MAX_LABELED_ROWS:
        xs, ys = charts.locate_rows(dataset, (0, 1), rows)
        return charts.draw_points(dataset, rows, x_axis.to_x_percent(xs), y_axis.to_y_percent(ys))
    rows = rows[dataset.values[0, rows].argsort(kind="stable")]
    xs, ys = x_axis.to_x_percent(dataset.values[0, rows]), dataset.values[1, rows]
    texts = [format_value(label) for label in dataset.index[rows]]
    widths = np.array([_LABEL_OFFSET + measure_text(text, _FONT_SIZE) for text in texts])
    x_pixels = xs * STATIC_WIDTH / 100  # the narrowest that the chart is drawn
    if dataset.schema.target.classes:
        ys = ys + _assign_lanes(x_pixels, widths, dataset.y[rows])
    ys = y_axis.to_y_percent(ys)

    # A label is to the right of its dot. It is omitted if it would cover another dot or label.
    gaps = x_pixels - x_pixels[:, None]
    is_same_line = abs(ys - ys[:, None]) * PLOT_HEIGHT / 100 < _FONT_SIZE - 1
    is_blocked = np.triu(is_same_line & (gaps < widths[:, None] + 3), k=1).any(axis=1)
    is_blocked |= x_pixels + widths > STATIC_WIDTH + 2 * _FONT_SIZE
    labels = "".join(
        draw_text(texts[i], xs[i], ys[i], _LABEL_OFFSET, style=_LABEL_STYLE)
        for i in np.flatnonzero(~is_blocked)
    )
    return f'{charts.draw_points(dataset, rows, xs, ys)}<g class="dtv-row-labels">{labels}</g>'


def _assign_lanes(x_pixels: FloatArray, widths: FloatArray, class_codes: IntArray) -> FloatArray:
    """Return vertical offsets that put each sorted point in the first free lane of its class."""
    lane_ends = np.full((class_codes.max() + 1, len(_LANE_OFFSETS)), -np.inf)
    offsets = np.zeros(len(x_pixels))
    for i, code in enumerate(class_codes):
        lane = np.maximum(lane_ends[code], x_pixels[i] - _LABEL_OFFSET).argmin()
        lane_ends[code, lane], offsets[i] = x_pixels[i] + widths[i], _LANE_OFFSETS[lane]
    return offsets
