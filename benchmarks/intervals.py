#!/usr/bin/env python3
"""Compare mercer's 90% intervals with those of split conformal prediction, on held-out rows.

    intervals.py DATA housing protein_casp

Split conformal fits the same model to four fifths of the training rows, and gives every interval
the width that covers 90% of the other fifth. For each method this prints the coverage, the mean
width, and the coverage among the fifths of the test rows whose intervals mercer makes narrowest and
widest. It exits with 1 if mercer covers under 88% or over 92%, or is the wider on average, and
says which. With the default tables and rows it does so; docs/intervals.md has those results.
"""

from __future__ import annotations

import argparse
import math
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import make_pipeline
from tables import TABLES

import mercer

COVERAGE, LEEWAY = 0.9, 0.02
MODELS: dict[str, Callable[[], Any]] = {
    "auto": mercer.AutoRegressor,
    "svr": lambda: make_pipeline(mercer.Prepare(), mercer.SVR()),
}
Ends = NDArray[np.float64]


def ours(model: Any, x: pd.DataFrame, y: pd.Series, x_test: pd.DataFrame) -> Ends:
    has_its_own = isinstance(model, mercer.AutoRegressor)
    fitted = model.fit(x, y) if has_its_own else mercer.calibrate(model, x, y)
    return mercer.predict_interval(fitted, x_test, COVERAGE)


def split_conformal(model: Any, x: pd.DataFrame, y: pd.Series, x_test: pd.DataFrame) -> Ends:
    cut = len(x) * 4 // 5
    model.fit(x[:cut], y[:cut])
    errors = np.sort(np.abs(y[cut:] - model.predict(x[cut:])))
    half = errors[math.ceil((len(errors) + 1) * COVERAGE) - 1]
    return np.asarray(model.predict(x_test)[:, None] + [-half, half])


def compare(name: str, model: str, data: Path, rows: int) -> list[str]:
    """Print both methods' figures, and return the ways in which mercer falls short."""
    x, y, x_test, y_test = TABLES[name].split(data, rows)
    # An SVR's defaults suit a standardised target, so widths are in units of its spread.
    y, truth = (y - y.mean()) / y.std(), ((y_test - y.mean()) / y.std()).to_numpy()
    found = [method(MODELS[model](), x, y, x_test) for method in (ours, split_conformal)]
    widths = [ends[:, 1] - ends[:, 0] for ends in found]
    inside = [(ends[:, 0] <= truth) & (truth <= ends[:, 1]) for ends in found]
    narrowest, *_, widest = np.array_split(np.argsort(widths[0]), 5)
    for method, width, held in zip(("mercer", "split"), widths, inside, strict=True):
        print(
            f"{name:14}{model:6}{method:8}rows {len(x)} + {len(truth)}  covers {held.mean():.1%}  "
            f"width {width.mean():.3f}  narrowest fifth {held[narrowest].mean():.1%}  "
            f"widest fifth {held[widest].mean():.1%}",
            flush=True,
        )
    covered, ratio = inside[0].mean(), widths[0].mean() / widths[1].mean()
    misses = []
    if not abs(covered - COVERAGE) <= LEEWAY:
        misses.append(f"{name}, {model}: mercer covers {covered:.1%}")
    if not ratio <= 1:
        misses.append(f"{name}, {model}: mercer is {ratio - 1:.1%} wider")
    return misses


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    tables = [name for name, table in TABLES.items() if table.regress]
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/auto.md")
    parser.add_argument("names", nargs="*", metavar="TABLE", help=", ".join(tables))
    parser.add_argument("--rows", type=int, default=5000, help="most rows to train on")
    parser.add_argument("--only", nargs="+", choices=list(MODELS), default=list(MODELS))
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    misses = [
        miss
        for name in options.names or tables
        for model in options.only
        for miss in compare(name, model, options.data, options.rows)
    ]
    for miss in misses:
        print(f"missed: {miss}")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
