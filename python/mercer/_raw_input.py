"""Raw tables, with categories, dates, text and missing values, for the library to prepare."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from mercer import _mercer
from mercer._columns import RawColumn, raw_column
from mercer._input import check_numbers, column_names, holds_text, number_samples, split_columns
from mercer._records import PlainCell, as_records, plain_row, record_columns
from mercer._structured import ANY, Wanted, as_blocks, lone_block
from mercer._warnings import warn_of


def raw_table(X: Any) -> tuple[list[RawColumn], list[str] | None]:
    """The columns of `X` to train on, and their names if they have any.

    `X` is a pandas or Polars frame, a 2-D array, or a list of rows, dicts, strings or structured
    data.
    """
    if isinstance(X, np.ndarray) and X.dtype == bool:
        # Each column of a fingerprint needs only one column of 0 and 1.
        X = X.astype(np.float64)
    columns, names = _table(X, ANY, fewest_rows=2)
    if repeated := [name for name, count in Counter(names or []).items() if count > 1]:
        raise ValueError(f"two columns are called {repeated[0]!r}; rename one")
    for at, dtype in enumerate(_declared_types(X)):
        if str(dtype).startswith(("category", "Categorical", "Enum", "dictionary")):
            columns[at] = columns[at]._replace(is_category=True)
    return columns, names


def table_to_predict(X: Any, wanted: Wanted = ANY) -> tuple[list[RawColumn], list[str] | None]:
    """As `raw_table`, for later rows."""
    columns, names = _table(X, wanted, fewest_rows=1)
    return _undeclared(columns), names


def free_text_kernels(X: Any) -> dict[int, str]:
    """The kernel that suits each column of text, by position, if `X` is a table of numbers and free
    text such as `Prepare` gives. Categories and names are not free text."""
    if len(getattr(X, "shape", ())) != 2:
        return {}
    try:
        columns, _ = raw_table(X)
        found = _mercer.Preparation.text_kernels(columns)
    except (TypeError, ValueError):
        return {}
    texts = [at for at, column in enumerate(split_columns(X)) if holds_text(column)]
    kernels = {at: kernel for at, kernel in enumerate(found) if kernel}
    return kernels if list(kernels) == texts else {}


def _table(X: Any, wanted: Wanted, fewest_rows: int) -> tuple[list[RawColumn], list[str] | None]:
    if sparse.issparse(X):
        raise TypeError("X is a sparse matrix, not a raw table; pass it straight to the estimator")
    if records := as_records(X):
        return record_columns(records, wanted)
    names = column_names(X)
    is_frame = getattr(X, "columns", None) is not None
    if not is_frame and (block := lone_block(X, wanted)) is not None:
        return [RawColumn(block)], None
    if not is_frame and not isinstance(X, str | bytes):
        X = _rows(X)
    columns = split_columns(X) or ([] if is_frame else list(X.T))
    shape = (len(X), len(columns))
    if shape[0] < fewest_rows or not columns:
        # This raises scikit-learn's own error.
        check_array(np.empty(shape), ensure_min_samples=fewest_rows)
    return [raw_column(c, in_ticks=False) for c in as_blocks(columns, names, wanted)], names


def _rows(X: Any) -> NDArray[Any]:
    """What is not a frame, as a 2-D array."""
    # A list goes through objects, or a string in a row would turn its numbers into strings.
    table = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if table.ndim == 1 and any(isinstance(cell, str | bytes) for cell in table):
        return table[:, None]
    if table.ndim == 1 and any(isinstance(cell, list | tuple | np.ndarray) for cell in table):
        raise ValueError("the rows of X differ in length; give None for a missing value")
    if table.ndim != 2:
        raise ValueError(
            f"Expected a 2D table or a list of strings, and X has shape {table.shape}. Reshape "
            "your data with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if one row"
        )
    return _with_numbers(table) if table.dtype.kind == "U" else table


def _with_numbers(strings: NDArray[Any]) -> NDArray[Any]:
    """Undoes what NumPy does to the numbers in rows that also hold strings."""
    table = strings.astype(object)
    for at, column in enumerate(strings.T):
        with suppress(ValueError):
            table[:, at] = np.where(np.isin(column, ["", "None"]), "nan", column).astype(np.float64)
    return table


def _declared_types(X: Any) -> list[Any]:
    """The type of each column of a frame or an Arrow table, or of a lone series."""
    if hasattr(type(X), "column_names"):
        return list(X.schema.types)
    return list(X.dtypes) if hasattr(X, "columns") else [getattr(X, "dtype", None)]


def input_names(model: _mercer.Model) -> list[str]:
    """The names of the columns that `model` was trained on, without its target and weights."""
    others = model.target_columns()
    return [name for at, (name, _) in enumerate(model.basis.layout or []) if at not in others]


def raw_samples(model: _mercer.Model, X: Any) -> _mercer.Samples:
    """The rows of `X`, which may have categories, dates, missing values and extra columns."""
    if model.takes_tables and (records := as_records(X)):
        if len(records) == 1 and (cells := plain_row(records[0])):
            return prepared(model, cells, list(map(str, records[0])))
        raw, keys = record_columns(records, Wanted.like(model.basis), model.takes_ticks)
        return prepared(model, _undeclared(raw), keys)
    if sparse.issparse(X):
        return number_samples(check_numbers(X))
    if not model.takes_tables:
        numbers = check_numbers(X)
        # A LIBSVM model does not record the columns past the last that it uses.
        wider = numbers.shape[1] > model.basis.shape[1]
        return number_samples(sparse.csr_matrix(numbers) if wider else numbers)
    wanted = Wanted.like(model.basis)
    if not hasattr(X, "columns") and (block := lone_block(X, wanted)) is not None:
        return prepared(model, [RawColumn(block)], None)
    if isinstance(X, np.ndarray) and X.dtype.kind == "U" and X.ndim == 2 and not model.takes_ticks:
        X = _with_numbers(X)
    columns = split_columns(X) or list(np.atleast_2d(np.transpose(X)))
    names = column_names(X)
    if hasattr(X, "iloc") and X.ndim == 2:
        columns, names = _as_saved(
            X, columns, names, [name for name, _ in model.basis.layout or []]
        )
    found = as_blocks(columns, names, wanted)
    raw = [raw_column(column, model.takes_ticks) for column in found]
    return prepared(model, _undeclared(raw), names if len(found) == len(columns) else None)


def prepared(
    model: _mercer.Model, columns: Sequence[PlainCell | RawColumn], names: list[str] | None
) -> _mercer.Samples:
    """Raw `columns` as the model's own preparation makes them, with its warnings."""
    samples, notices = model.prepare(columns, names)
    warn_of(notices)
    return samples


def _undeclared(columns: list[RawColumn]) -> list[RawColumn]:
    """What each column is for was settled in training."""
    return [each._replace(is_category=False) if each.is_category else each for each in columns]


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
