"""Run the exercises' cells in this process, which is much faster than a kernel."""

import contextlib
import io
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

from dtviz.checks import Exercise, question_bank
from dtviz.checks.questions import Function

EXERCISE_DIRECTORY = Path(__file__).resolve().parents[2] / "exercises"

for_each_exercise = pytest.mark.parametrize("name", question_bank.EXERCISE_NAMES)


def _parametrize_questions(question_type):
    pairs = [
        (name, question.name)
        for name in question_bank.EXERCISE_NAMES
        for question in question_bank.load_questions(name).values()
        if isinstance(question, question_type)
    ]
    return pytest.mark.parametrize(("name", "question"), pairs)


for_each_function = _parametrize_questions(Function)


@cache
def load_source_notebook(name):
    return nbformat.read(EXERCISE_DIRECTORY / "source" / f"{name}.ipynb", as_version=4)


@cache
def load_student_notebook(name):
    return nbformat.read(EXERCISE_DIRECTORY / f"{name}.ipynb", as_version=4)


def get_code_cells(notebook):
    """Return the code cells by their nbgrader `grade_id`."""
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return {cell.metadata.nbgrader.grade_id: cell for cell in cells}


def get_solution(name, question):
    return get_code_cells(load_source_notebook(name))[question].source


def run_cell(code, variables):
    """Run one cell, and return what it printed."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, variables)
    plt.close("all")
    return output.getvalue()


@cache
def _compile_solution_cells(name):
    cells = get_code_cells(load_source_notebook(name))
    required_ids = {"setup", "given_lent", "given_wine", *question_bank.load_questions(name)}
    return [compile(cell.source, key, "exec") for key, cell in cells.items() if key in required_ids]


def run_solutions(name):
    """Run the solution cells in a new namespace, and return it."""
    variables = {"__name__": "__main__"}
    for code in _compile_solution_cells(name):
        exec(code, variables)
    return variables


def evaluate_code(name, question, code):
    """Return the check's result after running `code` in an otherwise solved notebook."""
    variables = run_solutions(name)
    exec(code, variables)
    return Exercise(name, variables).evaluate_answer(question)
