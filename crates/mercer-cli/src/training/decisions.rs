//! The flags that make a fit learn a threshold or intervals as well.

use anyhow::Result;
use mercer::internal::Parameter;
use mercer::{Calibrated, Dataset, Learner, Model, Target, Threshold};

use crate::failure::usage;

#[derive(clap::Args)]
#[command(next_help_heading = "Decisions")]
pub(crate) struct DecisionArgs {
    /// Give the positive class from this probability on, or from the one that is best out of fold
    /// for f1, balanced-accuracy or accuracy
    #[arg(long, value_name = "P|METRIC", allow_negative_numbers = true)]
    pub(crate) threshold: Option<Threshold>,
    /// Also learn how large a regression's errors are, for `predict --interval`; auto always does
    #[arg(long)]
    intervals: bool,
}

impl DecisionArgs {
    /// Refuses, before a search, what would fail after it.
    pub(crate) fn check(&self, dataset: &Dataset) -> Result<()> {
        let target = dataset.target();
        if self.intervals && !matches!(target, Target::Values(_)) {
            return Err(usage(format!(
                "--intervals are those of a quantity, and this {} predicts none; leave the flag \
                 out, or set --learner to svr if the target is a quantity",
                dataset.learner()
            )));
        }
        Ok(self.threshold.iter().try_for_each(|threshold| threshold.check(&target))?)
    }

    pub(crate) fn are_given(&self) -> bool {
        self.intervals || self.threshold.is_some()
    }

    /// Trains the model. `folds` are those of `--folds`, with their seed.
    pub(crate) fn fit(
        &self,
        dataset: &Dataset,
        learner: Learner,
        folds: Option<(usize, u64)>,
    ) -> Result<Model> {
        // An SVM that learns probabilities by itself shuffles the rows.
        let would_shuffle = learner.parameter("probability") == Some(Parameter::Flag(true))
            && matches!(dataset.target(), Target::Classes(_))
            && dataset.has_groups_or_order();
        if !self.are_given() && !would_shuffle {
            return Ok(dataset.fit(learner)?);
        }
        let folds = folds.map(|(count, seed)| dataset.folds(count, seed)).transpose()?;
        let calibrated = folds.into_iter().fold(Calibrated::new(learner), Calibrated::folds);
        Ok(self.threshold.into_iter().fold(calibrated, Calibrated::threshold).fit(dataset)?)
    }
}
