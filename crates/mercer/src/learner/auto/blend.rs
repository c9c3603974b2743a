//! The experts' fits as one model.

use crate::model::{Expansion, Head, Parts, Record};
use crate::parallel::*;
use crate::solver::vectors::add_scaled;
use crate::{Kernel, LearnerKind, Matrix, Model, Report, Result, Samples};

/// Prediction may round by this share of the target's spread, or by this much in the log-odds.
const TOLERANCE: f64 = 1e-3;
/// Predicting takes a copy of the rows for each term of the kernel, so a fit makes so many at a time.
const ROWS_OF_A_PIECE: usize = 4096;

/// One expert's functions, in log-odds or in the standardised target.
pub(super) struct Fit {
    pub(super) kernel: Kernel,
    /// One for each of `rows`, function after function.
    pub(super) coefficients: Vec<f64>,
    pub(super) intercepts: Vec<f64>,
    pub(super) rows: Vec<u32>,
    pub(super) report: Report,
}

impl Fit {
    /// Fits of a few of the rows each, whose functions add up to this one's.
    fn pieces(&self) -> impl Iterator<Item = Self> {
        (0..self.rows.len().max(1)).step_by(ROWS_OF_A_PIECE).map(|start| {
            let span = start..self.rows.len().min(start + ROWS_OF_A_PIECE);
            let each = self.coefficients.chunks(self.rows.len().max(1));
            Self {
                kernel: self.kernel.clone(),
                coefficients: each.flat_map(|beta| &beta[span.clone()]).copied().collect(),
                intercepts: self.intercepts.iter().map(|b| b * f64::from(start == 0)).collect(),
                rows: self.rows[span].into(),
                report: Report::default(),
            }
        })
    }
}

/// `factor` times the mean of the experts' functions, plus `shifts`.
pub(super) fn mean_of(fits: &[Fit], samples: &Samples, factor: f64, shifts: &[f64]) -> Expansion {
    let (share, rows) = (1.0 / fits.len() as f64, support(fits));
    let beta = (0..shifts.len()).flat_map(|function| {
        fits.iter()
            .flat_map(move |fit| &fit.coefficients[function * fit.rows.len()..][..fit.rows.len()])
    });
    let beta =
        Matrix::from_finite(shifts.len(), rows.len(), beta.map(|beta| factor * beta).collect());
    let intercept = |(function, shift): (usize, &f64)| {
        factor * share * fits.iter().map(|fit| fit.intercepts[function]).sum::<f64>() + shift
    };
    let intercepts = shifts.iter().enumerate().map(intercept).collect();
    let mut mean = Expansion::new(fits[0].kernel.clone(), samples.select(&rows), beta, intercepts);
    if fits.len() > 1 {
        let terms = fits.iter().map(|fit| share * fit.kernel.clone());
        mean.kernel = terms.reduce(|sum, term| sum + term).unwrap_or(mean.kernel);
        mean.summand_rows = fits.iter().map(|fit| fit.rows.len()).collect();
    }
    mean.tolerance = TOLERANCE * factor;
    mean
}

/// The training row behind each coefficient of [`mean_of`].
pub(super) fn support(fits: &[Fit]) -> Vec<u32> {
    fits.iter().flat_map(|fit| fit.rows.iter().copied()).collect()
}

/// The mean of the experts' functions on each of `count` sets of rows, which `rows_of` makes.
pub(super) fn values(
    fits: &[Fit],
    samples: &Samples,
    count: usize,
    rows_of: &(dyn Fn(usize) -> Result<Samples> + Sync),
) -> Result<Vec<Vec<f64>>> {
    let (share, mut sums) = (1.0 / fits.len() as f64, vec![Vec::new(); count]);
    for piece in fits.iter().flat_map(Fit::pieces) {
        let shifts = vec![0.0; piece.intercepts.len()];
        let expansion = mean_of(&[piece], samples, share, &shifts);
        let (head, record) = (Head::regress(), Record::new(LearnerKind::Auto));
        let model = Model::from_parts(Parts::of(expansion, head, record))?;
        sums.par_iter_mut().enumerate().try_for_each(|(at, sums)| -> Result<()> {
            let values = model.decision_values(rows_of(at)?)?.to_vec();
            sums.resize(values.len(), 0.0);
            add_scaled(sums, 1.0, &values);
            Ok(())
        })?;
    }
    Ok(sums)
}
