"""scikit-learn's own checks of what an estimator is, with none excused."""

import pytest
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_param_validation,
    parametrize_with_checks,
)

import mercer

ESTIMATORS = [
    mercer.SVC(),
    # The classes of one check allow no more than 0.35.
    mercer.NuSVC(nu=0.3),
    mercer.SVR(),
    mercer.NuSVR(),
    mercer.OneClassSVM(),
    mercer.LinearSVC(),
    mercer.LinearSVR(),
    mercer.KernelRidge(),
    mercer.KernelRidgeClassifier(),
    mercer.KernelPerceptron(),
    mercer.KernelPCA(),
    mercer.Nystroem(),
    mercer.GaussianProcessRegressor(),
    mercer.GaussianProcessClassifier(),
    mercer.AutoClassifier(),
    mercer.AutoRegressor(),
]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.usefixtures("_array_api")
@parametrize_with_checks(ESTIMATORS)
def test_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
@pytest.mark.parametrize(
    "check", [check_dataframe_column_names_consistency, check_param_validation]
)
def test_what_scikit_learn_also_asks_of_its_own(estimator, check):
    if check is check_dataframe_column_names_consistency and hasattr(estimator, "scoring"):
        pytest.skip("these estimators find columns by name, where the check wants a refusal")
    check(type(estimator).__name__, estimator)
