//! Divides what each sample adds to a prediction among the nodes that make it like the row.

use hashbrown::HashMap;

use super::dictionary::{Numbering, Tag};
use super::{Substructures, entries_of, for_each_part};
use crate::{Result, Samples, cancel};

impl Substructures {
    /// The share of each node of the one row of `x` in the sum of `contributions`, which has one
    /// for each sample.
    ///
    /// A contribution goes to the parts that its sample shares with the row, as each counts in
    /// their overlap, or evenly to all nodes if it shares none. A part passes its share to its
    /// roots or ends.
    pub(crate) fn node_shares(&self, x: &Samples, contributions: &[f64]) -> Result<Vec<f64>> {
        let numbering = &mut Numbering::after(&self.dictionary);
        let own = HashMap::<_, _>::from_iter(entries_of(self.kind, x, 0, numbering)?);
        let (mut credits, mut unowned) = (HashMap::<u32, f64>::new(), 0.0);
        for (sample, contribution) in contributions.iter().enumerate() {
            cancel::check()?;
            let mut shared = self.counts.row(sample).non_zeros();
            shared.retain_mut(|(column, count)| own.get(column).map(|own| *count *= own).is_some());
            let overlap: f64 = shared.iter().map(|entry| entry.1).sum();
            unowned += if shared.is_empty() { *contribution } else { 0.0 };
            for (column, product) in shared {
                *credits.entry(self.part(column)).or_default() += contribution * product / overlap;
            }
        }
        let mut occurrences = HashMap::<u32, f64>::new();
        let count = |part, _| *occurrences.entry(part).or_default() += 1.0;
        let nodes = for_each_part(self.kind, x, 0, numbering, count)?;
        let mut shares = vec![unowned / nodes as f64; nodes];
        for_each_part(self.kind, x, 0, numbering, |part, ends| {
            let each = credits.get(&part).map_or(0.0, |credit| credit / occurrences[&part]);
            ends.into_iter().for_each(|node| shares[node] += each / 2.0);
        })?;
        Ok(shares)
    }

    /// The part that a column of the counts is about.
    fn part(&self, column: u32) -> u32 {
        match *self.dictionary.key(column) {
            [tag, part, _] if tag == Tag::Repeat as u32 => part,
            _ => column,
        }
    }
}
