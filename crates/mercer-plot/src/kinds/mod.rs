//! The kinds of picture, one to a file.

mod band;
mod boundary;
mod components;
mod confusion;
mod explanation;
mod feature_view;
mod gram;
mod heat_map;
mod lift;
mod margins;
mod regression;
mod search;

pub use boundary::boundary;
pub use components::components;
pub use confusion::confusion;
pub use explanation::explanation;
pub use gram::{gram, kernel_gram};
pub use lift::lift;
pub use margins::margins;
pub use search::{Trial, search};

/// The room for a drawing, under its caption.
const WIDTH: f64 = 740.0;
const HEIGHT: f64 = 480.0;
