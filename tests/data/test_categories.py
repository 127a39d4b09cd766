"""Numbers that failed to parse are rejected, and real categorical columns are not."""

import numpy as np
import pandas as pd
import pytest

import dtviz


def fit_id3(values):
    return dtviz.ID3Classifier().fit({"x": values}, np.arange(len(values)) % 2)


@pytest.mark.parametrize("stray", ["?", " ?", "", "NA", "n/a", "-", "1O", "twelve"])
@pytest.mark.parametrize("convert", [str, int])
def test_fit_rejects_stray_text_among_numbers(stray, convert):
    values = [*map(convert, [1, 2, 4, 5, 6]), stray]
    with pytest.raises(ValueError, match="holds numbers and also") as error:
        fit_id3(values)
    assert repr(stray) in str(error.value)
    assert len(fit_id3(pd.Categorical(values)).tree_.root.children) == 6


def test_fit_rejects_frequent_missing_marker():
    with pytest.raises(ValueError, match=r"holds numbers and also '\?'"):
        fit_id3(["1.5", "2.5", "?", "?", "?", "?"])


def test_fit_rejects_decimals_stored_as_text():
    with pytest.raises(ValueError, match=r"numbers as text, such as '0\.0'"):
        fit_id3([str(i / 4) for i in range(20)])


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(["2", "3", "4", "5more"] * 10, id="car doors"),
        pytest.param(["2", "4", "more"] * 10, id="car persons"),
        pytest.param([*"123456789" * 5, "10+"], id="rare open-ended level"),
        pytest.param(["<1", *"123456789" * 5, ">9"], id="two open-ended levels"),
        pytest.param([f"{i * 37:05}" for i in range(50)], id="zip codes"),
        pytest.param([*map(str, range(90)), "A/5 21", "PC 17", "LINE", "C.A. 3"], id="tickets"),
        pytest.param([*"23456789", "10", *"JQKA"], id="playing cards"),
        pytest.param(["y", "n", "?"] * 3, id="votes"),
    ],
)
def test_fit_accepts_categorical_column_with_digits(values):
    assert set(fit_id3(values).tree_.root.children) == set(values)


def test_fit_accepts_every_reference_csv_as_pandas_reads_it(reference):
    paths = sorted(reference.glob("*.csv"))
    assert len(paths) > 10
    for path in paths:
        frame = pd.read_csv(path)
        X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
        model = dtviz.CARTRegressor() if path.stem == "cpu" else dtviz.CARTClassifier()
        assert model.fit(X, y).score(X, y) > 0.85, path.name
