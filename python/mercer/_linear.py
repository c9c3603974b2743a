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
        """Fit the model to the training data.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows, which hold numbers.
        y : array-like of shape (n_samples,)
            The class of each row for a classifier, or its target for a regressor.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each row. A weight of 2 is the same as giving the row twice.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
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


class LinearSVC(Classifier, LinearSvm):
    """Linear support vector classification.

    It learns a weight for each feature and uses no kernel, so it suits millions of rows or
    features.

    Parameters
    ----------
    penalty : {"l2", "l1"}, default="l2"
        The norm of the weights that is penalised. "l1" sets many of the weights to 0.
    loss : {"squared_hinge", "hinge"}, default="squared_hinge"
        The loss for a row that is inside the margin.
    dual : bool or "auto", default="auto"
        Whether to solve the dual problem or the primal. "auto" chooses from the data.
    tol : float, default=1e-4
        The solver stops once it is within this tolerance of the optimum.
    C : float, default=1.0
        The penalty for a training error. A smaller C regularises more, and gives smaller weights.
    multi_class : {"ovr", "crammer_singer"}, default="ovr"
        Whether to fit each class against the rest, or all the classes jointly.
    fit_intercept : bool, default=True
        Fit a constant term, as the weight of an added constant feature.
    intercept_scaling : float, default=1
        The value of that feature. The larger it is, the less the constant term is regularised.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weight of each class's rows. "balanced" gives every class the same total.
    verbose : bool, default=0
        Show a progress bar.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    max_iter : int, default=1000
        The limit on the solver's iterations.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The weight of each feature in each decision function.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The constant term of each decision function.
    threshold_ : float or None
        The probability at or above which `classes_[1]` is predicted, if one has been set.
    n_iter_ : int
        The number of iterations that the solver took.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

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

    def sparsify(self) -> LinearSVC:
        """Convert `coef_` to a sparse matrix, which saves memory if most weights are 0."""
        self.coef_ = as_sparse_kind(sparse.csr_matrix(self.coef_), arrays=wants_sparse_arrays())
        return self

    def densify(self) -> LinearSVC:
        """Convert `coef_` back to a dense array."""
        self.coef_ = as_dense(self.coef_)
        return self


class LinearSVR(Regressor, LinearSvm):
    """Linear support vector regression.

    It learns a weight for each feature and uses no kernel, so it suits millions of rows or
    features.

    Parameters
    ----------
    epsilon : float, default=0.0
        The largest error that is not penalised.
    tol : float, default=1e-4
        The solver stops once it is within this tolerance of the optimum.
    C : float, default=1.0
        The penalty for a training error. A smaller C regularises more, and gives smaller weights.
    loss : {"epsilon_insensitive", "squared_epsilon_insensitive"}, default="epsilon_insensitive"
        The loss for an error that is larger than `epsilon`.
    fit_intercept : bool, default=True
        Fit a constant term, as the weight of an added constant feature.
    intercept_scaling : float, default=1.0
        The value of that feature. The larger it is, the less the constant term is regularised.
    dual : bool or "auto", default="auto"
        Whether to solve the dual problem or the primal. "auto" chooses from the data.
    verbose : bool, default=0
        Show a progress bar.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    max_iter : int, default=1000
        The limit on the solver's iterations.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The weight of each feature.
    intercept_ : ndarray of shape (1,)
        The constant term.
    n_iter_ : int
        The number of iterations that the solver took.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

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
