//! The named kernels. Each has a file with its [`Definition`] and its constructor, and is listed here.

mod chi_squared;
mod gapped;
mod intersection;
mod laplacian;
mod linear;
mod matern;
mod mismatch;
mod periodic;
mod polynomial;
mod rational_quadratic;
mod rbf;
mod sigmoid;
mod spectrum;
mod subsequence;
mod weighted_degree;

use super::definition::Definition;

/// In the order in which an error lists them.
pub(super) static ALL: &[&Definition] = &[
    &linear::DEFINITION,
    &polynomial::DEFINITION,
    &rbf::DEFINITION,
    &laplacian::DEFINITION,
    &matern::DEFINITION,
    &rational_quadratic::DEFINITION,
    &periodic::DEFINITION,
    &chi_squared::DEFINITION,
    &intersection::DEFINITION,
    &sigmoid::DEFINITION,
    &spectrum::DEFINITION,
    &mismatch::DEFINITION,
    &gapped::DEFINITION,
    &subsequence::DEFINITION,
    &weighted_degree::DEFINITION,
];
