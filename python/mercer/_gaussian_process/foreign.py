"""Calls a kernel that has scikit-learn's interface, and no translation, through its own methods."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from mercer import _mercer, kernels
from mercer._gaussian_process.translation import bounds_of
from mercer._pickles import PickledByName
from mercer._targets import Floats


def called(kernel: Any, rows: Any) -> _mercer.Covariance:
    """`kernel` on the training `rows`, with the same θ."""
    values = np.exp(kernel.theta).tolist()
    signal = _mercer.Term.foreign(_Callbacks(clone(kernel), rows))
    return _mercer.Covariance(signal, [], values, list(range(len(values))), bounds_of(kernel))


def takes_objects(kernel: Any, X: Any) -> bool:
    """Whether the rows of `X` are for `kernel` to make sense of, and no table of numbers."""
    if kernel.requires_vector_input:
        return False
    try:
        table = np.asarray(X)
    except ValueError:  # The rows differ in length.
        return True
    return table.ndim != 2 or table.dtype.kind not in "biuf"


def object_samples(X: Any) -> _mercer.Samples:
    cells = list(X.to_numpy() if hasattr(X, "to_numpy") else X)
    block = _mercer.Block.of_objects(cells)
    return _mercer.Samples.dense(np.empty((len(cells), 0))).with_blocks([block], None)


def as_array(rows: Any) -> Any:
    """Rows as scikit-learn gives them to a kernel: in an array, which for objects has one axis."""
    if not (isinstance(rows, list) or (rows.ndim == 1 and rows.dtype == object)):
        return rows
    is_plain = all(isinstance(row, str | int | float | np.generic | np.ndarray) for row in rows)
    if is_plain and len({np.shape(row) for row in rows}) == 1:
        return np.array(list(rows))
    return np.fromiter(rows, dtype=object, count=len(rows))


@dataclass
class NoiselessKernel(PickledByName):
    """A kernel between two sets of rows, which leaves out any white noise."""

    kernel: Any

    def __call__(self, first: Any, second: Any) -> Any:
        return self.kernel(as_array(first), as_array(second))


@dataclass
class _Callbacks:
    """What the extension asks of the kernel at some θ."""

    working_copy: Any
    rows: Any

    def matrices(
        self, theta: Floats, at: NDArray[np.uint32], with_slopes: bool
    ) -> Iterator[Floats]:
        self.working_copy.theta = theta
        if not with_slopes:
            yield _flat(self.working_copy(self.rows[at]), (len(at), len(at)))
            return
        matrix, slopes = self.working_copy(self.rows[at], eval_gradient=True)
        yield _flat(matrix, (len(at), len(at)))
        yield from _flat(slopes, (len(at), len(at), len(theta))).reshape(len(at) ** 2, -1).T

    def kernel(self, theta: Floats) -> _mercer.Kernel:
        between = NoiselessKernel(self.working_copy.clone_with_theta(theta))
        return kernels.Custom(between, pairwise=False)._build()

    def noise(self, theta: Floats, at: NDArray[np.uint32]) -> Floats:
        self.working_copy.theta, rows = theta, self.rows[at]
        noise = np.diag(self.working_copy(rows)) - np.diag(self.working_copy(rows, rows))
        return np.asarray(np.maximum(noise, 0), dtype=np.float64)


def _flat(values: Any, shape: tuple[int, ...]) -> Floats:
    if np.shape(values) != shape:
        raise ValueError(
            f"the kernel returned shape {np.shape(values)} for {shape[0]} rows; it must return "
            f"shape {shape}"
        )
    return np.asarray(values, dtype=np.float64).ravel()
