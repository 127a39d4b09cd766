"""Local search for a good hyperplane through a node's points.

Finding the best one is NP-hard, so this is hill climbing: start from an initial direction, rotate
it while the gain rises, and then drop the features that the gain does not need. For a few dozen
points in two features the rotations cover every distinct partition, so the result is optimal.
"""

import numpy as np
from scipy.special import expit

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import WEIGHT_TOLERANCE
from dtviz.oblique.feature_matrix import Hyperplane, NodeFeatureMatrix

_MAX_POINTS = 2000  # more points hardly change the direction
_MAX_ITERATIONS = 6
_MAX_LOGISTIC_CLASSES = 10
# Limits on directions × points in one iteration. The first allows 40 points in two features.
_MAX_EXHAUSTIVE_SIZE, _MAX_GRID_SIZE = 32_000, 12_000
_RIDGE = 1e-8
_NEWTON_STEPS = 16


def find_hyperplane(matrix: NodeFeatureMatrix) -> Hyperplane:
    """Return the best hyperplane that the search finds."""
    subsample = matrix.subsample_points(_MAX_POINTS)
    initial = np.vstack([np.eye(len(matrix.points)), _fit_logistic_directions(subsample)])
    plane = subsample.find_best_hyperplane(initial)
    for _ in range(_MAX_ITERATIONS):
        previous = plane
        plane = subsample.find_best_hyperplane(_list_rotations(subsample, plane.direction))
        if plane.gain <= previous.gain + WEIGHT_TOLERANCE:
            break
    plane = _drop_features(subsample, plane)
    return plane if subsample is matrix else matrix.find_best_hyperplane(plane.direction[None])


def _fit_logistic_directions(matrix: NodeFeatureMatrix) -> FloatArray:
    """Return logistic regression's directions for each of the largest classes against the rest.

    Newton's early iterates are smooth and the late ones sharp, so some of each are returned.
    """
    class_weights = matrix.counts.sum(axis=1)
    largest = (-class_weights).argsort(kind="stable")[: np.count_nonzero(class_weights)]
    counts = matrix.counts / matrix.counts.sum()
    positives = counts[largest[: 1 if len(largest) == 2 else _MAX_LOGISTIC_CLASSES]]
    weights = counts.sum(axis=0)
    x = np.vstack([matrix.points, np.ones(len(matrix))])
    coefficients, ridge = np.zeros((len(positives), len(x))), _RIDGE * np.eye(len(x))
    iterates = []
    for _ in range(_NEWTON_STEPS):
        p = expit(coefficients @ x)
        gradient = (positives - weights * p) @ x.T - _RIDGE * coefficients
        hessian = (x * (weights * p * (1 - p))[:, None]) @ x.T + ridge
        coefficients = coefficients + np.linalg.solve(hessian, gradient[..., None])[..., 0]
        iterates.append(coefficients[:, :-1])
    directions = np.vstack(iterates[::3])
    directions[np.abs(directions) < 1e-6] = 0
    return directions[directions.any(axis=1)]


def _list_rotations(matrix: NodeFeatureMatrix, direction: FloatArray) -> FloatArray:
    """Return `direction`, and its rotations toward and away from each feature's axis."""
    normals = np.eye(len(direction)) - np.outer(direction, direction)
    norms = np.linalg.norm(normals, axis=1)
    # In two dimensions there is only one plane of rotation.
    usable = [norms.argmax()] if len(direction) == 2 else (norms > 1e-4).nonzero()[0]
    normals = normals[usable] / norms[usable, None]
    n = len(matrix)
    if len(normals) * n * n * (n - 1) / 2 <= _MAX_EXHAUSTIVE_SIZE:
        angles = _list_distinct_angles(direction @ matrix.points, normals @ matrix.points)
    else:
        half_count = min(max(_MAX_GRID_SIZE // (2 * n * len(normals)), 4), 40)
        steps = np.linspace(-1, 1, 2 * half_count, endpoint=False) + 0.5 / half_count
        angles = (np.pi / 2 * steps * np.abs(steps))[None]  # the grid is finest at small angles
    rotated = np.cos(angles)[..., None] * direction + np.sin(angles)[..., None] * normals[:, None]
    return np.vstack([direction, *rotated])


def _list_distinct_angles(along: FloatArray, across: FloatArray) -> FloatArray:
    """Return one angle for each order of the projections, which changes where two are equal."""
    i, j = np.tri(len(along), k=-1, dtype=bool).nonzero()
    critical = np.sort(np.arctan2(along[j] - along[i], across[:, i] - across[:, j]) % np.pi, axis=1)
    return critical + np.diff(critical, append=critical[:, :1] + np.pi) / 2


def _drop_features(matrix: NodeFeatureMatrix, plane: Hyperplane) -> Hyperplane:
    """Drop one feature after another, while the gain does not fall."""
    while len(used := plane.direction.nonzero()[0]) > 2:
        sparser = matrix.find_best_hyperplane(
            plane.direction * (1 - np.eye(len(plane.direction))[used])
        )
        if sparser.gain < plane.gain - WEIGHT_TOLERANCE:
            break
        plane = sparser
    return plane
