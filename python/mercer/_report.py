"""How a fit ended."""

from __future__ import annotations

from dataclasses import dataclass

from mercer._pickles import PickledByName


@dataclass(frozen=True)
class Report(PickledByName):
    """What a fit achieved and what it cost. A figure that the learner does not have is None.

    Attributes
    ----------
    status : {"converged", "iteration_limit", "time_limit", "stalled"}
        Why the solver stopped. All but the first also raise a `ConvergenceWarning`.
    objective : float or None
        For an SVM, the maximised dual objective, summed over the pairs of classes.
    duality_gap : float or None
        The primal objective less the dual, which bounds the distance of both from the optimum.
    violation : float or None
        The largest violation of the optimality conditions; at most `tol` once converged.
    iterations : int or None
        For an SVM, the number of updates of two variables.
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
