//! Cross-validation, and the search for good settings.

mod axes;
mod climb;
mod results;
mod search;
mod validation;

use axes::Axis;
pub(crate) use axes::GridAxis;
use climb::Height;
pub(crate) use results::{Candidate, Results, Settings};
pub(crate) use search::Search;
pub(crate) use validation::{Validation, shown};

pub(crate) const DEFAULT_FOLDS: usize = 5;
