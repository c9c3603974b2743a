"""Kernel least squares, for regression and for classification."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import MultiOutputMixin

from mercer._arguments import Seed
from mercer._editable import Terms, basis_of, check_terms, identity, same, table
from mercer._estimator import Classifier, ClassWeight, Regressor
from mercer._input import (
    as_dense,
    as_samples,
    check_numbers,
    count_rows,
    from_samples,
    in_memory,
    to_array,
)
from mercer._kernel_estimator import KernelLike, MayApproximate, PairwiseEstimator
from mercer._sklearn import interval
from mercer._targets import Floats, check_values, check_weights

_Self = TypeVar("_Self", bound="LeastSquares")


class LeastSquares(PairwiseEstimator, MayApproximate):
    """The base of `KernelRidge` and `KernelRidgeClassifier`."""

    _kind = "ridge"
    _translated = ("alpha",)
    _editable = ("X_fit_", "dual_coef_", "intercept_")
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **PairwiseEstimator._constraints,
        "alpha": [interval(Real, 0, None, closed="left"), "array-like"],
    }
    alpha: Any
    fit_intercept: bool
    landmarks: int | None
    # Whether results have no axis for the targets.
    _flat = True
    # For leave-one-out: the training targets and weights, and whether the model holds every row.
    _held: tuple[Any, Floats | None, bool] | None = None

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Fit the model to the training data.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : array-like of shape (n_samples,) or (n_samples, n_targets)
            The class of each row for a classifier, or its targets for a regressor.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each row. A weight of 2 is the same as giving the row twice.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        X, y, sample_weight = in_memory(X, y=y, sample_weight=sample_weight)
        self._fit(X, y, sample_weight)
        support, rows = self._model.support(), count_rows(X)
        self._held = None
        if self.landmarks is None and support is not None:
            whole = not self._takes_gram() and len(support) == rows
            if not whole:
                # scikit-learn lists every row, also those of which the model has no copy.
                self.X_fit_ = self._listed(X)
            self._held = (np.array(y), copy(check_weights(sample_weight, rows)), whole)
        return self

    def leave_one_out_residuals(self) -> Floats:
        """Compute the exact leave-one-out error of each training row.

        This takes about as long as two fits, and needs memory for the whole kernel matrix.

        Returns
        -------
        residuals : ndarray of shape (n_samples,) or (n_samples, n_targets)
            Each row's target, minus the prediction of a model fitted to all the other rows. A
            classifier's targets are 1 and -1, with a column for each decision function.
        """
        model = self._trained()
        if self._held is None:
            raise ValueError(
                "leave-one-out residuals need the training rows and targets, which a model with "
                "landmarks or from a file does not have; fit again without landmarks"
            )
        y, weights, whole = self._held
        if whole or self._gram_function():
            samples = model.basis if whole else self._gram(self.X_fit_)
        else:
            names = [name for name, _ in model.basis.layout or []]
            samples = as_samples(self.X_fit_, names, self._wanted())
        target = self._target(y, samples.rows, weights)
        return self._shaped(self._learner().leave_one_out_residuals(samples, *target, self.n_jobs))

    @cached_property
    def X_fit_(self) -> Any:
        """The rows that `dual_coef_` refers to: the training rows, or the landmarks."""
        return self._published(from_samples(self._trained().basis))

    @cached_property
    def dual_coef_(self) -> Floats:
        """The coefficient of each row of `X_fit_`, with a column for each target."""
        model = self._trained()
        beta = as_dense(to_array(model.coefficients())).T
        if self._held is None:
            return self._shaped(beta)
        every_row = np.zeros((len(self._held[0]), beta.shape[1]))
        every_row[model.support()] = beta
        return self._shaped(every_row)

    @cached_property
    def intercept_(self) -> Any:
        """The constant of each target, which is 0 without `fit_intercept`."""
        return self._shaped(self._trained().intercepts()[None])[0]

    def _shaped(self, columns: Floats) -> Floats:
        flat = np.ndim(self.dual_coef_) == 1 if "dual_coef_" in vars(self) else self._flat
        return columns[:, 0] if flat and columns.shape[1] == 1 else columns

    def _listed(self, X: Any) -> Any:
        """The training input as `X_fit_`. A kernel matrix is too large to copy."""
        if self._gram_function():
            return X
        if self._is_precomputed():
            return check_numbers(X)
        return from_samples(as_samples(X, wanted=self._wanted()))

    def _takes_gram(self) -> bool:
        """Whether the model is given kernel values, and so holds no rows."""
        return self._is_precomputed() or self._gram_function() is not None

    def _function_rows(self) -> Any:
        if "_model" not in vars(self):
            return vars(self).get("X_fit_", self._function_input) if self._gram_function() else None
        is_listed = self._function_input is not None and self._held is not None
        return self.X_fit_ if is_listed else self._function_input

    def _watched(self) -> dict[str, Any]:
        values = super()._watched()
        if self._takes_gram():
            values.pop("X_fit_", None)
        return values if "_model" in vars(self) else {**values, "kernel": str(self._kernel())}

    def _is_edited(self, name: str) -> bool:
        if name != "X_fit_" or self._held is None or self._held[2]:
            return super()._is_edited(name)
        if self._takes_gram():
            return False
        # The model holds only the rows whose weight was above 0.
        rows, model = as_samples(self.X_fit_, wanted=self._wanted()), self._model
        if rows.rows != len(self._held[0]) or (support := model.support()) is None:
            return True
        return not same(from_samples(rows.select(support)), from_samples(model.basis))

    def _terms(self) -> Terms:
        beta = table("dual_coef_", self.dual_coef_)
        beta = beta if np.ndim(self.dual_coef_) == 1 else beta.T
        if not self._takes_gram():
            return check_terms("X_fit_", basis_of(self.X_fit_, self._wanted()), beta)
        on_landmarks = "_model" in vars(self) and self._held is None
        basis = self._model.basis if on_landmarks else identity(count_rows(self.X_fit_))
        return check_terms("X_fit_", basis, beta)

    def _parameters(self) -> dict[str, Any]:
        alpha = np.asarray(self.alpha, dtype=np.float64).ravel().tolist()
        return {**super()._parameters(), "alpha": alpha[0] if len(alpha) == 1 else alpha}


class KernelRidge(MultiOutputMixin, Regressor, LeastSquares):
    """Kernel ridge regression.

    It minimises the squared error plus a penalty on the size of the model. Unlike in `SVR`, every
    training row gets a coefficient. It can fit several targets at once.

    Parameters
    ----------
    alpha : float or array-like of shape (n_targets,), default=1
        The strength of the regularisation. A larger alpha gives a smoother model.
    kernel : str, mercer.kernels.Kernel or callable, default="linear"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    gamma : float, "scale", "auto" or None, default=None
        The coefficient γ of a named kernel. None and "auto" are 1 / n_features, and "scale" divides
        that by the variance of X. For "chi2", all three mean 1.
    degree : float, default=3
        The degree of the "poly" kernel.
    coef0 : float, default=1
        The constant term of the "poly" and "sigmoid" kernels.
    kernel_params : dict or None, default=None
        Keyword arguments for a `kernel` that is a function, which is called on pairs of rows.
    fit_intercept : bool, default=False
        Fit a constant term, which is not regularised.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    landmarks : int or None, default=None
        For very large data: fit an approximate (Nyström) model on this many landmark rows.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    X_fit_ : ndarray or sparse matrix
        The training rows, or the landmarks.
    dual_coef_ : ndarray of shape (n_samples,) or (n_samples, n_targets)
        The coefficient of each of those rows.
    intercept_ : float or ndarray of shape (n_targets,)
        The constant term.
    approximate_ : bool
        Whether the model was fitted on landmarks.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> from mercer import KernelRidge
    >>> model = KernelRidge(alpha=1e-9, fit_intercept=True).fit([[0], [1], [2]], [1, 3, 5])
    >>> model.predict([[3]]).round(3)
    array([7.])
    """

    _sufficient = ("X_fit_", "dual_coef_")

    def __init__(
        self,
        alpha: Any = 1,
        *,
        kernel: KernelLike = "linear",
        gamma: float | str | None = None,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        fit_intercept: bool = False,
        cache_size: float | None = None,
        landmarks: int | None = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self._store(locals())

    def predict(self, X: Any) -> Floats:
        """Predict the targets of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        y_pred : ndarray of shape (n_samples,) or (n_samples, n_targets)
            The predictions, with as many dimensions as `y` had in training.
        """
        return self._shaped(self._decision_values(X))

    def _check_values(self, y: Any) -> Floats:
        values = check_values(y, many=True)
        self._flat = values.ndim == 1
        return values


class KernelRidgeClassifier(Classifier, LeastSquares):
    """Classification by kernel ridge regression.

    For each class, it fits a regression whose target is 1 for that class and -1 for the others.

    Parameters
    ----------
    alpha : float or array-like of shape (n_targets,), default=1
        The strength of the regularisation. A larger alpha gives a smoother model.
    kernel : str, mercer.kernels.Kernel or callable, default="linear"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    gamma : float, "scale", "auto" or None, default=None
        The coefficient γ of a named kernel. None and "auto" are 1 / n_features, and "scale" divides
        that by the variance of X. For "chi2", all three mean 1.
    degree : float, default=3
        The degree of the "poly" kernel.
    coef0 : float, default=1
        The constant term of the "poly" and "sigmoid" kernels.
    kernel_params : dict or None, default=None
        Keyword arguments for a `kernel` that is a function, which is called on pairs of rows.
    fit_intercept : bool, default=True
        Fit a constant term, which is not regularised.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weight of each class's rows. "balanced" gives every class the same total.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    landmarks : int or None, default=None
        For very large data: fit an approximate (Nyström) model on this many landmark rows.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    X_fit_ : ndarray or sparse matrix
        The training rows, or the landmarks.
    dual_coef_ : ndarray of shape (n_samples,) or (n_samples, n_targets)
        The coefficient of each of those rows.
    intercept_ : float or ndarray of shape (n_targets,)
        The constant term.
    threshold_ : float or None
        The probability at or above which `classes_[1]` is predicted, if one has been set.
    approximate_ : bool
        Whether the model was fitted on landmarks.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> from mercer import KernelRidgeClassifier
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]
    >>> KernelRidgeClassifier(kernel="rbf").fit(X, y).predict(X)
    array([0, 0, 1, 1])
    """

    _sufficient = ("X_fit_", "classes_", "dual_coef_", "intercept_")

    def __init__(
        self,
        alpha: Any = 1,
        *,
        kernel: KernelLike = "linear",
        gamma: float | str | None = None,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        cache_size: float | None = None,
        landmarks: int | None = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self._store(locals())

    def decision_function(self, X: Any) -> Floats:
        """Compute the decision function for each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, one value for each row, which is positive for `classes_[1]`. With
            more, a score for each class.
        """
        return self._scores(X)
