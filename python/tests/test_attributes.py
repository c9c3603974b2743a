"""Fitted attributes that other tools read, change, or set in place of a fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import kernel_ridge, svm
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.validation import check_is_fitted

import mercer

X, Y = (part[::3] for part in load_iris(return_X_y=True))
# Not sorted by class, so that the model's order of support vectors is not scikit-learn's.
X, Y = (part[np.random.default_rng(0).permutation(50)] for part in (X, Y))
NEW = X[:9] + 0.1


def values(model, rows=NEW):
    return getattr(model, "decision_function", model.predict)(rows)


def having(model, **attributes):
    for name, value in attributes.items():
        setattr(model, name, value)
    return model


def test_svm_has_the_names_of_scikit_learns():
    import mercer.svm

    assert sorted(mercer.svm.__all__) == sorted(svm.__all__)
    assert mercer.svm.SVC is mercer.SVC


@pytest.mark.filterwarnings("ignore:.*not valid")
@pytest.mark.parametrize("gamma", ["scale", "auto", 2e-7])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
@pytest.mark.parametrize("name", ["SVC", "NuSVR", "OneClassSVM"])
def test_gamma_as_a_number(name, kernel, gamma):
    ours, theirs = (getattr(m, name)(kernel=kernel, gamma=gamma).fit(X, Y) for m in (mercer, svm))
    assert ours._gamma == pytest.approx(theirs._gamma, rel=1e-12)


def test_gamma_of_other_kernels():
    assert not hasattr(mercer.SVC(), "_gamma")
    assert mercer.SVC(kernel="rbf(sigma=2)").fit(X, Y)._gamma == 0.125
    assert mercer.SVC(kernel="linear", gamma=3).fit(X, Y)._gamma == 3
    assert mercer.SVC(kernel="precomputed", gamma=3).fit(X @ X.T, Y)._gamma == 0
    assert not hasattr(mercer.SVC(kernel="rbf(gamma=1) + rbf(gamma=2)").fit(X, Y), "_gamma")


def test_a_sparse_coef_can_be_sorted_in_place():
    rows = X * (X > 2)
    weights = mercer.SVC(kernel="linear", tol=1e-6).fit(sparse.csr_matrix(rows), Y).coef_
    assert weights.data.flags.writeable
    # SciPy sorts the matrix for `abs`, which `SelectFromModel` calls.
    wanted = svm.SVC(kernel="linear", tol=1e-6).fit(rows, Y).coef_
    assert_allclose(abs(weights).toarray(), abs(wanted), atol=1e-3)


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="scikit-learn is older")
@pytest.mark.parametrize(
    ("interface", "kind"), [("sparray", sparse.csr_array), ("spmatrix", sparse.csr_matrix)]
)
def test_sparse_attributes_follow_the_setting_of_their_fit(interface, kind):
    rows = sparse.csr_matrix(X)
    with sklearn.config_context(sparse_interface=interface):
        svc, ridge = mercer.SVC(kernel="linear").fit(rows, Y), mercer.KernelRidge().fit(rows, Y)
        found = [mercer.LinearSVC().fit(rows, Y).sparsify().coef_]
        found.append(mercer.margins(svc, rows, Y).weights)
    found += [svc.coef_, svc.dual_coef_, svc.support_vectors_, ridge.X_fit_]
    assert [type(each) for each in found] == [kind] * 6


@pytest.mark.parametrize("name", ["SVC", "LinearSVC", "KernelRidgeClassifier"])
def test_class_weight_keys_may_be_the_numbers_that_labels_spell(name):
    wanted = values(getattr(mercer, name)(class_weight={1: 5}).fit(X, Y))
    for weights in ({0: 1, 1: 5}, {"1": 5}):
        model = getattr(mercer, name)(class_weight=weights).fit(X, Y.astype(str))
        assert_array_equal(values(model), wanted)
    with pytest.raises(ValueError, match="not in class_weight"):
        getattr(mercer, name)(class_weight={7: 5}).fit(X, Y.astype(str))


def dot(a, b):
    return a @ b


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("peer", "y"),
    [
        (svm.LinearSVC(), Y == 0),
        (svm.LinearSVC(fit_intercept=False), Y.astype(str)),
        (svm.LinearSVR(), Y),
        (kernel_ridge.KernelRidge(kernel="rbf"), Y),
        (kernel_ridge.KernelRidge(kernel="poly", gamma=0.1), np.c_[Y, -Y]),
        (kernel_ridge.KernelRidge(), Y[:, None]),
        (kernel_ridge.KernelRidge(kernel=dot), Y),
        (kernel_ridge.KernelRidge(kernel="precomputed"), Y),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_model_from_scikit_learns_attributes(peer, y, tmp_path):
    kernel = getattr(peer, "kernel", None)
    rows, new = (X @ X.T, NEW @ X.T) if kernel == "precomputed" else (X, NEW)
    learned = {name: value for name, value in vars(peer.fit(rows, y)).items() if name[-1] == "_"}
    models = [having(getattr(mercer, type(peer).__name__)(**peer.get_params()), **learned)]
    check_is_fitted(models[0])
    models.append(pickle.loads(pickle.dumps(models[0])))
    if kernel is not dot and np.shape(y)[1:] != (1,):
        mercer.save(models[0], tmp_path / "m.mercer")
        models.append(mercer.load(tmp_path / "m.mercer"))
    for model in models:
        assert_allclose(values(model, new), values(peer, new), atol=1e-9)
        assert values(model, new).shape == values(peer, new).shape
        assert model.score(rows, y) == pytest.approx(peer.score(rows, y))
    again, fresh = (model.fit(rows, y) for model in (models[0], clone(models[0])))
    assert_array_equal(values(again, new), values(fresh, new))


def test_a_model_from_lists():
    model = having(mercer.LinearSVC(), coef_=[[2, -1]], classes_=["low", "high"])
    with pytest.raises(NotFittedError):
        model.predict([[1, 1]])
    model.intercept_ = [0.5]
    assert model.decision_function([[1, 1], [0, 3]]).tolist() == [1.5, -2.5]
    assert model.predict([[1, 1], [0, 3]]).tolist() == ["high", "low"]
    ridge = having(mercer.KernelRidge(kernel="rbf", gamma=1), X_fit_=[[0]], dual_coef_=[2])
    assert ridge.predict([[1]]) == pytest.approx(2 / np.e)
    assert ridge.set_params(gamma=2).predict([[1]]) == pytest.approx(2 / np.e**2)
    votes = having(mercer.KernelRidgeClassifier(), X_fit_=[[1]], dual_coef_=[1], intercept_=-2)
    assert having(votes, classes_=["a", "b"]).predict([[1], [3]]).tolist() == ["a", "b"]


@pytest.mark.parametrize("weights", [None, Y > 0], ids=["all rows", "some rows"])
@pytest.mark.parametrize("frame", [np.array, lambda x: pd.DataFrame(x, columns=list("abcd"))])
def test_ridge_follows_its_attributes(weights, frame):
    model = mercer.KernelRidge(kernel="rbf", gamma=0.5, fit_intercept=True)
    before = model.fit(frame(X), Y, weights).predict(frame(NEW))

    def assert_followed():
        wanted = rbf_kernel(NEW, np.array(model.X_fit_), 0.5) @ model.dual_coef_ + model.intercept_
        assert_allclose(model.predict(frame(NEW)), wanted, atol=1e-9)

    assert_followed()
    assert_array_equal(model.predict(frame(NEW)), before)
    model.intercept_ = 4
    assert_followed()
    model.X_fit_ += 0.25
    assert_followed()
    model.dual_coef_[::2] = 1
    assert_followed()
    model.X_fit_ = X[:7]
    with pytest.raises(ValueError, match="X_fit_ has 7 rows"):
        model.predict(frame(NEW))
    model.dual_coef_ = np.ones((7, 2))
    assert_followed()


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (mercer.SVC(), Y == 1),
        (mercer.SVC(decision_function_shape="ovo"), Y),
        (mercer.SVC(decision_function_shape="ovo"), (X[:, 0] * 10).astype(int) % 5),
        (mercer.SVC(decision_function_shape="ovo", landmarks=9), Y),
        (mercer.SVR(), Y),
        (mercer.OneClassSVM(), None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_svm_follows_its_attributes(model, y, tmp_path):
    before = values(model.fit(X, y))
    sums = before - model.intercept_
    assert model.dual_coef_.shape[1] == len(model.support_vectors_)
    assert_array_equal(values(model), before)
    model.intercept_ += 3
    assert_allclose(values(model), before + 3)
    model.dual_coef_[:] *= 2
    assert_allclose(values(model), 2 * sums + model.intercept_, atol=1e-9)
    model.support_vectors_ = model.support_vectors_ + 5
    assert_allclose(values(model, NEW + 5), 2 * sums + model.intercept_, atol=1e-9)
    mercer.save(model, tmp_path / "m.mercer")
    assert_array_equal(mercer.load(tmp_path / "m.mercer").predict(X + 5), model.predict(X + 5))
    assert_array_equal(values(model.fit(X, y)), before)


@pytest.mark.filterwarnings("error")
def test_rows_of_weight_zero_keep_their_column_names_for_leaving_one_out():
    table = pd.DataFrame({"word": ["ab", "bc", "cd", "ab"], "size": [1.0, 2, 4, 3]})
    model = mercer.KernelRidge(kernel="on(spectrum(k=1), word) + on(linear(), size)")
    y = [1, 2, 3, 4]
    residual = model.fit(table, y, [1, 1, 1, 0]).leave_one_out_residuals()[3]
    assert residual == pytest.approx(4 - model.predict(table)[3])


def test_a_subclass_need_not_be_hashable():
    class Compared(mercer.LinearSVR):
        __hash__ = None

    assert having(Compared(), coef_=[2], intercept_=1).predict([[3]]) == 7


def test_support_vectors_can_be_dropped():
    model = mercer.SVR(gamma=1).fit(X, Y)
    model.support_vectors_, model.dual_coef_ = X[:2], np.array([[1.0, -2.0]])
    assert_allclose(model.predict(NEW), rbf_kernel(NEW, X[:2], 1) @ [1, -2] + model.intercept_)


def test_the_offset_of_a_one_class_model():
    model = mercer.OneClassSVM().fit(X)
    scores = model.score_samples(X)
    model.offset_ = np.quantile(scores, 0.1)
    assert_allclose(model.score_samples(X), scores)
    assert_array_equal(model.predict(X) < 0, scores < model.offset_)
    model.intercept_ = 0
    with pytest.raises(ValueError, match="disagree"):
        model.predict(X)


def test_renamed_classes_are_saved(tmp_path):
    model = having(mercer.SVC().fit(X, Y), classes_=np.array(["z", "y", "x"]))
    mercer.save(model, tmp_path / "m.mercer")
    assert_array_equal(mercer.load(tmp_path / "m.mercer").predict(X), model.predict(X))
    assert mercer.margins(model, X, model.predict(X)).functional.min() >= 0


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"coef_": np.full((3, 4), np.nan)}, "coef_ must be .* finite"),
        ({"coef_": np.ones((2, 4))}, "classes_ has 3 classes"),
        ({"intercept_": [1, 2]}, "intercept_ has 2 values"),
    ],
)
def test_attributes_that_do_not_fit_together_are_named(attributes, message):
    with pytest.raises(ValueError, match=message):
        having(mercer.LinearSVC().fit(X, Y), **attributes).predict(X)
