"""No ambiguity is resolved silently, and each column's kind can be inspected and changed."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import read_table
from dtviz.files import Sheet


def create_csv(cells, separator=",", name="x"):
    rows = [f'"{cell}"{separator}{"ab"[i % 2]}' for i, cell in enumerate(cells)]
    return "\n".join([f"{name}{separator}y", *rows]).encode()


def read_values(data, **options):
    return [None if pd.isna(cell) else cell for cell in read_table(data, **options)["x"]]


JAN_2, FEB_1, MAR_3 = map(pd.Timestamp, ["2024-01-02", "2024-02-01", "2024-03-03"])
AMBIGUITIES = [
    (
        ["1", "two", "3"],
        r"'two' \(row 3\)",
        {"number": [1, None, 3], "category": ["1", "two", "3"]},
    ),
    (["1", "None", "3"], "'None'", {"number": [1, None, 3]}),
    (["1", "inf", "3"], "'inf'", {"number": [1, None, 3]}),
    (["1.5", "2,5", "3.5"], "'2,5'", {"number": [1.5, None, 3.5]}),
    (["mm", "2", "3"], "If that row holds units", {"number": [None, 2, 3]}),
    (["-", "-", "-", "4", "5"], "'-'", {"number": [None, None, None, 4, 5]}),
    (["1.5 kg", "2 kg"], "'kg' beside", {"number": [1.5, 2]}),
    (["1.5 kg", "2 kg", "900 g"], "'900 g'", {"number": [1.5, 2, None]}),
    (["1,234", "15"], "two ways", {"number": [1234, 15], "number, decimal comma": [1.234, 15]}),
    (
        ["03/03/2024", "01/02/2024"],
        r"'01/02/2024' \(row 3\).*2024-01-02.*2024-02-01",
        {"date, day first": [MAR_3, FEB_1], "date, month first": [MAR_3, JAN_2]},
    ),
    (["2024-01-02", "soon", "2024-02-01"], "'soon'", {"date": [JAN_2, None, FEB_1]}),
    (["2024-01-02", "2024-13-01", "2024-02-01"], "'2024-13-01'", {"date": [JAN_2, None, FEB_1]}),
    (
        ["Yes", "yes", "no", "yes"],
        r"'Yes' \(row 2\), 'yes' \(row 3\)",
        {
            "category, any case": ["yes", "yes", "no", "yes"],
            "category": ["Yes", "yes", "no", "yes"],
        },
    ),
    (["no.", "ｎｏ", "no", "no"], "look like one", {"category, any case": ["no"] * 4}),
]


@pytest.mark.parametrize(
    ("cells", "cause", "answers"), AMBIGUITIES, ids=[str(d[0]) for d in AMBIGUITIES]
)
def test_ambiguity_names_its_cause_and_each_kind_resolves_it(cells, cause, answers):
    data = create_csv(cells)
    with pytest.raises(ValueError, match=rf"(?s)Column 'x'.*{cause}.*pass kinds=\{{'x': "):
        read_table(data)
    sheet = Sheet.read(data)
    assert sheet.columns["x"].kind is None
    assert len(sheet.questions) == 1
    for kind, expected in answers.items():
        assert read_values(data, kinds={"x": kind}) == expected
        assert sheet.change("x", kind).columns["x"].notes
    assert list(sheet.change("x", "skip").table()) == ["y"]
    assert sheet.columns["x"].kind is None


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["yes", "no"], "category, any case", ["yes", "no"]),
        (["1", "2"], "number, decimal comma", [1, 2]),
    ],
)
def test_specific_kind_is_accepted_after_ambiguity_is_fixed(cells, kind, expected):
    assert read_values(create_csv(cells), kinds={"x": kind}) == expected


def test_sheet_html_escapes_cells():
    html = Sheet.read(b"<b>x</b>,y\n1,a\n<i>,b\n3,a\n")._repr_html_()
    assert ">&lt;b&gt;x&lt;/b&gt;</th>" in html
    assert "'&lt;i&gt;' (row 3)" in html


def test_unparsed_word_is_found_below_the_head():
    with pytest.raises(ValueError, match=r"'oops' \(row 5002\)"):
        read_table(create_csv([*range(5000), "oops"]))


def test_decimal_point_is_ambiguous_only_with_semicolon_separator():
    assert read_values(create_csv(["1.234", "15"])) == [1.234, 15]
    data = create_csv(["1.234", "15"], ";")
    with pytest.raises(ValueError, match="two ways"):
        read_table(data)
    assert read_values(data, decimal=",") == [1234, 15]
    assert read_values(data, decimal=".") == [1.234, 15]


def test_unambiguous_column_resolves_the_others():
    table = read_table(b"x,end\n01/02/2024,25/12/2024\n03/03/2024,26/12/2024\n")
    assert table["x"].tolist() == [FEB_1, MAR_3]
    assert read_values(create_csv(["01/02/2024"]), dayfirst=False) == [JAN_2]
    assert read_values(b'x,price\n"1,234","2,000.50"\n15,3\n') == [1234, 15]


def test_none_and_na_are_categories_without_other_evidence():
    data = create_csv(["None", "NA", "EU", "?", "", "null"])
    assert read_values(data) == ["None", "NA", "EU", None, None, "null"]
    column = Sheet.read(data).columns["x"]
    assert (column.missing_count, column.distinct) == (2, 4)
    assert "Kept as categories: 'NA', 'null'" in column.notes[0]


def test_numbered_labels_are_categories():
    assert read_values(create_csv(["1班", "2班", "1班"])) == ["1班", "2班", "1班"]
    assert read_values(create_csv(["10%", "12.5%"])) == [10, 12.5]


def test_duplicate_and_empty_names_are_made_unique():
    with pytest.warns(UserWarning, match=r"'a' is repeated. The later one is 'a \(3\)'"):
        table = read_table(b",a,a,a (2)\n1,2,3,4\n5,6,7,8\n")
    assert list(table) == ["column 1", "a", "a (3)", "a (2)"]
    assert table.loc[1].tolist() == [1, 2, 3, 4]


def test_headerless_file_loses_no_row():
    data = b"5.1,3.5,setosa\n4.9,3.0,setosa\n"
    assert read_table(data)["column 1"].tolist() == [5.1, 4.9]
    assert read_table(data, header_row=0)["column 1"].tolist() == [5.1, 4.9]
    assert list(read_table(b"town,2023,2024\nUlm,5,6\n", header_row=1)) == ["town", "2023", "2024"]


def test_list_inside_cells_is_not_the_separator():
    data = b"age,ranking\n" + b"20,a;b;c\n21,b;c;a\n22,c;a;b\n"
    assert read_table(data)["ranking"].tolist() == ["a;b;c", "b;c;a", "c;a;b"]


def test_short_row_warns():
    with pytest.warns(UserWarning, match="fewer cells than the header.*: 3"):
        read_table(b"a,b,c\n1,2,x\n3,4\n" + b"5,6,y\n" * 4)


STUDENTS = "\n".join(
    ["学号,name,room,height,grade"]
    + [f"{100 + i},pupil {i},{i % 3},{150 + i},{1 + i % 2 if i else ''}" for i in range(10)]
).encode()


def test_for_learning_drops_identifiers_and_rows_without_target():
    sheet = Sheet.read(STUDENTS)
    assert [name for name, c in sheet.columns.items() if c.is_identifier] == ["学号", "name"]
    assert sheet.table().shape == (10, 5)
    assert list(sheet.for_learning()) == ["room", "height", "grade"]
    assert sheet.for_learning().index.tolist() == list(range(2, 11))
    assert sheet.learning_notes()[-1] == "Left out 1 row with no 'grade'."
    assert list(sheet.for_learning("room")) == ["height", "grade", "room"]
    assert "name" in sheet.change("name", "category").for_learning()


def test_integer_codes_can_be_categories_or_classes():
    sheet = Sheet.read(STUDENTS)
    assert [name for name, c in sheet.columns.items() if c.may_be_classes] == ["room", "grade"]
    sheet = sheet.change("room", "category").change("grade", "category")
    assert sheet.kinds == {"room": "category", "grade": "category"}
    table = sheet.for_learning()
    assert [repr(grade) for grade in table["grade"].cat.categories.tolist()] == ["1", "2"]
    root = dtviz.ID3Classifier().fit(table[["room"]], table["grade"]).tree_.root
    assert list(root.children) == [0, 1, 2]
    pd.testing.assert_frame_equal(read_table(STUDENTS, kinds=sheet.kinds), sheet.table())


def test_unknown_name_or_kind_lists_the_choices():
    with pytest.raises(ValueError, match="Did you mean 'room'"):
        read_table(STUDENTS, kinds={"Room": "category"})
    with pytest.raises(ValueError, match=r"'name' cannot be read as 'number'.*'category', 'skip'"):
        read_table(STUDENTS, kinds={"name": "number"})


@pytest.mark.parametrize("name", dtviz.datasets.NAMES)
def test_sheet_of_keeps_dataframe_unchanged(name):
    table = dtviz.datasets.load(name)
    pd.testing.assert_frame_equal(Sheet.of(table).for_learning(), table)


def test_dataframe_ambiguities_are_notes():
    table = pd.DataFrame(
        {
            0: ["1", "x", "3"],
            "said": pd.Categorical(["Yes", "yes", "no"], ["yes", "Yes", "no", "NO"]),
            "n": pd.array([1, None, 1], "Int64"),
            "wait": pd.to_timedelta([1, 2, 3], "s"),
            "day": pd.date_range("2024-01-01", periods=3, tz="UTC"),
            "ok": [True, False, True],
        },
        index=["p", "q", "q"],
    )
    sheet = Sheet.of(table)
    pd.testing.assert_frame_equal(sheet.table(), table)
    kinds = ["category", "category", "number", "duration", "date", "category"]
    assert sheet.summary()["kind"].tolist() == kinds
    assert "0: category (3 distinct, 0 missing). It holds mostly numbers" in repr(sheet)
    changed = sheet.change(0, "number").change("n", "category").table()
    np.testing.assert_array_equal(changed[0], [1, np.nan, 3])
    assert changed["n"].cat.categories.tolist() == [1]
    for name, column in sheet.columns.items():
        for kind in column.choices:
            assert len(sheet.change(name, kind).summary()) == 6


def test_sheet_of_keeps_tuples_and_intervals_as_categories():
    table = pd.DataFrame({"pair": [(1, 2), (3, 4), (1, 2)], "bin": pd.cut([1, 5, 9], 2)})
    assert [(c.kind, c.distinct) for c in Sheet.of(table).columns.values()] == [("category", 2)] * 2
