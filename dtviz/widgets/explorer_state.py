"""The explorer's state in plain Python: the settings, and the tree that they determine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import list_criteria
from dtviz.estimators import C45Classifier, CARTClassifier, CARTRegressor, ID3Classifier
from dtviz.estimators.parameters import resolve_params, validate_integer, validate_number
from dtviz.i18n import gettext, ngettext
from dtviz.model import Tree
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.model.params import BRANCHING_OPTIONS
from dtviz.rendering.choices import check_choice
from dtviz.training import build_tree
from dtviz.widgets.code_generation import generate_code
from dtviz.widgets.learning_task import LearningTask
from dtviz.widgets.tree_cache import (
    ScoredPruningPath,
    TrainValidationSplit,
    TreeCache,
    choose_initial_depth,
    find_best_index,
)

#: With fewer rows, none is held out: the validation score would be mostly noise.
MIN_ROWS_FOR_VALIDATION = 30
DEFAULT_VALIDATION_FRACTION, MAX_VALIDATION_FRACTION = 0.3, 0.5

type ImpurityFunction = Callable[[FloatArray], FloatArray]


def get_default_branching(is_regression: bool) -> str:
    return "binary" if is_regression else "multiway"


@dataclass(eq=False)
class ExplorerState:
    """The settings, from which `tree` is derived. An unset one takes a default for the table.

    `depth` and `alpha` keep their values while the tree is too small to reach them.
    """

    task: LearningTask
    custom_impurity: ImpurityFunction | None = None  # offered after the built-in criteria
    criterion: str | ImpurityFunction = ""
    branching: str = ""
    depth: int | None = None
    alpha: float = 0.0
    min_leaf: int | None = None
    validation: float | None = None
    _splits: dict[float, TrainValidationSplit] = field(default_factory=dict, init=False)
    _tree_caches: dict[tuple[Any, ...], TreeCache] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.criterion = self.criterion or self.criteria[0]
        self.branching = self.branching or get_default_branching(self.task.is_regression)
        if self.criterion not in self.criteria:
            check_choice("criterion", self.criterion, list_criteria(self.task.is_regression))
        check_choice("branching", self.branching, BRANCHING_OPTIONS)
        self.depth = validate_integer("depth", self.depth, 0)
        self.alpha = validate_number("alpha", self.alpha)
        self.min_leaf = validate_integer("min_leaf", self.min_leaf, 0)
        if self.validation is not None:
            validate_number("validation", self.validation, MAX_VALIDATION_FRACTION)

    def set_option(self, name: str, value: Any) -> None:
        """Change one setting. α is in units of the impurity, so another impurity resets it."""
        if name == "criterion":
            old, new = map(resolve_criterion, (self.criterion, value))
            self.alpha = self.alpha if old.impurity == new.impurity else 0.0
        setattr(self, name, value)

    def choose_best_alpha(self) -> None:
        """Set α to that of the smallest subtree with the best validation score."""
        step = find_best_index(self.pruning_path.scores, tie_index=-1)
        if step is None:
            raise ValueError(
                gettext("The best α is chosen on validation rows, and none are held out.")
            )
        self.alpha = float(self.pruning_path.sequence.alphas[step])

    # What the table allows

    @cached_property
    def criteria(self) -> list[Any]:
        """The valid values of `criterion`."""
        names = list_criteria(self.task.is_regression)
        has_custom = self.custom_impurity and not self.task.is_regression
        return [*names, self.custom_impurity] if has_custom else [*names]

    @cached_property
    def has_categories(self) -> bool:
        """Without a categorical feature, every split is a threshold, whatever `branching` is."""
        return any(self.task.sheet.columns[name].is_categorical for name in self.task.feature_names)

    @cached_property
    def row_count(self) -> int:
        return len(self.task.data[1])

    @property
    def is_small_table(self) -> bool:
        return self.row_count < MIN_ROWS_FOR_VALIDATION

    @property
    def validation_fraction(self) -> float:
        """The fraction of the rows that is held out."""
        fraction = DEFAULT_VALIDATION_FRACTION if self.validation is None else self.validation
        return 0.0 if self.is_small_table else round(float(fraction), 6)

    @property
    def min_samples_leaf(self) -> int:
        """`min_leaf`, or else the estimator's default."""
        return self._estimator_class.min_samples_leaf if self.min_leaf is None else self.min_leaf

    # The tree

    @property
    def is_fitted(self) -> bool:
        """Whether `tree` is available without fitting."""
        return self._cache_key in self._tree_caches

    def get_tree_cache(self) -> TreeCache:
        """Return the full tree for the current settings, and fit it if it is not cached."""
        key = self._cache_key
        if key not in self._tree_caches:
            split = self._get_split()
            _, params = resolve_params(self._estimator_class(**self._params), split.train)
            cache = TreeCache(build_tree(split.train, params), split.valid)
            # Trees for other values of the two sliders are evicted, so that memory is bounded.
            kept = {k: cached for k, cached in self._tree_caches.items() if k[:2] == key[:2]}
            self._tree_caches = kept | {key: cache}
            if self.depth is None and not self.is_small_table:
                self.depth = choose_initial_depth(cache.tree)
        return self._tree_caches[key]

    @property
    def max_depth(self) -> int:
        """The depth of the full tree."""
        return self.get_tree_cache().tree.depth

    @property
    def effective_depth(self) -> int:
        """The depth at which the full tree is cut."""
        max_depth = self.max_depth  # first, since fitting can set `depth`
        return max_depth if self.depth is None else min(self.depth, max_depth)

    @property
    def pruning_path(self) -> ScoredPruningPath:
        return self.get_tree_cache().get_pruning_path(self.effective_depth)

    @property
    def pruning_step(self) -> int:
        return int(self.pruning_path.sequence.find_step(self.alpha))

    @property
    def tree(self) -> Tree:
        return self.pruning_path.sequence.get_subtree(self.pruning_step)

    @property
    def scores(self) -> dict[str, float]:
        """Accuracy or R², on "train" and, if rows are held out, on "validation"."""
        step = self.pruning_step
        return {subset: float(values[step]) for subset, values in self.pruning_path.scores.items()}

    @property
    def notes(self) -> list[str]:
        if not self.is_small_table:
            return self.task.notes
        note = ngettext(
            "Trained on {count} row: too few to hold any out.",
            "Trained on all {count} rows: too few to hold any out.",
            self.row_count,
        )
        return [note.format(count=self.row_count), *self.task.notes]

    @property
    def code(self) -> str:
        """Python source that builds `tree`."""
        depth = self.effective_depth
        params = self._params | {
            "max_depth": depth if depth < self.max_depth else None,
            "ccp_alpha": self.pruning_path.round_alpha(self.pruning_step) or None,
        }
        name = self._estimator_class.__name__
        return generate_code(self.task, self._get_split(), self.validation_fraction, name, params)

    def _get_split(self) -> TrainValidationSplit:
        fraction = self.validation_fraction
        if fraction not in self._splits:  # only the latest is kept
            self._splits = {fraction: TrainValidationSplit.from_task(self.task, fraction)}
        return self._splits[fraction]

    @property
    def _cache_key(self) -> tuple[Any, ...]:
        return self.validation_fraction, self.min_leaf, self.criterion, self.branching

    @property
    def _estimator_class(self) -> Any:
        """The estimator whose defaults match `branching` and, if possible, `criterion`."""
        if self.task.is_regression:
            return CARTRegressor
        classes: list[Any] = [ID3Classifier, C45Classifier, CARTClassifier]
        if self.has_categories:
            classes = [cls for cls in classes if cls.branching == self.branching]
        return next((cls for cls in classes if cls.criterion == self.criterion), classes[0])

    @property
    def _params(self) -> dict[str, Any]:
        """The settings that differ from the estimator's defaults."""
        defaults = self._estimator_class
        params = {
            "criterion": self.criterion,
            "branching": self.branching if self.has_categories else defaults.branching,
            "min_samples_leaf": self.min_samples_leaf,
        }
        return {name: value for name, value in params.items() if value != getattr(defaults, name)}
