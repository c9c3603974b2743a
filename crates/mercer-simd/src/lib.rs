//! Internal to mercer: vectorised tiles, chosen at run time.
//!
//! Each routine is written once, over `fearless_simd`, and compiled here for every instruction set
//! and for both `f32` and `f64`. Callers reach them through [`Real`], so that none is compiled again
//! in their crates.

mod aligned;
mod alignment;
pub mod batch;
mod formula;
mod function;
mod game;
mod indicators;
mod isa;
mod lanes;
mod monomials;
mod panels;
mod quadrature;
pub mod radial;
mod rbf;
mod real;
mod smo;
mod statistics;
pub mod strings;
mod sums;
mod tile;
mod transpose;
mod words;

pub use aligned::{Aligned, prefetch, zeros};
pub use alignment::{Aligner, Normed, SeriesPanel};
pub use formula::{Function, Measure};
pub use function::apply_into;
pub use game::{Games, STRIP, Strip, add_terms, decay};
pub use indicators::{IndicatorRows, Indicators, Run};
pub use isa::Isa;
pub use monomials::Monomials;
pub use panels::{PADDING, Panels};
pub use rbf::RbfBlock;
pub use real::Real;
pub use smo::{Extremes, Variables, Weighting};
pub use statistics::{Bounds, count_non_zeros};
pub use sums::{LINE, add_scaled_rows};
pub use tile::{DenseRows, SparseRows};
pub use transpose::{transpose, transposed};
pub use words::{Levels, Packing, Rounded, RoundedRows, Totals, WordMeasure, WordRows};
