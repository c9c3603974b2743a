"""Kernel principal component analysis."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import NotFittedError

from mercer import _mercer
from mercer._arguments import Seed
from mercer._docs import documented
from mercer._input import from_samples, in_memory, to_array
from mercer._kernel_estimator import KernelLike
from mercer._ridge import KernelRidge
from mercer._sklearn import interval, one_of
from mercer._targets import Floats
from mercer._transformer import KernelTransformer, in_precision_of

_NO_INVERSE = "inverse_transform needs a fit with fit_inverse_transform=True"


@documented
class KernelPCA(KernelTransformer):
    """Kernel PCA: the directions in feature space along which the rows vary most.

    Parameters
    ----------
    n_components : int or None, default=None
        How many components to find. None keeps all whose eigenvalue is not 0, which takes the
        whole Gram matrix. A few components of many rows are found without storing it.
    {kernel}
    kernel_params : dict or None, default=None
        Keywords for a `kernel` that is a function, which here takes two rows.
    fit_inverse_transform : bool, default=False
        Also learn, by kernel ridge regression, to go back from components to rows of numbers.
    alpha : float, default=1.0
        The strength of that regression's penalty.
    eigen_solver : {"auto", "dense", "arpack", "randomized"}, default="auto"
        "dense" always decomposes the whole matrix. The others iterate where that is quicker.
    tol : float, default=0
        The residual of each eigenvector, as a share of its eigenvalue, at which iteration stops.
        0 means 1e-7.
    max_iter : int or None, default=None
        The most passes over the kernel values after the first. None means 1,000.
    iterated_power : int or "auto", default="auto"
        Accepted for scikit-learn's sake. The solver goes on until it reaches `tol`.
    remove_zero_eig : bool, default=False
        Leave out the components whose eigenvalue is 0. They are otherwise 0 on every row.
    copy_X : bool, default=True
        Whether to copy the rows for a `kernel` that is a function. A model has its own otherwise.
    {cache_size}
    {running}

    Attributes
    ----------
    eigenvalues_ : ndarray of shape (n_components,)
        The leading eigenvalues of the centred Gram matrix, largest first.
    eigenvectors_ : ndarray of shape (n_rows, n_components)
        Their eigenvectors, with zeros for an eigenvalue of 0.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        Each component's share of the variance in feature space.
    X_fit_ : ndarray or sparse matrix
        The training rows.
    gamma_ : float
        `gamma` as a number.
    X_transformed_fit_, dual_coef_ : ndarray
        With `fit_inverse_transform`, the training rows' components and their coefficients.
    {report}

    Examples
    --------
    >>> from mercer import KernelPCA
    >>> KernelPCA(1).fit_transform([[0, 0], [3, 4], [9, 12]]).round(2).ravel()
    array([-6.67, -1.67,  8.33])
    """

    _kind = "pca"
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **KernelTransformer._constraints,
        "alpha": [interval(Real, 0, None, closed="left")],
        "copy_X": ["boolean"],
        "eigen_solver": [one_of("auto", "dense", "arpack", "randomized")],
        "fit_inverse_transform": ["boolean"],
        "iterated_power": [interval(Integral, 0, None, closed="left"), one_of("auto")],
        "max_iter": [interval(Integral, 1, None, closed="left"), None],
        "n_components": [interval(Integral, 1, None, closed="left"), None],
        "remove_zero_eig": ["boolean"],
        "tol": [interval(Real, 0, None, closed="left")],
    }
    alpha: float
    copy_X: bool
    eigen_solver: str
    fit_inverse_transform: bool
    max_iter: int | None
    n_components: int | None
    remove_zero_eig: bool
    tol: float
    # The regression from components back to rows.
    _inverse: KernelRidge | None = None

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: KernelLike = "linear",
        gamma: float | str | None = None,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        fit_inverse_transform: bool = False,
        eigen_solver: str = "auto",
        tol: float = 0,
        max_iter: int | None = None,
        iterated_power: int | str = "auto",
        remove_zero_eig: bool = False,
        random_state: Seed = None,
        copy_X: bool = True,
        n_jobs: int | None = None,
        cache_size: float | None = None,
        time_limit: float | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any = None) -> KernelPCA:
        """Find the components of the rows of `X`; `y` is ignored."""
        (X,) = in_memory(X)
        if self.fit_inverse_transform and self._is_precomputed():
            raise ValueError(
                "Cannot fit_inverse_transform with a precomputed kernel, which has no rows to go "
                "back to; give the rows and their kernel"
            )
        self._fit(X, None, None)
        if self._function_input is not None:
            self.X_fit_ = self._function_input = deepcopy(X) if self.copy_X else X
        elif self._is_precomputed():
            self.X_fit_ = X
        if self.fit_inverse_transform:
            self._fit_inverse()
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[Any]:
        """Fit, and return the components of `X`, which take no more kernel values."""
        return in_precision_of(X, self.fit(X)._training_components())

    @property
    def inverse_transform(self) -> Callable[[Any], Floats]:
        """The method that gives, for each row of components, a row that has about those.

        It is there only with `fit_inverse_transform=True`, as pipelines can tell by `hasattr`.
        """
        if not self.fit_inverse_transform:
            raise NotFittedError(_NO_INVERSE)
        return self._invert

    @cached_property
    def eigenvalues_(self) -> Floats:
        """The leading eigenvalues of the centred Gram matrix, largest first."""
        return self._spectrum()[0][: self._n_features_out]

    @cached_property
    def eigenvectors_(self) -> Floats:
        """The unit eigenvector of each eigenvalue, as a column."""
        return self._coefficients() * np.sqrt(self.eigenvalues_)

    @cached_property
    def explained_variance_ratio_(self) -> Floats:
        """Each component's share of the variance, or NaN if the kernel has no such shares."""
        shares, count = self._spectrum()[1], self._n_features_out
        return np.full(count, np.nan) if shares is None else np.array(shares[:count])

    @cached_property
    def X_fit_(self) -> Any:
        """The training rows."""
        return self._published(from_samples(self._trained().basis))

    @property
    def _n_features_out(self) -> int:
        # A model has at least one component, even where all eigenvalues are 0.
        eigenvalues = self._spectrum()[0]
        is_removing = self._trained().parameters["remove_zero_eig"]
        return int(np.count_nonzero(eigenvalues)) if is_removing else len(eigenvalues)

    def _spectrum(self) -> tuple[Floats, list[float] | None]:
        eigenvalues, shares = _mercer.spectrum(self._trained())
        return np.array(eigenvalues), shares

    def _coefficients(self) -> Floats:
        beta: Floats = to_array(self._trained().coefficients())
        return beta[: self._n_features_out].T

    def _training_components(self) -> Floats:
        components: Floats = self._coefficients() * self._spectrum()[0][: self._n_features_out]
        return np.ascontiguousarray(components)

    def _training_samples(self, X: Any) -> _mercer.Samples:
        samples = super()._training_samples(X)
        if self.fit_inverse_transform and (sparse.issparse(X) or samples.blocks()):
            raise NotImplementedError("fit_inverse_transform needs dense rows of numbers")
        self._rows, self._inverse = samples.rows, None
        return samples

    def _parameters(self) -> dict[str, Any]:
        limits = {"tol": float(self.tol), "max_iter": int(self.max_iter or 0)}
        return {
            "n_components": int(self.n_components or max(self._rows, 1)),
            "remove_zero_eig": bool(self.remove_zero_eig) or self.n_components is None,
            "eigen_solver": "dense" if self.eigen_solver == "dense" else "auto",
            **{name: limit for name, limit in limits.items() if limit},
        }

    def _adopt(self, model: _mercer.Model) -> None:
        super()._adopt(model)
        if isinstance(self.gamma, str):
            self.gamma_ = self._gamma
        elif self.gamma is not None:
            self.gamma_ = self.gamma
        elif hasattr(self, "n_features_in_"):
            self.gamma_ = 1 / self.n_features_in_

    def _convergence_warning(self) -> str | None:
        if self.report_.status == "converged":
            return None
        return (
            f"The components did not reach tol ({self.report_.status}); raise tol, max_iter or "
            "time_limit, or widen the kernel, since a narrow one has many near eigenvalues."
        )

    def _invert(self, X: Any) -> Floats:
        if self._inverse is None:
            raise NotFittedError(_NO_INVERSE)
        return self._inverse.predict(np.asarray(X))

    def _fit_inverse(self) -> None:
        # The regression takes a γ from the rows, and not from their few components.
        is_named = self._is_named()
        inverse = KernelRidge(
            self.alpha,
            kernel=self.kernel,
            gamma=self.gamma_ if is_named else self.gamma,
            degree=self.degree,
            coef0=self.coef0,
            kernel_params=self.kernel_params,
            cache_size=self.cache_size,
            n_jobs=self.n_jobs,
        )
        self.X_transformed_fit_ = self._training_components()
        self._inverse = inverse.fit(self.X_transformed_fit_, np.asarray(self.X_fit_, np.float64))
        self.dual_coef_ = inverse.dual_coef_
