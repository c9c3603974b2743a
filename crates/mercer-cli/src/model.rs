//! Opening a trained model, and the names of what it predicts.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use mercer::internal::{Reason, Step, Task, Vocabulary};
use mercer::{Error, Label, Model, Preparation};
use mercer_io::{ReadOptions, Reader};

use crate::failure::usage;
use crate::text::listed;

/// The model that a command works with.
#[derive(clap::Args)]
pub(crate) struct ModelArg {
    /// A trained model: a .mercer file or a LIBSVM model
    #[arg(value_name = "MODEL", id = "model")]
    pub(crate) path: PathBuf,
}

impl ModelArg {
    pub(crate) fn load(&self) -> Result<Model> {
        // A pipe cannot be read a second time.
        let is_data =
            || self.path.is_file() && Reader::open(&self.path, &ReadOptions::default()).is_ok();
        mercer_io::load_model(&self.path).map_err(|error| match error {
            Error::ModelFile(_) if is_data() => {
                anyhow!("{error}. If this is your data, put the model before it")
            }
            _ => error.into(),
        })
    }
}

#[derive(clap::Args)]
pub(crate) struct AskedThreshold {
    /// Predict the positive class when its probability is at least P [default: the model's own
    /// threshold]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    threshold: Option<f64>,
}

#[derive(clap::Args)]
pub(crate) struct AskedDecisions {
    #[command(flatten)]
    threshold: AskedThreshold,
    /// Use prediction intervals that cover this fraction of the true values, such as 0.9
    #[arg(long, value_name = "COVERAGE", allow_negative_numbers = true)]
    pub(crate) interval: Option<f64>,
}

impl AskedDecisions {
    /// Opens the model, and checks that it can do what is asked.
    pub(crate) fn load(&self, file: &ModelArg) -> Result<Model> {
        let (model, path) = (self.threshold.load(file)?, file.path.display());
        if self.interval.is_some() && !model.has_intervals() {
            let remedy = match model.task() {
                Task::Regress => "train it with --intervals",
                _ => "it is not a regression, so leave out --interval",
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

/// The labels that the model can predict. A one-class model's are -1 and 1.
pub(crate) fn class_names(model: &Model) -> Vec<String> {
    model.head().labels().iter().map(Label::to_string).collect()
}

/// The two of the model's classes that `--classes A,B` names. A class may hold a comma itself.
pub(crate) fn two_classes(pair: &str, model: &Model) -> Result<[String; 2]> {
    let names = class_names(model);
    let known = Vocabulary::new(names.iter().map(String::as_str));
    let cut_at = |at: usize| Some([known.find(&pair[..at])?, known.find(&pair[at + 1..])?]);
    match pair.match_indices(',').find_map(|(at, _)| cut_at(at)) {
        Some([a, b]) if a != b => Ok([names[a].clone(), names[b].clone()]),
        _ if names.is_empty() => Err(usage("this model has no classes; leave out --classes")),
        _ => Err(usage(format!(
            "--classes must be two of {} with a comma between, not {pair:?}",
            listed(names.iter().map(|name| format!("{name:?}")), 20)
        ))),
    }
}

/// The names of the columns that the model predicts, where it knows them.
pub(crate) fn target_names(model: &Model) -> Vec<&str> {
    let columns = model.preparation().map(Preparation::columns).unwrap_or_default();
    let targets = columns.iter().filter(|column| column.step == Step::LeftOut(Reason::Target));
    targets.map(|column| column.name.as_str()).collect()
}
