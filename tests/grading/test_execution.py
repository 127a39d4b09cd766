"""The worker's time limits and scratch directory."""

import ast
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from dtviz.grading import execution
from dtviz.grading.settings import Limits, Status


def open_executor():
    return closing(execution.NotebookExecutor([], Limits(cell_seconds=1), threading.Event()))


@pytest.fixture
def executor():
    with open_executor() as executor:
        yield executor


def test_timeout_excludes_time_without_processor(executor, monkeypatch):
    """A suspended worker stands for one on an overloaded machine."""
    monkeypatch.setattr(execution, "IDLE_TIMEOUT_FACTOR", 10**6)
    worker = psutil.Process(executor.worker.process.pid)
    worker.suspend()
    with ThreadPoolExecutor() as pool:
        future = pool.submit(executor.run_cell, "6 * 7")
        try:
            with pytest.raises(TimeoutError):
                future.result(timeout=1.5)
        finally:
            worker.resume()
    assert (future.result().status, future.result().value) == (Status.OK, "42")


def test_idle_cell_times_out(executor, monkeypatch):
    monkeypatch.setattr(execution, "IDLE_TIMEOUT_FACTOR", 0.5)
    assert executor.run_cell("import time; time.sleep(10**6)").status == Status.TIMEOUT


def test_cell_time_counts_toward_notebook_timeout(executor):
    executor.remaining_seconds = 1
    assert not executor.is_timed_out
    assert executor.run_cell("while True: pass").status == Status.TIMEOUT
    assert executor.is_timed_out


def test_scratch_directories_share_no_parent(executor):
    with open_executor() as other:
        executor.run_cell("open('../x', 'w').close()")
        assert other.run_cell("import os; os.listdir('..')").value == "['scratch']"
        assert (
            other.run_cell("import tempfile; os.path.samefile(tempfile.gettempdir(), '.')").value
            == "True"
        )
        parent = Path(ast.literal_eval(other.run_cell("os.path.abspath('..')").value))
        assert parent.is_dir()
    assert not parent.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes")
def test_scratch_parent_is_read_only(executor):
    assert executor.run_cell("import os; os.stat('..').st_mode & 0o222").value == "0"
    expected_error = "" if os.getuid() == 0 else "PermissionError"  # root ignores file modes
    assert executor.run_cell("open('../x', 'w').close()").error_type == expected_error
    assert executor.run_cell("open('x', 'w').close()").error_type == ""
