"""Finds mercer's estimator inside a search or a pipeline."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mercer import _mercer
from mercer._estimator import Estimator


def unwrap(model: Any) -> tuple[Estimator, Callable[[Any], _mercer.Samples]]:
    """The fitted estimator in `model`, and what makes its samples of the rows given to `model`."""
    steps: list[Any] = []
    while not isinstance(model, Estimator):
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif hasattr(model, "steps"):
            steps += [model[:-1]] if len(model) > 1 else []
            model = model[-1]
        else:
            raise TypeError(
                "model must be a fitted mercer estimator, or a search or pipeline that ends in "
                f"one, not {type(model).__name__}"
            )
    estimator = model
    estimator._fitted()

    def samples(X: Any) -> _mercer.Samples:
        for step in steps:
            X = step.transform(X)
        return estimator._samples(X)

    return estimator, samples
