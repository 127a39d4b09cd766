"""Every worked example of the notes has a lesson, and the index says which."""

import re
from collections import defaultdict

import pytest

from tests.setup.course import LESSONS, ROOT, read_notebook

# Watermelons, accounts, fruit, and the general ideas that come without a table.
EXAMPLE_COUNTS = {"W": 12, "A": 10, "F": 3, "G": 12}
EXAMPLES = [f"{letter}{n}" for letter, count in EXAMPLE_COUNTS.items() for n in range(1, count + 1)]

# The notes' three tables on DecisionTreeClassifier: parameters, attributes and methods.
SCIKIT_LEARN_NAMES = """
    criterion splitter max_features max_depth max_leaf_nodes min_samples_split min_samples_leaf
    min_weight_fraction_leaf min_impurity_decrease class_weight random_state ccp_alpha
    classes_ n_classes_ feature_importances_ max_features_ n_features_ n_outputs_ tree_
    apply fit predict predict_log_proba predict_proba score decision_path
"""


@pytest.fixture(scope="module")
def lessons_by_example():
    """Each example's lessons, by the metadata of the cells that show a result."""
    lessons = defaultdict(set)
    for path in LESSONS:
        for cell in read_notebook(path).cells:
            for example in cell.metadata.get("dtviz", {}).get("examples", []):
                if cell.get("outputs"):
                    lessons[example].add(path.name)
    return dict(lessons)


def test_cell_metadata_names_exactly_the_known_examples(lessons_by_example):
    assert set(lessons_by_example) == set(EXAMPLES)


def test_index_lists_each_example_once_with_its_lessons(lessons_by_example):
    page = (ROOT / "docs" / "worked-examples.md").read_text()
    rows = re.findall(r"^\| ([A-Z]\d+) \|(.*)$", page, re.MULTILINE)
    assert sorted(example for example, _ in rows) == sorted(EXAMPLES)
    listed = {example: set(re.findall(r"\w+\.ipynb", row)) for example, row in rows}
    assert listed == lessons_by_example


def test_scikit_learn_lesson_covers_the_notes_tables():
    cells = read_notebook(ROOT / "notebooks" / "12_scikit_learn.ipynb").cells
    visible_text = " ".join(cell.source for cell in cells if "jupyter" not in cell.metadata)
    assert set(SCIKIT_LEARN_NAMES.split()) - set(re.findall(r"\w+", visible_text)) == set()
