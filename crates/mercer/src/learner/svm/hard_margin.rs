//! The hard margin, as the nearest points of the two classes' convex hulls:
//!
//! ```text
//! minimise ‖Σ βᵢ Φ(xᵢ)‖²  subject to  yβ ≥ 0,  Σ|β| = 1 in each class
//! ```
//!
//! The usual dual grows without end where the classes overlap. This one falls quickly to 0, which
//! proves that they do (Bennett and Bredensteiner 2000; Keerthi et al. 2000).

use std::collections::HashMap;

use super::{Centre, Fit, Subproblem, Svm};
use crate::context::Context;
use crate::gram::Precision;
use crate::learner::{Training, pairs_of};
use crate::solver::smo::{self, Sums, Variable};
use crate::{Error, Kernel, Labels, Matrix, Result, Status};

/// Above what the sums allow, so that it never binds.
const NO_BOUND: f64 = 2.0;

impl Subproblem<'_> {
    pub(super) fn hard_margin(&self) -> Result<Fit> {
        let variables = self.variables(|y, _| Variable::up_to(y * NO_BOUND, 0.0));
        let mut problem = self.problem(variables, Sums::EachSignToMargin)?;
        [1.0, -1.0].into_iter().for_each(|sign| problem.fill(sign, 1.0));
        problem.precision = Precision::Double;
        let solution = smo::solve(self.gram, &problem, self.context)?;

        // w scaled until no row is inside the margin is feasible, and so bounds the primal.
        let (squared_norm, clearance) = (solution.squared_norm, solution.clearance / 2.0);
        let primal = (clearance > 0.0).then(|| squared_norm / (2.0 * clearance * clearance));
        let mut fit = Fit::with_unit_margin(solution);
        let gap = primal.zip(fit.report.objective).map(|(primal, dual)| (primal - dual).max(0.0));
        fit.report.duality_gap = gap;
        if fit.report.status == Status::IterationLimit && self.svm.max_iter.is_none() {
            fit.report.status = Status::Stalled;
        }
        Ok(fit)
    }
}

impl Svm {
    /// Refuses a hard margin on equal rows of different classes, which no kernel can separate.
    pub(super) fn refuse_contradictions(&self, data: &Training) -> Result<()> {
        if !self.formulation.is_hard_margin() {
            return Ok(());
        }
        let (samples, labels) = (&data.samples, data.target.labels()?);
        let mut seen = HashMap::<u64, Vec<usize>>::new();
        for row in data.weighted_rows().into_iter().map(|row| row as usize) {
            let alike = seen.entry(samples.hash_row(row, 0)).or_default();
            let Some(&first) = alike.iter().find(|&&earlier| samples.rows_are_equal(earlier, row))
            else {
                alike.push(row);
                continue;
            };
            if labels.indices()[first] != labels.indices()[row] {
                let why = format!("rows {first} and {row} (counting from 0) are equal");
                return Err(not_separable(
                    labels,
                    [first, row].map(|row| labels.indices()[row] as usize),
                    &why,
                ));
            }
        }
        Ok(())
    }

    /// Explains a margin that shrank to nothing: by an error if the classes overlap under a hard
    /// margin, and otherwise by the notice that is returned.
    pub(super) fn check_separated(
        &self,
        fits: &[Fit],
        data: &Training,
        context: &Context,
    ) -> Result<Option<String>> {
        let Ok(labels) = data.target.labels() else { return Ok(None) };
        let Some(pair) = collapsed_pair(fits, labels) else { return Ok(None) };
        if self.formulation.is_hard_margin() && !data.kernel.separates_distinct_rows() {
            return Err(match self.overlapping_pair(pair, data, context)? {
            Some(pair) => not_separable(labels, pair, "they overlap under this kernel"),
            None => Error::Data(
                "the classes can be separated, but by a margin too thin to find beside the largest \
                 columns; scale the columns, or give a finite C"
                    .into(),
            ),
        });
        }
        let remedy = if self.formulation.is_hard_margin() { "give a finite C" } else { "raise nu" };
        let [first, second] = pair.map(|class| labels.classes()[class].to_string());
        Ok(Some(format!(
            "the margin between {first:?} and {second:?} is too thin for double precision, so the \
         model does not tell them apart; {remedy}"
        )))
    }

    /// Two classes that truly overlap, given that the margin of the `suspect` pair has collapsed.
    fn overlapping_pair(
        &self,
        suspect: [usize; 2],
        data: &Training,
        context: &Context,
    ) -> Result<Option<[usize; 2]>> {
        let Some(x) = equalised(data) else { return Ok(Some(suspect)) };
        // A search's kernel values are those of the rows as they were.
        let data = &Training { samples: x.into(), shared: None, ..data.clone() };
        let gram = Centre::of(data, self.formulation).gram(data)?;
        let fits = self.for_each_function(&gram, data, &[], context, &|pair| pair.solve())?;
        // A fit that was cut off shows nothing.
        context.check()?;
        Ok(collapsed_pair(&fits, data.target.labels()?))
    }
}

fn collapsed_pair(fits: &[Fit], labels: &Labels) -> Option<[usize; 2]> {
    let mut pairs = pairs_of(labels.classes().len()).zip(fits);
    pairs.find(|(_, fit)| fit.collapsed).map(|(pair, _)| pair)
}

/// The columns scaled to one range, if they differ much and the kernel is linear. A plane separates
/// those rows if and only if one separates the originals, and a thin margin is easier to see there.
fn equalised(data: &Training) -> Option<Matrix> {
    let x = data.samples.numbers();
    if data.kernel != Kernel::linear() {
        return None;
    }
    let mut ranges = HashMap::new();
    for row in 0..x.rows() {
        x.row(row).for_each(|column, value| {
            let (low, high, count) = ranges.entry(column).or_insert((value, value, 0));
            (*low, *high, *count) = (value.min(*low), value.max(*high), *count + 1);
        });
    }
    let width = |(column, (low, high, count)): (usize, (f64, f64, usize))| {
        (column as u32, if count < x.rows() { high.max(0.0) - low.min(0.0) } else { high - low })
    };
    let widths: HashMap<_, _> = ranges.into_iter().map(width).filter(|w| w.1.is_normal()).collect();
    let widest = widths.values().copied().fold(0.0, f64::max);
    let scaled = |row| {
        let entries = x.row(row).non_zeros().into_iter();
        entries.filter_map(|(column, value)| Some((column, value / widths.get(&column)?)))
    };
    widths
        .values()
        .any(|width| 10.0 * width < widest)
        .then(|| Matrix::from_entries(x.columns(), (0..x.rows()).map(scaled)))
}

fn not_separable(labels: &Labels, pair: [usize; 2], why: &str) -> Error {
    let [first, second] = pair.map(|class| labels.classes()[class].to_string());
    Error::NotSeparable(format!(
        "no separating boundary exists between the classes {first:?} and {second:?}: {why}; give a \
         finite C, such as 1, for a soft margin"
    ))
}
