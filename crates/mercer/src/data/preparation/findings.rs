//! The missing values and new categories that preparation met, counted over any number of batches.

use std::collections::BTreeMap;

use crate::words::{ITEMS_SHOWN, counted, listed, quoted};

/// The missing values and new categories that were met.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// By the column's position in the training table.
    columns: BTreeMap<usize, Tally>,
    pub(super) matched_by_position: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    name: String,
    pub(super) filled: usize,
    pub(super) blank: usize,
    pub(super) new_rows: usize,
    new_categories: Vec<String>,
}

impl Tally {
    pub(super) fn meet(&mut self, category: &str) {
        if self.new_categories.len() < 3 && !self.new_categories.iter().any(|c| c == category) {
            self.new_categories.push(category.into());
        }
    }
}

impl Findings {
    pub(super) fn column(&mut self, at: usize, name: &str) -> &mut Tally {
        self.columns.entry(at).or_insert_with(|| Tally { name: name.into(), ..Tally::default() })
    }

    /// The rest, for a caller who has asked for missing values to be filled.
    pub fn without_missing_values(mut self) -> Self {
        self.columns.values_mut().for_each(|tally| (tally.filled, tally.blank) = (0, 0));
        self
    }

    /// What to tell the user.
    pub fn notices(&self) -> Vec<String> {
        let notice = |count: fn(&Tally) -> usize, fate: &str| {
            let affected = || self.columns.values().filter(|tally| count(tally) > 0);
            let each =
                listed(affected().map(|t| format!("{} in {:?}", count(t), t.name)), ITEMS_SHOWN);
            let total: usize = affected().map(count).sum();
            (total > 0).then(|| format!("{} {fate}: {each}", counted(total, "missing value")))
        };
        let by_position = "columns are matched by position, as the names on one side are unknown";
        let mut notices: Vec<String> = [
            self.matched_by_position.then(|| by_position.into()),
            notice(|tally| tally.filled, "filled with the training mean"),
            notice(|tally| tally.blank, "taken as no category or no text"),
        ]
        .into_iter()
        .flatten()
        .collect();
        for Tally { name, new_rows, new_categories, .. } in self.columns.values() {
            if *new_rows > 0 {
                notices.push(format!(
                    "column {name:?} has a new category in {}, such as {}; it counts as \
                     none of the known ones",
                    counted(*new_rows, "row"),
                    quoted(new_categories)
                ));
            }
        }
        notices
    }
}
