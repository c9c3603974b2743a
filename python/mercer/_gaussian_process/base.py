"""What the regressor and the classifier share: their kernels, and the search for the best θ."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from numbers import Integral
from typing import Any, ClassVar, TypeAlias

import numpy as np
from sklearn.base import ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import kernels as theirs
from sklearn.utils import check_random_state

from mercer import _mercer, kernels
from mercer._estimator import CONSTRAINTS, Problem
from mercer._gaussian_process import foreign
from mercer._gaussian_process.translation import translated
from mercer._input import as_samples, from_samples
from mercer._kernel_estimator import MayApproximate
from mercer._progress import ProgressBar
from mercer._sklearn import interval, one_of, warn_of_bounds
from mercer._targets import Floats
from mercer.kernels._user import expression_with

Optimizer: TypeAlias = str | Callable[..., tuple[Any, float]] | None

# As SciPy stops L-BFGS-B by default.
_STOPPING = {"tol": 1e7 * float(np.finfo(np.float64).eps), "max_iter": 15_000}
_ADVICE = {
    "stalled": "The search for the kernel's hyperparameters stalled, because its steps are lost "
    "in rounding errors; scale the data, or allow for more noise.",
    "iteration_limit": "The search for the kernel's hyperparameters did not converge; scale the "
    "data, or narrow their bounds.",
}


class GaussianProcess(MayApproximate):
    """The base of both estimators. A model has one process, or one for each contrast of classes."""

    _kind = "gp"
    _translated = ("alpha",)
    _shares_searches = False
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **CONSTRAINTS,
        "copy_X_train": ["boolean"],
        "kernel": [None, theirs.Kernel, kernels.Kernel, str],
        "n_restarts_optimizer": [interval(Integral, 0, None, closed="left")],
        "optimizer": [one_of("fmin_l_bfgs_b"), callable, None],
    }
    kernel: Any
    optimizer: Optimizer
    n_restarts_optimizer: int
    copy_X_train: bool
    landmarks: int | None
    log_marginal_likelihood_value_: np.float64
    theta_: Floats
    # Each process's kernel, if scikit-learn's was given.
    _kernels: list[Any] | None = None
    _is_foreign = False
    # The training rows, which a model file does not keep.
    _rows: Any = None
    _fit_seed = 0

    def _default_kernel(self) -> Any:
        raise NotImplementedError

    def _training_target(self) -> _mercer.Target:
        raise NotImplementedError

    def _alphas(self, rows: int) -> list[float] | None:
        return None

    def _count_processes(self) -> int:
        return 1

    def _their_kernel(self) -> Any:
        """The kernel to start from, unless it is one of ours."""
        if isinstance(self.kernel, str | kernels.Kernel):
            return None
        return self._default_kernel() if self.kernel is None else self.kernel

    def _gram_function(self) -> None:
        return None

    def _is_named(self) -> bool:
        return False

    def _kernel(self) -> _mercer.Kernel:
        if isinstance(self.kernel, str | kernels.Kernel):
            return super()._kernel()
        # The translated kernel takes its place.
        return _mercer.Kernel.linear()

    def _parameters(self) -> dict[str, Any]:
        search = {"optimize": self.optimizer is not None, "length_per_column": False}
        return super()._parameters() | search | _STOPPING

    def _fitted(self) -> _mercer.Model:
        # `check_is_fitted` passes the regressor, which can predict from its prior without a fit.
        if "_model" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return self._model

    def _training_samples(self, X: Any) -> _mercer.Samples:
        kernel = self._their_kernel()
        if kernel is None:
            samples = super()._training_samples(X)
        elif foreign.takes_objects(kernel, X):
            samples = foreign.object_samples(X)
        else:
            samples = self._training_numbers(X, "this kernel")
        is_kept = not self.copy_X_train and isinstance(X, np.ndarray)
        self._rows = X if is_kept else deepcopy(from_samples(samples))
        if kernel is not None:
            self._rows = foreign.as_array(self._rows)
        return samples

    def _samples(self, X: Any) -> _mercer.Samples:
        if self._kernels and self._trained().basis.blocks():
            return foreign.object_samples(X)
        return super()._samples(X)

    def _train(
        self, problem: Problem, previous: _mercer.Model | None, bar: ProgressBar | None
    ) -> _mercer.Model:
        kernel, seed = self._their_kernel(), self.random_state
        random = check_random_state(seed or 0)
        # A generator is left as scikit-learn would leave it, wherever that could make this fit.
        is_seeded = kernel is None or self.landmarks is not None
        self._fit_seed = int(random.randint(2**31 - 1)) if is_seeded else 0
        covariance = None if kernel is None else translated(kernel)
        self._is_foreign = kernel is not None and covariance is None
        if self._is_foreign:
            covariance = foreign.called(kernel, self._rows)
        process = self._process(problem, covariance, self.time_limit)
        is_custom = callable(self.optimizer)
        starts = []
        for at in range(self._count_processes() if is_custom or kernel is not None else 0):
            own = self._starts(process, random)
            starts.append([self._optimised(process, at, own)] if is_custom else own)
        model, thetas = process.fit(starts, is_custom, bar)
        self.theta_ = np.array(thetas, dtype=np.float64).ravel()
        self._kernels = None if kernel is None else [self._learned(kernel, t) for t in thetas]
        return model

    def _process(
        self,
        problem: Problem,
        covariance: _mercer.Covariance | None,
        time_limit: float | None,
    ) -> _mercer.GaussianProcess:
        learner = _mercer.Learner(
            self._kind,
            self._kernel(),
            self._parameters(),
            classify=isinstance(self, ClassifierMixin),
            memory=self._memory(),
            time_limit=time_limit,
            seed=self._fit_seed,
            warm_start=None,
        )
        x, y, _ = problem
        return _mercer.GaussianProcess(learner, x, y, covariance, self._alphas(x.rows), self.n_jobs)

    def _starts(
        self, process: _mercer.GaussianProcess, random: np.random.RandomState
    ) -> list[list[float]]:
        first, bounds = process.start()
        if self.optimizer is None or not first or not self.n_restarts_optimizer:
            return [first]
        if not np.isfinite(bounds).all():
            raise ValueError(
                "Drawing the starts for n_restarts_optimizer requires that all bounds are finite; "
                "give each hyperparameter bounds above 0"
            )
        low, high = np.transpose(bounds)
        return [first, *random.uniform(low, high, (self.n_restarts_optimizer, len(first))).tolist()]

    def _optimised(
        self, process: _mercer.GaussianProcess, at: int, starts: list[list[float]]
    ) -> list[float]:
        """The best θ that the user's own optimizer finds from these starts."""

        def objective(theta: Any, eval_gradient: bool = True) -> Any:
            value, gradient = process.log_marginal_likelihood(at, _listed(theta), eval_gradient)
            return (-value, -np.array(gradient)) if eval_gradient else -value

        optimizer, bounds = self.optimizer, np.array(process.start()[1])
        if not (callable(optimizer) and starts[0]):
            return starts[0]
        optima = [optimizer(objective, np.array(start), bounds=bounds) for start in starts]
        return _listed(min(optima, key=lambda optimum: optimum[1])[0])

    def _learned(self, kernel: Any, theta: list[float]) -> Any:
        learned = clone(kernel)
        if theta and self.optimizer is not None:
            learned.theta = np.array(theta)
            warn_of_bounds(learned)
        return learned

    def _adopt(self, model: _mercer.Model) -> None:
        super()._adopt(model)
        values = [value for _, _, value in self._posterior().processes()] or [np.nan]
        self.log_marginal_likelihood_value_ = np.float64(np.mean(values))

    def _convergence_warning(self) -> str | None:
        return _ADVICE.get(self.report_.status) or super()._convergence_warning()

    def _posterior(self) -> _mercer.Posterior:
        return _mercer.Posterior(self._fitted(), self.n_jobs)

    def _kernel_of(self, process: int) -> Any:
        posterior = self._posterior()
        if self._kernels:
            return self._kernels[process]
        text, functions, _ = posterior.source(process)
        return expression_with(text, functions)

    def _means_and_variances(self, X: Any) -> tuple[Floats, Floats]:
        """A column for each function of the first process. The variances have its noise."""
        posterior, samples = self._posterior(), self._samples(X)
        if self._is_foreign:
            diagonal = self._kernel_of(0).diag(foreign.as_array(from_samples(samples)))
            return posterior.means_and_variances(samples, np.array(diagonal, dtype=np.float64))
        means, variances = posterior.means_and_variances(samples, None)
        scales, noise, _ = posterior.processes()[0]
        return means, variances + noise * np.square(scales)

    def _likelihood_at(
        self, at: int, theta: Any, eval_gradient: bool, clone_kernel: bool
    ) -> tuple[np.float64, Floats]:
        """The log marginal likelihood of one process at θ, and its gradient if that is wanted."""
        basis = self._fitted().basis
        if self._rows is None:
            raise ValueError(
                "the likelihood at another theta needs the training targets, which a model file "
                "does not keep; fit again"
            )
        covariance = None
        if self._kernels:
            covariance = translated(self._kernels[at]) or foreign.called(
                self._kernels[at], self._rows
            )
        if self._kernels and basis.blocks():
            samples = foreign.object_samples(self._rows)
        else:
            samples = as_samples(
                self._rows, [name for name, _ in basis.layout or []], self._wanted()
            )
        problem = Problem(samples, self._training_target(), None)
        process = self._process(problem, covariance, None)
        value, gradient = process.log_marginal_likelihood(at, _listed(theta), eval_gradient)
        if self._kernels and not clone_kernel:
            self._kernels[at].theta = np.asarray(theta)
        return np.float64(value), np.array(gradient)

    def _fitted_likelihood(self, eval_gradient: bool) -> np.float64:
        if eval_gradient:
            raise ValueError("Gradient can only be evaluated for theta!=None; pass theta too")
        self._fitted()
        return self.log_marginal_likelihood_value_


def _listed(theta: Any) -> list[float]:
    return [float(log) for log in np.ravel(theta)]
