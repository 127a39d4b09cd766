"""Run the released docs' examples, lessons and solved exercises against this checkout's package.

Their code must run, their asserts must hold, and the solved exercises must earn full marks, in
the notebook and through `dtviz grade`. Outputs are rendered but not compared: wording may change.
"""

import argparse
import csv
import io
import multiprocessing
import os
import re
import subprocess
import sys
import tarfile
import textwrap
import traceback
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

ROOT = Path(__file__).resolve().parent.parent
RELEASED_COMMIT = "47dd743"
GLOBS_BY_GROUP = {
    "docs": ["README.md", "docs/*.md"],
    "lessons": ["notebooks/*.ipynb"],
    "exercises": ["exercises/source/*.ipynb"],
}
PYTHON_BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)
# Each file runs in a process of its own, forked from one that has imported these.
PRELOADED_MODULES = ["__main__", "ipywidgets", "matplotlib.pyplot", "pandas", "sklearn.ensemble"]


class RecordingShell(InteractiveShell):
    """A shell that records exceptions, including those that IPython catches in `_repr_*_`."""

    error: str | None = None

    def showtraceback(self, *args: object, **kwargs: object) -> None:
        self.error = traceback.format_exc()

    showsyntaxerror = showindentationerror = showtraceback


def extract_release(directory: Path) -> None:
    """Write the released pages and notebooks, but not the released package, to `directory`."""
    command = ["git", "archive", RELEASED_COMMIT, "README.md", "docs", "notebooks", "exercises"]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(command, cwd=ROOT))) as archive:
        archive.extractall(directory)


def read_cells(path: Path) -> list[str]:
    """Return the code cells of a notebook, or the Python blocks of a Markdown page."""
    if path.suffix == ".md":
        return [textwrap.dedent(code) for _, code in PYTHON_BLOCK.findall(path.read_text())]
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def count_points(source: Path) -> float:
    """Return the sum of the points in an exercise's nbgrader metadata."""
    cells = nbformat.read(source, 4).cells
    return sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells)


def run_file(path: Path) -> str | None:
    """Run the cells of `path` in an empty directory, and return the first error, if any."""
    cells = read_cells(path)
    if path.parent.name == "source":
        os.environ["NBGRADER_EXECUTION"] = "autograde"  # a wrong answer then raises
        full_marks = rf"\D*{count_points(path):g}\D+{count_points(path):g}\b"  # "9 of 9"
        cells.append(f"import re\nassert re.match({full_marks!r}, repr(_)), _")
    shell = RecordingShell.instance(config=Config(HistoryManager={"enabled": False}))
    with TemporaryDirectory() as directory, chdir(directory):
        for cell in cells:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                shell.run_cell(cell, store_history=True)
            if shell.error:
                return f"{textwrap.indent(cell, '    ')}\n{shell.error}"
    return None


def grade_solutions(sources: list[Path], directory: Path) -> str | None:
    """Submit `sources` to `dtviz grade`, and return an error unless each earns full marks."""
    submission, grades = directory / "submissions" / "student", directory / "grades.csv"
    submission.mkdir(parents=True)
    command = [sys.executable, "-m", "dtviz", "grade", submission.parent, "--out", grades]
    command += ["--source", sources[0].parent]
    for source in sources:
        notebook = nbformat.read(source, 4)
        for cell in notebook.cells:
            cell.source = HIDDEN_TESTS.sub("", cell.source)
        nbformat.write(notebook, submission / source.name)
        command += ["--exercise", source.stem]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if result.returncode:
        return result.stdout + result.stderr
    table = grades.read_text(encoding="utf-8-sig")
    actual = {row["exercise"]: float(row["score"]) for row in csv.DictReader(io.StringIO(table))}
    expected = {source.stem: count_points(source) for source in sources}
    return None if actual == expected else f"Expected the scores {expected}, but got:\n{table}"


def print_result(name: object, error: str | None) -> bool:
    """Print the outcome of one check, and return whether it passed."""
    print(f"FAILED {name}\n{error}" if error else f"ok     {name}", flush=True)
    return not error


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", nargs="?", choices=GLOBS_BY_GROUP, help="default: all three")
    parser.add_argument("pattern", nargs="?", default="", help="a regex to search file names for")
    parser.add_argument("--jobs", type=int, default=1, help="files to run at once (default: 1)")
    options = parser.parse_args()

    sys.path.insert(0, str(ROOT))
    os.environ.update(PYTHONPATH=str(ROOT), MPLBACKEND="Agg")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED_MODULES)
    with (
        TemporaryDirectory() as directory,
        ProcessPoolExecutor(options.jobs, context, max_tasks_per_child=1) as executor,
    ):
        release = Path(directory)
        extract_release(release)
        paths = [
            path
            for group in ([options.group] if options.group else GLOBS_BY_GROUP)
            for glob in GLOBS_BY_GROUP[group]
            for path in sorted(release.glob(glob))
            if re.search(options.pattern, path.name) and read_cells(path)
        ]
        if not paths:
            parser.error(f"No released file with Python code matches {options.pattern!r}.")
        results = [
            print_result(path.relative_to(release), error)
            for path, error in zip(paths, executor.map(run_file, paths), strict=True)
        ]
        if sources := [path for path in paths if path.parent.name == "source"]:
            results.append(print_result("dtviz grade", grade_solutions(sources, release)))
    print(f"{sum(results)} of {len(results)} checks passed.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
