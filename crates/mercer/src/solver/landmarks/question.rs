//! What the solver asks of the rows, and how some rows answer. Answers add up.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::products::{add_symmetric_product, product};
use crate::context::Context;
use crate::gram::{Columns, Rows};
use crate::parallel::*;
use crate::random::scramble;
use crate::solver::loss::{Loss, beyond_margin};
use crate::solver::vectors::add_scaled;
use crate::{Error, Result, Samples};

/// The rows whose kernel values are held at a time, for the Hessian.
const HELD_ROWS: usize = 768;

/// What a function is to do for each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Goal {
    /// The squared hinge. A row's target is the number of its class; other classes take no part.
    Classes { c: f64, negative: f64, positive: f64 },
    /// The squared ε-insensitive loss.
    Values { c: f64, epsilon: f64 },
    /// The hinge at 0, rounded over `width`.
    Outliers { nu: f64, width: f64 },
}

impl Goal {
    fn loss(self, target: f64, weight: f64) -> Loss {
        match self {
            Self::Classes { c, positive, .. } => {
                Loss::new(beyond_margin(target == positive), c * weight, true)
            }
            Self::Values { c, epsilon } => {
                Loss::new((target - epsilon, target + epsilon), c * weight, true)
            }
            Self::Outliers { width, .. } => {
                Loss { low: 0.0, high: f64::INFINITY, stiffness: weight / width, cap: weight }
            }
        }
    }

    /// C, if the loss is flat for some scores, and otherwise 0.
    pub(super) fn kinked_cost(self) -> f64 {
        match self {
            Self::Classes { c, .. } => c,
            Self::Values { c, epsilon } if epsilon > 0.0 => c,
            _ => 0.0,
        }
    }

    /// The goal with C multiplied by `factor`.
    pub(super) fn times(mut self, factor: f64) -> Self {
        if let Self::Classes { c, .. } | Self::Values { c, .. } = &mut self {
            *c *= factor;
        }
        self
    }

    fn concerns(self, target: f64) -> bool {
        match self {
            Self::Classes { negative, positive, .. } => target == negative || target == positive,
            _ => true,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Question {
    pub(super) goal: Goal,
    /// The share of the rows that answer. A smaller share is part of any larger one.
    pub(super) share: f64,
    /// Asks for the upper triangle of the loss's Hessian, row after row. The other answer is minus
    /// its gradient, and then what [`take_totals`] returns.
    pub(super) hessian: bool,
    pub(super) coefficients: Vec<f64>,
    /// For the Hessian, a square matrix that each row is multiplied by before it is summed.
    pub(super) coordinates: Option<Vec<f64>>,
}

impl Question {
    /// The question as numbers, to send to another process.
    pub(crate) fn to_numbers(&self) -> Vec<f64> {
        let goal = match self.goal {
            Goal::Classes { c, negative, positive } => [0.0, c, negative, positive],
            Goal::Values { c, epsilon } => [1.0, c, epsilon, 0.0],
            Goal::Outliers { nu, width } => [2.0, nu, width, 0.0],
        };
        let coordinates = self.coordinates.as_deref().unwrap_or_default();
        [&goal[..], &[self.share, f64::from(self.hessian)], &self.coefficients, coordinates]
            .concat()
    }

    pub(crate) fn from_numbers(numbers: &[f64], landmarks: usize) -> Result<Self> {
        let (head, rest) = numbers.split_at_checked(6).ok_or_else(mismatch)?;
        let (coefficients, coordinates) =
            rest.split_at_checked(landmarks + 1).ok_or_else(mismatch)?;
        let goal = match *head {
            _ if ![0, coefficients.len().pow(2)].contains(&coordinates.len()) => {
                return Err(mismatch());
            }
            [0.0, c, negative, positive, ..] => Goal::Classes { c, negative, positive },
            [1.0, c, epsilon, ..] => Goal::Values { c, epsilon },
            [2.0, nu, width, ..] => Goal::Outliers { nu, width },
            _ => return Err(mismatch()),
        };
        Ok(Self {
            goal,
            share: head[4],
            hessian: head[5] != 0.0,
            coefficients: coefficients.to_vec(),
            coordinates: (!coordinates.is_empty()).then(|| coordinates.to_vec()),
        })
    }
}

/// Some of the training rows, facing the landmarks.
pub(crate) struct Shard<'a> {
    pub(crate) landmarks: &'a dyn Columns,
    /// About the processor cycles that one kernel value takes.
    pub(crate) cost: f64,
    pub(crate) samples: &'a Samples,
    pub(crate) targets: &'a [f64],
    pub(crate) weights: &'a [f64],
    /// Decides which rows belong to a share.
    pub(crate) seed: u64,
    pub(crate) context: &'a Context,
    /// How many times a row has met the landmarks.
    pub(crate) evaluated_rows: AtomicUsize,
}

impl Shard<'_> {
    pub(crate) fn answer(&self, question: &Question) -> Result<Vec<f64>> {
        let (m, goal) = (self.landmarks.width(), question.goal);
        let mut sums = vec![0.0; if question.hessian { (m + 1) * (m + 1) } else { m + 1 }];
        let mut totals = [0.0; 4];
        let (salt, limit) = (scramble(self.seed), (question.share * u64::MAX as f64) as u64);
        let mut asked = (0..self.samples.rows() as u32).filter(|&row| {
            scramble(salt ^ u64::from(row)) <= limit
                && self.weights[row as usize] > 0.0
                && goal.concerns(self.targets[row as usize])
        });
        let mut waiting = Vec::new();
        loop {
            let rows: Vec<u32> = asked.by_ref().take(self.step()).collect();
            if rows.is_empty() {
                break;
            }
            let (mut pulling, mut forces) = (Vec::new(), Vec::new());
            for (&row, score) in rows.iter().zip(self.scores(&rows, &question.coefficients)?) {
                let weight = self.weights[row as usize];
                let loss = goal.loss(self.targets[row as usize], weight);
                let (force, curvature) = (loss.force(score), loss.curvature(score));
                if question.hessian && curvature > 0.0 {
                    waiting.push((row, curvature.sqrt()));
                } else if !question.hessian && force != 0.0 {
                    pulling.push(row);
                    forces.push(force);
                }
                let terms = [loss.value(score), weight, f64::from(curvature > 0.0), curvature];
                add_scaled(&mut totals, 1.0, &terms);
            }
            if !pulling.is_empty() {
                self.landmarks.add_weighted_rows(
                    self.counted(&pulling),
                    &forces,
                    &mut sums[..m],
                )?;
                sums[m] += forces.iter().sum::<f64>();
            }
            let whole = waiting.len() / HELD_ROWS * HELD_ROWS;
            self.add_curvature(waiting.drain(..whole).as_slice(), question, &mut sums)?;
        }
        if !question.hessian {
            return Ok([&sums[..], &totals].concat());
        }
        self.add_curvature(&waiting, question, &mut sums)?;
        Ok(sums.chunks(m + 1).enumerate().map(|(j, row)| &row[j..]).collect::<Vec<_>>().concat())
    }

    /// f(x) + b on each of `rows`, where b is the last of `coefficients`.
    pub(crate) fn scores(&self, rows: &[u32], coefficients: &[f64]) -> Result<Vec<f64>> {
        let (beta, b) = coefficients.split_at(self.landmarks.width());
        let mut scores = vec![0.0; rows.len()];
        for (rows, out) in rows.chunks(self.step()).zip(scores.chunks_mut(self.step())) {
            self.context.check()?;
            self.landmarks.times(self.counted(rows), beta, out)?;
        }
        scores.iter_mut().for_each(|score| *score += b[0]);
        Ok(scores)
    }

    /// Adds a aᵀ for each row, where a is its kernel values and then 1, times the number beside it.
    fn add_curvature(
        &self,
        rows: &[(u32, f64)],
        question: &Question,
        upper: &mut [f64],
    ) -> Result<()> {
        let (m, held) = (self.landmarks.width(), rows.len().min(HELD_ROWS));
        let (mut values, mut scaled) = (vec![0.0; held * m], vec![0.0; held * (m + 1)]);
        for part in rows.chunks(HELD_ROWS) {
            self.context.check()?;
            let indices: Vec<u32> = part.iter().map(|row| row.0).collect();
            self.landmarks.fill(self.counted(&indices), &mut values[..part.len() * m])?;
            let lines = scaled.par_chunks_mut(m + 1).zip(values.par_chunks(m)).zip(part);
            lines.with_min_len(32).for_each(|((out, values), &(_, root))| {
                // Values that cannot matter are dropped, because subnormal products are slow.
                let kept = |k: f64| if k.abs() < 1e-140 { 0.0 } else { root * k };
                out.iter_mut().zip(values).for_each(|(slot, &k)| *slot = kept(k));
                out[m] = root;
            });
            let block = &scaled[..part.len() * (m + 1)];
            let turn = |u: &Vec<f64>| product(block, u, m + 1);
            let turned = question.coordinates.as_ref().map(turn).transpose()?;
            let block = turned.as_deref().unwrap_or(block);
            add_symmetric_product(upper, 1.0, (block, block), m + 1)?;
        }
        Ok(())
    }

    fn counted<'a>(&'a self, rows: &'a [u32]) -> Rows<'a> {
        self.evaluated_rows.fetch_add(rows.len(), Ordering::Relaxed);
        Rows::New(self.samples, rows)
    }

    fn step(&self) -> usize {
        let cycles_each = self.cost.max(1.0) * self.landmarks.width() as f64;
        Context::between_checks(cycles_each).clamp(64, 1 << 16)
    }
}

/// Takes the loss, the weight, the number of curved rows and their curvature off an answer.
pub(super) fn take_totals(answer: &mut Vec<f64>, landmarks: usize) -> Result<[f64; 4]> {
    let totals = answer.get(landmarks + 1..).and_then(|rest| rest.try_into().ok());
    answer.truncate(landmarks + 1);
    totals.ok_or_else(mismatch)
}

/// A square matrix whose upper triangle is `scale` times an answer.
pub(super) fn unpack(answer: Vec<f64>, width: usize, scale: f64) -> Result<Vec<f64>> {
    if answer.len() != width * (width + 1) / 2 {
        return Err(mismatch());
    }
    let (mut matrix, mut start) = (vec![0.0; width * width], 0);
    for (j, row) in matrix.chunks_mut(width).enumerate() {
        add_scaled(&mut row[j..], scale, &answer[start..]);
        start += width - j;
    }
    Ok(matrix)
}

fn mismatch() -> Error {
    Error::Data("a worker and the client disagree; install one release of mercer on both".into())
}
