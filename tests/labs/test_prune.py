"""The prune lab, against the textbook and the estimators."""

import re

import pytest
from sklearn.model_selection import train_test_split

import dtviz
from dtviz import labs
from dtviz.datasets import load
from tests.helpers import load_xy
from tests.labs.tools import click_button, get_view_text
from tests.widgets.tools import extract_text


@pytest.mark.parametrize("method", ["pre", "post"])
def test_preview_and_evidence_tables_have_same_columns(method):
    def get_header(html):
        return [
            extract_text(cell) for cell in re.findall(r"<th(?: [^>]*)?>(.*?)</th>", html) if cell
        ][:4]

    lab = labs.prune(method=method)
    preview = get_header(lab.view.panel)
    lab.next()
    assert len(preview) == 4
    assert get_header(lab.view.panel) == preview


def test_preview_table_lists_current_tree_first():
    # Melon 8 is good. The full tree calls it bad, and the leaf calls it good.
    assert "as it is as a leaf 8 good bad good" in get_view_text(labs.prune())


@pytest.mark.parametrize(
    ("method", "correct_counts", "n_leaves"),
    [("pre", [3, 5, 5, 5], 3), ("post", [3, 4, 4, 5, 5, 5], 7)],
)
def test_steps_match_textbook(method, correct_counts, n_leaves):
    lab, actual = labs.prune(method=method), []
    for _ in correct_counts:
        actual.append(7 * lab.scores["validation"])
        click_button(lab, "Next")
    assert actual == pytest.approx(correct_counts)
    assert (lab.step.value, lab.tree.n_leaves) == (len(correct_counts) - 1, n_leaves)
    click_button(lab, "Back")
    assert lab.step.value == len(correct_counts) - 2


def test_preview_does_not_reveal_decision():
    lab = labs.prune(method="pre")
    assert "9 bad good good 11 bad good bad 12 bad good bad" in get_view_text(lab)
    lab.panel = "Steps"
    assert "71.4%" not in get_view_text(lab)
    lab.next()
    assert "1 umbilicus split 71.4%" in get_view_text(lab)


@pytest.mark.parametrize("name", ["wine", "diabetes"])
def test_weakest_link_trees_match_ccp_alpha(name):
    X, y = load_xy(name)
    is_wine = name == "wine"
    X, X_valid, y, y_valid = train_test_split(
        X, y, test_size=0.3, random_state=0, stratify=y if is_wine else None
    )
    estimator_class = dtviz.CARTClassifier if is_wine else dtviz.CARTRegressor
    table, criterion = load(name), "gini" if is_wine else None
    lab = labs.prune(table, method="weakest", criterion=criterion, branching="binary")
    alphas = dtviz.cost_complexity_path(estimator_class().fit(X, y))["alpha"]
    assert lab.step.max == len(alphas) - 1
    for step in range(len(alphas))[-5:]:
        lab.step.value = step
        model = estimator_class(ccp_alpha=alphas[step]).fit(X, y)
        assert lab.tree.to_text() == model.tree_.to_text()
        assert lab.scores["validation"] == pytest.approx(model.score(X_valid, y_valid))


def test_changing_method_resets_step():
    lab = labs.prune()
    lab.step.value = 5
    lab.method.value = "pre"
    assert (lab.step.value, lab.step.max, lab.tree.n_leaves) == (0, 3, 1)


def test_rejects_missing_target_or_too_few_rows():
    train, valid = dtviz.datasets.watermelon_holdout()
    with pytest.raises(ValueError, match="valid lacks 'ripe'"):
        labs.prune(train, valid=valid.drop(columns="ripe"))
    with pytest.raises(ValueError, match="needs validation rows"):
        labs.prune(train.iloc[3:6])


def test_error_names_unusable_validation_rows():
    train, valid = dtviz.datasets.watermelon_holdout()
    with pytest.raises(ValueError, match="valid lacks 'color'"):
        labs.prune(train, valid=valid.drop(columns="color"))
    with pytest.raises(ValueError, match="valid has no row"):
        labs.prune(train, valid=valid[:0])


@pytest.mark.parametrize("method", ["pre", "post", "weakest"])
def test_custom_criterion_prunes_like_builtin(method):
    custom = labs.prune(method=method, criterion=lambda p: 1 - (p**2).sum(axis=-1))
    builtin = labs.prune(method=method, criterion="gini")
    for step in range(builtin.step.max + 1):
        custom.step.value = builtin.step.value = step
        assert (custom.tree.to_text(), custom.error) == (builtin.tree.to_text(), "")
