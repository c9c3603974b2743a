"""Models to and from `.mercer` files."""

from __future__ import annotations

import os
import re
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
from mercer._raw_input import input_names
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
    """Save a fitted estimator as a `.mercer` file, which the command and Rust can also open.

    If saving fails, any earlier file is left intact. A pipeline of `Prepare` and an estimator
    becomes one model, which takes the raw table. Use `pickle` for any other pipeline, or for a
    model whose kernel is your own function.

    Parameters
    ----------
    model : fitted estimator
        One of mercer's estimators, alone or after `Prepare` in a pipeline. Of a search, the best
        estimator is saved.
    path : str or path-like
        The file to write.

    Examples
    --------
    >>> import mercer, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "model.mercer")
    ...     mercer.save(mercer.SVC().fit([[0], [1]], ["no", "yes"]), path)
    ...     mercer.load(path).predict([[0.9]]).tolist()
    ['yes']
    """
    _mercer.save(model_to_write(model, "save", "use pickle"), path)


def load(path: str | os.PathLike[str]) -> Any:
    """Open a `.mercer` file or a LIBSVM model. Unlike a pickle, it runs no code.

    A model that the `mercer` command trained, or that was saved with `Prepare`, takes raw data
    frames. It finds its columns by name, and scales, encodes and imputes them as in training.

    Parameters
    ----------
    path : str or path-like
        The file to read.

    Returns
    -------
    model : estimator
        A fitted estimator of the matching class, such as `SVC` or `AutoRegressor`.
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
    if isinstance(estimator, AutoClassifier | AutoRegressor):
        estimator._recall_scoring(model)
        _note_columns(estimator, model)
    elif not model.reads_raw_input:
        # Otherwise attributes such as `coef_` refer to the prepared columns, and not to these.
        _note_columns(estimator, model)
    estimator._adopt(model)
    return estimator


def _note_columns(estimator: Estimator, model: _mercer.Model) -> None:
    names = input_names(model)
    width = len(names) or model.basis.shape[1]
    if width > 1 or names or not model.basis.blocks():
        estimator.n_features_in_ = width
    # Columns without names are called by their positions.
    position = r"column \d+" if model.reads_raw_input else "{}"
    if not all(re.fullmatch(position.format(at), name) for at, name in enumerate(names)):
        estimator.feature_names_in_ = np.array(names, dtype=object)
