"""The saved models of earlier releases, their rows, and what a model says about those."""

import json
import pickle
import subprocess
import sys
import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

import mercer

# A folder for each release, with a line in its index for each model.
MODELS = Path(__file__).with_name("models")
INDEX = "expected.jsonl"

_RUN_EACH = """
import json, sys
from mercer import _mercer
sys.exit(max(_mercer.command(["mercer", *words]) for words in json.load(sys.stdin)))
"""


def records():
    """Each model's path, the path of its rows, and what it said about them."""
    for index in sorted(MODELS.glob(f"*/{INDEX}")):
        for line in index.read_text(encoding="utf-8").splitlines():
            said = json.loads(line)
            yield index.with_name(said.pop("model")), index.with_name(said.pop("rows")), said


class _Unpickler(pickle.Unpickler):
    """Lets NumPy 1 open the arrays of NumPy 2, which has renamed a module."""

    def find_class(self, module, name):
        is_old = np.__version__.startswith("1.")
        return super().find_class(module.replace("numpy._", "numpy.") if is_old else module, name)


def open_model(path):
    with path.open("rb") as file:
        return _Unpickler(file).load() if path.suffix == ".pickle" else mercer.load(path)


def envelope(path):
    """The JSON that describes the model in a `.mercer` file."""
    file = path.read_bytes()
    header = json.loads(file[8 : 8 + int.from_bytes(file[:8], "little")])
    return json.loads(header["__metadata__"]["mercer"])


def read_rows(path):
    """The rows of a file, as a Python program would pass them."""
    if path.suffix == ".libsvm":
        return load_svmlight_file(path, zero_based=False)[0]
    if path.suffix == ".ts":
        return mercer.read_series(path)[0]
    if path.suffix == ".json":
        return list(map(set, json.loads(path.read_text(encoding="utf-8"))))
    if path.suffix == ".zip":
        return mercer.read_graphs(path)[0]
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    if path.suffix == ".fa":
        return path.read_text(encoding="utf-8").split()[1::2]
    return np.loadtxt(path) if path.suffix == ".txt" else pd.read_csv(path)


def description(model, parameters):
    """What a model is, apart from its predictions, with the `parameters` named."""
    kernel = getattr(model, "kernel", None)
    names = ("classes_", "n_features_in_", "feature_names_in_", "support_", "threshold_")
    return {
        "estimator": type(model).__name__,
        "kernel": str(kernel) if isinstance(kernel, str | mercer.kernels.Kernel) else "",
        "parameters": {name: repr(getattr(model, name)) for name in parameters},
        **({"report": asdict(model.report_)} if hasattr(model, "report_") else {}),
        **{n: np.asarray(getattr(model, n)).tolist() for n in names if hasattr(model, n)},
    }


def predictions(model, rows):
    """What each of the model's methods gives for the rows in the file `rows`."""
    methods = ["predict", "decision_function", "predict_proba", "transform"]
    if hasattr(model, "predict_interval") and model._model.has_intervals:
        methods.append("predict_interval")
    with warnings.catch_warnings():
        # Some rows have missing values, new categories and short strings on purpose.
        warnings.simplefilter("ignore", UserWarning)
        X = read_rows(rows)
        return {name: getattr(model, name)(X).tolist() for name in methods if hasattr(model, name)}


def run_commands(commands):
    """Runs them all in one process, since starting one takes longer than these commands do."""
    words = json.dumps([[str(word) for word in command] for command in commands])
    done = subprocess.run(
        [sys.executable, "-c", _RUN_EACH], input=words, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr


def command_predictions(pairs):
    """For each model and file of rows, the columns that `mercer predict` writes."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, f"{number}.json") for number in range(len(pairs))]
        run_commands(
            ["predict", model, rows, "--json", "--quiet", "-o", output, *_extra_columns(model)]
            for (model, rows), output in zip(pairs, outputs, strict=True)
        )
        tables = [list(map(json.loads, o.read_text("utf-8").splitlines())) for o in outputs]
    return [{name: [row[name] for row in table] for name in table[0]} for table in tables]


def _extra_columns(path):
    model = mercer.load(path)._model
    if model.task in ("regress", "embed"):
        return ["--interval", "0.9"] if model.has_intervals else []
    return ["--scores", "--probabilities"] if model.has_probabilities else ["--scores"]
