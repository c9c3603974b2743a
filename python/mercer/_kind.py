"""What Python has to know of a kind of data whose cells are neither numbers nor strings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mercer._mercer import Block


class Kind(NamedTuple):
    #: The library's name for it.
    name: str
    #: Whether a cell that is no number, string or date is one of this kind.
    recognises: Callable[[Any], bool]
    #: The column of these cells. The string goes after a row's number in an error, to name the
    #: column.
    block: Callable[[Sequence[Any], str], Block]
    #: Undoes `block`.
    cells: Callable[[Block], list[Any]]
