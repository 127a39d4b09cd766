"""However a spreadsheet saves a table, it reads as the clean one."""

import io
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtviz
from dtviz import read_table
from dtviz.files import Sheet

CLEAN = """\
town,picked,sugar,grams,ripe
Málaga,2024-01-31,0.46,3750,yes
Zürich,2024-02-01,12.5,950,no
São Paulo,2024-03-05,,4100,yes
Málaga,2024-11-12,-0.3,12000,no
"""
DAYS = ["2024-01-31", "2024-02-01", "2024-03-05", "2024-11-12"]
TABLE = pd.DataFrame(
    {
        "town": pd.Categorical(["Málaga", "Zürich", "São Paulo", "Málaga"]),
        "picked": np.array(DAYS, "M8[us]"),
        "sugar": [0.46, 12.5, np.nan, -0.3],
        "grams": [3750, 950, 4100, 12000],
        "ripe": pd.Categorical(["yes", "no", "yes", "no"]),
    },
    index=range(1, 5),
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def replace_all(text, old, new):
    for one, other in zip(old, new, strict=True):
        text = text.replace(one, other)
    return text


def replace_dates(*days):
    return replace_all(CLEAN, DAYS, days)


def group_thousands(text, mark):
    grams = [f"3{mark}750", f"4{mark}100", f"12{mark}000"]
    quoted = [f'"{cell}"' for cell in grams]
    return replace_all(text, ["3750", "4100", "12000"], quoted)


VARIANTS = {
    "clean": CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": replace_all(
        CLEAN, ["0.46", "12.5", "-0.3"], ['"0,46"', '"12,5"', '"-0,3"']
    ),
    "thousands points": group_thousands(EUROPEAN, "."),
    "thousands spaces": group_thousands(EUROPEAN, "\u00a0"),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Harvest, 2024\n\n" + CLEAN,
    "title of two lines": ' "Harvest\n2024"\n' + CLEAN,
    "padded title": "Harvest;;;;\n;;;;\n" + EUROPEAN,
    "export details": "Exported,today\nRows,4\n" + CLEAN,
    "empty rows": CLEAN.replace("yes\n", "yes\n\n   \n,,,,\n") + ",,,,\n" * 3,
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "accent stored apart": CLEAN.replace("á", "a\u0301", 1),
    "full-width digits": CLEAN.replace("950", "９５０").replace("-0.3", "−0.3"),
    "whole numbers with a point": CLEAN.replace("950", "950.0"),
    "exponent": CLEAN.replace("12000", "1.2E+04"),
    "currency": replace_all(CLEAN, ["0.46", "12.5", "-0.3"], ["$0.46", "$12.50", "-$0.30"]),
    "a negative in brackets": CLEAN.replace("-0.3", "(0.30)"),
    "a minus at the end": EUROPEAN.replace("-0,3", "0,3-"),
    "day first": replace_dates("31/01/2024", "01/02/2024", "05/03/2024", "12/11/2024"),
    "month first": replace_dates("1/31/24", "2/1/24", "3/5/24", "11/12/24"),
    "dotted dates": replace_dates("31.01.2024", "01.02.2024", "05.03.2024", "12.11.2024"),
    "named months": replace_dates("31 Jan 2024", "1-Feb-24", '"March 5, 2024"', "12 Nov 2024"),
    "Chinese dates": replace_dates("2024年1月31日", "2024/2/1", "2024.3.5", "2024-11-12 00:00"),
    **{f"missing as {b}": CLEAN.replace(",,", f",{b},") for b in ("?", " ? ", "NA", "n/a", "#N/A")},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_variant_equals_clean_table(variant):
    pd.testing.assert_frame_equal(read_table(VARIANTS[variant].encode()), TABLE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_western_table_is_decoded(encoding):
    pd.testing.assert_frame_equal(read_table(EUROPEAN.encode(encoding)), TABLE)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_chinese_watermelons_give_the_books_root(encoding, tmp_path):
    path = tmp_path / "西瓜 (1).CSV"
    dtviz.datasets.load("watermelon3", "zh").to_csv(path, index=False, encoding=encoding)
    table = read_table(path)
    root = dtviz.ID3Classifier().fit(table.iloc[:, :-1], table["好瓜"]).tree_.root
    assert (root.feature, root.children["清晰"].feature) == ("纹理", "密度")
    assert root.children["清晰"].threshold == pytest.approx(0.3815)


def test_accent_in_last_row_is_decoded():
    data = ("a,b\n" + "1,x\n" * 60_000 + "2,café\n").encode()
    assert read_table(memoryview(data))["b"].iloc[-1] == "café"


def create_workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, start=1):
        sheet = book.create_sheet(f"page {number}")
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


ROWS = [list(TABLE), *TABLE.astype(object).where(TABLE.notna(), None).to_numpy().tolist()]
WORKBOOKS = {
    "clean": [ROWS],
    "title and margin": [[["Harvest"], [], *([None, *row] for row in ROWS)]],
    "notes first": [[["Read me"], ["Grams are rough"]], ROWS],
    "all as text": [[line.split(";") for line in EUROPEAN.splitlines()]],
    "some as text": [[*ROWS[:2], [" Zürich", "2024-02-01", "12.5", "950", "no "], *ROWS[3:]]],
    "error cell": [[[cell or "#DIV/0!" for cell in row] for row in ROWS]],
}


@pytest.mark.parametrize("variant", WORKBOOKS)
def test_workbook_variant_equals_clean_table(variant):
    pd.testing.assert_frame_equal(read_table(create_workbook(*WORKBOOKS[variant])), TABLE)


def test_second_worksheet_warns_and_can_be_selected():
    data = create_workbook([["a", "b"], [1, "x"]], ROWS)
    with pytest.warns(UserWarning, match="sheet='page 2'"):
        assert list(read_table(data)) == ["a", "b"]
    pd.testing.assert_frame_equal(read_table(data, sheet="page 2"), TABLE)
    assert Sheet.read(create_workbook([["Read me"]], ROWS)).options["sheet"] == "page 2"
    assert Sheet.read(data).worksheets == ("page 1", "page 2")
    with pytest.raises(ValueError, match="Did you mean 'page 1'"):
        read_table(data, sheet="Page1")


def test_vertically_merged_cell_fills_its_rows():
    data = create_workbook([["farm", "n"], ["east", 1], [None, 2], ["west", 3]], merge="A2:A3")
    assert read_table(data)["farm"].tolist() == ["east", "east", "west"]


def test_read_table_parses_time_and_bool_equally_in_csv_and_xlsx():
    rows = [["at", "ok"], [datetime(2024, 1, 31, 14, 5), True], [datetime(2024, 2, 1), False]]
    text = b"at,ok\n1/31/2024 2:05 PM,TRUE\n2/1/2024,FALSE\n"
    for data in (create_workbook(rows), text):
        assert read_table(data).to_numpy().tolist() == rows[1:]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (CLEAN + "Total,,12.66,20800,\n", "row 6: it sums up"),
        (CLEAN + "\nSource: our farm\n", "remarks below the table: 7"),
        (CLEAN.replace("no\nS", "no\ntown,picked,sugar,grams,ripe\nS"), "repeat the header: 4"),
    ],
)
def test_non_data_row_is_dropped_with_warning(text, warning):
    with pytest.warns(UserWarning, match=warning):
        pd.testing.assert_frame_equal(read_table(text.encode()), TABLE)


def test_category_named_total_is_kept():
    table = read_table(b"eclipse,minutes,seen\npartial,50,no\ntotal,4,yes\n")
    assert table["eclipse"].tolist() == ["partial", "total"]


WORDS = ["None", "NA", "it's", 'a "b"', "x, y", "x;y", "<b>", "青绿", "R&D"]
NUMBERS = st.floats(-1e9, 1e9).map(lambda x: round(x, 2)) | st.just(np.nan)


@given(
    st.lists(st.tuples(st.sampled_from(WORDS), NUMBERS, st.integers(-9, 9)), max_size=70),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_to_csv_output_is_read_back(rows, marks, encoding):
    written = pd.DataFrame([("plain", 0.5, 1), *rows], columns=["word", "x", "n"])
    text = written.to_csv(index=False, sep=marks[0], decimal=marks[1])
    table = read_table(text.encode(encoding))
    assert table["word"].tolist() == written["word"].tolist()
    np.testing.assert_allclose(table[["x", "n"]], written[["x", "n"]], rtol=1e-15)
