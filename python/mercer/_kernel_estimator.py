"""What the `kernel` parameter may be, and the input that each kind of kernel takes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, ClassVar, TypeAlias

import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels

from mercer import _mercer, kernels
from mercer._estimator import CONSTRAINTS, Estimator
from mercer._input import as_dense, check_columns, count_rows, mixed_samples, number_samples
from mercer._raw_input import free_text_kernels
from mercer._records import as_records, in_order
from mercer._sklearn import interval
from mercer._structured import ANY, Wanted
from mercer._warnings import warn_of

KernelLike: TypeAlias = str | kernels.Kernel | Callable[..., Any]

# The names that take the estimator's gamma, degree and coef0.
NAMES = frozenset(
    {"chi2", "cosine", "laplacian", "linear", "poly", "polynomial", "precomputed", "rbf", "sigmoid"}
)


class KernelEstimator(Estimator):
    """An estimator that sees its data through a kernel."""

    kernel: KernelLike
    gamma: float | str | None
    degree: float
    coef0: float
    cache_size: float | None
    # The training input as it was given, where a plain function makes the kernel matrix.
    _function_input: Any = None
    # What a named kernel is given for the free text of the training rows.
    _text_terms: str | None = None
    _has_numbers = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._is_precomputed()
        return tags

    @property
    def _gamma(self) -> float:
        """γ as a number, under the name by which exporters read it from scikit-learn's SVMs."""
        model = self._trained()
        found = {float(text) for text in re.findall(r"\bgamma=([-+.\de]+)", model.kernel_text)}
        if len(found) > 1:
            raise AttributeError(f"the kernel {model.kernel_text} has more than one gamma")
        if found:
            return found.pop()
        # The kernel does not use it.
        if self.gamma in (None, "scale") or model.kernel_text == "precomputed":
            return 0.0
        return 1 / model.basis.shape[1] if self.gamma == "auto" else float(self.gamma or 0)

    def _is_precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    def _is_named(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel in NAMES

    def _named_parameters(self) -> dict[str, Any]:
        """The gamma, degree and coef0 of a kernel that is given by its name."""
        return {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}

    def _gram_function(self) -> Callable[[Any, Any], Any] | None:
        """The function from two inputs to their kernel matrix, if the kernel is only that."""
        return None if isinstance(self.kernel, str | kernels.Kernel) else self.kernel

    def _function_rows(self) -> Any:
        """What that function compares new rows with, or None if the model has no such function."""
        return self._function_input

    def _model_to_write(self, writer: str) -> _mercer.Model:
        model = super()._model_to_write(writer)
        if self._function_rows() is not None:
            raise ValueError(
                "the kernel is a Python function, and a model file holds no code; write the kernel "
                "as an expression, or pickle the model"
            )
        return model

    def _kernel_of_terms(self) -> _mercer.Kernel:
        return self._kernel()

    def _kernel(self) -> _mercer.Kernel:
        if self._gram_function():
            return _mercer.Kernel.precomputed()
        if self._is_named():
            given = self._named_parameters()
            gamma = "auto" if given["gamma"] is None else given["gamma"]
            named = _mercer.Kernel.named(
                str(self.kernel), gamma, int(given["degree"]), given["coef0"]
            )
            return self._beside_text(named)
        usual = self._defaults()
        for name in ("gamma", "degree", "coef0"):
            if name in usual and getattr(self, name) != usual[name]:
                raise ValueError(
                    f"{name}={getattr(self, name)!r} has no effect with kernel={self.kernel!r}, "
                    f"which has its own parameters; set it there (in a search over a kernel "
                    f"object, as kernel__{name})"
                )
        if isinstance(self.kernel, kernels.Kernel):
            return self.kernel._build()
        return kernels.parse(str(self.kernel))._build()

    def _beside_text(self, named: _mercer.Kernel) -> _mercer.Kernel:
        """`named`, plus the kernels for any free text in the training rows."""
        if self._text_terms is None:
            return named
        own = f"{named} + " if self._has_numbers else ""
        return _mercer.Kernel(own + self._text_terms, [])

    def _training_samples(self, X: Any) -> _mercer.Samples:
        for name in ("_function_input", "_text_terms", "_has_numbers"):
            self.__dict__.pop(name, None)
        if isinstance(self.kernel, type):
            name = self.kernel.__name__
            raise TypeError(f"kernel={name} is a class; give an object, as in kernel={name}()")
        if self._gram_function():
            check_columns(self, X, reset=True)
            self._function_input = X
            return self._gram(X)
        if not self._is_named() and (samples := self._read_mixed(X, reset=True)):
            return samples
        try:
            samples = self._training_numbers(X, f"kernel={self.kernel!r}")
        except ValueError:
            if self._is_named() and (samples := self._with_free_text(X)):
                return samples
            raise
        if self._is_precomputed() and samples.rows != samples.shape[1]:
            raise ValueError(
                "Precomputed matrix must be a square matrix. Input is a "
                f"{samples.rows}x{samples.shape[1]} matrix."
            )
        return samples

    def _with_free_text(self, X: Any) -> _mercer.Samples | None:
        """The rows of a table with free text, which gets kernels of its own as in the command."""
        found = {} if self._is_precomputed() else free_text_kernels(X)
        if not found:
            return None
        terms = (kernels.parse(k).on(at) if len(found) > 1 else k for at, k in found.items())
        self._text_terms = " + ".join(map(str, terms))
        self._has_numbers = len(found) < X.shape[1]
        return self._read_mixed(X, reset=True)

    def _samples(self, X: Any) -> _mercer.Samples:
        if self._function_rows() is not None:
            return self._gram(X)
        model = self._trained()
        if not (blocks := model.basis.blocks()):
            return super()._samples(X)
        samples = super()._samples(X) if model.reads_raw_input else self._read_mixed(X, reset=False)
        if samples is None and not model.takes_text:
            raise ValueError(
                f"the model was trained on {blocks[0].kind}, and X holds none; give it a list of "
                "one or more rows like those of training"
            )
        if samples is None:
            raise ValueError(
                "the model was trained on strings, and X holds none; give it one or more rows "
                "like those of training, with an empty string for a missing value"
            )
        warn_of(model.short_strings(samples))
        return samples

    def _wanted(self) -> Wanted:
        """The structured data to look for: that of the fit, or else what the kernel reads."""
        if "_model" in vars(self):
            return Wanted.like(self._model.basis)
        return ANY if self._is_named() else Wanted.by(self._kernel())

    def _read_mixed(self, X: Any, *, reset: bool) -> _mercer.Samples | None:
        if not reset and (names := self._names()) and (records := as_records(X)):
            return mixed_samples(in_order(records, names), names, wanted=self._wanted())
        samples = mixed_samples(X, wanted=self._wanted())
        if samples and (samples.shape[1] > 1 or samples.layout):
            check_columns(self, X, reset=reset)
        return samples

    def _gram(self, X: Any) -> _mercer.Samples:
        function = self._gram_function()
        if function is None:
            raise ValueError("kernel has changed since the fit; fit again")
        gram = function(X, self._function_rows())
        gram = np.asarray(as_dense(gram), dtype=np.float64)
        wanted = (count_rows(X), count_rows(self._function_rows()))
        if gram.shape != wanted:
            raise ValueError(
                f"the kernel function returned shape {gram.shape} for {wanted[0]} rows against "
                f"{wanted[1]}; it must return a value for each pair, in shape {wanted}"
            )
        return number_samples(gram)


class MayApproximate(KernelEstimator):
    """A classifier, regressor or outlier detector, whose fit is exact or on landmarks."""

    @property
    def approximate_(self) -> bool:
        """Whether the model is an approximation that was fitted on landmarks."""
        return "landmarks" in self._trained().parameters


class PairwiseEstimator(KernelEstimator):
    """An estimator whose kernel scikit-learn gives to `pairwise_kernels`.

    A function then takes two rows, and not two sets of them.
    """

    _constraints: ClassVar[dict[str, list[Any]]] = {
        **CONSTRAINTS,
        "degree": [interval(Real, 0, None, closed="left")],
        "gamma": [*CONSTRAINTS["gamma"], None],
        "kernel_params": [dict, None],
    }
    kernel_params: dict[str, Any] | None

    def _gram_function(self) -> Callable[[Any, Any], Any] | None:
        if not isinstance(self.kernel, str | kernels.Kernel):
            return partial(_pairwise, metric=self.kernel, **(self.kernel_params or {}))
        name = self.kernel if isinstance(self.kernel, str) else None
        given = self._named_parameters()
        if name == "additive_chi2" or (name in ("poly", "polynomial") and given["degree"] % 1):
            # The extension has neither, as they are not valid kernels.
            return partial(_pairwise, metric=name, filter_params=True, **given)
        return None


def _pairwise(X: Any, Z: Any, **keywords: Any) -> Any:
    # Given the rows once, scikit-learn calls a function for only half of the pairs.
    return pairwise_kernels(X, None if Z is X else Z, **keywords)
