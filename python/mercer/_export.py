"""Models for other software."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from sklearn.pipeline import Pipeline

from mercer import _mercer
from mercer._prepare import Prepare


def to_onnx(model: object, *, dtype: DTypeLike = "float64", coverage: float | None = None) -> bytes:
    """Export a fitted estimator to ONNX.

    The kernel may be any of mercer's kernels on numbers, or a combination of them. The graph takes
    the rows as its input `X`. Its output is `prediction` for a regressor. Otherwise the outputs are
    `label`, `scores` and, if the model has them, `probabilities`. A model of a raw table includes
    its preparation, and takes each categorical column as a separate input. For a pipeline
    that has any step but `Prepare` before the estimator, use `skl2onnx.to_onnx`.

    Parameters
    ----------
    model : fitted estimator
        One of mercer's estimators, alone or after `Prepare` in a pipeline. Of a search, the best
        estimator is exported.
    dtype : {"float64", "float32"}, default="float64"
        The precision of the graph's inputs, arithmetic and outputs.
    coverage : float or None, default=None
        If given, adds the outputs `low` and `high`, as from `predict_interval(X, coverage)`.

    Returns
    -------
    onnx : bytes
        The contents of an ONNX file.

    Examples
    --------
    >>> import mercer, numpy, onnxruntime
    >>> model = mercer.SVC().fit([[0], [1]], ["no", "yes"])
    >>> session = onnxruntime.InferenceSession(mercer.to_onnx(model))
    >>> session.run(["label"], {"X": numpy.array([[0.9]])})[0].tolist()
    ['yes']
    """
    fitted = model_to_write(model, "to_onnx", "use skl2onnx.to_onnx")
    precision = np.dtype(dtype)
    if precision not in (np.float64, np.float32):
        raise ValueError(f"dtype must be float64 or float32, not {precision}")
    return _mercer.to_onnx(fitted, precision == np.float32, coverage)


def model_to_write(model: Any, writer: str, alternative: str) -> _mercer.Model:
    """The model of an estimator, a search or a pipeline, for `writer` to put in a file.

    `alternative` says what to do with a pipeline that is more than one model.
    """
    *first, last = _steps(model) or [model]
    if isinstance(last, type) or not hasattr(last, "_model_to_write"):
        raise TypeError(
            f"{writer} takes a fitted mercer estimator, not {type(last).__name__}; for another "
            f"library's estimator or pipeline, {alternative}"
        )
    # A subclass of Prepare may transform the rows in its own way.
    if [type(step) for step in first] not in ([], [Prepare]):
        raise TypeError(
            f"{writer} takes a Pipeline only if a single mercer.Prepare is all that comes before "
            f"the estimator, and this one has {', '.join(type(s).__name__ for s in first)}; "
            f"{alternative}"
        )
    fitted: _mercer.Model = last._model_to_write(writer)
    return _with_preparation(fitted, first[0], alternative) if first else fitted


def _steps(model: Any) -> list[Any]:
    """The transformers and the estimator that `model` applies to a row, in order."""
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, Pipeline):
        return [model]
    steps = (step for _, step in model.steps if step not in (None, "passthrough"))
    return [each for step in steps for each in _steps(step)]


def _with_preparation(model: _mercer.Model, prepare: Prepare, alternative: str) -> _mercer.Model:
    """`model`, which comes after `prepare` in a pipeline, as a model of the raw table."""
    if model.learner == "auto" or model.reads_raw_input:
        raise ValueError(
            "the estimator prepares a raw table itself, and a model holds only one preparation; "
            f"fit it without mercer.Prepare, or {alternative}"
        )
    preparation, kernel_of = prepare._preparation(), _mercer.Preparation.kernel_text
    try:
        whole = preparation.attach(model)
        # In the pipeline `on(...)` chooses among the prepared columns, and here among the raw ones.
        if kernel_of(whole) == kernel_of(model):
            return whole
    except ValueError:
        pass
    raise ValueError(
        f"the kernel {model.kernel_text} would not read the same columns from the raw table as it "
        f"does from mercer.Prepare, so the two steps cannot become one model; {alternative}"
    )
