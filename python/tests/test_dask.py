"""The Dask estimators, against the same fits in one process, and on a cluster of processes."""

import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import accuracy_score, r2_score

import mercer

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
pd = pytest.importorskip("pandas")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 4))
VALUES = np.sin(X[:, 0]) + X[:, 1] / 2 + RANDOM.normal(size=120) / 10
CLASSES = np.array(["low", "mid", "top"])[np.digitize(VALUES, [-0.7, 0.2])]
WEIGHTS = RANDOM.integers(0, 3, 120)


def lazy(array, rows=50):
    return da.from_array(array, chunks=(rows, *[2] * (array.ndim - 1)))


def checkerboard(rows, seed):
    x = da.random.default_rng(seed).uniform(0, 3, size=(rows, 2), chunks=(rows // 6, 2))
    return x, x.astype(int).sum(axis=1) % 2


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as workers:
        yield workers


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as connection:
        connection.wait_for_workers(2)
        yield connection


@pytest.mark.parametrize(
    ("name", "y", "settings"),
    [
        ("SVC", CLASSES, {"class_weight": "balanced"}),
        ("SVC", CLASSES, {"class_weight": {"mid": 3}, "decision_function_shape": "ovo"}),
        ("SVC", VALUES > 0, {"n_jobs": 1}),
        ("SVR", VALUES, {}),
        ("KernelRidge", VALUES, {}),
        ("KernelRidge", np.c_[VALUES, X[:, 2]], {"alpha": [0.1, 2], "fit_intercept": True}),
    ],
)
def test_with_every_row_a_landmark_it_equals_the_local_fit(name, y, settings):
    settings = {"kernel": "rbf", "gamma": 0.5, "landmarks": 120, **settings}
    local = getattr(mercer, name)(**settings).fit(X, y, WEIGHTS)
    spread = getattr(mercer.dask, name)(**settings).fit(lazy(X), lazy(y, 33), WEIGHTS)
    method = "decision_function" if name == "SVC" else "predict"
    values, wanted = getattr(spread, method)(lazy(X)), getattr(local, method)(X)
    assert isinstance(values, da.Array)
    assert values.shape == wanted.shape
    assert_allclose(values.compute(), wanted, atol=1e-4)
    metric = accuracy_score if name == "SVC" else r2_score
    score = metric(y, local.predict(X), sample_weight=WEIGHTS)
    assert spread.score(lazy(X), y, lazy(WEIGHTS)) == pytest.approx(score, abs=1e-4)


def test_frames_with_text_and_an_empty_partition():
    word = np.where(CLASSES == "top", "banana", "cherry")
    frame = dd.from_pandas(pd.DataFrame({"a": X[:, 0], "word": word, "y": CLASSES}), npartitions=4)
    frame = frame.map_partitions(lambda part: part[part.index >= 30])
    kernel = "on(rbf(gamma=1), a) + on(normalized(spectrum(k=2)), word)"
    model = mercer.dask.SVC(kernel=kernel, landmarks=20).fit(frame[["a", "word"]], frame["y"])
    predicted = model.predict(frame[["a", "word"]]).compute()
    assert_array_equal(predicted == "top", CLASSES[30:] == "top")
    assert model.score(frame[["a", "word"]], frame["y"]) == np.mean(predicted == CLASSES[30:])


def test_a_rare_class_gets_a_landmark():
    y = np.arange(120) == 77
    model = mercer.dask.SVC(landmarks=3).fit(lazy(X), y)
    assert_array_equal(model.classes_, [False, True])
    assert len(model.support_vectors_) == 3


def test_the_model_is_an_ordinary_one(tmp_path):
    model = mercer.dask.SVR(landmarks=20).fit(lazy(X), VALUES)
    mercer.save(model, tmp_path / "m.mercer")
    loaded = mercer.load(tmp_path / "m.mercer")
    assert loaded.approximate_
    assert_array_equal(loaded.predict(X), model.predict(X))
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="y has shape"):
        mercer.dask.SVR().fit(lazy(X), VALUES[1:])
    with pytest.raises(ValueError, match="kernel matrix"):
        mercer.dask.SVR(kernel="precomputed").fit(lazy(X), VALUES)
    with pytest.raises(ValueError, match="sample_weight"):
        mercer.dask.SVR().fit(lazy(X), VALUES, -WEIGHTS)
    gap = X.copy()
    gap[119, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        mercer.dask.SVR(landmarks=2).fit(lazy(gap), VALUES)


def test_a_cluster_fits_and_survives_the_loss_of_a_worker(client, monkeypatch):
    (x, y), held_out = checkerboard(12_000, 1), checkerboard(3_000, 2)
    settings = {"landmarks": 60, "gamma": 2, "C": 10}
    whole = mercer.dask.SVC(**settings).fit(x, y)
    assert whole.score(*held_out) > 0.95

    partitions = mercer.dask._partitions.Partitions
    ask, sizes, lost = partitions.ask, [], []

    def ask_after_killing(*arguments):
        if len(sizes) == 4:
            holdings = client.has_what()
            lost.append(max(holdings, key=lambda worker: len(holdings[worker])))
            client.run(os._exit, 1, workers=lost, on_error="ignore")
        sizes.append((answer := ask(*arguments)).size)
        return answer

    monkeypatch.setattr(partitions, "ask", ask_after_killing)
    survivor = mercer.dask.SVC(**settings).fit(x, y)
    assert lost[0] not in client.nthreads()
    assert_array_equal(survivor.dual_coef_, whole.dual_coef_)
    # Nothing came back but gradients and triangles of Hessians.
    assert set(sizes) == {60 + 5, 61 * 62 // 2}
