//! Exact explanations, which the expansion Σ βᵢ k(xᵢ, x) + b allows.
//!
//! Shapley values are linear in the function explained, so a kernel is split into the terms of its
//! sum, and the values of each term are found in the quickest way that suits it.

mod additive;
mod choice;
mod coalitions;
mod explanation;
mod function;
mod game;
mod kernel_sum;
mod monomials;
mod neighbours;
mod ngrams;
mod nodes;
mod players;
mod predictions;
mod prepared;
mod product;
mod terms;
mod texts;
mod words;

use std::sync::atomic::{AtomicUsize, Ordering};

use choice::Choice;
pub use explanation::{ExampleShare, Explanation, FeatureShare, TextExplanation};
use function::Function;
pub use neighbours::Neighbour;
use neighbours::Neighbours;
pub use nodes::NodeExplanation;
pub use players::ColumnGroup;
use predictions::Predictions;
use prepared::{Prepared, Shared};
use texts::Detail;
pub use words::WordShare;

use super::Model;
use crate::context::Context;
use crate::data::all_rows;
use crate::parallel::*;
use crate::random::Random;
use crate::sorting::Sort;
use crate::threads::in_pool;
use crate::{Error, Label, Options, Result, Samples, memory};

/// The support vectors in the default background.
const BACKGROUND_ROWS: usize = 100;
const NEIGHBOURS: usize = 5;

/// Explains a model's decision values. [`Model::explainer`] makes one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Explainer {
    /// What predicts. It differs from `model` for a Gaussian process classifier.
    whole: Model,
    model: Model,
    background: Option<Samples>,
    classes: Option<(Label, Label)>,
    target: Option<usize>,
    examples: usize,
    neighbours: usize,
    detail: Detail,
    groups: Vec<ColumnGroup>,
    options: Options,
}

impl Model {
    /// An explainer of this model, with every setting at its default.
    pub fn explainer(&self) -> Explainer {
        Explainer {
            whole: self.clone(),
            model: self.without_posterior(),
            background: None,
            classes: None,
            target: None,
            examples: usize::MAX,
            neighbours: NEIGHBOURS,
            detail: Detail::All,
            groups: Vec::new(),
            options: Options::new(),
        }
    }

    /// An explanation of each row of `x`; short for `explainer().explain(x)`.
    pub fn explain(&self, x: impl Into<Samples>) -> Result<Vec<Explanation>> {
        self.explainer().explain(x)
    }
}

impl Explainer {
    /// The rows that stand in for a column's absence. All are used, and the time grows with them.
    ///
    /// The default is a seeded sample of 100 support vectors, or for a linear learner, which has
    /// none, a row of zeros in the kernel's units.
    pub fn background(self, rows: impl Into<Samples>) -> Self {
        Self { background: Some(rows.into()), ..self }
    }

    /// Explains the value that speaks for `class` and against the other.
    ///
    /// The default is the model's decision value if it has two classes, and otherwise each row's
    /// winner against its runner-up.
    pub fn classes(self, class: impl Into<Label>, against: impl Into<Label>) -> Self {
        Self { classes: Some((class.into(), against.into())), ..self }
    }

    /// Which target to explain, from 0, of a regression model that has several.
    pub fn target(self, index: usize) -> Self {
        Self { target: Some(index), ..self }
    }

    /// Lists only the `count` examples that push most, and not all of them.
    pub fn examples(self, count: usize) -> Self {
        Self { examples: count, ..self }
    }

    /// How many of the training rows that are most like each row to list. The default is 5.
    pub fn neighbours(self, count: usize) -> Self {
        Self { neighbours: count, ..self }
    }

    /// Whether to score the words, letters and n-grams of strings, the atoms of molecules and the
    /// nodes of graphs, which is the default.
    pub fn texts(self, wanted: bool) -> Self {
        Self { detail: if wanted { Detail::All } else { Detail::None }, ..self }
    }

    /// Lists no training rows, and of the parts of a row scores only words, where that is quick.
    #[doc(hidden)]
    pub fn for_many_rows(self) -> Self {
        Self { examples: 0, neighbours: 0, detail: Detail::Words, ..self }
    }

    /// Gives a share to each of `groups`, which between them hold each of the model's columns once.
    #[doc(hidden)]
    pub fn groups(self, groups: Vec<ColumnGroup>) -> Self {
        Self { groups, ..self }
    }

    /// Sets the seed, and an observer that sees the progress and may cancel.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// An explanation of each row of `x`.
    pub fn explain(&self, x: impl Into<Samples>) -> Result<Vec<Explanation>> {
        self.explain_prepared(&self.model.prepared(x)?)
    }

    /// For a linear or polynomial kernel, the decision function as a polynomial in the user's own
    /// units: each monomial's name and weight, the highest degree first and the constant last.
    pub fn monomial_weights(&self) -> Result<Vec<(String, f64)>> {
        monomials::weights(&self.one_function()?, &Context::start(&self.options))
    }

    /// For a spectrum, mismatch or gapped kernel, the n-grams of the support vectors with what one
    /// occurrence adds to the value, the largest either way first. Under `normalized`, that is
    /// before the division by the string's own length in feature space.
    pub fn tuple_weights(&self) -> Result<Vec<(String, f64)>> {
        in_pool(|| ngrams::of_model(&self.one_function()?, &Context::start(&self.options)))
    }

    fn explain_prepared(&self, x: &Samples) -> Result<Vec<Explanation>> {
        let context = &Context::start(&self.options);
        let background = &self.background_rows(context)?;
        self.reserve_memory(x)?;
        let (asked, predictions) = (self.fixed_choice()?, Predictions::new(&self.whole, x)?);
        let rows_by_choice = predictions.rows_by_choice(&self.model, x, asked)?;
        let (basis, summands) = (self.model.support_vectors(), self.model.summands());
        let shared =
            Shared { background, basis, groups: &self.groups, detail: self.detail, context };
        let (done, mut explained) = (AtomicUsize::new(0), Vec::new());
        in_pool(|| {
            let neighbours = match self.neighbours {
                0 => None,
                _ => Neighbours::new(&self.model, &summands, self.groups.is_empty())?,
            };
            for (choice, rows) in rows_by_choice {
                let functions: Vec<_> =
                    summands.iter().map(|(_, model)| Function::new(model, choice)).collect();
                let prepared = functions.iter().map(|function| Prepared::new(function, shared));
                let prepared = prepared.collect::<Result<Vec<_>>>()?;
                let explain = |&row: &u32| {
                    context.check()?;
                    let own = x.select(&[row]);
                    // Every share is linear in the function, so those of the summands add up.
                    let mut explanation = prepared[0].explain(&own)?;
                    for (prepared, (first, _)) in prepared.iter().zip(&summands).skip(1) {
                        explanation.add(prepared.explain(&own)?, *first);
                    }
                    explanation.keep_examples(self.examples);
                    if let Some(all) = &neighbours {
                        explanation.neighbours =
                            all.of(&own, &explanation.features, self.neighbours, choice)?;
                    }
                    predictions.describe(row as usize, choice, &mut explanation);
                    let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                    context.progress("explaining", done as f64 / x.rows() as f64, None);
                    Ok((row, explanation))
                };
                explained.extend(rows.par_iter().map(explain).collect::<Result<Vec<_>>>()?);
            }
            Ok(())
        })?;
        explained.sort_rising(|(row, _)| *row);
        Ok(explained.into_iter().map(|(_, explanation)| explanation).collect())
    }

    fn reserve_memory(&self, x: &Samples) -> Result<()> {
        let (columns, kept) = (players::most(x), self.model.coefficients().columns());
        let listed =
            self.examples.min(kept) + self.neighbours.min(kept) * Neighbours::size(columns);
        let bytes = 100.0 * (listed + columns) as f64 * x.rows() as f64;
        memory::reserve(bytes, "this explanation", "explain fewer rows, or list fewer examples")
    }

    fn one_function(&self) -> Result<Function<'_>> {
        if !self.model.parts.expansion.summand_rows.is_empty() {
            let advice = "a sum of expansions has no one set of weights; explain some rows instead";
            return Err(Error::Unsupported(advice.into()));
        }
        let choice = self.fixed_choice()?.ok_or_else(|| Error::Parameter {
            name: "classes",
            problem: "must name two classes, since the model has more than two".into(),
        })?;
        Ok(Function::new(&self.model, choice))
    }

    fn fixed_choice(&self) -> Result<Option<Choice>> {
        Choice::asked(&self.model, self.classes.as_ref(), self.target)
    }

    fn background_rows(&self, context: &Context) -> Result<Samples> {
        let basis = self.model.support_vectors();
        if let Some(given) = &self.background {
            let rows = self.model.prepared(given)?;
            self.model.check_columns(&rows)?;
            return match rows.rows() {
                0 => Err(Error::parameter("background", "one or more rows", "none")),
                _ => Ok(rows),
            };
        }
        if basis.rows() == 0 || self.model.parts.expansion.basis_is_weights {
            return Ok(basis.blank_row());
        }
        let mut rows = all_rows(basis.rows());
        Random::new(context.seed()).shuffle(&mut rows);
        rows.truncate(BACKGROUND_ROWS);
        rows.sort_unstable();
        Ok(basis.select(&rows))
    }
}
