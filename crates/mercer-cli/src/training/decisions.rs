//! Probabilities, a threshold or intervals, learned along with the model.

use anyhow::Result;
use mercer::{Calibrated, Dataset, Learner, Model, Target, Threshold};

use crate::failure::usage;

pub(super) struct Decisions {
    pub(super) threshold: Option<Threshold>,
    pub(super) intervals: bool,
    pub(super) probabilities: bool,
}

impl Decisions {
    /// Refuses, before a search, what would fail after it.
    pub(super) fn check(&self, dataset: &Dataset) -> Result<()> {
        let target = dataset.target();
        if self.intervals && !matches!(target, Target::Values(_)) {
            return Err(usage(format!(
                "--intervals is for regression, and this {} is not one; leave the flag out, or \
                 use --learner svr if the target is numeric",
                dataset.learner()
            )));
        }
        Ok(self.threshold.iter().try_for_each(|threshold| threshold.check(&target))?)
    }

    pub(super) fn are_given(&self) -> bool {
        self.intervals || self.threshold.is_some()
    }

    /// Trains the model. `folds` are those of `--folds`, with their seed.
    pub(super) fn fit(
        &self,
        dataset: &Dataset,
        learner: Learner,
        folds: Option<(usize, u64)>,
    ) -> Result<Model> {
        let about = learner.about();
        let lacks_probabilities = self.probabilities
            && !about.always_has_probabilities
            && about.parameter("probability").is_none();
        if !self.are_given() && !lacks_probabilities {
            return Ok(dataset.fit(learner)?);
        }
        let folds = folds.map(|(count, seed)| dataset.folds(count, seed)).transpose()?;
        let calibrated = folds.into_iter().fold(Calibrated::new(learner), Calibrated::folds);
        Ok(self.threshold.into_iter().fold(calibrated, Calibrated::threshold).fit(dataset)?)
    }
}
