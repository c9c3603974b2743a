"""The estimators inside scikit-learn's tools, and with frames, strings and kernels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.feature_selection import RFE
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mercer
from mercer.kernels import RBF, Spectrum

X, Y = load_iris(return_X_y=True)
WORDS = ["abab", "baba", "abba", "cdcd", "dcdc", "cddc"]
KINDS = [0, 0, 0, 1, 1, 1]
PEOPLE = {"age": [1, 2, 3, 1, 2, 3], "note": WORDS, "income": [3.0, 1, 2, 5, 4, 6]}


def test_a_parallel_search_over_a_pipeline_agrees_with_scikit_learn():
    def search(library):
        pipeline = make_pipeline(StandardScaler(), library.SVC())
        found = GridSearchCV(pipeline, {"svc__C": [0.1, 10]}, n_jobs=2).fit(X, Y)
        return found.cv_results_["mean_test_score"]

    assert_allclose(search(mercer), search(svm))


def test_calibration_and_feature_selection_agree_with_scikit_learn():
    ours, theirs = (
        CalibratedClassifierCV(m.SVC(tol=1e-7), ensemble=False).fit(X, Y) for m in (mercer, svm)
    )
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)
    ours, theirs = (RFE(m.SVC(kernel="linear")).fit(X, Y) for m in (mercer, svm))
    assert_array_equal(ours.ranking_, theirs.ranking_)


def test_weights_are_routed():
    with sklearn.config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        pipeline = make_pipeline(scaler, mercer.SVC().set_fit_request(sample_weight=True))
        pipeline.fit(X, Y, sample_weight=Y > 0)
    assert set(pipeline.predict(X)) == {1, 2}


def test_cross_validation_slices_a_precomputed_kernel():
    found = cross_val_score(mercer.SVC(kernel="precomputed"), rbf_kernel(X, gamma=0.5), Y)
    assert_allclose(found, cross_val_score(mercer.SVC(gamma=0.5), X, Y))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_is_its_numbers_and_its_names(frame):
    table = frame(dict(zip("abcd", X.T, strict=True)))
    model = mercer.SVC().fit(table, pd.Series(Y).map("xyz".__getitem__))
    assert model.feature_names_in_.tolist() == list("abcd")
    assert_allclose(model.decision_function(table), mercer.SVC().fit(X, Y).decision_function(X))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(table[list("bacd")])


@pytest.mark.parametrize(
    "kernel", ["rbf(gamma=0.5)", RBF(gamma=0.5), lambda x, z: rbf_kernel(x, z, gamma=0.5)]
)
def test_every_way_to_give_a_kernel(kernel):
    found = clone(mercer.SVC(kernel=kernel)).fit(X, Y).decision_function(X)
    assert_allclose(found, mercer.SVC(gamma=0.5).fit(X, Y).decision_function(X), atol=1e-3)


@pytest.mark.parametrize("kernel", ["rbf()", RBF()])
def test_gamma_beside_a_kernel_that_has_its_own_is_an_error(kernel):
    with pytest.raises(ValueError, match="kernel__gamma"):
        mercer.SVC(kernel=kernel, gamma=2).fit(X, Y)


@pytest.mark.parametrize(
    "container",
    [
        *(list, tuple, np.array, pd.Series, pl.Series),
        lambda words: [word.encode() for word in words],
        lambda words: pd.DataFrame({"word": words}),
    ],
)
def test_strings_in_any_container(container):
    kernel = Spectrum(k=2)
    model = mercer.SVC(kernel=kernel).fit(container(WORDS), KINDS)
    expected = mercer.SVC(kernel="precomputed").fit(kernel(WORDS), KINDS)
    assert_allclose(
        model.decision_function(container(WORDS)), expected.decision_function(kernel(WORDS))
    )
    assert model.support_vectors_.tolist() == [WORDS[row] for row in model.support_]


@pytest.mark.filterwarnings("ignore:.*too short")
@pytest.mark.parametrize("kernel", [Spectrum(), 2 * Spectrum().normalized()], ids=str)
def test_a_search_reaches_into_a_string_kernel(kernel):
    search = GridSearchCV(mercer.SVC(kernel=kernel), {"kernel__k": [5, 1]}, cv=3)
    assert search.fit(WORDS, KINDS).best_params_ == {"kernel__k": 1}


def test_a_frame_with_categories_and_gaps_is_told_what_to_do():
    frame = pd.DataFrame({"age": [1, 2, 3], "sex": ["f", None, "m"]})
    with pytest.raises(ValueError, match=r"'sex' holds text.* OneHotEncoder"):
        mercer.SVC().fit(frame, [0, 1, 1])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"age": [1, np.nan]}, "row 1 .* column 'age' is NaN"),
        ({"note": ["ab", "cd"], "age": [np.inf, 1]}, "row 0 .* column 'age' is infinity"),
        ({"note": ["ab", "cd"], "day": pd.date_range("2020", periods=2)}, "'day' holds dates"),
    ],
)
def test_a_fault_in_a_frame_is_named_by_its_column(columns, message):
    with pytest.raises(ValueError, match=message):
        mercer.SVC(kernel="rbf() + spectrum(k=1)").fit(pd.DataFrame(columns), [0, 1])


@pytest.mark.parametrize("rows", [[], [None], [[1.0]]])
def test_a_model_of_strings_asks_for_strings(rows):
    with pytest.raises(ValueError, match="trained on strings"):
        mercer.SVC(kernel="spectrum()").fit(WORDS, KINDS).predict(rows)


def test_a_kernel_class_is_not_a_kernel():
    with pytest.raises(TypeError, match=r"kernel=RBF\(\)"):
        mercer.SVC(kernel=RBF).fit(X, Y)


def test_a_gap_among_strings_is_named():
    with pytest.raises(ValueError, match=r"row 1 .* among strings"):
        mercer.SVC(kernel="spectrum()").fit(pd.Series(["ab", None, "cd"]), [0, 1, 1])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_one_kernel_over_a_mixed_frame(frame):
    table = frame(PEOPLE)
    model = mercer.SVR(kernel="on(rbf(gamma=1), age, income) + on(spectrum(k=2), note)")
    gram = rbf_kernel(np.c_[PEOPLE["age"], PEOPLE["income"]], gamma=1) + Spectrum(k=2)(WORDS)
    expected = mercer.SVR(kernel="precomputed").fit(gram, KINDS).predict(gram)
    assert_allclose(model.fit(table, KINDS).predict(table), expected, atol=1e-6)
    assert model.support_vectors_[:, 1].tolist() == [WORDS[row] for row in model.support_]


@pytest.mark.parametrize("estimator", [mercer.SVC, mercer.KernelRidgeClassifier])
def test_landmarks_bound_the_size_of_the_model(estimator):
    model = estimator(kernel="rbf", landmarks=20).fit(X, Y)
    assert max(model.dual_coef_.shape) <= 20
    assert model.score(X, Y) > 0.9
