"""The labs' base class, and the widget that loads their script and style sheet."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
from traitlets import Float

from dtviz.labs.controls import CheckedSlider
from dtviz.widgets import BaseWidget
from dtviz.widgets.controls import iter_controls

_FRONT_END_DIRECTORY = Path(__file__).parent / "front"


class LabFrontEnd(anywidget.AnyWidget):
    """An invisible widget that loads the labs' script and style sheet."""

    _esm = (_FRONT_END_DIRECTORY / "lab.js").read_text()
    _css = (_FRONT_END_DIRECTORY / "lab.css").read_text()

    min_tree_scale = Float().tag(sync=True)


class BaseLab(BaseWidget):
    """A widget whose controls are disabled while they could change nothing."""

    min_tree_scale = 0.75  # below this, a node's text is hard to read

    def __init__(self, controls: Sequence[ipywidgets.Widget], panel: str | None = None) -> None:
        super().__init__(controls, panel)
        front_end = LabFrontEnd(min_tree_scale=self.min_tree_scale, layout={"display": "none"})
        front_end.on_msg(self._receive_typed_value)
        self.children: tuple[ipywidgets.Widget, ...] = (*self.children, front_end)
        self.add_class("dtv-lab")

    def create_button(
        self,
        label: str,
        action: Callable[[], object],
        is_enabled: Callable[[], object],
        tooltip: str = "",
        primary: bool = False,
    ) -> ipywidgets.Button:
        """Return a button that runs `action`. `is_enabled` is evaluated after each update."""
        # A click can be sent before the browser learns that the button is disabled.
        button = self.create_action_button(
            label, lambda: is_enabled() and action(), tooltip, primary
        )
        button.is_enabled = is_enabled
        return button

    def update_controls(self) -> None:
        for control in iter_controls(self.children[:1]):
            match control:
                case ipywidgets.Button():
                    control.disabled = not control.is_enabled()
                case CheckedSlider():
                    control.disabled = control.min == control.max
                case ipywidgets.Dropdown() | ipywidgets.SelectionSlider():
                    control.disabled = len(control.options) < 2

    def _receive_typed_value(self, _: object, message: dict[str, Any], buffers: object) -> None:
        """Apply text that was typed into a slider's readout and that the browser would clamp."""
        controls = iter_controls(self.children[:1])
        sliders = [control for control in controls if isinstance(control, CheckedSlider)]
        slider, text = sliders[message["index"]], message["text"]
        with self.batch_update():
            try:
                value = int(text)
            except ValueError:
                raise slider.create_range_error(text) from None
            slider.value = value
