"""How far each row lies from the boundary."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer._inner import unwrap
from mercer._input import as_sparse_kind, in_memory, to_array, wants_sparse_arrays
from mercer._targets import true_values


@dataclass(frozen=True, eq=False)
class Margins:
    """The result of `margins`: how far each row lies from the decision boundary.

    The margin of the whole data set is `geometric.min()`. With more than two classes, a row's
    margin is its smallest under the decision functions that were trained on its class.

    Attributes
    ----------
    functional : ndarray of shape (n_samples,)
        y f(x), where y is ±1. For a one-class model it is f(x), and for SVR it is ε − abs(y −
        f(x)).
    geometric : ndarray of shape (n_samples,)
        `functional` / ‖w‖, which is the distance from the boundary in feature space.
    slack : ndarray of shape (n_samples,)
        How far `functional` falls short of 1, or of 0 for a one-class model and SVR.
    side : ndarray of str
        "outside", "on" or "inside" the margin, or on the "wrong" side of the boundary. The training
        rows that are not outside are the support vectors.
    weight_norm : float or ndarray
        ‖w‖ in feature space, for each decision function if there are several. With a precomputed or
        callable kernel, it is NaN unless the rows are the training rows.
    weights : ndarray, sparse matrix or None
        With a linear kernel, w itself, with a row for each decision function if there are several.
    """

    functional: NDArray[np.float64]
    geometric: NDArray[np.float64]
    slack: NDArray[np.float64]
    side: NDArray[np.str_]
    weight_norm: Any
    weights: Any


def margins(model: Any, X: Any, y: Any = None) -> Margins:
    """Measure how far each row lies from a model's decision boundary.

    Parameters
    ----------
    model : fitted estimator
        One of mercer's estimators, alone or inside a pipeline, a search or a
        `TransformedTargetRegressor`.
    X : array-like, sparse matrix or data frame
        The rows, with the same columns as in training.
    y : array-like of shape (n_samples,) or None, default=None
        The true class or target of each row. Only a one-class model can do without it.

    Returns
    -------
    margins : Margins
        The margins, and the side of the boundary that each row is on.

    Examples
    --------
    >>> import mercer
    >>> X, y = [[0.0], [1.0], [5.0]], ["no", "no", "yes"]
    >>> m = margins(mercer.SVC(C=float("inf"), kernel="linear").fit(X, y), X, y)
    >>> m.geometric.round(3), m.side.tolist()
    (array([3., 2., 2.]), ['outside', 'on', 'on'])
    """
    inner = unwrap(model)
    estimator = inner.estimator
    fitted = estimator._labelled()
    if y is None and fitted.task != "detect":
        raise ValueError("margins needs y: the class or target of each row")
    X, y = in_memory(X, y=y)
    target = true_values(fitted.task, inner.targets(y))
    found = _mercer.margins(fitted, inner.samples(X), target, estimator.n_jobs)
    norms, weights = found.pop("weight_norm"), found.pop("weights")
    weights = None if weights is None else to_array(weights)
    if len(norms) == 1:
        norms, weights = float(norms[0]), None if weights is None else weights[0]
    weights = as_sparse_kind(weights, arrays=wants_sparse_arrays())
    side = np.array(found.pop("side"), dtype=str)
    return Margins(**found, side=side, weight_norm=norms, weights=weights)
