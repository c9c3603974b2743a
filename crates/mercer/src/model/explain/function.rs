//! The one decision function that an explanation is about.

use std::collections::BTreeMap;

use super::expansion::Expansion;
use super::players::{Players, Shares};
use super::terms::{Game, Term};
use super::texts::Texts;
use super::{ExampleShare, Explanation};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{self, Columns, Precision, Rows};
use crate::model::Model;
use crate::{Error, Kernel, Label, Result, Samples};

/// Which value is explained.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Choice {
    Function(usize),
    /// The value for the first class and against the second.
    Pair(usize, usize),
}

impl Choice {
    /// What the user asked for, or `None` where that depends on the row.
    pub(super) fn asked(
        model: &Model,
        pair: Option<&(Label, Label)>,
        target: Option<usize>,
    ) -> Result<Option<Self>> {
        let (classes, functions) = (model.classes(), model.intercepts().len());
        let find = |label: &Label| {
            label.position_in(classes).ok_or_else(|| {
                let known: Vec<_> = classes.iter().take(20).map(Label::to_string).collect();
                let found = format!("{:?}", label.to_string());
                Error::parameter("classes", &format!("two of the model's, {known:?}"), found)
            })
        };
        match (pair, target, classes.len()) {
            (Some((class, against)), None, _) => match (find(class)?, find(against)?) {
                (a, b) if a == b => Err(Error::parameter("classes", "different", "one twice")),
                (a, b) => Ok(Some(Self::Pair(a, b))),
            },
            (None, None, 2) => Ok(Some(Self::Pair(1, 0))),
            (None, None, 3..) => Ok(None),
            (None, None, _) if functions == 1 => Ok(Some(Self::Function(0))),
            (None, Some(target), 0) if target < functions => Ok(Some(Self::Function(target))),
            (_, _, 0) => Err(Error::Parameter {
                name: "target",
                problem: format!("must say which of the model's {functions} targets to explain"),
            }),
            _ => Err(Error::Parameter {
                name: "target",
                problem: "is for regression; a classifier takes two classes".into(),
            }),
        }
    }

    /// The winner and the runner-up by one row's decision values.
    pub(super) fn best_two(model: &Model, values: &[f64]) -> Self {
        let (classes, winner) = (model.classes().len(), model.head().decide(values) as usize);
        let lead = |a: usize, b: usize| {
            Self::Pair(a, b).parts(model).iter().map(|&(at, sign)| sign * values[at]).sum::<f64>()
        };
        let standing = |class: usize| {
            let others = (0..classes).filter(|&other| other != class);
            let wins = |&other: &usize| {
                let lead = lead(class, other);
                lead > 0.0 || (lead == 0.0 && class > other)
            };
            (others.filter(wins).count(), lead(class, winner), class)
        };
        let others = (0..classes).filter(|&class| class != winner).map(standing);
        let second = others.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Self::Pair(winner, second.map_or(0, |standing| standing.2))
    }

    /// The model's functions that make up the value, each with its sign.
    fn parts(self, model: &Model) -> Vec<(usize, f64)> {
        match self {
            Self::Function(index) => vec![(index, 1.0)],
            Self::Pair(a, b) => {
                model.head().as_vote().into_iter().flat_map(|vote| vote.contrast(a, b)).collect()
            }
        }
    }
}

/// A linear learner's basis is w, and holds no training rows.
pub(super) fn keeps_examples(model: &Model) -> bool {
    !model.parts.expansion.basis_is_weights
}

/// Σ βᵢ k(xᵢ, ·) + b, over the support vectors whose β is not 0.
pub(super) struct Function<'a> {
    pub(super) model: &'a Model,
    pub(super) basis: Samples,
    pub(super) beta: Vec<f64>,
    pub(super) intercept: f64,
    /// Where each row of `basis` is in the model's.
    positions: Vec<u32>,
    choice: Choice,
}

/// A function that is ready to explain rows against one background.
pub(super) struct Prepared<'a> {
    function: &'a Function<'a>,
    background: &'a Samples,
    baseline: f64,
    columns: Box<dyn Columns>,
    players: Players<'a>,
    games: Vec<Game<'a>>,
    texts: Option<Texts<'a>>,
}

impl<'a> Function<'a> {
    pub(super) fn new(model: &'a Model, choice: Choice) -> Self {
        let (mut terms, mut intercept) = (BTreeMap::new(), 0.0);
        for (function, sign) in choice.parts(model) {
            let row = model.coefficients().row(function);
            row.for_each(|i, c| *terms.entry(i as u32).or_insert(0.0) += sign * c);
            intercept += sign * model.intercepts()[function];
        }
        let (positions, beta): (Vec<_>, _) = terms.into_iter().filter(|t| t.1 != 0.0).unzip();
        let basis = model.support_vectors().select(&positions);
        Self { model, basis, beta, intercept, positions, choice }
    }

    pub(super) fn against(
        &'a self,
        background: &'a Samples,
        texts: bool,
        context: &'a Context,
    ) -> Result<Prepared<'a>> {
        let (kernel, mut games, mut baseline) = (self.model.kernel(), Vec::new(), f64::NAN);
        // A precomputed row has no columns of the user's to share anything among.
        if *kernel != Kernel::precomputed() {
            let values = self.expansion(kernel)?.values(background, context)?;
            baseline = self.intercept + values.iter().sum::<f64>() / values.len() as f64;
            for term in Term::all(self)? {
                games.push(term.game(self, background, context)?);
            }
        }
        let gram = gram::build(kernel, &self.basis)?;
        Ok(Prepared {
            function: self,
            background,
            baseline,
            columns: gram.columns(&all_rows(self.beta.len()), Precision::Double)?,
            players: Players::new(self.model),
            games,
            texts: texts.then(|| Texts::new(self, context)).transpose()?,
        })
    }

    pub(super) fn expansion(&self, kernel: &Kernel) -> Result<Expansion> {
        Expansion::new(kernel, &self.basis, &self.beta)
    }

    fn examples(&self, similarities: &[f64], most: usize) -> Vec<ExampleShare> {
        let example = |((&position, beta), &similarity): ((&u32, &f64), &f64)| ExampleShare {
            support_vector: position as usize,
            row: self.model.support().map(|rows| rows[position as usize] as usize),
            similarity,
            share: beta * similarity,
        };
        let terms = self.positions.iter().zip(&self.beta).zip(similarities);
        let mut examples: Vec<_> = terms.map(example).collect();
        examples.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
        examples.truncate(if keeps_examples(self.model) { most } else { 0 });
        examples.shrink_to_fit();
        examples
    }
}

impl Prepared<'_> {
    /// Explains the one row of `x`.
    pub(super) fn explain(&self, x: &Samples, examples: usize) -> Result<Explanation> {
        let Function { model, beta, intercept, choice, .. } = self.function;
        let mut similarities = vec![0.0; beta.len()];
        if !beta.is_empty() {
            self.columns.fill(Rows::New(x, &[0]), &mut similarities)?;
        }
        let mut shares = Shares::new();
        let mut exact = true;
        for game in &self.games {
            exact &= game.play(x, &self.players, &mut shares)?;
        }
        let features = match self.games.as_slice() {
            [] => Vec::new(),
            _ => self.players.describe(x, self.background, &shares),
        };
        let (class, against) = match *choice {
            Choice::Pair(a, b) => Some((model.classes()[a].clone(), model.classes()[b].clone())),
            Choice::Function(_) => None,
        }
        .unzip();
        Ok(Explanation {
            class,
            against,
            value: intercept + beta.iter().zip(&similarities).map(|(c, k)| c * k).sum::<f64>(),
            baseline: self.baseline,
            features,
            exact,
            intercept: *intercept,
            examples: self.function.examples(&similarities, examples),
            texts: match &self.texts {
                Some(texts) => texts.explain(x, &self.players)?,
                None => Vec::new(),
            },
        })
    }
}
