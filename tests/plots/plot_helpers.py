"""Extraction of text, line data and pixels from a plot."""

import io
from xml.etree import ElementTree

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg


def get_texts(plot):
    root = ElementTree.parse(io.StringIO(plot.svg))
    return ["".join(item.itertext()) for item in root.iter("{http://www.w3.org/2000/svg}text")]


def get_full_text(plot):
    return " ".join(" ".join(get_texts(plot)).split())


def get_line_data(plot, label):
    (actual,) = [item for item in plot.lines if item.get_label() == label]
    return actual.get_xydata().T


def get_pixel(plot, x, y):
    """Return the RGB color at data coordinates `x` and `y`."""
    canvas = FigureCanvasAgg(plot.figure)
    canvas.draw()
    xs, ys = plot.transData.transform((x, y)).astype(int)
    return np.asarray(canvas.buffer_rgba())[-ys, xs, :3].tolist()


def get_colors_near(plot, x, y, radius=14):
    """Return the hex colors that fill at least four pixels within `radius` of a position."""
    canvas = FigureCanvasAgg(plot.figure)
    canvas.draw()
    column, row = plot.transData.transform((x, y)).astype(int)
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3]
    patch = pixels[row - radius : row + radius, column - radius : column + radius]
    actual, counts = np.unique(patch.reshape(-1, 3), axis=0, return_counts=True)
    return {"#" + color.tobytes().hex() for color in actual[counts >= 4]}
