//! Kernels that are a sum over columns. A column's Shapley value is then what it adds for this row
//! less what it adds on average, which for the linear kernel is wⱼ (xⱼ − mean of the background).

use std::collections::BTreeMap;

use mercer_simd::Measure;

use super::function::Function;
use super::players::{Players, Shares};
use super::terms::Leaf;
use crate::{Row, Samples};

pub(super) struct Additive {
    /// A measure whose term is 0 where either value is.
    measure: Measure,
    /// For each column, the values of the support vectors with their coefficients.
    terms: BTreeMap<u32, Vec<(f64, f64)>>,
    /// What each column adds on average over the background.
    means: BTreeMap<u32, f64>,
}

impl Additive {
    pub(super) fn new(
        function: &Function,
        factor: f64,
        measure: Measure,
        leaf: &Leaf,
        background: &Samples,
    ) -> Self {
        let mut game = Self { measure, terms: BTreeMap::new(), means: BTreeMap::new() };
        for (row, beta) in function.beta.iter().enumerate() {
            let entries = function.basis.numbers().row(row).non_zeros().into_iter();
            for (column, value) in entries.filter(|entry| leaf.reads_number(entry.0)) {
                let terms = game.terms.entry(column).or_default();
                match terms.first_mut() {
                    // Products add up to the one term wⱼ.
                    Some((w, _)) if measure == Measure::Dot => *w += factor * beta * value,
                    None if measure == Measure::Dot => terms.push((factor * beta * value, 1.0)),
                    _ => terms.push((value, factor * beta)),
                }
            }
        }
        for row in 0..background.rows() {
            for (column, value) in background.numbers().row(row).non_zeros() {
                let added = game.added(column, value) / background.rows() as f64;
                *game.means.entry(column).or_default() += added;
            }
        }
        game
    }

    fn added(&self, column: u32, value: f64) -> f64 {
        let terms = self.terms.get(&column).into_iter().flatten();
        terms.map(|&(own, weight)| weight * self.measure.term(own, value)).sum()
    }

    pub(super) fn play(&self, x: Row, players: &Players, shares: &mut Shares) {
        let own = x.non_zeros().into_iter().map(|(j, value)| (j, self.added(j, value)));
        for (column, share) in own.chain(self.means.iter().map(|(&j, mean)| (j, -mean))) {
            *shares.entry(players.of_number(column)).or_default() += share;
        }
    }
}
