//! The training rows that are most like a row.
//!
//! The terms βᵢ k(xᵢ, x) are exact, but near rows have large terms of opposite signs, which tell a
//! reader nothing. What those rows hold, and their targets, do.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::FeatureShare;
use super::choice::Choice;
use super::players::{Players, denoised};
use crate::data::all_rows;
use crate::gram::{self, Columns, Gram, Precision, Rows};
use crate::sorting::Sort;
use crate::{Kernel, Label, Model, Result, Samples};

/// Of wider rows, the contents are those of the columns with the largest shares.
const MOST_COLUMNS: usize = 32;

/// A training row that the model keeps, and that is like the row explained.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its position in [`Model::support_vectors`].
    pub support_vector: usize,
    /// Which training row it was, from 0, where that is known.
    pub row: Option<usize>,
    /// 2 k(x, z) / (k(x, x) + k(z, z)), which is 1 for rows that the kernel cannot tell apart. With
    /// a precomputed kernel it is k(x, z).
    pub similarity: f64,
    /// Its true class or target, if the model has kept that.
    pub label: Option<Label>,
    /// The name of each of its columns, and what it holds there in the user's units. Of over 32
    /// columns, these are the ones that matter most to the row explained.
    pub contents: Vec<(String, String)>,
}

pub(super) struct Neighbours<'a> {
    model: &'a Model,
    /// The position of each row of `columns` among the support vectors.
    positions: Vec<u32>,
    gram: Arc<dyn Gram>,
    columns: Box<dyn Columns>,
    /// k(z, z) for each of them, unless the kernel is precomputed.
    diagonal: Option<Vec<f64>>,
    /// What describes a row, if its columns are the user's.
    players: Option<Players<'a>>,
}

impl<'a> Neighbours<'a> {
    /// The model's training rows, if it keeps any, compared by the kernel of its largest summand.
    pub(super) fn new(
        model: &'a Model,
        summands: &[(usize, Model)],
        has_own_columns: bool,
    ) -> Result<Option<Self>> {
        let largest = summands.iter().rev().max_by_key(|(_, each)| each.support_vectors().rows());
        let Some((_, summand)) = largest else { return Ok(None) };
        let (mut positions, mut seen) = (all_rows(model.support_vectors().rows()), BTreeSet::new());
        // Several summands may hold the same training row.
        positions.retain(|&at| model.support().is_none_or(|rows| seen.insert(rows[at as usize])));
        if positions.is_empty() || model.parts.expansion.basis_is_weights {
            return Ok(None);
        }
        let gram = gram::build(summand.kernel(), model.support_vectors())?;
        let is_given = *summand.kernel() == Kernel::precomputed();
        Ok(Some(Self {
            model,
            columns: gram.columns(&positions, Precision::Double)?,
            diagonal: (!is_given).then(|| gram.diagonal(Rows::Own(&positions))).transpose()?,
            positions,
            gram,
            players: (has_own_columns).then(|| Players::new(model, &[])),
        }))
    }

    /// About how many numbers and names it takes to list one neighbour of a row with so many.
    pub(super) fn size(columns: usize) -> usize {
        1 + columns.min(MOST_COLUMNS)
    }

    /// The `count` that are most like the one row of `x`, whose columns are `features`, in order.
    pub(super) fn of(
        &self,
        x: &Samples,
        features: &[FeatureShare],
        count: usize,
        choice: Choice,
    ) -> Result<Vec<Neighbour>> {
        let mut similarities = vec![0.0; self.columns.width()];
        self.columns.fill(Rows::New(x, &[0]), &mut similarities)?;
        if let Some(diagonal) = &self.diagonal {
            let own = self.gram.diagonal(Rows::New(x, &[0]))?[0];
            for (k, other) in similarities.iter_mut().zip(diagonal) {
                *k = if own + other > 0.0 { 2.0 * *k / (own + other) } else { 0.0 };
            }
        }
        let mut ranked: Vec<_> =
            self.positions.iter().map(|&at| at as usize).zip(similarities).collect();
        ranked.sort_falling(|&(_, similarity)| similarity);
        let mut features = Vec::from_iter(features);
        features.sort_falling(|feature| feature.share.abs());
        let mut columns = Vec::from_iter(features.iter().take(MOST_COLUMNS).map(|f| f.column));
        columns.sort_unstable();

        let row = |support_vector: usize| Some(self.model.support()?[support_vector] as usize);
        let neighbour = |(support_vector, similarity): (usize, f64)| {
            let own = self.model.support_vectors().select(&[support_vector as u32]);
            Neighbour {
                support_vector,
                row: row(support_vector),
                similarity,
                label: self.label(support_vector, choice),
                contents: self
                    .players
                    .as_ref()
                    .map_or(Vec::new(), |all| all.contents(&own, &columns)),
            }
        };
        Ok(ranked.into_iter().take(count).map(neighbour).collect())
    }

    fn label(&self, support_vector: usize, choice: Choice) -> Option<Label> {
        let (model, targets) = (self.model, self.model.record().support_targets.as_ref()?);
        let Choice::Function(target) = choice else {
            return model.classes().get(*targets.get(support_vector)? as usize).cloned();
        };
        let value = *targets.get(support_vector * model.intercepts().len() + target)?;
        let scaling = model.preparation().and_then(|steps| steps.targets().get(target));
        Some(Label::Number(scaling.map_or(value, |scaling| denoised(value, scaling.shift))))
    }
}
