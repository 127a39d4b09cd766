"""The grow lab's table of candidate splits."""

from markupsafe import Markup

from dtviz.i18n import gettext, ngettext, pgettext
from dtviz.labs.formatting import format_score, render_stacked_bar
from dtviz.model import Node
from dtviz.rendering.colors import get_class_colors
from dtviz.rendering.formatting import format_list, format_significant
from dtviz.training import SplitCandidate, SplitRanking
from dtviz.widgets.markup import render_button, render_hint, render_table, render_tag

MAX_CANDIDATES, MAX_BRANCHES = 60, 12


def render_split_table(node: Node, ranking: SplitRanking, show_scores: bool) -> Markup:
    """Return a row for each feature: a button, its best split, the branches and the score."""
    criterion, candidates = node.tree.params.criterion, ranking.candidates[:MAX_CANDIDATES]
    header = ["", gettext("test"), gettext("branches") if node.tree.classes else gettext("means")]
    hints = []
    if show_scores:
        header.append(gettext(criterion.score_label))
        if not all(candidate.is_eligible for candidate in candidates):
            hints.append(gettext("* Its gain is below the mean, so C4.5 excludes it."))
        if not criterion.ranks_by_gain and any(candidate.rho < 1 for candidate in candidates):
            hints.append(
                gettext("With missing values, splits are ranked by ρ × the impurity decrease.")
            )
    else:  # the order would reveal the best split
        candidates.sort(key=lambda candidate: candidate.split.feature_indices)
        hints.append(gettext("Which test leaves the purest branches? Choose one to find out."))
    if len(ranking.candidates) > MAX_CANDIDATES:
        message = gettext("These are the best {count} of {total:,} features.")
        hints.append(message.format(count=MAX_CANDIDATES, total=len(ranking.candidates)))
    if ranking.unsplittable:
        message = gettext("No split is possible here on {features}.")
        hints.append(message.format(features=format_list(ranking.unsplittable)))
    rows = (_render_cells(node, candidate)[: len(header)] for candidate in candidates)
    return Markup().join([render_table(header, rows), *map(render_hint, hints)])


def _render_cells(node: Node, candidate: SplitCandidate) -> list[object]:
    split, criterion = candidate.split, node.tree.params.criterion
    score = format_score(candidate.get_score(criterion), criterion)
    if candidate.is_best:
        score = render_tag("b", gettext("{score} best").format(score=score))
    return [
        render_button(
            pgettext("button", "Split"), "split", f"{node.id} {split.feature_indices[0]}"
        ),
        render_tag("div", str(split), style="white-space:normal;overflow-wrap:anywhere"),
        _render_branches(node, candidate),
        score if candidate.is_eligible else f"{score} *",
    ]


def _render_branches(node: Node, candidate: SplitCandidate) -> str:
    """Return a bar of class counts for each non-empty branch, as wide as its share of the rows."""
    values, branches = candidate.branches.value, candidate.branches.weight.nonzero()[0].tolist()
    if (count := len(branches)) > MAX_BRANCHES:
        return ngettext("{count:,} branch", "{count:,} branches", count).format(count=count)
    if not node.tree.classes:
        return " | ".join(format_significant(values[branch, 0]) for branch in branches)
    colors = get_class_colors(node.tree.classes)
    bars = (
        render_tag(
            "div",
            render_stacked_bar(values[branch].tolist(), colors, height=14),
            title=candidate.split.format_condition(branch),
            style=f"flex:{candidate.shares[branch]:.3f}",
        )
        for branch in branches
    )
    return render_tag("div", *bars, style="display:flex;gap:7px;width:124px")
