"""Random rows in the shapes that take different paths through mercer, with targets and weights."""

import numpy as np
from scipy import sparse


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def binary(rng, normal):
    low, high = pick(rng, (0, 1), (0, 1), (-1, 1), (0, 0.1), (5, 1000))
    bits = rng.random((len(normal), pick(rng, 12, 33, 130))) < pick(rng, 0.05, 0.5, 0.9)
    return np.where(bits, high, low).astype(float)


def counts(rng, normal):
    """Small whole numbers, and one cell that may not fit in a byte."""
    X = rng.poisson(rng.exponential(pick(rng, 0.2, 3, 20), 30), (len(normal), 30)).astype(float)
    X[rng.integers(len(X)), 0] = pick(rng, 0, 0.5, 255, 256, 1e4)
    return X


def pixels(rng, normal):
    X = rng.normal(size=(len(normal), 6)) @ rng.normal(size=(6, pick(rng, 16, 49, 197)))
    X = (X * 60).round().clip(0, 255)
    return pick(rng, X, X / 255, (X / 255).astype("f").astype(float), X / 127.5 - 1)


def mixed(rng, normal):
    n, d = normal.shape
    levels = [pick(rng, 2, 4, 40) for _ in range(3)]
    indicators = [np.eye(k)[rng.integers(k, size=n)] for k in levels]
    return np.hstack([rng.random((n, min(d, 6))), *indicators])


def heavy_tails(rng, normal):
    return pick(rng, rng.standard_t(1.5, normal.shape), np.exp(2 * normal))


def outlier(rng, normal):
    normal[rng.integers(len(normal) // 2)] *= pick(rng, 10, 30, 100, 1e3, 1e6)
    return normal


def clusters(rng, normal):
    centres = rng.normal(size=(pick(rng, 2, 7, 60), normal.shape[1]))
    centres *= pick(rng, 10, 100, 1e4, 1e7)
    return normal + centres[rng.integers(len(centres), size=len(normal))]


def duplicates(rng, normal):
    X = normal[rng.integers(pick(rng, 5, 100, len(normal) // 2), size=len(normal))]
    return X + pick(rng, 0, 0, 1e-7, 1e-4) * rng.normal(size=X.shape)


def offset(rng, normal):
    return normal + pick(rng, 3, 100, 1e6)


def uneven_scales(rng, normal):
    return normal * 10 ** rng.uniform(-3, 3, normal.shape[1])


def sparse_rows(rng, normal):
    """Frequent and rare columns, and some empty rows."""
    n, (width, each) = len(normal), pick(rng, (60, 4), (600, 10), (20_000, 25))
    columns = (width * rng.random((n, each)) ** 3).astype(int)
    values = pick(rng, np.ones(n * each), rng.random(n * each), rng.lognormal(0, 1.5, n * each))
    values = values * (rng.random(n) > 0.01).repeat(each)
    return sparse.csr_matrix((values, (np.arange(n).repeat(each), columns.ravel())), (n, width))


def wide(rng, normal):
    n = len(normal)
    return rng.normal(size=(n, 8)) @ rng.normal(size=(8, 600)) + rng.normal(size=(n, 600))


def gaussian(rng, normal):
    return normal


# A shape that is listed twice is drawn twice as often.
SHAPES = [binary, counts, pixels, mixed, heavy_tails, outlier, clusters, duplicates, offset]
SHAPES += [uneven_scales, sparse_rows, wide, outlier, gaussian]
LARGE_SHAPES = [mixed, mixed, clusters, gaussian, heavy_tails, duplicates]


def make_rows(rng, shape, n):
    columns = pick(rng, 2, 5, 13, 40) if n < 5000 else pick(rng, 2, 3, 6)
    return shape(rng, rng.normal(size=(n, columns)))


def make_unlike_rows(rng, X):
    """Rows unlike the training ones, by name. None has a sign that `X` does not have."""
    X = dense(X[:12])
    size = np.abs(X).max() or 1.0
    one = np.eye(X.shape[1])[rng.integers(X.shape[1], size=len(X))]
    return {
        "zero": 0 * X[:1],
        "nudged": X + 1e-4 * size * rng.random(X.shape),
        "between": (X + X[::-1]) / 2,
        "doubled": 2 * X,
        "times 100": 100 * X,
        "one cell 300x": X + 300 * size * one,
        "one cell 1e9": X + 1e9 * one,
        "one cell 1e39": X + 1e39 * one,
    }


def make_signal(rng, X):
    """A smooth function of the rows with about unit spread, plus noise."""
    ranks = np.argsort(np.argsort(X @ rng.normal(size=(X.shape[1], 2)), 0), 0) / X.shape[0]
    clean = pick(rng, 3 * ranks[:, 0] - 1.5, np.sin(6 * ranks[:, 0]) + ranks[:, 1])
    return clean + pick(rng, 0, 0.1, 1) * rng.normal(size=len(clean))


def make_weights(rng, n):
    kind = pick(rng, "none", "none", "none", "whole", "spread", "one huge")
    weights = {
        "none": np.ones(n),
        "whole": rng.integers(0, 4, n).astype(float),
        "spread": 10 ** rng.uniform(-3, 2, n),
        "one huge": np.where(np.arange(n) == 7, 1e4, 1.0),
    }
    return kind, weights[kind]
