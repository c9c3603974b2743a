"""Time series, each an array of steps or of steps by channels."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer._kind import Kind


def _is_series(cell: Any) -> bool:
    if isinstance(cell, list | tuple):
        return bool(cell) and (isinstance(cell[0], Real) or _is_series(cell[0]))
    # An array, or a pandas series or frame.
    return hasattr(cell, "__array__") and np.asarray(cell).dtype.kind in "biuf"


def _steps(cell: Any, place: str) -> NDArray[np.float64]:
    advice = "give an array of numbers with a value for each step, or steps by channels"
    try:
        if np.iscomplexobj(cell):
            raise TypeError("its numbers are complex")
        steps = np.asarray(cell, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{place} is not a series ({error}); {advice}") from None
    if steps.ndim not in (1, 2):
        raise ValueError(f"{place} has the shape {steps.shape}, and is not a series; {advice}")
    return np.require(steps if steps.ndim == 2 else steps[:, None], requirements=["C", "A"])


def _block(cells: Sequence[Any], where: str) -> _mercer.Block:
    arrays = [_steps(cell, f"row {row}{where} (counting from 0)") for row, cell in enumerate(cells)]
    channels = arrays[0].shape[1]
    for row, steps in enumerate(arrays):
        if steps.shape[1] != channels:
            raise ValueError(
                f"row {row}{where} (counting from 0) has {steps.shape[1]} channels, and the first "
                f"has {channels}; give each series as steps by channels, transposing it if need be"
            )
    try:
        return _mercer.series_block(channels, arrays)
    except ValueError as error:
        raise ValueError(f"X{where}: {error}") from None


def _cells(block: _mercer.Block) -> list[Any]:
    return [steps[:, 0] if steps.shape[1] == 1 else steps for steps in _mercer.series_arrays(block)]


SERIES = Kind("series", _is_series, _block, _cells)
