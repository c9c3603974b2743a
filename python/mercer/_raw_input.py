"""Input for a model that was trained on a file, and prepares its rows itself."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer import _mercer
from mercer._input import check_numbers, column_names, number_samples, split_columns
from mercer._targets import is_gap
from mercer._warnings import warn

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


def raw_samples(model: _mercer.Model, X: Any) -> _mercer.Samples:
    """The rows of `X`, which may have categories, dates, gaps and columns to spare."""
    if sparse.issparse(X):
        return number_samples(check_numbers(X))
    if not model.takes_tables:
        numbers = check_numbers(X)
        # A LIBSVM model does not record the columns past the last that it uses.
        wider = numbers.shape[1] > model.basis.shape[1]
        return number_samples(sparse.csr_matrix(numbers) if wider else numbers)
    columns = split_columns(X) or list(np.atleast_2d(np.transpose(X)))
    samples, notices = model.prepare(
        [(*_cells(column), None) for column in columns], column_names(X)
    )
    for notice in notices:
        warn(notice)
    return samples


def _cells(column: NDArray[Any]) -> tuple[NDArray[np.float64] | list[str | None], bool]:
    """Numbers with NaN for a gap, or strings with None; and whether the numbers are dates."""
    if column.dtype.kind == "M":
        return _days(column), True
    if column.dtype.kind in "iuf":
        return column.astype(np.float64), False
    cells = [None if is_gap(cell) else str(cell) for cell in column.tolist()]
    if any(cells) and all(cell is None or _ISO_DATE.fullmatch(cell) for cell in cells):
        with suppress(ValueError):
            return _days(np.array(cells, dtype="datetime64[us]")), True
    return cells, False


def _days(dates: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray((dates - np.datetime64(0, "D")) / np.timedelta64(1, "D"))
