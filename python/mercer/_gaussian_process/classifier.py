"""Gaussian process classification."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.gaussian_process.kernels import RBF, CompoundKernel, ConstantKernel

from mercer import _mercer
from mercer._arguments import Seed
from mercer._docs import documented
from mercer._estimator import Classifier
from mercer._gaussian_process.base import GaussianProcess, Optimizer
from mercer._input import from_samples, to_array
from mercer._sklearn import interval, one_of
from mercer._targets import Floats, encode_labels


@dataclass(frozen=True, eq=False)
class _Contrast:
    """The process of one class against another or the rest, under scikit-learn's names."""

    kernel_: Any
    X_train_: Any
    #: 1 for the rows of the positive class.
    y_train_: NDArray[Any]
    #: The probability of that class at the mode, and the root of the curvature there.
    pi_: Floats
    W_sr_: Floats
    #: The lower Cholesky factor of I + W_sr_ K W_sr_.
    L_: Floats
    log_marginal_likelihood_value_: float


@documented
class GaussianProcessClassifier(Classifier, GaussianProcess):
    """Gaussian process classification, whose probabilities allow for how unsure it is.

    It uses the logistic function and Laplace's approximation.

    Parameters
    ----------
    kernel : scikit-learn kernel, mercer.kernels.Kernel, str or None, default=None
        The prior covariance of the log-odds; by default an RBF kernel of length 1, which is fixed.
        Of scikit-learn's kernels, the hyperparameters that are not fixed are learned. Of mercer's,
        every continuous number is learned, with a weight for each term.
    {gaussian_process}
    max_iter_predict : int, default=100
        The most steps of Newton's method towards the mode of the posterior.
    warm_start : bool, default=False
        Accepted for scikit-learn's sake. Each search for the mode starts from the last.
    multi_class : {"one_vs_rest", "one_vs_one"}, default="one_vs_rest"
        Whether more than two classes get a process for each class, or for each pair.
    {gaussian_process_size}
    {running}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    n_classes_ : int
        Their number.
    kernel_ : kernel
        The kernel that was learned. With more than two classes there is one for each process: a
        `CompoundKernel` of scikit-learn's, or a list of mercer's.
    theta_ : ndarray
        The logarithms of all that was learned, for one process after another.
    base_estimator_ : object
        The process's `pi_`, `W_sr_`, `L_` and so on. With more than two classes, its `estimators_`
        have them.
    log_marginal_likelihood_value_ : float
        The log marginal likelihood under `kernel_`, averaged over the processes.
    {report}

    Examples
    --------
    >>> from mercer import GaussianProcessClassifier
    >>> model = GaussianProcessClassifier().fit([[0], [1], [4], [5]], ["no", "no", "yes", "yes"])
    >>> model.predict_proba([[4.5], [99]]).round(2)
    array([[0.37, 0.63],
           [0.5 , 0.5 ]])
    """

    _constraints: ClassVar[dict[str, list[Any]]] = {
        **GaussianProcess._constraints,
        "max_iter_predict": [interval(Integral, 1, None, closed="left")],
        "multi_class": [one_of("one_vs_rest", "one_vs_one")],
    }
    multi_class: str
    # The position of each training row's class.
    _indices: NDArray[np.uint32]

    def __init__(
        self,
        kernel: Any = None,
        *,
        optimizer: Optimizer = "fmin_l_bfgs_b",
        n_restarts_optimizer: int = 0,
        max_iter_predict: int = 100,
        warm_start: bool = False,
        copy_X_train: bool = True,
        random_state: Seed = None,
        multi_class: str = "one_vs_rest",
        n_jobs: int | None = None,
        landmarks: int | None = None,
        cache_size: float | None = None,
        time_limit: float | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any) -> GaussianProcessClassifier:
        """Learn the kernel from the rows of `X` and their classes `y`, and condition on them."""
        if isinstance(self.kernel, CompoundKernel):
            raise ValueError("kernel cannot be a CompoundKernel; give the one kernel to start from")
        return self._fit(X, y, None)

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_` for each row of `X`."""
        return self._apply(_mercer.Model.probabilities, X)

    def latent_mean_and_variance(self, X: Any) -> tuple[Floats, Floats]:
        """The posterior of the log-odds of `classes_[1]` on each row of `X`, for two classes."""
        if self.n_classes_ > 2:
            raise ValueError(
                "Returning the mean and variance of the latent function f is only supported for "
                f"binary classification, and there are {self.n_classes_} classes"
            )
        means, variances = self._means_and_variances(X)
        return means.ravel(), variances.ravel()

    def log_marginal_likelihood(
        self, theta: Any = None, eval_gradient: bool = False, clone_kernel: bool = True
    ) -> Any:
        """log p(y | θ), averaged over the processes, and with `eval_gradient` its gradient too.

        `theta` is laid out as `theta_`, which is its default, or is one θ for all the processes.
        Unless `clone_kernel`, a kernel of scikit-learn's in `kernel_` is left with that θ.
        """
        if theta is None:
            return self._fitted_likelihood(eval_gradient)
        count = len(self._posterior().processes())
        is_shared = np.size(theta) != np.size(vars(self).get("theta_", theta))
        thetas = [theta] * count if is_shared else np.array_split(np.ravel(theta), count)
        found = [
            self._likelihood_at(*each, eval_gradient, clone_kernel) for each in enumerate(thetas)
        ]
        value, slopes = sum(each[0] for each in found) / count, [each[1] / count for each in found]
        if not eval_gradient:
            return value
        return value, np.sum(slopes, axis=0) if is_shared else np.concatenate(slopes)

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self._fitted().classes)

    @property
    def kernel_(self) -> Any:
        """The kernel that was learned, or with more than two classes one for each process."""
        each = [self._kernel_of(at) for at in range(len(self._fitted().intercepts()))]
        return each[0] if len(each) == 1 else CompoundKernel(each) if self._kernels else each

    @property
    def base_estimator_(self) -> Any:
        """What the process of two classes found, or else an object with `estimators_`."""
        model, posterior = self._fitted(), self._posterior()
        if self.approximate_:
            raise AttributeError("a model on landmarks has no base_estimator_")
        beta = to_array(model.coefficients())
        contrasts, first = [], 0
        for at, (_, _, value) in enumerate(posterior.processes()):
            rows = posterior.source(at)[2]
            # At the mode, a row's coefficient is its 0 or 1 less its probability.
            own = beta[at, first : first + rows.rows]
            y, first = (own > 0).astype(np.intp), first + rows.rows
            root = np.sqrt(np.abs(own) * (1 - np.abs(own)).clip(0))
            factor = root[:, None] * posterior.factor(at)
            kernel = self._kernel_of(at)
            contrasts.append(_Contrast(kernel, from_samples(rows), y, y - own, root, factor, value))
        return contrasts[0] if len(contrasts) == 1 else SimpleNamespace(estimators_=contrasts)

    def _default_kernel(self) -> Any:
        return ConstantKernel(1.0, "fixed") * RBF(1.0, "fixed")

    def _target(
        self, y: Any, rows: int, weights: Floats | None
    ) -> tuple[_mercer.Target, Floats | None]:
        classes, self._indices = encode_labels(self._require_y(y))
        return super()._target(classes[self._indices], rows, weights)

    def _training_target(self) -> _mercer.Target:
        return _mercer.Target.classes(self._labels(), self._indices)

    def _count_processes(self) -> int:
        return self._count_functions(len(self.classes_))

    def _count_functions(self, classes: int) -> int:
        in_pairs = self.multi_class == "one_vs_one"
        return classes * (classes - 1) // 2 if in_pairs else super()._count_functions(classes)
