"""Random kernels, each as an expression for mercer and as a NumPy function in double precision."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from random_data import dense, pick
from scipy import sparse
from scipy.spatial.distance import cdist


class Kernel(NamedTuple):
    text: str
    values: Callable


def dots(A, B):
    return dense(A @ B.T)


def squares(A):
    return np.asarray((A.multiply(A) if sparse.issparse(A) else A * A).sum(1)).ravel()


def squared_distances(A, B):
    """From dot products, except for the pairs in which those cancel."""
    if not sparse.issparse(A) and A.shape[1] <= 13:
        return cdist(A, B, "sqeuclidean")
    sizes = squares(A)[:, None] + squares(B)
    result = sizes - 2 * dots(A, B)
    i, j = np.nonzero(result < 1e-3 * sizes)
    if len(i) > result.size // 20 and not sparse.issparse(A):
        return cdist(A, B, "sqeuclidean")
    result[i, j] = squares(A[i] - B[j])
    return result


def sum_over_columns(term, A, B):
    return sum(term(a[:, None], b) for a, b in zip(dense(A).T, dense(B).T, strict=True))


LINEAR = Kernel("linear()", dots)
INTERSECTION = Kernel("intersection()", lambda A, B: sum_over_columns(np.minimum, A, B))


def rbf(gamma):
    return Kernel(f"rbf(gamma={gamma})", lambda A, B: np.exp(-gamma * squared_distances(A, B)))


def poly(gamma, degree, coef0):
    text = f"poly(degree={degree}, gamma={gamma}, coef0={coef0})"
    return Kernel(text, lambda A, B: np.prod([gamma * dots(A, B) + coef0] * degree, axis=0))


def sigmoid(gamma):
    return Kernel(f"sigmoid(gamma={gamma})", lambda A, B: np.tanh(gamma * dots(A, B)))


def matern(nu, scale):
    def values(A, B):
        r = np.sqrt(2 * nu * squared_distances(A, B)) / scale
        return (1 + (nu > 1) * r + (nu > 2) * r * r / 3) * np.exp(-r)

    return Kernel(f"matern(nu={nu}, length_scale={scale})", values)


def laplacian(gamma):
    def values(A, B):
        return np.exp(-gamma * cdist(dense(A), dense(B), "cityblock"))

    return Kernel(f"laplacian(gamma={gamma})", values)


def chi2(gamma):
    def values(A, B):
        return np.exp(-gamma * sum_over_columns(lambda a, b: (a - b) ** 2 / (a + b + 1e-300), A, B))

    return Kernel(f"chi2(gamma={gamma})", values)


def normalized(kernel):
    def scales(A):
        blocks = (A[at : at + 64] for at in range(0, A.shape[0], 64))
        own = np.concatenate([kernel.values(block, block).diagonal() for block in blocks])
        scales = np.divide(1, np.sqrt(own), out=np.zeros_like(own), where=own > 0)
        # Where k(x, x) overflows there is no reference value, and mercer may refuse the row.
        return np.where(np.isinf(own), np.nan, scales)

    text = f"normalized({kernel.text})"
    return Kernel(text, lambda A, B: kernel.values(A, B) * scales(A)[:, None] * scales(B))


def rounded(value):
    return float(f"{value:.3g}")


def make_named_kernel(rng, X, name):
    """A kernel whose parameters suit most rows of `X`, or are extreme for them."""
    sample = X[rng.integers(X.shape[0], size=60)]
    distances = squared_distances(sample, sample)
    apart = np.quantile(np.append(distances[distances > 0], 1e-3), pick(rng, 0.05, 0.5))
    size = np.quantile(squares(sample), 0.6) or 1.0
    sharpness = pick(rng, 1e-3, 0.1, 1, 1, 5, 30, 300)
    per_column = rounded(sharpness / np.sqrt(apart * X.shape[1]))
    return {
        "rbf": lambda: rbf(rounded(sharpness / apart)),
        "narrow": lambda: rbf(rounded(pick(rng, 30, 100, 1000) / apart)),
        "linear": lambda: LINEAR,
        "poly": lambda: poly(
            rounded(pick(rng, 0.1, 1) / size), pick(rng, 2, 3, 5), pick(rng, 0, 1)
        ),
        "sigmoid": lambda: sigmoid(rounded(pick(rng, 0.01, 0.5) / size)),
        "matern": lambda: matern(pick(rng, 0.5, 1.5, 2.5), rounded(np.sqrt(apart / sharpness))),
        "laplacian": lambda: laplacian(per_column),
        "chi2": lambda: chi2(per_column),
        "intersection": lambda: INTERSECTION,
    }[name]()


def make_kernel(rng, X):
    """A named kernel, or now and then a combination of two."""
    names = ["rbf"] * 4 + ["narrow", "linear", "poly", "poly", "matern"]
    names += ["laplacian"] * (X.shape[1] <= 130)
    names += ["chi2", "intersection"] * bool(X.shape[1] <= 33 and X.min() >= 0)
    rules = ["named"] * 12 + ["sigmoid", "sum", "sum", "product", "power", "normalized", "on"]
    rule = pick(rng, *rules)
    if rule == "sigmoid":
        return make_named_kernel(rng, X, rule)
    a, b = (make_named_kernel(rng, X, pick(rng, *names)) for _ in range(2))
    if rule == "sum":
        c = pick(rng, 1e-3, 0.5, 100)
        text = f"{a.text} + {c} * {b.text} + 1"
        return Kernel(text, lambda A, B: a.values(A, B) + c * b.values(A, B) + 1)
    if rule == "product":
        return Kernel(f"{a.text} * {b.text}", lambda A, B: a.values(A, B) * b.values(A, B))
    if rule == "power":
        return Kernel(f"{a.text} ^ 2", lambda A, B: a.values(A, B) ** 2)
    if rule == "on":
        text = f"on({a.text}, 1, 2) + {b.text}"
        return Kernel(text, lambda A, B: a.values(A[:, :2], B[:, :2]) + b.values(A, B))
    return normalized(a) if rule == "normalized" else a


def expand(kernel, A, basis, beta):
    """K(A, basis) @ beta.T, and the sums of the terms' sizes, which bound its rounding."""
    sums, sizes = np.zeros((2, A.shape[0], len(beta)))
    for at in range(0, A.shape[0] * (basis.shape[0] > 0), 256):
        rows = slice(at, at + 256)
        K = kernel.values(A[rows], basis)
        bound = dots(abs(A[rows]), abs(basis)) if kernel is LINEAR else np.abs(K)
        sums[rows], sizes[rows] = K @ beta.T, bound @ np.abs(beta.T)
    return sums, sizes
