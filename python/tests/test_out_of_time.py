"""A fit whose time runs out before its first step still gives an estimator that works."""

import pickle
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import ConvergenceWarning

import mercer

X = np.random.default_rng(0).normal(size=(12, 2))
Y = np.array([0, 1, 1, 2] * 3)
SLEEPS = []


def dozing(x, z):
    """Sleeps through the deadline, and then calls back into mercer."""
    if SLEEPS:
        time.sleep(SLEEPS.pop())
    return mercer.kernels.RBF(gamma=1)(x, z)


@pytest.mark.filterwarnings("ignore:the time limit came before")
@pytest.mark.parametrize(
    ("model", "wanted"),
    [
        (mercer.SVC(probability=True), 1),
        (mercer.SVC(landmarks=5), 1),
        (mercer.KernelRidgeClassifier(), 1),
        (mercer.KernelRidge(), 0),
        (mercer.OneClassSVM(), 1),
    ],
    ids=str,
)
def test_the_model_is_a_constant(model, wanted):
    SLEEPS.append(0.65)
    with pytest.warns(ConvergenceWarning, match="time limit"):
        model.set_params(kernel=mercer.kernels.Custom(dozing), time_limit=1e-6).fit(X, Y)
    assert model.report_.status == "time_limit"
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), [wanted] * len(X))
    assert not model.dual_coef_.any()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_auto_is_advised_only_of_what_it_has():
    rows = np.random.default_rng(0).normal(size=(1500, 2))
    with pytest.warns(ConvergenceWarning, match=r"time limit .*; allow more time\.$"):
        mercer.AutoRegressor(time_limit=1e-6).fit(rows, rows[:, 0])
