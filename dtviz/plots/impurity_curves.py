"""Plots of impurity (不纯度) against the proportion of one of two classes."""

from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import CRITERIA, ENTROPY, WEIGHT_TOLERANCE, Criterion
from dtviz.i18n import gettext
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.plots.canvas import LegendEntry, add_grid, add_legend, open_axes
from dtviz.rendering import colors
from dtviz.rendering.choices import check_choice
from dtviz.rendering.formatting import format_significant, join_items

_PROPORTIONS = np.linspace(0, 1, 401)
_CURVE_COLORS = [colors.PALETTE[index] for index in (1, 5, 2, 3, 0, 7, 4)]
# One criterion for each built-in impurity function.
_BUILT_IN = {c.name: c for c in CRITERIA.values() if not (c.is_regression or c.uses_gain_ratio)}


class _Measure(NamedTuple):
    criterion: Criterion
    label: str
    divisor: int = 1

    def compute_impurity(self, p: Any) -> FloatArray:
        return self.criterion.compute_impurity(np.array([p, 1 - p])) / self.divisor


def impurity(
    measures: Any = ("entropy", "gini", "error"),
    *,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Plot impurity measures against the proportion p of the first of two classes.

    Parameters
    ----------
    measures : str, function, or a list of these
        "entropy", "gini", "error", "half_entropy" (scaled to the height of the Gini impurity), or
        a function of class proportions, as `criterion=` takes.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> impurity(["gini", lambda p: np.sqrt(p.prod(axis=-1))])
    <Plot: impurity against p, the share of the first class>
    """
    arguments = list(measures) if pd.api.types.is_list_like(measures) else [measures]
    resolved = [_resolve_measure(argument) for argument in arguments or [""]]
    with open_axes(ax, title) as ax:
        add_legend(ax, _draw_curves(ax, resolved))
        ax.set_ylim(bottom=0)
        ax.set_ylabel(gettext("impurity"))
    return ax


def chord(
    branches: Any, measure: Any = "error", *, ax: Axes | None = None, title: str | None = None
) -> Axes:
    """Plot one split on an impurity curve.

    The branches' weighted impurity lies on the chord between them, straight below the parent. So
    the gain is the gap between curve and chord, and it is 0 where the curve is straight.

    Parameters
    ----------
    branches : table, shape (n_branches, 2)
        Each branch's two class counts.
    measure : str or function, default "error"
        As in `impurity`.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> chord([[9, 0], [7, 6]], "entropy")
    <Plot: entropy against p, the share of the first class>
    """
    measure, counts = _resolve_measure(measure), _validate_counts(branches)
    sizes = counts.sum(axis=1)
    p, parent_p = counts[:, 0] / sizes, counts[:, 0].sum() / sizes.sum()
    impurities, before = measure.compute_impurity(p), float(measure.compute_impurity(parent_p))
    after = sizes @ impurities / sizes.sum()
    with open_axes(ax, title) as ax:
        _draw_curves(ax, [measure])
        order = np.append(p.argsort(), p.argmin()) if len(p) > 2 else p.argsort()
        ax.plot(p[order], impurities[order], "--", color=colors.TEXT, linewidth=1.2)
        ax.plot([parent_p, parent_p], [before, after], color=colors.ALERT, linewidth=2.5)
        style: Any = {"clip_on": False, "zorder": 3}
        (ends,) = ax.plot(p, impurities, "s", ms=5, c=colors.TEXT, **style)
        (top,) = ax.plot(parent_p, before, "o", ms=9, mfc="none", mew=1.6, c=colors.ACCENT, **style)
        (mean,) = ax.plot(parent_p, after, "o", ms=5, c=colors.ALERT, **style)
        entries: list[LegendEntry] = [
            (marker, label.format(value=join_items(format_significant(x, 3) for x in values)))
            for marker, label, values in (
                (top, gettext("parent {value}"), [before]),
                (ends, gettext("branches {value}"), impurities.tolist()),
                (mean, gettext("weighted mean {value}"), [after]),
            )
        ]
        add_legend(ax, entries)
        ax.set_ylim(0, 1.2 * measure.compute_impurity(_PROPORTIONS).max() or 1)
        ax.set_ylabel(measure.label)
        text = gettext("no gain")
        if abs(before - after) > WEIGHT_TOLERANCE:  # negative if the function is not concave
            text = gettext("gain {value}").format(value=format_significant(before - after, 3))
        style = {"ha": "center", "va": "top", "color": colors.ALERT, "fontweight": "bold"}
        ax.text(0.5, 0.98, text, transform=ax.transAxes, **style)
    return ax


def _resolve_measure(measure: Any) -> _Measure:
    if not (callable(measure) or (isinstance(measure, Criterion) and not measure.is_regression)):
        check_choice("measure", measure, [*_BUILT_IN, "half_entropy"])
    if measure == "half_entropy":
        return _Measure(ENTROPY, f"{gettext(ENTROPY.impurity_label)} / 2", divisor=2)
    criterion = resolve_criterion(measure)
    label = criterion.name if criterion.is_custom else gettext(criterion.impurity_label)
    return _Measure(criterion, label)


def _draw_curves(ax: Axes, measures: list[_Measure]) -> list[LegendEntry]:
    """Draw each curve. A built-in measure has the same color in every plot."""
    criteria = dict.fromkeys([*_BUILT_IN.values(), *(measure.criterion for measure in measures)])
    color_by_criterion = dict(zip(criteria, cycle(_CURVE_COLORS)))
    entries: list[LegendEntry] = []
    for measure in measures:
        style: Any = {"color": color_by_criterion[measure.criterion], "lw": 2.2}
        style |= {"linestyle": "-" if measure.divisor == 1 else "--", "label": measure.label}
        (line,) = ax.plot(_PROPORTIONS, measure.compute_impurity(_PROPORTIONS), **style)
        entries.append((line, measure.label))
    ax.set(xlim=(0, 1), xlabel=gettext("p, the share of the first class"))
    add_grid(ax)
    return entries


def _validate_counts(branches: Any) -> FloatArray:
    """Return the class counts of the non-empty branches, shape (n_branches, 2)."""
    frame = pd.DataFrame(branches if pd.api.types.is_list_like(branches) else [])
    counts = frame.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if counts.shape[1] != 2 or not ((counts >= 0) & np.isfinite(counts)).all() or not counts.any():
        raise ValueError(
            gettext("branches must hold two class counts for each branch, as in [[3, 2], [4, 1]].")
        )
    return counts[counts.any(axis=1)]
