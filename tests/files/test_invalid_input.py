"""An unreadable file is rejected quickly, and the error names the cause."""

import io
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dtviz import read_table
from dtviz.files import LIMITS, ReadOptionError, Sheet


def create_zip(**parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


INVALID_INPUTS = {
    "empty": (b"", {}, "is empty"),
    "only spaces": (b" \n\n", {}, "two columns"),
    "only a header": (b"a,b\n", {}, "no rows"),
    "one column": (b"a\n1\n2\n", {}, "two columns"),
    "a picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a table"),
    "an archive": (create_zip(table="a,b\n1,2"), {}, "save it as xlsx or CSV"),
    "half a workbook": (b"PK\x03\x04 and no more", {}, "damaged"),
    "a long first row": (b"a,b\n1,x,y\n" + b"2,z\n" * 9, {}, "Row 2 has more cells"),
    "a long late row": (b"a,b\n" + b"2,z\n" * 99 + b"1,x,y\n", {}, "Row 101 has more cells"),
    "an open quote": (b'a,b\n1,"x\n' + b"2,z\n" * 9, {}, "never closed"),
    "wrong encoding": ("a,b\n1,é".encode("cp1252"), {"encoding": "utf-8"}, "not a table of utf-8"),
    "unknown encoding": (b"a,b\n1,2", {"encoding": "klingon"}, "not a table of klingon"),
    "header too low": (b"a,b\n1,2", {"header_row": 7}, "no rows.*header_row=1"),
    "negative header": (b"a,b\n1,2", {"header_row": -1}, "header_row must"),
    "long separator": (b"a,b\n1,2", {"separator": "tab"}, "separator must"),
    "too few names": (b"1,2,3\n4,5,6", {"names": ["a", "b"]}, "length 2.*count is 3"),
    "repeated names": (b"1,2\n4,5", {"names": ["a", "a"]}, "distinct column names"),
    "unknown target": (b"age,y\n4,5", {"target": "Age"}, "Did you mean 'age'"),
    "odd decimal": (b"a,b\n1,2", {"decimal": "comma"}, "Unknown decimal"),
}


@pytest.mark.parametrize("case", INVALID_INPUTS)
def test_invalid_input_error_names_the_cause(case):
    data, options, message = INVALID_INPUTS[case]
    with pytest.raises(ValueError, match=message):
        read_table(data, **options)


def test_missing_path_raises(tmp_path):
    with pytest.raises(FileNotFoundError, match="drag the file"):
        read_table(tmp_path / "absent.csv")


def test_column_with_too_many_categories_is_not_a_feature():
    codes = [f"code {i // 3}" for i in range(3 * LIMITS.max_categories + 3)]
    table = pd.DataFrame({"code": codes, "x": 1, "y": 1})
    data = table.to_csv(index=False).encode()
    assert list(read_table(data)) == ["code", "x", "y"]
    with pytest.warns(UserWarning, match="'code', which has more than 1,000 categories"):
        assert list(read_table(data, target="y")) == ["x", "y"]
    with pytest.raises(ValueError, match="1,001 categories"):
        Sheet.of(table).change("code", "category").for_learning()
    assert Sheet.of(table[:-3]).for_learning().shape == (3000, 3)


def test_the_widest_table_is_read():
    table = pd.DataFrame(1 / 3, range(12), range(LIMITS.max_columns)).add_prefix("c")
    assert read_table(table.to_csv(index=False).encode()).shape == (12, 2000)


def test_trailing_empty_rows_do_not_count_toward_limit():
    assert read_table(b"a,b\n1,x\n" + b",\n" * 1_048_574).shape == (1, 2)


@example(' "\r1;;')
@example(';,"\r\r1;b')
@given(st.text('ab1.,;\t"\n \r?-é/', max_size=40))
def test_any_text_is_read_or_rejected_with_own_message(text):
    try:
        sheet = Sheet.read(text.encode())
    except ValueError as error:
        assert type(error) in (ValueError, ReadOptionError)
        assert str(error).endswith(".")
    else:
        assert len(sheet.summary()) == len(sheet.columns) > 0


LIMITED_SCRIPT = """
import resource, sys
from dtviz import read_table
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        read_table(path)
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="resource limits need Linux")
def test_limits_hold_under_memory_and_cpu_limits(tmp_path):
    with (tmp_path / "1").open("wb") as huge:
        huge.truncate(50 * 2**30)
    (tmp_path / "2").write_bytes(b"a,b\n" + b"1,2\n" * 5_000_000)
    (tmp_path / "3").write_bytes(b"a," * 100_000 + b"a\n" + b"1," * 100_000 + b"1\n")
    names = ",".join(f"c{j}" for j in range(2000)).encode()
    (tmp_path / "4").write_bytes(names + b"\n" + b"1,2\n" * 900_000)
    for name, address in (("5", "XFD1048576"), ("6", "ALL900000")):
        book = openpyxl.Workbook()
        book.active["A1"], book.active[address] = "a", 1
        book.save(tmp_path / name)
    with zipfile.ZipFile(tmp_path / "7", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", bytes(301 * 2**20))
    (tmp_path / "8").write_bytes(b"a,b\n" + (b',"x' * 30_000 + b"\n") * 3)
    command = [sys.executable, "-c", LIMITED_SCRIPT, *"12345678"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    expected = [
        "limit of 100 MB",
        "more than 1,000,000 rows",
        "100,001 columns",
        "more than 10,000 rows",
        "16,384 columns",
        "more than 20,000 rows",
        "limit of 300 MB",
        "columns",
    ]
    for message, part in zip(result.stdout.splitlines(), expected, strict=True):
        assert part in message
