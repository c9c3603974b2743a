"""The one-class SVM."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OutlierMixin

from mercer._arguments import Seed
from mercer._editable import same, table
from mercer._kernel_estimator import KernelLike
from mercer._svm import Svm
from mercer._targets import Floats


class OneClassSVM(OutlierMixin, Svm):
    """Outlier and novelty detection with a one-class SVM.

    It learns a region that contains most of the training rows. A row outside it is an outlier.

    Parameters
    ----------
    nu : float, default=0.5
        An upper bound on the fraction of training rows that are outliers, and a lower bound on the
        fraction that are support vectors.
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
    offset_ : ndarray of shape (1,)
        The value of `score_samples` below which a row is an outlier.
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
    >>> from mercer import OneClassSVM
    >>> OneClassSVM(nu=0.1, gamma=0.1).fit([[0], [1], [2], [3]]).predict([[1.5], [10]])
    array([ 1, -1])
    """

    _kind = "one-class"
    _editable = (*Svm._editable, "offset_")
    landmarks: int | None
    nu: float

    def __init__(
        self,
        *,
        nu: float = 0.5,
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

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> OneClassSVM:
        """Learn the region that contains the training rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : None, default=None
            Ignored. It is accepted so that the estimator works in a pipeline.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each row. A weight of 2 is the same as giving the row twice.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        return self._fit(X, None, sample_weight)

    def predict(self, X: Any) -> NDArray[np.intp]:
        """Say whether each row is an outlier.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        y_pred : ndarray of shape (n_samples,)
            1 for an ordinary row, and -1 for an outlier.
        """
        return np.where(self.decision_function(X) >= 0, 1, -1).astype(np.intp)

    def decision_function(self, X: Any) -> Floats:
        """Compute the decision function for each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            A value for each row, which is negative for an outlier.
        """
        return self._decision_values(X).ravel()

    def score_samples(self, X: Any) -> Floats:
        """Compute the raw score of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            The sum Σ αᵢ k(xᵢ, x), which is `decision_function` plus `offset_`.
        """
        return self.decision_function(X) - self._fitted().intercepts()

    @cached_property
    def offset_(self) -> Floats:
        """The score below which a row is an outlier."""
        return -self._trained().intercepts()

    def _intercepts(self) -> Any:
        if not self._is_edited("offset_"):
            return super()._intercepts()
        intercepts = -table("offset_", self.offset_)
        if self._is_edited("intercept_") and not same(intercepts, super()._intercepts()):
            raise ValueError(
                "offset_ and intercept_ disagree; set one to the negative of the other"
            )
        return intercepts
