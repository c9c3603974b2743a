"""Gaussian processes, with scikit-learn's interface and its kernel objects."""

from mercer._gaussian_process.classifier import GaussianProcessClassifier
from mercer._gaussian_process.regressor import GaussianProcessRegressor

__all__ = ["GaussianProcessClassifier", "GaussianProcessRegressor"]
