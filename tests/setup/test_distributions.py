"""The wheel and the sdist contain the student's files and no solutions."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

from dtviz.cli.lab import list_course_files
from tests.setup.course import ROOT


def build_distribution(target, project, output_directory):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", output_directory]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    (distribution,) = output_directory.iterdir()
    return distribution


def read_wheel(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_wheel_contains_the_package_and_exactly_the_students_files(tmp_path):
    wheel = read_wheel(build_distribution("wheel", ROOT, tmp_path))
    course = {name: data for name, data in wheel.items() if name.startswith("dtviz/course/")}
    assert course == {
        f"dtviz/course/{path.as_posix()}": (ROOT / path).read_bytes()
        for path in list_course_files(ROOT)
    }
    assert "dtviz/course/docs/install.md" in course
    assert {"dtviz/__init__.py", "dtviz/datasets/tables/penguins.csv"} <= set(wheel)
    assert all(name.startswith(("dtviz/", "dtviz_course-")) for name in wheel)


def test_editable_install_from_a_chinese_directory_imports_in_an_ascii_locale(tmp_path):
    project = tmp_path / "我的 课程"
    (project / "dtviz").mkdir(parents=True)
    for name in ("pyproject.toml", "README.md", "dtviz/__init__.py"):
        shutil.copy(ROOT / name, project / name)
    with zipfile.ZipFile(
        build_distribution("wheel:editable", project, tmp_path / "built")
    ) as wheel:
        wheel.extractall(tmp_path / "site")
    code = "import site; site.addsitedir('site'); import dtviz; print(dtviz.__file__)"
    command = [sys.executable, "-S", "-E", "-c", code]
    environment = os.environ | {"LC_ALL": "C"}
    stdout = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert stdout.strip() == str(project / "dtviz" / "__init__.py")


def test_sdist_contains_no_solutions_and_builds_the_same_wheel(tmp_path):
    with tarfile.open(build_distribution("sdist", ROOT, tmp_path / "sdist")) as archive:
        assert not [name for name in archive.getnames() if "/source/" in name or "/tests/" in name]
        archive.extractall(tmp_path / "unpacked", filter="data")
    (project,) = (tmp_path / "unpacked").iterdir()
    from_sdist = read_wheel(build_distribution("wheel", project, tmp_path / "second"))
    assert from_sdist == read_wheel(build_distribution("wheel", ROOT, tmp_path / "first"))
