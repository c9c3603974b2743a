"""Nyström features."""

from __future__ import annotations

from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from mercer import _mercer
from mercer._arguments import Seed
from mercer._input import count_rows, from_samples, in_memory, select_rows, to_array
from mercer._kernel_estimator import KernelLike
from mercer._sklearn import interval
from mercer._targets import Floats
from mercer._transformer import KernelTransformer
from mercer._warnings import warn

# What a named kernel takes for a parameter that is None.
_USUAL = {"gamma": None, "degree": 3, "coef0": 1}


class Nystroem(KernelTransformer):
    """Approximate a kernel with explicit features, by the Nyström method.

    The dot products of the features approximate the kernel's values. So a linear model on them
    behaves like a kernel model, and is quicker to fit to many rows.

    Parameters
    ----------
    kernel : str, mercer.kernels.Kernel or callable, default="rbf"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    gamma : float, "scale", "auto" or None, default=None
        The coefficient γ of a named kernel. None and "auto" are 1 / n_features, and "scale" divides
        that by the variance of X. For "chi2", all three mean 1.
    coef0 : float or None, default=None
        The constant term of the "poly" and "sigmoid" kernels. None means 1.
    degree : float or None, default=None
        The degree of the "poly" kernel. None means 3.
    kernel_params : dict or None, default=None
        Keyword arguments for a `kernel` that is a function, which is called on pairs of rows. For a
        named kernel, they supply any of `gamma`, `degree` and `coef0` that is None.
    n_components : int, default=100
        The number of training rows to draw as landmarks, which is also the number of features.
    random_state : int, RandomState or None, default=None
        Draws the same landmarks as scikit-learn does with this seed. None means seed 0.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.

    Attributes
    ----------
    components_ : ndarray or sparse matrix of shape (n_components, n_features)
        The landmarks.
    component_indices_ : ndarray of shape (n_components,)
        The indices of the landmarks among the training rows.
    normalization_ : ndarray of shape (n_components, n_components)
        The inverse square root of their kernel matrix.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> from mercer import Nystroem
    >>> features = Nystroem("spectrum(k=2)", n_components=2).fit_transform(["banana", "bandana"])
    >>> (features @ features.T).round(6)
    array([[9., 7.],
           [7., 8.]])
    """

    _kind = "nystroem"
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **KernelTransformer._constraints,
        "coef0": [interval(Real, None, None, closed="neither"), None],
        "degree": [interval(Real, 1, None, closed="left"), None],
    }
    n_components: int

    def __init__(
        self,
        kernel: KernelLike = "rbf",
        *,
        gamma: float | str | None = None,
        coef0: float | None = None,
        degree: float | None = None,
        kernel_params: dict[str, Any] | None = None,
        n_components: int = 100,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any = None) -> Nystroem:
        """Draw the landmarks from the training rows.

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
        self._validate_params()
        is_set = any(getattr(self, name) is not None for name in _USUAL)
        is_function = callable(self.kernel) and self._gram_function() is not None
        if is_set and (is_function or self._is_precomputed()):
            raise ValueError(
                "Don't pass gamma, coef0 or degree to Nystroem with a function or a precomputed "
                "kernel, where they have no effect"
            )
        (X,) = in_memory(X)
        if self._gram_function():
            # The function need only be called on the landmarks.
            drawn = self._draw(count_rows(X))
            components = select_rows(X, drawn)
            samples, rows = self._problem(components, None, None).samples, np.arange(len(drawn))
            self.components_ = components
        else:
            samples = self._problem(X, None, None).samples
            drawn = rows = self._draw(samples.rows)
            if self._is_precomputed():
                self.components_ = select_rows(X, drawn)
        self.component_indices_ = drawn
        kernel = self._kernel()
        return self._run(lambda _: _mercer.nystroem(kernel, samples, rows.tolist(), self.n_jobs))

    @cached_property
    def components_(self) -> Any:
        """The landmarks."""
        return self._published(from_samples(self._trained().basis))

    @cached_property
    def component_indices_(self) -> NDArray[np.intp]:
        """Which training row each landmark is."""
        return np.asarray(self._trained().support(), dtype=np.intp)

    @cached_property
    def normalization_(self) -> Floats:
        """The inverse square root of the landmarks' kernel matrix."""
        root: Floats = to_array(self._trained().coefficients())
        return root

    def _draw(self, rows: int) -> NDArray[np.intp]:
        if self.n_components > rows:
            warn(
                f"n_components > n_samples, so all {rows} rows are landmarks and there are {rows} "
                "features; the exact kernel would cost no more"
            )
        random = check_random_state(0 if self.random_state is None else self.random_state)
        return np.asarray(random.permutation(rows)[: self.n_components], dtype=np.intp)

    def _named_parameters(self) -> dict[str, Any]:
        given = {name: value for name in _USUAL if (value := getattr(self, name)) is not None}
        return {**_USUAL, **(self.kernel_params or {}), **given}
