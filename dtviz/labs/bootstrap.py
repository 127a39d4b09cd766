"""The stability lab's three models, fitted to a bootstrap sample of rotated rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data import Column, Dataset
from dtviz.i18n import gettext_noop
from dtviz.labs.completion import complete_tree
from dtviz.model import MultiwaySplit, Tree, TreeParams, traversal
from dtviz.oblique import ObliqueSplitter
from dtviz.training import build_tree

#: The keys of the models, in any language.
SINGLE_TREE, OBLIQUE_TREE = gettext_noop("One tree"), gettext_noop("Oblique tree")
ENSEMBLE = "Average of trees"


def can_rotate(dataset: Dataset) -> bool:
    return all(column.feature_type == "number" for column in dataset.schema.columns)


def rotate_features(dataset: Dataset, degrees: float) -> Dataset:
    """Rotate two standardized features counterclockwise, and restore their means and scales."""
    if not degrees:
        return dataset
    unit = np.ldexp(0.5, np.frexp(abs(dataset.values).max(axis=1, keepdims=True))[1])
    values = dataset.values / unit  # so that the squares neither overflow nor underflow
    mean, std = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    rotated = np.array([[cos, -sin], [sin, cos]]) @ ((values - mean) / std)
    # Rounding keeps equal values equal at 90°, where the cosine is not exactly 0.
    return replace(dataset, values=(mean + std * rotated.round(12)) * unit)


def draw_bootstrap_sample(row_count: int, seed: int) -> IntArray:
    """Return the row indices of a bootstrap sample (自助采样). Seed 0 gives every row once."""
    if not seed:
        return np.arange(row_count)
    return np.sort(np.random.default_rng(seed).integers(row_count, size=row_count))


def draw_bags(row_count: int, seed: int, tree_count: int) -> IntArray:
    """Return row indices, shape (tree_count, row_count). More trees only append bags."""
    return np.random.default_rng([seed, 1]).integers(row_count, size=(tree_count, row_count))


@dataclass(frozen=True, eq=False)
class BootstrapModels:
    """The models fitted to `rows` of `dataset`. The ensemble's trees are subtrees of one root."""

    dataset: Dataset
    rows: IntArray
    trees: dict[str, Tree]
    depth: int
    tree_count: int

    @classmethod
    def fit(
        cls, dataset: Dataset, params: TreeParams, seed: int, depth: int, tree_count: int
    ) -> BootstrapModels:
        rows, params = draw_bootstrap_sample(len(dataset), seed), replace(params, max_depth=depth)
        train = dataset.select_rows(rows)
        trees = {SINGLE_TREE: build_tree(train, params)}
        if can_rotate(train) and train.schema.target.classes:
            params = replace(params, splitter="oblique")
            splitter = ObliqueSplitter.from_dataset(train, params)
            trees[OBLIQUE_TREE] = build_tree(train, params, splitter)
        return cls(dataset, rows, trees, depth, 0).fit_ensemble(seed, tree_count)

    def fit_ensemble(self, seed: int, tree_count: int) -> BootstrapModels:
        """Return these models with a new ensemble of `tree_count` trees."""
        tree, bags = self.trees[SINGLE_TREE], draw_bags(len(self.rows), seed, tree_count)
        ensemble = _build_ensemble(tree.table, replace(tree.params, max_depth=self.depth + 1), bags)
        return replace(self, trees=self.trees | {ENSEMBLE: ensemble}, tree_count=tree_count)

    def can_truncate(self, depth: int, tree_count: int) -> bool:
        return depth <= self.depth and tree_count <= self.tree_count

    def truncate_trees(self, depth: int, tree_count: int) -> BootstrapModels:
        """Return what `fit` would give with a smaller depth or fewer trees, without refitting."""
        trees = {name: tree.cut(depth + (name == ENSEMBLE)) for name, tree in self.trees.items()}
        return replace(self, trees=trees, depth=depth, tree_count=tree_count)

    def compute_outputs(self, name: str, values: FloatArray) -> FloatArray:
        """Return a model's class probabilities or means, shape (n_rows, n_classes or 1)."""
        if name != ENSEMBLE:
            return traversal.compute_outputs(self.trees[name], values)
        row_count = values.shape[1]
        tree_indices = np.arange(self.tree_count).repeat(row_count)
        values = np.vstack([np.tile(values, self.tree_count), tree_indices])
        outputs = traversal.compute_outputs(self.trees[name], values)
        return outputs.reshape(self.tree_count, row_count, -1).mean(axis=0)

    @cached_property
    def outputs(self) -> dict[str, FloatArray]:
        """Each model's outputs for every row of `dataset`."""
        return {name: self.compute_outputs(name, self.dataset.values) for name in self.trees}

    @cached_property
    def predictions(self) -> dict[str, FloatArray | IntArray]:
        """Each model's class codes or numbers for every row of `dataset`."""
        return {
            name: tree.reduce_outputs(self.outputs[name].T) for name, tree in self.trees.items()
        }


def _build_ensemble(train: Dataset, params: TreeParams, bags: IntArray) -> Tree:
    """Build one tree whose root has a branch for each bag, so that all share each level's scan."""
    bag_column = Column(object(), "category", tuple(range(len(bags))))
    dataset = replace(train, index=pd.RangeIndex(len(train))).select_rows(bags.ravel())
    values = np.vstack([dataset.values, np.arange(len(bags)).repeat(bags.shape[1])])
    dataset = dataset.replace_columns((*dataset.schema.columns, bag_column), values)
    tree = Tree.create_root(dataset, params)
    if tree.root.stop:  # a sample may have only one class
        return tree
    return complete_tree(tree.split_leaf(0, MultiwaySplit(len(values) - 1, bag_column)))
