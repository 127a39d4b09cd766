"""The custom view, which displays a `ViewState` and reports user input. front/ has its script."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anywidget
from traitlets import Bool, Dict, Float, List, Unicode, default

from dtviz.diagram import Picture
from dtviz.diagram.stylesheet import STYLESHEET
from dtviz.i18n import gettext
from dtviz.widgets import charts, markup
from dtviz.widgets.view_state import TreePane, ViewState, find_surviving_node


def _read_assets(pattern: str) -> str:
    """Concatenate the files in front/ that match `pattern`, in alphabetical order."""
    paths = sorted(Path(__file__).with_name("front").glob(pattern))
    return "\n".join(path.read_text() for path in paths)


class WidgetView(anywidget.AnyWidget):
    """Each section is a separate trait, so an update sends only the sections that changed."""

    _esm = _read_assets("*.js")
    _css = _read_assets("*.css") + STYLESHEET

    main: List = List().tag(sync=True)  # each is {"html"} or {"svg", "boxes", "legend", "focus"}
    selected: List = List().tag(sync=True)  # [index in main, node id], or []
    charts = Unicode().tag(sync=True)
    stats = Unicode().tag(sync=True)
    notes = Unicode().tag(sync=True)
    tabs = Unicode().tag(sync=True)
    panel = Unicode().tag(sync=True)
    code = Unicode().tag(sync=True)
    error = Unicode().tag(sync=True)
    busy = Bool().tag(sync=True)
    min_scale = Float(1).tag(sync=True)
    labels: Dict = Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        # Both are by index in `main`. A fold is stored with the pane in which it was made.
        self._pictures: dict[int, Picture] = {}
        self._folds: dict[int, tuple[TreePane, frozenset[int]]] = {}

    def display_state(self, state: ViewState, selected_index: int, selected_id: int | None) -> None:
        """Display all of `state` but its tabs. If drawing fails, the previous state stays."""
        panes = state.tree_panes
        pictures = {index: self._draw_pane(index, pane) for index, pane in panes.items()}
        self.main = [
            _serialize_pane(panes[index], pictures[index], has_legend=index == min(panes))
            if index in panes
            else {"html": item}
            for index, item in enumerate(state.main)
        ]
        self._pictures, selected = pictures, []
        if (pane := panes.get(selected_index)) and (
            node := find_surviving_node(pane.tree, selected_id)
        ):
            # A node inside a folded subtree is represented by its nearest visible ancestor.
            visible_ids = [n.id for n in node.path if n.id in pictures[selected_index].boxes]
            selected = [selected_index, visible_ids[-1]]
        self.selected, self.code = selected, state.code
        self.charts, self.stats = "".join(state.charts), markup.render_stats(state.stats)
        self.notes = "".join(map(markup.render_paragraph, state.notes))

    def display_panel(self, state: ViewState, name: str | None) -> None:
        """Display the tabs of `state`, with the tab `name` open."""
        self.tabs = markup.render_tabs(state.panels, name)
        self.panel = ""  # if rendering fails, the panel of a previous tree must not stay
        self.panel = state.render_panel(name)

    def get_folded_ids(self, index: int) -> frozenset[int]:
        """Return the ids of the nodes that are displayed folded in the pane at `index`."""
        return self._pictures[index].folded

    def toggle_fold(self, index: int, pane: TreePane, id: int) -> None:
        """Fold or unfold the node `id` from the next update on, while the layout is unchanged."""
        self._folds[index] = pane, self._pictures[index].toggled(id)

    def send_download(self, picture: Picture, file_format: str) -> None:
        """Make the browser download `picture`. On Binder, a file on the server would be lost."""
        with TemporaryDirectory() as directory:
            path = Path(directory, "tree").with_suffix(f".{file_format}")
            picture.save(path)
            self.send({"download": path.name}, [path.read_bytes()])

    def _draw_pane(self, index: int, pane: TreePane) -> Picture:
        if index in self._folds and not pane.has_same_layout(self._folds[index][0]):
            del self._folds[index]
        folded_ids = self._folds[index][1] if index in self._folds else None
        return pane.draw_picture(folded_ids, is_live=True)

    @default("labels")
    def _translate_labels(self) -> dict[str, str]:
        """Return every text that the JavaScript displays."""
        save_as = gettext("Save as {file_format}")
        return {
            "busy": gettext("Computing…"),
            "dismiss": gettext("Dismiss"),
            "copy": gettext("Copy"),
            "copied": gettext("Copied"),
            "copy_title": gettext("Copy all of the code"),
            "zoom_in": gettext("Zoom in (+)"),
            "zoom_out": gettext("Zoom out (−)"),
            "fit": gettext("Fit the whole tree, or go back (0)"),
            "fold": gettext("Fold or unfold the selected node (Space)"),
            "fullscreen": gettext("Full screen"),
            "save": gettext("Save the picture"),
            **{name: save_as.format(file_format=name.upper()) for name in ("svg", "png", "pdf")},
            "viewport": gettext(
                "The tree. Arrows move between nodes, Enter selects, Space folds, "
                "Shift and arrows pan, plus and minus zoom, 0 fits."
            ),
        }


def _serialize_pane(pane: TreePane, picture: Picture, has_legend: bool) -> dict[str, Any]:
    """Return the item of `WidgetView.main` that viewport.js displays."""
    parent_ids, dataset = pane.layout_tree.topology.parent, pane.tree.training_data
    title = markup.render_heading(pane.title) if pane.title else ""
    legend = charts.draw_legend(dataset) if has_legend and dataset is not None else ""
    return {
        # The view has the style sheet once. A copy in each update would restyle the whole page.
        "svg": picture.svg.replace(f"<style>{STYLESHEET}</style>", "", 1),
        "boxes": {str(id): [*box, int(parent_ids[id])] for id, box in picture.boxes.items()},
        "legend": f"{title}{legend}",
        "focus": pane.focus_id,
    }
