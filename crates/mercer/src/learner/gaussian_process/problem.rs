//! Divides a fit into Gaussian processes, one for regression or one for each contrast of classes, and
//! puts their posteriors together as a model.

use crate::context::Context;
use crate::data::Affine;
use crate::error::require_non_negative;
use crate::learner::checks::check_length;
use crate::learner::landmarks::choose;
use crate::learner::one_vs_one::{check_pairs_fit, pairs_of};
use crate::learner::{Fitted, Training};
use crate::model::{Calibration, Expansion, Head, Scheme, Sigmoid, Task};
use crate::random::Random;
use crate::solver::gaussian_process::{
    Classes, Covariance, Evidence, Likelihood, Process, Search, Start, Values, on_landmarks,
};
use crate::solver::quasi_newton::Rules;
use crate::{Error, Kernel, Matrix, Report, Result, Scaling, Status, Target, memory};

/// With fewer landmarks than this, the kernel is still learned on this many rows.
const FEWEST_ROWS_TO_LEARN: usize = 1000;
/// A restart is at most this far from the first start, in each logarithm.
const RESTART_SPREAD: f64 = 3.0;
const MOST_RESTARTS: u64 = 10_000;

/// What a caller may state of a Gaussian process besides its learner's parameters.
#[derive(Clone, Default)]
pub struct Prior {
    /// In place of the hyperparameters that would be learned of the learner's kernel.
    pub covariance: Option<Covariance>,
    /// In place of `alpha`: one for each row.
    pub alphas: Option<Vec<f64>>,
    /// In place of the learner's own starts: some values of θ for each process.
    pub starts: Vec<Vec<Vec<f64>>>,
    /// Whether the first of those is to be taken as it is, with no search.
    pub is_final: bool,
}

pub(super) struct Problem<'a> {
    data: &'a Training<'a>,
    prior: &'a Prior,
    pub(super) covariance: Covariance,
    responses: Vec<Response>,
}

/// What one process is to learn.
enum Response {
    /// The normalised targets, and how each was normalised.
    Values(Vec<Vec<f64>>, Vec<Affine>),
    /// A class, against another or against the rest.
    Class(u32, Option<u32>),
}

/// One process, fitted.
struct Part {
    kernel: Kernel,
    support: Vec<u32>,
    coefficients: Vec<f64>,
    process: Process,
    report: Report,
    theta: Vec<f64>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(data: &'a Training<'a>, prior: &'a Prior) -> Result<Self> {
        if data.kernel == Kernel::precomputed() {
            return Err(Error::Unsupported(
                "a Gaussian process needs k(x, x) of new rows, which a precomputed kernel does not \
                 give; give it the kernel itself"
                    .into(),
            ));
        }
        if let Some(alphas) = &prior.alphas {
            check_length("alphas", alphas.len(), data.samples.rows())?;
            alphas.iter().try_for_each(|&alpha| require_non_negative("alpha", alpha))?;
        }
        let responses = Response::all(data)?;
        let covariance = match &prior.covariance {
            Some(given) => given.clone(),
            None if data.settings.flag("optimize") => {
                let start = Start {
                    variance: responses[0].mean_square(&data.weights),
                    has_noise: data.settings.about.task == Task::Regress,
                    length_per_column: data.settings.flag("length_per_column"),
                };
                Covariance::learnable(&data.kernel, &data.samples, start)?
            }
            None => Covariance::fixed(data.kernel.clone()),
        };
        Ok(Self { data, prior, covariance, responses })
    }

    /// The functions, and the θ of each process.
    pub(super) fn fit(&self, context: &Context) -> Result<(Fitted, Vec<Vec<f64>>)> {
        let parts = (0..self.responses.len()).map(|process| self.fit_one(process, context));
        let parts: Vec<Part> = parts.collect::<Result<_>>()?;
        Ok((self.join(&parts)?, parts.into_iter().map(|part| part.theta).collect()))
    }

    pub(super) fn log_likelihood(
        &self,
        process: usize,
        theta: &[f64],
        with_gradient: bool,
        context: &Context,
    ) -> Result<(f64, Vec<f64>)> {
        self.check_theta(theta)?;
        let rows = self.rows_to_learn(process, context);
        let likelihood = self.likelihood(process, &rows)?;
        let evidence =
            Evidence::new(&self.covariance, &*likelihood, (&self.data.samples, &rows), context)?;
        evidence.at(theta, with_gradient, context)
    }

    fn fit_one(&self, at: usize, context: &Context) -> Result<Part> {
        let (samples, rows) = (&self.data.samples, self.rows_to_learn(at, context));
        let likelihood = self.likelihood(at, &rows)?;
        let evidence = Evidence::new(&self.covariance, &*likelihood, (samples, &rows), context)?;
        let (theta, mut report) = self.search(at, &evidence, context)?;
        let (kernel, mut support) = (self.covariance.kernel(&theta)?, rows.clone());
        let (mut process, mut coefficients) = evidence.posterior(&theta, context)?;
        drop(evidence);
        if let Some(count) = self.landmarks() {
            let (all, landmarks) =
                (self.draw(at, usize::MAX, context), self.draw(at, count, context));
            let (basis, likelihood) = (samples.select(&landmarks), self.likelihood(at, &all)?);
            let found =
                on_landmarks((&kernel, &basis), &*likelihood, (samples, &all), &process, context);
            match context.in_time(found)? {
                Some(found) => ((process, coefficients), support) = (found, landmarks),
                // The exact process on the rows that were drawn is the best that there is.
                None => report.status = Status::TimeLimit,
            }
        }
        if let Response::Values(_, units) = &self.responses[at] {
            process.scales = units.iter().map(|unit| unit.scale).collect();
            process.alpha =
                rows.iter().map(|&row| self.alpha(row)).sum::<f64>() / rows.len() as f64;
        }
        let report = Report { objective: Some(process.log_likelihood), ..report };
        Ok(Part { kernel, support, coefficients, process, report, theta })
    }

    fn search(
        &self,
        at: usize,
        evidence: &Evidence,
        context: &Context,
    ) -> Result<(Vec<f64>, Report)> {
        let settings = self.data.settings;
        let mut starts = match self.prior.starts.get(at).filter(|given| !given.is_empty()) {
            Some(given) => given.clone(),
            None => self.own_starts(context.seed())?,
        };
        starts.iter().try_for_each(|theta| self.check_theta(theta))?;
        if self.prior.is_final || !settings.flag("optimize") || self.covariance.free.is_empty() {
            return Ok((
                starts.swap_remove(0),
                Report { iterations: Some(0), ..Report::default() },
            ));
        }
        let (tol, max_iter) = (settings.number("tol"), settings.count("max_iter"));
        // Another library's kernel is searched as that library would search it.
        let rules = Rules { tol, max_iter, starts_gently: self.prior.covariance.is_none() };
        // With landmarks, half of the time is left for the pass over all the rows.
        let own = if self.landmarks().is_some() { 0.5 } else { 1.0 };
        let share = [0.0, own].map(|end| (at as f64 + end) / self.responses.len() as f64);
        evidence.maximise(&Search { starts: &starts, rules, share }, context)
    }

    fn own_starts(&self, seed: u64) -> Result<Vec<Vec<f64>>> {
        let restarts = self.data.settings.count("n_restarts_optimizer");
        if restarts > MOST_RESTARTS {
            return Err(Error::parameter("n_restarts_optimizer", "at most 10,000", restarts));
        }
        let (first, mut random) = (self.covariance.theta(), Random::new(seed));
        let mut shifted = |log: &f64| log + RESTART_SPREAD * (2.0 * random.uniform() - 1.0);
        let others = (0..restarts).map(|_| Vec::from_iter(first.iter().map(&mut shifted)));
        Ok(std::iter::once(first.clone()).chain(others).collect())
    }

    fn check_theta(&self, theta: &[f64]) -> Result<()> {
        let count = self.covariance.free.len();
        let expected = format!("{count} numbers, one for each hyperparameter that is not fixed");
        let suits = theta.len() == count && !theta.iter().any(|log| log.is_nan());
        suits
            .then_some(())
            .ok_or_else(|| Error::parameter("theta", &expected, format!("{theta:?}")))
    }

    fn landmarks(&self) -> Option<usize> {
        let count = self.data.settings.optional_count("landmarks");
        count.map(|count| usize::try_from(count).unwrap_or(usize::MAX))
    }

    fn rows_to_learn(&self, at: usize, context: &Context) -> Vec<u32> {
        self.draw(
            at,
            self.landmarks().map_or(usize::MAX, |count| count.max(FEWEST_ROWS_TO_LEARN)),
            context,
        )
    }

    /// Up to `count` of the rows that a process concerns. A smaller draw is part of a larger one.
    fn draw(&self, at: usize, count: usize, context: &Context) -> Vec<u32> {
        let mut weights = self.data.weights.clone();
        if let (&Response::Class(own, Some(other)), Target::Classes(y)) =
            (&self.responses[at], self.data.target)
        {
            let rows = weights.iter_mut().zip(y.indices());
            rows.filter(|row| ![own, other].contains(row.1)).for_each(|(weight, _)| *weight = 0.0);
        }
        // A pair of classes that a fold lacks altogether still needs a function.
        let weights =
            if weights.iter().any(|&weight| weight > 0.0) { &weights } else { &self.data.weights };
        choose(weights, count, context.seed())
    }

    fn alpha(&self, row: u32) -> f64 {
        self.prior
            .alphas
            .as_ref()
            .map_or_else(|| self.data.settings.number("alpha"), |each| each[row as usize])
    }

    fn likelihood(&self, at: usize, rows: &[u32]) -> Result<Box<dyn Likelihood>> {
        let weights = rows.iter().map(|&row| self.data.weights[row as usize]);
        Ok(match &self.responses[at] {
            Response::Values(targets, _) => Box::new(Values {
                targets: targets
                    .iter()
                    .flat_map(|y| rows.iter().map(|&row| y[row as usize]))
                    .collect(),
                alpha: rows.iter().map(|&row| self.alpha(row)).collect(),
                noise_shares: weights.map(f64::recip).collect(),
            }),
            Response::Class(own, _) => {
                let classes = self.data.target.labels()?.indices();
                let sign = |&row: &u32| if classes[row as usize] == *own { 1.0 } else { -1.0 };
                let max_iter = self.data.settings.count("max_iter_predict");
                Box::new(Classes {
                    signs: rows.iter().map(sign).collect(),
                    weights: weights.collect(),
                    max_iter,
                })
            }
        })
    }

    /// Several processes make a sum of expansions, each of which is 0 in the others' functions.
    fn join(&self, parts: &[Part]) -> Result<Fitted> {
        let support = Vec::from_iter(parts.iter().flat_map(|part| part.support.iter().copied()));
        let functions: usize = parts.iter().map(|part| part.process.scales.len()).sum();
        let bytes = 8.0 * functions as f64 * support.len() as f64;
        memory::reserve(bytes, "the model's coefficients", "use fewer classes or landmarks")?;
        let (mut coefficients, mut first) = (Vec::new(), 0);
        for Part { support: own, coefficients: betas, process, .. } in parts {
            for (betas, scale) in betas.chunks(own.len()).zip(&process.scales) {
                let start = coefficients.len();
                coefficients.resize(start + first, 0.0);
                coefficients.extend(betas.iter().map(|beta| beta * scale));
                coefficients.resize(start + support.len(), 0.0);
            }
            first += own.len();
        }
        let (head, intercepts) = self.head(functions)?;
        let (basis, coefficients) = (
            self.data.basis(&support),
            Matrix::from_finite(functions, support.len(), coefficients),
        );
        let mut expansion =
            Expansion::new(parts[0].kernel.clone(), basis, coefficients, intercepts);
        if parts.len() > 1 {
            // A factor keeps a kernel that is a sum together as one term.
            let term = |part: &Part| match part.kernel.terms() {
                [_] => part.kernel.clone(),
                _ => 1.0 * part.kernel.clone(),
            };
            expansion.kernel =
                parts[1..].iter().fold(term(&parts[0]), |sum, part| sum + term(part));
            expansion.summand_rows = parts.iter().map(|part| part.support.len()).collect();
        }
        let report =
            parts[1..].iter().fold(parts[0].report.clone(), |all, part| all.join(&part.report));
        let processes = parts.iter().map(|part| part.process.clone()).collect();
        Ok(Fitted { support: Some(support), processes, ..Fitted::new(expansion, head, report) })
    }

    /// The head and the intercepts.
    fn head(&self, functions: usize) -> Result<(Head, Vec<f64>)> {
        let scheme = match &self.responses[0] {
            Response::Values(_, units) => {
                return Ok((Head::regress(), units.iter().map(|unit| unit.shift).collect()));
            }
            Response::Class(_, Some(_)) => Scheme::OneVsOne,
            Response::Class(_, None) => Scheme::OneVsRest,
        };
        let mut head = Head::vote(self.data.target.labels()?.classes().to_vec(), scheme);
        head.calibrate(Some(Calibration::Sigmoids(vec![Sigmoid { a: -1.0, b: 0.0 }; functions])))?;
        Ok((head, vec![0.0; functions]))
    }
}

impl Response {
    fn all(data: &Training) -> Result<Vec<Self>> {
        if let Target::Classes(y) = data.target {
            if data.settings.choice("multi_class") == "one_vs_rest" {
                return Ok(y.against_the_rest().map(|class| Self::Class(class, None)).collect());
            }
            check_pairs_fit(y.classes().len())?;
            let pairs = pairs_of(y.classes().len());
            return Ok(pairs.map(|[i, j]| Self::Class(j as u32, Some(i as u32))).collect());
        }
        let scaling =
            if data.settings.flag("normalize_y") { Scaling::Standard } else { Scaling::None };
        let mut targets = data.target.columns()?;
        let units =
            Vec::from_iter(targets.iter().map(|y| Affine::learn(scaling, y, data.row_weights)));
        for (y, unit) in targets.iter_mut().zip(&units) {
            y.iter_mut().for_each(|value| *value = unit.apply(*value));
        }
        Ok(vec![Self::Values(targets, units)])
    }

    /// About how large the function's square is.
    fn mean_square(&self, weights: &[f64]) -> f64 {
        let Self::Values(targets, _) = self else { return 1.0 };
        let squares =
            targets.iter().flat_map(|y| y.iter().zip(weights).map(|(y, weight)| weight * y * y));
        let mean = squares.sum::<f64>() / (targets.len() as f64 * weights.iter().sum::<f64>());
        if mean.is_normal() { mean } else { 1.0 }
    }
}
