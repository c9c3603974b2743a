"""Linear SVMs, which keep the weight vector itself and never form a kernel."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer import _mercer
from mercer._arguments import Seed
from mercer._docs import documented
from mercer._editable import Terms, identity, table
from mercer._estimator import (
    CONSTRAINTS,
    Classifier,
    ClassWeight,
    Estimator,
    Prediction,
    Problem,
    Regressor,
)
from mercer._input import (
    as_dense,
    as_sparse_kind,
    is_plain,
    number_samples,
    to_array,
    wants_sparse_arrays,
)
from mercer._sklearn import interval, one_of
from mercer._targets import Floats, without_negative

_Self = TypeVar("_Self", bound="LinearSvm")

_CONSTRAINTS = {
    **CONSTRAINTS,
    "C": [interval(Real, 0, None, closed="neither")],
    "dual": ["boolean", one_of("auto")],
    "intercept_scaling": [interval(Real, 0, None, closed="neither")],
    "max_iter": [interval(Integral, 0, None, closed="left")],
}
# The values of `dual` that scikit-learn allows with each penalty and loss.
_DUALS = {
    ("l1", "squared_hinge"): [False],
    ("l2", "epsilon_insensitive"): [True],
    ("l2", "hinge"): [True],
    ("l2", "squared_epsilon_insensitive"): [False, True],
    ("l2", "squared_hinge"): [False, True],
}


class LinearSvm(Estimator):
    """The base of `LinearSVC` and `LinearSVR`."""

    _editable = ("coef_", "intercept_")
    _translated = ("dual",)
    C: float
    dual: bool | str
    fit_intercept: bool
    intercept_scaling: float
    loss: str
    max_iter: int
    tol: float
    n_iter_: int

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Train on the rows of `X` and their `y`. A weight of 2 means a row given twice."""
        return self._fit(X, y, sample_weight)

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> Problem:
        problem = super()._problem(X, y, sample_weight)
        return problem._replace(weights=without_negative(problem.weights))

    @cached_property
    def coef_(self) -> Any:
        """The weight of each column."""
        weights = as_dense(to_array(self._trained().basis.numbers()))
        return weights if isinstance(self, Classifier) else weights.ravel()

    @cached_property
    def intercept_(self) -> Any:
        """The constant of each decision function."""
        intercepts = self._trained().intercepts()
        # A model of a standardised target has its mean here, whatever `fit_intercept` says.
        return intercepts if self.fit_intercept or intercepts.any() else 0.0

    def _terms(self) -> Terms:
        weights = number_samples(table("coef_", self.coef_))
        if weights.rows != 1 and not isinstance(self, Classifier):
            raise ValueError(f"coef_ has {weights.rows} rows; give one weight for each column")
        return weights, identity(weights.rows)

    def _apply(self, method: Prediction, X: Any) -> NDArray[Any]:
        model = self._fitted()
        is_contiguous = is_plain(X) and X.dtype == np.float64 and X.flags.c_contiguous
        has_names = model.reads_raw_input or "feature_names_in_" in vars(self)
        if is_contiguous and not has_names and not model.basis.is_sparse:
            # A scan for NaN would double the time. A NaN reaches the result and raises there, and
            # then the checked call below names its row and column.
            with suppress(ValueError):
                return method(model, _mercer.Samples.unscanned(X), self.n_jobs)
        return method(model, self._samples(X), self.n_jobs)

    def _parameters(self) -> dict[str, Any]:
        penalty = getattr(self, "penalty", "l2")
        allowed = _DUALS.get((penalty, self.loss), [])
        jointly = getattr(self, "multi_class", "ovr") == "crammer_singer"
        if not (jointly or self.dual in allowed or (allowed and self.dual == "auto")):
            remedy = "leave dual at 'auto'" if allowed else "use loss='squared_hinge'"
            raise ValueError(
                f"Unsupported set of arguments: penalty={penalty!r}, loss={self.loss!r}, "
                f"dual={self.dual!r}; {remedy}"
            )
        return super()._parameters() | ({} if self.dual == "auto" else {"dual": bool(self.dual)})

    def _adopt(self, model: _mercer.Model) -> None:
        super()._adopt(model)
        self.n_iter_ = self.report_.iterations or 0

    def _convergence_warning(self) -> str | None:
        if self.report_.status != "iteration_limit":
            return super()._convergence_warning()
        # scikit-learn's words, which users' warning filters match.
        return (
            "Liblinear failed to converge, increase the number of iterations. That is, mercer's "
            f"linear solver reached max_iter={self.max_iter}; scaling the columns also helps."
        )


@documented
class LinearSVC(Classifier, LinearSvm):
    """The linear support vector classifier, for millions of rows or columns.

    Parameters
    ----------
    penalty : {"l2", "l1"}, default="l2"
        The norm of the weights that is penalised. "l1" makes many of them 0.
    loss : {"squared_hinge", "hinge"}, default="squared_hinge"
        The cost of a row inside the margin.
    multi_class : {"ovr", "crammer_singer"}, default="ovr"
        Fit each class against the rest, or all of them jointly.
    {linear}
    {class_weight}
    {running}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    coef_ : ndarray of shape (1 or n_classes, n_features)
        The weights.
    intercept_ : ndarray of shape (1 or n_classes,)
        The constants.
    {report}

    Examples
    --------
    >>> from mercer import LinearSVC
    >>> LinearSVC().fit([[-2], [-1], [1], [2]], ["low", "low", "high", "high"]).predict([[3]])
    array(['high'], dtype='<U4')
    """

    _kind = "linear-svc"
    _sufficient = ("classes_", "coef_", "intercept_")
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **_CONSTRAINTS,
        "loss": [one_of("hinge", "squared_hinge")],
        "multi_class": [one_of("crammer_singer", "ovr")],
        "penalty": [one_of("l1", "l2")],
    }
    multi_class: str
    penalty: str

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: ClassWeight = None,
        verbose: bool | int = 0,
        random_state: Seed = None,
        max_iter: int = 1000,
        n_jobs: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self._store(locals())

    def decision_function(self, X: Any) -> Floats:
        """A score for each row and class; with two classes, one that is high for `classes_[1]`."""
        return self._scores(X)

    def sparsify(self) -> LinearSVC:
        """Hold `coef_` as a sparse matrix, which saves memory if most of the weights are 0."""
        self.coef_ = as_sparse_kind(sparse.csr_matrix(self.coef_), arrays=wants_sparse_arrays())
        return self

    def densify(self) -> LinearSVC:
        """Hold `coef_` as an array again."""
        self.coef_ = as_dense(self.coef_)
        return self


@documented
class LinearSVR(Regressor, LinearSvm):
    """Linear support vector regression, for millions of rows or columns.

    Parameters
    ----------
    epsilon : float, default=0.0
        The half-width of the tube in which errors are free.
    loss : {"epsilon_insensitive", "squared_epsilon_insensitive"}, default="epsilon_insensitive"
        The cost of a row outside the tube.
    {linear}
    {running}

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The weights.
    intercept_ : ndarray of shape (1,)
        The constant.
    {report}

    Examples
    --------
    >>> from mercer import LinearSVR
    >>> LinearSVR(C=100).fit([[0], [1], [2]], [1, 3, 5]).coef_.round(2)
    array([2.])
    """

    _kind = "linear-svr"
    _sufficient = ("coef_", "intercept_")
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **_CONSTRAINTS,
        "loss": [one_of("epsilon_insensitive", "squared_epsilon_insensitive")],
    }
    epsilon: float

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float = 1e-4,
        C: float = 1.0,
        loss: str = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        dual: bool | str = "auto",
        verbose: bool | int = 0,
        random_state: Seed = None,
        max_iter: int = 1000,
        n_jobs: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self._store(locals())
