"""The client's view of the rows: partitions that it can count, sample and put questions to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from scipy import sparse

from mercer._targets import Floats
from mercer.dask import _tasks

# How many answers one task adds up.
FAN_IN = 4


def blocks_of(X: Any) -> list[Any]:
    """A delayed array or frame for each run of whole rows."""
    if not dask.is_dask_collection(X):
        return [dask.delayed(X if hasattr(X, "shape") else np.asarray(X), traverse=False)]
    if isinstance(X, da.Array):
        return list((X.rechunk({1: -1}) if X.ndim == 2 else X).to_delayed().ravel())
    return list(X.to_delayed())


def cut_like(values: Any, lengths: Sequence[int], name: str) -> Any:
    """`values` as a Dask array, with a block of whole rows for each of `lengths`."""
    if hasattr(values, "to_dask_array"):
        # Dask warns of any type of pandas' own, such as its strings.
        is_own_type = values.ndim == 1 and not isinstance(values.dtype, np.dtype)
        plain = getattr(values.dtype, "numpy_dtype", object) if is_own_type else None
        values = (values.astype(plain) if is_own_type else values).to_dask_array(lengths=True)
    elif not isinstance(values, da.Array):
        values = da.from_array(np.asarray(values), chunks=-1)
    elif np.isnan(values.shape[0]):
        values = values.copy().compute_chunk_sizes()
    if values.shape[:1] != (sum(lengths),):
        raise ValueError(
            f"{name} has shape {values.shape}, and X has {sum(lengths)} rows; give one for each row"
        )
    return values.rechunk((tuple(lengths), *values.shape[1:]))


def lengths_of(X: Any, blocks: list[Any]) -> Sequence[int]:
    if isinstance(X, da.Array) and not np.isnan(X.shape[0]):
        return tuple(X.chunks[0])
    return tuple(dask.compute(*map(dask.delayed(_tasks.count_rows), blocks)))


class Partitions:
    """Training rows, held by the workers. The scheduler makes them again if a worker is lost."""

    def __init__(self, X: Any, y: Any, sample_weight: Any, *, classify: bool) -> None:
        xs = dask.persist(*blocks_of(X))
        lengths = lengths_of(X, list(xs))
        y = cut_like(y, lengths, "y")
        weights: list[Any] = [sample_weight] * len(xs)
        if np.ndim(sample_weight) > 0:
            weights = blocks_of(cut_like(sample_weight, lengths, "sample_weight"))
        rows = zip(xs, blocks_of(y), weights, strict=True)
        parts = dask.persist(*(dask.delayed(_tasks.prepare)(*row, classify) for row in rows))
        counted = dask.compute(*(dask.delayed(_tasks.take_census)(p, classify) for p in parts))
        filled = [pair for pair in zip(parts, counted, strict=True) if len(pair[1].rows)]
        if not filled:
            raise ValueError("there are no rows with a weight above zero to train on")
        self._parts, self._censuses = zip(*filled, strict=True)
        self._classify, self._flat = classify, y.ndim == 1

        # A regressor's rows count as one class.
        named = np.concatenate([census.classes for census in self._censuses])
        self.classes, self._cell_classes = np.unique(named, return_inverse=True)
        self._cell_rows = np.concatenate([census.rows for census in self._censuses])
        self.rows = np.bincount(self._cell_classes, self._cell_rows)
        cell_weights = np.concatenate([census.weights for census in self._censuses])
        self.weights = np.bincount(self._cell_classes, cell_weights)

    def draw(self, count: int, seed: int) -> tuple[Any, Any]:
        """`count` random rows and their `y`, with at least one of each class."""
        random = np.random.default_rng(seed)
        # Rows are numbered cell by cell, where a cell is one class in one partition.
        starts, total = np.cumsum(self._cell_rows) - self._cell_rows, self._cell_rows.sum()
        drawn = random.choice(total, min(count, total), replace=False)
        owners = self._cell_classes[np.searchsorted(starts, drawn, side="right") - 1]
        absent = np.setdiff1d(np.arange(len(self.classes)), owners)
        added = [starts[np.argmax(self._cell_classes == lacking)] for lacking in absent]
        spare = np.setdiff1d(np.arange(len(drawn)), np.unique(owners, return_index=True)[1])
        drawn = np.sort(np.append(np.delete(drawn, spare[: len(added)]), np.array(added, int)))

        edges = np.cumsum([0, *(census.rows.sum() for census in self._censuses)])
        shares = np.split(drawn, np.searchsorted(drawn, edges[1:-1]))
        taken = [
            dask.delayed(_tasks.take_rows)(part, self._classify, share - start)
            for part, share, start in zip(self._parts, shares, edges, strict=False)
            if len(share)
        ]
        xs, ys = zip(*dask.compute(*taken), strict=True)
        y = np.concatenate(ys)
        return _stack(xs), y.ravel() if self._flat else y

    def ask(self, setting: Any, target: int, question: Floats) -> Floats:
        """The sum of every partition's answer, added up on the workers in a fixed order."""
        asked = dask.delayed(question, traverse=False)
        answers = [
            dask.delayed(_tasks.answer)(part, number, setting, target, asked)
            for number, part in enumerate(self._parts)
        ]
        while len(answers) > 1:
            groups = (answers[at : at + FAN_IN] for at in range(0, len(answers), FAN_IN))
            answers = [dask.delayed(_tasks.add)(*group) for group in groups]
        return _tasks.aligned(answers[0].compute(optimize_graph=False))


def _stack(blocks: Sequence[Any]) -> Any:
    if hasattr(blocks[0], "iloc"):
        import pandas

        return pandas.concat(blocks)
    return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.concatenate(blocks)
