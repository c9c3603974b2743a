//! Reads tables, LIBSVM and FASTA files for mercer, and exports its models.

#[doc(hidden)]
pub mod libsvm;
mod models;
mod onnx;

pub use models::{load_model, save_libsvm};
pub use onnx::{OnnxPrecision, to_onnx};
