"""Rows to score a tree on, such as a validation set (验证集)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dtviz._utils.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class ValidationSet:
    """Encoded rows, shape (n_features, n_rows), and their true targets.

    Accuracy and R² are both functions of a sum of row scores: the weight of a correctly classified
    row, or minus the weighted squared error. So a score can be updated row by row.
    """

    values: FloatArray
    y: FloatArray | IntArray
    is_regression: bool
    weights: FloatArray | None = None  # None if all are 1
    index: pd.Index | None = None  # the rows' labels, if the user's table had any

    def __len__(self) -> int:
        return len(self.y)

    def score_rows(
        self, predictions: FloatArray | IntArray, rows: IntArray | None = None
    ) -> FloatArray:
        """Return the row score of each prediction, for `rows` or for all rows."""
        selection = slice(None) if rows is None else rows
        y = self.y[selection]
        scores = -((predictions - y) ** 2) if self.is_regression else 1.0 * (predictions == y)
        return scores if self.weights is None else scores * self.weights[selection]

    @cached_property
    def scale(self) -> float:
        """The denominator of the score: the total weight, or the total sum of squares."""
        if not self.is_regression:
            return float(len(self) if self.weights is None else self.weights.sum())
        mean = self.y[0] + np.average(self.y - self.y[0], weights=self.weights)
        return float(-self.score_rows(mean).sum())

    def normalize_score(self, total: FloatArray) -> FloatArray:
        """Convert a sum of row scores to accuracy or R²."""
        if not self.is_regression:
            return total / self.scale
        # For a constant target, scikit-learn's R² is 1 if the fit is perfect and 0 otherwise.
        return 1 + total / self.scale if self.scale else 1.0 * (total == 0)
