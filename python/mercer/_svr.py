"""Support vector regression."""

from __future__ import annotations

from typing import Any, TypeVar

from mercer._arguments import Seed
from mercer._estimator import Regressor
from mercer._kernel_estimator import KernelLike
from mercer._svm import Svm

_Self = TypeVar("_Self", bound="SvmRegressor")


class SvmRegressor(Regressor, Svm):
    """The base of `SVR` and `NuSVR`."""

    C: float

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Fit the regressor to the training data.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : array-like of shape (n_samples,)
            The target of each row.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each row. A weight of 2 is the same as giving the row twice.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        return self._fit(X, y, sample_weight)


class SVR(SvmRegressor):
    """Support vector regression.

    Errors smaller than `epsilon` cost nothing, so only the other rows become support vectors. `C`
    and `epsilon` are in the target's units, so standardise the target as well as the features.

    Parameters
    ----------
    C : float, default=1.0
        The penalty for a training error. A smaller C regularises more, and gives a smoother model.
    epsilon : float, default=0.1
        The largest error that is not penalised: the half-width of the tube around the predictions.
    kernel : str, mercer.kernels.Kernel or callable, default="rbf"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    degree : int, default=3
        The degree of the "poly" kernel.
    gamma : float, "scale" or "auto", default="scale"
        The coefficient γ of a named kernel. "auto" is 1 / n_features, and "scale" divides that by
        the variance of X. For "chi2", both mean 1.
    coef0 : float, default=0.0
        The constant term of the "poly" and "sigmoid" kernels.
    shrinking : bool, default=True
        Accepted for compatibility with scikit-learn. The solver decides when to shrink.
    tol : float, default=1e-3
        The solver stops once the optimality conditions hold to within this tolerance.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    verbose : bool, default=False
        Show a progress bar.
    max_iter : int, default=-1
        The limit on the solver's iterations, each of which updates two variables, or -1 for none.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    warm_start : bool, default=False
        Start from the previous fit's solution, which saves time on the same rows.
    landmarks : int or None, default=None
        For very large data: fit an approximate (Nyström) model on this many landmark rows.

    Attributes
    ----------
    support_ : ndarray of shape (n_SV,)
        The indices of the training rows that are support vectors.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        The support vectors. Strings come in an array of objects.
    n_support_ : ndarray of shape (1,)
        The number of support vectors.
    dual_coef_ : ndarray or sparse matrix of shape (1, n_SV)
        The coefficients of the support vectors.
    intercept_ : ndarray of shape (1,)
        The constant term.
    coef_ : ndarray or sparse matrix of shape (1, n_features)
        The weight of each feature, for a linear kernel only.
    n_iter_ : int
        The number of iterations that the solver took.
    fit_status_ : int
        0 if the fit converged, and 1 otherwise.
    shape_fit_ : tuple of int
        The shape of the training data.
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
    >>> from mercer import SVR
    >>> model = SVR(kernel="linear", C=100, epsilon=0).fit([[0], [1], [2]], [1, 3, 5])
    >>> model.predict([[3]]).round(2)
    array([7.])
    """

    _kind = "svr"
    epsilon: float
    landmarks: int | None

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: KernelLike = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        warm_start: bool = False,
        landmarks: int | None = None,
    ) -> None:
        self._store(locals())


class NuSVR(SvmRegressor):
    """ν-support vector regression.

    This is `SVR` with `nu` in place of `epsilon`. The solver finds the width of the tube.

    Parameters
    ----------
    nu : float, default=0.5
        An upper bound on the fraction of training rows that are outside the tube, and a lower bound
        on the fraction that are support vectors.
    C : float, default=1.0
        The penalty for a training error. A smaller C regularises more, and gives a smoother model.
    kernel : str, mercer.kernels.Kernel or callable, default="rbf"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    degree : int, default=3
        The degree of the "poly" kernel.
    gamma : float, "scale" or "auto", default="scale"
        The coefficient γ of a named kernel. "auto" is 1 / n_features, and "scale" divides that by
        the variance of X. For "chi2", both mean 1.
    coef0 : float, default=0.0
        The constant term of the "poly" and "sigmoid" kernels.
    shrinking : bool, default=True
        Accepted for compatibility with scikit-learn. The solver decides when to shrink.
    tol : float, default=1e-3
        The solver stops once the optimality conditions hold to within this tolerance.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    verbose : bool, default=False
        Show a progress bar.
    max_iter : int, default=-1
        The limit on the solver's iterations, each of which updates two variables, or -1 for none.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    warm_start : bool, default=False
        Start from the previous fit's solution, which saves time on the same rows.

    Attributes
    ----------
    support_ : ndarray of shape (n_SV,)
        The indices of the training rows that are support vectors.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        The support vectors. Strings come in an array of objects.
    n_support_ : ndarray of shape (1,)
        The number of support vectors.
    dual_coef_ : ndarray or sparse matrix of shape (1, n_SV)
        The coefficients of the support vectors.
    intercept_ : ndarray of shape (1,)
        The constant term.
    coef_ : ndarray or sparse matrix of shape (1, n_features)
        The weight of each feature, for a linear kernel only.
    n_iter_ : int
        The number of iterations that the solver took.
    fit_status_ : int
        0 if the fit converged, and 1 otherwise.
    shape_fit_ : tuple of int
        The shape of the training data.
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
    >>> from mercer import NuSVR
    >>> NuSVR(kernel="linear", C=100).fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(2)
    array([7.])
    """

    _kind = "nu-svr"
    nu: float

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: KernelLike = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        warm_start: bool = False,
    ) -> None:
        self._store(locals())
