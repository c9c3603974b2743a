"""Finds mercer's estimator inside a search or a pipeline."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mercer import _mercer
from mercer._estimator import Estimator
from mercer._kernel_estimator import KernelEstimator
from mercer._warnings import warn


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
    estimator._trained()

    def samples(X: Any) -> _mercer.Samples:
        for step in steps:
            X = step.transform(X)
        return estimator._samples(X)

    return estimator, samples


def model_to_write(model: object, writer: str, pipeline_advice: str) -> _mercer.Model:
    """The model of an estimator or a search, for the function `writer` to put in a file."""
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, Estimator):
        raise TypeError(
            f"{writer} takes a fitted mercer estimator, not {type(model).__name__}; "
            f"{pipeline_advice}"
        )
    fitted = model._labelled()
    if isinstance(model, KernelEstimator) and model._function_rows() is not None:
        raise ValueError(
            "the kernel is a Python function, and a model file holds no code; write the kernel as "
            "an expression, or pickle the model"
        )
    counts_votes = len(fitted.classes) > 2 and not fitted.has_probabilities
    if counts_votes and getattr(model, "break_ties", False):
        warn(
            f"{writer} does not keep break_ties, so a tie in votes will go to the earliest class; "
            "a pickle keeps it"
        )
    return fitted
