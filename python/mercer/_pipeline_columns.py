"""Which of the user's columns each column that reaches a pipeline's last step comes from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline

from mercer import _mercer
from mercer._inner import Inner

# A transformer is told that its columns have names like this, and names its own after them.
_MARK = "\ue000{}\ue001"
_MARKS = re.compile(_MARK.format(r"(\d+)"))


class Group(NamedTuple):
    """A column of the user's, or one that the pipeline makes of several."""

    name: str
    #: The columns of the last step that come from it.
    columns: list[int]
    #: Its position among the user's columns, if it is one of them.
    origin: int | None


class _Column(NamedTuple):
    name: str
    #: The one column of the user's that it comes from, if there is only one.
    origin: int | None


def column_groups(inner: Inner, x: _mercer.Samples) -> list[Group]:
    """The user's columns in order, and then the mixtures, among those that `inner` has made `x` of.

    There are none if there is no pipeline, or if one of its steps does not name what it makes.
    """
    steps, model = inner.steps, inner.estimator._fitted()
    if not steps:
        return []
    layout = model.basis.layout
    width = x.shape[1] if layout is None else len(layout)
    names = getattr(steps[0], "feature_names_in_", None)
    if names is None:
        names = [f"x{at + 1}" for at in range(getattr(steps[0], "n_features_in_", 0))]
    # A step that reads a list of texts does not count its columns.
    given = [_Column(str(name), at) for at, name in enumerate(names)]
    made = _through_all(steps, given)
    # A precomputed kernel has a column for each training row.
    if (
        made is None
        or len(made) != width
        or getattr(inner.estimator, "kernel", None) == "precomputed"
    ):
        return []
    groups = [Group(column.name, [], column.origin) for column in given]
    for at, (name, origin) in enumerate(made):
        if origin is None:
            groups.append(Group(name, [at], None))
        else:
            groups[origin].columns.append(at)
    # A column with none of its own was dropped, unless it may have gone into a mixture.
    return groups if len(groups) == len(given) else [group for group in groups if group.columns]


def _through_all(steps: Sequence[Any], columns: list[_Column]) -> list[_Column] | None:
    for step in steps:
        if (made := _through(step, columns)) is None:
            return None
        columns = made
    return columns


def _through(step: Any, columns: list[_Column]) -> list[_Column] | None:
    """The columns that `step` makes of `columns`, or None if it does not say."""
    if step is None or isinstance(step, str):
        return [] if step == "drop" else columns
    if isinstance(step, Pipeline):
        return _through_all([each for _, each in step.steps], columns)
    if isinstance(step, FeatureUnion):
        parts = [_through(each, columns) for _, each in step.transformer_list]
        return None if None in parts else [column for part in parts for column in part or []]
    if isinstance(step, ColumnTransformer):
        return _through_parts(step, columns) if len(columns) == step.n_features_in_ else None
    if hasattr(step, "func") and (step.func is None or isinstance(step.func, np.ufunc)):
        return columns
    twin = copy(step)
    vars(twin).pop("feature_names_in_", None)
    try:
        names = twin.get_feature_names_out([_MARK.format(at) for at in range(len(columns))] or None)
    except (AttributeError, ValueError):
        return None

    def column(name: str) -> _Column:
        sources = [columns[int(at)] for at in _MARKS.findall(name)] or columns
        return _Column(_MARKS.sub(lambda mark: columns[int(mark[1])].name, name), _shared(sources))

    return [column(str(name)) for name in names]


def _through_parts(step: Any, columns: list[_Column]) -> list[_Column]:
    made: list[_Column] = []
    for name, part, key in step.transformers_:
        span = step.output_indices_[name]
        if span.stop == span.start:
            continue
        chosen = [columns[at] for at in _positions(step, key)]
        own = _through(part, chosen)
        if own is None or len(own) != span.stop - span.start:
            own = [_Column(f"{name}{at}", _shared(chosen)) for at in range(span.stop - span.start)]
        made += own
    return made


def _positions(step: Any, key: Any) -> list[int]:
    """The columns that a `ColumnTransformer` means by names, positions, a mask or a slice."""
    names = list(getattr(step, "feature_names_in_", []))

    def position(column: Any) -> Any:
        return names.index(column) if isinstance(column, str) else column

    if isinstance(key, slice):
        # A slice of names takes in its end.
        stop = position(key.stop) + 1 if isinstance(key.stop, str) else key.stop
        key = slice(position(key.start), stop, key.step)
    else:
        key = [position(column) for column in (key if np.ndim(key) else [key])]
    return [int(at) for at in np.arange(step.n_features_in_)[key]]


def _shared(columns: list[_Column]) -> int | None:
    origins = {column.origin for column in columns}
    return origins.pop() if len(origins) == 1 else None
