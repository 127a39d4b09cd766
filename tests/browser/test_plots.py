"""A stored plot in real JupyterLab: untrusted, and in both themes."""

import io

import nbformat
import numpy as np
import pytest
from matplotlib.image import imread

import dtviz
from tests.helpers import load_xy


def test_stored_plot_is_displayed_in_both_themes(open_notebook, tmp_path):
    plot = dtviz.plots.regions(dtviz.CARTClassifier().fit(*load_xy("iris")))
    output = nbformat.v4.new_output("display_data", {"text/html": plot._repr_html_()})
    cells = [nbformat.v4.new_code_cell("plot", outputs=[output])]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "a.ipynb")

    notebook = open_notebook(tmp_path / "a.ipynb")
    for theme, background, text in [("light", 1, 0.13), ("dark", 0.07, 0.97)]:
        notebook.set_theme(theme)
        screenshot = notebook.locate_output(0).locator("img").screenshot()
        margin = imread(io.BytesIO(screenshot))[5:-5, 2:28, :3].mean(axis=2)  # holds the y label
        assert np.median(margin) == pytest.approx(background, abs=0.02)
        assert abs(margin - text).min() < 0.1
