"""Run an execution plan and score its test cells.

A result contains no text that the student's code produced, only fixed messages. So nothing that
the code reads from a hidden test can reach a feedback page.
"""

import builtins
import copy
from collections.abc import Sequence
from dataclasses import replace

from nbformat import NotebookNode, v4
from nbgrader.utils import determine_grade

from dtviz.checks.messages import MISTAKES
from dtviz.checks.results import State
from dtviz.grading.execution import CellResult, NotebookExecutor
from dtviz.grading.execution_plan import ExecutionStep
from dtviz.grading.records import GradeRecord, QuestionScore
from dtviz.grading.settings import Status
from dtviz.grading.sources import SourceNotebook
from dtviz.i18n import gettext, gettext_noop

MAX_ANSWER_LENGTH = 5000
ABORTED_TEST_FEEDBACK = {
    Status.TIMEOUT: gettext_noop("Your code exceeded the time limit during this test."),
    Status.OUT_OF_MEMORY: gettext_noop("Your code exceeded the memory limit during this test."),
    Status.CRASHED: gettext_noop("Your code terminated Python during this test."),
}
ABORTED_CELL_NOTES = {
    Status.TIMEOUT: gettext_noop("Cell {cell} exceeded the time limit. Later cells were run."),
    Status.OUT_OF_MEMORY: gettext_noop(
        "Cell {cell} exceeded the memory limit. Later cells were run."
    ),
    Status.CRASHED: gettext_noop("Cell {cell} terminated Python. Later cells were run."),
}


def score_notebook(
    steps: Sequence[ExecutionStep], source: SourceNotebook, executor: NotebookExecutor
) -> GradeRecord:
    """Run `steps`, keeping each test's best attempt. The caller fills in the record's student."""
    unscored = {test_id: _create_question(test_id, steps, source) for test_id in source.points}
    scored: dict[str, QuestionScore] = {}
    status, notes, answer_failed = Status.OK, [], False
    for step in steps:
        is_test, previous = step.grade_id in source.points, scored.get(step.grade_id)
        if previous and previous.score == previous.max_score:
            continue
        if executor.is_timed_out:
            status = Status.TIMEOUT
            notes.append(gettext("The notebook exceeded its time limit. Later cells were not run."))
            break
        result = executor.run_cell(step.code)
        if status == Status.OK:
            status = result.status
        if is_test:
            attempt = _score_test(unscored[step.grade_id], source.cells[step.grade_id], result)
            if answer_failed and not attempt.is_attempted:
                feedback = gettext("Your cell failed before it defined an answer.")
                attempt = replace(unscored[step.grade_id], feedback=feedback)
            scored[step.grade_id] = max(
                previous or attempt, attempt, key=lambda entry: (entry.score, entry.is_attempted)
            )
        note = _describe_failure(step, result, is_test)
        if note and note not in notes:
            notes.append(note)
        if step.grade_id:
            answer_failed = step.is_student_code and bool(note)
    questions = list((unscored | scored).values())
    score = sum(question.score for question in questions)
    return GradeRecord("", source.name, score, source.max_score, status, questions, notes)


def _create_question(
    test_id: str, steps: Sequence[ExecutionStep], source: SourceNotebook
) -> QuestionScore:
    """Return the result of a test that has not run."""
    answer_id = source.find_answer_id(test_id)
    answer = "\n\n".join(step.code for step in steps if step.grade_id == answer_id)
    return QuestionScore(
        title=source.find_title(test_id),
        max_score=source.points[test_id],
        score=0,
        feedback=gettext("Not run."),
        answer=answer[:MAX_ANSWER_LENGTH],
    )


def _score_test(question: QuestionScore, cell: NotebookNode, result: CellResult) -> QuestionScore:
    """Return `question` with the score and feedback for `result`."""
    if result.status != Status.OK:
        return replace(question, feedback=gettext(ABORTED_TEST_FEEDBACK[result.status]))
    question = replace(question, score=_compute_nbgrader_score(cell, result))
    state, mistake = result.check.get("state"), str(result.check.get("mistake"))
    if question.score == question.max_score and not result.error_type:
        feedback = gettext("Correct.")
    elif state == State.NOT_ATTEMPTED or result.error_type == "NotImplementedError":
        return replace(question, feedback=gettext("Not attempted."), is_attempted=False)
    elif mistake in MISTAKES:
        return replace(question, feedback=gettext(MISTAKES[mistake]), mistake=mistake)
    elif state == State.CORRECT:
        feedback = gettext("This passed the check in your notebook, but failed a hidden test.")
    elif state == State.ERROR:
        feedback = gettext("Your code raised an exception. The notebook's check shows the line.")
    elif question.score:
        feedback = gettext("Partly correct.")
    else:
        feedback = gettext("Incorrect. Run the question's check for details.")
    return replace(question, feedback=feedback)


def _compute_nbgrader_score(cell: NotebookNode, result: CellResult) -> float:
    """Apply nbgrader's rule without stderr, since a warning is not a wrong answer."""
    cell = copy.copy(cell)
    cell.outputs = []
    if result.error_type:
        cell.outputs = [NotebookNode(output_type="error")]
    elif result.value:
        cell.outputs = [v4.new_output("execute_result", {"text/plain": result.value})]
    try:
        return determine_grade(cell)[0] or 0
    except ValueError:  # The partial credit exceeds the cell's points.
        return 0


def _describe_failure(step: ExecutionStep, result: CellResult, is_test: bool) -> str:
    """Return a note on a step that failed, or "" if the question's feedback covers it."""
    if result.status != Status.OK:
        message = gettext(ABORTED_CELL_NOTES[result.status])
    elif is_test or result.error_type in ("", "NotImplementedError", "WrongAnswerError"):
        return ""
    elif hasattr(builtins, result.error_type):
        message = gettext("Cell {cell} raised {error_type}.")
    else:  # The student's code chose this name, so it could contain hidden test data.
        message = gettext("Cell {cell} raised an exception.")
    return message.format(cell=step.grade_id or step.cell_number, error_type=result.error_type)
