"""Models for other software."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mercer import _mercer


def to_onnx(model: object, *, dtype: DTypeLike = "float64", coverage: float | None = None) -> bytes:
    """Export a fitted estimator to ONNX.

    The kernel may be any of mercer's kernels on numbers, or a combination of them. The graph takes
    the rows as its input `X`. Its output is `prediction` for a regressor. Otherwise the outputs are
    `label`, `scores` and, if the model has them, `probabilities`. A model of a raw table includes
    its preparation, and takes each categorical column as a separate input. For a pipeline, use
    `skl2onnx.to_onnx`.

    Parameters
    ----------
    model : fitted estimator
        One of mercer's estimators, or a search, of which the best estimator is exported.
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
