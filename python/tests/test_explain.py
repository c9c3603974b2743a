from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import mercer
from mercer.kernels import RBF, Spectrum

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 4))
y = X[:, 0] * X[:, 1] + X[:, 2]


def brute_force(predict, x, background):
    orderings, shares = list(permutations(range(len(x)))), np.zeros(len(x))
    for ordering in orderings:
        rows = background.copy()
        for column in ordering:
            before = predict(rows).mean()
            rows[:, column] = x[column]
            shares[column] += predict(rows).mean() - before
    return shares / len(orderings)


@pytest.mark.parametrize(
    "model",
    [
        mercer.SVC(tol=1e-8),
        mercer.SVR(kernel="laplacian", tol=1e-8),
        mercer.OneClassSVM(tol=1e-8),
        mercer.KernelRidge(kernel="poly"),
        mercer.LinearSVC(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_shapley_values_match_brute_force(model):
    model.fit(X, y > 0)
    predict = getattr(model, "decision_function", model.predict)
    e = mercer.explain(model, X[:1], background=X[10:30])
    assert e.exact
    assert_allclose(e.features[0], brute_force(predict, X[0], X[10:30]), atol=1e-9)
    assert_allclose([e.values[0], e.baseline[0]], [predict(X[:1])[0], predict(X[10:30]).mean()])


def test_examples_are_the_terms_of_the_expansion():
    model = mercer.SVC(gamma=0.3).fit(X, y > 0)
    examples = mercer.explain(model, X[:1]).examples[0]
    shares = model.dual_coef_[0] * RBF(0.3)(X[:1], model.support_vectors_)[0]
    order = np.argsort(-abs(shares))
    assert examples.row.tolist() == model.support_[order].tolist()
    assert_allclose(examples.share, shares[order])
    assert len(mercer.explain(model, X[:1], examples=3).examples[0]) == 3


def test_sparse_rows_give_the_same_table():
    thin = np.column_stack([np.zeros(60), X * (X > 0.5)])
    tables = [
        mercer.explain(mercer.SVR(tol=1e-9).fit(rows, y), rows[:5], background=rows).features
        for rows in (thin, sparse.csr_matrix(thin))
    ]
    assert_allclose(*tables, atol=1e-7)


def test_many_classes_and_many_targets_need_a_choice():
    labels = np.array(["low", "middle", "top"])[np.digitize(y, [-0.5, 0.5])]
    model = mercer.SVC().fit(X, labels)
    assert mercer.explain(model, X).classes[:, 0].tolist() == model.predict(X).tolist()
    up, down = (mercer.explain(model, X[:2], classes=c) for c in permutations(["top", "low"]))
    assert_allclose(up.features, -down.features)

    ridge = mercer.KernelRidge().fit(X, X[:, :2])
    assert mercer.explain(ridge, X, target=1).importance.argmax() == 1
    with pytest.raises(ValueError, match="target"):
        mercer.explain(ridge, X)


def test_a_frame_of_numbers_and_text_is_explained_by_its_own_names():
    notes = ["free prize" if value > 0 else "see you" for value in X[:, 3]]
    frame = pd.DataFrame({"note": notes, "age": X[:, 0], "pay": X[:, 1]})
    model = mercer.SVC(kernel=RBF() + Spectrum(k=4).normalized()).fit(frame, X[:, 3] > 0)
    e = mercer.explain(model, frame, background=frame)
    assert e.feature_names == ["note", "age", "pay"]
    assert e.importance.argmax() == 0
    text = e.texts[notes.index("free prize")][0]
    assert text.name == "note"
    assert text.changes.shape == (10, len(text.alphabet))
    assert (text.positions > 0).all()
    assert mercer.tuple_weights(model)["priz"] > 0
