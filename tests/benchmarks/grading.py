"""`dtviz grade` beside plain `nbgrader autograde`, on a generated class, in wall-clock time.

python -m tests.benchmarks.grading                          30 students, one exercise
python -m tests.benchmarks.grading --students 3 --exercise all

The first student has every answer correct. Of the others' answers, 20% are missing and 10% wrong.
The run fails unless all grades agree. nbgrader's own setup, `generate_assignment`, is not timed.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from dtviz.checks.question_bank import EXERCISE_NAMES
from tests.grading.helpers import NbgraderCourse, NotebookBuilder, read_grades, run_grade


def generate_submissions(directory, student_count, exercises):
    rng = random.Random(student_count)
    for number in range(student_count):
        for exercise in exercises:
            builder = NotebookBuilder(exercise)
            for name in builder.answer_ids:
                draw = rng.random() if number else 1
                if draw < 0.2:
                    builder.clear_answers(name)
                elif draw < 0.3:
                    is_function = f"def {name}(" in builder.source.handout_code[name]
                    wrong_answer = (
                        f"def {name}(*args): return 0.5" if is_function else f"{name} = -7"
                    )
                    builder.set_code(name, wrong_answer)
            # Every notebook is distinct, so that no cache can skip one.
            builder.insert_cell(f"student = {number}", after="setup").write_file(
                directory / f"student{number:02}"
            )


def measure_seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument(
        "--exercise", choices=[*EXERCISE_NAMES, "all"], default="03_information_gain"
    )
    arguments = parser.parse_args()
    exercises = EXERCISE_NAMES if arguments.exercise == "all" else [arguments.exercise]

    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        generate_submissions(directory / "class", arguments.students, exercises)
        course = NbgraderCourse(directory / "course", exercises)
        course.collect_submissions(directory / "class")
        dtviz_seconds = measure_seconds(
            lambda: run_grade(directory, source=course.directory / "source")
        )
        cached_seconds = measure_seconds(
            lambda: run_grade(directory, source=course.directory / "source")
        )
        nbgrader_seconds = measure_seconds(course.run_autograde)
        dtviz_scores = {
            (r["student"], r["exercise"]): float(r["score"]) for r in read_grades(directory)
        }
        nbgrader_scores = course.export_scores()
    assert dtviz_scores == nbgrader_scores, sorted(dtviz_scores.items() ^ nbgrader_scores.items())

    print("| notebooks | dtviz grade s | run again s | nbgrader autograde s | speed | scores |")
    print("|---" * 6 + "|")
    times = f"{dtviz_seconds:.1f} | {cached_seconds:.1f} | {nbgrader_seconds:.1f}"
    print(f"| {len(dtviz_scores)} | {times} | {nbgrader_seconds / dtviz_seconds:.1f}× | equal |")


if __name__ == "__main__":
    main()
