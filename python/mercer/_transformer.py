"""The base of the estimators that give each row components."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from mercer import _mercer
from mercer._estimator import CONSTRAINTS
from mercer._kernel_estimator import KernelEstimator, pairwise_function
from mercer._sklearn import interval


class KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelEstimator):
    """The base of `KernelPCA` and `Nystroem`."""

    _constraints: ClassVar[dict[str, list[Any]]] = {
        **CONSTRAINTS,
        "degree": [interval(Real, 0, None, closed="left")],
        "gamma": [*CONSTRAINTS["gamma"], None],
        "kernel_params": [dict, None],
        "n_components": [interval(Integral, 1, None, closed="left")],
    }
    kernel_params: dict[str, Any] | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def transform(self, X: Any) -> NDArray[Any]:
        """The components of each row of `X`. They are float32 if `X` is."""
        return in_precision_of(X, self._decision_values(X)[:, : self._n_features_out])

    @property
    def _n_features_out(self) -> int:
        return len(self._trained().intercepts())

    def _named_parameters(self) -> dict[str, Any]:
        """The gamma, degree and coef0 of a kernel that is given by its name."""
        return {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}

    def _gram_function(self) -> Callable[[Any, Any], Any] | None:
        return pairwise_function(self.kernel, self.kernel_params, self._named_parameters())

    def _kernel(self) -> _mercer.Kernel:
        if self._gram_function() or not self._is_named():
            return super()._kernel()
        named = self._named_parameters()
        gamma = "auto" if named["gamma"] is None else named["gamma"]
        own = _mercer.Kernel.named(str(self.kernel), gamma, int(named["degree"]), named["coef0"])
        return self._beside_text(own)


def in_precision_of(X: Any, values: NDArray[Any]) -> NDArray[Any]:
    """`values` as float32 if the array, sparse matrix or frame `X` holds nothing else."""
    types = list(X.dtypes) if hasattr(X, "iloc") and X.ndim == 2 else [getattr(X, "dtype", None)]
    is_single = all(isinstance(each, np.dtype) and each == np.float32 for each in types)
    return values.astype(np.float32) if is_single else values
