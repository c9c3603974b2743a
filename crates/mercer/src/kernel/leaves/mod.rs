//! The named kernels. Each has a file with its [`Definition`] and its constructor, and is listed here.

mod alignment;
mod chi_squared;
mod gapped;
mod intersection;
mod laplacian;
mod linear;
mod matern;
mod minmax;
mod mismatch;
mod molecule;
mod periodic;
mod polynomial;
mod rational_quadratic;
mod rbf;
mod shortest_path;
mod sigmoid;
mod spectrum;
mod strings;
mod subsequence;
mod tanimoto;
mod weighted_degree;
mod weisfeiler_lehman;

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
    &tanimoto::DEFINITION,
    &minmax::DEFINITION,
    &sigmoid::DEFINITION,
    &molecule::DEFINITION,
    &weisfeiler_lehman::DEFINITION,
    &shortest_path::DEFINITION,
    &spectrum::DEFINITION,
    &mismatch::DEFINITION,
    &gapped::DEFINITION,
    &subsequence::DEFINITION,
    &weighted_degree::DEFINITION,
    &alignment::DEFINITION,
];
