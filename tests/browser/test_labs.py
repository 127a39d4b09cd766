"""Every control of every lab, driven from the keyboard and checked against the library."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import dtviz
from dtviz.labs.bootstrap import draw_bootstrap_sample
from tests.benchmarks.key_press import find_slider, run_cell
from tests.browser.harness import select_option
from tests.helpers import load_xy

CALLS = {
    **{name: f"{name}()" for name in dtviz.labs.__all__},
    "grow manually": "grow(); w.split('texture'); w.split('color')",
    "compare penguins": "compare(dtviz.datasets.load('penguins'), depth=2)",
    "follow numbers": "follow(dtviz.datasets.load('fruit'))",
}


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open([f"w = dtviz.labs.{call}; w" for call in CALLS.values()]) as opened:
        opened.execute("import dtviz")
        yield opened


class LabPage:
    """One lab on the page."""

    def __init__(self, notebook, name):
        self.notebook, self.cell = notebook, list(CALLS).index(name)
        run_cell(notebook, self.cell, ".dtv-main > *")
        self.root = notebook.locate_output(self.cell).locator(".dtv")
        self.root.scroll_into_view_if_needed()

    def press_button(self, name, times=1):
        button = self.root.get_by_role("button", name=name, exact=True).first
        for _ in range(times):
            expect(button).to_be_enabled()  # unlike `click`, `press` does not wait for this
            button.press("Enter")

    def press_slider_key(self, label, key="ArrowRight"):
        find_slider(self.notebook, self.cell, label).press(key)

    def select_option(self, label, option):
        select_option(self.root.get_by_label(label, exact=True), option)

    def toggle_checkbox(self, label):
        self.root.get_by_label(label).first.press("Space")

    def expect_text(self, name, text):
        expect(self.root.locator(f".dtv-{name}")).to_contain_text(text)

    def expect_stats(self, *values):
        expect(self.root.locator(".dtv-stat b")).to_have_text([str(value) for value in values])

    def expect_tree(self, tree, pane_index=0):
        nodes = self.root.locator(".dtv-tree-pane").nth(pane_index).locator("g.node:not(.ghost)")
        expected = [tree.node(id) for id in tree.ids]
        expect(nodes).to_have_count(tree.n_nodes)
        expect(nodes).to_contain_text(
            [n.prediction_text if n.is_leaf else n.feature for n in expected]
        )


@pytest.fixture
def open_lab(notebook):
    yield lambda name: LabPage(notebook, name)
    assert notebook.console_errors == []
    notebook.run_command("notebook:clear-all-cell-outputs")


def test_impurity(open_lab):
    lab = open_lab("impurity")

    def expect_counts(*counts):
        y = np.repeat(range(len(counts)), counts)
        impurities = (dtviz.entropy, dtviz.gini, dtviz.error_rate)
        lab.expect_stats(len(y), *(f"{impurity(y):.3f}" for impurity in impurities))

    lab.press_slider_key("good", "ArrowLeft")
    expect_counts(7, 9)
    lab.press_slider_key("bad")
    expect_counts(7, 10)
    for button, counts in [("Double", (14, 20)), ("Add class", (14, 20, 17)), ("Even", (17,) * 3)]:
        lab.press_button(button)
        expect_counts(*counts)
    lab.press_slider_key("class 3")
    expect_counts(17, 17, 18)
    for tab, text in [("Gini", "Gini("), ("Error", "18"), ("Entropy", "Ent(")]:
        lab.press_button(tab)
        lab.expect_text("panel", text)
    lab.press_button("Remove class")
    expect_counts(17, 17)
    expect(lab.root.get_by_role("button", name="Remove class")).to_be_disabled()
    lab.press_button("Pure")
    expect_counts(34, 0)
    lab.press_button("Double")  # beyond the slider's current maximum
    expect(find_slider(lab.notebook, lab.cell, "good")).to_have_attribute("aria-valuenow", "68.0")
    expect_counts(68, 0)
    expect(lab.root.locator(".dtv-error")).to_be_hidden()


def test_threshold(open_lab):
    lab, (X, y) = open_lab("threshold"), load_xy("watermelon3a")
    lab.press_slider_key("Threshold")
    lab.expect_stats(0.294, f"{dtviz.gain(X['density'], y, threshold=0.294):.3f}", 0.262)
    lab.root.get_by_label("Column", exact=True).press("ArrowDown")
    lab.press_button("Best cut")
    lab.expect_stats(0.126, 0.349, 0.349)
    lab.expect_text("panel", "sugar ≤ 0.126")
    lab.select_option("Criterion", "Gini")
    lab.press_button("Best cut")
    threshold = dtviz.CARTClassifier().fit(X[["sugar"]], y).tree_.root.split.shown
    index = f"{dtviz.gini_index(X['sugar'], y, threshold=threshold):.3f}"
    lab.expect_stats(threshold, index, index)
    expect(lab.root.locator(".widget-readout")).to_have_text(str(threshold))


def test_fast_key_presses_end_on_last_value(open_lab):
    lab = open_lab("threshold")
    find_slider(lab.notebook, lab.cell, "Threshold").focus()
    for key in ["ArrowRight"] * 14 + ["ArrowLeft"] * 11:
        lab.notebook.page.keyboard.press(key)
    lab.expect_stats(0.3815, 0.262, 0.262)
    lab.notebook.wait_until_idle()
    assert lab.notebook.evaluate("w.threshold.value") == 0.3815
    expect(lab.root.locator(".widget-readout")).to_have_text("0.3815")


def test_grow(open_lab):
    lab, (X, y) = open_lab("grow"), load_xy("watermelon2")
    greedy = dtviz.ID3Classifier().fit(X, y).tree_
    lab.press_button("Step")
    lab.expect_tree(greedy.cut(1))
    lab.press_button("Finish")
    lab.expect_tree(greedy)
    lab.press_button("Undo")
    lab.expect_tree(greedy.cut(1))
    lab.root.locator("g.node[data-id='2']").click()
    lab.expect_text("panel", "texture = slightly blurry")
    for tab, text in [("Rows", "row"), ("Worked solution", "not been split"), ("Choose", "0.722")]:
        lab.press_button(tab)
        lab.expect_text("panel", text)
    lab.press_button("Start over")
    lab.expect_text("panel", "0.381")
    lab.toggle_checkbox("Show scores")
    lab.expect_text("panel", "Choose one to find out")
    lab.press_button("Split")
    lab.expect_tree(dtviz.ID3Classifier().fit(X[["color"]], y).tree_)
    lab.press_button("Compare")
    lab.expect_tree(greedy, pane_index=1)
    lab.select_option("Criterion", "Gini")
    lab.select_option("Splits", "binary")
    lab.expect_tree(dtviz.CARTClassifier().fit(X, y).tree_, pane_index=1)


def test_prune(open_lab):
    lab, (train, valid) = open_lab("prune"), dtviz.datasets.watermelon_holdout()
    rows = [name for table in (train, valid) for name in (table.iloc[:, :-1], table["ripe"])]
    post = dtviz.post_prune(dtviz.ID3Classifier().fit(*rows[:2]), *rows[2:])
    lab.press_button("Next")
    lab.expect_stats(9, "90.0%", "57.1%")
    lab.press_slider_key("Step", "End")
    lab.expect_tree(post.tree)
    lab.press_button("Back", times=3)
    lab.expect_tree(post.tree_after(2))
    for tab, text in [("On trial", "hollow"), ("Steps", "57.1%"), ("Evidence", "It is a tie")]:
        lab.press_button(tab)
        lab.expect_text("panel", text)
    lab.select_option("Method", "Pre-pruning")
    lab.expect_stats(1, "50.0%", "42.9%")
    lab.press_button("Next")
    lab.expect_tree(dtviz.pre_prune(dtviz.ID3Classifier(), *rows).tree)
    lab.select_option("Method", "Weakest link")
    lab.select_option("Criterion", "Gini")
    lab.select_option("Splits", "binary")
    cart = dtviz.CARTClassifier().fit(*rows[:2])
    lab.expect_tree(cart.tree_)
    lab.press_button("Next")
    lab.expect_tree(dtviz.prune_at(cart, dtviz.cost_complexity_path(cart)["alpha"][1]))


def test_follow(open_lab):
    lab, (X, y) = open_lab("follow"), load_xy("watermelon2a")
    tree, row = dtviz.ID3Classifier().fit(X, y).tree_, X.loc[8].to_dict()

    def expect_row(values):
        good, bad = tree.predict_proba(values).iloc[0]
        lab.expect_text("charts", f"good {good:.0%} ● bad {bad:.0%}")

    lab.select_option("Row", "8 (good)")
    expect_row(row)
    edited = dict(row)
    for name in X:
        edited[name] = X[name].cat.categories[0 if name != "root" else 1]
        lab.select_option(name, edited[name])
        lab.notebook.wait_for(f"w.row[{name!r}] == {edited[name]!r}")
        expect_row(edited)
    lab.select_option("root", "(missing)")
    expect_row(edited | {"root": None})
    lab.press_button("All missing")
    lab.expect_text("charts", f"good {8 / 17:.0%}")
    lab.press_button("Restore")
    expect_row(row)
    lab.press_button("Why")
    lab.expect_text("panel", f"Prediction: ripe = {tree.predict(row)[0]}")


def test_follow_numeric_features(open_lab):
    lab, (X, y) = open_lab("follow numbers"), load_xy("fruit")
    tree, row = dtviz.ID3Classifier().fit(X, y).tree_, X.iloc[0].to_dict()
    for key, width in [("Home", X["width"].min()), ("End", X["width"].max())]:
        lab.press_slider_key("width", key)
        lab.expect_stats(tree.predict(row | {"width": width})[0], 1)
    lab.toggle_checkbox("missing")
    label, share = next(iter(tree.predict_proba(row | {"width": None}).iloc[0].items()))
    lab.expect_text("charts", f"{label} {share:.0%}")
    lab.press_slider_key("width", "ArrowLeft")
    expect(lab.root.get_by_label("missing").first).not_to_be_checked()


def test_compare(open_lab):
    lab, (X, y) = open_lab("compare"), load_xy("watermelon2")
    estimator_classes = (dtviz.ID3Classifier, dtviz.C45Classifier, dtviz.CARTClassifier)
    trees = [estimator_class(max_depth=2).fit(X, y).tree_ for estimator_class in estimator_classes]
    lab.press_slider_key("Depth")
    lab.expect_stats(*(tree.n_leaves for tree in trees))
    lab.press_button("texture = clear")
    lab.expect_text("panel", f"tests {trees[0].node(1).feature}")
    lab.press_button("Pictures")
    for pane_index, tree in enumerate(trees):
        lab.expect_tree(tree, pane_index)
    lab.root.locator(".dtv-viewport").nth(2).press("Enter")
    lab.press_button("Worked solution")
    lab.expect_text("panel", "Gini")
    lab.expect_tree(trees[2])
    lab.press_button("Outlines")
    lab.expect_text("main", trees[2].leaves[-1].condition)
    lab.toggle_checkbox("Row number as a column")
    lab.press_button("Scores")
    lab.expect_text("main", "0.998 / 4.087 ≈ 0.244")


def test_stability(open_lab):
    lab, (X, y) = open_lab("stability"), load_xy("wine")
    rows = draw_bootstrap_sample(len(X), 1)

    def expect_one_tree(names, depth):
        baseline, current = (
            dtviz.CARTClassifier(max_depth=depth).fit(X[names].iloc[indices], y.iloc[indices])
            for indices in (slice(None), rows)
        )
        changed_count = (baseline.predict(X) != current.predict(X)).sum()
        text = (
            f"{changed_count} of 178 predictions changed (ringed).Root: {current.tree_.root.split}"
        )
        expect(lab.root.locator(".dtv-page").first).to_contain_text(text)

    lab.press_slider_key("Sample")
    expect_one_tree(["alcohol", "hue"], 3)
    lab.press_slider_key("Depth")
    expect_one_tree(["alcohol", "hue"], 4)
    lab.select_option("X axis", "proline")
    lab.select_option("Y axis", "ash")
    lab.expect_text("main", "ash")
    expect(lab.root.locator(".widget-readout").first).to_have_text("0")
    lab.press_slider_key("Sample")
    expect_one_tree(["proline", "ash"], 4)
    lab.press_slider_key("Trees")
    lab.expect_text("main", "Average of 21 trees")
    lab.press_slider_key("Sample", "Home")
    lab.press_slider_key("Rotate")
    lab.expect_text("main", "rotated 5°")
    shifts = lab.notebook.evaluate("list(w.shifts.values())")
    assert shifts[0] > shifts[1]
    expect(lab.root.locator(".dtv-shift b")).to_have_text([f"{shift:.3f}" for shift in shifts])


def test_static_chart_follows_theme(notebook):
    notebook.execute("fallback = dtviz.labs.impurity()._repr_mimebundle_()['text/html']")
    append_html = "(area, html) => area.insertAdjacentHTML('beforeend', html)"
    notebook.locate_cell(0).evaluate(append_html, notebook.evaluate("fallback"))
    chart = notebook.locate_cell(0).locator(".dtv-static img")
    for theme, background in [("dark", (17, 17, 17)), ("light", (255, 255, 255))]:
        notebook.set_theme(theme)
        pixels = Image.open(BytesIO(chart.screenshot())).convert("RGB")
        assert max(pixels.getcolors(10**6))[1] == background
    notebook.locate_cell(0).locator(".dtv-static").evaluate("fallback => fallback.remove()")


@pytest.mark.parametrize("width", [1280, 1500])
def test_minimap_does_not_cover_root(open_lab, width):
    lab = open_lab("follow")
    window = lab.notebook.page.viewport_size
    lab.notebook.page.set_viewport_size(window | {"width": width})
    lab.select_option("texture", "(missing)")
    lab.notebook.execute("w.selected, w.panel = 0, 'Why'")
    lab.expect_text("panel", "The root")
    is_clear = """() => {
      const [root, minimap] = ["g.node[data-id='0']", ".dtv-overflows .dtv-minimap"].map(
        (name) => document.querySelector(name)?.getBoundingClientRect());
      return minimap
        && (minimap.left > root.right || minimap.right < root.left || minimap.top > root.bottom);
    }"""
    lab.notebook.page.wait_for_function(is_clear)
    lab.notebook.execute("w.selected = 4")  # the leftmost leaf, which pushes the root to the right
    expect(lab.root.locator("g.node.dtv-selected")).to_have_attribute("data-id", "4")
    lab.notebook.page.wait_for_function(is_clear)
    lab.notebook.page.set_viewport_size(window)


def test_double_click_acts_once(open_lab):
    lab = open_lab("grow")
    # The delay lets the first click's update arrive, with the next node's buttons.
    lab.root.get_by_role("button", name="Split").first.dblclick(delay=400)
    lab.root.get_by_role("button", name="Step").dblclick()
    lab.root.get_by_role("button", name="Rows").dblclick()
    lab.expect_text("panel", "slightly curly")
    assert lab.notebook.evaluate("[n.feature for n in w.tree if n.split]") == ["texture", "root"]


@pytest.mark.parametrize("click_count", [3, 4])
def test_run_of_clicks_loses_no_step(open_lab, click_count):
    lab = open_lab("prune")
    lab.root.get_by_role("button", name="Next").click(click_count=click_count)
    expect(lab.root.locator(".widget-readout")).to_have_text(str(click_count))
    lab.notebook.wait_until_idle()
    assert lab.notebook.evaluate("w.step.value") == click_count


def test_slow_second_click_is_a_step(open_lab):
    lab = open_lab("prune")
    lab.root.get_by_role("button", name="Next").dblclick(delay=300)
    expect(lab.root.locator(".widget-readout")).to_have_text("2")


def test_typed_value_is_used_or_rejected(open_lab):
    def type_value(lab, text, key):
        readout = lab.root.locator(".widget-readout").first
        readout.fill(text)
        readout.press(key)
        return readout

    lab = open_lab("impurity")
    readout = type_value(lab, "100", "Enter")
    lab.expect_text("main", "good: 100")
    expect(readout).to_have_text("100")
    expect(find_slider(lab.notebook, lab.cell, "good")).to_have_attribute("aria-valuenow", "100.0")
    type_value(lab, "2.5", "Tab")
    lab.expect_text("error", "not '2.5'")
    type_value(lab, "12", "Enter")
    lab.expect_text("main", "good: 12")
    lab = open_lab("prune")
    readout = type_value(lab, "9", "Enter")
    lab.expect_text("error", "Step takes an integer from 0 to 5, not 9.")
    expect(readout).to_have_text("0")


@pytest.mark.parametrize(
    ("name", "buttons", "tree_count"),
    [
        ("grow", ["Finish", "Compare"], 2),
        ("grow manually", ["Finish", "Compare"], 2),
        ("compare penguins", ["Pictures"], 3),
        ("prune", [], 1),
    ],
)
def test_trees_and_legends_are_not_cropped(open_lab, name, buttons, tree_count):
    lab = open_lab(name)
    for button in buttons:
        lab.press_button(button)
    expect(lab.root.locator(".dtv-tree-pane")).to_have_count(tree_count)
    is_all_visible = """main => [...main.querySelectorAll("g.node, .dtv-swatch")].every((item) => {
      const inner = item.getBoundingClientRect();
      return [main, item.closest(".dtv-viewport, .dtv-legend")].every((container) => {
        const outer = container.getBoundingClientRect();
        return inner.left >= outer.left - 1 && inner.right <= outer.right + 1
          && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
      });
    })"""
    main = lab.root.locator(".dtv-main").element_handle()
    lab.notebook.page.wait_for_function(is_all_visible, arg=main)
