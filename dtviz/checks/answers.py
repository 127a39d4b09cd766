"""Compare a student's answer with the expected value, in any notation.

An expected value is a number, a string, None, a list, tuple, set or dict of those, or an instance
of one of the classes here.
"""

import hashlib
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from dtviz.i18n import gettext_noop

TIE_TOLERANCE = 1e-9
UNDEFINED_RESULT = math.nan  # The result of a mistake that raises an error or gives no number.
_COLLECTION_TYPES = (list, tuple, set, frozenset, range, np.ndarray, pd.Index, pd.Series)
_QUOTES = "\"'“”‘’"
_DECIMAL = re.compile(r"[+-]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})")


class AnswerForm(StrEnum):
    """The standard types of answer. Each value is a label, translated when displayed."""

    NUMBER = gettext_noop("one number")
    LETTER = gettext_noop("one of the letters a to d, in quotes")
    NAME = gettext_noop("a name in quotes")
    NONE = gettext_noop("`None`")
    BOOL = gettext_noop("`True` or `False`")
    DICT = gettext_noop("a dict")
    LIST = gettext_noop("a list")
    TUPLE = gettext_noop("a tuple")
    SET = gettext_noop("a set")


@dataclass(init=False)
class AnyOf:
    """Tied answers, all of which are correct."""

    options: tuple[Any, ...]

    def __init__(self, options: Iterable[Any]) -> None:
        self.options = tuple(options)


@dataclass(frozen=True)
class ValidatedAnswer:
    """An answer defined by its properties. `validator` returns a mistake's key, or "" if valid."""

    validator: Callable[[Any], str]
    form: str

    def find_mistake(self, actual: Any) -> str | None:
        """Return the validator's result, or None if `actual` has the wrong type or shape."""
        try:
            return self.validator(actual)
        except TypeError, ValueError, LookupError, AttributeError, ArithmeticError:
            return None


@dataclass(frozen=True)
class HashedAnswer:
    """The letter of a multiple-choice answer, stored as the digest that `seal` returns."""

    question: str
    digest: str


def seal(name: str, letter: str) -> str:
    """Hash a multiple-choice letter, so that the question bank does not show it.

    Parameters
    ----------
    name : str
        The question's name.
    letter : str
        "a" to "d". Case and surrounding punctuation are ignored.

    Returns
    -------
    str
        The digest to pass to `dtviz.checks.questions.choice`.

    Examples
    --------
    >>> seal("example", "a") == seal("example", " (A) ") != seal("example", "b")
    True
    """
    return hashlib.sha256(f"{name}:{_normalize_letter(letter)}".encode()).hexdigest()[:8]


def best(scores: Mapping[Any, float], select: Any = max) -> AnyOf:
    """Accept every key whose score ties for the best.

    Parameters
    ----------
    scores : mapping
        The score of each candidate answer.
    select : {max, min}, default=max
        Whether the largest or the smallest score is the best.

    Returns
    -------
    AnyOf
        An expected value that any of the tied keys matches.

    Examples
    --------
    >>> best({"color": 0.1, "root": 0.4, "navel": 0.4})
    AnyOf(options=('root', 'navel'))
    """
    top = select(scores.values())
    return AnyOf(key for key, score in scores.items() if abs(score - top) <= TIE_TOLERANCE)


def get_options(expected: Any) -> tuple[Any, ...]:
    """Return the tied answers, or a tuple of the only answer."""
    return expected.options if isinstance(expected, AnyOf) else (expected,)


def parse_number(actual: Any) -> float | None:
    """Return the value of 0.375, Fraction(3, 8), "3/8" or "37.5%", and None for a non-number.

    >>> parse_number(" 3 / 8"), parse_number("37.5%"), parse_number("−1"), parse_number(True)
    (0.375, 0.375, -1.0, None)
    """
    if isinstance(actual, np.ndarray | pd.Series) and actual.size == 1:
        actual = actual.item()
    if isinstance(actual, str):
        text = re.sub("%$", "/100", _normalize_value(actual).replace("−", "-").replace("⁄", "/"))
        numerator, slash, denominator = map(str.strip, text.partition("/"))
        denominator = denominator if slash else "1"
        if _DECIMAL.fullmatch(numerator) and _DECIMAL.fullmatch(denominator) and float(denominator):
            return float(Fraction(numerator) / Fraction(denominator))
    elif isinstance(actual, numbers.Real | Decimal) and not isinstance(actual, bool):
        return float(actual) if not isinstance(actual, int) or abs(actual) < 1e300 else math.inf
    return None


def is_match(actual: Any, expected: Any, tolerance: float) -> bool:
    """Return whether `actual` equals `expected`. An expected NaN matches any non-finite number."""
    if isinstance(expected, AnyOf):
        return any(is_match(actual, option, tolerance) for option in expected.options)
    if isinstance(expected, ValidatedAnswer):
        return expected.find_mistake(actual) == ""
    if not has_form(actual, expected):
        return False
    match expected:
        case HashedAnswer():
            return seal(expected.question, actual) == expected.digest
        case None | bool():
            return bool(actual == expected)
        case str():
            return _normalize_value(actual) == _normalize_value(expected)
        case dict():
            entries = {_normalize_value(key): value for key, value in actual.items()}
            keys = [_normalize_value(key) for key in expected]
            return entries.keys() == set(keys) and is_match(
                [entries[key] for key in keys], list(expected.values()), tolerance
            )
        case set() | frozenset():
            members = [actual] if isinstance(actual, str) else actual
            return set(map(_normalize_value, members)) == set(map(_normalize_value, expected))
        case list() | tuple():
            return len(actual) == len(expected) and all(
                is_match(*pair, tolerance) for pair in zip(actual, expected, strict=True)
            )
    number = parse_number(actual)
    assert number is not None
    if math.isnan(expected):
        return not math.isfinite(number)
    return abs(number - expected) <= tolerance


def has_form(actual: Any, expected: Any) -> bool:
    """Return whether `actual` has an acceptable type for `expected`, whatever its value."""
    match expected:
        case AnyOf():
            return any(has_form(actual, option) for option in expected.options)
        case ValidatedAnswer():
            return expected.find_mistake(actual) is not None
        case HashedAnswer():
            return isinstance(actual, str) and _normalize_letter(actual) in set("abcd")
        case None:
            return actual is None
        case bool():
            return isinstance(actual, numbers.Real | np.bool_) and actual in (0, 1)
        case str():
            return isinstance(actual, str)
        case dict():
            return isinstance(actual, Mapping | pd.Series)
        case set() | frozenset():
            return isinstance(actual, str) or _is_collection(actual)
        case list() | tuple():
            return _is_collection(actual) and not isinstance(actual, set | frozenset)
    return parse_number(actual) is not None


_FORM_BY_TYPE: dict[type, AnswerForm] = {
    HashedAnswer: AnswerForm.LETTER,
    type(None): AnswerForm.NONE,
    bool: AnswerForm.BOOL,
    str: AnswerForm.NAME,
    dict: AnswerForm.DICT,
    list: AnswerForm.LIST,
    tuple: AnswerForm.TUPLE,
    set: AnswerForm.SET,
    frozenset: AnswerForm.SET,
}


def get_form(expected: Any) -> str:
    """Return the untranslated label of the type that `expected` calls for."""
    expected = get_options(expected)[0]
    if isinstance(expected, ValidatedAnswer):
        return expected.form
    forms = (form for cls, form in _FORM_BY_TYPE.items() if isinstance(expected, cls))
    return next(forms, AnswerForm.NUMBER)


def find_unknown_names(actual: Any, names: tuple[str, ...]) -> list[Any]:
    """Return the members or keys of `actual` that are not in `names`.

    >>> find_unknown_names(["Air", "vann"], ("air", "van"))
    ['vann']
    """
    if isinstance(actual, pd.Series) and pd.api.types.is_numeric_dtype(actual):
        actual = actual.index
    members = [actual] if isinstance(actual, str) else actual
    return [member for member in members if _normalize_value(member) not in names]


def _is_collection(actual: Any) -> bool:
    return isinstance(actual, _COLLECTION_TYPES) and getattr(actual, "ndim", 1) > 0


def _normalize_value(value: Any) -> Any:
    """Return a hashable key that ignores case, quotes, a final period and full-width forms."""
    if isinstance(value, str):
        return unicodedata.normalize("NFKC", value).strip().rstrip(".。").strip(_QUOTES).casefold()
    return value if isinstance(value, numbers.Number) else repr(value)


def _normalize_letter(text: str) -> str:
    return str(_normalize_value(text).strip("(). "))
