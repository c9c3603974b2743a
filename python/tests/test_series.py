"""Time series: the alignment kernel against its definition, and series as ordinary input."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mercer
from mercer.kernels import RBF, Custom, GlobalAlignment


def alignments(n, m):
    """Every path from (0, 0) to (n, m) by steps that advance one series or both."""
    if min(n, m) < 0:
        return []
    before = [(n - 1, m), (n, m - 1), (n - 1, m - 1)]
    paths = [path for cell in before for path in alignments(*cell)] if n or m else [[]]
    return [[*path, (n, m)] for path in paths]


def by_enumeration(x, z, sigma, band):
    def local(i, j):
        g = np.exp(-np.sum((x[i] - z[j]) ** 2) / (2 * sigma**2))
        g *= max(0, 1 - abs(i - j) / band) if band else 1
        return g / (2 - g)

    return sum(np.prod([local(*c) for c in path]) for path in alignments(len(x) - 1, len(z) - 1))


def bumps(count, seed=0):
    """Series with a peak or a trough anywhere, beside a channel of noise."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    X = [rng.normal(0, 0.2, (rng.integers(10, 16), 2)) for _ in y]
    for steps, label in zip(X, y, strict=True):
        steps[rng.integers(1, 7) + np.arange(3), 0] += 4 * label - 2
    return X, y


@pytest.mark.parametrize("band", [None, 1, 3])
def test_values_sum_over_every_alignment(band):
    X = [
        np.random.default_rng(n).normal(size=(steps, 2)) for n, steps in enumerate([1, 3, 4, 4, 5])
    ]
    raw = np.array([[by_enumeration(x, z, 1.5, band) for z in X] for x in X])
    expected = raw / np.sqrt(np.outer(raw.diagonal(), raw.diagonal()))
    kernel = GlobalAlignment(1.5, band)
    np.testing.assert_allclose(kernel(X), expected, rtol=1e-12)
    np.testing.assert_allclose(kernel(X[3:], X), expected[3:], rtol=1e-12)
    assert kernel.check(X).by_construction


def test_thousands_of_steps_neither_overflow_nor_vanish():
    time = np.linspace(0, 1, 3000)
    X = [np.sin(9 * time), np.sin(9 * time**1.1), np.cos(20 * time)]
    for kernel in (GlobalAlignment(), GlobalAlignment(band=300)):
        gram = kernel(X)
        np.testing.assert_allclose(gram.diagonal(), 1, rtol=1e-9)
        assert 1 > gram[0, 1] > 0.9 > gram[0, 2] > 0.01


def test_every_form_of_input_gives_the_same_values():
    cube, kernel = np.random.default_rng(0).normal(size=(4, 6, 1)), GlobalAlignment(sigma=1)
    flat, padded = cube[:, :, 0], np.pad(cube, [(0, 0), (0, 2), (0, 0)], constant_values=np.nan)
    column = pd.Series(list(flat))
    forms = [flat, flat.tolist(), list(cube), padded, np.asfortranarray(flat), pd.DataFrame(flat)]
    for X in [*forms, column, column.to_frame("trace"), [pd.Series(row) for row in flat]]:
        np.testing.assert_array_equal(kernel(X), kernel(cube))


def test_the_median_rule():
    # The only distance between unequal steps is 3, and the median length is 4.
    X = [[0, 3, 0, 0], [3, 3, 0], [0, 0, 3, 3, 3]]
    np.testing.assert_array_equal(GlobalAlignment()(X), GlobalAlignment(sigma=6)(X))
    X, y = bumps(20)
    kernels = [
        mercer.SVC(kernel="alignment()").fit(*data)._model.kernel_text
        for data in [(X, y), (X[::-1], y[::-1]), ([*X, 99 * X[0]], [*y, 0], [1] * 20 + [0])]
    ]
    assert len(set(kernels)) == 1


def test_a_model_is_that_of_the_gram_matrix_and_survives_saving(tmp_path):
    (X, y), (new, _), kernel = bumps(30), bumps(6, seed=1), GlobalAlignment(sigma=3)
    model = mercer.SVC(kernel=kernel, tol=1e-8).fit(X, y)
    peer = SVC(kernel="precomputed", tol=1e-8).fit(kernel(X), y)
    expected = peer.decision_function(kernel(new, X))
    np.testing.assert_array_equal(model.support_vectors_[0], X[model.support_[0]])
    mercer.save(model, tmp_path / "m.mercer")
    for each in (model, mercer.load(tmp_path / "m.mercer"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(each.decision_function(new), expected, atol=1e-5)
    (examples,) = mercer.explain(model, new[:1]).examples
    np.testing.assert_allclose(examples.similarity, kernel(new[:1], X)[0, examples.row])


@pytest.mark.parametrize(
    "model",
    [
        mercer.NuSVC(kernel="alignment()", probability=True),
        mercer.SVC(kernel="alignment(band=8)", landmarks=10),
        mercer.KernelRidgeClassifier(kernel=GlobalAlignment()),
        mercer.KernelPerceptron(kernel=GlobalAlignment()),
        make_pipeline(mercer.Prepare(), mercer.SVC(kernel="alignment()")),
        mercer.AutoClassifier(),
        mercer.GaussianProcessClassifier(GlobalAlignment()),
        make_pipeline(mercer.KernelPCA(4, kernel=GlobalAlignment()), SVC()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_learners_find_the_bump(model):
    assert model.fit(*bumps(40)).score(*bumps(20, seed=1)) >= 0.95


def test_searches_agree_with_scikit_learns():
    arguments = (mercer.SVC(kernel=GlobalAlignment()), {"kernel__sigma": [0.2, 3], "C": [1, 10]})
    ours, theirs = (
        s(*arguments, cv=2).fit(*bumps(20)) for s in (mercer.GridSearchCV, GridSearchCV)
    )
    np.testing.assert_allclose(
        *(search.cv_results_["mean_test_score"] for search in (ours, theirs))
    )


def test_series_combine_with_other_columns(tmp_path):
    X, y = bumps(60)
    frame = pd.DataFrame({"dose": np.random.default_rng(0).normal(size=60), "trace": X})
    kernel = GlobalAlignment(sigma=2).on("trace") * RBF(gamma=1).on("dose")
    parts = GlobalAlignment(sigma=2)(X) * RBF(gamma=1)(frame[["dose"]])
    np.testing.assert_allclose(kernel(frame), parts)

    target = 2 * y + frame.dose
    mercer.save(mercer.AutoRegressor().fit(frame[:45], target[:45]), tmp_path / "m.mercer")
    model = mercer.load(tmp_path / "m.mercer")
    assert model.score(frame[45:][["trace", "dose"]], target[45:]) > 0.8
    assert min(model.feature_importances_) > 0.2


def test_your_own_kernel_gets_the_arrays_as_they_are():
    X, _ = bumps(3)
    assert Custom(lambda a, b: float(a is b), pairwise=True)(X).tolist() == np.eye(3).tolist()


@pytest.mark.parametrize(
    ("X", "words"),
    [
        ([[1, np.nan, 2], [1]], r"series 0 .* NaN at step 1"),
        ([[1], []], r"series 1 .* no steps"),
        ([np.ones((3, 2)), np.ones((2, 3))], r"row 1 .* 3 channels, and the first has 2"),
        ([[1, 2], None], r"row 1 .* is not a series"),
        ([[1, 2], ["a", "b"]], r"row 1 .* is not a series"),
        ([1.0, 2.0], r"2D array"),
    ],
)
def test_bad_series_are_named(X, words):
    with pytest.raises(ValueError, match=words):
        GlobalAlignment()(X)


def test_a_kernel_or_model_of_other_data_says_so():
    X, y = bumps(6)
    with pytest.raises(ValueError, match=r"such as kernel='alignment\(\)'"):
        mercer.SVC().fit(X, y)
    with pytest.raises(ValueError, match="1 channel cannot be aligned with those of 2"):
        mercer.SVC(kernel="alignment()").fit(X, y).predict([[1, 2, 3]])


def test_the_command_tunes_sigma_and_reads_both_formats(tmp_path):
    def run(command):
        words = [sys.executable, "-m", "mercer", *command.split(), "--json"]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    (X, y), (new, truth) = bumps(30), bumps(10, seed=1)
    lines = ["\t".join(map(str, [label, *x[:, 0]])) for x, label in zip(X, y, strict=True)]
    (tmp_path / "Bumps_TRAIN.tsv").write_text("\n".join(lines))
    lines = [f"{','.join(map(str, x[:, 0]))}:{label}" for x, label in zip(new, truth, strict=True)]
    (tmp_path / "new.ts").write_text("\n".join(["@classLabel true 0 1", "@data", *lines]))

    found = run("tune Bumps_TRAIN.tsv --kernel alignment() --test new.ts -o m.mercer")
    assert '"sigma"' in json.dumps(found)
    assert found["test"]["accuracy"] == 1
    assert run("evaluate m.mercer Bumps_TRAIN.tsv")["accuracy"] == 1
    assert mercer.load(tmp_path / "m.mercer").score([x[:, 0] for x in new], truth) == 1


def test_files_are_read_into_arrays(tmp_path):
    path = tmp_path / "walks"
    path.write_text("@problemName walks\n@classLabel true 01 2\n@data\n1,2,4:0,?,1:01\n3:-1:2\n")
    with pytest.warns(UserWarning, match="1 missing value .* line 4"):
        X, y = mercer.read_series(path)
    assert [x.tolist() for x in X] == [[[1, 0], [2, 0.5], [4, 1]], [[3, -1]]]
    assert y.tolist() == ["01", "2"]
    path.write_text("1\t0.5\t2\n-1\t3\tNaN\n")
    X, y = mercer.read_series(path)
    assert ([x.tolist() for x in X], y.tolist()) == ([[[0.5], [2]], [[3]]], [1, -1])
    path.write_text("height,weight\n1,2\n")
    with pytest.raises(ValueError, match="not a file of series"):
        mercer.read_series(path)
