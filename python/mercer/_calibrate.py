"""Intervals, probabilities and thresholds for any estimator, from its predictions out of fold."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import cross_validate
from sklearn.utils.validation import has_fit_parameter

from mercer import _mercer
from mercer._arguments import seed_of
from mercer._estimator import Classifier, Regressor
from mercer._inner import unwrap
from mercer._input import in_memory
from mercer._splits import splits_of
from mercer._targets import Floats, check_weights
from mercer._warnings import warn_of

_Model = TypeVar("_Model")


def calibrate(
    estimator: _Model,
    X: Any,
    y: Any,
    *,
    threshold: float | str | None = None,
    cv: Any = 5,
    groups: Any = None,
    sample_weight: Any = None,
) -> _Model:
    """Fit a copy of an estimator, and calibrate it by cross-validation.

    A regressor gains conformal prediction intervals, which `predict_interval` returns. A classifier
    gains `predict_proba`, and its `predict` follows any `threshold`. `save` and `to_onnx` keep the
    calibration.

    Parameters
    ----------
    estimator : estimator
        One of mercer's regressors or classifiers, alone or inside a pipeline, a search or a
        `TransformedTargetRegressor`.
    X : array-like, sparse matrix or data frame
        The training rows.
    y : array-like
        The class or target of each row.
    threshold : float, str or None, default=None
        For two classes, the probability at or above which `classes_[1]` is predicted. Give "f1",
        "balanced_accuracy" or "accuracy" to choose the best one for that metric. The result is in
        `threshold_`.
    cv : int, cross-validation splitter or iterable, default=5
        A number of random folds, or any other splits, such as a `TimeSeriesSplit`.
    groups : array-like of shape (n_samples,) or None, default=None
        The group of each row, such as a patient. A group's rows are held out together. A search or
        an automatic model is given the groups too.
    sample_weight : array-like of shape (n_samples,) or None, default=None
        How much each row counts, in the fits and in the calibration.

    Returns
    -------
    model : estimator
        The copy, fitted to all the rows.

    Examples
    --------
    >>> import mercer, numpy
    >>> X = numpy.linspace(0, 6, 200)[:, None]
    >>> y = numpy.sin(X[:, 0]) + numpy.random.default_rng(0).normal(0, 0.2, 200)
    >>> model = mercer.calibrate(mercer.SVR(), X, y)
    >>> model.predict_interval([[1.6]], coverage=0.9).round(1).tolist()
    [[0.7, 1.4]]
    """
    X, y, sample_weight, groups = in_memory(X, y=y, sample_weight=sample_weight, groups=groups)
    rule = None if threshold is None else str(threshold)
    given = {"sample_weight": sample_weight, "groups": groups}
    keys = {name: _fit_key(estimator, name) for name, value in given.items() if value is not None}
    params = {key: given[name] for name, key in keys.items() if key}
    model: _Model = clone(estimator).fit(X, y, **params)
    whole = unwrap(model)
    inner = whole.estimator
    if not isinstance(inner, Classifier | Regressor):
        raise TypeError(f"calibrate takes a classifier or a regressor, not {type(inner).__name__}")
    samples, seed = whole.samples(X), seed_of(inner.random_state)
    weights = check_weights(sample_weight, samples.rows)
    target, weights = inner._target(whole.targets(y), samples.rows, weights)
    _mercer.check_threshold(rule, target)
    splits, classes = splits_of(cv, y, groups, target, seed), inner._model.classes
    values: list[Floats] = []

    def keep_values(fitted: Any, held_out: Any, _: Any) -> float:
        if isinstance(inner, Regressor):
            # Each fold may have transformed the target in its own way.
            predictions = whole.targets(fitted.predict(held_out))
            values.append(np.reshape(predictions, (len(predictions), -1)))
            return 0.0
        own = unwrap(fitted)
        fold = own.estimator
        if fold._model.classes != classes:
            raise ValueError("a fold has no training rows of one class; pass a stratified cv")
        values.append(fold._model.decision_values(own.samples(held_out), fold.n_jobs))
        return 0.0

    cross_validate(
        estimator, X, y, cv=splits, scoring=keep_values, params=params, error_score="raise"
    )
    problem, plain = (samples, target, weights), inner._model
    inner._adopt(_mercer.calibrate(plain, problem, splits, values, rule, seed, inner.n_jobs))
    warn_of(inner._model.notices[len(plain.notices) :])
    if "probability" in inner.get_params(deep=False):
        inner.set_params(probability=True)
    return model


def predict_interval(model: Any, X: Any, coverage: float = 0.9) -> Floats:
    """Compute prediction intervals with a regressor, even inside a pipeline.

    Unlike the regressor's own `predict_interval` method, this function reaches inside a pipeline, a
    search or a `TransformedTargetRegressor`. The intervals are in the units of the original target.

    Parameters
    ----------
    model : fitted estimator
        An `AutoRegressor`, a Gaussian process, or the result of `calibrate`.
    X : array-like, sparse matrix or data frame
        The rows, with the same columns as in training.
    coverage : float, default=0.9
        The fraction of true targets that the intervals should contain, between 0 and 1.

    Returns
    -------
    intervals : ndarray of shape (n_samples, 2) or (n_samples, n_targets, 2)
        The lower and the upper end of each interval.

    Examples
    --------
    >>> import mercer, numpy
    >>> from sklearn.pipeline import make_pipeline
    >>> X = numpy.linspace(0, 600, 200)[:, None]
    >>> y = X[:, 0] / 100 + numpy.random.default_rng(0).normal(0, 0.2, 200)
    >>> model = mercer.calibrate(make_pipeline(mercer.Prepare(), mercer.SVR()), X, y)
    >>> mercer.predict_interval(model, [[300]], coverage=0.99).round().tolist()
    [[2.0, 4.0]]
    """
    whole = unwrap(model)
    inner = whole.estimator
    if not isinstance(inner, Regressor):
        raise TypeError(f"only a regressor has intervals, and {type(inner).__name__} is not one")
    ends = inner._intervals(whole.samples(X), coverage)
    sides = [whole.user_targets(ends[..., side].reshape(len(ends), -1)) for side in (0, 1)]
    # A falling transformation swaps the ends.
    return np.sort(np.stack(sides, axis=-1)).reshape(ends.shape)


def _fit_key(estimator: Any, name: str) -> str | None:
    """The argument of `fit` that takes the weights or the groups inside, if any takes them."""
    if hasattr(estimator, "steps"):
        step, last = estimator.steps[-1]
        key = _fit_key(last, name)
        return key and f"{step}__{key}"
    if hasattr(estimator, "regressor"):
        return _fit_key(estimator.regressor, name)
    if hasattr(estimator, "estimator"):
        return name if name == "groups" else _fit_key(estimator.estimator, name)
    return name if name != "groups" or has_fit_parameter(estimator, name) else None
