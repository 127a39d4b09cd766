"""`dtviz lab`: copy the course for a student, and open the copy in JupyterLab."""

import argparse
import subprocess
import sys
from pathlib import Path
from threading import Thread
from urllib.parse import quote

lazy from jupyterlab.labapp import LabApp

from dtviz.i18n import gettext

DEFAULT_DIRECTORY = "dtviz-course"

# No pattern matches exercises/source/, which holds the solutions.
STUDENT_FILE_PATTERNS = ("notebooks/*.ipynb", "exercises/*.ipynb", "docs/**/*.*")


def add_parser(subparsers: argparse._SubParsersAction) -> argparse.ArgumentParser:
    """Add the command. It declares no argument, since JupyterLab's options are passed through."""
    summary = gettext("Copy the lessons and exercises to a directory, and open them in JupyterLab.")
    return subparsers.add_parser(
        "lab",
        help=summary,
        description=summary,
        usage=gettext("dtviz lab [DIR] [JupyterLab options]"),
        epilog=gettext(
            "DIR defaults to {directory}. An existing file is never overwritten. "
            "Options such as --no-browser or --port 9000 are passed to JupyterLab."
        ).format(directory=DEFAULT_DIRECTORY),
        allow_abbrev=False,
    )


def run_command(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Copy the course, serve it until JupyterLab stops, and return the exit status."""
    directories, options = split_arguments(arguments)
    if len(directories) > 1:
        parser.error(
            gettext(
                "Expected one directory, got {directories}. Put quotes around a name with spaces."
            ).format(directories=directories)
        )
    directory = Path(directories[0]).expanduser() if directories else find_default_directory()
    directory = directory.resolve()
    course_root = find_course_root()
    paths = list_course_files(course_root)
    try:
        copied_count = sum(_copy_if_absent(course_root / path, directory / path) for path in paths)
    except OSError as error:
        message = gettext(
            "Cannot copy the course to {directory}: {reason}. "
            "Pass a writable directory: dtviz lab DIR"
        )
        print(
            "dtviz lab:",
            message.format(directory=directory, reason=error.strerror),
            file=sys.stderr,
        )
        return 1
    message = gettext(
        "Your course is in {directory}\n"
        "Files copied: {copied_count}. Existing files kept: {kept_count}.\n"
        "To stop JupyterLab, press Ctrl+C twice here."
    ).format(directory=directory, copied_count=copied_count, kept_count=len(paths) - copied_count)
    print(message, flush=True)
    Thread(target=warm_import_caches, daemon=True).start()
    first_lesson_url = f"/lab/tree/{quote(paths[0].as_posix())}"
    LabApp.launch_instance(
        [f"--ServerApp.root_dir={directory}", f"--LabApp.default_url={first_lesson_url}", *options]
    )
    return 0


def split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Separate directory names from JupyterLab's options and their values.

    >>> split_arguments(["--port", "9000", "--no-browser", "trees"])
    (['trees'], ['--port', '9000', '--no-browser'])
    """
    directories: list[str] = []
    options: list[str] = []
    expects_value = False
    for argument in arguments:
        is_option = argument.startswith("-")
        (options if is_option or expects_value else directories).append(argument)
        expects_value = (
            is_option and "=" not in argument and argument.lstrip("-") not in LabApp.flags
        )
    return directories, options


def find_default_directory() -> Path:
    """Return the course copy that contains the working directory, or else a new path in it."""
    working_directory = Path.cwd()
    for directory in (working_directory, *working_directory.parents):
        is_copy = (directory / "notebooks").is_dir() and not (directory / "pyproject.toml").exists()
        if directory.name == DEFAULT_DIRECTORY and is_copy:
            return directory
    return working_directory / DEFAULT_DIRECTORY


def find_course_root() -> Path:
    """Return the course's directory: inside the package in a wheel, above it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "course" if (package / "course").is_dir() else package.parent


def list_course_files(course_root: Path) -> list[Path]:
    """Return the student's files relative to `course_root`, starting with the first lesson."""
    paths = [
        path.relative_to(course_root)
        for pattern in STUDENT_FILE_PATTERNS
        for path in sorted(course_root.glob(pattern))
        if path.is_file()
    ]
    return [path for path in paths if not any(part.startswith(".") for part in path.parts)]


def _copy_if_absent(source: Path, target: Path) -> bool:
    """Copy `source` unless `target` exists, and return whether it was copied."""
    content = source.read_bytes()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        target.unlink()  # The next run would keep a partial copy as the student's work.
        raise
    return True


def warm_import_caches() -> None:
    """Build the bytecode and matplotlib font caches, so that the first cell runs quickly."""
    code = "import dtviz.labs; from dtviz.plots import *"
    command = [sys.executable, "-P", "-c", code]  # -P: import nothing from the working directory
    subprocess.run(command, capture_output=True, check=False)
