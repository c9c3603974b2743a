"""The one-class SVM."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OutlierMixin

from mercer._arguments import Seed
from mercer._docs import documented
from mercer._editable import same, table
from mercer._kernel_estimator import KernelLike
from mercer._svm import Svm
from mercer._targets import Floats


@documented
class OneClassSVM(OutlierMixin, Svm):
    """Finds a region that holds most of the rows, so as to tell outliers from them.

    Parameters
    ----------
    nu : float, default=0.5
        At least this share of the rows are support vectors, and at most this share are outliers.
    {kernel}
    {solver}
    {cache_size}
    {landmarks}
    {running}

    Attributes
    ----------
    offset_ : ndarray of shape (1,)
        `score_samples` less `decision_function`.
    {expansion}
    {report}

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
        """Train on the rows of `X`; `y` is ignored. A weight of 2 means a row given twice."""
        return self._fit(X, None, sample_weight)

    def predict(self, X: Any) -> NDArray[np.intp]:
        """1 for each ordinary row of `X`, and -1 for each outlier."""
        return np.where(self.decision_function(X) >= 0, 1, -1).astype(np.intp)

    def decision_function(self, X: Any) -> Floats:
        """A value for each row of `X`, which is negative for an outlier."""
        return self._decision_values(X).ravel()

    def score_samples(self, X: Any) -> Floats:
        """The sum Σ αᵢ k(xᵢ, x) for each row of `X`, which is low for an outlier."""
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
            raise ValueError("offset_ and intercept_ disagree; set one to minus the other")
        return intercepts
