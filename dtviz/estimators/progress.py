"""A progress bar for slow fits in a notebook."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

lazy from IPython.display import display

from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_percent
from dtviz.training.builder import ProgressCallback

INITIAL_DELAY_SECONDS = 2.0
UPDATE_INTERVAL_SECONDS = 0.25


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield the callback for `build_tree`. The bar is cleared when the fit ends."""
    handle: Any = None
    next_update = monotonic() + INITIAL_DELAY_SECONDS

    def update_bar(node_count: int, fraction: float) -> None:
        nonlocal handle, next_update
        if monotonic() < next_update or not _is_in_notebook():
            return
        next_update = monotonic() + UPDATE_INTERVAL_SECONDS
        text = gettext(
            "Growing: {count:,} nodes, {percent} of the rows in leaves. Press ■ to stop."
        )
        text = text.format(count=node_count, percent=format_percent(fraction, 0))
        html = f'<progress value="{fraction:.3f}"></progress> {text}'
        bundle = {"text/plain": text, "text/html": html}
        if handle is None:
            handle = display(bundle, raw=True, display_id=True)
        else:
            handle.update(bundle, raw=True)

    try:
        yield update_bar
    finally:
        if handle is not None:
            handle.update({"text/plain": ""}, raw=True)


def _is_in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
