//! The user's columns as the players of a game: which there are, and how they read.

use std::collections::{BTreeMap, BTreeSet};

use super::FeatureShare;
use crate::data::{Added, Field, Input, Place, Step, iso_date};
use crate::{Model, Preparation, Samples};

/// Shapley values by the position of the user's column.
pub(super) type Shares = BTreeMap<usize, f64>;

/// About how many columns an explanation of a row of `x` lists.
pub(super) fn most(x: &Samples) -> usize {
    let stored = x.numbers().sparse_parts().map(|parts| 100 * parts.2.len() / x.rows().max(1));
    stored.unwrap_or(usize::MAX).min(x.numbers().columns()) + x.blocks().len()
}

pub(super) struct Players<'a> {
    preparation: Option<&'a Preparation>,
    fields: &'a [Field],
    width: usize,
    /// The player of each column of the numbers, where there are fields.
    owners: Vec<usize>,
}

impl<'a> Players<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let basis = model.support_vectors();
        let fields: &[Field] = basis.fields().map_or(&[], |fields| fields);
        let width = basis.numbers().columns();
        let mut owners = vec![0; if fields.is_empty() { 0 } else { width }];
        for (player, field) in fields.iter().enumerate() {
            if let Place::Numbers(span) = &field.place {
                owners[span.clone()].fill(player);
            }
        }
        Self { preparation: model.preparation(), fields, width, owners }
    }

    pub(super) fn of_number(&self, column: u32) -> usize {
        let column = column as usize;
        // A sparse row may be wider than the training rows.
        let beyond = || column - self.owners.len() + self.fields.len();
        self.owners.get(column).copied().unwrap_or_else(beyond)
    }

    pub(super) fn of_block(&self, index: usize) -> usize {
        let field = self.fields.iter().position(|field| field.place == Place::Block(index));
        field.unwrap_or(self.width + index)
    }

    pub(super) fn name(&self, player: usize) -> String {
        match (self.fields.get(player), self.preparation.map(Preparation::input)) {
            (Some(field), _) => field.name.clone(),
            (_, Some(Input::Indexed(indexed))) => format!("x{}", player + indexed.base as usize),
            _ => format!("x{}", player + 1),
        }
    }

    /// Each player's share, beside its name and what the one row of `x` holds there.
    pub(super) fn describe(
        &self,
        x: &Samples,
        background: &Samples,
        shares: &Shares,
    ) -> Vec<FeatureShare> {
        let mut places = BTreeMap::new();
        for (player, field) in self.fields.iter().enumerate() {
            if !matches!(&field.place, Place::Numbers(span) if span.is_empty()) {
                places.insert(player, field.place.clone());
            }
        }
        let mut columns = BTreeSet::new();
        if x.numbers().is_sparse() {
            let stored = background.numbers().sparse_parts().map(|parts| parts.1);
            columns.extend(x.numbers().row(0).non_zeros().iter().map(|entry| entry.0));
            columns
                .extend(stored.map_or_else(|| (0..self.width as u32).collect(), <[u32]>::to_vec));
        } else {
            columns.extend(0..self.width as u32);
        }
        for column in columns {
            let alone = Place::Numbers(column as usize..column as usize + 1);
            places.entry(self.of_number(column)).or_insert(alone);
        }
        places
            .extend((0..x.blocks().len()).map(|index| (self.of_block(index), Place::Block(index))));
        let feature = |(column, place): (usize, Place)| FeatureShare {
            column,
            name: self.name(column),
            value: self.value(column, &place, x),
            share: shares.get(&column).copied().unwrap_or(0.0),
        };
        places.into_iter().map(feature).collect()
    }

    fn value(&self, player: usize, place: &Place, x: &Samples) -> String {
        let (row, span) = match place {
            Place::Block(index) => return x.blocks()[*index].show_row(0),
            Place::Numbers(span) => (x.numbers().row(0), span.clone()),
        };
        let Some(preparation) = self.preparation else { return spelled(row.get(span.start), 0.0) };
        let is_marked = |added: &[Added]| {
            let mark = added.iter().position(|&added| added == Added::Missing);
            mark.is_some_and(|at| row.get(span.start + 1 + at) != 0.0)
        };
        let scaler = match preparation.columns().get(player).map(|column| &column.step) {
            Some(Step::Category(levels)) => {
                let level = span.clone().zip(levels).find(|(column, _)| row.get(*column) != 0.0);
                return level.map_or("(none)".into(), |(_, level)| level.clone());
            }
            Some(Step::Number { added, .. }) if is_marked(added) => return "(missing)".into(),
            Some(Step::Number { scaler, is_date: true, .. }) => {
                return iso_date(scaler.undo(row.get(span.start)));
            }
            Some(Step::Number { scaler, .. }) => scaler.clone(),
            _ => preparation.scaler(span.start),
        };
        let scaled = row.get(span.start);
        match scaler.is_affine() {
            true => spelled(scaler.undo(scaled), scaler.affine.shift),
            false => spelled(scaler.undo_roundly(scaled, 4.0 * f64::EPSILON), 0.0),
        }
    }
}

/// `value` without the rounding noise that undoing a shift of this size leaves in it.
fn spelled(value: f64, shift: f64) -> String {
    let value = if value.abs() < 1e-13 * shift.abs() { 0.0 } else { value };
    let value: f64 = format!("{value:.10e}").parse().unwrap_or(value);
    let plain = value == 0.0 || (1e-5..1e16).contains(&value.abs());
    if plain { (value + 0.0).to_string() } else { format!("{value:e}") }
}
