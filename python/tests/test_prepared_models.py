"""Whatever reads a model's preparation, where that has curves or added columns."""

import json
import re
import zlib

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import rankdata
from sklearn import svm
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import scale

import mercer

RANDOM = np.random.RandomState(0)
FRAME = pd.DataFrame(
    {
        "income": np.round(np.exp(8 + 2 * RANDOM.randn(50)), 2),
        "at": pd.date_range("1969-06-01", periods=50, freq="317h"),
        "kind": RANDOM.choice(["a", "b"], 50),
        "balance": np.round(RANDOM.standard_cauchy(50), 1),
    }
)
Y = 1000 * (np.log(FRAME.income) + np.tanh(FRAME.balance))
# Inside the training range, far outside it, and missing.
NEW = FRAME[:5].assign(income=[1234.5, 0, -7, 3e12, np.nan], balance=[0, -1e6, 2.25, 1e6, np.nan])
CURVES = pytest.mark.parametrize("rule", ["log", "quantile"])

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def onnx_predictions(model, X, **categories):
    graph = mercer.to_onnx(model)
    onnx.checker.check_model(graph, full_check=True)
    return onnxruntime.InferenceSession(graph).run(None, {"X": X, **categories})[0].ravel()


def assert_onnx_agrees(model, frame):
    days = (frame["at"] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    X, kind = np.c_[frame.income, days, frame.balance], frame.kind.to_numpy(dtype=object)
    assert_allclose(onnx_predictions(model, X, kind=kind), model.predict(frame), rtol=1e-9)


def header(file):
    return json.loads(file[8 : 8 + int.from_bytes(file[:8], "little")])


def envelope(file):
    return json.loads(header(file)["__metadata__"]["mercer"])


@pytest.fixture
def train(command, tmp_path):
    """Trains on the frame, and gives the model's path and the summary."""

    def run(*flags):
        FRAME.assign(y=Y).to_csv(tmp_path / "data.csv", index=False)
        path = tmp_path / "m.mercer"
        return path, command("train", tmp_path / "data.csv", "-o", path, *flags)

    return run


@pytest.mark.parametrize(("rule", "curve"), [("log", np.log), ("quantile", rankdata)])
def test_the_fit_is_that_of_curved_columns_and_a_standard_target(train, rule, curve):
    path, summary = train("--scale", rule, "--drop", "kind,balance", "--kernel", "rbf(gamma=1)")
    assert re.search(r"1 standardised (on a log scale|as ranks): income", summary)
    assert "1 standardised: at" in summary
    assert "curves" in envelope(path.read_bytes())["requires"]
    X = scale(np.c_[curve(FRAME.income), np.arange(50)])
    peer = svm.SVR(gamma=1, tol=1e-6).fit(X, scale(Y)).predict(X)
    assert_allclose((mercer.load(path).predict(FRAME) - Y.mean()) / Y.std(ddof=0), peer, atol=5e-3)


@CURVES
def test_explanations_and_exports(train, command, rule, tmp_path):
    path, _ = train("--scale", rule)
    assert_onnx_agrees(mercer.load(path), NEW)
    NEW.to_csv(tmp_path / "new.csv", index=False)
    for row in range(4):
        said = command("explain", path, tmp_path / "new.csv", "--row", row + 1, "--json")
        values = {each["name"]: each["value"] for each in json.loads(said)["features"]}
        assert float(values["income"]) == NEW.income[row]
        assert float(values["balance"]) == NEW.balance[row]


@CURVES
def test_what_needs_a_straight_scaling_refuses(train, command, rule, tmp_path):
    path, _ = train("--scale", rule, "--drop", "kind", "--kernel", "linear()")
    with pytest.raises(ValueError, match="no polynomial"):
        mercer.monomial_weights(mercer.load(path))
    export = ["export", path, "--to", "libsvm", "-o", tmp_path / "out"]
    for flags in ([], ["--ranges", tmp_path / "ranges"]):
        assert "svm-scale cannot" in command(*export, *flags, fails=True)


@CURVES
def test_an_axis_is_in_the_columns_own_unit(train, rule):
    model = mercer.load(train("--scale", rule, "--drop", "at,kind,balance")[0])
    svg = mercer.plot(model, FRAME, Y).to_svg()
    texts = re.findall(r'<text x="([\d.]+)" y="([\d.]+)"[^>]*>([\d.]+)<', svg)
    bottom = max(float(y) for _, y, _ in texts)
    places, values = np.array([(x, t) for x, y, t in texts if float(y) == bottom], float).T
    assert len(values) >= 5
    scaled = mercer.Prepare(scale=rule).fit(FRAME[["income"]]).transform(values[:, None]).ravel()
    assert np.corrcoef(places, scaled)[0, 1] > 0.99999


@CURVES
def test_a_libsvm_file_counts_its_zeros(command, rule, tmp_path):
    X = np.c_[FRAME.income * (FRAME.kind == "a"), np.zeros(50), FRAME.balance]
    dump_svmlight_file(X, Y, str(tmp_path / "data.libsvm"), zero_based=False)
    command("train", tmp_path / "data.libsvm", "--scale", rule, "-o", tmp_path / "m.mercer")
    model = mercer.load(tmp_path / "m.mercer")
    prepared = mercer.Prepare(scale=rule).fit_transform(X)
    assert_allclose(model.support_vectors_.toarray()[:, [0, 2]], prepared[model.support_])
    assert_allclose(onnx_predictions(model, 3 * X - 1), model.predict(3 * X - 1), rtol=1e-9)


@pytest.fixture
def with_added_columns(tmp_path):
    """A frame with missing values, and a linear model whose file has `Prepare`'s preparation."""
    frame = FRAME.copy()
    frame.loc[::7, "income"] = frame.loc[1::9, "at"] = None
    prepare, path = mercer.Prepare().fit(frame), tmp_path / "m.mercer"
    assert "added_columns" in envelope(prepare._saved)["requires"]
    bare = mercer.KernelRidge().fit(prepare.transform(frame), Y)
    mercer.save(bare, path)
    file = path.read_bytes()
    tensors, stored = header(file), envelope(file) | {"checksum": "0" * 8}
    stored["model"]["preparation"] = envelope(prepare._saved)["model"]
    tensors["__metadata__"]["mercer"] = json.dumps(stored, separators=(",", ":"))
    text = json.dumps(tensors, separators=(",", ":")).encode()
    arrays = file[8 + int.from_bytes(file[:8], "little") :]
    file = len(text).to_bytes(8, "little") + text + arrays
    path.write_bytes(file[:51] + f"{zlib.crc32(file):08x}".encode() + file[59:])
    assert_allclose(mercer.load(path).predict(frame), bare.predict(prepare.transform(frame)))
    return frame, path


def test_added_columns_belong_to_the_users_column(with_added_columns, command, tmp_path):
    frame, path = with_added_columns
    model = mercer.load(path)
    assert_onnx_agrees(model, frame)
    frame.to_csv(tmp_path / "new.csv", index=False)
    said = json.loads(command("explain", path, tmp_path / "new.csv", "--row", 1, "--json"))
    values = {each["name"]: each["value"] for each in said["features"]}
    assert values.keys() == set(frame.columns)
    assert (values["income"], values["at"]) == ("(missing)", "1969-06-01")
    assert ">income<" in mercer.plot(model, frame, Y, columns=["income"]).to_svg()

    weights = mercer.monomial_weights(model)
    rows = frame.iloc[[2, 2, 2]].assign(income=[frame.income.mean(), np.nan, 0])
    mean, missing, zero = model.predict(rows)
    assert missing - mean == pytest.approx(weights["income (missing)"])
    assert mean - zero == pytest.approx(weights["income"] * frame.income.mean())
