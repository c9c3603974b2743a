"""Every private name of scikit-learn that mercer uses, and what happens when one changes.

Any release of scikit-learn may remove these or change their parameters. Each is looked up by name
and called by keyword, and counts as missing unless it accepts exactly that call.

- Without the parameter constraints, the estimators rely on the extension's own checks.
- Without the record of `set_output`, `Prepare` leaves it to scikit-learn to make a frame.
- Without a kernel's check of its bounds, a Gaussian process does not warn when it ends at one.
- Without any part of the search, `GridSearchCV` leaves the whole search to scikit-learn.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from numbers import Real
from typing import Any

from sklearn import get_config


class Private:
    """A private function, class or method, and the parameters that mercer gives it, in order."""

    def __init__(self, module: str, path: str, parameters: str) -> None:
        self.module, self.path, self.parameters = module, path, tuple(parameters.split())

    def find(self) -> Callable[..., Any] | None:
        """The callable, unless it is missing."""
        try:
            found: Any = import_module(self.module)
        except ImportError:
            return None
        for name in self.path.split("."):
            found = getattr(found, name, None)
        return found if callable(found) and _accepts(found, self.parameters) else None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        keywords.update(zip(self.parameters, arguments, strict=False))
        if "self" in keywords:
            # Through the instance, since a subclass may override the method.
            return getattr(keywords.pop("self"), self.path.rpartition(".")[2])(**keywords)
        return getattr(import_module(self.module), self.path)(**keywords)


@lru_cache(maxsize=64)
def _accepts(function: Callable[..., Any], parameters: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(**dict.fromkeys(parameters))
    except (TypeError, ValueError):
        return False
    return True


# Parameter constraints

_VALIDATION = "sklearn.utils._param_validation"
_interval = Private(_VALIDATION, "Interval", "type left right closed")
_options = Private(_VALIDATION, "StrOptions", "options")
_hidden = Private(_VALIDATION, "Hidden", "constraint")
_validate = Private(
    _VALIDATION, "validate_parameter_constraints", "parameter_constraints params caller_name"
)
CONSTRAINT_PARTS = (_interval, _options, _hidden, _validate)


def _constraints_work() -> bool:
    if not all(part.find() for part in CONSTRAINT_PARTS):
        return False
    try:
        # The constraints that are spelled as strings are private too.
        kinds = ["array-like", "boolean", "random_state", "verbose", _hidden(_options({"a"}))]
        _validate({"x": [*kinds, _interval(Real, 0, None, "left")]}, {"x": 0.5}, "mercer")
    except (TypeError, ValueError):
        return False
    return True


HAS_CONSTRAINTS = _constraints_work()


def interval(kind: type, left: float | None, right: float | None, *, closed: str) -> Any:
    """The constraint to numbers between two ends, of which None is infinite."""
    return _interval(kind, left, right, closed) if HAS_CONSTRAINTS else None


def one_of(*names: str) -> Any:
    """The constraint to these strings."""
    return _options(set(names)) if HAS_CONSTRAINTS else None


def unlisted(constraint: Any) -> Any:
    """`constraint`, left out of error messages."""
    return _hidden(constraint) if HAS_CONSTRAINTS else None


def check_parameters(constraints: dict[str, Any], values: dict[str, Any], owner: str) -> None:
    """Raise scikit-learn's usual error for a value that meets none of its constraints."""
    if HAS_CONSTRAINTS:
        _validate(constraints, values, owner)


# Transformers


def output_container(transformer: Any) -> str:
    """What `set_output` or the configuration asks `transform` to return, such as "pandas"."""
    chosen = getattr(transformer, "_sklearn_output_config", {})
    return str(chosen.get("transform", get_config()["transform_output"]))


# Gaussian processes

_check_bounds = Private("sklearn.gaussian_process.kernels", "Kernel._check_bounds_params", "self")


def warn_of_bounds(kernel: Any) -> None:
    """Give scikit-learn's warning for each hyperparameter that has ended at a bound."""
    if _check_bounds.find():
        _check_bounds(kernel)


# The search

_SELECTION = "sklearn.model_selection"
_SCORING = "sklearn.model_selection._validation"
validate_search = Private(_SELECTION, "GridSearchCV._validate_params", "self")
route_parameters = Private(_SELECTION, "GridSearchCV._get_routed_params_for_fit", "self params")
format_results = Private(
    _SELECTION, "GridSearchCV._format_results", "self candidate_params n_splits out"
)
report_failures = Private(_SCORING, "_warn_or_raise_about_fit_failures", "results error_score")
score = Private(_SCORING, "_score", "estimator X_test y_test scorer score_params error_score")
fit_and_score = Private(
    _SCORING,
    "_fit_and_score",
    "estimator X y train test parameters scorer fit_params score_params return_train_score "
    "return_n_test_samples return_times error_score verbose split_progress candidate_progress",
)
_select_best = Private(_SELECTION, "GridSearchCV._select_best_index", "refit refit_metric results")
index_parameters = Private("sklearn.utils.validation", "_check_method_params", "X params indices")
index_rows = Private("sklearn.utils", "_safe_indexing", "X indices")
SEARCH_PARTS = (
    validate_search,
    route_parameters,
    format_results,
    report_failures,
    score,
    fit_and_score,
    _select_best,
    index_parameters,
    index_rows,
)


def has_search_parts() -> bool:
    return all(part.find() for part in SEARCH_PARTS)


def select_best(search: Any, metric: Any) -> Any:
    """The position of the best candidate in the search's `cv_results_`."""
    return search._select_best_index(
        refit=search.refit, refit_metric=metric, results=search.cv_results_
    )


def has_callbacks(search: Any) -> bool:
    """Whether `set_callbacks` was given any. They are kept under a private name."""
    return any("callback" in name and bool(value) for name, value in vars(search).items())
