"""Typing errors and the extra rows of survey exports never change a table silently."""

import io

import openpyxl
import pandas as pd
import pytest

from dtviz import read_table
from dtviz.files import Sheet

MELONS = "色泽,根蒂,好瓜\n青绿,蜷缩,是\n乌黑,硬挺,否\n浅白,蜷缩,否\n"
ROWS = "red,yes\ngreen,no\nred,yes\n"
TYPING_ERRORS = {
    "wide commas": (MELONS.replace(",", "，"), "Row 1 has '，'"),
    "one wide comma": (MELONS.replace("乌黑,", "乌黑，"), "Row 3 has '，'"),
    "a row of wide commas": (MELONS.replace("乌黑,硬挺,", "乌黑，硬挺，"), "Row 3 has '，'"),
    "a last row of them": (MELONS + "青绿，硬挺，是\n", "Row 5 has '，'"),
    "one comma too many": (MELONS + "青绿,,硬挺,是\n", "Row 5 has more cells"),
    "two open quotes": ('a,y\nb,1\n"big,1\nc,2\n"big,3\nd,4\ne,5\nf,6\n', "Row 3 opens a quot"),
    "a title as wide as the table": (f"Name:,Ana\n\ncolor,ripe\n{ROWS}", "header_row=3"),
    "a share among percentages": ("rate,y\n12%,a\n0.5,b\n30%,a\n", r"'0.5' \(row 3\), with no %"),
    "a few whole numbers with a unit": ("time,y\n35秒,a\n120秒,b\n35秒,a\n", "'秒' beside"),
}


@pytest.mark.parametrize("case", TYPING_ERRORS)
def test_error_names_the_cause(case):
    text, cause = TYPING_ERRORS[case]
    with pytest.raises(ValueError, match=cause):
        read_table(text.encode())


def test_gap_below_header_and_quoted_line_break_are_valid():
    assert read_table(f"color,ripe\n\n{ROWS}green,no\n".encode()).shape == (4, 2)
    assert read_table(f'color,ripe\n"dark\nred",no\n"pale" red,no\n{ROWS * 4}'.encode()).shape == (
        14,
        2,
    )


def test_row_without_separator_warns():
    with pytest.warns(UserWarning, match="fewer cells than the header.*: 3"):
        read_table(MELONS.replace("乌黑,硬挺,", "乌黑 硬挺 ").encode())


@pytest.mark.parametrize("word", ["Gesamt", "Summe", "Moyenne", "Totale", "小计", "平均分"])
def test_total_row_is_dropped_in_other_languages(word):
    with pytest.warns(UserWarning, match="sums up"):
        assert read_table(f"Ort;n\nA;30\nB;40\n{word};70\n".encode())["n"].tolist() == [30, 40]


def test_qualtrics_metadata_rows_are_dropped():
    ids = '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"'
    text = f"Q1,Q2\nWhich color?,Ripe?\n{ids}\n{ROWS}"
    with pytest.warns(UserWarning, match="Qualtrics"):
        assert read_table(text.encode())["Q2"].tolist() == ["yes", "no", "yes"]


def test_google_forms_timestamp_is_converted_to_utc():
    table = read_table(b"when,y\n2024/03/01 9:15:02 AM GMT+8,a\n2024/03/01 1:00:00 PM GMT,b\n")
    assert (
        table["when"].tolist()
        == pd.to_datetime(["2024-03-01 01:15:02", "2024-03-01 13:00:00"]).tolist()
    )


def test_hidden_worksheet_is_skipped():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, name in ((book.active, "lookup"), (book.create_sheet("Data"), "color")):
        sheet.append([name, "ripe"])
        sheet.append(["red", "yes"])
    book.active.sheet_state, book.active = "hidden", 1
    book.save(file)
    assert list(read_table(file.getvalue())) == ["color", "ripe"]


def test_short_name_column_is_an_identifier():
    sheet = Sheet.read("姓名,性别,及格\n张三,男,是\n李四,女,否\n王五,男,是\n".encode())
    assert list(sheet.for_learning()) == ["性别", "及格"]


def test_general_kind_keeps_detected_decimal_mark_and_date_order():
    data = b"m;day;y\n1,5;31.01.2024;a\nlost;01.02.2024;b\n2,25;soon;a\n"
    table = read_table(data, kinds={"m": "number", "day": "date"})
    assert table["m"].dropna().tolist() == [1.5, 2.25]
    assert table["day"].dropna().dt.month.tolist() == [1, 2]
    with pytest.raises(ValueError, match="cannot be read as 'date, month first'"):
        read_table(data, kinds={"m": "number", "day": "date, month first"})
