"""The `criterion=` argument: the name of a built-in criterion, or a user's impurity function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import CRITERIA, Criterion, list_criteria
from dtviz.i18n import gettext, gettext_noop
from dtviz.rendering.choices import check_choice

# A function that adds a small constant inside a logarithm is this close to 0 at a pure node.
_ZERO_TOLERANCE = 1e-6


def resolve_criterion(criterion: Any, is_regression: bool | None = None) -> Criterion:
    """Return the `Criterion` for a name or a function. `is_regression=None` allows any task."""
    if isinstance(criterion, Criterion):
        return criterion
    if callable(criterion) and not is_regression:
        name = getattr(criterion, "__name__", "")
        name = name if name.isidentifier() and name not in CRITERIA else "custom"
        return create_custom_criterion(name, _CheckedImpurity(criterion))
    name = "entropy" if isinstance(criterion, str) and criterion == "log_loss" else criterion
    check_choice(
        "criterion", name, CRITERIA if is_regression is None else list_criteria(is_regression)
    )
    return CRITERIA[name]


def create_custom_criterion(
    name: str, impurity: Callable[[FloatArray], FloatArray] | None
) -> Criterion:
    """Return a criterion that is labeled `name`, and written I(D) in formulas."""
    return Criterion(
        name=name,
        impurity=impurity,
        is_custom=True,
        rounding_error=1e-13,
        label=name,
        impurity_label=gettext_noop("impurity"),
        score_label=gettext_noop("gain"),
        ranks_by_gain=True,
        chinese_term="不纯度",
        abbreviation=gettext_noop("impurity"),
        symbol="I",
        weighted_symbol="I_after",
        gain_symbol="Gain",
        formula=f"{name}(p)",
    )


def raise_unavailable(p: FloatArray) -> FloatArray:
    """Stand in for a user's function in a tree that was loaded from JSON."""
    raise ValueError(
        gettext(
            "This tree was fitted with a custom criterion, and JSON does not store functions. "
            "Fit the model again to score its splits."
        )
    )


@dataclass(frozen=True)
class _CheckedImpurity:
    """Calls a user's function on non-empty groups only, and validates its result."""

    function: Callable[[FloatArray], FloatArray]

    def __call__(self, p: FloatArray) -> FloatArray:
        is_filled = p.any(axis=-1)
        proportions = p[is_filled]  # (n_groups, n_classes), and a copy
        is_pure = np.count_nonzero(proportions, axis=-1) == 1
        impurity = np.zeros(p.shape[:-1])
        if len(proportions):
            result = self._call_function(proportions)
            _check_impurities(proportions, result, is_pure)
            impurity[is_filled] = np.where(is_pure, 0, result)
        return impurity

    def _call_function(self, proportions: FloatArray) -> FloatArray:
        try:
            # np.where(p > 0, p * np.log2(p), 0) is correct, but warns.
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.asarray(self.function(proportions.copy()), float)
        except (TypeError, ValueError, IndexError) as error:
            message = gettext(
                "criterion failed on proportions of shape {shape}: {error}\n"
                "It gets an array with a row for each group and a column for each class, and must "
                "return a number for each row, as in lambda p: 1 - (p**2).sum(axis=-1)."
            )
            raise ValueError(message.format(shape=proportions.shape, error=error)) from error


def _check_impurities(proportions: FloatArray, result: FloatArray, is_pure: FloatArray) -> None:
    if result.shape != proportions.shape[:-1]:
        message = gettext(
            "criterion returned shape {actual} for proportions of shape {shape}, but must return "
            "shape {expected}. Reduce over the classes only, as in p.sum(axis=-1)."
        )
        raise ValueError(
            message.format(
                actual=result.shape, shape=proportions.shape, expected=proportions.shape[:-1]
            )
        )
    is_valid = np.isfinite(result) & (result >= -_ZERO_TOLERANCE)
    is_valid &= ~is_pure | (result <= _ZERO_TOLERANCE)
    if not is_valid.all():
        message = gettext(
            "criterion returned {value:g} for the proportions {proportions}. An impurity must be "
            "finite, at least 0, and 0 if one class has every row. In a logarithm, treat "
            "0 log 0 as 0, as in np.where(p > 0, p * np.log2(p), 0)."
        )
        index = is_valid.argmin()
        raise ValueError(
            message.format(value=result[index], proportions=proportions[index].round(3).tolist())
        )
