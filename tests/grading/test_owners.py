"""Assigning the files in one directory to students."""

from pathlib import PurePath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtviz.grading.owners import assign_owners
from dtviz.grading.submissions import read_students
from tests.grading.helpers import NotebookBuilder, load_source

ENTROPY, GAIN = "02_entropy", "03_information_gain"


def list_owners(directory, paths, exercises=(ENTROPY, ENTROPY)):
    files = dict(zip(map(PurePath, paths), exercises, strict=True))
    owners = assign_owners(directory, files)
    return [owners[path] for path in files]


@pytest.mark.parametrize("exercises", [(ENTROPY, ENTROPY), (ENTROPY, GAIN)])
@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["1001_Ann.ipynb", "1002_Bo.ipynb"], ["1001_Ann", "1002_Bo"]),
        (
            ["2024010101-张三.ipynb", "2024010102-张三.ipynb"],
            ["2024010101_张三", "2024010102_张三"],
        ),
        (["张三.ipynb", "李四.ipynb"], ["张三", "李四"]),
        (["Li Ming hw2.ipynb", "Li Na hw2.ipynb"], ["Li_Ming", "Li_Na"]),
        (["ann/Untitled.ipynb", "bo/Untitled.ipynb"], ["ann", "bo"]),
        (["a/ann/Untitled.ipynb", "a/bo/Untitled.ipynb"], ["a/ann", "a/bo"]),
        (["a/ann.ipynb", "b/ann.ipynb"], ["a", "b"]),
    ],
)
def test_different_people_get_different_owners(paths, expected, exercises):
    assert list_owners("class1", paths, exercises) == [f"class1/{name}" for name in expected]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["02_entropy.ipynb", "02_entropy_Bo.ipynb"], ["class1", "class1/Bo"]),
        (["student1.ipynb", "student2.ipynb"], ["class1/student1", "class1/student2"]),
        (["07.ipynb", "08.ipynb"], ["class1/07", "class1/08"]),
    ],
)
def test_ambiguous_files_for_one_exercise_are_not_merged(paths, expected):
    assert list_owners("class1", paths) == expected


@pytest.mark.parametrize(
    "path",
    [
        "02_entropy (1).ipynb",
        "02_entropy-Copy1.ipynb",
        "02_entropy - 副本.ipynb",
        "02 Entropy final v2.ipynb.json",
        "Ana_02_entropy.ipynb",
        "Untitled3.ipynb",
        "exercise 2.ipynb",
        "dtviz-course/notebooks/02_entropy.ipynb",
        "02_entropy/02_entropy.ipynb",
    ],
)
def test_versions_keep_directory_owner(path):
    assert list_owners("Ana Lima", ["02_entropy.ipynb", path]) == ["Ana Lima"] * 2


@pytest.mark.parametrize(
    "paths",
    [
        ["week2.ipynb", "week3.ipynb"],
        ["Ann_entropy.ipynb", "Ann_gain.ipynb"],
        ["第二次作业.ipynb", "第三次作业.ipynb"],
        ["mine.ipynb", "03_information_gain.ipynb"],
    ],
)
def test_two_exercises_keep_directory_owner(paths):
    assert list_owners("1001", paths, (ENTROPY, GAIN)) == ["1001"] * 2


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.dictionaries(
        st.integers(1000, 10**10),
        st.sampled_from(["{}.ipynb", "a/{}_Li.ipynb", "{}/02_entropy.ipynb", "hw2 {} (1).ipynb"]),
        min_size=2,
    )
)
def test_distinct_student_numbers_never_share_an_owner(templates):
    paths = [template.format(number) for number, template in templates.items()]
    assert len(set(list_owners("class1", paths, [ENTROPY] * len(paths)))) == len(paths)


def test_unmatched_notebook_creates_no_student(tmp_path):
    for name in ("02_entropy.ipynb", "Bo.ipynb"):
        NotebookBuilder().write_file(tmp_path / "ann", name)
    (tmp_path / "ann/00_start.ipynb").write_text('{"cells": []}')
    students = read_students(tmp_path, [load_source(ENTROPY)])
    assert {student.name: student.unmatched_files for student in students} == {
        "ann": ["00_start.ipynb"],
        "ann/Bo": [],
    }
