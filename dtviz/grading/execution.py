"""Run cells in a monitored worker process, and recover from the cells that terminate it.

A worker that exceeds a limit or crashes is killed. A new worker replays the earlier cells, and the
failed cell up to its fatal statement, which restores everything that the student had defined.
"""

import contextlib
import json
import math
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
lazy from multiprocessing import forkserver

import psutil

from dtviz.grading.settings import Limits, Status
from dtviz.i18n import gettext
lazy from dtviz.grading.worker import run_worker

CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
WORKER_ENVIRONMENT = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",  # Set order, and therefore the score, is the same in every run.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
# An idle cell uses no processor time, so it times out after this multiple of the limit.
IDLE_TIMEOUT_FACTOR = 10
STARTUP_TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.1
MAX_MESSAGE_BYTES = 10_000
_process_lock = threading.Lock()  # Process.start() also reaps children, which is not thread-safe.


@dataclass(frozen=True)
class CellResult:
    """The result of one cell: its exception's type, its last value, and its check's report."""

    status: Status = Status.OK
    error_type: str = ""
    value: str = ""
    check: dict[str, Any] = field(default_factory=dict)


def start_fork_server() -> None:
    """Start loading, in the background, the process from which workers are forked."""
    os.environ.update(WORKER_ENVIRONMENT)
    if CONTEXT.get_start_method() == "forkserver":
        CONTEXT.set_forkserver_preload(["dtviz.grading.preload"])
        forkserver.ensure_running()


class WorkerProcess:
    """One worker, in a scratch directory that contains copies of `files`."""

    def __init__(self, files: Sequence[Path], limits: Limits, cancel: threading.Event) -> None:
        self.limits, self.cancel = limits, cancel
        self.statement_number, self.used_seconds, self.max_memory_bytes = 0, 0.0, math.inf
        # The parent is private and read-only, so "../" reaches no other notebook's files.
        self.scratch_parent = tempfile.TemporaryDirectory(
            prefix="dtviz-", ignore_cleanup_errors=True
        )
        scratch = Path(self.scratch_parent.name, "scratch")
        scratch.mkdir()
        scratch.parent.chmod(0o500)
        for file in files:
            shutil.copyfile(file, scratch / file.name)
        self.connection, worker_connection = CONTEXT.Pipe()
        self.process = CONTEXT.Process(
            target=run_worker, args=(worker_connection, str(scratch), limits)
        )
        with _process_lock, worker_connection:
            self.process.start()
        try:
            if self._wait_for_result(STARTUP_TIMEOUT_SECONDS).status != Status.OK:
                raise ChildProcessError(gettext("The worker process did not start."))
            self.max_memory_bytes = self._measure_memory() + limits.memory_bytes
        except BaseException:
            self.kill_process()
            raise

    def run_cell(self, code: str, stop_statement: int | None) -> CellResult:
        """Run `code`, stopping before the statement numbered `stop_statement` (from 1)."""
        self.statement_number, self.used_seconds = 0, 0.0
        try:
            self.connection.send_bytes(json.dumps([code, stop_statement]).encode())
        except OSError:
            return CellResult(Status.CRASHED)
        return self._wait_for_result(self.limits.cell_seconds)

    def kill_process(self) -> None:
        """Kill the worker and its descendants, and delete the scratch directory."""
        for process in self._list_processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        with _process_lock:
            self.process.join()
        self.connection.close()
        self.scratch_parent.cleanup()

    def _wait_for_result(self, timeout: float) -> CellResult:
        """Wait for `timeout` seconds of the worker's processor time, so load changes no score."""
        start_time, waited_seconds = self._measure_processor_time(), 0.0
        while self.used_seconds < timeout:
            if self.cancel.is_set():
                raise CancelledError
            try:
                has_message = self.connection.poll(POLL_INTERVAL_SECONDS)
                waited_seconds += 0 if has_message else POLL_INTERVAL_SECONDS
                self.used_seconds = max(
                    self._measure_processor_time() - start_time,
                    waited_seconds / IDLE_TIMEOUT_FACTOR,
                )
                if has_message:
                    message = json.loads(self.connection.recv_bytes(MAX_MESSAGE_BYTES))
                    if "done" in message:
                        return _parse_result(message)
                    self.statement_number = int(message["statement_number"])
                elif self._measure_memory() > self.max_memory_bytes:
                    return CellResult(Status.OUT_OF_MEMORY)
            except EOFError, OSError, ValueError, TypeError, KeyError:
                return CellResult(Status.CRASHED)
        return CellResult(Status.TIMEOUT)

    def _measure_processor_time(self) -> float:
        try:
            times = psutil.Process(self.process.pid).cpu_times()
        except psutil.Error:
            return 0
        return float(times.user + times.system)

    def _list_processes(self) -> list[psutil.Process]:
        try:
            worker = psutil.Process(self.process.pid)
            return [worker, *worker.children(recursive=True)]
        except psutil.Error:
            return []

    def _measure_memory(self) -> int:
        total_bytes = 0
        for process in self._list_processes():
            with contextlib.suppress(psutil.Error):
                total_bytes += process.memory_info().rss
        return total_bytes


def _parse_result(message: dict[str, Any]) -> CellResult:
    error_type, value = str(message.get("error_type", "")), str(message.get("value", ""))
    # The allocation may still be referenced, so a MemoryError also restarts the worker.
    status = Status.OUT_OF_MEMORY if error_type == "MemoryError" else Status.OK
    return CellResult(status, error_type, value, dict(message.get("check", {})))


class NotebookExecutor:
    """Runs a notebook's cells one at a time, restarting the worker whenever one terminates it."""

    def __init__(self, files: Sequence[Path], limits: Limits, cancel: threading.Event) -> None:
        self._start_worker = partial(WorkerProcess, files, limits, cancel)
        self.worker: WorkerProcess | None = self._start_worker()
        self.remaining_seconds: float = limits.notebook_seconds
        self._history: list[str] = []
        self._fatal_statements: dict[int, int] = {}  # By index in `_history`.

    @property
    def is_timed_out(self) -> bool:
        return self.remaining_seconds <= 0

    def run_cell(self, code: str) -> CellResult:
        """Run `code`, after replaying the earlier cells if the worker was killed."""
        while self.worker is None:
            self.worker = self._start_worker()
            for index in range(len(self._history)):
                if self.is_timed_out:
                    return CellResult(Status.TIMEOUT)
                if self._run_history_entry(index).status != Status.OK:
                    break
        self._history.append(code)
        return self._run_history_entry(len(self._history) - 1)

    def close(self) -> None:
        """Kill the worker, if one is running."""
        if self.worker:
            self.worker.kill_process()
        self.worker = None

    def _run_history_entry(self, index: int) -> CellResult:
        assert self.worker is not None
        stop_statement = self._fatal_statements.get(index)
        if stop_statement is not None and stop_statement <= 1:
            return CellResult()
        result = self.worker.run_cell(self._history[index], stop_statement)
        self.remaining_seconds -= self.worker.used_seconds
        if result.status != Status.OK:
            self._fatal_statements[index] = self.worker.statement_number
            self.close()
        return result
