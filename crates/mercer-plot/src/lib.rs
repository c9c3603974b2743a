//! Internal to mercer: pictures of models.
//!
//! Each kind of picture is one file in `kinds`, and draws with the tools in `draw`.

mod columns;
mod draw;
mod kinds;
mod mesh;
mod picture;
mod plane;
mod response;
mod shown;
mod subject;

pub use columns::Choice;
pub use kinds::{
    Trial, boundary, components, confusion, explanation, gram, kernel_gram, lift, margins, search,
};
pub use kinds::{calibration, dependence, importance, precision_recall, roc};
pub use picture::Picture;
pub use subject::{PipelineColumn, Subject};
