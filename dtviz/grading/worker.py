"""The process that runs one student's cells in IPython, as a Jupyter kernel would.

It replies in JSON, never with pickles, so no message can execute code in the grader.
"""

import contextlib
import json
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import threading
from multiprocessing.connection import Connection
from typing import Any, override
lazy import resource

import psutil
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from dtviz.checks.exercise import Exercise
from dtviz.grading.settings import Limits

MAX_FILE_BYTES = 256 * 2**20
INSTALL_COMMAND_PATTERN = re.compile(r"\b(pip3?|uv|conda|(micro)?mamba)\b.*install\b")


class CheckResultPublisher(DisplayPublisher):
    """Records a check's report, and discards all other display output."""

    @override
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        if metadata and "dtviz_check_result" in metadata:
            self.shell.reply["check"] = metadata["dtviz_check_result"]


class LastValueHook(DisplayHook):
    """Records a cell's last value, which nbgrader reads as partial credit if it is a number."""

    shell: Any

    @override
    def compute_format_data(self, result: Any) -> tuple[dict[str, str], dict[str, str]]:
        self.shell.reply["value"] = repr(result)[:100]
        return {}, {}


class GradingShell(InteractiveShell):
    """Reports each statement that it starts, so that a cell can be replayed up to a fatal one."""

    connection: Connection
    reply: dict[str, Any]
    statement_number: int
    stop_statement: int | None
    memory_threshold: float
    exercise: Exercise | None = None

    def handle_request(self, code: str, stop_statement: int | None) -> None:
        """Run one cell and send its result."""
        self.reply, self.statement_number, self.stop_statement = {"done": True}, 0, stop_statement
        self._restore_exercise(code)
        result = self.run_cell(code)
        if not result.success:
            error = result.error_before_exec or result.error_in_exec
            error_type = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
            self.reply.setdefault("error_type", error_type[:100])
        self.send_message(self.reply)

    def _restore_exercise(self, code: str) -> None:
        """Rebind `exercise` before a check, in case the student's code reused the name."""
        if isinstance(value := self.user_ns.get("exercise"), Exercise):
            self.exercise = value
        elif self.exercise and "exercise.check(" in code:
            self.user_ns["exercise"] = self.exercise

    def send_message(self, message: dict[str, Any]) -> None:
        """Send `message` to the grader."""
        self.connection.send_bytes(json.dumps(message).encode())

    @override
    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        self.statement_number += 1
        if self.stop_statement is not None and self.statement_number >= self.stop_statement:
            return True
        self.send_message({"statement_number": self.statement_number})
        has_failed = await super().run_code(code_obj, result, async_=async_)
        if _measure_allocated_bytes() > self.memory_threshold:  # Or the next cell would fail.
            self.reply["error_type"] = "MemoryError"
            return True
        return has_failed

    @override
    def system(self, cmd: str) -> None:
        """Skip `%pip install`, which would change the packages of every other notebook."""
        if not INSTALL_COMMAND_PATTERN.search(cmd):
            self.system_piped(cmd)

    @override
    def _tee(self, channel: str) -> Any:
        """Keep no copy of the printed output."""
        return contextlib.nullcontext()

    @override
    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Skip formatting the traceback, which takes longer than most notebooks."""

    @override
    def enable_gui(self, gui: Any = None) -> None:
        """Accept `%matplotlib inline`."""

    def ask_exit(self) -> None:
        """Make `exit()` end only its cell."""
        raise SystemExit


def run_worker(connection: Connection, scratch_directory: str, limits: Limits) -> None:
    """Run each cell that arrives on `connection`, until the grader kills this process."""
    os.chdir(scratch_directory)
    os.environ["TMPDIR"] = tempfile.tempdir = scratch_directory
    sys.path.insert(0, scratch_directory)
    sys.argv = [""]
    _discard_output()
    shell = GradingShell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        ipython_dir=scratch_directory,
        display_pub_class=CheckResultPublisher,
        displayhook_class=LastValueHook,
    )
    shell.connection = connection
    threading.Thread(target=_exit_with_grader, daemon=True).start()
    shell.memory_threshold = _measure_allocated_bytes() + 0.9 * limits.memory_bytes
    _set_resource_limits(limits)
    shell.send_message({"done": True})
    while True:
        shell.handle_request(*json.loads(connection.recv_bytes()))


def _discard_output() -> None:
    """Redirect stdout and stderr to the null device, so that printing fills no memory or disk."""
    null_device = open(os.devnull, "w", errors="replace")  # noqa: PTH123, SIM115
    for descriptor in (1, 2):
        os.dup2(null_device.fileno(), descriptor)
    sys.stdout = sys.stderr = null_device


def _set_resource_limits(limits: Limits) -> None:
    """Set the POSIX limits. On Windows, only the grader's polling limits memory."""
    if sys.platform != "win32":
        os.setsid()  # One process group, so that the notebook's subprocesses are killed with it.
        for resource_id, limit in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
            (resource.RLIMIT_DATA, _measure_allocated_bytes() + limits.memory_bytes),
        ):
            with contextlib.suppress(ValueError, OSError):  # A lower limit is already set.
                resource.setrlimit(resource_id, (limit, limit))


def _measure_allocated_bytes() -> int:
    memory = psutil.Process().memory_info()
    return int(getattr(memory, "data", memory.vms))


def _exit_with_grader() -> None:
    """Wait for the grader to exit, then kill this process, which may be in an infinite loop."""
    if grader := multiprocessing.parent_process():
        grader.join()
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)
