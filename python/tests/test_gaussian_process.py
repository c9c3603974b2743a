"""Gaussian processes against scikit-learn's, and against NumPy where it has none."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import multivariate_normal, norm
from sklearn import gaussian_process as peer
from sklearn.gaussian_process.kernels import (
    RBF,
    ConstantKernel,
    DotProduct,
    ExpSineSquared,
    GenericKernelMixin,
    Kernel,
    Matern,
    RationalQuadratic,
    WhiteKernel,
)

import mercer
from mercer import GaussianProcessClassifier, GaussianProcessRegressor, kernels

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.uniform(-2, 2, (70, 2)), RANDOM.uniform(-3, 3, (9, 2))
Y = np.sin(2 * X[:, 0]) + 0.3 * X[:, 1] + RANDOM.normal(0, 0.1, 70)
NOISY = Y + RANDOM.normal(0, 0.4, 70)
BANDS = np.digitize(NOISY, [-0.5, 0.5])
WORDS = ["".join(RANDOM.choice(list("ACGT"), 12)) for _ in range(70)]


class Stretched(Matern):
    """A subclass that computes something else, as Bayesian optimisation packages make."""

    def __call__(self, X, Y=None, eval_gradient=False):
        return super().__call__(X * [1, 0.2], None if Y is None else Y * [1, 0.2], eval_gradient)


class SharedItems(GenericKernelMixin, Kernel):
    def __init__(self):
        pass

    def __call__(self, X, Y=None, eval_gradient=False):
        values = np.array([[len(a & b) for b in (X if Y is None else Y)] for a in X], dtype=float)
        return (values, np.empty((len(X), len(X), 0))) if eval_gradient else values

    def diag(self, X):
        return np.array([len(a) for a in X], dtype=float)

    def is_stationary(self):
        return False


TRANSLATED = [
    2 * RBF([1, 2]) + WhiteKernel(0.1),
    Matern(0.7, nu=0.5) + Matern([1, 2], nu=1.5) * Matern(3, "fixed", nu=2.5) + WhiteKernel(0.1),
    ConstantKernel(2) * 3 * (RationalQuadratic(1.5, 0.7) + WhiteKernel(0.1)),
    Matern(nu=np.inf) + DotProduct(0.5) ** 2 * 0.1 + 1 + WhiteKernel(0.1, "fixed"),
]
FOREIGN = [2 * Stretched(nu=2.5) + WhiteKernel(0.1), RBF() ** 0.5 + DotProduct() * WhiteKernel(0.1)]


@pytest.mark.parametrize("kernel", TRANSLATED + FOREIGN, ids=str)
def test_regression_at_a_given_kernel_is_scikit_learns(kernel):
    y, settings = np.c_[Y, 9 + 5 * NOISY], {"alpha": np.linspace(0.01, 0.1, 70), "optimizer": None}
    ours, theirs = (
        module.GaussianProcessRegressor(kernel, normalize_y=True, **settings).fit(X, y)
        for module in (mercer, peer)
    )
    assert ours._is_foreign == (kernel in FOREIGN)
    for name in ["L_", "alpha_", "X_train_", "y_train_", "log_marginal_likelihood_value_"]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-8)
    for model in [ours, pickle.loads(pickle.dumps(ours))]:
        assert_allclose(model.predict(NEW, return_std=True), theirs.predict(NEW, return_std=True))
    theta = kernel.theta + 0.2
    for found, wanted in zip(
        *(m.log_marginal_likelihood(theta, True) for m in (ours, theirs)), strict=True
    ):
        assert_allclose(found, wanted, atol=1e-8)
    covariances = [model.predict(NEW, return_cov=True)[1] for model in (ours, theirs)]
    assert_allclose(*covariances, atol=1e-8)


@pytest.mark.parametrize(
    ("kernel", "x"),
    [(TRANSLATED[0], X), (FOREIGN[0], X), (1 * ExpSineSquared(1, 3) + WhiteKernel(), X[:, :1])],
    ids=["translated", "foreign", "periodic"],
)
def test_the_search_ends_where_scipys_does(kernel, x):
    ours, theirs = (
        module.GaussianProcessRegressor(kernel, n_restarts_optimizer=1, random_state=3).fit(x, Y)
        for module in (mercer, peer)
    )
    assert_allclose(ours.kernel_.theta, theirs.kernel_.theta, atol=1e-3)
    assert_allclose(ours.sample_y(x[:5], 3), theirs.sample_y(x[:5], 3), atol=1e-2)


@pytest.mark.parametrize("kernel", [TRANSLATED[0], FOREIGN[0]], ids=str)
def test_two_classes_are_scikit_learns_with_an_exact_average(kernel):
    ours, theirs = (m.GaussianProcessClassifier(kernel).fit(X, NOISY > 0) for m in (mercer, peer))
    assert ours.log_marginal_likelihood() == pytest.approx(theirs.log_marginal_likelihood())
    found, wanted = (model.log_marginal_likelihood(kernel.theta, True) for model in (ours, theirs))
    assert_allclose(np.hstack(found), np.hstack(wanted), atol=1e-6)
    for name in ["y_train_", "pi_", "W_sr_", "L_"]:
        assert_allclose(*(getattr(m.base_estimator_, name) for m in (ours, theirs)), atol=1e-3)
    means, variances = ours.latent_mean_and_variance(NEW)
    if hasattr(theirs, "latent_mean_and_variance"):  # From scikit-learn 1.7 on.
        assert_allclose([means, variances], theirs.latent_mean_and_variance(NEW), atol=1e-2)
    averages = [
        quad(lambda z, m=mean, s=deviation: expit(m + s * z) * norm.pdf(z), -9, 9)[0]
        for mean, deviation in zip(means[:3], np.sqrt(variances[:3]), strict=True)
    ]
    assert_allclose(ours.predict_proba(NEW[:3])[:, 1], averages, atol=1e-6)
    assert (ours.predict(NEW) == theirs.predict(NEW)).all()


@pytest.mark.parametrize("scheme", ["one_vs_rest", "one_vs_one"])
def test_each_contrast_of_classes_learns_its_own_kernel(scheme, tmp_path):
    kernel = 1 * RBF() + ConstantKernel(0.1, "fixed")
    ours, theirs = (
        module.GaussianProcessClassifier(kernel, multi_class=scheme).fit(X, BANDS)
        for module in (mercer, peer)
    )
    assert_allclose(ours.kernel_.theta, theirs.kernel_.theta, atol=1e-3)
    assert ours.log_marginal_likelihood(ours.theta_) == pytest.approx(
        theirs.log_marginal_likelihood()
    )
    assert (ours.predict(X) == theirs.predict(X)).mean() > 0.95
    if scheme == "one_vs_rest":
        assert_allclose(ours.predict_proba(NEW), theirs.predict_proba(NEW), atol=2e-3)
    mercer.save(ours, tmp_path / "gp.mercer")
    assert_allclose(mercer.load(tmp_path / "gp.mercer").predict_proba(NEW), ours.predict_proba(NEW))


def test_a_kernel_on_strings_learns_its_weights_and_the_noise():
    counts, mixed = (
        np.array([word.count("A") for word in WORDS]),
        np.c_[np.array(WORDS, object), X[:, 0]],
    )
    y = counts + np.random.default_rng(1).normal(0, 0.3, 70)
    model = GaussianProcessRegressor("spectrum(k=1) + rbf()").fit(mixed, y)
    covariance = model.kernel_(mixed) + model.noise_ * np.eye(70)
    likelihood, gradient = model.log_marginal_likelihood(model.theta_, eval_gradient=True)
    assert likelihood == pytest.approx(multivariate_normal(cov=covariance).logpdf(y))
    assert np.abs(gradient).max() < 0.01
    assert 0.2 < model.noise_**0.5 < 0.4
    assert np.abs(model.predict(mixed) - counts).max() < 0.4


PATHS = [np.eye(size, k=1) + np.eye(size, k=-1) for size in 3 + np.arange(20) % 4]


@pytest.mark.parametrize(
    ("kernel", "rows"),
    [
        (
            "molecule()",
            [word[:5].replace("A", "N").replace("G", "O").replace("T", "S") for word in WORDS[:20]],
        ),
        (
            "wl(depth=1)",
            [(path, list(word[: len(path)])) for path, word in zip(PATHS, WORDS, strict=False)],
        ),
        ("alignment()", [Y[at : at + 3 + at % 2] for at in range(20)]),
    ],
    ids=["molecules", "graphs", "series"],
)
def test_structured_rows_have_the_posterior_of_their_gram_matrix(kernel, rows):
    model = GaussianProcessRegressor(kernel, alpha=0.01).fit(rows[:15], Y[:15])
    gram, noise = model.kernel_(rows), model.noise_
    weights = np.linalg.solve(gram[:15, :15] + (noise + 0.01) * np.eye(15), gram[:15, 15:]).T
    means, covariance = model.predict(rows[15:], return_cov=True)
    assert_allclose(means, weights @ Y[:15], atol=1e-8)
    wanted = gram[15:, 15:] - weights @ gram[:15, 15:] + noise * np.eye(5)
    assert_allclose(covariance, wanted, atol=1e-8)
    assert model.log_marginal_likelihood(model.theta_) == pytest.approx(
        model.log_marginal_likelihood()
    )


def test_calibration_replaces_the_intervals_and_adds_a_threshold():
    heavy = Y + np.where(np.arange(70) % 12 == 0, 4, 0)
    plain = GaussianProcessRegressor(TRANSLATED[0]).fit(X, heavy)
    calibrated = mercer.calibrate(plain, X, heavy, cv=2)
    # Gaussian noise has to be wide to allow for the outliers, which are fewer than half.
    widths = [np.diff(model.predict_interval(X, 0.5)).mean() for model in (calibrated, plain)]
    assert widths[0] < 0.8 * widths[1]
    strict = mercer.calibrate(GaussianProcessClassifier(), X, NOISY > 0, threshold=0.7, cv=2)
    assert (strict.predict(X) == (strict.predict_proba(X)[:, 1] >= 0.7)).all()


def test_a_function_of_your_own_gets_a_weight():
    model = GaussianProcessRegressor(kernels.Custom(lambda a, b: a @ b.T)).fit(X, 30 * Y)
    same = GaussianProcessRegressor("linear()").fit(X, 30 * Y)
    assert_allclose(model.kernel_(NEW), same.kernel_(NEW), rtol=1e-6)


def test_a_foreign_kernel_takes_any_objects():
    baskets = np.array([set(word[:4]) for word in WORDS])
    ours, theirs = (
        module.GaussianProcessRegressor(1 * SharedItems() + WhiteKernel()).fit(baskets, Y)
        for module in (mercer, peer)
    )
    assert_allclose(*(m.predict(baskets[:4], return_std=True) for m in (ours, theirs)), atol=1e-4)


def test_landmarks_give_the_projected_process():
    kernel = kernels.RBF(sigma=0.8)
    model = GaussianProcessRegressor(kernel, alpha=0.05, optimizer=None, landmarks=15).fit(X, Y)
    landmarks = model._model.basis.numbers()
    root = np.linalg.cholesky(kernel(landmarks))
    train, new = (np.linalg.solve(root, kernel(landmarks, rows)) for rows in (X, NEW))
    noise = 0.05 + np.mean(1 - (train**2).sum(axis=0))
    weights = np.linalg.inv(np.eye(15) + train @ train.T / noise)
    means, covariance = model.predict(NEW, return_cov=True)
    assert model.approximate_
    assert_allclose(means, new.T @ weights @ train @ Y / noise, atol=1e-6)
    assert_allclose(covariance, kernel(NEW) - new.T @ new + new.T @ weights @ new, atol=1e-6)
    loaded = pickle.loads(pickle.dumps(model))
    assert_allclose(loaded.predict(NEW, return_std=True)[1] ** 2, np.diag(covariance))


def test_a_classifier_on_every_row_as_a_landmark_is_the_exact_one():
    exact, sparse = (GaussianProcessClassifier(landmarks=m).fit(X, BANDS) for m in (None, 70))
    assert_allclose(sparse.predict_proba(NEW), exact.predict_proba(NEW), atol=1e-3)


def test_a_file_keeps_the_variances_and_intervals_have_the_noise(tmp_path):
    model = GaussianProcessRegressor(TRANSLATED[0], alpha=0.01, normalize_y=True).fit(X, 7 * Y)
    mercer.save(model, tmp_path / "gp.mercer")
    means, deviations = model.predict(NEW, return_std=True)
    half = norm.ppf(0.9) * np.sqrt(deviations**2 + 0.01 * np.var(7 * Y))
    for each in [model, mercer.load(tmp_path / "gp.mercer")]:
        assert_allclose(each.predict(NEW, return_std=True), [means, deviations])
        assert_allclose(each.predict_interval(NEW, 0.8), np.c_[means - half, means + half])


def test_explanations_are_of_the_mean_and_the_picture_has_the_band():
    regressor = GaussianProcessRegressor(TRANSLATED[3], normalize_y=True).fit(X, Y)
    classifier = GaussianProcessClassifier(TRANSLATED[0]).fit(X, NOISY > 0)
    means = [regressor.predict(NEW), classifier.latent_mean_and_variance(NEW)[0]]
    for model, mean in zip([regressor, classifier], means, strict=True):
        assert mercer.explain(model, NEW[:1]).values == pytest.approx(mean[:1])
    assert "95% interval" in mercer.plot(regressor, X, Y, columns=0).to_svg()


def exported(model, dtype="float64", **settings):
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(mercer.to_onnx(model, dtype=dtype, **settings))
    return session.run(None, {"X": NEW.astype(dtype)})


@pytest.mark.parametrize(
    ("settings", "y"),
    [
        ({"kernel": 1e4 * RBF() + DotProduct()}, Y > 0),
        ({"kernel": 4 * Matern(), "landmarks": 20}, BANDS),
        ({"kernel": 0.01 * RBF(), "multi_class": "one_vs_one"}, BANDS),
    ],
)
def test_an_exported_classifier_allows_for_its_variance(settings, y):
    model = GaussianProcessClassifier(optimizer=None, **settings).fit(X, y)
    labels, _, probabilities = exported(model)
    assert (labels == model.predict(NEW)).all()
    assert_allclose(probabilities, model.predict_proba(NEW), atol=1e-7)
    assert_allclose(exported(model, "float32")[2], probabilities, atol=5e-3)


@pytest.mark.parametrize("landmarks", [None, 20])
def test_an_exported_regressor_has_its_intervals(landmarks):
    model = GaussianProcessRegressor(TRANSLATED[0], normalize_y=True, landmarks=landmarks)
    model.fit(X, np.c_[Y, 9 + 5 * NOISY])
    means, *ends = exported(model, coverage=0.8)
    assert_allclose(means, model.predict(NEW), atol=1e-7)
    assert_allclose(np.stack(ends, axis=-1), model.predict_interval(NEW, 0.8), atol=1e-6)


def test_a_search_fits_each_candidate_as_it_would_be_alone():
    model, grid = GaussianProcessRegressor(RBF()), {"alpha": [0.01, 3.0]}
    ours = mercer.GridSearchCV(model, grid, cv=2).fit(X, Y)
    theirs = mercer.GridSearchCV(peer.GaussianProcessRegressor(RBF()), grid, cv=2).fit(X, Y)
    assert_allclose(*(s.cv_results_["mean_test_score"] for s in (ours, theirs)), atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"kernel": kernels.RBF() + WhiteKernel()}, TypeError, "give it alone"),
        ({"kernel": RBF([1, 2, 3])}, ValueError, "3 lengths"),
        ({"kernel": RBF(0)}, ValueError, "length_scale of RBF"),
        ({"kernel": "precomputed"}, ValueError, "precomputed|Precomputed"),
        ({"kernel": DotProduct(), "alpha": 0, "optimizer": None}, np.linalg.LinAlgError, "alpha"),
        ({"alpha": -np.ones(70)}, ValueError, "alpha must be"),
        ({"cache_size": 0.01}, MemoryError, "landmarks"),
    ],
)
def test_what_cannot_be_fitted_is_refused(settings, error, words):
    with pytest.raises(error, match=words):
        GaussianProcessRegressor(**settings).fit(X, Y)
