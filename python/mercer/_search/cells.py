"""A search's inputs, and its cells. A cell is the result of one candidate on one split."""

from __future__ import annotations

import copy
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import numpy as np
from sklearn.base import ClassifierMixin, clone

from mercer import _mercer, _sklearn
from mercer._estimator import Estimator, Prediction

# A candidate's number and a split's.
Place: TypeAlias = tuple[int, int]
# What scikit-learn records of one fit.
Cell: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """The inputs and settings of a search."""

    estimator: Any
    X: Any
    y: Any
    candidates: list[dict[str, Any]]
    splits: list[tuple[Any, Any]]
    # The search's parameter, and the scorer that scikit-learn makes of it.
    scoring: Any
    scorer: Any
    fit_params: dict[str, Any]
    score_params: dict[str, Any]
    with_train: bool
    error_score: Any
    verbose: int

    def targets(self, rows: Any) -> Any:
        return None if self.y is None else _sklearn.index_rows(self.y, rows)

    def for_rows(self, params: dict[str, Any], rows: Any) -> dict[str, Any]:
        """`params`, with those that have a value for each row cut down to `rows`."""
        return _sklearn.index_parameters(self.X, params, rows) if params else {}


def plain_cell(job: Job, place: Place) -> Cell:
    """One fit on its own, as scikit-learn does it."""
    candidate, split = place
    cell: Cell = _sklearn.fit_and_score(
        clone(job.estimator),
        job.X,
        job.y,
        train=job.splits[split][0],
        test=job.splits[split][1],
        parameters=job.candidates[candidate],
        scorer=job.scorer,
        fit_params=job.fit_params,
        score_params=job.score_params,
        return_train_score=job.with_train,
        return_n_test_samples=True,
        return_times=True,
        error_score=job.error_score,
        verbose=job.verbose,
        split_progress=(split, len(job.splits)),
        candidate_progress=(candidate, len(job.candidates)),
    )
    return cell


def reader_of(estimator: Estimator, trial: _mercer.Trial) -> Estimator:
    """A copy of `estimator` that predicts as `trial` did, from rows of decision values.

    A scorer needs a real estimator. The trial, which has a head and a record, stands for its model.
    """

    def apply(method: Prediction, values: Any) -> Any:
        return getattr(trial, method.__name__)(_mercer.Samples.dense(values), None)

    reader = copy.copy(estimator)
    reader._adopt(cast(_mercer.Model, trial))
    reader.__dict__.update(_samples=_mercer.Samples.dense, _apply=apply)
    return reader


class SplitScorer:
    """Scores the fits of one split from their decision values."""

    def __init__(self, job: Job, split: int) -> None:
        self.job, self.split = job, split
        train, test = job.splits[split]
        sides = [test, train] if job.with_train else [test]
        self.sides = [(job.targets(rows), job.for_rows(job.score_params, rows)) for rows in sides]

    def cell(self, candidate: int, estimator: Estimator, trial: _mercer.Trial) -> Cell:
        started = time.perf_counter()
        reader = reader_of(estimator, trial)
        values = trial.values()
        scores = self._score(reader, values[0], *self.sides[0])
        cell: Cell = {
            "fit_error": None,
            "test_scores": scores,
            "n_test_samples": len(self.job.splits[self.split][1]),
            "fit_time": trial.fit_seconds,
            "score_time": trial.score_seconds + time.perf_counter() - started,
        }
        if self.job.with_train:
            cell["train_scores"] = self._score(reader, values[1], *self.sides[1])
        if self.job.verbose > 1:
            self._print_progress(candidate, cell)
        return cell

    def _score(self, reader: Any, values: Any, y: Any, params: dict[str, Any]) -> Any:
        # scikit-learn's checks of the labels can take longer than the fit did.
        is_accuracy = self.job.scoring in (None, "accuracy") and isinstance(reader, ClassifierMixin)
        if is_accuracy and not params and np.ndim(y) == 1:
            with suppress(ValueError):
                return float(np.mean(reader.predict(values) == np.asarray(y)))
        return _sklearn.score(reader, values, y, self.job.scorer, params, self.job.error_score)

    def _print_progress(self, candidate: int, cell: Cell) -> None:
        settings = ", ".join(f"{k}={v}" for k, v in sorted(self.job.candidates[candidate].items()))
        scores = cell["test_scores"]
        named = scores.items() if isinstance(scores, dict) else [("score", scores)]
        shown = " ".join(f"{name}={score:.3f}" for name, score in named)
        print(
            f"[CV {self.split + 1}/{len(self.job.splits)}] END {settings}; {shown} "
            f"total time={cell['fit_time'] + cell['score_time']:.1f}s"
        )
