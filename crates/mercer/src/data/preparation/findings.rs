//! What preparing had to make up, counted over any number of batches.

use std::collections::BTreeMap;

const ITEMS_SHOWN: usize = 8;

/// The gaps and new categories that were met.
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

    /// What to tell the user.
    pub fn notices(&self) -> Vec<String> {
        let gaps = |count: fn(&Tally) -> usize, fate: &str| {
            let with_gaps = || self.columns.values().filter(|tally| count(tally) > 0);
            let each = listed(with_gaps().map(|t| format!("{} in {:?}", count(t), t.name)));
            let total: usize = with_gaps().map(count).sum();
            (total > 0).then(|| format!("{total} {} {fate}: {each}", plural(total, "gap")))
        };
        let by_position = "columns are matched by position, as the names on one side are unknown";
        let mut notices: Vec<String> = [
            self.matched_by_position.then(|| by_position.into()),
            gaps(|tally| tally.filled, "filled with the training mean"),
            gaps(|tally| tally.blank, "taken as no category or no text"),
        ]
        .into_iter()
        .flatten()
        .collect();
        for Tally { name, new_rows, new_categories, .. } in self.columns.values() {
            if *new_rows > 0 {
                notices.push(format!(
                    "column {name:?} has a new category in {new_rows} {}, such as {}; it counts as \
                     none of the known ones",
                    plural(*new_rows, "row"),
                    listed(new_categories.iter().map(|category| format!("{category:?}")))
                ));
            }
        }
        notices
    }
}

fn plural(count: usize, noun: &str) -> String {
    format!("{noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few of `items`, and how many more there are.
pub(super) fn listed(mut items: impl Iterator<Item = String>) -> String {
    let shown = items.by_ref().take(ITEMS_SHOWN).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
