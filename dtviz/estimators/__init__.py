"""The learners as scikit-learn estimators."""

from dtviz.estimators.greedy import C45Classifier, CARTClassifier, CARTRegressor, ID3Classifier
from dtviz.estimators.tuning import AlphaChoice, choose_alpha

__all__ = [
    "AlphaChoice",
    "C45Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "ID3Classifier",
    "choose_alpha",
]
