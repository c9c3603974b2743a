//! One fit from start to finish: reading and splitting the data, then saving and reporting.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mercer::internal::Task;
use mercer::{Dataset, Kernel, Learner, LearnerKind, Model, Scaling, Threshold};

use super::decisions::Decisions;
use super::load::DataArgs;
use crate::failure::usage;
use crate::files::{DataFile, check_output};
use crate::input::{Input, InputArgs, Labelled};
use crate::output;
use crate::report::evaluation::Results;
use crate::report::model_json;
use crate::report::summary::Summary;
use crate::session::Session;
use crate::text::{counted, grouped};

#[derive(clap::Args)]
pub(crate) struct JobArgs {
    /// Save the model to this file; without this option, it is not saved
    #[arg(long, short, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// A test set: a file, or a fraction of the rows to hold out, such as 0.2; for FASTA, repeat it
    /// with LABEL=FILE
    #[arg(long, value_name = "FILE|FRACTION", value_parser = DataFile::parser())]
    test: Vec<DataFile>,
    /// The number of cross-validation folds [default: none for train, 5 for tune; auto chooses]
    #[arg(long, value_name = "N")]
    pub(crate) folds: Option<usize>,
    /// Predict the positive class when its probability is at least P; or choose P by
    /// cross-validation for a METRIC: f1, balanced-accuracy or accuracy
    #[arg(long, value_name = "P|METRIC", allow_negative_numbers = true)]
    pub(crate) threshold: Option<Threshold>,
    #[command(flatten)]
    data: DataArgs,
}

/// What a command asks for, beyond the flags that all three share.
#[derive(Default)]
pub(crate) struct Request {
    pub(crate) learner: Option<LearnerKind>,
    pub(crate) kernel: Option<Kernel>,
    /// For a LIBSVM file without `--scale`.
    pub(crate) libsvm_scaling: Option<Scaling>,
    /// Whether the command scores on some of the rows, whatever its flags.
    pub(crate) validates: bool,
    pub(crate) intervals: bool,
    pub(crate) probabilities: bool,
}

/// The data, read and split.
pub(crate) struct Job {
    /// The file or files.
    name: String,
    pub(crate) train: Dataset,
    held_out: Option<Dataset>,
    decisions: Decisions,
}

/// What cross-validation adds to the report.
#[derive(Default)]
pub(crate) struct Addition {
    pub(crate) preface: String,
    pub(crate) lines: Vec<(&'static str, String)>,
    pub(crate) json: Option<(&'static str, serde_json::Value)>,
}

impl JobArgs {
    /// Reads and splits the data.
    pub(crate) fn start(&self, request: Request, session: &Session) -> Result<Job> {
        let Request { learner, kernel, libsvm_scaling, validates, intervals, probabilities } =
            request;
        let gives_components = |kind: &LearnerKind| kind.tasks().all(|task| task == Task::Embed);
        if let Some(kind) = learner.filter(gives_components).filter(|_| !self.test.is_empty()) {
            return Err(usage(format!("--learner {kind} has nothing to score; leave out --test")));
        }
        let share = self.share_to_hold_out()?;
        self.check_files(share.is_some())?;
        let (name, dataset) = self.data.load(learner, kernel, libsvm_scaling, session)?;
        let decisions = Decisions { threshold: self.threshold, intervals, probabilities };
        decisions.check(&dataset)?;
        let splits_rows =
            share.is_some() || self.folds.is_some() || decisions.are_given() || validates;
        if let Some(warning) = dataset.shuffling_warning().filter(|_| splits_rows) {
            session.warn(warning);
        }
        let (train, held_out) = match share {
            Some(share) => dataset.hold_out(share, session.seed).map(|(a, b)| (a, Some(b)))?,
            None => (dataset, None),
        };
        session.notices(train.preparation_notices()?);
        Ok(Job { name, train, held_out, decisions })
    }

    /// Trains, saves, tests and reports.
    pub(crate) fn finish(
        &self,
        job: Job,
        learner: Learner,
        addition: Addition,
        session: &Session,
    ) -> Result<()> {
        let folds = self.folds.map(|count| (count, session.seed));
        let model = job.decisions.fit(&job.train, learner, folds)?;
        session.warn_about(&model);
        if let Some(path) = &self.output {
            model.save(path)?;
        }
        // A test file that turns out to be faulty should not cost the user the summary.
        let test = match &job.held_out {
            Some(rows) => rows
                .evaluate(&model)
                .map(|evaluation| Some(Results::new(&model, evaluation)))
                .map_err(Into::into),
            None => self.evaluate_on_files(&model, session),
        };
        self.report(&job, &model, test.as_ref().ok().and_then(Option::as_ref), addition, session)?;
        test.map(drop)
    }

    /// Refuses a picture that could not be written, or would replace another file of the command.
    pub(crate) fn check_picture(&self, path: &Path) -> Result<()> {
        mercer_plot::Picture::is_png(path).map_err(|error| usage(error.to_string()))?;
        if self.output.as_deref() == Some(path) {
            return Err(usage("--plot and -o name the same file; give each its own"));
        }
        check_output(path, self.data.files.iter().chain(&self.test).map(|file| file.path.as_path()))
    }

    fn share_to_hold_out(&self) -> Result<Option<f64>> {
        let [DataFile { path, label: None }] = self.test.as_slice() else { return Ok(None) };
        let text = path.to_string_lossy();
        let share = match text.strip_suffix('%') {
            Some(percent) => percent.parse::<f64>().map(|percent| percent / 100.0),
            None => text.parse(),
        };
        match share {
            Ok(share) if share > 0.0 && share < 1.0 => Ok(Some(share)),
            Ok(_) if !path.exists() => Err(usage(format!(
                "--test must be a file or a fraction between 0 and 1, such as 0.2, not {text}"
            ))),
            _ => Ok(None),
        }
    }

    /// Finds before the fit what would otherwise fail after it.
    fn check_files(&self, holds_out: bool) -> Result<()> {
        let tests = self.test.iter().map(|file| file.path.as_path()).filter(|_| !holds_out);
        for path in tests.clone().filter(|&path| path != Path::new("-")) {
            if let Err(cause) = path.metadata() {
                anyhow::bail!("cannot read {}: {cause}", path.display());
            }
        }
        match self.output.as_deref() {
            Some(path) if path == Path::new("-") => {
                Err(usage("a model cannot be written to standard output; give -o a file name"))
            }
            Some(path) => check_output(
                path,
                self.data.files.iter().map(|file| file.path.as_path()).chain(tests),
            ),
            None => Ok(()),
        }
    }

    fn evaluate_on_files(&self, model: &Model, session: &Session) -> Result<Option<Results>> {
        if self.test.is_empty() {
            return Ok(None);
        }
        let files = InputArgs {
            files: self.test.clone(),
            target: None,
            reading: self.data.reading.clone(),
        };
        let evaluation = Results::start(model).with_usual_intervals();
        Results::of(model, evaluation, Input::open(model, &files, Labelled::Yes, session)?)
            .map(Some)
    }

    fn report(
        &self,
        job: &Job,
        model: &Model,
        test: Option<&Results>,
        addition: Addition,
        session: &Session,
    ) -> Result<()> {
        let trained_on = job.train.rows();
        let unsaved = "nothing; add -o FILE to keep the model";
        if session.json {
            let mut object = model_json::of(model);
            object["rows"] = trained_on.into();
            object["groups"] = self.data.columns.groups.clone().into();
            object["ordered"] = self.data.columns.ordered.clone().into();
            object["test"] = test.map(Results::json).into();
            if let Some((name, value)) = addition.json {
                object[name] = value;
            }
            object["saved"] = self.output.as_ref().map(|path| path.to_string_lossy()).into();
            if self.output.is_none() {
                session.notice(format_args!("saved {unsaved}"));
            }
            return output::print_json(&object);
        }
        let (mut summary, held_out) =
            (Summary::default(), job.held_out.as_ref().map_or(0, Dataset::rows));
        let mut rows = format!("{}: {}", job.name, counted(trained_on + held_out, "row"));
        if held_out > 0 {
            rows += &format!(
                ", {} to train on and {} held out",
                grouped(trained_on),
                grouped(held_out)
            );
        }
        summary.add("data", rows);
        if let Some(column) = &self.data.columns.groups {
            summary.add("splits", format!("keep rows with the same {column} together"));
        }
        if let Some(column) = &self.data.columns.ordered {
            summary.add("splits", format!("test only on rows with a later {column}"));
        }
        summary.add_model(model, job.train.learner_reason());
        if let Some(Threshold::BestFor(metric)) = self.threshold {
            summary.add("", format!("chosen for {metric} by cross-validation"));
        }
        let is_scored = !addition.lines.is_empty() || model.learned().is_some();
        if !is_scored && self.test.is_empty() && model.task().needs_target() {
            summary.add("test", "none; add --test 0.2 or --folds 5 to score the model");
        }
        addition.lines.into_iter().for_each(|(heading, text)| summary.add(heading, text));
        if let Some(test) = test {
            summary.add(if held_out > 0 { "held out" } else { "test" }, test.headline());
            test.decisions().into_iter().for_each(|line| summary.add("", line));
        }
        summary.add(
            "saved",
            self.output.as_ref().map_or(unsaved.into(), |path| path.to_string_lossy()),
        );
        output::print(format_args!("{}{summary}", addition.preface))
    }
}
