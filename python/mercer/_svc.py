"""Support vector classifiers."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from mercer import _mercer, _pairs
from mercer._arguments import Seed
from mercer._docs import documented
from mercer._estimator import CONSTRAINTS, Classifier, ClassWeight
from mercer._kernel_estimator import KernelLike
from mercer._sklearn import one_of, unlisted
from mercer._svm import Svm
from mercer._targets import Floats
from mercer._warnings import warn

_Method = TypeVar("_Method")
_Self = TypeVar("_Self", bound="SvmClassifier")


def _wants_probabilities(classifier: SvmClassifier) -> bool:
    # "deprecated" is scikit-learn's default, and arrives with parameters copied from its SVC.
    return bool(classifier.probability) and not isinstance(classifier.probability, str)


def _offers_probabilities(classifier: SvmClassifier) -> bool:
    if not _wants_probabilities(classifier):
        raise AttributeError("predict_proba is not available when probability=False")
    return True


def _with_probabilities(method: _Method) -> _Method:
    """Hide `method` unless probabilities are on, as scikit-learn's tools look for it."""
    return cast(_Method, available_if(_offers_probabilities)(method))


class SvmClassifier(Classifier, Svm):
    """The base of `SVC` and `NuSVC`, which have a function for each pair of classes."""

    _translated = ("probability",)

    _constraints: ClassVar[dict[str, list[Any]]] = {
        **CONSTRAINTS,
        "break_ties": ["boolean"],
        "decision_function_shape": [one_of("ovr", "ovo")],
        "probability": ["boolean", unlisted(one_of("deprecated"))],
    }
    # The first words of scikit-learn's error when the weights leave only one class.
    _one_class_left: ClassVar[str]

    break_ties: bool
    decision_function_shape: str
    probability: bool

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Train on the rows of `X` and their classes `y`. A weight of 2 means a row given twice."""
        return self._fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row of `X`: by votes, or with probabilities the most probable."""
        model = self._trained()
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        if self.break_ties and len(self.classes_) > 2 and not model.has_probabilities:
            return np.asarray(np.take(self.classes_, self.decision_function(X).argmax(axis=1)))
        return super().predict(X)

    def decision_function(self, X: Any) -> Floats:
        """The decision values of the rows of `X`.

        With two classes there is one for each row, and 0 or more means `classes_[1]`. With more,
        "ovr" gives a score for each class, and "ovo" a value for each pair, positive for its first.
        """
        if len(self._trained().classes) == 2:
            return self._scores(X)
        if self.decision_function_shape == "ovo":
            return -self._decision_values(X)
        # In scikit-learn's scores, unlike its predictions, 0 is a vote for the first class.
        return _pairs.class_scores(self._fitted(), self._samples(X), self.n_jobs, np.greater)

    @_with_probabilities
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class (the columns) for each row of `X`."""
        model = self._fitted()
        if not model.has_probabilities:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return model.probabilities(self._samples(X), self.n_jobs)

    @_with_probabilities
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`."""
        logarithms: Floats = np.log(self.predict_proba(X))
        return logarithms

    @cached_property
    def class_weight_(self) -> Floats:
        """What the weight of each class's rows was multiplied by."""
        factors = self._trained().parameters.get("class_weight")
        return np.array(factors) if isinstance(factors, list) else np.ones(len(self.classes_))

    @property
    def probA_(self) -> Floats:
        """The slope of Platt's sigmoid for each pair of classes; empty without probabilities."""
        return np.array([a for a, _ in self._fitted().sigmoids()])

    @property
    def probB_(self) -> Floats:
        """The offset of Platt's sigmoid for each pair of classes; empty without probabilities."""
        return np.array([-b for _, b in self._fitted().sigmoids()])

    def _target(
        self, y: Any, rows: int, weights: Floats | None
    ) -> tuple[_mercer.Target, Floats | None]:
        checked = super()._target(y, rows, weights)
        left = [] if weights is None else np.unique(np.ravel(y)[~(weights <= 0)]).tolist()
        if len(left) == 1:
            raise ValueError(
                f"{self._one_class_left} all samples with positive weights belong to the same "
                f"class, {left[0]!r}"
            )
        return checked

    def _model_to_write(self, writer: str) -> _mercer.Model:
        model = super()._model_to_write(writer)
        if self.break_ties and len(model.classes) > 2 and not model.has_probabilities:
            warn(
                f"{writer} does not keep break_ties, so a tie in votes will go to the earliest "
                "class; a pickle keeps it"
            )
        return model

    def _count_functions(self, classes: int) -> int:
        return _pairs.count(classes)

    def _adopt(self, model: _mercer.Model) -> None:
        super()._adopt(model)
        self.n_iter_ = model.iterations()

    def _parameters(self) -> dict[str, Any]:
        return {**super()._parameters(), "probability": _wants_probabilities(self)}


@documented
class SVC(SvmClassifier):
    """The support vector classifier, with a soft or a hard margin.

    Parameters
    ----------
    C : float, default=1.0
        The cost of an error. A smaller C gives a smoother model, and infinity a hard margin.
    {kernel}
    {classifier}
    {class_weight}
    {solver}
    {cache_size}
    {landmarks}
    {running}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    {expansion}
    {report}

    Examples
    --------
    >>> from mercer import SVC
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "odd", "odd"]
    >>> model = SVC(C=10, gamma=1).fit(X, y)
    >>> model.predict([[0.9, 0.1]]).tolist()
    ['odd']
    >>> model.report_.status
    'converged'
    """

    _kind = "svc"
    _one_class_left = "Invalid input -"
    C: float
    landmarks: int | None

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: KernelLike = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        probability: bool = False,
        class_weight: ClassWeight = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        warm_start: bool = False,
        landmarks: int | None = None,
    ) -> None:
        self._store(locals())


@documented
class NuSVC(SvmClassifier):
    """The support vector classifier, tuned by the share of rows that may be errors.

    Parameters
    ----------
    nu : float, default=0.5
        At least this share of the rows are support vectors, and at most this share are inside
        the margin.
    {kernel}
    {classifier}
    {class_weight}
    {solver}
    {cache_size}
    {running}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    {expansion}
    {report}

    Examples
    --------
    >>> from mercer import NuSVC
    >>> NuSVC(nu=0.5).fit([[0], [1], [4], [5]], [0, 0, 1, 1]).predict([[0.5], [4.5]])
    array([0, 1])
    """

    _kind = "nu-svc"
    _one_class_left = "specified nu is infeasible, as"
    nu: float

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: KernelLike = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        probability: bool = False,
        class_weight: ClassWeight = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        warm_start: bool = False,
    ) -> None:
        self._store(locals())
