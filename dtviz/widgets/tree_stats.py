"""A tree's size and scores, formatted and captioned for `ViewState.stats`."""

from collections.abc import Mapping

from dtviz.i18n import gettext, ngettext
from dtviz.model import Tree
from dtviz.rendering.formatting import format_decimal, format_percent


def format_leaf_count(tree: Tree) -> dict[str, str]:
    """Return the leaf count under its caption."""
    return {ngettext("leaf", "leaves", tree.n_leaves): f"{tree.n_leaves:,}"}


def format_scores(tree: Tree, scores: Mapping[str, float]) -> dict[str, str]:
    """Return the "train" and "validation" entries of `scores` under their captions."""
    if tree.classes:
        captions = {
            "train": gettext("train accuracy"),
            "validation": gettext("validation accuracy"),
        }
        return {captions[subset]: format_percent(score) for subset, score in scores.items()}
    captions = {"train": gettext("train R²"), "validation": gettext("validation R²")}
    return {captions[subset]: format_decimal(score) for subset, score in scores.items()}
