"""The packages' lazy names are quick to import and behave as ordinary attributes."""

import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest

for_each_package = pytest.mark.parametrize("name", ["dtviz", "dtviz.plots", "dtviz.checks"])


def run_python(code):
    """Run `code` in a new process, where no lazy name has been resolved."""
    return subprocess.check_output([sys.executable, "-c", code], text=True)


@for_each_package
def test_import_and_dir_list_every_name_without_loading_numpy(name):
    code = f"import sys, {name}; print(set({name}.__all__) - set(dir({name})), *sys.modules)"
    unlisted_names, *modules = run_python(code).split()
    assert unlisted_names == "set()"
    assert "numpy" not in modules


@for_each_package
def test_every_public_name_resolves_and_no_submodule_shadows_one(name):
    package = import_module(name)
    submodules = {module.name for module in pkgutil.iter_modules(package.__path__)}
    for attribute in package.__all__:
        # Importing a submodule rebinds its name in the package.
        assert callable(getattr(package, attribute)) != (attribute in submodules), attribute


def test_help_and_pickle_resolve_lazy_names():
    code = (
        "import pickle, dtviz; print(pickle.loads(pickle.dumps(dtviz.ID3Classifier(max_depth=2))))"
    )
    stdout = run_python(f"{code}; help(dtviz)")
    assert stdout.startswith("ID3Classifier(max_depth=2)")
    assert "class CARTRegressor" in stdout
