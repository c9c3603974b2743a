//! Kernels that are a product over columns, such as RBF and Laplacian.
//!
//! Each support vector and background row gives a product game, which `mercer_simd::Games` plays
//! exactly. A column in which the two rows agree only scales that game, so it takes no part.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use mercer_simd::{Games, Measure, STRIP, Strip, add_terms, decay};

use super::function::Function;
use super::players::{Players, Shares};
use super::terms::Leaf;
use crate::context::Context;
use crate::parallel::*;
use crate::{Result, Row, Samples};

/// The background rows of one round, which bounds the columns in play where rows are sparse.
const ROUND_ROWS: usize = 128;

/// exp(−rate × measure) over the columns that a leaf reads.
pub(super) struct Rate {
    leaf: Leaf,
    decay: (Measure, f64),
}

pub(super) struct Product<'a> {
    pub(super) function: &'a Function<'a>,
    pub(super) factor: f64,
    pub(super) rates: Vec<Rate>,
    pub(super) background: &'a Samples,
    pub(super) context: &'a Context,
}

/// The row and some of the background, over the columns in which any of them has a value.
struct Round {
    columns: Vec<u32>,
    x: Vec<f64>,
    /// Each background row, and the slots at which it differs from `x`.
    others: Vec<(Vec<f64>, Vec<usize>)>,
    slots: Vec<Slot>,
}

/// A player of a round.
struct Slot {
    player: usize,
    /// Positions in the round's columns, each with a decay that applies there.
    terms: Vec<(usize, (Measure, f64))>,
}

impl Product<'_> {
    /// The rates of `leaves`, if each is an exponential of a sum over columns.
    pub(super) fn rates(leaves: &[Leaf]) -> Option<Vec<Rate>> {
        let rate = |leaf: &Leaf| {
            let (measure, mercer_simd::Function::Decay { gamma }) = leaf.node.formula()? else {
                return None;
            };
            Some(Rate { leaf: leaf.clone(), decay: (measure, gamma * leaf.power) })
        };
        leaves.iter().map(rate).collect()
    }

    pub(super) fn play(&self, x: Row, players: &Players, shares: &mut Shares) -> Result<()> {
        let (rows, weight) = (self.background.rows(), self.factor / self.background.rows() as f64);
        for start in (0..rows).step_by(ROUND_ROWS) {
            let round = self.round(x, start..rows.min(start + ROUND_ROWS), players);
            let strips = self.function.beta.par_chunks(STRIP).enumerate().map(|(strip, beta)| {
                self.context.check().map(|()| self.play_strip(&round, strip * STRIP, beta))
            });
            let strips = strips.collect::<Result<Vec<_>>>()?;
            for (at, slot) in round.slots.iter().enumerate() {
                let sum: f64 = strips.iter().map(|strip| strip[at]).sum();
                *shares.entry(slot.player).or_default() += weight * sum;
            }
        }
        Ok(())
    }

    fn decays(&self, column: u32) -> impl Iterator<Item = (Measure, f64)> {
        self.rates.iter().filter(move |rate| rate.leaf.reads_number(column)).map(|rate| rate.decay)
    }

    fn round(&self, x: Row, rows: Range<usize>, players: &Players) -> Round {
        let others = || rows.clone().map(|row| self.background.numbers().row(row));
        let mut columns = BTreeSet::from_iter(x.non_zeros().iter().map(|entry| entry.0));
        if self.background.numbers().is_sparse() {
            columns.extend(others().flat_map(Row::non_zeros).map(|entry| entry.0));
        } else {
            columns.extend(0..self.background.numbers().columns() as u32);
        }
        let columns = Vec::from_iter(columns);
        let mut terms = BTreeMap::<usize, Vec<_>>::new();
        for (at, &column) in columns.iter().enumerate() {
            let own = terms.entry(players.of_number(column)).or_default();
            own.extend(self.decays(column).map(|decay| (at, decay)));
        }
        let slots = Vec::from_iter(terms.into_iter().map(|(player, terms)| Slot { player, terms }));
        let values = |row: Row| Vec::from_iter(columns.iter().map(|&j| row.get(j as usize)));
        let x = values(x);
        let others = others().map(values).map(|other| {
            let differs = |slot: &usize| slots[*slot].terms.iter().any(|t| other[t.0] != x[t.0]);
            let active = (0..slots.len()).filter(differs).collect();
            (other, active)
        });
        Round { others: others.collect(), columns, x, slots }
    }

    /// The shares of the round's slots under the support vectors from `first` on.
    fn play_strip(&self, round: &Round, first: usize, beta: &[f64]) -> Vec<f64> {
        let isa = self.context.isa;
        let (columns, elsewhere) = self.unpack(round, first..first + beta.len());
        let exponent = |slot: &Slot, row: &[f64], sums: &mut Strip| {
            *sums = [0.0; STRIP];
            for &(at, rate) in &slot.terms {
                add_terms(isa, rate, &columns[at], row[at], sums);
            }
        };
        let mut exponents = vec![[0.0; STRIP]; round.slots.len()];
        round.slots.iter().zip(&mut exponents).for_each(|(slot, e)| exponent(slot, &round.x, e));
        let mut factors = exponents.clone();
        decay(isa, &mut factors);

        let (mut games, mut shares) = (Games::default(), Vec::new());
        let mut totals = vec![0.0; round.slots.len()];
        for (other, active) in &round.others {
            let (mut fixed, mut playing) = ([elsewhere], active.iter().peekable());
            for (slot, exponent) in exponents.iter().enumerate() {
                if playing.next_if_eq(&&slot).is_none() {
                    fixed[0].iter_mut().zip(exponent).for_each(|(sum, more)| *sum += more);
                }
            }
            decay(isa, &mut fixed);
            let weights = std::array::from_fn(|i| beta.get(i).map_or(0.0, |c| c * fixed[0][i]));
            games.present.clear();
            games.present.extend(active.iter().map(|&slot| factors[slot]));
            games.absent.resize(active.len(), [0.0; STRIP]);
            for (&slot, sums) in active.iter().zip(&mut games.absent) {
                exponent(&round.slots[slot], other, sums);
            }
            decay(isa, &mut games.absent);
            shares.resize(active.len(), 0.0);
            games.play(isa, &weights, &mut shares);
            active.iter().zip(&shares).for_each(|(&slot, share)| totals[slot] += share);
        }
        totals
    }

    /// Some support vectors' values in the round's columns, and their exponent over all others.
    fn unpack(&self, round: &Round, rows: Range<usize>) -> (Vec<Strip>, Strip) {
        let (mut columns, mut elsewhere) = (vec![[0.0; STRIP]; round.columns.len()], [0.0; STRIP]);
        for (lane, row) in rows.enumerate() {
            self.function.basis.numbers().row(row).for_each(|column, value| {
                // In dense rows, a column is at its own position.
                let (guess, column) = (column, column as u32);
                let is_there = round.columns.get(guess) == Some(&column);
                match if is_there { Ok(guess) } else { round.columns.binary_search(&column) } {
                    Ok(at) => columns[at][lane] = value,
                    Err(_) => self.decays(column).for_each(|(measure, rate)| {
                        elsewhere[lane] += rate * measure.term(value, 0.0);
                    }),
                }
            });
        }
        (columns, elsewhere)
    }
}
