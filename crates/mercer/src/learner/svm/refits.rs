//! One function fitted again without each fold, at a fraction of its first cost.
//!
//! Leaving out a row that is no support vector changes nothing, so its value is a held-out one
//! already. A small classifier's folds therefore hold only the support vectors and the rows nearest
//! the margin, which are the ones to take their place. Each starts from the full solution.

use std::sync::Arc;

use super::{Fit, Formulation, Subproblem};
use crate::Result;
use crate::gram::{Gram, Precision, Rows, planner};
use crate::learner::fitted::Terms;
use crate::learner::probability::CalibrationFolds;
use crate::solver::Status;

/// A classifier's folds stop here. Their values are then off by about a hundredth of the margin,
/// in no particular direction, which a sigmoid fitted to hundreds of them does not notice.
const ROUGH_TOL: f64 = 0.03;
/// A class brings this many rows from beyond its margin, or half as many as it has support
/// vectors if that is more. A fold takes away a quarter of those.
const FEWEST_RESERVES: usize = 16;
/// From this size on a fold or two is enough, which leaves time to fit them on all their rows.
const FEWEST_ROWS_KEPT_WHOLE: usize = 5000;
/// Folds of up to this many different rows are solved exactly, so that weights equal repeated rows.
const MOST_ROWS_SOLVED_EXACTLY: usize = 64;
/// Terms βk larger than this cancel by more than single precision can follow.
const LARGEST_FOR_SINGLE: f64 = 1e4;

pub(super) struct Refits<'a> {
    whole: &'a Subproblem<'a>,
    fit: &'a Fit,
    /// The value of `fit` at each position.
    values: Vec<f64>,
    gram: Arc<dyn Gram>,
    /// For each position that the folds hold, its row in `gram`.
    rows: Vec<Option<u32>>,
    /// The weights and the full solution by those rows, where they are not the original ones.
    renumbered: Option<(Vec<f64>, Terms)>,
    precision: Precision,
    held_so_far: usize,
    pub(super) ran_out_of_time: bool,
}

impl<'a> Refits<'a> {
    pub(super) fn new(
        whole: &'a Subproblem<'a>,
        fit: &'a Fit,
        folds: &CalibrationFolds,
    ) -> Result<Self> {
        let is_one_class = matches!(whole.svm.formulation, Formulation::OneClass { .. });
        let precision = if is_one_class {
            Precision::Double
        } else {
            safe_precision(whole.gram.as_ref(), fit, whole.precision)?
        };
        let mut refits = Self {
            whole,
            fit,
            values: values(whole.gram.as_ref(), fit, &whole.rows, precision)?,
            gram: Arc::clone(whole.gram),
            rows: whole.rows.iter().copied().map(Some).collect(),
            renumbered: None,
            precision: whole.precision,
            held_so_far: 0,
            ran_out_of_time: false,
        };
        if refits.is_classifier() {
            let distinct = whole.rows.iter().filter(|&&row| folds.is_first(row)).count();
            if distinct < FEWEST_ROWS_KEPT_WHOLE {
                [1.0, -1.0].into_iter().for_each(|sign| refits.drop_far_rows(sign, folds));
            }
            if distinct > MOST_ROWS_SOLVED_EXACTLY {
                refits.precision = Precision::Single;
            }
            refits.store(precision)?;
        }
        Ok(refits)
    }

    /// The values at the positions `held` of the function that is fitted to those `kept`, or to all.
    pub(super) fn predict(&mut self, kept: Option<&[usize]>, held: &[usize]) -> Result<Vec<f64>> {
        let mut found: Vec<f64> = held.iter().map(|&at| self.values[at]).collect();
        let near: Vec<u32> = held.iter().filter_map(|&at| self.rows[at]).collect();
        let Some(kept) = kept.filter(|_| !near.is_empty()) else { return Ok(found) };
        let progress = self.held_so_far as f64 / self.rows.len() as f64;
        self.whole.context.progress("calibrating", progress, None);
        self.held_so_far += held.len();

        let fold = self.solve(kept)?;
        self.ran_out_of_time |= fold.report.status == Status::TimeLimit;
        if !fold.collapsed {
            let precision = safe_precision(self.gram.as_ref(), &fold, self.whole.precision)?;
            let slots = found.iter_mut().zip(held).filter(|(_, at)| self.rows[**at].is_some());
            slots
                .zip(values(self.gram.as_ref(), &fold, &near, precision)?)
                .for_each(|((slot, _), value)| *slot = value);
        }
        Ok(found)
    }

    fn solve(&self, kept: &[usize]) -> Result<Fit> {
        let whole = self.whole;
        let mut svm = *whole.svm;
        if self.is_classifier() {
            svm.tol = svm.tol.max(ROUGH_TOL);
            let weight = |counts: &dyn Fn(usize) -> bool| {
                kept.iter()
                    .filter(|&&at| counts(at))
                    .map(|&at| whole.weights[whole.rows[at] as usize])
                    .sum::<f64>()
            };
            let [low, high] = [-1.0, 1.0]
                .map(|sign| weight(&|at| self.rows[at].is_some() && whole.targets[at] == sign));
            if low.min(high) == 0.0 {
                return Ok(Fit { collapsed: true, ..Fit::default() });
            }
            // ν is a share of all the fold's rows, the far ones too.
            if let Formulation::NuSvc { nu } = &mut svm.formulation {
                *nu = (*nu * weight(&|_| true)).min(2.0 * low.min(high)) / (low + high);
            }
        }
        let (rows, targets) =
            kept.iter().filter_map(|&at| Some((self.rows[at]?, whole.targets[at]))).unzip();
        let (weights, start) = match &self.renumbered {
            Some((weights, start)) => (&weights[..], &start[..]),
            None => (whole.weights, &self.fit.terms[..]),
        };
        let (context, precision) = (&whole.context.part(whole.context.memory / 2), self.precision);
        Subproblem {
            svm: &svm,
            gram: &self.gram,
            rows,
            targets,
            weights,
            start,
            precision,
            context,
        }
        .solve()
    }

    fn is_classifier(&self) -> bool {
        matches!(self.whole.svm.formulation, Formulation::Svc { .. } | Formulation::NuSvc { .. })
    }

    /// Keeps the rows of one class that are inside its margin or on it, and the nearest of the rest.
    fn drop_far_rows(&mut self, sign: f64, folds: &CalibrationFolds) {
        let whole = self.whole;
        let members = || (0..whole.rows.len()).filter(|&at| whole.targets[at] == sign);
        let distinct = members().filter(|&at| folds.is_first(whole.rows[at]));
        let mut margins: Vec<f64> = distinct.map(|at| sign * self.values[at]).collect();
        let slack = whole.svm.tol.max(1e-3);
        let supports = margins.iter().filter(|&&margin| margin <= 1.0 + slack).count();
        let count = supports + (supports / 2).max(FEWEST_RESERVES);
        if count < margins.len() {
            let limit =
                margins.select_nth_unstable_by(count - 1, f64::total_cmp).1.max(1.0 + slack);
            members()
                .filter(|&at| sign * self.values[at] > limit)
                .for_each(|at| self.rows[at] = None);
        }
    }

    /// Computes the kernel values among the folds' rows once for them all, if they are few.
    fn store(&mut self, precision: Precision) -> Result<()> {
        let (whole, rows) = (self.whole, self.rows.iter().flatten().copied().collect::<Vec<u32>>());
        let Some(stored) = planner::store_for_refits(&self.gram, &rows, precision, whole.context)?
        else {
            return Ok(());
        };
        self.gram = stored;
        self.rows.iter_mut().flatten().zip(0..).for_each(|(row, number)| *row = number);
        let weights = rows.iter().map(|&row| whole.weights[row as usize]).collect();
        let renumber =
            |&(row, beta): &(u32, f64)| Some((rows.binary_search(&row).ok()? as u32, beta));
        self.renumbered = Some((weights, self.fit.terms.iter().filter_map(renumber).collect()));
        Ok(())
    }
}

/// The precision in which the values of `fit` can be computed, given that it was solved in `used`.
fn safe_precision(gram: &dyn Gram, fit: &Fit, used: Precision) -> Result<Precision> {
    let support: Vec<u32> = fit.terms.iter().map(|term| term.0).collect();
    let sizes =
        fit.terms.iter().zip(gram.diagonal(Rows::Own(&support))?).map(|(term, k)| term.1 * k);
    let is_tame = sizes.map(|size| size * size).sum::<f64>().sqrt() < LARGEST_FOR_SINGLE;
    Ok(if is_tame { used } else { Precision::Double })
}

fn values(gram: &dyn Gram, fit: &Fit, rows: &[u32], precision: Precision) -> Result<Vec<f64>> {
    let (support, betas): (Vec<u32>, Vec<f64>) = fit.terms.iter().copied().unzip();
    let mut values = vec![fit.intercept; rows.len()];
    gram.columns(rows, precision)?.add_weighted_rows(Rows::Own(&support), &betas, &mut values)?;
    Ok(values)
}
