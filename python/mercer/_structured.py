"""Finds the columns of `X` that hold structured data, such as series, graphs or any objects."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, time, timedelta
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer._graphs import GRAPHS
from mercer._kind import Kind
from mercer._mercer import Block
from mercer._series import SERIES

#: A cell is of the first kind that recognises it.
KINDS: tuple[Kind, ...] = (GRAPHS, SERIES)

_OBJECTS = Kind("objects", lambda _: True, lambda cells, _: Block.of_objects(cells), Block.objects)
_BY_NAME = {kind.name: kind for kind in (*KINDS, _OBJECTS)}
_SCALARS = (str, bytes, Number, np.generic, date, time, timedelta, type(None))


class Wanted(NamedTuple):
    """The kinds of data to look for in `X`. By default, any that the cells are recognised as."""

    #: Those that the kernel or the model reads.
    read: tuple[Kind, ...] = ()
    #: Those to try next.
    others: tuple[Kind, ...] = KINDS
    #: Whether each row is known to be one value of the kind that is read.
    is_alone: bool = False

    @staticmethod
    def by(kernel: _mercer.Kernel) -> Wanted:
        """What suits `kernel`. The user's own function takes any objects as they are."""
        names, has_function, is_alone = kernel.kinds()
        read = tuple(kind for kind in KINDS if kind.name in names)
        return Wanted((*read, _OBJECTS) if has_function else read, KINDS, is_alone)

    @staticmethod
    def like(samples: _mercer.Samples) -> Wanted:
        """The kinds that `samples` have, and no others."""
        names = {block.kind for block in samples.blocks()}
        read = tuple(kind for name, kind in _BY_NAME.items() if name in names)
        return Wanted(read, (), bool(read) and samples.shape[1] == 1)


ANY = Wanted()


def lone_block(X: Any, wanted: Wanted) -> Block | None:
    """`X`, which is no frame, as one column if each of its rows is one structured value."""
    if not (wanted.read or wanted.others):
        return None
    if hasattr(X, "to_numpy") and getattr(X, "columns", None) is None:
        X = X.to_numpy()
    if not isinstance(X, list | tuple | np.ndarray) or getattr(X, "ndim", 1) == 0 or len(X) == 0:
        return None
    if isinstance(X, np.ndarray) and X.ndim == 2 and (X.dtype == object or not wanted.is_alone):
        return None
    if wanted.is_alone:
        return _block(X, wanted, "")
    if all(isinstance(row, list | tuple | np.ndarray) and _is_flat(row) for row in X):
        if len({len(row) for row in X}) == 1:
            return None
        # Lists of several lengths are more often a table with a slip in it.
        if not isinstance(X[0], np.ndarray):
            wanted = wanted._replace(others=())
    return _block(X, wanted, "")


def as_blocks(
    columns: Sequence[NDArray[Any]], names: Sequence[str] | None, wanted: Wanted
) -> list[NDArray[Any] | Block]:
    """`columns`, with a block in place of each that holds structured data."""
    alone = wanted.is_alone and len(columns) == 1
    if (
        wanted.is_alone
        and not alone
        and all(c.dtype.kind in "iuf" and c.ndim == 1 for c in columns)
    ):
        # A frame with a column for each time step.
        block = _block(np.stack(columns, axis=1), wanted, "") if columns else None
        return list(columns) if block is None else [block]
    wanted = wanted._replace(is_alone=alone)
    found: list[NDArray[Any] | Block] = []
    for label, column in zip(names or map(str, range(len(columns))), columns, strict=True):
        where = f", column {label!r}" if len(columns) > 1 else ""
        may_be = column.dtype == object or column.ndim > 1
        block = _block(column, wanted, where) if may_be else None
        found.append(column if block is None else block)
    return found


def cells_of(block: Block) -> NDArray[Any]:
    """The cells of a column that is not numbers, as a vector of objects."""
    cells = block.strings() if block.kind == "text" else _BY_NAME[block.kind].cells(block)
    return np.fromiter(cells, dtype=object, count=len(cells))


def _block(cells: Any, wanted: Wanted, where: str) -> Block | None:
    kinds = (*wanted.read, *wanted.others)
    if wanted.is_alone and kinds[0] is _OBJECTS:
        return _OBJECTS.block(list(cells), where)
    if not kinds or all(map(_is_scalar, set(map(type, cells)))):
        return None
    first = next(cell for cell in cells if not _is_scalar(type(cell)))
    kind = kinds[0] if wanted.is_alone else next((k for k in kinds if k.recognises(first)), None)
    return None if kind is None else kind.block(list(cells), where)


def _is_flat(row: list[Any] | tuple[Any, ...] | NDArray[Any]) -> bool:
    if isinstance(row, np.ndarray) and (row.ndim != 1 or row.dtype != object):
        return row.ndim == 1
    return all(map(_is_scalar, set(map(type, row))))


def _is_scalar(cell_type: type) -> bool:
    return issubclass(cell_type, _SCALARS) or cell_type.__name__ == "NAType"
