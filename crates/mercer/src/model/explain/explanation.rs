//! Why a model gave one row its value.

use std::collections::BTreeMap;

use super::{Neighbour, NodeExplanation, WordShare};
use crate::Label;
use crate::sorting::Sort;

/// One decision value, taken apart by training example and by column.
///
/// A regression model's numbers are in the units of its target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// What [`Model::predict`](crate::Model::predict) gives the row, unless the model predicts
    /// numbers. It follows any probabilities and threshold, and so not always the sign of `value`.
    pub prediction: Option<Label>,
    /// The probability of that prediction, if the model has probabilities.
    pub probability: Option<f64>,
    /// With two classes, the `value` above which the prediction is `class`, where one value decides
    /// that. It is 0 for a model without probabilities.
    pub cutoff: Option<f64>,
    /// The class that a high value speaks for, if the model is a classifier.
    pub class: Option<Label>,
    /// The class that a low value speaks for.
    pub against: Option<Label>,
    /// The decision value of the row.
    pub value: f64,
    /// The mean decision value of the background rows. The shares of `features` add up to `value`
    /// less this. With a precomputed kernel it is NaN.
    pub baseline: f64,
    /// The Shapley value of each of the user's columns, in their order. Of sparse rows, only the
    /// columns in which the row or some background row has a value are listed. A precomputed kernel has none.
    pub features: Vec<FeatureShare>,
    /// Whether the Shapley values are exact, and not a seeded estimate.
    pub exact: bool,
    /// b. The shares of all the examples add up to `value` less this.
    pub intercept: f64,
    /// The support vectors, the largest push either way first. A linear learner keeps none.
    pub examples: Vec<ExampleShare>,
    /// The support vectors that are most like the row, the nearest first.
    pub neighbours: Vec<Neighbour>,
    /// For each column of text that a string kernel reads, the parts of it that move the value.
    pub texts: Vec<TextExplanation>,
    /// For each column of molecules or graphs, what each atom or node adds to the value.
    pub nodes: Vec<NodeExplanation>,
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

/// How the words, letters and n-grams of one string move a decision value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextExplanation {
    /// The name of the column.
    pub name: String,
    /// The string, in Unicode's composed form.
    pub text: String,
    /// Its words in order. There are none for sequences, codes and other columns without spaces.
    pub words: Vec<WordShare>,
    /// The string as the kernel reads it: its letters, or its words.
    pub letters: Vec<String>,
    /// For each letter, how far the value falls when it is changed: on average over the other
    /// letters for DNA and proteins, and for an unknown one in text. Empty if the kernel would take
    /// minutes over it, as `changes` is then too.
    pub positions: Vec<f64>,
    /// The letters that `changes` tries: the whole alphabet, or in text the commonest ones.
    pub alphabet: Vec<String>,
    /// For each position and then each letter of `alphabet`, how far the value rises when that
    /// letter is put there.
    pub changes: Vec<Vec<f64>>,
    /// The string's n-grams, each with what it adds to the value, the largest either way first.
    /// For a kernel that is no sum over windows, it is how far the value falls without the n-gram.
    pub tuples: Vec<(String, f64)>,
}

impl Explanation {
    /// Global importance: each column's name and mean absolute Shapley value, the largest first.
    pub fn importance(explanations: &[Self]) -> Vec<(String, f64)> {
        let mut totals = BTreeMap::new();
        for feature in explanations.iter().flat_map(|explanation| &explanation.features) {
            let total = totals.entry(feature.column).or_insert_with(|| (feature.name.clone(), 0.0));
            total.1 += feature.share.abs() / explanations.len() as f64;
        }
        largest_first(totals.into_values())
    }

    /// Adds the explanation of the same row under another summand, whose support vectors begin at
    /// `first`. A training row that is in both becomes one example.
    pub(super) fn add(&mut self, other: Self, first: usize) {
        self.value += other.value;
        self.baseline += other.baseline;
        self.intercept += other.intercept;
        self.exact &= other.exact;
        self.features
            .iter_mut()
            .zip(other.features)
            .for_each(|(own, more)| own.share += more.share);
        let known: BTreeMap<_, _> = self
            .examples
            .iter()
            .zip(0..)
            .filter_map(|(example, at)| Some((example.row?, at)))
            .collect();
        for more in other.examples {
            match more.row.and_then(|row| known.get(&row)) {
                Some(&at) => {
                    let own: &mut ExampleShare = &mut self.examples[at];
                    (own.share, own.similarity) =
                        (own.share + more.share, own.similarity + more.similarity);
                }
                None => self
                    .examples
                    .push(ExampleShare { support_vector: first + more.support_vector, ..more }),
            }
        }
        for more in other.nodes {
            match self.nodes.iter_mut().find(|own| own.name == more.name) {
                Some(own) => own.add(&more.shares),
                None => self.nodes.push(more),
            }
        }
        self.texts.iter_mut().zip(other.texts).for_each(|(own, more)| own.add(more));
    }

    /// Keeps the `most` examples that push hardest, in that order.
    pub(super) fn keep_examples(&mut self, most: usize) {
        self.examples.sort_falling(|example| example.share.abs());
        self.examples.truncate(most);
        self.examples.shrink_to_fit();
    }
}

impl TextExplanation {
    /// Adds the scores of another summand. Those that either had no time for are left out.
    fn add(&mut self, other: Self) {
        fn add_each<T>(own: &mut Vec<T>, others: Vec<T>, add: impl Fn(&mut T, T)) {
            if own.len() != others.len() {
                own.clear();
            }
            own.iter_mut().zip(others).for_each(|(sum, more)| add(sum, more));
        }
        let add_numbers = |own: &mut Vec<f64>, others| add_each(own, others, |a, b| *a += b);
        add_each(&mut self.words, other.words, |sum, more| sum.share += more.share);
        add_numbers(&mut self.positions, other.positions);
        add_each(&mut self.changes, other.changes, add_numbers);
        if self.alphabet != other.alphabet {
            self.alphabet.clear();
        }
        let mut shares = BTreeMap::new();
        for (ngram, share) in self.tuples.drain(..).chain(other.tuples) {
            *shares.entry(ngram).or_default() += share;
        }
        self.tuples = largest_first(shares);
    }
}

/// Sorts by the size of the number, whatever its sign.
pub(super) fn largest_first(items: impl IntoIterator<Item = (String, f64)>) -> Vec<(String, f64)> {
    let mut items = Vec::from_iter(items);
    items.sort_falling(|item| item.1.abs());
    items
}
