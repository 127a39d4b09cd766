"""Repeated runs into one output keep earlier rows, edits and feedback."""

import openpyxl
import pytest

from dtviz.grading.gradebook import Gradebook
from dtviz.grading.records import GradeRecord
from dtviz.grading.reports import write_reports
from dtviz.grading.settings import GradingError, Status
from tests.grading.helpers import NotebookBuilder, read_grades, run_grade

HEADER = "student,exercise,score,max_score,status"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "grades-report").mkdir()
    return tmp_path / "grades.csv"


def create_record(student, score, exercise="ex2", status=Status.OK):
    return GradeRecord(student, exercise, score, 9, status)


def merge_records(path, *records, directory="class"):
    gradebook = Gradebook(path)
    gradebook.merge_records(records, path.parent / directory)
    gradebook.save_files()
    write_reports(gradebook, [])
    return gradebook


def read_lines(path):
    return path.read_text("utf-8-sig").splitlines()


def test_regrade_updates_only_unedited_cells(path):
    merge_records(path, create_record("ann", 5), create_record("bo", 5))
    path.write_text(
        "student,note,exercise,score,max_score,status\n"
        "bo,迟交,ex2,5.00,9,late\nann,,ex2,7,9,ok\nmean,,,=AVERAGE(D2:D3)\n"
    )
    for _ in range(2):
        gradebook = merge_records(path, *(create_record(name, 6) for name in ("ann", "bo", "cy")))
        assert read_lines(path) == [
            "student,note,exercise,score,max_score,status",
            "bo,迟交,ex2,6,9,late",
            "ann,,ex2,7,9,ok",
            "mean,,,=AVERAGE(D2:D3),,",
            "cy,,ex2,6,9,ok",
        ]
        assert [record.student for record, _ in gradebook.overridden] == ["ann", "bo"]
    assert (
        "changed this score to 7" in (path.parent / "grades-report/feedback/ann.html").read_text()
    )


@pytest.mark.parametrize(
    ("record", "directory", "expected"),
    [
        (create_record("ann", 0, status=Status.MISSING), "class", "5,9,ok"),
        (create_record("ann", 2), "class", "2,9,ok"),
        (create_record("ann", 2), "next week", "5,9,ok"),
        (create_record("ann", 8), "late", "8,9,ok"),
    ],
)
def test_absent_file_or_worse_copy_keeps_earlier_result(path, record, directory, expected):
    merge_records(path, create_record("ann", 5))
    merge_records(path, record, directory=directory)
    assert read_lines(path) == [HEADER, f"ann,ex2,{expected}"]


def test_deleted_row_is_regraded_or_leaves_reports(path):
    merge_records(path, create_record("ann", 5), create_record("bo", 5))
    path.write_text(HEADER)
    merge_records(path, create_record("ann", 0, status=Status.MISSING))
    assert read_lines(path) == [HEADER, "ann,ex2,0,9,missing"]
    assert "bo.html" not in (path.parent / "grades-report/summary.html").read_text()


def test_names_changed_by_spreadsheet_rules_match_their_rows(path):
    merge_records(path, create_record("007", 5), create_record("=1+1", 5))
    path.write_text(path.read_text().replace("007,ex2,5", "7,ex2,8"))
    merge_records(path, create_record("007", 6), create_record("=1+1", 6))
    assert read_lines(path) == [HEADER, "007,ex2,8,9,ok", "'=1+1,ex2,6,9,ok"]


@pytest.mark.parametrize("content", [b"name,phone\nann,1\n", f"{HEADER}\n张三".encode("gbk")])
def test_unrelated_or_undecodable_file_is_rejected(path, content):
    path.write_bytes(content)
    with pytest.raises(GradingError, match="It was not changed"):
        merge_records(path, create_record("ann", 5))
    assert path.read_bytes() == content


def test_edit_survives_damaged_records(path):
    merge_records(path, create_record("ann", 5))
    path.write_text(f"{HEADER}\nann,ex2,7,9,ok")
    merge_records(path, create_record("ann", 5))
    (path.parent / "grades-report/records.json").write_text("[{")
    merge_records(path, create_record("ann", 5))
    assert read_lines(path) == [HEADER, "ann,ex2,7,9,ok"]


def test_version_0_1_output_keeps_edits_and_drops_merged_student(path):
    workbook = openpyxl.Workbook()
    workbook.active.append(HEADER.split(","))
    for student in ("ann", "bo", "class1"):
        workbook.active.append([student, "ex2", 5, 9, "ok"])
    workbook.save(path.parent / "grades-report/grades.xlsx")
    path.write_text(f"{HEADER}\nann,ex2,7,9,ok\nbo,ex2,5,9,ok\nclass1,ex2,5,9,ok")
    merge_records(path, *(create_record(name, 6) for name in ("ann", "bo", "class1/Cy")))
    assert read_lines(path) == [HEADER, "ann,ex2,7,9,ok", "bo,ex2,6,9,ok", "class1/Cy,ex2,6,9,ok"]


def test_split_directory_keeps_row_that_no_submission_replaces(path):
    merge_records(path, create_record("ann", 5))
    merge_records(path, create_record("ann/first", 0, status=Status.MISSING))
    assert "ann,ex2,5,9,ok" in read_lines(path)


def test_only_edited_report_is_backed_up(path):
    merge_records(path, create_record("ann", 5), create_record("bo", 5))
    (path.parent / "grades-report/feedback/ann.html").write_text("See me.")
    merge_records(path, create_record("ann", 6), create_record("bo", 6))
    backups = [file for file in path.parent.glob("grades-report/backup/**/*") if file.is_file()]
    assert [file.read_text() for file in backups] == ["See me."]


def test_second_exercise_keeps_first_for_students_in_shared_directory(tmp_path):
    directory = tmp_path / "class" / "class1"
    NotebookBuilder().write_file(directory, "1001_Ann.ipynb")
    NotebookBuilder().clear_answers().write_file(directory, "1002_Bo.ipynb")
    assert (
        "Ownership is unclear in class1" in run_grade(tmp_path, "--exercise", "02_entropy").stdout
    )

    (directory / "1002_Bo.ipynb").unlink()
    NotebookBuilder("03_information_gain").write_file(directory, "1002_Bo.ipynb")
    run_grade(tmp_path, "--exercise", "03_information_gain")
    assert [",".join(row.values()) for row in read_grades(tmp_path)] == [
        "class1/1001_Ann,02_entropy,9,9,ok",
        "class1/1002_Bo,02_entropy,0,9,ok",
        "class1/1001_Ann,03_information_gain,0,11,missing",
        "class1/1002_Bo,03_information_gain,11,11,ok",
    ]
    feedback = (tmp_path / "grades-report/feedback/class1/1002_Bo.html").read_text()
    assert feedback.count("Not attempted.") == 7
    assert "03_information_gain: 11 of 11" in feedback
