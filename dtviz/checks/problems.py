"""Generate practice problems, which are checked by the same rules as the exercises."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

import pandas as pd

import dtviz
from dtviz import explain
from dtviz.i18n import gettext, gettext_noop, pgettext
from dtviz.model import Node
from dtviz.rendering.formatting import format_exact

from .answers import TIE_TOLERANCE, get_options, is_match
from .question_bank.columns import expand_counts
from .question_bank.continuous_attributes import BEST_THRESHOLD
from .question_bank.cost_complexity_pruning import EFFECTIVE_ALPHA
from .question_bank.entropy import ENTROPY_OF_COUNTS
from .question_bank.gain_ratio import GAIN_RATIO
from .question_bank.gini_and_cart import GINI, GINI_INDEX
from .question_bank.information_gain import GAIN
from .question_bank.missing_values import GAIN_WITH_MISSING
from .question_bank.regression_trees import SPLIT_LOSS
from .questions import EXACT_TOLERANCE, Calculation, Rule

SPECIES = ("oak", "ash", "elm", "yew")
FEATURES = {
    "sky": ("sun", "cloud", "rain"),
    "size": ("small", "medium", "large"),
    "soil": ("clay", "loam", "sand"),
    "wind": ("calm", "breeze", "gale"),
}
MIN_ANSWER = 0.04  # Below this, three decimals cannot separate a correct answer from a wrong one.
# Mistakes that have no effect on some problems, such as 0 log 0 where no count is 0.
CONDITIONAL_MISTAKES = {
    *("zero_log_zero", "two_classes_only", "zero_iv", "zero_gain_skipped"),
    *("increase_not_divided", "children_for_leaves", "cost_not_scaled"),
    *("parent_taken_as_one", "entropy_before"),
}


@dataclass(frozen=True)
class PracticeProblem:
    """A prompt, the table or tree node that it refers to, its check and its worked solution."""

    prompt: str
    data: pd.DataFrame | Node
    question: Calculation
    create_solution: Callable[[], explain.Working]

    @property
    def answers(self) -> Sequence[float]:
        """The correct answer, or all that tie."""
        return get_options(self.question.rule.expected(*self.question.arguments))

    @property
    def is_unambiguous(self) -> bool:
        """Whether the answer is well separated from 0 and from the result of each mistake."""
        expected, margin = self.answers[0], 3 * self.question.tolerance
        return expected > MIN_ANSWER and all(
            not is_match(value, expected, margin)
            or (mistake in CONDITIONAL_MISTAKES and is_match(value, expected, TIE_TOLERANCE))
            for mistake, compute in self.question.rule.mistakes.items()
            for value in get_options(compute(*self.question.arguments))
        )


def _generate_class_counts(random: Random) -> tuple[dict[str, int], pd.DataFrame]:
    names = random.sample(SPECIES, random.choice([2, 2, 3, 3, 4]))
    counts = {name: random.randint(1 if i < 2 else 0, 9) for i, name in enumerate(names)}
    table = pd.DataFrame([counts], index=[pgettext("plants in a forest", "trees")])
    return counts, table.rename_axis(columns=gettext("species"))


def _generate_entropy_problem(random: Random) -> PracticeProblem:
    counts, table = _generate_class_counts(random)
    prompt = gettext("A forest has these trees. What is the entropy of their species, in bits?")
    question = Calculation("entropy", ENTROPY_OF_COUNTS, (list(counts.values()),))
    return PracticeProblem(prompt, table, question, partial(explain.entropy, counts))


def _generate_gini_problem(random: Random) -> PracticeProblem:
    counts, table = _generate_class_counts(random)
    prompt = gettext("A forest has these trees. What is the Gini impurity of their species?")
    question = Calculation("gini", GINI, (list(Counter(counts).elements()),))
    return PracticeProblem(prompt, table, question, partial(explain.gini, counts))


def _generate_split_problem(
    prompt: str, rule: Rule, solve: Callable[..., Any], random: Random, max_missing: int = 0
) -> PracticeProblem:
    """Generate branches of different sizes, so that omitting their weights changes the result."""
    name = random.choice(list(FEATURES))
    categories = FEATURES[name][: random.choice([2, 3, 3])]
    values: list[str | None] = list(categories)
    sizes = random.sample(range(2, 8), len(values))
    if max_missing:
        values, sizes = [*values, None], [*sizes, random.randint(1, max_missing)]
    counts = [(yes_count := random.randint(0, size), size - yes_count) for size in sizes]
    index = [value or gettext("(missing)") for value in values]
    table = pd.DataFrame(counts, index, ["yes", "no"]).rename_axis(columns=name)
    x = [values[i] for i in expand_counts(sizes)]
    y = [table.columns[k] for row in counts for k in expand_counts(row)]
    column = pd.Series(pd.Categorical(x, categories), name=name)
    solution = partial(solve, column, pd.Categorical(y, table.columns))
    prompt = gettext(prompt).format(feature=name)
    return PracticeProblem(prompt, table, Calculation("split", rule, (x, y)), solution)


def _add_sorted_feature(random: Random, y: Sequence[Any], target: str) -> pd.DataFrame:
    return pd.DataFrame({"x": sorted(random.sample(range(1, 21), len(y))), target: y})


def _transpose_table(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(range(1, len(table) + 1)).T.rename_axis(columns=gettext("row"))


def _generate_threshold_problem(random: Random) -> PracticeProblem:
    labels = ["yes", "no", *random.choices(["yes", "no"], k=4)]
    table = _add_sorted_feature(random, random.sample(labels, len(labels)), "class")
    table = table.iloc[random.sample(range(len(table)), len(table))]
    x, y = table["x"], table["class"]
    prompt = gettext("Which midpoint t gives the split x ≤ t the largest information gain?")
    question = Calculation("threshold", BEST_THRESHOLD, (list(x), list(y)), EXACT_TOLERANCE)
    solution = partial(explain.thresholds, x, y)
    return PracticeProblem(prompt, _transpose_table(table), question, solution)


def _generate_regression_problem(random: Random) -> PracticeProblem:
    table = _add_sorted_feature(random, random.choices(range(1, 13), k=random.choice([5, 7])), "y")
    x, y = table["x"], table["y"]
    left_count = random.randint(2, len(table) - 2)
    threshold = float(x[left_count - 1 : left_count + 1].mean())
    prompt = gettext(
        "A regression tree predicts y. What squared loss remains after the split x ≤ {threshold}?"
    ).format(threshold=format_exact(threshold))
    # Squaring a mean that was rounded to three decimals enlarges its error.
    question = Calculation("loss", SPLIT_LOSS, (list(x), list(y), threshold), tolerance=0.01)
    solution = partial(explain.split, x, y, "squared_error", threshold=threshold)
    return PracticeProblem(prompt, _transpose_table(table), question, solution)


def _generate_alpha_problem(random: Random) -> PracticeProblem:
    while True:
        labels = random.choices(["yes", "no"], k=random.choice([10, 12, 16]))
        table = _add_sorted_feature(random, labels, "y")
        tree = dtviz.CARTClassifier(max_leaf_nodes=4).fit(table[["x"]], table["y"]).tree_
        if internal_nodes := [node for node in tree if not node.is_leaf]:
            break
    node = random.choice(internal_nodes)
    prompt = gettext(
        "A leaf costs its proportion of all the rows times its Gini impurity. "
        "What is α_eff of the outlined node?"
    )
    question = Calculation("alpha", EFFECTIVE_ALPHA, (tree, node.id))
    return PracticeProblem(prompt, node, question, partial(explain.effective_alpha, node))


_GAIN_PROMPT = gettext_noop("Given these class counts, what is the information gain of {feature}?")
_GAIN_RATIO_PROMPT = gettext_noop("Given these class counts, what is the gain ratio of {feature}?")
_GINI_INDEX_PROMPT = gettext_noop("Given these class counts, what is the Gini index of {feature}?")

#: Each topic's title and problem generator.
TOPICS: dict[str, tuple[str, Callable[[Random], PracticeProblem]]] = {
    "entropy": (gettext_noop("Entropy"), _generate_entropy_problem),
    "gain": (
        gettext_noop("Information gain"),
        partial(_generate_split_problem, _GAIN_PROMPT, GAIN, explain.gain),
    ),
    "gain_ratio": (
        gettext_noop("Gain ratio"),
        partial(_generate_split_problem, _GAIN_RATIO_PROMPT, GAIN_RATIO, explain.gain_ratio),
    ),
    "gini": (gettext_noop("Gini impurity"), _generate_gini_problem),
    "gini_index": (
        gettext_noop("Gini index"),
        partial(_generate_split_problem, _GINI_INDEX_PROMPT, GINI_INDEX, explain.gini_index),
    ),
    "threshold": (gettext_noop("Best threshold"), _generate_threshold_problem),
    "missing_values": (
        gettext_noop("Missing values"),
        partial(
            _generate_split_problem, _GAIN_PROMPT, GAIN_WITH_MISSING, explain.gain, max_missing=4
        ),
    ),
    "alpha": (gettext_noop("Effective α"), _generate_alpha_problem),
    "regression": (gettext_noop("Squared loss"), _generate_regression_problem),
}


def generate_problem(topic: str, random: Random) -> PracticeProblem:
    """Draw problems on `topic` until one is unambiguous."""
    while not (problem := TOPICS[topic][1](random)).is_unambiguous:
        pass
    return problem
