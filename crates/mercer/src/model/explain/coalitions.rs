//! Shapley values for any kernel, from its values on rows that mix the row with a background row.
//!
//! Where the two differ in few columns, every coalition is tried. Otherwise the values are
//! estimated from random orderings, each with its reverse; they still add up exactly.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::function::Function;
use super::kernel_sum::KernelSum;
use super::players::{Players, Shares};
use super::terms::Term;
use crate::context::Context;
use crate::data::Block;
use crate::kernel::binomial;
use crate::parallel::*;
use crate::random::Random;
use crate::{Matrix, Result, Samples};

/// The mixed rows that exact values may take, over the whole background.
const EXACT_BUDGET: usize = 1 << 17;
/// About the mixed rows that an estimate takes, or two orderings for each background row if more.
const ESTIMATE_BUDGET: usize = 40_000;
/// With this few players, every coalition costs little more than two orderings.
const ALWAYS_EXACT: usize = 4;
const ROWS_AT_A_TIME: usize = 512;

pub(super) struct Coalitions<'a> {
    term: Term,
    kernel_sum: KernelSum,
    background: &'a Samples,
    /// The term's value on each background row.
    starts: Vec<f64>,
    basis: &'a Samples,
    context: &'a Context,
}

/// The row and one background row.
struct Pair<'a> {
    game: &'a Coalitions<'a>,
    /// The players in which they differ, in order.
    players: Vec<usize>,
    /// Each column with the slot of its player, its value in the background and that in the row.
    numbers: Vec<(u32, Option<usize>, [f64; 2])>,
    /// Each other column with the slot of its player. Its two rows are the background's and the row's.
    blocks: Vec<(Option<usize>, Arc<dyn Block>)>,
    width: usize,
    /// The term's value on the background row and on the row.
    ends: [f64; 2],
}

impl<'a> Coalitions<'a> {
    pub(super) fn new(
        term: Term,
        function: &'a Function,
        background: &'a Samples,
        context: &'a Context,
    ) -> Result<Self> {
        let kernel_sum = function.sum_with(&term.kernel)?;
        let starts = kernel_sum.values(background, context)?;
        Ok(Self { term, kernel_sum, background, starts, basis: &function.basis, context })
    }

    pub(super) fn play(&self, x: &Samples, players: &Players, shares: &mut Shares) -> Result<bool> {
        let (rows, end) = (self.background.rows(), self.kernel_sum.values(x, self.context)?[0]);
        let most_exact = ((EXACT_BUDGET / rows).max(1).ilog2() as usize).max(ALWAYS_EXACT);
        let play = |row: usize| {
            let pair = self.pair(x, row, end, players);
            let exact = pair.players.len() <= most_exact;
            let values = if exact {
                pair.enumerate()?
            } else {
                let orderings = (ESTIMATE_BUDGET / (2 * rows * pair.players.len())).max(1);
                let seed = self.context.seed().wrapping_add((row as u64) << 32);
                pair.estimate(orderings, &mut Random::new(seed))?
            };
            Ok((pair.players, values, exact))
        };
        let played = (0..rows).into_par_iter().map(play).collect::<Result<Vec<_>>>()?;
        for (player, value) in played.iter().flat_map(|game| game.0.iter().zip(&game.1)) {
            *shares.entry(*player).or_default() += value / rows as f64;
        }
        Ok(played.iter().all(|game| game.2))
    }

    fn pair<'p>(&'p self, x: &'p Samples, row: usize, end: f64, all: &Players) -> Pair<'p> {
        let rows = [self.background.numbers().row(row), x.numbers().row(0)];
        let columns = BTreeSet::from_iter(rows.iter().flat_map(|r| r.non_zeros()).map(|e| e.0));
        let numbers = || columns.iter().map(|&j| (j, rows.map(|row| row.get(j as usize))));
        let blocks = || self.background.blocks().iter().zip(x.blocks()).enumerate();
        let leaves = || self.term.leaves.iter();
        let by_number = numbers()
            .filter(|(j, [a, b])| a != b && leaves().any(|leaf| leaf.reads_number(*j)))
            .map(|(j, _)| all.of_number(j));
        let by_block = blocks()
            .filter(|(_, (other, own))| !other.row_equals(row, own.as_ref(), 0))
            .filter(|(index, (_, own))| leaves().any(|leaf| leaf.reads_block(*index, own.kind())))
            .map(|(index, _)| all.of_block(index));
        let players = Vec::from_iter(BTreeSet::from_iter(by_number.chain(by_block)));
        let slot = |player: usize| players.binary_search(&player).ok();
        let widths = [x, self.background, self.basis].map(|rows| rows.numbers().columns());
        Pair {
            game: self,
            numbers: numbers().map(|(j, values)| (j, slot(all.of_number(j)), values)).collect(),
            blocks: blocks()
                .map(|(index, (other, own))| {
                    (
                        slot(all.of_block(index)),
                        other.select(&[row as u32]).followed_by(own.as_ref()),
                    )
                })
                .collect(),
            players,
            width: widths.into_iter().max().unwrap_or(0),
            ends: [self.starts[row], end],
        }
    }
}

impl Pair<'_> {
    fn enumerate(&self) -> Result<Vec<f64>> {
        let count = self.players.len();
        let payoffs = self.payoffs((1 << count) - 1, |members, slot| members >> slot & 1 == 1)?;
        let others = (count as u32).saturating_sub(1);
        let weight = |size| 1.0 / (count as f64 * binomial(others, size));
        let weights: Vec<_> = (0..=others).map(weight).collect();
        let share = |slot: usize| {
            let without = (0..1usize << count).filter(|members| members >> slot & 1 == 0);
            let gain = |members: usize| payoffs[members | 1 << slot] - payoffs[members];
            without.map(|members| weights[members.count_ones() as usize] * gain(members)).sum()
        };
        Ok((0..count).map(share).collect())
    }

    fn estimate(&self, orderings: usize, random: &mut Random) -> Result<Vec<f64>> {
        let count = self.players.len();
        let (mut turns, mut shares) = (Vec::from_iter(0..count), vec![0.0; count]);
        for pass in 0..2 * orderings {
            if pass % 2 == 0 {
                random.shuffle(&mut turns);
            } else {
                turns.iter_mut().for_each(|turn| *turn = count - 1 - *turn);
            }
            let payoffs = self.payoffs(count, |joined, slot| turns[slot] < joined)?;
            for (share, &turn) in shares.iter_mut().zip(&turns) {
                *share += (payoffs[turn + 1] - payoffs[turn]) / (2 * orderings) as f64;
            }
        }
        Ok(shares)
    }

    /// The payoffs of coalitions 0, which is empty, to `last`, which is full. `holds(coalition, slot)`
    /// says who is in those between.
    fn payoffs(&self, last: usize, holds: impl Fn(usize, usize) -> bool) -> Result<Vec<f64>> {
        let side =
            |coalition, slot: Option<usize>| slot.is_some_and(|s| holds(coalition, s)) as usize;
        let (Coalitions { kernel_sum, basis, context, .. }, mut payoffs) =
            (self.game, vec![self.ends[0]]);
        for start in (1..last).step_by(ROWS_AT_A_TIME) {
            let some = || start..last.min(start + ROWS_AT_A_TIME);
            let row =
                |c| self.numbers.iter().map(move |(j, slot, both)| (*j, both[side(c, *slot)]));
            let mut numbers = Matrix::from_entries(self.width, some().map(row));
            if !basis.numbers().is_sparse() && self.width == basis.numbers().columns() {
                numbers = Matrix::from_finite(numbers.rows(), self.width, numbers.to_vec());
            }
            let blocks = self.blocks.iter().map(|(slot, both)| {
                both.select(&Vec::from_iter(some().map(|c| side(c, *slot) as u32)))
            });
            let mixed = basis.with_values(numbers, blocks.collect())?;
            payoffs.extend(kernel_sum.values(&mixed, context)?);
        }
        payoffs.push(self.ends[1]);
        Ok(payoffs)
    }
}
