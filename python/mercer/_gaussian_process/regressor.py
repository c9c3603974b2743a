"""Gaussian process regression."""

from __future__ import annotations

from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import MultiOutputMixin
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.utils import check_random_state

from mercer import _mercer
from mercer._arguments import Seed
from mercer._estimator import Regressor
from mercer._gaussian_process import foreign
from mercer._gaussian_process.base import GaussianProcess, Optimizer
from mercer._input import as_dense, as_samples, check_numbers, from_samples, to_array
from mercer._sklearn import interval
from mercer._targets import Floats, check_values

# The prior variances of our kernels come from square blocks of this many rows.
_DIAGONAL_BLOCK = 256


class GaussianProcessRegressor(MultiOutputMixin, Regressor, GaussianProcess):
    """Gaussian process regression.

    It learns the kernel's hyperparameters from the data, and gives a standard deviation with each
    prediction.

    Parameters
    ----------
    kernel : scikit-learn kernel, mercer.kernels.Kernel, str or None, default=None
        The prior covariance, by default `ConstantKernel() * RBF()`. For a scikit-learn kernel, the
        hyperparameters that are not fixed are learned. For one of mercer's, which may take strings
        and other data, every continuous parameter is learned, and so are the noise and a weight for
        each term.
    alpha : float or array-like of shape (n_samples,), default=1e-10
        The known variance of the noise, for all rows or for each, in the units of the normalised
        target.
    optimizer : "fmin_l_bfgs_b", callable or None, default="fmin_l_bfgs_b"
        How the marginal likelihood is maximised. A function is called as `optimizer(objective,
        theta, bounds=bounds)`, and returns the best theta and its objective. With None, the kernel
        stays as it is given.
    n_restarts_optimizer : int, default=0
        The number of extra runs of the optimizer, each from random hyperparameters.
    normalize_y : bool, default=False
        Standardise each target for the fit. Predictions are still in the original units.
    copy_X_train : bool, default=True
        Whether to keep a copy of the training data, instead of a reference to it.
    n_targets : int or None, default=None
        The number of targets, for predicting and sampling from the prior before a fit.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    landmarks : int or None, default=None
        For very large data: fit an approximate (Nyström) model on this many landmark rows. The
        kernel is learned on them, or on 1,000 rows if that is more.
    cache_size : float or None, default=None
        The memory for the matrices of an exact fit, in MB. The default is a quarter of the
        machine's memory. A fit that needs more raises an error.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    kernel_ : kernel
        The learned kernel, from the same library as `kernel`.
    theta_ : ndarray
        The logarithms of the learned hyperparameters, as `log_marginal_likelihood` takes them.
    noise_ : float
        The learned variance of the noise, in the units of `alpha`.
    X_train_ : ndarray
        The training rows.
    y_train_ : ndarray
        Their normalised targets.
    L_ : ndarray of shape (n_samples, n_samples)
        The lower Cholesky factor of the kernel matrix plus the noise. With `landmarks`, it is that
        of the landmarks' matrix.
    alpha_ : ndarray of shape (n_samples,) or (n_samples, n_targets)
        The coefficient of each training row, or landmark, in the mean of the normalised target.
    log_marginal_likelihood_value_ : float
        The log marginal likelihood of `kernel_`.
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
    >>> from mercer import GaussianProcessRegressor
    >>> model = GaussianProcessRegressor("rbf(sigma=1)", optimizer=None).fit([[0], [2]], [1, 3])
    >>> [values.round(2) for values in model.predict([[0], [1], [9]], return_std=True)]
    [array([1.  , 2.14, 0.  ]), array([0.  , 0.59, 1.  ])]
    """

    _constraints: ClassVar[dict[str, list[Any]]] = {
        **GaussianProcess._constraints,
        "alpha": [interval(Real, 0, None, closed="left"), "array-like"],
        "n_targets": [interval(Integral, 1, None, closed="left"), None],
        "normalize_y": ["boolean"],
    }
    alpha: Any
    n_targets: int | None
    # The targets as they were given.
    _y: Floats | None = None

    def __init__(
        self,
        kernel: Any = None,
        *,
        alpha: Any = 1e-10,
        optimizer: Optimizer = "fmin_l_bfgs_b",
        n_restarts_optimizer: int = 0,
        normalize_y: bool = False,
        copy_X_train: bool = True,
        n_targets: int | None = None,
        random_state: Seed = None,
        landmarks: int | None = None,
        cache_size: float | None = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        verbose: bool | int = False,
    ) -> None:
        self._store(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Any, y: Any) -> GaussianProcessRegressor:
        """Learn the kernel's hyperparameters, and condition the process on the training data.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : array-like of shape (n_samples,) or (n_samples, n_targets)
            The targets of each row.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        try:
            return self._fit(X, y, None)
        except ValueError as error:
            if getattr(error, "_fault", None) != "NotPositiveDefinite":
                raise
        # Programs written for scikit-learn recognise this error by its class and its words.
        raise np.linalg.LinAlgError(
            f"The kernel, {self.kernel or self._default_kernel()}, is not returning a positive "
            "definite matrix. Try gradually increasing the 'alpha' parameter of your "
            "GaussianProcessRegressor estimator."
        )

    def predict(self, X: Any, return_std: bool = False, return_cov: bool = False) -> Any:
        """Predict the mean for each row, and optionally its uncertainty.

        The uncertainty includes the noise that was learned or is part of the kernel, but not
        `alpha`. With several targets, each result has a last axis for them. Before a fit, the
        results are those of the prior.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.
        return_std : bool, default=False
            Also return the standard deviation of each prediction.
        return_cov : bool, default=False
            Also return the covariance between the predictions.

        Returns
        -------
        y_mean : ndarray of shape (n_samples,)
            The mean.
        y_std : ndarray of shape (n_samples,)
            The standard deviation, only with `return_std`.
        y_cov : ndarray of shape (n_samples, n_samples)
            The covariance, only with `return_cov`.
        """
        if return_std and return_cov:
            raise RuntimeError("At most one of return_std or return_cov can be requested.")
        if "_model" not in vars(self):
            results = self._prior(X, return_std, return_cov)
        elif return_std:
            means, variances = self._means_and_variances(X)
            results = [means, np.sqrt(variances)]
        else:
            results = [self._decision_values(X), *([self._covariance(X)] if return_cov else [])]
        results = [each[..., 0] if each.shape[-1] == 1 else each for each in results]
        return tuple(results) if return_std or return_cov else results[0]

    def sample_y(self, X: Any, n_samples: int = 1, random_state: Seed = 0) -> Floats:
        """Draw random functions from the process, and evaluate them on the given rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.
        n_samples : int, default=1
            The number of functions to draw.
        random_state : int, RandomState or None, default=0
            The seed. None uses NumPy's global generator, as in scikit-learn.

        Returns
        -------
        y_samples : ndarray of shape (n_rows, n_samples) or (n_rows, n_targets, n_samples)
            The value of each function on each row.
        """
        random = check_random_state(random_state)
        means, covariance = self.predict(X, return_cov=True)
        if means.ndim == 1:
            return np.asarray(random.multivariate_normal(means, covariance, n_samples).T)
        targets = zip(means.T, np.moveaxis(covariance, -1, 0), strict=True)
        return np.stack(
            [random.multivariate_normal(*each, n_samples).T for each in targets], axis=1
        )

    def log_marginal_likelihood(
        self, theta: Any = None, eval_gradient: bool = False, clone_kernel: bool = True
    ) -> Any:
        """Compute the log marginal likelihood of the training data, log p(y | θ).

        Parameters
        ----------
        theta : array-like or None, default=None
            The logarithms of the hyperparameters, laid out as `theta_`, which is the default.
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
        found = self._likelihood_at(0, theta, eval_gradient, clone_kernel)
        return found if eval_gradient else found[0]

    @property
    def kernel_(self) -> Any:
        """The kernel that was learned."""
        return self._kernel_of(0)

    @property
    def noise_(self) -> float:
        """The variance of the noise that was learned, in the units of `alpha`."""
        return self._posterior().processes()[0][1]

    @property
    def X_train_(self) -> Any:
        """The training rows. A model from a file has its prepared rows, or its landmarks."""
        basis = self._fitted().basis
        return from_samples(basis) if self._rows is None else self._rows

    @property
    def y_train_(self) -> Floats:
        """The normalised targets."""
        if self._y is None:
            raise AttributeError("y_train_ comes from a fit, and a model file does not keep it")
        return np.asarray((self._y - self._y_train_mean) / self._y_train_std)

    @cached_property
    def L_(self) -> Floats:
        """The lower Cholesky factor of the kernel's matrix plus the noise."""
        return self._posterior().factor(0)

    @cached_property
    def alpha_(self) -> Floats:
        """The coefficient of each row in the mean of each normalised target."""
        beta = as_dense(to_array(self._fitted().coefficients())).T
        return np.asarray(self._per_target(beta) / self._y_train_std)

    # Packages that build on scikit-learn's regressor read these two.
    @property
    def _y_train_mean(self) -> Any:
        return self._per_target(self._fitted().intercepts())

    @property
    def _y_train_std(self) -> Any:
        return self._per_target(np.array(self._posterior().processes()[0][0]))

    def _per_target(self, values: Floats) -> Any:
        is_flat = values.shape[-1] == 1 and (self._y is None or self._y.ndim == 1)
        return values[..., 0][()] if is_flat else values

    def _default_kernel(self) -> Any:
        return ConstantKernel() * RBF()

    def _check_values(self, y: Any) -> Floats:
        values = check_values(y, many=True)
        count = values.shape[1] if values.ndim == 2 else 1
        if self.n_targets not in (None, count):
            raise ValueError(
                f"The number of targets seen in `y` is {count}, and n_targets is {self.n_targets}; "
                "leave n_targets unset, or make them agree"
            )
        self._y = values.copy() if self.copy_X_train else values
        return values

    def _training_target(self) -> _mercer.Target:
        y = np.asarray(self._y)
        return _mercer.Target.values(y.reshape(len(y), -1))

    def _parameters(self) -> dict[str, Any]:
        alpha = self.alpha if isinstance(self.alpha, Real) else np.mean(self.alpha)
        return super()._parameters() | {"alpha": float(alpha)}

    def _alphas(self, rows: int) -> list[float] | None:
        if np.size(self.alpha) == 1:
            return None
        if np.shape(self.alpha) != (rows,):
            raise ValueError(
                "alpha must be a scalar or an array with same number of entries as y, and has "
                f"shape {np.shape(self.alpha)} for {rows} rows"
            )
        return [float(alpha) for alpha in self.alpha]

    def _covariance(self, X: Any) -> Floats:
        posterior, samples = self._posterior(), self._samples(X)
        covariance = posterior.covariance(samples)
        scales, noise, _ = posterior.processes()[0]
        if self._is_foreign:
            # Its noise may differ from row to row.
            rows = foreign.as_array(from_samples(samples))
            covariance += (self.kernel_(rows) - self.kernel_(rows, rows)) * scales[0] ** 2
        else:
            covariance[np.diag_indices_from(covariance)] += noise * scales[0] ** 2
        return np.asarray(covariance[..., None] * np.square(np.divide(scales, scales[0])))

    def _prior(self, X: Any, return_std: bool, return_cov: bool) -> list[Floats]:
        """What `predict` gives before a fit, each with an axis for the targets."""
        kernel = self._their_kernel()
        if kernel is None:
            own, samples = self._kernel(), as_samples(X, wanted=self._wanted())
            rows = np.arange(samples.rows, dtype=np.uint32)
            starts = range(_DIAGONAL_BLOCK, len(rows), _DIAGONAL_BLOCK)
            blocks = (_mercer.gram(own, samples.select(at), None) for at in np.split(rows, starts))
            results = [np.zeros(samples.rows)]
            results += [np.sqrt(np.concatenate(list(map(np.diag, blocks))))] if return_std else []
            results += [_mercer.gram(own, samples, None)] if return_cov else []
        else:
            X = foreign.as_array(list(X)) if foreign.takes_objects(kernel, X) else check_numbers(X)
            results = [np.zeros(X.shape[0])]
            results += [np.sqrt(kernel.diag(X))] if return_std else []
            results += [kernel(X)] if return_cov else []
        return [np.repeat(each[..., None], self.n_targets or 1, axis=-1) for each in results]
