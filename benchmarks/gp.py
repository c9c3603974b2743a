"""Races mercer's Gaussian processes against scikit-learn's, with the same kernel objects.

    python benchmarks/gp.py DATA [CASE ...]

Both maximise the marginal likelihood from the same start. The likelihood that is shown is
scikit-learn's own value for the kernel that each has found. DATA is as for race.py and accuracy.py.
"""

from __future__ import annotations

import argparse
import multiprocessing
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from cases import Split, libsvm
from race import best_time, memory_mb
from sklearn import gaussian_process
from sklearn.gaussian_process.kernels import (
    RBF,
    ExpSineSquared,
    Matern,
    RationalQuadratic,
    WhiteKernel,
)
from tables import TABLES

import mercer

MAUNA_LOA = Path(__file__).parents[1] / "examples/data/co2.csv"
TEST_ROWS = 2000


class Case(NamedTuple):
    load: Callable[[Path], Split]
    kernel: Any
    params: dict[str, Any]
    estimator: str = "GaussianProcessRegressor"


class Result(NamedTuple):
    fit: float
    predict: float
    megabytes: float
    likelihood: float
    score: float


def table(data: Path, name: str, rows: int) -> Split:
    x, y, x_test, y_test = TABLES[name].split(data, rows)
    x, x_test = (((part - x.mean()) / x.std()).to_numpy() for part in (x, x_test[:TEST_ROWS]))
    return Split(x, np.asarray(y), x_test, np.asarray(y_test[:TEST_ROWS]))


def co2(_: Path) -> Split:
    year, ppm = np.loadtxt(MAUNA_LOA, delimiter=",", skiprows=1).T
    ppm -= ppm.mean()
    return Split(year[:-60, None], ppm[:-60], year[-60:, None], ppm[-60:])


def few_points(_: Path) -> Split:
    """One step of Bayesian optimisation."""
    x = np.random.default_rng(0).uniform(size=(60 + TEST_ROWS, 4))
    y = np.sin(5 * x[:, 0]) * x[:, 1] + x[:, 2] ** 2
    return Split(x[:60], y[:60], x[60:], y[60:])


SEASONS = (
    2500 * RBF(50)
    + 4 * RBF(100) * ExpSineSquared(periodicity_bounds="fixed")
    + 0.25 * RationalQuadratic()
    + WhiteKernel(0.01)
)
SCALED = {"normalize_y": True}
CASES = {
    "few-points": Case(
        few_points,
        Matern(nu=2.5),
        {"alpha": 1e-6, "n_restarts_optimizer": 5, "random_state": 0, **SCALED},
    ),
    "co2": Case(co2, SEASONS, {}),
    "kin40k": Case(
        lambda data: libsvm(data, "kin40k", 2000), 1 * RBF([1] * 8) + WhiteKernel(), SCALED
    ),
    "cpu_act": Case(
        lambda data: table(data, "cpu_act", 1200),
        1 * Matern([3] * 21, nu=2.5) + WhiteKernel(),
        SCALED,
    ),
    "phoneme": Case(
        lambda data: table(data, "phoneme", 1200), 1 * RBF([1] * 5), {}, "GaussianProcessClassifier"
    ),
}


def measure(contender: str, name: str, folder: Path) -> Result:
    warnings.simplefilter("ignore")
    load, kernel, params, estimator = CASES[name]
    data = load(folder)
    model = getattr(mercer if contender == "mercer" else gaussian_process, estimator)(
        kernel, **params
    )
    before = memory_mb("VmRSS")
    fit = best_time(lambda: model.fit(data.x, data.y))
    added = memory_mb("VmHWM") - before
    if hasattr(model, "predict_proba"):
        predict = best_time(lambda: model.predict_proba(data.x_test))
    else:
        predict = best_time(lambda: model.predict(data.x_test, return_std=True))
    judge = getattr(gaussian_process, estimator)(model.kernel_, **params, optimizer=None)
    likelihood = judge.fit(data.x, data.y).log_marginal_likelihood_value_
    return Result(fit, predict, added, likelihood, model.score(data.x_test, data.y_test))


def run(contender: str, name: str, folder: Path) -> Result:
    """In a process of its own, so that the peak of its memory is its own too."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        result = pool.apply(measure, (contender, name, folder))
    figures = "  ".join(f"{key} {value:9.4f}" for key, value in result._asdict().items())
    print(f"{name:12}{contender:9}{figures}", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/performance.md")
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(CASES))
    options = parser.parse_args()
    pairs = [
        [run(contender, name, options.data) for contender in ("sklearn", "mercer")]
        for name in options.names or CASES
    ]
    fit = geometric_mean(peer.fit / ours.fit for peer, ours in pairs)
    predict = geometric_mean(peer.predict / ours.predict for peer, ours in pairs)
    print(f"geometric means against scikit-learn: fit {fit:.1f}×, predict {predict:.1f}×")


if __name__ == "__main__":
    main()
