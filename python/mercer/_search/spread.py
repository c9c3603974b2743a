"""Where a search's fits run: on this process's threads, or on joblib's workers."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from joblib import parallel
from sklearn.utils.parallel import Parallel, delayed

from mercer._search.cells import Cell, Job, Place, plain_cell
from mercer._search.plan import Family, families
from mercer._search.shared import shared_cells

_LOCAL_BACKENDS = (
    parallel.LokyBackend,
    parallel.MultiprocessingBackend,
    parallel.SequentialBackend,
    parallel.ThreadingBackend,
)


def evaluate(job: Job, n_jobs: int | None, pre_dispatch: int | str) -> list[Cell]:
    """Every cell, for one candidate after another."""
    workers = Parallel(n_jobs=n_jobs, pre_dispatch=pre_dispatch)
    # The data travels beside the job, so that a cluster can tell that it is the same every time.
    bare, splits = replace(job, X=None, y=None), list(range(len(job.splits)))
    if isinstance(parallel.get_active_backend()[0], _LOCAL_BACKENDS):
        parts = [shared_cells(job, family, splits, n_jobs) for family in families(job)]
    else:
        parts = workers(
            delayed(_shared)(bare, job.X, job.y, replace(family, paths=[path]), split)
            for family in families(job)
            for path in family.paths
            for split in splits
        )
    cells = {place: cell for part in parts for place, cell in part.items()}

    places = [(candidate, split) for candidate in range(len(job.candidates)) for split in splits]
    if rest := [place for place in places if place not in cells]:
        alone = workers(delayed(_plain)(bare, job.X, job.y, place) for place in rest)
        cells.update(zip(rest, alone, strict=True))
    return [cells[place] for place in places]


def _shared(job: Job, X: Any, y: Any, family: Family, split: int) -> dict[Place, Cell]:
    return shared_cells(replace(job, X=X, y=y), family, [split], None)


def _plain(job: Job, X: Any, y: Any, place: Place) -> Cell:
    return plain_cell(replace(job, X=X, y=y), place)
