"""The explorer, and the components that all widgets share. Start reading at `base.py`."""

from dtviz.widgets import charts, controls, inspector, markup, tree_stats
from dtviz.widgets.axes import Axis
from dtviz.widgets.base import BaseWidget
from dtviz.widgets.explorer import Explorer, explore
from dtviz.widgets.view_state import TreePane, ViewState

__all__ = [
    "Axis",
    "BaseWidget",
    "Explorer",
    "TreePane",
    "ViewState",
    "charts",
    "controls",
    "explore",
    "inspector",
    "markup",
    "tree_stats",
]
