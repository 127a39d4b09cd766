"""Each known mistake is diagnosed, and has its own message."""

import copy

import nbformat
import pytest

from dtviz.checks import Exercise, guarded_call, question_bank
from dtviz.checks.messages import MISTAKES
from dtviz.checks.results import State
from tests.exercises.mistakes import WRONG_ANSWERS
from tests.exercises.notebooks import (
    EXERCISE_DIRECTORY,
    evaluate_code,
    for_each_function,
    get_solution,
    run_solutions,
)


@pytest.mark.parametrize(
    "wrong", WRONG_ANSWERS, ids=lambda wrong: f"{wrong.question}-{wrong.mistake}"
)
def test_check_diagnoses_mistake(wrong, monkeypatch):
    if wrong.mistake == "infinite_loop":
        monkeypatch.setattr(guarded_call, "TIMEOUT_SECONDS", 0.05)
    result = evaluate_code(wrong.exercise, wrong.question, wrong.code)
    assert result.state in (State.WRONG, State.ERROR)
    assert (result.mistake, result.message) == (wrong.mistake, MISTAKES[wrong.mistake])


@pytest.mark.parametrize(
    ("name", "question", "old", "new"),
    [
        ("03_information_gain", "id3", "return majority", "return labels[0]"),
        ("03_information_gain", "id3", "return majority", "return labels[-1]"),
        ("05_gini_and_cart", "best_group", "range(1, len(distinct))", "[1]"),
        ("10_regression_trees", "fit_stump", "len(side) *", "1 *"),
    ],
)
def test_rare_bug_is_shown_on_small_input(name, question, old, new):
    details = evaluate_code(name, question, get_solution(name, question).replace(old, new)).details
    call = details.split("found:")[1].split("Your result:")[0].strip()
    assert len(eval(call, {question: lambda column, *_: column})) <= 5


@pytest.mark.parametrize(
    ("lesson", "defined", "question"),
    [
        ("02_entropy", "entropy", "entropy_of_counts"),
        ("02_entropy", "entropy", "entropy"),
        ("06_continuous_attributes", "find_midpoints", "midpoints"),
    ],
)
def test_function_copied_from_lesson_fails(lesson, defined, question):
    cells = nbformat.read(
        EXERCISE_DIRECTORY.parent / "notebooks" / f"{lesson}.ipynb", as_version=4
    ).cells
    (code,) = (cell.source for cell in cells if cell.source.startswith(f"def {defined}("))
    pasted = code.split("\n\n\n")[0].replace(defined, question, 1)
    assert evaluate_code(lesson, question, pasted).state in (State.WRONG, State.ERROR)


def test_every_mistake_is_tested_and_has_distinct_message():
    assert {wrong.mistake for wrong in WRONG_ANSWERS} == set(MISTAKES)
    assert len(set(MISTAKES.values())) == len(MISTAKES) >= 25


@pytest.mark.parametrize("name", question_bank.EXERCISE_NAMES)
def test_every_rule_mistake_has_message(name):
    for question in question_bank.load_questions(name).values():
        assert set(question.rule.mistakes) <= set(MISTAKES)


@for_each_function
def test_check_rejects_constant_function(name, question):
    """The constant is correct for the first case, or for the last."""
    correct, cases = (
        run_solutions(name)[question],
        question_bank.load_questions(name)[question].generate_cases(0),
    )
    for case in (cases[0], cases[-1]):
        constant = correct(*copy.deepcopy(case))
        result = Exercise(name, {question: lambda *_, c=constant: c}).evaluate_answer(question)
        assert result.state == State.WRONG
        assert result.mistake == ("no_return" if constant is None else "constant")
