"""Python's classes agree with the kernels that the library defines, and share their paths."""

import re

import numpy as np
import pytest
from sklearn.base import clone

import mercer
from mercer import kernels
from mercer.kernels import RBF, Linear, Matern, Spectrum, parse

RULES = {"precomputed", "normalized", "exp", "on", "projected", "warped"}
CLASSES = {
    member._name: member
    for member in (getattr(kernels, name) for name in kernels.__all__)
    if hasattr(member, "_name")
}


def listed(pattern, mistake):
    with pytest.raises(ValueError, match=pattern) as error:
        mistake()
    return [name for name in re.search(pattern, str(error.value))[1].split(", ") if name != "none"]


def test_every_named_kernel_has_a_class():
    assert set(listed(r"the names are ([\w, ]+)", lambda: parse("unknown()"))) - RULES == {*CLASSES}


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_the_parameters_and_defaults_of_its_expression(name):
    taken = listed(r"it takes ([\w, ]+)", lambda: parse(f"{name}(unknown=1)"))
    # These two pass their lengths to a metric, so they are no parameter of the kernel inside.
    lengths = ["length_scale"] if name in ("rbf", "laplacian") else []
    assert sorted(taken + lengths) == sorted(CLASSES[name]().get_params())
    if "alphabet" in taken:
        assert CLASSES[name](alphabet="dna") == parse(f"{name}(alphabet=dna)")
    else:
        assert CLASSES[name]() == parse(name)


@pytest.mark.parametrize(
    "kernel",
    [
        RBF() + RBF(),
        RBF() * Matern() * RBF() + 3 * (2 * RBF().on(0) + 1) + Linear() ** 2,
        (Spectrum().normalized() + RBF()).exp(),
    ],
    ids=str,
)
def test_an_expression_has_the_paths_of_the_object(kernel):
    expression = parse(str(kernel))
    paths = listed(r"it has ([\w., ]+)", lambda: expression.set_params(unknown=1))
    own = kernel.get_params().items()
    numbers = {path for path, value in own if type(value) in (int, float)}
    numbers |= {path for path, value in own if value is None and "length_scale" not in path}
    assert {path.replace(".", "__") for path in paths} == numbers
    for path in numbers:
        value = {path: 2.5 if path.endswith("nu") else 2}
        assert clone(expression).set_params(**value) == clone(kernel).set_params(**value), path


def test_a_search_turns_the_halves_of_an_expression_apart():
    X = np.random.default_rng(0).normal(size=(40, 2))
    grid = {"kernel__k1__gamma": [0.1, 10], "kernel__k2__gamma": [0.1, 10]}
    scores = [
        mercer.GridSearchCV(mercer.SVR(kernel=kernel), grid, cv=2)
        .fit(X, np.sin(3 * X[:, 0]))
        .cv_results_["mean_test_score"]
        for kernel in (RBF().on(0) + RBF().on(1), parse("on(rbf(), 1) + on(rbf(), 2)"))
    ]
    assert np.allclose(*scores)
    assert len(set(scores[0])) == 4
