"""A pipeline of `Prepare` and an estimator goes into one model file, and predicts the same."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mercer
from mercer.kernels import RBF

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "shop": RANDOM.choice(["a", "b", "c"], 60),
        "same": 7,
        "size": np.where(np.arange(60) % 9, RANDOM.lognormal(size=60), np.nan),
        "day": pd.date_range("2020-01-01", periods=60, freq="53h"),
        "age": RANDOM.normal(40, 9, 60),
    }
)
X, NEW = FRAME[:45], FRAME[45:]
VALUES = X["age"] / 9 + (X["shop"] == "a")
LABELS = np.where(VALUES.median() < VALUES, "1", "0")


@pytest.fixture
def reloaded(tmp_path):
    def save_and_load(model):
        mercer.save(model, tmp_path / "model.mercer")
        return mercer.load(tmp_path / "model.mercer")

    return save_and_load


@pytest.mark.parametrize("container", ["default", "pandas"])
@pytest.mark.parametrize(
    ("last", "y", "method"),
    [
        (mercer.SVC(probability=True), LABELS, "predict_proba"),
        (mercer.SVR(landmarks=9), VALUES, "predict"),
        (mercer.LinearSVC(), LABELS, "decision_function"),
        (mercer.KernelRidge(kernel="rbf"), VALUES, "predict"),
        (mercer.GaussianProcessRegressor(alpha=0.1), VALUES, "predict"),
        (mercer.OneClassSVM(), None, "decision_function"),
        (mercer.KernelPCA(2, kernel="rbf"), None, "transform"),
        (mercer.Nystroem(n_components=5), None, "transform"),
    ],
)
def test_each_kind_of_estimator(reloaded, container, last, y, method):
    prepare = mercer.Prepare("log").set_output(transform=container)
    pipeline = make_pipeline(prepare, clone(last)).fit(X, y)
    loaded = reloaded(pipeline)
    assert type(loaded) is type(last)
    expected = getattr(pipeline, method)(NEW)
    assert_allclose(getattr(loaded, method)(NEW[NEW.columns[::-1]]), expected, atol=1e-9)


def test_rows_without_names_and_intervals(reloaded):
    rows = FRAME.drop(columns="day").to_numpy().tolist()
    pipeline = make_pipeline(mercer.Prepare(), "passthrough", mercer.SVR())
    pipeline = mercer.calibrate(pipeline, rows[:45], VALUES)
    expected = mercer.predict_interval(pipeline, rows[45:])
    assert_allclose(reloaded(pipeline).predict_interval(rows[45:]), expected)


def test_free_text_and_a_search(reloaded):
    notes = [f"please call me about order {at**3}, and soon" for at in range(60)]
    frame = FRAME.assign(note=notes)[["note", "shop", "age"]]
    pipeline = make_pipeline(mercer.Prepare(), mercer.SVC())
    search = mercer.GridSearchCV(pipeline, {"svc__C": [0.1, 3]}, cv=2).fit(frame[:45], LABELS)
    loaded = reloaded(search)
    assert_allclose(loaded.decision_function(frame[45:]), search.decision_function(frame[45:]))
    assert_array_equal(loaded.classes_, ["0", "1"])


def test_the_command_reads_the_file(tmp_path):
    pipeline = make_pipeline(mercer.Prepare(), mercer.SVC()).fit(X, LABELS)
    mercer.save(pipeline, tmp_path / "model.mercer")
    NEW.to_csv(tmp_path / "new.csv", index=False)
    command = [sys.executable, "-m", "mercer", "predict", "model.mercer", "new.csv"]
    lines = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").split()
    assert lines[1:] == pipeline.predict(NEW).tolist()


def test_chosen_columns_have_to_keep_their_meaning(reloaded):
    def fitted(column):
        prepare = mercer.Prepare().set_output(transform="pandas")
        return make_pipeline(prepare, mercer.SVR(kernel=RBF(gamma=1).on(column))).fit(X, VALUES)

    assert_allclose(reloaded(fitted("age")).predict(NEW), fitted("age").predict(NEW))
    # One of a category's columns, or a number without the column that marks it as missing.
    for column in (0, "shop=a", "size"):
        with pytest.raises(ValueError, match=r"not read the same columns.*; use pickle"):
            reloaded(fitted(column))


def test_other_pipelines_are_refused(reloaded):
    with pytest.raises(TypeError, match="has Prepare, StandardScaler; use pickle"):
        reloaded(make_pipeline(mercer.Prepare(), StandardScaler(), mercer.SVR()).fit(X, VALUES))
    with pytest.raises(ValueError, match=r"fit it without mercer\.Prepare"):
        reloaded(make_pipeline(mercer.Prepare(), mercer.AutoRegressor(cv=2)).fit(X, VALUES))
