"""The loader, description and credit of each dataset."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import resources

import pandas as pd
lazy from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine
lazy from sklearn.utils import Bunch

from dtviz.datasets.chinese import WATERMELON_CATEGORIES
from dtviz.i18n import gettext_noop


@dataclass(frozen=True)
class CatalogEntry:
    """One dataset. `description` and `credit` are translated when displayed."""

    load_table: Callable[[], pd.DataFrame]
    description: str
    credit: str


def _number_rows(table: pd.DataFrame, index_name: str | None = None) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name=index_name))


def _read_csv(
    name: str, categories: Mapping[str, Iterable[str]], index_name: str | None = None
) -> pd.DataFrame:
    """Read a file in `tables/`, declaring each column's categories in the listed order."""
    dtypes = {column: pd.CategoricalDtype(list(values)) for column, values in categories.items()}
    with (resources.files(__package__) / "tables" / f"{name}.csv").open("rb") as file:
        return _number_rows(pd.read_csv(file, dtype=dtypes), index_name)


def _load_watermelon3() -> pd.DataFrame:
    return _read_csv("watermelon", WATERMELON_CATEGORIES, "ID")


def _load_watermelon2() -> pd.DataFrame:
    return _load_watermelon3().drop(columns=["density", "sugar"])


def _load_watermelon2a() -> pd.DataFrame:
    missing_rows = {
        "color": [1, 5, 13],
        "root": [9, 17],
        "sound": [3, 12],
        "texture": [8, 10],
        "umbilicus": [6, 15],
        "surface": [2, 11],
    }
    melons = _load_watermelon2()
    for column, rows in missing_rows.items():
        melons.loc[rows, column] = None
    return melons


def _load_play_tennis() -> pd.DataFrame:
    categories = {
        "Outlook": ["Sunny", "Overcast", "Rain"],
        "Temperature": ["Hot", "Mild", "Cool"],
        "Humidity": ["High", "Normal"],
        "Wind": ["Weak", "Strong"],
        "PlayTennis": ["Yes", "No"],
    }
    return _read_csv("play_tennis", categories, "Day")


def _load_accounts() -> pd.DataFrame:
    sizes, booleans = ["s", "m", "l"], ["yes", "no"]
    return _read_csv(
        "accounts",
        {"log_density": sizes, "friend_density": sizes, "real_photo": booleans, "real": booleans},
    )


def _load_penguins() -> pd.DataFrame:
    categories = {
        "island": ["Biscoe", "Dream", "Torgersen"],
        "sex": ["female", "male"],
        "species": ["Adelie", "Chinstrap", "Gentoo"],
    }
    return _read_csv("penguins", categories)


def _convert_bunch(bunch: Bunch, target: str) -> pd.DataFrame:
    table = pd.DataFrame(bunch.data, columns=[str(column) for column in bunch.feature_names])
    table[target] = pd.Categorical.from_codes(bunch.target, bunch.target_names.tolist())
    return _number_rows(table)


def _load_diabetes() -> pd.DataFrame:
    X, y = load_diabetes(return_X_y=True, scaled=False)
    columns = ["age", "sex", "bmi", "blood_pressure"]
    columns += [
        "cholesterol",
        "ldl",
        "hdl",
        "cholesterol_ratio",
        "log_triglycerides",
        "blood_sugar",
    ]
    return _number_rows(pd.DataFrame(X, columns=columns).assign(progression=y))


_NOTES_CREDIT = gettext_noop(
    "Source: A worked example in the Chinese lecture notes that this course follows."
)
_WATERMELON_CREDIT = gettext_noop(
    "Source: Zhou Zhihua (周志华), Machine Learning (机器学习), Tsinghua University Press, 2016."
)

CATALOG = {
    "watermelon2": CatalogEntry(
        _load_watermelon2,
        gettext_noop("17 watermelons, good or bad, with six categorical features (table 4.1)."),
        _WATERMELON_CREDIT,
    ),
    "watermelon2a": CatalogEntry(
        _load_watermelon2a,
        gettext_noop("The 17 watermelons with 13 missing values (table 4.4)."),
        _WATERMELON_CREDIT,
    ),
    "watermelon3": CatalogEntry(
        _load_watermelon3,
        gettext_noop("The 17 watermelons with their density and sugar content added (table 4.3)."),
        _WATERMELON_CREDIT,
    ),
    "watermelon3a": CatalogEntry(
        lambda: _load_watermelon3()[["density", "sugar", "ripe"]],
        gettext_noop("The 17 watermelons with only their density and sugar content (table 4.5)."),
        _WATERMELON_CREDIT,
    ),
    "play_tennis": CatalogEntry(
        _load_play_tennis,
        gettext_noop("The weather on 14 days, and whether tennis was played."),
        gettext_noop(
            "Source: J. R. Quinlan, Induction of Decision Trees, 1986, "
            "in the wording of Tom Mitchell, Machine Learning, 1997, table 3.2."
        ),
    ),
    "accounts": CatalogEntry(
        _load_accounts,
        gettext_noop(
            "10 social-network accounts, real or not. Densities are small, medium or large."
        ),
        _NOTES_CREDIT,
    ),
    "fruit": CatalogEntry(
        lambda: _read_csv("fruit", {"fruit": ["Orange", "Lemon"]}),
        gettext_noop("The width and height of 6 oranges and lemons."),
        _NOTES_CREDIT,
    ),
    "penguins": CatalogEntry(
        _load_penguins,
        gettext_noop("344 penguins of three species, with categories, numbers and missing values."),
        gettext_noop(
            "Source: Kristen Gorman and Palmer Station LTER; published as palmerpenguins "
            "by Allison Horst, Alison Hill and Kristen Gorman, 2020, under CC0."
        ),
    ),
    "iris": CatalogEntry(
        lambda: _convert_bunch(load_iris(), "species"),
        gettext_noop("150 irises of three species, with four measurements of each flower."),
        gettext_noop(
            "Source: Measured by Edgar Anderson; published by R. A. Fisher, 1936. "
            "As bundled with scikit-learn."
        ),
    ),
    "wine": CatalogEntry(
        lambda: _convert_bunch(load_wine(), "cultivar"),
        gettext_noop("178 Italian wines of three cultivars, with 13 chemical measurements."),
        gettext_noop(
            "Source: M. Forina and colleagues; donated by Stefan Aeberhard. "
            "From the UCI Machine Learning Repository, as bundled with scikit-learn."
        ),
    ),
    "breast_cancer": CatalogEntry(
        lambda: _convert_bunch(load_breast_cancer(), "diagnosis"),
        gettext_noop(
            "569 breast masses, malignant or benign, with 30 measurements of their cell nuclei."
        ),
        gettext_noop(
            "Source: William Wolberg, Nick Street and Olvi Mangasarian, University of Wisconsin. "
            "From the UCI Machine Learning Repository, as bundled with scikit-learn."
        ),
    ),
    "diabetes": CatalogEntry(
        _load_diabetes,
        gettext_noop(
            "442 patients, in the original units, and their disease progression after a year."
        ),
        gettext_noop(
            "Source: Bradley Efron, Trevor Hastie, Iain Johnstone and Robert Tibshirani, "
            "Least Angle Regression, 2004. As bundled with scikit-learn."
        ),
    ),
}
