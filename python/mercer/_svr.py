"""Support vector regression."""

from __future__ import annotations

from typing import Any, TypeVar

from mercer._arguments import Seed
from mercer._docs import documented
from mercer._estimator import Regressor
from mercer._kernel_estimator import KernelLike
from mercer._svm import Svm

_Self = TypeVar("_Self", bound="SvmRegressor")


class SvmRegressor(Regressor, Svm):
    """The base of `SVR` and `NuSVR`."""

    C: float

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Train on the rows of `X` and their targets `y`. A weight of 2 means a row given twice."""
        return self._fit(X, y, sample_weight)


@documented
class SVR(SvmRegressor):
    """Support vector regression, in which an error of up to ε costs nothing.

    Parameters
    ----------
    C : float, default=1.0
        The cost of an error. A smaller C gives a smoother model.
    epsilon : float, default=0.1
        The half-width of the tube in which errors are free.
    {kernel}
    {solver}
    {cache_size}
    {landmarks}
    {running}

    Attributes
    ----------
    {expansion}
    {report}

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


@documented
class NuSVR(SvmRegressor):
    """Support vector regression that finds the width of its own tube.

    Parameters
    ----------
    nu : float, default=0.5
        At least this share of the rows are support vectors, and at most this share are outside
        the tube.
    C : float, default=1.0
        The cost of an error. A smaller C gives a smoother model.
    {kernel}
    {solver}
    {cache_size}
    {running}

    Attributes
    ----------
    {expansion}
    {report}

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
