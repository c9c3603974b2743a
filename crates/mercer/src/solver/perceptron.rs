//! The perceptron in dual form: f = Σ αᵢ yᵢ (k(xᵢ, ·) + 1), where αᵢ counts the mistakes on row i.
//!
//! Every row's score is kept. Rows are visited a block at a time, so that a mistake needs only the
//! block's own kernel values at once, and the block's mistakes reach the other rows in one pass.

use super::vectors::add_scaled;
use super::watch::overflow;
use super::{Report, Status};
use crate::Result;
use crate::context::Context;
use crate::gram::{Gram, Precision, Rows};
use crate::random::Random;

const BLOCK: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub(crate) max_iter: u64,
    pub(crate) average: bool,
    pub(crate) shuffle: bool,
    pub(crate) intercept: bool,
}

/// Two classes of rows, in the order of an epoch that is not shuffled.
pub(crate) struct Problem {
    pub(crate) rows: Vec<u32>,
    /// A row's weight, which counts as that many visits in a row, with the sign of its class.
    pub(crate) signed_weights: Vec<f64>,
    /// Shuffling keeps neighbours together if they have the same key.
    pub(crate) keys: Vec<u64>,
}

pub(crate) struct Solution {
    /// αᵢ yᵢ for each row of the problem.
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercept: f64,
    pub(crate) report: Report,
}

pub(crate) fn solve(
    gram: &dyn Gram,
    problem: &Problem,
    rules: Rules,
    context: &Context,
) -> Result<Solution> {
    let (rows, weights) = (&problem.rows, &problem.signed_weights);
    let (n, constant) = (rows.len(), f64::from(rules.intercept));
    let everything = gram.columns(rows, Precision::Double)?;
    let positions: Vec<usize> = (0..n).collect();
    let mut runs: Vec<_> =
        positions.chunk_by(|&a, &b| problem.keys[a] == problem.keys[b]).collect();
    let mut random = Random::new(context.seed());

    let (mut coefficients, mut scores) = (vec![0.0; n], vec![0.0; n]);
    // The average over all visits is the last value less Σ step · (visits before it) / visits.
    let (mut delays, mut visits) = (vec![0.0; n], 0.0);
    let (mut epochs, mut evaluations, mut intercept) = (0, 0, 0.0);
    let mut tile = Vec::new();
    let mut iterate = || loop {
        if epochs == rules.max_iter {
            return Ok(Status::IterationLimit);
        }
        epochs += 1;
        if rules.shuffle {
            random.shuffle(&mut runs);
        }
        let mut flawless = true;
        for block in runs.concat().chunks(BLOCK) {
            context.check()?;
            let mut local: Vec<f64> = block.iter().map(|&i| scores[i] + intercept).collect();
            if block.iter().zip(&local).all(|(&i, score)| weights[i].signum() * score > 0.0) {
                visits += block.iter().map(|&i| weights[i].abs()).sum::<f64>();
                continue;
            }
            flawless = false;
            let members: Vec<u32> = block.iter().map(|&i| rows[i]).collect();
            tile.resize(block.len() * block.len(), 0.0);
            gram.columns(&members, Precision::Double)?.fill(Rows::Own(&members), &mut tile)?;
            tile.iter_mut().for_each(|value| *value += constant);
            let (mut mistaken, mut steps) = (Vec::new(), Vec::new());
            for (at, (&i, values)) in block.iter().zip(tile.chunks(block.len())).enumerate() {
                let (sign, weight) = (weights[i].signum(), weights[i].abs());
                if sign * local[at] <= 0.0 {
                    let needed = (-sign * local[at] / values[at]).floor() + 1.0;
                    let count = if values[at] > 0.0 { weight.min(needed) } else { weight };
                    let whole = count.floor();
                    coefficients[i] += sign * count;
                    delays[i] += sign * (count * visits + whole * (count - 0.5 * (whole + 1.0)));
                    intercept += sign * count * constant;
                    add_scaled(&mut local, sign * count, values);
                    mistaken.push(rows[i]);
                    steps.push(sign * count);
                }
                visits += weight;
            }
            everything.add_weighted_rows(Rows::Own(&mistaken), &steps, &mut scores)?;
            evaluations += (tile.len() + mistaken.len() * n) as u64;
            if context.out_of_time() {
                break;
            }
        }
        context.progress("training", epochs as f64 / rules.max_iter as f64, None);
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(overflow());
        } else if flawless {
            return Ok(Status::Converged);
        } else if context.out_of_time() {
            return Ok(Status::TimeLimit);
        }
    };
    let status = context.in_time(iterate())?.unwrap_or(Status::TimeLimit);
    if rules.average && visits > 0.0 {
        add_scaled(&mut coefficients, -1.0 / visits, &delays);
        intercept = constant * coefficients.iter().sum::<f64>();
    }
    let (iterations, kernel_evaluations) = (Some(epochs), Some(evaluations));
    let report = Report { status, iterations, kernel_evaluations, ..Report::default() };
    Ok(Solution { coefficients, intercept, report })
}
