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
    """The margins of some rows. The data set's margin is ``geometric.min()``.

    With more than two classes, a row's margin is its smallest under the decision functions that
    were trained on its class.

    Attributes
    ----------
    functional : ndarray
        y f(x), where y is ±1. For one-class models it is f(x), and for SVR ε − abs(y − f(x)).
    geometric : ndarray
        `functional` / ‖w‖: the distance from the boundary in feature space.
    slack : ndarray
        How far `functional` falls short of 1, or of 0 for one-class models and SVR.
    side : ndarray of str
        "outside", "on" or "inside" the margin, or on the "wrong" side of the boundary. Training
        rows that are not outside are the support vectors.
    weight_norm : float or ndarray
        ‖w‖ in feature space; one for each decision function if there are several. It is NaN for a
        precomputed or callable kernel unless the rows are the training rows.
    weights : ndarray, sparse matrix or None
        With a linear kernel, w itself; a row for each decision function if there are several.
    """

    functional: NDArray[np.float64]
    geometric: NDArray[np.float64]
    slack: NDArray[np.float64]
    side: NDArray[np.str_]
    weight_norm: Any
    weights: Any


def margins(model: Any, X: Any, y: Any = None) -> Margins:
    """The margins of the rows of `X`, whose classes or targets are `y`, under a fitted model.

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
