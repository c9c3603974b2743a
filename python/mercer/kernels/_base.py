"""What every kernel can do, and the kernels that its operators make."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator

from mercer import _mercer
from mercer._arguments import whole_number
from mercer._input import as_samples
from mercer._pickles import PickledByName
from mercer._structured import Wanted
from mercer._targets import Floats
from mercer.kernels._text import spell, spell_column
from mercer.kernels._validity import Validity

# The user's function at the border, and whether it is a Φ and not a k.
UserFunction: TypeAlias = tuple[Callable[..., _mercer.Samples], bool]


class Kernel(PickledByName, BaseEstimator):
    """The base class of all kernels.

    A kernel measures how similar two rows are. Call it to get the kernel matrix (Gram matrix), or
    pass it to an estimator as `kernel`. Kernels combine with `+`, `*` and `**`. `str(kernel)` gives
    its expression, and a search can set its parameters, as in `kernel__gamma`.

    The rows may be an array, a sparse matrix, a data frame, or a list of strings, series or graphs.
    Parameters are checked when the kernel is used.
    """

    # A named kernel needs only this, and a constructor with the parameters of its expression.
    _name: ClassVar[str]
    # Makes a NumPy number leave `number * kernel` to the kernel.
    __array_ufunc__ = None

    def __call__(self, X: Any, Z: Any = None) -> Floats:
        """Compute the kernel matrix between two sets of rows.

        A gamma that depends on the data is computed from `Z`, so `k(test, train)` is consistent
        with `k(train)`.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The first set of rows.
        Z : array-like, sparse matrix, data frame or None, default=None
            The second set of rows, by default `X`.

        Returns
        -------
        K : ndarray of shape (n_samples_X, n_samples_Z)
            k(x, z) for each pair of rows.
        """
        return _mercer.gram(*self._with_rows(X, Z))

    def distance(self, X: Any, Z: Any = None) -> Floats:
        """Compute the distances between rows in the kernel's feature space.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The first set of rows.
        Z : array-like, sparse matrix, data frame or None, default=None
            The second set of rows, by default `X`.

        Returns
        -------
        distances : ndarray of shape (n_samples_X, n_samples_Z)
            ‖Φ(x) − Φ(z)‖ for each pair of rows, computed from kernel values alone.
        """
        return _mercer.distance(*self._with_rows(X, Z))

    def check(self, X: Any) -> Validity:
        """Test whether the kernel is valid (positive semi-definite) on some rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows on which to test Mercer's condition.

        Returns
        -------
        validity : Validity
            The finding, which is true if the kernel is valid.
        """
        return Validity(**_mercer.check(*self._with_rows(X)[:2]))

    def features(self, X: Any, degree: int | None = None, *, ordered: bool = False) -> Floats:
        """Compute the explicit features Φ(x), whose dot products are the kernel's values.

        This raises `MemoryError` if there are too many to store.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows.
        degree : int or None, default=None
            The degree at which to cut off the infinite series of an RBF kernel or an `exp`.
        ordered : bool, default=False
            Give each ordering of a product its own feature, so that x₁x₂ and x₂x₁ replace √2·x₁x₂.

        Returns
        -------
        features : ndarray of shape (n_samples, n_features_out)
            The features of each row.
        """
        return self._map(ordered, degree).apply(self._with_rows(X)[1])

    def random_features(self, X: Any, count: int, seed: int = 0) -> Floats:
        """Compute random Fourier features, for a kernel of x − z such as RBF.

        Their dot products equal the kernel's values on average. To map several sets of rows in the
        same way, give gamma as a number and use the same seed.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows.
        count : int
            The number of features for each such kernel in the expression.
        seed : int, default=0
            The seed for the random frequencies.

        Returns
        -------
        features : ndarray
            The features of each row.
        """
        random = (whole_number("count", count), whole_number("seed", seed))
        return _mercer.FeatureMap(self._build(), False, None, random).apply(as_samples(X))

    def feature_names(
        self, columns: Any, degree: int | None = None, *, ordered: bool = False
    ) -> list[str]:
        """Get the name of each column of `features`, without its weight.

        Parameters
        ----------
        columns : int, list of str or array-like
            The number of input columns, which are then called x1, x2 and so on, or their names, or
            the rows themselves.
        degree : int or None, default=None
            The degree at which to cut off the infinite series of an RBF kernel or an `exp`.
        ordered : bool, default=False
            Give each ordering of a product its own feature, so that x₁x₂ and x₂x₁ replace √2·x₁x₂.

        Returns
        -------
        names : list of str
            Names such as "x1*x2".
        """
        phi = self._map(ordered, degree)
        if isinstance(columns, Integral):
            return phi.names(_no_rows(whole_number("columns", columns)))
        is_list = not hasattr(columns, "columns") and np.ndim(columns) == 1
        if is_list and not self._build().takes_text:
            names = [str(name) for name in columns]
            return phi.names(_no_rows(len(names)).named(names))
        return phi.names(self._with_rows(columns)[1])

    def dimension(
        self, columns: int | None = None, degree: int | None = None, *, ordered: bool = False
    ) -> int | float:
        """Count the explicit features, without computing them.

        Parameters
        ----------
        columns : int or None, default=None
            The number of input columns. A string kernel needs none.
        degree : int or None, default=None
            The degree at which to cut off the infinite series of an RBF kernel or an `exp`.
        ordered : bool, default=False
            Give each ordering of a product its own feature, so that x₁x₂ and x₂x₁ replace √2·x₁x₂.

        Returns
        -------
        dimension : int or float
            The exact number of features, or `math.inf`.
        """
        if columns is None and self._build().takes_text:
            columns = 0
        count = self._map(ordered, degree).dimension(whole_number("columns", columns))
        return math.inf if count is None else int.from_bytes(count, "little")

    def normalized(self) -> Kernel:
        """Return the kernel k(x, z) / √(k(x, x) k(z, z)), which is 0 where that is 0/0."""
        return Normalized(self)

    def exp(self) -> Kernel:
        """Return the kernel exp(k(x, z))."""
        return Exp(self)

    def on(self, *columns: int | str | Iterable[int | str]) -> Kernel:
        """Restrict the kernel to some of the columns.

        Parameters
        ----------
        *columns : str, int or iterable of them
            The columns, by name or by position from 0.

        Returns
        -------
        kernel : Kernel
            A kernel that ignores the other columns.
        """
        listed = ([c] if isinstance(c, str) or not isinstance(c, Iterable) else c for c in columns)
        return On(self, tuple(column for some in listed for column in some))

    def projected(self, matrix: Any) -> Kernel:
        """Apply the kernel to a linear projection of the rows.

        Parameters
        ----------
        matrix : array-like of shape (n_features, n_dimensions)
            The matrix that each row is multiplied by.

        Returns
        -------
        kernel : Kernel
            The kernel on `X @ matrix`.
        """
        return Projected(self, matrix)

    def set_params(self, **params: Any) -> Kernel:
        """Set the kernel's parameters.

        Parameters
        ----------
        **params : dict
            The new values. A wrapper such as `normalized` passes on those that are not its own.

        Returns
        -------
        self : Kernel
            The kernel.
        """
        own = self.get_params(deep=False)
        for name in list(params) if "kernel" in own else []:
            if name.partition("__")[0] not in own:
                params[f"kernel__{name}"] = params.pop(name)
        super().set_params(**params)
        return self

    def __add__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return Sum(self, other)
        return Sum(self, Constant(other)) if isinstance(other, Real) else NotImplemented

    def __radd__(self, other: float) -> Kernel:
        if not isinstance(other, Real):
            return NotImplemented
        # `sum` starts from 0.
        return self if other == 0 else Sum(Constant(other), self)

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return Product(self, other)
        return Scaled(self, other) if isinstance(other, Real) else NotImplemented

    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Kernel:
        return Power(self, exponent)

    def __str__(self) -> str:
        try:
            return str(self._build())
        except (TypeError, ValueError):
            return repr(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Kernel):
            return NotImplemented
        return str(self) == str(other) and self._functions() == other._functions()

    def __hash__(self) -> int:
        return hash(str(self))

    def _build(self) -> _mercer.Kernel:
        return _mercer.Kernel(self._expression(), self._functions())

    def _expression(self) -> str:
        """The kernel as one operand of an expression."""
        given = self.get_params(deep=False).items()
        arguments = (f"{name}={spell(value)}" for name, value in given if value is not None)
        return f"{self._name}({', '.join(arguments)})"

    def _functions(self) -> list[UserFunction]:
        """The user's functions, in the order in which `_expression` has them."""
        parts = self.get_params(deep=False).values()
        return [f for part in parts if isinstance(part, Kernel) for f in part._functions()]

    def _with_rows(
        self, X: Any, Z: Any = None
    ) -> tuple[_mercer.Kernel, _mercer.Samples, _mercer.Samples | None]:
        kernel = self._build()
        wanted = Wanted.by(kernel)
        if Z is None:
            return kernel, as_samples(X, wanted=wanted), None
        # A few objects, such as lists of one length, may pass for a table when seen alone.
        z = as_samples(Z, wanted=wanted)
        x = as_samples(X, wanted=Wanted.like(z) if Wanted.like(z).is_alone else wanted)
        if Wanted.like(x).is_alone and not Wanted.like(z).is_alone:
            z = as_samples(Z, wanted=Wanted.like(x))
        return kernel, x, z

    def _map(self, ordered: bool, degree: int | None) -> _mercer.FeatureMap:
        degree = None if degree is None else whole_number("degree", degree)
        return _mercer.FeatureMap(self._build(), bool(ordered), degree, None)


class Expression(Kernel):
    """The kernel that `text` names, such as ``"rbf(sigma=2) + linear()"``."""

    def __init__(self, text: str) -> None:
        self.text = text

    def set_params(self, **params: Any) -> Kernel:
        """Set `text`, or the numbers in it by their paths, such as `k1__gamma`."""
        self.text = params.pop("text", self.text)
        for path, value in params.items():
            if not isinstance(value, Real):
                raise ValueError(f"{path} of an expression must be a number, not {value!r}")
        if params:
            self.text = str(self._build().with_parameters(list(params.items())))
        return self

    def _build(self) -> _mercer.Kernel:
        return _mercer.Kernel(self.text, [])

    def _expression(self) -> str:
        return f"({self._build()})"


def parse(text: str) -> Kernel:
    """Make a kernel object from an expression.

    Parameters
    ----------
    text : str
        The expression, such as "rbf(sigma=2) + linear()". If it has a mistake, the `ValueError`
        points to it.

    Returns
    -------
    kernel : Kernel
        The kernel.
    """
    kernel = Expression(text)
    kernel._build()
    return kernel


class Constant(Kernel):
    """k(x, z) = `value`, which is 0 or more."""

    def __init__(self, value: float = 1.0) -> None:
        self.value = value

    def _expression(self) -> str:
        return spell(self.value)


class Sum(Kernel):
    """``k1 + k2``"""

    def __init__(self, k1: Kernel, k2: Kernel) -> None:
        self.k1, self.k2 = k1, k2

    def _expression(self) -> str:
        return f"({' + '.join(_operand(term) for term in _chain(self))})"

    def _functions(self) -> list[UserFunction]:
        return [function for term in _chain(self) for function in term._functions()]


class Product(Kernel):
    """``k1 * k2``"""

    def __init__(self, k1: Kernel, k2: Kernel) -> None:
        self.k1, self.k2 = k1, k2

    def _expression(self) -> str:
        return f"({' * '.join(_operand(factor) for factor in _chain(self))})"

    def _functions(self) -> list[UserFunction]:
        return [function for factor in _chain(self) for function in factor._functions()]


class Scaled(Kernel):
    """``factor * kernel``"""

    def __init__(self, kernel: Kernel, factor: float) -> None:
        self.kernel, self.factor = kernel, factor

    def _expression(self) -> str:
        return f"({spell(self.factor)} * {_operand(self.kernel)})"


class Power(Kernel):
    """``kernel ** exponent``, for a whole number of 1 or more."""

    def __init__(self, kernel: Kernel, exponent: int) -> None:
        self.kernel, self.exponent = kernel, exponent

    def _expression(self) -> str:
        return f"({_operand(self.kernel)} ^ {spell(self.exponent)})"


class Exp(Kernel):
    """``kernel.exp()``"""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def _expression(self) -> str:
        return f"exp({_operand(self.kernel)})"


class Normalized(Kernel):
    """``kernel.normalized()``"""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def _expression(self) -> str:
        return f"normalized({_operand(self.kernel)})"


class On(Kernel):
    """``kernel.on(*columns)``"""

    def __init__(self, kernel: Kernel, columns: Sequence[int | str]) -> None:
        self.kernel, self.columns = kernel, columns

    def _expression(self) -> str:
        columns = [self.columns] if isinstance(self.columns, str) else self.columns
        return f"on({', '.join([_operand(self.kernel), *map(spell_column, columns)])})"


class Projected(Kernel):
    """``kernel.projected(matrix)``"""

    def __init__(self, kernel: Kernel, matrix: Any) -> None:
        self.kernel, self.matrix = kernel, matrix

    def _expression(self) -> str:
        return f"projected({_operand(self.kernel)}, {spell(self.matrix)})"


def _chain(kernel: Sum | Product) -> list[Kernel]:
    """The operands of ``a + b + c + ...``, found without recursion since there may be many."""
    operands: list[Kernel] = []
    waiting: list[Any] = [kernel]
    while waiting:
        part = waiting.pop()
        if type(part) is type(kernel):
            waiting += [part.k2, part.k1]
        else:
            operands.append(part)
    return operands


def _operand(kernel: object) -> str:
    if not isinstance(kernel, Kernel):
        raise TypeError(f"a kernel is made of kernel objects, not of {kernel!r}")
    return kernel._expression()


def _no_rows(columns: int) -> _mercer.Samples:
    return _mercer.Samples.dense(np.empty((0, columns)))
