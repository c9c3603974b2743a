"""Checks of the counts and seeds that the extension takes as unsigned numbers."""

from __future__ import annotations

from numbers import Integral
from typing import TypeAlias

import numpy as np

Seed: TypeAlias = int | np.random.RandomState | None


def whole_number(name: str, value: object) -> int:
    """`value`, which an error calls `name`."""
    if not isinstance(value, Integral) or not 0 <= int(value) < 2**64:
        raise ValueError(f"{name} must be a whole number, 0 or more, not {value!r}")
    return int(value)


def seed_of(random_state: Seed) -> int:
    """The seed for scikit-learn's `random_state`. None is 0, so that every fit is repeatable."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return 0 if random_state is None else whole_number("random_state", random_state)
