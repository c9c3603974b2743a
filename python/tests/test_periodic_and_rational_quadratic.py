"""The two kernels against scikit-learn's, in every learner and front end."""

import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.gaussian_process import kernels as theirs

import mercer
from mercer.kernels import Periodic, RationalQuadratic

rng = np.random.default_rng(0)
X = rng.uniform(0, 6, (50, 2))
VALUES = np.sin(np.pi * X[:, 0]) + X[:, 1] / 6
SINE, MIXTURE = theirs.ExpSineSquared(0.8, periodicity=2), theirs.RationalQuadratic(0.8, alpha=0.4)
CASES = [
    (Periodic(2, 0.8).on(0), lambda A, B: SINE(A[:, :1], B[:, :1])),
    (RationalQuadratic(0.4, 0.8), MIXTURE),
]
each_kernel = pytest.mark.parametrize(("kernel", "truth"), CASES, ids=["periodic", "quadratic"])


@pytest.mark.parametrize(("columns", "density"), [(1, 1), (3, 1), (60, 1), (400, 0.02)])
def test_values_are_scikit_learns(columns, density):
    A, B = (sparse.random(n, columns, density, "csr", random_state=n) * 3 for n in (30, 20))
    for kernel, truth in [(Periodic(2, 0.8), SINE), (RationalQuadratic(0.4, 0.8), MIXTURE)]:
        wanted = truth(A.toarray(), B.toarray())
        assert_allclose(kernel(A, B), wanted, atol=1e-12)
        assert_allclose(kernel(A.toarray(), B.toarray()), wanted, atol=1e-12)
        assert_allclose(kernel(A), truth(A.toarray()), atol=1e-12)


@each_kernel
@pytest.mark.parametrize(
    "learner",
    [
        mercer.SVC(),
        mercer.NuSVC(),
        mercer.SVR(),
        mercer.NuSVR(),
        mercer.OneClassSVM(),
        mercer.KernelRidge(),
        mercer.KernelRidgeClassifier(),
        mercer.KernelPerceptron(),
    ],
    ids=lambda learner: type(learner).__name__,
)
@pytest.mark.filterwarnings("ignore:the perceptron still made mistakes")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_every_learner_agrees_with_its_precomputed_fit(learner, kernel, truth, tmp_path):
    y = VALUES > 0.5 if hasattr(learner, "decision_function") else VALUES
    # The perceptron visits rows in an order that their contents decide.
    same = mercer.kernels.Custom(truth) if isinstance(learner, mercer.KernelPerceptron) else None
    reference = clone(learner).set_params(kernel=same or "precomputed")
    reference.fit(X if same else truth(X, X), y)
    mercer.save(clone(learner).set_params(kernel=kernel).fit(X, y), tmp_path / "m.mercer")
    method = "decision_function" if y.dtype == bool else "predict"
    wanted = getattr(reference, method)(X + 0.3 if same else truth(X + 0.3, X))
    assert_allclose(getattr(mercer.load(tmp_path / "m.mercer"), method)(X + 0.3), wanted, atol=1e-4)


@each_kernel
def test_a_large_model_is_right_about_far_rows(kernel, truth):
    random = np.random.default_rng(1)
    rows = random.uniform(0, 6, (1300, 2))
    model = mercer.SVR(kernel=kernel, epsilon=0.01).fit(rows, random.normal(size=1300))
    new = np.r_[rows[:20], rows[:20] + 1e7]
    wanted = truth(new, model.support_vectors_) @ model.dual_coef_[0] + model.intercept_
    assert len(model.support_) > 1000
    assert_allclose(model.predict(new), wanted, atol=3e-4)


@pytest.mark.filterwarnings("ignore:the kernel matrix is not positive definite")
def test_the_periodic_kernel_is_valid_on_one_column_alone():
    assert Periodic().check(X[:, :1]).by_construction
    assert (Periodic().on(0) * Periodic().on(1)).check(X).by_construction
    found = Periodic().check(X)
    assert not found.valid
    assert found.witness @ theirs.ExpSineSquared()(X) @ found.witness < 0
    with pytest.warns(UserWarning, match="not valid"):
        ridge = mercer.KernelRidge(kernel=Periodic(), alpha=0.1).fit(X, VALUES)
    wanted = np.linalg.solve(theirs.ExpSineSquared()(X) + 0.1 * np.eye(len(X)), VALUES)
    assert_allclose(ridge.dual_coef_, wanted, atol=1e-6)
    with pytest.raises(ValueError, match="not a valid kernel on several columns"):
        Periodic().features(X)


@each_kernel
def test_explanations_and_pictures(kernel, truth):
    model = mercer.SVC(kernel=kernel).fit(X, VALUES > 0.5)
    explanation = mercer.explain(model, X[:1], background=X[1:2])
    f = model.decision_function([X[0], X[1], [X[0, 0], X[1, 1]], [X[1, 0], X[0, 1]]])
    first = (f[0] - f[3] + f[2] - f[1]) / 2
    assert_allclose(explanation.features[0], [first, f[0] - f[1] - first], atol=1e-9)
    assert "<svg" in mercer.plot(model, X, VALUES > 0.5).to_svg()


def test_the_command_finds_the_period_of_one_half(tmp_path):
    np.savetxt(tmp_path / "d.csv", np.c_[X, VALUES], delimiter=",", header="t,u,y", comments="")
    command = [sys.executable, "-m", "mercer", "tune", "d.csv", "--learner", "ridge", "--json"]
    command += [
        "--kernel",
        "on(periodic(), t) + 2 * on(rational_quadratic(), u)",
        "--scale",
        "none",
    ]
    command += ["--grid", "k1.period=1.5,2,3", "--grid", "k2.factor=0,1", "--grid", "k2.alpha=0.5"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["kernel"] == (
        "on(periodic(period=2, length_scale=1), t) + "
        "1 * on(rational_quadratic(alpha=0.5, length_scale=1), u)"
    )
