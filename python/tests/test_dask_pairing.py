"""Rows keep their targets and weights, though Dask orders them anew in every run."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score

import mercer

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
pd = pytest.importorskip("pandas")

RANDOM = np.random.default_rng(0)
COLUMNS = ["a", "b"]
TABLE = pd.DataFrame(RANDOM.normal(size=(60, 2)), columns=COLUMNS).assign(
    key=np.arange(60), y=lambda t: np.sin(t.a) + t.b, w=RANDOM.integers(1, 9, 60)
)
SETTINGS = {"kernel": "rbf", "gamma": 0.5, "landmarks": 60}
SEEDS = itertools.count()


def frame(columns=TABLE.columns):
    return dd.from_pandas(TABLE[columns], npartitions=4)


def reorder(block):
    """Gives another order at each call, as a shuffle may."""
    order = np.random.default_rng(next(SEEDS)).permutation(len(block))
    return block.iloc[order].reset_index(drop=True) if hasattr(block, "iloc") else block[order]


def apart(rows):
    return rows[COLUMNS], rows["y"], rows["w"]


def of_arrays(recut):
    rows = da.from_array(TABLE[[*COLUMNS, "y", "w"]].to_numpy(), chunks=(25, 4)).map_blocks(reorder)
    return rows[:, :2], rows[:, 2].rechunk(recut), rows[:, 3]


INPUTS = {
    "shuffled": lambda: apart(frame().shuffle("key")),
    "merged": lambda: apart(frame(["key", "a", "y"]).merge(frame(["key", "b", "w"]), on="key")),
    "sorted with ties": lambda: apart(frame().sort_values("w")),
    "reordered": lambda: apart(frame().map_partitions(reorder)),
    "arrays": lambda: of_arrays(25),
    "arrays in other blocks": lambda: of_arrays(7),
}


def assert_paired(library, X, y, weights):
    known = apart(TABLE)
    wanted = mercer.KernelRidge(**SETTINGS).fit(*known).predict(known[0])
    model = library.KernelRidge(**SETTINGS).fit(X, y, weights)
    rows = known[0] if hasattr(X, "columns") else known[0].to_numpy()
    assert_allclose(model.predict(rows), wanted, atol=1e-4)
    score = r2_score(known[1], wanted, sample_weight=known[2])
    assert model.score(X, y, weights) == pytest.approx(score, abs=1e-4)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("library", [mercer.dask, mercer], ids=["spread", "local"])
@pytest.mark.parametrize("name", INPUTS)
def test_fit_and_score(library, name):
    assert_paired(library, *INPUTS[name]())


def test_on_a_cluster():
    with distributed.Client(
        processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ):
        for name in ("shuffled", "merged", "reordered"):
            assert_paired(mercer.dask, *INPUTS[name]())


def test_a_folder_of_parquet_files(tmp_path):
    frame().to_parquet(tmp_path)
    assert_paired(mercer.dask, *apart(dd.read_parquet(tmp_path)))


def test_classes_margins_and_searches():
    X, _, weights = apart(rows := frame().map_partitions(reorder))
    y = rows["a"] > 0
    assert mercer.dask.SVC(C=1e3, landmarks=60).fit(X, y).score(X, y, weights) == 1
    search = mercer.GridSearchCV(mercer.SVC(kernel="linear"), {"C": [1e3]}, cv=2)
    assert search.fit(X, y, sample_weight=weights).best_score_ > 0.9
    assert mercer.margins(search, X, y).functional.min() > 0


def test_what_cannot_be_paired_is_refused():
    model, shuffled = mercer.dask.SVR(), frame().shuffle("key")
    with pytest.raises(ValueError, match=r"separate shuffles.*persist"):
        model.fit(shuffled[COLUMNS].to_dask_array(), shuffled["y"].to_dask_array())
    with pytest.raises(ValueError, match="same index in different orders"):
        model.fit(frame(COLUMNS).map_partitions(lambda part: part[::-1]), TABLE["y"])
    with pytest.warns(UserWarning, match="same shuffle"):
        model.fit(shuffled[COLUMNS], TABLE["y"].to_numpy())
    with pytest.raises(ValueError, match=r"y has shape \(59,\)"):
        model.fit(frame(COLUMNS), frame()["y"].loc[1:])


@pytest.mark.parametrize("y", [np.full(60, 0.1), 1e8 + TABLE["y"].to_numpy()])
def test_r_squared_of_a_constant_or_distant_target(y):
    X = TABLE[COLUMNS].to_numpy()
    model = mercer.dask.SVR(landmarks=10).fit(X, y + X[:, 0] / 2)
    wanted = r2_score(y, model.predict(X)) if y.std() > 0.1 else 0
    assert model.score(da.from_array(X, chunks=(7, 2)), y) == pytest.approx(wanted)
