"""The progress display of a slow fit."""

import pytest

import dtviz
from dtviz.estimators import progress
from tests.helpers import load_xy


def test_slow_fit_displays_progress_and_interrupt_keeps_previous_tree(monkeypatch):
    updates = []

    class DisplayHandle:
        def update(self, bundle, raw):
            updates.append(bundle["text/plain"])
            if len(updates) == 2:
                raise KeyboardInterrupt

    model = dtviz.CARTClassifier().fit(*load_xy("fruit"))
    previous_tree = model.tree_
    monkeypatch.setattr(progress, "display", lambda *_, **__: DisplayHandle())
    monkeypatch.setattr(progress, "_is_in_notebook", lambda: True)
    monkeypatch.setattr(progress, "INITIAL_DELAY_SECONDS", 0)
    monkeypatch.setattr(progress, "UPDATE_INTERVAL_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*load_xy("iris"))
    # After the root's split, the 50 setosa of 150 rows are in a leaf.
    assert updates[0].startswith("Growing: 3 nodes, 33% of the rows in leaves")
    assert updates[-1] == ""
    assert model.tree_ is previous_tree
