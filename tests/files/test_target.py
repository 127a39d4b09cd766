"""`target=` gives a table that is ready to learn from."""

import pandas as pd
import polars as pl
import pytest

import dtviz
from dtviz import read_table
from dtviz.data.identifiers import is_identifier
from dtviz.files import Sheet

ROWS = range(240)
PASSENGERS = pd.DataFrame(
    {
        "PassengerId": [row + 1 for row in ROWS],
        "survived": [None if row == 7 else "ny"[row % 2] for row in ROWS],
        "person": [f"Person {row % 164}" for row in ROWS],
        "ticket": [f"B/{row}" if row % 5 == 0 else str(1000 + row % 190) for row in ROWS],
        "cabin": [f"C{row % 180}" if row % 4 == 0 else None for row in ROWS],
        "country": [f"Country {row % 41}" for row in ROWS],
        "doors": [["2", "3", "4", "5more"][row % 4] for row in ROWS],
        "income": [20_000 + 137 * row for row in ROWS],
    }
)


def test_target_drops_identifiers_and_says_so():
    data = PASSENGERS.to_csv(index=False).encode()
    assert read_table(data).shape == PASSENGERS.shape
    expected = "(?s)'PassengerId'.*'person'.*'ticket'.*'cabin'.*1 row with no 'survived'"
    with pytest.warns(UserWarning, match=expected):
        table = read_table(data, target="survived")
    assert (list(table), len(table)) == (["country", "doors", "income", "survived"], 239)
    assert table["doors"].cat.categories.tolist() == ["2", "3", "4", "5more"]


@pytest.mark.parametrize("table", [PASSENGERS, pl.from_pandas(PASSENGERS)])
def test_sheet_of_any_frame_drops_the_same_identifiers(table):
    expected = ["country", "doors", "income", "survived"]
    assert list(Sheet.of(table).for_learning("survived")) == expected


def test_chinese_table_with_row_numbers_has_the_books_root():
    data = dtviz.datasets.load("watermelon2", "zh").to_csv(index_label="编号").encode("gbk")
    with pytest.warns(UserWarning, match="编号"):
        table = read_table(data, target="好瓜")
    assert dtviz.ID3Classifier().fit(table.iloc[:, :-1], table["好瓜"]).tree_.root.feature == "纹理"


def test_unnamed_index_is_no_feature():
    with pytest.warns(UserWarning, match="'column 1'"):
        assert list(read_table(b",x,y\n41,1,a\n7,1,b\n300,2,a", target="y")) == ["x", "y"]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("day", [f"D{number}" for number in range(14)], True),
        ("Sample code number", [1000 + 7 * min(number, 90) for number in range(100)], True),
        ("customerid", range(100), True),
        ("Surname", [f"S{number % 150}" for number in range(1500)], True),
        ("instant", range(1, 31), True),
        ("sample", [12, 250, 31, 77], False),
        ("store_id", [number % 45 for number in range(900)], False),
        ("paid", range(0, 900, 9), False),
        ("smoking_yes_cancer_no", [100, 688, 747, 172], False),
        ("x", range(1, 41), False),
        ("id", [0.5, 1.5, 2.5], False),
        ("size", pd.Categorical(list("abcdefghij"), ordered=True), False),
    ],
)
def test_identifier_rule(name, values, expected):
    assert is_identifier(name, pd.Series(values)) is expected


def test_soybean_keeps_every_feature_and_class(reference):
    sheet = Sheet.read(reference / "soybean.csv")
    assert sheet.for_learning().shape == (683, 36)
    assert sheet.learning_notes() == ()


def test_text_column_changed_to_category_is_accepted_by_fit():
    frame = pd.DataFrame({"x": ["1", "2", "?", "4", "5", "6"], "y": list("aabbbb")})
    table = Sheet.of(frame).change("x", "category").table()
    assert dtviz.CARTClassifier().fit(table[["x"]], table["y"]).score(table[["x"]], table["y"]) == 1
