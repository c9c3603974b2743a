"""Pipelines that skl2onnx converts, with nothing called first."""

import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import skl2onnx
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import mercer

X = np.random.default_rng(0).normal(size=(90, 30)).astype(np.float32)
VALUES = np.sin(X[:, 0]) + X[:, 1]
Y = (VALUES > 0).astype(int)
FRAME = pd.DataFrame(
    {
        "mass": np.where(np.arange(90) % 9 == 0, np.nan, X[:, 0].astype(float)),
        "label": np.array(["north", "south", "east"])[np.arange(90) % 3],
        "same": 1,
        "count": (3 * X[:, 1]).astype(int),
        "weekend": X[:, 2] > 0,
    }
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def converted(model, rows, **settings):
    graph = skl2onnx.to_onnx(model, rows[:1], **settings)
    onnx.checker.check_model(graph)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    inputs = {"X": rows}
    if isinstance(rows, pd.DataFrame):
        inputs = {name: rows[[name]].to_numpy() for name in rows}
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, inputs), strict=True))


@pytest.mark.parametrize("opset", [None, 12, 15])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_regressor(dtype, opset):
    model = make_pipeline(StandardScaler(), mercer.KernelRidge(kernel="laplacian() + rbf()"))
    if opset == 12 and tuple(map(int, onnx.__version__.split(".")[:2])) < (1, 24):
        with pytest.raises(ValueError, match="use 13 or later, or upgrade onnx"):
            converted(model.fit(X, VALUES), X.astype(dtype), target_opset=opset)
        return
    found = converted(model.fit(X, VALUES), X.astype(dtype), target_opset=opset)["variable"]
    assert found.dtype == dtype
    assert_allclose(found.ravel(), model.predict(X), atol=1e-5)


@pytest.mark.parametrize("y", [Y, Y > 0, np.array(["a", "b", "c"])[Y + (VALUES > 1)]])
def test_probabilities_come_as_maps_unless_an_option_says_otherwise(y):
    model = make_pipeline(StandardScaler(), mercer.SVC(probability=True)).fit(X, y)
    found = converted(model, X)
    assert_array_equal(found["output_label"], model.predict(X))
    maps = pd.DataFrame(found["output_probability"])
    assert list(maps) == list(model.classes_)
    assert_allclose(maps, model.predict_proba(X), atol=1e-5)
    for options in ({"zipmap": False}, {id(model[-1]): {"zipmap": False}}):
        assert_allclose(converted(model, X, options=options)["probabilities"], maps, atol=1e-6)
    with pytest.raises(ValueError, match="nocl"):
        converted(model, X, options={id(model[-1]): {"nocl": True}})


@pytest.mark.parametrize(
    "model",
    [
        mercer.LinearSVC(),
        GridSearchCV(mercer.SVC(), {"C": [1, 2]}, cv=2),
        mercer.GridSearchCV(mercer.NuSVC(), {"nu": [0.3, 0.5]}, cv=2),
        mercer.OneClassSVM(tol=1e-9),
    ],
    ids=lambda model: type(model).__name__,
)
def test_without_probabilities_there_are_scores(model):
    labels, scores = converted(model.fit(X[:60], Y[:60]), X[60:]).values()
    assert_array_equal(labels, model.predict(X[60:]))
    assert_allclose(scores[:, -1], model.decision_function(X[60:]), atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(mercer.Prepare(scale="quantile"), mercer.SVR(kernel="matern()")),
        mercer.AutoRegressor(cv=2),
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["label"]), (StandardScaler(), ["count"])),
            mercer.SVR(),
        ),
    ],
    ids=["prepare", "auto", "columns"],
)
def test_a_frame_is_an_input_for_each_column(model):
    found = converted(model.fit(FRAME, VALUES), FRAME)["variable"]
    assert_allclose(found.ravel(), model.predict(FRAME), atol=1e-3)


def test_what_cannot_be_converted_says_why():
    model = make_pipeline(mercer.Prepare(), mercer.SVR()).fit(FRAME, VALUES)
    with pytest.raises(ValueError, match="target_opset=19"):
        converted(model, FRAME, target_opset=15)
    with pytest.raises(ValueError, match="column 'count'"):
        converted(model, FRAME.drop(columns="count"))


def test_skl2onnx_is_imported_only_by_its_users():
    script = """
import sys, numpy, mercer
X = numpy.eye(2, dtype="float32")
model = mercer.SVC().fit(X, [0, 1])
mercer.to_onnx(model)
assert not {"onnx", "skl2onnx"} & set(sys.modules)
import skl2onnx
skl2onnx.to_onnx(model, X, options={"zipmap": False})
"""
    subprocess.run([sys.executable, "-c", script], check=True)
