"""`.ci/make_exercises.py` writes the students' notebooks, and detects outdated ones."""

import runpy
import shutil
import sys

import pytest

from tests.exercises.notebooks import EXERCISE_DIRECTORY

NOTEBOOK_NAME = "02_entropy.ipynb"


@pytest.fixture
def make_exercises(monkeypatch):
    main = runpy.run_path(str(EXERCISE_DIRECTORY.parent / ".ci" / "make_exercises.py"))["main"]

    def run_main(*arguments):
        monkeypatch.setattr(sys, "argv", ["make_exercises.py", *map(str, arguments)])
        return main()

    return run_main


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "source").mkdir()
    shutil.copy(EXERCISE_DIRECTORY / "source" / NOTEBOOK_NAME, tmp_path / "source")
    return tmp_path


def test_generator_reproduces_committed_notebook(make_exercises, directory):
    assert make_exercises(directory, "--check") == 1
    assert not (directory / NOTEBOOK_NAME).exists()
    assert make_exercises(directory) == make_exercises(directory, "--check") == 0
    assert (directory / NOTEBOOK_NAME).read_text() == (
        EXERCISE_DIRECTORY / NOTEBOOK_NAME
    ).read_text()


@pytest.mark.parametrize("edited", [NOTEBOOK_NAME, f"source/{NOTEBOOK_NAME}"])
def test_check_detects_edit_of_source_or_output(make_exercises, directory, edited, capsys):
    make_exercises(directory)
    (directory / edited).write_bytes(
        (directory / edited).read_bytes().replace(b"5 robins", b"6 robins")
    )
    assert make_exercises(directory, "--check") == 1
    assert f"{NOTEBOOK_NAME} differs" in capsys.readouterr().out


def test_notebook_without_source_is_reported_and_kept(make_exercises, directory, capsys):
    (directory / "mine.ipynb").write_bytes(b"my work")
    assert make_exercises(directory) == 1
    assert "mine.ipynb has no source" in capsys.readouterr().out
    assert (directory / "mine.ipynb").read_bytes() == b"my work"


def test_empty_directory_is_an_error(make_exercises, tmp_path):
    with pytest.raises(SystemExit, match="2"):
        make_exercises(tmp_path, "--check")
