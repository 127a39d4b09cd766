"""Uploading a file and fitting its tree, and the static view in a saved notebook."""

import nbformat
import pandas as pd
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import dtviz
from tests.benchmarks.key_press import run_cell
from tests.browser.harness import PANEL

CELLS = ["w = dtviz.explore(); w", "dtviz.explore(dtviz.datasets.load('play_tennis'))"]


@pytest.fixture(scope="module")
def shared_notebook(lab):
    with lab.open(CELLS) as notebook:
        notebook.execute("import dtviz")
        yield notebook


@pytest.fixture
def widget(shared_notebook):
    run_cell(shared_notebook, 0, ".dtv-upload-page")
    yield shared_notebook.locate_output(0)
    assert shared_notebook.console_errors == []


def upload_file(widget, path):
    with widget.page.expect_file_chooser() as chooser_info:
        widget.locator("input[type=file]").click()
    chooser_info.value.set_files(path)


def click_button(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def test_gbk_file_with_stray_word_gives_textbook_tree(shared_notebook, widget, tmp_path):
    melons = dtviz.datasets.load("watermelon3a", language="zh")
    density, sugar, target = melons.columns
    saved = melons.astype({sugar: object}).assign(批次=[1, 2] * 8 + [1])
    saved.loc[1, sugar] = "未测"
    saved.to_csv(tmp_path / "西瓜.csv", encoding="gbk", sep=";", index=False)
    upload_file(widget, tmp_path / "西瓜.csv")
    expect(widget.locator(".dtv-question")).to_contain_text("未测")
    widget.get_by_label("as", exact=True).select_option("numbers")
    shared_notebook.wait_for("w.learning_task.is_regression")
    widget.get_by_label("Predict").select_option(target)
    click_button(widget, "Grow the tree")
    expect(widget.locator(".dtv-error")).to_contain_text("未测")
    error = widget.locator(".dtv-error")
    expect(error).not_to_contain_text("kinds=")
    notice_box, page_box = error.bounding_box(), widget.locator(".dtv-page").bounding_box()
    assert notice_box["y"] + notice_box["height"] <= page_box["y"] + 1  # it covers no control
    click_button(widget, "Dismiss")
    expect(error).to_be_hidden()
    widget.get_by_label(f"Read {sugar} as").select_option("number")
    widget.get_by_label("Use 批次").uncheck()
    click_button(widget, "Grow the tree")
    X = melons[[density, sugar]].copy()
    X.loc[1, sugar] = None
    expected = dtviz.ID3Classifier().fit(X, melons[target].astype(str)).tree_
    expect(widget.locator("g.node")).to_have_count(expected.n_nodes)
    assert shared_notebook.evaluate("w.tree.to_text()") == expected.to_text()
    click_button(widget, "Columns…")
    widget.get_by_label(f"Use {sugar}").uncheck()
    click_button(widget, "Grow the tree")
    expect(widget.locator("g.node").first).to_contain_text(density)


def test_codes_times_and_short_chinese_text_are_read_correctly(shared_notebook, widget, tmp_path):
    rows = ["1.1,8:10,否", "1.1,8:30,是", "1.10,7:00,是", "1.10,7:30,是", "1.1,8:00,否"]
    (tmp_path / "late.csv").write_bytes("\n".join(["section,left,late", *rows]).encode("gbk"))
    upload_file(widget, tmp_path / "late.csv")
    expect(widget.locator(".dtv-question")).to_contain_text("may be two codes")
    widget.get_by_label("Read section as").select_option("category")
    click_button(widget, "Grow the tree")
    expect(widget.locator("g.node.leaf")).to_have_count(3)
    text = shared_notebook.evaluate("w.tree.to_text()")
    assert "section = 1.10 → 是" in text
    assert "left ≤ 08:20 → 否" in text


def test_read_option_dropdowns_recover_from_unreadable_file(shared_notebook, widget, tmp_path):
    (tmp_path / "cities.txt").write_bytes("Омск;1;a\nТула;2;b\nУфа;1;a\n".encode("cp1251"))
    upload_file(widget, tmp_path / "cities.txt")
    widget.get_by_label("Encoding").select_option("utf-8")
    expect(widget.locator(".dtv-unreadable .dtv-preview")).to_contain_text("�;1;a")
    expect(widget.locator(".dtv-error")).to_be_visible()
    expect(widget.locator(".dtv-error")).not_to_contain_text("encoding=")
    widget.get_by_label("Encoding").select_option("cp1251")
    expect(widget.locator(".dtv-preview")).to_contain_text("Омск;1;a")
    widget.get_by_label("Header row").select_option("1")
    expect(widget.locator(".dtv-stat b").first).to_have_text("2")
    widget.get_by_label("Header row").select_option("none")
    expect(widget.locator(".dtv-stat b").first).to_have_text("3")
    expect(widget.locator(".dtv-error")).to_be_hidden()
    assert "encoding='cp1251', header_row=0" in shared_notebook.evaluate("w.code")


def test_worksheet_dropdown_selects_worksheet(widget, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in ("fruit", "play_tennis"):
            dtviz.datasets.load(name).to_excel(book, sheet_name=name, index=False)
    upload_file(widget, tmp_path / "book.xlsx")
    widget.get_by_label("Worksheet").select_option("play_tennis")
    expect(widget.locator(".dtv-stat b").first).to_have_text("14")
    click_button(widget, "Grow the tree")
    expect(widget.locator("g.node.leaf")).to_have_count(5)


def test_upload_rejects_file_over_limit_and_accepts_one_over_jupyter_message_limit(
    widget, tmp_path
):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(101 * 2**20)
    upload_file(widget, tmp_path / "huge.csv")
    expect(widget.locator(".dtv-error")).to_contain_text("limit of 100 MB")
    rows = (f"{n},{'ab'[n % 2] * 600}\n" for n in range(20_000))  # 12 MB
    (tmp_path / "large.csv").write_text("n,y\n" + "".join(rows), encoding="utf-8")
    upload_file(widget, tmp_path / "large.csv")
    expect(widget.locator(".dtv-stat b").first).to_have_text("20,000")
    expect(widget.locator(".dtv-error")).to_be_hidden()


@pytest.mark.parametrize("is_trusted", [False, True])
def test_saved_notebook_shows_tree_without_kernel(lab, shared_notebook, tmp_path, is_trusted):
    run_cell(shared_notebook, 1, "g.node")
    expect(shared_notebook.locate_output(1).locator(".dtv-static")).to_be_hidden()
    cell = nbformat.v4.new_code_cell(
        CELLS[1], outputs=nbformat.from_dict(shared_notebook.get_outputs()[-2:])
    )
    saved = nbformat.v4.new_notebook(cells=[cell])
    saved.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(saved, tmp_path / "saved.ipynb")
    assert 'src="data:image/svg+xml' in HTMLExporter().from_notebook_node(saved)[0]
    with lab.open(tmp_path / "saved.ipynb") as reopened:
        if is_trusted:  # as a user's own notebook is when reopened
            reopened.page.evaluate(f"() => {{ ({PANEL}).model.cells.get(0).trusted = true }}")
            expect(reopened.locate_output(0)).to_contain_text("model not found")
            expect(reopened.locate_output(0).get_by_text("model not found")).to_be_hidden()
        picture = reopened.locate_output(0).locator("img")
        expect(picture).to_be_visible()
        assert picture.evaluate("img => img.decode().then(() => img.naturalWidth)") > 200


def test_dollar_signs_are_not_typeset_in_static_view(lab):
    cells = [
        "import dtviz, pathlib, IPython.display as show\n"
        "pathlib.Path('t.csv').write_bytes(b'from $5 to $9,y\\n1,a\\n2,b')\n"
        "show.HTML(dtviz.explore('t.csv')._repr_mimebundle_()['text/html'] + '$x$')"
    ]
    with lab.open(cells) as notebook:
        output = notebook.run_all().locate_output(0)
        expect(output.locator("mjx-container")).to_have_count(1)
        expect(output).to_contain_text("from $5 to $9")
