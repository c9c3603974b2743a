#!/usr/bin/env python3
"""Measure the share of a fit's work that only one thread can do, on an otherwise idle machine.

    serial_share.py DATA credit fashion-scaled covtype-full

On two threads, a fit with serial work S and shared work P takes S + P of processor time and
S + P / 2 on the clock. Both times come from one fit, so the speed of the machine cancels. Waking a
thread and waiting for the last task count as serial. An idle thread spins for some microseconds
before it sleeps, and that counts as shared, so the share is a little too low.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from statistics import median
from typing import Any

from cases import CASES, Split

import mercer

CORES = 16


def serial_share(model: Any, data: Split) -> float:
    clock, processor = time.perf_counter(), time.process_time()
    model.fit(data.x, data.y)
    clock, processor = time.perf_counter() - clock, time.process_time() - processor
    return (2 * clock - processor) / processor


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    kernel_cases = [n for n, c in CASES.items() if c.group not in ("grid", "linear")]
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("names", nargs="+", choices=kernel_cases, metavar="CASE")
    parser.add_argument("--fits", type=int, default=5, help="fits to take the median of")
    options = parser.parse_args()
    for name in options.names:
        data = CASES[name].load(options.data)
        case = CASES[name].with_gamma(data.x)
        model = getattr(mercer, case.estimator)(**case.params, n_jobs=2, cache_size=2000)
        share = median(serial_share(model, data) for _ in range(options.fits))
        gain = 1 / (share + (1 - share) / CORES)
        print(f"{name:15}serial {share:6.1%}   by Amdahl's law, {gain:4.1f} x on {CORES} cores")


if __name__ == "__main__":
    main()
