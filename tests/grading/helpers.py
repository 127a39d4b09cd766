"""Generate students' notebooks, and grade them with `dtviz grade` or with plain nbgrader."""

import copy
import csv
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import nbformat
from nbgrader.utils import is_solution

from dtviz.grading.sources import read_source

SOURCE_DIRECTORY = Path(__file__).parents[2] / "exercises" / "source"
NBGRADER_CONFIG = """
c.Execute.timeout = c.Execute.startup_timeout = c.Execute.iopub_timeout = 600
"""


@cache
def load_source(exercise):
    return read_source(SOURCE_DIRECTORY / f"{exercise}.ipynb")


class NotebookBuilder:
    """A student's notebook. It starts with every answer correct, and each method edits it."""

    def __init__(self, exercise="02_entropy"):
        self.source = load_source(exercise)
        self.notebook = copy.deepcopy(self.source.handout)
        self.answer_ids = [name for name, cell in self.source.cells.items() if is_solution(cell)]
        for name in self.answer_ids:
            self.set_code(name, self.source.cells[name].source)

    def find_index(self, name):
        return [cell.id for cell in self.notebook.cells].index(self.source.cells[name].id)

    def set_code(self, name, code):
        self.notebook.cells[self.find_index(name)].source = code
        return self

    def clear_answers(self, *names):
        for name in names or self.answer_ids:
            self.set_code(name, self.source.handout_code[name])
        return self

    def insert_cell(self, code, after="check_ent_dusk"):
        self.notebook.cells.insert(self.find_index(after) + 1, nbformat.v4.new_code_cell(code))
        return self

    def delete_cells(self, *names):
        for name in names:
            del self.notebook.cells[self.find_index(name)]
        return self

    def duplicate_cell(self, name, code=None):
        duplicate = copy.deepcopy(self.notebook.cells[self.find_index(name)])
        duplicate.id, duplicate.source = f"copy-of-{name}", code or duplicate.source
        self.notebook.cells.insert(self.find_index(name) + 1, duplicate)
        return self

    def remove_metadata(self):
        for number, cell in enumerate(self.notebook.cells):
            cell.metadata, cell.id = {}, f"cell-{number}"
        return self

    def write_file(self, directory, name=None):
        directory.mkdir(parents=True, exist_ok=True)
        nbformat.write(self.notebook, directory / (name or self.source.path.name))


def build_grade_command(directory, *options, source=SOURCE_DIRECTORY):
    """Return the command that grades `directory/class` into `directory/grades.csv`."""
    paths = [directory / "class", "--source", source, "--out", directory / "grades.csv"]
    return [sys.executable, "-m", "dtviz", "grade", *map(str, paths), *options]


def run_process(command, **options):
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=environment, timeout=1800, **options
    )


def run_grade(directory, *options, source=SOURCE_DIRECTORY):
    process = run_process(build_grade_command(directory, *options, source=source))
    assert process.returncode == 0, process.stderr
    return process


def read_grades(directory):
    with (directory / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class NbgraderCourse:
    """A course with an assignment for each exercise, and timeouts that suit a busy machine."""

    def __init__(self, directory, exercises):
        self.directory, self.exercises = directory, exercises
        directory.mkdir()
        (directory / "nbgrader_config.py").write_text(NBGRADER_CONFIG)
        for name in exercises:
            (directory / "source" / name).mkdir(parents=True)
            shutil.copy(SOURCE_DIRECTORY / f"{name}.ipynb", directory / "source" / name)
            self.run_nbgrader("generate_assignment", name)

    def run_nbgrader(self, *arguments):
        process = run_process([sys.executable, "-m", "nbgrader", *arguments], cwd=self.directory)
        assert process.returncode == 0, process.stderr

    def collect_submissions(self, submissions):
        for path in submissions.glob("*/*.ipynb"):
            target = self.directory / "submitted" / path.parent.name / path.stem
            target.mkdir(parents=True)
            shutil.copy(path, target)

    def run_autograde(self):
        for name in self.exercises:
            self.run_nbgrader("autograde", name)

    def export_scores(self):
        self.run_nbgrader("export")
        rows = read_grades(self.directory)
        return {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows}
