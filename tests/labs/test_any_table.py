"""What every lab must do with tables unlike the lessons'."""

import gc
import re
import tracemalloc

import ipywidgets
import pandas as pd
import polars as pl
import pytest

from dtviz import labs
from dtviz.datasets import load
from dtviz.widgets.controls import iter_controls
from tests.labs.tools import get_view_text, make_mixed_table
from tests.widgets.tools import send_action

EXPECTED_ERROR = "too few values"

TABLES = {
    "mixed": make_mixed_table(),
    "regression": make_mixed_table(40, is_regression=True),
    "tiny": pd.DataFrame({"a": [1, 2, 3, 4], "b": [4, 1, 1, 3], "y": [True, False, True, True]}),
    "one class": pd.DataFrame({"a": range(6), "b": [0, 1] * 3, "y": "same"}),
    "ordered": make_mixed_table(30).assign(
        category=pd.Categorical(list("SML") * 10, list("SML"), ordered=True)
    ),
    "text": load("watermelon2a", language="zh"),
}

REJECTED_CASES = {
    ("impurity", "regression"),
    ("compare", "regression"),
    ("impurity", "one class"),
    ("threshold", "text"),
}


def operate_controls(lab):
    """Use each control and each tab, and yield after each change."""
    for control in list(iter_controls(lab.children[:1])):
        if isinstance(control, ipywidgets.Button):
            yield control.click()
        elif isinstance(control, ipywidgets.Checkbox):
            control.value = not control.value
            yield
        elif isinstance(control, ipywidgets.IntSlider):
            for value in (control.max, min(control.min + 1, control.max)):
                control.value = value
                yield
        else:
            for value in {*range(len(control.options))[:4], len(control.options) - 1}:
                control.index = value
                yield
        for value in list(lab.view_state.panels):
            lab.panel = value
            yield
    yield send_action(lab, "select", 0)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("name", labs.__all__)
def test_every_control_works_or_table_is_rejected(name, table):
    if (name, table) in REJECTED_CASES:
        with pytest.raises(ValueError, match=r"class|numbers"):
            getattr(labs, name)(TABLES[table])
        return
    lab = getattr(labs, name)(TABLES[table])
    assert lab.error == ""
    for _ in operate_controls(lab):
        assert not lab.error or EXPECTED_ERROR in lab.error
        page = str([lab.view.main, lab.view.panel, lab.view.charts, lab.view.notes, lab.view.stats])
        assert not re.search(r"<size>|<b>x</b>|<i>up|R&D|\bnan\b", page)


def test_excluded_column_is_named_in_notes():
    text = get_view_text(labs.grow(make_mixed_table()))
    assert "'name'" in text
    assert "Split name" not in text


def test_lab_accepts_path_and_rejects_array(tmp_path):
    melons = load("watermelon3a")
    melons.to_csv(tmp_path / "melons.csv", index=False)
    lab = labs.threshold(tmp_path / "melons.csv", "ripe")
    lab.best()
    assert lab.threshold.value == 0.3815
    with pytest.raises(TypeError, match="DataFrame or a file's path"):
        labs.grow(melons.to_numpy())


@pytest.mark.parametrize("name", labs.__all__)
def test_static_fallback_is_deterministic_and_labs_are_independent(name):
    lab, other = getattr(labs, name)(), getattr(labs, name)()
    first = lab._repr_mimebundle_()["text/html"]
    assert "<img" in first
    assert "<svg" not in first
    list(operate_controls(other))
    lab.refresh_view()
    assert lab._repr_mimebundle_()["text/html"] == first


def test_undo_history_memory_is_bounded():
    lab = labs.grow(load("accounts"))

    def measure_memory(round_count):
        for _ in range(round_count):
            lab.finish()
            lab.reset()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = measure_memory(60), measure_memory(60)
    finally:
        tracemalloc.stop()
    assert after < 1.2 * before


@pytest.mark.parametrize("backend", ["polars", "pyarrow"])
@pytest.mark.parametrize("name", labs.__all__)
def test_other_frames_give_same_view_as_pandas(name, backend):
    columns = {column: series.tolist() for column, series in load("iris").items()}
    frame = pd.DataFrame(columns)
    other = pl.DataFrame(columns)
    if backend == "pyarrow":
        other = frame.convert_dtypes(dtype_backend="pyarrow")
    create_lab = getattr(labs, name)
    assert get_view_text(create_lab(other)) == get_view_text(create_lab(frame))


def test_polars_counts_validation_rows_and_single_row():
    labels = pl.Series("y", list("aabaa"))
    assert labs.impurity(labels).counts == {"a": 4, "b": 1}
    assert labs.impurity(labels.value_counts()).counts == {"a": 4, "b": 1}
    table = pl.DataFrame({"x": [1.5, 2.5, 9.5, 3.5, 0.5], "y": labels})
    assert labs.prune(table, valid=table).scores["validation"] == 1
    assert labs.follow(table, row=table[2]).prediction == "b"


def test_ordered_categorical_splits_at_threshold():
    sizes = pd.Categorical(["S", "M", "L", "XL"] * 3, ["S", "M", "L", "XL"], ordered=True)
    table = pd.DataFrame({"size": sizes, "weight": [1.5, 2.5, 3.5] * 4, "fits": list("yynn") * 3})
    lab = labs.threshold(table)
    assert [value for _, value in lab.threshold.options] == ["S", "M", "L"]
    lab.best()
    assert (lab.error, lab.threshold.value, lab.gain) == ("", "M", 1)
    assert "size ≤ M (6 rows)" in get_view_text(lab)
    lab.cut_at("L")
    assert [leaf.n_rows for leaf in lab.tree.leaves] == [9, 3]
    grow_lab = labs.grow(table, branching="binary")
    grow_lab.step()
    for tree in (grow_lab.tree, labs.compare(table).trees["CART"]):
        assert str(tree.root.split) == "size ≤ M"


@pytest.mark.parametrize("name", ["threshold", "grow", "prune", "follow", "compare", "stability"])
def test_identifier_column_is_excluded_with_note(name):
    table = load("iris")
    table.insert(0, "ticket", [f"T{row_index}x" for row_index in range(len(table))])
    lab = getattr(labs, name)(table)
    tree = lab.trees["ID3"] if name == "compare" else lab.tree
    assert "ticket" not in tree.schema.names
    assert "'ticket'" in get_view_text(lab)
