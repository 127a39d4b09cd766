"""Rows without a class, which J48 leaves out of learning as Weka does."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from dtviz.data.dataset import Dataset
from dtviz.data.inputs import to_series


def separate_unlabeled(y: Any, create_dataset: Callable[[pd.Series], Dataset]) -> Dataset:
    """Call `create_dataset(labels)`, and move rows without a label to `unlabeled_values`."""
    labels = to_series(y, "y")
    is_missing = labels.isna().to_numpy()
    if is_missing.all() or not is_missing.any():
        return create_dataset(labels)
    dataset = create_dataset(labels.ffill().bfill())  # placeholders, removed below
    labeled = dataset.select_rows((~is_missing).nonzero()[0])
    return replace(labeled, unlabeled_values=dataset.values[:, is_missing])
