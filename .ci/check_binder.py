"""Run the first lesson in a browser, on a Jupyter server that binder/postBuild has set up.

Usage, from the repository's root: PYTHONPATH=. python .ci/check_binder.py SERVER_PREFIX
"""

import os
import sys
from pathlib import Path

from tests.browser.harness import JupyterLab


def main() -> None:
    server_prefix = Path(sys.argv[1])
    del os.environ["PYTHONPATH"]  # the kernel must import the installed package
    with (
        JupyterLab([server_prefix / "bin" / "jupyter-lab"]) as lab,
        lab.open(min(Path("notebooks").glob("*.ipynb"))) as notebook,
    ):
        notebook.run_all()
        version = notebook.evaluate("__import__('sysconfig').get_python_version()")
        assert version == Path(".python-version").read_text().strip(), version
        package_path = Path(notebook.evaluate("dtviz.__file__"))
        assert package_path.is_relative_to(server_prefix.with_name("dtviz")), package_path

        # A still picture is an img element. In a live widget, the kernel selects a clicked node.
        cells = notebook.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
        index = next(i for i, cell in enumerate(cells) if "dtviz.explore(" in cell["source"])
        notebook.page.evaluate(
            "index => jupyterapp.shell.currentWidget.content.scrollToItem(index)", index
        )
        notebook.page.locator(".jupyter-widgets .node[data-id='1']").first.click()
        notebook.page.locator(".jupyter-widgets .dtv-selected[data-id='1']").wait_for()
    print(f"The first lesson and its widget run in a Python {version} kernel.")


if __name__ == "__main__":
    main()
