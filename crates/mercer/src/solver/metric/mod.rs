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
mod inverse;
mod member;
mod objective;
mod probit;
#[cfg(test)]
mod tests;

use adam::Adam;
pub(crate) use axes::Axis;
use axes::Position;
use batches::Batches;
use inverse::Inverse;
use member::{Block, Embedded, Member, short, weighted_sum};
pub(crate) use member::{Priors, Shape};
use mercer_simd::Isa;
pub(crate) use objective::{Objective, to_chances};
use probit::Site;

use super::stored_ridge::LEAST_NOISE;
use crate::context::Context;
use crate::gram::{Gram, Precision, Rows};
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

pub(crate) struct Metric<'a> {
    problem: Problem<'a>,
    objective: Objective,
    members: Vec<Member<'a>>,
    /// The logarithm of the noise variance, then of each given kernel's factor.
    factors: Adam,
    /// From ridge's predictions to log-odds: the logarithm of a factor, then each output's offset.
    link: Adam,
    /// For the probit objective, where the descent has left each row's site.
    sites: Vec<Site>,
}

/// The regression that a learned kernel is to be fitted to.
pub(crate) struct Regression {
    pub(crate) targets: Vec<Vec<f64>>,
    pub(crate) noise: Vec<f64>,
}

impl Regression {
    /// Puts the rows of `more` after these.
    pub(crate) fn extend(&mut self, more: Self) {
        self.targets.iter_mut().zip(more.targets).for_each(|(y, more)| y.extend(more));
        self.noise.extend(more.noise);
    }
}

/// What one batch works in.
#[derive(Default)]
struct Workspace {
    blocks: Vec<Block>,
    given: Vec<Vec<f32>>,
    kernel: Vec<f32>,
    inverse: Inverse,
    by_entry: Vec<f32>,
}

impl<'a> Metric<'a> {
    /// Learns from `rows`, which are in random order.
    pub(crate) fn learn(
        problem: Problem<'a>,
        rows: &[u32],
        method: Method,
        effort: Effort,
        context: &Context,
    ) -> Result<Self> {
        let positions = locate(&problem, rows);
        let mut metric = Self::new(problem, rows, method, context.isa);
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
                break;
            }
            context.progress("learning the kernel", done, None);
            if step % STEPS_PER_NEIGHBOURHOOD == 0 && !batches.are_whole() {
                batches.points = metric.points(&positions);
            }
            let drawn: Vec<Vec<u32>> = (0..count).map(|_| batches.draw()).collect();
            let work = drawn.par_iter().zip(&mut workspaces).map(|(batch, workspace)| {
                let own: Vec<u32> = batch.iter().map(|&at| rows[at as usize]).collect();
                let mut sites = metric.sites_of(&own);
                let positions: Vec<_> = positions.iter().map(|axis| pick(axis, batch)).collect();
                Ok((metric.gradient(&own, &positions, &mut sites, workspace)?, own, sites))
            });
            let mut gradients = Vec::new();
            for (gradient, rows, sites) in work.collect::<Result<Vec<_>>>()? {
                gradients.push(gradient);
                rows.iter().zip(sites).for_each(|(&row, site)| metric.sites[row as usize] = site);
            }
            metric.step(gradients, RATE * (2.0 * (1.0 - done)).min(1.0));
        }
        Ok(metric)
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
        let members = shapes
            .map(|&shape| Member::new(shape, problem.axes, factor, priors, &sample, isa))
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
        Self { problem, objective, members, factors, link, sites }
    }

    fn sites_of(&self, rows: &[u32]) -> Vec<Site> {
        if self.sites.is_empty() { Vec::new() } else { pick(&self.sites, rows) }
    }

    /// The rows as the terms see them, side by side, so that near ones have much kernel in common.
    fn points(&self, positions: &[Vec<Position>]) -> Vec<f32> {
        let mut points = Vec::new();
        for member in
            self.members.iter().filter(|m| !matches!(m.shape, Shape::Linear | Shape::Additive))
        {
            let scale = member.factor().sqrt() as f32;
            points.extend(member.embed(positions).points().iter().map(|value| scale * value));
        }
        points
    }

    fn given_factors(&self) -> impl Iterator<Item = f64> {
        self.factors.values[1..].iter().map(|log| log.exp())
    }

    /// The noise variance of a row of this weight.
    fn noise(&self) -> impl Fn(f64) -> f64 {
        let size = self.members.iter().map(Member::size).chain(self.given_factors()).sum::<f64>();
        let (variance, least) = (self.factors.values[0].exp(), LEAST_NOISE * size);
        move |weight| variance / weight + least
    }

    /// Puts the kernel among `rows` in the workspace, term by term and as a whole.
    fn compare(
        &self,
        rows: &[u32],
        positions: &[Vec<Position>],
        workspace: &mut Workspace,
    ) -> Result<Vec<Embedded>> {
        let Workspace { blocks, given, kernel, .. } = workspace;
        blocks.resize_with(self.members.len(), Block::default);
        given.resize_with(self.problem.given.len(), Vec::new);
        kernel.clear();
        kernel.resize(rows.len() * rows.len(), 0.0);
        let mut add = |factor: f64, values: &[f32]| {
            kernel.iter_mut().zip(values).for_each(|(sum, k)| *sum += factor as f32 * k);
        };
        let embedded: Vec<_> = self.members.iter().map(|member| member.embed(positions)).collect();
        for ((member, rows), block) in self.members.iter().zip(&embedded).zip(blocks) {
            member.compare(rows, block);
            add(member.factor(), &block.values);
        }
        for ((gram, values), factor) in
            self.problem.given.iter().zip(given).zip(self.given_factors())
        {
            values.resize(rows.len() * rows.len(), 0.0);
            gram.columns(rows, Precision::Single)?.fill_single(Rows::Own(rows), values)?;
            add(factor, values);
        }
        Ok(embedded)
    }

    /// The gradient of a batch's mean loss, or `None` if its matrix could not be inverted.
    fn gradient(
        &self,
        rows: &[u32],
        positions: &[Vec<Position>],
        sites: &mut [Site],
        workspace: &mut Workspace,
    ) -> Result<Option<Vec<f64>>> {
        let embedded = self.compare(rows, positions, workspace)?;
        let weights = pick(self.problem.weights, rows);
        workspace.by_entry.resize(rows.len() * rows.len(), 0.0);
        let by_link = match self.objective {
            Objective::Probit => self.probit(rows, 2, sites, workspace).map(|beta| {
                objective::through_likelihood(&workspace.inverse, &beta, &mut workspace.by_entry);
                vec![0.0; self.link.values.len()]
            }),
            _ => self.ridge(rows, &weights, workspace),
        };
        let Some(by_link) = by_link else { return Ok(None) };
        let Workspace { blocks, given, by_entry, .. } = workspace;
        let mut gradient = Vec::new();
        for ((member, embedded), block) in self.members.iter().zip(&embedded).zip(blocks) {
            member.gradient((positions, embedded), block, by_entry, &mut gradient);
        }
        let diagonal = by_entry.iter().step_by(rows.len() + 1).zip(&weights);
        gradient.push(
            self.factors.values[0].exp()
                * diagonal.map(|(&w, weight)| f64::from(w) / weight).sum::<f64>(),
        );
        gradient.extend(
            given
                .iter()
                .zip(self.given_factors())
                .map(|(k, factor)| factor * weighted_sum(k, by_entry)),
        );
        gradient.extend(by_link);
        gradient.iter_mut().for_each(|slope| *slope /= rows.len() as f64);
        Ok(Some(gradient).filter(|gradient| gradient.iter().all(|slope| slope.is_finite())))
    }

    /// Leaves W in the workspace, and returns the gradient by the link.
    fn ridge(&self, rows: &[u32], weights: &[f64], workspace: &mut Workspace) -> Option<Vec<f64>> {
        let Workspace { kernel, inverse, by_entry, .. } = workspace;
        inverse
            .compute(kernel, &Vec::from_iter(weights.iter().copied().map(self.noise())))
            .then_some(())?;
        let y: Vec<f32> = self
            .problem
            .targets
            .iter()
            .flat_map(|y| rows.iter().map(|&row| y[row as usize] as f32))
            .collect();
        let beta = inverse.times(&y);
        if self.objective == Objective::Likelihood {
            objective::through_likelihood(inverse, &beta, by_entry);
            return Some(vec![0.0; self.link.values.len()]);
        }
        let errors: Vec<f32> =
            beta.iter().zip(inverse.diagonal().cycle()).map(|(beta, p)| beta / p).collect();
        let (slopes, by_link) = if self.objective == Objective::Squares {
            (objective::squares(&errors, weights), vec![0.0; self.link.values.len()])
        } else {
            let predictions: Vec<f32> = y.iter().zip(&errors).map(|(y, error)| y - error).collect();
            objective::softmax(
                &predictions,
                (&pick(self.problem.classes, rows), weights),
                &self.link.values,
            )
        };
        objective::through_leave_one_out(inverse, &beta, &slopes, by_entry);
        Some(by_link)
    }

    fn probit(
        &self,
        rows: &[u32],
        sweeps: usize,
        sites: &mut [Site],
        workspace: &mut Workspace,
    ) -> Option<Vec<f32>> {
        let signs: Vec<f64> = rows
            .iter()
            .map(|&row| 2.0 * f64::from(self.problem.classes[row as usize]) - 1.0)
            .collect();
        let (weights, Workspace { kernel, inverse, .. }) =
            (pick(self.problem.weights, rows), workspace);
        (0..sweeps)
            .try_fold(Vec::new(), |_, _| probit::sweep(kernel, (&signs, &weights), sites, inverse))
    }

    fn groups(&mut self) -> impl Iterator<Item = &mut Adam> {
        self.members.iter_mut().flat_map(Member::groups).chain([&mut self.factors, &mut self.link])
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
        self.members.iter().map(Member::to_kernel).reduce(|sum, term| sum + term)
    }

    /// How many numbers the learned terms make of a row, in all.
    pub(crate) fn embedded_width(&self) -> usize {
        self.members.len() * self.problem.axes.len()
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

    /// What ridge is to fit on `rows`, which are in random order. It reads no other row's target.
    pub(crate) fn regression(
        &self,
        rows: &[u32],
        batch_rows: usize,
        context: &Context,
    ) -> Result<Regression> {
        let weights = pick(self.problem.weights, rows);
        if self.objective != Objective::Probit {
            let targets = self.problem.targets.iter().map(|y| pick(y, rows)).collect();
            return Ok(Regression {
                targets,
                noise: weights.into_iter().map(self.noise()).collect(),
            });
        }
        let settle = |workspace: &mut Workspace, batch: &[u32]| {
            context.check()?;
            let mut sites = self.sites_of(batch);
            if !context.out_of_time() {
                self.compare(batch, &locate(&self.problem, batch), workspace)?;
                self.probit(batch, 2, &mut sites, workspace);
            }
            Ok(sites)
        };
        let size = rows.len().div_ceil(rows.len().div_ceil(batch_rows).max(1)).max(1);
        let sites = rows
            .par_chunks(size)
            .map_init(Workspace::default, settle)
            .collect::<Result<Vec<_>>>()?
            .concat();
        let noise = sites.iter().zip(weights).map(|(site, weight)| site.noise / weight).collect();
        Ok(Regression { targets: vec![sites.iter().map(|site| site.target).collect()], noise })
    }
}

fn locate(problem: &Problem, rows: &[u32]) -> Vec<Vec<Position>> {
    problem.axes.iter().map(|axis| axis.positions(problem.numbers, rows)).collect()
}

fn pick<T: Copy>(all: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| all[row as usize]).collect()
}
