"""Settings and fixtures for every test."""

import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False
)
settings.load_profile("quick")

matplotlib.use("Agg")  # never open a window


def find_reference_directory():
    directory = os.environ.get("DTVIZ_REFERENCE")
    return Path(directory) if directory and Path(directory).is_dir() else None


@pytest.fixture(scope="session")
def reference():
    """The directory of trees built by Weka and rpart, which is kept outside the repository."""
    return find_reference_directory() or pytest.skip("DTVIZ_REFERENCE is not a directory")


def list_forbidden_skips(config):
    """Return the skips that fail CI: all but those caused by a missing reference directory."""
    if not os.environ.get("DTVIZ_FORBID_SKIPS"):
        return []
    skips = config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    return [
        skip.nodeid
        for skip in skips
        if find_reference_directory() or "DTVIZ_REFERENCE" not in str(skip.longrepr)
    ]


def pytest_sessionfinish(session):
    if list_forbidden_skips(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    for node_id in list_forbidden_skips(config):
        terminalreporter.write_line(
            f"FAILED {node_id} - skipped under DTVIZ_FORBID_SKIPS", red=True
        )
