"""Models to and from `.mercer` files."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from mercer import _mercer
from mercer._auto import AutoClassifier, AutoRegressor
from mercer._estimator import Classifier, Estimator
from mercer._export import model_to_write
from mercer._gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from mercer._kernel_pca import KernelPCA
from mercer._linear import LinearSVC, LinearSVR
from mercer._nystroem import Nystroem
from mercer._one_class import OneClassSVM
from mercer._perceptron import KernelPerceptron
from mercer._ridge import KernelRidge, KernelRidgeClassifier
from mercer._svc import SVC, NuSVC
from mercer._svr import SVR, NuSVR
from mercer._targets import classes_of

_ESTIMATORS: tuple[type[Estimator], ...] = (
    SVC,
    NuSVC,
    SVR,
    NuSVR,
    OneClassSVM,
    KernelRidge,
    KernelRidgeClassifier,
    KernelPerceptron,
    KernelPCA,
    Nystroem,
    GaussianProcessRegressor,
    GaussianProcessClassifier,
    LinearSVC,
    LinearSVR,
    AutoClassifier,
    AutoRegressor,
)


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator as a `.mercer` file, which Rust and the command also open.

    If that fails, any earlier file is left whole. A search is saved as its best estimator. A model
    whose kernel is your own function cannot be a file, but can be pickled.

    Examples
    --------
    >>> import mercer, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "model.mercer")
    ...     mercer.save(mercer.SVC().fit([[0], [1]], ["no", "yes"]), path)
    ...     mercer.load(path).predict([[0.9]]).tolist()
    ['yes']
    """
    _mercer.save(model_to_write(model, "save", "pickle anything else, such as a pipeline"), path)


def load(path: str | os.PathLike[str]) -> Any:
    """Open a `.mercer` file or a LIBSVM model as a fitted estimator. No code in it is run.

    A model that the `mercer` command trained takes raw frames: it finds its columns by name, and
    scales, encodes and fills them as it did in training.
    """
    model = _mercer.load(path)
    classifies = model.task == "classify"
    kind = next(
        estimator
        for estimator in _ESTIMATORS
        if estimator._kind == model.learner and issubclass(estimator, Classifier) == classifies
    )
    classes = classes_of(model)
    given = {
        **model.parameters,
        "kernel": model.kernel_text,
        "probability": model.has_probabilities,
        "threshold": model.threshold,
        "optimizer": "fmin_l_bfgs_b" if model.parameters.get("optimize") else None,
    }
    if isinstance(factors := given.pop("class_weight", None), list) and set(factors) != {1}:
        given["class_weight"] = dict(zip(classes.tolist(), factors, strict=False))
    estimator = kind(**{name: given[name] for name in kind._defaults() if name in given})
    if classifies:
        estimator.classes_ = classes
    if not model.reads_raw_input:
        layout, columns = model.basis.layout or [], model.basis.shape[1]
        if columns > 1 or layout or not model.basis.blocks():
            estimator.n_features_in_ = columns
        names = [name for name, _ in layout]
        # Columns without names are called by their positions.
        if names and names != [str(position) for position in range(columns)]:
            estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator._adopt(model)
    return estimator
