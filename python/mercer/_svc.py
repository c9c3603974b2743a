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
        """Fit the classifier to the training data.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The training rows. With a kernel for them, they may also be strings, series or graphs.
        y : array-like of shape (n_samples,)
            The class of each row.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            The weight of each row. A weight of 2 is the same as giving the row twice.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        return self._fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the class of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        y_pred : ndarray of shape (n_samples,)
            The class with the most votes or, if the model has probabilities, the most probable one.
        """
        model = self._trained()
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        if self.break_ties and len(self.classes_) > 2 and not model.has_probabilities:
            return np.asarray(np.take(self.classes_, self.decision_function(X).argmax(axis=1)))
        return super().predict(X)

    def decision_function(self, X: Any) -> Floats:
        """Compute the decision function for each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        scores : ndarray
            With two classes, one value for each row, where 0 or more means `classes_[1]`. With
            more, `decision_function_shape="ovr"` gives a score for each class, and `"ovo"` gives a
            value for each pair of classes, which is positive for the first of the two.
        """
        if len(self._trained().classes) == 2:
            return self._scores(X)
        if self.decision_function_shape == "ovo":
            return -self._decision_values(X)
        # In scikit-learn's scores, unlike its predictions, 0 is a vote for the first class.
        return _pairs.class_scores(self._fitted(), self._samples(X), self.n_jobs, np.greater)

    @_with_probabilities
    def predict_proba(self, X: Any) -> Floats:
        """Estimate the probability of each class. This needs `probability=True`.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            A column for each class, in the order of `classes_`.
        """
        model = self._fitted()
        if not model.has_probabilities:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return model.probabilities(self._samples(X), self.n_jobs)

    @_with_probabilities
    def predict_log_proba(self, X: Any) -> Floats:
        """Estimate the log probability of each class. This needs `probability=True`.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            The rows, with the same columns as in training.

        Returns
        -------
        log_probabilities : ndarray of shape (n_samples, n_classes)
            The natural logarithm of `predict_proba`.
        """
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
        left = [] if weights is None else np.unique(np.asarray(y).ravel()[~(weights <= 0)]).tolist()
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


class SVC(SvmClassifier):
    """Support vector classification.

    An SVM finds the boundary with the widest margin between two classes. With more classes, it
    trains one classifier for each pair, and they vote. It does not scale the features, so put
    `mercer.Prepare` or a scaler before it.

    Parameters
    ----------
    C : float, default=1.0
        The penalty for a training error. A smaller C regularises more, and gives a smoother
        boundary. Infinity gives a hard margin.
    kernel : str, mercer.kernels.Kernel or callable, default="rbf"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    degree : int, default=3
        The degree of the "poly" kernel.
    gamma : float, "scale" or "auto", default="scale"
        The coefficient γ of a named kernel. "auto" is 1 / n_features, and "scale" divides that by
        the variance of X. For "chi2", both mean 1.
    coef0 : float, default=0.0
        The constant term of the "poly" and "sigmoid" kernels.
    probability : bool, default=False
        Calibrate probabilities by cross-validation, which enables `predict_proba`. `predict` then
        returns the most probable class.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weight of each class's rows. "balanced" gives every class the same total.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has a column for each class, or for each pair of classes.
    break_ties : bool, default=False
        Settle a tied vote by the decision values, instead of by the order of the classes.
    shrinking : bool, default=True
        Accepted for compatibility with scikit-learn. The solver decides when to shrink.
    tol : float, default=1e-3
        The solver stops once the optimality conditions hold to within this tolerance.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    verbose : bool, default=False
        Show a progress bar.
    max_iter : int, default=-1
        The limit on the solver's iterations, each of which updates two variables, or -1 for none.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    warm_start : bool, default=False
        Start from the previous fit's solution, which saves time on the same rows.
    landmarks : int or None, default=None
        For very large data: fit an approximate (Nyström) model on this many landmark rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    support_ : ndarray of shape (n_SV,)
        The indices of the training rows that are support vectors.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        The support vectors. Strings come in an array of objects.
    n_support_ : ndarray of shape (n_classes,)
        The number of support vectors in each class.
    dual_coef_ : ndarray or sparse matrix of shape (n_classes - 1, n_SV)
        The coefficients of the support vectors, with scikit-learn's layout and signs.
    intercept_ : ndarray
        The constant term of each decision function.
    coef_ : ndarray or sparse matrix
        The weight of each feature in each decision function, for a linear kernel only.
    class_weight_ : ndarray of shape (n_classes,)
        The weight of each class.
    probA_ : ndarray
        The slope of Platt's sigmoid for each pair of classes, with `probability=True`.
    probB_ : ndarray
        The offset of each of those sigmoids.
    threshold_ : float or None
        The probability at or above which `classes_[1]` is predicted, if one has been set.
    n_iter_ : ndarray
        The number of iterations that the solver took for each pair of classes.
    fit_status_ : int
        0 if the fit converged, and 1 otherwise.
    shape_fit_ : tuple of int
        The shape of the training data.
    approximate_ : bool
        Whether the model was fitted on landmarks.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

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


class NuSVC(SvmClassifier):
    """ν-support vector classification.

    This is `SVC` with `nu` in place of `C`. `nu` is easier to choose, as it lies between 0 and 1.

    Parameters
    ----------
    nu : float, default=0.5
        An upper bound on the fraction of training rows that are inside the margin, and a lower
        bound on the fraction that are support vectors.
    kernel : str, mercer.kernels.Kernel or callable, default="rbf"
        A name ("linear", "poly", "rbf", "sigmoid", "laplacian", "chi2", "cosine" or "precomputed"),
        an expression such as "rbf(sigma=2) + linear()", a kernel object, or a function. Only a name
        uses `gamma`, `degree` and `coef0`.
    degree : int, default=3
        The degree of the "poly" kernel.
    gamma : float, "scale" or "auto", default="scale"
        The coefficient γ of a named kernel. "auto" is 1 / n_features, and "scale" divides that by
        the variance of X. For "chi2", both mean 1.
    coef0 : float, default=0.0
        The constant term of the "poly" and "sigmoid" kernels.
    probability : bool, default=False
        Calibrate probabilities by cross-validation, which enables `predict_proba`. `predict` then
        returns the most probable class.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the weight of each class's rows. "balanced" gives every class the same total.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has a column for each class, or for each pair of classes.
    break_ties : bool, default=False
        Settle a tied vote by the decision values, instead of by the order of the classes.
    shrinking : bool, default=True
        Accepted for compatibility with scikit-learn. The solver decides when to shrink.
    tol : float, default=1e-3
        The solver stops once the optimality conditions hold to within this tolerance.
    cache_size : float or None, default=None
        The memory for kernel values, in MB. The default is a quarter of the machine's memory.
    verbose : bool, default=False
        Show a progress bar.
    max_iter : int, default=-1
        The limit on the solver's iterations, each of which updates two variables, or -1 for none.
    random_state : int, RandomState or None, default=None
        The seed for any random choices. None means seed 0, so results are repeatable.
    n_jobs : int or None, default=None
        The number of threads, by default one for each core. It does not change the result.
    time_limit : float or None, default=None
        Stop after this many seconds, with the best model so far and a `ConvergenceWarning`.
    warm_start : bool, default=False
        Start from the previous fit's solution, which saves time on the same rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    support_ : ndarray of shape (n_SV,)
        The indices of the training rows that are support vectors.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        The support vectors. Strings come in an array of objects.
    n_support_ : ndarray of shape (n_classes,)
        The number of support vectors in each class.
    dual_coef_ : ndarray or sparse matrix of shape (n_classes - 1, n_SV)
        The coefficients of the support vectors, with scikit-learn's layout and signs.
    intercept_ : ndarray
        The constant term of each decision function.
    coef_ : ndarray or sparse matrix
        The weight of each feature in each decision function, for a linear kernel only.
    class_weight_ : ndarray of shape (n_classes,)
        The weight of each class.
    probA_ : ndarray
        The slope of Platt's sigmoid for each pair of classes, with `probability=True`.
    probB_ : ndarray
        The offset of each of those sigmoids.
    threshold_ : float or None
        The probability at or above which `classes_[1]` is predicted, if one has been set.
    n_iter_ : ndarray
        The number of iterations that the solver took for each pair of classes.
    fit_status_ : int
        0 if the fit converged, and 1 otherwise.
    shape_fit_ : tuple of int
        The shape of the training data.
    approximate_ : bool
        Whether the model was fitted on landmarks.
    report_ : Report
        Whether the fit converged, how close to the optimum it is, and how long it took.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a data frame.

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
