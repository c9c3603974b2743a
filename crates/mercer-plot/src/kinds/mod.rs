//! The kinds of picture, one to a file.

mod band;
mod bars;
mod boundary;
mod components;
mod confusion;
mod curves;
mod dependence;
mod explanation;
mod feature_view;
mod gram;
mod heat_map;
mod importance;
mod lift;
mod margins;
mod marked_text;
mod regression;
mod search;

pub use boundary::boundary;
pub use components::components;
pub use confusion::confusion;
pub use curves::{calibration, precision_recall, roc};
pub use dependence::dependence;
pub use explanation::explanation;
pub use gram::{gram, kernel_gram};
pub use importance::importance;
pub use lift::lift;
pub use margins::margins;
pub use search::{Trial, search};

/// The room for a drawing, under its caption.
const WIDTH: f64 = 740.0;
const HEIGHT: f64 = 480.0;
