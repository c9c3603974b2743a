"""ONNX exports, run by onnxruntime, and LIBSVM models in Python."""

import io
import json
import subprocess
import sys
import zlib

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import dump_svmlight_file, make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mercer

ALL, CLASSES = make_blobs(140, 4, centers=4, cluster_std=0.6, center_box=(-1, 1), random_state=0)
X, NEW, Y = ALL[:100], ALL[100:], CLASSES[:100]
VALUES = np.sin(X[:, 0]) + X[:, 1] * X[:, 2]
KERNELS = {
    "linear": "linear()",
    "poly": "poly(degree=3, gamma=0.3, coef0=-0.2)",
    "rbf": "rbf(gamma=0.4)",
    "sigmoid": "sigmoid(gamma=0.02, coef0=0.1)",
}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def run(graph, inputs):
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, inputs), strict=True))


def command(*arguments):
    return subprocess.check_output(
        [sys.executable, "-m", "mercer", *map(str, arguments)], encoding="utf-8"
    )


def checksum(data):
    return f"{zlib.crc32(data[:51] + b'0' * 8 + data[59:]):08x}"


def assert_reproduced(model, rows=NEW, dtype="float64", tolerance=1e-6):
    found = run(mercer.to_onnx(model, dtype=dtype), {"X": rows.astype(dtype)})
    if is_regressor(model):
        wanted = model.predict(rows).reshape(len(rows), -1)
        assert_allclose(found["prediction"], wanted, atol=tolerance)
        return
    assert_array_equal(found["label"], model.predict(rows))
    if getattr(model, "decision_function_shape", "") == "ovo" and len(model.classes_) > 2:
        assert_allclose(found["scores"], -model.decision_function(rows), atol=tolerance)
    elif found["scores"].shape[1] == 1 or found["scores"].shape[1] == len(model.classes_):
        assert_allclose(found["scores"].squeeze(), model.decision_function(rows), atol=tolerance)
    if getattr(model, "probability", False):
        assert_allclose(found["probabilities"], model.predict_proba(rows), atol=tolerance)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "model",
    [
        mercer.SVC(decision_function_shape="ovo"),
        mercer.SVC(decision_function_shape="ovo", probability=True),
        mercer.NuSVC(nu=0.7, decision_function_shape="ovo"),
        mercer.SVR(),
        mercer.NuSVR(),
        mercer.OneClassSVM(),
        mercer.KernelRidge(),
        mercer.KernelRidgeClassifier(),
        mercer.KernelPerceptron(),
    ],
    ids=repr,
)
def test_every_learner_with_every_kernel(model, kernel):
    model = clone(model).set_params(kernel=KERNELS[kernel])
    for y in (Y, Y % 2) if is_classifier(model) else (VALUES,):
        assert_reproduced(model.fit(X, y))


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (mercer.LinearSVC(), np.array(["a", "=b", "ç", ""])[Y]),
        (mercer.LinearSVC(), Y > 1),
        (mercer.LinearSVR(), VALUES),
        (mercer.SVC(), (Y > 1) * 2.0),
        (mercer.SVC(landmarks=20, decision_function_shape="ovo"), Y),
        (mercer.KernelRidge(kernel="rbf"), np.c_[VALUES, Y]),
        (mercer.SVR(epsilon=100), VALUES),
    ],
)
def test_other_shapes_of_model(model, y):
    assert_reproduced(model.fit(X, y))
    assert_reproduced(model.fit(sparse.csr_array(X), y))


@pytest.mark.parametrize("kernel", KERNELS)
def test_float32(kernel):
    model = mercer.SVC(kernel=KERNELS[kernel], probability=True, decision_function_shape="ovo")
    assert_reproduced(model.fit(X, Y), dtype="float32", tolerance=1e-3)


@pytest.mark.parametrize(
    "kernel",
    [
        "laplacian(length_scale=[1, 2, 3, 4])",
        "matern(nu=0.5) + 0.3 * matern(nu=1.5, length_scale=[2]) * matern(nu=2.5)",
        "rational_quadratic(alpha=0.5) + rational_quadratic(alpha=1e7)",
        "on(periodic(period=0.7), 2) * on(on(rbf(), 2, 1), 4, 1, 3) + 2",
        "chi2(gamma=0.5) + intersection()",
        "normalized(linear() * intersection()) + normalized(normalized(poly(coef0=1)) + 1)",
        "exp(0.1 * linear()) + (0.1 * linear() + 1) ^ 3 + 3 * on(linear(), 3)",
        "normalized(projected(linear(), [[1, 0], [2, 3], [0, -1], [0.5, 0]]))",
        "warped(laplacian() + linear(), [4, 1, 1], [[0, 1, 2], [0.5], [0, 1]], "
        "[[0, 3, 2], [7], [1, 0]])",
    ],
)
def test_every_kernel_on_numbers(kernel):
    rows, new = abs(X), np.r_[abs(NEW), abs(X[:5]), np.zeros((1, 4))]
    rows[0], rows[::3, 2] = 0, 0
    model = mercer.KernelRidge(kernel=kernel, alpha=0.1).fit(rows, np.c_[VALUES, Y])
    assert_reproduced(model, new, tolerance=1e-9)
    assert_reproduced(model, new, dtype="float32", tolerance=2e-3)


@pytest.mark.parametrize("count", [0, 1, 218, 219, 1001])
def test_a_large_model_takes_any_number_of_rows_in_batches(count):
    rows, new = np.split(np.random.default_rng(0).normal(size=(1061, 40)), [60])
    model = mercer.KernelRidge(kernel="laplacian() + linear()").fit(rows, rows[:, :2])
    graph = mercer.to_onnx(model)
    assert "Scan" in {node.op_type for node in onnx.load_from_string(graph).graph.node}
    found = run(graph, {"X": new[:count]})["prediction"]
    assert_allclose(found, model.predict(new)[:count], atol=1e-9)


@pytest.mark.parametrize("y", [VALUES, Y % 2, Y], ids=["values", "two", "four"])
def test_auto_with_its_preparation(y):
    table = pd.DataFrame(ALL, columns=list("abcd")).assign(
        b=np.where(np.arange(140) % 9 == 0, np.nan, ALL[:, 1]),
        weekend=ALL[:, 0] > 0,
        shop=pd.Categorical(CLASSES % 3),
    )
    model = (mercer.AutoRegressor if y is VALUES else mercer.AutoClassifier)(cv=2)
    graph = mercer.to_onnx(model.fit(table[:100], y))
    described = onnxruntime.InferenceSession(graph).get_modelmeta().custom_metadata_map
    categories = json.loads(described["categories"])
    assert categories == {"weekend": ["False", "True"], "shop": ["0", "1", "2"]}
    inputs = {name: table[name].astype(str).to_numpy(object) for name in categories}
    found = run(graph, inputs | {"X": table[json.loads(described["columns"])].to_numpy()})
    if y is VALUES:
        assert_allclose(found["prediction"].ravel(), model.predict(table), atol=1e-3)
    else:
        assert_array_equal(found["label"], model.predict(table))
        assert_allclose(found["probabilities"], model.predict_proba(table), atol=1e-3)


def test_a_category_is_found_in_its_usual_spellings(tmp_path):
    rows = {"weekend": ["TRUE", "FALSE"] * 6, "size": ["s", "S", "2"] * 4, "y": np.arange(12.5, 24)}
    pd.DataFrame(rows).to_csv(tmp_path / "d.csv", index=False)
    command(
        "train", tmp_path / "d.csv", "--target", "y", "--learner", "ridge", "-o", tmp_path / "m"
    )
    model = mercer.load(tmp_path / "m")
    new = {"weekend": ["True", "true", "False", "FALSE"], "size": ["s", "S", "2.0", "m"]}
    found = run(mercer.to_onnx(model), new)["prediction"].ravel()
    assert_allclose(found, model.predict(pd.DataFrame(new)), atol=1e-9)
    assert len(set(found)) == 4


@pytest.mark.parametrize("shifts", [[1e9], [0, 1e7]])
def test_rows_far_from_the_origin(shifts):
    rows = np.concatenate([np.arange(4.0) + shift for shift in shifts])[:, None]
    model = mercer.SVC(C=10, gamma=1).fit(rows, [0, 1] * (len(rows) // 2))
    assert_reproduced(model, rows + 0.25)


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("kind", ["--probabilities"]),
        ("kind", ["--learner", "linear-svc"]),
        ("price", []),
        ("price", ["--learner", "linear-svr"]),
    ],
)
def test_a_table_brings_its_preparation(tmp_path, target, flags):
    table = pd.DataFrame(
        {
            "label": np.array(["north", "south", "east"])[(ALL[:, 3] * 5).astype(int) % 3],
            "mass": np.where(np.arange(140) % 9 == 0, np.nan, 4000 + 800 * ALL[:, 0]),
            "same": 1,
            "kind": np.array(["a", "b", "c", "d"])[CLASSES],
            "depth": ALL[:, 1],
            "price": 1e3 * ALL[:, 2],
        }
    )
    new = table[100:].copy()
    new.loc[[101, 102], "label"] = ["west", ""]
    table[:100].to_csv(tmp_path / "train.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    model, graph = tmp_path / "m.mercer", tmp_path / "m.onnx"
    command("train", tmp_path / "train.csv", "--target", target, "-o", model, *flags)
    command("export", model, "--to", "onnx", "-o", graph)
    assert mercer.to_onnx(mercer.load(model)) == graph.read_bytes()

    described = onnxruntime.InferenceSession(graph).get_modelmeta().custom_metadata_map
    inputs = {"X": new[json.loads(described["columns"])].to_numpy(), "_label": list(new["label"])}
    found = run(graph, inputs if target == "kind" else inputs | {"kind": list(new["kind"])})
    asked = [flag for flag in flags if flag == "--probabilities"]
    wanted = pd.read_csv(io.StringIO(command("predict", model, tmp_path / "new.csv", *asked)))
    if target == "kind":
        assert_array_equal(found["label"], wanted.pop("prediction"))
        if asked:
            assert_allclose(found["probabilities"], wanted, atol=1e-6)
    else:
        assert_allclose(found["prediction"], wanted, rtol=1e-6)


def test_probabilities_for_each_class(tmp_path):
    # No learner makes these yet, but a file may hold them. Three classes have three pairs.
    mercer.save(mercer.SVC(probability=True).fit(X, Y % 3), tmp_path / "m")
    data = (tmp_path / "m").read_bytes()
    length = int.from_bytes(data[:8], "little") + 1
    data = length.to_bytes(8, "little") + data[8:].replace(b"one_vs_one", b"one_vs_rest", 1)
    (tmp_path / "m").write_bytes(data[:51] + checksum(data).encode() + data[59:])
    model = mercer.load(tmp_path / "m")
    found = run(mercer.to_onnx(model), {"X": NEW})
    assert_allclose(found["probabilities"], model.predict_proba(NEW), atol=1e-6)


def test_a_scaled_one_class_model_with_probabilities(tmp_path):
    rows = np.c_[X[:, :2], np.full(100, 7), X[:, 2]]
    dump_svmlight_file(rows, Y, str(tmp_path / "train"), zero_based=False)
    dump_svmlight_file(NEW, CLASSES[100:], str(tmp_path / "new"), zero_based=False)
    flags = ["--learner", "one-class", "--scale", "range", "--probabilities"]
    command("train", tmp_path / "train", *flags, "-o", tmp_path / "m")
    command("export", tmp_path / "m", "-o", tmp_path / "m.onnx")
    printed = command("predict", tmp_path / "m", tmp_path / "new", "--probabilities")
    wanted, found = pd.read_csv(io.StringIO(printed)), run(tmp_path / "m.onnx", {"X": NEW})
    assert_array_equal(found["label"], wanted.pop("prediction"))
    assert_allclose(found["probabilities"], wanted, atol=1e-9)


@pytest.mark.parametrize(
    ("kernel", "rows"), [("spectrum(k=1)", ["ab"[c % 2] for c in Y]), ("precomputed", X @ X.T)]
)
def test_other_kernels_are_refused_by_name(kernel, rows):
    model = mercer.SVC(kernel=kernel).fit(rows, Y)
    with pytest.raises(ValueError, match=rf"{kernel[:3]}.* cannot be exported"):
        mercer.to_onnx(model)


def test_a_pipeline_that_starts_with_prepare():
    assert_reproduced(make_pipeline(mercer.Prepare("range"), mercer.SVR()).fit(X, VALUES))


def test_what_is_no_model_is_refused():
    with pytest.raises(NotFittedError):
        mercer.to_onnx(mercer.SVC())
    with pytest.raises(TypeError, match="Pipeline"):
        mercer.to_onnx(make_pipeline(StandardScaler(), mercer.SVC()).fit(X, Y))
    with pytest.raises(ValueError, match="dtype"):
        mercer.to_onnx(mercer.SVC().fit(X, Y), dtype="int32")


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize(
    ("svm_type", "peer", "y"),
    [
        (0, sklearn.svm.SVC, np.where(Y > 1, 1, -1)),
        (0, sklearn.svm.SVC, 3 - Y),
        (1, sklearn.svm.NuSVC, Y % 2),
        (2, sklearn.svm.OneClassSVM, Y),
        (3, sklearn.svm.SVR, VALUES),
        (4, sklearn.svm.NuSVR, VALUES),
    ],
)
def test_load_opens_libsvm_models(tmp_path, svm_type, peer, y, zero_based):
    dump_svmlight_file(X, y, str(tmp_path / "rows"), zero_based=zero_based)
    command("svm-train", "-s", svm_type, "-g", 0.3, "-e", 1e-7, tmp_path / "rows", tmp_path / "m")
    model, wanted = mercer.load(tmp_path / "m"), peer(gamma=0.3, tol=1e-7).fit(X, y)
    assert type(model).__name__ == peer.__name__
    assert_allclose(model.predict(NEW), wanted.predict(NEW), atol=1e-4)
    if len(getattr(model, "classes_", [])) == 2:
        assert_array_equal(model.classes_, wanted.classes_)
        assert_allclose(model.decision_function(NEW), wanted.decision_function(NEW), atol=1e-4)


@pytest.mark.parametrize("kernel", ["rbf\ngamma 1", "precomputed"])
def test_a_libsvm_model_does_not_know_its_width(tmp_path, kernel):
    vector = "0:2" if kernel == "precomputed" else "2:1"
    header = f"svm_type epsilon_svr\nkernel_type {kernel}\nnr_class 2\ntotal_sv 1\nrho -1\n"
    (tmp_path / "m").write_text(f"{header}SV\n3 {vector}\n")
    wanted = 3 * 5 + 1 if kernel == "precomputed" else 3 * np.exp(-(4**2) - 1) + 1
    assert_allclose(mercer.load(tmp_path / "m").predict([[0, 5, 1]]), [wanted], rtol=1e-12)


def test_a_model_file_is_as_its_page_describes(tmp_path):
    model = mercer.SVR(gamma=0.5).fit(X, VALUES)
    mercer.save(model, tmp_path / "m")
    data = (tmp_path / "m").read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    entry = json.loads(header["__metadata__"]["mercer"])
    assert entry["checksum"] == checksum(data)
    start, stop = header["basis"]["data_offsets"]
    basis = np.frombuffer(data[end + start : end + stop], "<f8").reshape(header["basis"]["shape"])
    assert_array_equal(basis, model.support_vectors_)
