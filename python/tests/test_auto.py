"""The estimators that take a raw table and learn their own kernel."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.gaussian_process import kernels as peer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import mercer
from mercer.kernels import RBF, Linear, Matern


def orders(rows, seed):
    """A raw table, and a price that depends on its skewed number, category, date and text."""
    random = np.random.default_rng(seed)
    size, days = random.normal(size=rows), random.integers(700, size=rows)
    town, is_urgent = random.integers(4, size=rows), random.random(rows) < 0.5
    words = ["please", "send", "the", "parcel", "to", "our", "office", "thank", "you"]
    notes = [" ".join(random.choice(words, 8)) + " urgently" * int(u) for u in is_urgent]
    frame = pd.DataFrame(
        {
            "id": np.arange(rows),
            "size": np.exp(3 * size),
            "unrelated": np.where(random.random(rows) < 0.2, np.nan, random.normal(size=rows)),
            "town": pd.Categorical(np.array(["Ayr", "Bath", "Cork", None])[town]),
            "paid": random.random(rows) < 0.5,
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "note": notes,
        }
    )
    return frame, 1e5 * (size + np.array([0, 2, -1, 1])[town] + days / 250 + 2 * is_urgent)


pytestmark = pytest.mark.filterwarnings("ignore:left out as identifiers")
FRAME, PRICE = orders(240, 0)
NEW, NEW_PRICE = orders(100, 1)
ONE_SPLIT = [(np.arange(200), np.arange(200, 240))]


@pytest.fixture(scope="module")
def model():
    return mercer.AutoRegressor(cv=ONE_SPLIT).fit(FRAME, PRICE)


def test_every_kind_of_column_is_used(model):
    assert min(model.score(NEW, NEW_PRICE), model.validation_score_) > 0.9
    shares = pd.Series(model.feature_importances_, model.feature_names_in_)
    assert set(shares.nlargest(4).index) == {"size", "town", "day", "note"}
    assert shares["id"] == 0
    assert shares.sum() == pytest.approx(1)


def test_columns_are_found_by_name_or_else_by_position(model):
    assert_array_equal(model.predict(NEW.iloc[:, ::-1].assign(more=1)), model.predict(NEW))
    assert_array_equal(model.predict(NEW.to_numpy()), model.predict(NEW))
    with pytest.raises(ValueError, match="town"):
        model.predict(NEW.drop(columns="town"))


def test_polars_gives_the_same_model(model):
    polars = pytest.importorskip("polars")
    other = mercer.AutoRegressor(cv=ONE_SPLIT).fit(polars.from_pandas(FRAME), PRICE)
    assert_allclose(other.predict(polars.from_pandas(NEW)), model.predict(NEW))


def test_one_file_serves_python_and_the_command(model, command, tmp_path):
    mercer.save(model, tmp_path / "m.mercer")
    for again in (mercer.load(tmp_path / "m.mercer"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(again.predict(NEW), model.predict(NEW))
        assert_array_equal(again.feature_importances_, model.feature_importances_)
        assert_array_equal(again.feature_names_in_, FRAME.columns)
        assert again.validation_score_ == model.validation_score_
    NEW.to_csv(tmp_path / "new.csv", index=False)
    printed = command("predict", tmp_path / "m.mercer", tmp_path / "new.csv").split()[1:]
    assert_allclose(np.array(printed, dtype=float), model.predict(NEW), rtol=1e-5)


def test_an_explanation_adds_up(model):
    explained = mercer.explain(model, NEW[:2], background=FRAME[:4])
    total = explained.baseline + explained.features.sum(axis=1)
    assert_allclose(total, model.predict(NEW[:2]), rtol=1e-6)


def test_the_kernel_serves_another_estimator(model):
    ridge = mercer.KernelRidge(kernel=model.kernel_, alpha=0.01, fit_intercept=True)
    assert make_pipeline(mercer.Prepare(), ridge).fit(FRAME, PRICE).score(NEW, NEW_PRICE) > 0.9


def test_the_kernel_serves_with_rare_categories_and_several_texts():
    def table(frame, seed):
        # Most shops are too rare for a curve of their own, and all come before the texts.
        shop = np.random.default_rng(seed).integers(2000, size=len(frame))
        columns = {"shop": pd.Categorical([f"s{at}" for at in shop]), "note": frame["note"]}
        columns["reply"] = frame["note"].to_numpy()[::-1]
        return pd.DataFrame(columns | {"size": frame["size"]})

    X = table(FRAME, 0)
    model = mercer.AutoRegressor(cv=ONE_SPLIT).fit(X, PRICE)
    prepare = mercer.Prepare().fit(X)
    assert "linear()" in str(model.kernel_)
    shops = X["shop"].nunique()
    assert prepare.get_feature_names_out()[shops:].tolist() == ["size", "note", "reply"]
    rows = prepare.transform(X[:8])
    moved = rows.copy()
    moved[:, -1] = ""
    assert np.abs(model.kernel_(rows) - model.kernel_(moved)).max() > 0
    ridge = mercer.KernelRidge(kernel=model.kernel_, alpha=0.1, fit_intercept=True)
    assert make_pipeline(prepare, ridge).fit(X, PRICE).score(X, PRICE) > 0.5


@pytest.mark.parametrize("labels", [[False, True], ["07", "1"], [-3, 5, 9]])
def test_labels_come_back_as_they_were_given(labels):
    X = np.random.default_rng(2).normal(size=(45, 2))
    y = np.array(labels)[X[:, 0].argsort().argsort() * len(labels) // 45]
    model = mercer.AutoClassifier(cv=2).fit(X, y)
    assert model.predict(X).dtype == y.dtype
    assert model.score(X, y) > 0.9
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], model.predict(X))


def test_groups_keep_a_score_honest():
    random = np.random.default_rng(3)
    groups = np.repeat(np.arange(30), 4)
    X = random.normal(size=(30, 5))[groups] + 0.01 * random.normal(size=(120, 5))
    y = random.normal(size=30)[groups]
    assert mercer.AutoRegressor().fit(X, y).validation_score_ > 0.8
    assert mercer.AutoRegressor().fit(X, y, groups=groups).validation_score_ < 0.2


@pytest.mark.parametrize("searcher", [GridSearchCV, mercer.GridSearchCV])
def test_sparse_rows_and_a_search(searcher):
    X = sparse.random(80, 6, 0.5, random_state=4, format="csr")
    y = X[:, 2].toarray().ravel()
    search = searcher(mercer.AutoRegressor(cv=2), {"random_state": [0, 1]}, cv=2).fit(X, y)
    assert search.best_score_ > 0.9
    assert search.best_estimator_.feature_importances_.argmax() == 2


def test_the_score_keeps_the_sign_of_the_fit():
    model = mercer.AutoRegressor(scoring="neg_mean_absolute_error", cv=2)
    score = model.fit(FRAME[["size"]][:40], PRICE[:40]).validation_score_
    assert model.set_params(scoring="r2").validation_score_ == score < 0


@pytest.mark.parametrize("scoring", ["balanced_accuracy", "neg_log_loss", "roc_auc"])
def test_a_file_says_which_metric_its_score_is(scoring, tmp_path):
    model = mercer.AutoClassifier(scoring=scoring, cv=2).fit(FRAME[["size"]][:40], PRICE[:40] > 2e5)
    mercer.save(model, tmp_path / "m.mercer")
    again = mercer.load(tmp_path / "m.mercer")
    assert (again.scoring, again.validation_score_) == (scoring, model.validation_score_)


def test_kernels_with_a_metric_match_scikit_learn():
    X, lengths = np.random.default_rng(5).normal(size=(6, 3)), np.array([0.5, 2, 7])
    assert_allclose(RBF(length_scale=lengths)(X), peer.RBF(lengths)(X))
    assert_allclose(RBF(length_scale=2)(X), peer.RBF(2)(X))
    assert_allclose(Matern(2.5, [0.5, 2, 7])(X), peer.Matern(lengths, nu=2.5)(X))
    assert_allclose(Linear().projected(X[:2].T)(X), X @ X[:2].T @ X[:2] @ X.T)
