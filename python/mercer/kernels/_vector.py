"""Kernels on numbers. A `gamma` may also be "scale" or "auto", as in scikit-learn.

A `length_scale` that is a list divides each column by its own length.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from mercer._targets import Floats
from mercer.kernels._base import Kernel

Lengths: TypeAlias = float | Sequence[float] | Floats


class Linear(Kernel):
    """⟨x, z⟩"""

    _name = "linear"


class Polynomial(Kernel):
    """(`gamma` ⟨x, z⟩ + `coef0`) ^ `degree`

    >>> k = Polynomial(degree=2)
    >>> k.feature_names(2), k.features([[1, 2]]).round(3)
    (['x1^2', 'x1*x2', 'x2^2'], array([[1.   , 2.828, 4.   ]]))
    >>> Polynomial(degree=5).dimension(256)
    9525431552
    """

    _name = "poly"

    def __init__(self, degree: int = 3, gamma: float | str = 1.0, coef0: float = 0.0) -> None:
        self.degree, self.gamma, self.coef0 = degree, gamma, coef0


class RBF(Kernel):
    """exp(−`gamma` ‖x − z‖²), where `gamma` = 1 / (2 `sigma`²). With neither, it is "scale"."""

    _name = "rbf"

    def __init__(
        self,
        gamma: float | str | None = None,
        sigma: float | None = None,
        length_scale: Lengths | None = None,
    ) -> None:
        self.gamma, self.sigma, self.length_scale = gamma, sigma, length_scale


class Laplacian(Kernel):
    """exp(−`gamma` ‖x − z‖₁), where `gamma` defaults to 1 / columns."""

    _name = "laplacian"

    def __init__(
        self, gamma: float | str | None = None, length_scale: Lengths | None = None
    ) -> None:
        self.gamma, self.length_scale = gamma, length_scale


class Matern(Kernel):
    """The Matérn kernel of smoothness `nu`, which is 0.5, 1.5 or 2.5."""

    _name = "matern"

    def __init__(self, nu: float = 1.5, length_scale: Lengths = 1.0) -> None:
        self.nu, self.length_scale = nu, length_scale


class RationalQuadratic(Kernel):
    """(1 + ‖x − z‖² / (2 `alpha` `length_scale`²)) ^ −`alpha`, a mixture of RBF kernels."""

    _name = "rational_quadratic"

    def __init__(self, alpha: float = 1.0, length_scale: Lengths = 1.0) -> None:
        self.alpha, self.length_scale = alpha, length_scale


class Periodic(Kernel):
    """exp(−2 sin²(π ‖x − z‖ / `period`) / `length_scale`²), as scikit-learn's `ExpSineSquared`.

    It is valid only on one column. For several, multiply one such kernel `on` each.
    """

    _name = "periodic"

    def __init__(self, period: float = 1.0, length_scale: float = 1.0) -> None:
        self.period, self.length_scale = period, length_scale


class ChiSquared(Kernel):
    """exp(−`gamma` Σ (x − z)² / (x + z)), for histograms."""

    _name = "chi2"

    def __init__(self, gamma: float = 1.0) -> None:
        self.gamma = gamma


class Intersection(Kernel):
    """Σ min(x, z), for histograms."""

    _name = "intersection"


class Tanimoto(Kernel):
    """⟨x, z⟩ / (‖x‖² + ‖z‖² − ⟨x, z⟩), for fingerprints. On bits, it is the share that both have.

    >>> Tanimoto()([[1, 1, 0, 1]], [[1, 0, 1, 1]])
    array([[0.5]])
    """

    _name = "tanimoto"


class MinMax(Kernel):
    """Σ min(x, z) / Σ max(x, z), for fingerprints that hold counts."""

    _name = "minmax"


class Sigmoid(Kernel):
    """tanh(`gamma` ⟨x, z⟩ + `coef0`), which is not a valid kernel in general; see `check`."""

    _name = "sigmoid"

    def __init__(self, gamma: float | str = 1.0, coef0: float = 0.0) -> None:
        self.gamma, self.coef0 = gamma, coef0
