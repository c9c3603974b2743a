//! The kernel SVMs. Each is a [`Formulation`] over the one SMO solver; the rest they share.

mod approximate;
mod builders;
mod calibrate;
mod centre;
mod feasible_nu;
mod formulation;
mod hard_margin;
mod pairs;
mod refits;
mod target_scale;

use std::sync::Arc;

pub use builders::{NuSvc, NuSvr, OneClass, Svc, Svr};
pub(super) use calibrate::guess_calibration;
use centre::Centre;
use formulation::{Fit, Formulation, Subproblem};

use super::fitted::Terms;
use super::probability::CalibrationFolds;
use super::sharing::Path;
use super::{Fitted, Settings, Sharing, Training};
use crate::context::Context;
use crate::gram::{self, Gram, Metered};
use crate::model::{Head, Scheme};
use crate::{Kernel, Model, Report, Result, Target};

/// With a looser `tol`, where a fit ends depends visibly on where it starts.
const LOOSEST_TOL_ON_A_PATH: f64 = 0.01;

/// Any of the kernel SVMs, with the values of its parameters.
#[derive(Clone, Copy, Debug)]
struct Svm {
    formulation: Formulation,
    tol: f64,
    max_iter: Option<u64>,
    landmarks: Option<u64>,
    probability: bool,
}

impl Svm {
    fn new(formulation: Formulation, settings: &Settings) -> Self {
        Self {
            formulation,
            tol: settings.number("tol"),
            max_iter: settings.optional_count("max_iter"),
            landmarks: settings.optional_count("landmarks"),
            probability: settings.flag("probability"),
        }
    }

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let notice = target_scale::unsuitable_target(data)?;
        let mut fitted = match self.landmarks {
            Some(count) => self.train_on_landmarks(count, data, context)?,
            None => self.train(data, context)?,
        };
        fitted.notices.extend(notice);
        Ok(fitted)
    }

    /// The exact fit.
    fn train(&self, data: &Training, context: &Context) -> Result<Fitted> {
        self.refuse_contradictions(data)?;
        let centre = Centre::of(data, self.formulation);
        let metered = Arc::new(Metered::new(centre.gram(data)?, context));
        let (gram, context) = &self.keep_values(metered.clone(), data, context)?;

        let folds = self.probability.then(|| CalibrationFolds::new(data, context.seed()));
        let start = data.settings.start.as_ref().map(functions_of).unwrap_or_default();
        let fits = self.for_each_function(gram, data, &start, context, &|function| {
            function.solve_calibrated(folds.as_ref())
        })?;
        let thin_margin = self.check_separated(&fits, data, context)?;

        let mut fitted = self.gather(fits, data)?;
        fitted.notices.extend(thin_margin);
        fitted.report.kernel_evaluations = Some(metered.evaluations());
        centre.move_back(fitted, data, context)
    }

    /// Stores the kernel's values where that pays. The context returned has the memory that is left.
    fn keep_values(
        &self,
        gram: Arc<dyn Gram>,
        data: &Training,
        context: &Context,
    ) -> Result<(Arc<dyn Gram>, Context)> {
        let mut context = context.clone();
        // A fit that is to be cut short may never need most of the values.
        if data.settings.options.time_limit.is_some() || self.max_iter.is_some() {
            return Ok((gram, context));
        }
        let gram =
            gram::planner::store_for_one_fit(gram, (&data.kernel, &data.samples), &mut context)?;
        Ok((gram, context))
    }

    /// Runs `fit` on the problem of each decision function, over the rows whose weight is above 0.
    /// `start` is an earlier solution of any SVM on these rows, or empty.
    fn for_each_function(
        &self,
        gram: &Arc<dyn Gram>,
        data: &Training,
        start: &[Terms],
        context: &Context,
        fit: &(dyn Fn(&Subproblem) -> Result<Fit> + Sync),
    ) -> Result<Vec<Fit>> {
        let values = match data.target {
            Target::Classes(_) => {
                return pairs::for_each_pair(self, gram, data, start, context, fit);
            }
            Target::Values(_) => data.target.single()?,
            Target::None => vec![0.0; data.samples.rows()],
        };
        let (rows, weights) = (data.weighted_rows(), &data.weights[..]);
        let targets = rows.iter().map(|&row| values[row as usize]).collect();
        let start = start.first().map_or(&[][..], Vec::as_slice);
        let precision = formulation::precision_for(rows.len());
        let only =
            Subproblem { svm: self, gram, rows, targets, weights, start, precision, context };
        Ok(vec![fit(&only)?])
    }

    /// Puts the functions together, with their reports and their calibration.
    fn gather(&self, fits: Vec<Fit>, data: &Training) -> Result<Fitted> {
        let report = fits.iter().fold(Report::default(), |report, fit| report.join(&fit.report));
        let iterations = fits.iter().map(|fit| fit.report.iterations.unwrap_or(0)).collect();
        let unit = fits.iter().filter_map(|fit| fit.unit).fold(1.0, f64::min);
        let (functions, calibrations): (_, Vec<_>) =
            fits.into_iter().map(|fit| ((fit.terms, fit.intercept), fit.calibration)).collect();
        let mut fitted = Fitted::of_rows(data, functions, head_for(data.target), report);
        fitted.iterations = iterations;
        fitted.expansion.set_svm_tolerance(fitted.head.task(), self.tol, unit);
        if self.probability {
            calibrate::attach(calibrations, &mut fitted)?;
        }
        Ok(fitted)
    }

    fn sharing(&self, kernel: &Kernel) -> Option<Sharing> {
        use Formulation::{NuSvc, NuSvr, OneClass, Svc, Svr};
        let path = match self.formulation {
            Svc { c } | Svr { c, .. } | NuSvr { c, .. } => Path { varied: "C", place: c },
            NuSvc { nu } | OneClass { nu } => Path { varied: "nu", place: -nu },
        };
        // A fit that is cut short, or has several optima, depends on where it starts.
        let ends_alike = self.max_iter.is_none()
            && self.tol <= LOOSEST_TOL_ON_A_PATH
            && kernel.has_one_optimum();
        let sharing = Sharing { reads_some_rows: true, path: ends_alike.then_some(path) };
        self.landmarks.is_none().then_some(sharing)
    }
}

fn head_for(target: &Target) -> Head {
    match target {
        Target::Classes(labels) => Head::vote(labels.classes().to_vec(), Scheme::OneVsOne),
        Target::Values(_) => Head::regress(),
        Target::None => Head::detect(),
    }
}

/// A model's coefficients by training row, or none if it does not know its rows.
fn functions_of(model: &Model) -> Vec<Terms> {
    let (Some(support), beta) = (model.support(), model.coefficients()) else { return Vec::new() };
    let by_row = |function| {
        let terms = beta.row(function).non_zeros().into_iter();
        terms.map(|(at, c)| (support[at as usize], c)).collect()
    };
    (0..beta.rows()).map(by_row).collect()
}
