//! One decision function set up against one background, ready to explain any number of rows.

use super::Explanation;
use super::choice::Choice;
use super::function::Function;
use super::game::Game;
use super::nodes::Nodes;
use super::players::{ColumnGroup, Players, Shares};
use super::terms::Term;
use super::texts::{Detail, Texts};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{self, Columns, Precision, Rows};
use crate::{Kernel, Result, Samples};

/// What is the same for every function that one call explains.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub(super) background: &'a Samples,
    /// The support vectors of the whole model.
    pub(super) basis: &'a Samples,
    pub(super) groups: &'a [ColumnGroup],
    pub(super) detail: Detail,
    pub(super) context: &'a Context,
}

pub(super) struct Prepared<'a> {
    function: &'a Function<'a>,
    background: &'a Samples,
    baseline: f64,
    columns: Box<dyn Columns>,
    players: Players<'a>,
    games: Vec<Game<'a>>,
    texts: Option<Texts<'a>>,
    nodes: Option<Nodes<'a>>,
}

impl<'a> Prepared<'a> {
    pub(super) fn new(function: &'a Function<'a>, shared: Shared<'a>) -> Result<Self> {
        let Shared { background, basis, groups, detail, context } = shared;
        let (kernel, mut games, mut baseline) = (function.model.kernel(), Vec::new(), f64::NAN);
        // A precomputed row has no columns of the user's to share anything among.
        if *kernel != Kernel::precomputed() {
            let values = function.sum_with(kernel)?.values(background, context)?;
            baseline = function.intercept + values.iter().sum::<f64>() / values.len() as f64;
            for term in Term::all(function)? {
                games.push(Game::new(term, function, background, context)?);
            }
        }
        let gram = gram::build(kernel, &function.basis)?;
        Ok(Self {
            function,
            background,
            baseline,
            columns: gram.columns(&all_rows(function.beta.len()), Precision::Double)?,
            players: Players::new(function.model, groups),
            games,
            texts: (detail != Detail::None)
                .then(|| Texts::new(function, basis, detail, context))
                .transpose()?,
            nodes: (detail == Detail::All).then(|| Nodes::new(function)).transpose()?,
        })
    }

    /// Explains the one row of `x`, as far as this one function can.
    pub(super) fn explain(&self, x: &Samples) -> Result<Explanation> {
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
            prediction: None,
            probability: None,
            cutoff: None,
            class,
            against,
            value: intercept + beta.iter().zip(&similarities).map(|(c, k)| c * k).sum::<f64>(),
            baseline: self.baseline,
            features,
            exact,
            intercept: *intercept,
            examples: self.function.examples(&similarities),
            neighbours: Vec::new(),
            texts: match &self.texts {
                Some(texts) => texts.explain(x, &self.players)?,
                None => Vec::new(),
            },
            nodes: match &self.nodes {
                Some(nodes) => nodes.explain(x, &self.players)?,
                None => Vec::new(),
            },
        })
    }
}
