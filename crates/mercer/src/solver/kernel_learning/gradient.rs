//! The kernel matrix of one batch, and the gradient of its loss by every parameter.

use super::LearnedKernel;
use super::axes::Position;
use super::inverse::Inverse;
use super::objective::{self, Objective};
use super::probit::{self, Site};
use super::term::{Block, Embedded, weighted_sum};
use crate::Result;
use crate::data::pick;
use crate::gram::{Precision, Rows};

/// What one batch works in.
#[derive(Default)]
pub(super) struct Workspace {
    blocks: Vec<Block>,
    given: Vec<Vec<f32>>,
    pub(super) kernel: Vec<f32>,
    inverse: Inverse,
    by_entry: Vec<f32>,
}

impl LearnedKernel<'_> {
    /// Puts the kernel among `rows` in the workspace, term by term and as a whole.
    pub(super) fn compare(
        &self,
        rows: &[u32],
        positions: &[Vec<Position>],
        workspace: &mut Workspace,
    ) -> Result<Vec<Embedded>> {
        let Workspace { blocks, given, kernel, .. } = workspace;
        blocks.resize_with(self.terms.len(), Block::default);
        given.resize_with(self.problem.given.len(), Vec::new);
        kernel.clear();
        kernel.resize(rows.len() * rows.len(), 0.0);
        let mut add = |factor: f64, values: &[f32]| {
            kernel.iter_mut().zip(values).for_each(|(sum, k)| *sum += factor as f32 * k);
        };
        let embedded: Vec<_> = self.terms.iter().map(|term| term.embed(positions)).collect();
        for ((term, rows), block) in self.terms.iter().zip(&embedded).zip(blocks) {
            term.compare(rows, block);
            add(term.factor(), &block.values);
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
    pub(super) fn gradient(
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
        for ((term, embedded), block) in self.terms.iter().zip(&embedded).zip(blocks) {
            term.gradient((positions, embedded), block, by_entry, &mut gradient);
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

    pub(super) fn probit(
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
}
