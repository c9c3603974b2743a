"""Graphs, as pairs of an adjacency matrix and node labels, or as NetworkX's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mercer import _mercer
from mercer._kind import Kind


class _Rows(NamedTuple):
    """A graph's labels, and its adjacency matrix in compressed rows."""

    labels: list[Any]
    degrees: NDArray[Any]
    targets: NDArray[Any]
    lengths: NDArray[Any]


def _is_networkx(cell: Any) -> bool:
    """This does not import NetworkX."""
    return hasattr(cell, "adj") and hasattr(cell, "nodes")


def _recognises(cell: Any) -> bool:
    if not isinstance(cell, tuple | list) or len(cell) != 2:
        return _is_networkx(cell) or sparse.issparse(cell)
    matrix = cell[0]
    if isinstance(matrix, tuple | list):
        return len(matrix) > 0 and isinstance(matrix[0], tuple | list | np.ndarray)
    return getattr(matrix, "ndim", 0) == 2


def _block(cells: Sequence[Any], where: str) -> _mercer.Block:
    graphs = []
    for row, cell in enumerate(cells):
        try:
            graphs.append(_from_networkx(cell) if _is_networkx(cell) else _from_pair(cell))
        except (TypeError, ValueError) as error:
            place = f"row {row}{where} (counting from 0)"
            raise ValueError(f"{place} is not a graph: {error}") from None
    places: dict[Any, int] = {}
    try:
        labels = [places.setdefault(label, len(places)) for g in graphs for label in g.labels]
    except TypeError:
        problem = "has a node label that is a list or an array; give one string or number for each"
        raise ValueError(f"X{where} {problem}") from None
    _, degrees, targets, lengths = zip(*graphs, strict=True) if graphs else [([],)] * 4
    return _mercer.graph_block(
        [len(graph.labels) for graph in graphs],
        [_spelled(label) for label in places],
        np.array(labels, np.uintp),
        np.concatenate(degrees).astype(np.uintp),
        np.concatenate(targets).astype(np.uintp),
        np.concatenate(lengths).astype(np.float64),
        where,
    )


def _from_pair(cell: Any) -> _Rows:
    is_pair = isinstance(cell, tuple | list) and _recognises(cell)
    matrix, labels = cell if is_pair else (cell, None)
    is_sparse = sparse.issparse(matrix)
    if not is_sparse:
        matrix = np.asarray(matrix)
    shape = matrix.shape
    if len(shape) != 2 or shape[0] != shape[1] or matrix.dtype.kind not in "biuf":
        raise ValueError(
            "give a square adjacency matrix of numbers and a label for each node, as a pair, or a "
            "NetworkX graph"
        )
    labels = _listed(labels, shape[0])
    return (_from_sparse if is_sparse else _from_dense)(matrix, labels)


def _from_dense(matrix: NDArray[Any], labels: list[Any]) -> _Rows:
    sources, targets = np.nonzero(matrix)
    degrees = np.bincount(sources, minlength=len(labels))
    return _Rows(labels, degrees, targets, matrix[sources, targets])


def _from_sparse(matrix: Any, labels: list[Any]) -> _Rows:
    matrix = matrix.tocsr()
    ends = matrix.indptr
    return _Rows(labels, ends[1:] - ends[:-1], matrix.indices[: ends[-1]], matrix.data[: ends[-1]])


def _listed(labels: Any, nodes: int) -> list[Any]:
    if labels is None:
        return [None] * nodes
    if isinstance(labels, Mapping):
        labels = [labels[node] for node in range(nodes) if node in labels]
    listed: list[Any] = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if len(listed) != nodes:
        raise ValueError(f"it has {nodes} nodes and {len(listed)} labels; give one for each node")
    return listed


def _from_networkx(graph: Any) -> _Rows:
    labels = dict(graph.nodes(data="label"))
    bare = [node for node, label in labels.items() if label is None]
    if 0 < len(bare) < len(labels):
        raise ValueError(f'its node {bare[0]!r} has no "label"; give one to every node or to none')
    places = {node: place for place, node in enumerate(labels)}
    neighbours = dict(graph.adjacency())
    targets = [places[other] for node in places for other in neighbours[node]]
    degrees = np.array([len(neighbours[node]) for node in places], np.intp)
    return _Rows(list(labels.values()), degrees, np.array(targets, np.intp), np.ones(len(targets)))


def _spelled(label: Any) -> str:
    """A label as a file would hold it, so that 1, 1.0 and "1" are one label."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, bool) or (isinstance(label, float) and label.is_integer()):
        label = int(label)
    if isinstance(label, tuple):
        return repr(tuple(map(_spelled, label)))
    return "" if label is None else str(label)


def _cells(block: _mercer.Block) -> list[Any]:
    return [
        (sparse.csr_array((lengths, (sources, targets)), shape=(len(labels),) * 2), labels)
        for labels, sources, targets, lengths in _mercer.graphs_in(block)
    ]


GRAPHS = Kind("graphs", _recognises, _block, _cells)
