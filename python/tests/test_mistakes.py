"""The usual mistakes with a data frame get a message that says what to do."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import mercer

PENGUINS = pd.read_csv(Path(__file__).parents[2] / "examples/data/penguins.csv").dropna()[::8]
X, Y = PENGUINS.select_dtypes("number"), PENGUINS["species"]
FOR_NUMBERS = [mercer.SVC, mercer.LinearSVC, mercer.GaussianProcessClassifier, mercer.KernelPCA]


@pytest.mark.parametrize("estimator", [mercer.AutoClassifier, mercer.SVC, mercer.KernelRidge])
@pytest.mark.parametrize("argument", ["y", "sample_weight"])
def test_a_name_in_place_of_a_column(estimator, argument):
    with pytest.raises(ValueError, match=rf"{argument} is the string 'year'.*frame\['year'\]"):
        estimator().fit(X, **{"y": X["year"], argument: "year"})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [mercer.AutoRegressor(cv=2), mercer.SVR(), make_pipeline(mercer.Prepare(), mercer.SVR())],
)
def test_the_target_left_among_the_features(model, recwarn):
    def is_warned(y):
        recwarn.clear()
        model.fit(X, y)
        return any("'year' that is the same as y" in str(each.message) for each in recwarn)

    assert is_warned(X["year"])
    assert not is_warned(X["year"].shift(1).bfill())


@pytest.mark.parametrize("estimator", FOR_NUMBERS)
@pytest.mark.parametrize(
    ("cells", "kind"),
    [(PENGUINS["island"], "text"), (pd.date_range("2020", periods=len(X)), "dates")],
)
def test_a_raw_column_where_numbers_are_needed(estimator, cells, kind):
    with pytest.raises(ValueError, match=rf"Column 'raw' holds {kind}.* mercer\.Prepare"):
        estimator().fit(X.assign(raw=cells), Y)


def test_classes_given_to_a_regressor():
    with pytest.raises(ValueError, match="use a classifier"):
        mercer.AutoRegressor().fit(X, Y)


def test_a_row_as_a_series():
    with pytest.raises(ValueError, match=r"frame\.iloc\[\[i\]\]"):
        mercer.Prepare().fit(PENGUINS).transform(PENGUINS.iloc[0])


@pytest.mark.filterwarnings("ignore:Determining the column names")
@pytest.mark.parametrize("estimator", [mercer.AutoClassifier, mercer.Prepare, mercer.SVC])
def test_a_lazy_frame(estimator):
    with pytest.raises(TypeError, match=r"X\.collect\(\)"):
        estimator().fit(pytest.importorskip("polars").from_pandas(X).lazy(), Y)


def test_an_unknown_scoring():
    with pytest.raises(ValueError, match=r"'scoring' .*'neg_root_mean_squared_error'"):
        mercer.AutoRegressor(scoring="neg_mean_squared_error").fit(X, X["year"] + 1)


@pytest.mark.parametrize("argument", ["examples", "neighbours", "seed", "target"])
def test_a_negative_count(argument):
    with pytest.raises(ValueError, match=f"{argument} must be a whole number"):
        mercer.explain(mercer.SVC().fit(X, Y), X, **{argument: -1})


def test_a_column_may_have_the_name_of_an_attribute_of_arrow():
    frame = X.rename(columns={"year": "column_names"})
    assert mercer.Prepare().fit(frame).feature_names_in_[-1] == "column_names"


def test_numbers_that_were_read_as_text(recwarn):
    text = X["body_mass_g"].astype(str).mask(np.arange(len(X)) == 3, "NA")
    codes = [*(f"{at % 20:05}" for at in range(len(X) - 1)), "abroad"]
    mercer.Prepare().fit(X.assign(mass=text, declared=text.astype("category"), postcode=codes))
    (said,) = (str(each.message) for each in recwarn if "as text" in str(each.message))
    assert "column 'mass'" in said
    assert "null_values='NA'" in said


def test_extra_columns_are_named_before_their_values_are_read():
    with pytest.raises(ValueError, match="unseen at fit time:\n- island"):
        mercer.SVC().fit(X, Y).predict(PENGUINS)


@pytest.mark.parametrize(
    ("labels", "dtype"), [([False, True], "boolean"), ([2**60, 2**60 + 1], "Int64")]
)
def test_nullable_labels_keep_their_type(labels, dtype):
    model = mercer.SVC().fit([[0], [1]], pd.Series(labels, dtype=dtype))
    assert list(map(repr, model.predict([[0], [1]]).tolist())) == list(map(repr, labels))


@pytest.mark.parametrize(
    ("model", "rows", "kind", "start"),
    [
        (mercer.NuSVC(nu=0.9), np.eye(3), ValueError, "specified nu is infeasible"),
        (mercer.SVC(), 1e200 * np.eye(3), ValueError, "The dual coefficients or intercepts"),
        (
            mercer.KernelPCA(3, kernel="precomputed"),
            np.diag([1.0, 1.0, -9.0]),
            ValueError,
            "There are significant negative eigenvalues",
        ),
        (
            mercer.GaussianProcessRegressor(alpha=0, optimizer=None),
            np.ones((3, 1)),
            np.linalg.LinAlgError,
            "The kernel, .* is not returning a positive definite matrix",
        ),
    ],
)
def test_errors_that_programs_know_from_scikit_learn(model, rows, kind, start):
    with pytest.raises(kind, match=f"^{start}"):
        model.fit(rows, [0, 0, 1])
