"""Helpers of the labs' tests."""

import ipywidgets
import numpy as np
import pandas as pd

from dtviz.widgets.controls import iter_controls
from tests.widgets.tools import extract_text


def get_buttons(lab):
    """Return the toolbar's buttons by label."""
    controls = iter_controls(lab.children[:1])
    return {item.description: item for item in controls if isinstance(item, ipywidgets.Button)}


def get_disabled_labels(lab):
    return {label for label, button in get_buttons(lab).items() if button.disabled}


def click_button(lab, label):
    get_buttons(lab)[label].click()


def get_view_text(lab):
    """Return the text of the lab's view, except that inside trees."""
    view = lab.view
    pages = [item.get("html", "") for item in view.main]
    return extract_text(" ".join([view.charts, view.stats, view.notes, *pages, view.panel]))


def make_mixed_table(row_count=60, is_regression=False, seed=0):
    """Return a table with text, dates, missing values, markup, Chinese and an identifier."""
    rng = np.random.default_rng(seed)
    size, width = rng.normal(size=(2, row_count)).round(2)
    category = rng.choice(["<b>x</b>", "R&D", "花瓣"], row_count)
    signal = size + width + (category == "R&D") + rng.normal(0, 0.5, row_count)
    days = pd.to_timedelta(signal.argsort().argsort() // 9, "D")
    table = pd.DataFrame(
        {
            "name": [f"person {index}" for index in range(row_count)],
            "<size>": np.where(rng.random(row_count) < 0.1, np.nan, size),
            7: width,
            "category": pd.Series(category).mask(rng.random(row_count) < 0.1),
            "day": pd.Timestamp("2024-01-01") + days,
            "target": signal
            if is_regression
            else np.where(signal > 0.3, "<i>up</i>", "down & out"),
        }
    )
    table.loc[3, "target"] = None
    return table.set_axis(np.arange(row_count) // 2)  # with duplicate row labels
