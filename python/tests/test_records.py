"""A dict or a list of dicts predicts as the same rows do in a frame."""

import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

import mercer

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "mass": np.where(np.arange(60) % 7 == 0, np.nan, RANDOM.normal(size=60)),
        "count": RANDOM.integers(5, size=60),
        "shop": RANDOM.choice(["north", "south", None], 60),
        "weekend": RANDOM.random(60) < 0.4,
        "day": (np.datetime64("2024-01-01") + RANDOM.integers(400, size=60)).astype(str),
    }
)
Y = FRAME["count"] + FRAME["weekend"] + (FRAME["shop"] == "north") + RANDOM.random(60)
RECORDS = FRAME.to_dict("records")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module", params=["command", "auto", "prepare"])
def model(request, tmp_path_factory):
    if request.param == "auto":
        return mercer.AutoRegressor(cv=2).fit(FRAME, Y)
    if request.param == "prepare":
        return make_pipeline(mercer.Prepare(), mercer.SVR()).fit(RECORDS, Y)
    folder = tmp_path_factory.mktemp("records")
    FRAME.assign(y=Y).to_csv(folder / "d.csv", index=False)
    train = ["train", "d.csv", "--target", "y", "--learner", "svr", "-o", "m"]
    subprocess.run([sys.executable, "-m", "mercer", *train], cwd=folder, check=True)
    return mercer.load(folder / "m")


def test_raw_rows(model):
    wanted = model.predict(FRAME)
    assert_allclose(model.predict(RECORDS), wanted)
    assert_allclose([model.predict(record)[0] for record in RECORDS], wanted)
    shuffled = {"note": {"a": 1}, **dict(reversed(RECORDS[1].items()))}
    assert_allclose(model.predict(shuffled), wanted[1])
    typed = RECORDS[0] | {"mass": None, "day": date.fromisoformat(RECORDS[0]["day"])}
    assert_allclose(model.predict(typed), wanted[0])
    lacking = {name: cell for name, cell in RECORDS[0].items() if name != "mass"}
    assert_allclose(model.predict([lacking, RECORDS[1]]), wanted[:2])

    for rows, message in [
        (lacking, 'no column "mass"'),
        (RECORDS[1] | {"count": "many"}, '"count": "many" is not a number'),
        (RECORDS[1] | {"mass": np.inf}, '"mass" is infinite'),
        ([RECORDS[1], [1, 2]], "row 1 of X is a list"),
        (FRAME.to_dict("list"), "a dict is one row"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(rows)


def test_one_row_of_plain_values_is_read_as_a_list_of_rows_is(tmp_path):
    table = FRAME.drop(columns="day")
    table.assign(y=Y).to_csv(tmp_path / "d.csv", index=False)
    train = ["train", "d.csv", "--type", "count=category", "--learner", "svr", "-o", "m"]
    subprocess.run([sys.executable, "-m", "mercer", *train], cwd=tmp_path, check=True)
    model, rows = mercer.load(tmp_path / "m"), table.to_dict("records")
    rows += [rows[1] | {"mass": None, "shop": None}, rows[1] | {"mass": True, "weekend": None}]
    assert_allclose([model.predict(row)[0] for row in rows], model.predict(rows))
    assert model.predict({name.upper(): cell for name, cell in rows[1].items()}) == model.predict(
        rows[1]
    )
    with pytest.raises(ValueError, match='"mass" is infinite'):
        model.predict(rows[1] | {"mass": np.inf})


@pytest.mark.parametrize("kernel", ["rbf", "rbf() + spectrum(k=2)"])
def test_an_estimator_that_was_fitted_to_a_frame(kernel):
    frame = FRAME[["weekend", "count"] if kernel == "rbf" else ["day", "count"]]
    model = mercer.SVR(kernel=kernel).fit(frame, Y)
    assert_allclose(model.predict(RECORDS), model.predict(frame))
    assert_allclose(model.predict(RECORDS[3]), model.predict(frame)[3])
    with pytest.raises(ValueError, match=r"row 0 of X lacks \['count'\]"):
        model.predict({"weekend": True, "day": "2024-01-01"})


def test_dicts_need_names():
    with pytest.raises(ValueError, match="without names"):
        mercer.SVR().fit(np.eye(2), [0, 1]).predict({"a": 1, "b": 2})
