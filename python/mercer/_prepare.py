"""The command's preparation of a table, as a scikit-learn transformer."""

from __future__ import annotations

from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mercer import _mercer
from mercer._columns import RawColumn, word_among_numbers
from mercer._convertible import Convertible
from mercer._input import as_dense, as_sparse_kind, in_memory, to_array, wants_sparse_arrays
from mercer._pickles import PickledByName
from mercer._raw_input import raw_table, table_to_predict
from mercer._sklearn import check_parameters, one_of, output_container
from mercer._structured import cells_of
from mercer._targets import Floats, check_weights, warn_of_leak
from mercer._warnings import warn, warn_of


class Prepare(PickledByName, Convertible, TransformerMixin, BaseEstimator):
    """Turn a raw table into features that a model can use, as the `mercer` command does.

    - Numbers are scaled, and a missing value is replaced by the mean. A column that had missing
      values in training also gets an indicator column that marks them.
    - A date is scaled as a number of days. Its day of the week, time of year and time of day each
      add a cosine and a sine, if they vary.
    - Categories and booleans are one-hot encoded. A column that pandas or Polars declares
      categorical is encoded even if its values are numbers.
    - Free text, series and graphs stay as they are, after all the numbers, for their own kernels.
    - Constant columns are dropped. So are identifiers, with a warning.

    Parameters
    ----------
    scale : {"standard", "range", "log", "quantile", "none"}, default="standard"
        How numbers are scaled. "standard" gives mean 0 and standard deviation 1, and "range" maps
        them to [-1, 1]. "log" and "quantile" take logarithms or ranks and then standardise, which
        suits skewed columns.

    Attributes
    ----------
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> import mercer
    >>> prepare = mercer.Prepare().fit([[1, "red"], [3, "blue"], [None, "red"]])
    >>> prepare.get_feature_names_out(["size", "colour"]).tolist()
    ['size', 'size (missing)', 'colour=blue', 'colour=red']
    >>> prepare.transform([[4, "red"], [None, "blue"]]).tolist()
    [[2.0, 0.0, 0.0, 1.0], [0.0, 1.0, 1.0, 0.0]]
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "scale": [one_of("standard", "range", "log", "quantile", "none")]
    }
    feature_names_in_: NDArray[Any]
    n_features_in_: int
    # The preparation in the format of a model file, which every later release opens.
    _saved: bytes

    def __init__(self, scale: str = "standard") -> None:
        self.scale = scale

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Prepare:
        """Learn the type of each column, and its scale or its categories.

        Parameters
        ----------
        X : data frame or array-like
            A pandas or Polars frame, a 2-D array, a list of rows or a list of strings.
        y : None, default=None
            Ignored. It is accepted so that the estimator works in a pipeline.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            How much each row counts in the scaling.

        Returns
        -------
        self : Prepare
            The fitted transformer.
        """
        check_parameters(self._parameter_constraints, {"scale": self.scale}, "Prepare")
        for name in ("_saved", "n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        X, sample_weight = in_memory(X, sample_weight=sample_weight)
        remedy = "encode it separately with a ColumnTransformer"
        preparation, _ = learn_preparation(self, raw_table(X), sample_weight, self.scale, remedy)
        warn_of_leak(X, y)
        self._saved = preparation.to_bytes()
        return self

    def transform(self, X: Any) -> Any:
        """Prepare the rows of a table.

        Parameters
        ----------
        X : data frame or array-like
            The rows. A frame's columns are matched by name, and any extra ones are ignored.

        Returns
        -------
        X_new : ndarray or sparse matrix
            An array of floats, or a CSR matrix if categories make most of the values 0. With free
            text, it is an array of objects. Use `set_output` to get a data frame.
        """
        preparation = self._preparation()
        (X,) = in_memory(X)
        columns, names = table_to_predict(X)
        by_name = names is not None and hasattr(self, "feature_names_in_")
        if not by_name:
            check_width(self, len(columns))
        samples, notices = preparation.apply(columns, names)
        warn_of(notices)
        numbers, others = to_array(samples.numbers()), [cells_of(b) for b in samples.blocks()]
        if (container := output_container(self)) in ("pandas", "polars"):
            return self._frame(container, numbers, others, X)
        if others:
            return _objects(numbers, others)
        return as_sparse_kind(numbers, arrays=wants_sparse_arrays())

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Get the names of the prepared columns.

        Parameters
        ----------
        input_features : array-like of str or None, default=None
            The names of the raw columns. The default is `feature_names_in_`, or else x0, x1 and so
            on.

        Returns
        -------
        names : ndarray of str
            Names such as `age`, `age (missing)` and `island=Dream`.
        """
        preparation = self._preparation()
        names = _input_names(self) if input_features is None else np.asarray(input_features)
        if not np.array_equal(names, getattr(self, "feature_names_in_", names)):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != self.n_features_in_:
            raise ValueError(
                "input_features should have length equal to number of features "
                f"({self.n_features_in_}), got {len(names)}"
            )
        prepared = preparation.prepared_names([str(name) for name in names])
        return np.array(prepared, dtype=object)

    def _preparation(self) -> _mercer.Preparation:
        check_is_fitted(self)
        return _mercer.Preparation(self._saved)

    def _preparation_to_onnx(self) -> tuple[bytes, list[str]]:
        """For skl2onnx: the graph, and the names of the raw columns."""
        check_is_fitted(self)
        return _mercer.preparation_to_onnx(self._saved)

    def _frame(self, library: str, numbers: Any, others: list[NDArray[Any]], X: Any) -> Any:
        """A frame of the right types, which scikit-learn would not make of sparse or mixed rows."""
        # scikit-learn names the columns.
        columns = {str(at): c for at, c in enumerate([*as_dense(numbers).T, *map(list, others)])}
        index = {"index": X.index} if library == "pandas" and hasattr(X, "iloc") else {}
        return import_module(library).DataFrame(columns, **index)


def learn_preparation(
    estimator: BaseEstimator,
    table: tuple[list[RawColumn], list[str] | None],
    sample_weight: Any,
    scale: str,
    remedy: str,
) -> tuple[_mercer.Preparation, Floats | None]:
    """The preparation of a raw table, and the checked weights. `estimator` notes the columns.

    `remedy` says how to keep a column that is taken for an identifier.
    """
    columns, names = table
    weights = check_weights(sample_weight, len(columns[0].cells))
    preparation = _mercer.Preparation.learn(columns, names, scale, weights)
    estimator.n_features_in_ = len(columns)
    if names is not None:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    for name, column in zip(_input_names(estimator), columns, strict=True):
        if (word := word_among_numbers(column)) is not None:
            warn(
                f"column {name!r} holds numbers as text, with {word!r} among them, so it is not "
                f"used as numbers. If {word!r} means a missing value, read the file with "
                f"na_values={word!r} in pandas or null_values={word!r} in Polars"
            )
    if identifiers := _input_names(estimator)[preparation.identifiers()].tolist():
        warn(
            f"left out as identifiers, since their values seldom repeat: {identifiers}. Drop these "
            f"columns to silence this warning. To use one, {remedy}"
        )
    return preparation, weights


def check_width(estimator: BaseEstimator, width: int) -> None:
    """Refuse a table whose columns go by position, unless it has as many as in training."""
    if width != estimator.n_features_in_:
        advice = ". To predict one row of a frame, pass frame.iloc[[i]] or a dict" * (width == 1)
        raise ValueError(
            f"X has {width} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input{advice}"
        )


def _input_names(estimator: BaseEstimator) -> NDArray[Any]:
    by_position = np.array([f"x{at}" for at in range(estimator.n_features_in_)], dtype=object)
    return getattr(estimator, "feature_names_in_", by_position)


def _objects(numbers: Any, others: list[NDArray[Any]]) -> NDArray[Any]:
    rows, width = numbers.shape
    # The zeros share one object, which matters where there are thousands of categories.
    table = np.full((rows, width + len(others)), 0.0, dtype=object)
    stored = sparse.coo_matrix(numbers)
    table[stored.row, stored.col] = stored.data
    for at, cells in enumerate(others, width):
        table[:, at] = cells
    return table
