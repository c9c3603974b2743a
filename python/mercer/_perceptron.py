"""The kernel perceptron."""

from __future__ import annotations

from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from mercer import _mercer, _pairs
from mercer._arguments import Seed
from mercer._estimator import CONSTRAINTS, Classifier
from mercer._expansion import Expansion
from mercer._kernel_estimator import KernelLike
from mercer._sklearn import interval
from mercer._targets import Floats


class KernelPerceptron(Classifier, Expansion):
    """The kernel perceptron.

    It passes over the training rows, and adds each row that it misclassifies to the model. The
    result depends on the order of the rows, so it takes no sample weights.

    Parameters
    ----------
    kernel : str, mercer.kernels.Kernel or callable, default="rbf"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    degree : int, default=3
        The degree of the "poly" kernel.
    gamma : float, "scale" or "auto", default="scale"
        The coefficient γ of a named kernel. "auto" is 1 / n_features, and "scale" divides that by
        the variance of X. For "chi2", both mean 1.
    coef0 : float, default=0.0
        The constant term of the "poly" and "sigmoid" kernels.
    max_iter : int, default=100
        The limit on passes over the rows. It is always reached if the classes cannot be separated.
    average : bool, default=False
        Average the model over all steps, which does better on noisy data.
    shuffle : bool, default=True
        Shuffle the rows before each pass.
    fit_intercept : bool, default=True
        Fit a constant term.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    support_ : ndarray of shape (n_SV,)
        The indices of the training rows that are support vectors.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        The support vectors. Strings come in an array of objects.
    n_support_ : ndarray of shape (n_classes,)
        The number of support vectors in each class.
    dual_coef_ : ndarray or sparse matrix of shape (n_classes - 1, n_SV)
        The coefficients of the support vectors, with scikit-learn's layout and signs.
    intercept_ : ndarray
        The constant term of each decision function.
    coef_ : ndarray or sparse matrix
        The weight of each feature in each decision function, for a linear kernel only.
    threshold_ : float or None
        The probability at or above which `classes_[1]` is predicted, if one has been set.
    n_iter_ : int
        The number of iterations that the solver took.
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
    >>> from mercer import KernelPerceptron
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]
    >>> KernelPerceptron(kernel="poly(degree=2, coef0=1)").fit(X, y).predict(X)
    array([0, 0, 1, 1])
    """

    _kind = "perceptron"
    _constraints: ClassVar[dict[str, list[Any]]] = {
        **CONSTRAINTS,
        "average": ["boolean"],
        "max_iter": [interval(Integral, 1, None, closed="left")],
        "shuffle": ["boolean"],
    }
    average: bool
    fit_intercept: bool
    max_iter: int
    shuffle: bool
    n_iter_: int

    def __init__(
        self,
        *,
        kernel: KernelLike = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        max_iter: int = 100,
        average: bool = False,
        shuffle: bool = True,
        fit_intercept: bool = True,
        cache_size: float | None = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any) -> KernelPerceptron:
        """Fit the perceptron to the training data.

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
        return self._fit(X, y, None)

    def decision_function(self, X: Any) -> Floats:
        """Compute the decision function for each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, one value for each row, which is positive for `classes_[1]`. With
            more, a score for each class.
        """
        if len(self._trained().classes) == 2:
            return self._scores(X)
        model = self._fitted()
        scores = _pairs.class_scores(model, self._samples(X), self.n_jobs, np.greater_equal)
        # A tie in votes goes to the earliest class, so that has to score highest.
        winners = scores.round().argmax(axis=1)
        tied = np.flatnonzero(winners != scores.argmax(axis=1))
        scores[tied, winners[tied]] = np.nextafter(scores[tied].max(axis=1), np.inf)
        return scores

    def _count_functions(self, classes: int) -> int:
        return _pairs.count(classes)

    def _adopt(self, model: _mercer.Model) -> None:
        super()._adopt(model)
        self.n_iter_ = self.report_.iterations or 0

    def _convergence_warning(self) -> str | None:
        if self.report_.status != "iteration_limit":
            return super()._convergence_warning()
        return f"The perceptron reached max_iter={self.max_iter}; raise it, or change the kernel."
