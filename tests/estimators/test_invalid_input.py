"""Invalid input raises an error that names the column or parameter, and the fix."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz import CARTClassifier

X = pd.DataFrame({"size": [1.0, 2, 3], "sky": ["sun", "rain", "sun"]})
y = pd.Series(["a", "b", "a"], name="play")
model = dtviz.CARTClassifier().fit(X, y)


def fit_cart(X=X, y=y, sample_weight=None, **params):
    return dtviz.CARTClassifier(**params).fit(X, y, sample_weight)


CALLS_BY_MESSAGE = {
    "X has no rows. Pass": lambda: fit_cart(X[:0], y[:0]),
    "X has 3 rows but y has 2. Pass one value": lambda: fit_cart(y=y[:2]),
    "column 'play'.* missing .* 1 row: 1.*drop that row": lambda: fit_cart(y=y.mask(y == "b")),
    "'size' holds an infinite value in row 2. Replace": lambda: fit_cart(X.replace(3, np.inf)),
    "'size' holds an infinite value in row 0": lambda: model.predict(X.replace(1, -np.inf)),
    "Unknown criterion 'entropi'. Did you mean 'entropy'": lambda: fit_cart(criterion="entropi"),
    "Unknown criterion 'gini'.*'squared_error'": lambda: dtviz.CARTRegressor("gini").fit(
        X, X["size"]
    ),
    "Unknown branching 'two'.*'binary'": lambda: fit_cart(branching="two"),
    "X lacks 'sky'.*Add each": lambda: model.predict(X[["size"]]),
    "'size' had the type 'number' in training, but now holds 'big'": lambda: model.predict(
        X.assign(size="big")
    ),
    "two columns named 'size'. Rename": lambda: fit_cart(X[["size", "size"]]),
    r"write table\[\['name'\]\]": lambda: fit_cart(X["size"]),
    "y is continuous.*Use CARTRegressor": lambda: fit_cart(y=[0.5, 1, 2]),
    "Regression needs numbers.*CARTClassifier": lambda: dtviz.CARTRegressor().fit(X, y),
    "No label in y is known: it holds 0, 1, but the classes are 'a', 'b'": lambda: model.score(
        X, [0, 1, 0]
    ),
    "sample_weight must hold finite numbers": lambda: fit_cart(sample_weight=[1, -1, 1]),
    "Every sample_weight is zero": lambda: fit_cart(sample_weight=[0, 0, 0]),
    "class_weight names 'A'.*Did you mean 'a'": lambda: fit_cart(class_weight={"A": 2}),
    "max_depth must be None or an integer": lambda: fit_cart(max_depth=2.5),
    "min_samples_leaf must be an integer": lambda: fit_cart(min_samples_leaf=-1),
    "max_features must be None, 'sqrt'": lambda: fit_cart(max_features="auto"),
    "ccp_alpha must be a number from 0": lambda: fit_cart(ccp_alpha=float("nan")),
    r"not fitted. Call fit\(X, y\)": lambda: dtviz.CARTClassifier().predict(X),
    "x has 3 rows but y has 1": lambda: dtviz.gain(X.sky, ["a"]),
    "x is missing in every row": lambda: dtviz.gain([None, None], ["a", "b"]),
    "differ in length: {'a': 3, 'b': 1}": lambda: fit_cart({"a": [1, 2, 3], "b": [1]}),
    "y varies by less than": lambda: dtviz.CARTRegressor().fit(X, [0, 1e-200, 0]),
    r"sample_weight .* to 1e\+100": lambda: fit_cart(sample_weight=[1e308] * 3),
    "y has no rows": lambda: dtviz.entropy([]),
    "'sky' holds categories, so pass subset=": lambda: dtviz.gain(X.sky, y, threshold=1),
    "has no category 'sunn'.*Did you mean 'sun'": lambda: dtviz.gini_index(
        X.sky, y, subset=["sunn"]
    ),
    "There is no column 'sise'. Did you mean 'size'": lambda: model.tree_.schema.get_index("sise"),
    "Pass both X_valid and y_valid": lambda: dtviz.cost_complexity_path(model, X),
    "X_valid has 3 rows but y_valid has 2": lambda: dtviz.post_prune(model, X, y[:2]),
    "alpha must be a number from 0 up": lambda: dtviz.prune_at(model, -1),
    "scoring must be one name": lambda: dtviz.choose_alpha(model, X, y, 2, scoring=["accuracy"]),
    "sample_weight is zero in every row of a fold": lambda: dtviz.choose_alpha(
        model, X, y, cv=3, sample_weight=[1, 1, 0]
    ),
    "cv must be from 2 to 3": lambda: dtviz.choose_alpha(model, X, y),
}
MIXED_X, MIXED_Y = (
    pd.DataFrame({"a": range(12), "b": ["u", "v", None] * 4}),
    ["no"] * 6 + ["yes"] * 6,
)


@pytest.mark.parametrize("message", CALLS_BY_MESSAGE)
def test_invalid_input_raises_value_error(message):
    with pytest.raises(ValueError, match=message):
        CALLS_BY_MESSAGE[message]()


def test_post_prune_rejects_unfitted_model():
    with pytest.raises(TypeError, match="Fit one first"):
        dtviz.post_prune(dtviz.CARTClassifier(), X, y)


def test_wrong_model_type_raises_error():
    for model in (DecisionTreeClassifier(), CARTClassifier):
        with pytest.raises(ValueError, match="must be a dtviz model"):
            dtviz.choose_alpha(model, MIXED_X[["a"]], MIXED_Y)
    with pytest.raises(TypeError, match="grows its own tree"):
        dtviz.pre_prune(
            CARTClassifier().fit(MIXED_X, MIXED_Y).tree_, MIXED_X, MIXED_Y, MIXED_X, MIXED_Y
        )
    with pytest.raises(TypeError, match="best_estimator_"):
        dtviz.draw(GridSearchCV(CARTClassifier(), {"max_depth": [1]}, cv=2).fit(MIXED_X, MIXED_Y))
