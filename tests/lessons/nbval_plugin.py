"""A pytest plugin that makes nbval run each lesson in an empty directory and compare its content.

One run then shows that the stored outputs are right and that the lesson needs no other file.
nbval's own comparison would require identical SVG markup and would ignore PNG figures.
"""

import os
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from nbval.plugin import IPyNbCell

from lesson_outputs import create_kernel_environment, diff_outputs


def create_temporary_directory(config):
    directory = TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(directory.cleanup)
    return Path(directory.name)


def compare_outputs(cell, actual, stored):
    cell.comparison_traceback = diff_outputs(stored, actual)
    return not cell.comparison_traceback


def pytest_collection_finish(session):
    cells = [item for item in session.items if isinstance(item, IPyNbCell)]
    for cell in cells:
        cell.compare_outputs = partial(compare_outputs, cell)
    for lesson in {cell.parent for cell in cells}:  # nbval starts the kernel beside `lesson.path`
        lesson.path = Path(shutil.copy(lesson.path, create_temporary_directory(session.config)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Set the kernel's environment variables while nbval starts it."""
    if not isinstance(item, IPyNbCell) or item.parent.kernel:
        return (yield)
    with patch.dict(os.environ, create_kernel_environment(create_temporary_directory(item.config))):
        return (yield)
