"""Reads files of graphs and of time series, for which pandas has no reader."""

from __future__ import annotations

import os
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer._graphs import GRAPHS
from mercer._warnings import warn_of

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")


def read_graphs(path: str | os.PathLike[str]) -> tuple[list[Any], NDArray[Any] | None]:
    """Read a data set of graphs in the TU format.

    A warning names anything in the data set that the kernels do not use, such as edge labels.

    Parameters
    ----------
    path : str or path-like
        A folder or a zip archive.

    Returns
    -------
    X : list of (adjacency matrix, node labels)
        The graphs. The matrices are sparse, and the labels are strings.
    y : ndarray or None
        The labels of the graphs, or else their attributes, or None if there are neither.
    """
    block, targets, notices = _mercer.read_graphs(path)
    warn_of(notices)
    y = np.array(targets[0] if len(targets) == 1 else targets).T
    if y.dtype.kind == "f" and ((y == y.round()) & (abs(y) < 2**53)).all():
        y = y.astype(np.int64)
    return GRAPHS.cells(block), y if targets else None


def read_series(path: str | os.PathLike[str]) -> tuple[list[Any], NDArray[Any] | None]:
    """Read time series from a `.ts` file, or from a file in the UCR archive's format.

    Missing values inside a series are interpolated, with a warning.

    Parameters
    ----------
    path : str or path-like
        The file, which may be compressed.

    Returns
    -------
    X : list of ndarray
        The series, each of shape (n_steps, n_channels).
    y : ndarray or None
        The classes or targets, or None if the file has neither. Classes are integers if they are
        all written as integers, and otherwise strings.
    """
    block, targets, notices = _mercer.read_series(path)
    warn_of(notices)
    y = np.array(targets[0]) if targets else None
    if y is not None and y.dtype.kind == "U" and all(map(_WHOLE_NUMBER.fullmatch, y)):
        y = y.astype(np.int64)
    return _mercer.series_arrays(block), y
