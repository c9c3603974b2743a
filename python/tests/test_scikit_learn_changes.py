"""mercer keeps working when a private name of scikit-learn goes, or takes other parameters."""

import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import model_selection
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import mercer
from mercer import _search, _sklearn
from mercer._search import shared

X, Y = load_iris(return_X_y=True)
GRID = {"C": [0.01, 1]}
CHANGES = {
    "removed": lambda old: None,
    "new required parameter": lambda old: lambda *args, added, **kwargs: old(*args, **kwargs),
    "renamed parameters": lambda old: lambda renamed=None: old(renamed),
}


def test_this_scikit_learn_has_every_name():
    """If this fails, searches are right but slow. Bring `_sklearn.py` up to date."""
    parts = (*_sklearn.CONSTRAINT_PARTS, *_sklearn.SEARCH_PARTS)
    assert [part.path for part in parts if not part.find()] == []
    assert _sklearn.HAS_CONSTRAINTS


def test_no_module_imports_a_private_name():
    found = []
    for path in Path(mercer.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (f"{getattr(node, 'module', '')}.{each.name}" for each in node.names)
                found += [n for n in names if n.lstrip(".").startswith("sklearn") and "._" in n]
    assert found == []


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("part", _sklearn.SEARCH_PARTS, ids=lambda part: part.path)
def test_the_search_is_left_to_scikit_learn(part, change, monkeypatch):
    wanted = mercer.GridSearchCV(mercer.SVC(), GRID, cv=2).fit(X, Y).cv_results_
    owner, _, name = part.path.rpartition(".")
    owner = getattr(import_module(part.module), owner) if owner else import_module(part.module)
    changed, own_fit = pytest.MonkeyPatch(), model_selection.GridSearchCV.fit

    def fit(*arguments):
        # scikit-learn's own code would have changed along with the name.
        changed.undo()
        return own_fit(*arguments)

    monkeypatch.setattr(model_selection.GridSearchCV, "fit", fit)
    monkeypatch.setattr(_search, "evaluate", None)
    changed.setattr(owner, name, CHANGES[change](getattr(owner, name)))
    try:
        found = mercer.GridSearchCV(mercer.SVC(), GRID, cv=2).fit(X, Y).cv_results_
    finally:
        changed.undo()
    assert_allclose(found["mean_test_score"], wanted["mean_test_score"])


@pytest.mark.parametrize(
    "change",
    [
        "sys.modules['sklearn.utils._param_validation'] = None",
        "sklearn.utils._param_validation.Interval = lambda kind, bounds: None",
    ],
)
def test_the_estimators_work_without_parameter_constraints(change):
    script = f"""
import sys, sklearn.metrics, sklearn.model_selection, sklearn.pipeline, sklearn.svm
import sklearn.compose, sklearn.gaussian_process
{change}
import mercer
from mercer import *
print(mercer._sklearn.HAS_CONSTRAINTS, mercer.svm.SVC(C=2).fit([[0], [1]], [0, 1]).predict([[1]]))
try:
    SVC(C=-1).fit([[0], [1]], [0, 1])
except ValueError as error:
    print("C" in str(error))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False [1]\nTrue\n"


def test_a_fault_of_mercers_own_is_not_hidden(monkeypatch):
    monkeypatch.setattr(shared, "_row_numbers", lambda rows: {}["a bug"])
    with pytest.raises(KeyError, match="a bug"):
        mercer.GridSearchCV(mercer.SVC(), GRID).fit(X, Y)


def fail_on_100_rows(rows, others=None):
    if len(rows) == 100:
        raise KeyError("the user's own")
    return rows if others is None else rows @ others.T


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_any_error_in_the_users_code_gets_error_score():
    pipeline = make_pipeline(FunctionTransformer(fail_on_100_rows), mercer.SVC())
    rows = np.random.default_rng(0).permutation(150)
    splits = [(rows[:100], rows[100:]), (rows[:90], rows[90:])]
    with pytest.warns(FitFailedWarning, match="the user's own"):
        search = mercer.GridSearchCV(pipeline, {"svc__C": [1]}, cv=splits).fit(X, Y)
    assert np.isnan(search.cv_results_["split0_test_score"]).all()
    assert search.cv_results_["split1_test_score"] > 0.9
    # The function fails on all the rows at once, and works on each split.
    search = mercer.GridSearchCV(mercer.SVC(kernel=fail_on_100_rows), {"C": [1]}, refit=False)
    assert search.fit(X[rows[:100]], Y[rows[:100]]).best_score_ > 0.9
