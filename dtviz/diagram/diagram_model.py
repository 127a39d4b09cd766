"""The content of a diagram before layout: a box, an edge and the states of each visible node."""

import weakref
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan
from typing import Any

from dtviz.diagram import folding, labels, node_boxes
from dtviz.diagram.canvas import NodeBox
from dtviz.diagram.decision_path import DecisionPath, format_share
from dtviz.diagram.edges import Edge, create_edges
from dtviz.diagram.node_data import NodeData
from dtviz.i18n import gettext
from dtviz.model import Node, Tree
from dtviz.model.frontier import NodeStats
from dtviz.rendering import svg

MAX_TAG_WIDTH = 170

# Trees that are cut or pruned from one another share a NodeStats, and so share their boxes.
# Each value is the settings that the boxes were drawn with, and the cache itself.
_caches: weakref.WeakKeyDictionary[NodeStats, tuple[Hashable, dict[Hashable, Any]]]
_caches = weakref.WeakKeyDictionary()


@dataclass
class DiagramNode:
    """One visible node. `width` and `height` are the space that the layout reserves for it."""

    id: int
    parent_id: int
    depth: int
    box: NodeBox
    states: list[str]  # CSS classes
    width: int
    height: int
    edge: Edge | None = None  # from the parent
    marker: str = ""  # the SVG that marks the highlighted row in the chart
    tags: list[tuple[str, str]] = field(default_factory=list)  # (text, CSS class)

    def add_tag(self, text: str, css_class: str) -> None:
        """Add a one-line tag below the box."""
        (line,) = svg.fit_text(text, MAX_TAG_WIDTH, 1, bold=True)
        self.tags.append((line, css_class))
        self.width = max(self.width, svg.measure_pill(line))


@dataclass(eq=False)
class DiagramModel:
    """`tree`, in the layout of `full_tree`, which is `tree` itself or the tree before pruning."""

    tree: Tree
    full_tree: Tree
    data: NodeData
    style: str
    path: DecisionPath | None
    requested_folds: frozenset[int] | None
    selected: int | None
    marked: frozenset[int]
    notes: dict[int, str]

    @property
    def is_small(self) -> bool:
        return self.style == "small"

    @property
    def _required_ids(self) -> list[int]:
        """The nodes that the default folds must not hide."""
        ids = [self.selected, self.path.main_leaf_id if self.path else None]
        return [id for id in ids if id is not None]

    @cached_property
    def folded(self) -> frozenset[int]:
        if self.requested_folds is None:
            max_leaves = 12 if self.is_small else folding.MAX_UNFOLDED_LEAVES
            return folding.choose_folds(self.full_tree, self.tree, self._required_ids, max_leaves)
        return frozenset(id for id in self.requested_folds if self.full_tree.is_split[id])

    @cached_property
    def visible_children(self) -> dict[int, list[int]]:
        return folding.find_visible_nodes(self.full_tree, self.folded, self._required_ids)

    @cached_property
    def chart_width(self) -> int:
        """The width of each chart: larger in a narrow tree, and 0 if there are no charts."""
        terminal_count = sum(not children for children in self.visible_children.values())
        is_narrow = terminal_count <= 2 * folding.MAX_UNFOLDED_LEAVES
        has_charts = self.style == "charts" or (self.style == "auto" and is_narrow)
        if not has_charts or self.data.chart_rows is None:
            return 0
        return 196 if terminal_count <= 10 else 152

    @cached_property
    def hidden_leaf_counts(self) -> dict[int, int]:
        """The leaves that each visible folded node hides. For a ghost, those of `full_tree`."""
        hidden = {}
        for id, children in self.visible_children.items():
            if id in self.folded and not self._is_leaf(id):
                counts = self._get_owner(id).subtree_leaf_counts
                hidden[id] = int(counts[id] - counts[children].sum())
        return hidden

    @cached_property
    def nodes(self) -> dict[int, DiagramNode]:
        """The visible nodes by id, in breadth-first order."""
        nodes = {id: self._create_node(id) for id in self.visible_children}
        for id, children in self.visible_children.items():
            if children:
                self._add_edges(Node(self.full_tree, id), [nodes[child] for child in children])
        for id in self.marked:
            nodes[self._find_visible_ancestor(id)].states.append("marked")
        for id, note in self.notes.items():
            text = note if id in nodes else gettext("{note} (inside)").format(note=note)
            nodes[self._find_visible_ancestor(id)].add_tag(text, "tag")
        return nodes

    def iter_preorder(self) -> Iterator[DiagramNode]:
        """Yield each visible node before its subtree."""
        stack = [0]
        while stack:
            yield self.nodes[id := stack.pop()]
            stack += reversed(self.visible_children[id])

    @cached_property
    def _cache(self) -> dict[Hashable, Any]:
        tree, data = self.full_tree, self.data
        if data.chart_rows is not data.training_rows:
            return {}
        # A loaded tree shares its NodeStats with copies that have rows attached.
        dataset = None if tree.training_data is None else weakref.ref(tree.training_data)
        language = gettext(tree.params.criterion.impurity_label)
        settings = (dataset, data.class_colors, tree.params.criterion, language)
        if tree.stats not in _caches or _caches[tree.stats][0] != settings:
            _caches[tree.stats] = settings, {}
        return _caches[tree.stats][1]

    def _call_cached[T](self, function: Callable[..., T], node: Node, *options: Hashable) -> T:
        key = (function, node.id, options)
        if key not in self._cache:
            self._cache[key] = function(node, self.data, *options)
        return self._cache[key]

    def _get_owner(self, id: int) -> Tree:
        """Return `tree`, or `full_tree` for a ghost."""
        return self.tree if self.tree.is_used[id] else self.full_tree

    def _is_leaf(self, id: int) -> bool:
        return not self._get_owner(id).is_split[id]

    def _find_visible_ancestor(self, id: int) -> int:
        """Return `id` if it is visible, and otherwise the folded node that hides it."""
        while id not in self.visible_children:
            id = int(self.full_tree.topology.parent[id])
        return id

    def _draw_boxes(self, node: Node) -> tuple[NodeBox, list[NodeBox]]:
        """Return the node's box, and every box that it can have as `full_tree` is pruned."""
        id, boxes = node.id, []
        style = node_boxes.SMALL_STYLE if self.is_small else node_boxes.FULL_STYLE
        draw_split, draw_folded, draw_leaf = style
        if self.visible_children[id] and self.chart_width:
            boxes.append(self._call_cached(node_boxes.draw_chart_split, node, self.chart_width))
        elif self.visible_children[id]:
            boxes.append(self._call_cached(draw_split, node))
        elif id in self.folded:
            counts = int(self.full_tree.subtree_leaf_counts[id]), self.hidden_leaf_counts.get(id)
            boxes += [self._call_cached(draw_folded, node, count) for count in counts if count]
        if self.full_tree is self.tree and boxes:
            return boxes[-1], boxes
        leaf = self._call_cached(draw_leaf, node)
        return leaf if self._is_leaf(id) else boxes[-1], [*boxes, leaf]

    def _create_node(self, id: int) -> DiagramNode:
        node = Node(self.full_tree, id)
        box, boxes = self._draw_boxes(node)
        # Space is reserved for the largest box, so that pruning moves no node.
        width, height = max(b.width for b in boxes), max(b.height for b in boxes)
        flags = {
            "leaf": self._is_leaf(id),
            "folded": id in self.hidden_leaf_counts,
            "ghost": not self.tree.is_used[id],
            "selected": id == self.selected,
        }
        states = [state for state, is_set in flags.items() if is_set]
        parent_id = int(self.full_tree.topology.parent[id])
        item = DiagramNode(id, parent_id, node.depth, box, states, width, height)
        is_expanded = self.visible_children[id] and not flags["leaf"]
        if is_expanded and flags["folded"]:
            item.add_tag(labels.format_hidden_leaves(self.hidden_leaf_counts[id]), "more")
        if self.path:
            states.append("lit" if id in self.path.shares else "dim")
            if is_expanded and id in self.path.shares and node.split:
                item.add_tag(self.path.describe_value(node.split), "tag row")
                if box.draw_marker:
                    item.marker = box.draw_marker(self.path.compute_value(node.split))
        return item

    def _add_edges(self, node: Node, children: list[DiagramNode]) -> None:
        edges = self._call_cached(create_edges, node, self.is_small)
        first_id, path = int(self.full_tree.topology.first_child[node.id]), self.path
        for child in children:
            edge = edges[child.id - first_id]
            if path and child.id in path.shares and node.split:
                if self.data.is_converted and isnan(path.compute_value(node.split)):
                    edge = edge.include_missing()
                elif path.shares[child.id] < 1:
                    edge = replace(edge, share=format_share(path.shares[child.id]))
            child.edge, child.width = edge, max(child.width, edge.caption.width)
