"""The prune lab's methods, with one interface. Step i is decided on the tree `get_tree(i)`."""

import numpy as np
from markupsafe import Markup

from dtviz import explain
from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data import ValidationSet
from dtviz.explain.validation import get_state_headers
from dtviz.i18n import gettext, ngettext, pgettext
from dtviz.labs.formatting import format_node_name
from dtviz.model import Tree, traversal
from dtviz.pruning import PruningResult, PruningSequence, SubtreeScores
from dtviz.pruning.cost_complexity import MIN_POSITIVE_ALPHA
from dtviz.rendering.formatting import format_significant, join_items
from dtviz.widgets import inspector
from dtviz.widgets.markup import render_hint, render_paragraph, render_table

MAX_LISTED_ROWS = 30


class ValidationPruningSteps:
    """Pre-pruning or post-pruning, in which each step tests one node on the validation rows."""

    def __init__(self, result: PruningResult) -> None:
        self.result, self.unpruned, self.get_tree = result, result.unpruned, result.tree_after
        self.prompt = gettext("The ringed node is on trial. Predict the decision, then press Next.")
        if result.is_pre_pruning:
            self.pending_tag = gettext("split?")
            self.description = gettext(
                "Pre-pruning starts from the root, and splits a node only if that strictly raises "
                "the score on the validation rows."
            )
        else:
            self.pending_tag = gettext("cut?")
            self.description = gettext(
                "Post-pruning starts from the deepest level, and cuts a node back to a leaf only "
                "if that strictly raises the score on the validation rows."
            )
        scores = [s.after if s.action in ("split", "cut") else s.before for s in result.steps]
        #: The validation score after 0, 1, 2, … steps.
        self.scores = np.array([self.get_tree(0).score_encoded(result.validation_set), *scores])

    def get_node_ids(self, step: int) -> list[int]:
        return [self.result.steps[step].node.id]

    def format_tag(self, step: int) -> str:
        """Return the decision in one word, for the picture."""
        return {
            "split": pgettext("pruning decision", "split"),
            "stop": pgettext("pruning decision", "stop"),
            "cut": pgettext("pruning decision", "cut"),
            "keep": pgettext("pruning decision", "keep"),
        }[self.result.steps[step].action]

    format_decision = format_tag

    def render_explanation(self, step: int) -> Markup:
        return Markup(explain.pruning(self.result, step).html)

    def render_preview(self, step: int) -> Markup:
        """Return the validation rows at the node and their predictions, without the decision."""
        node, valid = self.result.steps[step].node, self.result.validation_set
        assert node.split
        tree = self.get_tree(step)
        visits = traversal.traverse_tree(tree, valid.values)
        rows = np.sort(visits.rows[visits.nodes == node.id])
        message = ngettext(
            "Does the split on {split} help? It is reached by {count:,} validation row.",
            "Does the split on {split} help? It is reached by {count:,} validation rows.",
            len(rows),
        )
        content = [render_paragraph(message.format(split=node.split, count=len(rows)))]
        if len(listed := rows[:MAX_LISTED_ROWS]):
            is_pre_pruning, values = self.result.is_pre_pruning, valid.values[:, listed]
            changed = (
                tree.split_leaf(node.id, node.split) if is_pre_pruning else tree.collapse(node.id)
            )
            predictions = [traversal.compute_predictions(each, values) for each in (tree, changed)]
            labels = listed if valid.index is None else valid.index[listed]
            columns = map(self._format_targets, [valid.y[listed], *predictions])
            header = [gettext("row"), tree.schema.target.name, *get_state_headers(self.result)]
            content.append(render_table(header, zip(labels, *columns, strict=True)))
        if len(listed) < len(rows):
            message = gettext("The first {count} rows are listed.")
            content.append(render_hint(message.format(count=len(listed))))
        content.append(render_hint(gettext("Decide, then press Next.")))
        return Markup().join([inspector.render_title(node), *content])

    def _format_targets(self, targets: FloatArray | IntArray) -> list[object]:
        if not self.unpruned.classes:
            return [format_significant(target) for target in targets]
        labels = (*self.unpruned.classes, gettext("a new class"))  # whose code is −1
        return [labels[code] for code in targets]


class WeakestLinkSteps:
    """Cost-complexity pruning. Nodes whose effective α ties are collapsed in one step."""

    def __init__(self, tree: Tree, valid: ValidationSet) -> None:
        self.unpruned, self.sequence = tree, PruningSequence.from_tree(tree)
        sequence = self.sequence
        self.get_tree, self.get_node_ids = sequence.get_subtree, sequence.find_weakest_links
        self.prompt = gettext("What is ringed has the lowest α_eff. Press Next to cut it.")
        self.pending_tag = gettext("weakest")
        self.description = gettext(
            "Weakest-link pruning keeps cutting the node with the lowest α_eff, down to the root. "
            "The validation rows only choose among the trees on the way."
        )
        self.scores = SubtreeScores(tree, valid).score_steps(sequence.collapse_steps, len(sequence))

    def format_tag(self, step: int) -> str:
        return pgettext("pruning decision", "cut")

    def format_decision(self, step: int) -> str:
        alpha = self.sequence.alphas[step + 1]
        if alpha == MIN_POSITIVE_ALPHA:
            return gettext("cut at any α > 0")
        return gettext("cut at α ≈ {alpha}").format(alpha=format_significant(alpha, 3))

    def render_explanation(self, step: int) -> Markup:
        first_id, *tied_ids = self.get_node_ids(step)
        html = Markup(explain.effective_alpha(self.get_tree(step), first_id).html)
        if not tied_ids:
            return html
        names = join_items((format_node_name(self.unpruned.node(id)) for id in tied_ids), 5)
        return html + render_hint(gettext("Tied, and also cut: {nodes}.").format(nodes=names))

    def render_preview(self, step: int) -> Markup:
        return Markup(explain.weakest_link(self.get_tree(step)).html)
