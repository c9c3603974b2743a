"""The base of the estimators that give each row components."""

from __future__ import annotations

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from mercer._kernel_estimator import PairwiseEstimator
from mercer._sklearn import interval


class KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, PairwiseEstimator):
    """The base of `KernelPCA` and `Nystroem`."""

    _shares_searches = False
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **PairwiseEstimator._constraints,
        "n_components": [interval(Integral, 1, None, closed="left")],
    }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def transform(self, X: Any) -> NDArray[Any]:
        """Compute the components of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_components)
            The components. They are float32 if `X` is, and otherwise float64.
        """
        return in_precision_of(X, self._decision_values(X)[:, : self._n_features_out])

    @property
    def _n_features_out(self) -> int:
        return len(self._trained().intercepts())


def in_precision_of(X: Any, values: NDArray[Any]) -> NDArray[Any]:
    """`values` as float32 if the array, sparse matrix or frame `X` holds nothing else."""
    types = list(X.dtypes) if hasattr(X, "iloc") and X.ndim == 2 else [getattr(X, "dtype", None)]
    is_single = all(isinstance(each, np.dtype) and each == np.float32 for each in types)
    return values.astype(np.float32) if is_single else values
