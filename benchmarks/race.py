#!/usr/bin/env python3
"""Race mercer against its peers on the same data, in one run, and check every answer.

    race.py DATA svm                       a group of cases, or case names; see cases.py
    race.py DATA a9a --peers               mercer alone, while tuning
    race.py DATA svm --fit 3 --predict 3   exit 1 unless the geometric mean ratios reach these

Needs scikit-learn, scikit-learn-intelex and pandas beside mercer. Each contender runs in a
process of its own with every core, tol = 1e-3 and cache_size = 2000. mercer gets f64 input.
A ratio is the fastest peer's time over mercer's. A peer is stopped once it has taken three
times as long as an earlier one, unless --patient is given. Where every peer was stopped at
--limit, the ratio is a lower bound. A peer that ends nowhere near the optimum does not count.
"""

from __future__ import annotations

import argparse
import importlib
import json
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from cases import CASES, Case, Split
from optimality import objective, violation
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

PEERS = ["intelex-f32", "intelex-f64", "sklearn"]
ALLOWED_VIOLATION = 1.5e-3
ALLOWED_PEER_VIOLATION = 0.1
ALLOWED_SCORE_LOSS = 0.002
ALLOWED_OBJECTIVE_RATIO = 1.001
ALLOWED_CELL_DIFFERENCE = 0.003
STOPPED = "stopped"
MIN_TIMED_SECONDS = 2.0  # shorter calls are repeated, and the best counts


@dataclass
class Result:
    fit: float
    predict: float
    score: float
    memory_mb: float
    violation: float | None = None  # kernel SVMs
    objective: float | None = None  # ridge and linear SVMs
    cells: list[float] | None = None  # searches


def build(contender: str, case: Case) -> Any:
    if contender == "mercer":
        module = "mercer"
    elif contender == "sklearn":
        module = "sklearn.kernel_ridge" if case.estimator == "KernelRidge" else "sklearn.svm"
    else:
        module = "sklearnex.svm"
    library = importlib.import_module(module)
    model = getattr(library, case.estimator)(**case.params)
    if "cache_size" in model.get_params():
        model.set_params(cache_size=2000)
    if case.grid is None:
        return model
    grid = case.grid
    if case.scaled:
        model = Pipeline([("scale", StandardScaler()), ("svm", model)])
        grid = {f"svm__{name}": values for name, values in grid.items()}
    if contender == "mercer":
        return library.GridSearchCV(model, grid, cv=5)
    return GridSearchCV(model, grid, cv=5, n_jobs=-1 if contender == "sklearn" else None)


def best_time(call: Callable[[], Any]) -> float:
    times: list[float] = []
    while sum(times) < MIN_TIMED_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def memory_mb(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def measure(contender: str, case: Case, data: Split, parent: Connection) -> None:
    os.setpgid(0, 0)  # so that stopping this process also stops its workers
    warnings.simplefilter("ignore")
    dtype = np.float32 if contender.endswith("f32") else np.float64
    x, x_test = data.x.astype(dtype), data.x_test.astype(dtype)
    model = build(contender, case)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = memory_mb("VmRSS")
    parent.send("started")
    fit = best_time(lambda: model.fit(x, data.y))
    added = memory_mb("VmHWM") - before
    predict = best_time(lambda: model.predict(x_test))
    parent.send("timed")
    metric = accuracy_score if is_classifier(model) else r2_score
    score = float(metric(data.y_test, model.predict(x_test)))
    result = Result(fit, predict, score, added)
    if case.grid is not None:
        result.cells = model.cv_results_["mean_test_score"].tolist()
    elif case.estimator in ("SVC", "SVR"):
        result.violation = violation(model, data.x, data.y)
    else:
        result.objective = objective(model, data.x, data.y)
    parent.send(result)


def run(contender: str, case: Case, data: Split, limit: float) -> Result | str:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    recipe = replace(case, load=None)  # a lambda cannot be sent to another process
    child = context.Process(target=measure, args=(contender, recipe, data, theirs))
    child.start()
    theirs.close()
    try:
        ours.recv()
        if not ours.poll(limit):
            return f"{STOPPED} after {limit:.0f} s"
        ours.recv()
        result: Result = ours.recv()
        return result
    except EOFError:
        return "failed"
    finally:
        if child.pid is not None and child.is_alive():
            os.killpg(child.pid, signal.SIGKILL)
        child.join()


def describe(result: Result | str) -> str:
    if isinstance(result, str):
        return result
    off = "" if result.violation is None else f"  violation {result.violation:.1e}"
    return (
        f"fit {result.fit:9.4f} s  predict {result.predict:8.4f} s  "
        f"score {result.score:.4f}  +{result.memory_mb:5.0f} MB{off}"
    )


def race(name: str, case: Case, options: argparse.Namespace) -> dict[str, Result | str]:
    data, limit = case.load(options.data), options.limit
    case = case.with_gamma(data.x)
    has_intelex = case.estimator in ("SVC", "SVR")
    peers = [p for p in options.peers if has_intelex or p == "sklearn"]
    results = {}
    for contender in peers + ([] if options.peers_only else ["mercer"]):
        result = run(contender, case, data, options.limit if contender == "mercer" else limit)
        off = result.violation if isinstance(result, Result) else None
        if off is not None and off > ALLOWED_PEER_VIOLATION:
            result = f"wrong: {describe(result)}"
        print(f"{name:15}{contender:12}{describe(result)}", flush=True)
        results[contender] = result
        if isinstance(result, Result) and not options.patient:
            limit = min(limit, 3 * (result.fit + result.predict + 2 * MIN_TIMED_SECONDS))
    return results


def wrong_answer(ours: Result, peers: list[Result]) -> str | None:
    if ours.violation is not None and not ours.violation <= ALLOWED_VIOLATION:
        return "is not converged"
    for peer in peers:
        if not ours.score >= peer.score - ALLOWED_SCORE_LOSS:
            return "scores lower"
        if peer.objective and not ours.objective <= peer.objective * ALLOWED_OBJECTIVE_RATIO:
            return "has a worse objective"
        if peer.cells and not np.allclose(ours.cells, peer.cells, atol=ALLOWED_CELL_DIFFERENCE):
            return "differs in a cell"
    return None


def verdict(races: dict[str, dict[str, Result | str]], options: argparse.Namespace) -> bool:
    faults, fits, predicts = [], [], []
    for name, results in races.items():
        ours = results["mercer"]
        others = [result for contender, result in results.items() if contender != "mercer"]
        peers = [result for result in others if isinstance(result, Result)]
        if isinstance(ours, str):
            faults.append(f"{name} {ours}")
            continue
        if fault := wrong_answer(ours, peers):
            faults.append(f"{name} {fault}")
        if peers:
            fit = min(p.fit for p in peers) / ours.fit
            predict = min(p.predict for p in peers) / ours.predict
        elif others and all(str(result).startswith(STOPPED) for result in others):
            fit = predict = options.limit / (ours.fit + ours.predict)
        else:
            if others:
                faults.append(f"{name} has no peer's result")
            continue
        fits.append(fit)
        predicts.append(predict)
        print(f"{name:15}{'ratio':12}fit {fit:9.2f} x  predict {predict:8.2f} x")
        if min(fit, predict) < options.each:
            faults.append(f"{name} is under {options.each} x")
    fit, predict = (geometric_mean(r) if r else 0.0 for r in (fits, predicts))
    figure = f"fit {fit:.2f} x, predict {predict:.2f} x the fastest peer" if fits else "no peer"
    print("; ".join([figure, *faults]))
    return not faults and fit >= options.fit and predict >= options.predict


def main(cases: dict[str, Case]) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    known = sorted({*cases, *(case.group for case in cases.values())})
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/performance.md")
    parser.add_argument("names", nargs="+", choices=known, metavar="CASE_OR_GROUP")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--peers-only", action="store_true", help="leave mercer out")
    parser.add_argument("--patient", action="store_true", help="let slow peers finish")
    parser.add_argument("--limit", type=float, default=1800, help="seconds for one contender")
    parser.add_argument("--fit", type=float, default=0, help="least mean ratio for fit")
    parser.add_argument("--predict", type=float, default=0, help="least mean ratio for predict")
    parser.add_argument("--each", type=float, default=0, help="least ratio in any one case")
    parser.add_argument("--json", type=Path, help="also write the results here")
    options = parser.parse_args()
    for slows_the_peers in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(slows_the_peers, None)
    chosen = {n: c for n, c in cases.items() if {n, c.group} & set(options.names)}
    races = {name: race(name, case, options) for name, case in chosen.items()}
    if options.json:
        options.json.write_text(json.dumps(races, default=asdict, indent=1))
    return 0 if options.peers_only or verdict(races, options) else 1


if __name__ == "__main__":
    sys.exit(main(CASES))
