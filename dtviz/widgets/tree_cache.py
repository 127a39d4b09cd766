"""A full tree that is built once. Each depth is a cut of it, and each α a step of its pruning."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from sklearn.model_selection import train_test_split

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.data import Dataset, ValidationSet
from dtviz.i18n import gettext
from dtviz.model import Tree
from dtviz.pruning import PruningSequence, SubtreeScores
from dtviz.pruning.cost_complexity import MIN_POSITIVE_ALPHA, round_up_alpha
from dtviz.pruning.subtree_scores import compute_depth_steps, count_leaves
from dtviz.widgets.learning_task import LearningTask

#: About as many leaves as fit side by side.
MAX_INITIAL_LEAF_COUNT = 8


@dataclass(frozen=True, eq=False)
class TrainValidationSplit:
    """The training set, and the validation set (验证集) if any rows are held out."""

    train: Dataset
    valid: ValidationSet | None
    is_stratified: bool
    cast_names: list[Hashable]  # the text columns that were converted to Categoricals

    @classmethod
    def from_task(cls, task: LearningTask, validation_fraction: float) -> TrainValidationSplit:
        """Hold out `validation_fraction` of the rows, stratified by class where possible."""
        X, y = task.data
        train_rows: IntArray | slice = slice(None)
        stratified = None
        if validation_fraction:
            split_rows = partial(
                train_test_split, np.arange(len(y)), test_size=validation_fraction, random_state=0
            )
            if not task.is_regression:
                with suppress(ValueError, TypeError):  # a class is too small to be in both sets
                    stratified = split_rows(stratify=y)
            train_rows, valid_rows = map(np.sort, stratified or split_rows())
        if cast_names := task.find_columns_to_cast(train_rows):
            X = X.astype(dict.fromkeys(cast_names, "category"))
        X_train, y_train = X.iloc[train_rows], y.iloc[train_rows]
        train, valid = Dataset.from_data(X_train, y_train, is_regression=task.is_regression), None
        if validation_fraction:
            valid = train.schema.encode_labeled(X.iloc[valid_rows], y.iloc[valid_rows])
        return cls(train, valid, stratified is not None, cast_names)


class TreeCache:
    """A full tree, and the scores of its subtrees on the "train" and "validation" rows."""

    def __init__(self, tree: Tree, valid: ValidationSet | None) -> None:
        self.tree = tree
        self._scorers = {"train": SubtreeScores.from_training_data(tree)}
        if valid is not None:
            self._scorers["validation"] = SubtreeScores(tree, valid)
        self._paths_by_depth: dict[int, ScoredPruningPath] = {}

    @cached_property
    def depth_scores(self) -> dict[str, FloatArray]:
        """The scores at each depth, from 0 up."""
        scores = self._score_steps(compute_depth_steps(self.tree), self.tree.depth + 1)
        return {subset: values[::-1] for subset, values in scores.items()}

    def get_pruning_path(self, depth: int) -> ScoredPruningPath:
        """Return the cost-complexity pruning path of the tree cut at `depth`."""
        if depth not in self._paths_by_depth:
            sequence = PruningSequence.from_tree(self.tree.cut(depth))
            scores = self._score_steps(sequence.collapse_steps, len(sequence))
            self._paths_by_depth[depth] = ScoredPruningPath(sequence, scores)
        return self._paths_by_depth[depth]

    def _score_steps(self, collapse_steps: IntArray, step_count: int) -> dict[str, FloatArray]:
        return {
            subset: scorer.score_steps(collapse_steps, step_count)
            for subset, scorer in self._scorers.items()
        }


@dataclass(frozen=True, eq=False)
class ScoredPruningPath:
    """The subtrees that α selects from the tree of one depth, and their scores."""

    sequence: PruningSequence
    scores: dict[str, FloatArray]  # by "train" and "validation", shape (n_steps,)

    @cached_property
    def slider_options(self) -> list[tuple[str, float]]:
        """A (label, value) pair for each critical α."""
        smallest = gettext("just over 0")
        return [
            (smallest if alpha == MIN_POSITIVE_ALPHA else f"{self.round_alpha(step):.11g}", alpha)
            for step, alpha in enumerate(self.sequence.alphas.tolist())
        ]

    def round_alpha(self, step: int) -> float:
        """Return a short α that selects the subtree of `step`, for the slider and the code."""
        return round_up_alpha(self.sequence.alphas[step : step + 2], 0, digits=4)


def choose_initial_depth(tree: Tree) -> int:
    """Return the largest depth with at most `MAX_INITIAL_LEAF_COUNT` leaves, and at least 2."""
    leaf_counts = count_leaves(tree, compute_depth_steps(tree), tree.depth + 1)
    return max(int((leaf_counts <= MAX_INITIAL_LEAF_COUNT).sum()) - 1, 2)


def find_best_index(scores: dict[str, FloatArray], tie_index: int) -> int | None:
    """Return the index of the best "validation" score, or None if there are no such scores.

    `tie_index` selects among tied scores: 0 for the first and -1 for the last.
    """
    if (values := scores.get("validation")) is None:
        return None
    return int(np.flatnonzero(values >= values.max() - WEIGHT_TOLERANCE)[tie_index])
