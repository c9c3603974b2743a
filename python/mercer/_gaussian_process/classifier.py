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


class GaussianProcessClassifier(Classifier, GaussianProcess):
    """Gaussian process classification.

    Its probabilities allow for uncertainty, so they tend towards even odds far from the training
    data. It uses the logistic function and the Laplace approximation.

    Parameters
    ----------
    kernel : scikit-learn kernel, mercer.kernels.Kernel, str or None, default=None
        The prior covariance of the log-odds, by default an RBF kernel with a fixed length scale of
        1. For a scikit-learn kernel, the hyperparameters that are not fixed are learned. For one of
        mercer's, every continuous parameter is learned, and so is a weight for each term.
    optimizer : "fmin_l_bfgs_b", callable or None, default="fmin_l_bfgs_b"
        How the marginal likelihood is maximised. A function is called as `optimizer(objective,
        theta, bounds=bounds)`, and returns the best theta and its objective. With None, the kernel
        stays as it is given.
    n_restarts_optimizer : int, default=0
        The number of extra runs of the optimizer, each from random hyperparameters.
    max_iter_predict : int, default=100
        The limit on Newton steps in the search for the mode of the posterior.
    warm_start : bool, default=False
        Accepted for compatibility with scikit-learn. Each search for the mode starts from the last.
    copy_X_train : bool, default=True
        Whether to keep a copy of the training data, instead of a reference to it.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    multi_class : {"one_vs_rest", "one_vs_one"}, default="one_vs_rest"
        With more than two classes, whether there is a process for each class or for each pair.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    landmarks : int or None, default=None
        For very large data: fit an approximate (Nyström) model on this many landmark rows. The
        kernel is learned on them, or on 1,000 rows if that is more.
    cache_size : float or None, default=None
        The memory for the matrices of an exact fit, in MB. The default is a quarter of the
        machine's memory. A fit that needs more raises an error.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_classes_ : int
        The number of classes.
    kernel_ : kernel
        The learned kernel. With more than two classes there is one for each process: a
        `CompoundKernel` of scikit-learn's kernels, or a list of mercer's.
    theta_ : ndarray
        The logarithms of the learned hyperparameters, for one process after another.
    base_estimator_ : object
        Holds `pi_`, `W_sr_`, `L_` and the other results of the Laplace approximation. With more
        than two classes, each of its `estimators_` does.
    log_marginal_likelihood_value_ : float
        The log marginal likelihood of `kernel_`, averaged over the processes.
    threshold_ : float or None
        The probability at or above which `classes_[1]` is predicted, if one has been set.
    approximate_ : bool
        Whether the model was fitted on landmarks.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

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
        """Learn the kernel's hyperparameters, and condition the process on the training data.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : array-like of shape (n_samples,)
            The class of each row.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        if isinstance(self.kernel, CompoundKernel):
            raise ValueError("kernel cannot be a CompoundKernel; give the one kernel to start from")
        return self._fit(X, y, None)

    def predict_proba(self, X: Any) -> Floats:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            A column for each class, in the order of `classes_`.
        """
        return self._apply(_mercer.Model.probabilities, X)

    def latent_mean_and_variance(self, X: Any) -> tuple[Floats, Floats]:
        """Compute the posterior of the log-odds of `classes_[1]`, for two classes.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        mean : ndarray of shape (n_samples,)
            The mean for each row.
        variance : ndarray of shape (n_samples,)
            The variance for each row.
        """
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
        """Compute the log marginal likelihood, log p(y | θ), averaged over the processes.

        Parameters
        ----------
        theta : array-like or None, default=None
            The logarithms of the hyperparameters, either laid out as `theta_`, which is the
            default, or as one set that all the processes share.
        eval_gradient : bool, default=False
            Also return the gradient with respect to `theta`.
        clone_kernel : bool, default=True
            If False, a scikit-learn kernel in `kernel_` is left with this `theta`.

        Returns
        -------
        log_likelihood : float
            The log marginal likelihood.
        gradient : ndarray
            Its gradient, only with `eval_gradient`.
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
