"""What is particular to landmark fits in Python."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge

import mercer

X = np.random.default_rng(0).normal(size=(400, 3))
Y = np.sin(X[:, 0]) + X[:, 1]


def test_ridge_equals_a_linear_model_on_nystroem_features():
    model = mercer.KernelRidge(kernel="rbf", gamma=0.5, landmarks=30, fit_intercept=True).fit(X, Y)
    features = Nystroem(gamma=0.5, n_components=30).fit(model.X_fit_).transform(X)
    assert_allclose(model.predict(X), Ridge().fit(features, Y).predict(features), atol=1e-5)


@pytest.mark.parametrize("landmarks", [None, 10])
def test_a_model_says_whether_it_is_approximate(landmarks, tmp_path):
    model = mercer.SVC(landmarks=landmarks).fit(X, Y > 0)
    mercer.save(model, tmp_path / "m.mercer")
    assert model.approximate_ == mercer.load(tmp_path / "m.mercer").approximate_ == bool(landmarks)


@pytest.mark.parametrize(
    ("estimator", "advised"),
    [(mercer.SVC(), 1), (mercer.SVC(landmarks=10), 0), (mercer.NuSVR(), 0)],
)
def test_a_fit_that_looks_like_hours_names_landmarks_once(estimator, advised, capsys):
    bar = estimator._progress_bar()
    bar("training", 0.5, 30.0, None, False)
    assert "landmarks" not in capsys.readouterr().err
    bar("training", 0.001, 40.0, None, True)
    bar("training", 0.001, 50.0, None, True)
    assert capsys.readouterr().err.count("landmarks") == advised
