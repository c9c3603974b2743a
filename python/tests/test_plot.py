import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import make_circles
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import mercer
from mercer.kernels import RBF, Spectrum

SVG = "{http://www.w3.org/2000/svg}"
X, Y = make_circles(60, noise=0.05, factor=0.4, random_state=0)


def words(picture):
    """All the text of a picture, which has to be well-formed XML."""
    assert "NaN" not in picture.to_svg()
    return " | ".join(filter(str.strip, ElementTree.fromstring(picture.to_svg()).itertext()))


def test_the_boundary_lies_where_the_model_changes_its_mind():
    model = mercer.SVC(C=10).fit(X, Y)
    root = ElementTree.fromstring(mercer.plot(model, X, Y).to_svg())
    drawing = root.find(f"{SVG}svg")
    # The dots of class 0 say how the page maps to the data.
    dots = [c for c in drawing.iter(f"{SVG}circle") if c.get("fill") != "none"]
    page, rows = np.array([[float(c.get("cx")), -float(c.get("cy"))] for c in dots]), X[Y == 0]
    scale = np.ptp(rows, axis=0) / np.ptp(page, axis=0)
    bold = next(p for p in drawing.iter(f"{SVG}path") if p.get("stroke-width") == "1.6")
    line = np.array(bold.get("d").split("M")[-1].split(), dtype=float).reshape(-1, 2) * [1, -1]
    points = rows.min(axis=0) + (line - page.min(axis=0)) * scale
    assert len(points) > 50
    assert np.abs(model.decision_function(points)).max() < 0.01
    rings = [c for c in drawing.iter(f"{SVG}circle") if c.get("fill") == "none"]
    assert len(rings) == len(model.support_)


@pytest.mark.parametrize(
    "kind",
    [
        "boundary",
        "lift",
        "margins",
        "confusion",
        "gram",
        "explanation",
        "importance",
        "dependence",
        "roc",
        "precision-recall",
    ],
)
@pytest.mark.parametrize(
    "learner", [mercer.SVC(), mercer.KernelPerceptron(kernel="rbf"), mercer.LinearSVC()], ids=repr
)
def test_every_kind_on_a_frame_with_awkward_names(learner, kind):
    frame = pd.DataFrame(np.c_[X, X[:, 0] ** 2 + X[:, 1] ** 2], columns=["a<1", "b&c", "r"])
    labels = np.array(["</text>", "</text>in"])[Y]
    assert "</text>" in words(mercer.plot(learner.fit(frame, labels), frame, labels, kind))


@pytest.mark.parametrize(
    "rows",
    [X * 1e-9 + 1, X + 1e9, np.c_[X[:, 0], np.ones(60)], np.ones((60, 3)), X[:, :1]],
    ids=["tiny", "far", "constant column", "equal rows", "one column"],
)
@pytest.mark.parametrize("kind", ["boundary", "lift", "margins", "gram", "importance", "roc"])
def test_degenerate_rows_are_drawn(rows, kind):
    assert words(mercer.plot(mercer.SVC().fit(rows, Y), rows, Y, kind))


def test_other_models_and_other_rows():
    wide = sparse.hstack([X, sparse.csr_matrix((60, 5000))]).tocsr()
    assert "feature space" in words(mercer.plot(mercer.SVC().fit(wide, Y), wide, Y))
    gram = RBF(gamma=1)(X)
    precomputed = mercer.SVC(kernel="precomputed").fit(gram, Y)
    assert "feature space" in words(mercer.plot(precomputed, gram, Y))
    assert "outlier" in words(mercer.plot(mercer.OneClassSVM(nu=0.2).fit(X), X))
    assert "tube" in words(mercer.plot(mercer.SVR().fit(X, X[:, 0]), X, X[:, 0], columns=0))
    assert "by class" in words(mercer.plot(RBF(), X, Y))

    strings = ["GATTACA" * n for n in (1, 2, 3)] + ["CCGGCCG" * n for n in (1, 2, 3)]
    model = mercer.SVC(kernel=Spectrum(k=3).normalized()).fit(strings, [1, 1, 1, 0, 0, 0])
    assert "“GAT”" in words(mercer.plot(model, strings, kind="explanation"))


def test_a_search_frames_its_best_cell():
    grid = {"svc__C": [0.01, 10], "svc__gamma": [1e-4, 1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), mercer.SVC()), grid, cv=3).fit(X, Y)
    best = search.best_params_
    assert f"svc__C = {best['svc__C']}, svc__gamma = 1" in words(mercer.plot(search))
    assert "Boundary" in words(mercer.plot(search, X, Y))


def test_any_search_is_known_and_a_clipped_scale_says_so():
    drawn = {"C": stats.loguniform(0.01, 100), "gamma": stats.loguniform(0.01, 100)}
    random = RandomizedSearchCV(mercer.SVC(), drawn, n_iter=12, cv=2, random_state=0).fit(X, Y)
    picture = mercer.plot(random)
    assert picture.to_svg().count("<circle") == 12
    assert f"C = {random.best_params_['C']:.3g}" in words(picture)
    assert f"the worst score is {random.cv_results_['mean_test_score'].min():.3g}" in words(picture)

    grid = {"C": [0.01, 1, 100], "gamma": [1e-4, 1]}
    halving = HalvingGridSearchCV(mercer.SVC(), grid, cv=2, random_state=0)
    said = words(mercer.plot(make_pipeline(StandardScaler(), halving).fit(X, Y)))
    assert "best of 6 settings" in said
    assert "C = {C}, gamma = {gamma}".format(**halving.best_params_) in said
    with pytest.raises(ValueError, match="has been fitted"):
        mercer.plot(RandomizedSearchCV(mercer.SVC(), drawn))


def test_the_areas_under_the_curves_are_scikit_learns():
    model = mercer.SVC(probability=True).fit(X[:, :1], Y)
    scores = model.predict_proba(X[:, :1])[:, 1]
    for kind, area in [("roc", roc_auc_score), ("precision-recall", average_precision_score)]:
        said = words(mercer.plot(model, X[:, :1], Y, kind))
        assert f"for 1 is {area(Y, scores):.3f}" in said
        assert f"find {model.predict(X[:, :1])[Y == 1].mean():.0%} of that class" in said
    bins = np.argsort(scores).reshape(4, -1)
    gap = np.abs(scores[bins].mean(axis=1) - Y[bins].mean(axis=1)).mean()
    assert f"off by {gap:.3f}" in words(mercer.plot(model, X[:, :1], Y, "calibration"))


def test_dependence_is_the_mean_prediction_and_importance_the_mean_change():
    rows = np.c_[np.arange(60) % 2, X[:, 0], np.arange(60) % 3]
    model = mercer.KernelRidge(alpha=1e-9).fit(rows, rows @ [10, 1, 0])
    said = words(mercer.plot(model, rows, kind="importance")).split(" | ")
    sizes = [float(said[said.index(name) + 1].replace("−", "-")) for name in ("x1", "x2", "x3")]
    assert sizes == pytest.approx([5, np.abs(X[:, 0] - X[:, :1]).mean(), 0], rel=0.3, abs=1e-6)

    root = ElementTree.fromstring(mercer.plot(model, rows, kind="dependence").to_svg())
    ticks = {
        t.text: float(t.get("y")) - 0.35 * 11
        for t in root.iter(f"{SVG}text")
        if t.get("text-anchor") == "end"
    }
    heights = [float(dot.get("cy")) for dot in root.iter(f"{SVG}circle")]
    means = 10 * (np.array(heights) - ticks["0"]) / (ticks["10"] - ticks["0"])
    assert means == pytest.approx(X[:, 0].mean() + np.array([0, 10]), abs=0.02)


def test_a_pipeline_is_drawn_in_the_users_names_and_units():
    frame = pd.DataFrame(
        {"town": np.array(["Ayr", "Bath"])[Y], "age": 500 + 100 * X[:, 0], "pay": X[:, 1]}
    )
    price = pd.Series(np.exp(3 * Y + X[:, 0]), name="price")
    columns = make_column_transformer((OneHotEncoder(), ["town"]), remainder=StandardScaler())
    model = make_pipeline(columns, mercer.SVR()).fit(frame, np.log(price))
    assert {"age", "pay", "550"} <= set(words(mercer.plot(model, frame)).split(" | "))
    assert "Dependence on town" in words(mercer.plot(model, frame, kind="dependence"))
    assert " | 550 | " in words(mercer.plot(model, frame, kind="dependence", columns=1))
    said = words(mercer.plot(model, frame, kind="explanation", row=3))
    assert "row 3:" in said
    assert f"town = {frame.town[3]}" in said
    with pytest.raises(ValueError, match=r"town.* cannot be an axis"):
        mercer.plot(model, frame, columns=["town", "age"])
    logged = TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp).fit(frame, price)
    assert "price, as transformed" in words(mercer.plot(logged, frame, price))


def test_an_axis_has_the_name_of_the_target():
    air = pd.DataFrame({"year": np.arange(9.0), "ppm": np.sqrt(np.arange(9.0))})
    model = mercer.GaussianProcessRegressor(optimizer=None).fit(air[["year"]], air.ppm)
    for y, name in [(None, "ppm"), (air.ppm.to_numpy(), "ppm"), (air[["year"]], "year")]:
        said = words(mercer.plot(model, air[["year"]], y)).split(" | ")
        assert name in said
        assert "target" not in said
    model.fit(air[["year"]], air.ppm.to_numpy())
    assert "ppm" not in words(mercer.plot(model, air[["year"]]))


def test_text_is_drawn_by_its_words():
    notes = ["win a <b>prize", "a prize for you", "lunch for two", "see you at lunch"]
    model = mercer.SVC(kernel=Spectrum(k=3).normalized()).fit(notes, [1, 1, 0, 0])
    assert "win | a | < | b | > | prize" in words(mercer.plot(model, notes, kind="explanation"))
    assert " | lunch | " in words(mercer.plot(model, notes, kind="importance"))
    with pytest.raises(ValueError, match="numbers or categories"):
        mercer.plot(model, notes, kind="dependence")


def test_the_columns_of_very_wide_rows_are_ranked():
    wide = sparse.csr_matrix((X.ravel(), np.tile([7, 2**30], 60), 2 * np.arange(61)))
    model = mercer.SVR().fit(wide, X[:, 1])
    assert f"Dependence on x{2**30 + 1}" in words(mercer.plot(model, wide, kind="dependence"))


def test_files_notebooks_and_mistakes(tmp_path):
    model = mercer.SVC().fit(X, Y)
    picture = mercer.plot(model, X, Y, "confusion")
    picture.save(tmp_path / "p.svg")
    picture.save(tmp_path / "p.png")
    assert (tmp_path / "p.svg").read_text(encoding="utf-8") == picture._repr_svg_()
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match=r"\.svg or \.png"):
        picture.save(tmp_path / "p.gif")
    with pytest.raises(ValueError, match="one of boundary"):
        mercer.plot(model, X, Y, "pie")
    with pytest.raises(ValueError, match="true value"):
        mercer.plot(model, X, kind="confusion")
    with pytest.raises(ValueError, match="one target for each"):
        mercer.plot(model, X, Y[:5])
    with pytest.raises(ValueError, match="no column 7; give names, or positions 0 to 1"):
        mercer.plot(model, X, Y, columns=[0, 7])


def test_positions_count_from_zero():
    table = [[a, "uvw"[at % 3], b] for at, (a, b) in enumerate(X)]
    for model in (mercer.AutoClassifier(cv=2), make_pipeline(mercer.Prepare(), mercer.SVC())):
        with pytest.raises(ValueError, match=r"^column 1 is not one of the model's numbers"):
            mercer.plot(model.fit(table, Y), table, columns=[0, 1])
        for kind in ("boundary", "dependence"):
            with pytest.raises(ValueError, match=r"column 3\b"):
                mercer.plot(model, table, kind=kind, columns=3)
    # A name that is a number is not mistaken for a position.
    frame = pd.DataFrame(X, columns=["2", "1"])
    model = mercer.SVR().fit(frame, Y)
    assert "Dependence on 2" in words(mercer.plot(model, frame, kind="dependence", columns=0))
    assert "| 0 | 13 | 26 |" in words(mercer.plot(RBF(gamma=1), np.arange(150.0)[:, None]))
