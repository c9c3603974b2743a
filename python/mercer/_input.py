"""Turns arrays, sparse matrices, lists and frames into the extension's `Samples`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from mercer._mercer import Block, Samples
from mercer._structured import ANY, Wanted, as_blocks, cells_of, lone_block

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def as_samples(X: Any, names: list[str] | None = None, wanted: Wanted = ANY) -> Samples:
    """The rows of `X`, which holds numbers, strings, structured data, or columns of each."""
    mixed = mixed_samples(X, names, wanted)
    return mixed or number_samples(check_numbers(X), names or column_names(X))


def is_lazy(values: object) -> bool:
    """Whether `values` is a Dask collection. This does not import Dask."""
    return hasattr(values, "__dask_graph__")


def in_memory(X: Any, **others: Any) -> tuple[Any, ...]:
    """The inputs, with any Dask collections computed together so that their rows stay paired."""
    for name, value in others.items():
        if isinstance(value, str):
            raise ValueError(
                f"{name} is the string {value!r}; pass a value for each row, such as the column "
                f"frame[{value!r}], and leave that column out of X"
            )
    if not any(map(is_lazy, (X, *others.values()))):
        return X, *others.values()
    from mercer._collections import gathered

    return gathered(X, others)


def is_plain(X: object) -> bool:
    """Whether `X` is a table of floats that needs no conversion."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype in _FLOATS and X.size > 0


def check_numbers(X: Any, estimator: object = None) -> Any:
    """`X` as a float array or a CSR matrix. `number_samples` looks for NaN and infinity."""
    if is_plain(X):
        return X
    _refuse_query(X)
    return check_array(
        X,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_all_finite=False,
        estimator=estimator,
        input_name="X",
    )


def check_columns(estimator: BaseEstimator, X: Any, *, reset: bool) -> None:
    """Note the number and names of the columns in a fit, or else compare them with the fit's."""
    if not hasattr(X, "iloc") and (names := column_names(X)):
        probe = BaseEstimator()
        validate_data(probe, X, skip_check_array=True)
        if not hasattr(probe, "feature_names_in_"):
            X = _Interchange(names, len(X))
    validate_data(estimator, X, reset=reset, skip_check_array=True)


class _Interchange:
    """Shows a frame's names to an older scikit-learn, by the protocol that Polars 2 has dropped."""

    def __init__(self, names: list[str], rows: int) -> None:
        self._names, self.shape = names, (rows, len(names))

    def __len__(self) -> int:
        return self.shape[0]

    def __dataframe__(self) -> _Interchange:
        return self

    def column_names(self) -> list[str]:
        return self._names


def number_samples(X: Any, names: Sequence[str] | None = None) -> Samples:
    """Shares the memory of what `check_numbers` returned, wherever its layout allows."""
    if isinstance(X, np.ndarray):
        samples = _dense(X, names)
    else:
        stored = X.indptr[-1]
        samples = Samples.sparse(
            X.shape[1],
            _unsigned(X.indptr, np.uintp),
            _unsigned(X.indices[:stored], np.uint32),
            np.require(X.data[:stored], np.float64, ["C", "A"]),
        )
    return samples if names is None else samples.named(names)


def count_rows(X: Any) -> int:
    """The number of rows of an array, a sparse matrix, a frame or a list."""
    if hasattr(X, "shape"):
        return int(X.shape[0])
    return len(X if hasattr(X, "__len__") else np.asarray(X))


def select_rows(X: Any, rows: NDArray[np.intp]) -> Any:
    """Some rows of `X`. A frame stays a frame, so that its names are seen."""
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return (X.tocsr() if sparse.issparse(X) else X if hasattr(X, "shape") else np.asarray(X))[rows]


def column_names(X: object) -> list[str] | None:
    """The names of a frame's columns, if they are all strings."""
    _refuse_query(X)
    # Asked of the class, since a pandas frame also has an attribute for each of its columns.
    columns = getattr(X, "column_names" if hasattr(type(X), "column_names") else "columns", None)
    if columns is None:
        return None
    names = list(columns)
    return names if all(isinstance(name, str) for name in names) else None


def mixed_samples(X: Any, names: list[str] | None = None, wanted: Wanted = ANY) -> Samples | None:
    """The rows of `X` if some of its columns hold text or structured data, and otherwise None."""
    columns, own_names = named_columns(X, wanted)
    is_block = [isinstance(column, Block) or holds_text(column) for column in columns]
    if not any(is_block):
        return None
    names = names or own_names
    labels = names or [str(position) for position in range(len(columns))]
    numbers = np.empty((len(columns[0]), is_block.count(False)), order="F")
    blocks: list[Block] = []
    for position, column in enumerate(columns):
        where = f", column {labels[position]!r}" if len(columns) > 1 else ""
        if isinstance(column, Block):
            blocks.append(column)
        elif is_block[position]:
            blocks.append(Block.of_strings(_strings(column, where)))
        else:
            numbers[:, position - len(blocks)] = _numbers(column, where)
    if names is None and len(columns) == 1:
        return Samples.dense(numbers).with_blocks(blocks, None)
    layout = list(zip(labels, is_block, strict=True))
    return _dense(numbers, [name for name, block in layout if not block]).with_blocks(
        blocks, layout
    )


def advice_on_non_numbers(X: Any, taker: str) -> str | None:
    """What to do if `X` holds anything but numbers, which are all that `taker` reads."""
    columns, names = named_columns(X, ANY)
    for at, column in enumerate(columns):
        if isinstance(column, Block):
            kind = column.kind
            advice = f"Use a kernel on {kind}, such as kernel={column.usual_kernel!r}"
        elif holds_text(column):
            kind = "text"
            advice = (
                "Encode categories with mercer.Prepare or OneHotEncoder. Free text and sequences "
                "need a string kernel, such as kernel='normalized(spectrum(k=3))', or together "
                "with numbers kernel='rbf() + normalized(spectrum(k=3))'"
            )
        elif column.dtype.kind in "Mm":
            kind, advice = "dates or durations", "mercer.Prepare turns them into numbers"
        else:
            continue
        place = f"Column {names[at] if names else at!r}" if names or len(columns) > 1 else "X"
        return f"{place} holds {kind}, and {taker} takes numbers alone. {advice}"
    return None


def named_columns(X: Any, wanted: Wanted) -> tuple[list[NDArray[Any] | Block], list[str] | None]:
    """As `split_columns`, with a block for each column of structured data, and any names."""
    is_frame = getattr(X, "columns", None) is not None
    if not is_frame and (block := lone_block(X, wanted)) is not None:
        return [block], None
    names = column_names(X)
    columns = as_blocks(split_columns(X), names, wanted)
    return columns, names if names is None or len(names) == len(columns) else None


def split_columns(X: Any) -> list[NDArray[Any]]:
    """The columns of `X`, or none where its type shows that it holds only numbers."""
    if isinstance(X, str | bytes):
        raise ValueError(
            "X is one string; pass a list with a string for each row. If it is the name of a "
            "file, read the file first, as with pandas.read_csv"
        )
    if sparse.issparse(X) or (isinstance(X, np.ndarray) and X.dtype.kind in "biufc"):
        return []
    if hasattr(X, "iloc") and X.ndim == 2:
        return [column.to_numpy() for _, column in X.items()]
    if names := column_names(X):
        return [np.asarray(X[name]) for name in names]
    # As objects, since an array of fixed-width strings pads every row to the longest.
    table = np.asarray(X, dtype=object)
    return [table] if table.ndim == 1 else list(table.T) if table.ndim == 2 else []


def to_array(matrix: Any) -> Any:
    """The array or CSR matrix for a matrix that the extension returned."""
    if isinstance(matrix, np.ndarray):
        return matrix
    shape, offsets, indices, values = matrix
    index = np.int32 if max(len(values), *shape) < 2**31 else np.int64
    return sparse.csr_matrix((values, indices.astype(index), offsets.astype(index)), shape=shape)


def as_dense(matrix: Any) -> Any:
    """A sparse matrix as an array. Anything else stays as it is."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def wants_sparse_arrays() -> bool:
    """Whether scikit-learn is set to return SciPy's sparse arrays, as it can be from 1.9 on."""
    return bool(get_config().get("sparse_interface") == "sparray")


def as_sparse_kind(matrix: Any, *, arrays: bool) -> Any:
    """A CSR matrix as a sparse array, if `arrays`. Anything else stays as it is."""
    return sparse.csr_array(matrix) if arrays and sparse.issparse(matrix) else matrix


def from_samples(samples: Samples) -> Any:
    """The rows as an array or CSR matrix; with other kinds, as objects in the user's order."""
    numbers, others = to_array(samples.numbers()), [cells_of(b) for b in samples.blocks()]
    if not others:
        return numbers
    if samples.shape[1] == 1:
        return others[0]
    layout = [is_block for _, is_block in samples.layout or []]
    if len(layout) != samples.shape[1]:
        layout = [False] * numbers.shape[1] + [True] * len(others)
    table = np.empty(samples.shape, dtype=object)
    table[:, np.logical_not(layout)] = as_dense(numbers)
    table[:, layout] = np.stack(others, axis=1)
    return table


def _refuse_query(X: object) -> None:
    if type(X).__name__ == "LazyFrame":
        raise TypeError("X is a Polars LazyFrame, which holds no rows yet; pass X.collect()")


def _dense(X: NDArray[Any], names: Sequence[str] | None) -> Samples:
    try:
        return Samples.dense(X if X.flags.aligned and X.flags.forc else np.array(X, order="C"))
    except ValueError:
        if names is None or np.isfinite(X).all():
            raise
    row, column = np.argwhere(~np.isfinite(X))[0]
    raise ValueError(
        f"row {row} (counting from 0) of column {names[column]!r} is "
        f"{'NaN' if np.isnan(X[row, column]) else 'infinity'}; fill in a finite number, or drop "
        "the row. In a pipeline, mercer.Prepare() or SimpleImputer() fills in missing values"
    )


def _unsigned(indices: NDArray[Any], dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    indices = np.require(indices, requirements=["C", "A"])
    if indices.itemsize == np.dtype(dtype).itemsize:
        return indices.view(dtype)
    if indices.size and not 0 <= indices.min() <= indices.max() <= np.iinfo(dtype).max:
        raise ValueError("the sparse matrix has an index that is negative or above 4,294,967,295")
    return indices.astype(dtype)


def holds_text(column: NDArray[Any]) -> bool:
    return column.dtype.kind in "OSUT" and any(isinstance(cell, str | bytes) for cell in column)


def _numbers(column: NDArray[Any], where: str) -> NDArray[Any]:
    if column.dtype.kind in "Mm":
        # They would become counts of a unit that differs from frame to frame.
        raise ValueError(f"X{where} holds dates or durations; turn them into numbers, such as days")
    numbers: NDArray[Any] = check_array(
        column, dtype=np.float64, ensure_2d=False, ensure_all_finite=False
    )
    return numbers


def _strings(column: NDArray[Any], where: str) -> list[str]:
    strings: list[Any] = column.tolist()
    for row, cell in enumerate(strings):
        if isinstance(cell, bytes):
            strings[row] = cell.decode()
        elif not isinstance(cell, str):
            raise ValueError(
                f"row {row}{where} (counting from 0) is {cell!r} among strings; give it a "
                "string, which may be empty, or drop the row"
            )
    return strings
