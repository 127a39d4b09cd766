"""The compare lab's three trees, their scores at the root, and where they differ."""

from collections.abc import Mapping
from itertools import islice

from markupsafe import Markup

from dtviz.estimators import C45Classifier, CARTClassifier, ID3Classifier
from dtviz.estimators.parameters import resolve_params
from dtviz.i18n import gettext
from dtviz.labs.controls import get_branching_labels
from dtviz.labs.formatting import format_best_score_label, format_node_name
from dtviz.labs.inputs import LabInputs
from dtviz.model import Node, Tree
from dtviz.rendering.formatting import format_decimal, format_percent, join_items
from dtviz.training import SplitCandidate, build_tree, rank_splits
from dtviz.widgets.markup import render_heading, render_hint, render_table, render_tag

ESTIMATOR_CLASSES = {"ID3": ID3Classifier, "C4.5": C45Classifier, "CART": CARTClassifier}
MAX_LISTED_FEATURES = 60


class AlgorithmComparison:
    """Each algorithm's full tree, and its ranking of the features at the root."""

    def __init__(self, inputs: LabInputs) -> None:
        self.inputs = inputs
        self.trees = {
            name: build_tree(*resolve_params(estimator_class(), inputs.dataset))
            for name, estimator_class in ESTIMATOR_CLASSES.items()
        }
        self.max_depth = max(1, *(tree.depth for tree in self.trees.values()))
        self.rankings = {
            name: rank_splits(tree.root.samples, tree.params) for name, tree in self.trees.items()
        }

    def render_summary(self, name: str, tree: Tree) -> Markup:
        """Return an algorithm's rule, its best split at the root, and the accuracy of `tree`."""
        criterion, branching = tree.params.criterion, tree.params.branching
        rule = join_items([format_best_score_label(criterion), get_branching_labels()[branching]])
        root = gettext("Root: no split")
        if best := self.rankings[name].best:
            root = gettext("Root: {feature}, {label} {score}").format(
                feature=best.split.feature_text,
                label=gettext(criterion.score_label),
                score=format_decimal(best.get_score(criterion)),
            )
        scores = {key: format_percent(score) for key, score in self.inputs.score_tree(tree).items()}
        if "validation" in scores:
            accuracy = gettext("Accuracy: train {train}, validation {validation}")
        else:
            accuracy = gettext("Accuracy: train {train}")
        details = render_hint(root, Markup("<br>"), accuracy.format(**scores))
        return render_tag("div", render_heading(name, " ", render_tag("small", rule)), details)

    def render_root_scores(self) -> Markup:
        """Return a table of every feature's score at the root under each algorithm."""
        candidates = {
            name: {candidate.split.feature: candidate for candidate in ranking.candidates}
            for name, ranking in self.rankings.items()
        }
        header = [
            gettext("feature"),
            "ID3: Gain",
            "C4.5: Gain / IV = Gain_ratio",
            "CART: Gini_index",
        ]
        rows = (
            [
                feature,
                *(self._render_score(name, candidates[name].get(feature)) for name in candidates),
            ]
            for feature in islice(candidates["ID3"], MAX_LISTED_FEATURES)
        )
        message = gettext("C4.5 considers only features whose gain reaches the mean, {gain}.")
        hints = [message.format(gain=format_decimal(self.rankings["C4.5"].mean_gain))]
        if any(candidate.rho < 1 for candidate in candidates["CART"].values()):
            hints.append(gettext("With missing values, CART ranks by ρ × the impurity decrease."))
        if (total := len(candidates["ID3"])) > MAX_LISTED_FEATURES:
            message = gettext("These are ID3's best {count} of {total:,} features.")
            hints.append(message.format(count=MAX_LISTED_FEATURES, total=total))
        heading = render_heading(gettext("At the root"))
        return Markup().join([heading, render_table(header, rows), *map(render_hint, hints)])

    def _render_score(self, name: str, candidate: SplitCandidate | None) -> str:
        if candidate is None:
            return gettext("no split")
        criterion = self.trees[name].params.criterion
        score = format_decimal(candidate.get_score(criterion))
        if criterion.uses_gain_ratio:
            gain, intrinsic_value = map(format_decimal, (candidate.gain, candidate.intrinsic_value))
            score = f"{gain} / {intrinsic_value} ≈ {score}"
        if candidate.is_best:
            text = gettext("{score} best").format(score=score)
            return render_tag("b", text, class_="dtv-highlighted")
        if candidate.is_eligible:
            return score
        return gettext("{score} (gain below the mean)").format(score=score)


def describe_difference(trees: Mapping[str, Tree], advice: list[str]) -> list[str]:
    """Name the shallowest node at which the trees differ. `advice` follows if no feature does."""
    pending = [{name: tree.root for name, tree in trees.items()}]
    notes: list[str] = []
    for nodes in pending:
        node_name = format_node_name(nodes["ID3"])
        if len({(node.is_leaf, node.feature) for node in nodes.values()}) > 1:
            location = gettext("The trees differ at {node}.").format(node=node_name)
            return [location, *(_describe_test(name, node) for name, node in nodes.items())]
        children = {
            name: {child.condition: child for child in node.children.values()}
            for name, node in nodes.items()
        }
        shared = [key for key in children["ID3"] if all(key in each for each in children.values())]
        pending += [{name: children[name][key] for name in trees} for key in shared]
        if not notes and any(len(each) > len(shared) for each in children.values()):
            message = gettext("At {node}, all three test {feature!r}, but their branches differ.")
            notes = [message.format(node=node_name, feature=nodes["ID3"].feature)]
    return (notes or [gettext("The three trees are the same.")]) + advice


def _describe_test(name: str, node: Node) -> str:
    if node.is_leaf:
        return gettext("{algorithm} has a leaf.").format(algorithm=name)
    return gettext("{algorithm} tests {feature!r}.").format(algorithm=name, feature=node.feature)
