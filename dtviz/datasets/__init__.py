"""The course's twelve datasets. They are bundled, so nothing is downloaded."""

from typing import Literal

import pandas as pd

from dtviz.datasets.catalog import CATALOG, CatalogEntry
from dtviz.datasets.chinese import translate_to_chinese
from dtviz.i18n import gettext
from dtviz.rendering.choices import check_choice, suggest_choice

__all__ = ["NAMES", "describe", "load", "watermelon_holdout"]

NAMES = tuple(CATALOG)

type Language = Literal["en", "zh"]


def load(name: str, language: Language = "en") -> pd.DataFrame:
    """Load a bundled dataset.

    Parameters
    ----------
    name : str
        One of `NAMES`.
    language : {"en", "zh"}, default "en"
        "zh" gives the watermelon and account datasets in their sources' Chinese. The other
        datasets have English sources, and stay in English.

    Returns
    -------
    pandas.DataFrame
        A new copy, with the target in the last column and rows numbered from 1.

    Examples
    --------
    >>> melons = load("watermelon2")
    >>> melons.loc[1, ["color", "texture", "ripe"]].tolist()
    ['green', 'clear', 'good']
    >>> list(melons["ripe"].cat.categories)
    ['good', 'bad']
    """
    return _translate_table(_get_entry(name).load_table(), language)


def watermelon_holdout(language: Language = "en") -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load the training and validation sets of the textbook's pruning example (table 4.2).

    `umbilicus` and `color` tie at the root, and the book chooses `umbilicus`. The learner breaks
    a tie by column order, so `umbilicus` is the first column here.

    Parameters
    ----------
    language : {"en", "zh"}, default "en"
        The language of the column names and values.

    Returns
    -------
    train : pandas.DataFrame
        The ten training rows.
    valid : pandas.DataFrame
        The seven validation rows (验证集).

    Examples
    --------
    >>> train, valid = watermelon_holdout()
    >>> valid.index.tolist()
    [4, 5, 8, 9, 11, 12, 13]
    """
    melons = load("watermelon2")
    melons = _translate_table(melons[["umbilicus", *melons.columns.drop("umbilicus")]], language)
    is_validation = melons.index.isin([4, 5, 8, 9, 11, 12, 13])
    return melons[~is_validation], melons[is_validation]


def describe(name: str) -> str:
    """Describe a bundled dataset and credit its source.

    Parameters
    ----------
    name : str
        One of `NAMES`.

    Returns
    -------
    str
        Two lines: the contents and the source.

    Examples
    --------
    >>> print(describe("fruit"))
    The width and height of 6 oranges and lemons.
    Source: A worked example in the Chinese lecture notes that this course follows.
    """
    entry = _get_entry(name)
    return f"{gettext(entry.description)}\n{gettext(entry.credit)}"


def _get_entry(name: str) -> CatalogEntry:
    if name not in NAMES:
        message = gettext(
            "Unknown dataset {name!r}. {suggestion} To read a file, use dtviz.read_table(path)."
        )
        raise ValueError(message.format(name=name, suggestion=suggest_choice(name, NAMES)))
    return CATALOG[name]


def _translate_table(table: pd.DataFrame, language: Language) -> pd.DataFrame:
    check_choice("language", language, ("en", "zh"))
    return translate_to_chinese(table) if language == "zh" else table
