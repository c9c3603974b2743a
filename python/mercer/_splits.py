"""scikit-learn's `cv` and `groups`, as the library takes them."""

from __future__ import annotations

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, column_or_1d

from mercer import _mercer

# For each split, the rows to train on and the rows to judge by.
Splits: TypeAlias = list[tuple[list[int], list[int]]]


def group_numbers(groups: Any) -> list[int] | None:
    """A number for the group of each row."""
    if groups is None:
        return None
    cells = column_or_1d(check_array(groups, ensure_2d=False, dtype=None, input_name="groups"))
    numbers: dict[Any, int] = {}
    found = [numbers.setdefault(cell, len(numbers)) for cell in cells.tolist()]
    if None in numbers:
        raise ValueError("groups has a missing value; give every row a group")
    return found


def splits_of(cv: Any, y: Any, groups: Any, target: _mercer.Target, seed: int) -> Splits:
    """Those of a splitter or an iterable, or so many random folds that keep the groups whole."""
    rows = np.arange(len(np.asarray(y)))
    if isinstance(cv, Integral):
        if int(cv) < 2:
            raise ValueError(f"cv must be 2 or more, not {cv}")
        return _mercer.folds(target, len(rows), int(cv), group_numbers(groups), seed)
    splits = check_cv(cv).split(rows, y, groups)
    return [(rows[train].tolist(), rows[test].tolist()) for train, test in splits]
