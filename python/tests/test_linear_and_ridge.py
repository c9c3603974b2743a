"""The linear learners and ridge, against scikit-learn's and on several threads."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn import kernel_ridge, svm
from sklearn.datasets import load_diabetes, load_wine
from sklearn.preprocessing import scale

import mercer

CLOSE = {"tol": 1e-9, "max_iter": 1_000_000, "random_state": 0}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"loss": "hinge"},
        {"penalty": "l1"},
        {"class_weight": {0: 3, 2: 0.5}, "intercept_scaling": 5},
        {"class_weight": "balanced", "fit_intercept": False},
        {"multi_class": "crammer_singer"},
    ],
    ids=str,
)
@pytest.mark.parametrize("classes", [2, 3])
def test_linear_svc(settings, classes):
    X, y = load_wine(return_X_y=True)
    X, y = scale(X), y if classes == 3 else 2 * (y == 1)
    # LIBLINEAR's Crammer–Singer solver does not pair row weights with their rows.
    weights = None if "multi_class" in settings else 1 + np.arange(len(y)) % 3
    if settings.get("class_weight") == "balanced" and sklearn.__version__.startswith("1.6."):
        weights = None  # Its balance does not count them.
    ours, theirs = (
        m.LinearSVC(C=0.05, **CLOSE, **settings).fit(X, y, weights) for m in (mercer, svm)
    )
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


@pytest.mark.parametrize("loss", ["epsilon_insensitive", "squared_epsilon_insensitive"])
def test_linear_svr(loss):
    X, y = load_diabetes(return_X_y=True)
    ours, theirs = (
        m.LinearSVR(C=2, epsilon=5, loss=loss, **CLOSE).fit(X, y) for m in (mercer, svm)
    )
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-3)


@pytest.mark.parametrize("cache_size", [None, 0.1])
def test_ridge_equals_a_direct_solve(cache_size):
    X, y = load_diabetes(return_X_y=True)
    settings, weights = {"kernel": "rbf", "gamma": 10, "alpha": 0.1}, 1 + np.arange(len(y)) % 3
    ours = mercer.KernelRidge(**settings, cache_size=cache_size).fit(X, y, weights)
    theirs = kernel_ridge.KernelRidge(**settings).fit(X, y, weights)
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-4)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_gap_is_named_even_in_a_column_of_weight_zero(bad):
    model = mercer.LinearSVC().fit(np.array([[0.0, 0], [1, 0]]), [0, 1])
    for method in (model.predict, model.decision_function):
        with pytest.raises(ValueError, match="row 1, column 1"):
            method(np.array([[0, 0], [1, bad]]))


@pytest.mark.parametrize(
    ("estimator", "rows"),
    [
        (mercer.LinearSVC(), 20_000),
        (mercer.LinearSVC(penalty="l1"), 20_000),
        (mercer.KernelRidge(kernel="rbf", alpha=0.01), 2100),
        (mercer.KernelRidge(kernel="rbf", cache_size=1), 1000),
        (mercer.SVC(landmarks=200), 5000),
    ],
    ids=repr,
)
def test_threads_change_nothing_where_the_work_is_split(estimator, rows):
    X = np.random.default_rng(0).normal(size=(rows, 8))
    y = (X[:, 0] + np.sin(3 * X[:, 1]) > 0).astype(int)
    method = "decision_function" if hasattr(estimator, "decision_function") else "predict"
    one, three = (getattr(estimator.set_params(n_jobs=n).fit(X, y), method)(X[:50]) for n in (1, 3))
    assert (one == three).all()
