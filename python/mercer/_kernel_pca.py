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
from mercer._input import from_samples, in_memory, to_array
from mercer._kernel_estimator import KernelLike
from mercer._ridge import KernelRidge
from mercer._sklearn import interval, one_of
from mercer._targets import Floats
from mercer._transformer import KernelTransformer, in_precision_of

_NO_INVERSE = "inverse_transform needs a fit with fit_inverse_transform=True"


class KernelPCA(KernelTransformer):
    """Kernel principal component analysis.

    It finds the directions in the kernel's feature space along which the rows vary most. Use it to
    reduce the number of dimensions, or to draw data that has no coordinates, such as strings.

    Parameters
    ----------
    n_components : int or None, default=None
        The number of components. None keeps all those whose eigenvalue is not 0, which needs the
        whole kernel matrix. A few components of many rows are found without storing it.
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
    alpha : float, default=1.0
        The regularisation of the ridge regression that learns the inverse transform.
    fit_inverse_transform : bool, default=False
        Also learn to map components back to rows of numbers, which enables `inverse_transform`.
    eigen_solver : {"auto", "dense", "arpack", "randomized"}, default="auto"
        "dense" always decomposes the whole matrix. The others iterate where that is quicker.
    tol : float, default=0
        The iteration stops once each eigenvector's residual is this fraction of its eigenvalue. 0
        means 1e-7.
    max_iter : int or None, default=None
        The limit on passes over the kernel values, after the first. None means 1,000.
    iterated_power : int or "auto", default="auto"
        Accepted for compatibility with scikit-learn. The solver continues until it reaches `tol`.
    remove_zero_eig : bool, default=False
        Leave out the components whose eigenvalue is 0. Otherwise they are 0 for every row.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    copy_X : bool, default=True
        Whether to copy the rows when `kernel` is a function. Other kernels always keep a copy.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    eigenvalues_ : ndarray of shape (n_components,)
        The leading eigenvalues of the centred kernel matrix, largest first.
    eigenvectors_ : ndarray of shape (n_samples, n_components)
        Their eigenvectors. That of an eigenvalue of 0 is all zeros.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        Each component's share of the variance in feature space.
    X_fit_ : ndarray or sparse matrix
        The training rows.
    gamma_ : float
        The value of `gamma` as a number.
    X_transformed_fit_ : ndarray of shape (n_samples, n_components)
        With `fit_inverse_transform`, the components of the training rows.
    dual_coef_ : ndarray of shape (n_samples, n_features)
        With `fit_inverse_transform`, the coefficients of the inverse transform.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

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
        """Find the principal components of the training rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : None, default=None
            Ignored. It is accepted so that the estimator works in a pipeline.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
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
        """Fit, and return the components of the training rows.

        This is quicker than `fit` followed by `transform`.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : None, default=None
            Ignored. It is accepted so that the estimator works in a pipeline.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_components)
            The components. They are float32 if `X` is, and otherwise float64.
        """
        return in_precision_of(X, self.fit(X)._training_components())

    @property
    def inverse_transform(self) -> Callable[[Any], Floats]:
        """The method `inverse_transform(X)`, which maps components back to approximate rows.

        It exists only with `fit_inverse_transform=True`.
        """
        if not self.fit_inverse_transform:
            raise NotFittedError(_NO_INVERSE)
        return self._invert

    @cached_property
    def eigenvalues_(self) -> Floats:
        """The leading eigenvalues of the centred kernel matrix, largest first."""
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
            "time_limit, or widen the kernel, since a narrow one has many similar eigenvalues."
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
