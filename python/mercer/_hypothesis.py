"""Permutation tests on kernel values."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from mercer import _mercer
from mercer._arguments import Seed, seed_of, whole_number
from mercer._input import as_samples, column_names, in_memory, mixed_samples
from mercer._kernel_estimator import KernelLike
from mercer._structured import ANY, Wanted
from mercer._targets import Floats
from mercer.kernels import Custom, Kernel, parse


@dataclass(frozen=True, eq=False)
class KernelTestResult:
    """The result of `two_sample_test` or `independence_test`.

    Attributes
    ----------
    statistic : float
        The squared MMD, or the HSIC.
    pvalue : float
        The fraction of the permutations whose statistic is at least as large. The original order
        counts as one of them.
    kernels : list of str
        The expression of the kernel, or of each variable's kernel, with the width that was chosen.
    null_distribution : ndarray of shape (permutations,)
        The statistic of each permutation.
    """

    statistic: float
    pvalue: float
    kernels: list[str]
    null_distribution: Floats = field(repr=False)


def two_sample_test(
    X: Any,
    Z: Any,
    kernel: KernelLike | None = None,
    permutations: int = 999,
    *,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> KernelTestResult:
    """Test whether two samples come from the same distribution.

    The statistic is the unbiased squared maximum mean discrepancy (MMD). A small p-value means that
    the samples differ by more than chance would explain.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame
        The first sample: numbers, strings, series or graphs. Numbers are not scaled.
    Z : array-like, sparse matrix or data frame
        The second sample, with the same columns. Those of two frames are matched by name.
    kernel : str, mercer.kernels.Kernel, callable or None, default=None
        By default, an RBF kernel on the numbers, whose sigma is the median distance between two
        different rows, plus the default kernel for each column of another kind.
    permutations : int, default=999
        The number of random permutations. The smallest possible p-value is 1 / (permutations + 1).
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.

    Returns
    -------
    result : KernelTestResult
        The statistic and its p-value.

    Examples
    --------
    >>> two_sample_test(range(20), range(30, 50)).pvalue
    0.001
    """
    built = _built(kernel)
    (X,), (Z,) = in_memory(X), in_memory(Z)
    x, z = _samples(X, built), _samples(_in_order_of(X, Z), built)
    draws = _draws(permutations, random_state)
    return KernelTestResult(*_mercer.two_sample_test(x, z, built, draws, n_jobs))


def independence_test(
    X: Any,
    Y: Any,
    kernels: KernelLike | tuple[KernelLike | None, KernelLike | None] | None = None,
    permutations: int = 999,
    *,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> KernelTestResult:
    """Test whether two variables are independent.

    The statistic is the Hilbert-Schmidt independence criterion (HSIC), trace(KHLH) / n². A small
    p-value means that the variables depend on each other. Unlike a correlation, it also finds
    dependence that is not linear.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame
        The first variable: numbers, strings, series or graphs.
    Y : array-like, sparse matrix or data frame
        The second variable, with a row for each row of `X`. It may be of another kind.
    kernels : kernel, pair of kernels or None, default=None
        One kernel for both variables, or one for each. The default is that of `two_sample_test`.
        With "precomputed", the variable is given as its kernel matrix.
    permutations : int, default=999
        The number of random permutations. The smallest possible p-value is 1 / (permutations + 1).
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.

    Returns
    -------
    result : KernelTestResult
        The statistic and its p-value.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 100)
    >>> independence_test(x, x**2).pvalue
    0.001
    """
    pair = kernels if isinstance(kernels, tuple | list) else (kernels, kernels)
    if len(pair) != 2:
        raise ValueError(f"kernels must be one kernel or a pair, not {len(pair)} of them")
    built = _built(pair[0]), _built(pair[1])
    x, y = map(_samples, in_memory(X, y=Y), built)
    draws = _draws(permutations, random_state)
    return KernelTestResult(*_mercer.independence_test(x, y, built, draws, n_jobs))


def _built(kernel: KernelLike | None) -> _mercer.Kernel | None:
    if kernel is None:
        return None
    if isinstance(kernel, str):
        is_given = kernel == "precomputed"
        return _mercer.Kernel.precomputed() if is_given else parse(kernel)._build()
    if isinstance(kernel, type) or not callable(kernel):
        raise TypeError(f"a kernel is an expression, a kernel object or a function, not {kernel!r}")
    return (kernel if isinstance(kernel, Kernel) else Custom(kernel))._build()


def _in_order_of(X: Any, Z: Any) -> Any:
    """`Z` with its columns in the order of those of `X`, if both have names."""
    wanted, names = column_names(X), column_names(Z)
    if wanted is None or names is None or wanted == names:
        return Z
    if alone := sorted({*wanted} ^ {*names}):
        raise ValueError(f"only one of X and Z has the column {alone[0]!r}; give the same columns")
    return Z.select(wanted) if hasattr(type(Z), "select") else Z[wanted]


def _samples(X: Any, kernel: _mercer.Kernel | None) -> _mercer.Samples:
    """The rows of `X`, where a vector of numbers is one column."""
    if mixed := mixed_samples(X, wanted=ANY if kernel is None else Wanted.by(kernel)):
        return mixed
    is_vector = not sparse.issparse(X) and np.ndim(X) == 1
    return as_samples(np.asarray(X)[:, None] if is_vector else X)


def _draws(permutations: object, random_state: Seed) -> tuple[int, int]:
    """The number of permutations, whose limits the library checks, and their seed."""
    return whole_number("permutations", permutations), seed_of(random_state)
