"""Real JupyterLab in Chromium, for tests, benchmarks and screenshots.

with JupyterLab() as lab, lab.open(["x = 6 * 7"]) as notebook:
    notebook.run_all()
    assert notebook.evaluate("x") == 42
    notebook.screenshot("answer.png")
"""

import ast
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

NO_CHROMIUM_MESSAGE = (
    "Chromium was not found. Install it (`apt install chromium`, or Google Chrome) and put it "
    "on PATH, or set DTVIZ_CHROMIUM to the program's path."
)
TIMEOUT_SECONDS = 120  # only a failing test waits this long
PANEL = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{PANEL}?.sessionContext?.session?.kernel"


def find_chromium():
    names = ["chromium", "chromium-browser", "google-chrome", "chrome"]
    found = map(shutil.which, [os.environ.get("DTVIZ_CHROMIUM", ""), *names])
    return next(filter(None, found), None)


def wait_until(condition, description, timeout=TIMEOUT_SECONDS, sleep=time.sleep):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {description}.")
        sleep(0.05)
    return result


class JupyterLab:
    """A server on a temporary directory, with no settings of the user's, and a browser."""

    def __init__(self, command=(sys.executable, "-m", "jupyterlab")):
        self._command = command

    def __enter__(self):
        if not find_chromium():
            raise RuntimeError(NO_CHROMIUM_MESSAGE)
        with ExitStack() as stack:
            home = Path(
                stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            )
            self.directory = home / "work"
            self.directory.mkdir()
            self.token = secrets.token_hex(16)
            self._server = self._start_server(home, stack)
            self.browser = stack.enter_context(sync_playwright()).chromium.launch(
                executable_path=find_chromium(), args=["--disable-gpu", "--disable-quic"]
            )
            stack.callback(self.browser.close)
            self.context = self.browser.new_context(viewport={"width": 1280, "height": 720})
            self.context.set_default_timeout(TIMEOUT_SECONDS * 1000)
            self.url = wait_until(lambda: self._find_url(home), "JupyterLab to start")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.close()

    def _start_server(self, home, stack):
        directories = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        environment = os.environ | {name: str(home / part) for name, part in directories.items()}
        environment["JUPYTER_TOKEN"] = self.token
        environment.pop("MPLBACKEND", None)
        settings_file = (
            home / "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
        )
        settings_file.parent.mkdir(parents=True)
        settings_file.write_bytes(b'{"fetchNews": "false"}')  # hides a pop-up
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--port=0",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            "--ServerApp.jpserver_extensions=jupyter_lsp=False",
        ]
        log = stack.enter_context((home / "server.log").open("wb"))
        server = subprocess.Popen(
            [*self._command, *options],
            cwd=self.directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        return server

    def _find_url(self, home):
        if self._server.poll() is not None:
            raise RuntimeError((home / "server.log").read_text(errors="replace"))
        for file in (home / "runtime").glob("jpserver-*.json"):
            # The file may be half written, and Jupyter writes it before it listens.
            with suppress(json.JSONDecodeError, ConnectionRefusedError):
                server = json.loads(file.read_bytes())
                socket.create_connection(("127.0.0.1", server["port"])).close()
                return server["url"]
        return None

    def open(self, source, theme="light"):
        """Open a list of code cells, or an untrusted copy of an .ipynb file. Nothing is run."""
        name = secrets.token_hex(4)
        (self.directory / name).mkdir()
        if isinstance(source, str | Path):
            path = Path(shutil.copy(source, self.directory / name))
        else:
            path = self.directory / name / "notebook.ipynb"
            cells = [nbformat.v4.new_code_cell(cell) for cell in source]
            metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)
        notebook = self.open_url(f"lab/workspaces/{name}/tree/{name}/{path.name}")
        notebook.set_theme(theme)
        return notebook

    def open_url(self, path):
        """Open the notebook at a URL path on this server."""
        return Notebook(self.context.new_page(), f"{self.url}{path}?token={self.token}")


class Notebook:
    """A notebook in a browser tab. `page` is the Playwright page."""

    def __init__(self, page, url):
        self.page = page
        self.console_errors = []
        page.goto(url)
        self.wait_until_idle()
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        # Listening from here on leaves out JupyterLab's own start-up messages.
        page.on("pageerror", lambda error: self.console_errors.append(str(error)))
        page.on("console", self._record_error)

    def _record_error(self, message):
        if message.type == "error":
            self.console_errors.append(message.text)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        self.page.evaluate(f"{PANEL}?.sessionContext?.shutdown()")
        self.page.close()

    def run_command(self, name, **arguments):
        """Run one of JupyterLab's commands, such as `application:toggle-left-area`."""
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def wait_until_idle(self):
        self.page.wait_for_function(
            f"{KERNEL}?.connectionStatus === 'connected' && {KERNEL}.status === 'idle'"
        )

    def run_all(self):
        """Run every cell, and fail with the error if one raises."""
        self.run_command("notebook:run-all-cells")
        self.wait_until_idle()
        for output in self.get_outputs():
            if output["output_type"] == "error":
                raise AssertionError("\n".join(output["traceback"]))
        return self

    def get_outputs(self):
        """Every cell's outputs in one list, as they would be saved."""
        return self.page.evaluate(f"{PANEL}.model.toJSON().cells.flatMap(c => c.outputs ?? [])")

    def locate_cell(self, index):
        """A locator for one cell. Markdown cells count."""
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def locate_output(self, index):
        """A locator for what one cell shows."""
        return self.locate_cell(index).locator(".jp-Cell-outputArea")

    def execute(self, code):
        """Run statements in the notebook's kernel, without adding a cell."""
        self._send_request(code=code)

    def evaluate(self, expression):
        """The value of an expression in the notebook's kernel, passed through JSON."""
        to_builtin = "lambda value: value.tolist() if hasattr(value, 'tolist') else repr(value)"
        dumped = f"__import__('json').dumps(({expression}), default={to_builtin})"
        reply = self._send_request(code="", user_expressions={"value": dumped})
        text = _check_reply(reply["user_expressions"]["value"])["data"]["text/plain"]
        return json.loads(ast.literal_eval(text))

    def wait_for(self, expression, timeout=30):
        """Wait until an expression is true in the kernel: a click takes a moment to arrive."""
        return wait_until(lambda: self.evaluate(expression), expression, timeout)

    def _send_request(self, **content):
        script = f"async content => (await {KERNEL}.requestExecute(content).done).content"
        options = {"silent": True, "store_history": False, "stop_on_error": False}
        return _check_reply(self.page.evaluate(script, content | options))

    def set_theme(self, theme):
        """Switch to the "light" or the "dark" theme."""
        name = {"light": "JupyterLab Light", "dark": "JupyterLab Dark"}[theme]
        if self.page.locator("body").get_attribute("data-jp-theme-name") != name:
            self.run_command("apputils:change-theme", theme=name)
            self.page.locator(f"body[data-jp-theme-name='{name}']").wait_for(state="attached")
            self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def screenshot(self, path, cell=None):
        """Save the window, or the whole output of one cell however tall it is."""
        if cell is None:
            self.page.screenshot(path=path)
            return
        output, window = self.locate_output(cell), self.page.viewport_size
        output.scroll_into_view_if_needed()
        height = max(window["height"], round(output.bounding_box()["height"]) + 300)
        self.page.set_viewport_size(window | {"height": height})
        self.page.wait_for_timeout(300)
        output.screenshot(path=path)
        self.page.set_viewport_size(window)

    def save_page_screenshots(self, prefix, height=1400):
        """Save the notebook from top to bottom as PREFIX-00.png and so on; return the paths."""
        window, paths = self.page.viewport_size, []
        self.page.set_viewport_size(window | {"height": height})
        scroller = self.page.locator(".jp-Notebook .jp-WindowedPanel-outer")
        at_end = "box => box.scrollTop + box.clientHeight >= box.scrollHeight - 1"
        while not paths or not scroller.evaluate(at_end):
            scroller.evaluate(
                "(box, n) => { box.scrollTop = n * (box.clientHeight - 60) }", len(paths)
            )
            self.page.wait_for_timeout(500)
            paths.append(Path(f"{prefix}-{len(paths):02}.png"))
            self.page.screenshot(path=paths[-1])
        self.page.set_viewport_size(window)
        return paths


def select_option(menu, label):
    """Select an option by its label. ipywidgets writes spaces as no-break spaces."""
    pattern = re.compile(f"^{re.escape(label)}$".replace(r"\ ", r"\s"))
    menu.select_option(index=menu.locator("option", has_text=pattern).evaluate("o => o.index"))


def _check_reply(reply):
    if reply["status"] != "ok":
        raise AssertionError(f"In the kernel, {reply.get('ename')}: {reply.get('evalue')}")
    return reply
