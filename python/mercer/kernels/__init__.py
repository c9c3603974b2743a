"""Kernels as objects: call them, combine them, and pass them to any estimator as `kernel=`.

>>> k = Polynomial(degree=2)
>>> k([[1, 2]], [[3, 1]])
array([[25.]])
>>> print(0.5 * RBF(sigma=2).on("age", "income") + k.normalized())
0.5 * on(rbf(gamma=0.125), age, income) + normalized(poly(degree=2, gamma=1, coef0=0))
"""

from mercer.kernels._alignment import GlobalAlignment
from mercer.kernels._base import Kernel, parse
from mercer.kernels._graph import Molecule, ShortestPath, WeisfeilerLehman
from mercer.kernels._string import GappedKmer, Mismatch, Spectrum, Subsequence, WeightedDegree
from mercer.kernels._user import Custom, FromFeatures
from mercer.kernels._validity import Validity
from mercer.kernels._vector import (
    RBF,
    ChiSquared,
    Intersection,
    Laplacian,
    Linear,
    Matern,
    MinMax,
    Periodic,
    Polynomial,
    RationalQuadratic,
    Sigmoid,
    Tanimoto,
)

__all__ = [
    "RBF",
    "ChiSquared",
    "Custom",
    "FromFeatures",
    "GappedKmer",
    "GlobalAlignment",
    "Intersection",
    "Kernel",
    "Laplacian",
    "Linear",
    "Matern",
    "MinMax",
    "Mismatch",
    "Molecule",
    "Periodic",
    "Polynomial",
    "RationalQuadratic",
    "ShortestPath",
    "Sigmoid",
    "Spectrum",
    "Subsequence",
    "Tanimoto",
    "Validity",
    "WeightedDegree",
    "WeisfeilerLehman",
    "parse",
]
