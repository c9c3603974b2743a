//! The JSON entry of a model file, as `docs/model-file.md` describes it.
//!
//! These types are the format, and are kept apart from the live ones so that those can change.
//! Never rename or remove anything here. A new key that a reader may ignore needs a default; a new
//! key or variant that changes predictions also needs a name in `requirements.rs`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::real::Real;

pub(super) const VERSION: u64 = 1;
/// Stands before the name of each array of [`Intervals::spread`], which is a model of its own.
pub(super) const SPREAD: &str = "spread.";

/// The same in every version. `M` is the model, or is ignored until the rest has been checked.
#[derive(Serialize, Deserialize)]
pub(super) struct Envelope<M> {
    /// First, so that it lies at a fixed place in the file.
    pub checksum: String,
    pub version: u64,
    pub requires: Vec<String>,
    #[serde(default)]
    pub written_by: String,
    pub model: M,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Model {
    pub learner: String,
    #[serde(default)]
    pub parameters: BTreeMap<String, Parameter>,
    pub task: Task,
    pub kernel: String,
    pub basis: Basis,
    pub coefficients: Layout,
    /// The first release wrote neither this nor the next, which follow from its `learner`.
    #[serde(default)]
    pub tolerance: Option<Real>,
    #[serde(default)]
    pub basis_is_weights: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub summand_rows: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub processes: Vec<Process>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Real>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Intervals>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preparation: Option<Preparation>,
    #[serde(default)]
    pub report: Report,
    #[serde(default)]
    pub notices: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub learned: Option<Learned>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Learned {
    pub metric: String,
    pub score: Real,
    pub baseline_score: Real,
    pub validation_rows: usize,
    pub beats_chance: bool,
    pub importances: Vec<(usize, f64)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Parameter {
    Flag(bool),
    Count(u64),
    Number(Real),
    Choice(String),
    PerClass(Vec<Real>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Task {
    Classify { classes: Vec<Label>, scheme: Scheme },
    Regress,
    Detect,
    Embed { spectrum: Option<Spectrum> },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Spectrum {
    pub eigenvalues: Vec<f64>,
    pub trace: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scheme {
    OneVsOne,
    OneVsRest,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Label {
    Text(String),
    Integer(i64),
    Number(Real),
    Bool(bool),
}

/// Its arrays hold the noise of each row and, on landmarks, the precision.
#[derive(Serialize, Deserialize)]
pub(super) struct Process {
    pub scales: Vec<f64>,
    pub noise: f64,
    pub alpha: f64,
    pub log_likelihood: Real,
    pub on_landmarks: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Basis {
    pub numbers: Layout,
    /// How many columns there are besides the numbers.
    #[serde(default)]
    pub texts: usize,
    /// The kind of each of those, unless all are text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<Field>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Layout {
    Dense,
    Sparse { columns: usize },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Field {
    pub name: String,
    pub place: Place,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    Numbers {
        start: usize,
        end: usize,
    },
    /// One of the other columns, of any kind.
    Text(usize),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Intervals {
    pub spread: Option<Box<Model>>,
    pub errors: Vec<HeldOutErrors>,
}

/// The rest is in arrays.
#[derive(Serialize, Deserialize)]
pub(super) struct HeldOutErrors {
    pub limits: [f64; 2],
}

/// The first two keep their numbers in arrays.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Calibration {
    Sigmoids,
    DensityMarks,
    LaplaceScale(f64),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Preparation {
    pub input: Input,
    pub scaling: Scaling,
    #[serde(default)]
    pub targets: Vec<Affine>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_missing: Vec<String>,
    /// Release 0.1.0 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub string_labels: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reading {
    Either,
    Declared,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Input {
    Table { columns: Vec<Column>, has_header: bool },
    Indexed { first_index: u32, columns: usize, scaled: bool },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Column {
    pub name: String,
    pub step: Step,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    Number {
        fill: Option<f64>,
        shift: f64,
        scale: f64,
        is_date: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        added: Vec<Added>,
    },
    Category(Vec<String>),
    Text,
    /// Structured data of the kind with this name.
    Block(String),
    LeftOut(Reason),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Added {
    Missing,
    Cosine(Cycle),
    Sine(Cycle),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cycle {
    Week,
    Year,
    Day,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    Target,
    Weights,
    Dropped,
    Identifier,
    Constant,
    Unused,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scaling {
    None,
    Standard,
    Range,
    Log,
    Quantile,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Affine {
    pub shift: f64,
    pub scale: f64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Report {
    pub status: Status,
    pub objective: Option<Real>,
    pub duality_gap: Option<Real>,
    pub violation: Option<Real>,
    pub iterations: Option<u64>,
    pub kernel_evaluations: Option<u64>,
    pub seconds: Real,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    #[default]
    Converged,
    Stalled,
    IterationLimit,
    TimeLimit,
}
