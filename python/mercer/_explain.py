"""Why a model gives the values that it does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mercer import _mercer
from mercer._arguments import whole_number
from mercer._estimator import Estimator
from mercer._inner import unwrap
from mercer._pipeline_columns import Group, column_groups
from mercer._target_units import to_user_units

# Wider sparse rows list only the columns in which they or the background have a value.
_WIDEST = 1 << 22
_EXAMPLE = np.dtype([("row", np.int64), ("share", np.float64), ("similarity", np.float64)])


@dataclass(frozen=True, eq=False)
class TextExplanation:
    """Which words, letters and k-mers of one string move the decision value.

    Attributes
    ----------
    name : str
        The name of its column.
    text : str
        The string, in Unicode's composed form.
    words : list of (str, float)
        Its words and runs of punctuation in order, each with what it adds to the value. Empty for
        sequences, codes and other columns without spaces.
    starts : list of int
        Where each of them begins in `text`.
    marked : str
        `text`, with the ten words that push most written as `[+word]` or `[-word]`.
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
    text: str = field(repr=False)
    words: list[tuple[str, float]] = field(repr=False)
    starts: list[int] = field(repr=False)
    marked: str
    letters: list[str] = field(repr=False)
    positions: NDArray[np.float64] = field(repr=False)
    alphabet: list[str] = field(repr=False)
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


@dataclass(frozen=True)
class Neighbour:
    """A training row that the model keeps, and that is like the row explained.

    Attributes
    ----------
    row : int or None
        Its position in the training data, if that is known.
    similarity : float
        2 k(x, z) / (k(x, x) + k(z, z)), which is 1 for rows that the kernel cannot tell apart.
    label : class, float or None
        Its true class or target, if the model has kept that.
    contents : dict of str to str
        What it holds in each column, or in the 32 that matter most. Empty for a pipeline, whose
        last step has not seen your values: look `row` up in the training data.
    """

    row: int | None
    similarity: float
    label: Any
    contents: dict[str, str]


@dataclass(frozen=True, eq=False)
class Explanation:
    """The decision values of some rows, taken apart by column and by training example.

    Attributes
    ----------
    predictions : ndarray of shape (rows,)
        What `predict` gives. It follows any probabilities and threshold, and so not always the
        sign of the value.
    probabilities : ndarray of shape (rows,) or None
        The probability of each prediction, if the model has probabilities.
    cutoff : float or None
        With two classes, the value above which the prediction is the first of `classes`.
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
    neighbours : list of list of Neighbour
        For each row, the support vectors that are most like it, with their labels and contents.
    intercept : ndarray of shape (rows,)
        The shares of all the examples add up to the value less this.
    classes : ndarray of shape (rows, 2) or None
        The class that a high value speaks for, and the class that a low one does.
    texts : list of list of TextExplanation
        For each row, one for each column that a string kernel reads.
    nodes : list of list of NodeExplanation
        For each row, one for each column of molecules or graphs.
    """

    predictions: NDArray[Any]
    probabilities: NDArray[np.float64] | None
    cutoff: float | None
    values: NDArray[np.float64]
    baseline: NDArray[np.float64]
    features: NDArray[np.float64]
    feature_names: list[str]
    exact: bool
    examples: list[np.recarray[Any, Any]] = field(repr=False)
    neighbours: list[list[Neighbour]] = field(repr=False)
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
    neighbours: int = 5,
    texts: bool = True,
    seed: int = 0,
) -> Explanation:
    """Explain the decision value, or the predicted target, of each row of `X`.

    Parameters
    ----------
    model : fitted estimator, search, pipeline or TransformedTargetRegressor
        The figures are for the columns of `X`, and in the units of `predict`.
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
    neighbours : int, default=5
        How many of the training rows that are most like each row to list.
    texts : bool, default=True
        Whether to score the words, letters and k-mers of strings, and the atoms or nodes of
        molecules and graphs.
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
    examples = None if examples is None else whole_number("examples", examples)
    neighbours, seed = whole_number("neighbours", neighbours), whole_number("seed", seed)
    inner = unwrap(model)
    estimator, transformed = inner.estimator, inner.rows(X)
    x = estimator._samples(transformed)
    given = None if background is None else inner.samples(background)
    groups = column_groups(inner, x)
    explainer = _explainer(estimator, classes, target, groups)
    rows = explainer.explain(x, given, (examples, neighbours), texts, seed)
    if inner.target_steps:
        to_user_units(rows, inner, x, target or 0)
    names = {column: name for row in rows for column, name, _ in row["features"]}
    names |= {at: group.name for at, group in enumerate(groups)}
    is_unnamed = not groups and estimator._fitted().basis.layout is None
    if is_unnamed and names and x.is_sparse and x.shape[1] <= _WIDEST:
        # Sparse rows list only some of their columns.
        names = {j: names.get(j, f"x{j + 1}") for j in range(max(x.shape[1], max(names) + 1))}
    places = {column: place for place, column in enumerate(sorted(names))}
    features = np.zeros((len(rows), len(places)))
    for shares, row in zip(features, rows, strict=True):
        for column, _, share in row["features"]:
            shares[places[column]] = share
    known = getattr(estimator, "classes_", None)
    predictions = np.array([row["prediction"] for row in rows])
    if getattr(estimator, "break_ties", False):
        predictions = estimator.predict(transformed)
    elif known is not None:
        predictions = np.take(known, predictions.astype(int))
    elif estimator._fitted().task == "detect":
        predictions = predictions.astype(int)
    probabilities = [row["probability"] for row in rows]

    def neighbour(row: int | None, similarity: float, code: float | None, cells: Any) -> Neighbour:
        label = code if known is None or code is None else np.take(known, [int(code)]).tolist()[0]
        return Neighbour(row, similarity, label, {} if inner.steps else dict(cells))

    return Explanation(
        predictions=predictions,
        probabilities=None if None in probabilities else np.array(probabilities),
        cutoff=rows[0]["cutoff"] if rows else None,
        values=np.array([row["value"] for row in rows]),
        baseline=np.array([row["baseline"] for row in rows]),
        features=features,
        feature_names=[names[column] for column in places],
        exact=all(row["exact"] for row in rows),
        examples=[np.rec.fromarrays(r["examples"], dtype=_EXAMPLE) for r in rows],
        neighbours=[[neighbour(*each) for each in row["neighbours"]] for row in rows],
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
    return dict(_explainer(unwrap(model).estimator, classes, target).monomials())


def tuple_weights(
    model: Any, *, classes: Sequence[Any] | None = None, target: int | None = None
) -> dict[str, float]:
    """What one occurrence of each k-mer adds under a spectrum, mismatch or gapped kernel.

    The k-mers are those of the support vectors, sorted by the size of their weights. Under
    `normalized`, the weights are before the division by the string's own length in feature space.
    """
    return dict(_explainer(unwrap(model).estimator, classes, target).tuples())


def _explainer(
    estimator: Estimator,
    classes: Sequence[Any] | None,
    target: int | None,
    groups: Sequence[Group] = (),
) -> _mercer.Explainer:
    pair = None
    if classes is not None:
        if isinstance(classes, str) or len(classes) != 2:
            raise ValueError(f"classes must be a pair, (class, against), not {classes!r}")
        first, second = (c.item() if isinstance(c, np.generic) else c for c in classes)
        pair = (first, second)
    target = None if target is None else whole_number("target", target)
    players = [(group.name, group.columns) for group in groups]
    return _mercer.Explainer(estimator._labelled(), pair, target, players, estimator.n_jobs)
