"""Kernels made from the user's own k or Φ."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from mercer._input import as_dense, from_samples, number_samples
from mercer._mercer import Samples
from mercer.kernels._base import Expression, Kernel, UserFunction


class Custom(Kernel):
    """A kernel that is computed by your own function.

    It can compare numbers, strings or any other objects, such as trees. Your function gets rows as
    an array, a CSR matrix, or a list of strings or other objects. Numbers beside such objects come
    in an array of objects. It may be called from any thread.

    A model with this kernel cannot be saved with `mercer.save`. It can be pickled, if the function
    and the objects can.

    Parameters
    ----------
    k : callable
        Either takes two blocks of rows and returns their kernel matrix, which is much faster, or
        takes two rows and returns a number.
    pairwise : bool or None, default=None
        Whether `k` takes two single rows. By default, a trial call on a small block finds out.

    Examples
    --------
    >>> Custom(lambda a, b: len(set(a) & set(b)))(["cat", "car"])
    array([[3., 2.],
           [2., 3.]])
    """

    def __init__(self, k: Callable[[Any, Any], Any], pairwise: bool | None = None) -> None:
        self.k, self.pairwise = k, pairwise

    def _expression(self) -> str:
        return "custom()"

    def _functions(self) -> list[UserFunction]:
        return [(_Values(_callable("k", self.k), self.pairwise), False)]


class FromFeatures(Kernel):
    """The kernel ⟨Φ(x), Φ(z)⟩ for your own feature map Φ, which is always valid.

    Your function gets rows as an array, a CSR matrix, or a list of strings or other objects.
    Numbers beside such objects come in an array of objects. It may be called from any thread.

    Parameters
    ----------
    phi : callable
        Either takes a block of rows and returns a row of features for each, dense or sparse, or
        takes one row and returns its features. A trial call on a small block finds out which.

    Examples
    --------
    >>> FromFeatures(lambda x: [x[0] ** 2, 2**0.5 * x[0] * x[1], x[1] ** 2])([[1, 2]], [[3, 1]])
    array([[25.]])
    """

    def __init__(self, phi: Callable[[Any], Any]) -> None:
        self.phi = phi

    def _expression(self) -> str:
        return "from_features()"

    def _functions(self) -> list[UserFunction]:
        return [(_Features(_callable("phi", self.phi)), True)]


class WithFunctions(Kernel):
    """An expression whose each ``custom()`` and ``from_features()`` is one of `parts` in turn."""

    def __init__(self, text: str, parts: list[Kernel]) -> None:
        self.text, self.parts = text, parts

    def _expression(self) -> str:
        return f"({self.text})"

    def _functions(self) -> list[UserFunction]:
        return [function for part in self.parts for function in part._functions()]


def expression_with(text: str, functions: list[Any]) -> Kernel:
    """The kernel for an expression and the user's functions, as the extension gives them."""
    parts = [function.as_kernel() for function, _ in functions]
    return WithFunctions(text, parts) if parts else Expression(text)


@dataclass
class _Values:
    """The user's k as the extension calls it."""

    k: Callable[[Any, Any], Any]
    pairwise: bool | None = field(compare=False)

    def __call__(self, x: Samples, z: Samples) -> Samples:
        if self.pairwise is None:
            few, more = _probe_sizes(x)
            self.pairwise = _shape_of(self.k, _first(x, few), _first(z, more)) != (few, more)
        if not self.pairwise:
            return _checked("kernel", self.k(_block(x), _block(z)))
        others = _rows(z)
        values = np.array([[self.k(row, other) for other in others] for row in _rows(x)])
        if values.size != x.rows * z.rows:
            raise ValueError(
                "the custom kernel must return a matrix with a value for each pair of rows in two "
                "blocks, or else one number for two rows"
            )
        return _checked("kernel", values.reshape(x.rows, z.rows))

    def as_kernel(self) -> Custom:
        return Custom(self.k, self.pairwise)


@dataclass
class _Features:
    """The user's Φ as the extension calls it."""

    phi: Callable[[Any], Any]
    by_row: bool | None = field(default=None, compare=False)

    def __call__(self, x: Samples) -> Samples:
        if self.by_row is None:
            # A Φ of one row may return as many features as one of the blocks has rows.
            shapes = [(size, _shape_of(self.phi, _first(x, size))) for size in _probe_sizes(x)]
            self.by_row = any(len(shape) != 2 or shape[0] != size for size, shape in shapes)
        if not self.by_row:
            return _checked("feature map", self.phi(_block(x)))
        return _checked("feature map", [np.ravel(self.phi(row)) for row in _rows(x)])

    def as_kernel(self) -> FromFeatures:
        return FromFeatures(self.phi)


def _callable(name: str, function: Any) -> Any:
    if not callable(function):
        raise TypeError(f"{name} must be a function, not {function!r}")
    return function


def _probe_sizes(x: Samples) -> tuple[int, int]:
    """Two numbers of rows that cannot be mistaken for each other or for the number of columns."""
    return (4, 5) if x.shape[1] in (2, 3) else (2, 3)


def _first(x: Samples, count: int) -> Any:
    return _block(x.select(np.arange(count, dtype=np.uint32) % np.uint32(x.rows)))


def _shape_of(function: Callable[..., Any], *blocks: Any) -> tuple[int, ...]:
    try:
        return tuple(np.shape(function(*blocks)))
    except Exception:
        # It may want single rows. If it is simply broken, the call on those raises again.
        return ()


def _block(x: Samples) -> Any:
    block = from_samples(x)
    return block.tolist() if block.ndim == 1 else block


def _rows(x: Samples) -> list[Any]:
    return list(as_dense(_block(x)))


def _checked(what: str, result: Any) -> Samples:
    # A copy, since the function may keep the array and write to it again.
    is_sparse = sparse.issparse(result)
    result = result.tocsr().astype(np.float64) if is_sparse else np.array(result, np.float64)
    if result.ndim != 2:
        raise ValueError(f"your {what} returned shape {result.shape}; it must return a matrix")
    if not np.isfinite(result.data if is_sparse else result).all():
        raise ValueError(f"your {what} returned NaN or infinity; it must return finite numbers")
    return number_samples(result)
