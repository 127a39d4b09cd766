"""Class counts are never read as labels. Ent = 0.940 for 9 and 5 is from the notes."""

import pandas as pd
import pytest
from pytest import approx

from dtviz import explain
from tests.explain.helpers import find_line, fit_column

LABELS = pd.Series(["yes"] * 9 + ["no"] * 5, name="play")
EXPECTED_BY_FUNCTION = {
    explain.entropy: 0.940286,
    explain.gini: 45 / 98,
    explain.error_rate: 5 / 14,
}


@pytest.mark.parametrize("function", EXPECTED_BY_FUNCTION)
@pytest.mark.parametrize(
    "counts",
    [[9, 5], {"yes": 9, "no": 5}, LABELS.value_counts(), LABELS.value_counts(normalize=True)],
)
def test_counts_argument_gives_impurity(function, counts):
    assert function(counts=counts).value == approx(EXPECTED_BY_FUNCTION[function], abs=1e-6)


@pytest.mark.parametrize("function", EXPECTED_BY_FUNCTION)
@pytest.mark.parametrize("y", [LABELS.value_counts(), LABELS.groupby(LABELS).size(), [0.64, 0.36]])
def test_counts_passed_as_labels_raise_error(function, y):
    with pytest.raises(ValueError, match="counts="):
        function(y)


def test_counts_keep_class_names():
    solution = explain.entropy(counts=LABELS.value_counts())
    assert solution.text == explain.entropy({"yes": 9, "no": 5}).text
    assert solution.numbers["shares"] == approx({"yes": 9 / 14, "no": 5 / 14})
    assert find_line(explain.entropy(counts=[9, 5]), "class") == "class 1 2 all, |D|"


@pytest.mark.parametrize("y", [LABELS, {"a": 1}, fit_column([1, 2], [0, 1])])
def test_labels_together_with_counts_raise_error(y):
    with pytest.raises(ValueError, match="either the labels y or counts="):
        explain.entropy(y, counts=[9, 5])
