"""Estimators that take a raw table and need no settings, because they learn their own kernel."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any, ClassVar, TypeVar

import numpy as np
from scipy import sparse

from mercer import _mercer
from mercer._arguments import Seed, seed_of
from mercer._columns import RawColumn
from mercer._estimator import (
    CONSTRAINTS,
    Classifier,
    ClassWeight,
    Estimator,
    Problem,
    Regressor,
)
from mercer._input import in_memory
from mercer._prepare import check_width, learn_preparation
from mercer._progress import ProgressBar
from mercer._raw_input import prepared, raw_table, table_to_predict
from mercer._records import as_records
from mercer._sklearn import one_of
from mercer._splits import group_numbers, splits_of
from mercer._structured import Wanted
from mercer._targets import Floats, warn_of_leak
from mercer._warnings import warn
from mercer.kernels._base import Expression, Kernel

_Self = TypeVar("_Self", bound="_Auto")

# For each value of `scoring`, the library's metric and the sign that it is given.
_CLASS_SCORING = {
    "accuracy": ("accuracy", 1),
    "average_precision": ("average-precision", 1),
    "balanced_accuracy": ("balanced-accuracy", 1),
    "f1": ("f1", 1),
    "neg_brier_score": ("brier", -1),
    "neg_log_loss": ("log-loss", -1),
    "roc_auc": ("auc", 1),
}
_REGRESSION_SCORING = {
    "mae": ("mae", 1),
    "neg_mean_absolute_error": ("mae", -1),
    "neg_root_mean_squared_error": ("rmse", -1),
    "r2": ("r2", 1),
    "rmse": ("rmse", 1),
}
_SCORING = _CLASS_SCORING | _REGRESSION_SCORING


class _Auto(Estimator):
    """The base of `AutoClassifier` and `AutoRegressor`."""

    _kind = "auto"
    _shares_searches = False
    _constraints: ClassVar[dict[str, list[Any]]] = CONSTRAINTS | {
        "cv": ["cv_object"],
        "threshold": [Real, str, None],
    }

    scoring: str | None
    cv: Any
    # -1 if the fit's `scoring` was one of scikit-learn's negated errors.
    _score_sign = 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    @property
    def validation_score_(self) -> float:
        """The score on held-out rows."""
        return self._score_sign * self._trained().learned()[1]

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the effect on the predictions."""
        model = self._trained()
        shares = np.zeros(model.count_columns())
        for column, share in model.learned()[2]:
            shares[column] = share
        kept: Floats = np.delete(shares, model.target_columns())
        return kept

    @property
    def kernel_(self) -> Kernel:
        """The learned kernel."""
        return Expression(_mercer.Preparation.kernel_text(self._trained()))

    def _fit_raw(self: _Self, X: Any, y: Any, sample_weight: Any, groups: Any) -> _Self:
        self._validate_params()
        self._forget()
        X, y, sample_weight, groups = in_memory(X, y=y, sample_weight=sample_weight, groups=groups)
        self._require_y(y)
        preparation = None
        if sparse.issparse(X):
            # Scaling would fill in the zeros, and the learned kernel does not need it.
            problem = self._problem(X, y, sample_weight)
        else:
            table, remedy = raw_table(X), "give it a categorical dtype"
            preparation, weights = learn_preparation(self, table, sample_weight, "standard", remedy)
            if isinstance(self.cv, Integral | None) and groups is None:
                _warn_of_time_order(table)
            samples = preparation.apply(*table)[0]
            problem = Problem(samples, *self._target(y, samples.rows, weights))
        warn_of_leak(X, y)
        learner = self._validating_learner(y, groups, problem.target)

        def train(bar: ProgressBar | None) -> _mercer.Model:
            model = learner.fit(*problem, self.n_jobs, bar)
            return preparation.attach(model) if preparation else model

        return self._run(train)

    def _validating_learner(self, y: Any, groups: Any, target: _mercer.Target) -> _mercer.Learner:
        metric, self._score_sign = _SCORING.get(self.scoring or "", (self.scoring, 1))
        threshold, splits = getattr(self, "threshold", None), None
        if self.cv is not None:
            splits, groups = splits_of(self.cv, y, groups, target, seed_of(self.random_state)), None
        rule = None if threshold is None else str(threshold)
        return self._learner().validated(metric, splits, group_numbers(groups), rule)

    def _recall_scoring(self, model: _mercer.Model) -> None:
        """Name the metric of a model from a file, without a change of sign if there is a choice."""
        metric = model.learned()[0]
        names = [(sign, name) for name, (own, sign) in _SCORING.items() if own == metric]
        self._score_sign, self.scoring = max(names, default=(1, None))

    def _samples(self, X: Any) -> _mercer.Samples:
        model = self._trained()
        # Columns with names are found by them, so they may have moved, and others may be there.
        by_name = (hasattr(X, "columns") or as_records(X)) and "feature_names_in_" in vars(self)
        if by_name or not (model.takes_tables and "n_features_in_" in vars(self)):
            return super()._samples(X)
        if sparse.issparse(X):
            return self._read(X, reset=False)
        columns, _ = table_to_predict(X, Wanted.like(model.basis))
        check_width(self, len(columns))
        return prepared(model, columns, None)


def _warn_of_time_order(table: tuple[list[RawColumn], list[str] | None]) -> None:
    if name := _mercer.timeline(*table):
        warn(
            f"the rows are in the order of {name!r}, and random validation lets the model train on "
            "later rows than it is scored on, so validation_score_ may be too good; pass "
            "cv=TimeSeriesSplit() to score it on later rows only"
        )


class AutoClassifier(Classifier, _Auto):
    """A classifier for a raw table, with no hyperparameters to tune.

    It prepares the columns, learns a kernel from the data, and calibrates its probabilities on
    held-out rows. `X` may be a pandas or Polars frame with missing values, categories, dates and
    text.

    Parameters
    ----------
    scoring : str or None, default=None
        The metric of `validation_score_`: "accuracy" (the default), "balanced_accuracy", "f1",
        "roc_auc", "average_precision", "neg_log_loss" or "neg_brier_score". It does not affect the
        model.
    cv : int, cross-validation splitter, iterable or None, default=None
        The splits to validate on. By default, a fraction of the rows is held out, or a small table
        is cross-validated. For rows in time order, pass a `TimeSeriesSplit`.
    time_limit : float or None, default=None
        A limit in seconds. To meet it, the kernel is learned for less time, and fitted to fewer
        rows.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory. It
        limits the number of rows for which the fit is exact.
    verbose : bool, default=False
        Show a progress bar.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weight of each class's rows. "balanced" gives every class the same total. The
        weights shift the probabilities.
    threshold : float, str or None, default=None
        For two classes, the probability at or above which `classes_[1]` is predicted. Give "f1",
        "balanced_accuracy" or "accuracy" to choose the best one for that metric on the held-out
        rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, as they were given.
    threshold_ : float or None
        The threshold, as a probability. `validation_score_` is measured before it is applied.
    validation_score_ : float
        The score on held-out rows, which took no part in learning the kernel or in the fit that was
        scored.
    feature_importances_ : ndarray of shape (n_features_in_,)
        How much each column of `X` affects the predictions, as shares that add up to 1. They are
        all 0 if the model does no better than chance on the held-out rows.
    kernel_ : mercer.kernels.Kernel
        The learned kernel. It takes rows as `mercer.Prepare` returns them.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = AutoClassifier().fit(X, y)
    >>> model.validation_score_ > 0.9, X.columns[model.feature_importances_.argmax()][:5]
    (True, 'petal')
    """

    _constraints: ClassVar[dict[str, list[Any]]] = _Auto._constraints | {
        "scoring": [one_of(*_CLASS_SCORING), None]
    }

    def __init__(
        self,
        *,
        scoring: str | None = None,
        cv: Any = None,
        time_limit: float | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        cache_size: float | None = None,
        verbose: bool | int = False,
        class_weight: ClassWeight = None,
        threshold: float | str | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> AutoClassifier:
        """Learn a kernel and fit the classifier.

        Parameters
        ----------
        X : data frame, array-like or sparse matrix
            The training rows. A pandas or Polars frame may have missing values, categories, dates
            and text.
        y : array-like of shape (n_samples,)
            The class of each row.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each row. A weight of 2 is the same as giving the row twice.
        groups : array-like of shape (n_samples,) or None, default=None
            The group of each row, such as a patient. A group's rows are held out together.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        return self._fit_raw(X, y, sample_weight, groups)

    def decision_function(self, X: Any) -> Floats:
        """Compute the decision function for each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, the log-odds of `classes_[1]`. With more, a score for each class.
        """
        return self._scores(X)

    def predict_proba(self, X: Any) -> Floats:
        """Estimate the calibrated probability of each class.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            A column for each class, in the order of `classes_`.
        """
        return self._apply(_mercer.Model.probabilities, X)

    def predict_log_proba(self, X: Any) -> Floats:
        """Estimate the log probability of each class.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        log_probabilities : ndarray of shape (n_samples, n_classes)
            The natural logarithm of `predict_proba`.
        """
        return np.log(self.predict_proba(X))


class AutoRegressor(Regressor, _Auto):
    """A regressor for a raw table, with no hyperparameters to tune.

    It prepares the columns, learns a kernel from the data, and calibrates prediction intervals on
    held-out rows. `X` may be a pandas or Polars frame with missing values, categories, dates and
    text, and `y` may be in any unit.

    Parameters
    ----------
    scoring : str or None, default=None
        The metric of `validation_score_`: "r2" (the default), "rmse" or "mae", or scikit-learn's
        "neg_root_mean_squared_error" or "neg_mean_absolute_error". It does not affect the model.
    cv : int, cross-validation splitter, iterable or None, default=None
        The splits to validate on. By default, a fraction of the rows is held out, or a small table
        is cross-validated. For rows in time order, pass a `TimeSeriesSplit`.
    time_limit : float or None, default=None
        A limit in seconds. To meet it, the kernel is learned for less time, and fitted to fewer
        rows.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory. It
        limits the number of rows for which the fit is exact.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    validation_score_ : float
        The score on held-out rows, which took no part in learning the kernel or in the fit that was
        scored.
    feature_importances_ : ndarray of shape (n_features_in_,)
        How much each column of `X` affects the predictions, as shares that add up to 1. They are
        all 0 if the model does no better than chance on the held-out rows.
    kernel_ : mercer.kernels.Kernel
        The learned kernel. It takes rows as `mercer.Prepare` returns them.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> model = AutoRegressor().fit(X, 1e6 * np.sin(X[:, 1]))
    >>> model.validation_score_ > 0.9, int(model.feature_importances_.argmax())
    (True, 1)
    """

    _constraints: ClassVar[dict[str, list[Any]]] = _Auto._constraints | {
        "scoring": [one_of(*_REGRESSION_SCORING), None]
    }

    def __init__(
        self,
        *,
        scoring: str | None = None,
        cv: Any = None,
        time_limit: float | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        cache_size: float | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> AutoRegressor:
        """Learn a kernel and fit the regressor.

        Parameters
        ----------
        X : data frame, array-like or sparse matrix
            The training rows. A pandas or Polars frame may have missing values, categories, dates
            and text.
        y : array-like of shape (n_samples,)
            The target of each row.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each row. A weight of 2 is the same as giving the row twice.
        groups : array-like of shape (n_samples,) or None, default=None
            The group of each row, such as a patient. A group's rows are held out together.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        return self._fit_raw(X, y, sample_weight, groups)
