"""scikit-learn's fitted attributes for a model of support vectors, made when first asked for."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer import _pairs
from mercer._input import from_samples, to_array
from mercer._kernel_estimator import KernelEstimator
from mercer._targets import Floats


class Expansion(KernelEstimator):
    """An estimator whose model is a sum over some of its training rows."""

    # Whether the training input was sparse, where that is known.
    _sparse: bool | None = None

    @cached_property
    def support_(self) -> NDArray[np.int32]:
        """The training rows that are support vectors, class by class."""
        rows = self._fitted().support()
        if rows is None:
            raise AttributeError("this model does not say which training rows its vectors were")
        return rows[_pairs.layout(self._fitted()).order].astype(np.int32)

    @cached_property
    def support_vectors_(self) -> Any:
        """The support vectors, in the order of `support_`; none with a precomputed kernel."""
        model = self._fitted()
        if self._is_precomputed() or self._function_input is not None:
            return np.empty((0, 0))
        return from_samples(model.basis.select(_pairs.layout(model).order.astype(np.uint32)))

    @cached_property
    def n_support_(self) -> NDArray[np.int32]:
        """The number of support vectors, for each class if there are classes."""
        counts = _pairs.layout(self._fitted()).counts
        if counts is None:
            raise AttributeError("n_support_ is not available, as landmarks belong to no class")
        return counts

    @cached_property
    def dual_coef_(self) -> Any:
        """The coefficients of the support vectors, in scikit-learn's layout."""
        coefficients = _pairs.layout(self._fitted()).coefficients
        return coefficients if self._sparse else coefficients.toarray()

    @cached_property
    def intercept_(self) -> Floats:
        """The constant of each decision function."""
        return _pairs.sign(self._fitted()) * self._fitted().intercepts() + 0.0

    @property
    def coef_(self) -> Any:
        """The weight vector of each decision function, with a linear kernel."""
        model = self._fitted()
        if not model.is_linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        beta = sparse.csr_matrix(to_array(model.coefficients()))
        weights = _pairs.sign(model) * (beta @ to_array(model.basis.numbers()))
        if sparse.issparse(weights) and not self._sparse:
            weights = weights.toarray()
        # Writing to it would change nothing.
        (weights.data if sparse.issparse(weights) else weights).flags.writeable = False
        return weights
