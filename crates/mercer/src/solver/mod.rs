//! Optimisers. All but the linear ones see the data only through a [`Gram`](crate::gram::Gram).

pub(crate) mod block_ridge;
pub(crate) mod eigen;
pub(crate) mod gaussian_process;
pub(crate) mod kernel_learning;
pub(crate) mod landmarks;
pub(crate) mod least_squares;
pub(crate) mod linear;
pub(crate) mod loss;
pub(crate) mod perceptron;
pub(crate) mod quasi_newton;
mod report;
pub(crate) mod scale;
pub(crate) mod smo;
pub(crate) mod stored_ridge;
pub(crate) mod vectors;
pub(crate) mod watch;

pub use report::{Report, Status};
