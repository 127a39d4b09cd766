"""Checks of a student's function, defined in IPython as in a notebook."""

import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from dtviz.checks import Exercise, guarded_call, require
from dtviz.checks.exercise import WrongAnswerError
from dtviz.checks.results import State

CORRECT_CODE = """
def midpoints(values, labels):
    v = sorted(set(values))
    at = {a: {y for x, y in zip(values, labels) if x == a} for a in v}
    return [(a + b) / 2 for a, b in zip(v, v[1:]) if len(at[a] | at[b]) > 1]
"""
EXERCISE_NAME = "06_continuous_attributes"


@pytest.fixture
def evaluate_cell(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path))

    def run_and_evaluate(cell, question="midpoints"):
        shell.run_cell(cell).raise_error()
        return Exercise(EXERCISE_NAME, shell.user_ns).evaluate_answer(question)

    return run_and_evaluate


def test_error_result_shows_student_line(evaluate_cell):
    result = evaluate_cell(
        "def midpoints(values, labels):\n    v = sorted(values)\n    return [v[1] / 2]"
    )
    assert result.state == State.ERROR
    assert "IndexError: list index out of range" in result.details
    assert "line 3 of its cell, in midpoints:\n    return [v[1] / 2]" in result.details


def test_failure_shows_smallest_input(evaluate_cell):
    result = evaluate_cell(
        CORRECT_CODE.replace("v[1:]", "v[1:3]")
    )  # Correct for up to three distinct values.
    values, _ = eval(result.details.splitlines()[1].strip().removeprefix("midpoints"))
    assert len(values) == len(set(values)) == 4
    assert "Expected result:" in result.details


@pytest.mark.parametrize("body", ["raise NotImplementedError", "pass", "...", '"""Later."""'])
def test_empty_body_is_not_attempted(evaluate_cell, body):
    assert evaluate_cell(f"def midpoints(values, labels):\n    {body}").state == State.NOT_ATTEMPTED


def test_unwritten_helper_is_reported(evaluate_cell):
    evaluate_cell("def midpoints(values, labels):\n    raise NotImplementedError")
    result = evaluate_cell(
        "def best_threshold(x, y):\n    return midpoints(x, y)[0]", "best_threshold"
    )
    assert "calls a function that you have not written yet" in result.message


@pytest.mark.parametrize(
    "statement",
    [
        "print('x' * 1000)",
        "import warnings; warnings.warn('careful')",
        "values.append(values[0]); labels.append(labels[0])",
        "import numpy as np; values = np.array(values)",
    ],
)
def test_side_effects_are_suppressed(evaluate_cell, capsys, statement):
    assert (
        evaluate_cell(CORRECT_CODE.replace("    v =", f"    {statement}\n    v =")).state
        == State.CORRECT
    )
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("while True: pass", "infinite_loop"),
        ("while True: print(1)", "infinite_loop"),
        ("while True:\n        try: 1 / 0\n        except Exception: pass", "infinite_loop"),
        ("while True:\n        try: 1 / 0\n        except: pass", "infinite_loop"),
        ("while True:\n        try: sorted(values)\n        except: continue", "infinite_loop"),
        (
            "while True:\n        try:\n            while True: pass\n        except: pass",
            "infinite_loop",
        ),
        ("try:\n        while True: pass\n    except: return []", "infinite_loop"),
        (
            "def f():\n        while 1: pass\n    while 1:\n        try: f()\n        except: pass",
            "infinite_loop",
        ),
        ("while True:\n        yield 1\n        while True: pass", "infinite_loop"),
        ("return input('values? ')", "input_requested"),
        (
            "while True:\n        try: return [float(input())]\n        except: pass",
            "input_requested",
        ),
        ("return midpoints(values, labels)", "infinite_recursion"),
        ("raise SystemExit", ""),
    ],
)
def test_nonterminating_function_is_stopped(evaluate_cell, body, mistake, monkeypatch):
    if mistake == "infinite_loop":  # Other cases keep the full timeout, for slow machines.
        monkeypatch.setattr(guarded_call, "TIMEOUT_SECONDS", 0.2)
    previous_trace = sys.gettrace()
    result = evaluate_cell(f"def midpoints(values, labels):\n    {body}")
    assert (result.state, result.mistake) == (State.ERROR, mistake)
    assert sys.gettrace() is previous_trace


def test_timeout_in_deep_recursion_is_diagnosed_as_recursion(evaluate_cell):
    cell = """
def midpoints(values, labels, depth=0):
    while depth > 40: pass
    return midpoints(values, labels, depth + 1)
"""
    assert evaluate_cell(cell).mistake == "infinite_recursion"


def test_always_raising_function_is_not_diagnosed_as_no_return(evaluate_cell):
    result = evaluate_cell("def midpoints():\n    return []")
    assert (result.state, result.mistake) == (State.ERROR, "")
    assert "TypeError" in result.details


@pytest.mark.parametrize("order", ["midpoints(x, y)", "midpoints(x, y)[::-1]"])
def test_any_tied_best_threshold_passes(evaluate_cell, order):
    cell = f"""{CORRECT_CODE}
from dtviz import gain
def best_threshold(x, y):
    return max({order}, key=lambda t: round(gain([v <= t for v in x], y), 9), default=None)
"""
    assert evaluate_cell(cell, "best_threshold").state == State.CORRECT


def test_require_fails_on_hidden_case_without_revealing_it():
    variables = {"__name__": "__main__"}
    exec(CORRECT_CODE, variables)
    require(EXERCISE_NAME, "midpoints", variables["midpoints"], cases=[(([1, 4], "ab"), [2.5])])
    with pytest.raises(WrongAnswerError, match=r"^midpoints fails a hidden test\.$"):
        require(EXERCISE_NAME, "midpoints", variables["midpoints"], cases=[(([1, 4], "ab"), [2])])


def test_hint_prints_one_more_on_each_call(capsys):
    exercise = Exercise(EXERCISE_NAME, {})
    for hint_count in (1, 2, 3, 3):
        exercise.hint("midpoints")
        assert capsys.readouterr().out.count("Hint ") == hint_count


def test_score_reevaluates_current_answers():
    answers = {"n_leaves": 3, "gain_late_cut": 0.5}
    exercise = Exercise(EXERCISE_NAME, answers)
    assert repr(exercise.score(n_leaves=2, gain_late_cut=1)).startswith("Score so far: 2 of 3")
    answers["n_leaves"] = 4
    assert exercise.score().earned == 0


def test_unknown_name_error_lists_choices():
    with pytest.raises(ValueError, match="02_entropy"):
        Exercise("entropy")
    with pytest.raises(ValueError, match="midpoints"):
        Exercise(EXERCISE_NAME).check("midpoint")
    with pytest.raises(ValueError, match="Did you mean 'loaves'"):
        Exercise(EXERCISE_NAME).table("loafs")
