"""Source notebooks earn every point, and the generated student notebooks earn none."""

import copy
import re
from pathlib import Path

import pytest

import dtviz
from dtviz.checks import question_bank
from dtviz.checks.exercise import WrongAnswerError
from dtviz.checks.messages import HINTS
from dtviz.checks.questions import Function
from dtviz.checks.results import State
from tests.exercises.notebooks import (
    EXERCISE_DIRECTORY,
    for_each_exercise,
    for_each_function,
    get_code_cells,
    get_solution,
    load_source_notebook,
    load_student_notebook,
    run_cell,
    run_solutions,
)

# Saved notebooks call these by name. Add to this list, and never remove from it.
RELEASED_QUESTIONS = {
    "02_entropy": "ent_dawn ent_dusk most_bits entropy_of_counts entropy breaks_it doubled",
    "03_information_gain": "ent_after_weather gain_route root snow_in_town gain id3 negative_gain",
    "04_gain_ratio": "iv_soil ratio_soil c45_root gain_ratio c45_choice serial_number",
    "05_gini_and_cart": """gini_parcels index_carrier n_splits carrier_group gini_index best_group
        stalls criteria""",
    "06_continuous_attributes": """thresholds gain_late_cut n_leaves on_the_line midpoints
        best_threshold after_log""",
    "07_missing_values": """rho_depth gain_depth well_11 rho_lined p_safe send_down weighted_gain
        two_gains""",
    "08_overfitting_and_pruning": """accuracy_full accuracy_leaf leaves_pre leaves_post
        should_prune choose_depth two_switches""",
    "09_cost_complexity_pruning": """cost_shallow alpha_hot leaves_left ccp_alpha effective_alpha
        weakest_link_path picked_on_test""",
    "10_regression_trees": """leaf_value loss_root loss_split squared_loss fit_stump mansion
        typing_slip""",
    "11_multivariate_trees": """weighted_sum n_right line goes_left direction new_weight
        checkerboard""",
    "12_scikit_learn": """n_columns decrease importance_income small_tree leaf_of coded_colours
        small_leaf""",
    "13_limits_and_forests": """p_left_out p_majority after_one_round out_of_bag vote boost
        no_better""",
}


def get_points(notebook):
    return {
        cell_id.removeprefix("check_"): cell.metadata.nbgrader.points
        for cell_id, cell in get_code_cells(notebook).items()
        if cell.metadata.nbgrader.grade
    }


def run_notebook(notebook):
    """Return the variables, each cell's printed output, and the last cell's score."""
    variables, cells = {"__name__": "__main__"}, get_code_cells(notebook)
    outputs = {
        cell_id: run_cell(cell.source, variables)
        for cell_id, cell in cells.items()
        if cell_id != "score"
    }
    return variables, outputs, eval(notebook.cells[-1].source, variables)


def test_no_question_is_renamed_or_removed():
    assert {
        name: sorted(question_bank.load_questions(name)) for name in question_bank.EXERCISE_NAMES
    } == {name: sorted(questions.split()) for name, questions in RELEASED_QUESTIONS.items()}
    assert [path.stem for path in sorted(EXERCISE_DIRECTORY.glob("source/*.ipynb"))] == list(
        RELEASED_QUESTIONS
    )


@for_each_exercise
def test_solutions_earn_all_points_with_hidden_tests(name, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    _, outputs, score = run_notebook(load_source_notebook(name))
    assert score.points == get_points(load_source_notebook(name))
    assert score.earned == score.possible > 0
    assert all(outputs[cell_id] for cell_id in outputs if cell_id.startswith("given_own"))


@for_each_exercise
def test_untouched_notebook_earns_nothing_without_errors(name, monkeypatch, capsys):
    variables, outputs, score = run_notebook(load_student_notebook(name))
    assert score.earned == 0
    assert set(score.states.values()) == {State.NOT_ATTEMPTED}
    assert capsys.readouterr().err == ""
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    for question in question_bank.load_questions(name):
        assert outputs[f"check_{question}"].startswith("Not attempted.")
        with pytest.raises(WrongAnswerError):
            run_cell(
                get_code_cells(load_source_notebook(name))[f"check_{question}"].source, variables
            )


@for_each_function
def test_hidden_tests_reject_lookup_table(name, question, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    variables = run_solutions(name)
    cases = question_bank.load_questions(name)[question].generate_cases(0)
    results_by_case = {
        repr(copy.deepcopy(case)): variables[question](*copy.deepcopy(case)) for case in cases
    }
    variables[question] = lambda *case: results_by_case.get(repr(case))
    run_cell(get_code_cells(load_student_notebook(name))[f"check_{question}"].source, variables)
    with pytest.raises(WrongAnswerError, match="hidden"):
        run_cell(get_code_cells(load_source_notebook(name))[f"check_{question}"].source, variables)


@for_each_exercise
def test_each_question_has_heading_points_and_three_hints(name):
    text = "\n".join(
        cell.source for cell in load_source_notebook(name).cells if cell.cell_type == "markdown"
    )
    headings = re.findall(r"(?m)^### Question (\d+): .+ \((\d+) points?\)$", text)
    points_by_question = get_points(load_source_notebook(name))
    assert headings == [
        (str(n), str(p)) for n, p in enumerate(points_by_question.values(), start=1)
    ]
    assert list(points_by_question) == list(question_bank.load_questions(name))
    assert {question: len(hints) for question, hints in HINTS[name].items()} == dict.fromkeys(
        points_by_question, 3
    )


@for_each_exercise
def test_student_notebook_and_package_omit_solutions(name):
    package = Path(dtviz.__file__).parent / "checks"
    files = [*package.rglob("*.py"), *package.glob("*.toml")]
    package_text = "\n".join(file.read_text() for file in files)
    student_text = "\n".join(cell.source for cell in load_student_notebook(name).cells)
    assert not re.search(r"SOLUTION|HIDDEN|require\(", student_text)
    assert not any(cell.get("outputs") for cell in load_student_notebook(name).cells)
    for question, definition in question_bank.load_questions(name).items():
        if isinstance(definition, Function):
            longest = max(get_solution(name, question).split("SOLUTION")[1].splitlines(), key=len)
            assert longest.strip() not in student_text + package_text
        else:
            assert get_code_cells(load_student_notebook(name))[question].source.startswith(
                f"{question} = ..."
            )
            assert "\n" not in get_code_cells(load_student_notebook(name))[question].source
