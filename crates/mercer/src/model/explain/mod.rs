//! Exact explanations, which the expansion Σ βᵢ k(xᵢ, x) + b allows.

mod explanation;

pub use explanation::{ExampleShare, Explanation, FeatureShare, TextExplanation};
