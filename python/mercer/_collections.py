"""Pairs the rows of Dask collections with their targets and weights.

After a shuffle or a merge, a partition's rows come in a different order each time it is computed.
So X, y and the weights have to come from one run of one graph. This module imports Dask.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from scipy import sparse

from mercer._warnings import warn

# How Dask names the tasks of a shuffle whose order depends on timing, and those of a sort.
_SHUFFLES = ("diskshuffle-", "shuffle-barrier-")
_SORT = "set_partitions_pre"
_REMEDY = (
    "pass columns of one Dask frame, without making arrays of them or computing them first, or "
    "persist() the frame before taking it apart"
)


class _Block(NamedTuple):
    """Consecutive rows of one input, and their pandas index if they had one."""

    values: Any
    pandas_index: Any

    def cut(self, start: int, stop: int) -> _Block:
        index = None if self.pandas_index is None else self.pandas_index[start:stop]
        return _Block(self.values[start:stop], index)


def blocks_of(X: Any) -> list[Any]:
    """A delayed array or frame for each run of whole rows."""
    if not dask.is_dask_collection(X):
        return [dask.delayed(X if hasattr(X, "shape") else np.asarray(X), traverse=False)]
    # Optimised one by one, the columns of a frame would each get a shuffle of their own.
    if isinstance(X, da.Array):
        whole_rows = X.rechunk({1: -1}) if X.ndim == 2 else X
        return list(whole_rows.to_delayed(optimize_graph=False).ravel())
    return list(X.to_delayed(optimize_graph=False))


def paired(
    X: Any, others: dict[str, Any], replace: Callable[[Any], Any] | None = None
) -> list[Any]:
    """For each block of `X`, a delayed tuple of it and the same rows of each of `others`.

    Those rows come as arrays, and a scalar or None as it is. The workers hold the data.
    `replace` maps a delayed block to what is held in its place, such as its predictions.
    """
    xs = blocks_of(X)
    lazy = {name: blocks_of(v) for name, v in others.items() if dask.is_dask_collection(v)}
    for name, values in others.items():
        if np.ndim(values) > 0:
            _check_shuffles(xs, name, lazy.get(name, []))

    inputs = [[dask.delayed(_block)(x, replace(x) if replace else x) for x in xs]]
    inputs += [[dask.delayed(_array_block)(block) for block in each] for each in lazy.values()]
    # Blocks of one number share a task, so that a lost worker loses all of them or none.
    groups = dask.persist(*(dask.delayed(_group)(*blocks) for blocks in zip_longest(*inputs)))
    lengths = np.array(dask.compute(*map(dask.delayed(_lengths), groups)))
    edges = np.cumsum([0, *lengths[: len(xs), 0]])

    def pieces(name: str) -> list[Any]:
        """For each block of `X`, the pieces of this input that have the same rows."""
        if name in lazy:
            column = 1 + list(lazy).index(name)
            _check_length(name, (int(lengths[:, column].sum()), *np.shape(others[name])[1:]), edges)
            return _recut([group[column] for group in groups], lengths[:, column], edges)
        if np.ndim(others[name]) == 0:
            return [others[name]] * len(xs)
        whole = _array_block(others[name])
        _check_length(name, whole.values.shape, edges)
        cuts = (whole.cut(edges[at], edges[at + 1]) for at in range(len(xs)))
        return [[dask.delayed(cut, traverse=False)] for cut in cuts]

    columns = {name: pieces(name) for name in others}
    return [
        dask.delayed(_join)(groups[at][0], list(others), *(each[at] for each in columns.values()))
        for at in range(len(xs))
    ]


def gathered(X: Any, others: dict[str, Any]) -> tuple[Any, ...]:
    """`X` and each of `others` in this process's memory."""
    xs, *rest = zip(*dask.compute(*paired(X, others)), strict=True)
    filled = [at for at, x in enumerate(xs) if x.shape[0]] or [0]

    def whole(blocks: Sequence[Any]) -> Any:
        return stack([blocks[at] for at in filled]) if np.ndim(blocks[0]) else blocks[0]

    return whole(xs), *map(whole, rest)


def stack(blocks: Sequence[Any]) -> Any:
    """The rows of several arrays, sparse matrices or frames as one."""
    if len(blocks) == 1:
        return blocks[0]
    if hasattr(blocks[0], "iloc"):
        import pandas

        return pandas.concat(blocks)
    return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.concatenate(blocks)


def _check_shuffles(xs: list[Any], name: str, blocks: list[Any]) -> None:
    """Dask gives an array its own copy of a frame's shuffle, which no one graph can undo."""
    tasks = [_task_names(xs), _task_names(blocks)]
    ours, theirs = ({task for task in names if task.startswith(_SHUFFLES)} for names in tasks)
    if ours & theirs or not ours | theirs:
        return
    if ours and theirs and not any(_SORT in task for task in tasks[0]):
        raise ValueError(
            f"X and {name} come from separate shuffles or merges, which leave their rows in "
            f"different orders; {_REMEDY}"
        )
    # A sort without ties has one order, and a shuffle may serve only a statistic.
    warn(
        f"X and {name} do not come from the same shuffle, merge or sort, so their rows may be in "
        f"different orders; {_REMEDY}"
    )


def _task_names(blocks: list[Any]) -> set[str]:
    keys = blocks[0].__dask_graph__() if blocks else []
    return {str(key[0] if isinstance(key, tuple) else key) for key in keys}


def _check_length(name: str, shape: tuple[int, ...], edges: Any) -> None:
    if shape[0] != edges[-1]:
        raise ValueError(
            f"{name} has shape {shape}, and X has {edges[-1]} rows; give one for each row"
        )


def _recut(blocks: list[Any], lengths: Any, edges: Any) -> list[list[Any]]:
    """For the rows between each two `edges`, the pieces of `blocks` that hold them."""
    ends = np.cumsum(lengths)
    starts = ends - lengths
    firsts, lasts = np.searchsorted(ends, edges[:-1], "right"), np.searchsorted(starts, edges[1:])
    cut = dask.delayed(_Block.cut)
    return [
        [
            cut(blocks[at], max(edges[part] - starts[at], 0), edges[part + 1] - starts[at])
            for at in range(first, last)
            if lengths[at]
        ]
        for part, (first, last) in enumerate(zip(firsts, lasts, strict=True))
    ]


# The rest runs on the workers.


def _block(given: Any, values: Any) -> _Block:
    return _Block(values, given.index if hasattr(given, "iloc") else None)


def _array_block(given: Any) -> _Block:
    return _block(given, np.asarray(given))


def _group(*blocks: _Block | None) -> tuple[_Block | None, ...]:
    return blocks


def _lengths(group: Sequence[_Block | None]) -> list[int]:
    return [0 if block is None else block.values.shape[0] for block in group]


def _join(x: _Block, names: list[str], *others: Any) -> tuple[Any, ...]:
    return x.values, *(_joined(x, *named) for named in zip(names, others, strict=True))


def _joined(x: _Block, name: str, pieces: Any) -> Any:
    if not isinstance(pieces, list):
        return pieces
    if len(pieces) == 1 and _is_reordered(x.pandas_index, pieces[0].pandas_index):
        raise ValueError(
            f"X and {name} have the same index in different orders, and rows are paired by "
            f"position; {_REMEDY}"
        )
    return np.concatenate([piece.values for piece in pieces]) if pieces else np.empty(0)


def _is_reordered(index: Any, other: Any) -> bool:
    if index is None or other is None or index.equals(other):
        return False
    return bool(index.isin(other).all() and other.isin(index).all())
