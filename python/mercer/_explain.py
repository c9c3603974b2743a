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
    """How the words, letters and n-grams (k-mers) of one string affect a decision value.

    Attributes
    ----------
    name : str
        The name of the string's column.
    text : str
        The string, in Unicode's composed form (NFC).
    words : list of (str, float)
        Its words and runs of punctuation, in order, each with its contribution to the value. This
        is empty for sequences, codes and other columns without spaces.
    starts : list of int
        The position in `text` at which each word begins.
    marked : str
        `text`, with the ten words that contribute most written as `[+word]` or `[-word]`.
    letters : list of str
        The string as the kernel reads it: as letters, or as words.
    positions : ndarray of shape (n_letters,)
        How far the value falls when each letter is replaced. For DNA and proteins this is the mean
        over the other letters, and in text the replacement is an unknown letter. It is empty if
        computing it would take minutes.
    alphabet : list of str
        The letters that `changes` tries: the whole alphabet or, in text, the commonest letters.
    changes : ndarray of shape (n_letters, len(alphabet))
        How far the value rises when each letter of the alphabet is put at each position.
    tuples : list of (str, float)
        The string's n-grams, each with its contribution to the value, the largest in size first.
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
    """How each atom of one molecule, or each node of one graph, affects a decision value.

    Attributes
    ----------
    name : str
        The name of the column.
    labels : list of str
        The label of each node, or each atom as it is written in the SMILES string. An `[H]` counts
        as part of its neighbour.
    starts : list of int
        The position in the SMILES string at which each atom begins. It is empty for a graph.
    shares : ndarray
        The contribution of each atom or node. They add up to what the kernel's terms on this column
        add to the intercept.
    """

    name: str
    labels: list[str]
    starts: list[int] = field(repr=False)
    shares: NDArray[np.float64]


@dataclass(frozen=True)
class Neighbour:
    """A support vector that is similar to the row being explained.

    Attributes
    ----------
    row : int or None
        Its index in the training data, if that is known.
    similarity : float
        2 k(x, z) / (k(x, x) + k(z, z)), which is 1 for rows that the kernel cannot tell apart.
    label : label, float or None
        Its true class or target, if the model has kept it.
    contents : dict of str to str
        Its value in each column, or in the 32 that matter most. This is empty for a pipeline, whose
        last step never saw the raw values; look up `row` in the training data instead.
    """

    row: int | None
    similarity: float
    label: Any
    contents: dict[str, str]


@dataclass(frozen=True, eq=False)
class Explanation:
    """The result of `explain`: each row's decision value, split up by feature and by training row.

    Attributes
    ----------
    predictions : ndarray of shape (n_samples,)
        What `predict` returns. It follows any probabilities and threshold, so it does not always
        agree with the sign of the decision value.
    probabilities : ndarray of shape (n_samples,) or None
        The probability of each prediction, if the model has probabilities.
    cutoff : float or None
        With two classes, the value above which the prediction is the first of `classes`.
    values : ndarray of shape (n_samples,)
        The decision values, or the predicted targets, that are explained.
    baseline : ndarray of shape (n_samples,)
        The mean value over the background rows.
    features : ndarray of shape (n_samples, n_features)
        The Shapley value of each feature: how far it moves the row's value from the baseline. Each
        row adds up to its value minus its baseline.
    feature_names : list of str
        The names of the features, or else x1, x2 and so on.
    exact : bool
        Whether the Shapley values are exact, and not estimated by sampling.
    examples : list of record arrays
        For each row, the support vectors, sorted by the size of their contributions. Each has its
        training `row` (−1 if unknown), its contribution `share`, which is βᵢ k(xᵢ, x), and its
        `similarity`, which is k(xᵢ, x).
    neighbours : list of list of Neighbour
        For each row, the most similar support vectors, with their labels and contents.
    intercept : ndarray of shape (n_samples,)
        The constant term. The shares of all the examples add up to the value minus this.
    classes : ndarray of shape (n_samples, 2) or None
        For each row, the class that a high value favours, and the class that a low one favours.
    texts : list of list of TextExplanation
        For each row, an explanation of each column that a string kernel reads.
    nodes : list of list of NodeExplanation
        For each row, an explanation of each column of molecules or graphs.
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
        """The overall importance of each feature: the mean of its absolute Shapley values."""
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
    """Explain a model's predictions by feature and by training row.

    A feature's contribution is how far it moves a prediction from the average one. The
    contributions are Shapley values, as in SHAP, so they add up to the whole difference.

    Parameters
    ----------
    model : fitted estimator
        One of mercer's estimators, alone or inside a pipeline, a search or a
        `TransformedTargetRegressor`. The results refer to the columns of `X`, and are in the units
        of `predict`.
    X : array-like, sparse matrix or data frame
        The rows to explain.
    background : array-like, sparse matrix, data frame or None, default=None
        Typical rows to compare with. All of them are used, so more take longer. The default is 100
        support vectors or, for a linear model, a row of zeros.
    classes : pair of labels or None, default=None
        A class, and the class to compare it against. The default is the decision function of a
        binary classifier, or else each row's predicted class against its runner-up.
    target : int or None, default=None
        The index of the target to explain, if a regressor has several.
    examples : int or None, default=None
        The number of support vectors to list for each row, by default all.
    neighbours : int, default=5
        The number of similar training rows to list for each row.
    texts : bool, default=True
        Whether to explain strings by their words, letters and n-grams, and molecules and graphs by
        their atoms and nodes.
    seed : int, default=0
        The seed for the default background, and for estimated Shapley values.

    Returns
    -------
    explanation : Explanation
        The contributions for each row.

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
    """Write a model with a linear or polynomial kernel as an explicit polynomial.

    Parameters
    ----------
    model : fitted estimator
        One of mercer's estimators, alone or inside a pipeline, a search or a
        `TransformedTargetRegressor`.
    classes : pair of labels or None, default=None
        With more than two classes, a class and the class to compare it against.
    target : int or None, default=None
        The index of the target to explain, if a regressor has several.

    Returns
    -------
    weights : dict of str to float
        The weight of each monomial, such as "x1*x2". The constant term is under "1".

    Examples
    --------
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
    """Get the weight of each n-gram (k-mer) under a spectrum, mismatch or gapped kernel.

    With a normalised kernel, the weights apply before the division by the string's own norm.

    Parameters
    ----------
    model : fitted estimator
        One of mercer's estimators, alone or inside a pipeline, a search or a
        `TransformedTargetRegressor`.
    classes : pair of labels or None, default=None
        With more than two classes, a class and the class to compare it against.
    target : int or None, default=None
        The index of the target to explain, if a regressor has several.

    Returns
    -------
    weights : dict of str to float
        What one occurrence of each n-gram adds to the decision value, the largest in size first.
        The n-grams are those of the support vectors.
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
