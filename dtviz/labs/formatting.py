"""Text and HTML that several labs show. Styles are inline, so the static fallback has them too."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from markupsafe import Markup

from dtviz.criteria import Criterion
from dtviz.i18n import gettext, pgettext
from dtviz.model import Node
from dtviz.rendering.formatting import format_decimal, format_significant
from dtviz.widgets.markup import render_tag


def format_score(score: float, criterion: Criterion) -> str:
    """Format an impurity or a split's score. In regression it can have any magnitude."""
    return format_significant(score) if criterion.is_regression else format_decimal(score)


def format_best_score_label(criterion: Criterion) -> str:
    """Return a label such as "highest gain"."""
    message = gettext("highest {score}") if criterion.ranks_by_gain else gettext("lowest {score}")
    return message.format(score=gettext(criterion.score_label))


def format_node_name(node: Node) -> str:
    """Return the quoted condition that leads to `node`, or the root's name."""
    return f"“{node.condition}”" if node.id else pgettext("node name", "the root")


def render_stacked_bar(weights: Sequence[float], colors: Sequence[str], height: int = 10) -> Markup:
    """Return a horizontal bar with a segment of each color, in proportion to `weights`."""
    total, size = sum(weights), f"height:{height}px"
    segments = (
        render_tag("div", style=f"float:left;{size};width:{width}%;background-color:{color}")
        for weight, color in zip(weights, colors, strict=True)
        if weight and (width := int(10_000 * weight / total) / 100)  # rounding up would wrap
    )
    style = f"{size};margin:3px 0;border-radius:3px;overflow:hidden"
    return render_tag("div", *segments, style=style)


@lru_cache(maxsize=256, typed=True)
def render_legend_item(color: str, label: Hashable) -> Markup:
    """Return `label` after a dot of its color, and a space at which the line may wrap."""
    dot = render_tag("span", "●", style=f"color:{color};font-size:18px;line-height:12px")
    return render_tag("span", dot, " ", label, style="white-space:nowrap;margin-right:4px") + " "
