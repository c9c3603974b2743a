//! How a fit ended, and how close to the optimum it is.

use std::fmt;

/// Why a solver stopped. Of two, the greater is the worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// It reached the optimum, to within `tol`.
    #[default]
    Converged,
    /// It could get no closer in double precision.
    Stalled,
    /// It used all its iterations.
    IterationLimit,
    /// It used all its time.
    TimeLimit,
}

impl Status {
    /// `"converged"`, `"stalled"`, `"iteration_limit"` or `"time_limit"`, as it is displayed.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::Stalled => "stalled",
            Self::IterationLimit => "iteration_limit",
            Self::TimeLimit => "time_limit",
        }
    }

    /// What to change after a fit that did not converge, whatever its learner.
    ///
    /// [`Model::advice`](crate::Model::advice) names the settings that one learner has.
    pub fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::Converged => return None,
            Self::Stalled => {
                "the solver stalled before it converged, as rounding errors outweigh its steps; \
                 scale the columns, loosen the tolerance, or regularise more"
            }
            Self::IterationLimit => {
                "the solver reached its iteration limit before it converged; scale the columns, \
                 allow more iterations, or regularise more"
            }
            Self::TimeLimit => {
                "the fit reached its time limit before it had finished; allow more time"
            }
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What a fit achieved and what it cost. A figure that the learner does not have is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Why the solver stopped; the worst over all pairs of classes.
    pub status: Status,
    /// For an SVM, the maximised dual objective, summed over the pairs of classes.
    pub objective: Option<f64>,
    /// The primal objective less the dual, which bounds the distance of both from the optimum.
    pub duality_gap: Option<f64>,
    /// The largest violation of the optimality conditions; at most `tol` once converged.
    pub violation: Option<f64>,
    /// For an SVM, the number of updates of two variables.
    pub iterations: Option<u64>,
    /// The number of kernel values that the solver asked to have computed.
    pub kernel_evaluations: Option<u64>,
    /// The time that the fit took.
    pub seconds: f64,
}

impl Report {
    /// A report that knows only how the fit ended.
    pub(crate) fn of(status: Status) -> Self {
        Self { status, ..Self::default() }
    }

    /// The report of several problems whose iterations are passes over the rows, of which the most
    /// count.
    pub(crate) fn side_by_side(reports: &[Self]) -> Self {
        let iterations = reports.iter().filter_map(|report| report.iterations).max();
        Self { iterations, ..reports.iter().fold(Self::default(), Self::join) }
    }

    /// The report of a fit made of two independent problems.
    pub(crate) fn join(self, other: &Self) -> Self {
        fn either<T: Copy>(a: Option<T>, b: Option<T>, both: fn(T, T) -> T) -> Option<T> {
            a.zip(b).map(|(a, b)| both(a, b)).or(a).or(b)
        }
        // A function that was cut off has no figures, and those of the others would mislead.
        let is_cut_off = |part: &Self| part.status == Status::TimeLimit && part.violation.is_none();
        let known =
            |figure: Option<f64>| figure.filter(|_| !is_cut_off(&self) && !is_cut_off(other));
        Self {
            status: self.status.max(other.status),
            objective: known(either(self.objective, other.objective, |a, b| a + b)),
            duality_gap: known(either(self.duality_gap, other.duality_gap, |a, b| a + b)),
            violation: known(either(self.violation, other.violation, f64::max)),
            iterations: either(self.iterations, other.iterations, |a, b| a + b),
            kernel_evaluations: either(
                self.kernel_evaluations,
                other.kernel_evaluations,
                |a, b| a + b,
            ),
            seconds: self.seconds.max(other.seconds),
        }
    }
}
