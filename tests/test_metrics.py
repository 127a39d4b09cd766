"""The metrics take labels or `counts=`, and never confuse the two."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy as scipy_entropy
from sklearn.metrics import mutual_info_score

import dtviz

TEXT_LABELS = pd.Series(["yes"] * 9 + ["no"] * 5, name="play")
TARGETS = {
    "text": TEXT_LABELS,
    "categorical": TEXT_LABELS.astype(pd.CategoricalDtype(["no", "yes", "unused"])),
    "boolean": TEXT_LABELS == "yes",
    "integer": pd.Series([0] * 9 + [1] * 5, name="survived"),
    "unnamed": pd.Series([0] * 9 + [1] * 5),
    "balanced": pd.Series([0, 1, 2] * 50, name="species"),
}
COUNTERS = {
    "value_counts": lambda y: y.value_counts(),
    "sorted by class": lambda y: y.value_counts().sort_index(),
    "normalized": lambda y: y.value_counts(normalize=True),
    "dict": lambda y: y.value_counts().to_dict(),
    "list of proportions": lambda y: y.value_counts(normalize=True).tolist(),
    "frame group sizes": lambda y: y.to_frame("y").groupby("y").size(),
    "series group sizes": lambda y: y.rename("y").groupby(y.rename("y")).size(),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("counter", COUNTERS)
def test_counts_are_rejected_as_labels_and_accepted_as_counts(counter, target):
    y = TARGETS[target]
    counts = COUNTERS[counter](y)
    expected = [np.log2(3), 2 / 3, 2 / 3] if target == "balanced" else [0.940286, 90 / 196, 5 / 14]
    for metric, value in zip((dtviz.entropy, dtviz.gini, dtviz.error_rate), expected, strict=True):
        with pytest.raises(ValueError, match=r"one class for each row.*counts="):
            metric(counts)
        assert [metric(counts=counts), metric(y)] == pytest.approx([value, value])


@pytest.mark.parametrize("classes", [[0, 1], ["no", "yes"], [False, True]])
def test_crosstab_and_group_counts_are_rejected_as_labels(classes):
    frame = pd.DataFrame({"x": "u", "y": np.repeat(classes, [18, 10])})
    for counts in (pd.crosstab(frame.x, frame.y).loc["u"], frame.groupby("y").x.count()):
        with pytest.raises(ValueError, match="counts="):
            dtviz.entropy(counts)
        assert dtviz.entropy(counts=counts.to_dict().values()) == pytest.approx(0.940286)


def test_polars_counts_are_rejected_as_labels():
    with pytest.raises(ValueError, match="counts="):
        dtviz.entropy(pl.Series(TEXT_LABELS.tolist()).value_counts()["count"])


@given(
    st.lists(st.integers(0, 2000) | st.integers(0, 3), min_size=1, max_size=8),
    st.sampled_from([int, float, "Int64", "category"]),
    st.sampled_from([None, "id", "animal"]),
    st.booleans(),
)
def test_named_labels_are_accepted_with_any_index(labels, dtype, index_name, has_text_index):
    if has_text_index:  # large distinct numbers by named group would be counts
        labels = [label % 10 for label in labels]
    index = pd.Index(range(3, 3 + len(labels)), name=index_name)
    y = pd.Series(labels, index.astype(str) if has_text_index else index, dtype, name="type")
    expected = scipy_entropy(np.unique_counts(labels).counts, base=2)
    assert dtviz.entropy(y) == dtviz.entropy(labels) == pytest.approx(expected)


@pytest.mark.parametrize(
    "y",
    [
        pd.Series([1, 2, 2, 1], [7, 3, 9, 4], name="count"),
        pd.Series([2, 2, 1, 1], name="count"),
        pd.Series([1, 0], [7, 3], name="count"),
        pd.Series([1, 2], pd.Index([3, 7], name="id")),
        pd.Series([5, 3, 3, 5], pd.Index(list("abcd"), name="name")),
        pd.Index([3, 7], name="id").to_series(),
        pd.Series([0.5, 1.5], dtype="category"),
    ],
)
def test_labels_that_resemble_counts_are_accepted(y):
    assert dtviz.entropy(y) == 1


@pytest.mark.parametrize("counts", [[], [0, 0], [3, -1], [1, np.nan], [1, np.inf], ["9", "5"]])
def test_invalid_counts_raise_value_error(counts):
    with pytest.raises(ValueError, match="counts must be finite numbers"):
        dtviz.entropy(counts=counts)


@pytest.mark.parametrize("arguments", [{}, {"y": ["a"], "counts": [1]}])
def test_exactly_one_of_labels_and_counts_is_required(arguments):
    with pytest.raises(ValueError, match="either the labels y or counts="):
        dtviz.gini(**arguments)


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abc")), min_size=1, max_size=20))
def test_gain_equals_mutual_information(rows):
    x, y = zip(*rows, strict=True)
    assert dtviz.gain(x, y) == pytest.approx(mutual_info_score(x, y) / np.log(2), abs=1e-12)
