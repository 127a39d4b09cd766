"""The questions of each exercise. Each expected value is computed at check time, not stored.

Saved notebooks refer to these exercises and questions by name, so none may be renamed, removed or
given a different answer. A changed question gets a new name.

Students can read this package, so it holds no code that would pass a function question. Each such
rule either calls a library that the question forbids, or only validates a result.
"""

import importlib
from functools import cache
from importlib import resources

import pandas as pd

from dtviz.i18n import gettext
from dtviz.rendering.choices import check_choice, suggest_choice

from ..questions import Question

EXERCISE_NAMES = (
    "02_entropy",
    "03_information_gain",
    "04_gain_ratio",
    "05_gini_and_cart",
    "06_continuous_attributes",
    "07_missing_values",
    "08_overfitting_and_pruning",
    "09_cost_complexity_pruning",
    "10_regression_trees",
    "11_multivariate_trees",
    "12_scikit_learn",
    "13_limits_and_forests",
)


@cache
def load_questions(exercise: str) -> dict[str, Question]:
    """Return the questions by name, from the module named after `exercise`."""
    check_choice("exercise", exercise, EXERCISE_NAMES)
    module = importlib.import_module(f"{__name__}.{exercise.partition('_')[2]}")
    return {question.name: question for question in module.QUESTIONS}


def load_table(name: str) -> pd.DataFrame:
    """Return one of the exercises' invented tables, with its rows numbered from 1."""
    directory = resources.files(__name__) / "data"
    names = sorted(file.name.removesuffix(".csv") for file in directory.iterdir())
    if name not in names:
        message = gettext("Unknown table {name!r}. {suggestion}")
        raise ValueError(message.format(name=name, suggestion=suggest_choice(name, names)))
    with (directory / f"{name}.csv").open() as file:
        table = pd.read_csv(file)
    return table.set_axis(range(1, len(table) + 1))
