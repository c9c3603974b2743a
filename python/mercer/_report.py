"""How a fit ended."""

from __future__ import annotations

from dataclasses import dataclass

from mercer._pickles import PickledByName


@dataclass(frozen=True)
class Report(PickledByName):
    """How a fit ended, as every estimator's `report_` holds it.

    A field that does not apply to the estimator is None.

    Attributes
    ----------
    status : {"converged", "iteration_limit", "time_limit", "stalled"}
        Why the solver stopped. Any status but the first comes with a `ConvergenceWarning`.
    objective : float or None
        For an SVM, the maximised dual objective, summed over the pairs of classes.
    duality_gap : float or None
        The primal objective minus the dual. Both are within this distance of the optimum.
    violation : float or None
        The largest violation of the optimality conditions. It is at most `tol` after convergence.
    iterations : int or None
        The number of iterations. For an SVM, each one updates two variables.
    kernel_evaluations : int or None
        The number of kernel values that were computed.
    seconds : float
        The time that the fit took.
    """

    status: str
    objective: float | None
    duality_gap: float | None
    violation: float | None
    iterations: int | None
    kernel_evaluations: int | None
    seconds: float
