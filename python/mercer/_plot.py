"""Pictures of models, kernels and searches."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.multiclass import type_of_target

from mercer import _mercer
from mercer._arguments import whole_number
from mercer._columns import RawColumn
from mercer._inner import Inner, unwrap
from mercer._input import as_samples, in_memory
from mercer._pipeline_columns import column_groups
from mercer._raw_input import table_to_predict
from mercer._targets import name_of, true_values
from mercer.kernels import Kernel

Kind = Literal[
    "boundary",
    "lift",
    "margins",
    "confusion",
    "gram",
    "search",
    "explanation",
    "importance",
    "dependence",
    "roc",
    "precision-recall",
    "calibration",
    "components",
]
_SEARCH_ATTRIBUTES = ("cv_results_", "param_grid", "param_distributions")


class _View(NamedTuple):
    """What to show, as the extension reads it."""

    columns: list[str | int]
    classes: list[str]
    row: int
    seed: int
    pipeline: list[tuple[str, list[int], RawColumn | None]]
    target_name: str | None


class Picture:
    """A picture from `plot`. A notebook displays it, and `save` writes it to a file."""

    def __init__(self, drawn: _mercer.Picture) -> None:
        self._drawn = drawn

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a file.

        Parameters
        ----------
        path : str or path-like
            A name that ends in `.svg` or `.png`.
        """
        self._drawn.save(os.fspath(path))

    def to_svg(self) -> str:
        """Return the picture as the text of an SVG document."""
        return self._drawn.svg()

    def to_png(self) -> bytes:
        """Return the picture as the contents of a PNG file."""
        return self._drawn.png()

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _repr_png_(self) -> bytes:
        return self.to_png()

    def __repr__(self) -> str:
        return "<mercer.Picture; write it to a file with .save(path)>"


def plot(
    model: Any,
    X: Any = None,
    y: Any = None,
    kind: Kind | None = None,
    *,
    columns: Sequence[int | str] | int | str | None = None,
    classes: Sequence[Any] | None = None,
    row: int = 0,
    seed: int = 0,
) -> Picture:
    """Draw a fitted model, a kernel or a search.

    Parameters
    ----------
    model : fitted estimator or mercer.kernels.Kernel
        One of mercer's estimators, alone or inside a pipeline, a search or a
        `TransformedTargetRegressor`. For a kernel, the only kind is "gram".
    X : array-like, sparse matrix, data frame or None, default=None
        The rows to draw. Every kind but "search" needs them.
    y : array-like or None, default=None
        Their true classes or targets. Without them, rows are marked by what the model predicts.
    kind : str or None, default=None
        "boundary" (the default), "lift", "margins", "confusion", "gram", "search", "explanation",
        "importance", "dependence", "roc", "precision-recall" or "calibration". For a search without
        `X`, the default is "search". `KernelPCA` and `Nystroem` have only "components", where `y`
        marks the rows and `columns` chooses the components.
    columns : str, int, a pair of them, or None, default=None
        The names or positions of the columns on the axes. By default, those that matter most.
    classes : sequence of labels or None, default=None
        The two classes to compare, where the picture shows one decision function, or else the
        classes to draw a curve for.
    row : int, default=0
        The row of `X` that the kind "explanation" explains.
    seed : int, default=0
        The seed for choosing which rows to show, if there are too many.

    Returns
    -------
    picture : Picture
        The picture, which a notebook displays.

    Examples
    --------
    >>> import mercer
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "odd", "odd"]
    >>> plot(mercer.SVC(C=10).fit(X, y), X, y).to_svg()[:4]
    '<svg'
    """
    if kind is not None and kind not in get_args(Kind):
        raise ValueError(f"kind must be one of {', '.join(get_args(Kind))}, not {kind!r}")
    if kind == "search" or (kind is None and X is None and _search_in(model) is not None):
        return Picture(_of_search(_search_in(model)))
    if X is None:
        raise ValueError("this picture needs X, the rows to draw")
    (X, y), seed = in_memory(X, y=y), whole_number("seed", seed)
    if isinstance(model, Kernel):
        return Picture(_of_kernel(model, X, y, kind, seed))
    inner = unwrap(model)
    estimator, x = inner.estimator, inner.samples(X)
    fitted = estimator._labelled()
    if not -x.rows <= row < max(x.rows, 1):
        raise IndexError(f"row is {row}, and X has {x.rows} rows")
    gives_components = fitted.task == "embed"
    kind = kind or ("components" if gives_components else "boundary")
    axes = [c if isinstance(c, str) else whole_number("columns", c) for c in _listed(columns)]
    pipeline, axes = ([], axes) if gives_components else _pipeline(inner, X, x, axes)
    view = _View(
        axes,
        [_spelled(estimator, label) for label in _listed(classes)],
        row + x.rows if row < 0 else row,
        seed,
        pipeline,
        _target_name(inner, y),
    )
    target = true_values(fitted.task, inner.targets(y))
    return Picture(_mercer.Picture.of_model(kind, fitted, x, target, view, estimator.n_jobs))


def _listed(some: Any) -> list[Any]:
    return [] if some is None else [some] if np.ndim(some) == 0 else list(some)


def _pipeline(
    inner: Inner, X: Any, x: _mercer.Samples, columns: list[str | int]
) -> tuple[list[tuple[str, list[int], RawColumn | None]], list[str | int]]:
    """The columns of `X` that a pipeline makes `x` of, and then `columns` among those."""
    groups = column_groups(inner, x)
    cells: dict[int | None, RawColumn | None] = {}
    if not groups:
        return [], columns
    # Sparse rows, and whatever else is no table, are shown as the last step sees them.
    with suppress(TypeError, ValueError):
        table, names = table_to_predict(X)
        by_name = names is not None and hasattr(inner.steps[0], "feature_names_in_")
        found = dict(zip(names or [], table, strict=False))
        cells = {
            group.origin: found.get(group.name) if by_name else table[group.origin]
            for group in groups
            if group.origin is not None
        }
    # A column that no longer has its own position goes by its name.
    known: dict[int | None, str | int] = {
        group.origin: at if at == group.origin else group.name for at, group in enumerate(groups)
    }
    if lacking := [c for c in columns if not isinstance(c, str) and c not in known]:
        raise ValueError(
            f"the pipeline drops column {lacking[0]}, or mixes it with others; give one of "
            f"{[group.name for group in groups[:20]]}"
        )
    axes = [c if isinstance(c, str) else known[c] for c in columns]
    return [(name, own, cells.get(origin)) for name, own, origin in groups], axes


def _target_name(inner: Inner, y: Any) -> str | None:
    name = name_of(y) or getattr(inner.estimator, "_target_name", None)
    return f"{name or 'target'}, as transformed" if inner.target_steps else name


def _spelled(estimator: Any, label: Any) -> str:
    """A class as the extension spells it."""
    if not is_classifier(estimator):
        raise ValueError("classes is only for classifiers; leave it out for this model")
    return str(label).lower() if isinstance(label, bool | np.bool_) else str(label)


def _of_kernel(kernel: Kernel, X: Any, y: Any, kind: Kind | None, seed: int) -> _mercer.Picture:
    if kind not in (None, "gram"):
        raise ValueError(f'a kernel has only kind="gram"; for {kind!r}, pass a fitted model')
    is_continuous = y is not None and type_of_target(y) == "continuous"
    target = true_values("regress" if is_continuous else "classify", y)
    return _mercer.Picture.of_kernel(kernel._build(), as_samples(X), target, seed)


def _search_in(model: Any) -> Any:
    """The search that `model` is or ends in, fitted or not, or else None."""
    while not any(hasattr(model, name) for name in _SEARCH_ATTRIBUTES):
        if hasattr(model, "steps"):
            model = model[-1]
        elif hasattr(model, "regressor_"):
            model = model.regressor_
        else:
            return None
    return model


def _of_search(search: Any) -> _mercer.Picture:
    results = getattr(search, "cv_results_", None)
    if results is None:
        raise ValueError('kind="search" needs a search, such as GridSearchCV, that has been fitted')
    metrics = [key.removeprefix("mean_test_") for key in results if key.startswith("mean_test_")]
    metric = search.refit if getattr(search, "refit", None) in metrics else metrics[0]
    scores = results[f"mean_test_{metric}"]
    # Successive halving lists a setting again for each round that it reaches, with more resources.
    rounds, resource = results.get("iter", [0] * len(scores)), getattr(search, "resource", None)
    trials: dict[Any, tuple[list[tuple[str, str]], float, int]] = {}
    for settings, score, round_ in zip(results["params"], scores, rounds, strict=True):
        spelled = [(name, str(value)) for name, value in settings.items() if name != resource]
        # Of equal scores, the first in the last round is the best.
        trials.pop(tuple(spelled), None)
        trials[tuple(spelled)] = (spelled, float(score), int(round_))
    if metric == "score" and isinstance(scoring := getattr(search, "scoring", None), str):
        metric = scoring
    return _mercer.Picture.of_search(list(trials.values()), metric)
