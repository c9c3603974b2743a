"""Kernels on graphs and molecules."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer.kernels._base import Kernel


class WeisfeilerLehman(Kernel):
    """The Weisfeiler-Lehman subtree kernel on graphs.

    Each round relabels every node by its own label and those of its neighbours. The kernel is the
    dot product of the label counts over all the rounds.

    A graph is a pair (adjacency matrix, node labels), dense or sparse, or a NetworkX graph with a
    `label` on its nodes. The values grow with the size of the graphs, so most uses call for
    `.normalized()`.

    Parameters
    ----------
    depth : int, default=3
        The number of rounds. The original labels count too, as round 0.

    Examples
    --------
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
    """The shortest-path kernel on graphs.

    It is the dot product of the counts of (label, label, distance) over ordered pairs of nodes. An
    entry of the adjacency matrix is the length of its edge. In a NetworkX graph, every length is 1.

    A graph is a pair (adjacency matrix, node labels), dense or sparse, or a NetworkX graph with a
    `label` on its nodes. The values grow with the size of the graphs, so most uses call for
    `.normalized()`.
    """

    _name = "shortest_path"


class Molecule(Kernel):
    """A kernel on molecules that are written as SMILES strings.

    It counts the neighbourhoods of the atoms, as a circular fingerprint does, and compares the
    counts with `MinMax`.

    Parameters
    ----------
    radius : int, default=2
        The neighbourhoods reach from 0 up to this many bonds from each atom.

    Examples
    --------
    >>> Molecule()(["c1ccccc1O"], ["OC1=CC=CC=C1", "CCO"]).round(2)
    array([[1.  , 0.03]])
    """

    _name = "molecule"

    def __init__(self, radius: int = 2) -> None:
        self.radius = radius

    @staticmethod
    def is_valid(smiles: Iterable[object]) -> NDArray[np.bool_]:
        """Find which strings are valid SMILES, so that you can drop the others before a fit.

        Parameters
        ----------
        smiles : iterable of str
            The strings. A missing value counts as invalid.

        Returns
        -------
        valid : ndarray of bool
            Whether each string is valid.

        Examples
        --------
        >>> Molecule.is_valid(["CCO", "C1CC", None])
        array([ True, False, False])
        """
        if isinstance(smiles, str) or getattr(smiles, "ndim", 1) != 1:
            raise TypeError("is_valid takes a list of strings, or one column of them")
        cells = [cell if isinstance(cell, str) else "" for cell in smiles]
        valid = np.ones(len(cells), np.bool_)
        valid[_mercer.invalid_smiles(cells)] = False
        return valid
