"""mercer.GridSearchCV against scikit-learn's, on its estimators and on ours."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context, kernel_ridge, model_selection, svm
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_classification, make_regression
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, get_scorer, make_scorer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mercer
from mercer._search import spread
from mercer.kernels import Spectrum

X, y = make_classification(150, 6, n_informative=4, n_classes=3, flip_y=0.1, random_state=0)
XR, YR = make_regression(100, 4, noise=10, random_state=0)
WEIGHTS = np.random.default_rng(0).integers(0, 4, 150).astype(float)
GRID = {"C": [10, 0.1, 1], "gamma": ["scale", 0.5]}


@pytest.fixture
def alone(monkeypatch):
    """The cells that were fitted one at a time."""
    places, plain_cell = [], spread.plain_cell
    monkeypatch.setattr(spread, "plain_cell", lambda *a: places.append(a[1]) or plain_cell(*a))
    return places


def compare(estimator, grid, X, y, *, peer=None, fit=None, atol=1e-6, **settings):
    settings, fit = {"cv": 3, **settings}, fit or {}
    ours = mercer.GridSearchCV(estimator, grid, **settings).fit(X, y, **fit)
    peer = estimator if peer is None else peer
    theirs = model_selection.GridSearchCV(peer, grid, **settings).fit(X, y, **fit)
    assert list(ours.cv_results_) == list(theirs.cv_results_)
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    for key, wanted in theirs.cv_results_.items():
        if "_test_" in key or "_train_" in key:
            assert_allclose(ours.cv_results_[key], wanted, atol=atol, err_msg=key)
    assert {n for n in vars(ours) if n[-1] == "_"} == {n for n in vars(theirs) if n[-1] == "_"}
    assert getattr(ours, "best_index_", None) == getattr(theirs, "best_index_", None)
    return ours


def test_every_cell_is_scikit_learns(alone):
    names = np.array(["ash", "birch", "cedar"])[y]
    search = compare(mercer.SVC(), GRID, X, names, peer=svm.SVC(tol=1e-9), return_train_score=True)
    best = mercer.SVC(**search.best_params_).fit(X, names)
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), best.predict(X))
    compare(mercer.SVR(), GRID, XR, YR, peer=svm.SVR(tol=1e-9), atol=1e-5)
    alphas = {"alpha": np.logspace(-4, 2, 40).tolist(), "kernel": ["rbf"]}
    compare(mercer.KernelRidge(), alphas, XR, np.c_[YR, YR**2], peer=kernel_ridge.KernelRidge())
    assert not alone


@pytest.mark.parametrize(
    "scoring",
    ["roc_auc_ovo", "neg_log_loss", "top_k_accuracy", make_scorer(f1_score, average="macro")],
)
def test_scorers_that_need_probabilities_or_decision_values(scoring, alone):
    compare(mercer.SVC(probability=True, random_state=0), GRID, X, y, scoring=scoring)
    assert not alone


@pytest.mark.parametrize("refit", ["auc", False, lambda results: 2])
def test_several_metrics(refit, alone):
    scoring = {"auc": "roc_auc", "accuracy": "accuracy"}
    compare(mercer.SVC(), GRID, X, y == 0, scoring=scoring, refit=refit)
    assert not alone


@pytest.mark.parametrize(
    ("estimator", "grid", "target"),
    [
        (mercer.SVC(break_ties=True), {"class_weight": [None, "balanced", {0: 3}]}, y),
        (mercer.SVC(), [{"kernel": ["linear"]}, {"kernel": ["poly"], "degree": [2, 3]}], y),
        (mercer.SVC(landmarks=20, random_state=0), {"C": [1, 10]}, y),
        (mercer.NuSVC(), {"nu": [0.3, 0.6]}, y),
        (mercer.NuSVR(), {"nu": [0.3, 0.6], "C": [1, 3]}, X[:, 0]),
        (mercer.LinearSVC(random_state=0), {"C": [0.1, 1]}, y),
        (mercer.KernelRidgeClassifier(), {"alpha": [0.1, 1]}, y),
    ],
)
def test_every_learner_with_weights_and_sparse_rows(estimator, grid, target, alone):
    compare(estimator, grid, sparse.csr_matrix(X), target, fit={"sample_weight": WEIGHTS})
    assert not alone


def test_one_class_strings_and_precomputed_kernels(alone):
    compare(mercer.OneClassSVM(), {"nu": [0.1, 0.5]}, X, 1 - 2 * (y == 0), scoring="roc_auc")
    compare(mercer.SVC(kernel="precomputed"), {"C": [1, 10]}, rbf_kernel(X), y)
    compare(mercer.SVC(kernel=rbf_kernel), {"C": [1, 10]}, X, y)
    rng = np.random.default_rng(1)
    words = ["".join(rng.choice(list("ACGTT"[: 3 + label]), 12)) for label in y]
    compare(mercer.SVC(kernel=Spectrum(k=2)), {"kernel__k": [2, 3], "C": [0.1, 1]}, words, y)
    assert not alone


@pytest.mark.filterwarnings("ignore:.*(singular|valid|definite)")
def test_a_gram_matrix_from_python_follows_each_candidates_parameters(alone):
    grid = {"kernel": ["poly"], "degree": [0.5, 1.5], "gamma": [0.1, 1], "alpha": [1, 10]}
    compare(mercer.KernelRidge(), grid, np.abs(XR), YR, peer=kernel_ridge.KernelRidge())
    assert not alone


def test_a_pipeline_runs_its_first_steps_once_for_each_fold(alone):
    calls = []

    class Counted(StandardScaler):
        def fit(self, X, y=None):
            calls.append(len(X))
            return super().fit(X)

    grid = {f"svc__{name}": values for name, values in GRID.items()}
    mercer.GridSearchCV(make_pipeline(Counted(), mercer.SVC()), grid, cv=3).fit(X, y)
    assert calls == [100, 100, 100, 150]

    frame = pd.DataFrame(X * [1, 10, 100, 1, 1, 1], columns=list("abcdef"))
    columns = make_column_transformer((StandardScaler(), list("abcd")))
    pipeline = Pipeline([("scale", columns), ("pca", PCA()), ("svc", mercer.SVC())])
    grid |= {"pca__n_components": [2, 3], "scale": [columns, MinMaxScaler()]}
    fit = {"svc__sample_weight": WEIGHTS}
    compare(pipeline, grid, frame, pd.Series(y), fit=fit, return_train_score=True)
    assert not alone


def test_routed_weights_groups_and_repeated_rows(alone):
    with config_context(enable_metadata_routing=True):
        svc = mercer.SVC().set_fit_request(sample_weight=True)
        scoring = get_scorer("accuracy").set_score_request(sample_weight=True)
        fit = {"sample_weight": WEIGHTS, "groups": np.arange(150) % 7}
        compare(svc, GRID, X, y, fit=fit, scoring=scoring, cv=model_selection.GroupKFold(3))
    drawn = np.random.default_rng(2).integers(0, 100, 100)
    compare(mercer.SVC(), GRID, X, y, cv=[(drawn, np.arange(100, 150))])
    assert not alone


def test_what_cannot_be_shared_still_gets_the_right_answer(alone):
    compare(LogisticRegression(), {"C": [0.1, 1]}, X, y)
    compare(mercer.SVC(), GRID, X, y, scoring=lambda model, X, y: -len(model.support_))
    mixed = {"last": [mercer.SVC(), LogisticRegression()], "last__C": [0.1, 1]}
    compare(Pipeline([("scale", StandardScaler()), ("last", mercer.SVC())]), mixed, X, y)
    assert {candidate for candidate, _ in alone} == {2, 3}
    # Unshuffled, each fold of iris lacks a class.
    compare(mercer.SVC(), GRID, *load_iris(return_X_y=True), cv=model_selection.KFold(3))


def test_failures_and_warnings_are_reported_as_scikit_learn_does():
    grid = {"nu": [-1, 0.2, 0.99]}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        search = compare(mercer.NuSVC(), grid, X, y == 0, error_score=-7)
    assert [warning.category for warning in caught].count(FitFailedWarning) == 2
    assert_array_equal(search.cv_results_["mean_test_score"] == -7, [True, False, True])
    with pytest.raises(ValueError, match="infeasible"):
        mercer.GridSearchCV(mercer.NuSVC(), {"nu": [0.99]}, error_score="raise").fit(X, y == 0)
    with pytest.raises(ValueError, match="Invalid parameter 'depth'"):
        mercer.GridSearchCV(mercer.SVC(), {"depth": [1]}).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        mercer.GridSearchCV(mercer.SVC(), GRID).fit(X * np.nan, y)
    with pytest.warns(ConvergenceWarning):
        mercer.GridSearchCV(mercer.SVC(max_iter=2), GRID, refit=False).fit(X, y)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.usefixtures("_array_api")
@parametrize_with_checks([mercer.GridSearchCV(mercer.SVR(), {"C": [9]}, cv=2, error_score="raise")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
def test_a_search_spreads_over_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    from joblib import parallel_config

    pipeline = make_pipeline(StandardScaler(), mercer.SVC())
    grid = {f"svc__{name}": values for name, values in GRID.items()}
    local = mercer.GridSearchCV(pipeline, grid).fit(X, y)
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client, parallel_config(backend="dask"):
        spread_out = mercer.GridSearchCV(pipeline, grid).fit(X, y)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(tasks) == 2
    assert min(tasks.values()) > 0
    assert_allclose(spread_out.cv_results_["mean_test_score"], local.cv_results_["mean_test_score"])
