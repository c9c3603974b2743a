"""What runs on the workers. No task keeps anything, so Dask can run any of them again."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

from mercer import _mercer
from mercer._input import as_samples, select_rows
from mercer._targets import Floats, check_values, check_weights, encode_labels


class Partition(NamedTuple):
    """The rows of one partition whose weight is above 0."""

    x: Any
    # A column for each target; for a classifier, one of positions in `classes`.
    targets: Floats
    weights: Floats
    classes: Any


class ClassCounts(NamedTuple):
    """How many rows, and how much weight, a partition has in each of its classes."""

    classes: Any
    rows: Any
    weights: Any


class SharedInput(NamedTuple):
    """What every partition needs for its terms of the gradient and the Hessian."""

    # An unfitted copy, for its kernel and `n_jobs`.
    estimator: Any
    landmarks: Any
    classes: Any
    class_weights: Any
    seed: int


class Totals(NamedTuple):
    """What a partition adds to R², with an entry for each target."""

    weight: float
    mean: Floats
    # The weighted sums of squares of y less its mean, and of y less the predictions.
    spread: Floats
    error: Floats


def prepare(rows: tuple[Any, Any, Any], classify: bool) -> Partition:
    x, y, weights = rows
    weights = _weights(weights, x.shape[0])
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must hold finite numbers, each 0 or more")
    if not (kept := weights > 0).all():
        x, y, weights = select_rows(x, np.flatnonzero(kept)), y[kept], weights[kept]
    if not len(y):
        return Partition(x, np.empty((0, 1)), weights, np.empty(0))
    classes, y = encode_labels(y) if classify else (np.zeros(1), check_values(y, many=True))
    return Partition(x, y.astype(np.float64).reshape(len(y), -1), weights, classes)


def count_classes(part: Partition, classify: bool) -> ClassCounts:
    classes = _row_classes(part, classify)
    return ClassCounts(part.classes, np.bincount(classes), np.bincount(classes, part.weights))


def take_rows(part: Partition, classify: bool, ranks: Any) -> tuple[Any, Any]:
    """The rows that come at `ranks` when sorted by class, and their `y`."""
    classes = _row_classes(part, classify)
    rows = np.argsort(classes, kind="stable")[ranks]
    y = part.classes[classes[rows]] if classify else part.targets[rows]
    return select_rows(part.x, rows), y


def answer(part: Partition, number: int, shared: SharedInput, target: int, question: Floats) -> Any:
    """The partition's term of the gradient or Hessian that the solver's `question` asks for."""
    targets, weights = part.targets[:, target], part.weights
    if shared.classes is not None:
        positions = np.searchsorted(shared.classes, part.classes)[targets.astype(np.intp)]
        targets, weights = positions.astype(np.float64), weights * shared.class_weights[positions]
    return _mercer.answer(
        (shared.estimator._kernel(), as_samples(shared.landmarks)),
        aligned(question),
        (as_samples(part.x), aligned(targets), aligned(weights)),
        shared.seed + number,
        _threads(shared.estimator),
    )


def aligned(values: Floats) -> Floats:
    """An array that has crossed the network may start at any byte."""
    return np.require(values, requirements=["C", "A"])


def add(*answers: Floats) -> Floats:
    total = answers[0].copy()
    for other in answers[1:]:
        total += other
    return total


def predict(x: Any, estimator: Any, method: str, empty: Any) -> Any:
    if not x.shape[0]:
        return empty
    local = object.__new__(type(estimator))
    vars(local).update(vars(estimator), n_jobs=_threads(estimator))
    return getattr(local, method)(x)


def count_hits(rows: tuple[Any, Any, Any]) -> tuple[float, float]:
    """The weight of the rows whose predicted class is right, and that of all."""
    predicted, y, weights = rows
    weights = _weights(weights, len(y))
    return weights[predicted == y.reshape(predicted.shape)].sum(), weights.sum()


def sum_squares(rows: tuple[Any, Any, Any]) -> Totals | None:
    predicted, y, weights = rows
    weights = _weights(weights, len(y))
    if not weights.any():
        return None
    y = check_values(y, many=True).reshape(len(y), -1)
    # Measured from the first row, a constant target has a spread of exactly 0.
    mean = y[0] + weights @ (y - y[0]) / weights.sum()
    errors = y - predicted.reshape(y.shape)
    return Totals(weights.sum(), mean, weights @ (y - mean) ** 2, weights @ errors**2)


def _weights(given: Any, rows: int) -> Floats:
    weights = check_weights(given, rows)
    return np.ones(rows) if weights is None else weights


def _row_classes(part: Partition, classify: bool) -> Any:
    return part.targets[:, 0].astype(np.intp) if classify else np.zeros(len(part.weights), np.intp)


def _threads(estimator: Any) -> Any:
    """A worker's tasks share one pool, which should have as many threads as the worker."""
    if estimator.n_jobs is None and (distributed := sys.modules.get("distributed")):
        try:
            return distributed.get_worker().state.nthreads
        except ValueError:  # This process is not a worker.
            pass
    return estimator.n_jobs
