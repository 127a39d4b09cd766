"""Helpers that parse a worked solution and recompute its printed arithmetic."""

import math
import re
from html.parser import HTMLParser

import dtviz
from dtviz import explain
from tests.helpers import load_xy

NUMBER = r"−?\d+(?:\.\d+)?"
ARITHMETIC = re.compile(r"(?:[\d.+−×/()\[\]² ]|log₂)+")
FOOTNOTE = "Each number is rounded"


def evaluate_step(step):
    source = step.replace(" log₂", "*log₂").replace("₂", "2").replace("²", "**2")
    return eval(source.translate(str.maketrans("−×[]", "-*()")), {"log2": math.log2})


def parse_equations(text):
    """Yield each equation's purely numeric steps, as (sign, step)."""
    for equation in re.findall(r"^  \S.* [=≈] .*(?:\n {3,}[=≈] .*)*", text, re.MULTILINE):
        if "  " not in equation.splitlines()[0].strip():  # otherwise it is a table row
            _, *parts = re.split(r"\s+([=≈]) (?![^()]*\))", equation)  # not in Gain(D, x = 0)
            steps = zip(parts[::2], parts[1::2], strict=True)
            yield [(sign, step) for sign, step in steps if ARITHMETIC.fullmatch(step)]


def find_arithmetic_errors(solution):
    """Return the steps that do not give the printed result. Only a step after ≈ may be rounded."""
    errors = []
    for steps in filter(None, parse_equations(solution.text)):
        exact = [evaluate_step(step) for sign, step in steps if sign == "="]
        if not all(math.isclose(x, exact[0], rel_tol=1e-9, abs_tol=1e-12) for x in exact):
            errors.append(steps)
        if re.fullmatch(NUMBER, result := steps[-1][1]):
            unit, expected = 10.0 ** -len(result.partition(".")[2]), evaluate_step(result)
            has_footnote = FOOTNOTE in solution.text
            tolerance = 5 * unit + abs(expected) / 50 if has_footnote else 0.500001 * unit
            errors += [step for _, step in steps if abs(evaluate_step(step) - expected) > tolerance]
    for fraction, percent in re.findall(r"([\d.]+/[\d.]+) [=≈] ([\d.]+)%", solution.text):
        unit = 10.0 ** -len(percent.partition(".")[2])
        if abs(100 * evaluate_step(fraction) - float(percent)) > 0.500001 * unit:
            errors.append(fraction)
    return errors


def find_line(solution, prefix):
    """Return the first line that starts with `prefix`, with single spaces."""
    lines = (" ".join(line.split()) for line in solution.text.splitlines())
    return next(line for line in lines if line.startswith(prefix))


def flatten_text(solution):
    return " ".join(solution.text.split())


class ParsedHtml(HTMLParser):
    """The tags and the text of a fragment. Parsing fails unless every tag is closed in order."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self._open_tags = set(), "", []
        self.feed(html)
        assert not self._open_tags

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._open_tags.append(tag)

    def handle_endtag(self, tag):
        assert self._open_tags.pop() == tag

    def handle_data(self, text):
        self.text += text


def fit_dataset(estimator_class, name, **params):
    return estimator_class(**params).fit(*load_xy(name))


def fit_column(x, y, estimator_class=dtviz.CARTClassifier, **params):
    return estimator_class(**params).fit({"x": x}, y)


def generate_solutions(model, X, y, max_nodes=6):
    """Yield the result of each `explain` function that applies to a fitted model."""
    tree = model.tree_
    nodes = list(tree)
    for node in nodes[: max_nodes - 2] + nodes[max_nodes - 2 :][-2:]:
        yield explain.node(node)
        yield explain.candidates(node)
        if not node.is_leaf:
            yield explain.blanks(node)
            yield explain.intrinsic_value(node)
            yield explain.effective_alpha(node)
    for column in tree.schema.columns[:4]:
        if column.is_categorical:
            yield explain.subsets(model, column.name)
        if column.is_ordered or not column.is_categorical:
            yield explain.thresholds(model, column.name)
    yield (explain.entropy if tree.classes else explain.squared_loss)(model)
    yield explain.weakest_link(model)
    yield explain.cost_complexity(model, 0.01)
    yield explain.prediction(model, X.iloc[[0]])
    yield explain.prediction(model, dict.fromkeys(X.columns))
    weights = [1 + index % 3 / 7 for index in range(len(y))]
    for result in (
        dtviz.post_prune(model, X[::2], y[::2]),
        dtviz.post_prune(model, X, y, sample_weight_valid=weights),
        dtviz.pre_prune(model, X, y, X, y),
    ):
        yield explain.pruning(result)
        if result.steps:
            yield explain.pruning(result, 0)
