"""The names of `sklearn.svm`, so that `from sklearn import svm` can be `from mercer import svm`."""

from sklearn.svm import l1_min_c

from mercer._linear import LinearSVC, LinearSVR
from mercer._one_class import OneClassSVM
from mercer._svc import SVC, NuSVC
from mercer._svr import SVR, NuSVR

__all__ = ["SVC", "SVR", "LinearSVC", "LinearSVR", "NuSVC", "NuSVR", "OneClassSVM", "l1_min_c"]
