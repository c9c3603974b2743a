"""Hands a family of candidates to the extension, which shares the work among them."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags

from mercer import _mercer, _sklearn
from mercer._estimator import Estimator
from mercer._input import count_rows
from mercer._kernel_estimator import KernelEstimator
from mercer._search.cells import Cell, Job, Place, SplitScorer, reader_of
from mercer._search.plan import Family
from mercer._warnings import warn, warn_of

# The bytes of transformed folds, and of decision values, that are held at a time.
_MOST_BYTES = 1 << 28
# The errors with which mercer refuses data or parameters.
_REFUSALS = (MemoryError, TypeError, ValueError)


class _UsersError(Exception):
    """A pipeline step or a kernel function raised, which it may do with any exception."""


@contextmanager
def _users_code() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _UsersError from error


class _Stage(NamedTuple):
    """Checked rows, and the splits that are tried on them."""

    experiment: _mercer.Experiment
    splits: list[int]
    # An unfitted estimator that has checked the rows, and so knows their columns and classes.
    template: Estimator
    # Roughly the bytes that the stage holds beyond the search's own input.
    size: int


def shared_cells(
    job: Job, family: Family, splits: list[int], n_jobs: int | None
) -> dict[Place, Cell]:
    """The cells whose fits succeeded. The caller fits the rest alone, which reports any error."""
    cells: dict[Place, Cell] = {}
    waiting: list[_Stage] = []
    for stage in _stages(job, family, splits):
        waiting.append(stage)
        if sum(each.size for each in waiting) > _MOST_BYTES:
            cells |= _run(job, family, waiting, n_jobs)
            waiting = []
    return cells | _run(job, family, waiting, n_jobs) if waiting else cells


def _stages(job: Job, family: Family, splits: list[int]) -> Iterator[_Stage]:
    first = next(iter(family.paths[0].values()))
    splits = [split for split in splits if _is_regular(job, split, first)]
    if family.preprocessing is not None and get_tags(family.preprocessing).input_tags.pairwise:
        # A kernel matrix has to be cut by rows and by columns, which scikit-learn's own fits do.
        return
    for chosen in [splits] if family.preprocessing is None else [[split] for split in splits]:
        # These splits are then fitted one by one, which meets the error again and reports it.
        with suppress(_UsersError, *_REFUSALS):
            if family.preprocessing is not None:
                yield _transformed(job, family, chosen[0], copy.copy(first))
            elif chosen:
                yield _whole(job, family, chosen, copy.copy(first))


def _is_regular(job: Job, split: int, estimator: Estimator) -> bool:
    """Whether the split is two lists of row numbers, and has every class to train on."""
    sides = [np.asarray(rows) for rows in job.splits[split]]
    if any(s.ndim != 1 or s.dtype.kind not in "iu" or not s.size or s.min() < 0 for s in sides):
        return False
    if get_tags(estimator).estimator_type != "classifier" or job.y is None:
        return True
    try:
        y = np.asarray(job.y)
        return len(np.unique(y[sides[0]])) == len(np.unique(y))
    except (TypeError, IndexError):
        return False


def _whole(job: Job, family: Family, splits: list[int], template: Estimator) -> _Stage:
    with _reading(template):
        problem = template._problem(job.X, job.y, family.weights)
    sides = [
        (_row_numbers(job.splits[split][0]), _row_numbers(job.splits[split][1])) for split in splits
    ]
    return _Stage(_mercer.Experiment.split(*problem, sides), splits, template, 0)


def _transformed(job: Job, family: Family, split: int, template: Estimator) -> _Stage:
    train, test = job.splits[split]
    steps, y = clone(family.preprocessing), job.targets(train)
    raw, raw_test = (_sklearn.index_rows(job.X, rows) for rows in (train, test))
    preprocessing_params = job.for_rows(family.preprocessing_params, train)
    with _users_code():
        rows, test_rows = (
            steps.fit_transform(raw, y, **preprocessing_params),
            steps.transform(raw_test),
        )
        # The training score is on `transform`, which need not agree with `fit_transform`.
        train_rows = steps.transform(raw) if job.with_train else None
    weights = job.for_rows({"weights": family.weights}, train)["weights"]
    with _reading(template):
        problem = template._problem(rows, y, weights)
        unseen = _read_new(template, test_rows)
        seen = _read_new(template, train_rows) if job.with_train else None
    experiment = _mercer.Experiment.judged(*problem, unseen, seen)
    numbers = rows.nnz if hasattr(rows, "nnz") else problem.samples.rows * problem.samples.shape[1]
    return _Stage(experiment, [split], template, 12 * numbers)


def _reading(estimator: Estimator) -> AbstractContextManager[None]:
    """Reading rows runs the user's code if the kernel is a function."""
    has_function = isinstance(estimator, KernelEstimator) and estimator._gram_function()
    return _users_code() if has_function else nullcontext()


def _read_new(template: Estimator, X: Any) -> _mercer.Samples:
    """`X` as a model of the rows that `template` has seen would read it."""
    if isinstance(template, KernelEstimator):
        if template._function_input is not None:
            return template._gram(X)
        takes_text = template._text_terms or not template._is_named()
        if takes_text and (mixed := template._read_mixed(X, reset=False)):
            return mixed
    return template._read(X, reset=False)


def _row_numbers(rows: Any) -> NDArray[np.uint32]:
    return np.ascontiguousarray(rows, dtype=np.uint32)


def _run(job: Job, family: Family, stages: list[_Stage], n_jobs: int | None) -> dict[Place, Cell]:
    template = stages[0].template
    scorers = [SplitScorer(job, split) for stage in stages for split in stage.splits]
    experiments = [stage.experiment for stage in stages]
    cells = {}
    for batch in _batches(job, family, template, len(scorers)):
        ready = dict(_learners(batch, template))
        learners = [learner for _, learner in ready.values()]
        threads = template.n_jobs if n_jobs is None else n_jobs
        try:
            found = _mercer.try_all(learners, experiments, job.with_train, threads)
        except ValueError:
            continue
        for (candidate, (estimator, _)), trials in zip(ready.items(), found, strict=True):
            for scorer, trial in zip(scorers, trials, strict=True):
                if trial is not None:
                    cells[candidate, scorer.split] = scorer.cell(candidate, estimator, trial)
                    _pass_on_warnings(estimator, trial)
    return cells


def _batches(
    job: Job, family: Family, template: Estimator, splits: int
) -> Iterator[dict[int, Estimator]]:
    """The candidates, in batches whose decision values fit in `_MOST_BYTES`."""
    classes = len(getattr(template, "classes_", ()))
    rows = max(len(test) for _, test in job.splits) + job.with_train * count_rows(job.X)
    most = max(1, _MOST_BYTES // (8 * splits * rows * max(1, classes * (classes - 1) // 2)))
    candidates = [candidate for path in family.paths for candidate in path.items()]
    for start in range(0, len(candidates), most):
        yield dict(candidates[start : start + most])


def _learners(
    batch: dict[int, Estimator], template: Estimator
) -> Iterator[tuple[int, tuple[Estimator, _mercer.Learner]]]:
    settings = template.get_params(deep=False)
    learned = {name: value for name, value in vars(template).items() if name not in settings}
    for candidate, unfitted in batch.items():
        estimator = copy.copy(unfitted)
        estimator.__dict__.update(learned)
        try:
            estimator._validate_params()
            yield candidate, (estimator, estimator._learner())
        except (TypeError, ValueError):
            continue


def _pass_on_warnings(estimator: Estimator, trial: _mercer.Trial) -> None:
    warn_of(trial.notices)
    if trial.advice and (message := reader_of(estimator, trial)._convergence_warning()):
        warn(message, ConvergenceWarning)
