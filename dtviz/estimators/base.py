"""scikit-learn's estimator methods, delegated to the fitted `Tree`."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.utils import Tags

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.data import Dataset
from dtviz.estimators.progress import show_progress
from dtviz.i18n import gettext
from dtviz.model import Tree, traversal
from dtviz.rendering.ordering import argsort_values
from dtviz.training.builder import ProgressCallback
lazy from dtviz.diagram import draw


class TreeEstimator(BaseEstimator, ABC):
    """An estimator whose model is one `Tree`, in `tree_`."""

    tree_: Tree

    @abstractmethod
    def _build_tree(self, dataset: Dataset, progress: ProgressCallback) -> Tree:
        """Validate the parameters, and build the tree."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn a tree. An interrupted fit keeps the previous tree.

        Parameters
        ----------
        X : data frame, dict of columns, list of dicts or array
            Text, numbers, dates and missing values need no encoding.
        y : column
            Paired with the rows of `X` by position.
        sample_weight : column, optional

        Returns
        -------
        self

        Examples
        --------
        >>> import dtviz
        >>> dtviz.ID3Classifier().fit({"sky": ["sun", "rain"]}, ["go", "stay"]).tree_
        <Tree of depth 1 with 2 leaves>
        """
        warn_of_column_vector(y)
        dataset = Dataset.from_data(X, y, sample_weight, isinstance(self, RegressorMixin))
        with show_progress() as progress:
            self.tree_ = self._build_tree(dataset, progress)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each row's class or number.

        Parameters
        ----------
        X : table or one row
            Columns are matched by name. A dict or a Series stands for one row.

        Returns
        -------
        ndarray, shape (n_rows,)

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTRegressor().fit({"x": [1, 2]}, [10, 20]).predict({"x": [0, None]}).tolist()
        [10.0, 15.0]
        """
        tree = self._fitted_tree
        return tree.decode_predictions(
            traversal.compute_predictions(tree, self._encode_features(X))
        )

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on some rows; in regression, R².

        Parameters
        ----------
        X : table
        y : column
            If none of its labels was seen in training, ValueError is raised.
        sample_weight : column, optional

        Returns
        -------
        float

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).score({"x": [0, 5]}, ["a", "a"])
        0.5
        """
        rows = self._fitted_tree.schema.encode_labeled(X, y, model_name=type(self).__name__)
        return self.tree_.score_encoded(rows, sample_weight)

    def apply(self, X: Any, check_input: bool = True) -> IntArray:
        """Return the id of each row's leaf; with a missing value, the leaf with most of the row.

        Parameters
        ----------
        X : table or one row
        check_input : bool
            Ignored: the input is always validated.

        Returns
        -------
        ndarray of int, shape (n_rows,)

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).apply({"x": [0, 5]}).tolist()
        [1, 2]
        """
        return traversal.find_main_leaves(self._fitted_tree, self._encode_features(X))

    def decision_path(self, X: Any, check_input: bool = True) -> csr_matrix:
        """Return which nodes each row reaches.

        Parameters
        ----------
        X : table or one row
        check_input : bool
            Ignored: the input is always validated.

        Returns
        -------
        sparse matrix, shape (n_rows, n_nodes)

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).decision_path({"x": 5}).toarray()
        array([[1, 0, 1]])
        """
        values = self._encode_features(X)
        visits = traversal.traverse_tree(self.tree_, values)
        shape = (values.shape[1], self.tree_.id_count)
        return csr_matrix((np.ones_like(visits.rows), (visits.rows, visits.nodes)), shape)

    def get_depth(self) -> int:
        """Return the tree's depth.

        Returns
        -------
        int

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).get_depth()
        1
        """
        return self._fitted_tree.depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves, empty ones included.

        Returns
        -------
        int

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).get_n_leaves()
        2
        """
        return self._fitted_tree.n_leaves

    @property
    def feature_importances_(self) -> FloatArray:
        """Each feature's fraction of the total impurity decrease."""
        return self._fitted_tree.importances

    @property
    def n_features_in_(self) -> int:
        """The number of features in training."""
        return len(self._fitted_tree.schema.columns)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The features' names in training, if all are text."""
        schema = self._fitted_tree.schema
        if not (schema.has_feature_names and all(isinstance(name, str) for name in schema.names)):
            raise AttributeError(
                gettext("feature_names_in_ exists only if all column names are text.")
            )
        return np.array(schema.names, object)

    @property
    def n_outputs_(self) -> int:
        """The number of targets, which is always 1."""
        return self._fitted_tree.predictions.ndim

    @property
    def _fitted_tree(self) -> Tree:
        if not hasattr(self, "tree_"):
            message = gettext("This {name} is not fitted. Call fit(X, y) first.")
            raise NotFittedError(message.format(name=type(self).__name__))
        return self.tree_

    def _encode_features(self, X: Any) -> FloatArray:
        return self._fitted_tree.schema.encode_features(X, type(self).__name__)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Display a fitted model as its picture."""
        if not hasattr(self, "tree_"):
            return {"text/plain": repr(self)}
        return {**draw(self.tree_)._repr_mimebundle_(**options), "text/plain": repr(self)}

    @property
    def _repr_html_(self) -> Any:
        """Absent, or notebooks would prefer scikit-learn's diagram to the picture."""
        raise AttributeError("_repr_html_")


class TreeClassifier(ClassifierMixin, TreeEstimator):
    """A tree estimator that predicts classes."""

    score = TreeEstimator.score

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes seen in training, sorted. `tree_.classes` has the declared order."""
        return self._fitted_tree.decode_predictions(self._sorted_class_codes)

    @property
    def n_classes_(self) -> int:
        """The number of classes seen in training."""
        return len(self._sorted_class_codes)

    def predict_proba(self, X: Any) -> FloatArray:
        """Predict each row's class probabilities.

        Parameters
        ----------
        X : table or one row

        Returns
        -------
        ndarray, shape (n_rows, n_classes)
            In the order of `classes_`.

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).predict_proba({"x": 5})
        array([[0., 1.]])
        """
        probabilities = traversal.compute_outputs(self._fitted_tree, self._encode_features(X))
        return probabilities.take(self._sorted_class_codes, axis=1)

    def predict_log_proba(self, X: Any) -> FloatArray:
        """Return the natural logarithm of `predict_proba`.

        Parameters
        ----------
        X : table or one row

        Returns
        -------
        ndarray, shape (n_rows, n_classes)

        Examples
        --------
        >>> import dtviz
        >>> dtviz.CARTClassifier().fit({"x": [1, 2]}, ["a", "b"]).predict_log_proba({"x": 5})
        array([[-inf,   0.]])
        """
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    @property
    def _sorted_class_codes(self) -> IntArray:
        order = np.array(argsort_values(list(self._fitted_tree.classes)))
        return order[self.tree_.class_sizes[order] > 0]


def warn_of_column_vector(y: Any) -> None:
    """Give the warning that scikit-learn's estimator checks require, in their words."""
    if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
        message = gettext(
            "A column-vector y was passed when a 1d array was expected. Use y.ravel()."
        )
        warnings.warn(message, DataConversionWarning, stacklevel=3)
