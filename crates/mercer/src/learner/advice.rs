//! What to change after a fit that did not converge. It names only settings that the learner has.

use super::{KernelSource, Learner, Search};
use crate::model::Record;
use crate::{LearnerKind, Model, Status};

impl Model {
    /// Why the fit did not converge and what to change, or `None` if it did converge.
    ///
    /// Unlike [`Status::advice`], it names the settings of this model's learner.
    pub fn advice(&self) -> Option<String> {
        self.record().advice()
    }
}

impl Record {
    /// See [`Model::advice`].
    pub fn advice(&self) -> Option<String> {
        advice(self.learner, self.parameters.contains_key("landmarks"), self.report.status)
    }
}

impl Learner {
    /// As [`Model::advice`], for a fit of this learner that ended with `status`.
    #[doc(hidden)]
    pub fn advice(&self, status: Status) -> Option<String> {
        advice(self.about().kind, self.is_given("landmarks"), status)
    }
}

/// Settings stand in backticks, so that the command can spell them as flags.
fn advice(kind: LearnerKind, is_on_landmarks: bool, status: Status) -> Option<String> {
    let if_it_has = |name: &str, remedy: &'static str| kind.parameter(name).map(|_| remedy);
    // Only a parameter that a search would tune is sure to be a strength of regularisation.
    let is_tuned = |name: &str| {
        kind.parameter(name).is_some_and(|spec| matches!(spec.search, Search::Automatic(_)))
    };
    let strengths = [("C", "lower `C`"), ("alpha", "raise `alpha`"), ("nu", "raise `nu`")];
    let regularise = strengths.into_iter().find(|each| is_tuned(each.0)).map(|each| each.1);
    let rescale = Some(match kind.abouts()[0].kernel {
        KernelSource::Given | KernelSource::Linear => "scale the columns",
        KernelSource::Learned => "check the validation score before you rely on the model",
    });
    let landmarks = match is_on_landmarks {
        true => "lower `landmarks`",
        false => "set `landmarks` for a quicker, approximate fit",
    };
    let (cause, remedies) = match status {
        Status::Converged => return None,
        Status::Stalled => (
            "the solver stalled before it converged, as rounding errors outweigh its steps",
            [rescale, if_it_has("tol", "raise `tol`"), regularise],
        ),
        Status::IterationLimit => (
            "the solver reached its iteration limit before it converged",
            [rescale, if_it_has("max_iter", "raise `max_iter`"), regularise],
        ),
        Status::TimeLimit => (
            "the fit reached its time limit before it had finished",
            [Some("allow more time"), if_it_has("landmarks", landmarks), None],
        ),
    };
    let remedies: Vec<&str> = remedies.into_iter().flatten().collect();
    Some(format!("{cause}; {}", remedies.join(", or ")))
}
