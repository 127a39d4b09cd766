"""`dtviz lab`, with the JupyterLab launch mocked."""

import os
import subprocess
import sys

import pytest
from jupyterlab.labapp import LabApp

from dtviz.cli import lab, main
from tests.setup.course import list_files, write_notebook

STUDENT_FILES = [
    "notebooks/00 start.ipynb",
    "notebooks/01.ipynb",
    "exercises/01.ipynb",
    "docs/a.md",
]
PRIVATE_FILES = ["exercises/source/01.ipynb", "docs/.ipynb_checkpoints/a.md"]


@pytest.fixture
def launches(tmp_path, monkeypatch):
    """Create a small course, and record the options of each JupyterLab launch."""
    for name in reversed(STUDENT_FILES + PRIVATE_FILES):
        write_notebook(tmp_path / "course_root" / name)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(lab, "find_course_root", lambda: tmp_path / "course_root")
    monkeypatch.setattr(lab, "warm_import_caches", lambda: None)
    launches = []
    monkeypatch.setattr(LabApp, "launch_instance", launches.append)
    return launches


def test_lab_copies_course_without_solutions_and_opens_first_lesson(launches, tmp_path):
    assert main(["lab"]) == 0
    directory = tmp_path / "work/dtviz-course"
    assert list_files(directory) == set(STUDENT_FILES)
    assert launches == [
        [
            f"--ServerApp.root_dir={directory}",
            "--LabApp.default_url=/lab/tree/notebooks/00%20start.ipynb",
        ]
    ]


def test_second_run_keeps_edits_and_restores_deleted_files(launches, tmp_path, capsys):
    main(["lab", "我的 课程"])
    directory = tmp_path / "work/我的 课程"
    (directory / "exercises/01.ipynb").write_bytes(b"my answers")
    (directory / "notebooks/01.ipynb").unlink()
    main(["lab", "我的 课程"])
    assert (directory / "exercises/01.ipynb").read_bytes() == b"my answers"
    assert list_files(directory) == set(STUDENT_FILES)
    assert "Files copied: 1. Existing files kept: 3." in capsys.readouterr().out


@pytest.mark.parametrize("working_directory", ["dtviz-course", "dtviz-course/exercises"])
def test_lab_reuses_copy_containing_working_directory(launches, monkeypatch, working_directory):
    main(["lab"])
    monkeypatch.chdir(working_directory)
    main(["lab"])
    assert launches[0] == launches[1]


@pytest.mark.parametrize(
    ("arguments", "directory", "options"),
    [
        ("trees --port 9000", "trees", "--port 9000"),
        ("--port 9000", "dtviz-course", "--port 9000"),
        ("--no-browser trees --ip=127.0.0.1", "trees", "--no-browser --ip=127.0.0.1"),
        ("--ServerApp.port 9000 -y trees", "trees", "--ServerApp.port 9000 -y"),
    ],
)
def test_option_value_is_not_parsed_as_directory(launches, tmp_path, arguments, directory, options):
    main(["lab", *arguments.split()])
    assert [path.name for path in (tmp_path / "work").iterdir()] == [directory]
    assert launches[0][2:] == options.split()


def test_lab_reports_unwritable_directory(launches, tmp_path, capsys):
    (tmp_path / "work/taken").write_bytes(b"mine")
    assert main(["lab", "taken"]) == 1
    assert "Pass a writable directory" in capsys.readouterr().err
    assert launches == []


def test_lab_rejects_two_directories(launches, capsys):
    with pytest.raises(SystemExit):
        main(["lab", "my", "course"])
    assert "quotes" in capsys.readouterr().err


def test_warm_import_caches_builds_font_cache_without_student_modules(tmp_path, monkeypatch):
    (tmp_path / "pandas.py").write_bytes(b"raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLCONFIGDIR", str(tmp_path))
    lab.warm_import_caches()
    assert list(tmp_path.glob("fontlist*.json"))


def test_plots_and_explain_do_not_import_scikit_learn():
    code = "import sys; from dtviz import explain, plots; explain.gain, plots.chord\n"
    code += "sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_lab_decodes_chinese_arguments_in_c_locale():
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "dtviz", "lab", "我的", "课程"]
    result = subprocess.run(command, env=environment, capture_output=True, check=False)
    assert "Expected one directory, got ['我的', '课程']" in result.stderr.decode()


def test_help_imports_neither_numpy_jupyterlab_nor_grade_extra():
    command = [sys.executable, "-X", "importtime", "-m", "dtviz", "lab", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "dtviz lab [DIR] [JupyterLab options]" in result.stdout
    for module in ("numpy", "jupyterlab", "nbgrader", "jinja2", "openpyxl", "psutil", "joblib"):
        assert module not in result.stderr
