"""Correct answers that differ from the solutions pass, hidden tests included."""

from pathlib import Path

import pytest

from tests.exercises.notebooks import (
    evaluate_code,
    get_code_cells,
    load_source_notebook,
    run_cell,
    run_solutions,
)

ANSWERS = Path(__file__).with_name("alternative_solutions.txt").read_text().split("#> ")[1:]


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer.split()[1])
def test_check_accepts_alternative_solution(answer, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    name, question, code = answer.split(maxsplit=2)
    variables = run_solutions(name)
    run_cell(code, variables)
    assert run_cell(
        get_code_cells(load_source_notebook(name))[f"check_{question}"].source, variables
    ).startswith("Correct")


@pytest.mark.parametrize(
    ("name", "question", "answer", "unknown"),
    [
        ("03_information_gain", "root", "rout", "rout"),
        ("03_information_gain", "snow_in_town", "late", "late"),
        ("05_gini_and_cart", "carrier_group", {"air, van"}, "air, van"),
        ("06_continuous_attributes", "on_the_line", ["bad", "good"], "bad"),
        ("07_missing_values", "well_11", {"shallow": 0.5, "medium": 0.3, "deep": 0.2}, "medium"),
    ],
)
def test_check_reports_unknown_name(name, question, answer, unknown):
    result = evaluate_code(name, question, f"{question} = {answer!r}")
    assert result.message.startswith("Use only these names")
    assert result.details.endswith(repr(unknown))
