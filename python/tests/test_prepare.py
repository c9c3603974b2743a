"""`mercer.Prepare`, and the raw tables that it takes, against values worked with NumPy."""

import pickle
import warnings
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import rankdata
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils import estimator_checks

import mercer

CELLS = {
    "income": [1.0, None, 3.0, 5.0],
    "zip": ["10", "20", "10", None],
    "member": [True, None, False, True],
    "same": [7, 7, 7, 7],
}
NAMES = ["income", "income (missing)", "zip=10", "zip=20", "member=False", "member=True"]
ROOT = 1.5**0.5
PREPARED = [[-ROOT, 0, 1, 0, 0, 1], [0, 1, 0, 1, 0, 0], [0, 0, 1, 0, 1, 0], [ROOT, 0, 0, 0, 0, 1]]
SKEWED = np.exp(3 * np.random.RandomState(0).randn(60, 1))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.usefixtures("_array_api")
@estimator_checks.parametrize_with_checks([mercer.Prepare(), mercer.Prepare(scale="quantile")])
def test_transformer(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "name",
    [
        "check_get_feature_names_out_error",
        "check_global_output_transform_pandas",
        "check_param_validation",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_what_scikit_learn_also_asks_of_its_own(name):
    getattr(estimator_checks, name)("Prepare", mercer.Prepare())


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame(CELLS),
        pd.DataFrame(CELLS).convert_dtypes(),
        pd.DataFrame(CELLS, dtype=object),
        pd.DataFrame(CELLS).assign(zip=pd.Categorical([10, 20, 10, None])),
        pl.DataFrame(CELLS),
        pl.DataFrame(CELLS).cast({"zip": pl.Categorical, "income": pl.Decimal(9, 2)}),
        list(zip(*CELLS.values(), strict=True)),
        np.array(list(CELLS.values()), dtype=object).T,
    ],
)
def test_every_container_gives_the_same_columns(X):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        prepare = mercer.Prepare()
        assert_allclose(prepare.fit_transform(X), PREPARED, atol=1e-15)
    assert prepare.get_feature_names_out(list(CELLS)).tolist() == NAMES


def test_an_array_of_strings_keeps_its_numbers():
    X = np.array([[1.5, "a"], [np.nan, "b"], [3.5, "a"]])
    assert mercer.Prepare().fit_transform(X).tolist() == [[-1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0]]


def test_later_frames_are_matched_by_name():
    prepare = mercer.Prepare().fit(pd.DataFrame(CELLS))
    later = pl.DataFrame({"member": ["TRUE"], "other": [1], "zip": [30], "income": [None]})
    with pytest.warns(UserWarning, match='"zip" has a new category in 1 row'):
        assert prepare.transform(later).tolist() == [[0, 1, 0, 0, 0, 1]]
    with pytest.raises(ValueError, match='no column "zip"'):
        prepare.transform(later.drop("zip"))


def test_one_value_is_kept_if_it_is_sometimes_missing():
    prepare = mercer.Prepare().fit([[4.0], [np.nan], [4.0]])
    assert prepare.transform([[4.0], [np.nan]]).tolist() == [[0, 0], [0, 1]]


def test_calendar_parts():
    at = pd.Series(pd.date_range("1969-06-01", periods=90, freq="173h"))
    frame = mercer.Prepare().set_output(transform="pandas").fit_transform(pd.DataFrame({"at": at}))
    for part, turns, error in [
        ("day of week", (at.dt.day_of_week - 5.5) / 7, 1e-6),
        ("time of year", (at.dt.day_of_year - 15) / 365.25, 0.03),
        ("time of day", at.dt.hour / 24, 1e-6),
    ]:
        assert_allclose(frame[f"at ({part} cos)"], np.cos(2 * np.pi * turns), atol=error)
        assert_allclose(frame[f"at ({part} sin)"], np.sin(2 * np.pi * turns), atol=error)
    # Equal angles give equal values, to the last bit.
    assert frame["at (day of week cos)"].nunique() == 4
    assert frame["at (time of day cos)"].nunique() == 13


@pytest.mark.parametrize(
    ("dates", "parts"),
    [
        (pd.date_range("2020-01-06", periods=60, freq="7D"), {"time of year"}),
        (pd.date_range("2020-01-06", periods=30), {"day of week"}),
        (pd.date_range("2020-01-06", periods=30, freq="h", tz="UTC"), {"time of day"}),
        ([date(year, 7, 1) for year in range(2000, 2020)], {"day of week"}),
    ],
)
def test_only_the_calendar_parts_that_vary(dates, parts):
    names = mercer.Prepare().fit(pd.DataFrame({"at": dates})).get_feature_names_out()
    assert {name[4:-5] for name in names[1:]} == parts


def test_log():
    log = mercer.Prepare(scale="log")
    assert_allclose(log.fit_transform(SKEWED), scale(np.log(SKEWED)))
    # The unit is the median size, 2.
    signed = np.array([[-8.0], [-1], [0], [2], [2], [20]])
    curve = [[-1 - np.log(4)], [-0.5], [0], [1], [1], [1 + np.log(10)]]
    for unit in (1, 1e-300, 1e300):
        assert_allclose(log.fit_transform(signed * unit), scale(curve))


def test_quantile():
    tied, quantile = np.round(SKEWED), mercer.Prepare(scale="quantile")
    ranks = scale(rankdata(tied, axis=0))
    assert_allclose(quantile.fit_transform(tied), ranks)
    low, middle, high = quantile.transform([[-1e9], [0.5], [1e99]]).ravel()
    assert ranks.min() - 0.1 < low < ranks.min()
    assert ranks.max() < high < ranks.max() + 1
    assert middle == pytest.approx(np.unique(ranks)[:2].mean())

    many = np.maximum(np.random.RandomState(0).standard_cauchy((5000, 1)), 0)
    assert_allclose(quantile.fit_transform(many), scale(rankdata(many, axis=0)), atol=0.03)


@pytest.mark.parametrize("rule", ["standard", "range", "log", "quantile"])
def test_a_weight_repeats_a_row(rule):
    X, weights = np.r_[[[np.nan]], np.round(SKEWED, 1) - 1], np.arange(61) % 4
    weighted = mercer.Prepare(scale=rule).fit(X, sample_weight=weights)
    repeated = mercer.Prepare(scale=rule).fit(X.repeat(weights, axis=0))
    assert_allclose(weighted.transform(X), repeated.transform(X), atol=1e-12)


def test_thousands_of_categories_stay_sparse():
    frame = pd.DataFrame({"shop": pd.Categorical(np.arange(4000) % 2000)})
    rows = mercer.Prepare().fit_transform(frame)
    assert sparse.issparse(rows)
    assert (rows.shape, rows.nnz) == ((4000, 2000), 4000)
    few = mercer.Prepare().fit(frame).set_output(transform="pandas").transform(frame[7:8])
    assert few.loc[7, "shop=7"] == few.to_numpy().sum() == 1


@pytest.mark.parametrize("container", ["default", "pandas", "polars"])
def test_free_text_reaches_a_string_kernel(container):
    y = np.arange(24) % 2
    notes = [f"{['please call me', 'write to us'][kind]} on day {at}" for at, kind in enumerate(y)]
    frame = pd.DataFrame({"note": [*notes[:-1], None], "age": np.arange(24) // 2 + 20})
    prepare = mercer.Prepare().set_output(transform=container)
    pipeline = make_pipeline(prepare, mercer.SVC(kernel="rbf() + normalized(spectrum(k=3))"))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*short")
        assert_array_equal(pipeline.fit(frame, y).predict(frame[:-1]), y[:-1])
    assert prepare.get_feature_names_out().tolist() == ["age", "note"]
    assert np.ravel(prepare.fit_transform(notes)).tolist() == notes
    with pytest.raises(ValueError, match="text"):
        make_pipeline(prepare, mercer.SVC(kernel="rbf(gamma=1)")).fit(frame, y)


def table_with_notes(rows, seed):
    """Its label needs both the number and the text."""
    rng = np.random.default_rng(seed)
    is_urgent, size = rng.random(rows) < 0.5, rng.normal(size=rows)
    openings = np.where(is_urgent, "please call me at once", "write to us some time")
    notes = [f"{opening} about order {rng.integers(10**6)}" for opening in openings]
    frame = pd.DataFrame({"note": notes, "size": size, "shop": rng.choice(["a", "b"], rows)})
    return frame, is_urgent & (size > 0)


@pytest.mark.parametrize("container", ["default", "pandas", "polars"])
def test_a_named_kernel_leaves_free_text_to_one_that_suits_it(container):
    (X, y), (new, truth) = table_with_notes(120, 0), table_with_notes(100, 1)
    prepare = mercer.Prepare().set_output(transform=container)
    pipeline = make_pipeline(prepare, mercer.SVC()).fit(X, y)
    assert pipeline.score(new, truth) > 0.9
    by_hand = mercer.SVC(kernel="rbf() + normalized(spectrum(k=5, min_k=3))")
    expected = make_pipeline(prepare, by_hand).fit(X, y).decision_function(new)
    assert_allclose(pipeline.decision_function(new), expected)
    assert_allclose(pickle.loads(pickle.dumps(pipeline)).decision_function(new), expected)
    # The next fit keeps nothing of the text.
    assert pipeline.fit(X[["size"]], y).score(new[["size"]], truth) < 0.85


def test_free_text_may_be_alone_or_in_several_columns():
    X, _ = table_with_notes(60, 0)
    y, X["reply"] = X["note"].str.startswith("please"), table_with_notes(60, 1)[0]["note"]
    for columns in (["note"], ["reply", "note"], ["reply", "size", "note"]):
        pipeline = make_pipeline(mercer.Prepare(), mercer.SVC(kernel="linear"))
        assert pipeline.fit(X[columns][:40], y[:40]).score(X[columns][40:], y[40:]) == 1


def test_a_search_gives_free_text_the_same_kernel():
    X, y = table_with_notes(90, 0)
    pipeline, grid = make_pipeline(mercer.Prepare(), mercer.SVC()), {"svc__gamma": [0.01, 1]}
    ours, theirs = (
        kind(pipeline, grid, cv=3).fit(X, y) for kind in (mercer.GridSearchCV, GridSearchCV)
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


def test_categories_are_not_taken_for_free_text():
    with pytest.raises(ValueError, match=r"holds text.*mercer\.Prepare"):
        mercer.SVC().fit(*table_with_notes(60, 0))


def test_identifiers_are_not_dropped_in_silence():
    frame = pd.DataFrame({"name": [f"Person {at}" for at in range(60)], "x": SKEWED.ravel()})
    with pytest.warns(UserWarning, match=r"identifiers.*\['name'\]"):
        assert mercer.Prepare().fit_transform(frame).shape == (60, 1)


@pytest.mark.parametrize(
    ("X", "words"),
    [
        (pd.DataFrame({"a": [1, np.inf]}), 'row 1, column "a" is infinite'),
        ([[1, "a"], [-np.inf, "b"]], 'row 1, column "column 1" is infinite'),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), "two columns are called 'a'"),
        ([[1, 2], [3]], "differ in length"),
        ([1, 2, 3], "Reshape your data"),
        ("some text", "one string"),
    ],
)
def test_bad_tables(X, words):
    with pytest.raises(ValueError, match=words):
        mercer.Prepare().fit(X)


def test_pickles_and_skops():
    frame = pd.DataFrame(CELLS)
    prepare = mercer.Prepare(scale="quantile").fit(frame)
    through_skops = skops.io.loads(skops.io.dumps(prepare), trusted=[mercer.Prepare])
    for copy in (pickle.loads(pickle.dumps(prepare)), through_skops):
        assert_array_equal(copy.transform(frame), prepare.transform(frame))


def test_an_svr_warns_of_a_target_in_an_unsuitable_unit():
    X = np.random.RandomState(0).randn(80, 2)
    y = np.sin(X[:, 0]) + X[:, 1]
    for model, unit, words in [
        (mercer.SVR(), 1e5, "C = 1 is too small"),
        (mercer.NuSVR(), 1e5, "raise C to about 1e5"),
        (mercer.SVR(), 1e-3, "epsilon = 0.1 cost nothing"),
    ]:
        with pytest.warns(UserWarning, match=words):
            assert model.fit(X, unit * y).score(X, unit * y) < 0.1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        standardised = TransformedTargetRegressor(mercer.SVR(), transformer=StandardScaler())
        for model, rows, unit in [
            (standardised, X, 1e5),
            (mercer.SVR(C=1e5), X, 1e5),
            (mercer.SVR(epsilon=1e-4), X, 1e-3),
            (mercer.SVR(kernel="linear"), 1e3 * X, 1e5),
        ]:
            assert model.fit(rows, unit * y).score(rows, unit * y) > 0.8
        mercer.SVR(C=1e-6).fit(X, y)
