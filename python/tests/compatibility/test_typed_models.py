"""The models that release 0.1.0 trained on typed files still say about them what they said then."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest
from test_saved_models import assert_still_says

import mercer

FOLDER = Path(__file__).with_name("typed_files")
LINES = (FOLDER / "expected.jsonl").read_text(encoding="utf-8").splitlines()
SAID = {said["model"]: said for said in map(json.loads, LINES)}


def scores(model):
    return [row["score"] for row in SAID[model]["predict"]]


@pytest.mark.parametrize("name", SAID)
def test_the_command_predicts_and_evaluates_as_before(name, tmp_path, command):
    rows, again = FOLDER / SAID[name]["rows"], tmp_path / "again.mercer"
    mercer.save(mercer.load(FOLDER / name), again)
    for model in (FOLDER / name, again):
        lines = command("predict", model, rows, "--scores", "--json").splitlines()
        assert_still_says(list(map(json.loads, lines)), SAID[name]["predict"])
        figures = json.loads(command("evaluate", model, rows, "--json"))
        assert_still_says(figures, SAID[name]["evaluate"])


def test_python_takes_the_frame_that_the_file_was_saved_from():
    model = mercer.load(FOLDER / "index-as-column.mercer")
    frame = pd.read_parquet(FOLDER / "frame.parquet")
    assert model.decision_function(frame) == pytest.approx(scores("index-as-column.mercer"))


def test_python_warns_that_the_unit_of_time_is_unknown():
    frame = pd.read_parquet(FOLDER / "times.parquet")
    # The file has milliseconds, and Python's times of day have no unit.
    frame["clock"] = pd.to_timedelta(frame.clock.astype(str)).astype("m8[ms]")
    with pytest.warns(UserWarning, match="unit of time"):
        values = mercer.load(FOLDER / "times.mercer").decision_function(frame)
    assert values == pytest.approx(scores("times.mercer"))


def test_kept_columns_are_exact_for_an_old_model_too(command):
    kept = command("predict", FOLDER / "exact.mercer", FOLDER / "exact.parquet", "--keep", "big")
    assert pd.read_csv(io.StringIO(kept)).big.tolist()[:3] == [2**60 + 1, 2**60 + 2, 2**61]
