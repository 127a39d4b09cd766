"""The trees in chapter 4 of Zhou Zhihua's Machine Learning, node for node."""

import pytest

import dtviz
from dtviz.training import rank_splits
from tests.helpers import load_xy, to_nested_tuple

GOOD, BAD = "good", "bad"
CLEAR_SUBTREE = (
    "root",
    {
        "curly": GOOD,
        "slightly curly": (
            "color",
            {"green": GOOD, "dark": ("surface", {"hard": GOOD, "soft": BAD}), "light": GOOD},
        ),
        "straight": BAD,
    },
)
SURFACE_SUBTREE = ("surface", {"hard": BAD, "soft": GOOD})
SOUND_SUBTREE = (
    "sound",
    {
        "muffled": ("umbilicus", {"hollow": BAD, "slightly hollow": GOOD, "flat": GOOD}),
        "dull": BAD,
        "crisp": BAD,
    },
)
COLOR_SUBTREE = ("color", {"green": BAD, "dark": GOOD, "light": BAD})


def split_texture(clear, slightly_blurry, blurry):
    return "texture", {"clear": clear, "slightly blurry": slightly_blurry, "blurry": blurry}


FIGURES = {
    "4.4": ("watermelon2", 9, split_texture(CLEAR_SUBTREE, SURFACE_SUBTREE, BAD)),
    "4.8": ("watermelon3", 5, split_texture(("density", 0.3815, BAD, GOOD), SURFACE_SUBTREE, BAD)),
    "4.9": ("watermelon2a", 14, split_texture(CLEAR_SUBTREE, SOUND_SUBTREE, COLOR_SUBTREE)),
    "4.10": (
        "watermelon3a",
        5,
        (
            "sugar",
            0.126,
            BAD,
            ("density", 0.3815, BAD, ("sugar", 0.2045, ("density", 0.56, GOOD, BAD), GOOD)),
        ),
    ),
}


def split_umbilicus(hollow, slightly_hollow):
    return "umbilicus", {"hollow": hollow, "slightly hollow": slightly_hollow, "flat": BAD}


def split_root(dark):
    color_subtree = ("color", {"green": GOOD, "dark": dark, "light": GOOD})
    return "root", {"curly": BAD, "slightly curly": color_subtree, "straight": GOOD}


@pytest.fixture
def holdout():
    train, valid = dtviz.datasets.watermelon_holdout()
    return [part for frame in (train, valid) for part in (frame.iloc[:, :-1], frame.iloc[:, -1])]


def find_correct_rows(tree, X, y):
    return set(X.index[tree.predict(X) == y])


def convert_to_sevenths(steps):
    return [(s.feature, round(7 * s.before, 9), round(7 * s.after, 9), s.action) for s in steps]


@pytest.mark.parametrize("figure", FIGURES)
def test_id3_and_textbook_reproduce_figure(figure):
    name, leaf_count, expected = FIGURES[figure]
    for tree in (
        dtviz.ID3Classifier().fit(*load_xy(name)).tree_,
        dtviz.textbook.learn(*load_xy(name)),
    ):
        assert to_nested_tuple(tree.root) == expected
        assert tree.n_leaves == leaf_count


def test_figure_4_9_has_fractional_counts():
    root = dtviz.ID3Classifier().fit(*load_xy("watermelon2a")).tree_.root
    counts = [weight for child in root.children.values() for weight in child.counts.values()]
    assert counts == pytest.approx([97 / 15, 22 / 15, 4 / 3, 13 / 3, 1 / 5, 16 / 5])


def test_ranking_reports_tie_under_clear_texture():
    tree = dtviz.ID3Classifier().fit(*load_xy("watermelon2")).tree_
    tied = rank_splits(tree.root.children["clear"].samples, tree.params).tied
    assert [candidate.split.feature for candidate in tied] == ["root", "umbilicus", "surface"]
    assert [candidate.gain for candidate in tied] == pytest.approx([0.4581] * 3, abs=5e-5)


def test_gain_ratio_chooses_other_features():
    nominal = dtviz.C45Classifier().fit(*load_xy("watermelon2")).tree_.root
    mixed = dtviz.C45Classifier().fit(*load_xy("watermelon3")).tree_.root
    assert nominal.children["clear"].feature == "surface"
    assert (mixed.feature, mixed.threshold) == ("sugar", 0.126)


def test_figure_4_5_is_unpruned_tree(holdout):
    tree = dtviz.ID3Classifier().fit(*holdout[:2]).tree_
    hollow = ("color", {"green": GOOD, "dark": GOOD, "light": BAD})
    assert to_nested_tuple(tree.root) == split_umbilicus(
        hollow, split_root(split_texture(BAD, GOOD, GOOD))
    )
    assert find_correct_rows(tree, *holdout[2:]) == {4, 11, 12}


def test_figure_4_6_matches_pre_pruning_steps(holdout):
    result = dtviz.pre_prune(dtviz.ID3Classifier(), *holdout)
    expected = [("umbilicus", 3, 5, "split"), ("color", 5, 4, "stop"), ("root", 5, 5, "stop")]
    assert convert_to_sevenths(result.steps) == expected
    assert to_nested_tuple(result.tree.root) == split_umbilicus(GOOD, GOOD)
    assert find_correct_rows(result.tree_after(0), *holdout[2:]) == {4, 5, 8}
    assert find_correct_rows(result.tree, *holdout[2:]) == {4, 5, 8, 11, 12}


def test_figure_4_7_matches_post_pruning_steps(holdout):
    result = dtviz.post_prune(dtviz.ID3Classifier().fit(*holdout[:2]), *holdout[2:])
    assert convert_to_sevenths(result.steps) == [
        ("texture", 3, 4, "cut"),
        ("color", 4, 4, "keep"),
        ("color", 4, 5, "cut"),
        ("root", 5, 5, "keep"),
        ("umbilicus", 5, 3, "keep"),
    ]
    assert to_nested_tuple(result.tree.root) == split_umbilicus(GOOD, split_root(GOOD))
    assert find_correct_rows(result.tree_after(1), *holdout[2:]) == {4, 8, 11, 12}
    assert find_correct_rows(result.tree, *holdout[2:]) == {4, 5, 8, 11, 12}
