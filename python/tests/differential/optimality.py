"""Whether a fit that says "converged" is at its optimum. Each check yields the faults it finds."""

import numpy as np
from reference_kernels import expand

EPS = np.finfo(float).eps
RIDGE_TOLERANCE = 1e-6
MOST_KERNEL_VALUES = 30_000_000


def check_conditions(p, model):
    """The optimality (KKT) conditions of an exact kernel learner."""
    beta, targets, intercepts = p.functions(model)
    used, n = np.flatnonzero(beta.any(0)), p.X.shape[0]
    # Every subset of the rows has to meet the conditions, so a large problem checks a sample.
    rows = np.arange(n)[:: 1 + n * len(used) // MOST_KERNEL_VALUES]
    sums, sizes = np.zeros((n, len(beta))), np.full((n, len(beta)), np.inf)
    sums[rows], sizes[rows] = expand(p.kernel, p.X[rows], p.X[used], beta[:, used])
    noise = 16 * EPS * (sizes + np.abs(intercepts))
    functions = zip(beta, targets, intercepts, sums.T, noise.T, strict=True)
    worst = max(violation(p, *function) for function in functions)
    if not worst <= 1.1:
        yield "kkt", f"the violation is {worst:.3g} times tol"


def violation(p, beta, target, intercept, sums, noise):
    """One function's worst violation over what `tol` allows, or infinity if it is infeasible."""
    kept = (p.weights > 0) & ~np.isnan(target)
    if beta[~kept].any():
        return np.inf
    beta, target, w, sums, noise = (v[kept] for v in (beta, target, p.weights, sums, noise))
    residual = target - sums - intercept
    if p.learner == "KernelPerceptron":
        return np.inf if (target * (sums + intercept) < -noise).any() else 0.0
    if p.learner == "KernelRidge":
        error = np.maximum(np.abs(residual - p.parameters["alpha"] * beta / w) - noise, 0)
        centre = np.average(target, weights=w) * p.parameters["fit_intercept"]
        side = np.sqrt(w @ (target - centre) ** 2) + abs(intercept - centre) * np.sqrt(w.sum())
        return np.sqrt(w @ error**2) / side / RIDGE_TOLERANCE
    return svm_violation(p, beta, target, w, residual, noise)


def svm_violation(p, beta, target, w, residual, noise):
    def highest(values, where):
        return np.max((values - noise)[where], initial=-np.inf)

    def lowest(values, where):
        return np.min((values + noise)[where], initial=np.inf)

    tol, nu, C = (p.parameters.get(name) for name in ("tol", "nu", "C"))
    size, total, tube = np.abs(beta).sum(), 0.0, p.parameters.get("epsilon", 0.0)
    if p.learner == "OneClassSVM":
        C, total, target = 1.0, nu * w.sum(), np.ones(len(w))
        tol *= min(total, 1)
    elif p.learner == "NuSVC":
        C = size / (nu * w.sum())
    is_regression = p.learner.endswith("SVR")
    upper = C * w * (is_regression | (target > 0))
    lower = -C * w * (is_regression | (target < 0))
    slack = 1e-9 * C * w
    is_out_of_bounds = ((beta > upper + slack) | (beta < lower - slack)).any()
    if is_out_of_bounds or abs(beta.sum() - total) > 1e-8 * size:
        return np.inf
    rises, falls = beta < upper - slack, beta > lower + slack
    if p.learner == "NuSVR":
        if size > C * nu * w.sum() * (1 + 1e-8):
            return np.inf
        if size > C * nu * w.sum() * (1 - 1e-8):
            above = highest(residual, rises) - lowest(residual, beta > slack)
            below = highest(residual, beta < -slack) - lowest(residual, falls)
            return max(above, below) / tol
        tol *= 2  # The tube has closed, and each of its sides may be off by tol.
    gain = residual - np.where(beta >= 0, tube, -tube)
    loss = residual - np.where(beta > 0, tube, -tube)
    groups = [target > 0, target < 0] if p.learner == "NuSVC" else [True]
    pairs = max(highest(gain, rises & group) - lowest(loss, falls & group) for group in groups)
    # The intercept is right if no row gains on its own. One-class moves it by a quarter of tol.
    alone = max(highest(gain, rises), -lowest(loss, falls)) / 1.5
    return max(pairs, alone) / tol


class Objective:
    """½‖f‖² plus the weighted loss, which a linear or a landmark fit minimises."""

    def __init__(self, p):
        self.p = p
        self.costs = p.weights * (p.parameters.get("C") or 0.5 / p.parameters["alpha"])
        self.power = 2 if p.parameters.get("loss", "squared").startswith("squared") else 1

    def shortfall(self, f):
        y = self.p.y
        if self.p.learner.endswith("SVC"):
            return (2 * y - 1) * np.maximum(1 - (2 * y - 1) * f, 0)
        return np.sign(y - f) * np.maximum(abs(y - f) - self.p.parameters.get("epsilon", 0), 0)

    def __call__(self, squared_norm, f):
        return squared_norm / 2 + self.costs @ abs(self.shortfall(f)) ** self.power


def check_optimum(p, model):
    """Looks for a lower objective than that of a linear or landmark fit."""
    found, best = (linear_objectives if p.is_linear else landmark_objectives)(p, model)
    if found - best > 0.05 * found + 1e-9:
        yield "optimum", f"the objective is {found:.6g}, and can be {best:.6g}"


def linear_objectives(p, model):
    objective = Objective(p)
    closer = p.fit(1, tol=1e-8, dual="auto" if objective.power == 1 else False, max_iter=10_000)
    weights = [np.append(each.coef_, each.intercept_) for each in (model, closer)]
    return [objective(v @ v, p.X @ v[:-1] + v[-1]) for v in weights]


def landmark_objectives(p, model):
    objective, (basis, beta, intercepts) = Objective(p), p.expansion(model)
    K, among = p.kernel.values(p.X, basis), p.kernel.values(basis, basis)
    found = objective(beta[0] @ among @ beta[0], K @ beta[0] + intercepts[0])

    # Newton's method, on orthonormal features of the landmarks and a free intercept.
    scales = np.where(among.diagonal() > 0, among.diagonal(), 1) ** -0.5
    sizes, axes = np.linalg.eigh(among * scales * scales[:, None])
    kept = sizes > 1e-9 * sizes[-1]
    F = K * scales @ (axes[:, kept] / np.sqrt(sizes[kept]))
    F = np.c_[F, np.full(len(F), p.parameters.get("fit_intercept", True))]
    penalty, v = np.append(np.ones(kept.sum()), 1e-30), np.zeros(F.shape[1])

    def value(v):
        return objective(penalty @ v**2, F @ v)

    for _ in range(12):
        short = objective.shortfall(F @ v)
        hessian = 2 * (F.T * (objective.costs * (short != 0))) @ F + np.diag(penalty)
        try:
            step = np.linalg.solve(hessian, 2 * F.T @ (objective.costs * short) - penalty * v)
        except np.linalg.LinAlgError:
            break
        v = min((v + step / 3**shortening for shortening in range(8)), key=value)
    return found, value(v)
