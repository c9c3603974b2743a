//! Cross-validation, and searches over a learner's settings.
//!
//! A [`Tuner`] chooses settings in rounds. A validator holds the folds as experiments, and scores
//! each round. `try_all` makes a round's fits, in an order that lets them share their work.

mod axes;
mod calibrated;
mod climb;
mod cross_validation;
mod experiment;
mod grid;
mod plan;
mod rounds;
mod run;
mod scores;
mod trial;
mod tuner;
mod tuning;
mod validator;

pub use calibrated::Calibrated;
pub use cross_validation::{CrossValidation, cross_validate};
pub use experiment::Experiment;
pub use run::try_all;
pub use scores::Scores;
pub use trial::Trial;
pub use tuner::Tuner;
pub use tuning::{Candidate, Tuning};
