"""Models for other software."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mercer import _mercer


def to_onnx(model: object, *, dtype: DTypeLike = "float64", coverage: float | None = None) -> bytes:
    """The bytes of an ONNX file that predicts as a fitted estimator does.

    The kernel may be any of mercer's own on numbers, or any combination of them. The graph takes
    rows as `X`. It gives `prediction` for regression, and otherwise `label`, `scores` and, if the
    model has them, `probabilities`. A model of a raw table brings its preparation, and takes each
    column of categories as one more input. For a pipeline, use `skl2onnx.to_onnx`.

    Parameters
    ----------
    model : estimator
        A fitted mercer estimator, or a search, which is exported as its best estimator.
    dtype : {"float64", "float32"}, default="float64"
        The numbers that the graph takes, computes in and gives.
    coverage : float or None, default=None
        Adds the outputs `low` and `high`, which are those of `predict_interval(X, coverage)`.

    Examples
    --------
    >>> import mercer, numpy, onnxruntime
    >>> model = mercer.SVC().fit([[0], [1]], ["no", "yes"])
    >>> session = onnxruntime.InferenceSession(mercer.to_onnx(model))
    >>> session.run(["label"], {"X": numpy.array([[0.9]])})[0].tolist()
    ['yes']
    """
    fitted = model_to_write(model, "to_onnx", "for a pipeline, use skl2onnx.to_onnx")
    precision = np.dtype(dtype)
    if precision not in (np.float64, np.float32):
        raise ValueError(f"dtype must be float64 or float32, not {precision}")
    return _mercer.to_onnx(fitted, precision == np.float32, coverage)


def model_to_write(model: Any, writer: str, pipeline_advice: str) -> _mercer.Model:
    """The model of an estimator or a search, for the function `writer` to put in a file."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, type) or not hasattr(model, "_model_to_write"):
        raise TypeError(
            f"{writer} takes a fitted mercer estimator, not {type(model).__name__}; "
            f"{pipeline_advice}"
        )
    fitted: _mercer.Model = model._model_to_write(writer)
    return fitted
