"""What a widget displays at one moment, as plain values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dtviz.diagram import Picture, draw
from dtviz.model import Node, Tree
from dtviz.rendering.formatting import join_items


class TreePane:
    """A tree diagram to pan, zoom, fold and click. `options` are those of `dtviz.draw`.

    The node `focus_id` is kept visible while none is selected. `live_options` are further options,
    which the static view omits.
    """

    def __init__(
        self,
        tree: Tree,
        title: str = "",
        focus_id: int | None = None,
        live_options: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self.tree = tree
        self.title = title
        self.focus_id = None if focus_id is None else int(focus_id)
        self.live_options = live_options or {}
        self.options: dict[str, Any] = {"style": "small"} | options

    @property
    def layout_tree(self) -> Tree:
        """The tree that determines the node positions."""
        return self.options.get("ghosts") or self.tree

    def has_same_layout(self, other: TreePane) -> bool:
        """Return whether both panes lay out the same nodes, so that folds carry over."""
        tree, other_tree = self.layout_tree, other.layout_tree
        return tree.stats is other_tree.stats and tree.n_nodes == other_tree.n_nodes

    def draw_picture(self, folded_ids: frozenset[int] | None, is_live: bool) -> Picture:
        """Draw the tree. The live view has its own legend, if the tree has its training rows."""
        has_legend = not is_live or self.tree.training_data is None
        options: dict[str, Any] = {"legend": has_legend} | self.options
        if is_live:
            options |= self.live_options
        if folded_ids is not None:
            options["folded"] = folded_ids
        return draw(self.tree, **options)

    def draw_for_export(self) -> Picture:
        """Draw the whole tree, without folds, pruned branches, marks or the selection."""
        return draw(self.tree, row=self.options.get("row"), style=self.options["style"], folded=())


@dataclass(frozen=True)
class ViewState:
    """One complete view. `main`, `charts` and `panels` hold HTML or SVG; the rest is plain text."""

    main: Sequence[TreePane | str] = ()  # side by side
    stats: Mapping[str, str] = field(default_factory=dict)  # formatted values, by caption
    notes: Sequence[str] = ()
    charts: Sequence[str] = ()  # a row below the controls
    #: The side panel's tabs, by untranslated name. A function is called only while its tab is open.
    panels: Mapping[str, str | Callable[[], str]] = field(default_factory=dict)
    code: str = ""  # the last line is displayed, and the Copy button copies all lines

    @property
    def tree_panes(self) -> dict[int, TreePane]:
        """The tree panes, by index in `main`."""
        return {index: item for index, item in enumerate(self.main) if isinstance(item, TreePane)}

    def render_panel(self, name: str | None) -> str:
        """Return the HTML of the tab `name`, or "" if there is no such tab."""
        content = self.panels.get(name or "", "")
        return content() if callable(content) else content

    def format_stats(self) -> str:
        """Return `stats` as one line of text."""
        items = [f"{caption} {value}" for caption, value in self.stats.items()]
        return join_items(items, max_count=len(items))


def find_surviving_node(tree: Tree, id: int | None) -> Node | None:
    """Return the node `id`, or the leaf that it was pruned into, or None if there never was one."""
    if id is None or not 0 <= id < tree.id_count:
        return None
    while not tree.is_used[id]:
        id = int(tree.topology.parent[id])
    return tree.node(id)
