from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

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
    assert text.marked == "[+free] [+prize]"
    assert [word for word, _ in text.words] == ["free", "prize"]
    assert text.starts == [0, 5]


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (mercer.SVC(probability=True), y > 1),
        (mercer.SVC(probability=True), np.array(["a", "b", "c"])[np.digitize(y, [-0.5, 0.5])]),
        (mercer.SVC(break_ties=True), np.arange(60) % 5),
        (mercer.GaussianProcessClassifier(), y > 1),
        (mercer.OneClassSVM(), None),
        (mercer.SVR(), y),
    ],
)
def test_predictions_and_labels_are_the_models_own(model, target):
    e = mercer.explain(model.fit(X, target), X, background=X[:2])
    assert e.predictions.tolist() == pytest.approx(model.predict(X).tolist(), abs=1e-4)
    if hasattr(model, "predict_proba"):
        assert_allclose(e.probabilities, model.predict_proba(X).max(axis=1))
    else:
        assert e.probabilities is None
    kept = getattr(model, "support_", np.arange(60))
    nearest = kept[np.argsort(((X[kept] - X[0]) ** 2).sum(axis=1))[:5]]
    assert [each.row for each in e.neighbours[0]] == nearest.tolist()
    assert [each.label for each in e.neighbours[0]] == (
        [None] * 5 if target is None else target[nearest].tolist()
    )
    assert_allclose([float(cell) for cell in e.neighbours[0][0].contents.values()], X[nearest[0]])


TABLE = pd.DataFrame(
    {
        "town": rng.choice(["Ayr", "Bath", "Cork"], 60),
        "age": np.where(np.arange(60) % 7 == 0, np.nan, 40 + 10 * X[:, 0]),
        "town_size": X[:, 1],
        "unused": 1.0,
    }
)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize(
    "step",
    [
        mercer.Prepare(),
        # The imputer's mark for `age` comes after `town_size`.
        make_column_transformer(
            (
                make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()),
                ["age", "town_size"],
            ),
            (OneHotEncoder(), ["town"]),
            sparse_threshold=1,
        ),
    ],
    ids=["Prepare", "ColumnTransformer"],
)
def test_a_pipeline_is_explained_by_the_columns_that_it_is_given(step, kernel):
    model = make_pipeline(step, mercer.KernelRidge(kernel=kernel)).fit(TABLE, y)
    e = mercer.explain(model, TABLE[:1], background=TABLE[1:5])
    assert e.feature_names == list(TABLE.columns)

    def predict(rows):
        return model.predict(pd.DataFrame(rows, columns=TABLE.columns).astype(TABLE.dtypes))

    cells = TABLE.to_numpy(object)
    assert_allclose(e.features[0], brute_force(predict, cells[0], cells[1:5]), atol=1e-9)


def test_what_a_pipeline_makes_of_several_columns_keeps_its_own_name():
    def names(step, rows):
        model = make_pipeline(step, mercer.SVR()).fit(rows, y)
        return mercer.explain(model, rows[:1]).feature_names

    assert names(PCA(2), X) == ["pca0", "pca1"]
    assert names(TfidfVectorizer(), ["free prize", "see you"] * 30) == [
        "free",
        "prize",
        "see",
        "you",
    ]
    assert names(FunctionTransformer(lambda rows: rows[:, :2]), X) == ["x1", "x2"]


def test_a_transformed_target_is_explained_in_its_own_units():
    price = 1000 * np.exp(y / 2)
    scaled = TransformedTargetRegressor(
        mercer.KernelRidge(kernel="rbf"), transformer=StandardScaler()
    )
    e = mercer.explain(scaled.fit(X, price), X[:1], background=X[10:30])
    assert e.exact
    assert_allclose(e.features[0], brute_force(scaled.predict, X[0], X[10:30]), atol=1e-7)

    logged = TransformedTargetRegressor(mercer.SVR(tol=1e-9), func=np.log, inverse_func=np.exp)
    e = mercer.explain(logged.fit(X, price), X[:3], background=X[:1])
    assert not e.exact
    by_example = e.intercept + [each.share.sum() for each in e.examples]
    for total in (e.predictions, e.baseline + e.features.sum(axis=1), by_example):
        assert_allclose(total, logged.predict(X[:3]))
    assert e.neighbours[0][0].label == pytest.approx(price[e.neighbours[0][0].row])
