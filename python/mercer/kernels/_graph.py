"""Kernels on graphs and molecules.

A graph is a pair (adjacency matrix, node labels), dense or sparse, or a NetworkX graph with a
`label` on its nodes. The graph kernels give raw counts, so most uses want `.normalized()`.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer.kernels._base import Kernel


class WeisfeilerLehman(Kernel):
    """The dot product of the counts of node labels, over rounds 0 to `depth` of refinement.

    >>> pair = ([[0, 1], [1, 0]], ["C", "O"])
    >>> chain = ([[0, 1, 0], [1, 0, 1], [0, 1, 0]], ["C", "C", "O"])
    >>> WeisfeilerLehman(depth=1)([pair, chain])
    array([[4., 4.],
           [4., 8.]])
    """

    _name = "wl"

    def __init__(self, depth: int = 3) -> None:
        self.depth = depth


class ShortestPath(Kernel):
    """The dot product of the counts of (label, label, distance) over ordered pairs of nodes.

    An entry of an adjacency matrix is the length of its edge. In NetworkX graphs every length is 1.
    """

    _name = "shortest_path"


class Molecule(Kernel):
    """On SMILES, `MinMax` of the counts of what lies within 0 to `radius` bonds of each atom.

    >>> Molecule()(["c1ccccc1O"], ["OC1=CC=CC=C1", "CCO"]).round(2)
    array([[1.  , 0.03]])
    """

    _name = "molecule"

    def __init__(self, radius: int = 2) -> None:
        self.radius = radius

    @staticmethod
    def is_valid(smiles: Iterable[object]) -> NDArray[np.bool_]:
        """Whether each cell holds valid SMILES, to choose the rows that this kernel can take.

        >>> Molecule.is_valid(["CCO", "C1CC", None])
        array([ True, False, False])
        """
        if isinstance(smiles, str) or getattr(smiles, "ndim", 1) != 1:
            raise TypeError("is_valid takes a list of strings, or one column of them")
        cells = [cell if isinstance(cell, str) else "" for cell in smiles]
        valid = np.ones(len(cells), np.bool_)
        valid[_mercer.invalid_smiles(cells)] = False
        return valid
