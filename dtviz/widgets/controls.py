"""Constructors and helpers for ipywidgets' controls. front/controls.css styles them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets

from dtviz.rendering.formatting import format_value


def create_slider(
    label: str, low: int, high: int, value: int, **traits: Any
) -> ipywidgets.IntSlider:
    """Return a slider over the integers from `low` to `high`."""
    return ipywidgets.IntSlider(value, low, high, description=label, **traits)


def create_selection_slider(
    label: str, choices: Sequence[Any], **traits: Any
) -> ipywidgets.SelectionSlider:
    """Return a slider over values, or over (label, value) pairs."""
    return ipywidgets.SelectionSlider(options=choices, description=label, **traits)


def create_dropdown(label: str, choices: Sequence[Any], **traits: Any) -> ipywidgets.Dropdown:
    """Return a dropdown of values, or of (label, value) pairs."""
    return ipywidgets.Dropdown(options=choices, description=label, **traits)


def create_group(*controls: ipywidgets.Widget, name: str = "group") -> ipywidgets.Box:
    """Return a box with the CSS class `dtv-{name}`. A "row" takes the full width."""
    return ipywidgets.Box(controls, _dom_classes=[f"dtv-{name}"])


def iter_controls(controls: Iterable[ipywidgets.Widget]) -> Iterator[ipywidgets.Widget]:
    """Yield `controls`, with each group replaced by its descendants."""
    for control in controls:
        if isinstance(control, ipywidgets.Box):
            yield from iter_controls(control.children)
        else:
            yield control


def label_values(values: Iterable[Any]) -> list[tuple[str, Any]]:
    """Return (label, value) pairs for column names or categories, which may be of any type."""
    return [(format_value(value), value) for value in values]


def set_options(control: Any, choices: Sequence[Any], value: Any) -> None:
    """Set the options and the value of a dropdown or a selection slider."""
    if tuple(choices) != tuple(control.options):
        control.options = choices
    control.value = value


@contextmanager
def hold_control_sync(control: ipywidgets.Widget) -> Iterator[None]:
    """Send the changes of `control` together, when the block exits.

    A slider in the browser ignores a new maximum that arrives with a new position. So one of the
    two is sent first: whichever keeps the position within the range.
    """
    old_position, old_maximum = _get_position_and_maximum(control)
    with control.hold_sync():
        yield
        position, maximum = _get_position_and_maximum(control)
        if position != old_position and maximum != old_maximum:
            traits = ["_options_labels", "max"] if position > old_maximum else ["index", "value"]
            control.send_state([name for name in traits if name in control.keys])


def _get_position_and_maximum(control: ipywidgets.Widget) -> tuple[int, int]:
    if isinstance(control, ipywidgets.SelectionSlider):
        return control.index, len(control.options) - 1
    return (control.value, control.max) if isinstance(control, ipywidgets.IntSlider) else (0, 0)
