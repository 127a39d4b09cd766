"""Merge the student's code, in the student's order, with the instructor's locked cells.

Locked cells always come from the source, so editing, copying or deleting one changes no score.
All of the student's code is run, in whichever cell it was typed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbgrader.utils import is_solution

from dtviz.grading.sources import SourceNotebook
from dtviz.grading.submissions import SubmittedCell


@dataclass(frozen=True)
class ExecutionStep:
    """Code to run. `grade_id` names the source cell that it is, or that it answers."""

    code: str
    grade_id: str = ""
    cell_number: int = 0  # In the student's notebook; 0 for the instructor's code.

    @property
    def is_student_code(self) -> bool:
        return self.cell_number > 0


def build_execution_plan(
    cells: Sequence[SubmittedCell], source: SourceNotebook
) -> list[ExecutionStep]:
    """Return the steps that grade `cells` against `source`."""
    cells = [_restore_grade_id(cell, source) for cell in cells]
    edited_ids = {cell.grade_id for cell in cells if not _is_unedited(cell, source)}
    steps = []
    for cell in cells:
        source_cell = source.cells.get(cell.grade_id)
        is_edited = not _is_unedited(cell, source)
        if source_cell is not None and is_solution(source_cell):
            # An unedited copy of an answer cell must not overwrite the answer.
            if is_edited or cell.grade_id not in edited_ids:
                steps.append(ExecutionStep(cell.text, cell.grade_id, cell.number))
            continue
        if cell.is_code and is_edited and cell.text.strip():
            steps.append(ExecutionStep(cell.text, cell_number=cell.number))
        if source_cell is not None:
            steps.append(ExecutionStep(source_cell.source, cell.grade_id))
    return _append_test_retries(_restore_deleted_cells(steps, source), source)


def _is_unedited(cell: SubmittedCell, source: SourceNotebook) -> bool:
    handout_code = source.handout_code.get(cell.grade_id)
    return handout_code is not None and cell.text.strip() == handout_code.strip()


def _restore_grade_id(cell: SubmittedCell, source: SourceNotebook) -> SubmittedCell:
    """Identify a cell without metadata, if its text equals that of exactly one handout cell."""
    if cell.grade_id in source.cells:
        return cell
    text = cell.text.strip()
    matches = [grade_id for grade_id, code in source.handout_code.items() if code.strip() == text]
    return replace(cell, grade_id=matches[0] if len(matches) == 1 else "")


def _restore_deleted_cells(
    steps: Sequence[ExecutionStep], source: SourceNotebook
) -> list[ExecutionStep]:
    """Insert a deleted setup cell as early as possible, and a test before the next question."""
    steps = list(steps)
    source_ids = list(source.cells)
    for position, grade_id in enumerate(source_ids):
        step_ids = [step.grade_id for step in steps]
        if grade_id in step_ids or is_solution(source.cells[grade_id]):
            continue
        preceding = [step_ids.index(name) for name in source_ids[:position] if name in step_ids]
        following = [step_ids.index(name) for name in source_ids[position:] if name in step_ids]
        index = max(preceding, default=-1) + 1
        if grade_id in source.points:
            index = max(index, min(following, default=len(steps)))
        steps.insert(index, ExecutionStep(source.cells[grade_id].source, grade_id))
    return steps


def _append_test_retries(steps: list[ExecutionStep], source: SourceNotebook) -> list[ExecutionStep]:
    """Repeat each test whose answer may follow it, and drop the steps after the last test."""
    source_ids = list(source.cells)
    retries = []
    for test_id in source.points:
        test_index = max(index for index, step in enumerate(steps) if step.grade_id == test_id)
        later_ids = source_ids[source_ids.index(test_id) :]
        if any(
            step.is_student_code and step.grade_id not in later_ids for step in steps[test_index:]
        ):
            retries.append(steps[test_index])
    steps = steps + retries
    last_index = max(index for index, step in enumerate(steps) if step.grade_id in source.points)
    return steps[: last_index + 1]
