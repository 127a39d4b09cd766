"""Each lesson has the sections that a student without a teacher relies on."""

import re
from collections import Counter
from itertools import pairwise

from tests.setup.course import EXERCISES, LESSONS, parametrize_paths, read_notebook

WIDGET = re.compile(r"^dtviz\.(explore|labs\.\w+)\(", re.MULTILINE)
COLLAPSED_ANSWER = re.compile(r"(>.*\n)+\n<details><summary>Answer</summary>\n\n\S")
CHINESE_NAME = re.compile(r"\*\*[^*]+\*\*[\w ]* \(([\u4e00-\u9fff]+)\)")


def read_markdown(path):
    cells = read_notebook(path).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def test_lessons_are_numbered_0_to_14():
    assert [int(path.name[:2]) for path in LESSONS] == list(range(15))


@parametrize_paths(LESSONS)
def test_lesson_starts_with_question_goals_and_duration(path):
    first_cell = read_notebook(path).cells[0].source
    assert re.match(rf"# {int(path.name[:2])}\. .+\n\n\*\*[^*]+\?\*\*", first_cell)
    assert "By the end you can:\n\n- " in first_cell
    assert "**Before this:**" in first_cell
    assert 20 <= int(re.search(r"\*\*Time:\*\*.*about (\d+)", first_cell)[1]) <= 40


@parametrize_paths(LESSONS)
def test_lesson_has_predictions_with_collapsed_answers(path):
    text = read_markdown(path)
    offsets = [match.start() for match in re.finditer(r"> \*\*Predict\.\*\*", text)]
    assert len(offsets) >= 2
    assert [text[i : i + 80] for i in offsets if not COLLAPSED_ANSWER.match(text, i)] == []
    assert text.count("<details>") == text.count("</details>")


@parametrize_paths(LESSONS)
def test_widget_has_a_task_above_and_findings_below(path):
    cells = read_notebook(path).cells
    for index, cell in enumerate(cells):
        if cell.cell_type == "code" and WIDGET.search(cell.source):
            assert "> **Try it.**" in cells[index - 1].source, cell.source
            assert "<summary>What you should find</summary>" in cells[index + 1].source, cell.source


@parametrize_paths(LESSONS)
def test_lesson_ends_with_recap_common_mistakes_and_links(path):
    text = read_markdown(path)
    assert re.findall(r"^## (.+)", text, re.MULTILINE)[-3:] == ["Recap", "Common mistakes", "Next"]

    expected_links = [
        f"../exercises/{path.name}" for exercise in EXERCISES if exercise.name == path.name
    ]
    expected_links += [after.name for before, after in pairwise(LESSONS) if before == path]
    last_section = text.partition("## Next")[2]
    assert [link for link in expected_links if f"]({link})" not in last_section] == []


def test_chinese_name_of_a_term_appears_once():
    names = Counter(name for path in LESSONS for name in CHINESE_NAME.findall(read_markdown(path)))
    assert names["信息增益"] == 1
    assert [name for name, count in names.items() if count > 1] == []
