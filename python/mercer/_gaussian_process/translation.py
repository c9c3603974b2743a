"""Translates scikit-learn's kernel objects into the extension's terms."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from sklearn.gaussian_process import kernels as theirs

from mercer import _mercer, kernels
from mercer._mercer import Term

# The hyperparameters that may be 0.
_AMOUNTS = ("constant_value", "noise_level", "sigma_0")


class _Part(NamedTuple):
    """A kernel, as the covariance of the function plus white noise."""

    signal: list[Term]
    #: A sum of products of hyperparameters.
    noise: list[list[int]]
    #: The hyperparameters whose product it is, if it is only that.
    constant: list[int] | None = None


class _Unknown(Exception):
    """The kernel has a part with no counterpart here."""


def translated(kernel: Any) -> _mercer.Covariance | None:
    """`kernel` with the same θ, or None if it has to be called through its own methods."""
    translator = _Translator()
    try:
        signal, noise, _ = translator.part(kernel)
    except _Unknown:
        return None
    values, free = translator.values, translator.free
    return _mercer.Covariance(Term.sum(signal), noise, values, free, bounds_of(kernel))


def bounds_of(kernel: Any) -> list[list[float]]:
    """The bounds of θ. A lower bound of 0 or less is no bound."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pairs = kernel.bounds.reshape(-1, 2).tolist()
    return [[-math.inf if math.isnan(low) else low, high] for low, high in pairs]


class _Translator:
    """Lists the hyperparameters as θ does: from left to right, and by name within one kernel."""

    def __init__(self) -> None:
        self.values: list[float] = []
        self.free: list[int] = []

    def part(self, kernel: Any) -> _Part:
        # A subclass may compute something else.
        kind = type(kernel)
        if kind is theirs.Sum:
            first, second = self.part(kernel.k1), self.part(kernel.k2)
            return _Part(first.signal + second.signal, first.noise + second.noise)
        if kind is theirs.Product:
            return _product(self.part(kernel.k1), self.part(kernel.k2))
        if kind is theirs.Exponentiation:
            base, exponent = self.part(kernel.kernel), kernel.exponent
            if base.noise or not 1 <= exponent < 2**31 or exponent % 1:
                raise _Unknown
            return _Part([Term.power(Term.sum(base.signal), int(exponent))], [])
        if kind is theirs.ConstantKernel:
            value = self.number(kernel, "constant_value")
            return _Part([Term.constant(value)], [], [value])
        if kind is theirs.WhiteKernel:
            return _Part([], [[self.number(kernel, "noise_level")]])
        if kind is theirs.DotProduct:
            offset = Term.constant(self.number(kernel, "sigma_0"))
            return _Part([Term.linear(), Term.power(offset, 2)], [])
        return _Part([self.radial(kernel)], [])

    def radial(self, kernel: Any) -> Term:
        kind = type(kernel)
        if kind is theirs.RBF:
            return Term.matern(math.inf, self.numbers(kernel, "length_scale"))
        if kind is theirs.Matern and kernel.nu in (0.5, 1.5, 2.5, math.inf):
            return Term.matern(kernel.nu, self.numbers(kernel, "length_scale"))
        if kind is theirs.RationalQuadratic:
            alpha = self.number(kernel, "alpha")
            return Term.rational_quadratic(alpha, self.number(kernel, "length_scale"))
        if kind is theirs.ExpSineSquared:
            length = self.number(kernel, "length_scale")
            return Term.periodic(length, self.number(kernel, "periodicity"))
        raise _Unknown

    def number(self, kernel: Any, name: str) -> int:
        only, *others = self.numbers(kernel, name)
        if others:
            raise _Unknown
        return only

    def numbers(self, kernel: Any, name: str) -> list[int]:
        given = getattr(kernel, name)
        if isinstance(given, kernels.Kernel):
            raise TypeError(
                f"mercer's kernel {given} cannot be part of one of scikit-learn's; give it alone, "
                "since its weight and the noise are learned in any case"
            )
        values, first = np.asarray(given, dtype=np.float64).ravel().tolist(), len(self.values)
        is_fixed = getattr(kernel, f"hyperparameter_{name}").fixed
        if not all(0 < value < math.inf or (value == 0 and name in _AMOUNTS) for value in values):
            if is_fixed and np.isfinite(values).all() and min(values) < 0:
                raise _Unknown
            kind = type(kernel).__name__
            raise ValueError(f"{name} of {kind} must be a finite number above 0, not {given!r}")
        if not values:
            raise _Unknown
        self.values += values
        positions = list(range(first, len(self.values)))
        if not is_fixed:
            self.free += positions
        return positions


def _product(first: _Part, second: _Part) -> _Part:
    noise = []
    for noisy, other in [(first, second), (second, first)]:
        if noisy.noise and other.constant is None:
            raise _Unknown
        noise += [factors + (other.constant or []) for factors in noisy.noise]
    factors = [
        part.signal[0] if part.constant else Term.sum(part.signal) for part in (first, second)
    ]
    signal = [Term.product(factors)] if first.signal and second.signal else []
    return _Part(
        signal, noise, first.constant and second.constant and first.constant + second.constant
    )
