"""The `dtviz` command. Each subcommand is a module with `add_parser` and `run_command`."""

import argparse
from collections.abc import Sequence
from importlib import metadata

from dtviz.cli import grade, lab
from dtviz.i18n import gettext


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv` (by default, the process's own) and return the exit status."""
    parser = argparse.ArgumentParser(prog="dtviz", description=gettext("A decision-tree course."))
    parser.add_argument("--version", action="version", version=metadata.version("dtviz-course"))
    subparsers = parser.add_subparsers(title=gettext("commands"), dest="command")
    lab_parser = lab.add_parser(subparsers)
    grade.add_parser(subparsers)

    arguments, unparsed_arguments = parser.parse_known_args(argv)
    if arguments.command == "lab":
        return lab.run_command(lab_parser, unparsed_arguments)
    if parser.parse_args(argv).command == "grade":  # Only `lab` accepts unknown arguments.
        return grade.run_command(arguments)
    parser.print_help()
    return 0
