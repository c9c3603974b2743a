"""Python values as the expression language spells them."""

from __future__ import annotations

from numbers import Integral, Real

import numpy as np


def spell(value: object) -> str:
    """A parameter's value. The extension's parser judges whether it suits."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(spell, value))}]"
    return quoted(str(value))


def spell_column(column: object) -> str:
    if isinstance(column, str):
        return quoted(column)
    if isinstance(column, Integral) and not isinstance(column, bool) and int(column) >= 0:
        return str(int(column) + 1)
    raise ValueError(f"a column is a name or a position counted from 0, not {column!r}")


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
