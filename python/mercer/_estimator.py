"""The base of every estimator, which checks its input, calls a learner and keeps the model."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cache, cached_property, partial
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, SupportsIndex, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if

from mercer import _mercer
from mercer._arguments import Seed, seed_of
from mercer._convertible import Convertible
from mercer._editable import Editable, same
from mercer._input import (
    advice_on_non_numbers,
    as_sparse_kind,
    check_columns,
    check_numbers,
    column_names,
    in_memory,
    is_plain,
    number_samples,
    wants_sparse_arrays,
)
from mercer._pickles import PickledByName, defaults
from mercer._progress import ProgressBar
from mercer._raw_input import raw_samples
from mercer._records import as_records, in_order
from mercer._report import Report
from mercer._sklearn import check_parameters, interval, one_of
from mercer._targets import (
    Floats,
    check_values,
    check_weights,
    class_factors,
    classes_of,
    encode_labels,
    name_of,
    warn_of_leak,
)
from mercer._warnings import warn, warn_of

ClassWeight: TypeAlias = dict[Any, float] | str | None
Prediction: TypeAlias = Callable[[_mercer.Model, _mercer.Samples, int | None], NDArray[Any]]
_Method = TypeVar("_Method")
_Self = TypeVar("_Self", bound="Estimator")

# The pickle protocol of `joblib.hash`. Python's own default is a later one.
_HASHING_PROTOCOL = 3
_POSITIVE = interval(Real, 0, None, closed="neither")
# A parameter means the same in every estimator that has it, unless the estimator says otherwise.
CONSTRAINTS: dict[str, list[Any]] = {
    "C": [interval(Real, 0, None, closed="right")],
    "cache_size": [_POSITIVE, None],
    "class_weight": [one_of("balanced"), dict, None],
    "coef0": [interval(Real, None, None, closed="neither")],
    "degree": [interval(Integral, 0, None, closed="left")],
    "epsilon": [interval(Real, 0, None, closed="left")],
    "fit_intercept": ["boolean"],
    "gamma": [one_of("scale", "auto"), interval(Real, 0, None, closed="left")],
    "kernel": [str, callable],
    "landmarks": [interval(Integral, 1, None, closed="left"), None],
    "max_iter": [interval(Integral, -1, None, closed="left")],
    "n_jobs": [Integral, None],
    "nu": [interval(Real, 0, 1, closed="right")],
    "random_state": ["random_state"],
    "shrinking": ["boolean"],
    "time_limit": [_POSITIVE, None],
    "tol": [_POSITIVE],
    "verbose": ["verbose"],
    "warm_start": ["boolean"],
}
# For the `_fault` that the extension puts on an error, how scikit-learn begins the same error.
_ERROR_PREFIXES = {
    "InfeasibleNu": "specified nu is infeasible",
    "NegativeEigenvalue": "There are significant negative eigenvalues",
    "ValuesTooLarge": "The dual coefficients or intercepts are not finite",
}


@cache
def _parameter_types(kind: str) -> dict[str, type]:
    return _mercer.Learner.parameter_types(kind)


class Problem(NamedTuple):
    """Checked training data, as a learner takes it."""

    samples: _mercer.Samples
    target: _mercer.Target
    weights: Floats | None


class Estimator(PickledByName, Convertible, Editable, BaseEstimator):
    """The base of mercer's estimators.

    `fit` is three steps, which a search also takes one by one: `_problem` checks the data,
    `_learner` states the parameters, and `_adopt` takes the model.
    """

    # The learner's parameters that the estimator translates itself. The rest go as they are.
    _translated: ClassVar[tuple[str, ...]] = ()
    # Whether `_learner` states all of a fit, so that a search can make it in the extension.
    _shares_searches: ClassVar[bool] = True
    _constraints: ClassVar[dict[str, list[Any]]] = CONSTRAINTS
    # The constraints on this estimator's own parameters. scikit-learn's checks read this name.
    _parameter_constraints: ClassVar[dict[str, list[Any]]]

    n_jobs: int | None
    random_state: Seed
    time_limit: float | None
    verbose: bool | int
    feature_names_in_: NDArray[Any]
    n_features_in_: int
    report_: Report
    # Whether sparse attributes are SciPy's arrays, as scikit-learn was configured during the fit.
    _sparse_arrays = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "_parameter_constraints" not in vars(cls):
            own = inspect.signature(cls).parameters
            cls._parameter_constraints = {n: c for n, c in cls._constraints.items() if n in own}

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        is_hashed = protocol == _HASHING_PROTOCOL and "_model" in vars(self)
        return super(Estimator, self._repeatable() if is_hashed else self).__reduce_ex__(protocol)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _repeatable(self) -> Estimator:
        """A copy without what differs between identical fits: their costs, and what was read."""
        twin = copy(self)
        twin._model = _mercer.without_costs(self._model)
        twin.report_ = replace(self.report_, seconds=0.0, kernel_evaluations=None)
        for name in vars(self):
            is_cached = isinstance(getattr(type(self), name, None), cached_property)
            if is_cached and self._is_derived(name):
                delattr(twin, name)
        return twin

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` under their own names, as scikit-learn requires."""
        for name, value in arguments.items():
            if name not in ("self", "__class__"):
                setattr(self, name, value)

    def _fit(self: _Self, X: Any, y: Any, sample_weight: Any) -> _Self:
        self._validate_params()
        previous = vars(self).get("_model") if getattr(self, "warm_start", False) else None
        X, y, sample_weight = in_memory(X, y=y, sample_weight=sample_weight)
        problem = self._problem(X, y, sample_weight)
        warn_of_leak(X, y)
        return self._run(partial(self._train, problem, previous))

    def _run(self: _Self, train: Callable[[ProgressBar | None], _mercer.Model]) -> _Self:
        """Show the progress of `train`, keep its model, and pass on its warnings."""
        bar = self._progress_bar() if getattr(self, "verbose", False) else None
        try:
            model = train(bar)
        except ValueError as error:
            _add_error_prefix(error)
            raise
        finally:
            if bar:
                bar.clear()
        self._adopt(model)
        if bar:
            bar.summarise(self.report_)
        warn_of(model.notices)
        if message := self._convergence_warning():
            warn(message, ConvergenceWarning)
        return self

    def _train(
        self, problem: Problem, previous: _mercer.Model | None, bar: ProgressBar | None
    ) -> _mercer.Model:
        return self._learner(previous).fit(*problem, self.n_jobs, bar)

    def _memory(self) -> int | None:
        megabytes = getattr(self, "cache_size", None)
        return None if megabytes is None else min(int(megabytes * 2**20), 2**62)

    def _progress_bar(self) -> ProgressBar:
        takes_landmarks = "landmarks" in _parameter_types(self._kind)
        suggest = takes_landmarks and "landmarks" not in self._parameters()
        return ProgressBar(type(self).__name__, suggest_landmarks=suggest)

    def _validate_params(self) -> None:
        if not get_config()["skip_parameter_validation"]:
            # The defaults are known to be valid, and checking them takes as long as a small fit.
            check_parameters(self._parameter_constraints, self._changed(), type(self).__name__)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        kind: type = cls
        return defaults(kind)

    def _changed(self) -> dict[str, Any]:
        """The parameters whose values are not the default objects themselves."""
        usual = self._defaults()
        values = ((name, getattr(self, name)) for name in self._parameter_constraints)
        return {n: value for n, value in values if n not in usual or value is not usual[n]}

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> Problem:
        """Forget any earlier fit, check the data, and note its columns and classes."""
        self._forget()
        samples = self._training_samples(X)
        weights = check_weights(sample_weight, samples.rows)
        return Problem(samples, *self._target(y, samples.rows, weights))

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        for name in ("_model", "_target_name"):
            self.__dict__.pop(name, None)

    def _target(
        self, y: Any, rows: int, weights: Floats | None
    ) -> tuple[_mercer.Target, Floats | None]:
        return _mercer.Target.none(), weights

    def _require_y(self, y: Any) -> Any:
        if y is None:
            raise ValueError(
                f"This {type(self).__name__} estimator requires y to be passed, but the target y "
                "is None."
            )
        return y

    def _learner(self, previous: _mercer.Model | None = None, **parameters: Any) -> _mercer.Learner:
        """The learner that the estimator describes, with any `parameters` in place of its own.

        A classifier needs its `classes_` first.
        """
        return _mercer.Learner(
            self._kind,
            self._kernel(),
            self._parameters() | parameters,
            classify=isinstance(self, ClassifierMixin),
            memory=self._memory(),
            time_limit=self.time_limit,
            seed=seed_of(self.random_state),
            warm_start=previous,
        )

    def _kernel(self) -> _mercer.Kernel:
        return _mercer.Kernel.linear()

    def _parameters(self) -> dict[str, Any]:
        return {
            name: convert(value)
            for name, convert in _parameter_types(self._kind).items()
            if name not in self._translated and (value := getattr(self, name, None)) is not None
        }

    def _adopt(self, model: _mercer.Model) -> None:
        self._model = model
        self.report_ = Report(**model.report)
        self._sparse_arrays = wants_sparse_arrays()

    def _published(self, matrix: Any) -> Any:
        """`matrix` as a fitted attribute."""
        return as_sparse_kind(matrix, arrays=self._sparse_arrays)

    def _convergence_warning(self) -> str | None:
        advice = self._model.advice
        return advice and f"{advice[0].upper()}{advice[1:]}."

    def _labelled(self) -> _mercer.Model:
        """The model to predict with, for a caller that reads the classes from it too."""
        return self._fitted()

    def _model_to_write(self, writer: str) -> _mercer.Model:
        """The model for the function `writer` to put in a file."""
        return self._labelled()

    def _training_samples(self, X: Any) -> _mercer.Samples:
        return self._training_numbers(X, type(self).__name__)

    def _training_numbers(self, X: Any, taker: str) -> _mercer.Samples:
        """The training rows for `taker`, which is an estimator or a kernel for numbers alone."""
        try:
            return self._read(X, reset=True)
        except (TypeError, ValueError) as error:
            if advice := advice_on_non_numbers(X, taker):
                # Programs match scikit-learn's ValueError. NumPy's TypeError only lists types.
                first = f"{error}\n" if isinstance(error, ValueError) else ""
                raise ValueError(first + advice) from None
            raise

    def _samples(self, X: Any) -> _mercer.Samples:
        """The rows of `X` as the trained model takes them."""
        model = self._trained()
        return raw_samples(model, X) if model.reads_raw_input else self._read(X, reset=False)

    def _read(self, X: Any, *, reset: bool) -> _mercer.Samples:
        if is_plain(X):
            if reset:
                self.n_features_in_ = X.shape[1]
            known = vars(self)
            if X.shape[1] == known.get("n_features_in_") and "feature_names_in_" not in known:
                return number_samples(X)
        if not reset and (records := as_records(X)):
            names = self._names()
            return number_samples(in_order(records, names).astype(np.float64), names)
        names, is_frame = column_names(X), hasattr(X, "columns")
        if is_frame:
            check_columns(self, X, reset=reset)
        numbers = check_numbers(X, self)
        if not is_frame:
            check_columns(self, numbers, reset=reset)
        return number_samples(numbers, names)

    def _names(self) -> list[str] | None:
        return list(self.feature_names_in_) if "feature_names_in_" in vars(self) else None

    def _decision_values(self, X: Any) -> Floats:
        return self._apply(_mercer.Model.decision_values, X)

    def _apply(self, method: Prediction, X: Any) -> NDArray[Any]:
        return method(self._fitted(), self._samples(X), self.n_jobs)


def _once_calibrated(method: _Method) -> _Method:
    """Hide `method` until the model has probabilities, as scikit-learn's tools look for it."""

    def is_calibrated(classifier: Classifier) -> bool:
        return "_model" in vars(classifier) and classifier._model.has_probabilities

    return cast(_Method, available_if(is_calibrated)(method))


class Classifier(ClassifierMixin, Estimator):
    """An estimator that chooses among classes."""

    class_weight: ClassWeight
    classes_: NDArray[Any]

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the class of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        y_pred : ndarray of shape (n_samples,)
            The class labels.
        """
        indices = self._apply(_mercer.Model.predict_indices, X)
        return np.take(self.classes_, indices)

    @_once_calibrated
    def predict_proba(self, X: Any) -> Floats:
        """Estimate the probability of each class.

        This method exists once `mercer.calibrate` has calibrated the model.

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

    @property
    def threshold_(self) -> float | None:
        """The probability at or above which `predict` returns `classes_[1]`, or None.

        You can assign a new threshold to a model that has two classes and probabilities.
        """
        return self._trained().threshold

    @threshold_.setter
    def threshold_(self, probability: float) -> None:
        self._model = self._trained().with_threshold(probability)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compute the accuracy on the given rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.
        y : array-like of shape (n_samples,)
            The true class of each row.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            How much each row counts in the score.

        Returns
        -------
        score : float
            The fraction of the rows whose class is predicted correctly.
        """
        return float(super().score(*in_memory(X, y=y, sample_weight=sample_weight)))

    def _target(
        self, y: Any, rows: int, weights: Floats | None
    ) -> tuple[_mercer.Target, Floats | None]:
        self.classes_, indices = encode_labels(self._require_y(y))
        _check_length(rows, len(indices))
        if len(self.classes_) < 2:
            raise ValueError(
                "The number of classes has to be greater than one; got 1 class, "
                f"{self._labels()[0]!r}"
            )
        return _mercer.Target.classes(self._labels(), indices), weights

    def _scores(self, X: Any) -> Floats:
        values = self._decision_values(X)
        return values.ravel() if len(self.classes_) == 2 else values

    def _labels(self) -> list[Any]:
        classes = np.asarray(self.classes_)
        return [c.item() if isinstance(c, np.generic) else c for c in classes.tolist()]

    def _labelled(self) -> _mercer.Model:
        model = self._fitted()
        if same(self.classes_, classes_of(model)):
            return model
        intercepts = model.intercepts().tolist()
        return _mercer.edit(model, None, intercepts, self._classes_of(len(intercepts)))

    def _classes_of(self, functions: int) -> list[Any]:
        classes = len(self.classes_)
        wanted = self._count_functions(classes)
        if classes < 2 or functions != wanted:
            raise ValueError(
                f"classes_ has {classes} classes, which take {wanted} decision functions, and the "
                f"coefficients are those of {functions}; set them to match"
            )
        return self._labels()

    def _count_functions(self, classes: int) -> int:
        return classes if classes > 2 else 1

    def _parameters(self) -> dict[str, Any]:
        given = getattr(self, "class_weight", None)
        if isinstance(given, dict):
            given = class_factors(given, self._labels())
        return super()._parameters() | ({} if given is None else {"class_weight": given})


class Regressor(RegressorMixin, Estimator):
    """An estimator that predicts numbers."""

    # What the training target was called, for the axes of pictures.
    _target_name: str | None = None

    def predict(self, X: Any) -> Floats:
        """Predict the target of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        y_pred : ndarray of shape (n_samples,)
            The predicted targets.
        """
        return self._decision_values(X).ravel()

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """Compute a prediction interval for each row.

        `AutoRegressor` always has intervals, and a Gaussian process computes them from its variance
        and noise. Other regressors need `mercer.calibrate` first. The coverage holds on average,
        over new rows that resemble the training rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.
        coverage : float, default=0.9
            The fraction of true targets that the intervals should contain, between 0 and 1.

        Returns
        -------
        intervals : ndarray of shape (n_samples, 2) or (n_samples, n_targets, 2)
            The lower and the upper end of each interval.
        """
        return self._intervals(self._samples(X), coverage)

    def _intervals(self, samples: _mercer.Samples, coverage: float) -> Floats:
        ends = self._fitted().intervals(samples, coverage, self.n_jobs)
        return ends if ends.shape[1] == 2 else ends.reshape(len(ends), -1, 2)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compute the coefficient of determination, R², on the given rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.
        y : array-like of shape (n_samples,)
            The true target of each row.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            How much each row counts in the score.

        Returns
        -------
        score : float
            The fraction of the variance of `y` that the predictions explain.
        """
        return float(super().score(*in_memory(X, y=y, sample_weight=sample_weight)))

    def _target(
        self, y: Any, rows: int, weights: Floats | None
    ) -> tuple[_mercer.Target, Floats | None]:
        values = self._check_values(self._require_y(y))
        _check_length(rows, len(values))
        self._target_name = name_of(y) or self._target_name
        return _mercer.Target.values(values.reshape(rows, -1)), weights

    def _check_values(self, y: Any) -> Floats:
        return check_values(y, many=False)


def _add_error_prefix(error: ValueError) -> None:
    """Programs written for scikit-learn recognise some errors by their first words."""
    if prefix := _ERROR_PREFIXES.get(getattr(error, "_fault", "")):
        error.args = (f"{prefix}: {error}",)


def _check_length(rows: int, targets: int) -> None:
    if rows != targets:
        raise ValueError(
            f"Found input variables with inconsistent numbers of samples: [{rows}, {targets}]"
        )
