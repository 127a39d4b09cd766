"""The last lesson writes an example file, and must never replace a student's own."""

import pytest

import dtviz
from tests.setup.course import LESSONS, read_notebook


@pytest.fixture
def example_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "penguin_survey_example.csv"


def write_example():
    cells = [cell.source for cell in read_notebook(LESSONS[-1]).cells if cell.cell_type == "code"]
    (writing_cell,) = [source for source in cells if ".write_" in source]
    exec(f"from pathlib import Path\n{writing_cell}", {"dtviz": dtviz})


def test_example_file_is_written_and_accepted_by_a_second_run(example_path, capsys):
    write_example()
    write_example()
    assert example_path.read_bytes().startswith(b"Penguin survey")
    assert "left alone" not in capsys.readouterr().out


def test_existing_file_with_the_same_name_is_not_overwritten(example_path, capsys):
    example_path.write_bytes(b"my,work\n1,2\n")
    write_example()
    assert example_path.read_bytes() == b"my,work\n1,2\n"
    assert "left alone" in capsys.readouterr().out
