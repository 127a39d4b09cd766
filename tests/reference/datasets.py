"""The reference directory has a CSV for each dataset, and a JSON with its types and trees."""

import json

import pandas as pd

NOMINAL = ["contact-lenses", "weather.nominal", "watermelon_2"]
COMPLETE = [
    *NOMINAL,
    *["credit-g", "glass", "ionosphere", "iris", "weather.numeric"],
    *["watermelon_3", "watermelon_3a"],
]
WITH_MISSING_VALUES = ["breast-cancer", "labor", "soybean", "vote", "watermelon_2a"]


def load_reference(directory, name):
    """Return X, y and the recorded runs. Categories are declared in the JSON's order."""
    runs = json.loads((directory / f"{name}.json").read_text())
    frame = pd.read_csv(directory / f"{name}.csv", dtype=str, keep_default_na=False, na_values=[""])
    for column in [*runs["attributes"], runs["target"]]:
        values = frame[column["name"]]
        dtype = pd.CategoricalDtype(column["values"]) if "values" in column else float
        frame[column["name"]] = values.astype(dtype)
    assert frame.isna().sum().sum() == runs["missing_cells"]
    return frame.iloc[:, :-1], frame.iloc[:, -1], runs
