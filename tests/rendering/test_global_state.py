"""Importing dtviz changes no global state beyond what its libraries' own imports change."""

import subprocess
import sys

import pytest

IMPORT_SCRIPT = """
import importlib, pkgutil, sys
import dtviz

for module in pkgutil.walk_packages(dtviz.__path__, "dtviz."):
    if module.name != "dtviz.__main__":
        importlib.import_module(module.name)
"""
LIST_SCRIPT = IMPORT_SCRIPT + 'print(*(name for name in sys.modules if "dtviz" not in name))'
COMPARE_SCRIPT = """
import contextlib, importlib, logging, os, sys, warnings
import matplotlib, numpy, pandas

for name in sys.stdin.read().split():
    with contextlib.suppress(ImportError):  # an extension module can register an alias
        importlib.import_module(name)

def get_state():
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return {
        "rcParams": repr(matplotlib.rcParams),
        "warnings": list(warnings.filters),
        "logging": {
            logger.name: (logger.level, logger.propagate, *logger.filters, *logger.handlers)
            for logger in loggers
            if isinstance(logger, logging.Logger)
            and (logger.level or logger.filters or logger.handlers or not logger.propagate)
        },
        "environment": dict(os.environ),
        "pandas": pandas.describe_option("", _print_desc=False),
        "numpy": (numpy.geterr(), numpy.get_printoptions(), numpy.getbufsize()),
    }

before = get_state()
exec(sys.argv[1])
print(*(name for name, value in get_state().items() if value != before[name]))
"""


def run_python(*arguments, stdin=None):
    return subprocess.check_output([sys.executable, "-c", *arguments], input=stdin, text=True)


@pytest.fixture(scope="module")
def library_modules():
    return run_python(LIST_SCRIPT)


def test_importing_every_module_changes_no_global_state(library_modules):
    assert run_python(COMPARE_SCRIPT, IMPORT_SCRIPT, stdin=library_modules).split() == []


def test_comparison_detects_each_change():
    code = (
        "matplotlib.rcParams['font.size'] = 3; warnings.simplefilter('ignore'); "
        "logging.getLogger('x').addFilter(bool); os.environ['DTVIZ_TEST'] = '1'; "
        "pandas.options.display.max_rows = 3; numpy.seterr(all='ignore')"
    )
    changed = run_python(COMPARE_SCRIPT, code, stdin="").split()
    assert changed == ["rcParams", "warnings", "logging", "environment", "pandas", "numpy"]
