"""The client's view of the rows: it counts and samples them, and sums over them."""

from __future__ import annotations

from typing import Any

import dask
import numpy as np

from mercer._collections import paired, stack
from mercer._targets import Floats
from mercer.dask import _tasks

# How many answers one task adds up.
FAN_IN = 4


class Partitions:
    """Training rows, held by the workers. The scheduler makes them again if a worker is lost."""

    def __init__(self, X: Any, y: Any, sample_weight: Any, *, classify: bool) -> None:
        blocks = paired(X, {"y": y, "sample_weight": sample_weight})
        parts = dask.persist(*(dask.delayed(_tasks.prepare)(rows, classify) for rows in blocks))
        counted = dask.compute(*(dask.delayed(_tasks.count_classes)(p, classify) for p in parts))
        filled = [pair for pair in zip(parts, counted, strict=True) if len(pair[1].rows)]
        if not filled:
            raise ValueError("there are no rows with a weight above zero to train on")
        self._parts, self._counts = zip(*filled, strict=True)
        self._classify, self._flat = classify, np.ndim(y) == 1

        # A regressor's rows count as one class.
        named = np.concatenate([counts.classes for counts in self._counts])
        self.classes, self._stratum_classes = np.unique(named, return_inverse=True)
        self._stratum_rows = np.concatenate([counts.rows for counts in self._counts])
        self.rows = np.bincount(self._stratum_classes, self._stratum_rows)
        stratum_weights = np.concatenate([counts.weights for counts in self._counts])
        self.weights = np.bincount(self._stratum_classes, stratum_weights)

    def draw_landmarks(self, count: int, seed: int) -> tuple[Any, Any]:
        """`count` random rows and their `y`, with at least one of each class."""
        random = np.random.default_rng(seed)
        # Rows are numbered stratum by stratum. A stratum is one class in one partition.
        starts, total = np.cumsum(self._stratum_rows) - self._stratum_rows, self._stratum_rows.sum()
        drawn = random.choice(total, min(count, total), replace=False)
        drawn_classes = self._stratum_classes[np.searchsorted(starts, drawn, side="right") - 1]
        # A class that was not drawn gets its first row, in place of a row of a repeated class.
        absent = np.setdiff1d(np.arange(len(self.classes)), drawn_classes)
        added = [starts[np.argmax(self._stratum_classes == lacking)] for lacking in absent]
        spare = np.setdiff1d(np.arange(len(drawn)), np.unique(drawn_classes, return_index=True)[1])
        drawn = np.sort(np.append(np.delete(drawn, spare[: len(added)]), np.array(added, int)))

        edges = np.cumsum([0, *(counts.rows.sum() for counts in self._counts)])
        shares = np.split(drawn, np.searchsorted(drawn, edges[1:-1]))
        taken = [
            dask.delayed(_tasks.take_rows)(part, self._classify, share - start)
            for part, share, start in zip(self._parts, shares, edges, strict=False)
            if len(share)
        ]
        xs, ys = zip(*dask.compute(*taken), strict=True)
        y = np.concatenate(ys)
        return stack(xs), y.ravel() if self._flat else y

    def ask(self, shared: Any, target: int, question: Floats) -> Floats:
        """The gradient or Hessian that `question` asks for, summed on the workers in one order."""
        asked = dask.delayed(question, traverse=False)
        answers = [
            dask.delayed(_tasks.answer)(part, number, shared, target, asked)
            for number, part in enumerate(self._parts)
        ]
        while len(answers) > 1:
            groups = (answers[at : at + FAN_IN] for at in range(0, len(answers), FAN_IN))
            answers = [dask.delayed(_tasks.add)(*group) for group in groups]
        return _tasks.aligned(answers[0].compute(optimize_graph=False))
