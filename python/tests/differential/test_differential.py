"""Random problems on each instruction set that the processor has. See run_problems.py."""

import numpy as np
import pytest
from decision_values import check_values
from optimality import check_conditions
from problems import make_problem
from random_data import SHAPES
from run_problems import FAULTS, instruction_sets, outcomes

# Each instruction set gets problems of its own, two of every shape.
SEEDS = {"avx512": 1, "avx2": 2, "neon": 3, "portable": 4}
COUNT = 2 * len(SHAPES)


@pytest.mark.parametrize("simd", SEEDS)
def test_no_fault(simd, available):
    if simd not in available:
        pytest.skip(f"this processor lacks {simd}")
    found = list(outcomes(SEEDS[simd], range(COUNT), simd, quick=True))
    faults = [
        f"run_problems.py {SEEDS[simd]} 1 --first {index} --simd {simd} --quick\n"
        f"  {title}\n  {kind}: {details}"
        for index, title, findings in found
        for kind, details in findings
        if kind in FAULTS
    ]
    assert not faults, "\n".join(faults)
    # A fit that does not converge escapes the check of its optimum.
    assert sum(findings[0][0] == "converged" for _, _, findings in found) >= 0.7 * COUNT


@pytest.fixture(scope="module")
def available():
    sets = instruction_sets()
    assert {"portable"} <= set(sets) <= set(SEEDS)
    return sets


def test_the_checks_catch_a_wrong_model():
    problem = make_problem(0, len(SHAPES) - 1, quick=True)
    problem.learner, problem.parameters = "SVR", {"C": 1.0, "epsilon": 0.1, "tol": 1e-3}
    problem.y = np.sin(problem.X[:, 0])
    model = problem.fit(threads=1)
    assert not [*check_conditions(problem, model), *check_values(problem, model)]
    model.intercept_ += 0.01
    assert [kind for kind, _ in check_conditions(problem, model)] == ["kkt"]
    right = problem.kernel.values
    problem.kernel = problem.kernel._replace(values=lambda A, B: 1.1 * right(A, B))
    assert {kind for kind, _ in check_values(problem, model)} == {"value"}
