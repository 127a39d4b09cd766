"""Practice problems agree with SciPy, and the widget counts only unaided solutions."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from scipy.stats import entropy

from dtviz.checks import practice
from dtviz.checks.problems import TOPICS, generate_problem
from dtviz.checks.questions import Calculation, Rule
from dtviz.checks.results import State
from tests.widgets.tools import extract_text


def compute_entropy(counts, axis=0):
    return entropy(counts, base=2, axis=axis)


def compute_gini(counts):
    return 1 - np.sum(np.square(np.divide(counts, np.sum(counts))))


def compute_gain(counts):
    counts = np.asarray(counts)
    return compute_entropy(counts.sum(axis=0)) - np.average(
        compute_entropy(counts, axis=1), weights=counts.sum(axis=1)
    )


def find_best_threshold(table):
    x, is_yes = table.loc["x"].to_numpy(), (table.loc["class"] == "yes").to_numpy()

    def compute_gain_at(t):
        return compute_gain([np.bincount(is_yes[side], minlength=2) for side in (x <= t, x > t)])

    return max((sum(pair) / 2 for pair in pairwise(sorted(x))), key=compute_gain_at)


def compute_split_loss(table, t):
    x, y = table.to_numpy()
    return sum(side.mean() * y[side].var() for side in (x <= t, x > t))


def compute_alpha(node):
    def compute_cost(subtree):
        return subtree.weight / node.tree.root.weight * compute_gini(list(subtree.counts.values()))

    def find_leaves(subtree):
        return [leaf for child in subtree.children.values() for leaf in find_leaves(child)] or [
            subtree
        ]

    return (compute_cost(node) - sum(map(compute_cost, find_leaves(node)))) / (
        len(find_leaves(node)) - 1
    )


def solve_problem(topic, problem):
    """Compute the answer from the displayed prompt and data only."""
    data = problem.data
    return {
        "entropy": lambda: compute_entropy(data.iloc[0]),
        "gini": lambda: compute_gini(data.iloc[0].to_numpy()),
        "gain": lambda: compute_gain(data),
        "gain_ratio": lambda: compute_gain(data) / compute_entropy(data.sum(axis=1)),
        "gini_index": lambda: np.average(
            [*map(compute_gini, data.to_numpy())], weights=data.sum(axis=1)
        ),
        "missing_values": lambda: (
            compute_gain(data[:-1]) * data[:-1].sum().sum() / data.sum().sum()
        ),
        "threshold": lambda: find_best_threshold(data),
        "regression": lambda: compute_split_loss(
            data, float(problem.prompt.split("≤")[1].strip("?"))
        ),
        "alpha": lambda: compute_alpha(data),
    }[topic]()


@pytest.mark.parametrize("topic", TOPICS)
def test_check_and_worked_solution_agree_with_scipy(topic):
    random, solution_texts = Random(0), set()
    for _ in range(25):
        problem = generate_problem(topic, random)
        answer, worked_solution = solve_problem(topic, problem), problem.create_solution()
        assert problem.question.judge(f"{answer:.3f}").state == State.CORRECT
        assert problem.question.judge(f"{answer + 0.03:.3f}").state == State.WRONG
        assert pytest.approx(answer) in problem.answers
        solution_value = (
            worked_solution.numbers["after"] if topic == "regression" else worked_solution.value
        )
        assert pytest.approx(solution_value) in problem.answers
        solution_texts.add(worked_solution.text)
    assert len(solution_texts) >= 20


def get_page_text(widget):
    assert widget.error == ""
    return extract_text("".join(widget.view_state.main))


def test_widget_diagnoses_mistake_and_shows_solution_when_correct():
    widget = practice("entropy")
    answer = solve_problem("entropy", widget.problem)
    widget.answer.value = f"{answer * np.log(2):.3f}"
    assert "natural logarithms" in get_page_text(widget)
    assert f"{answer:.3f}" not in get_page_text(widget) + repr(widget)
    widget.answer.value = f"{answer:.3f}"
    widget.check_answer()
    assert "Correct" in get_page_text(widget)
    assert f"{answer:.3f}" in get_page_text(widget)
    assert widget.solved_count == 1


def test_answer_after_shown_solution_is_not_counted():
    widget = practice("gain")
    widget.show_solution()
    widget.answer.value = widget.view_state.stats["the answer"]
    assert (widget.result.state, widget.solved_count) == (State.CORRECT, 0)


def test_topic_change_resets_state():
    widget = practice("gini", seed=1)
    for topic in TOPICS:
        widget.answer.value = "<b>1</b>"
        assert "<b>1</b>" in get_page_text(widget)
        widget.show_solution()
        before = get_page_text(widget)
        widget.topic.value = topic
        assert get_page_text(widget) != before
        assert (widget.answer.value, widget.result, len(widget.view_state.main)) == ("", None, 1)


def test_only_first_problem_is_fixed_without_seed():
    def collect_pages(widget):
        return [(get_page_text(widget), widget.load_next_problem())[0] for _ in range(6)]

    first, second = collect_pages(practice("gain")), collect_pages(practice("gain"))
    assert first[0] == second[0]
    assert first != second
    assert collect_pages(practice("gain", seed=7)) == collect_pages(practice("gain", seed=7))


def test_displayed_answer_rounds_half_up():
    widget = practice("gini")
    widget.problem = replace(widget.problem, question=Calculation("q", Rule(lambda: 13 / 16)))
    widget.show_solution()
    assert widget.view_state.stats["the answer"] == "0.813"


def test_unknown_topic_error_suggests_closest():
    with pytest.raises(ValueError, match="Did you mean 'gain_ratio'"):
        practice("gain ratio")
