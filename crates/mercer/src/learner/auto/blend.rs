//! The experts' fits as one model.

use crate::model::{Expansion, Head, Parts, Record};
use crate::{Kernel, LearnerKind, Matrix, Model, Report, Result, Samples};

/// Prediction may round by this share of the target's spread, or by this much in the log-odds.
const TOLERANCE: f64 = 1e-3;

/// One expert's functions, in log-odds or in the standardised target.
pub(super) struct Fit {
    pub(super) kernel: Kernel,
    /// One for each of `rows`, function after function.
    pub(super) coefficients: Vec<f64>,
    pub(super) intercepts: Vec<f64>,
    pub(super) rows: Vec<u32>,
    pub(super) report: Report,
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

/// A model that gives the mean of the experts' functions, as they are.
pub(super) fn model_of(fits: &[Fit], samples: &Samples) -> Result<Model> {
    let expansion = mean_of(fits, samples, 1.0, &vec![0.0; fits[0].intercepts.len()]);
    let record = Record::new(LearnerKind::Auto);
    Model::from_parts(Parts { preparation: None, expansion, head: Head::regress(), record })
}
