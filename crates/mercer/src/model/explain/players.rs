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

/// Some of a model's columns that the user knows as one, since a pipeline made them of it.
#[derive(Clone, Debug)]
pub struct ColumnGroup {
    /// The user's name for it.
    pub name: String,
    /// Their positions among the model's columns.
    pub columns: Vec<usize>,
}

pub(super) struct Players<'a> {
    preparation: Option<&'a Preparation>,
    fields: &'a [Field],
    width: usize,
    /// The field of each column of the numbers, where there are fields.
    owners: Vec<usize>,
    /// The players, if they are not the model's own columns.
    groups: &'a [ColumnGroup],
    group_of: BTreeMap<usize, usize>,
}

impl<'a> Players<'a> {
    pub(super) fn new(model: &'a Model, groups: &'a [ColumnGroup]) -> Self {
        let basis = model.support_vectors();
        let fields: &[Field] = basis.fields().map_or(&[], |fields| fields);
        let width = basis.numbers().columns();
        let mut owners = vec![0; if fields.is_empty() { 0 } else { width }];
        for (player, field) in fields.iter().enumerate() {
            if let Place::Numbers(span) = &field.place {
                owners[span.clone()].fill(player);
            }
        }
        let members = groups.iter().enumerate();
        let group_of = members.flat_map(|(at, group)| group.columns.iter().map(move |&j| (j, at)));
        let (preparation, group_of) = (model.preparation(), group_of.collect());
        Self { preparation, fields, width, owners, groups, group_of }
    }

    pub(super) fn of_number(&self, column: u32) -> usize {
        self.of_column(self.column_of_number(column))
    }

    pub(super) fn of_block(&self, index: usize) -> usize {
        self.of_column(self.column_of_block(index))
    }

    fn of_column(&self, column: usize) -> usize {
        self.group_of.get(&column).copied().unwrap_or(self.groups.len() + column)
    }

    fn column_of_number(&self, column: u32) -> usize {
        let column = column as usize;
        // A sparse row may be wider than the training rows.
        let beyond = || column - self.owners.len() + self.fields.len();
        self.owners.get(column).copied().unwrap_or_else(beyond)
    }

    fn column_of_block(&self, index: usize) -> usize {
        let field = self.fields.iter().position(|field| field.place == Place::Block(index));
        field.unwrap_or(self.width + index)
    }

    pub(super) fn name(&self, player: usize) -> String {
        let Some(column) = player.checked_sub(self.groups.len()) else {
            return self.groups[player].name.clone();
        };
        match (self.fields.get(column), self.preparation.map(Preparation::input)) {
            (Some(field), _) => field.name.clone(),
            (_, Some(Input::Indexed(indexed))) => format!("x{}", column + indexed.base as usize),
            _ => format!("x{}", column + 1),
        }
    }

    /// Each player's share, beside its name and what the one row of `x` holds there. What a
    /// pipeline was given is not known here, and is left empty.
    pub(super) fn describe(
        &self,
        x: &Samples,
        background: &Samples,
        shares: &Shares,
    ) -> Vec<FeatureShare> {
        let feature = |column: usize, value: String| FeatureShare {
            column,
            name: self.name(column),
            value,
            share: shares.get(&column).copied().unwrap_or(0.0),
        };
        let places = self.places(x, background).into_iter();
        if self.groups.is_empty() {
            return places.map(|(at, place)| feature(at, self.value(at, &place, x))).collect();
        }
        let groups = BTreeSet::from_iter(places.map(|(column, _)| self.of_column(column)));
        groups.into_iter().map(|group| feature(group, String::new())).collect()
    }

    /// The name of each of `columns`, and what the one row of `x` holds there.
    pub(super) fn contents(&self, x: &Samples, columns: &[usize]) -> Vec<(String, String)> {
        let places = self.places(x, x);
        let content = |&column: &usize| {
            let alone = Place::Numbers(column..column + 1);
            (self.name(column), self.value(column, places.get(&column).unwrap_or(&alone), x))
        };
        columns.iter().map(content).collect()
    }

    /// Where each column is. Of sparse rows, those that hold only zeros are left out.
    fn places(&self, x: &Samples, background: &Samples) -> BTreeMap<usize, Place> {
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
            places.entry(self.column_of_number(column)).or_insert(alone);
        }
        let blocks = 0..x.blocks().len();
        places.extend(blocks.map(|index| (self.column_of_block(index), Place::Block(index))));
        places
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
pub(super) fn denoised(value: f64, shift: f64) -> f64 {
    let value = if value.abs() < 1e-13 * shift.abs() { 0.0 } else { value };
    format!("{value:.10e}").parse().unwrap_or(value)
}

fn spelled(value: f64, shift: f64) -> String {
    let value = denoised(value, shift);
    let plain = value == 0.0 || (1e-5..1e16).contains(&value.abs());
    if plain { (value + 0.0).to_string() } else { format!("{value:e}") }
}
