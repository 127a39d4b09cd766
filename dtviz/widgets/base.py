"""The base class of every widget: controls on top, diagrams below, and a tabbed side panel."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import ipywidgets
from IPython.display import display
from traitlets import CInt, Unicode

from dtviz.diagram import Picture
from dtviz.i18n import gettext
from dtviz.model import Node, Tree
from dtviz.widgets.controls import create_group, hold_control_sync, iter_controls
from dtviz.widgets.static_view import render_static_view
from dtviz.widgets.view import WidgetView
from dtviz.widgets.view_state import ViewState, find_surviving_node

logger = logging.getLogger(__name__)


class BaseWidget(ipywidgets.Box):
    """Calls `render_view` once for each change of a control, the open tab or the selection.

    Attributes
    ----------
    selected : int or None
        The id of the selected node.
    panel : str or None
        The name of the open tab.
    error : str
        The displayed error message, or "".
    """

    selected = CInt(None, allow_none=True)
    panel = Unicode(None, allow_none=True)
    #: The smallest scale at which a tree opens. Adjacent trees share one scale.
    min_tree_scale = 1.0

    def __init__(
        self,
        controls: Sequence[ipywidgets.Widget],
        panel: str | None = None,
        fill_height: bool = True,
    ) -> None:
        """With `fill_height`, the height is the window's. Otherwise it is the content's."""
        self.view = WidgetView(min_scale=self.min_tree_scale)
        self.view_state = ViewState()
        self.error = ""
        self.selected_pane_index = 0
        self._is_in_batch = self._is_updating_controls = False
        super().__init__([create_group(*controls, name="controls"), self.view], panel=panel)
        self._dom_classes = ("dtv", "dtv-fill-height") if fill_height else ("dtv",)
        self.view.add_class("dtv-view").on_msg(self._handle_view_message)
        self.observe(lambda _: self.refresh_view(), ["selected", "panel"])
        self.observe_controls(*controls)
        self.refresh_view()

    # Hooks for subclasses

    def render_view(self) -> ViewState:
        """Return what to display for the current state."""
        raise NotImplementedError

    def handle_change(self, control: ipywidgets.Widget) -> None:
        """Called before `render_view` when an observed control has a new value."""

    def handle_action(self, action: str, value: Any) -> None:
        """Called before `render_view` when an element with `data-action` is clicked or changed."""

    def update_controls(self) -> None:
        """Called after `render_view` to set ranges and values. It triggers no other hook."""

    def format_error(self, error: Exception) -> str:
        """Return the message that the widget displays for an exception."""
        if isinstance(error, ValueError | OSError):
            return str(error)
        message = gettext("The update failed ({error_type}: {error}).")
        return message.format(error_type=type(error).__name__, error=error)

    # Helpers for subclasses

    def observe_controls(self, *controls: ipywidgets.Widget) -> None:
        """Update the view whenever one of `controls`, or a descendant, changes its value."""
        for control in iter_controls(controls):
            if control.has_trait("value"):
                control.observe(self._dispatch_change, "value")

    def create_action_button(
        self, label: str, action: Callable[[], object], tooltip: str = "", primary: bool = False
    ) -> ipywidgets.Button:
        """Return a button that calls `action` and then updates the view."""

        def handle_click(_: object) -> None:
            with self.batch_update():
                action()

        button = ipywidgets.Button(description=label, tooltip=tooltip or label)
        button.on_click(handle_click)
        return button.add_class("dtv-primary") if primary else button

    @contextmanager
    def batch_update(self) -> Iterator[None]:
        """Update the view once, when the block exits. An exception is displayed, not raised."""
        if self._is_in_batch:
            yield
            return
        self._is_in_batch, self.error = True, ""
        try:
            with ExitStack() as stack:
                # The controls' messages are sent last, so that they do not delay the diagram.
                for control in iter_controls(self.children[:1]):
                    stack.enter_context(hold_control_sync(control))
                with self._catch_errors():
                    yield
                self._update_view()
                self._is_updating_controls = True
                with self._catch_errors():
                    self.update_controls()
                self.view.error = self.error
        finally:
            self._is_in_batch = self._is_updating_controls = False

    def refresh_view(self) -> None:
        """Display the current state."""
        with self.batch_update():
            pass

    def show_busy_indicator(self) -> None:
        """Show the busy indicator until the next update, if that takes noticeably long."""
        self.view.busy = True

    def get_selected_node(self, tree: Tree) -> Node | None:
        """Return the selected node of `tree`, or the leaf that it was pruned into."""
        return find_surviving_node(tree, self.selected)

    # Public interface

    @property
    def picture(self) -> Picture:
        """The whole tree, as `save` writes it. Of several trees, the one clicked last."""
        panes = self.view_state.tree_panes
        if not panes:
            raise ValueError(self.error or gettext("This widget currently displays no tree."))
        return panes.get(self.selected_pane_index, next(iter(panes.values()))).draw_for_export()

    @property
    def pictures(self) -> dict[int, Picture]:
        """Each tree as it is displayed, with its legend, by index in `view_state.main`."""
        return {
            index: pane.draw_picture(self.view.get_folded_ids(index), is_live=False)
            for index, pane in self.view_state.tree_panes.items()
        }

    @property
    def svg(self) -> str:
        """The SVG source of `picture`."""
        return self.picture.svg

    def save(self, path: str | Path) -> None:
        """Save the whole tree, unfolded and without the widget's marks.

        Parameters
        ----------
        path : str or Path
            The output file. Its suffix selects the format: .svg, .png, .pdf or .dot.

        Examples
        --------
        >>> import dtviz, tempfile
        >>> explorer = dtviz.explore(dtviz.datasets.load("play_tennis"))
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     explorer.save(f"{directory}/tree.svg")
        """
        self.picture.save(path)

    def fold(self, id: int, pane_index: int = 0) -> None:
        """Hide the subtree below a node, or show it again.

        Parameters
        ----------
        id : int
            The node's id.
        pane_index : int, default 0
            Which tree, from the left, if the widget displays several.

        Examples
        --------
        >>> import dtviz
        >>> explorer = dtviz.explore(dtviz.datasets.load("play_tennis"))
        >>> explorer.fold(0)
        >>> list(explorer.pictures[0].boxes)
        [0]
        """
        with self.batch_update():
            self.view.toggle_fold(pane_index, self.view_state.tree_panes[pane_index], id)

    def __repr__(self) -> str:
        stats = self.view_state.format_stats()
        return f"<{type(self).__name__}: {stats}>" if stats else f"<{type(self).__name__}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Add a static view to the live one, for readers without a kernel."""
        html = render_static_view(self.view_state, self.pictures, self.error)
        return super()._repr_mimebundle_(**options) | {"text/plain": repr(self), "text/html": html}

    def _ipython_display_(self) -> None:
        """Display two outputs. In one, a live view without a kernel would hide the static view."""
        bundle = self._repr_mimebundle_()
        static = {mime_type: bundle.pop(mime_type) for mime_type in ("text/plain", "text/html")}
        display(bundle | {"text/plain": ""}, static, raw=True)

    # The update cycle

    @contextmanager
    def _catch_errors(self) -> Iterator[None]:
        """Log an exception, and keep the first message of a batch in `error`."""
        try:
            yield
        except KeyboardInterrupt:
            self.error = gettext("Interrupted. Change a control to try again.")
        except Exception as error:
            logger.exception("%s failed to update", type(self).__name__)
            self.error = self.error or self.format_error(error)

    def _dispatch_change(self, change: Any) -> None:
        if not self._is_updating_controls:
            with self.batch_update():
                self.handle_change(change.owner)

    def _update_view(self) -> None:
        state = None
        with self._catch_errors():
            state = self.render_view()  # outside hold_sync, which would delay the busy indicator
        with self.view.hold_sync():  # one message, so that the diagram and its statistics agree
            if state:
                with self._catch_errors():
                    self.view.display_state(state, self.selected_pane_index, self.selected)
                    self.view_state = state
                    self.view.display_panel(state, self.panel)
            self.view.error, self.view.busy = self.error, False

    def _handle_view_message(self, _: object, message: dict[str, Any], buffers: list[Any]) -> None:
        """Dispatch an action that the browser reports."""
        value: Any = message.get("value")
        action, pane_index = message["action"], message.get("pane_index", 0)
        if action == "dismiss":  # without rendering, which could raise the same error
            self.error = self.view.error = ""
            return
        with self.batch_update():
            match action:
                case "select":
                    self.selected_pane_index, self.selected = pane_index, value
                    if value is not None and self.panel not in self.view_state.panels:
                        self.panel = next(iter(self.view_state.panels), None)
                case "panel":
                    self.panel = None if value == self.panel else value
                case "fold":
                    self.fold(value, pane_index)
                case "save":
                    self.show_busy_indicator()
                    pane = self.view_state.tree_panes[pane_index]
                    self.view.send_download(pane.draw_for_export(), value)
                case _:
                    payload = value | {"content": buffers[0]} if buffers else value
                    self.handle_action(action, payload)
