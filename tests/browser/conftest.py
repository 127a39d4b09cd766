"""One JupyterLab, started as a student starts it, and one Chromium for the tests here."""

import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.harness import NO_CHROMIUM_MESSAGE, TIMEOUT_SECONDS, JupyterLab, find_chromium

expect.set_options(timeout=TIMEOUT_SECONDS * 1000)


@pytest.fixture(scope="package")
def lab():
    if not find_chromium():
        pytest.skip(NO_CHROMIUM_MESSAGE)
    with JupyterLab([sys.executable, "-m", "dtviz", "lab", "."]) as running:
        yield running


@pytest.fixture
def open_notebook(lab):
    """Works as `lab.open` does, and closes each page and kernel when the test ends."""
    with ExitStack() as opened:
        yield lambda *args, **options: opened.enter_context(lab.open(*args, **options))
