"""Kernel least squares, for regression and for classification."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import MultiOutputMixin

from mercer._arguments import Seed
from mercer._docs import documented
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
        """Train on the rows of `X` and their `y`. A weight of 2 means a row given twice."""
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
        """For each training row, its target less what a fit on all the other rows predicts.

        They are exact, and cost about two fits and memory for the kernel matrix. A classifier's
        targets are 1 and -1, with a column for each of its decision functions.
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
        """The training input as `X_fit_`. A Gram matrix is too large to copy."""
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


@documented
class KernelRidge(MultiOutputMixin, Regressor, LeastSquares):
    """Kernel ridge regression: least squares with a penalty on the norm in feature space.

    Parameters
    ----------
    {ridge}
    fit_intercept : bool, default=False
        Fit a constant, which is not penalised.
    {kernel}
    {cache_size}
    {landmarks}
    {running}

    Attributes
    ----------
    {ridge_attributes}
    {report}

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
        """The predicted targets of each row of `X`, shaped as `y` was."""
        return self._shaped(self._decision_values(X))

    def _check_values(self, y: Any) -> Floats:
        values = check_values(y, many=True)
        self._flat = values.ndim == 1
        return values


@documented
class KernelRidgeClassifier(Classifier, LeastSquares):
    """Kernel ridge regression on targets of 1 for a row's own class and -1 for the others.

    Parameters
    ----------
    {ridge}
    fit_intercept : bool, default=True
        Fit a constant, which is not penalised.
    {kernel}
    {class_weight}
    {cache_size}
    {landmarks}
    {running}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    {ridge_attributes}
    {report}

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
        """A score for each row and class; with two classes, one that is high for `classes_[1]`."""
        return self._scores(X)
