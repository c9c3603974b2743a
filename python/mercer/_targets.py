"""Checks on labels, targets and weights, with scikit-learn's errors."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mercer import _mercer
from mercer._input import column_names, holds_text
from mercer._warnings import warn

Floats = NDArray[np.float64]


def encode_labels(y: Any) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The sorted classes, and for each row the position of its class among them."""
    if hasattr(y, "hasnans") and y.dtype.kind in "biu" and not y.hasnans:
        # scikit-learn would turn pandas' nullable integers and booleans into floats.
        y = y.to_numpy(getattr(y.dtype, "numpy_dtype", None))
    if not (type(y) is np.ndarray and y.ndim == 1):
        y = column_or_1d(y, warn=True)
    if y.dtype.kind in "fO":
        _reject_missing(y)
    if y.dtype.kind not in "biufU":
        check_classification_targets(y)
    classes, indices = np.unique(y, return_inverse=True)
    fractional = y.dtype.kind == "f" and (classes != np.floor(classes)).any()
    if fractional or 2 * len(classes) > len(y):
        # Both look like a regression target, of which scikit-learn has its own things to say.
        check_classification_targets(y)
    return classes, indices.astype(np.uint32)


def classes_of(model: _mercer.Model) -> NDArray[Any]:
    """A model's classes. Those from a data file are text, and become what pandas would read."""
    classes = np.array(model.classes)
    if not model.reads_raw_input or model.has_string_labels or classes.dtype.kind != "U":
        return classes
    words = [label.lower() for label in classes.tolist()]
    if sorted(words) == ["false", "true"]:
        return np.array([word == "true" for word in words])
    for number in (np.int64, np.float64):
        with suppress(ValueError, OverflowError):
            numbers = classes.astype(number)
            if len(np.unique(numbers)) == len(classes) and np.isfinite(numbers).all():
                return numbers
    return classes


def check_values(y: Any, *, many: bool) -> Floats:
    """Finite targets: a vector, or if `many` perhaps a column for each."""
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuf"):
        try:
            y = check_array(
                y, ensure_2d=False, dtype=np.float64, ensure_all_finite=False, input_name="y"
            )
        except ValueError as error:
            if not holds_text(np.asarray(y).ravel()):
                raise
            advice = "A regression target must be numbers; to predict classes, use a classifier"
            raise ValueError(f"{error}\n{advice}") from None
        y = y if many else column_or_1d(y, warn=True)
    _reject_missing(y)
    return np.require(y, np.float64, ["C", "A"])


def name_of(y: Any) -> str | None:
    """The name of a series, or of a frame's only column."""
    names = list(y.columns) if hasattr(type(y), "columns") else [getattr(y, "name", None)]
    return names[0] if len(names) == 1 and isinstance(names[0], str) and names[0] else None


def warn_of_leak(X: Any, y: Any) -> None:
    """Warn if the frame `X` still has the column that `y` was taken from."""
    name = name_of(y)
    if name and name in (column_names(X) or []) and _spelled(X[name]) == _spelled(y):
        warn(
            f"X has a column {name!r} that is the same as y, so the model will learn to copy it; "
            "drop that column from X"
        )


def _spelled(column: Any) -> list[str]:
    # As text, since pandas' NA cannot be compared.
    return list(map(str, np.asarray(column).ravel()))


def check_weights(sample_weight: Any, rows: int) -> Floats | None:
    """A weight for each row, or None if there are none."""
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        return np.full(rows, weights)
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}, and X has {rows} rows; give one weight for "
            "each row"
        )
    return np.require(weights, requirements=["C", "A"])


def without_negative(weights: Floats | None) -> Floats | None:
    """The weights with 0 for any negative one, whose row scikit-learn's SVMs leave out."""
    if weights is None:
        return None
    if (weights <= 0).all():
        raise ValueError("Invalid input - all samples have zero or negative weights.")
    return np.maximum(weights, 0)


def class_factors(class_weight: dict[Any, float], labels: list[Any]) -> list[float]:
    """The weight of each class. As in scikit-learn, the key 1 also serves the label "1"."""
    keys = [label if label in class_weight else _as_integer(label) for label in labels]
    missing = [label for label, key in zip(labels, keys, strict=True) if key not in class_weight]
    # Spare keys are fine once every class has one, since a fold may lack a class.
    if missing and len(class_weight.keys() & keys) < len(class_weight):
        raise ValueError(f"The classes, {missing}, are not in class_weight")
    return [float(class_weight.get(key, 1)) for key in keys]


def _as_integer(label: Any) -> Any:
    try:
        return int(label) if isinstance(label, str | bytes) else label
    except ValueError:
        return label


def true_values(task: str, y: Any) -> _mercer.Target:
    """`y`, if there is one, to compare with what a model for `task` says."""
    if y is None or task == "detect":
        return _mercer.Target.none()
    if task == "regress":
        return _mercer.Target.values(check_values(y, many=True).reshape(len(y), -1))
    if (y := np.ravel(y)).dtype.kind in "fO":
        _reject_missing(y)
    classes, indices = np.unique(y, return_inverse=True)
    return _mercer.Target.classes(classes.tolist(), indices.astype(np.uint32))


def _reject_missing(y: NDArray[Any]) -> None:
    missing = np.array([is_missing(cell) for cell in y]) if y.dtype.kind == "O" else ~np.isfinite(y)
    if missing.any():
        place = np.argwhere(missing)[0]
        what = "infinity" if y.dtype.kind == "f" and np.isinf(y[tuple(place)]) else "NaN"
        raise ValueError(
            f"Input y contains {what} in row {place[0]} (counting from 0); fill it in or drop "
            "the row"
        )


def is_missing(cell: Any) -> bool:
    """Whether `cell` is one of the ways to write a missing value."""
    # NaN is not equal to itself, and pandas' NA answers a comparison with itself.
    same = cell == cell
    return cell is None or not (isinstance(same, bool | np.bool_) and same)
