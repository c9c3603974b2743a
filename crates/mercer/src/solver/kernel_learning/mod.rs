//! Learns a kernel from labelled rows.
//!
//! The kernel is a sum of terms, k(x, z) = Σₘ aₘ kₘ(Tₘ φₘ(x), Tₘ φₘ(z)). Each φₘ puts every column
//! through a rising, piecewise linear curve of its own, Tₘ is a linear map or nothing, and kₘ is a
//! fixed [`Shape`]. Given kernels, such as those on text, take part with a factor alone.
//!
//! All of this, and ridge's noise variance, minimises an [`Objective`] by stochastic gradient
//! descent. A step inverts the matrix of a batch of some hundreds of rows, so its cost does not grow
//! with the data. The gradient is Σ Wᵢⱼ ∂Kᵢⱼ, one fused pass for each term.

mod adam;
mod axes;
mod batches;
mod gradient;
mod inverse;
mod objective;
mod probit;
mod regression;
mod term;
#[cfg(test)]
mod tests;

use adam::Adam;
pub(crate) use axes::Axis;
use axes::Position;
use batches::Batches;
use gradient::Workspace;
use mercer_simd::Isa;
pub(crate) use objective::{Objective, to_probabilities};
use probit::Site;
pub(crate) use regression::Regression;
pub(crate) use term::{Priors, Shape};
use term::{Term, short};

use super::stored_ridge::LEAST_NOISE;
use crate::context::Context;
use crate::data::pick;
use crate::gram::Gram;
use crate::parallel::*;
use crate::{Kernel, Matrix, Result};

/// About how far a logarithm moves in a step, until the pace falls over the second half.
const RATE: f64 = 0.1;
/// Steps between two measurements of which rows are near one another.
const STEPS_PER_NEIGHBOURHOOD: usize = 20;
/// From the logit to the probit scale, for a latent variance near 0.1.
const LOGIT_PER_PROBIT: f64 = 1.6;

/// The rows that a kernel is learned for.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) numbers: &'a Matrix,
    pub(crate) axes: &'a [Axis],
    /// Kernels that are given whole, bound to the same rows.
    pub(crate) given: &'a [&'a dyn Gram],
    /// Each output's value on every row, with a variance near 1.
    pub(crate) targets: &'a [Vec<f64>],
    /// Each row's class, or nothing for a regression.
    pub(crate) classes: &'a [u32],
    /// With a mean near 1.
    pub(crate) weights: &'a [f64],
}

/// How a kernel is learned.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub(crate) objective: Objective,
    pub(crate) shapes: &'static [Shape],
    /// The first factor of each term.
    pub(crate) factor: f64,
    /// Against the loss of all the rows together.
    pub(crate) priors: Priors,
}

/// How long the descent is.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) steps: usize,
    pub(crate) batches_per_step: usize,
    pub(crate) batch_rows: usize,
    /// The time on the context's clock by which it has to end.
    pub(crate) deadline: Option<f64>,
}

pub(crate) struct LearnedKernel<'a> {
    problem: Problem<'a>,
    objective: Objective,
    terms: Vec<Term<'a>>,
    /// The logarithm of the noise variance, then of each given kernel's factor.
    factors: Adam,
    /// From ridge's predictions to log-odds: the logarithm of a factor, then each output's offset.
    link: Adam,
    /// For the probit objective, where the descent has left each row's site.
    sites: Vec<Site>,
    /// Whether the deadline came before the last step.
    pub(crate) is_cut_short: bool,
}

impl<'a> LearnedKernel<'a> {
    /// Learns from `rows`, which are in random order.
    pub(crate) fn learn(
        problem: Problem<'a>,
        rows: &[u32],
        method: Method,
        effort: Effort,
        context: &Context,
    ) -> Result<Self> {
        let positions = locate(&problem, rows);
        let mut learned = Self::new(problem, rows, method, context.isa);
        let mut batches = Batches::new(rows.len(), effort.batch_rows, context.seed());
        let count = if batches.are_whole() { 1 } else { effort.batches_per_step };
        let mut workspaces: Vec<Workspace> = (0..count).map(|_| Workspace::default()).collect();
        let started = context.seconds();
        for step in 0..effort.steps {
            context.check()?;
            let spent = effort
                .deadline
                .map_or(0.0, |end| (context.seconds() - started) / (end - started).max(1e-9));
            let done = spent.max(step as f64 / effort.steps as f64);
            if done >= 1.0 || rows.len() < 3 {
                learned.is_cut_short = rows.len() >= 3;
                break;
            }
            context.progress("learning the kernel", done, None);
            if step % STEPS_PER_NEIGHBOURHOOD == 0 && !batches.are_whole() {
                batches.points = learned.points(&positions);
            }
            let drawn: Vec<Vec<u32>> = (0..count).map(|_| batches.draw()).collect();
            let work = drawn.par_iter().zip(&mut workspaces).map(|(batch, workspace)| {
                let own: Vec<u32> = batch.iter().map(|&at| rows[at as usize]).collect();
                let mut sites = learned.sites_of(&own);
                let positions: Vec<_> = positions.iter().map(|axis| pick(axis, batch)).collect();
                Ok((learned.gradient(&own, &positions, &mut sites, workspace)?, own, sites))
            });
            let mut gradients = Vec::new();
            for (gradient, rows, sites) in work.collect::<Result<Vec<_>>>()? {
                gradients.push(gradient);
                rows.iter().zip(sites).for_each(|(&row, site)| learned.sites[row as usize] = site);
            }
            learned.step(gradients, RATE * (2.0 * (1.0 - done)).min(1.0));
        }
        Ok(learned)
    }

    fn new(problem: Problem<'a>, rows: &[u32], method: Method, isa: Isa) -> Self {
        let (sample, Method { objective, factor, priors, .. }) =
            (locate(&problem, &rows[..rows.len().min(256)]), method);
        let per_row = |precision: f64| precision / rows.len() as f64;
        let priors = Priors {
            overall: per_row(priors.overall),
            column: per_row(priors.column),
            segment: per_row(priors.segment),
            map: per_row(priors.map),
        };
        let shapes = method.shapes.iter().filter(|_| !problem.axes.is_empty());
        let terms = shapes
            .map(|&shape| Term::new(shape, problem.axes, factor, priors, &sample, isa))
            .collect();
        let factors = [0.2f64.ln()].into_iter().chain(problem.given.iter().map(|_| factor.ln()));
        let (mut link, mut sites) = (vec![0.0; 1 + problem.targets.len()], Vec::new());
        if !problem.classes.is_empty() {
            let mut masses = vec![0.5; problem.targets.len().max(2)];
            rows.iter().for_each(|&row| {
                masses[problem.classes[row as usize] as usize] += problem.weights[row as usize]
            });
            link.truncate(1);
            link.extend(
                masses[masses.len() - problem.targets.len()..]
                    .iter()
                    .map(|mass| (mass / masses[0]).ln()),
            );
        }
        if objective == Objective::Probit {
            let first = [-1.0, 1.0].map(|sign| Site::new(sign, 0.75 * link[1], 1.0));
            sites = problem.classes.iter().map(|&class| first[class as usize]).collect();
        }
        let (factors, link) =
            (Adam::new(factors.collect(), 1.0, 0.0), Adam::new(link, 1.0, per_row(0.3)));
        Self { problem, objective, terms, factors, link, sites, is_cut_short: false }
    }

    fn sites_of(&self, rows: &[u32]) -> Vec<Site> {
        if self.sites.is_empty() { Vec::new() } else { pick(&self.sites, rows) }
    }

    /// The rows as the terms see them, side by side, so that near ones have much kernel in common.
    fn points(&self, positions: &[Vec<Position>]) -> Vec<f32> {
        let mut points = Vec::new();
        for term in
            self.terms.iter().filter(|term| !matches!(term.shape, Shape::Linear | Shape::Additive))
        {
            let scale = term.factor().sqrt() as f32;
            points.extend(term.embed(positions).points().iter().map(|value| scale * value));
        }
        points
    }

    fn given_factors(&self) -> impl Iterator<Item = f64> {
        self.factors.values[1..].iter().map(|log| log.exp())
    }

    /// The noise variance of a row of this weight.
    fn noise(&self) -> impl Fn(f64) -> f64 {
        let size = self.terms.iter().map(Term::size).chain(self.given_factors()).sum::<f64>();
        let (variance, least) = (self.factors.values[0].exp(), LEAST_NOISE * size);
        move |weight| variance / weight + least
    }

    fn groups(&mut self) -> impl Iterator<Item = &mut Adam> {
        self.terms.iter_mut().flat_map(Term::groups).chain([&mut self.factors, &mut self.link])
    }

    fn step(&mut self, gradients: Vec<Option<Vec<f64>>>, pace: f64) {
        let Some(gradients) = gradients.into_iter().collect::<Option<Vec<_>>>() else {
            // More noise makes the matrix easier to invert.
            self.factors.values[0] += 0.3;
            return;
        };
        let mean = |at: usize| {
            gradients.iter().map(|gradient| gradient[at]).sum::<f64>() / gradients.len() as f64
        };
        let gradient: Vec<f64> = (0..gradients[0].len()).map(mean).collect();
        let mut rest = &gradient[..];
        self.groups().for_each(|group| group.step(&mut rest, pace));
    }

    /// The sum of the learned terms as a kernel on the axes' columns, if there are any.
    pub(crate) fn kernel(&self) -> Option<Kernel> {
        self.terms.iter().map(Term::to_kernel).reduce(|sum, term| sum + term)
    }

    /// How many numbers the learned terms make of a row, in all.
    pub(crate) fn embedded_width(&self) -> usize {
        self.terms.len() * self.problem.axes.len()
    }

    /// The factor of each given kernel.
    pub(crate) fn factors(&self) -> Vec<f64> {
        self.given_factors().map(short).collect()
    }

    /// The factor and the offsets that turn the fitted functions into log-odds or targets.
    pub(crate) fn link(&self) -> (f64, Vec<f64>) {
        match self.objective {
            Objective::Probit => (LOGIT_PER_PROBIT, vec![0.0]),
            _ => (self.link.values[0].exp(), self.link.values[1..].to_vec()),
        }
    }
}

fn locate(problem: &Problem, rows: &[u32]) -> Vec<Vec<Position>> {
    problem.axes.iter().map(|axis| axis.positions(problem.numbers, rows)).collect()
}
