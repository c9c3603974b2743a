"""Input for a model that was trained on a file, and prepares its rows itself."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer import _mercer
from mercer._columns import raw_column
from mercer._input import check_numbers, column_names, number_samples, split_columns
from mercer._warnings import warn


def raw_samples(model: _mercer.Model, X: Any) -> _mercer.Samples:
    """The rows of `X`, which may have categories, dates, missing values and extra columns."""
    if sparse.issparse(X):
        return number_samples(check_numbers(X))
    if not model.takes_tables:
        numbers = check_numbers(X)
        # A LIBSVM model does not record the columns past the last that it uses.
        wider = numbers.shape[1] > model.basis.shape[1]
        return number_samples(sparse.csr_matrix(numbers) if wider else numbers)
    columns = split_columns(X) or list(np.atleast_2d(np.transpose(X)))
    names = column_names(X)
    if hasattr(X, "iloc") and X.ndim == 2:
        columns, names = _as_saved(
            X, columns, names, [name for name, _ in model.basis.layout or []]
        )
    samples, notices = model.prepare([raw_column(c, model.takes_ticks) for c in columns], names)
    for notice in notices:
        warn(notice)
    return samples


def _as_saved(
    frame: Any, columns: list[NDArray[Any]], names: list[str] | None, known: list[str]
) -> tuple[list[NDArray[Any]], list[str] | None]:
    """A pandas frame's columns as a Parquet file has them, if the model has those `known` names.

    In the file every name is a string, and the index and each field of a record are columns.
    """
    if names is None and {str(name) for name in frame.columns} <= set(known):
        names = [str(name) for name in frame.columns]
    if names is None:
        return columns, None
    more = {}
    for name in set(known) - set(names):
        parent, *fields = name.split(".")
        if name in frame.index.names:
            more[name] = frame.index.get_level_values(name).to_numpy()
        elif name == "__null_dask_index__":
            more[name] = frame.index.to_numpy()
        elif fields and parent in names:
            cells = [_field(record, fields) for record in columns[names.index(parent)]]
            if any(cell is not None for cell in cells):
                more[name] = np.array(cells, dtype=object)
    return [*columns, *more.values()], [*names, *more]


def _field(record: Any, path: list[str]) -> Any:
    """A field of a dictionary or an end of an interval, or None."""
    for name in path:
        if isinstance(record, dict):
            record = record.get(name)
        else:
            record = getattr(record, name, None) if name in ("left", "right") else None
    return record
