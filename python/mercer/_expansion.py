"""scikit-learn's fitted attributes for a model of support vectors, made when first asked for."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer import _pairs
from mercer._editable import Terms, basis_of, check_terms, table
from mercer._input import as_dense, from_samples, to_array
from mercer._kernel_estimator import MayApproximate
from mercer._targets import Floats


class Expansion(MayApproximate):
    """An estimator whose model is a sum over some of its training rows."""

    _editable: ClassVar[tuple[str, ...]] = ("dual_coef_", "intercept_", "support_vectors_")
    # Whether the training input was sparse, where that is known.
    _sparse: bool | None = None

    @cached_property
    def support_(self) -> NDArray[np.int32]:
        """The training rows that are support vectors, class by class."""
        rows = self._trained().support()
        if rows is None:
            raise AttributeError("this model does not record the indices of its support vectors")
        return rows[_pairs.layout(self._trained()).order].astype(np.int32)

    @cached_property
    def support_vectors_(self) -> Any:
        """The support vectors, in the order of `support_`; none with a precomputed kernel."""
        model = self._trained()
        if self._is_precomputed() or self._function_input is not None:
            return np.empty((0, 0))
        order = _pairs.layout(model).order.astype(np.uint32)
        return self._published(from_samples(model.basis.select(order)))

    @cached_property
    def n_support_(self) -> NDArray[np.int32]:
        """The number of support vectors, for each class if there are classes."""
        counts = _pairs.layout(self._trained()).counts
        if counts is None:
            raise AttributeError("n_support_ is not available, as landmarks belong to no class")
        return counts

    @cached_property
    def dual_coef_(self) -> Any:
        """The coefficients of the support vectors, in scikit-learn's layout."""
        coefficients = _pairs.layout(self._trained()).coefficients
        return self._published(coefficients) if self._sparse else coefficients.toarray()

    @cached_property
    def intercept_(self) -> Floats:
        """The constant of each decision function."""
        return _pairs.sign(self._trained()) * self._trained().intercepts() + 0.0

    @property
    def coef_(self) -> Any:
        """The weight vector of each decision function, with a linear kernel."""
        model = self._fitted()
        if not model.is_linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        beta = sparse.csr_matrix(to_array(model.coefficients()))
        weights = _pairs.sign(model) * (beta @ to_array(model.basis.numbers()))
        if sparse.issparse(weights) and self._sparse:
            # It stays writable, as SciPy sorts a matrix in place when it is only being read.
            return self._published(weights.sorted_indices())
        weights = as_dense(weights)
        # Writing to it would change nothing.
        weights.flags.writeable = False
        return weights

    def _terms(self) -> Terms:
        model = self._model
        order, counts, _ = _pairs.layout(model)
        coefficients = sparse.csr_matrix(table("dual_coef_", self.dual_coef_))
        if len(model.classes) > 2 and counts is not None:
            coefficients = _pairs.by_pair(coefficients, np.asarray(self.n_support_))
        is_moved = self._is_edited("support_vectors_")
        basis = basis_of(self.support_vectors_, self._wanted()) if is_moved else model.basis
        if basis.rows == coefficients.shape[1] == len(order):
            # In the model's own order, each vector keeps the number of its training row.
            back = np.argsort(order)
            basis = basis.select(back.astype(np.uint32)) if is_moved else basis
            coefficients = coefficients[:, back]
        return check_terms("support_vectors_", basis, _pairs.sign(model) * coefficients)

    def _intercepts(self) -> Any:
        return _pairs.sign(self._model) * table("intercept_", self.intercept_)
