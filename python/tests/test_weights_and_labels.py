"""Weights, labels and layouts that other libraries get wrong."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import recall_score
from sklearn.metrics.pairwise import rbf_kernel

import mercer

X, Y = make_blobs(60, 3, centers=3, cluster_std=4, random_state=0)
WEIGHTS = np.random.default_rng(0).integers(0, 4, len(Y))
L = np.arange(4.0)[:, None]


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize(
    "model",
    [
        mercer.SVC(),
        mercer.SVC(class_weight="balanced"),
        mercer.NuSVC(nu=0.3),
        mercer.SVR(),
        mercer.NuSVR(),
        mercer.OneClassSVM(),
        mercer.LinearSVC(class_weight="balanced"),
        mercer.LinearSVR(),
        mercer.KernelRidge(kernel="rbf", gamma="scale", fit_intercept=True),
        mercer.KernelRidgeClassifier(class_weight="balanced"),
    ],
    ids=str,
)
def test_whole_weights_are_repeated_rows(model):
    weighted = scores(model.fit(X, Y, WEIGHTS), X)
    repeated = scores(model.fit(X.repeat(WEIGHTS, axis=0), Y.repeat(WEIGHTS)), X)
    assert_allclose(weighted, repeated, atol=1e-6)


def test_a_class_of_weight_zero_is_never_predicted():
    x = np.array([0, 1, 5, 6, 10, 11])[:, None]
    model = mercer.SVC(kernel="linear").fit(x, [0, 0, 1, 1, 2, 2], [0, 0, 1, 1, 1, 1])
    assert model.predict(x).tolist() == [1, 1, 1, 1, 2, 2]
    assert model.decision_function(x).argmax(axis=1).tolist() == [1, 1, 1, 1, 2, 2]
    assert model.n_support_.tolist() == [0, 1, 1]


def test_a_zero_weight_keeps_a_precomputed_kernel_in_line():
    gram = rbf_kernel(L, gamma=1)
    model = mercer.SVC(kernel="precomputed", C=10).fit(gram, [0, 1, 0, 1], [0, 1, 1, 1])
    assert_allclose(model.decision_function(gram), [1.063, 1, -1, 1], atol=2e-3)


def test_support_counts_the_rows_as_they_were_given():
    model = mercer.SVC().fit(X, Y, WEIGHTS)
    assert_array_equal(X[model.support_], model.support_vectors_)
    assert WEIGHTS[model.support_].all()


@pytest.mark.parametrize(("X", "y"), [([[0], [1]], [0, 1]), (X, Y)], ids=["two rows", "blobs"])
@pytest.mark.filterwarnings("error")
def test_the_most_probable_class_is_predicted(X, y):
    model = mercer.SVC(probability=True).fit(X, y)
    assert_array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))
    assert model.score(X, y) > 0.6


def test_calibration_keeps_the_recall_of_a_rare_class():
    X, y = make_blobs([400, 20], centers=[[0, 0], [1.5, 1.5]], random_state=0)
    model = mercer.SVC(kernel="linear", class_weight="balanced")
    plain = recall_score(y, model.fit(X, y).predict(X))
    calibrated = recall_score(y, model.set_params(probability=True).fit(X, y).predict(X))
    assert plain >= 0.8
    assert calibrated >= plain - 0.1


def test_the_sigmoid_has_scikit_learns_signs():
    model = mercer.SVC(probability=True).fit(X, Y == 1)
    first = 1 / (1 + np.exp(model.probA_ * -model.decision_function(X) + model.probB_))
    assert_allclose(model.predict_proba(X)[:, 0], first)


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss has other units elsewhere")
def test_a_thousand_classes_need_memory_only_for_their_coefficients():
    # A table of every pair against every support vector would take 40 GB.
    script = """
import resource, numpy as np, mercer
y = np.arange(1000).repeat(10)
x = (y + np.tile(np.arange(10), 1000) / 50)[:, None]
model = mercer.SVC(kernel="linear", C=100).fit(x, y)
assert (model.predict(x[::250]) == y[::250]).all()
assert model.decision_function(x[:20]).shape == (20, 1000)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    kilobytes = int(subprocess.check_output([sys.executable, "-c", script]))
    assert kilobytes < 1_000_000


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0, 1], [2, np.nan]], [0, 1], "row 1, column 1 .* NaN"),
        (sparse.csr_matrix([[0, np.inf], [2, 3]]), [0, 1], "row 0, column 1 .* infinity"),
        ([[0], [1], [2]], [0, 1, np.nan], "NaN in row 2"),
        ([[0], [1], [2]], [0, np.inf, 1], "infinity in row 1"),
        ([[0], [1], [2]], np.array(["a", None, "b"]), "NaN in row 1"),
        ([[0], [1]], ["only", "only"], "1 class, 'only'"),
        (np.empty((0, 2)), [], "0 sample"),
        (["GATTACA", "ATTAC"], [0, 1], "need a string kernel"),
    ],
)
def test_bad_data_is_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        mercer.SVC().fit(X, y)


def untidy_csr(X):
    """Each value in two halves, with the columns backwards and 64-bit indices."""
    rows, columns = X.shape
    matrix = sparse.csr_matrix(X.shape)
    matrix.data = np.tile(X[:, ::-1] / 2, 2).ravel()
    matrix.indices = np.tile(np.arange(columns, dtype=np.int64)[::-1], 2 * rows)
    matrix.indptr = np.arange(rows + 1, dtype=np.int64) * 2 * columns
    return matrix


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


LAYOUTS = {
    "untidy CSR": untidy_csr,
    "CSC": sparse.csc_array,
    "COO of integers": lambda X: sparse.coo_matrix(X.astype(int)),
    "read-only": read_only,
    "unaligned": unaligned,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "backwards": lambda X: X[::-1].copy()[::-1],
    "Fortran": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "Fortran float32": lambda X: np.asfortranarray(X, np.float32),
    "float16": lambda X: X.astype(np.float16),
    "big-endian": lambda X: X.astype(">f8"),
    "int8": lambda X: X.astype(np.int8),
    "objects": lambda X: X.astype(object),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_gives_the_same_model_and_is_left_alone(layout):
    def contents(array):
        parts = [array.data, array.indices] if hasattr(array, "indices") else [array]
        return [(part.toarray() if sparse.issparse(part) else part).tolist() for part in parts]

    clean = X.round()
    given = layout(clean)
    before = contents(given)
    found = mercer.SVC().fit(given, Y).decision_function(given)
    assert_allclose(found, mercer.SVC().fit(clean, Y).decision_function(clean), atol=1e-7)
    assert contents(given) == before


@pytest.mark.parametrize("model", [mercer.SVC(), mercer.KernelRidge(), mercer.LinearSVC()], ids=str)
def test_a_model_does_not_depend_on_the_array_that_it_was_trained_on(model):
    rows = X.copy()
    expected = scores(model.fit(X, Y), X)
    model.fit(rows, Y)
    rows[:] = 0
    assert_array_equal(scores(model, X), expected)


def test_class_weights_never_make_nu_infeasible():
    counts = [
        np.sum(mercer.NuSVC(class_weight={1: weight}).fit(X, Y == 1).predict(X))
        for weight in (0.01, 1, 100)
    ]
    assert counts[0] < counts[1] < counts[2]
    with pytest.raises(
        ValueError, match=r"specified nu is infeasible.* largest feasible nu is 0.2$"
    ):
        mercer.NuSVC().fit(np.arange(10)[:, None], [0] * 9 + [1])


def test_svr_with_infinite_c_keeps_every_row_in_the_tube_or_says_that_it_cannot():
    y = np.array([0, 50, -20, 10])
    assert_allclose(mercer.SVR(C=np.inf, epsilon=1).fit(L, y).predict(L), y, atol=1.002)
    with pytest.raises(ValueError, match="give a finite C"):
        mercer.SVR(C=np.inf).fit([[0], [0], [1]], [0, 5, 1])


@pytest.mark.parametrize("name", ["LinearSVC", "LinearSVR"])
def test_a_linear_svm_leaves_out_rows_of_negative_weight(name):
    kept = WEIGHTS > 0
    weighted = getattr(mercer, name)().fit(X, Y, np.where(kept, WEIGHTS, -2))
    without = getattr(mercer, name)().fit(X[kept], Y[kept], WEIGHTS[kept])
    assert_allclose(weighted.coef_, without.coef_, atol=1e-9)
