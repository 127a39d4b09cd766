"""A function that delegates to a library earns nothing, unless its question allows the call."""

import re
import sys

import pytest

from dtviz.checks import question_bank
from dtviz.checks.answers import ValidatedAnswer
from dtviz.checks.results import State
from tests.exercises.notebooks import evaluate_code, for_each_function, get_solution

IMPORTS = """
import dtviz, pandas as pd, scipy.stats, sklearn.ensemble, sklearn.metrics
from dtviz import explain, textbook
"""
LIBRARY_ANSWERS = [
    (
        "02_entropy",
        "entropy_of_counts",
        "lambda nets: scipy.stats.entropy(sum(map(pd.Series, nets)), base=2)",
    ),
    ("02_entropy", "entropy", "lambda y: scipy.stats.entropy(list(Counter(y).values()), base=2)"),
    ("02_entropy", "entropy", "lambda y: dtviz.entropy(y)"),
    ("02_entropy", "entropy", "lambda y: explain.entropy(y).value"),
    ("03_information_gain", "gain", "lambda x, y: dtviz.gain(x, y)"),
    ("03_information_gain", "gain", "lambda x, y: explain.gain(x, y).value"),
    ("03_information_gain", "gain", "lambda x, y: sklearn.metrics.mutual_info_score(x, y)"),
    ("03_information_gain", "id3", "lambda rows, y, _: dtviz.ID3Classifier().fit(rows, y)"),
    ("03_information_gain", "id3", "lambda rows, y, _: textbook.learn(pd.DataFrame(rows), y)"),
    ("04_gain_ratio", "gain_ratio", "dtviz.gain_ratio"),
    ("04_gain_ratio", "gain_ratio", "lambda x, y: dtviz.gain(x, y) / dtviz.intrinsic_value(x)"),
    ("05_gini_and_cart", "gini_index", "lambda x, y, group: dtviz.gini_index(x, y, subset=group)"),
    ("05_gini_and_cart", "best_group", "lambda x, y: explain.subsets(x, y).value[0]"),
    ("06_continuous_attributes", "best_threshold", "lambda x, y: explain.thresholds(x, y).value"),
    (
        "06_continuous_attributes",
        "best_threshold",
        "lambda x, y: dtviz.ID3Classifier().fit({'x': x}, y).tree_.root.threshold",
    ),
    (
        "13_limits_and_forests",
        "boost",
        """lambda x, y, n, rate: sklearn.ensemble.GradientBoostingRegressor(
            n_estimators=n, learning_rate=rate, max_depth=1
        ).fit(np.c_[x], y).predict(np.c_[x])""",
    ),
]


@pytest.mark.parametrize(("name", "question", "answer"), LIBRARY_ANSWERS)
def test_check_rejects_library_call(name, question, answer):
    result = evaluate_code(name, question, f"{IMPORTS}{question} = {answer}")
    assert (result.state, result.mistake) == (State.WRONG, "forbidden_call")


def test_check_rejects_library_call_whose_error_is_caught():
    code = get_solution("02_entropy", "entropy").replace("def entropy(", "def own_entropy(")
    code += """
def entropy(labels):
    import dtviz
    try:
        return dtviz.entropy([])
    except ValueError:
        return own_entropy(labels)
"""
    assert evaluate_code("02_entropy", "entropy", code).mistake == "forbidden_call"


@for_each_function
def test_check_rejects_call_to_question_bank(name, question):
    code = f"""
from dtviz.checks import question_bank
rule = question_bank.load_questions({name!r})[{question!r}].rule
def {question}(*arguments):
    return rule.expected(*arguments)
"""
    assert evaluate_code(name, question, code).mistake == "forbidden_call"


@for_each_function
def test_question_bank_holds_no_solution(name, question):
    """Each rule only validates a result, or needs a library call that the question forbids."""
    definition = question_bank.load_questions(name)[question]
    calls = set()

    def record_call(frame, event, _):
        if event == "call" and re.match("dtviz.checks|tests", frame.f_back.f_globals["__name__"]):
            calls.add((frame.f_globals.get("__name__", ""), frame.f_code.co_name))

    case = definition.generate_cases(0)[-1]
    sys.setprofile(record_call)
    try:
        expected = definition.rule.expected(*case)
    finally:
        sys.setprofile(None)
    needs_library = any(
        re.match(r"sklearn|dtviz\.(?!checks)", module) and function not in definition.may_use
        for module, function in calls
    )
    assert isinstance(expected, ValidatedAnswer) or needs_library


@pytest.mark.parametrize(
    ("name", "question", "code"),
    [
        ("03_information_gain", "gain", "entropy = lambda y: dtviz.entropy(y)"),
        ("03_information_gain", "gain", "entropy = lambda y: explain.entropy(y).value"),
        ("03_information_gain", "id3", "gain = dtviz.gain"),
        (
            "05_gini_and_cart",
            "best_group",
            "gini_index = lambda x, y, g: dtviz.gini_index(x, y, subset=g)",
        ),
        ("13_limits_and_forests", "boost", "DecisionTreeRegressor = dtviz.CARTRegressor"),
    ],
)
def test_check_accepts_call_in_may_use(name, question, code):
    assert evaluate_code(name, question, IMPORTS + code).state == State.CORRECT
