"""Whether a model's values are right and repeatable. Each check yields the faults that it finds."""

import pickle

import numpy as np
from reference_kernels import expand
from scipy import sparse

EPS = np.finfo(float).eps
# An SVM with this many support vectors may predict in single precision.
FEWEST_FOR_SINGLE = 1000


def decide(model, X):
    method = getattr(model, "decision_function", model.predict)
    return method(X).reshape(X.shape[0], -1)


def check_values(p, model):
    """Decision values against the model's own expansion, summed in double precision."""
    basis, beta, intercepts = p.expansion(model)
    may_be_single = basis.shape[0] >= FEWEST_FOR_SINGLE and "tol" in p.parameters
    for name, rows in p.new.items():
        sums, sizes = expand(p.kernel, rows, basis, beta)
        if not (sizes < 1e300).all():
            continue
        try:
            found = decide(model, rows)
        except ValueError as error:
            yield "error", f"on rows '{name}', whose values are finite in f64: {error}"
            return
        wanted = sums + intercepts
        allowed = 1e-10 * sizes + 1e-15 * np.abs(beta).sum(1) + 4 * EPS * np.abs(intercepts)
        if may_be_single:
            share = 1e-5 if name in ("own", "alike") else 1e-3
            allowed += p.parameters["tol"] + share * np.abs(sums)
        worst = np.argmax(np.abs(found - wanted) - allowed)
        if abs(found - wanted).flat[worst] > allowed.flat[worst]:
            yield "value", f"on rows '{name}': {found.flat[worst]:.9g} for {wanted.flat[worst]:.9g}"


def check_batches(p, model):
    """A row has one value, whatever rows are beside it, and after pickling."""
    stack = sparse.vstack if sparse.issparse(p.X) else np.vstack
    rows = stack([p.new[name] for name in ("alike", "nudged", "doubled")])
    whole = decide(model, rows)
    parts = [decide(model, rows[span]) for span in (slice(1), slice(1, 8), slice(8, None))]
    copy = pickle.loads(pickle.dumps(model)).set_params(n_jobs=3)
    for how, other in ("in parts", np.vstack(parts)), ("pickled", decide(copy, rows[::-1])[::-1]):
        if (other != whole).any():
            yield "batch", f"{how}, values differ by {np.abs(other - whole).max():.3g}"


def check_threads(p, model):
    """Three threads fit the model that one did."""
    other, rows = p.fit(threads=3), p.new["alike"]
    if other.report_.status != "time_limit" and (decide(other, rows) != decide(model, rows)).any():
        yield "threads", "1 and 3 threads give different models"
