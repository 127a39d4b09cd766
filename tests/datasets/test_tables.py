"""The datasets against the figures in their sources, recomputed without dtviz's learner."""

import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn import datasets as sklearn_datasets

from dtviz import datasets

SHAPES = {
    "watermelon2": (17, 7),
    "watermelon2a": (17, 7),
    "watermelon3": (17, 9),
    "watermelon3a": (17, 3),
    "play_tennis": (14, 5),
    "accounts": (10, 4),
    "fruit": (6, 3),
    "penguins": (344, 8),
    "iris": (150, 5),
    "wine": (178, 14),
    "breast_cancer": (569, 31),
    "diabetes": (442, 11),
}


def compute_gain(x, y):
    counts = pd.crosstab(x, y)
    conditional_entropy = entropy(counts, base=2, axis=1) @ counts.sum(axis=1) / x.count()
    return x.notna().mean() * (entropy(counts.sum(), base=2) - conditional_entropy)


@pytest.mark.parametrize("name", datasets.NAMES)
def test_dataset_has_expected_shape_index_dtypes_and_credit(name):
    table = datasets.load(name)
    assert table.shape == SHAPES[name]
    assert table.index.tolist() == list(range(1, len(table) + 1))
    assert table.select_dtypes(exclude=["number", "category"]).empty
    assert table.iloc[:, -1].dtype == (float if name == "diabetes" else "category")
    assert table.isna().sum().sum() == {"watermelon2a": 13, "penguins": 19}.get(name, 0)
    assert "\nSource: " in datasets.describe(name)


@pytest.mark.parametrize(
    ("name", "gains"),
    [
        ("watermelon2", [0.108125, 0.142675, 0.140781, 0.380592, 0.289159, 0.006046]),
        ("watermelon2a", [0.251966, 0.171178, 0.144803, 0.423560, 0.288825, 0.005713]),
        ("play_tennis", [0.246750, 0.029223, 0.151836, 0.048127]),
        ("accounts", [0.281291, 0.556780, 0.034852]),
    ],
)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_feature_gains_match_source(name, gains, language):
    *columns, target = (column for _, column in datasets.load(name, language).items())
    assert [compute_gain(column, target) for column in columns] == pytest.approx(gains, abs=1e-6)


@pytest.mark.parametrize("name", ["watermelon3", "watermelon3a"])
def test_numeric_watermelon_gains_match_source(name):
    melons = datasets.load(name)
    assert compute_gain(melons["density"] <= 0.3815, melons["ripe"]) == pytest.approx(
        0.262439, abs=1e-6
    )
    assert compute_gain(melons["sugar"] <= 0.126, melons["ripe"]) == pytest.approx(
        0.349294, abs=1e-6
    )


def test_fruit_width_split_matches_source():
    fruit = datasets.load("fruit")
    assert pd.crosstab(fruit["width"] > 6.55, fruit["fruit"]).to_numpy().tolist() == [
        [0, 2],
        [3, 1],
    ]


def test_penguin_class_counts_match_source():
    counts = datasets.load("penguins")["species"].value_counts(sort=False)
    assert counts.to_dict() == {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_class_labels_match_scikit_learn(name):
    bunch = getattr(sklearn_datasets, f"load_{name}")()
    assert datasets.load(name).iloc[:, -1].tolist() == bunch.target_names[bunch.target].tolist()


def test_diabetes_is_unscaled():
    first = datasets.load("diabetes").loc[1]
    assert first[["age", "bmi", "blood_sugar", "progression"]].tolist() == [59, 32.1, 87, 151]


def test_chinese_names_and_category_order_match_source():
    melons = datasets.load("watermelon2", language="zh")
    assert melons.index.name == "编号"
    assert " ".join(melons.columns) == "色泽 根蒂 敲声 纹理 脐部 触感 好瓜"
    assert " ".join(melons.loc[10]) == "青绿 硬挺 清脆 清晰 平坦 软粘 否"
    assert list(melons["好瓜"].cat.categories) == ["是", "否"]
    assert list(datasets.load("play_tennis")["PlayTennis"].cat.categories) == ["Yes", "No"]
    pd.testing.assert_frame_equal(datasets.load("penguins", "zh"), datasets.load("penguins"))


def test_watermelon_holdout_matches_textbook():
    train, valid = datasets.watermelon_holdout()
    assert train.index.tolist() == [1, 2, 3, 6, 7, 10, 14, 15, 16, 17]
    assert " ".join(train.columns) == "umbilicus color root sound texture surface ripe"
    assert valid["ripe"].value_counts(sort=False).tolist() == [3, 4]
    assert datasets.watermelon_holdout("zh")[1].columns[0] == "脐部"


def test_load_returns_independent_copy():
    fruit = datasets.load("fruit")
    fruit.loc[1, "width"] = 0
    assert datasets.load("fruit").loc[1, "width"] == 7


def test_unknown_name_or_language_lists_choices():
    with pytest.raises(ValueError, match=r"'watermelon'.*'watermelon2', 'watermelon2a'"):
        datasets.load("watermelon")
    with pytest.raises(ValueError, match="'en', 'zh'"):
        datasets.load("fruit", language="fr")
