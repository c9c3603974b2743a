"""The methods by which skl2onnx converts an estimator that nobody has registered with it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any


class Convertible:
    """Only skl2onnx calls these, so it is imported for its own users alone."""

    def onnx_parser(self) -> Callable[..., Any]:
        """For skl2onnx: the function that declares this estimator's outputs."""
        from mercer._skl2onnx import declare_outputs

        return partial(declare_outputs, self)

    def onnx_shape_calculator(self) -> Callable[..., Any]:
        """For skl2onnx: the function that gives those outputs their types and shapes."""
        from mercer._skl2onnx import shape_outputs

        return shape_outputs

    def onnx_converter(self) -> Callable[..., Any]:
        """For skl2onnx: the function that adds this estimator to a graph."""
        from mercer._skl2onnx import convert

        return convert
