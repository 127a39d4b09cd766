"""polars, pyarrow and Arrow-backed pandas give the trees that NumPy-backed pandas gives."""

import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dtviz

Y = list("aabba")
FRAME_CONVERTERS = {
    "pyarrow Table": lambda table: table,
    "pyarrow RecordBatch": lambda table: table.to_batches()[0],
    "polars DataFrame": pl.from_arrow,
    "polars LazyFrame": lambda table: pl.from_arrow(table).lazy(),
    "dict of polars Series": lambda table: pl.from_arrow(table).to_dict(),
    "Arrow-backed pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "dict of Arrow-backed Series": lambda table: dict(table.to_pandas(types_mapper=pd.ArrowDtype)),
}
COLUMN_CONVERTERS = {
    "pyarrow Array": pa.array,
    "pyarrow ChunkedArray": lambda values: pa.chunked_array([values[:2], values[2:]]),
    "polars Series": pl.Series,
    "polars DataFrame": lambda values: pl.DataFrame({"y": values}),
    "Arrow-backed pandas": lambda values: pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(values))
    ),
}
SHANGHAI = ZoneInfo("Asia/Shanghai")
#: A low value, a high value, and the condition that separates them.
COLUMN_CASES = {
    "integer": (1, 2, "x ≤ 1.5"),
    "float": (0.25, 0.75, "x ≤ 0.5"),
    "decimal": (Decimal("1.10"), Decimal("1.30"), "x ≤ 1.2"),
    "boolean": (False, True, "x = False"),
    "text": ("high", "low", "x = high"),
    "date": (dt.date(2024, 1, 1), dt.date(2024, 1, 3), "x ≤ 2024-01-02"),
    "datetime": (
        dt.datetime(2024, 1, 1, 8),
        dt.datetime(2024, 1, 1, 10),
        "x ≤ 2024-01-01 09:00:00",
    ),
    "time zone": (
        dt.datetime(2024, 1, 1, 8, tzinfo=SHANGHAI),
        dt.datetime(2024, 1, 1, 10, tzinfo=SHANGHAI),
        "x ≤ 2024-01-01 09:00:00+08:00",
    ),
    "time": (dt.time(8), dt.time(9), "x ≤ 08:30"),
    "duration": (dt.timedelta(1), dt.timedelta(3), "x ≤ 2 days 00:00:00"),
}


@pytest.mark.parametrize("case", COLUMN_CASES)
@pytest.mark.parametrize("library", FRAME_CONVERTERS)
def test_every_dtype_fits_and_predicts(library, case):
    low, high, condition = COLUMN_CASES[case]
    convert = FRAME_CONVERTERS[library]
    for last_value, expected in ((None, [0.6]), (low, [1])):
        values = [low, low, high, high, last_value]
        table = pa.table({"constant": [0] * 5, "x": values, "empty": [None] * 5})
        model = dtviz.CARTClassifier().fit(convert(table), Y)
        assert str(model.tree_.root.split) == condition
        assert model.feature_names_in_.tolist() == ["constant", "x", "empty"]
        for X in (convert(table.select([2, 1, 0])), table.to_pandas()):
            assert model.predict(X).tolist() == Y
            assert model.predict_proba(X)[4:, 0] == pytest.approx(expected)
        assert model.tree_.schema.encode_row(convert(table.slice(2, 1)))[0][1] == high


SIZES = pa.DictionaryArray.from_arrays([0, 1, 2, None], ["S", "M", "L"], ordered=True)
ENUM_SIZES = pl.Series(["S", "M", "L", None], dtype=pl.Enum(["S", "M", "L"]))


@pytest.mark.parametrize(
    "X",
    [
        pa.table({"size": SIZES}),
        pa.record_batch({"size": SIZES}),
        {"size": SIZES},
        pa.table({"size": SIZES}).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame({"size": ENUM_SIZES}),
        {"size": ENUM_SIZES},
    ],
)
def test_category_order_is_kept(X):
    model = dtviz.CARTClassifier().fit(X, list("aaba"))
    assert str(model.tree_.root.split) == "size ≤ M"
    assert model.predict({"size": ["S", "M", "L"]}).tolist() == list("aab")


def test_polars_categorical_is_unordered():
    X = pl.DataFrame({"x": pl.Series(["1", "?", "3", None], dtype=pl.Categorical)})
    assert str(dtviz.CARTClassifier().fit(X, list("abaa")).tree_.root.split) == "x ∈ {1, 3}"


@pytest.mark.parametrize("library", FRAME_CONVERTERS)
def test_large_integers_beside_missing_value_are_not_merged_silently(library):
    X = FRAME_CONVERTERS[library](pa.table({"x": [2**60, 2**60 + 1, None]}))
    with pytest.raises(ValueError, match="cannot tell apart"):
        dtviz.CARTClassifier().fit(X, list("abb"))


def test_polars_nanoseconds_are_not_merged_silently():
    x = pl.Series([1_700_000_000_000_000_000, 1_700_000_000_000_000_001]).cast(pl.Datetime("ns"))
    with pytest.raises(ValueError, match="cannot tell apart"):
        dtviz.CARTClassifier().fit(pl.DataFrame({"x": x}), ["a", "b"])


@pytest.mark.parametrize("case", ["integer", "boolean", "text", "date", "decimal"])
@pytest.mark.parametrize("library", COLUMN_CONVERTERS)
def test_labels_and_weights_of_any_library(library, case):
    convert, (low, high, _) = COLUMN_CONVERTERS[library], COLUMN_CASES[case]
    X, labels, weights = {"x": [1, 2, 3, 4]}, [low, low, high, high], convert([1, 2, 3, 4])
    model = dtviz.CARTClassifier().fit(X, convert(labels), weights)
    assert model.tree_.root.counts == {low: 3, high: 7}
    assert model.predict(X).tolist() == labels
    assert model.score(X, convert([low, high, high, high]), weights) == 0.8
    assert dtviz.entropy(convert(labels)) == dtviz.gain(convert(labels), convert(labels)) == 1


@pytest.mark.parametrize("number_type", [int, float, Decimal])
@pytest.mark.parametrize("library", COLUMN_CONVERTERS)
def test_regression_targets_and_weights_of_any_library(library, number_type):
    convert = COLUMN_CONVERTERS[library]
    numbers = convert([*map(number_type, [1, 2, 3, 4])])
    model = dtviz.CARTRegressor().fit({"x": [0] * 4}, numbers, numbers)
    assert model.tree_.root.prediction == pytest.approx(30 / 10)
    with pytest.raises(ValueError, match=r"missing \(NaN\) in 1 row"):
        model.fit({"x": [0] * 4}, convert([*map(number_type, [1, 2, 3]), None]))


@pytest.mark.parametrize("library", FRAME_CONVERTERS)
def test_pruning_accepts_any_library(library):
    frame = dtviz.datasets.load("penguins")[::4].reset_index(drop=True)
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1].astype(str)
    X = X.astype(dict.fromkeys(X.select_dtypes("category"), "str"))
    converted, labels = FRAME_CONVERTERS[library](pa.table(X)), pl.Series(y.tolist())
    expected, actual = (
        dtviz.choose_alpha(dtviz.CARTClassifier(), *xy, cv=2, scoring="balanced_accuracy")
        for xy in ((X, y), (converted, labels))
    )
    pd.testing.assert_frame_equal(actual.scores, expected.scores)
    path = dtviz.depth_path(actual.model, converted, labels)
    np.testing.assert_allclose(path.valid_score, path.train_score)
