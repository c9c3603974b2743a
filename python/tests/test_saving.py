"""Model files and pickles."""

import copy
import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import dump_svmlight_file, load_iris, load_svmlight_file
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import rbf_kernel

import mercer
from mercer.kernels import RBF, Custom, FromFeatures

X, Y = load_iris(return_X_y=True, as_frame=True)
NAMES = Y.map(["1", "b", "c"].__getitem__)


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def command(*arguments):
    return subprocess.check_output(
        [sys.executable, "-m", "mercer", *map(str, arguments)], encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (mercer.SVC(C=3, probability=True, class_weight={"b": 2}), NAMES),
        (mercer.NuSVC(nu=0.3, kernel="poly"), Y == 1),
        (mercer.SVR(epsilon=0.3), Y),
        (mercer.NuSVR(), Y),
        (mercer.OneClassSVM(), None),
        (mercer.LinearSVC(penalty="l1"), Y),
        (mercer.LinearSVR(fit_intercept=False), Y),
        (mercer.KernelRidge(alpha=2), np.c_[Y, -Y]),
        (mercer.KernelRidgeClassifier(kernel="rbf"), Y * 1.0),
        (mercer.KernelPerceptron(average=True), Y == 0),
    ],
    ids=lambda value: type(value).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_file_gives_back_the_estimator(tmp_path, model, y):
    mercer.save(model.fit(X, y), tmp_path / "model.mercer")
    loaded = mercer.load(tmp_path / "model.mercer")
    assert type(loaded) is type(model)
    assert loaded.report_ == model.report_
    assert_array_equal(loaded.feature_names_in_, X.columns)
    assert_array_equal(scores(loaded, X), scores(model, X))
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    assert_allclose(scores(clone(loaded).fit(X, y), X), scores(model, X), atol=1e-9)


def test_strings_come_back_from_a_file(tmp_path):
    words = ["abab", "baba", "cdcd", "dcdc"]
    model = mercer.SVC(kernel="normalized(spectrum(k=2))").fit(words, ["1", "1", "2", "2"])
    mercer.save(model, tmp_path / "model.mercer")
    assert mercer.load(tmp_path / "model.mercer").predict(words).tolist() == ["1", "1", "2", "2"]


@pytest.mark.parametrize(
    "kernel", [rbf_kernel, Custom(rbf_kernel) + RBF()], ids=["plain", "Custom"]
)
def test_a_function_can_be_pickled_and_not_saved(tmp_path, kernel):
    model = mercer.SVC(kernel=kernel).fit(X.to_numpy(), Y)
    # NumPy rounds the product of an array with itself differently, so score a copy.
    rows = X.to_numpy().copy()
    for again in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert_array_equal(scores(again, rows), scores(model, rows))
    with pytest.raises(ValueError, match="pickle"):
        mercer.save(model, tmp_path / "model.mercer")
    assert not list(tmp_path.iterdir())


def test_a_pickle_names_nothing_that_may_move():
    named = set()

    class Watched(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    kernel = Custom(np.inner) + 2 * FromFeatures(np.square).normalized()
    search = mercer.GridSearchCV(mercer.SVC(kernel=kernel), {"C": [1]}, cv=2).fit(X, Y)
    again = Watched(io.BytesIO(pickle.dumps(search))).load()
    assert_array_equal(again.decision_function(X), search.decision_function(X))
    ours = {name for name in named if name.startswith("mercer")}
    assert ours == {"mercer._pickles.instance", "mercer._pickles.model"}


def test_a_parameter_that_is_newer_than_a_pickle_gets_its_default():
    model = mercer.SVC(C=3).fit(X, Y)
    del model.break_ties
    again = pickle.loads(pickle.dumps(model))
    assert again.get_params() == mercer.SVC(C=3).get_params()


class Tagged(mercer.SVC):
    def __init__(self, tag, C=1.0):
        super().__init__(C=C)
        self.tag = tag


def test_a_subclass_is_pickled_as_itself():
    again = pickle.loads(pickle.dumps(Tagged("iris", C=3).fit(X, Y)))
    assert (type(again), again.get_params()) == (Tagged, {"C": 3, "tag": "iris"})


def test_a_file_that_would_break_ties_differently_says_so(tmp_path):
    model = mercer.SVC(break_ties=True).fit(X, Y)
    with pytest.warns(UserWarning, match="break_ties"):
        mercer.save(model, tmp_path / "model.mercer")
    with pytest.warns(UserWarning, match="break_ties"):
        mercer.to_onnx(model)


def test_what_cannot_be_saved_or_loaded(tmp_path):
    path = tmp_path / "model.mercer"
    with pytest.raises(NotFittedError):
        mercer.save(mercer.SVC(), path)
    with pytest.raises(TypeError, match="pipeline"):
        mercer.save("model", path)
    with pytest.raises(FileNotFoundError, match=r"model\.mercer"):
        mercer.load(path)
    mercer.save(mercer.SVC().fit(X, Y), path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"model\.mercer"):
        mercer.load(path)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("target", ["kind", "width"])
@pytest.mark.filterwarnings("ignore:.* gaps")
def test_a_model_from_the_command_predicts_from_a_raw_frame(tmp_path, read, target):
    data, path = tmp_path / "data.csv", tmp_path / "model.mercer"
    table = {
        "length": X.iloc[:, 2].where(X.index % 9 > 0),
        "site": NAMES.map("site {}".format).where(X.index % 4 > 0),
        "wide": X.iloc[:, 1] > 3,
        "seen": pd.date_range("2020-01-01", periods=10).repeat(15),
        "width": X.iloc[:, 3] * 100 + 0.5,
        "kind": Y,
    }
    pd.DataFrame(table).to_csv(data, index=False)
    command("train", data, "--target", target, "-o", path)
    expected = [float(line) for line in command("predict", path, data).split()[1:]]
    model, frame = mercer.load(path), read(data)
    assert_allclose(model.predict(frame[list(frame.columns)[::-1]]), expected, rtol=1e-5)
    assert_allclose(model.predict(pd.DataFrame(table)), expected, rtol=1e-5)
    assert pickle.loads(pickle.dumps(model)).score(frame, frame[target]) > 0.85


def trained_by_the_command(folder, table, *flags):
    table.to_csv(folder / "data.csv", index=False)
    command("train", folder / "data.csv", "-o", folder / "model.mercer", *flags)
    return mercer.load(folder / "model.mercer")


def test_a_model_from_the_command_has_boolean_classes_and_names_new_categories(tmp_path):
    table = X.assign(site=NAMES, wide=X.iloc[:, 3] > 1)
    model = trained_by_the_command(tmp_path, table)
    assert model.score(table, table.wide) > 0.9
    with pytest.warns(UserWarning, match="new category in 150 rows.*moon"):
        model.predict(table.assign(site="moon"))


@pytest.mark.filterwarnings("error")
def test_a_model_of_one_column_takes_a_plain_list(tmp_path):
    table = pd.DataFrame({"dna": ["GATTACA", "ATTACAG", "CCGGCCG"], "y": ["a", "a", "b"]})
    model = trained_by_the_command(tmp_path, table, "--kernel", "spectrum()", "--target", "y")
    assert model.predict(["CCGGC", "TTACA"]).tolist() == ["b", "a"]


def test_looking_at_an_intercept_changes_no_prediction(tmp_path):
    flags = "--learner", "linear-svr", "--fit-intercept=false"
    model = trained_by_the_command(tmp_path, X.assign(y=Y + 100.5), *flags)
    before = model.predict(X)
    assert model.intercept_ == pytest.approx(101.5)
    assert_array_equal(model.predict(X), before)


def test_a_libsvm_model_loads(tmp_path):
    data, path, output = (tmp_path / name for name in ("data", "model", "output"))
    # A last column of zeros is one that the model file does not mention.
    rows = np.c_[X[::-1], np.zeros(len(X))]
    dump_svmlight_file(rows, Y[::-1], str(data), zero_based=False)
    command("svm-train", "-q", data, path)
    command("svm-predict", data, path, output)
    model = mercer.load(path)
    assert_array_equal(model.predict(load_svmlight_file(data)[0]), np.loadtxt(output))
    assert_array_equal(model.predict(rows), np.loadtxt(output))
    assert model.dual_coef_.shape == (2, model.n_support_.sum())
