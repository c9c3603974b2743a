//! What a model's decision values mean: classes, targets, outliers or coordinates.
//!
//! A head sees the values of the functions and nothing else, so a search can score them without
//! the support vectors.

mod coupling;
mod detect;
mod embed;
mod regress;
mod vote;

pub use detect::Detect;
pub use embed::{Embed, Spectrum};
pub use regress::Regress;
pub use vote::{Scheme, Sigmoid, Vote};

use crate::{Error, Label, Result};

/// How a model turns the values of its functions into predictions.
#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    /// The functions choose among classes.
    Vote(Vote),
    /// Each function predicts one target.
    Regress(Regress),
    /// The one function is 0 or more on ordinary rows, and negative on outliers.
    Detect(Detect),
    /// Each function is one coordinate of a row.
    Embed(Embed),
}

/// What a model is for, and so what kind of target it is trained on and judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// To give each row one of several classes.
    Classify,
    /// To predict one or more numbers for each row.
    Regress,
    /// To tell outliers from ordinary rows, with no target.
    Detect,
    /// To give each row coordinates, with no target.
    Embed,
}

impl Task {
    /// Whether training needs a class or a number for each row.
    pub fn needs_target(self) -> bool {
        match self {
            Self::Classify | Self::Regress => true,
            Self::Detect | Self::Embed => false,
        }
    }
}

/// What a fit has learned of its own errors, on its way into the head that uses it.
#[derive(Clone, Debug, PartialEq)]
pub enum Calibration {
    /// See [`Vote::sigmoids`].
    Sigmoids(Vec<Sigmoid>),
    /// See [`Detect::density_marks`].
    DensityMarks(Vec<f64>),
    /// See [`Regress::laplace_scale`].
    LaplaceScale(f64),
}

/// What every head states. Nothing has a default, so a new head cannot pass for another.
trait Interpret {
    fn task(&self) -> Task;

    /// Whether the head can read this many functions.
    fn reads(&self, functions: usize) -> bool;

    /// Whether its calibration, if it has one, is usable for this many functions.
    fn is_calibration_sound(&self, functions: usize) -> bool;

    /// The labels that it chooses among. There are none if the values are the prediction.
    fn labels(&self) -> &[Label];

    /// The position in `labels` that one row's values point to.
    fn decide(&self, values: &[f64]) -> u32;

    fn has_probabilities(&self) -> bool;

    /// The probability of each label to within `tolerance`, or why there are none.
    fn probabilities(&self, values: &[f64], tolerance: f64) -> Result<Vec<f64>>;
}

impl Head {
    /// A head that chooses among `classes`, with no probabilities.
    pub fn vote(classes: Vec<Label>, scheme: Scheme) -> Self {
        Self::Vote(Vote { classes, scheme, sigmoids: None, threshold: None })
    }

    /// A head whose values are the targets.
    pub fn regress() -> Self {
        Self::Regress(Regress { laplace_scale: None })
    }

    /// A head that finds outliers, with no probabilities.
    pub fn detect() -> Self {
        Self::Detect(Detect { density_marks: None })
    }

    fn interpreter(&self) -> &dyn Interpret {
        match self {
            Self::Vote(head) => head,
            Self::Regress(head) => head,
            Self::Detect(head) => head,
            Self::Embed(head) => head,
        }
    }

    /// What the model is for.
    pub fn task(&self) -> Task {
        self.interpreter().task()
    }

    /// The head of a classifier.
    pub fn as_vote(&self) -> Option<&Vote> {
        if let Self::Vote(vote) = self { Some(vote) } else { None }
    }

    /// The classes in order, or none if the model is not a classifier.
    pub fn classes(&self) -> &[Label] {
        self.as_vote().map_or(&[], |vote| &vote.classes)
    }

    /// What a prediction can be: the classes, or −1 and 1 for an outlier and an ordinary row.
    /// There are none if the model predicts numbers.
    pub fn labels(&self) -> &[Label] {
        self.interpreter().labels()
    }

    /// The position in [`Head::labels`] that one row's decision values point to.
    pub fn decide(&self, values: &[f64]) -> u32 {
        self.interpreter().decide(values)
    }

    /// Whether [`Head::probabilities`] works.
    pub fn has_probabilities(&self) -> bool {
        self.interpreter().has_probabilities()
    }

    /// The probability of each of [`Head::labels`], given one row's decision values.
    pub fn probabilities(&self, values: &[f64]) -> Result<Vec<f64>> {
        self.interpreter().probabilities(values, coupling::TOLERANCE)
    }

    /// As [`Head::probabilities`], stopping as early as LIBSVM does so as to print its digits.
    pub fn libsvm_probabilities(&self, values: &[f64]) -> Result<Vec<f64>> {
        let rough = self.interpreter().probabilities(values, 0.005 / self.labels().len() as f64)?;
        Ok(if rough.len() == 2 {
            rough.into_iter().map(coupling::bounded).collect()
        } else {
            rough
        })
    }

    /// Gives the head this calibration in place of its own.
    pub fn calibrate(&mut self, calibration: Option<Calibration>) -> Result<()> {
        use Calibration::{DensityMarks, LaplaceScale, Sigmoids};
        match (self, calibration) {
            (Self::Vote(head), Some(Sigmoids(all))) => head.sigmoids = Some(all),
            (Self::Regress(head), Some(LaplaceScale(scale))) => head.laplace_scale = Some(scale),
            (Self::Detect(head), Some(DensityMarks(marks))) => head.density_marks = Some(marks),
            (Self::Vote(head), None) => (head.sigmoids, head.threshold) = (None, None),
            (Self::Regress(head), None) => head.laplace_scale = None,
            (Self::Detect(head), None) => head.density_marks = None,
            (Self::Embed(_), None) => {}
            (_, Some(_)) => return Err(unsuitable_calibration()),
        }
        Ok(())
    }

    /// Checks that the head can read this many functions.
    pub(super) fn check(&self, functions: usize) -> Result<()> {
        if !self.interpreter().reads(functions) {
            let problem = "the model's classes and functions differ in number";
            return Err(Error::ModelFile(problem.into()));
        }
        let is_sound = self.interpreter().is_calibration_sound(functions);
        is_sound.then_some(()).ok_or_else(unsuitable_calibration)
    }
}

fn unsuitable_calibration() -> Error {
    Error::ModelFile("the model's probability figures do not suit its functions".into())
}

fn uncalibrated() -> Error {
    let advice = "this model was trained without probabilities; train it again with them";
    Error::Unsupported(advice.into())
}
