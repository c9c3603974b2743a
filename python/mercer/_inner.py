"""Finds mercer's estimator inside a search, a pipeline or a `TransformedTargetRegressor`."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.utils.validation import check_is_fitted

from mercer import _mercer
from mercer._estimator import Estimator
from mercer._targets import Floats


class Inner(NamedTuple):
    """A fitted estimator, and what its rows and targets go through first."""

    estimator: Estimator
    steps: list[Any]
    target_steps: list[Any]

    def rows(self, X: Any) -> Any:
        for step in self.steps:
            X = step.transform(X)
        return X

    def samples(self, X: Any) -> _mercer.Samples:
        return self.estimator._samples(self.rows(X))

    def targets(self, y: Any) -> Any:
        """The user's targets in the estimator's units."""
        for step in self.target_steps if y is not None else []:
            columns = np.asarray(y, np.float64).reshape(len(y), -1)
            y = np.reshape(step.transform(columns), np.shape(y))
        return y

    def user_targets(self, values: Floats) -> Floats:
        """The estimator's targets, with a column for each, in the user's units."""
        for step in reversed(self.target_steps):
            values = np.asarray(step.inverse_transform(values), np.float64)
        return values


def unwrap(model: Any) -> Inner:
    """The fitted estimator in `model`."""
    steps: list[Any] = []
    target_steps = []
    while not isinstance(model, Estimator):
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif hasattr(model, "steps"):
            steps += [model[:-1]] if len(model) > 1 else []
            model = model[-1]
        elif isinstance(model, TransformedTargetRegressor):
            check_is_fitted(model)
            target_steps.append(model.transformer_)
            model = model.regressor_
        else:
            raise TypeError(
                "model must be a fitted mercer estimator, or a search, pipeline or "
                f"TransformedTargetRegressor that ends in one, not {type(model).__name__}"
            )
    model._trained()
    return Inner(model, steps, target_steps)
