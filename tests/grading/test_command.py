"""Resuming, invalid arguments, and agreement with plain nbgrader."""

import subprocess
import time

import nbformat
import psutil
import pytest

from dtviz.cli import grade, main
from tests.grading.helpers import (
    SOURCE_DIRECTORY,
    NbgraderCourse,
    NotebookBuilder,
    build_grade_command,
    read_grades,
    run_grade,
    run_process,
)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_killed_run_leaves_no_process_and_resumes(tmp_path):
    log, resume_file = tmp_path / "log", tmp_path / "resume_file"
    log.touch()

    def build_log_code(name):
        return f"import os\nwith open({str(log)!r}, 'a') as f: print({name!r}, os.getpid(), file=f)"

    wait_code = f"\nimport time\nwhile not os.path.exists({str(resume_file)!r}): time.sleep(0.05)"
    NotebookBuilder().insert_cell(build_log_code("ann")).write_file(tmp_path / "class" / "ann")
    NotebookBuilder().insert_cell(build_log_code("bo")).clear_answers().write_file(
        tmp_path / "class" / "bo"
    )
    NotebookBuilder().insert_cell(build_log_code("cy") + wait_code).write_file(
        tmp_path / "class" / "cy"
    )
    options = ["--exercise", "02_entropy", "--jobs", "1", "--timeout", "600"]
    with subprocess.Popen(
        build_grade_command(tmp_path, *options), stderr=subprocess.DEVNULL
    ) as first:
        try:
            wait_until(lambda: b"cy" in log.read_bytes())
        finally:
            first.kill()
    wait_until(lambda: not is_alive(int(log.read_bytes().split()[-1])))

    resume_file.touch()
    NotebookBuilder().insert_cell(build_log_code("bo")).write_file(
        tmp_path / "class" / "bo"
    )  # resubmitted
    assert run_grade(tmp_path, *options).stderr.count("graded earlier") == 1
    assert log.read_bytes().split()[::2] == [b"ann", b"bo", b"cy", b"bo", b"cy"]
    assert [row["score"] for row in read_grades(tmp_path)] == ["9", "9", "9"]


def test_grade_rejects_handout_as_source(tmp_path):
    NotebookBuilder().write_file(tmp_path / "class" / "ann")
    NotebookBuilder().clear_answers().write_file(tmp_path / "handout")
    process = run_process(build_grade_command(tmp_path, source=tmp_path / "handout"))
    assert process.returncode == 1
    assert "Traceback" not in process.stderr
    assert "notebooks with solutions" in process.stderr
    assert not (tmp_path / "grades.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere --source source --out a.csv", "SUBMISSIONS must be a directory"),
        ("class --source source --out class/a.csv", "--out is inside SUBMISSIONS"),
        ("class --source source --out source/02_entropy.ipynb", "must name a CSV file"),
        ("class --source empty --out a.csv", "no notebook with graded cells"),
        ("class/ann --source source --out a.csv", "is not in a student's directory"),
        ("class --source source --out a.csv --exercise 2", "Choose from '02_entropy'"),
    ],
)
def test_grade_reports_invalid_arguments(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(grade, "start_fork_server", lambda: None)
    NotebookBuilder().write_file(tmp_path / "class" / "ann")
    for name in ("empty", "source"):
        (tmp_path / name).mkdir()
    (tmp_path / "source/02_entropy.ipynb").write_bytes(
        (SOURCE_DIRECTORY / "02_entropy.ipynb").read_bytes()
    )
    assert main(["grade", *arguments.split()]) == 1
    assert message in capsys.readouterr().err


def test_scores_equal_nbgrader_scores(tmp_path):
    NotebookBuilder().write_file(tmp_path / "class" / "ann")
    partly_correct = (
        NotebookBuilder().set_code("ent_dawn", "ent_dawn = 0.598").clear_answers("entropy")
    )
    partly_correct.write_file(tmp_path / "class" / "bo")
    course = NbgraderCourse(tmp_path / "course", ["02_entropy"])
    released = (course.directory / "release" / "02_entropy" / "02_entropy.ipynb").read_bytes()
    assert b"require(" not in released
    course.collect_submissions(tmp_path / "class")
    course.run_autograde()
    assert course.export_scores() == {("ann", "02_entropy"): 9, ("bo", "02_entropy"): 6}

    run_grade(tmp_path, source=course.directory / "source")
    assert [row["score"] for row in read_grades(tmp_path)] == ["9", "6"]


def create_cell(name, code, **overrides):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, **overrides}
    metadata = {"nbgrader": {"grade_id": name, "schema_version": 3, **flags}}
    return nbformat.v4.new_code_cell(code, metadata=metadata)


def test_private_source_supports_plain_asserts_and_partial_credit(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONCOERCECLOCALE", "0")
    hidden = "### BEGIN HIDDEN TESTS\nassert leaves == 2**3, 'secret'\n### END HIDDEN TESTS"
    cells = [
        create_cell("leaves", "### BEGIN SOLUTION\nleaves = 8\n### END SOLUTION", solution=True),
        create_cell("all_or_nothing", hidden, grade=True, points=2),
        create_cell("partly", "1 if leaves == 8 else 0.5", grade=True, points=1),
        create_cell("essay", "# why", grade=True, solution=True, points=5),
    ]
    for directory, answer in (("private", None), ("class/ann", 8), ("class/张三", 6)):
        if answer:
            cells[0].source = f"leaves = {answer}"
        (tmp_path / directory).mkdir(parents=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / directory / "quiz.ipynb")
    assert "manually graded cells" in run_grade(tmp_path, source=tmp_path / "private").stdout
    grades = [(row["student"], row["score"], row["max_score"]) for row in read_grades(tmp_path)]
    assert grades == [("ann", "3", "3"), ("张三", "0.5", "3")]
    assert b"secret" not in (tmp_path / "grades-report/feedback/张三.html").read_bytes()
