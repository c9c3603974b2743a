//! What a model's decision values mean: classes, targets, outliers or components.
//!
//! A head sees the values of the functions and nothing else, so a search can score them without
//! the support vectors.

mod coupling;
mod vote;

pub use vote::{Scheme, Sigmoid, Vote};

use crate::{Error, Label, Result};

static OUTLIER_AND_ORDINARY: [Label; 2] = [Label::Integer(-1), Label::Integer(1)];

/// How a model turns the values of its functions into predictions.
#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    /// The functions choose among classes.
    Vote(Vote),
    /// Each function predicts one target, in the target's own units.
    Regress(Regress),
    /// The one function is 0 or more on ordinary rows, and negative on outliers.
    Detect(Detect),
    /// Each function is one coordinate of a row.
    Embed(Embed),
}

/// The head of a regression model.
#[derive(Clone, Debug, PartialEq)]
pub struct Regress {
    /// The σ of errors with density exp(−|z| / σ) / 2σ, if it was fitted. It is LIBSVM's `probA`.
    pub laplace_scale: Option<f64>,
}

/// The head of a one-class model.
#[derive(Clone, Debug, PartialEq)]
pub struct Detect {
    /// Decision values in rising order. Past i of the n marks, a row is ordinary with probability
    /// i / n. These are LIBSVM's `prob_density_marks` (Que and Lin).
    pub density_marks: Option<Vec<f64>>,
}

/// The head of a model that gives components.
#[derive(Clone, Debug, PartialEq)]
pub struct Embed {
    /// How the training rows vary along the coordinates, if those are principal components.
    pub spectrum: Option<Spectrum>,
}

/// The leading eigenvalues of a centred kernel matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// One for each component, largest first: the sum of its squares over the training rows.
    pub eigenvalues: Vec<f64>,
    /// The sum of all the eigenvalues, those of the components that were not kept included.
    pub trace: f64,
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

    /// What the model is for.
    pub fn task(&self) -> Task {
        match self {
            Self::Vote(_) => Task::Classify,
            Self::Regress(_) => Task::Regress,
            Self::Detect(_) => Task::Detect,
            Self::Embed(_) => Task::Embed,
        }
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
        match self {
            Self::Vote(vote) => &vote.classes,
            Self::Detect(_) => &OUTLIER_AND_ORDINARY,
            Self::Regress(_) | Self::Embed(_) => &[],
        }
    }

    /// The position in [`Head::labels`] that one row's decision values point to.
    pub fn decide(&self, values: &[f64]) -> u32 {
        match self {
            Self::Vote(vote) => vote.decide(values),
            Self::Detect(_) => u32::from(values[0] >= 0.0),
            Self::Regress(_) | Self::Embed(_) => 0,
        }
    }

    /// Whether [`Head::probabilities`] works.
    pub fn has_probabilities(&self) -> bool {
        match self {
            Self::Vote(vote) => vote.sigmoids.is_some(),
            Self::Detect(head) => head.density_marks.is_some(),
            Self::Regress(_) | Self::Embed(_) => false,
        }
    }

    /// The probability of each of [`Head::labels`], given one row's decision values.
    pub fn probabilities(&self, values: &[f64]) -> Result<Vec<f64>> {
        self.probabilities_within(values, coupling::TOLERANCE)
    }

    /// As [`Head::probabilities`], stopping as early as LIBSVM does so as to print its digits.
    pub fn libsvm_probabilities(&self, values: &[f64]) -> Result<Vec<f64>> {
        let mut rough = self.probabilities_within(values, 0.005 / self.labels().len() as f64)?;
        if rough.len() == 2 {
            rough.iter_mut().for_each(|each| *each = coupling::bounded(*each));
        }
        Ok(rough)
    }

    fn probabilities_within(&self, values: &[f64], tolerance: f64) -> Result<Vec<f64>> {
        let problem = match self {
            Self::Vote(vote @ Vote { sigmoids: Some(all), .. }) => {
                return Ok(vote.calibrated(all, values, tolerance));
            }
            Self::Detect(Detect { density_marks: Some(marks) }) => {
                let passed = marks.partition_point(|&mark| mark <= values[0]);
                let ordinary = (passed as f64 / marks.len() as f64).clamp(0.001, 0.999);
                return Ok(vec![1.0 - ordinary, ordinary]);
            }
            Self::Vote(_) | Self::Detect(_) => {
                "this model was trained without probabilities; train it again with them"
            }
            Self::Regress(_) => "this is a regression model, so it has no class probabilities",
            Self::Embed(_) => "this model gives components, so it has no class probabilities",
        };
        Err(Error::Unsupported(problem.into()))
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
        let is_size = |value: &f64| value.is_finite() && *value >= 0.0;
        let (wanted, is_sound) = match self {
            Self::Vote(vote) => (vote.functions(), vote.is_calibration_sound()),
            Self::Regress(head) => (functions, head.laplace_scale.iter().all(is_size)),
            Self::Detect(Detect { density_marks: None }) => (1, true),
            Self::Detect(Detect { density_marks: Some(marks) }) => {
                (1, !marks.is_empty() && marks.is_sorted() && marks.iter().all(|m| m.is_finite()))
            }
            Self::Embed(Embed { spectrum: None }) => (functions, true),
            Self::Embed(Embed { spectrum: Some(Spectrum { eigenvalues, trace }) }) => {
                (eigenvalues.len(), trace.is_finite() && eigenvalues.iter().all(is_size))
            }
        };
        if functions == 0 || functions != wanted {
            let problem = "the model's outputs and functions differ in number";
            return Err(Error::ModelFile(problem.into()));
        }
        is_sound.then_some(()).ok_or_else(unsuitable_calibration)
    }
}

fn unsuitable_calibration() -> Error {
    Error::ModelFile("the model's calibration does not match its functions".into())
}
