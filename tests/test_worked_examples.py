"""The numbers of the notes' worked examples, recomputed exactly from their tables."""

from fractions import Fraction

import numpy as np
import pytest

import dtviz
from dtviz.training import rank_splits
from tests.helpers import load_xy


def approx_rounded(expected):
    return pytest.approx(expected, abs=5e-7)


def approx_fraction(numerator, denominator):
    return pytest.approx(float(Fraction(numerator, denominator)), abs=1e-14)


def test_w1_entropy_of_the_melons():
    assert dtviz.entropy(load_xy("watermelon2")[1]) == approx_rounded(0.997503)


def test_w2_entropy_of_each_color():
    X, y = load_xy("watermelon2")
    branches = [y[X.color == color] for color in ("green", "dark", "light")]
    assert [len(branch) for branch in branches] == [6, 6, 5]
    assert [dtviz.entropy(branch) for branch in branches] == approx_rounded([1, 0.918296, 0.721928])


def test_w3_gain_of_color():
    X, y = load_xy("watermelon2")
    assert dtviz.gain(X.color, y) == approx_rounded(0.108125)


def test_w4_texture_is_the_root():
    X, y = load_xy("watermelon2")
    assert dtviz.gain(X.texture, y) == approx_rounded(0.380592)
    assert dtviz.ID3Classifier().fit(X, y).tree_.root.feature == "texture"


def test_w5_row_number_has_best_gain_but_not_best_ratio():
    X, y = load_xy("watermelon2")
    X.insert(0, "number", X.index.astype(str))
    assert dtviz.gain(X.number, y) == approx_rounded(0.997503)
    assert dtviz.intrinsic_value(X.number) == approx_rounded(4.087463)
    assert dtviz.gain_ratio(X.number, y) == approx_rounded(0.244040)
    assert dtviz.gain_ratio(X.texture, y) == approx_rounded(0.263085)
    assert len(dtviz.ID3Classifier().fit(X, y).tree_.root.children) == 17

    tree = dtviz.C45Classifier().fit(X, y).tree_
    ranking = rank_splits(tree.root.samples, tree.params)
    assert ranking.mean_gain == pytest.approx(0.295, abs=5e-4)
    assert [c.split.feature for c in ranking.candidates if c.is_eligible] == ["texture", "number"]
    assert tree.root.feature == "texture"


def test_w6_gain_on_the_known_rows():
    X, y = load_xy("watermelon2a")
    known = X.color.notna()
    assert known.sum() == 14
    assert dtviz.gain(X.color[known], y[known]) == approx_rounded(0.305958)


def test_w7_w8_gains_with_missing_values():
    X, y = load_xy("watermelon2a")
    expected = [0.251966, 0.171178, 0.144803, 0.423560, 0.288825, 0.005713]
    assert [dtviz.gain(X[name], y) for name in X] == approx_rounded(expected)


def test_w9_rows_8_and_10_enter_every_branch():
    tree = dtviz.ID3Classifier().fit(*load_xy("watermelon2a")).tree_
    for child, fifteenths in zip(tree.root.children.values(), (7, 5, 3), strict=True):
        fractions = dict(
            zip(tree.table.index[child.samples.rows], child.samples.fractions, strict=True)
        )
        assert {row for row, fraction in fractions.items() if fraction < 1} == {8, 10}
        assert fractions[8] == fractions[10] == approx_fraction(fifteenths, 15)


@pytest.mark.parametrize(
    ("name", "threshold", "gain"), [("density", 0.3815, 0.262439), ("sugar", 0.126, 0.349294)]
)
def test_w11_midpoint_thresholds(name, threshold, gain):
    X, y = load_xy("watermelon3")
    assert dtviz.ID3Classifier().fit(X[[name]], y).tree_.root.threshold == threshold
    assert dtviz.gain(X[name], y, threshold=threshold) == approx_rounded(gain)


def test_a1_to_a3_entropy_and_gains_of_the_accounts():
    X, y = load_xy("accounts")
    assert dtviz.entropy(y) == approx_rounded(0.881291)
    assert dtviz.entropy(y) - dtviz.gain(X.log_density, y) == approx_rounded(0.6)
    assert [dtviz.gain(X[name], y) for name in X] == approx_rounded([0.281291, 0.556780, 0.034852])


def test_a4_second_split_and_tied_leaf():
    X, y = load_xy("accounts")
    has_few_friends = X.friend_density == "s"
    assert dtviz.gain(X.log_density[has_few_friends], y[has_few_friends]) == approx_rounded(
        0.311278
    )
    assert dtviz.gain(X.real_photo[has_few_friends], y[has_few_friends]) == approx_rounded(0.122556)
    tree = dtviz.ID3Classifier().fit(X, y).tree_
    assert (tree.root.feature, tree.root.children["s"].feature) == ("friend_density", "log_density")
    assert [leaf.counts for leaf in tree.leaves if leaf.impurity] == [{"yes": 1, "no": 1}]


def test_a5_to_a7_gini_decreases_but_error_rate_does_not():
    X, y = load_xy("accounts")
    branches = [y[X.real_photo == value] for value in ("no", "yes")]
    assert dtviz.gini(y) == approx_fraction(42, 100)
    assert [dtviz.gini(side) for side in branches] == [
        approx_fraction(48, 100),
        approx_fraction(32, 100),
    ]
    assert dtviz.gini_index(X.real_photo, y) == approx_fraction(2, 5)
    assert [dtviz.error_rate(side) for side in branches] == [
        approx_fraction(2, 5),
        approx_fraction(1, 5),
    ]
    assert dtviz.error_rate(y) == approx_fraction(3, 10)
    assert dtviz.CARTClassifier("gini").fit(X[["real_photo"]], y).get_n_leaves() == 2
    assert dtviz.CARTClassifier("error").fit(X[["real_photo"]], y).get_n_leaves() == 1


@pytest.mark.parametrize(
    ("value", "inside", "outside", "index"),
    [
        ("s", (4, 9), (12, 49), (32, 105)),
        ("l", (0, 1), (24, 49), (12, 35)),
        ("m", (3, 8), (4, 9), (5, 12)),
    ],
)
def test_a8_to_a10_one_value_against_the_rest(value, inside, outside, index):
    X, y = load_xy("accounts")
    assert dtviz.gini(y[X.log_density == value]) == approx_fraction(*inside)
    assert dtviz.gini(y[X.log_density != value]) == approx_fraction(*outside)
    assert dtviz.gini_index(X.log_density, y, subset=[value]) == approx_fraction(*index)


def test_a8_is_the_subset_that_cart_takes():
    X, y = load_xy("accounts")
    assert ("s",) in dtviz.CARTClassifier().fit(X[["log_density"]], y).tree_.root.children


@pytest.mark.parametrize(
    ("name", "threshold", "index"),
    [
        ("width", 6.25, (2, 5)),
        ("width", 6.55, (1, 4)),
        ("width", 6.75, (4, 9)),
        ("width", 6.95, (2, 5)),
        ("height", 6.3, (2, 5)),
        ("height", 8.05, (1, 2)),
        ("height", 9.55, (2, 5)),
    ],
)
def test_f1_f2_gini_index_at_each_threshold(name, threshold, index):
    X, y = load_xy("fruit")
    assert dtviz.gini_index(X[name], y, threshold=threshold) == approx_fraction(*index)


def test_f3_the_best_split_of_the_fruit():
    root = dtviz.CARTClassifier().fit(*load_xy("fruit")).tree_.root
    assert (root.feature, root.threshold) == ("width", 6.55)
    counts = [child.counts for child in root.children.values()]
    assert counts == [{"Orange": 0, "Lemon": 2}, {"Orange": 3, "Lemon": 1}]


def test_g1_the_range_of_entropy():
    assert dtviz.entropy(["a"] * 5) == 0
    assert dtviz.entropy(["a", "b"]) == 1
    assert dtviz.entropy(range(7)) == pytest.approx(np.log2(7))


def test_g2_day_column_has_best_gain_ratio():
    X, y = load_xy("play_tennis")
    assert dtviz.gain_ratio(X.index, y) == pytest.approx(0.247, abs=5e-4)
    assert dtviz.gain_ratio(X.Outlook, y) == pytest.approx(0.156, abs=5e-4)
