//! A polynomial kernel on few columns has few features, and sums through them are far quicker than
//! sums of kernel values (Chang et al., 2010). With x̃ = (√|γ| x, √|c|),
//!
//! ```text
//! (γ⟨x, z⟩ + c)^degree = Σₘ aₘ m(x̃) m(z̃)
//! ```
//!
//! over the monomials m of that degree, where aₘ counts the orders of m's factors and has their signs.

use std::sync::{Arc, OnceLock};

use mercer_simd::{Aligned, Function, LINE, Measure, Monomials};

use super::dense::DensePlan;
use super::slots::Slots;
use super::{Formula, matrix_of, reserve_packed};
use crate::gram::{Columns, Primal, Rows};
use crate::kernel::{arrangements, for_each_tuple};
use crate::parallel::*;
use crate::threads::get_or_build;
use crate::{Matrix, Result, cancel};

/// With more, making a model's weights would hold up its first prediction.
const MOST_FEATURES: f64 = 32_768.0;
/// The cycles that a feature of one row takes: to add to the weights, and to multiply by them.
const CYCLES_TO_ADD: f64 = 0.4;
const CYCLES_TO_READ: f64 = 0.25;
/// The cycles that it takes to put one number of a row in its line.
const CYCLES_TO_PACK: f64 = 2.0;
/// Less work than this many cycles is not worth waking another thread for.
const CYCLES_PER_TASK: f64 = 1e5;
/// The weights are summed in this many parts at most, whatever the number of threads.
const MOST_PARTS: usize = 64;

pub(super) struct Features {
    x: Matrix,
    slots: Slots,
    monomials: Monomials,
    /// √|γ| and √|c|.
    roots: [f64; 2],
    /// Each monomial's aₘ.
    multiples: Vec<f64>,
    /// The cycles that a kernel value would take.
    rival: f64,
}

impl Features {
    /// The features of `formula` on `x`, if it is a polynomial that has few.
    pub(super) fn new(formula: Formula, x: &Matrix, slots: &Slots) -> Option<Self> {
        let (gamma, coef0, degree) = match (formula.measure, formula.function) {
            (Measure::Dot, Function::Identity) => (1.0, 0.0, 1),
            (Measure::Dot, Function::Polynomial { gamma, coef0, degree }) => (gamma, coef0, degree),
            _ => return None,
        };
        let (slots, degree) = (slots.clone(), usize::try_from(degree).ok()?);
        let columns = slots.len() + usize::from(coef0 != 0.0);
        let monomials = Monomials { isa: formula.isa, columns, degree };
        let is_low = (1..=Monomials::HIGHEST_DEGREE).contains(&degree);
        if !is_low || slots.len() == 0 || monomials.count() > MOST_FEATURES {
            return None;
        }
        let mut multiples = Vec::new();
        for_each_tuple(columns, degree as u32, false, |factors| {
            let sign = |&factor: &usize| if factor < slots.len() { gamma } else { coef0 }.signum();
            multiples.push(arrangements(factors) * factors.iter().map(sign).product::<f64>());
        });
        let roots = [gamma, coef0].map(|value| value.abs().sqrt());
        let rival = DensePlan::expected_cost(formula, slots.len());
        Some(Self { x: x.clone(), slots, monomials, roots, multiples, rival })
    }

    /// The cycles that one row takes, at so many for each feature.
    fn cycles(&self, each: f64) -> f64 {
        each * self.multiples.len() as f64
    }

    fn line_values(&self) -> usize {
        self.monomials.columns * LINE
    }

    /// Puts x̃ of up to [`LINE`] rows in `lines`, with zeros in any lanes that are left.
    fn pack(&self, rows: Rows, lines: &mut [f64]) {
        let (x, lines) = (matrix_of(rows, &self.x), lines.as_chunks_mut::<LINE>().0);
        let (numbers, constant) = lines.split_at_mut(self.slots.len());
        constant.fill([self.roots[1]; LINE]);
        numbers.iter_mut().for_each(|line| line[rows.len()..].fill(0.0));
        for (lane, &row) in rows.indices().iter().enumerate() {
            let values = self.slots.spread(x.row(row as usize), Measure::Dot).0;
            numbers.iter_mut().zip(&*values).for_each(|(line, v)| line[lane] = self.roots[0] * v);
        }
    }

    /// The weight of each monomial in Σ `coefficients[i]` k(row i, ·).
    fn weights(&self, rows: Rows, coefficients: &[f64]) -> Result<Vec<f64>> {
        let least = (CYCLES_PER_TASK / self.cycles(CYCLES_TO_ADD)) as usize;
        let size = rows.len().div_ceil(MOST_PARTS).max(least).max(1).next_multiple_of(LINE);
        let part = |(part, coefficients): (usize, &[f64])| {
            let (mut lines, mut totals) =
                (Aligned::zeros(self.line_values()), vec![0.0; self.multiples.len()]);
            for (first, some) in (part * size..).step_by(LINE).zip(coefficients.chunks(LINE)) {
                cancel::check()?;
                let mut padded = [0.0; LINE];
                padded[..some.len()].copy_from_slice(some);
                self.pack(rows.slice(first..first + some.len()), &mut lines);
                self.monomials.add_rows(&lines, padded, &mut totals);
            }
            Ok(totals)
        };
        let parts = coefficients[..rows.len()].par_chunks(size).enumerate().map(part);
        let mut weights = vec![0.0; self.multiples.len()];
        for totals in parts.collect::<Result<Vec<_>>>()? {
            let each = weights.iter_mut().zip(totals).zip(&self.multiples);
            each.for_each(|((weight, total), multiple)| *weight += multiple * total);
        }
        Ok(weights)
    }

    /// The fewest lines to give one thread, if each is read for so many functions.
    fn lines_per_task(&self, functions: usize) -> usize {
        (CYCLES_PER_TASK / self.cycles(CYCLES_TO_READ * (LINE * functions) as f64)) as usize
    }

    /// The expansions with these `coefficients`, if even a single row is quicker that way.
    pub(super) fn primal(self: &Arc<Self>, coefficients: &Matrix) -> Result<Option<Polynomials>> {
        let for_a_line = self.cycles(CYCLES_TO_READ) * (LINE * coefficients.rows()) as f64;
        // Without others to share a tile, a row's kernel values take several times as long.
        if for_a_line > 4.0 * self.rival * self.x.rows() as f64 {
            return Ok(None);
        }
        let function = |function: usize| {
            let (rows, beta): (Vec<u32>, Vec<f64>) =
                coefficients.row(function).non_zeros().into_iter().unzip();
            self.weights(Rows::Own(&rows), &beta)
        };
        let weights = (0..coefficients.rows()).map(function).collect::<Result<_>>()?;
        Ok(Some(Polynomials { features: Arc::clone(self), weights }))
    }
}

/// Some expansions, each as the weights of the monomials.
pub(super) struct Polynomials {
    features: Arc<Features>,
    weights: Vec<Vec<f64>>,
}

impl Primal for Polynomials {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let (features, functions) = (&*self.features, self.weights.len());
        let tasks = out.par_chunks_mut((LINE * functions).max(1)).enumerate();
        tasks.with_min_len(features.lines_per_task(functions.max(1))).try_for_each_init(
            || Aligned::zeros(features.line_values()),
            |lines, (line, out)| {
                features.pack(rows.slice(line * LINE..line * LINE + out.len() / functions), lines);
                for (function, weights) in self.weights.iter().enumerate() {
                    let sums = features.monomials.weighted_sums(lines, weights);
                    out.chunks_mut(functions).zip(sums).for_each(|(row, sum)| row[function] = sum);
                }
                cancel::check()
            },
        )
    }
}

type Pack = Box<dyn Fn(&[u32]) -> Box<dyn Columns> + Send + Sync>;

/// Columns that add up weighted rows through the features, whenever that is the quicker way. They
/// are packed for either way when it is first taken.
pub(super) struct PolynomialColumns {
    features: Arc<Features>,
    columns: Vec<u32>,
    lines: OnceLock<Aligned<f64>>,
    pack: Pack,
    packed: OnceLock<Box<dyn Columns>>,
}

impl PolynomialColumns {
    pub(super) fn new(features: &Arc<Features>, columns: &[u32], pack: Pack) -> Self {
        let (features, columns) = (Arc::clone(features), columns.to_vec());
        Self { features, columns, lines: OnceLock::new(), pack, packed: OnceLock::new() }
    }

    fn packed(&self) -> Result<&dyn Columns> {
        get_or_build(&self.packed, || Ok((self.pack)(&self.columns))).map(Box::as_ref)
    }

    fn pack_lines(&self) -> Result<Aligned<f64>> {
        let size = self.features.line_values();
        let count = self.columns.len().div_ceil(LINE) * size;
        reserve_packed(8.0 * count as f64)?;
        let mut lines = Aligned::zeros(count);
        let least = (CYCLES_PER_TASK / CYCLES_TO_PACK) as usize / size;
        let tasks = lines.par_chunks_mut(size).zip(self.columns.par_chunks(LINE));
        tasks.with_min_len(least).for_each(|(out, rows)| self.features.pack(Rows::Own(rows), out));
        Ok(lines)
    }
}

impl Columns for PolynomialColumns {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.packed()?.fill(rows, out)
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        self.packed()?.fill_single(rows, out)
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        self.packed()?.times(rows, coefficients, out)
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let (features, count, width) = (&*self.features, rows.len() as f64, self.width() as f64);
        let to_add = features.cycles(CYCLES_TO_ADD) + CYCLES_TO_PACK * features.slots.len() as f64;
        let to_read = features.cycles(CYCLES_TO_READ) + features.slots.len() as f64;
        if count * to_add + width * to_read >= count * width * features.rival {
            return self.packed()?.add_weighted_rows(rows, weights, out);
        }
        let weights = features.weights(rows, weights)?;
        let lines = get_or_build(&self.lines, || self.pack_lines())?;
        let tasks = out.par_chunks_mut(LINE).zip(lines.par_chunks(features.line_values()));
        tasks.with_min_len(features.lines_per_task(1)).try_for_each(|(out, lines)| {
            let sums = features.monomials.weighted_sums(lines, &weights);
            out.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            cancel::check()
        })
    }
}
