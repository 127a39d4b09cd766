"""refresh_lessons.py and nbval agree on which outputs have changed."""

import re
import subprocess
import sys

import nbformat
import pytest

from tests.setup.course import ROOT, read_notebook, write_notebook

WIDGET = """
import ipywidgets

class StillSlider(ipywidgets.IntSlider):
    def _repr_mimebundle_(self, **options):
        return super()._repr_mimebundle_(**options) | {"text/html": f"<b>depth {2 + 3}</b>"}

StillSlider()
"""
CELLS = [
    "print('gain', end=' ', flush=True)\nprint(round(0.380592, 3))",
    "from IPython.display import SVG\nSVG(f'<svg><text x=\"1\">{6 * 7} 西瓜</text></svg>')",
    "import matplotlib.pyplot as plt\nplt.plot([0, 1])\nplt.title(f'{4 + 4} rows')\nplt.show()",
    WIDGET,
    "import os\n[name for name in os.listdir() if not name.endswith('.ipynb')]",
]
CHANGED_DIGITS = {
    "gain 0.381": "gain 0.382",
    ">42 ": ">43 ",
    ">8 rows": ">9 rows",
    "depth 5": "depth 6",
}


def run_python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)


def run_refresh(*arguments):
    return run_python(".ci/refresh_lessons.py", *arguments)


def run_nbval(path):
    return run_python("-m", "pytest", "-c", "pyproject.toml", "-pno:cacheprovider", path)


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    path = write_notebook(tmp_path_factory.mktemp("lessons") / "lesson.ipynb", *CELLS)
    (path.parent / "sibling.csv").touch()
    result = run_refresh(path)
    assert result.returncode == 0, result.stderr
    return path


def test_refresh_stores_figures_and_still_pictures_but_no_widget(lesson):
    notebook = read_notebook(lesson)
    printed, _, figure, widget, siblings = (cell.outputs for cell in notebook.cells)
    assert [output.text for output in printed] == ["gain 0.381\n"]
    assert set(figure[0].data) == {"text/plain", "image/png", "image/svg+xml"}
    assert set(widget[0].data) == {"text/plain", "text/html"}
    assert siblings[0].data["text/plain"] == "[]"
    assert "widgets" not in notebook.metadata


def test_refresh_is_deterministic_and_does_not_write_a_failing_lesson(lesson, tmp_path):
    failing = write_notebook(tmp_path / "failing.ipynb", "1 / 0")
    original_content = failing.read_bytes()
    rewritten = write_notebook(tmp_path / "rewritten.ipynb", *CELLS)  # with new random cell ids
    result = run_refresh(failing, rewritten)
    assert result.returncode == 1
    assert "ZeroDivisionError" in result.stderr
    assert failing.read_bytes() == original_content
    assert rewritten.read_bytes() == lesson.read_bytes()


def test_changed_digits_fail_nbval_until_refreshed(lesson):
    changed, content = lesson.with_name("changed.ipynb"), lesson.read_text()
    for old, new in CHANGED_DIGITS.items():
        assert content.count(old) == 1
        content = content.replace(old, new)
    changed.write_text(content)
    result = run_nbval(changed)
    assert result.returncode == 1
    assert "4 failed, 1 passed" in result.stdout  # so the last cell saw no sibling file
    assert re.findall(r"(?m)^FAILED .*Cell (\d)", result.stdout) == ["0", "1", "2", "3"]
    run_refresh(changed)
    assert changed.read_bytes() == lesson.read_bytes()


def test_moved_coordinates_pass_nbval_and_are_refreshed_only_by_force(lesson):
    notebook, moved = read_notebook(lesson), lesson.with_name("moved.ipynb")
    picture, figure = (notebook.cells[index].outputs[0].data for index in (1, 2))
    for bundle in (picture, figure):
        bundle["image/svg+xml"] = bundle["image/svg+xml"].replace(' x="', ' x="1')
    figure["image/png"] = "AAAA"
    nbformat.write(notebook, moved)
    moved_content = moved.read_bytes()
    assert "5 passed" in run_nbval(moved).stdout
    run_refresh(moved)
    assert moved.read_bytes() == moved_content
    run_refresh("--force", moved)
    assert moved.read_bytes() == lesson.read_bytes()
