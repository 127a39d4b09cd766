"""`dtviz lab` in a browser."""

import sys

from tests.setup.course import LESSONS


def test_lab_opens_first_lesson_which_runs_without_errors(lab):
    with lab.open_url("") as notebook:
        open_path = notebook.page.evaluate("window.jupyterapp.shell.currentWidget.context.path")
        assert open_path == f"notebooks/{LESSONS[0].name}"
        assert notebook.evaluate("__import__('sys').prefix") == sys.prefix
        notebook.run_all()
        assert notebook.console_errors == []
