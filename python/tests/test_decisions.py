"""Metrics of probabilities, thresholds and intervals, against scikit-learn and onnxruntime."""

import json
import pickle

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_classification
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

import mercer

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(700, 2))
VALUES = 100 + 10 * (X[:, 0] + np.where(X[:, 1] > 0, 1, 0.1) * RANDOM.normal(size=700))
RARE = np.where(X[:, 0] + RANDOM.normal(size=700) > 1.5, "yes", "no")
TRAIN, TEST = slice(200), slice(200, None)


def run_graph(graph, rows):
    return onnxruntime.InferenceSession(graph).run(None, {"X": rows})


@pytest.mark.parametrize("classes", [2, 3])
def test_evaluate_agrees_with_scikit_learn(classes, command, tmp_path):
    rows, y = make_classification(150, 5, n_informative=3, n_classes=classes, random_state=0)
    data, saved = tmp_path / "d.csv", tmp_path / "m.mercer"
    frame = pd.DataFrame(rows, columns=list("abcde"))
    frame.assign(y=y).to_csv(data, index=False)
    command("train", data, "--probabilities", "-o", saved)
    found = json.loads(command("evaluate", saved, data, "--json"))
    chances = mercer.load(saved).predict_proba(frame)
    assert found["log_loss"] == pytest.approx(metrics.log_loss(y, chances))
    squares = ((chances - np.eye(classes)[y]) ** 2).sum(1).mean()
    assert found["brier"] == pytest.approx(squares / 2 if classes == 2 else squares)
    if classes == 2:
        # Rows on the margin tie in their probabilities, and differ in the last bit of their scores.
        precision = metrics.average_precision_score(y, chances[:, 1])
        assert found["average_precision"] == pytest.approx(precision, abs=1e-4)


@pytest.mark.parametrize(
    ("estimator", "form"),
    [
        (mercer.SVR(C=10), np.asarray),
        (mercer.KernelRidge(kernel=np.inner, fit_intercept=True), np.asarray),
        (mercer.SVR(C=10, kernel=mercer.kernels.FromFeatures(np.positive)), np.asarray),
        (mercer.NuSVR(C=10), sparse.csr_matrix),
        (mercer.SVR(C=10, kernel="precomputed"), lambda rows: rows @ X[TRAIN].T),
    ],
)
def test_any_regressor_gets_intervals_that_cover(estimator, form):
    model = mercer.calibrate(estimator, form(X[TRAIN]), VALUES[TRAIN])
    low, high = pickle.loads(pickle.dumps(model)).predict_interval(form(X[TEST])).T
    assert np.mean((low <= VALUES[TEST]) & (VALUES[TEST] <= high)) == pytest.approx(0.9, abs=0.06)
    np.testing.assert_allclose((low + high) / 2, model.predict(form(X[TEST])))
    assert not hasattr(estimator, "report_")


def test_the_intervals_of_several_targets_reach_the_file_and_onnx(tmp_path):
    targets = np.c_[VALUES, 1000 * VALUES][TRAIN]
    model = mercer.calibrate(mercer.KernelRidge(fit_intercept=True), X[TRAIN], targets)
    mercer.save(model, tmp_path / "m.mercer")
    ends = mercer.load(tmp_path / "m.mercer").predict_interval(3 * X[TEST], 0.8)
    widths = ends[..., 1] - ends[..., 0]
    np.testing.assert_allclose(widths[:, 1], 1000 * widths[:, 0], rtol=1e-6)
    assert widths.max(0)[0] > 2 * widths.min(0)[0]
    _, low, high = run_graph(mercer.to_onnx(model, coverage=0.8), 3 * X[TEST])
    np.testing.assert_allclose(np.stack([low, high], -1), ends, rtol=1e-9)
    with pytest.raises(ValueError, match="without intervals"):
        mercer.to_onnx(mercer.SVR(C=10).fit(X[:9], VALUES[:9]), coverage=0.9)


def test_a_search_is_given_the_groups_and_has_intervals():
    search = mercer.GridSearchCV(mercer.SVR(), {"C": [10, 30]}, cv=GroupKFold(2))
    model = mercer.calibrate(search, X[TRAIN], VALUES[TRAIN], cv=2, groups=np.arange(200) // 4)
    np.testing.assert_allclose(mercer.predict_interval(model, X).mean(1), model.predict(X))


def test_a_transformed_target_has_intervals_in_its_own_units():
    prices = np.exp(VALUES / 10)
    falling = {"func": lambda y: -np.log(y), "inverse_func": lambda y: np.exp(-y)}
    logged = TransformedTargetRegressor(mercer.SVR(), **falling, check_inverse=False)
    scaled = TransformedTargetRegressor(logged, transformer=MaxAbsScaler())
    model = mercer.calibrate(scaled, X[TRAIN], prices[TRAIN])
    low, high = mercer.predict_interval(model, X[TEST]).T
    assert np.mean((low <= prices[TEST]) & (prices[TEST] <= high)) == pytest.approx(0.9, abs=0.06)
    np.testing.assert_allclose(np.sqrt(low * high), model.predict(X[TEST]))


def test_texts_get_intervals():
    texts = ["".join(RANDOM.choice(list("ab"), 12)) for _ in range(80)]
    counts = np.array([text.count("ab") for text in texts]) + RANDOM.normal(0, 0.3, 80)
    model = mercer.calibrate(mercer.SVR(kernel="spectrum(k=2)"), texts, counts)
    low, high = model.predict_interval(["abababababab"])[0]
    assert 4.5 < low < high < 7.5


def test_a_pipeline_gets_platts_probabilities():
    pipeline, cv = make_pipeline(StandardScaler(), mercer.LinearSVC()), KFold(3)
    ours = mercer.calibrate(pipeline, X[TRAIN], RARE[TRAIN], cv=cv, sample_weight=np.ones(200))
    theirs = CalibratedClassifierCV(pipeline, cv=cv, ensemble=False).fit(X[TRAIN], RARE[TRAIN])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)
    assert not hasattr(pipeline.fit(X, RARE), "predict_proba")


@pytest.mark.parametrize(
    "fit",
    [
        lambda *data: mercer.calibrate(mercer.SVC(), *data, threshold="f1"),
        lambda *data: mercer.calibrate(mercer.KernelRidgeClassifier(), *data, threshold=0.2),
        lambda *data: mercer.AutoClassifier(cv=2, threshold="balanced_accuracy").fit(*data),
    ],
)
def test_a_threshold_reaches_the_file_and_onnx(fit, tmp_path):
    model = fit(X[TRAIN], RARE[TRAIN])
    mercer.save(model, tmp_path / "m.mercer")
    loaded = mercer.load(tmp_path / "m.mercer")
    assert loaded.threshold_ == model.threshold_ < 0.45
    wanted = np.where(model.predict_proba(X)[:, 1] >= model.threshold_, "yes", "no").tolist()
    assert loaded.predict(X).tolist() == run_graph(mercer.to_onnx(model), X)[0].tolist() == wanted
    loaded.threshold_ = 0
    assert set(pickle.loads(pickle.dumps(loaded)).predict(X)) == {"yes"}


def test_auto_warns_of_shuffling_a_series():
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=40), "x": X[:40, 0]})
    with pytest.warns(UserWarning, match="order of 'day'"):
        mercer.AutoRegressor(cv=2).fit(frame, VALUES[:40])


@pytest.mark.filterwarnings("error")
def test_missed_forecasts_widen_the_intervals_and_shift_no_prediction():
    frame, trend = pd.DataFrame({"year": np.arange(60) / 2 + 1990.25}), np.arange(60.0) ** 2
    model = mercer.AutoRegressor(cv=TimeSeriesSplit(2)).fit(frame, trend)
    assert np.abs(model.predict(frame) - trend).mean() < 30
    assert np.diff(model.predict_interval(frame)).min() > 300
    # A level forecast of a rising span is worse than that span's own mean.
    assert model.validation_score_ < -1


@pytest.mark.parametrize(
    ("estimator", "y", "options", "words"),
    [
        (mercer.SVR(), VALUES, {"threshold": 0.3}, "no classes"),
        (mercer.SVC(), RARE, {"threshold": "best"}, "a probability or one of"),
        (mercer.SVC(), RARE, {"groups": [1, 2]}, "each of the 50 rows"),
        (mercer.SVC(), RARE, {"groups": [None, "a"] * 25}, "missing"),
        (mercer.SVC(), RARE, {"groups": [1, 2] * 25}, "number of groups"),
        (mercer.SVC(), ["a", *RARE], {}, "no training rows of one class"),
        (mercer.OneClassSVM(), RARE, {}, "a classifier or a regressor"),
    ],
)
def test_what_cannot_be_calibrated_is_refused(estimator, y, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        mercer.calibrate(estimator, X[:50], y[:50], **options)
