"""The components that all widgets share, tested through a minimal widget."""

import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import dtviz
from dtviz.model import Tree
from dtviz.rendering import colors
from dtviz.widgets import Axis, BaseWidget, TreePane, ViewState, charts, controls, inspector, markup
from tests.helpers import load_xy
from tests.widgets.tools import extract_text, send_action


class DepthWidget(BaseWidget):
    def __init__(self):
        self.full_tree = dtviz.ID3Classifier().fit(*load_xy("watermelon2")).tree_
        self.depth = controls.create_slider("Depth", -1, 4, 4)
        self.divide = self.create_action_button("Divide", lambda: 1 / 0)
        self.render_count, self.panel_render_count = 0, 0
        super().__init__([controls.create_group(self.depth, self.divide)])

    def render_view(self):
        self.render_count += 1
        tree = self.full_tree.cut(self.depth.value)
        curve = charts.draw_curves([0, 1], {"a<b": [0, 1]}, marker_x=1)
        panels = {"Count": self.render_count_panel, "Broken": lambda: {}["key"]}
        return ViewState(
            [TreePane(tree), curve], {"leaves": str(tree.n_leaves)}, ["x < y"], (), panels
        )

    def render_count_panel(self):
        self.panel_render_count += 1
        return "counted"


def test_update_sends_one_message_with_only_changed_traits():
    widget, sent = DepthWidget(), []
    widget.view._send = lambda message, buffers=None: sent.append(message)
    widget.depth.value = 1
    assert [set(message["state"]) for message in sent] == [{"main", "stats"}]


def test_view_message_precedes_control_messages_and_busy_is_sent_once():
    widget, sent = DepthWidget(), []
    for child in (widget.view, widget.depth):
        child._send = lambda message, buffers=None: sent.append(set(message["state"]))
    with widget.batch_update():
        widget.show_busy_indicator()
        widget.show_busy_indicator()
        widget.depth.value = 2
        widget.depth.value = 1
    assert sent == [{"busy"}, {"busy", "main", "stats"}, {"value"}]


def test_batch_update_renders_once():
    widget = DepthWidget()
    with widget.batch_update():
        widget.depth.value, widget.selected, widget.panel = 2, 1, "Count"
    assert widget.render_count == 2


def test_error_keeps_last_diagram_and_next_change_clears_it():
    widget = DepthWidget()
    svg = widget.view.main[0]["svg"]
    widget.depth.value = -1
    assert widget.view.error == "depth must be an integer from 0 up, not -1."
    assert widget.view.main[0]["svg"] == svg
    widget.depth.value = 1
    assert (widget.view.error, widget.view_state.stats) == ("", {"leaves": "3"})
    widget.divide.click()
    assert widget.view.error == "The update failed (ZeroDivisionError: division by zero)."


def test_panel_is_rendered_only_while_open():
    widget = DepthWidget()
    widget.depth.value = 2
    assert widget.panel_render_count == 0
    send_action(widget, "panel", "Count")
    assert (widget.panel_render_count, widget.view.panel) == (1, "counted")
    send_action(widget, "panel", "Broken")
    assert (widget.view.panel, "KeyError" in widget.error) == ("", True)
    send_action(widget, "panel", "Broken")
    assert (widget.panel, widget.error) == (None, "")


def test_fold_persists_until_layout_changes():
    widget = DepthWidget()
    widget.fold(0)
    widget.refresh_view()
    assert list(widget.pictures[0].boxes) == [0]
    widget.depth.value = 1
    assert len(widget.pictures[0].boxes) == 4


@pytest.mark.parametrize(("depth", "error_type"), [(-1, ValueError), (None, ZeroDivisionError)])
def test_exception_is_logged_with_traceback(caplog, depth, error_type):
    widget = DepthWidget()
    if depth is None:
        widget.divide.click()
    else:
        widget.depth.value = depth
    (record,) = caplog.records
    assert (record.name, record.exc_info[0]) == ("dtviz.widgets.base", error_type)
    assert "Traceback" in caplog.text and "test_base.py" in caplog.text
    assert widget.view.error and "Traceback" not in widget.view.error


def test_dismiss_clears_error_that_every_render_raises():
    widget = DepthWidget()
    widget.depth.value = -1
    send_action(widget, "dismiss")
    assert (widget.error, widget.view.error) == ("", "")


def test_every_label_that_javascript_requests_is_translated_in_python():
    view = DepthWidget().view
    pattern = r'data-(?:text|title|label)="(\w+)"|createToolButton\("(\w+)"|labels\.(\w+)'
    requested = {"".join(groups) for groups in re.findall(pattern, str(view._esm))}
    assert requested | {"svg", "png", "pdf"} == set(view.labels)


def test_static_view_is_deterministic_and_embeds_images():
    first, second = DepthWidget()._repr_mimebundle_(), DepthWidget()._repr_mimebundle_()
    assert first["text/plain"] == "<DepthWidget: leaves 9>"
    assert first["text/html"] == second["text/html"]
    assert "application/vnd.jupyter.widget-view+json" in first
    assert "x < y" in extract_text(first["text/html"])
    tree, curve = re.findall(r'<img src="data:image/svg\+xml[^,]*,([^"]*)"', first["text/html"])
    for image, word in [(tree, "texture"), (curve, "a<b")]:
        assert word in "".join(ElementTree.fromstring(unquote(image)).itertext())


def test_curve_markers_are_at_their_data_points():
    axes = {"x_axis": Axis(0, 4), "y_axis": Axis(0, 10)}
    svg = charts.draw_curves([0, 1, 4], {"y": [0, 8, 5]}, marker_x=1, best_x=4, **axes)
    assert re.findall(r'cx="([\d.]+)%" cy="([\d.]+)%"', svg) == [
        ("25.0", "20.0"),
        ("100.0", "50.0"),
    ]


def test_region_plot_outlines_node_and_highlights_its_rows():
    X, y = load_xy("watermelon3a")
    tree = dtviz.ID3Classifier().fit(X, y).tree_
    low_sugar = tree.root.children["<="]  # figure 4.10: five bad melons
    svg = charts.draw_regions(tree, list(X), low_sugar)
    assert (svg.count("<circle"), svg.count(";opacity:.2")) == (17, 12)
    leaves = {int(id) for id in re.findall(r'data-action="select" value="(\d+)"', svg)}
    assert leaves == {leaf.id for leaf in tree.leaves}
    corners = re.search(r'points="([^"]*)" class="dtv-outline"', svg)[1].split()
    low, high = X.iloc[:, 1].min(), X.iloc[:, 1].max()
    top = 100 - 100 * (0.06 + (0.126 - low) / (high - low)) / 1.12
    assert min(float(c.split(",")[1]) for c in corners) == pytest.approx(top, abs=0.01)


def test_region_color_is_prediction_from_plotted_features_only():
    X, y = load_xy("watermelon2")
    tree = dtviz.ID3Classifier().fit(X, y).tree_
    svg = charts.draw_regions(tree, ["texture", "color"])
    # Slightly blurry melons are split on surface: four of five are hard, and bad.
    bad = colors.get_class_colors(tree.classes)[tree.classes.index("bad")]
    assert f"fill:{bad};fill-opacity:{colors.FILL_OPACITY * (4 / 5 - 1 / 5):.2f}" in svg
    assert "Other columns count as missing" in svg


def test_region_plot_of_large_tree_describes_its_slice():
    tree = dtviz.CARTRegressor(max_depth=6).fit(*load_xy("diabetes")).tree_
    assert "Slice at" in charts.draw_regions(tree, ["bmi", "age"], tree.node(4))


def test_render_table_escapes_text_but_not_markup():
    html = markup.render_table(["<h>"], [[markup.render_tag("b", "R&D")]])
    assert extract_text(html) == "<h> R&D"
    assert "<b>R&amp;D</b>" in html


def test_static_view_of_folded_tree_gives_no_advice_on_draw_arguments():
    widget = DepthWidget()
    widget.fold(0)
    html = unquote(widget._repr_mimebundle_()["text/html"])
    assert "9 leaves" in html and "folded=" not in html


class InspectorWidget(BaseWidget):
    def __init__(self, tree):
        self.tree = tree
        super().__init__([])

    def render_view(self):
        node = self.get_selected_node(self.tree) or self.tree.root
        return ViewState([TreePane(self.tree)], panels=inspector.create_node_panels(node))


@pytest.mark.parametrize("estimator", [dtviz.ID3Classifier, dtviz.J48Classifier])
def test_loaded_tree_is_displayed_and_tabs_need_attached_data(estimator):
    X, y = load_xy("watermelon2a")
    tree = estimator().fit(X, y).tree_
    loaded = Tree.from_json(tree.to_json())
    original, widget, attached = map(InspectorWidget, (tree, loaded, loaded.attach_data(X, y)))
    assert extract_text(widget.svg) == extract_text(original.svg)
    for name in ("Working", "Candidates", "Rows"):
        original.panel = widget.panel = attached.panel = name
        assert widget.error == attached.error == ""
        assert "attach_data" in widget.view.panel
        assert attached.view.panel == original.view.panel and "<table" in original.view.panel
