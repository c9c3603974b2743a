//! The prior covariance among the training rows at one θ: its upper triangle, and weighted sums of
//! its derivatives by reverse-mode differentiation, one row at a time.

use std::ops::Range;

use mercer_simd::PADDING;

use super::leaves::{Leaf, Span};
use super::{Covariance, Term};
use crate::Result;
use crate::context::Context;
use crate::parallel::*;
use crate::solver::vectors::{add_scaled, dot};

pub(crate) struct PriorMatrix<'a> {
    pub(super) covariance: &'a Covariance,
    /// Of every hyperparameter.
    pub(super) values: Vec<f64>,
    pub(super) leaves: Vec<Leaf<'a>>,
    pub(super) n: usize,
}

impl PriorMatrix<'_> {
    /// The variance of the kernel's white noise.
    pub(super) fn noise(&self) -> f64 {
        self.covariance.noise_terms(&self.values).fold(0.0, |sum, term| sum + term.0)
    }

    /// The runs of rows that one task works on. Wider ones make quicker products, and more waste.
    pub(super) fn strips(&self) -> Loop<impl IndexedParallelIterator<Item = Range<usize>> + use<>> {
        let (n, width) = (self.n, self.strip_rows());
        (0..n.div_ceil(width))
            .into_par_iter()
            .with_max_len(1)
            .map(move |at| at * width..n.min((at + 1) * width))
    }

    pub(super) fn strip_rows(&self) -> usize {
        if self.n < 1024 { 64 } else { 128 }
    }

    /// Writes the upper triangle, without the noise.
    pub(super) fn fill(&self, out: &mut Vec<f64>, context: &Context) -> Result<()> {
        let n = self.n;
        if out.len() != n * n {
            *out = vec![0.0; n * n];
        }
        self.strips().zip(out.par_chunks_mut(self.strip_rows() * n)).try_for_each(|(rows, out)| {
            let mut root = self.root();
            for (row, out) in rows.zip(out.chunks_mut(n)) {
                let span = Span { row, n, isa: context.isa };
                root.forward(span);
                out[row..].copy_from_slice(&root.values[row - span.first()..n - span.first()]);
            }
            context.check()
        })
    }

    /// ½ Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ. `weights_of` gives some rows of the symmetric W, from the first one's
    /// diagonal entry to the right. Row i has `noise_shares[i]` times the kernel's noise.
    pub(super) fn gradient(
        &self,
        weights_of: impl Fn(Range<usize>) -> Result<Vec<f64>> + Sync,
        noise_shares: &[f64],
        context: &Context,
    ) -> Result<Vec<f64>> {
        let (n, count) = (self.n, self.values.len());
        let of_strip = |rows: Range<usize>| {
            let (start, strip, mut root) = (rows.start, weights_of(rows.clone())?, self.root());
            let (mut gradient, mut weights, mut trace) = (vec![0.0; count], Vec::new(), 0.0);
            for (row, given) in rows.zip(strip.chunks(n - start)) {
                let span = Span { row, n, isa: context.isa };
                // The part right of the diagonal stands for both halves.
                let on_diagonal = 0.5 * given[row - start];
                weights.clear();
                weights.resize(row - span.first(), 0.0);
                weights.push(on_diagonal);
                weights.extend_from_slice(&given[row - start + 1..]);
                weights.resize(span.width(), 0.0);
                trace += on_diagonal * noise_shares[row];
                root.forward(span);
                root.backward(span, &mut weights, &mut gradient);
            }
            for (term, factors) in self.covariance.noise_terms(&self.values) {
                factors.iter().for_each(|&at| gradient[at] += trace * term);
            }
            context.check().map(|()| gradient)
        };
        // Added in order, so that the sum does not depend on the threads.
        let parts: Vec<Vec<f64>> = self.strips().map(of_strip).collect::<Result<_>>()?;
        let total = |&at: &usize| parts.iter().map(|part| part[at]).sum::<f64>();
        let mut gradient = Vec::from_iter(self.covariance.free.iter().map(total));
        for leaf in &self.leaves {
            if let Leaf::Varying { term, weights, .. } = leaf {
                term.add_slopes((self.covariance, &self.values), weights, &mut gradient, context)?;
            }
        }
        Ok(gradient)
    }

    fn root(&self) -> Node<'_> {
        self.node(&self.covariance.signal, &mut self.leaves.iter())
    }

    fn node<'a>(&'a self, term: &Term, leaves: &mut std::slice::Iter<'a, Leaf<'a>>) -> Node<'a> {
        let (mut constants, mut parts) = (Vec::new(), Vec::new());
        for part in term.parts() {
            match (term, part) {
                (Term::Product(_), Term::Constant(at)) => constants.push(*at),
                _ => parts.push(self.node(part, leaves)),
            }
        }
        let rule = match term {
            Term::Sum(_) | Term::On(..) if parts.len() == 1 => return parts.remove(0),
            Term::Sum(_) | Term::On(..) => Rule::Sum,
            Term::Constant(at) => Rule::Product(self.values[*at], vec![*at]),
            Term::Product(_) => {
                Rule::Product(constants.iter().map(|&at| self.values[at]).product(), constants)
            }
            Term::Power(_, power) => Rule::Power(i32::try_from(*power).unwrap_or(i32::MAX)),
            Term::Exp(_) => Rule::Exp,
            Term::Radial(..) | Term::Kernel(..) | Term::Foreign(_) => {
                Rule::Leaf(leaves.next().expect("every leaf of the tree was bound"))
            }
        };
        let buffer = || vec![0.0; self.n.next_multiple_of(PADDING)];
        Node { rule, parts, values: buffer(), spare: buffer() }
    }
}

/// A term, with its values along the current row.
struct Node<'a> {
    rule: Rule<'a>,
    parts: Vec<Node<'a>>,
    values: Vec<f64>,
    /// A leaf's distances, or the weights that a rule hands to one of its parts.
    spare: Vec<f64>,
}

enum Rule<'a> {
    Leaf(&'a Leaf<'a>),
    Sum,
    /// The parts times this factor, which is the product of these hyperparameters.
    Product(f64, Vec<usize>),
    Power(i32),
    Exp,
}

impl Node<'_> {
    fn forward(&mut self, span: Span) {
        let Self { rule, parts, values, spare } = self;
        let values = &mut values[..span.width()];
        parts.iter_mut().for_each(|part| part.forward(span));
        match *rule {
            Rule::Leaf(leaf) => leaf.forward(span, values, &mut spare[..span.width()]),
            Rule::Sum => {
                values.fill(0.0);
                parts.iter().for_each(|part| add_scaled(values, 1.0, &part.values));
            }
            Rule::Product(factor, _) => {
                values.fill(factor);
                parts.iter().for_each(|part| multiply(values, &part.values));
            }
            Rule::Power(power) => {
                values.iter_mut().zip(&parts[0].values).for_each(|(k, base)| *k = base.powi(power))
            }
            Rule::Exp => {
                values.iter_mut().zip(&parts[0].values).for_each(|(k, inner)| *k = inner.exp())
            }
        }
    }

    /// Adds Σⱼ `weights[j]` ∂kⱼ/∂log h to the gradient, for every h. It uses up the weights.
    fn backward(&mut self, span: Span, weights: &mut [f64], gradient: &mut [f64]) {
        let Self { rule, parts, values, spare } = self;
        let (values, spare) = (&values[..span.width()], &mut spare[..span.width()]);
        match rule {
            Rule::Leaf(leaf) => leaf.backward(span, (values, spare), weights, gradient),
            Rule::Sum => {
                for part in parts {
                    spare.copy_from_slice(weights);
                    part.backward(span, spare, gradient);
                }
            }
            Rule::Product(factor, constants) => {
                let sum = dot(weights, values);
                constants.iter().for_each(|&at| gradient[at] += sum);
                for at in 0..parts.len() {
                    spare
                        .iter_mut()
                        .zip(&*weights)
                        .for_each(|(slot, weight)| *slot = *factor * weight);
                    let others = parts.iter().enumerate().filter(|other| other.0 != at);
                    others.for_each(|(_, other)| multiply(spare, &other.values));
                    parts[at].backward(span, spare, gradient);
                }
            }
            &mut Rule::Power(power) => {
                for (weight, base) in weights.iter_mut().zip(&parts[0].values) {
                    *weight *= f64::from(power) * base.powi(power - 1);
                }
                parts[0].backward(span, weights, gradient);
            }
            Rule::Exp => {
                multiply(weights, values);
                parts[0].backward(span, weights, gradient);
            }
        }
    }
}

fn multiply(out: &mut [f64], factors: &[f64]) {
    out.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}
