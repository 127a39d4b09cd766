"""Write docs/reference.md from the docstrings of the public names.

With --check, write nothing, and fail if the page is out of date. Either way, a public function
that does not document its parameters, its result and an example is an error.
"""

import argparse
import inspect
import pkgutil
import sys
from annotationlib import Format
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import docstring_parser

import dtviz

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
INTRODUCTION = """# Reference

Every public name. `help(name)`, or Shift+Tab in a notebook, shows the same text with an example.
Names that no page mentions may change between releases. The commands are described in
[Installing](install.md) and [Teaching](teaching.md).

`python .ci/make_reference.py` writes this page from the docstrings.
"""


def list_names(module: str) -> str:
    names = pkgutil.resolve_name(f"dtviz.{module}").__all__
    return " ".join(f"{module}.{name}" for name in names if name.islower())


# Heading, page that explains the topic, names below `dtviz`, and for a class its public members.
SECTIONS: list[tuple[str, str, str | dict[str, str]]] = [
    ("Tables", "datasets.md", list_names("datasets")),
    ("Files", "your-data.md", {
        "read_table": "",
        "files.Sheet": "read of questions change table for_learning learning_notes",
    }),
    ("Measures", "formulas.md",
     "entropy gini error_rate gain intrinsic_value gain_ratio gini_index"),
    ("Estimators", "learner.md", {
        "CARTClassifier": "fit predict predict_proba predict_log_proba score apply decision_path "
        "get_depth get_n_leaves cost_complexity_pruning_path classes_ n_classes_ n_features_in_ "
        "feature_names_in_ n_outputs_ max_features_ feature_importances_",
        "ID3Classifier": "", "C45Classifier": "", "CARTRegressor": "", "textbook.learn": "",
    }),
    ("J48 and oblique trees", "j48-and-oblique.md",
     "J48Classifier c45.contest c45.J48Ranking c45.J48Candidate c45.pessimistic_errors "
     "ObliqueClassifier oblique.linear_split"),
    ("Trees", "learner.md", {
        "Tree": "root leaves depth n_leaves n_nodes classes table node predict predict_proba score "
        "to_text rules cut collapse split_leaf to_json from_json attach_data",
        "Node": "feature threshold split children parent path depth condition n_rows weight counts "
        "impurity prediction probabilities tied is_leaf is_empty stop",
        "model.rules.RuleSet": "compute_shares disjunction",
        "model.rules.DecisionRule": "premise prediction matches",
        "model.split.split_on": "",
    }),
    ("Pruning", "learner.md#pruning", {
        "pre_prune": "", "post_prune": "", "pruning.PruningResult": "tree tree_after to_frame",
        "pruning.PruningStep": "", "cost_complexity_path": "", "depth_path": "", "prune_at": "",
        "choose_alpha": "", "estimators.AlphaChoice": "tree",
    }),
    ("Pictures", "pictures.md", {"draw": "", "set_colors": "", "diagram.Picture": "save toggled"}),
    ("Plots", "plots.md", list_names("plots") + " " + " ".join(
        f"plots.geometry.{name}" for name in ("regions", "borders", "outline", "steps", "grid")
    )),
    ("Worked solutions", "working.md", list_names("explain") + " explain.Working"),
    ("Explorer", "explorer.md", "explore"),
    ("Labs", "labs.md", list_names("labs")),
    ("Exercises", "exercises.md", {
        "checks.Exercise": "check hint table score", "checks.practice": "", "checks.require": "",
        **{f"checks.questions.{name}": "" for name in
           ("Rule", "Calculation", "Function", "choice", "open_answer", "such_that")},
        "checks.answers.best": "", "checks.answers.seal": "",
    }),
]  # fmt: skip


def join_lines(text: str | None) -> str:
    return " ".join((text or "").split())


def list_parameters(value: Any) -> list[inspect.Parameter]:
    parameters = inspect.signature(value).parameters.values()
    return [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]


def find_omissions(value: Any, docstring: docstring_parser.Docstring) -> Iterator[str]:
    """Yield what a docstring lacks. A class that users only receive needs just its summary."""
    if not docstring.short_description:
        yield "a summary"
    if inspect.isclass(value) and not any(p.args[0] == "param" for p in docstring.params):
        return
    documented = {name.strip(" *") for p in docstring.params for name in p.arg_name.split(",")}
    for parameter in list_parameters(value):
        if parameter.name not in documented and parameter.kind is not parameter.VAR_KEYWORD:
            yield f"the parameter {parameter.name}"
    if not inspect.isclass(value):
        returns_value = inspect.get_annotations(value, format=Format.STRING).get("return") != "None"
        if returns_value and not docstring.returns:
            yield "Returns"
    if not docstring.examples:
        yield "Examples"


class PageWriter:
    """Collects the page's lines, and the omissions in the docstrings."""

    def __init__(self) -> None:
        self.lines = [INTRODUCTION]
        self.errors: list[str] = []
        self._first_use: dict[tuple[str, str], str] = {}

    def add_entry(self, name: str, value: Any, heading: str = "###") -> None:
        docstring = docstring_parser.parse(inspect.getdoc(value), docstring_parser.Style.NUMPYDOC)
        self.errors += [f"{name} lacks {item}." for item in find_omissions(value, docstring)]
        self.lines += [f"{heading} `{name}`\n"]
        if not inspect.isclass(value) or any(p.args[0] == "param" for p in docstring.params):
            signature = inspect.Signature(list_parameters(value))
            self.lines += [f"`{name.rpartition('.')[2]}{signature}`\n"]
        summary = f"{docstring.short_description or ''} {docstring.long_description or ''}"
        self.lines += [join_lines(summary) + "\n"]
        items = [self._format_item(name, p.arg_name, p) for p in docstring.params]
        # The estimators share most parameters, which are listed where they first appear.
        if is_dataclass(value) and items.count(None) > 3:
            items = [*filter(None, items), "- The others are as in `CARTClassifier`."]
        else:
            items = [self._format_item(None, p.arg_name, p) for p in docstring.params]
        if result := docstring.returns:
            description = f" {join_lines(result.description)}".rstrip()
            items.append(f"- Returns {result.type_name}.{description}")
        self.lines += [*filter(None, items), ""] if items else []

    def _format_item(self, owner: str | None, name: str, parameter: Any) -> str | None:
        """Return a parameter's list item, or None if another `owner` has had the same one."""
        type_text = f" ({parameter.type_name})" if parameter.type_name else ""
        description = join_lines(parameter.description)
        if owner and self._first_use.setdefault((name, description), owner) != owner:
            return None
        return f"- `{name}`{type_text}{': ' if description else ''}{description}"

    def add_members(self, class_name: str, cls: type, names: list[str]) -> None:
        methods = [n for n in names if not isinstance(getattr(cls, n), property | cached_property)]
        if properties := [name for name in names if name not in methods]:
            self.lines += ["| attribute | meaning |", "|---|---|"]
            for name in properties:
                description = join_lines(getattr(cls, name).__doc__)
                self.errors += [] if description else [f"{class_name}.{name} lacks a summary."]
                self.lines += [f"| `{name}` | {description.replace('|', r'\|')} |"]
            self.lines += [""]
        for name in methods:
            self.add_entry(f"{class_name.rpartition('.')[2]}.{name}", getattr(cls, name), "####")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a difference")
    options = parser.parse_args()

    writer, listed = PageWriter(), set()
    for heading, page, names in SECTIONS:
        writer.lines += [f"## {heading}\n", f"See [{page.partition('.')[0]}]({page}).\n"]
        members_by_name = dict.fromkeys(names.split(), "") if isinstance(names, str) else names
        for name, members in members_by_name.items():
            value = pkgutil.resolve_name(f"dtviz.{name}")
            writer.add_entry(name, value)
            writer.add_members(name, value, members.split())
            listed.add(name.partition(".")[0])
    errors = writer.errors + [f"{name} is not listed." for name in set(dtviz.__all__) - listed]
    text = "\n".join(writer.lines).rstrip() + "\n"
    if not options.check:
        PAGE.write_text(text, newline="\n")
    elif PAGE.read_text() != text:
        errors.append("docs/reference.md differs from the docstrings. Run .ci/make_reference.py.")
    print("\n".join(errors) or "docs/reference.md matches the docstrings.")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
