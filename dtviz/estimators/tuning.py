"""Choosing α by cross-validation (交叉验证)."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.metrics import check_scoring
from sklearn.model_selection import KFold, StratifiedKFold, check_cv

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.data import Dataset
from dtviz.data.inputs import to_series
from dtviz.estimators.base import TreeEstimator
from dtviz.estimators.progress import show_progress
from dtviz.i18n import gettext
from dtviz.model import Tree
from dtviz.pruning import PruningSequence, SubtreeScores
from dtviz.pruning.subtree_scores import apply_class_weights


@dataclass(frozen=True, eq=False)
class AlphaChoice:
    """The result of `choose_alpha`.

    Attributes
    ----------
    alpha : float
    model : estimator
        Fitted with `alpha` on all the rows.
    scores : DataFrame
        For each subtree, its smallest `alpha`, `n_leaves`, `mean_score`, `standard_error`, and the
        `fold_alpha` at which the folds' trees were pruned to score it.
    scoring : str, function or None
        The argument of `choose_alpha`.
    """

    alpha: float
    model: Any
    scores: pd.DataFrame = field(repr=False)
    scoring: Any = field(default=None, repr=False)

    @property
    def tree(self) -> Tree:
        """The model's tree."""
        return self.model.tree_


def choose_alpha(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    one_standard_error: bool = False,
    random_state: Any = 0,
    *,
    scoring: Any = None,
    sample_weight: Any = None,
) -> AlphaChoice:
    """Choose `ccp_alpha` by cross-validation, building one tree for each fold.

    Parameters
    ----------
    model : estimator
        A dtviz estimator with `ccp_alpha`. It is left unchanged.
    X, y
        As for `fit`.
    cv : int or scikit-learn splitter, default 5
        An integer gives shuffled folds that keep the class proportions.
    one_standard_error : bool, default False
        Choose the smallest tree within one standard error of the best mean score. Otherwise the
        best mean score wins, and a tie goes to the smaller tree.
    random_state : int, default 0
        Seeds the folds.
    scoring : str or function, optional
        As in scikit-learn. The default is accuracy or R², weighted by the model's `class_weight`.
    sample_weight : column, optional
        Weights the rows in fitting and in scoring.

    Returns
    -------
    AlphaChoice

    Examples
    --------
    >>> import dtviz
    >>> X, y = {"x": range(20)}, list("aaaabaaaaabbbbbabbbb")
    >>> choose_alpha(dtviz.CARTClassifier(), X, y, scoring="f1_macro").tree.n_leaves
    2
    """
    if not (isinstance(model, TreeEstimator) and "ccp_alpha" in model.get_params()):
        message = gettext(
            "model must be a dtviz model with a ccp_alpha to choose, such as CARTClassifier(), "
            "not {model!r}."
        )
        raise ValueError(message.format(model=model))
    if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
        message = gettext("scoring must be one name or one scorer function, not {scoring!r}.")
        raise ValueError(message.format(scoring=scoring))
    model = clone(model).set_params(ccp_alpha=0.0)
    dataset = Dataset.from_data(X, y, sample_weight, is_regressor(model))

    def build_sequence(training_set: Dataset) -> PruningSequence:
        with show_progress() as progress:
            return PruningSequence.from_tree(model._build_tree(training_set, progress))

    sequence = build_sequence(dataset)
    # A subtree is optimal from one α to the next. At either end, a fold's tree may differ in size.
    roots = np.sqrt(sequence.alphas)
    fold_alphas, fold_scores = np.append(roots[:-1] * roots[1:], np.inf), []
    for train, valid in _create_folds(cv, dataset, random_state).split(dataset.y, dataset.y):
        _check_fold_weights(dataset, train, valid)
        fold = build_sequence(dataset.select_rows(train))
        steps, rows = fold.find_step(fold_alphas), dataset.select_rows(valid).to_validation_set()
        if scoring is None:
            scores = SubtreeScores(fold.tree, apply_class_weights(fold.tree, rows))
            fold_scores.append(scores.score_steps(fold.collapse_steps, len(fold))[steps])
        else:
            X_valid = dataset.schema.align_columns(X).iloc[valid]
            y_valid = to_series(y, "y").iloc[valid]
            fold_scores.append(
                _apply_scorer(model, scoring, fold, steps, X_valid, y_valid, rows.weights)
            )

    mean, error = np.mean(fold_scores, axis=0), pd.DataFrame(fold_scores).sem().fillna(0).to_numpy()
    if not np.isfinite(mean).any():
        message = gettext(
            "scoring={scoring!r} is undefined on some fold. Use fewer folds, so that each has "
            "every class."
        )
        raise ValueError(message.format(scoring=scoring))
    tolerance = WEIGHT_TOLERANCE * (1 if scoring is None else abs(np.nanmax(mean)))
    step = np.flatnonzero(mean >= np.nanmax(mean) - tolerance)[-1]
    if one_standard_error:
        step = np.flatnonzero(mean >= mean[step] - error[step] - tolerance)[-1]
    model.ccp_alpha = float(sequence.alphas[step])
    model.tree_ = sequence.get_subtree(step).renumber_nodes()
    columns = {"n_leaves": sequence.leaf_counts, "mean_score": mean, "standard_error": error}
    frame = pd.DataFrame({"alpha": sequence.alphas, **columns, "fold_alpha": fold_alphas})
    return AlphaChoice(model.ccp_alpha, model, frame, scoring)


def _check_fold_weights(dataset: Dataset, *row_sets: IntArray) -> None:
    if dataset.weights is not None and not all(dataset.weights[rows].any() for rows in row_sets):
        raise ValueError(
            gettext("sample_weight is zero in every row of a fold. Drop the rows of weight zero.")
        )


def _apply_scorer(
    model: TreeEstimator,
    scoring: Any,
    sequence: PruningSequence,
    steps: IntArray,
    X: pd.DataFrame,
    y: pd.Series,
    weights: FloatArray | None,
) -> FloatArray:
    """Call a scikit-learn scorer once for each distinct subtree among `steps`."""
    scorer, subtree_model = check_scoring(model, scoring), copy(model)
    options = {} if weights is None else {"sample_weight": weights}
    distinct_steps, inverse = np.unique(steps, return_inverse=True)
    scores = []
    for step in distinct_steps:
        subtree_model.tree_ = sequence.get_subtree(step)
        scores.append(scorer(subtree_model, X, y, **options))
    return np.array(scores, float)[inverse]


def _create_folds(cv: Any, dataset: Dataset, random_state: Any) -> Any:
    is_regression = dataset.schema.target.is_numeric
    if not isinstance(cv, int | np.integer):
        return check_cv(cv, dataset.y, classifier=not is_regression)
    max_fold_count = len(dataset) // 2 if is_regression else len(dataset)  # R² needs two rows
    if not 2 <= cv <= max_fold_count:
        message = gettext("cv must be from 2 to {maximum} for a row count of {count}, not {cv}.")
        raise ValueError(message.format(maximum=max_fold_count, count=len(dataset), cv=cv))
    is_stratified = not is_regression and dataset.class_sizes[dataset.class_sizes > 0].min() >= cv
    return (StratifiedKFold if is_stratified else KFold)(
        cv, shuffle=True, random_state=random_state
    )
