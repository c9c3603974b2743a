"""Predictions that follow the fitted attributes, which a user may change or set without a fit.

An estimator predicts with a model in the extension, and makes attributes such as `coef_` from it
when they are first read. From then on they may be assigned or written to, so each prediction
compares them with the values that its model was made for.
"""

from __future__ import annotations

from contextlib import suppress
from copy import deepcopy
from typing import Any, ClassVar, NamedTuple, TypeAlias
from weakref import finalize

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from mercer import _mercer
from mercer._input import as_samples, number_samples
from mercer._structured import ANY, Wanted

# A basis, and its coefficients with a row for each decision function.
Terms: TypeAlias = tuple[_mercer.Samples, _mercer.Samples]


class _Made(NamedTuple):
    """A model to predict with, and the trained model and attributes that it was made from."""

    trained: _mercer.Model | None
    values: dict[str, Any]
    model: _mercer.Model


# By the estimator's `id`. scikit-learn requires that a prediction leave an estimator unchanged.
_LATEST: dict[int, _Made] = {}


class Editable:
    """The part of an estimator that holds its model."""

    # The learner's name in the extension.
    _kind: ClassVar[str]
    # The attributes that predictions follow.
    _editable: ClassVar[tuple[str, ...]] = ()
    # Those that make a model without a fit, if any do.
    _sufficient: ClassVar[tuple[str, ...]] = ()
    _model: _mercer.Model

    def __sklearn_is_fitted__(self) -> bool:
        known = vars(self)
        return "_model" in known or bool(self._sufficient and known.keys() >= {*self._sufficient})

    def _trained(self) -> _mercer.Model:
        """The model as its fit left it. Without a fit, that of the attributes."""
        return vars(self).get("_model") or self._fitted()

    def _fitted(self) -> _mercer.Model:
        """The model to predict with."""
        trained: _mercer.Model | None = vars(self).get("_model")
        if trained is None:
            check_is_fitted(self)
        elif vars(self).keys().isdisjoint(self._editable):
            return trained
        values, made = self._watched(), _LATEST.get(id(self))
        if made is None or made.trained is not trained or not _all_same(made.values, values):
            model = self._assembled() if trained is None else self._edited(trained)
            if made is None:
                finalize(self, _LATEST.pop, id(self), None)
            made = _LATEST[id(self)] = _Made(trained, deepcopy(values), model)
        return made.model

    def _watched(self) -> dict[str, Any]:
        """The values that the model to predict with depends on."""
        names = (*self._editable, "classes_", "feature_names_in_")
        return {name: vars(self)[name] for name in names if name in vars(self)}

    def _is_derived(self, name: str) -> bool:
        """Whether a cached property would get the same value again from the trained model."""
        try:
            return same(vars(self)[name], getattr(type(self), name).func(self))
        except AttributeError:  # The model has no such value, so the user set it.
            return False

    def _is_edited(self, name: str) -> bool:
        return name in vars(self) and not self._is_derived(name)

    def _edited(self, trained: _mercer.Model) -> _mercer.Model:
        edited = {name for name in self._editable if self._is_edited(name)}
        if not edited:
            return trained
        terms = self._terms() if edited - {"intercept_", "offset_"} else None
        functions = terms[1].rows if terms else len(trained.intercepts())
        classes = self._classes_of(functions)
        # A model from a data file keeps its own spelling of the classes.
        classes = None if len(classes or []) == len(trained.classes) else classes
        return _mercer.edit(trained, terms, _one_each(self._intercepts(), functions), classes)

    def _assembled(self) -> _mercer.Model:
        basis, coefficients = self._terms()
        if "feature_names_in_" in vars(self) and basis.layout is None:
            basis = basis.named(list(vars(self)["feature_names_in_"]))
        functions = coefficients.rows
        return _mercer.assemble(
            self._kind,
            self._kernel_of_terms(),
            (basis, coefficients),
            _one_each(vars(self).get("intercept_", 0), functions),
            self._classes_of(functions),
        )

    def _terms(self) -> Terms:
        """The terms that the attributes state."""
        raise NotImplementedError

    def _intercepts(self) -> Any:
        """The intercepts that the attributes state, with the model's own signs."""
        return vars(self).get("intercept_", self._model.intercepts())

    def _kernel_of_terms(self) -> _mercer.Kernel | None:
        """None if the basis holds weights, and no rows."""
        return None

    def _classes_of(self, functions: int) -> list[Any] | None:
        """A classifier's labels, once it is checked that they suit so many functions."""
        return None


def table(name: str, values: Any) -> Any:
    """An attribute as a new float array or CSR matrix, in which a vector is one row."""
    if sparse.issparse(values):
        numbers = sparse.csr_matrix(values, dtype=np.float64, copy=True)
    else:
        numbers = np.array(values, dtype=np.float64, ndmin=2)
    stored = numbers.data if sparse.issparse(numbers) else numbers
    if numbers.ndim != 2 or not np.isfinite(stored).all():
        raise ValueError(f"{name} must be a vector or a matrix of finite numbers")
    return numbers


def basis_of(rows: Any, wanted: Wanted = ANY) -> _mercer.Samples:
    """A basis that holds a copy of `rows`."""
    return as_samples(deepcopy(rows), wanted=wanted)


def identity(size: int) -> _mercer.Samples:
    return number_samples(sparse.identity(size, format="csr"))


def check_terms(rows: str, basis: _mercer.Samples, coefficients: Any) -> Terms:
    if basis.rows != coefficients.shape[1]:
        raise ValueError(
            f"{rows} has {basis.rows} rows, and dual_coef_ has coefficients for "
            f"{coefficients.shape[1]}; set both to the same rows"
        )
    return basis, number_samples(coefficients)


def same(a: Any, b: Any) -> bool:
    """Whether two arrays, sparse matrices, frames, lists or scalars hold the same values."""
    if sparse.issparse(a) or sparse.issparse(b):
        both = sparse.issparse(a) and sparse.issparse(b)
        return bool(both and a.shape == b.shape and (a != b).nnz == 0)
    with suppress(ValueError):
        # An array of strings would pad each to the longest.
        x, z = (np.asarray(each, object if isinstance(each, list) else None) for each in (a, b))
        if (x.dtype.kind in "SU") != (z.dtype.kind in "SU"):
            # Before 1.25, NumPy warns when it compares strings with numbers.
            x, z = x.astype(object), z.astype(object)
        if x.dtype != object or not any(isinstance(cell, tuple | np.ndarray) for cell in x.flat):
            return bool(np.array_equal(x, z))
    # Its cells are or hold arrays themselves, as series and graphs do.
    both = all(isinstance(each, list | tuple | np.ndarray) for each in (a, b))
    return a is b or (both and len(a) == len(b) and all(map(same, a, b)))


def _all_same(a: dict[str, Any], b: dict[str, Any]) -> bool:
    return a.keys() == b.keys() and all(same(a[name], b[name]) for name in a)


def _one_each(intercepts: Any, functions: int) -> list[float]:
    values = table("intercept_", intercepts).ravel()
    if len(values) not in (1, functions) and values.any():
        raise ValueError(
            f"intercept_ has {len(values)} values, and the model has {functions} decision "
            "functions; give one for each"
        )
    return [float(value) for value in np.resize(values, functions)]
