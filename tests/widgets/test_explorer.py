"""The explorer, driven from Python and compared with independent fits and the notes."""

import gc
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import dtviz
import dtviz.labs
from dtviz.widgets import explorer_state
from tests.helpers import generate_xy, list_structure, load_xy, to_nested_tuple
from tests.widgets.tools import extract_text, run_code, send_action


def explore_dataset(name, **options):
    return dtviz.explore(dtviz.datasets.load(name), **options)


def test_small_table_trains_on_all_rows_and_gives_textbook_tree():
    explorer = explore_dataset("watermelon2")
    assert (explorer.tree.root.feature, explorer.tree.n_leaves) == ("texture", 9)  # figure 4.4
    assert explorer.scores == {"train": 1}
    assert "Trained on all 17 rows" in explorer.view.notes
    assert explorer.validation.disabled and explorer.best_alpha.disabled
    assert explorer.code.endswith("model = dtviz.ID3Classifier().fit(X, y)")


@pytest.mark.parametrize(
    "name", ["watermelon2a", "watermelon3", "play_tennis", "accounts", "fruit"]
)
def test_small_table_opens_on_id3_tree(name):
    expected = dtviz.ID3Classifier().fit(*load_xy(name)).tree_
    assert to_nested_tuple(explore_dataset(name).tree.root) == to_nested_tuple(expected.root)


def test_alpha_options_match_sklearn_pruning_path():
    X, y = load_xy("breast_cancer")
    explorer = explore_dataset("breast_cancer", criterion="gini", depth=2, validation=0)
    path = DecisionTreeClassifier(max_depth=2).cost_complexity_pruning_path(X, y)
    assert [alpha for _, alpha in explorer.alpha.options] == pytest.approx(path.ccp_alphas)


SETTINGS = st.fixed_dictionaries(
    {
        "criterion": st.integers(0, 3),
        "branching": st.sampled_from(["multiway", "binary"]),
        "min_leaf": st.sampled_from([0, 1, 1, 3]),
        "validation": st.sampled_from([0, 0.15000000000000002, 0.3]),
        "depth": st.integers(0, 7),
        "alpha": st.integers(0, 20),
    }
)


@given(generate_xy(row_range=(1, 90), class_counts=(0, 2, 3)), SETTINGS)
def test_displayed_code_rebuilds_tree_and_scores(data, values):
    X, y = data
    table = X.assign(target=y.mask(np.arange(len(y)) % 17 == 5))
    explorer = dtviz.explore(table)
    for name, value in values.items():
        control = getattr(explorer, name)
        if name in ("criterion", "alpha"):
            control.index = value % len(control.options)
        else:
            control.value = value
    assert explorer.error == ""
    variables = run_code(explorer.view.code, table=table)
    model = variables["model"]
    assert list_structure(model.tree_) == list_structure(explorer.tree)
    rows = {"train": ("X", "y")}
    if "X_valid" in variables:
        rows = {"train": ("X_train", "y_train"), "validation": ("X_valid", "y_valid")}
    scores = {name: model.score(variables[X], variables[y]) for name, (X, y) in rows.items()}
    assert explorer.scores == pytest.approx(scores, abs=1e-7)


@pytest.mark.parametrize("name", ["penguins", "diabetes"])
def test_each_alpha_option_gives_smaller_tree_and_matching_code(name):
    table = dtviz.datasets.load(name)
    explorer, leaf_counts = dtviz.explore(table, depth=4), []
    for index in range(len(explorer.alpha.options)):
        explorer.alpha.index = index
        leaf_counts.append(explorer.tree.n_leaves)
        assert list_structure(
            run_code(explorer.code, table=table)["model"].tree_
        ) == list_structure(explorer.tree)
    assert (
        leaf_counts == sorted(set(leaf_counts), reverse=True)
        and leaf_counts[-1] == 1 < leaf_counts[0]
    )


def test_zero_gain_split_has_own_alpha_option():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": list("nyyn")})
    explorer = dtviz.explore(table, depth=1)
    explorer.alpha.index = 1
    assert (explorer.alpha.label, explorer.tree.n_leaves) == ("just over 0", 1)
    assert run_code(explorer.code, table=table)["model"].get_n_leaves() == 1


def test_depth_and_alpha_never_refit_and_each_criterion_fits_once(monkeypatch):
    fits, build_tree = [], explorer_state.build_tree
    monkeypatch.setattr(
        explorer_state, "build_tree", lambda *args: fits.append(args) or build_tree(*args)
    )
    explorer = explore_dataset("penguins")
    for criterion in ("entropy", "gini", "entropy", "gini"):
        explorer.criterion.value = criterion
        for depth in (1, 4, 2):
            explorer.depth.value = depth
            explorer.alpha.index = 1
    assert [params.criterion.name for _, params in fits] == ["entropy", "gini"]


def test_best_alpha_selects_smallest_tree_with_best_validation_score():
    X, y = load_xy("diabetes")
    X, X_valid, y, y_valid = train_test_split(X, y, test_size=0.3, random_state=0)
    explorer = explore_dataset("diabetes", depth=4)
    fits = [
        dtviz.CARTRegressor(max_depth=4, ccp_alpha=alpha).fit(X, y)
        for _, alpha in explorer.alpha.options
    ]
    best = max(fits[::-1], key=lambda model: model.score(X_valid, y_valid))
    explorer.best_alpha.click()
    assert explorer.alpha.value == best.ccp_alpha > 0
    assert explorer.view_state.stats["validation R²"] == f"{best.score(X_valid, y_valid):.3f}"


def test_alpha_is_restored_after_depth_is_lowered_and_raised():
    explorer = explore_dataset("breast_cancer", depth=5)
    explorer.alpha.index = 3
    alpha, n_leaves = explorer.alpha.value, explorer.tree.n_leaves
    explorer.depth.value = 1
    assert explorer.alpha.value == 0
    explorer.depth.value = 5
    assert (explorer.alpha.value, explorer.tree.n_leaves) == (alpha, n_leaves)


@pytest.mark.parametrize("name", ["penguins", "diabetes"])
def test_slider_and_code_show_same_alpha(name):
    explorer = explore_dataset(name, depth=4)
    for index in range(1, len(explorer.alpha.options)):
        explorer.alpha.index = index
        code_alpha = float(re.search(r"ccp_alpha=([^)]*)", explorer.code)[1])
        assert (
            float(explorer.alpha.label) == code_alpha == pytest.approx(explorer.alpha.value, 1e-3)
        )


def test_pruned_nodes_keep_positions_and_marked_nodes_are_pruned_next():
    explorer = explore_dataset("iris", depth=3, validation=0)

    def get_positions():
        boxes = explorer.view.main[0]["boxes"].items()
        return {id: (left + width // 2, top) for id, (left, top, width, *_) in boxes}

    boxes = get_positions()
    for index in range(1, len(explorer.alpha.options)):
        live_svg, before = explorer.view.main[0]["svg"], explorer.tree
        marked = [int(id) for id in re.findall(r"marked' data-id='(\d+)", live_svg)]
        assert live_svg.count("next to go") == len(marked) > 0
        assert "next to go" not in explorer.svg
        explorer.alpha.index = index
        assert list_structure(explorer.tree) == list_structure(before.collapse(marked))
        assert get_positions() == boxes
        ghosts = re.findall(r"class='node[^']*ghost", explorer.view.main[0]["svg"])
        assert len(ghosts) == len(boxes) - explorer.tree.n_nodes


def test_alpha_resets_only_when_criterion_changes_impurity():
    explorer = explore_dataset("penguins", alpha=0.2)
    explorer.criterion.value = "gain_ratio"  # entropy is still the impurity
    assert explorer.alpha.value > 0
    explorer.criterion.value = "gini"
    assert explorer.alpha.value == 0 and "ccp_alpha" not in explorer.code


@pytest.mark.parametrize(
    "change",
    [
        lambda explorer: explorer.read_as("flipper_length_mm", "skip"),
        lambda explorer: explorer.read_as("year", "category"),
        lambda explorer: send_action(explorer, "use 1", False),
        lambda explorer: setattr(explorer.target, "value", "sex"),
        lambda explorer: setattr(explorer.target, "value", "body_mass_g"),
    ],
)
@pytest.mark.parametrize("is_file", [False, True])
def test_alpha_resets_when_columns_or_target_change(change, is_file, tmp_path):
    table = dtviz.datasets.load("penguins")
    table.to_csv(tmp_path / "penguins.csv", index=False)
    explorer = dtviz.explore(
        tmp_path / "penguins.csv" if is_file else table, criterion="gini", alpha=9
    )
    change(explorer)
    explorer.grow()
    assert (explorer.error, explorer.alpha.value) == ("", 0)
    assert explorer.tree.n_leaves > 2


def test_alpha_resets_when_task_changes():
    explorer = explore_dataset("penguins", target="year", alpha=9)
    assert explorer.tree.n_leaves == 1
    explorer.task.value = "numbers"
    assert explorer.alpha.value == 0 and explorer.tree.n_leaves > 1


def test_download_and_save_hold_whole_pruned_tree_without_hints(tmp_path):
    explorer, downloads = explore_dataset("diabetes", depth=20), []
    explorer.view.send = lambda message, buffers: downloads.append(buffers[0].decode())
    explorer.best_alpha.click()
    explorer.selected = 1
    explorer.fold(0)
    send_action(explorer, "save", "svg")
    explorer.save(tmp_path / "tree.svg")
    model = run_code(explorer.code, table=dtviz.datasets.load("diabetes"))["model"]
    expected = dtviz.draw(model, style="small", folded=[]).svg
    for svg in (*downloads, (tmp_path / "tree.svg").read_text()):
        assert extract_text(svg) == extract_text(expected)
        assert set(re.findall(r"class=.node([\w ]*)", svg)) == {"", " leaf"}
    assert len(downloads) == 1


@pytest.mark.parametrize("name", ["grow", "prune", "follow", "compare"])
def test_lab_saves_tree_without_folds_or_marks(name):
    svg = getattr(dtviz.labs, name)(
        dtviz.datasets.load("diabetes" if name == "prune" else "penguins")
    ).svg
    states = set(" ".join(re.findall(r"class=.(node[\w ]*)", svg)).split())
    assert "node" in states and not states & {"folded", "marked", "selected", "ghost"}
    assert "folded=" not in svg


def test_selected_node_shows_worked_solution_candidates_and_rows():
    explorer = explore_dataset("watermelon2")
    send_action(explorer, "select", explorer.tree.root.children["clear"].id)
    assert explorer.panel == "Working"
    assert extract_text(explorer.view.panel).startswith("texture = clear 9 rows")
    assert "0.458" in explorer.view.panel
    explorer.panel = "Candidates"
    assert "0.043" in explorer.view.panel
    explorer.panel = "Rows"
    labels = re.findall(r"<tr><td>(\d+)</td>", explorer.view.panel)
    assert labels == ["1", "2", "3", "4", "5", "6", "8", "10", "15"]


def test_rows_panel_shows_weight_of_row_with_missing_value():
    explorer = explore_dataset("watermelon2a")
    explorer.selected, explorer.panel = explorer.tree.root.children["clear"].id, "Rows"
    assert "<tr><td>8</td><td>0.47</td>" in explorer.view.panel  # 7/15


def test_selection_moves_to_leaf_that_node_is_pruned_into():
    explorer = explore_dataset("watermelon2")
    clear = explorer.tree.root.children["clear"]
    explorer.selected = next(iter(clear.children.values())).id
    explorer.depth.value = 1
    assert explorer.view.selected == [0, clear.id]


@pytest.mark.parametrize("name", ["watermelon2a", "penguins", "diabetes"])
def test_every_panel_renders_for_every_node(name):
    explorer = explore_dataset(name, depth=2)
    for node in explorer.tree:
        for tab in explorer.view_state.panels:
            with explorer.batch_update():
                explorer.selected, explorer.panel = node.id, tab
            assert (explorer.error, bool(explorer.view.panel)) == ("", True)


def test_names_are_escaped_in_every_panel():
    table = pd.DataFrame({"<b>x</b>": ["R&D", "<18", "R&D"], "花瓣": [1, 2, 3]})
    explorer = dtviz.explore(table.assign(**{"<none>": ["<i>", "it's", "<i>"]}))
    for tab in explorer.view_state.panels:
        explorer.selected, explorer.panel = 1, tab
        assert "<b>x</b>" not in explorer.view.panel
        assert "<none>" not in explorer.view.panel
    explorer.panel = "Rows"
    assert "<b>x</b> = <18" in extract_text(explorer.view.panel)


def test_single_class_and_feature_give_single_leaf():
    explorer = dtviz.explore(pd.DataFrame({"x": [1, 2], "y": ["a", "a"]}))
    explorer.panel = "Regions"
    assert (explorer.tree.n_leaves, explorer.error) == (1, "")
    assert "two different features" in explorer.view.panel


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "specie"}, "no column 'specie'. Did you mean 'species'"),
        ({"columns": ["wings"]}, "no column 'wings'"),
        ({"criterion": "ginni"}, "Unknown criterion 'ginni'. Did you mean 'gini'"),
        ({"criterion": len, "target": "body_mass_g"}, "Unknown criterion.*'squared_error'"),
        ({"depth": -1}, "depth must be"),
        ({"validation": 30}, "validation must be a number from 0 to 0.5"),
        ({"max_depth": 3}, "no max_depth="),
    ],
)
def test_invalid_argument_raises_error_that_names_it(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        explore_dataset("penguins", **options)


def test_array_raises_type_error():
    with pytest.raises(TypeError, match="DataFrame or a file's path"):
        dtviz.explore(np.zeros((3, 3)))


def test_two_explorers_share_no_state():
    table = dtviz.datasets.load("iris")
    one, other = dtviz.explore(table), dtviz.explore(table)
    before = other._repr_mimebundle_()["text/html"]
    assert one._repr_mimebundle_()["text/html"] == before
    one.depth.value, one.criterion.value, one.selected = 1, "gini", 1
    other.refresh_view()
    assert other._repr_mimebundle_()["text/html"] == before


def test_repeated_updates_do_not_leak_memory():
    explorer = explore_dataset("iris")

    def measure_memory_after(update_count):
        for index in range(update_count):
            explorer.depth.value = 1 + index % 3
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        baseline = measure_memory_after(30)
        assert measure_memory_after(210) - baseline < 100_000  # the size of ten pictures
    finally:
        tracemalloc.stop()


def compute_custom_gini(p):
    return (p * (1 - p)).sum(axis=-1)


def test_custom_criterion_matches_builtin_and_stays_in_dropdown():
    table = dtviz.datasets.load("penguins")
    explorer = dtviz.explore(table, criterion=compute_custom_gini, depth=3)
    builtin = dtviz.explore(table, criterion="gini", depth=3)
    assert explorer.criterion.label == "compute_custom_gini"
    explorer.alpha.index = builtin.alpha.index = 2
    assert explorer.alpha.value == pytest.approx(builtin.alpha.value)
    model = run_code(explorer.code, table=table, criterion=compute_custom_gini)["model"]
    assert explorer.tree.to_text() == model.tree_.to_text() == builtin.tree.to_text()
    for name in explorer.view_state.panels:
        explorer.panel = name
        assert explorer.error == "" and explorer.view.panel
    explorer.target.value = "body_mass_g"
    assert (explorer.error, explorer.criterion.value) == ("", "squared_error")
    explorer.target.value = "sex"
    explorer.criterion.value = compute_custom_gini
    assert explorer.tree.params.criterion.name == "compute_custom_gini"


def test_code_names_notebook_variable_of_custom_criterion(monkeypatch):
    monkeypatch.setattr("__main__.my_gini", compute_custom_gini, raising=False)
    explorer = explore_dataset("play_tennis", criterion=compute_custom_gini)
    assert explorer.code.endswith("ID3Classifier(criterion=my_gini).fit(X, y)")


@pytest.mark.parametrize(
    ("criterion", "branching", "expected"),
    [
        ("gain_ratio", "multiway", "C45Classifier()"),
        ("gini", "binary", "CARTClassifier()"),
        ("gain_ratio", "binary", "CARTClassifier(criterion='gain_ratio')"),
        ("error", "multiway", "ID3Classifier(criterion='error')"),
    ],
)
def test_code_uses_estimator_with_closest_defaults(criterion, branching, expected):
    explorer = explore_dataset("play_tennis", criterion=criterion, branching=branching)
    assert explorer.code.endswith(f"dtviz.{expected}.fit(X, y)")


def test_binary_split_on_ordered_categorical_is_threshold():
    sizes = pd.Categorical([*"SML"] * 2, categories=[*"SML"], ordered=True)
    table = pd.DataFrame({"size": sizes, "y": [*"aab"] * 2})
    explorer = dtviz.explore(table, branching="binary")
    explorer.selected, explorer.panel = 1, "Rows"
    assert extract_text(explorer.view.panel).startswith("size ≤ M 4 rows")
    assert run_code(explorer.code, table=table)["model"].tree_.to_text() == explorer.tree.to_text()
