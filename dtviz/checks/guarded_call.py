"""Call a student's function with a timeout, with no output, and record forbidden library calls.

The guard is a trace function, which needs no signals and so works on every operating system.
"""

import builtins
import contextlib
import copy
import dis
import io
import math
import sys
import time
import traceback
import warnings
from collections.abc import Callable, ItemsView, Iterator, KeysView, Sequence, ValuesView
from dataclasses import dataclass
from functools import cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any, NoReturn
from unittest import mock

import dtviz

TIMEOUT_SECONDS = 3.0  # Processor time for one call. A correct answer needs about a thousandth.
MAX_CALL_DEPTH = 30  # No generated input needs this many nested calls.
MAX_GENERATOR_ITEMS = 10_000  # A returned generator may be infinite.
FORBIDDEN_PACKAGES = ("dtviz", "sklearn", "scipy.stats")
_EMPTY_BODY_OPCODES = {"RESUME", "NOP", "LOAD_CONST", "LOAD_COMMON_CONSTANT", "RETURN_VALUE"}


class CheckTimeoutError(BaseException):
    """The call timed out. As a `BaseException`, it passes a student's `except Exception`."""


class InputRequestedError(BaseException):
    """The function called `input()`, which would block the check."""


class _RepeatingTimeoutError(CheckTimeoutError):
    """A timeout that is raised again if a bare `except:` discards it.

    Python removes a trace function that raises, so the finalizer installs it again.
    """

    def __init__(self, tracer: _CallTracer) -> None:
        self.tracer = tracer

    def __del__(self) -> None:
        if self.tracer.is_active:
            for frame, _ in traceback.walk_stack(sys._getframe()):
                if frame.f_code is call_guarded.__code__:
                    sys.settrace(self.tracer.trace_call)
                    return
                if _is_student_frame(frame):
                    frame.f_trace = self.tracer.trace_line


@dataclass(frozen=True)
class GuardedCall:
    """The outcome of one call. `value` is NaN if the call raised `error`."""

    value: Any = math.nan
    error: BaseException | None = None
    forbidden_call: str = ""  # The qualified name of the first forbidden function called.

    @property
    def student_stack(self) -> traceback.StackSummary:
        """The traceback's entries in the student's code, outermost first."""
        entries = traceback.walk_tb(self.error.__traceback__ if self.error else None)
        return traceback.StackSummary.extract(
            (frame, line_number) for frame, line_number in entries if _is_student_frame(frame)
        )

    @property
    def is_fatal(self) -> bool:
        """Whether the error makes further calls pointless."""
        limits = CheckTimeoutError | RecursionError | MemoryError
        return isinstance(self.error, limits | InputRequestedError | NotImplementedError)

    @property
    def is_infinite_recursion(self) -> bool:
        """On a slow machine, the timeout can come before Python's recursion limit."""
        if isinstance(self.error, CheckTimeoutError):
            return len(self.student_stack) > MAX_CALL_DEPTH
        return isinstance(self.error, RecursionError)


class _NullWriter(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class _CallTracer:
    """Enforces the timeout in the student's frames, and inspects each call that leaves them."""

    def __init__(self, may_use: tuple[str, ...]) -> None:
        self.may_use = may_use
        # An exported function is allowed even where its definition has another name.
        exported = (getattr(dtviz, name, None) for name in may_use if name.isidentifier())
        self.allowed_code = [getattr(function, "__code__", None) for function in exported]
        self.forbidden_call = ""
        self.allowed_call_start: float | None = None  # Set while an allowed call is running.
        self.deadline = time.thread_time() + TIMEOUT_SECONDS
        self.is_active = True
        self.error: BaseException | None = None  # Recorded, since the student's code may catch it.

    def reject_input(self, prompt: object = "") -> NoReturn:
        self.error, self.deadline = InputRequestedError(), 0
        raise self.error

    def trace_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if self.allowed_call_start is not None:
            return None
        if _is_student_frame(frame):
            return self.trace_line
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        is_forbidden = _is_in_packages(module, FORBIDDEN_PACKAGES) and module != __name__
        if code.co_name == "<module>" or (is_forbidden and self._is_allowed(module, code)):
            self.allowed_call_start, frame.f_trace_lines = time.thread_time(), False
            return self.trace_allowed_call
        if is_forbidden and not self.forbidden_call:
            self.forbidden_call = f"{module}.{code.co_qualname}"
        return None

    def trace_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line" and time.thread_time() > self.deadline:
            self.error = self.error or CheckTimeoutError()
            raise _RepeatingTimeoutError(self)
        return self.trace_line

    def trace_allowed_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "return" and self.allowed_call_start is not None:
            if frame.f_code.co_name == "<module>":  # Imports do not count toward the timeout.
                self.deadline += time.thread_time() - self.allowed_call_start
            self.allowed_call_start = None
        return self.trace_allowed_call

    def _is_allowed(self, module: str, code: CodeType) -> bool:
        is_named = code.co_name in self.may_use or code in self.allowed_code
        return is_named or _is_in_packages(module, self.may_use)


@cache
def _is_in_packages(module: str, packages: tuple[str, ...]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def _is_student_frame(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


def call_guarded(
    function: Callable[..., Any], arguments: Sequence[Any], may_use: tuple[str, ...] = ()
) -> GuardedCall:
    """Call `function` on a copy of `arguments`. `may_use` names allowed functions and packages."""
    arguments = copy.deepcopy(arguments)
    tracer, previous_trace, null_writer = _CallTracer(may_use), sys.gettrace(), _NullWriter()
    with (
        contextlib.redirect_stdout(null_writer),
        contextlib.redirect_stderr(null_writer),
        warnings.catch_warnings(action="ignore"),
        mock.patch.object(builtins, "input", tracer.reject_input),
    ):
        sys.settrace(tracer.trace_call)
        try:
            value = function(*arguments)
            if isinstance(value, Iterator | ItemsView | KeysView | ValuesView):
                value = list(islice(value, MAX_GENERATOR_ITEMS))
        except (Exception, SystemExit, CheckTimeoutError, InputRequestedError) as error:
            cause = tracer.error if isinstance(tracer.error, InputRequestedError) else error
            return GuardedCall(error=cause, forbidden_call=tracer.forbidden_call)
        finally:
            tracer.is_active = False
            sys.settrace(previous_trace)
    if tracer.error:
        return GuardedCall(error=tracer.error)
    return GuardedCall(value, forbidden_call=tracer.forbidden_call)


def is_stub(function: Callable[..., Any], call: GuardedCall) -> bool:
    """Return whether the body raises NotImplementedError, or is `pass`, `...` or a docstring."""
    if isinstance(call.error, NotImplementedError):
        return True
    code = getattr(function, "__code__", None)
    if code is None or not (call.value is None or call.value is ...):
        return False
    return {instruction.opname for instruction in dis.get_instructions(code)} <= _EMPTY_BODY_OPCODES


def find_global_names(code: object) -> set[str]:
    """Return the global names that a code object and its nested functions load."""
    if not isinstance(code, CodeType):
        return set()
    names = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    return names.union(*map(find_global_names, code.co_consts))
