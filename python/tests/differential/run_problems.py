"""Tests mercer on random problems against NumPy in double precision, on each instruction set.

    python python/tests/differential/run_problems.py SEED COUNT [--first N] [--simd NAME] [--quick]

Problem N depends only on SEED, N and --quick, so `SEED 1 --first N` repeats it. These are faults:

    kkt       the fit says "converged", and the optimality conditions do not hold to `tol`
    optimum   a linear or landmark fit says "converged", and its objective can fall by 5%
    value     a decision value, on rows like or unlike the training ones, is not the expansion's
    batch     a row's value changes with the rows beside it, or after pickling
    threads   the model changes with the number of threads
    error     an exception that valid input should not raise
    crash     the process dies, or hangs

A fit that stalls or reaches a limit is only noted. The exit status is 1 after any fault.
"""

import argparse
import faulthandler
import json
import os
import re
import subprocess
import sys
import warnings
from collections import Counter

from decision_values import check_batches, check_threads, check_values
from optimality import check_conditions, check_optimum
from problems import make_problem

FAULTS = ["kkt", "optimum", "value", "batch", "threads", "error", "crash"]
SECONDS_THAT_MEAN_A_HANG = 600
# With these warnings, ridge has said that it solved another problem.
RIDGE_WARNINGS = ["matrix is singular", "alpha was raised"]


def instruction_sets():
    """Those of this processor, which mercer lists when `MERCER_SIMD` names another."""
    script = "from mercer import kernels; kernels.RBF()([[0], [1]])"
    environment = {**os.environ, "MERCER_SIMD": "unknown"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    listed = re.search(r"one of (.*), not ", done.stderr.decode())
    assert listed, done.stderr.decode()
    return listed[1].split(", ")


def examine(p):
    """What was found on one problem, as pairs of a kind and its details."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = p.fit(threads=1)
    except ValueError as error:
        is_infeasible = p.learner == "NuSVC" and "nu" in str(error)
        yield "refused" if is_infeasible else "error", str(error)
        return
    status = model.report_.status
    is_usual = status == "converged" or p.learner == "KernelPerceptron"
    yield status, "" if is_usual else f"violation {model.report_.violation}"

    if any(words in str(each.message) for each in caught for words in RIDGE_WARNINGS):
        yield "warned", "ridge solved another problem, and said so"
    elif status == "converged":
        is_primal = p.is_linear or "landmarks" in p.parameters
        yield from (check_optimum if is_primal else check_conditions)(p, model)
    yield from check_values(p, model)
    yield from check_batches(p, model)
    if is_usual and status != "time_limit":
        yield from check_threads(p, model)


def work(seed, indices, quick):
    warnings.simplefilter("ignore")
    for index in indices:
        faulthandler.dump_traceback_later(SECONDS_THAT_MEAN_A_HANG, exit=True)
        problem = make_problem(seed, index, quick=quick)
        print(json.dumps([index, problem.title, list(examine(problem))]), flush=True)


def outcomes(seed, indices, simd, *, quick):
    """Each problem's number, title and findings. A process has one instruction set for good."""
    environment = {**os.environ, "MERCER_SIMD": simd, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, __file__, str(seed), "0", *["--quick"] * quick, "--work"]
    waiting = list(indices)
    while waiting:
        words = [*command, *map(str, waiting)]
        with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE) as child:
            for line in child.stdout:
                waiting.pop(0)
                yield json.loads(line)
        if waiting:
            index = waiting.pop(0)
            title = make_problem(seed, index, quick=quick).title
            yield index, title, [("crash", f"status {child.returncode}")]


def report(seed, numbers, sets, quick):
    """Deals the problems to the instruction sets in turn. Returns how many had a fault."""
    tally, faulty = Counter(), 0
    for turn, simd in enumerate(sets):
        indices = [number for number in numbers if number % len(sets) == turn]
        for index, title, findings in outcomes(seed, indices, simd, quick=quick):
            kinds = {kind for kind, _ in findings}
            tally.update(kinds)
            faulty += not kinds.isdisjoint(FAULTS)
            if told := [(kind, details) for kind, details in findings if details]:
                print(f"#{index} {simd} {title}")
            for kind, details in told:
                print(f"    {'FAULT' if kind in FAULTS else 'note'} {kind}: {details}", flush=True)
    notes = ", ".join(f"{kind} {count}" for kind, count in tally.items() if kind not in FAULTS)
    faults = ", ".join(f"{kind} {tally[kind]}" for kind in FAULTS)
    print(f"{len(numbers)} problems ({notes}); {faulty} with faults ({faults})")
    return faulty


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the number of the first problem")
    parser.add_argument("--simd", help="use this instruction set alone")
    parser.add_argument("--quick", action="store_true", help="small problems, as in the tests")
    parser.add_argument("--work", type=int, nargs="*", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.work:
        return work(args.seed, args.work, args.quick)
    sets = [args.simd] if args.simd else instruction_sets()
    return int(report(args.seed, range(args.first, args.first + args.count), sets, args.quick) > 0)


if __name__ == "__main__":
    sys.exit(main())
