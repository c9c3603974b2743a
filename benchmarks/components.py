#!/usr/bin/env python3
"""Race kernel PCA against scikit-learn's solvers, in time and in memory.

    components.py DATA                          ten RBF components of 20,000 rows of kin40k
    components.py DATA --speed 5 --memory 10    exit 1 unless these ratios hold

DATA is as for race.py. Each contender runs in a process of its own. The ratios are those against
the fastest peer and against the leanest, however accurate they are. A contender's error is the
largest residual of its eigenvectors, as a share of the eigenvalue, recomputed here with NumPy.
"""

from __future__ import annotations

import argparse
import importlib
import multiprocessing
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cases import libsvm
from race import best_time, memory_mb
from sklearn.metrics.pairwise import rbf_kernel

ALLOWED_ERROR = 1e-6
ROWS_PER_BLOCK = 100


class Result(NamedTuple):
    seconds: float
    memory_mb: float
    error: float


def residual(x: np.ndarray, values: np.ndarray, vectors: np.ndarray) -> float:
    blocks = np.array_split(x, len(x) // ROWS_PER_BLOCK + 1)
    centred = vectors - vectors.mean(axis=0)
    images = np.vstack([rbf_kernel(block, x) @ centred for block in blocks])
    residuals = images - images.mean(axis=0) - vectors * values
    return float((np.linalg.norm(residuals, axis=0) / values).max())


def measure(contender: str, x: np.ndarray, components: int) -> Result:
    is_ours = contender == "mercer"
    library = importlib.import_module("mercer" if is_ours else "sklearn.decomposition")
    solver = "auto" if is_ours else contender
    model = library.KernelPCA(components, kernel="rbf", eigen_solver=solver, random_state=0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = memory_mb("VmRSS")
    seconds = best_time(lambda: model.fit_transform(x))
    added = memory_mb("VmHWM") - before
    return Result(seconds, added, residual(x, model.eigenvalues_, model.eigenvectors_))


def run(contender: str, x: np.ndarray, components: int) -> Result:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        found = pool.apply(measure, (contender, x, components))
    figures = f"{found.seconds:7.2f} s {found.memory_mb:7.0f} MB   error {found.error:.0e}"
    print(f"{contender:11}{figures}", flush=True)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--name", default="kin40k", help="a folder of DATA with LIBSVM files")
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--components", type=int, default=10)
    parser.add_argument(
        "--peers", nargs="*", default=["randomized", "arpack"], help="and dense, for a few rows"
    )
    for name in ("speed", "memory"):
        parser.add_argument(f"--{name}", type=float, default=0, help="least ratio")
    options = parser.parse_args()
    x = libsvm(options.data, options.name, options.rows).x
    ours, *peers = (run(name, x, options.components) for name in ["mercer", *options.peers])
    speed = min((peer.seconds for peer in peers), default=np.nan) / ours.seconds
    memory = min((peer.memory_mb for peer in peers), default=np.nan) / max(ours.memory_mb, 1)
    print(f"{speed:.1f} times as fast as scikit-learn, in 1/{memory:.0f} of the memory")
    return int(ours.error > ALLOWED_ERROR or speed < options.speed or memory < options.memory)


if __name__ == "__main__":
    sys.exit(main())
