"""Worked solutions in real JupyterLab: just run, stored and untrusted, and exported."""

import nbformat
import pytest
from nbconvert import HTMLExporter

NAMES = ["price_$_per_$", "<b>x</b>", "R&D", r"\(a\) \\ *b* | c", "花瓣宽度"]
SETUP = f"""
import dtviz
from dtviz import explain
names = {NAMES!r}
model = dtviz.CARTClassifier().fit({{name: [1, 2, 3, 4] for name in names}}, list("abbb"))
"""
CELLS = [
    SETUP + "explain.node(model)",
    "from IPython.display import HTML; HTML('a control, which MathJax does set: $x$')",
]
STACKED_FRACTIONS_JS = """root => [...root.querySelectorAll('span')]
    .filter(span => getComputedStyle(span).borderTopWidth === '1px')
    .map(bottom => [bottom.parentNode.firstChild, bottom].map(e => e.getBoundingClientRect()))
    .map(([top, bottom]) => top.bottom <= bottom.top + 1 && Math.abs(top.x - bottom.x) < 1)"""
GROUP_COUNT_JS = """root => [...root.querySelectorAll('span')].map(span => getComputedStyle(span))
    .filter(css => css.borderLeftWidth !== '0px' && css.borderTopLeftRadius !== '0px').length"""


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open(CELLS) as notebook:
        notebook.run_all().locate_output(1).locator("mjx-container").wait_for(state="attached")
        yield notebook


@pytest.fixture(scope="module")
def saved_notebook(notebook):
    cell = nbformat.v4.new_code_cell(CELLS[0], execution_count=1)
    cell.outputs = [nbformat.from_dict(notebook.get_outputs()[0])]
    kernel = {"name": "python3", "display_name": "Python 3"}
    return nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})


def check_typeset(page):
    solution = page.locator(".dtviz-working")
    solution.wait_for()
    assert (
        solution.evaluate(STACKED_FRACTIONS_JS).count(True)
        == len(solution.evaluate(STACKED_FRACTIONS_JS))
        >= 8
    )
    assert solution.evaluate(GROUP_COUNT_JS) == 2  # (1/4)² and (3/4)²
    assert solution.locator("mjx-container").count() == 0
    for name in NAMES:
        assert f"{name} ≤ 1.5" in solution.inner_text()


def test_solution_is_typeset_and_names_are_escaped(notebook):
    check_typeset(notebook.page)
    assert not notebook.console_errors


def test_solution_is_typeset_in_untrusted_notebook(saved_notebook, open_notebook, tmp_path):
    nbformat.write(saved_notebook, tmp_path / "saved.ipynb")
    untrusted = open_notebook(tmp_path / "saved.ipynb")
    assert not untrusted.page.evaluate(
        "window.jupyterapp.shell.currentWidget.model.cells.get(0).trusted"
    )
    check_typeset(untrusted.page)


def test_solution_is_typeset_in_offline_html_export(saved_notebook, lab):
    with lab.context.new_page() as page:
        page.route("**/*", lambda route: route.abort())
        page.set_content(HTMLExporter().from_notebook_node(saved_notebook)[0])
        check_typeset(page)


def test_solution_fits_narrow_pane(notebook):
    overflow = notebook.page.locator(".dtviz-working").evaluate(
        "root => { root.style.width = '380px'; return root.scrollWidth - root.clientWidth }"
    )
    assert overflow == 0


@pytest.mark.parametrize(("theme", "is_light_text"), [("dark", True), ("light", False)])
def test_text_color_follows_theme(notebook, theme, is_light_text):
    notebook.set_theme(theme)
    red_channels = notebook.page.locator(".dtviz-working").evaluate(
        "root => [...root.querySelectorAll('*')].map(e => +getComputedStyle(e).color.match(/\\d+/))"
    )
    assert {red > 128 for red in red_channels} == {is_light_text}
