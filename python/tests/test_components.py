"""KernelPCA and Nystroem against scikit-learn's, and with the rest of the package."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import decomposition, kernel_approximation
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel

import mercer
from mercer.kernels import Spectrum

RANDOM = np.random.RandomState(0)
X, NEW = RANDOM.uniform(size=(260, 4)) * [1, 2, 3, 4], RANDOM.uniform(size=(5, 4))
WORDS = ["".join(RANDOM.choice(list("abc"), 9)) for _ in range(20)]


def histogram(x, z, power=1):
    return np.minimum(x, z).sum() ** power


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (260, {"n_components": 3, "kernel": "rbf"}),
        (260, {"n_components": 3, "kernel": "poly", "degree": 2, "gamma": 0.3}),
        (260, {"n_components": 2, "kernel": "cosine", "eigen_solver": "dense"}),
        (30, {}),
        (30, {"n_components": 2, "kernel": "poly", "degree": 2.5}),
        (15, {"n_components": 3, "kernel": histogram, "kernel_params": {"power": 2}}),
    ],
)
@pytest.mark.filterwarnings("ignore:the kernel")
def test_kernel_pca_is_scikit_learns(rows, settings):
    ours, theirs = mercer.KernelPCA(**settings), decomposition.KernelPCA(**settings)
    assert_allclose(ours.fit_transform(X[:rows]), theirs.fit_transform(X[:rows]), atol=1e-6)
    assert_allclose(ours.transform(NEW), theirs.transform(NEW), atol=1e-6)
    assert_allclose(ours.eigenvalues_, theirs.eigenvalues_, rtol=1e-9)
    assert_allclose(ours.eigenvectors_, theirs.eigenvectors_, atol=1e-6)
    assert_array_equal(ours.X_fit_, theirs.X_fit_)
    assert ours.gamma_ == theirs.gamma_


def test_the_linear_kernel_has_the_variance_shares_of_pca():
    ours, plain = mercer.KernelPCA(2).fit(sparse.csr_array(X)), decomposition.PCA(2).fit(X)
    assert_allclose(ours.explained_variance_ratio_, plain.explained_variance_ratio_)


def test_the_inverse_is_scikit_learns():
    settings = {"n_components": 5, "kernel": "rbf", "fit_inverse_transform": True, "alpha": 0.1}
    ours, theirs = (m.KernelPCA(**settings).fit(X[:40]) for m in (mercer, decomposition))
    components = theirs.transform(NEW)
    assert_allclose(ours.inverse_transform(components), theirs.inverse_transform(components))
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-8)


def test_a_fit_that_stops_early_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        mercer.KernelPCA(2, kernel="rbf", gamma=3, max_iter=1).fit(X)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"kernel": "poly", "kernel_params": {"degree": 2}, "n_components": 8},
        {"kernel": "laplacian", "gamma": 0.5},
        {"kernel": "chi2"},
        {"kernel": histogram, "n_components": 6},
    ],
)
def test_nystroem_is_scikit_learns(settings):
    settings = {"n_components": 20, "random_state": 3, **settings}
    ours, theirs = (m.Nystroem(**settings).fit(X) for m in (mercer, kernel_approximation))
    assert_array_equal(ours.component_indices_, theirs.component_indices_)
    assert_array_equal(ours.components_, theirs.components_)
    assert_allclose(ours.normalization_, theirs.normalization_, atol=1e-8)
    assert_allclose(ours.transform(NEW), theirs.transform(NEW), atol=1e-8)


def test_nystroem_draws_landmarks_from_a_precomputed_kernel():
    given = mercer.Nystroem("precomputed", n_components=9).fit(rbf_kernel(X))
    named = mercer.Nystroem(n_components=9).fit(X)
    assert_allclose(given.transform(rbf_kernel(NEW, X)), named.transform(NEW), atol=1e-10)


def test_strings_have_the_components_of_their_gram_matrix():
    kernel = Spectrum(k=2).normalized()
    wanted = decomposition.KernelPCA(3, kernel="precomputed").fit_transform(kernel(WORDS))
    assert_allclose(mercer.KernelPCA(3, kernel=kernel).fit(WORDS).transform(WORDS), wanted)


@pytest.mark.parametrize(
    "model", [mercer.KernelPCA(3, kernel="rbf"), mercer.Nystroem(n_components=3)], ids=str
)
def test_the_rest_of_the_package_takes_it(model, tmp_path):
    frame, new = (pd.DataFrame(rows, columns=list("abcd")) for rows in (X[:30], NEW))
    wanted = model.fit(frame).transform(new)
    mercer.save(model, tmp_path / "m.mercer")
    for copy in (mercer.load(tmp_path / "m.mercer"), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        assert_array_equal(copy.transform(new), wanted)
        assert_array_equal(copy.get_feature_names_out(), model.get_feature_names_out())

    explained = mercer.explain(model, new, frame, target=1)
    background = model.transform(frame)[:, 1].mean()
    assert_allclose(explained.features.sum(axis=1), wanted[:, 1] - background, atol=1e-9)
    assert "component 3" in mercer.plot(model, frame, frame.a, columns=[0, 2]).to_svg()
    with pytest.raises(ValueError, match="no margins"):
        mercer.margins(model, frame, frame.a)

    session = pytest.importorskip("onnxruntime").InferenceSession(mercer.to_onnx(model))
    assert_allclose(session.run(None, {"X": NEW})[0], wanted, atol=1e-10)
