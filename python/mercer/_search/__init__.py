"""A grid search that shares the work among its fits."""

from __future__ import annotations

import time
from typing import Any

from sklearn import model_selection
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.utils import indexable

from mercer import _sklearn
from mercer._convertible import Convertible
from mercer._input import in_memory, is_lazy
from mercer._pickles import PickledByName
from mercer._search.cells import Job
from mercer._search.plan import can_share, is_ours, last_step, metrics_by_name
from mercer._search.spread import evaluate


class GridSearchCV(PickledByName, Convertible, model_selection.GridSearchCV):
    """A faster drop-in replacement for scikit-learn's `GridSearchCV`.

    It has the same parameters, fitted attributes and scores. For mercer's estimators, alone or at
    the end of a `Pipeline`, the fits share their work: the earlier steps run once for each fold,
    expensive kernel values are computed once, and each fit starts from the previous solution. Any
    other search is left to scikit-learn, as is one whose `scoring` is a plain function of the
    estimator.

    `n_jobs` is the number of threads, by default one for each core. Under joblib's Dask backend,
    the folds and kernels are spread over the cluster.

    Attributes
    ----------
    best_estimator_ : estimator
        The best candidate, refitted on all the rows.
    best_params_ : dict
        Its parameters.
    best_score_ : float
        Its mean cross-validated score.
    cv_results_ : dict of ndarray
        The scores and times of every candidate. scikit-learn documents the other attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from mercer import SVC, GridSearchCV
    >>> grid = {"C": [0.01, 1], "gamma": [0.1, 100]}
    >>> search = GridSearchCV(SVC(), grid, cv=5).fit(*load_iris(return_X_y=True))
    >>> search.best_params_
    {'C': 1, 'gamma': 0.1}
    >>> round(float(search.best_score_), 2)
    0.98
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> GridSearchCV:
        """Score every candidate on every split, and then refit the best on all the rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows.
        y : array-like or None, default=None
            The class or target of each row.
        **params : dict
            Passed on to the estimator's `fit`, the scorer and the splitter, as in scikit-learn.

        Returns
        -------
        self : GridSearchCV
            The fitted search.
        """
        X, y, params = _in_memory(self.estimator, X, y, params)
        if not self._can_share():
            super().fit(X, y, **params)
            return self

        scorer = check_scoring(self.estimator, self.scoring, raise_exc=self.error_score == "raise")
        candidates = list(ParameterGrid(self.param_grid))
        X, y = indexable(X, y)
        routed = _sklearn.route_parameters(self, _sklearn.index_parameters(X, params, None))
        splits = self._splits(X, y, routed.splitter.split)
        if self.verbose > 0:
            print(
                f"Fitting {len(splits)} folds for each of {len(candidates)} candidates, "
                f"totalling {len(splits) * len(candidates)} fits"
            )
        job = Job(
            estimator=clone(self.estimator),
            X=X,
            y=y,
            candidates=candidates,
            splits=splits,
            scoring=self.scoring,
            scorer=scorer,
            fit_params=routed.estimator.fit,
            score_params=routed.scorer.score,
            with_train=self.return_train_score,
            error_score=self.error_score,
            verbose=self.verbose,
        )
        cells = evaluate(job, self.n_jobs, self.pre_dispatch)
        _sklearn.report_failures(cells, self.error_score)

        metrics = metrics_by_name(self.scoring)
        self.multimetric_ = bool(metrics)
        scorers = {name: check_scoring(self.estimator, each) for name, each in metrics.items()}
        self.scorer_ = scorers or scorer
        self.cv_results_ = _sklearn.format_results(self, candidates, len(splits), cells)
        if self.refit or not self.multimetric_:
            self._choose(self.refit if self.multimetric_ else "score")
        if self.refit:
            self._refit(X, y, routed.estimator.fit)
        return self

    def _can_share(self) -> bool:
        if not _sklearn.has_search_parts() or _sklearn.has_callbacks(self):
            return False
        _sklearn.validate_search(self)
        metrics, refit = metrics_by_name(self.scoring), self.refit
        if metrics and not (refit is False or callable(refit) or refit in metrics):
            return False  # scikit-learn says what is wrong.
        scorings = list(metrics.values()) or [self.scoring]
        return can_share(self.estimator, list(ParameterGrid(self.param_grid)), scorings)

    def _splits(self, X: Any, y: Any, params: dict[str, Any]) -> list[tuple[Any, Any]]:
        splitter = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        self.n_splits_ = splitter.get_n_splits(X, y, **params)
        splits = list(splitter.split(X, y, **params))
        if len(splits) != self.n_splits_:
            raise ValueError(
                "cv.split and cv.get_n_splits return inconsistent results. "
                f"Expected {self.n_splits_} splits, got {len(splits)}"
            )
        if not splits:
            raise ValueError("No fits were performed, because cv gave no splits.")
        return splits

    def _choose(self, metric: Any) -> None:
        self.best_index_ = _sklearn.select_best(self, metric)
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        if not callable(self.refit):
            self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]

    def _refit(self, X: Any, y: Any, params: dict[str, Any]) -> None:
        best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
        started = time.perf_counter()
        best.fit(*((X,) if y is None else (X, y)), **params)
        self.best_estimator_, self.refit_time_ = best, time.perf_counter() - started
        if hasattr(best, "feature_names_in_"):
            self.feature_names_in_ = best.feature_names_in_


def _in_memory(estimator: Any, X: Any, y: Any, params: dict[str, Any]) -> tuple[Any, Any, Any]:
    """A search's inputs, computed together if they are Dask's and the estimator is local."""
    if not is_ours(last_step(estimator)):
        return X, y, params
    lazy = {name: value for name, value in params.items() if is_lazy(value)}
    X, y, *values = in_memory(X, y=y, **lazy)
    return X, y, params | dict(zip(lazy, values, strict=True))
