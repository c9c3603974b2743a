"""The ordinary estimators, fitted on landmarks with gradients that the cluster computes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import dask
import dask.array as da
import numpy as np
from sklearn.base import clone, is_classifier

from mercer import _mercer, _ridge, _svc, _svr
from mercer._arguments import seed_of
from mercer._collections import blocks_of, paired
from mercer._kernel_estimator import KernelEstimator
from mercer._targets import class_factors
from mercer.dask import _tasks
from mercer.dask._partitions import Partitions

DEFAULT_LANDMARKS = 1000
_Self = TypeVar("_Self", bound="DaskEstimator")


class DaskEstimator(KernelEstimator):
    """The base of the estimators that take Dask collections."""

    landmarks: int | None

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Fit the model to rows that stay on their workers.

        Parameters
        ----------
        X : Dask array, Dask data frame or array-like
            The training rows.
        y : Dask array, Dask series or array-like
            The class or target of each row.
        sample_weight : Dask array, Dask series, array-like or None, default=None
            The weight of each row.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        self._validate_params()
        if self._is_precomputed() or self._gram_function():
            raise ValueError(
                "a precomputed kernel or a plain function needs the whole kernel matrix, which "
                "cannot be split among partitions; use a kernel name, expression or object, such "
                "as mercer.kernels.Custom for a function of your own"
            )
        if getattr(self, "probability", False) is True:
            raise ValueError("probability=True is not offered on Dask; calibrate on a sample")
        classify, seed = is_classifier(self), seed_of(self.random_state)
        partitions = Partitions(X, self._require_y(y), sample_weight, classify=classify)
        landmarks, targets = partitions.draw_landmarks(self.landmarks or DEFAULT_LANDMARKS, seed)
        classes = partitions.classes if classify else None
        factors = self._weigh_classes(partitions)
        shared = _tasks.SharedInput(clone(self), landmarks, classes, factors, seed)
        ask = partial(partitions.ask, dask.delayed(shared, traverse=False).persist())
        remote, sample = (partitions.rows.tolist(), ask), self._problem(landmarks, targets, None)
        # "balanced" has to count all the rows, and the learner sees only the landmarks.
        learner = self._learner(class_weight=factors.tolist()) if classify else self._learner()
        return self._run(partial(_mercer.fit_remotely, learner, sample[:2], remote, self.n_jobs))

    def predict(self, X: Any) -> Any:
        """Predict the class or target of each row.

        Parameters
        ----------
        X : Dask array, Dask data frame or array-like
            The rows.

        Returns
        -------
        y_pred : Dask array or ndarray
            The predictions, which are lazy if `X` is a Dask collection.
        """
        return self._by_partition("predict", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compute a classifier's accuracy or a regressor's R², on the workers.

        Parameters
        ----------
        X : Dask array, Dask data frame or array-like
            The rows.
        y : Dask array, Dask series or array-like
            The true class or target of each row.
        sample_weight : Dask array, Dask series, array-like or None, default=None
            How much each row counts in the score.

        Returns
        -------
        score : float
            The accuracy, or R².
        """
        others = {"y": self._require_y(y), "sample_weight": sample_weight}
        blocks = paired(X, others, self._delayed("predict"))
        if is_classifier(self):
            hits, weight = np.sum(dask.compute(*map(dask.delayed(_tasks.count_hits), blocks)), 0)
            _check_weight(weight)
            return float(hits / weight)
        totals = dask.compute(*map(dask.delayed(_tasks.sum_squares), blocks))
        return _r_squared([each for each in totals if each is not None])

    def _by_partition(self, method: str, X: Any) -> Any:
        empty = self._no_results(method, self._fitted())
        if not dask.is_dask_collection(X):
            return getattr(super(), method)(X)
        # Nothing is paired with these rows, so Dask may skip the columns that they do not need.
        blocks = blocks_of(X.optimize() if hasattr(X, "optimize") else X)
        lengths = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * len(blocks)
        arrays = [
            da.from_delayed(result, (length, *empty.shape[1:]), meta=empty)
            for result, length in zip(map(self._delayed(method), blocks), lengths, strict=True)
        ]
        return da.concatenate(arrays)

    def _delayed(self, method: str) -> Callable[[Any], Any]:
        """`method` as a function from a delayed block of rows to its delayed results."""
        empty = self._no_results(method, self._fitted())
        shared = dask.delayed(self, traverse=False)
        return lambda x: dask.delayed(_tasks.predict)(x, shared, method, empty)

    def _no_results(self, method: str, model: _mercer.Model) -> Any:
        """What `method` would return for no rows."""
        return np.empty(0)

    def _weigh_classes(self, partitions: Partitions) -> Any:
        given = getattr(self, "class_weight", None)
        if given == "balanced":
            return partitions.weights.mean() / partitions.weights
        return np.array(class_factors(given or {}, partitions.classes.tolist()))

    def _parameters(self) -> dict[str, Any]:
        return {**super()._parameters(), "landmarks": int(self.landmarks or DEFAULT_LANDMARKS)}


def _r_squared(totals: list[_tasks.Totals]) -> float:
    _check_weight(sum(each.weight for each in totals))
    weights, means, spreads, errors = map(np.array, zip(*totals, strict=True))
    shifts = means - means[0]
    spread = spreads.sum(0) + weights @ (shifts - weights @ shifts / weights.sum()) ** 2
    error = errors.sum(0)
    # As in scikit-learn, a constant target scores 1 if it is met and 0 if it is not.
    return float(np.mean(np.where(spread > 0, 1 - error / (spread + (spread == 0)), error == 0)))


def _check_weight(total: float) -> None:
    if not total > 0:
        raise ValueError("there are no rows with a weight above zero to score")


class SVC(DaskEstimator, _svc.SVC):
    """Support vector classification on Dask arrays and data frames.

    It has the parameters and fitted attributes of `mercer.SVC`, but always fits an approximate
    model on landmarks. `landmarks=None` means 1,000.

    Examples
    --------
    >>> import dask.array as da
    >>> from mercer.dask import SVC
    >>> X = da.random.default_rng(0).normal(size=(2000, 2), chunks=(500, 2))
    >>> y = (X**2).sum(axis=1) > 1
    >>> SVC(landmarks=30, C=10).fit(X, y).score(X, y) > 0.98
    True
    """

    def decision_function(self, X: Any) -> Any:
        """Compute the decision function for each row.

        Parameters
        ----------
        X : Dask array, Dask data frame or array-like
            The rows.

        Returns
        -------
        scores : Dask array or ndarray
            As for `mercer.SVC`. They are lazy if `X` is a Dask collection.
        """
        return self._by_partition("decision_function", X)

    def _no_results(self, method: str, model: _mercer.Model) -> Any:
        if method == "predict":
            return self.classes_[:0]
        by_pair = self.decision_function_shape == "ovo"
        columns = len(model.intercepts()) if by_pair else len(self.classes_)
        return np.empty(0 if len(self.classes_) == 2 else (0, columns))


class SVR(DaskEstimator, _svr.SVR):
    """Support vector regression on Dask arrays and data frames.

    It has the parameters and fitted attributes of `mercer.SVR`, but always fits an approximate
    model on landmarks. `landmarks=None` means 1,000.
    """


class KernelRidge(DaskEstimator, _ridge.KernelRidge):
    """Kernel ridge regression on Dask arrays and data frames.

    It has the parameters and fitted attributes of `mercer.KernelRidge`, but always fits an
    approximate model on landmarks. `landmarks=None` means 1,000.
    """

    def _no_results(self, method: str, model: _mercer.Model) -> Any:
        return self._shaped(np.empty((0, len(model.intercepts()))))
