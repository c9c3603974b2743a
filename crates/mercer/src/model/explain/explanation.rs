//! Why a model gave one row its value.

use crate::Label;

/// One decision value, taken apart by training example and by column.
///
/// A regression model's figures are in the units of its target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The class that a high value speaks for, if the model is a classifier.
    pub class: Option<Label>,
    /// The class that a low value speaks for.
    pub against: Option<Label>,
    /// The decision value of the row.
    pub value: f64,
    /// The mean decision value of the background rows. The shares of `features` add up to `value`
    /// less this.
    pub baseline: f64,
    /// The Shapley value of each of the user's columns, in their order. Of sparse rows, only the
    /// columns that differ from some background row are listed. A precomputed kernel has none.
    pub features: Vec<FeatureShare>,
    /// Whether the Shapley values are exact, and not a seeded estimate.
    pub exact: bool,
    /// b. The shares of all the examples add up to `value` less this.
    pub intercept: f64,
    /// The support vectors, the largest push either way first. A linear learner keeps none.
    pub examples: Vec<ExampleShare>,
    /// For each column of text that a string kernel reads, what in it tells.
    pub texts: Vec<TextExplanation>,
}

/// What one column adds to a decision value. A category counts as one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeatureShare {
    /// Its position among the user's columns, from 0.
    pub column: usize,
    /// Its name, or else x1, x2 and so on.
    pub name: String,
    /// What the row holds there, in the user's units.
    pub value: String,
    /// Its Shapley value.
    pub share: f64,
}

/// What one support vector adds to a decision value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExampleShare {
    /// Its position in [`Model::support_vectors`](crate::Model::support_vectors).
    pub support_vector: usize,
    /// Which training row it was, from 0, where that is known.
    pub row: Option<usize>,
    /// k(xᵢ, x)
    pub similarity: f64,
    /// βᵢ k(xᵢ, x)
    pub share: f64,
}

/// What tells in one string.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextExplanation {
    /// The name of the column.
    pub name: String,
    /// The string as the kernel reads it: its letters, or its words.
    pub letters: Vec<String>,
    /// For each letter, how far the value falls when it is changed: on average over the other
    /// letters for DNA and proteins, and for an unknown one in text.
    pub positions: Vec<f64>,
    /// The letters that `changes` tries: the whole alphabet, or in text the commonest ones.
    pub alphabet: Vec<String>,
    /// For each position and then each letter of `alphabet`, how far the value rises when that
    /// letter is put there.
    pub changes: Vec<Vec<f64>>,
    /// The string's tuples, each with what it adds to the value, the largest either way first.
    pub tuples: Vec<(String, f64)>,
}
