"""What the kernel SVMs share: scikit-learn's rules for their input, and its warnings."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from mercer import _mercer
from mercer._estimator import Problem
from mercer._expansion import Expansion
from mercer._targets import without_negative


class Svm(Expansion):
    """The base of the five kernel SVMs."""

    max_iter: int
    shrinking: bool
    tol: float
    warm_start: bool
    fit_status_: int
    n_iter_: Any
    shape_fit_: tuple[int, ...]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self._is_precomputed()
        return tags

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> Problem:
        if sparse.issparse(X) and self._is_precomputed():
            raise TypeError("Sparse precomputed kernels are not supported.")
        problem = super()._problem(X, y, sample_weight)
        self._sparse = problem.samples.is_sparse
        self.shape_fit_ = getattr(X, "shape", problem.samples.shape)
        return problem._replace(weights=without_negative(problem.weights))

    def _parameters(self) -> dict[str, Any]:
        parameters = super()._parameters()
        if self.max_iter < 0:
            del parameters["max_iter"]
        return parameters

    def _adopt(self, model: _mercer.Model) -> None:
        super()._adopt(model)
        self.fit_status_ = int(self.report_.status != "converged")
        self.n_iter_ = self.report_.iterations or 0

    def _convergence_warning(self) -> str | None:
        if self.max_iter < 0 or not self._used_every_iteration():
            return super()._convergence_warning()
        # scikit-learn warns in just this case, and users' warning filters match its words.
        return (
            f"Solver terminated early (max_iter={self.max_iter}).  Consider pre-processing your "
            "data with StandardScaler or MinMaxScaler. Or lower C, or raise max_iter."
        )

    def _used_every_iteration(self) -> bool:
        if self.report_.status == "converged":
            is_exact = getattr(self, "landmarks", None) is None
            return is_exact and bool(np.max(self.n_iter_) >= self.max_iter)
        return self.report_.status == "iteration_limit"

    def _samples(self, X: Any) -> _mercer.Samples:
        samples = super()._samples(X)
        if self._sparse is False and samples.is_sparse:
            raise ValueError(
                f"cannot use sparse input in {type(self).__name__!r} trained on dense data"
            )
        return samples
