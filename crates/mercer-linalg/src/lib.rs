//! Internal to mercer: dense products and factorisations over row-major slices.
//!
//! Nothing here is generic, so faer is compiled once, in this crate. faer itself always runs on
//! one thread. Large jobs are cut into blocks of a fixed size that run on the current rayon pool,
//! so a result never depends on the number of threads.

mod cholesky;
mod eigen;
mod lu;
mod product;
mod single;
mod stopping;

pub use cholesky::{Cholesky, CholeskyError, CholeskyF32};
pub use eigen::{Eigen, symmetric_eigen, symmetric_eigenvalues};
pub use lu::Lu;
pub use product::{BLOCK, View, add_product, add_upper_product, mirror_upper, product};
pub use single::{invert_single, product_single, symmetric_product_single};
pub use stopping::ShouldStop;
