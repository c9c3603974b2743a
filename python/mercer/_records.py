"""Rows that come as a dict or a list of dicts, as a web service has them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer._columns import LARGEST_EXACT_INTEGER, RawColumn, raw_column
from mercer._structured import Wanted, as_blocks

Records: TypeAlias = Sequence[Mapping[Any, Any]]
# The fields of a `RawColumn` of one row.
PlainCell: TypeAlias = tuple[float | list[str | None], bool, list[str] | None, bool]

_NUMBERS = frozenset({float, int, np.float64, np.int64})


def as_records(X: Any) -> Records | None:
    """`X` as a list of rows, if it is a dict or a list of dicts."""
    if isinstance(X, list | tuple):
        rows = X
    elif isinstance(X, Mapping) and not sparse.issparse(X):
        rows = [X]
    else:
        return None
    if not rows or not isinstance(rows[0], Mapping) or sparse.issparse(rows[0]):
        return None
    for at, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise ValueError(f"row {at} of X is a {type(row).__name__} among dicts; give a dict")
    return rows


def record_columns(
    records: Records, wanted: Wanted, in_ticks: bool = False
) -> tuple[list[RawColumn], list[str]]:
    """The columns and their names. As in pandas, a key that a row lacks is a missing value."""
    keys, columns = dict.fromkeys(chain.from_iterable(records)), []
    for key in keys:
        cells = [record.get(key) for record in records]
        kinds = set(map(type, cells))
        # The two usual kinds of column skip the search for dates, series and the like.
        if kinds <= _NUMBERS and max(map(abs, cells)) < LARGEST_EXACT_INTEGER:  # type: ignore[arg-type]
            columns.append(RawColumn(np.array(cells, np.float64)))
        elif kinds == {str} and not str(cells[0])[:4].isdigit():
            columns.append(RawColumn(cells))
        else:
            column = np.fromiter(cells, object, len(cells))
            try:
                (found,) = as_blocks([column], [str(key)], wanted._replace(is_alone=False))
            except ValueError:
                # A whole column is easily taken for one faulty series.
                if len(records) == 1 and len(keys) > 1 and not wanted.read:
                    _refuse_columns(records[0])
                raise
            if found is column and kinds & {list, np.ndarray} and len(records) == 1:
                _refuse_columns(records[0])
            columns.append(raw_column(found, in_ticks))
    return columns, list(map(str, keys))


def plain_row(record: Mapping[Any, Any]) -> list[PlainCell] | None:
    """As `record_columns` for one row, if all its cells are plain. It makes no arrays."""
    cells: list[PlainCell] = []
    for cell in record.values():
        kind = type(cell)
        if kind in _NUMBERS and not abs(cell) >= LARGEST_EXACT_INTEGER:
            cells.append((float(cell), False, None, False))
        elif cell is None or (kind is str and not cell[:4].isdigit()):
            cells.append(([cell], False, None, False))
        elif kind is bool:
            cells.append((float(cell), False, [str(cell)], False))
        else:
            return None
    return cells


def in_order(records: Records, names: list[str] | None) -> NDArray[Any]:
    """The values of these `names` in each row, for a model that fills in nothing."""
    if names is None:
        raise ValueError(
            "X holds dicts, and the model was fitted to columns without names; pass an array, or "
            "fit it to a frame"
        )
    table = np.empty((len(records), len(names)), object)
    for at, record in enumerate(records):
        if lacking := [name for name in names if name not in record]:
            raise ValueError(f"row {at} of X lacks {lacking}, which the model was trained on")
        table[at] = np.fromiter(map(record.__getitem__, names), object, len(names))
    return table


def _refuse_columns(record: Mapping[Any, Any]) -> None:
    if all(isinstance(cell, list | np.ndarray) for cell in record.values()):
        raise ValueError(
            "a dict is one row, and each value of X is a list; pass a list of dicts, or a frame"
        )
