"""What a pickle holds, which every later release has to open.

A pickle names the two functions below and no other part of the package, so classes may move. What
has to stay is those two, the names of the classes, and the meaning of each instance attribute.
"""

from __future__ import annotations

import copyreg
import inspect
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any, SupportsIndex

from mercer import _mercer

_CLASSES: dict[str, type] = {}


def instance(name: str) -> Any:
    """An object such as a "mercer.SVC", with defaults for the parameters that a pickle lacks."""
    if name not in _CLASSES:
        # Classes load on first use.
        package, _, attribute = name.rpartition(".")
        getattr(import_module(package), attribute, None)
    if name not in _CLASSES:
        raise ValueError(f"this pickle holds a {name}, which needs a later release of mercer")
    blank: object = object.__new__(_CLASSES[name])
    vars(blank).update(defaults(_CLASSES[name]))
    return blank


def model(
    file: bytes, own_kernels: Sequence[Any], objects: Sequence[list[Any]] = ()
) -> _mercer.Model:
    """The model in a file's bytes, given each `Custom` and `FromFeatures`, and their objects."""
    return _mercer.Model(file, [f for own in own_kernels for f in own._functions()], objects)


@cache
def defaults(cls: type) -> dict[str, Any]:
    """The default of each of the constructor's parameters that has one."""
    parameters = inspect.signature(cls).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


class PickledByName:
    """Pickles an instance under its package and its name, and not its private module."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.__module__.startswith("mercer."):
            _CLASSES[_name(cls)] = cls

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        name, usual = _name(type(self)), super().__reduce_ex__(protocol)
        return (instance, (name,), *usual[2:]) if _CLASSES.get(name) is type(self) else usual


def _name(cls: type) -> str:
    return f"{cls.__module__.partition('._')[0]}.{cls.__name__}"


def _reduce_model(fitted: _mercer.Model) -> tuple[Any, ...]:
    file, functions, objects = fitted.to_bytes()
    arguments = (file, [function.as_kernel() for function, _ in functions])
    return model, (*arguments, objects) if objects else arguments


copyreg.pickle(_mercer.Model, _reduce_model)
