"""The bar chart of feature importances (特征重要性)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dtviz.i18n import gettext, ngettext
from dtviz.model import Tree
from dtviz.plots.canvas import FONT_SIZE, add_note, estimate_width, fit_label, open_axes
from dtviz.plots.model_adapter import get_importances, list_members
from dtviz.rendering import colors
from dtviz.rendering.formatting import format_decimal

_MAX_BARS = 12


def importances(model: Any, *, ax: Axes | None = None, title: str | None = None) -> Axes:
    """Plot each column's share of the total impurity decrease, largest first.

    Parameters
    ----------
    model : tree, ensemble, list of trees, or Series
        A list is averaged by column name. A Series holds any importances, indexed by column.
    ax : Axes, optional
    title : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> importances(pd.Series({"texture": 0.6, "root": 0.4}))
    <Plot: importance>
    """
    if isinstance(model, pd.Series):
        values, label = model.astype(float), model.name or gettext("importance")
    else:
        values, label = _average_importances(model), gettext("share of the impurity decrease")
    if not np.isfinite(values).all():
        raise ValueError(gettext("Every importance must be finite. Drop the missing values."))
    values = values.iloc[np.argsort(-values.to_numpy().round(12), kind="stable")]
    top, omitted = values.iloc[:_MAX_BARS], values.iloc[_MAX_BARS:]
    with open_axes(ax, title) as ax:
        bars = ax.barh(range(len(top)), top, height=0.68, color=colors.PALETTE[1])
        ax.bar_label(bars, list(map(format_decimal, top)), padding=3, fontsize=FONT_SIZE - 1)
        name_width = max(estimate_width(ax) / 2, 125)
        ax.set_yticks(range(len(top)), [fit_label(name, name_width) for name in top.index])
        ax.tick_params(axis="y", length=0, labelcolor=colors.TEXT)
        longest = top.abs().max() or 1
        ax.set_xlim(top.min() - 0.25 * longest if top.min() < 0 else 0, 1.2 * longest)
        ax.set_ylim(max(len(top), 4) - 0.4, -0.6)
        ax.set_xlabel(fit_label(label, estimate_width(ax), 2))
        if len(omitted):
            message = ngettext(
                "Not drawn: {count:,} more column, with {total} in all.",
                "Not drawn: {count:,} more columns, with {total} in all.",
                len(omitted),
            )
            add_note(ax, message.format(count=len(omitted), total=format_decimal(omitted.sum())))
    return ax


def _average_importances(model: Any) -> pd.Series:
    series = []
    for member in list_members(model):
        values = get_importances(member)
        if values is None:
            message = gettext(
                "A {type} has no feature_importances_. Pass a tree, a forest, a list of trees, "
                "or a Series of importances."
            )
            raise ValueError(message.format(type=type(member).__name__))
        names = getattr(member, "feature_names_in_", [f"x{j}" for j in range(len(values))])
        series.append(pd.Series(values, member.schema.names if isinstance(member, Tree) else names))
    return pd.concat(series, axis=1, sort=False).fillna(0).mean(axis=1)
