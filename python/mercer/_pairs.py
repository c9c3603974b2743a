"""From one function for each pair of classes to scikit-learn's layouts.

mercer's function for the pair i < j is high for j. scikit-learn's is too with two classes, and with
more is high for i.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer import _mercer
from mercer._input import to_array
from mercer._targets import Floats

# With many classes, rows are scored in batches whose values take at most 32 MB.
_MOST_VALUES_HELD = 1 << 22


class Layout(NamedTuple):
    """A model's coefficients as LIBSVM arranges them."""

    # The rows of the basis, class by class.
    order: NDArray[np.intp]
    # How many each class has, unless they belong to no class.
    counts: NDArray[np.int32] | None
    coefficients: Any


def sign(model: _mercer.Model) -> float:
    """The factor, 1 or -1, that turns the model's decision functions into scikit-learn's."""
    return -1.0 if len(model.classes) > 2 else 1.0


def layout(model: _mercer.Model) -> Layout:
    """Group the support vectors by class, each with a coefficient against every other class."""
    beta = sparse.coo_matrix(to_array(model.coefficients()))
    classes, size = len(model.classes), beta.shape[1]
    if classes == 0:
        return Layout(np.arange(size), np.array([size], dtype=np.int32), beta.tocsr())
    first, second = (side[beta.row] for side in np.triu_indices(classes, 1))
    own, other = np.where(beta.data > 0, (second, first), (first, second))
    owner = np.zeros(size, dtype=np.intp)
    owner[beta.col] = own
    if (owner[beta.col] != own).any():  # Landmarks belong to no one class.
        return Layout(np.arange(size), None, sign(model) * beta.tocsr())
    order = np.argsort(owner, kind="stable")
    places = (other - (other > own), np.argsort(order)[beta.col])
    coefficients = sparse.csr_matrix((sign(model) * beta.data, places), shape=(classes - 1, size))
    return Layout(order, np.bincount(owner, minlength=classes).astype(np.int32), coefficients)


def by_pair(coefficients: Any, counts: NDArray[Any]) -> Any:
    """Undoes the grouping of `layout`: the coefficients with a row for each pair of classes."""
    classes, size = len(counts), int(counts.sum())
    if coefficients.shape != (classes - 1, size):
        raise ValueError(
            f"dual_coef_ has shape {coefficients.shape}, and n_support_ counts {size} support "
            f"vectors in {classes} classes; give it the shape {(classes - 1, size)}"
        )
    entries = coefficients.tocoo()
    own = np.repeat(np.arange(classes), counts)[entries.col]
    other = entries.row + (entries.row >= own)
    first, second = np.minimum(own, other), np.maximum(own, other)
    pair = first * (2 * classes - first - 1) // 2 + second - first - 1
    return sparse.csr_matrix((entries.data, (pair, entries.col)), (count(classes), size))


def count(classes: int) -> int:
    return classes * (classes - 1) // 2


def class_scores(
    model: _mercer.Model, x: _mercer.Samples, n_jobs: int | None, beats: np.ufunc
) -> Floats:
    """Each class's votes, plus less than a third of a vote for its summed decision values.

    The second class of a pair gets its vote where `beats(value, 0)`.
    """
    classes = len(model.classes)
    first, second = np.triu_indices(classes, 1)
    identity = sparse.identity(classes, format="csr")
    swing = identity[second] - identity[first]
    scores = np.empty((x.rows, classes))
    step = max(16, _MOST_VALUES_HELD // len(first))
    for start in range(0, x.rows, step):
        rows = np.arange(start, min(start + step, x.rows), dtype=np.uint32)
        values = model.decision_values(x if len(rows) == x.rows else x.select(rows), n_jobs)
        # A class starts with the votes of the pairs in which it comes first.
        votes = np.arange(classes)[::-1] + beats(values, 0) @ swing
        confidence = values @ swing
        scores[rows] = votes + confidence / (3 * (np.abs(confidence) + 1))
    return scores
