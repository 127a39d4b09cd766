"""Every control of the explorer, driven in real JupyterLab and checked against independent fits."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from sklearn.model_selection import train_test_split

import dtviz
from dtviz.rendering.formatting import format_percent
from dtviz.training import evaluate_split
from tests.benchmarks.key_press import find_slider, run_cell
from tests.browser.harness import select_option
from tests.helpers import list_structure, load_xy
from tests.widgets.tools import run_code

X, y = load_xy("penguins")
SETUP = "import time, dtviz; penguins = dtviz.datasets.load('penguins')"
CELLS = [
    "w = dtviz.explore(penguins, depth=2); w",
    "other = dtviz.explore(penguins, depth=1); other",
]


@pytest.fixture(scope="module")
def shared_notebook(lab):
    with lab.open(CELLS) as notebook:
        notebook.execute(SETUP)
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    """The shared notebook, with a new explorer in its first cell."""
    run_cell(shared_notebook, 0, "g.node")
    shared_notebook.locate_output(0).locator(".dtv").scroll_into_view_if_needed()
    yield shared_notebook
    assert shared_notebook.console_errors == []


def find_element(notebook, selector, cell=0):
    return notebook.locate_output(cell).locator(selector)


def find_node(notebook, id):
    return find_element(notebook, f"g.node[data-id='{id}']")


def find_button(notebook, name):
    return notebook.locate_output(0).get_by_role("button", name=name, exact=True)


def find_dropdown(notebook, label):
    return notebook.locate_output(0).get_by_label(label, exact=True)


def split_rows(fraction=0.3):
    return train_test_split(X, y, test_size=fraction, random_state=0, stratify=y)


def expect_model(notebook, model, fraction=0.3, cell=0):
    """Fit `model`, and assert that the diagram and the statistics match it."""
    X_train, X_valid, y_train, y_valid = split_rows(fraction)
    tree = model.fit(X_train, y_train).tree_
    scores = [
        format_percent(model.score(*subset)) for subset in [(X_train, y_train), (X_valid, y_valid)]
    ]
    expect(find_element(notebook, ".dtv-stat b", cell)).to_have_text([str(tree.n_leaves), *scores])
    nodes = [tree.node(id) for id in tree.ids]
    drawn = find_element(notebook, "g.node:not(.ghost)", cell)
    expect(drawn).to_have_count(len(nodes))
    expect(drawn).to_contain_text(
        [n.prediction_text if n.is_leaf else n.feature[:6] for n in nodes]
    )


def test_each_control_gives_same_tree_as_estimator(notebook):
    expect_model(notebook, dtviz.ID3Classifier(max_depth=2))
    find_slider(notebook, 0, "Depth").press("ArrowRight")
    expect_model(notebook, dtviz.ID3Classifier(max_depth=3))
    for title, name in [("gain ratio", "gain_ratio"), ("error rate", "error"), ("Gini", "gini")]:
        select_option(find_dropdown(notebook, "Criterion"), title)
        expect_model(notebook, dtviz.ID3Classifier(name, max_depth=3))
    find_dropdown(notebook, "Splits").select_option("binary")
    expect_model(notebook, dtviz.CARTClassifier(max_depth=3))
    find_slider(notebook, 0, "Min. leaf").press("PageUp")
    notebook.wait_for("w.min_leaf.value > 3")
    min_leaf = int(find_element(notebook, ".dtv-settings .widget-readout").first.inner_text())
    model = dtviz.CARTClassifier(max_depth=3, min_samples_leaf=min_leaf)
    expect_model(notebook, model)
    find_slider(notebook, 0, "Validation").press("ArrowRight")
    expect_model(notebook, model, fraction=0.35)


def test_end_key_moves_slider_to_current_maximum(notebook):
    find_slider(notebook, 0, "Depth").press("End")
    max_depth = dtviz.ID3Classifier().fit(*split_rows()[::2]).get_depth()
    notebook.wait_for(f"w.depth.value == {max_depth}")
    expect(find_element(notebook, ".dtv-code")).not_to_contain_text("max_depth=2")
    find_slider(notebook, 0, "α").press("End")
    expect(find_element(notebook, ".dtv-stat").first).to_have_text("1leaf")


def test_alpha_slider_range_matches_pruning_path_of_each_depth(notebook):
    X_train, _, y_train, _ = split_rows()
    handle = find_slider(notebook, 0, "α")
    notebook.execute("w.depth.value = 4; w.alpha.index = 4; alpha = w.alpha.value")
    for depth in (3, 1, 5, 2, 4):
        notebook.execute(f"w.depth.value = {depth}")
        path = dtviz.ID3Classifier(max_depth=depth).cost_complexity_pruning_path(X_train, y_train)
        expect(handle).to_have_attribute("aria-valuemax", f"{len(path.ccp_alphas) - 1}.0")
    expect(handle).to_have_attribute("aria-valuenow", "4.0")
    assert notebook.evaluate("w.alpha.value == alpha")


def test_weakest_link_at_alpha_0_is_visible_only_while_alpha_has_focus(notebook):
    tag = find_element(notebook, ".dtv-canvas .tag").first
    expect(tag).to_be_hidden()
    find_slider(notebook, 0, "α").focus()
    expect(tag).to_be_visible()
    find_slider(notebook, 0, "α").press("ArrowRight")
    find_slider(notebook, 0, "Depth").focus()
    expect(find_element(notebook, "g.ghost").first).to_be_attached()
    expect(tag).to_be_visible()


def test_jupyterlab_shortcuts_work_from_control(notebook):
    sidebar = notebook.page.locator("#filebrowser")
    was_open = sidebar.is_visible()
    for is_open in (not was_open, was_open):
        find_dropdown(notebook, "Criterion").press("Control+b")
        expect(sidebar).to_be_visible(visible=is_open)


def test_alpha_keeps_node_positions_and_button_selects_best_alpha(notebook):
    find_slider(notebook, 0, "Depth").press("ArrowRight")
    model = dtviz.ID3Classifier(max_depth=3)
    expect_model(notebook, model)
    X_train, X_valid, y_train, y_valid = split_rows()
    alphas = model.cost_complexity_pruning_path(X_train, y_train).ccp_alphas
    get_transforms = "nodes => nodes.map(n => n.getAttribute('transform'))"
    before, scores = (
        find_element(notebook, "g.node").evaluate_all(get_transforms),
        [model.score(X_valid, y_valid)],
    )
    for alpha in alphas[1:]:
        expect(find_element(notebook, "g.node.marked").first).to_be_attached()
        find_slider(notebook, 0, "α").press("ArrowRight")
        expect_model(notebook, model.set_params(ccp_alpha=alpha))
        assert find_element(notebook, "g.node").evaluate_all(get_transforms) == before
        scores.append(model.score(X_valid, y_valid))
    marker = find_element(notebook, ".dtv-charts circle[r='4']").last.bounding_box()
    handle = find_slider(notebook, 0, "α").bounding_box()
    assert marker["x"] + marker["width"] / 2 == pytest.approx(
        handle["x"] + handle["width"] / 2, abs=4
    )
    find_button(notebook, "Best α").click()
    expect_model(notebook, model.set_params(ccp_alpha=max(zip(scores, alphas, strict=True))[1]))


def test_click_opens_node_panels_and_region_plot_is_linked(notebook):
    X_train, _, y_train, _ = split_rows()
    tree = dtviz.ID3Classifier(max_depth=2).fit(X_train, y_train).tree_
    clicked, panel = tree.node(1), find_element(notebook, ".dtv-panel")
    find_node(notebook, 1).click()
    expect(panel).to_contain_text(clicked.condition)
    gain = evaluate_split(clicked.samples, clicked.split, tree.params.criterion).gain
    expect(panel).to_contain_text(f"{gain:.4f}")
    find_button(notebook, "Candidates").click()
    expect(panel).to_contain_text("body_mass_g")
    find_button(notebook, "Rows").click()
    first = tree.table.index[clicked.samples.rows].min()
    expect(panel.locator("tbody td").first).to_have_text(str(first))
    find_button(notebook, "Regions").click()
    expect(panel.locator(".dtv-outline")).to_have_count(1)
    panel.locator("polygon[value='3']").click()
    expect(find_element(notebook, ".dtv-selected")).to_have_attribute("data-id", "3")
    find_dropdown(notebook, "X axis").select_option("island")
    find_dropdown(notebook, "Y axis").select_option("body_mass_g")
    expect(panel.locator(".dtv-chart")).to_have_accessible_name("body_mass_g against island")
    find_button(notebook, "Regions").click()
    expect(panel).to_be_hidden()


def test_viewport_supports_keyboard(notebook):
    viewport = find_element(notebook, ".dtv-viewport")
    for key in ["ArrowDown", "ArrowRight", "Enter"]:
        viewport.press(key)
    expect(find_element(notebook, ".dtv-selected")).to_have_attribute("data-id", "2")
    n_nodes = find_element(notebook, "g.node").count()
    viewport.press("Space")
    expect(find_element(notebook, "g.node")).to_have_count(n_nodes - 3)  # the three islands
    viewport.press("Space")
    expect(find_element(notebook, "g.node")).to_have_count(n_nodes)
    before = find_node(notebook, 0).bounding_box()
    viewport.press("Shift+ArrowLeft")
    assert find_node(notebook, 0).bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=1)
    viewport.press("+")
    assert find_node(notebook, 0).bounding_box()["width"] == pytest.approx(
        before["width"] * 1.25, 0.02
    )
    viewport.press("Escape")
    expect(find_element(notebook, ".dtv-selected")).to_have_count(0)


def test_viewport_pans_zooms_fits_and_folds_by_mouse(notebook):
    find_slider(notebook, 0, "Depth").press("End")
    notebook.wait_for("w.tree.depth > 4")
    expect(find_element(notebook, ".dtv-code code")).not_to_contain_text("max_depth")
    viewport_box, mouse = (
        find_element(notebook, ".dtv-viewport").bounding_box(),
        notebook.page.mouse,
    )
    before = find_node(notebook, 0).bounding_box()
    mouse.move(before["x"] + 9, before["y"] + 9)
    mouse.down()
    mouse.move(before["x"] + 49, before["y"] + 39, steps=3)
    mouse.up()
    after = find_node(notebook, 0).bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((40, 30), abs=1)
    assert notebook.evaluate("w.selected") is None  # a drag is no click
    for tool, factor in [("zoom_in", 1.25), ("zoom_out", 1)]:
        find_element(notebook, f"[data-tool={tool}]").click()
        width = find_node(notebook, 0).bounding_box()["width"]
        assert width == pytest.approx(before["width"] * factor, 0.02)
    notebook.page.keyboard.down("Control")
    mouse.move(viewport_box["x"] + 300, viewport_box["y"] + 200)
    mouse.wheel(0, -100)
    notebook.page.keyboard.up("Control")
    expect(find_element(notebook, ".dtv-canvas")).to_have_attribute(
        "style", re.compile(r"scale\(1\.2")
    )
    top = find_node(notebook, 0).bounding_box()["y"]
    find_element(notebook, ".dtv-minimap").click(position={"x": 38, "y": 36})
    assert find_node(notebook, 0).bounding_box()["y"] < top - 100
    find_element(notebook, "[data-tool=fit]").click()
    tree_box = find_element(notebook, ".dtv-canvas > svg").bounding_box()
    assert (
        viewport_box["y"] - 1
        <= tree_box["y"]
        <= viewport_box["y"] + viewport_box["height"] - tree_box["height"] + 1
    )
    assert (
        viewport_box["x"] - 1
        <= tree_box["x"]
        <= viewport_box["x"] + viewport_box["width"] - tree_box["width"] + 1
    )
    find_element(notebook, "[data-tool=fold]").click()
    expect(find_element(notebook, "g.node")).to_have_count(1)
    find_element(notebook, "g.node .more").click()
    expect(find_element(notebook, "g.node")).to_have_count(3)
    for is_full in ("true", "false"):
        find_element(notebook, "[data-tool=fullscreen]").click()
        notebook.page.wait_for_function(f"!!document.fullscreenElement === {is_full}")


def test_focused_node_is_scrolled_into_viewport(notebook):
    notebook.execute(
        "from dtviz.widgets import ViewState, TreePane\n"
        "deep = dtviz.ID3Classifier().fit(penguins[['body_mass_g']], penguins.species).tree_\n"
        "pane = TreePane(deep, focus_id=deep.ids[-1], folded=())\n"
        "w.render_view = lambda: ViewState([pane]); w.refresh_view()"
    )
    expect(find_node(notebook, notebook.evaluate("deep.ids[-1]"))).to_be_in_viewport()
    expect(find_node(notebook, 0)).not_to_be_in_viewport()


def test_download_saves_picture_and_copied_code_rebuilds_tree(notebook):
    for file_format, start in [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<svg")]:
        find_element(notebook, ".dtv-toolbar summary").click()
        with notebook.page.expect_download() as download_info:
            find_element(notebook, f"[data-tool={file_format}]").click()
        content = download_info.value.path().read_bytes()
        assert (download_info.value.suggested_filename, content[:4]) == (
            f"tree.{file_format}",
            start,
        )
    assert "Gentoo" in "".join(ElementTree.fromstring(content).itertext())
    notebook.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    find_button(notebook, "Copy").click()
    expect(find_button(notebook, "Copied")).to_be_visible()
    code = notebook.page.evaluate("navigator.clipboard.readText()")
    X_train, _, y_train, _ = split_rows()
    expected = dtviz.ID3Classifier(max_depth=2).fit(X_train, y_train)
    variables = run_code(code, penguins=dtviz.datasets.load("penguins"))
    assert list_structure(variables["model"].tree_) == list_structure(expected.tree_)
    find_button(notebook, "Python").click()
    expect(find_element(notebook, ".dtv-panel pre")).to_contain_text("train_test_split(")


def test_fast_slider_input_skips_stale_updates_and_never_empties_view(notebook):
    notebook.execute(
        "rendered_depths, render = [], w.render_view\n"
        "w.render_view = lambda: rendered_depths.append(w.depth.value) "
        "or time.sleep(0.3) or render()"
    )
    find_element(notebook, ".dtv").evaluate(
        """widget => {
          window.viewStates = new Set();
          const hasTree = () => !!widget.querySelector("g.node");
          const recordState = () => viewStates.add(`${hasTree()} ${widget.offsetHeight}`);
          new MutationObserver(recordState).observe(widget, { childList: true, subtree: true });
        }"""
    )
    find_slider(notebook, 0, "Depth").evaluate(
        """async (handle, keys) => {
          for (const key of keys) {
            handle.dispatchEvent(new KeyboardEvent("keydown", { key }));
            await new Promise((resolve) => setTimeout(resolve, 5));
          }
        }""",
        ["ArrowRight"] * 3 + ["ArrowLeft"] * 4 + ["ArrowRight"] * 4 + ["ArrowLeft"] * 4,
    )
    expect_model(notebook, dtviz.ID3Classifier(max_depth=1))
    rendered_depths = notebook.evaluate("rendered_depths")
    assert rendered_depths[-1] == 1 and len(rendered_depths) < 8  # of 15 key presses
    (view_state,) = notebook.page.evaluate("[...viewStates]")
    assert view_state.startswith("true")


def test_error_is_displayed_and_widget_recovers(notebook):
    notebook.execute("w.render_view = lambda: 1 / 0")
    find_slider(notebook, 0, "Depth").press("ArrowLeft")
    expect(find_element(notebook, ".dtv-error")).to_contain_text("The update failed")
    notebook.execute("del w.render_view")
    find_slider(notebook, 0, "Depth").press("ArrowLeft")
    expect_model(notebook, dtviz.ID3Classifier(max_depth=0))
    expect(find_element(notebook, ".dtv-error")).to_be_hidden()


def test_two_explorers_are_independent_and_reflect_python_changes(notebook):
    run_cell(notebook, 1, "g.node")
    notebook.execute("w.depth.value = 3; w.selected = 1")
    expect_model(notebook, dtviz.ID3Classifier(max_depth=3))
    expect_model(notebook, dtviz.ID3Classifier(max_depth=1), cell=1)
    expect(notebook.page.locator(".dtv-selected")).to_have_count(1)


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_widget_fits_window_and_text_is_at_least_12_pixels(notebook, theme):
    notebook.set_theme(theme)
    notebook.execute("w.depth.value = w.depth.max; w.panel = 'Regions'")
    expect(find_element(notebook, ".dtv-regions")).to_be_visible()
    sizes = find_element(notebook, ".dtv").evaluate(
        """widget => [...widget.querySelectorAll("text, label, b, span, p, button, select, code")]
          .map((e) => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().d ?? 1))"""
    )
    assert len(sizes) > 50 and min(sizes) >= 11.99
    notebook_height = notebook.page.locator(".jp-Notebook").bounding_box()["height"]
    assert find_element(notebook, ".dtv").bounding_box()["height"] <= notebook_height
    text_color = "rgb(233, 236, 241)" if theme == "dark" else "rgb(27, 34, 44)"
    expect(find_element(notebook, ".dtv-stat b").first).to_have_css("color", text_color)


@pytest.mark.parametrize("criterion", ["entropy", "gain_ratio"])
def test_side_panel_shows_last_column_of_every_table(notebook, criterion):
    notebook.execute(f"w.criterion.value = {criterion!r}")
    panel = find_element(notebook, ".dtv-panel")
    for tab, text in [("Worked solution", "Chinstrap"), ("Candidates", "best"), ("Rows", "year")]:
        find_button(notebook, tab).click()
        expect(find_button(notebook, tab)).to_have_attribute("aria-pressed", "true")
        expect(panel.locator("table").first).to_contain_text(text)
        overflows = panel.evaluate(
            """panel => [...panel.querySelectorAll("table")].map(
              (table) => table.getBoundingClientRect().right - panel.getBoundingClientRect().right
            )"""
        )
        assert max(overflows) <= 0


def test_dropdown_receives_arrow_keys(notebook):
    find_element(notebook, ".widget-dropdown select").first.press("ArrowDown")
    notebook.wait_for("w.criterion.value == 'gain_ratio'")


def test_adjacent_trees_share_scale_down_to_minimum_and_drag_follows_pointer(notebook):
    notebook.execute(
        "from dtviz.widgets import BaseWidget, TreePane, ViewState\n"
        "class TwoTrees(BaseWidget):\n"
        "    min_tree_scale = 0.75\n"
        "    def render_view(self):\n"
        "        return ViewState([TreePane(tree, folded=()) for tree in trees])\n"
        "deep = dtviz.ID3Classifier().fit(penguins[['body_mass_g']], penguins.species).tree_\n"
        "trees = [deep.cut(1), deep]\n"
        "pair = TwoTrees([]); w.children = [pair]; w._dom_classes = []"
    )
    canvases = find_element(notebook, ".dtv-canvas")
    expect(canvases).to_have_count(2)
    for canvas in canvases.all():
        expect(canvas).to_have_attribute("style", re.compile(r"scale\(0\.75\)"))
    root, mouse = find_node(notebook, 0).first, notebook.page.mouse
    before = root.bounding_box()
    mouse.move(before["x"] + 9, before["y"] + 9)
    mouse.down()
    mouse.move(before["x"] + 49, before["y"] + 9, steps=3)
    mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(before["x"] + 40, abs=1)
    notebook.execute("trees[1] = deep.cut(1); pair.refresh_view()")
    expect(canvases.last).to_have_attribute("style", re.compile(r"scale\(1\)"))
