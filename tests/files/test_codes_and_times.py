"""Codes keep their zeros, long integers their digits, and times their order."""

import io
from datetime import time, timedelta

import openpyxl
import pandas as pd
import pytest

import dtviz
from dtviz import read_table
from dtviz.files import Sheet


def create_file(cells, variant=","):
    """A file with these cells in column x, beside a number that shows the decimal mark."""
    rows = [["x", "n", "y"], *([cell, 0.5, "ab"[row % 2]] for row, cell in enumerate(cells))]
    if variant != "xlsx":
        return "\n".join(variant.join(map(str, row)) for row in rows).encode()
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def read_values(data, kind=None):
    column = read_table(data, kinds=kind and {"x": kind})["x"]
    return [None if pd.isna(cell) else cell for cell in column]


VARIANTS = pytest.mark.parametrize("variant", [",", ";", "xlsx"])


@VARIANTS
@pytest.mark.parametrize(
    "codes",
    [
        ["1.1", "1.10", "1.2"],
        ["007", "7"],
        ["01234", "90210"],
        ["250.0", "250.00"],
        ["0" + "9" * 400, "1"],
    ],
)
def test_category_keeps_codes_verbatim(codes, variant):
    assert read_values(create_file([*codes, ""], variant), "category") == [*codes, None]


@pytest.mark.parametrize("word", ["NA", "NaN", "nan", "inf"])
def test_codes_stay_distinct_beside_nan_or_inf(word):
    cells = ["007", "7", word] * 5
    assert read_values(create_file(cells), "category") == cells


@VARIANTS
def test_category_of_canonical_numbers_holds_numbers(variant):
    table = read_table(create_file(["10", "2.0", "2", ""], variant), kinds={"x": "category"})
    assert list(map(repr, table["x"].cat.categories.tolist())) == ["2", "10"]


@VARIANTS
@pytest.mark.parametrize(("one", "duplicate", "number"), [("7", "007", 7), ("1.1", "1.10", 1.1)])
def test_two_codes_for_one_number_are_ambiguous(one, duplicate, number, variant):
    data = create_file([one] * 60 + [duplicate], variant)
    with pytest.raises(
        ValueError, match=rf"'{one}' \(row 2\), '{duplicate}' \(row 62\).*'category'"
    ):
        read_table(data)
    assert read_values(data, "number") == [number] * 61
    assert Sheet.read(data).change("x", "category").columns["x"].distinct == 2


@pytest.mark.parametrize(
    "cells", ["0.5 0.50 2", "1.1 1.10 1.05", "2.1 2.10 3.75", "1.1 1.10 1.20", "01 02 10", "3 3.0"]
)
def test_padding_zeros_in_measurements_are_unambiguous(cells):
    assert read_values(create_file(cells.split())) == list(map(float, cells.split()))


@pytest.mark.parametrize("cells", ["(0,5) (5,10) (10,15)", "(0,1) (1,0)", "18.5- 25.0- 30.0-"])
def test_pairs_and_ranges_are_not_negative_amounts(cells):
    assert read_values(create_file(cells.split(), ";")) == cells.split()


@pytest.mark.parametrize("cells", [["(1.50)", "(2.00)"], ["($1.5)", "($2.0)"], ["1.50-", "2.00-"]])
def test_column_of_only_debits_is_negative(cells):
    assert read_values(create_file(cells)) == [-1.5, -2]


@VARIANTS
@pytest.mark.parametrize("other", ["5", "", "NA", "0.5"])
@pytest.mark.parametrize("first", [2**53, 110101199003070010, 2**63, 10**25])
def test_long_integers_keep_every_digit(first, other, variant):
    data = create_file([str(first), str(first + 1), other], variant)
    assert list(map(int, read_values(data)[:2])) == [first, first + 1]
    assert len(set(read_values(data, "category")[:2])) == 2


def test_long_ids_are_dropped_or_rejected_but_never_merged():
    text = "{},n,y\n" + "".join(f"{10**17 + row},{row},{'ab'[row // 2]}\n" for row in range(4))
    assert dtviz.explore(read_table(text.format("id").encode())).tree.root.feature == "n"
    table = read_table(text.format("stamp").encode())
    with pytest.raises(ValueError, match=r"'stamp' holds .* cannot tell apart"):
        dtviz.CARTClassifier().fit(table[["stamp", "n"]], table["y"])


def test_huge_measurements_stay_floats():
    assert read_table(create_file(["6.02e23", "5"]))["x"].dtype == float


TIMES = [time(8, 30), time(0, 5), time(13)]
DURATIONS = [timedelta(hours=25, minutes=30), timedelta(seconds=65)]
MONTHS = [pd.Period("2023-12", "M"), pd.Period("2024-02", "M")]
QUARTERS = [pd.Period("2023Q4"), pd.Period("2024Q1")]


@VARIANTS
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["08:30", "00:05", "13:00"], TIMES),
        (["8:30:00", "0:05", "13：00"], TIMES),
        (["8:30 AM", "12:05 a.m.", "1pm"], TIMES),
        (TIMES, TIMES),
        (["25:30:00", "0:01:05"], DURATIONS),
        (["1 days 01:30:00", "0 days 00:01:05"], DURATIONS),
        (["2023-12", "2024-02"], MONTHS),
        (["Dec 2023", "February 2024"], MONTHS),
        (["Sept. 2023", "2024/2"], [pd.Period("2023-09", "M"), MONTHS[1]]),
        (["8:30", "24:00"], [timedelta(hours=8.5), timedelta(days=1)]),
        (["12/2023", "2024年2月"], MONTHS),
        (["2023Q4", "Q1 2024"], QUARTERS),
    ],
)
def test_time_formats_are_parsed(cells, expected, variant):
    assert read_values(create_file([*cells, "", "NA"], variant)) == [*expected, None, None]


def test_xlsx_duration_cells_are_parsed():
    assert read_values(create_file(DURATIONS, "xlsx")) == DURATIONS


def test_two_part_duration_is_ambiguous():
    data = create_file(["45:10", "9:05"])
    with pytest.raises(ValueError, match=r"'45:10' \(row 2\).*1 day, 21:10:00.*as 0:45:10"):
        read_table(data)
    assert read_values(data, "duration, minutes first")[1] == timedelta(minutes=9, seconds=5)
    assert read_values(data, "duration, hours first")[1] == timedelta(hours=9, minutes=5)


def test_word_among_times_is_ambiguous():
    data = create_file(["8:30", "noon", "13:00"])
    with pytest.raises(ValueError, match=r"mostly dates or times, but also 'noon' \(row 3\)"):
        read_table(data)
    assert read_values(data, "time") == [time(8, 30), None, time(13)]


@pytest.mark.parametrize(
    "cells",
    [
        ["Marketing 2024", "Decathlon 2023"],
        ["Junior 2023", "Senior 2023"],
        ["2023-24", "2024-25"],
        ["2009-10", "2010-11", "2011-12"],
        [f"{year}/{(year + 1) % 100:02}" for year in range(1999, 2013)],
        ["2019-1", "2019-2", "2020-1"],
        ["1/2000", "1/500"],
        ["2:1", "0:0"],
        ["16:10", "16:9"],
        ["21:15", "21:19", "15:21", "21:8"],
        ["102:98", "99:55", "88:45"],
        ["Q1", "Q2"],
    ],
)
def test_values_that_only_resemble_times_are_categories(cells):
    assert read_values(create_file(cells * 2)) == cells * 2


def test_typing_error_among_times_is_ambiguous():
    with pytest.raises(ValueError, match="mostly dates or times, but also '9:5'"):
        read_table(create_file([f"{hour}:30" for hour in range(12)] + ["9:5"]))


def test_ratios_that_parse_as_durations_can_be_categories():
    with pytest.raises(ValueError, match="'category' makes each distinct value a category"):
        read_table(create_file(["50:50", "60:40"]))


def test_times_in_a_file_give_a_threshold():
    table = read_table(b"left,late\n7:50,no\n8:10,no\n8:30,yes\n10:05,yes\n")
    assert dtviz.explore(table).tree.root.threshold == time(8, 20)


@pytest.mark.parametrize(
    "cells",
    [
        pd.to_datetime(range(12), unit="h").time,
        pd.to_timedelta(range(12), "h"),
        pd.period_range("2024-01", periods=12, freq="W"),
    ],
)
def test_distinct_times_are_not_identifiers(cells):
    table = pd.DataFrame({"x": cells, "n": 1, "y": ["a", "b"] * 6})
    assert list(Sheet.of(table).for_learning()) == ["x", "n", "y"]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("date, year first", ["2023-12-31", "2024-01-01"]),
        ("date, day first", ["1931-12-23", "2001-01-24"]),
    ],
)
def test_two_digit_year_may_come_first_or_last(kind, expected):
    data = create_file(["23/12/31", "24/01/01"])
    with pytest.raises(ValueError, match="'date, year first' reads it as 2023-12-31"):
        read_table(data)
    assert read_values(data, kind) == list(map(pd.Timestamp, expected))


def test_impossible_date_does_not_silently_select_year_first():
    with pytest.raises(ValueError, match="date, day first"):
        read_table(create_file(["15/01/24", "16/01/24", "31/02/24"]))


@pytest.mark.parametrize("template", ["31.01.{}", "31-Jan-{}", "1/31/{}", "{}/01/31", "Jan 31 {}"])
def test_two_digit_years_follow_one_rule(template):
    data = create_file([template.format(year) for year in ("50", "65", "85", "05")])
    assert [date.year for date in read_values(data)] == [1950, 1965, 1985, 2005]


@pytest.mark.parametrize(
    "cells", [["0", "1", "2", "3+"] * 3, ["1204", "88213", "B/7 331", "QX 90"]]
)
def test_numbers_mixed_with_several_words_are_categories(cells):
    assert read_values(create_file(cells)) == cells


def test_repeated_placeholder_among_many_numbers_is_ambiguous():
    with pytest.raises(ValueError, match="mostly numbers, but also 'unknown'"):
        read_table(create_file([*range(40), *["unknown"] * 10]))
