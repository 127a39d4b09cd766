"""Feedback latency of the exercise checks, against nbgrader's Validate.

python -m tests.benchmarks.checks

Both score the same solved notebook. Validate starts a kernel and runs every cell, which is the
only way that plain nbgrader has to tell a student the score. dtviz runs `Exercise.score`.
"""

import copy
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import nbformat

from dtviz.checks import Exercise, practice, question_bank
from dtviz.checks.problems import TOPICS, generate_problem
from dtviz.checks.questions import Function
from tests.exercises.notebooks import (
    get_code_cells,
    get_solution,
    load_student_notebook,
    run_solutions,
)


def measure_milliseconds(action, *arguments, repeats=3):
    def measure_once():
        start = time.perf_counter()
        action(*arguments)
        return 1000 * (time.perf_counter() - start)

    return min(measure_once() for _ in range(repeats))


def run_nbgrader_validate(name):
    notebook = copy.deepcopy(load_student_notebook(name))
    for question in question_bank.load_questions(name):
        get_code_cells(notebook)[question].source = get_solution(name, question)
    notebook.cells.pop()  # Exclude the score cell, which Validate does not need.
    with tempfile.TemporaryDirectory() as directory:
        nbformat.write(notebook, Path(directory, "solved.ipynb"))
        command = [sys.executable, "-m", "nbgrader", "validate", "solved.ipynb"]
        process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True)
    assert "Success" in process.stdout, process.stdout


def benchmark_exercises():
    print(
        "| exercise | slowest value, ms | slowest function, ms | score, ms | Validate, ms | ratio |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name in question_bank.EXERCISE_NAMES:
        exercise, slowest = Exercise(name, run_solutions(name)), {False: 0, True: 0}
        assert exercise.score().earned == len(question_bank.load_questions(name))
        for question, definition in question_bank.load_questions(name).items():
            is_function = isinstance(definition, Function)
            slowest[is_function] = max(
                slowest[is_function], measure_milliseconds(exercise.evaluate_answer, question)
            )
        score_ms, validate_ms = (
            measure_milliseconds(exercise.score),
            measure_milliseconds(run_nbgrader_validate, name, repeats=1),
        )
        cells = f"{slowest[False]:.1f} | {slowest[True]:.0f} | {score_ms:.0f} | {validate_ms:.0f}"
        print(f"| {name} | {cells} | {validate_ms / score_ms:.0f}× |", flush=True)


def benchmark_practice(count=30):
    print("\n| practice topic | new problem, mean ms | check and solution, ms |\n|---|--:|--:|")
    for topic in TOPICS:
        random, widget = Random(0), practice(topic)
        generate_ms = (
            sum(
                measure_milliseconds(generate_problem, topic, random, repeats=1)
                for _ in range(count)
            )
            / count
        )
        widget.answer.value = str(float(widget.problem.answers[0]))
        print(f"| {topic} | {generate_ms:.1f} | {measure_milliseconds(widget.check_answer):.1f} |")


if __name__ == "__main__":
    benchmark_exercises()
    benchmark_practice()
