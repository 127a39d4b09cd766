"""Run lessons and store their outputs.

A cell keeps its stored outputs if their text and numbers are unchanged, unless --force is given.
A lesson that raises an exception is reported and not written.
"""

import argparse
import copy
import hashlib
import os
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from lesson_outputs import WIDGET_MIME_TYPE, create_kernel_environment, diff_outputs

LESSON_DIRECTORY = Path(__file__).resolve().parent.parent / "notebooks"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def execute_notebook(notebook: NotebookNode) -> None:
    """Run `notebook` in an empty directory, replacing its outputs."""
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as working_directory,
        TemporaryDirectory(ignore_cleanup_errors=True) as ipython_directory,
    ):
        NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=300,
            coalesce_streams=True,
            record_timing=False,
            store_widget_state=False,
            resources={"metadata": {"path": working_directory}},
        ).execute(env=os.environ | create_kernel_environment(Path(ipython_directory)))


def restore_equal_outputs(notebook: NotebookNode, stored: NotebookNode) -> None:
    """Put back each cell's `stored` outputs where the new ones have the same content."""
    for cell, stored_cell in zip(notebook.cells, stored.cells, strict=True):
        if cell.cell_type == "code" and not diff_outputs(stored_cell.outputs, cell.outputs):
            cell.outputs = stored_cell.outputs
            for output in cell.outputs:
                if output.output_type == "execute_result":
                    output.execution_count = cell.execution_count


def normalize_notebook(notebook: NotebookNode) -> None:
    """Remove the ids and metadata that differ between runs or machines."""
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    source_counts: Counter[str] = Counter()
    for cell in notebook.cells:
        source_counts[cell.source] += 1
        identity = f"{source_counts[cell.source]} {cell.source}"
        cell.id = hashlib.sha256(identity.encode()).hexdigest()[:12]
        for key in ("execution", "collapsed", "scrolled", "trusted"):
            cell.metadata.pop(key, None)
        for output in cell.get("outputs", []):
            # Without a kernel the view says "model not found", and hides the still picture.
            output.get("data", {}).pop(WIDGET_MIME_TYPE, None)


def refresh_lesson(path: Path, force: bool) -> str:
    """Refresh one lesson, and return a status line."""
    old_content, start_time = path.read_bytes(), time.perf_counter()
    stored = nbformat.reads(old_content.decode(), as_version=4)
    notebook = copy.deepcopy(stored)
    execute_notebook(notebook)
    if not force:
        restore_equal_outputs(notebook, stored)
    normalize_notebook(notebook)
    new_content = f"{nbformat.writes(notebook)}\n".encode()
    if new_content != old_content:
        path.write_bytes(new_content)
    status = "unchanged" if new_content == old_content else "updated"
    return f"{status}, {time.perf_counter() - start_time:.1f} s, {len(new_content) / 1000:.0f} kB"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: all of notebooks/")
    parser.add_argument(
        "--force", action="store_true", help="store every output, as after a change of style"
    )
    options = parser.parse_args()
    exit_code = 0
    for path in options.notebooks or sorted(LESSON_DIRECTORY.glob("*.ipynb")):
        try:
            print(f"{path.name}: {refresh_lesson(path, options.force)}", flush=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError, OSError) as error:
            print(f"{path.name}: FAILED\n{error}", file=sys.stderr)
            exit_code = 1
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
