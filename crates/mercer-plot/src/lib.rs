//! Internal to mercer: pictures of models.
//!
//! Each kind of picture is one file in `kinds`, and writes SVG with the tools in `draw`.

mod draw;
mod kinds;
mod mesh;
mod picture;
mod plane;
mod shown;
mod subject;

pub use kinds::{
    Trial, boundary, components, confusion, explanation, gram, kernel_gram, lift, margins, search,
};
pub use picture::Picture;
pub use subject::Subject;
