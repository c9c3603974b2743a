//! The flags that ask a trained model for intervals, or give it another threshold.

use anyhow::{Result, bail};
use mercer::Model;
use mercer::internal::Task;

use super::ModelArg;

#[derive(clap::Args)]
pub(crate) struct AskedThreshold {
    /// Give the positive class from this probability on [default: the model's own threshold]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    threshold: Option<f64>,
}

#[derive(clap::Args)]
pub(crate) struct AskedDecisions {
    #[command(flatten)]
    threshold: AskedThreshold,
    /// Use intervals that hold this share of the true values, as 0.9
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    pub(crate) interval: Option<f64>,
}

impl AskedDecisions {
    /// Opens the model, and checks that it can do what is asked.
    pub(crate) fn load(&self, file: &ModelArg) -> Result<Model> {
        let (model, path) = (self.threshold.load(file)?, file.path.display());
        if self.interval.is_some() && !model.has_intervals() {
            let remedy = match model.task() {
                Task::Regress => "train it with --intervals",
                _ => "it predicts no quantity, so leave out --interval",
            };
            bail!("{path} has no intervals; {remedy}");
        }
        self.interval.iter().try_for_each(|&coverage| model.check_coverage(coverage))?;
        Ok(model)
    }
}

impl AskedThreshold {
    /// Opens the model, and gives it the threshold.
    pub(crate) fn load(&self, file: &ModelArg) -> Result<Model> {
        let (model, path) = (file.load()?, file.path.display());
        match self.threshold {
            Some(_) if model.classes().len() == 2 && !model.has_probabilities() => bail!(
                "{path} has no probabilities for --threshold; train it with --threshold or \
                 --probabilities"
            ),
            Some(threshold) => Ok(model.with_threshold(threshold)?),
            None => Ok(model),
        }
    }
}
