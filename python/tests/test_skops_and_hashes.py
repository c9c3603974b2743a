"""Estimators in skops files, which MLflow writes, and as keys of joblib's cache."""

import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mercer
from mercer.kernels import RBF, Custom, FromFeatures, Linear, Spectrum

skops = pytest.importorskip("skops.io")
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FRAME, Y = (part[::3] for part in load_iris(return_X_y=True, as_frame=True))
X = FRAME.to_numpy()
WORDS = ["abc"[label] * 3 + "ab"[row % 2] for row, label in enumerate(Y)]
MEMBERS = [
    getattr(mercer, name) for name in mercer.__all__ if name not in ("GridSearchCV", "Prepare")
]
ESTIMATORS = [m for m in MEMBERS if isinstance(m, type) and issubclass(m, BaseEstimator)]


def through_skops(model):
    # An earlier skops cannot call a constructor, and this one needs NumPy 1.25.
    pytest.importorskip("skops", "0.12")
    saved = skops.dumps(model)
    return skops.loads(saved, trusted=skops.get_untrusted_types(data=saved))


def assert_survives(model, rows):
    again = through_skops(model)
    assert (type(again), repr(again)) == (type(model), repr(model))
    assert getattr(again, "report_", None) == getattr(model, "report_", None)
    for method in ("predict", "decision_function", "predict_proba"):
        if hasattr(model, method):
            assert_array_equal(getattr(again, method)(rows), getattr(model, method)(rows))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator(estimator, tmp_path):
    assert through_skops(estimator()).get_params() == estimator().get_params()
    assert_survives(model := estimator().fit(FRAME, Y), FRAME)
    mercer.save(model, tmp_path / "m.mercer")
    assert_survives(mercer.load(tmp_path / "m.mercer"), FRAME)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (mercer.SVC(probability=True, class_weight={0: 2}), sparse.csr_matrix(X)),
        (mercer.SVC(kernel=(2 * RBF() + Linear().on(0, 1) ** 2).normalized()), X),
        (mercer.SVC(kernel=Spectrum(k=2)), WORDS),
        (mercer.SVR(kernel=Custom(rbf_kernel) + FromFeatures(np.square)), X),
        (mercer.SVR(kernel=rbf_kernel), X),
        (mercer.KernelRidge(kernel="precomputed"), X @ X.T),
        (mercer.GridSearchCV(mercer.SVC(), {"kernel": [RBF(), Linear()]}, cv=2), X),
        (mercer.GridSearchCV(make_pipeline(StandardScaler(), mercer.SVR()), {"svr__C": [1]}), X),
    ],
    ids=lambda value: type(value).__name__,
)
def test_kernels_and_searches(model, rows):
    assert_survives(model.fit(rows, Y), rows.copy())


def test_a_preparation():
    prepare = mercer.Prepare().fit(FRAME)
    assert_array_equal(through_skops(prepare).transform(FRAME), prepare.transform(FRAME))
    assert joblib.hash(prepare) == joblib.hash(clone(prepare).fit(FRAME))


def test_ridge_that_lists_rows_of_weight_zero():
    assert_survives(mercer.KernelRidge().fit(FRAME, Y, Y > 0), FRAME)


@pytest.mark.parametrize("name", ["SVC", "SVR", "KernelRidge"])
def test_dask_estimators(name):
    rows = pytest.importorskip("dask.array").from_array(X, chunks=20)
    assert_survives(getattr(mercer.dask, name)(landmarks=9).fit(rows, Y), X)


def test_the_types_to_trust_are_those_that_the_manual_lists():
    found = skops.get_untrusted_types(data=skops.dumps(mercer.SVC().fit(X, Y)))
    assert found == ["mercer._mercer.Model", "mercer._report.Report", "mercer._svc.SVC"]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_identical_fits_have_one_hash(estimator):
    model = estimator().fit(X, Y)
    key = joblib.hash(model)
    assert joblib.hash(clone(model).fit(X, Y)) == key
    assert joblib.hash(clone(model).fit(X + 1, Y)) != key
    assert pickle.loads(pickle.dumps(model)).report_.seconds == model.report_.seconds > 0
    if not estimator._editable:
        return
    assert np.isfinite(model.intercept_).all()
    assert joblib.hash(model) == key
    model.intercept_ += 1
    assert joblib.hash(model) != key


def test_a_pickle_in_the_protocol_of_hashes_predicts_alike():
    model = mercer.KernelRidge().fit(X, Y, Y > 0)
    again = pickle.loads(pickle.dumps(model, protocol=3))
    assert_array_equal(again.X_fit_, X)
    assert_array_equal(again.dual_coef_, model.dual_coef_)
    assert_array_equal(again.predict(X), model.predict(X))
