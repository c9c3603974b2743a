"""Which fits of a search can share their work, and with which others."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from sklearn import get_config
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline

from mercer._estimator import Estimator
from mercer._kernel_estimator import KernelEstimator
from mercer._search.cells import Job

# Candidates that differ only in these lie on one path of solutions.
_PATH_PARAMETERS = ("C", "alpha", "epsilon", "nu")


@dataclass
class Family:
    """Candidates whose estimators are of one class and are given the same rows."""

    # The steps before the estimator, if any.
    preprocessing: Pipeline | None
    preprocessing_params: dict[str, Any]
    weights: Any
    # The estimator of each candidate, by its number, in lists that share a kernel.
    paths: list[dict[int, Estimator]] = field(default_factory=list)


def metrics_by_name(scoring: Any) -> dict[str, Any]:
    """What `scoring` lists, if it is a list or a dictionary of metrics."""
    if isinstance(scoring, list | tuple):
        return {str(name): name for name in scoring}
    return scoring if isinstance(scoring, dict) else {}


def can_share(estimator: Any, candidates: list[dict[str, Any]], scorings: list[Any]) -> bool:
    """Whether to look for fits that can share their work."""
    # These use only an estimator's predictions. The last is what `make_scorer` returns.
    kinds = (type(None), str, type(get_scorer("accuracy")))
    if not all(type(each) in kinds for each in scorings):
        return False
    given = [value for candidate in candidates for value in candidate.values()]
    return bool(candidates) and any(is_ours(each) for each in [last_step(estimator), *given])


def last_step(estimator: Any) -> Any:
    return estimator.steps[-1][1] if type(estimator) is Pipeline and estimator.steps else estimator


def families(job: Job) -> list[Family]:
    """The candidates that can share work. The others are fitted one at a time."""
    found: dict[Any, Family] = {}
    paths: dict[Any, dict[int, Estimator]] = {}
    for number, candidate in enumerate(job.candidates):
        whole = clone(job.estimator).set_params(**clone(candidate, safe=False))
        is_pipeline = type(whole) is Pipeline
        name, last = whole.steps[-1] if is_pipeline else ("", whole)
        prefix = f"{name}__" if is_pipeline else ""
        if not is_ours(last) or (routed := _route(job.fit_params, prefix)) is None:
            continue
        if is_pipeline and getattr(whole, "transform_input", None):
            continue
        own = {key for key in candidate if key.startswith(prefix) or key == name}
        along_path = {prefix + key for key in _PATH_PARAMETERS}
        # A kernel matrix that Python makes is the family's input, and may depend on any parameter.
        free = along_path if _input_kind(last) == "function" else own
        family = (type(last), _input_kind(last), _key(candidate, candidate.keys() - free))
        if family not in found:
            preprocessing = whole[:-1] if is_pipeline and len(whole.steps) > 1 else None
            found[family] = Family(preprocessing, *routed)
        path = (family, _key(candidate, own - along_path))
        if path not in paths:
            paths[path] = {}
            found[family].paths.append(paths[path])
        paths[path][number] = last
    return list(found.values())


def is_ours(estimator: Any) -> bool:
    # A subclass may have its own `fit`.
    home = type(estimator).__module__
    return (
        isinstance(estimator, Estimator)
        and home.startswith("mercer._")
        and estimator._shares_searches
    )


def _input_kind(estimator: Estimator) -> Any:
    """Equal for two estimators if they turn the same input into the same samples."""
    if not isinstance(estimator, KernelEstimator):
        return None
    if estimator._gram_function():
        return "function"
    try:
        wanted = estimator._wanted()
    except (TypeError, ValueError):  # The fit reports what is wrong with the kernel.
        wanted = None
    return estimator._is_named(), estimator._is_precomputed(), wanted


def _route(params: dict[str, Any], prefix: str) -> tuple[dict[str, Any], Any] | None:
    """The fit parameters of the steps before the estimator, and the estimator's weights."""
    if params and prefix and get_config()["enable_metadata_routing"]:
        return None
    own = {key.removeprefix(prefix): params[key] for key in params if key.startswith(prefix)}
    others = {key: value for key, value in params.items() if not key.startswith(prefix)}
    weights = own.pop("sample_weight", None)
    return None if own or any("__" not in key for key in others) else (others, weights)


def _key(candidate: dict[str, Any], keys: set[str]) -> tuple[Any, ...]:
    """Equal for two candidates only if they have the same values under `keys`."""
    values = ((key, candidate[key]) for key in sorted(keys))
    plain = (str, int, float, type(None))
    return tuple((key, type(v), v if isinstance(v, plain) else id(v)) for key, v in values)
