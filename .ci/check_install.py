"""Use an installed dtviz as a student would, outside the checkout and with no `dot` program.

Run it with the Python of the environment to check. With --run-notebooks it also runs the first
lesson and the first exercise and saves a picture, which shows that the base install suffices.
"""

import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, closing, suppress
from pathlib import Path

import dtviz

ROOT = Path(__file__).resolve().parent.parent
BIN_DIRECTORY = Path(sys.executable).parent
STARTUP_TIMEOUT_SECONDS = 120


def wait_for_port(server: subprocess.Popen, runtime_directory: Path) -> int:
    """Return the server's port once it accepts connections."""
    info_file = runtime_directory / f"jpserver-{server.pid}.json"
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(FileNotFoundError, json.JSONDecodeError, ConnectionRefusedError):
            port = json.loads(info_file.read_bytes())["port"]
            # Jupyter writes that file before it listens.
            socket.create_connection(("127.0.0.1", port)).close()
            return port
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{Path('server.log').read_text()}")


def fetch_start_url(runtime_directory: Path) -> str:
    """Run `dtviz lab`, and return the URL that it redirects the browser to."""
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command = [BIN_DIRECTORY / "dtviz", "lab", *options]
    with (
        Path("server.log").open("wb") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            port = wait_for_port(server, runtime_directory)
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                connection.request("GET", "/")
                return connection.getresponse().headers["Location"]
        finally:
            server.terminate()


def list_notebooks(directory: Path) -> list[Path]:
    return sorted(path.relative_to(directory) for path in directory.glob("*/*.ipynb"))


def check_install(home: Path) -> None:
    assert not Path(dtviz.__file__).is_relative_to(ROOT), "dtviz was imported from the checkout."
    runtime_directory = home / "runtime"
    os.environ.update(
        PATH=str(BIN_DIRECTORY), HOME=str(home), JUPYTER_RUNTIME_DIR=str(runtime_directory)
    )

    start_url = fetch_start_url(runtime_directory)
    course = home / "dtviz-course"
    lesson, exercise = min(course.glob("notebooks/*")), min(course.glob("exercises/*"))
    assert start_url.startswith(f"/lab/tree/notebooks/{lesson.name}"), start_url
    assert list_notebooks(course) == list_notebooks(ROOT)
    assert not list(course.rglob("source")), "The solutions were copied."

    if "--run-notebooks" in sys.argv:
        subprocess.run([BIN_DIRECTORY / "jupyter-execute", lesson, exercise], check=True)
        lesson.write_bytes(b"my own notes")
        fetch_start_url(runtime_directory)
        assert lesson.read_bytes() == b"my own notes"
        dtviz.plots.impurity().save("plot.pdf")
        assert Path("plot.pdf").read_bytes().startswith(b"%PDF")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        check_install(Path(directory))
    print(f"dtviz lab works from {Path(dtviz.__file__).parent}")
