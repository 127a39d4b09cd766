"""The instructor's notebooks, in nbgrader's format, and the handouts generated from them."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils

from dtviz.grading.settings import GradingError
from dtviz.i18n import gettext
from dtviz.rendering.choices import suggest_choice

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError"
RAISES_TAG = "raises-exception"  # Lets "Run All" continue after plain nbgrader's stub.
HEADING_PATTERN = re.compile(r"^#{2,} +(.+?)(?: \(\S+ points?\))?$", flags=re.MULTILINE)


@dataclass(frozen=True)
class SourceNotebook:
    """A notebook with solutions and hidden tests, and its handout, which has neither."""

    path: Path
    notebook: NotebookNode
    handout: NotebookNode

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def cells(self) -> dict[str, NotebookNode]:
        """The locked and solution code cells by grade id, in notebook order."""
        return _index_code_cells(self.notebook)

    @cached_property
    def handout_code(self) -> dict[str, str]:
        """The code of those cells in the handout."""
        return {name: cell.source for name, cell in _index_code_cells(self.handout).items()}

    @cached_property
    def points(self) -> dict[str, float]:
        """The maximum score of each test cell."""
        return {
            grade_id: float(cell.metadata.nbgrader.points)
            for grade_id, cell in self.cells.items()
            if utils.is_grade(cell) and not utils.is_solution(cell)
        }

    @property
    def max_score(self) -> float:
        return sum(self.points.values())

    @property
    def has_manual_cells(self) -> bool:
        """Whether any cell's points need manual grading."""
        return any(
            utils.is_task(cell) or (utils.is_grade(cell) and utils.is_solution(cell))
            for cell in self.notebook.cells
        )

    def find_title(self, test_id: str) -> str:
        """Return the last heading above a test cell without its points, or else `test_id`."""
        preceding = self.notebook.cells[: self.notebook.cells.index(self.cells[test_id])]
        markdown = "\n".join(cell.source for cell in preceding if cell.cell_type == "markdown")
        return [test_id, *HEADING_PATTERN.findall(markdown)][-1]

    def find_answer_id(self, test_id: str) -> str | None:
        """Return the grade id of the last solution cell above a test cell."""
        grade_ids = list(self.cells)
        preceding = reversed(grade_ids[: grade_ids.index(test_id)])
        return next((name for name in preceding if utils.is_solution(self.cells[name])), None)


def _index_code_cells(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {
        cell.metadata.nbgrader.grade_id: cell
        for cell in notebook.cells
        if cell.cell_type == "code" and (utils.is_locked(cell) or utils.is_solution(cell))
    }


def read_source(path: Path) -> SourceNotebook:
    """Read one source notebook and generate its handout."""
    try:
        notebook = nbformat.read(path, as_version=4)
        return SourceNotebook(path, notebook, create_handout(notebook))
    except Exception as error:  # nbformat and nbgrader raise many types for an invalid notebook.
        message = gettext("{path} is not a valid nbgrader source: {error}")
        raise GradingError(message.format(path=path, error=error)) from error


def read_sources(directory: Path) -> list[SourceNotebook]:
    """Read the notebooks with test cells in `directory`, or else in its subdirectories."""
    paths = sorted(directory.glob("[!.]*.ipynb")) or sorted(directory.glob("[!.]*/[!.]*.ipynb"))
    sources = [source for source in map(read_source, paths) if source.points]
    if not sources:
        message = gettext(
            "{directory} contains no notebook with graded cells. Set --source to the directory "
            "of notebooks with solutions, such as exercises/source in the course's checkout."
        )
        raise GradingError(message.format(directory=directory))
    names = [source.name for source in sources]
    if duplicates := {name for name in names if names.count(name) > 1}:
        message = gettext("Two sources are named {name}. Set --source to the directory of one.")
        raise GradingError(message.format(name=min(duplicates)))
    return sources


def select_sources(sources: Sequence[SourceNotebook], names: Sequence[str]) -> list[SourceNotebook]:
    """Return the sources in `names`, or all if `names` is empty."""
    requested = {name.removesuffix(".ipynb") for name in names}
    available = [source.name for source in sources]
    if unknown := requested.difference(available):
        raise GradingError(
            gettext("Unknown exercise {name!r}. {suggestion}").format(
                name=min(unknown), suggestion=suggest_choice(min(unknown), available)
            )
        )
    return [source for source in sources if source.name in requested or not requested]


def create_handout(source: NotebookNode) -> NotebookNode:
    """Remove solutions, hidden tests and outputs, with nbgrader's preprocessors."""
    notebook = copy.deepcopy(source)
    for preprocessor in (
        preprocessors.CheckCellMetadata(),
        preprocessors.LockCells(),
        preprocessors.ClearSolutions(code_stub={"python": CODE_STUB}),
        preprocessors.ClearOutput(),
        preprocessors.ClearHiddenTests(),
        preprocessors.ClearMarkScheme(),
    ):
        notebook, _ = preprocessor.preprocess(notebook, {})
    for cell in notebook.cells:
        # A top-level stub would halt "Run All", so `name = ...` is the only placeholder there.
        cell.source = cell.source.replace(f"\n{CODE_STUB}", "").rstrip()
        if cell.metadata.get("tags") == [RAISES_TAG] and utils.is_solution(cell):
            del cell.metadata["tags"]
    notebook.metadata.pop("widgets", None)  # Saved widget state can contain a solution's output.
    return preprocessors.ComputeChecksums().preprocess(notebook, {})[0]
