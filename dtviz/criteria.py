"""Impurity (不纯度) and split criteria (划分准则): each one's formula, label and notation.

An impurity is a function of the class proportions p, whose last axis runs over the classes.

>>> p = np.array([9, 5]) / 14
>>> [round(float(f(p)), 3) for f in (compute_entropy, compute_gini, compute_error_rate)]
[0.94, 0.459, 0.357]
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dtviz._utils.arrays import BoolArray, FloatArray, IntArray
from dtviz.i18n import gettext_noop

#: Two gains tie if they differ by less than this fraction of the node's impurity.
TIE_TOLERANCE = 1e-10
#: Sums of fractional weights are trusted to this relative precision.
WEIGHT_TOLERANCE = 1e-9

_TINY = np.finfo(float).tiny


def compute_entropy(p: FloatArray) -> FloatArray:
    """Ent(D) = −Σₖ pₖ log₂ pₖ (信息熵)."""
    return -compute_x_log_x(p).sum(axis=-1)


def compute_gini(p: FloatArray) -> FloatArray:
    """Gini(D) = 1 − Σₖ pₖ² (基尼值)."""
    return 1 - (p**2).sum(axis=-1)


def compute_error_rate(p: FloatArray) -> FloatArray:
    """Error(D) = 1 − maxₖ pₖ (错误率)."""
    return 1 - p.max(axis=-1)


def compute_x_log_x(x: FloatArray) -> FloatArray:
    """x log₂ x, with 0 log₂ 0 = 0."""
    terms = np.log2(x + _TINY)
    terms *= x
    return terms


def avoid_zero(weight: FloatArray) -> FloatArray:
    """Make a weight safe to divide by, so that an empty group scores 0."""
    return np.maximum(weight, _TINY)


def is_majority(counts: FloatArray) -> BoolArray:
    """Return which classes, along the first axis, tie for the largest count."""
    return counts >= counts.max(axis=0) * (1 - WEIGHT_TOLERANCE)


def find_majority(counts: FloatArray) -> IntArray:
    """Return the index of the largest count along the first axis. A tie goes to the first."""
    return is_majority(counts).argmax(axis=0)


@dataclass(frozen=True, kw_only=True, repr=False)
class Criterion:
    """A way to score splits. Labels are translated where they are displayed."""

    name: str  # the value of `criterion=`
    impurity: Callable[[FloatArray], FloatArray] | None  # None in regression: the variance
    uses_gain_ratio: bool = False  # rank by gain / intrinsic value, as C4.5 does
    requires_gain: bool = False  # make no split that gains nothing
    is_custom: bool = False  # a user's function, which may be neither symmetric nor concave
    rounding_error: float = 2e-15  # the most that rounding can change a gain

    label: str  # of the criterion, as in a menu
    impurity_label: str
    score_label: str  # of the score that the notes rank splits by
    ranks_by_gain: bool = False  # otherwise that score is the branches' weighted impurity
    chinese_term: str  # of the impurity

    abbreviation: str  # of the impurity, in a picture
    symbol: str  # of the impurity, in a formula; in these symbols "_" starts a subscript
    weighted_symbol: str  # of the branches' weighted impurity
    gain_symbol: str
    formula: str

    def __repr__(self) -> str:
        return f"<Criterion {self.name}>"

    @property
    def is_regression(self) -> bool:
        return self.impurity is None

    def compute_impurity(self, counts: FloatArray) -> FloatArray:
        """Return the impurity of class counts along the first axis. An empty group has 0.

        >>> float(GINI.compute_impurity(np.array([7, 3])).round(6))
        0.42
        """
        assert self.impurity is not None
        total = counts.sum(axis=0)
        p = (counts / avoid_zero(total)).T
        return np.maximum(self.impurity(p).T, 0) * (total > 0) + 0.0  # + 0.0 removes -0.0

    def get_tolerance(self, impurity: FloatArray) -> FloatArray:
        """Return how much two gains can differ, at a node with this impurity, and still tie."""
        return TIE_TOLERANCE * impurity + self.rounding_error


ENTROPY = Criterion(
    name="entropy",
    impurity=compute_entropy,
    rounding_error=1e-13,
    label=gettext_noop("information gain"),
    impurity_label=gettext_noop("entropy"),
    score_label=gettext_noop("gain"),
    ranks_by_gain=True,
    chinese_term="信息熵",
    abbreviation="Ent",
    symbol="Ent",
    weighted_symbol="Ent_after",
    gain_symbol="Gain",
    formula="−Σₖ pₖ log₂ pₖ",
)
GAIN_RATIO = replace(
    ENTROPY,
    name="gain_ratio",
    uses_gain_ratio=True,
    label=gettext_noop("gain ratio"),
    score_label=gettext_noop("gain ratio"),
)
GINI = Criterion(
    name="gini",
    impurity=compute_gini,
    label=gettext_noop("Gini"),
    impurity_label=gettext_noop("Gini impurity"),
    score_label=gettext_noop("Gini index"),
    chinese_term="基尼值",
    abbreviation="Gini",
    symbol="Gini",
    weighted_symbol="Gini_index",
    gain_symbol="Gain_Gini",
    formula="1 − Σₖ pₖ²",
)
ERROR_RATE = Criterion(
    name="error",
    impurity=compute_error_rate,
    requires_gain=True,
    label=gettext_noop("error rate"),
    impurity_label=gettext_noop("error rate"),
    score_label=gettext_noop("error rate"),
    chinese_term="错误率",
    abbreviation=gettext_noop("error"),
    symbol="Error",
    weighted_symbol="Error_after",
    gain_symbol="Gain_error",
    formula="1 − maxₖ pₖ",
)
SQUARED_ERROR = Criterion(
    name="squared_error",
    impurity=None,
    rounding_error=0,
    label=gettext_noop("squared loss"),
    impurity_label=gettext_noop("squared loss"),
    score_label=gettext_noop("squared loss"),
    chinese_term="平方损失",
    abbreviation="MSE",
    symbol="Loss",
    weighted_symbol="Loss_after",
    gain_symbol="Gain_loss",
    formula="1/|D| Σᵢ (yᵢ − y\u0304)²",
)

CRITERIA = {c.name: c for c in (ENTROPY, GAIN_RATIO, GINI, ERROR_RATE, SQUARED_ERROR)}


def list_criteria(is_regression: bool) -> list[str]:
    """Return the names of the criteria for a task. The widgets start with the first."""
    return [name for name, c in CRITERIA.items() if c.is_regression == is_regression]
