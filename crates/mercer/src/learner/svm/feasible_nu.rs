//! Which ν a pair of classes allows: each has to supply half of ν × their total weight.

use super::{Formulation, Subproblem, Svm};
use crate::error::Fault;
use crate::learner::{Training, pairs_of};
use crate::{Error, Labels, Result};

/// The total weight of each class of a ν-SVC.
pub(super) struct ClassTotals {
    nu: f64,
    weighted: Vec<f64>,
    /// Before the class weights.
    plain: Vec<f64>,
    /// Each row's weight before the class weights.
    row_weights: Vec<f64>,
}

impl ClassTotals {
    /// Fails if some pair cannot supply `nu`, neither with the class weights nor without.
    pub(super) fn new(nu: f64, members: &[Vec<u32>], data: &Training) -> Result<Self> {
        let (labels, weights, factors) =
            (data.target.labels()?, &data.weights, &data.class_factors);
        let total = |rows: &Vec<u32>| rows.iter().map(|&row| weights[row as usize]).sum::<f64>();
        let weighted: Vec<f64> = members.iter().map(total).collect();
        let plain = weighted.iter().zip(factors).map(|(total, factor)| total / factor).collect();
        let unweigh = |(weight, &class): (&f64, &u32)| {
            weight / factors[class as usize].max(f64::MIN_POSITIVE)
        };
        let row_weights = weights.iter().zip(labels.indices()).map(unweigh).collect();
        let totals = Self { nu, weighted, plain, row_weights };
        let present = |pair: &[usize; 2]| pair.iter().all(|&class| !members[class].is_empty());
        let limit =
            |pair| (largest_nu(&totals.weighted, pair).max(largest_nu(&totals.plain, pair)), pair);
        let limits = pairs_of(members.len()).filter(present).map(limit);
        match limits.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((largest, pair)) if exceeds(nu, largest) => {
                Err(totals.infeasible(largest, pair, labels))
            }
            _ => Ok(totals),
        }
    }

    /// Whether the class weights leave a class of `pair` too light for ν.
    pub(super) fn out_of_reach(&self, pair: [usize; 2]) -> bool {
        exceeds(self.nu, largest_nu(&self.weighted, pair))
    }

    /// The C-SVC that ν amounts to without the class weights, which can then multiply its C.
    pub(super) fn as_c_svc(&self, pair: &Subproblem) -> Result<Svm> {
        let fit = Subproblem { weights: &self.row_weights, start: &[], ..pair.clone() }.solve()?;
        let total: f64 = pair.rows.iter().map(|&row| self.row_weights[row as usize]).sum();
        // Σ|β| = CνW
        let c = fit.terms.iter().map(|term| term.1.abs()).sum::<f64>() / (self.nu * total);
        Ok(Svm { formulation: Formulation::Svc { c }, ..*pair.svm })
    }

    fn infeasible(&self, largest: f64, mut pair: [usize; 2], labels: &Labels) -> Error {
        pair.sort_by(|&a, &b| self.weighted[a].total_cmp(&self.weighted[b]));
        let [least, most] = pair.map(|class| self.weighted[class]);
        let [rare, common] = pair.map(|class| labels.classes()[class].to_string());
        // Rounded down, so that the number named does work.
        let digits = 10f64.powi(3 - largest.log10().floor() as i32);
        let largest = (largest * digits * (1.0 + 1e-13)).floor() / digits;
        let problem = format!(
            "= {} is infeasible, as class {rare:?} has only {least} rows (by weight) against {most} \
             of {common:?}; {} is {largest}",
            self.nu,
            Fault::InfeasibleNu.words()
        );
        Error::Parameter { name: "nu", problem }
    }
}

fn largest_nu(totals: &[f64], [first, second]: [usize; 2]) -> f64 {
    2.0 * totals[first].min(totals[second]) / (totals[first] + totals[second])
}

fn exceeds(nu: f64, largest: f64) -> bool {
    nu > largest * (1.0 + 1e-12)
}
