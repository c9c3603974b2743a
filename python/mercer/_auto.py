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
from mercer._splits import group_numbers, splits_of
from mercer._structured import Wanted
from mercer._targets import Floats
from mercer._warnings import warn
from mercer.kernels._base import Expression, Kernel

_Self = TypeVar("_Self", bound="_Auto")

# scikit-learn's names for the library's metrics, with the sign that makes a higher score better.
_SCORING = {
    "roc_auc": ("auc", 1),
    "neg_root_mean_squared_error": ("rmse", -1),
    "neg_mean_absolute_error": ("mae", -1),
    "neg_log_loss": ("log-loss", -1),
    "neg_brier_score": ("brier", -1),
}

_CLASS_METRICS = (
    '"accuracy" (the default), "balanced_accuracy", "f1",\n'
    '        "roc_auc", "average_precision", "neg_log_loss" or "neg_brier_score"'
)
_PARAMETERS = """scoring : str or None, default=None
        The metric of `validation_score_`: {metrics}.
        It changes no model, since nothing is chosen by it.
    cv : int, splitter, iterable or None, default=None
        The splits to validate on. By default a share of the rows is held out, or a small table is
        cut into folds. For rows in the order of time, give a `TimeSeriesSplit`.
    time_limit : float or None, default=None
        Seconds. The kernel is then learned for a shorter time, and fitted to fewer rows.
    random_state : int, RandomState or None, default=None
        None is the seed 0, so a fit is always repeatable.
    n_jobs : int or None, default=None
        Threads; by default one for each core.
    cache_size : float or None, default=None
        Megabytes for kernel values; by default a quarter of the memory. It bounds the rows fitted.
    verbose : bool, default=False
        Whether to show a progress bar."""

_ATTRIBUTES = """validation_score_ : float
        The score on rows that took no part in learning the kernel or in the fit that was scored.
    feature_importances_ : ndarray of shape (n_features_in_,)
        How far each column of `X` moves the predictions, as shares that add up to 1. They are all 0
        if the validation does not show that anything was learned.
    kernel_ : mercer.kernels.Kernel
        The learned kernel, on the rows as `mercer.Prepare` gives them.
    report_ : mercer.Report
        How the final fit ended."""


class _Auto(Estimator):
    """The base of `AutoClassifier` and `AutoRegressor`."""

    _kind = "auto"
    _shares_searches = False
    _constraints: ClassVar[dict[str, list[Any]]] = CONSTRAINTS | {
        "scoring": [str, None],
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
        return self._score_sign * self._trained().learned()[0]

    @property
    def feature_importances_(self) -> Floats:
        model = self._trained()
        shares = np.zeros(model.count_columns())
        for column, share in model.learned()[1]:
            shares[column] = share
        kept: Floats = np.delete(shares, model.target_columns())
        return kept

    @property
    def kernel_(self) -> Kernel:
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
            table, remedy = raw_table(X), "declare one that matters as categorical"
            preparation, weights = learn_preparation(self, table, sample_weight, "standard", remedy)
            if isinstance(self.cv, Integral | None) and groups is None:
                _warn_of_time_order(table)
            samples = preparation.apply(*table)[0]
            problem = Problem(samples, *self._target(y, samples.rows, weights))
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
    __doc__ = f"""A classifier for a raw table, which learns its own kernel and needs no settings.

    `X` may be a pandas or Polars frame with missing values, categories, dates and text.

    Parameters
    ----------
    {_PARAMETERS.format(metrics=_CLASS_METRICS)}
    class_weight : dict, "balanced" or None, default=None
        Multiplies each row's weight by its class's, and so shifts the probabilities.
    threshold : float, str or None, default=None
        The probability of the second of two classes from which that class is predicted, or the
        metric to choose it by on the held-out rows: "f1", "balanced_accuracy" or "accuracy".

    Attributes
    ----------
    classes_ : ndarray
        The labels, as they were given.
    threshold_ : float or None
        The threshold as a probability. `validation_score_` is from before it was set.
    {_ATTRIBUTES}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = AutoClassifier().fit(X, y)
    >>> model.validation_score_ > 0.9, X.columns[model.feature_importances_.argmax()][:5]
    (True, 'petal')
    """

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
        """Learn the classes `y`. Rows of one of `groups` are held out together for validation."""
        return self._fit_raw(X, y, sample_weight, groups)

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second of two classes, or with more a column for each class."""
        return self._scores(X)

    def predict_proba(self, X: Any) -> Floats:
        """The calibrated probability of each of `classes_`, for each row of `X`."""
        return self._apply(_mercer.Model.probabilities, X)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`."""
        return np.log(self.predict_proba(X))


class AutoRegressor(Regressor, _Auto):
    __doc__ = f"""A regressor for a raw table, which learns its own kernel and needs no settings.

    `X` may be a pandas or Polars frame with missing values, categories, dates and text, and `y` may
    be in any unit. `predict_interval` says how far off a prediction may be.

    Parameters
    ----------
    {_PARAMETERS.format(metrics='"r2" (the default), "rmse" or "mae"')}

    Attributes
    ----------
    {_ATTRIBUTES}

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> model = AutoRegressor().fit(X, 1e6 * np.sin(X[:, 1]))
    >>> model.validation_score_ > 0.9, int(model.feature_importances_.argmax())
    (True, 1)
    """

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
        """Learn the target `y`. Rows of one of `groups` are held out together for validation."""
        return self._fit_raw(X, y, sample_weight, groups)
