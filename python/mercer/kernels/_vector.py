"""Kernels on numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from mercer._targets import Floats
from mercer.kernels._base import Kernel

Lengths: TypeAlias = float | Sequence[float] | Floats


class Linear(Kernel):
    """The linear kernel, which is the dot product ⟨x, z⟩."""

    _name = "linear"


class Polynomial(Kernel):
    """The polynomial kernel, (gamma ⟨x, z⟩ + coef0) ^ degree.

    Parameters
    ----------
    degree : int, default=3
        The degree of the polynomial.
    gamma : float, "scale" or "auto", default=1.0
        The factor on the dot product. "auto" is 1 / n_features, and "scale" divides that by the
        variance of the data.
    coef0 : float, default=0.0
        The constant term. Above 0, it adds all the terms of lower degree.

    Examples
    --------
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
    """The radial basis function (Gaussian) kernel, exp(−gamma ‖x − z‖²).

    With no parameters, gamma is "scale".

    Parameters
    ----------
    gamma : float, "scale", "auto" or None, default=None
        A larger gamma gives a narrower kernel. "auto" is 1 / n_features, and "scale" divides that
        by the variance of the data.
    sigma : float or None, default=None
        The width, as another way to give gamma = 1 / (2 sigma²).
    length_scale : float, array-like of shape (n_features,) or None, default=None
        Each column is divided by this length, or by its own if there is one for each. The default
        gamma is then 1/2, as in scikit-learn's Gaussian processes.
    """

    _name = "rbf"

    def __init__(
        self,
        gamma: float | str | None = None,
        sigma: float | None = None,
        length_scale: Lengths | None = None,
    ) -> None:
        self.gamma, self.sigma, self.length_scale = gamma, sigma, length_scale


class Laplacian(Kernel):
    """The Laplacian kernel, exp(−gamma ‖x − z‖₁).

    Parameters
    ----------
    gamma : float, "scale", "auto" or None, default=None
        A larger gamma gives a narrower kernel. The default is "auto", which is 1 / n_features.
    length_scale : float, array-like of shape (n_features,) or None, default=None
        Each column is divided by this length, or by its own if there is one for each. The default
        gamma is then 1.
    """

    _name = "laplacian"

    def __init__(
        self, gamma: float | str | None = None, length_scale: Lengths | None = None
    ) -> None:
        self.gamma, self.length_scale = gamma, length_scale


class Matern(Kernel):
    """The Matérn kernel, which gives rougher functions than the RBF kernel.

    Parameters
    ----------
    nu : {0.5, 1.5, 2.5}, default=1.5
        The smoothness.
    length_scale : float or array-like of shape (n_features,), default=1.0
        Each column is divided by this length, or by its own if there is one for each.
    """

    _name = "matern"

    def __init__(self, nu: float = 1.5, length_scale: Lengths = 1.0) -> None:
        self.nu, self.length_scale = nu, length_scale


class RationalQuadratic(Kernel):
    """The rational quadratic kernel, a mixture of RBF kernels of many widths.

    It is (1 + ‖x − z‖² / (2 alpha length_scale²)) ^ −alpha.

    Parameters
    ----------
    alpha : float, default=1.0
        The larger it is, the closer the kernel comes to a single RBF kernel.
    length_scale : float or array-like of shape (n_features,), default=1.0
        Each column is divided by this length, or by its own if there is one for each.
    """

    _name = "rational_quadratic"

    def __init__(self, alpha: float = 1.0, length_scale: Lengths = 1.0) -> None:
        self.alpha, self.length_scale = alpha, length_scale


class Periodic(Kernel):
    """The periodic kernel, which scikit-learn calls `ExpSineSquared`.

    It is exp(−2 sin²(π ‖x − z‖ / period) / length_scale²), and is valid only on one column. For
    several, multiply kernels that are each `on` one column.

    Parameters
    ----------
    period : float, default=1.0
        The distance after which the function repeats.
    length_scale : float, default=1.0
        The larger it is, the smoother the function is within one period.
    """

    _name = "periodic"

    def __init__(self, period: float = 1.0, length_scale: float = 1.0) -> None:
        self.period, self.length_scale = period, length_scale


class ChiSquared(Kernel):
    """The χ² kernel for histograms, exp(−gamma Σ (x − z)² / (x + z)).

    Parameters
    ----------
    gamma : float, default=1.0
        A larger gamma gives a narrower kernel.
    """

    _name = "chi2"

    def __init__(self, gamma: float = 1.0) -> None:
        self.gamma = gamma


class Intersection(Kernel):
    """The histogram intersection kernel, Σ min(x, z)."""

    _name = "intersection"


class Tanimoto(Kernel):
    """The Tanimoto kernel for fingerprints, ⟨x, z⟩ / (‖x‖² + ‖z‖² − ⟨x, z⟩).

    On bits, it is the Jaccard similarity: of the bits that either row has, the fraction that both
    have.

    Examples
    --------
    >>> Tanimoto()([[1, 1, 0, 1]], [[1, 0, 1, 1]])
    array([[0.5]])
    """

    _name = "tanimoto"


class MinMax(Kernel):
    """The min-max kernel for fingerprints that hold counts, Σ min(x, z) / Σ max(x, z)."""

    _name = "minmax"


class Sigmoid(Kernel):
    """The sigmoid kernel, tanh(gamma ⟨x, z⟩ + coef0).

    It is not a valid kernel in general. `check` tests it on your data.

    Parameters
    ----------
    gamma : float, "scale" or "auto", default=1.0
        The factor on the dot product. "auto" is 1 / n_features, and "scale" divides that by the
        variance of the data.
    coef0 : float, default=0.0
        The constant term.
    """

    _name = "sigmoid"

    def __init__(self, gamma: float | str = 1.0, coef0: float = 0.0) -> None:
        self.gamma, self.coef0 = gamma, coef0
