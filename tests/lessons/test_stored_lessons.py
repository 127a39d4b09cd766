"""Requirements on the stored lessons. nbval compares the outputs themselves."""

import re

import nbformat

from tests.setup.course import LESSONS, parametrize_paths, read_notebook

REFRESH_HINT = "run python .ci/refresh_lessons.py"
SKIP_MARKERS = re.compile(r"nbval|pytest.validate|raises.exception|skip.execution", re.IGNORECASE)


def read_code_cells(path):
    return [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]


@parametrize_paths(LESSONS)
def test_lesson_is_a_valid_notebook_under_one_megabyte(path):
    nbformat.validate(read_notebook(path))
    assert path.stat().st_size < 1_000_000


@parametrize_paths(LESSONS)
def test_no_cell_is_excluded_from_comparison(path):
    cells = read_code_cells(path)
    # nbval does not compare a cell that has no execution count.
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1)), REFRESH_HINT
    for cell in cells:
        assert not SKIP_MARKERS.search(" ".join([cell.source, *cell.metadata.get("tags", [])]))


@parametrize_paths(LESSONS)
def test_stored_outputs_display_without_a_kernel_and_have_no_errors(path):
    assert "widgets" not in read_notebook(path).metadata, REFRESH_HINT
    for cell in read_code_cells(path):
        for output in cell.outputs:
            mime_types = set(output.get("data", {}))
            assert output.output_type != "error", cell.source
            assert output.get("name") != "stderr", cell.source
            assert not any("widget" in mime_type for mime_type in mime_types), REFRESH_HINT
            if "image/svg+xml" in mime_types:  # an untrusted notebook hides a bare SVG
                assert mime_types & {"text/html", "image/png"}, cell.source
