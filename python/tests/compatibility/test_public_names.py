"""No public name goes, no parameter moves and no default changes.

public_names.txt has a line for each name and each parameter, and is only ever added to. In it,
`f(2: x=0)` says that `x` may be the second argument and defaults to 0.
"""

import dataclasses
import inspect
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection

import mercer
from mercer._auto import _SCORING
from mercer._estimator import Estimator
from mercer._kernel_estimator import NAMES
from mercer._plot import Kind
from mercer.kernels import Kernel, Linear

SNAPSHOT = Path(__file__).with_name("public_names.txt")
OPERATORS = ["__add__", "__bool__", "__call__", "__mul__", "__pow__", "__radd__", "__rmul__"]
# Their parameters are scikit-learn's to keep, as is whatever else its base classes bring.
INHERITED = [
    *["densify", "fit_predict", "fit_transform", "get_feature_names_out", "get_params"],
    *["score", "set_output", "set_params", "sparsify"],
]
X, Y = pd.DataFrame({"a": [0.0, 1, 4, 5]}), np.array([0, 0, 1, 1])


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("mercer.")


def parameters(name, function):
    """For each parameter its line, and then the lines that promise less and are also true."""
    own = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, p in enumerate(own, 1):
        places = [""] if p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD) else [f"{position}: ", ""]
        defaults = [""] if p.default is p.empty else [f"={p.default!r}", ""]
        word = {p.VAR_POSITIONAL: "*", p.VAR_KEYWORD: "**"}.get(p.kind, "") + p.name
        yield [f"{name}({place}{word}{default})" for place, default in product(places, defaults)]


def members(name, cls):
    if issubclass(cls, Estimator | Kernel | mercer.Prepare) and is_ours(cls.__init__):
        yield from parameters(name, cls.__init__)
    found = (
        {field.name for field in dataclasses.fields(cls)}
        if dataclasses.is_dataclass(cls)
        else set()
    )
    if issubclass(cls, Estimator | mercer.Prepare):
        found |= {n for n in vars(cls().fit(X, Y)) if n.endswith("_")}
    for member in dir(cls):
        home = next((base for base in cls.__mro__ if member in vars(base)), None)
        # The methods that begin with `onnx_` are skl2onnx's to name.
        is_public = member in OPERATORS or not member.startswith(("_", "set_", "onnx_"))
        # What every kernel can do is listed once.
        if cls is not Kernel and issubclass(cls, Kernel) and home in Kernel.__mro__:
            continue
        if member in INHERITED or (is_public and is_ours(home)):
            found.add(member)
            if inspect.isfunction(method := getattr(cls, member)) and is_ours(home):
                yield from parameters(f"{name}.{member}", method)
    yield from ([f"{name}.{member}"] for member in found)
    if issubclass(cls, Kernel):
        yield [f"{name} is a Kernel"]


def facts():
    yield from (["mercer.__version__"], ["mercer.dask"], ["mercer.kernels"])
    yield from ([f"mercer.svm.{name}"] for name in mercer.svm.__all__)
    for module in map(import_module, ["mercer", "mercer.dask", "mercer.kernels"]):
        for attribute in module.__all__:
            name, thing = f"{module.__name__}.{attribute}", getattr(module, attribute)
            yield [name]
            yield from members(name, thing) if inspect.isclass(thing) else parameters(name, thing)
    if issubclass(mercer.GridSearchCV, model_selection.GridSearchCV):
        yield ["mercer.GridSearchCV is scikit-learn's, with all its parameters and attributes"]
    k = Linear()
    for text in [
        "k + k",
        "k + 1",
        "k * k",
        "2 * k",
        "k**2",
        "k.exp()",
        "k.normalized()",
        "k.on(0)",
        "k.projected([[1]])",
    ]:
        yield from ([f"{text} has the parameter {n}"] for n in eval(text, {"k": k}).get_params())
    examples = mercer.explain(mercer.SVC().fit(X, Y), X).examples[0]
    yield from ([f"mercer.Explanation.examples[i].{name}"] for name in examples.dtype.names)
    inverted = mercer.KernelPCA(fit_inverse_transform=True).fit(X)
    yield from ([f"mercer.KernelPCA.{name}"] for name in vars(inverted) if name.endswith("_"))
    for name in vars(mercer.GaussianProcessClassifier().fit(X, Y).base_estimator_):
        yield [f"mercer.GaussianProcessClassifier.base_estimator_.{name}"]
    yield from ([f"an automatic estimator takes the scoring {name}"] for name in _SCORING)
    for name in mercer.Prepare._parameter_constraints["scale"][0].options:
        yield [f"mercer.Prepare takes the scale {name}"]
    yield from ([f"mercer.plot takes the kind {kind}"] for kind in get_args(Kind))
    yield from ([f"an estimator takes the kernel {name}"] for name in NAMES)


@pytest.mark.filterwarnings("ignore")
def test_the_snapshot_is_true_and_whole():
    pytest.importorskip("dask")
    listed, now = set(SNAPSHOT.read_text(encoding="utf-8").splitlines()), list(facts())
    gone = listed - {line for lines in now for line in lines}
    assert not gone, "released programs rely on these:\n" + "\n".join(sorted(gone))
    new = {lines[0] for lines in now} - listed
    assert not new, f"make these private, or add them to {SNAPSHOT.name}:\n" + "\n".join(
        sorted(new)
    )
