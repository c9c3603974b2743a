//! Reads tables, LIBSVM and FASTA files for mercer, and exports its models.

#[doc(hidden)]
pub mod libsvm;
mod models;
mod onnx;
mod read;

pub use models::{load_model, save_libsvm};
pub use onnx::{OnnxPrecision, to_onnx};
#[doc(hidden)]
pub use read::fuzz;
pub use read::{Data, Format, LibsvmData, ReadOptions, Reader, Sequences};
