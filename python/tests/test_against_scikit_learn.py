"""The same parameters give the same attributes, signs, shapes and predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets, kernel_ridge, svm
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import mercer

X, Y = datasets.make_classification(
    90, 5, n_informative=4, n_redundant=0, n_classes=4, n_clusters_per_class=1, random_state=0
)
VALUES = X[:, 0] - X[:, 1] ** 2
CASES = [
    ("SVC", {"decision_function_shape": "ovo"}, Y),
    ("SVC", {"class_weight": "balanced"}, Y.clip(0, 2)),
    ("SVC", {"class_weight": {"b": 3}}, np.where(Y > 1, "a", "b")),
    ("NuSVC", {"nu": 0.4}, Y),
    ("NuSVC", {"nu": 0.4}, Y % 2),
    ("SVR", {}, VALUES),
    ("NuSVR", {}, VALUES),
    ("OneClassSVM", {}, None),
]


def dense(array):
    return array.toarray() if sparse.issparse(array) else array


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize(("name", "parameters", "y"), CASES)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_svm_attributes(name, parameters, y, container):
    ours = getattr(mercer, name)(tol=1e-8, **parameters).fit(container(X), y)
    theirs = getattr(svm, name)(tol=1e-8, **parameters).fit(container(X), y)
    assert_array_equal(ours.support_, theirs.support_)
    # scikit-learn 1.6 miscounts sparse support vectors where there are no classes.
    counts = theirs.n_support_ if "SVC" in name else [len(theirs.support_)]
    assert_array_equal(ours.n_support_, counts)
    assert_array_equal(dense(ours.support_vectors_), dense(theirs.support_vectors_))
    assert sparse.issparse(ours.dual_coef_) == sparse.issparse(theirs.dual_coef_)
    assert_allclose(dense(ours.dual_coef_), dense(theirs.dual_coef_), atol=1e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    assert_allclose(scores(ours, X + 0.1), scores(theirs, X + 0.1), atol=1e-4)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)
    assert ours.shape_fit_ == theirs.shape_fit_
    if "SVC" in name:
        assert_allclose(ours.class_weight_, theirs.class_weight_)
        assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("y", [Y, Y % 2])
def test_weights_of_the_linear_kernel(y):
    ours, theirs = (m.SVC(kernel="linear", tol=1e-8).fit(X, y) for m in (mercer, svm))
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert not hasattr(mercer.SVC().fit(X, y), "coef_")


@pytest.mark.parametrize(
    ("name", "parameters", "y"),
    [
        ("LinearSVC", {}, Y),
        ("LinearSVC", {"penalty": "l1"}, Y % 2),
        ("LinearSVC", {"loss": "hinge", "fit_intercept": False}, Y),
        ("LinearSVR", {"epsilon": 0.2}, VALUES),
    ],
)
def test_linear_attributes(name, parameters, y):
    settings = {"tol": 1e-8, "max_iter": 100_000, "random_state": 0, **parameters}
    ours, theirs = (getattr(m, name)(**settings).fit(X, y) for m in (mercer, svm))
    assert ours.coef_.shape == theirs.coef_.shape
    assert np.shape(ours.intercept_) == np.shape(theirs.intercept_)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert_allclose(scores(ours, X), scores(theirs, X), atol=5e-3)


def test_a_linear_model_uses_the_weights_that_it_is_given():
    model = mercer.LinearSVC().fit(X, Y)
    model.coef_[:, 0] = 0
    model.intercept_ = np.arange(4.0)
    assert_allclose(model.decision_function(X), X @ model.coef_.T + np.arange(4))


@pytest.mark.parametrize(
    "parameters",
    [{"kernel": name} for name in ("linear", "poly", "rbf", "laplacian", "cosine", "additive_chi2")]
    + [
        {"kernel": "chi2", "gamma": 0.5},
        {"kernel": "polynomial", "degree": 1.5},
        {"kernel": "rbf", "alpha": [0.1, 10]},
        {"kernel": lambda x, z, c: x @ z + c, "kernel_params": {"c": 2}},
    ],
    ids=lambda parameters: "-".join(parameters) + "-" + str(parameters["kernel"])[:9],
)
@pytest.mark.filterwarnings("ignore:.*(singular|valid|definite)")
def test_ridge(parameters):
    rows, y, weights = np.abs(X), np.c_[VALUES, Y], np.arange(len(X)) % 3 + 1
    ours, theirs = (
        m.KernelRidge(**parameters).fit(rows, y, weights) for m in (mercer, kernel_ridge)
    )
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-6)
    assert_allclose(ours.predict(rows + 0.1), theirs.predict(rows + 0.1), atol=1e-6)


def test_ridge_has_a_coefficient_for_a_row_of_weight_zero():
    weights = np.arange(len(X)) % 3
    ours, theirs = (m.KernelRidge().fit(X, VALUES, weights) for m in (mercer, kernel_ridge))
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-8)
    assert_array_equal(ours.X_fit_, X)


@pytest.mark.parametrize(
    "theirs",
    [
        *(svm.SVC(), svm.NuSVC(), svm.SVR(), svm.NuSVR(), svm.OneClassSVM()),
        *(svm.LinearSVC(), svm.LinearSVR(), kernel_ridge.KernelRidge()),
    ],
    ids=str,
)
def test_parameters_and_defaults(theirs):
    estimator = getattr(mercer, type(theirs).__name__)
    ours = estimator().get_params()
    differing = {name for name, value in theirs.get_params().items() if ours[name] != value}
    assert differing <= {"cache_size", "probability"}
    estimator(**theirs.get_params()).fit(X / 3, Y)


@pytest.mark.parametrize("weights", [None, np.arange(20) % 3])
@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_leave_one_out_residuals_are_those_of_refitting(kernel, weights):
    rows, y = X[:20], VALUES[:20]
    rows = rows @ rows.T if kernel == "precomputed" else rows
    left_out = cross_val_predict(
        kernel_ridge.KernelRidge(kernel=kernel),
        rows,
        y,
        cv=LeaveOneOut(),
        params={"sample_weight": weights},
    )
    found = mercer.KernelRidge(kernel=kernel).fit(rows, y, weights).leave_one_out_residuals()
    assert_allclose(found, y - left_out, atol=1e-8)
