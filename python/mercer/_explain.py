"""Why a model gives the values that it does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer._estimator import Estimator
from mercer._inner import unwrap

# Wider sparse rows list only the columns in which they or the background have a value.
_WIDEST = 1 << 22
_EXAMPLE = np.dtype([("row", np.int64), ("share", np.float64), ("similarity", np.float64)])


@dataclass(frozen=True, eq=False)
class TextExplanation:
    """Which letters and k-mers of one string move the decision value.

    Attributes
    ----------
    name : str
        The name of its column.
    letters : list of str
        The string as the kernel reads it: its letters, or its words.
    positions : ndarray
        For each letter, how far the value falls when it is changed: on average over the other
        letters for DNA and proteins, and for an unknown one in text. Empty if that would take
        minutes.
    alphabet : list of str
        The letters that `changes` tries: the whole alphabet, or in text the commonest ones.
    changes : ndarray of shape (letters, alphabet)
        How far the value rises when that letter is put at that position.
    tuples : list of (str, float)
        The string's k-mers or n-grams, each with what it adds to the value, largest in size first.
    """

    name: str
    letters: list[str] = field(repr=False)
    positions: NDArray[np.float64]
    alphabet: list[str]
    changes: NDArray[np.float64] = field(repr=False)
    tuples: list[tuple[str, float]] = field(repr=False)


@dataclass(frozen=True, eq=False)
class NodeExplanation:
    """What each atom of one molecule, or node of one graph, adds to the decision value.

    Attributes
    ----------
    name : str
        The name of its column.
    labels : list of str
        The label of each node, or each atom as the SMILES writes it, in order. `[H]` goes with its
        neighbour.
    starts : list of int
        Where each atom begins in the SMILES, from 0. Empty for a graph.
    shares : ndarray
        What each one adds. Together they are what the kernel's terms on this column add to the
        intercept.
    """

    name: str
    labels: list[str]
    starts: list[int] = field(repr=False)
    shares: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Explanation:
    """The decision values of some rows, taken apart by column and by training example.

    Attributes
    ----------
    values : ndarray of shape (rows,)
        The values explained.
    baseline : ndarray of shape (rows,)
        The mean value of the background rows.
    features : ndarray of shape (rows, columns)
        Shapley values. Each row adds up to its value less its baseline.
    feature_names : list of str
        The names of those columns, or else x1, x2 and so on.
    exact : bool
        Whether the Shapley values are exact, and not a seeded estimate.
    examples : list of record arrays
        For each row, the support vectors, sorted by the size of their shares. Each has its
        training `row` (−1 if not known), its `share` βᵢ k(xᵢ, x) and its `similarity` k(xᵢ, x).
    intercept : ndarray of shape (rows,)
        The shares of all the examples add up to the value less this.
    classes : ndarray of shape (rows, 2) or None
        The class that a high value speaks for, and the class that a low one does.
    texts : list of list of TextExplanation
        For each row, one for each column that a string kernel reads.
    nodes : list of list of NodeExplanation
        For each row, one for each column of molecules or graphs.
    """

    values: NDArray[np.float64]
    baseline: NDArray[np.float64]
    features: NDArray[np.float64]
    feature_names: list[str]
    exact: bool
    examples: list[np.recarray[Any, Any]] = field(repr=False)
    intercept: NDArray[np.float64] = field(repr=False)
    classes: NDArray[Any] | None
    texts: list[list[TextExplanation]] = field(repr=False)
    nodes: list[list[NodeExplanation]] = field(repr=False)

    @property
    def importance(self) -> NDArray[np.float64]:
        """Global importance: the mean size of each column's Shapley values."""
        sizes: NDArray[np.float64] = np.abs(self.features).mean(axis=0)
        return sizes


def explain(
    model: Any,
    X: Any,
    background: Any = None,
    *,
    classes: Sequence[Any] | None = None,
    target: int | None = None,
    examples: int | None = None,
    texts: bool = True,
    seed: int = 0,
) -> Explanation:
    """Explain the decision value, or the predicted target, of each row of `X`.

    Parameters
    ----------
    model : fitted estimator, search or pipeline
        In a pipeline, the columns explained are those that reach its last step.
    X : rows
    background : rows or None, default=None
        The typical rows that a row is compared with. All are used, and the time grows with them.
        By default 100 support vectors, or for a linear learner a row of zeros.
    classes : (class, against) or None, default=None
        By default the decision value of two classes, or else each row's winner and runner-up.
    target : int or None, default=None
        Which of a regression's several targets to explain.
    examples : int or None, default=None
        How many examples to list for each row; by default all.
    texts : bool, default=True
        Whether to score the letters and k-mers of strings, and the atoms or nodes of molecules and
        graphs.
    seed : int, default=0
        For the default background, and for estimates.

    Examples
    --------
    >>> import mercer
    >>> X, y = [[0, 0], [1, 0], [0, 1], [1, 1]], [0, 3, 1, 4]
    >>> model = mercer.KernelRidge(alpha=1e-9).fit(X, y)
    >>> e = explain(model, [[1, 1]], background=X)
    >>> e.baseline.round(3), e.features.round(3)
    (array([2.]), array([[1.5, 0.5]]))
    """
    estimator, samples = unwrap(model)
    x, given = samples(X), None if background is None else samples(background)
    rows = _explainer(estimator, classes, target).explain(x, given, examples, texts, seed)
    names = {column: name for row in rows for column, name, _ in row["features"]}
    if estimator._fitted().basis.layout is None and names and x.is_sparse and x.shape[1] <= _WIDEST:
        # Sparse rows list only some of their columns.
        names = {j: names.get(j, f"x{j + 1}") for j in range(max(x.shape[1], max(names) + 1))}
    places = {column: place for place, column in enumerate(sorted(names))}
    features = np.zeros((len(rows), len(places)))
    for shares, row in zip(features, rows, strict=True):
        for column, _, share in row["features"]:
            shares[places[column]] = share
    known = getattr(estimator, "classes_", None)
    return Explanation(
        values=np.array([row["value"] for row in rows]),
        baseline=np.array([row["baseline"] for row in rows]),
        features=features,
        feature_names=[names[column] for column in places],
        exact=all(row["exact"] for row in rows),
        examples=[np.rec.fromarrays(r["examples"], dtype=_EXAMPLE) for r in rows],
        intercept=np.array([row["intercept"] for row in rows]),
        classes=None if known is None else np.take(known, [row["classes"] for row in rows], axis=0),
        texts=[[TextExplanation(**text) for text in row["texts"]] for row in rows],
        nodes=[[NodeExplanation(*nodes) for nodes in row["nodes"]] for row in rows],
    )


def monomial_weights(
    model: Any, *, classes: Sequence[Any] | None = None, target: int | None = None
) -> dict[str, float]:
    """A linear or polynomial model multiplied out: each monomial's weight, with "1" the constant.

    >>> import mercer
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1], [2, 1], [1, 2], [2, 2]]
    >>> model = mercer.KernelRidge(kernel="poly(degree=2, coef0=1)", alpha=1e-9)
    >>> weights = monomial_weights(model.fit(X, [3 * a * b for a, b in X]))
    >>> round(weights["x1*x2"], 3)
    3.0
    """
    return dict(_explainer(unwrap(model)[0], classes, target).monomials())


def tuple_weights(
    model: Any, *, classes: Sequence[Any] | None = None, target: int | None = None
) -> dict[str, float]:
    """What one occurrence of each k-mer adds under a spectrum, mismatch or gapped kernel.

    The k-mers are those of the support vectors, sorted by the size of their weights. Under
    `normalized`, the weights are before the division by the string's own length in feature space.
    """
    return dict(_explainer(unwrap(model)[0], classes, target).tuples())


def _explainer(
    estimator: Estimator, classes: Sequence[Any] | None, target: int | None
) -> _mercer.Explainer:
    pair = None
    if classes is not None:
        if isinstance(classes, str) or len(classes) != 2:
            raise ValueError(f"classes must be a pair, (class, against), not {classes!r}")
        first, second = (c.item() if isinstance(c, np.generic) else c for c in classes)
        pair = (first, second)
    return _mercer.Explainer(estimator._labelled(), pair, target, estimator.n_jobs)
