"""check_released.py reports each way in which a released file can fail."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import nbformat
import pytest

from check_released import run_file
from tests.setup.course import read_notebook, write_notebook

FAILING_DISPLAY = "class Picture:\n    def _repr_html_(self): raise KeyError('svg')\nPicture()"


def run_in_subprocess(path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        return executor.submit(run_file, path).result()


@pytest.mark.parametrize(
    ("code", "expected_error"),
    [("assert x == 2", "AssertionError"), ("x +", "SyntaxError"), (FAILING_DISPLAY, "KeyError")],
)
def test_error_in_a_page_is_reported(tmp_path, code, expected_error):
    page = tmp_path / "page.md"
    page.write_text(f"1. A step\n   ```python\n   x = 1\n   ```\n\n```python\n{code}\n```\n")
    assert f"\n{expected_error}" in run_in_subprocess(page)


@pytest.mark.parametrize(("score", "passes"), [("3 of 3", True), ("2 of 3", False)])
def test_exercise_must_end_with_full_marks(tmp_path, score, passes):
    path = write_notebook(tmp_path / "source" / "exercise.ipynb", repr(f"Score: {score}"))
    notebook = read_notebook(path)
    notebook.cells[0].metadata["nbgrader"] = {"points": 3}
    nbformat.write(notebook, path)
    assert (run_in_subprocess(path) is None) == passes
