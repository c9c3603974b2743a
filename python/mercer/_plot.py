"""Pictures of models, kernels and searches."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.multiclass import type_of_target

from mercer import _mercer
from mercer._inner import unwrap
from mercer._input import as_samples, in_memory
from mercer._targets import true_values
from mercer.kernels import Kernel

Kind = Literal[
    "boundary", "lift", "margins", "confusion", "gram", "search", "explanation", "components"
]


class Picture:
    """A picture, which shows itself in a notebook."""

    def __init__(self, drawn: _mercer.Picture) -> None:
        self._drawn = drawn

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a file whose name ends in ``.svg`` or ``.png``."""
        self._drawn.save(os.fspath(path))

    def to_svg(self) -> str:
        """The picture as an SVG document."""
        return self._drawn.svg()

    def to_png(self) -> bytes:
        """The picture as the bytes of a PNG file."""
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
    """Draw a fitted model on the rows of `X`, whose classes or targets are `y`.

    Parameters
    ----------
    model : estimator, search, pipeline or kernel
        A kernel has only its Gram matrix to show.
    X, y : array-like
        Without `y`, rows are marked by what the model predicts. "search" needs neither.
    kind : str, optional
        "boundary" (the default), "lift", "margins", "confusion", "gram", "search" or
        "explanation". A search without `X` defaults to "search". `KernelPCA` and `Nystroem` have
        only "components", for which `y` marks the rows and `columns` chooses the components.
    columns : one or two names or positions, optional
        The columns on the axes. By default, those that show the model best.
    classes : two labels, optional
        The classes to tell apart, where the picture shows one decision function.
    row : int
        The row of `X` to explain.
    seed : int
        Chooses the rows that are shown, where there are too many.

    Examples
    --------
    >>> import mercer
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "odd", "odd"]
    >>> plot(mercer.SVC(C=10).fit(X, y), X, y).to_svg()[:4]
    '<svg'
    """
    if kind is not None and kind not in get_args(Kind):
        raise ValueError(f"kind must be one of {', '.join(get_args(Kind))}, not {kind!r}")
    if kind == "search" or (kind is None and X is None and hasattr(model, "param_grid")):
        return Picture(_of_search(model))
    if X is None:
        raise ValueError("this picture needs X, the rows to draw")
    X, y = in_memory(X, y=y)
    if isinstance(model, Kernel):
        return Picture(_of_kernel(model, X, y, kind, seed))
    estimator, samples = unwrap(model)
    fitted = estimator._labelled()
    names = [_spelled(estimator, label) for label in ([] if classes is None else classes)]
    x = samples(X)
    if not -x.rows <= row < max(x.rows, 1):
        raise IndexError(f"row is {row}, and X has {x.rows} rows")
    gives_components = fitted.task == "embed"
    kind = kind or ("components" if gives_components else "boundary")
    width = len(fitted.intercepts()) if gives_components else x.shape[1]
    view = (_axes(columns, width), names, row + x.rows if row < 0 else row, seed)
    target = true_values(fitted.task, y)
    return Picture(_mercer.Picture.of_model(kind, fitted, x, target, view, estimator.n_jobs))


def _axes(columns: Any, width: int) -> list[str]:
    """The columns as the extension spells them: a name, or a position from 1."""
    listed = [] if columns is None else [columns] if np.ndim(columns) == 0 else list(columns)
    for column in listed:
        if not isinstance(column, str) and not 0 <= column < width:
            raise ValueError(f"X has no column {column}; give names, or positions 0 to {width - 1}")
    return [column if isinstance(column, str) else str(column + 1) for column in listed]


def _spelled(estimator: Any, label: Any) -> str:
    """A class as the extension spells it."""
    if not is_classifier(estimator):
        raise ValueError("classes names two classes, and this model has none")
    return str(label).lower() if isinstance(label, bool | np.bool_) else str(label)


def _of_kernel(kernel: Kernel, X: Any, y: Any, kind: Kind | None, seed: int) -> _mercer.Picture:
    if kind not in (None, "gram"):
        raise ValueError(f'a kernel has only kind="gram"; for {kind!r}, pass a fitted model')
    is_continuous = y is not None and type_of_target(y) == "continuous"
    target = true_values("regress" if is_continuous else "classify", y)
    return _mercer.Picture.of_kernel(kernel._build(), as_samples(X), target, seed)


def _of_search(search: Any) -> _mercer.Picture:
    results = getattr(search, "cv_results_", None)
    if results is None:
        raise ValueError('kind="search" needs a GridSearchCV that has been fitted')
    metrics = [key.removeprefix("mean_test_") for key in results if key.startswith("mean_test_")]
    metric = search.refit if getattr(search, "refit", None) in metrics else metrics[0]
    trials = [
        ([(name, str(value)) for name, value in settings.items()], float(score))
        for settings, score in zip(results["params"], results[f"mean_test_{metric}"], strict=True)
    ]
    if metric == "score" and isinstance(search.scoring, str):
        metric = search.scoring
    return _mercer.Picture.of_search(trials, metric)
