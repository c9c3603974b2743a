"""Every model that a release saved opens whole, and predicts what it did then.

A failure here is mended in the reader, with a migration if need be, and never in the fixtures.
"""

import re

import pytest
from sklearn.base import BaseEstimator
from stored import (
    INDEX,
    MODELS,
    command_predictions,
    description,
    envelope,
    open_model,
    predictions,
    read_rows,
    records,
)

import mercer
from mercer import _mercer, _pickles

RECORDS = list(records())
FILES = [record for record in RECORDS if record[0].suffix == ".mercer"]
PICKLES = [record for record in RECORDS if record[0].suffix == ".pickle"]
ADVICE = "add a model of each to add_models.py, and run it"


def each(records):
    names = [f"{model.parent.name}/{model.name}" for model, _, _ in records]
    return pytest.mark.parametrize(("model", "rows", "said"), records, ids=names)


def assert_still_says(now, then):
    """A later release may say more. Numbers may differ as those of two processors do."""
    if isinstance(then, dict):
        assert then.keys() <= now.keys()
        for key, value in then.items():
            assert_still_says(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_still_says(*pair)
    else:
        assert type(now) is type(then)
        assert now == (pytest.approx(then, rel=1e-6, abs=1e-6) if type(then) is float else then)


@each(RECORDS)
def test_python(model, rows, said):
    if model.name.startswith("dask-"):
        pytest.importorskip("dask.array")
    opened = open_model(model)
    assert_still_says(description(opened, said["is"]["parameters"]), said["is"])
    assert_still_says(predictions(opened, rows), said["python"])


@pytest.fixture(scope="module")
def written():
    pairs = [(model, rows) for model, rows, _ in FILES]
    return dict(zip(pairs, command_predictions(pairs), strict=True))


@each(FILES)
def test_command(model, rows, said, written):
    assert_still_says(written[model, rows], said["command"])


def test_every_file_is_checked():
    listed = {path for model, rows, _ in RECORDS for path in (model, rows)}
    assert {path for path in MODELS.glob("*/*") if path.name != INDEX} == listed


def listed_in(pattern, mistake):
    """The names that the error for an unknown one offers, which are all that there are."""
    with pytest.raises(ValueError, match=pattern) as error:
        mistake()
    return set(re.search(pattern, str(error.value))[1].split(", "))


def test_every_learner_has_a_fixture():
    settings = {"classify": True, "memory": None, "time_limit": None, "seed": 0, "warm_start": None}
    learners = listed_in(
        r"one of ([\w-]+(?:, (?!not )[\w-]+)+)",
        lambda: _mercer.Learner("unknown", _mercer.Kernel("linear()", []), {}, **settings),
    )
    assert learners == {mercer.load(model)._model.learner for model, _, _ in FILES}, ADVICE

    members = (getattr(mercer, name) for name in mercer.__all__)
    estimators = {
        m.__name__ for m in members if isinstance(m, type) and issubclass(m, BaseEstimator)
    }
    # A model file holds one model, so only a pickle holds a search or a preparation alone.
    for saved, wanted in [(FILES, estimators - {"GridSearchCV", "Prepare"}), (PICKLES, estimators)]:
        assert wanted == {said["is"]["estimator"] for _, _, said in saved}, ADVICE


def test_every_kernel_has_a_fixture():
    names = listed_in(r"the names are ([\w, ]+)", lambda: mercer.kernels.parse("unknown()"))
    saved = re.findall(r"\w+", " ".join(said["is"]["kernel"] for _, _, said in FILES))
    assert names - set(saved) == set(), ADVICE

    pickled = b"".join(model.read_bytes() for model, _, _ in PICKLES).decode("latin-1")
    classes = {name for name in _pickles._CLASSES if name.startswith("mercer.kernels.")}
    assert {name for name in classes if name not in pickled} == {"mercer.kernels.Kernel"}, ADVICE


def test_every_documented_feature_has_a_fixture():
    page = (MODELS.parents[3] / "docs" / "model-file.md").read_text(encoding="utf-8")
    table = page.partition("| feature | the model has |")[2].partition("\n\n")[0]
    documented = set(re.findall(r"^\| `([\w:]+)` \|", table, re.MULTILINE))
    required = {name for model, _, _ in FILES for name in envelope(model)["requires"]}
    required = {re.sub(r":\w+", ":NAME", name) for name in required}
    assert documented == required | {"user_functions", "objects"}, ADVICE


def test_a_saved_model_knows_the_classes_of_its_training_rows():
    (path,) = MODELS.glob("*/ridge-many-calibrated.mercer")
    model = mercer.load(path)
    nearest = mercer.explain(model, read_rows(path.with_name("frame.csv"))).neighbours[0]
    assert len(nearest) == 5
    assert [each.label for each in nearest] == [model.classes_[each.row % 3] for each in nearest]
