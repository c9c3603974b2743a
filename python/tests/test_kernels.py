import math
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.gaussian_process.kernels import Matern as TheirMatern
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mercer
from mercer.kernels import (
    RBF,
    ChiSquared,
    Custom,
    FromFeatures,
    Laplacian,
    Linear,
    Matern,
    Polynomial,
    Sigmoid,
    Spectrum,
    parse,
)

rng = np.random.default_rng(0)
X, Z = rng.random((40, 3)), rng.random((3, 3))
y = X[:, 0] * X[:, 1] > 0.2


def squared_dot(A, B):
    return (A @ B.T) ** 2


def pairs(A):
    return (A[:, :, None] * A[:, None, :]).reshape(len(A), -1)


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        (Linear(), pairwise.linear_kernel),
        (Polynomial(3, "auto", 1), pairwise.polynomial_kernel),
        (RBF(sigma=np.float32(2)), lambda A, B: pairwise.rbf_kernel(A, B, gamma=0.125)),
        (RBF(), lambda A, B: pairwise.rbf_kernel(A, B, gamma=1 / (3 * B.var()))),
        (Laplacian(), pairwise.laplacian_kernel),
        (Matern(2.5, 0.7), TheirMatern(0.7, nu=2.5)),
        (ChiSquared(), pairwise.chi2_kernel),
        (Sigmoid("auto", 1), pairwise.sigmoid_kernel),
        (Linear().normalized(), pairwise.cosine_similarity),
        (np.float64(2) * Linear().on(0, 2) + 1, lambda A, B: 2 * A[:, ::2] @ B[:, ::2].T + 1),
        (sum(Linear().on([j]) for j in range(3)) ** 2, squared_dot),
        (parse("linear() + 1") * Linear().exp(), lambda A, B: (A @ B.T + 1) * np.exp(A @ B.T)),
    ],
    ids=lambda value: str(value) if isinstance(value, mercer.kernels.Kernel) else "",
)
def test_values_agree_and_kernels_are_values(kernel, theirs):
    assert_allclose(kernel(X, Z), theirs(X, Z), rtol=1e-10)
    assert_allclose(kernel(sparse.csr_matrix(X), Z), theirs(X, Z), rtol=1e-10)
    for copy in (clone(kernel), pickle.loads(pickle.dumps(kernel)), parse(str(kernel))):
        assert copy == kernel
        assert np.array_equal(copy(X), kernel(X))


@pytest.mark.parametrize(
    "kernel",
    [
        Custom(squared_dot),
        Custom(lambda a, b: np.dot(a, b) ** 2),
        Custom(lambda a, b: sum(p * q for p, q in zip(a, b, strict=True)) ** 2, pairwise=True),
        FromFeatures(pairs),
        FromFeatures(lambda a: np.outer(a, a)),
        FromFeatures(lambda A: sparse.csr_array(pairs(A))),
    ],
)
def test_own_functions_work_on_blocks_or_on_rows(kernel):
    assert_allclose(kernel(Z), squared_dot(Z, Z))
    ours, named = (mercer.SVC(kernel=k, tol=1e-8).fit(X, y) for k in (kernel, Polynomial(2)))
    assert_allclose(ours.decision_function(Z), named.decision_function(Z), atol=1e-6)


def test_own_functions_are_pickled_and_never_saved(tmp_path):
    model = mercer.SVC(kernel=Custom(squared_dot) + RBF() * FromFeatures(pairs)).fit(X, y)
    again = pickle.loads(pickle.dumps(model))
    assert np.array_equal(again.decision_function(Z), model.decision_function(Z))
    with pytest.raises(ValueError, match="pickle"):
        mercer.save(model, tmp_path / "model.mercer")


def test_a_fault_in_an_own_function_comes_through():
    with pytest.raises(ZeroDivisionError):
        mercer.SVC(kernel=Custom(lambda a, b: 1 / 0)).fit(X, y)
    with pytest.raises(ValueError, match="a value for each pair"):
        Custom(lambda A, B: A)(X)
    with pytest.raises(ValueError, match="NaN or infinity"):
        Custom(lambda A, B: np.nan * squared_dot(A, B))(X)


def test_a_frame_gives_each_kernel_its_columns():
    frame = pd.DataFrame({'a "note"': ["abab", "abc"], "age": [1.0, 3.0], "1": [2.0, 5.0]})
    kernel = Spectrum(k=2).on('a "note"') + Linear().on(1) * Linear().on("1")
    assert kernel(frame).tolist() == [[5 + 4, 2 + 30], [2 + 30, 2 + 225]]
    assert Custom(lambda a, b: len(a[0]) * len(b[0]) + a[1] * b[1])(frame)[0, 1] == 15
    assert Polynomial(2).on("age", "1").feature_names(frame) == ["age^2", "age*1", "1^2"]


def test_a_search_reaches_into_a_kernel():
    grid = {"kernel__k1__gamma": [1e-6, 5.0], "kernel__k2__factor": [0.0]}
    search = GridSearchCV(mercer.SVC(kernel=RBF() + 2 * Linear(), C=10), grid, cv=2).fit(X, y)
    assert str(search.best_estimator_.kernel) == "rbf(gamma=5) + 0 * linear()"


def test_features_names_and_dimensions():
    kernel = Polynomial(degree=3, gamma=0.5, coef0=2)
    for ordered in (False, True):
        features = kernel.features(X, ordered=ordered)
        assert_allclose(features @ features.T, kernel(X))
        assert len(kernel.feature_names(3, ordered=ordered)) == features.shape[1]
        assert kernel.dimension(3, ordered=ordered) == features.shape[1]
    assert Polynomial(2).feature_names(["a", "b"]) == ["a^2", "a*b", "b^2"]
    assert Polynomial(9000, coef0=1).dimension(9000) == math.comb(18000, 9000)
    assert RBF().dimension(2) == math.inf
    with pytest.raises(MemoryError, match="9,525,431,552 features, 76 GB a row"):
        Polynomial(5).features(np.ones((100, 256)))


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (RBF(gamma=-1), "gamma must be"),
        (RBF(gamma=1, sigma=1), "only one"),
        (Polynomial(degree=2.5), "whole number"),
        (-1 * RBF(), "0 or more"),
        (RBF() ** 0.5, "whole number"),
        (RBF().on(-1), "counted from 0"),
        (Spectrum(), "given numbers"),
    ],
)
def test_a_wrong_kernel_is_refused_when_it_is_used(kernel, words):
    with pytest.raises(ValueError, match=words):
        kernel(X)


def test_an_invalid_kernel_has_a_witness_and_a_warning():
    kernel = Sigmoid(gamma=2, coef0=-1)
    found = kernel.check(X)
    assert not found
    assert found.smallest_eigenvalue == pytest.approx(np.linalg.eigvalsh(kernel(X))[0])
    assert found.witness @ kernel(X) @ found.witness == pytest.approx(found.smallest_eigenvalue)
    with pytest.warns(UserWarning, match="not valid"):
        mercer.SVC(kernel=kernel).fit(X, y)


def test_margins_follow_from_the_decision_values():
    model = make_pipeline(StandardScaler(), mercer.SVC(kernel="linear", tol=1e-8)).fit(X, y)
    m, svc = mercer.margins(model, X, y), model[-1]
    assert_allclose(m.functional, np.where(y, 1, -1) * model.decision_function(X))
    assert_allclose(m.weights, svc.coef_[0])
    assert_allclose(m.geometric, m.functional / np.linalg.norm(svc.coef_))
    assert_allclose(m.slack, np.maximum(0, 1 - m.functional))
    assert set(np.flatnonzero(m.side != "outside")) == set(svc.support_)
