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
from mercer._docs import documented
from mercer._input import count_rows, from_samples, in_memory, select_rows, to_array
from mercer._kernel_estimator import KernelLike
from mercer._sklearn import interval
from mercer._targets import Floats
from mercer._transformer import KernelTransformer
from mercer._warnings import warn

# What a named kernel takes for a parameter that is None.
_USUAL = {"gamma": None, "degree": 3, "coef0": 1}


@documented
class Nystroem(KernelTransformer):
    """Features whose dot products approximate a kernel, so that a linear model can stand in for it.

    Parameters
    ----------
    {kernel}
    kernel_params : dict or None, default=None
        Keywords for a `kernel` that is a function, which here takes two rows. For a named kernel,
        they stand in for a `gamma`, `degree` or `coef0` that is None.
    n_components : int, default=100
        How many training rows to draw as landmarks, and so how many features there are.
    random_state : int, RandomState or None, default=None
        Draws the landmarks that scikit-learn draws for it. None is seed 0.
    n_jobs : int or None, default=None
        The number of threads, by default every core.

    Attributes
    ----------
    components_ : ndarray or sparse matrix of shape (n_components, n_features)
        The landmarks.
    component_indices_ : ndarray of shape (n_components,)
        Which training rows they are.
    normalization_ : ndarray of shape (n_components, n_components)
        The inverse square root of their Gram matrix.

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
        """Draw the landmarks from the rows of `X`; `y` is ignored."""
        self._validate_params()
        is_set = any(getattr(self, name) is not None for name in _USUAL)
        is_function = callable(self.kernel) and self._gram_function() is not None
        if is_set and (is_function or self._is_precomputed()):
            raise ValueError(
                "Don't pass gamma, coef0 or degree to Nystroem beside a function or a precomputed "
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
        """The inverse square root of the landmarks' Gram matrix."""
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
