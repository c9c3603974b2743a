"""Fast, exact support vector machines and other kernel methods."""

from importlib import import_module
from typing import TYPE_CHECKING

from mercer import _threads
from mercer._mercer import __version__ as __version__

# Each public name and its module. They load on first use, so that the `mercer` command starts
# without importing scikit-learn. Type checkers need each name imported below as well.
_HOMES: dict[str, str] = {}
_SUBMODULES = ("dask", "kernels")

if TYPE_CHECKING:
    pass
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"mercer.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'mercer' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"mercer.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted([*_HOMES, *_SUBMODULES, "__version__"])

    __all__ = sorted(_HOMES)

_threads.register()
