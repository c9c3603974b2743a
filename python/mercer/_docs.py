"""Docstring entries that several estimators share."""

from __future__ import annotations

import re
import textwrap
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)

_ENTRIES = {
    "kernel": """
kernel : str, mercer.kernels.Kernel or callable
    A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine"), which uses
    `gamma`, `degree` and `coef0`; "precomputed"; an expression such as "rbf(sigma=2)"; a kernel
    object; or a function, as in scikit-learn. Expressions and objects have their own parameters,
    and may take strings and frames that hold text.
degree : int
    The degree of "poly".
gamma : float, "scale" or "auto"
    γ of a named kernel. "auto" is 1 / columns, and "scale" divides that by the variance of X.
    For "chi2" both mean 1.
coef0 : float
    The constant in "poly" and "sigmoid".""",
    "solver": """
tol : float, default=1e-3
    The largest violation of the optimality conditions that counts as converged.
max_iter : int, default=-1
    The most updates of two variables, or -1 for no limit.
shrinking : bool, default=True
    Accepted for scikit-learn's sake. The solver decides when to shrink.
warm_start : bool, default=False
    Start from the previous fit's solution, which saves time on the same rows.""",
    "class_weight": """
class_weight : dict, "balanced" or None, default=None
    Multiplies the weight of each class's rows. "balanced" gives every class the same total.""",
    "classifier": """
probability : bool, default=False
    Calibrate by cross-validation, for `predict_proba`. `predict` then gives the most probable
    class.
decision_function_shape : {"ovr", "ovo"}, default="ovr"
    Whether `decision_function` has a column for each class or for each pair.
break_ties : bool, default=False
    Settle a tie in votes by the decision values, and not by the order of the classes.""",
    "linear": """
C : float, default=1.0
    The cost of an error. A smaller C gives smaller weights.
fit_intercept : bool, default=True
    Fit a constant, as the weight of an added column.
intercept_scaling : float, default=1
    The value in that column. The larger it is, the less the constant is penalised.
dual : bool or "auto", default="auto"
    Whether to solve the dual problem or the primal. "auto" chooses from the data.
tol : float, default=1e-4
    How close to the optimum counts as converged.
max_iter : int, default=1000
    The most iterations.""",
    "ridge": """
alpha : float or array of shape (n_targets,), default=1
    The strength of the penalty.
kernel_params : dict or None, default=None
    Keywords for a `kernel` that is a function, which here takes two rows.""",
    "ridge_attributes": """
X_fit_ : ndarray or sparse matrix
    The training rows, or the landmarks.
dual_coef_ : ndarray of shape (n_rows,) or (n_rows, n_targets)
    Their coefficients.
intercept_ : float or ndarray of shape (n_targets,)
    The constant.""",
    "landmarks": """
landmarks : int or None, default=None
    Fit an approximate model on this many landmarks, for very large data. The fitted
    estimator's `approximate_` is then True.""",
    "gaussian_process": """
optimizer : "fmin_l_bfgs_b", callable or None, default="fmin_l_bfgs_b"
    What maximises the marginal likelihood. A function is called as in scikit-learn:
    ``optimizer(objective, theta, bounds=bounds)`` returns θ and its objective. With None the
    kernel stays as it is given.
n_restarts_optimizer : int, default=0
    How many more searches to make, each from a random start.
copy_X_train : bool, default=True
    Whether the estimator keeps a copy of the training data, and not the arrays that were given.""",
    "gaussian_process_size": """
landmarks : int or None, default=None
    Fit an approximate model on this many landmarks, for large data. The kernel is learned on
    them, or on 1,000 rows if that is more. The fitted estimator's `approximate_` is then True.
cache_size : float or None, default=None
    The most megabytes for the matrices of an exact fit; by default a quarter of the memory. A fit
    that needs more is refused.""",
    "cache_size": """
cache_size : float or None, default=None
    The most megabytes of kernel values to keep; by default a quarter of the memory. A small value
    slows a fit and never fails it.""",
    "running": """
n_jobs : int or None, default=None
    The number of threads. By default every core, or less where threadpoolctl or
    `OMP_NUM_THREADS` says so. It never changes the result.
time_limit : float or None, default=None
    Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
random_state : int, RandomState or None, default=None
    Seeds whatever is drawn at random. None is seed 0, so every fit is repeatable.
verbose : bool, default=False
    Show a progress bar.""",
    "expansion": """
support_ : ndarray of shape (n_SV,)
    The training rows that are support vectors.
support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
    Those rows. Strings come in an array of objects.
n_support_ : ndarray
    Their number, for each class if there are classes.
dual_coef_ : ndarray or sparse matrix of shape (max(1, n_classes - 1), n_SV)
    Their coefficients, with scikit-learn's layout and signs.
intercept_ : ndarray
    The constant of each decision function.
coef_ : ndarray or sparse matrix
    The weight vector of each decision function, with a linear kernel only.""",
    "report": """
report_ : Report
    Whether the fit converged, how close to the optimum it is, and what it cost.""",
}


def documented(estimator: _Class) -> _Class:
    """Replace each line such as `{kernel}` in a class's docstring by the shared entries."""

    def entries(line: re.Match[str]) -> str:
        return textwrap.indent(_ENTRIES[line[2]].lstrip(), line[1])

    if estimator.__doc__:
        estimator.__doc__ = re.sub(r"(?m)^( *)\{(\w+)\}$", entries, estimator.__doc__)
    return estimator
