import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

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
    "kind", ["boundary", "lift", "margins", "confusion", "gram", "explanation"]
)
@pytest.mark.parametrize(
    "learner", [mercer.SVC(), mercer.KernelPerceptron(kernel="rbf"), mercer.LinearSVC()], ids=repr
)
def test_every_kind_on_a_frame_with_awkward_names(learner, kind):
    frame = pd.DataFrame(np.c_[X, X[:, 0] ** 2 + X[:, 1] ** 2], columns=["a<1", "b&c", "r"])
    labels = np.array(["</text>", "in"])[Y]
    assert "</text>" in words(mercer.plot(learner.fit(frame, labels), frame, labels, kind))


@pytest.mark.parametrize(
    "rows",
    [X * 1e-9 + 1, X + 1e9, np.c_[X[:, 0], np.ones(60)], np.ones((60, 3)), X[:, :1]],
    ids=["tiny", "far", "constant column", "equal rows", "one column"],
)
@pytest.mark.parametrize("kind", ["boundary", "lift", "margins", "gram"])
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
