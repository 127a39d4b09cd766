"""Checks accept any notation of a correct answer, and never raise."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtviz.checks import Exercise, question_bank
from dtviz.checks.answers import parse_number
from dtviz.checks.questions import Calculation, Rule, such_that
from dtviz.checks.results import State

EXERCISE_BY_QUESTION = {
    question: name
    for name in question_bank.EXERCISE_NAMES
    for question in question_bank.load_questions(name)
}


def evaluate_answer(question, answer):
    return Exercise(EXERCISE_BY_QUESTION[question], {question: answer}).evaluate_answer(question)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        *[
            ("gini_parcels", answer)
            for answer in (24 / 49, 0.49, "24/49", " 24 / 49 ", "0.490", "49%", "０.４９")
        ],
        ("gini_parcels", Fraction(24, 49)),
        ("gini_parcels", Decimal("0.490")),
        ("gini_parcels", np.float32(0.4898)),
        ("gini_parcels", np.array([0.49])),
        ("weighted_sum", "−1/2"),
        ("n_splits", 15.0),
        ("root", " Route "),
        *[("snow_in_town", answer) for answer in ("Yes.", "“yes”", "'yes'")],
        ("gini_parcels", ".49"),
        *[("doubled", answer) for answer in ("C", "(c)", "c.", "ｃ", "c。")],
        ("carrier_group", {"rail", "bike"}),
        ("carrier_group", ["Van", "air"]),
        ("on_the_line", ("flat", "Good")),
        ("on_the_line", np.array(["flat", "good"])),
        ("well_11", {"deep": "1/5", "Middle": 0.3, "shallow": Fraction(1, 2)}),
        ("well_11", pd.Series({"deep": 0.2, "middle": 0.3, "shallow": 0.5})),
        ("breaks_it", [1, 2, 3, 3]),
        ("stalls", [[1, 0], [11, 4]]),
        ("line", (0.5, -1, "-1/4")),
    ],
)
def test_check_accepts_equivalent_notation(question, answer):
    assert evaluate_answer(question, answer).state == State.CORRECT


@pytest.mark.parametrize(
    ("question", "answer", "expected_text"),
    [
        ("ent_dawn", (0, 863), "with a point, not a comma"),
        ("ent_dawn", "0,863", "with a point, not a comma"),
        ("ent_dawn", "1/0", "one number"),
        ("ent_dawn", True, "one number"),
        ("ent_dawn", 10**400, "not the answer"),
        ("ent_dawn", "0.863 bits", "no unit"),
        ("snow_in_town", True, "yes, no"),
        ("well_11", {"shallow": 0.5, "middle": 0.3}, "an entry for each of"),
        ("id3", lambda rows, labels, domains: (labels[0], len(rows)), "a label, or a pair"),
        ("leaf_of", lambda left, *_: [left.index(-1)], "the index of a node"),
        ("doubled", "abcd", "letters a to d"),
        ("doubled", 3, "letters a to d"),
        ("root", ["route", "hour"], "a name in quotes"),
        ("root", "weather", "not the answer"),
        ("thresholds", [35, 42.5], "not the answer"),
        ("well_11", [0.5, 0.3, 0.2], "a dict"),
        ("breaks_it", "abc", "a list of labels"),
        ("stalls", [(6.5, 0), (5.5, 4)], "whole numbers"),
        ("line", (1, -2), "three numbers"),
        ("small_tree", "tree", "DecisionTreeClassifier"),
        ("entropy", 0.863, "should be a function"),
    ],
)
def test_check_explains_wrong_answer_form(question, answer, expected_text):
    assert evaluate_answer(question, answer).state == State.WRONG
    assert expected_text in evaluate_answer(question, answer).message


def test_unfilled_dict_template_is_not_attempted():
    assert (
        evaluate_answer("well_11", {"shallow": ..., "middle": ..., "deep": ...}).state
        == State.NOT_ATTEMPTED
    )


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
any_value = st.recursive(
    atoms,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(atoms, inner, max_size=3),
    max_leaves=5,
)
CALCULATIONS = [
    q
    for q in EXERCISE_BY_QUESTION
    if isinstance(question_bank.load_questions(EXERCISE_BY_QUESTION[q])[q], Calculation)
]


@given(any_value)
def test_calculation_check_never_raises(answer):
    for question in CALCULATIONS:
        assert evaluate_answer(question, answer)._repr_html_()


@given(st.sampled_from(sorted(set(EXERCISE_BY_QUESTION) - set(CALCULATIONS))), any_value)
def test_function_check_rejects_any_constant(question, value):
    assert evaluate_answer(question, lambda *_: value).state != State.CORRECT


@given(st.fractions(-1000, 1000, max_denominator=1000))
def test_parse_number_reads_fraction_text(fraction):
    assert parse_number(str(fraction)) == float(fraction)


def test_result_html_escapes_answer():
    html = evaluate_answer("ent_dawn", "<b>$x$</b> R&D")._repr_html_()
    assert "&lt;b&gt;$x$&lt;/b&gt; R&amp;D" in html
    assert html.startswith('<div class="mathjax_ignore ')


def test_calculation_with_predicate_reports_undiagnosed_answer():
    question = Calculation(
        "root", Rule(such_that(lambda n, root: root * root == n, "a root")), (9,)
    )
    assert (question.judge(2).state, question.judge(2).mistake) == (State.WRONG, "")
    assert question.judge(-3).state == State.CORRECT
