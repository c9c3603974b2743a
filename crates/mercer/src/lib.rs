//! Fast, exact support vector machines and other kernel methods.
//!
//! Every learner ends in the same function, f(x) = Σ βᵢ k(xᵢ, x) + b, and sees the data only
//! through the [`Kernel`] k. So any learner works with any kernel, and each returns a [`Model`].
//!
//! ```
//! use mercer::{Kernel, Matrix, Model, Svc};
//!
//! let x = Matrix::from_rows(&[[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]])?;
//! let model = Svc::new(Kernel::rbf(0.5)).c(10.0).fit(&x, &["same", "same", "odd", "odd"])?;
//! let loaded = Model::from_bytes(&model.to_bytes()?)?;
//! assert_eq!(loaded.predict(&x)?, ["same", "same", "odd", "odd"]);
//! # Ok::<(), mercer::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | hold rows | [`Matrix`], [`Strings`], [`Series`], [`Graphs`], [`Samples`]; a [`Table`] with a [`Preparation`] |
//! | get a good model with no settings to tune | [`AutoClassifier`], [`AutoRegressor`] |
//! | classify | [`Svc`], [`NuSvc`], [`LinearSvc`], [`RidgeClassifier`], [`Perceptron`] |
//! | predict a number | [`Svr`], [`NuSvr`], [`LinearSvr`], [`Ridge`] |
//! | learn the kernel, and get error bars | [`GaussianProcessRegressor`], [`GaussianProcessClassifier`] |
//! | find outliers | [`OneClass`] |
//! | find components, or features for a linear method | [`KernelPca`], [`Nystroem`] |
//! | test for a difference or a dependence | [`TwoSampleTest`], [`DriftTest`], [`IndependenceTest`] |
//! | train on a raw table, and hold out rows | [`Dataset`] |
//! | choose settings | [`Tuner`], [`cross_validate`] |
//! | choose a threshold, or give intervals | [`Calibrated`] |
//! | score a model | [`Evaluation`], [`Curves`] |
//! | look into a model | [`Model::report`], [`Model::margins`], [`Model::explain`] |
//! | bound, watch or cancel the work | [`Options`], [`with_threads`], [`with_observer`] |
//! | read data files and export models | the `mercer-io` crate |
//!
//! What these pages do not show serves mercer's own crates, and may change in any release.

#![warn(missing_docs)]

mod atomic;
mod cancel;
mod context;
mod data;
mod dataset;
mod error;
mod evaluation;
mod gram;
mod hypothesis;
mod kernel;
mod learner;
mod learner_kind;
mod memory;
mod model;
mod options;
mod parallel;
mod planning;
mod pool;
mod random;
mod search;
mod solver;
mod sorting;
mod tensors;
mod threads;
mod words;

pub use data::{ColumnType, Series, Table, TableColumn};
pub use data::{Graph, Graphs};
pub use data::{Label, Labels, Matrix, Preparation, Row, Samples, Scaling, Strings, Target};
pub use dataset::{Dataset, DatasetBuilder};
pub use error::{Error, Result};
pub use evaluation::{CalibrationBin, Curves, OperatingPoint, Threshold};
pub use evaluation::{Confusion, Evaluation, Folds, Metric, Split};
pub use gram::Validity;
pub use hypothesis::{ColumnDrift, Drift, DriftTest, IndependenceTest, TestResult, TwoSampleTest};
pub use hypothesis::{independence_test, two_sample_test};
pub use kernel::{Alphabet, Column, Gamma, GapWeights, Kernel};
pub use kernel::{Dimension, FeatureMap};
pub use learner::builders::*;
pub use learner::{ClassWeights, Learner};
pub use learner_kind::LearnerKind;
pub use model::Posterior;
pub use model::{ExampleShare, Explainer, Explanation, FeatureShare, TextExplanation};
pub use model::{Learned, Model};
pub use model::{Margins, NodeExplanation, Side};
pub use model::{Neighbour, WordShare};
pub use options::{Observer, Options, Progress};
pub use planning::ColumnRole;
pub use search::{Calibrated, Candidate, CrossValidation, Scores, Tuner, Tuning, cross_validate};
pub use solver::{Report, Status};
pub use threads::{with_observer, with_threads};

/// What mercer's own crates share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::atomic::{AtomicFile, write_atomically};
    pub use crate::cancel::check as check_cancelled;
    pub use crate::data::{Added, Curve, Scaler, Wave};
    pub use crate::data::{Affine, Indexed, Input, InputColumn, Reason, Step};
    pub use crate::data::{AnyBlock, Objects};
    pub use crate::data::{Buffer, Declared, Field, Place, Reading};
    pub use crate::data::{Findings, MissingSpellings, Vocabulary, numbers_of};
    pub use crate::data::{Origin, Values, choose_column, iso_date, loose_key};
    pub use crate::dataset::SkippedRows;
    pub use crate::dataset::is_timeline;
    pub use crate::error::Fault;
    pub use crate::evaluation::Residuals;
    pub use crate::gram::ShortStrings;
    pub use crate::kernel::ClassicKernel;
    pub use crate::learner::BasisKind;
    pub use crate::learner::Prior;
    pub use crate::learner::remote::{Remote, Request, answer};
    pub use crate::learner::{About, Domain, KernelSource, Scale, Search, Spec, learner};
    pub use crate::learner::{HeldOut, check_weights};
    pub use crate::memory::reserve;
    pub use crate::model::ColumnGroup;
    pub use crate::model::{Calibration, Head, Regress, Sigmoid, Vote};
    pub use crate::model::{Expansion, Formula, Map};
    pub use crate::model::{HeldOutErrors, Intervals};
    pub use crate::model::{Parameter, Parameters, Parts, Record, Scheme, Task};
    pub use crate::model::{in_file, is_model_file, read_model_file, seal_model_file};
    pub use crate::planning::{Recipe, Role};
    pub use crate::random::Random;
    pub use crate::search::{Experiment, Trial, try_all};
    pub use crate::solver::gaussian_process::{Covariance, ForeignKernel, Profile, Term};
    pub use crate::sorting::Sort;
    pub use crate::threads::{allowed_threads, in_pool, with_threads_watched};
    pub use crate::words::{Exact, rounded, shortened, with_short_numbers};
    pub use crate::words::{counted, grouped, listed};
    pub use mercer_simd::{Function, Measure};
}
