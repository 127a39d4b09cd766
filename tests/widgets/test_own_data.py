"""The explorer on a user's table: which columns are excluded, and how columns are read."""

from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import train_test_split

import dtviz
from tests.helpers import list_structure
from tests.widgets.tools import extract_text, run_code, send_action

PETS = pd.DataFrame(
    {
        "name": [f"pet {letter}" for letter in "abcdefghijkl"],
        "zone": [1, 2, 3] * 4,
        "age": [2, 5, 3, 9, 4, 8, 1, 7, 6, 3, 2, 5],
        "adopted": [*["yes", "no", "yes"] * 3, "yes", "no", None],
    }
)


def code_rebuilds_tree(explorer, **variables):
    return list_structure(run_code(explorer.code, **variables)["model"].tree_) == list_structure(
        explorer.tree
    )


def get_page_text(explorer):
    return extract_text(explorer.view.main[0]["html"])


def send_upload(explorer, content, name="pets.csv", start=0, size=None):
    value = {"name": name, "size": size or len(content), "start": start}
    send_action(explorer, "upload", value, buffers=[memoryview(content)] if content else [])


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_identifiers_and_rows_without_target_are_excluded_with_note():
    explorer = dtviz.explore(PETS)
    assert (explorer.tree.schema.names, explorer.tree.root.n_rows) == (["zone", "age"], 11)
    assert "Left out 'name'" in extract_text(explorer.view.notes)
    assert "Left out 1 row" in explorer.view.notes
    assert code_rebuilds_tree(explorer, table=PETS)


def test_columns_can_be_included_and_excluded():
    explorer = dtviz.explore(PETS)
    send_action(explorer, "use 0", True)
    send_action(explorer, "use 2", False)
    assert (explorer.tree.schema.names, explorer.tree.root.feature) == (["name", "zone"], "name")
    assert "name" not in explorer.view.notes
    assert code_rebuilds_tree(explorer, table=PETS)


def test_integer_column_can_be_read_as_category():
    explorer = dtviz.explore(PETS, columns=["zone"])
    assert explorer.tree.root.threshold is not None
    explorer.read_as("zone", "category")
    assert [leaf.prediction for leaf in explorer.tree.leaves] == ["yes", "no", "yes"]
    assert code_rebuilds_tree(explorer, table=PETS)


@pytest.mark.parametrize(("scale", "initial_task"), [(1, "classes"), (0.5, "numbers")])
def test_target_with_few_numbers_can_be_classes_or_numbers(scale, initial_task):
    table = PETS.assign(zone=PETS.zone * scale)
    explorer = dtviz.explore(table, target="zone")
    assert (explorer.task.value, explorer.task.disabled) == (initial_task, False)
    for task, n_classes, criterion in [("numbers", 0, "squared_error"), ("classes", 3, "entropy")]:
        explorer.task.value = task
        assert (len(explorer.tree.classes), explorer.criterion.value) == (n_classes, criterion)
        assert code_rebuilds_tree(explorer, table=table)


def test_code_supports_column_names_of_any_type():
    table = PETS.set_axis([pd.Timestamp("2024-01-01"), 7, 2.5, ("a", "b")], axis=1)
    assert code_rebuilds_tree(dtviz.explore(table), table=table)


def test_stray_word_in_data_frame_opens_columns_page():
    table = PETS.assign(age=["2", "5", "three", *"223355223"])
    assert "'three'" in get_page_text(dtviz.explore(table))


def test_file_opens_columns_page_without_fitting(in_tmp_path, monkeypatch):
    PETS.to_csv("pets.csv", sep=";", index=False, encoding="utf-16")
    with monkeypatch.context() as patch:
        patch.delattr("dtviz.widgets.explorer_state.build_tree")
        explorer = dtviz.explore("pets.csv")
        explorer.target.value = "zone"
        explorer.target.value = "adopted"
        assert "only names each row" in get_page_text(explorer)
        assert explorer.error == ""
    static_html = explorer._repr_mimebundle_()["text/html"]
    assert "zone number 3" in extract_text(static_html) and "<input" not in static_html
    explorer.grow()
    assert "svg" in explorer.view.main[0]
    assert explorer.tree.to_text() == dtviz.explore(PETS).tree.to_text()
    assert code_rebuilds_tree(explorer)


def test_ambiguous_column_blocks_fitting_until_kind_is_chosen(in_tmp_path):
    PETS.astype({"age": str}).replace("9", "nine").to_csv("pets.csv", index=False)
    explorer = dtviz.explore("pets.csv")
    explorer.grow()
    assert "'nine'" in explorer.error
    assert "'nine'" in get_page_text(explorer)
    send_action(explorer, "kind 2", "number")
    explorer.grow()
    assert (explorer.error, explorer.tree.schema.columns[1].feature_type) == ("", "number")
    assert code_rebuilds_tree(explorer)


def test_reincluded_ambiguous_column_is_ambiguous_again(in_tmp_path):
    PETS.astype({"age": str}).replace("9", "nine").to_csv("pets.csv", index=False)
    explorer = dtviz.explore("pets.csv")
    send_action(explorer, "use 2", False)
    assert code_rebuilds_tree(explorer)
    send_action(explorer, "use 2", True)
    explorer.grow()
    assert "'nine'" in explorer.error


def test_worksheet_dropdown_rereads_workbook(in_tmp_path):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="empty")
        PETS.to_excel(book, sheet_name="pets", index=False)
        dtviz.datasets.load("play_tennis").to_excel(book, sheet_name="tennis", index=False)
    explorer = dtviz.explore("book.xlsx")
    assert explorer.worksheet.value == "pets"
    explorer.worksheet.value = "tennis"
    assert (explorer.tree.root.feature.lower(), explorer.tree.n_leaves) == ("outlook", 5)
    assert code_rebuilds_tree(explorer)


def test_upload_is_assembled_from_chunks():
    explorer, content = dtviz.explore(), PETS.to_csv(index=False).encode()
    send_upload(explorer, b"an,abandoned,upload" * 99, size=10_000)
    send_upload(explorer, content[:50], size=len(content))
    send_upload(explorer, content[50:], start=50, size=len(content))
    assert explorer.tree.to_text() == dtviz.explore(PETS).tree.to_text()


def test_invalid_upload_shows_error_and_keeps_previous_table():
    explorer = dtviz.explore()
    send_upload(explorer, PETS.to_csv(index=False).encode())
    send_upload(explorer, b"", size=2**40)
    assert "limit of 100 MB" in explorer.error
    send_upload(explorer, b"")
    assert "empty" in explorer.error
    assert "pets.csv" in get_page_text(explorer)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.Table.from_pandas,
    ],
)
def test_explore_accepts_any_data_frame_and_its_code_runs(convert):
    table = convert(PETS)
    explorer = dtviz.explore(table)
    assert explorer.tree.to_text() == dtviz.explore(PETS).tree.to_text()
    assert code_rebuilds_tree(explorer, table=table)


def upload_file(name, content, **arguments):
    """Upload `content`, and also write it where the displayed code looks for it."""
    Path(name).write_bytes(content)
    explorer = dtviz.explore(**arguments)
    send_upload(explorer, content, name)
    return explorer


def test_column_question_names_no_python_argument(in_tmp_path):
    content = PETS.astype({"age": str}).replace("9", "nine").to_csv(index=False).encode()
    explorer = upload_file("pets.csv", content)
    explorer.grow()
    assert "'nine'" in explorer.error and "kinds=" not in explorer.error + get_page_text(explorer)


def test_header_row_dropdown_rereads_file_and_code_repeats_choice(in_tmp_path):
    explorer = upload_file("pets.csv", PETS.to_csv(index=False).encode())
    assert (explorer.header_row.value, explorer.separator.value) == (1, ",")
    assert "1 name,zone,age,adopted 2 pet a,1,2,yes" in get_page_text(explorer)
    explorer.header_row.value = 0
    assert explorer.learning_task.sheet.row_count == 13
    explorer.header_row.value = 2
    assert list(explorer.learning_task.sheet.columns) == ["pet a", "1", "2", "yes"]
    assert "header_row=2" in explorer.code and code_rebuilds_tree(explorer)
    explorer.header_row.label = "automatic"
    assert explorer.header_row.value == 1 and "header_row" not in explorer.code


def test_encoding_dropdown_rereads_file_and_keeps_target(in_tmp_path):
    content = "n,город,y\n1,Омск,a\n2,Тула,b\n1,Омск,a\n2,Тула,b".encode("cp1251")
    explorer = upload_file("cities.csv", content, encoding="cp1252")
    explorer.target.value = "n"
    assert "Омск" not in get_page_text(explorer)
    explorer.encoding.value = "cp1251"
    assert "2 1,Омск,a" in get_page_text(explorer)
    assert (explorer.target.value, explorer.tree.root.feature) == ("n", "город")
    assert "encoding='cp1251'" in explorer.code and code_rebuilds_tree(explorer)


@pytest.mark.parametrize(
    ("option", "invalid_value", "valid_value"),
    [("separator", "|", ";"), ("encoding", "utf-8", "gb18030"), ("header_row", 25, 1)],
)
def test_unreadable_upload_has_control_that_fixes_it(
    in_tmp_path, option, invalid_value, valid_value
):
    content = PETS.replace("yes", "是").to_csv(index=False, sep=";").encode("gbk")
    explorer = upload_file("pets.csv", content, target="zone", **{option: invalid_value})
    control = getattr(explorer, option)
    assert explorer.error and "name;zone;age;adopted" in get_page_text(explorer)
    assert (control.value, control.layout.display) == (invalid_value, None)
    control.value = valid_value
    assert (explorer.error, explorer.target.value) == ("", "zone")
    assert code_rebuilds_tree(explorer)


def test_unreadable_worksheet_keeps_worksheet_dropdown(in_tmp_path):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="empty")
        PETS.to_excel(book, sheet_name="pets", index=False)
    explorer = dtviz.explore("book.xlsx")
    assert explorer.separator.layout.display == explorer.encoding.layout.display == "none"
    explorer.worksheet.value = "empty"
    assert explorer.error and explorer.worksheet.layout.display is None
    explorer.worksheet.value = "pets"
    assert explorer.error == "" and "1 name zone age adopted" in get_page_text(explorer)


def test_new_upload_resets_alpha(in_tmp_path):
    content = PETS.to_csv(index=False).encode()
    explorer = upload_file("pets.csv", content, alpha=9)
    assert explorer.tree.n_leaves == 1
    send_upload(explorer, content)
    assert explorer.tree.n_leaves > 1


def test_read_error_highlights_dropdown_and_invalid_argument_raises(in_tmp_path):
    Path("numbers.csv").write_bytes(b"a,b\n1,\xff\n")
    explorer = dtviz.explore("numbers.csv")
    explorer.encoding.value = "utf-8"
    assert "utf-8" in explorer.error and "encoding=" not in explorer.error
    assert "dtv-invalid" in explorer.encoding._dom_classes
    with pytest.raises(ValueError, match="utf-8"):
        dtviz.explore("numbers.csv", encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "target", "row_count"),
    [("weather.nominal.arff", "play", 14), ("zoo.tab", "type", 101), ("cpu.arff", "hasil", 209)],
)
def test_upload_of_public_file_predicts_declared_class(
    in_tmp_path, reference, name, target, row_count
):
    explorer = upload_file(name, (reference.parent / "public" / name).read_bytes())
    assert (explorer.error, explorer.target.value) == ("", target)
    assert explorer.learning_task.sheet.row_count == row_count and code_rebuilds_tree(explorer)


def test_upload_excludes_near_identifiers(in_tmp_path):
    rows = range(240)
    table = pd.DataFrame(
        {
            "survived": [int((row % 2 == 0) != (row % 7 == 0)) for row in rows],
            "name": [f"Person {row * 37 % 164}" for row in rows],
            "ticket": [f"PC {row % 200}" if row % 5 == 0 else 1000 + row * 13 for row in rows],
            "sex": ["female", "male"] * 120,
        }
    )
    explorer = upload_file("ship.csv", table.to_csv(index=False).encode())
    explorer.target.value = "survived"
    assert explorer.tree.schema.names == ["sex"] and code_rebuilds_tree(explorer)


@pytest.mark.parametrize(("roles", "display"), [(b"\tclass", "none"), (b"\t", None)])
def test_target_hint_shows_unless_file_declares_class(in_tmp_path, roles, display):
    explorer = upload_file("t.tab", b"age\tlived\nd\td\n%b\nadult\tno\nchild\tyes" % roles)
    assert explorer._target_hint.layout.display == display


def test_radio_button_selects_target():
    explorer = dtviz.explore(PETS)
    send_action(explorer, "target 1", "on")
    assert explorer.target.value == explorer.tree.schema.target.name == "zone"


def test_date_target_raises():
    with pytest.raises(ValueError, match="'day' holds dates"):
        dtviz.explore(PETS.assign(day=pd.date_range("2024-01-01", periods=12)))


def test_missing_file_raises_error_that_names_it():
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        dtviz.explore("absent.csv")


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(
    ("last", "cause"), [("9.5", "as text"), ("?", "as text"), ("n.d.", "'n.d.'")]
)
def test_numbers_stored_as_text_require_kind(copies, last, cause):
    sizes = [*(str(n / 4) for n in range(19)), last] * copies
    table = pd.DataFrame({"size": sizes, "ripe": (["yes"] * 10 + ["no"] * 10) * copies})
    explorer = dtviz.explore(table, validation=0)
    assert cause in get_page_text(explorer) and "identifier" not in get_page_text(explorer)
    with pytest.raises(ValueError, match="'size'"):
        _ = explorer.tree
    explorer.read_as("size", "number")
    assert explorer.tree.root.threshold == 2.375  # halfway between 9/4 and 10/4
    assert code_rebuilds_tree(explorer, table=table)


def test_categorical_of_numbers_requires_no_kind():
    table = pd.DataFrame({"room": pd.Categorical([*"1234", "?"] * 4), "y": [*"aabbb"] * 4})
    assert dtviz.explore(table).tree.n_leaves == 5


def test_identifier_target_gets_note():
    table = pd.DataFrame({"size": range(10), "remark": list("abcdefghij")})
    assert "differs in nearly every row" in dtviz.explore(table).view_state.notes[-1]


@pytest.mark.parametrize("values", [["1", "2", "?", "2"], [1, 2, "?", 2], ["1.5", "2", "NA", "2"]])
@pytest.mark.parametrize("copies", [1, 10])
@pytest.mark.parametrize(("kind", "leaf_count"), [("category", 3), ("number", 2)])
def test_few_numbers_with_missing_marker_can_be_read_as_either_kind(
    values, copies, kind, leaf_count
):
    table = pd.DataFrame({"size": values * copies, "y": [*"abbb"] * copies})
    explorer = dtviz.explore(table)
    assert explorer.error == "" and "'size' needs a kind" in get_page_text(explorer)
    send_action(explorer, "kind 0", kind)
    explorer.grow()
    assert (explorer.error, explorer.tree.n_leaves) == ("", leaf_count)
    assert explorer.tree.schema.columns[0].feature_type == kind
    assert code_rebuilds_tree(explorer, table=table)


def test_text_column_that_fit_rejects_only_on_training_rows_stays_categorical():
    table = pd.DataFrame({"size": ["1", "2", "?", "2"] * 10, "y": [*"abbb"] * 10})
    _, valid = train_test_split(table, test_size=0.3, random_state=0, stratify=table.y)
    table.loc[valid.index[:6], "size"] = [*"uvwxyz"]
    with pytest.raises(ValueError, match="holds numbers"):
        dtviz.ID3Classifier().fit(table.drop(valid.index)[["size"]], table.y.drop(valid.index))
    explorer = dtviz.explore(table)
    assert explorer.tree.root.feature == "size" and code_rebuilds_tree(explorer, table=table)


def test_upload_page_lists_every_file_extension():
    assert ".csv, .tsv, .txt, .xlsx, .arff, .tab, .data, .dat, .test." in get_page_text(
        dtviz.explore()
    )
