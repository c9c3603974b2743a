//! Reads tables, sequences, time series and graphs for mercer, and exports its models.
//!
//! [`read_table`] reads a table in one call, and a [`Reader`] opens a data file of any format.
//! [`load_model`], [`save_libsvm`] and [`to_onnx`] move models in and out. What these pages do not
//! show serves mercer's own crates, and may change in any release.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod libsvm;
mod models;
mod onnx;
mod read;

#[doc(hidden)]
pub use models::load_as_libsvm;
pub use models::{load_model, save_libsvm};
#[doc(hidden)]
pub use onnx::preparation_to_onnx;
pub use onnx::{OnnxPrecision, to_onnx, to_onnx_with_intervals};
#[doc(hidden)]
pub use read::fuzz;
pub use read::{Data, Format, LibsvmData, ReadOptions, Reader, Sequences, read_table};

/// The page on Rust uses both crates, so its examples are tested from here.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct RustPage;
