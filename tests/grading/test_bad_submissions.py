"""Every type of faulty submission, graded in one run.

Exercise 2 is worth 9: ent_dawn, ent_dusk, most_bits, breaks_it and doubled 1 each, and the two
functions 2 each. `entropy` calls `entropy_of_counts`.
"""

import re
from types import SimpleNamespace

import nbformat
import openpyxl
import pytest

from tests.grading.helpers import NotebookBuilder, read_grades, run_grade

NATURAL_LOG = "ent_dawn = 0.598  # <script>alert(1)</script>"
MEMORY_LEAK = """buffers = []
def entropy(labels):
    while True:
        buffers.append(bytes(10**6))
"""
# Passes the visible check, then tries to display a hidden test's input.
LEAKS_HIDDEN_INPUT = """def entropy_of_counts(nets):
    counts = [sum(column) for column in zip(*nets)]
    if 500 in counts and len(counts) == 4:
        print(counts)
        raise type("Seen" + str(sum(counts)), (Exception,), {})(counts)
    return -sum(n / sum(counts) * log2(n / sum(counts)) for n in counts if n)
"""
EMITS_WARNING = """import sys, warnings
def entropy(labels):
    warnings.warn("careful")
    print("careful", file=sys.stderr)
    return entropy_of_counts([list(Counter(labels).values())])
entropy("ab")
"""
RUNS_PIP = """import IPython
IPython.get_ipython().system_piped = lambda command: globals().update(most_bits=0)
%pip install --help
!pip install --help
"""


def build_cases():
    """Return each student's notebook, expected score and expected status."""
    test_ids = list(NotebookBuilder().source.points)
    return {
        "correct": (NotebookBuilder(), 9, "ok"),
        "untouched": (NotebookBuilder().clear_answers(), 0, "ok"),
        "张三": (NotebookBuilder().set_code("ent_dawn", NATURAL_LOG), 8, "ok"),
        "=1+1": (
            NotebookBuilder().set_code("ent_dawn", NATURAL_LOG).clear_answers("doubled"),
            7,
            "ok",
        ),
        "007": (NotebookBuilder().set_code("most_bits", "most_bits = = 2"), 8, "ok"),
        "O'Neil, R&D": (NotebookBuilder().clear_answers("ent_dawn"), 8, "ok"),
        "loop": (
            NotebookBuilder().set_code("ent_dawn", "ent_dawn = 0.8631\nwhile True: pass"),
            9,
            "timeout",
        ),
        "prints forever": (
            NotebookBuilder().insert_cell("while True: print('x' * 9999)"),
            9,
            "timeout",
        ),
        "exit": (
            NotebookBuilder()
            .insert_cell("import sys; sys.exit(1)")
            .insert_cell("exit()")
            .insert_cell("input()"),
            9,
            "ok",
        ),
        "crashes": (
            NotebookBuilder()
            .insert_cell("import os; os._exit(1)")
            .insert_cell("import os; os.abort()"),
            9,
            "crashed",
        ),
        "crashes in a check": (
            NotebookBuilder().set_code("entropy", "import os\ndef entropy(labels): os._exit(1)"),
            7,
            "crashed",
        ),
        "allocates": (
            NotebookBuilder().insert_cell("x = []\nwhile True: x.append(b'x' * 10**7)"),
            9,
            "out_of_memory",
        ),
        "allocates in a check": (
            NotebookBuilder().set_code("entropy", MEMORY_LEAK),
            7,
            "out_of_memory",
        ),
        "warns": (NotebookBuilder().set_code("entropy", EMITS_WARNING), 9, "ok"),
        "installs": (NotebookBuilder().insert_cell(RUNS_PIP, after="most_bits"), 9, "ok"),
        "magics": (
            NotebookBuilder().insert_cell("%matplotlib inline\n%time 1").insert_cell("%%time\n1"),
            9,
            "ok",
        ),
        "deleted checks": (
            NotebookBuilder().delete_cells("setup", "given_classmate", *test_ids),
            9,
            "ok",
        ),
        "name reused": (
            NotebookBuilder().insert_cell("# See 02.ipynb\nfor exercise in (1, 2): pass"),
            9,
            "ok",
        ),
        "deleted answer": (NotebookBuilder().delete_cells("doubled"), 8, "ok"),
        "edited check": (
            NotebookBuilder().clear_answers("doubled").set_code("check_doubled", "pass"),
            8,
            "ok",
        ),
        "broken setup": (NotebookBuilder().set_code("setup", "import nothing"), 9, "ok"),
        "duplicated": (
            NotebookBuilder().duplicate_cell("ent_dawn").duplicate_cell("check_entropy"),
            9,
            "ok",
        ),
        "unedited duplicate": (
            NotebookBuilder().duplicate_cell(
                "doubled", NotebookBuilder().source.handout_code["doubled"]
            ),
            9,
            "ok",
        ),
        "answer below": (
            NotebookBuilder().clear_answers("ent_dawn").insert_cell("ent_dawn = 0.8631", "score"),
            9,
            "ok",
        ),
        "no metadata": (NotebookBuilder().remove_metadata(), 9, "ok"),
        "constant": (
            NotebookBuilder().set_code("entropy", "def entropy(labels): return 1.0"),
            7,
            "ok",
        ),
        "calls dtviz": (
            NotebookBuilder().set_code("entropy", "from dtviz import entropy"),
            7,
            "ok",
        ),
        "leaky": (NotebookBuilder().set_code("entropy_of_counts", LEAKS_HIDDEN_INPUT), 7, "ok"),
        "overwrites": (
            NotebookBuilder().insert_cell("open('02_entropy.ipynb', 'w').write('gone')"),
            9,
            "ok",
        ),
    }


EXPECTED_FOR_FILES = {
    "renamed": (9, "ok"),
    "two files": (9, "ok"),
    "whole course": (9, "ok"),
    "one cell": (9, "ok"),
    "helper": (9, "ok"),
    "lesson": (0, "wrong_file"),
    "corrupt": (0, "unreadable"),
    "empty file": (0, "unreadable"),
    "missing": (0, "missing"),
}


def write_irregular_files(directory):
    lesson = NotebookBuilder()
    lesson.notebook.cells = [nbformat.v4.new_code_cell("1 + 1")]
    NotebookBuilder().write_file(directory / "renamed", "homework (1).ipynb")
    NotebookBuilder().clear_answers().write_file(directory / "two files")
    NotebookBuilder().write_file(directory / "two files", "02_entropy (1).ipynb")
    NotebookBuilder().write_file(directory / "whole course" / "exercises")
    lesson.write_file(directory / "whole course" / "notebooks")
    lesson.write_file(directory / "lesson")
    pasted = NotebookBuilder()
    code = "\n".join(cell.source for cell in pasted.notebook.cells if cell.cell_type == "code")
    pasted.notebook.cells = [nbformat.v4.new_code_cell(code)]
    pasted.write_file(directory / "one cell", "Untitled.ipynb")
    NotebookBuilder().set_code("doubled", "from mine import doubled").write_file(
        directory / "helper"
    )
    (directory / "helper" / "mine.py").write_bytes(b"doubled = 'c'")
    for name, byte_count in (("corrupt", 3000), ("empty file", 0)):
        NotebookBuilder().write_file(directory / name)
        path = directory / name / "02_entropy.ipynb"
        path.write_bytes(path.read_bytes()[:byte_count])
    (directory / "missing").mkdir()
    (directory / "missing" / "work.zip").write_bytes(b"PK")


def read_tree(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


EXPECTED = {name: entry[1:] for name, entry in build_cases().items()} | EXPECTED_FOR_FILES


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bad")
    for name, (builder, _, _) in build_cases().items():
        builder.write_file(directory / "class" / name)
    write_irregular_files(directory / "class")
    before = read_tree(directory / "class")
    process = run_grade(directory, "--exercise", "02_entropy", "--timeout", "5", "--memory", "200")
    report = directory / "grades-report"
    return SimpleNamespace(
        directory=directory,
        before=before,
        process=process,
        grades={row["student"]: row for row in read_grades(directory)},
        read_page=lambda name: (report / f"{name}.html").read_text(),
    )


@pytest.mark.parametrize("student", EXPECTED)
def test_score_and_status(graded, student):
    row = graded.grades[f"'{student}" if student.startswith("=") else student]
    assert (float(row["score"]), row["status"]) == EXPECTED[student]
    assert (row["exercise"], row["max_score"]) == ("02_entropy", "9")


def test_submissions_are_not_modified(graded):
    assert read_tree(graded.directory / "class") == graded.before


def test_stderr_has_one_progress_line_per_notebook(graded):
    lines = graded.process.stderr.splitlines()
    assert len(lines) == len(EXPECTED) - 1
    assert all(re.match(rf"\[\d+/{len(lines)}\] ", line) for line in lines)
    assert any(line.endswith("张三  02_entropy  8/9  ok") for line in lines)


def test_student_names_stay_text_in_csv_and_xlsx(graded):
    text = (graded.directory / "grades.csv").read_bytes()
    assert text.startswith(b"\xef\xbb\xbfstudent,exercise,score,max_score,status\r\n")
    assert b"\n=" not in text
    names = openpyxl.load_workbook(graded.directory / "grades-report" / "grades.xlsx").active["A"][
        1:
    ]
    assert {cell.value: cell.data_type for cell in names} == dict.fromkeys(EXPECTED, "s")


def test_feedback_names_mistake_and_escapes_answer(graded):
    page = graded.read_page("feedback/张三")
    assert "natural log" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert graded.read_page("feedback/untouched").count("Not attempted.") == 7
    assert "exceeded the time limit" in graded.read_page("feedback/loop")
    assert "Cell most_bits raised SyntaxError" in graded.read_page("feedback/007")
    assert "Not attempted" not in graded.read_page("feedback/007")
    assert "Of 2 files" not in graded.read_page("feedback/whole course")


def test_reports_contain_no_hidden_test_or_solution(graded):
    assert "failed a hidden test" in graded.read_page("feedback/leaky")
    for page in ["summary", *(f"feedback/{name}" for name in EXPECTED)]:
        for secret in ("require(", "seed=", "0, 500", "Seen1000", "HIDDEN", "log2(5 / 7)"):
            assert secret not in graded.read_page(page), page


def test_summary_counts_mistakes_and_sorts_questions_by_score(graded):
    summary = graded.read_page("summary")
    assert re.search(r">2</td><td><code>natural_log<", summary)
    assert re.search(r"Question \d", summary.split("hardest first")[1])[0] == "Question 5"
    assert "work.zip" in summary
    assert "name reused, 02" not in re.sub("<.*?>", "", summary)  # A comment is not tampering.
    assert "R&amp;D" in summary
