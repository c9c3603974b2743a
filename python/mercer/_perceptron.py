"""The kernel perceptron."""

from __future__ import annotations

from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from mercer import _mercer, _pairs
from mercer._arguments import Seed
from mercer._docs import documented
from mercer._estimator import CONSTRAINTS, Classifier
from mercer._expansion import Expansion
from mercer._kernel_estimator import KernelLike
from mercer._sklearn import interval
from mercer._targets import Floats


@documented
class KernelPerceptron(Classifier, Expansion):
    """The perceptron in dual form: a row's coefficient counts the mistakes made on it.

    The result depends on the order of the rows, so it takes no weights.

    Parameters
    ----------
    {kernel}
    max_iter : int, default=100
        The most passes over the rows. Where no boundary separates the classes, it makes them all.
    average : bool, default=False
        Keep the mean of the model over all steps, which does better on noisy data.
    shuffle : bool, default=True
        Take the rows in a new order in each pass.
    fit_intercept : bool, default=True
        Fit a constant.
    {cache_size}
    {running}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    {expansion}
    {report}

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
        """Train on the rows of `X` and their classes `y`."""
        return self._fit(X, y, None)

    def decision_function(self, X: Any) -> Floats:
        """A score for each row and class; with two classes, one that is high for `classes_[1]`."""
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
