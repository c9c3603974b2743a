"""Fast, exact support vector machines and other kernel methods."""

from importlib import import_module
from typing import TYPE_CHECKING

from mercer import _threads
from mercer._mercer import __version__ as __version__

# Each public name and its module. They load on first use, so that the `mercer` command starts
# without importing scikit-learn. Type checkers need each name imported below as well.
_MODULES = {
    "AutoClassifier": "_auto",
    "AutoRegressor": "_auto",
    "Explanation": "_explain",
    "GaussianProcessClassifier": "_gaussian_process",
    "GaussianProcessRegressor": "_gaussian_process",
    "GridSearchCV": "_search",
    "KernelPCA": "_kernel_pca",
    "KernelPerceptron": "_perceptron",
    "KernelRidge": "_ridge",
    "KernelRidgeClassifier": "_ridge",
    "KernelTestResult": "_hypothesis",
    "LinearSVC": "_linear",
    "LinearSVR": "_linear",
    "Margins": "_margins",
    "Neighbour": "_explain",
    "NodeExplanation": "_explain",
    "NuSVC": "_svc",
    "NuSVR": "_svr",
    "Nystroem": "_nystroem",
    "OneClassSVM": "_one_class",
    "Picture": "_plot",
    "Prepare": "_prepare",
    "Report": "_report",
    "SVC": "_svc",
    "SVR": "_svr",
    "TextExplanation": "_explain",
    "calibrate": "_calibrate",
    "explain": "_explain",
    "independence_test": "_hypothesis",
    "load": "_files",
    "margins": "_margins",
    "monomial_weights": "_explain",
    "plot": "_plot",
    "predict_interval": "_calibrate",
    "read_graphs": "_read",
    "read_series": "_read",
    "save": "_files",
    "to_onnx": "_export",
    "tuple_weights": "_explain",
    "two_sample_test": "_hypothesis",
}
_SUBMODULES = ("dask", "kernels", "svm")

if TYPE_CHECKING:
    from mercer._auto import AutoClassifier as AutoClassifier
    from mercer._auto import AutoRegressor as AutoRegressor
    from mercer._calibrate import calibrate as calibrate
    from mercer._calibrate import predict_interval as predict_interval
    from mercer._explain import Explanation as Explanation
    from mercer._explain import Neighbour as Neighbour
    from mercer._explain import NodeExplanation as NodeExplanation
    from mercer._explain import TextExplanation as TextExplanation
    from mercer._explain import explain as explain
    from mercer._explain import monomial_weights as monomial_weights
    from mercer._explain import tuple_weights as tuple_weights
    from mercer._export import to_onnx as to_onnx
    from mercer._files import load as load
    from mercer._files import save as save
    from mercer._gaussian_process import GaussianProcessClassifier as GaussianProcessClassifier
    from mercer._gaussian_process import GaussianProcessRegressor as GaussianProcessRegressor
    from mercer._hypothesis import KernelTestResult as KernelTestResult
    from mercer._hypothesis import independence_test as independence_test
    from mercer._hypothesis import two_sample_test as two_sample_test
    from mercer._kernel_pca import KernelPCA as KernelPCA
    from mercer._linear import LinearSVC as LinearSVC
    from mercer._linear import LinearSVR as LinearSVR
    from mercer._margins import Margins as Margins
    from mercer._margins import margins as margins
    from mercer._nystroem import Nystroem as Nystroem
    from mercer._one_class import OneClassSVM as OneClassSVM
    from mercer._perceptron import KernelPerceptron as KernelPerceptron
    from mercer._plot import Picture as Picture
    from mercer._plot import plot as plot
    from mercer._prepare import Prepare as Prepare
    from mercer._read import read_graphs as read_graphs
    from mercer._read import read_series as read_series
    from mercer._report import Report as Report
    from mercer._ridge import KernelRidge as KernelRidge
    from mercer._ridge import KernelRidgeClassifier as KernelRidgeClassifier
    from mercer._search import GridSearchCV as GridSearchCV
    from mercer._svc import SVC as SVC
    from mercer._svc import NuSVC as NuSVC
    from mercer._svr import SVR as SVR
    from mercer._svr import NuSVR as NuSVR
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"mercer.{name}")
        if name not in _MODULES:
            raise AttributeError(f"module 'mercer' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"mercer.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        # Without "dask", since `help` gets every name listed and Dask may not be installed.
        return sorted([*_MODULES, "kernels", "svm", "__version__"])

    __all__ = sorted(_MODULES)

_threads.register()
