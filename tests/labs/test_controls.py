"""Controls act or are disabled, values are never clamped, and counts agree with their nouns."""

import re

import pytest

from dtviz import labs
from dtviz.datasets import load
from tests.labs.tools import get_buttons, get_view_text


@pytest.mark.parametrize("name", ["impurity", "threshold", "grow", "prune", "follow"])
def test_enabled_button_always_changes_view(name):
    lab = getattr(labs, name)()
    buttons = list(get_buttons(lab).values())
    for button in [*buttons, *buttons[::-1]]:
        for _ in range(10):
            if button.disabled:
                break
            before = str(lab.view.main), get_view_text(lab)
            button.click()
            assert lab.error == ""
            assert (str(lab.view.main), get_view_text(lab)) != before, button.description


def test_menu_with_one_option_is_disabled():
    lab = labs.threshold(load("diabetes"))
    assert (lab.criterion.disabled, lab.column.disabled) == (True, False)


@pytest.mark.parametrize(
    ("name", "attribute", "value"),
    [("prune", "step", 6), ("compare", "depth", -1), ("stability", "n_trees", 51)],
)
def test_slider_rejects_value_out_of_range(name, attribute, value):
    slider = getattr(getattr(labs, name)(), attribute)
    before = slider.value
    with pytest.raises(ValueError, match=f"takes an integer from .*, not {value}"):
        slider.value = value
    assert slider.value == before


@pytest.mark.parametrize(
    ("create_lab", "expected"),
    [
        (labs.follow, "1 leaf reached"),
        (lambda: labs.compare(depth=0), "1 ID3 leaf "),
        (lambda: labs.impurity({"a": 1, "b": 0}), "1 row "),
        (lambda: labs.prune(method="pre"), "1 leaf "),
        (labs.grow, "1 leaf "),
    ],
)
def test_count_of_one_takes_singular(create_lab, expected):
    text = get_view_text(create_lab())
    assert expected in text
    assert not re.search(r"(?<![\d.])1 (\S+ )?(leaves|rows)\b", text)


@pytest.mark.parametrize("name", ["threshold", "grow", "prune", "follow", "compare", "stability"])
def test_save_writes_tree_from_every_tab(name, tmp_path):
    lab = getattr(labs, name)()
    if name == "follow":
        lab.blank_all()
    for panel in [None, *lab.view_state.panels]:
        lab.panel = panel
        lab.save(tmp_path / "tree.svg")
        assert 'data-id="0"' in (tmp_path / "tree.svg").read_text().replace("'", '"')
