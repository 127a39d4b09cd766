"""The rules' only calls to the learner's internals.

`dtviz.explain` gives the same numbers, but it also formats a worked solution, which is too slow
to repeat for every generated case.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from dtviz.criteria import CRITERIA, GINI
from dtviz.data import Dataset
from dtviz.metrics import create_column_split
from dtviz.model import NodeSamples, TreeParams
from dtviz.training import evaluate_subsets, scan_thresholds

from .columns import Column


def score_thresholds(x: Column, y: Column, criterion: str = "entropy") -> dict[float, float]:
    """Return the impurity decrease of each midpoint of `x`, in ascending order of midpoint."""
    samples = NodeSamples.create_root(
        Dataset.from_data({"x": x}, y, is_regression=criterion == "squared_error")
    )
    scan = scan_thresholds(samples, 0, TreeParams(CRITERIA[criterion], "binary"))
    return dict(zip(scan.thresholds, scan.gain, strict=True))


def score_subsets(x: Column, y: Column) -> dict[tuple[Any, ...], float]:
    """Return the Gini index of each binary split of `x`, keyed by its two groups of values."""
    scores = evaluate_subsets(NodeSamples.create_root(Dataset.from_data({"x": x}, y)), 0, GINI)
    return {tuple(score.split.keys): score.impurity_after for score in scores}


def distribute_weights(x: Column, weights: Column) -> dict[str, list[float]]:
    """Return each row's weight in each branch of a multiway split on `x`."""
    samples, split = create_column_split(x, [0] * len(x))
    branches = replace(samples, fractions=np.array(weights, float)).apply_split(split)
    return {
        value: list(np.bincount(branch.rows, branch.fractions, len(x)))
        for value, branch in zip(split.keys, branches, strict=True)
    }
