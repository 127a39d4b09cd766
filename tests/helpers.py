"""Shared test helpers: datasets to fit, and trees as plain values that can be compared."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import dtviz

COLUMN_TYPES = ("continuous", "rounded", "few", "text")
CLASSIFIERS = (dtviz.ID3Classifier, dtviz.C45Classifier, dtviz.CARTClassifier)


def load_xy(name):
    """Return X and y of a built-in dataset."""
    frame = dtviz.datasets.load(name)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def to_nested_tuple(node):
    """Return a leaf's prediction, (feature, branches) or (feature, threshold, left, right)."""
    if node.is_leaf:
        return node.prediction
    branches = {key: to_nested_tuple(child) for key, child in node.children.items()}
    if node.threshold is None:
        return node.feature, branches
    return node.feature, node.threshold, *branches.values()


def list_structure(tree):
    """Return each node's depth with its split or prediction, in preorder."""
    return [(node.depth, node.split or round_prediction(node.prediction)) for node in tree]


def round_prediction(prediction):
    return np.float32(round(prediction, 12)) if isinstance(prediction, float) else prediction


def make_random_xy(seed, row_count, column_types, class_count=2, missing_rate=0.0):
    """Return random columns and a noisy target. With `class_count=0` the target is numeric."""
    generator = np.random.default_rng(seed)
    X, signal = pd.DataFrame(), generator.normal(size=row_count)
    for index, column_type in enumerate(column_types):
        x = generator.normal(size=row_count)
        signal += generator.normal() * x
        if column_type == "few":
            x = x.round()
        elif column_type == "rounded":
            x = x.round(1)
        elif column_type == "text":
            letters = generator.permutation(list("abcdef"))
            x = letters[x.round().astype(int) % generator.integers(2, 7)]
        X[f"{column_type}{index}"] = pd.Series(x).mask(generator.random(row_count) < missing_rate)
    if not class_count:
        return X, pd.Series((signal * 64).round() / 64)
    return X, pd.Series(signal.argsort().argsort() * class_count // row_count)


def generate_xy(
    row_range=(1, 40), column_types=COLUMN_TYPES, class_counts=(2, 3, 5), missing_rates=(0, 0, 0.2)
):
    """Return a Hypothesis strategy for the results of `make_random_xy`."""
    return st.builds(
        make_random_xy,
        st.integers(0, 2**31),
        st.integers(*row_range),
        st.lists(st.sampled_from(column_types), min_size=1, max_size=4),
        st.sampled_from(class_counts),
        st.sampled_from(missing_rates),
    )


classifiers = st.sampled_from(CLASSIFIERS)


def split_in_half(xy):
    """Return training and validation rows that both know every category and class."""
    X, y = xy
    y = y if y.dtype == float else y.astype("category")
    X = X.astype({name: "category" for name in X if name.startswith("text")})
    return (X[::2], y[::2]), (X[1::2], y[1::2])
