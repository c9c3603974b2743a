//! The kernel SVMs. Each is a [`Formulation`] over the one SMO solver; the rest they share.

mod approximate;
mod builders;
mod calibrate;
mod centre;
mod formulation;
mod hard_margin;
mod pairs;
mod refits;
mod shares;

use std::sync::Arc;

pub use builders::{NuSvc, NuSvr, OneClass, Svc, Svr};
pub(crate) use formulation::Formulation;
use formulation::{Fit, Subproblem};

use super::probability::{Dealing, deal};
use super::{ClassWeights, Training};
use crate::context::Context;
use crate::error::require_positive;
use crate::gram::{self, Gram, Metered};
use crate::model::{Head, Parameter, Parameters, Scheme};
use crate::threads::in_pool;
use crate::{Kernel, Model, Options, Report, Result, Samples, Target};

/// Any of the kernel SVMs, with its settings.
#[derive(Clone, Debug)]
pub(crate) struct Svm {
    pub(crate) formulation: Formulation,
    pub(crate) kernel: Kernel,
    pub(crate) tol: f64,
    pub(crate) max_iter: Option<u64>,
    pub(crate) class_weights: ClassWeights,
    pub(crate) options: Options,
    pub(crate) start: Option<Model>,
    pub(crate) landmarks: Option<usize>,
    pub(crate) probability: bool,
}

impl Svm {
    fn new(formulation: Formulation, kernel: Kernel) -> Self {
        let (class_weights, options) = (ClassWeights::Equal, Options::new());
        Self {
            formulation,
            kernel,
            tol: 1e-3,
            max_iter: None,
            class_weights,
            options,
            start: None,
            landmarks: None,
            probability: false,
        }
    }

    pub(crate) fn train(&self, x: Samples, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        self.formulation.check()?;
        require_positive("tol", self.tol)?;
        in_pool(|| {
            let mut training = Training::new(&self.kernel, x, weights, &self.options)?;
            training.svm_tol = Some(self.tol);
            let mut parameters = self.parameters();
            let head = self.head(&mut training, y, &mut parameters)?;
            if let Some(count) = self.landmarks {
                let fit =
                    |rows| self.fit_on_landmarks(count, rows, y, head.clone(), parameters.clone());
                return if self.probability {
                    calibrate::by_refitting(training, y, fit)
                } else {
                    fit(training)
                };
            }
            if let (true, Target::Classes(labels)) = (self.formulation.is_hard_margin(), y) {
                hard_margin::check_no_contradiction(labels, &training)?;
            }
            let centre = centre::needed(&training, self.formulation);
            let samples = centre.as_ref().map(|centre| centre::subtract(&training.samples, centre));
            let gram = match &samples {
                Some(centred) => gram::build(&training.kernel, centred)?,
                None => training.gram()?,
            };
            let metered = Arc::new(Metered::new(gram, &training.context));
            let mut gram: Arc<dyn Gram> = metered.clone();
            // A fit that is to be cut short may never need most of the values.
            if self.options.time_limit.is_none() && self.max_iter.is_none() {
                let bound = (&training.kernel, &training.samples);
                gram = gram::store_dear_strings(gram, bound, &mut training.context)?;
            }

            let start = self.start.as_ref().map(functions_of).unwrap_or_default();
            let (weights, context) = (&training.weights, &training.context);
            let dealing =
                self.probability.then(|| deal(&training.samples, y, weights, context.seed()));
            let fits = self.solve(&gram, (y, weights), &start, dealing.as_ref(), context)?;
            if self.probability {
                training.calibration = calibrate::joined(&fits, &head, &mut training.notices);
            }
            if let Target::Classes(labels) = y {
                hard_margin::check_separated(self, &fits, labels, &mut training)?;
            }
            let report =
                fits.iter().fold(Report::default(), |report, fit| report.join(&fit.report));
            let report = Report { kernel_evaluations: Some(metered.evaluations()), ..report };
            training.iterations =
                fits.iter().map(|fit| fit.report.iterations.unwrap_or(0)).collect();
            let (functions, intercepts) =
                fits.into_iter().map(|fit| (fit.terms, fit.intercept)).unzip();
            let learner = (self.formulation.kind(), parameters);
            let model = training.finish(learner, head, functions, intercepts, report)?;
            match centre {
                Some(centre) => centre::move_back(&model, centre),
                None => Ok(model),
            }
        })
    }

    /// Fits every function on the rows of `gram` whose weight is above 0. The weights include those
    /// of the classes. `start` is an earlier solution of any SVM on these rows, or empty.
    fn solve(
        &self,
        gram: &Arc<dyn Gram>,
        (y, weights): (&Target, &[f64]),
        start: &[Vec<(u32, f64)>],
        dealing: Option<&Dealing>,
        context: &Context,
    ) -> Result<Vec<Fit>> {
        if let Target::Classes(labels) = y {
            return pairs::for_each_pair(self, gram, (labels, weights), start, context, |pair| {
                pair.solve_calibrated(dealing)
            });
        }
        let rows: Vec<u32> =
            (0..).zip(weights).filter(|row| *row.1 > 0.0).map(|row| row.0).collect();
        let value =
            |&row: &u32| if let Target::Values(y) = y { y.row(row as usize).get(0) } else { 0.0 };
        let targets = rows.iter().map(value).collect();
        let (start, precision) =
            (start.first().map_or(&[][..], Vec::as_slice), formulation::precision_for(rows.len()));
        Ok(vec![
            Subproblem { svm: self, gram, rows, targets, weights, start, precision, context }
                .solve_calibrated(dealing)?,
        ])
    }

    /// Checks the target, and weighs the classes if there are any.
    fn head(
        &self,
        training: &mut Training,
        y: &Target,
        parameters: &mut Parameters,
    ) -> Result<Head> {
        use Formulation::{NuSvc, NuSvr, OneClass, Svc, Svr};
        match self.formulation {
            Svc { .. } | NuSvc { .. } => {
                let labels = y.labels()?;
                let factors = training.weigh_classes(labels, &self.class_weights)?;
                parameters.insert("class_weight".into(), Parameter::PerClass(factors));
                Ok(Head::vote(labels.classes().to_vec(), Scheme::OneVsOne))
            }
            Svr { .. } | NuSvr { .. } => {
                training.check_values(&y.single()?).map(|()| Head::regress())
            }
            OneClass { .. } if *y == Target::None => Ok(Head::detect()),
            OneClass { .. } => {
                Err(crate::Error::Data("a one-class SVM takes no target; leave it out".into()))
            }
        }
    }

    fn parameters(&self) -> Parameters {
        let numbers = self.formulation.numbers().into_iter().chain([("tol", self.tol)]);
        let numbers = numbers.map(|(name, value)| (name.into(), Parameter::Number(value)));
        numbers
            .chain(self.max_iter.map(|limit| ("max_iter".into(), Parameter::Count(limit))))
            .collect()
    }
}

/// A model's coefficients by training row, or none if it does not know its rows.
fn functions_of(model: &Model) -> Vec<Vec<(u32, f64)>> {
    let (Some(support), beta) = (model.support(), model.coefficients()) else { return Vec::new() };
    let by_row = |function| {
        beta.row(function)
            .non_zeros()
            .into_iter()
            .map(|(at, c)| (support[at as usize], c))
            .collect()
    };
    (0..beta.rows()).map(by_row).collect()
}
