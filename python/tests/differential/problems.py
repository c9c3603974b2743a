"""A random problem crosses a shape of data, a learner, a kernel, extreme parameters and weights."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import random_data as data
from random_data import dense, pick
from reference_kernels import Kernel, make_kernel, make_named_kernel, squares
from scipy import sparse

import mercer

NEW_ROWS = 120
# Smaller training sets are solved in double precision throughout, which leaves little to find.
FEWEST_ROWS = 1000
SVMS = ["SVC"] * 4 + ["NuSVC", "SVR", "SVR", "NuSVR", "OneClassSVM", "OneClassSVM"]
LEARNERS = [*SVMS, "KernelRidge", "KernelRidge", "KernelPerceptron", "LinearSVC", "LinearSVR"]


@dataclass
class Problem:
    learner: str
    parameters: dict
    kernel: Kernel
    X: object
    y: np.ndarray | None
    weights: np.ndarray
    # Sets of rows to predict, by name.
    new: dict
    title: str
    time_limit: float

    @property
    def is_linear(self):
        return self.learner.startswith("Linear")

    def fit(self, threads, **changes):
        settings = {**self.parameters, "n_jobs": threads, "time_limit": self.time_limit, **changes}
        if not self.is_linear:
            settings["kernel"] = self.kernel.text
        if self.learner == "SVC":
            settings["decision_function_shape"] = "ovo"
        weights = {} if (self.weights == 1).all() else {"sample_weight": self.weights}
        return getattr(mercer, self.learner)(**settings).fit(self.X, self.y, **weights)

    def functions(self, model):
        """For each decision function: every row's coefficient and target, and the intercept.

        A row that is of neither class of a pair has the target NaN.
        """
        n, y, coefficients = self.X.shape[0], self.y, dense(model.dual_coef_)
        intercepts = np.atleast_1d(model.intercept_)
        if self.learner == "KernelRidge":
            return coefficients[None], [y], intercepts
        full = np.zeros((len(coefficients), n))
        full[:, model.support_] = coefficients
        if not hasattr(model, "classes_"):
            return full, [np.zeros(n) if y is None else y], intercepts
        if len(model.classes_) == 2:
            return full, [2.0 * y - 1], intercepts
        pairs = list(combinations(range(len(model.classes_)), 2))
        beta = [full[j - 1] * (y == i) + full[i] * (y == j) for i, j in pairs]
        targets = [np.select([y == i, y == j], [1.0, -1.0], np.nan) for i, j in pairs]
        return np.array(beta), targets, intercepts

    def expansion(self, model):
        """The rows that the model sums over, their coefficients, and the intercepts."""
        intercepts = np.atleast_1d(model.intercept_)
        if self.is_linear:
            weights = model.coef_.reshape(1, -1)
            basis = sparse.csr_matrix(weights) if sparse.issparse(self.X) else weights
            return basis, np.eye(1), intercepts
        if self.learner == "KernelRidge":
            return model.X_fit_, model.dual_coef_[None], intercepts
        beta = self.functions(model)[0]
        return self.X[model.support_], beta[:, model.support_], intercepts


def make_problem(seed, index, *, quick):
    """Problem number `index` of a seed. Quick ones are small and take the shapes in turn."""
    rng = np.random.default_rng([seed, index])
    is_large = rng.random() < 0.04 and not quick
    most = 1.2 if quick else 4
    n = int(rng.integers(8000, 25_001) if is_large else FEWEST_ROWS * most ** (rng.random() ** 1.5))
    shapes = data.LARGE_SHAPES if is_large else data.SHAPES
    shape = shapes[index % len(shapes)] if quick else pick(rng, *shapes)
    rows = data.make_rows(rng, shape, n + NEW_ROWS)
    X, alike = rows[:n], rows[n:]

    kernel = make_named_kernel(rng, X, "narrow") if is_large else make_kernel(rng, X)
    if shape in (data.outlier, data.heavy_tails) and not is_large and rng.random() < 0.5:
        # Its values grow with a row's length, and so do its rounding errors.
        kernel = make_named_kernel(rng, X, "poly")
    learner = pick(rng, *(SVMS if is_large else LEARNERS))
    signal, (weighting, weights) = data.make_signal(rng, X), data.make_weights(rng, n)
    y, parameters = make_task(rng, learner, signal)
    is_linear = learner.startswith("Linear")
    if learner == "KernelPerceptron":
        weighting, weights = "none", np.ones(n)
    elif is_linear:
        kernel = make_named_kernel(rng, X, "linear")
    elif learner != "KernelRidge":
        parameters["tol"] = pick(rng, 1e-3, 1e-3, 1e-3, 1e-3, 1e-5)
    if rng.random() < 0.15 and not is_linear:
        parameters["cache_size"] = pick(rng, 1, 20)
    takes_landmarks = learner in ("SVC", "SVR", "KernelRidge") and "sigmoid" not in kernel.text
    if rng.random() < 0.2 and takes_landmarks:
        y = y.clip(0, 1) if learner == "SVC" else y
        parameters["landmarks"] = pick(rng, 30, 200)
    if quick and learner in SVMS and "landmarks" not in parameters:
        # A hard problem ends by this count, and so alike on every machine.
        parameters["max_iter"] = 200 * n

    longest = np.argsort(squares(X))[-10:]
    own = X[np.append(np.arange(NEW_ROWS), longest)]
    new = {"alike": alike, "own": own, **data.make_unlike_rows(rng, alike)}
    if sparse.issparse(X):
        new = {name: sparse.csr_matrix(rows) for name, rows in new.items()}
    title = f"{shape.__name__} {X.shape} {learner} {kernel.text} {parameters} weights={weighting}"
    return Problem(learner, parameters, kernel, X, y, weights, new, title, None if quick else 2.0)


def make_task(rng, learner, signal):
    """The learner's targets, made from `signal`, and its own parameters."""

    def classes(*cuts):
        return np.searchsorted(np.quantile(signal, cuts), signal)

    def loss(name):
        return pick(rng, "", "squared_") + name

    C, nu = pick(rng, 1e-4, 0.03, 1, 1, 1, 30, 1e3), pick(rng, 0.002, 0.1, 0.5, 0.5, 0.9)
    scale = pick(rng, 1, 1, 1, 1e-2, 100)
    values = scale * signal + pick(rng, 0, 0, 1e5)
    return {
        "SVC": (classes(*pick(rng, [0.5], [0.5], [0.03], [0.2, 0.5, 0.9])), {"C": C}),
        "NuSVC": (classes(0.5), {"nu": min(max(nu, 0.1), 0.8)}),
        "SVR": (values, {"C": C * scale, "epsilon": scale * pick(rng, 0, 0.1, 1)}),
        "NuSVR": (values, {"C": C * scale, "nu": nu}),
        "OneClassSVM": (None, {"nu": nu}),
        "KernelRidge": (values, {"alpha": 1 / C, "fit_intercept": pick(rng, True, False)}),
        "KernelPerceptron": (classes(0.5), {"max_iter": 10}),
        "LinearSVC": (classes(0.5), {"C": C, "loss": loss("hinge")}),
        "LinearSVR": (values, {"C": C, "loss": loss("epsilon_insensitive")}),
    }[learner]
