//! Decides what is to be learned of one of mercer's kernels, and from where to start.

use mercer_simd::{Function, Measure};

use super::{Covariance, Profile, Term};
use crate::data::all_rows;
use crate::gram::{self, Rows};
use crate::kernel::{Node, Projection, Transform};
use crate::{Kernel, Result, Samples};

/// A hyperparameter stays within this factor of its start.
const RANGE: f64 = 1e5;
/// The start and the least value of the noise, as shares of the target's mean square.
const FIRST_NOISE: f64 = 0.1;
const LEAST_NOISE: f64 = 1e-8;
/// On more columns, a length for each would be slow to learn and would fit the noise.
const MOST_LENGTHS: usize = 100;
/// The rows from which the size of a term's values is judged.
const ROWS_SAMPLED: usize = 256;

/// What the data says of where to start.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    /// About the mean square of the function.
    pub(crate) variance: f64,
    pub(crate) has_noise: bool,
    /// Whether a kernel of a distance that has one length gets one for each column.
    pub(crate) length_per_column: bool,
}

struct Builder {
    covariance: Covariance,
    length_per_column: bool,
}

impl Covariance {
    /// Frees every continuous number in a resolved kernel, and gives each term of a sum a weight.
    pub(crate) fn learnable(kernel: &Kernel, samples: &Samples, start: Start) -> Result<Self> {
        let covariance = Self::fixed(kernel.clone());
        let mut builder = Builder { covariance, length_per_column: start.length_per_column };
        let step = samples.rows().div_ceil(ROWS_SAMPLED);
        let some = samples.select(&Vec::from_iter((0..samples.rows() as u32).step_by(step)));
        let share = start.variance / kernel.terms().len() as f64;
        let mut terms = Vec::new();
        for term in kernel.terms() {
            let diagonal = gram::build(term, &some)?.diagonal(Rows::Own(&all_rows(some.rows())))?;
            let weight = share * diagonal.len() as f64 / diagonal.iter().sum::<f64>();
            let weight = if weight.is_normal() && weight > 0.0 { weight } else { 1.0 };
            terms.push(builder.weighted(term, weight, &some)?);
        }
        builder.covariance.signal = Term::Sum(terms);
        if start.has_noise {
            let range = [LEAST_NOISE, RANGE].map(|share| (share * start.variance).ln());
            let noise = builder.within(FIRST_NOISE * start.variance, range);
            builder.covariance.noise.push(vec![noise]);
        }
        Ok(builder.covariance)
    }
}

impl Builder {
    /// The term times a new weight, unless it has a factor of its own.
    fn weighted(&mut self, kernel: &Kernel, weight: f64, samples: &Samples) -> Result<Term> {
        if has_factor(kernel) {
            return self.term(kernel, samples);
        }
        Ok(Term::Product(vec![Term::Constant(self.free(weight)), self.term(kernel, samples)?]))
    }

    fn term(&mut self, kernel: &Kernel, samples: &Samples) -> Result<Term> {
        Ok(match &kernel.0 {
            Node::Constant(value) if *value > 0.0 => Term::Constant(self.free(*value)),
            Node::Scaled(factor, inner) if *factor > 0.0 => {
                Term::Product(vec![Term::Constant(self.free(*factor)), self.term(inner, samples)?])
            }
            Node::Sum(terms) => Term::Sum(
                terms.iter().map(|k| self.weighted(k, 1.0, samples)).collect::<Result<_>>()?,
            ),
            Node::Product(factors) => {
                Term::Product(factors.iter().map(|k| self.term(k, samples)).collect::<Result<_>>()?)
            }
            Node::Power(inner, power) => Term::Power(self.term(inner, samples)?.into(), *power),
            Node::Exp(inner) => Term::Exp(self.term(inner, samples)?.into()),
            Node::On(inner, columns) => {
                let chosen = Projection::new(columns, samples)?.apply(samples, &[]);
                Term::On(self.term(inner, &chosen)?.into(), columns.clone())
            }
            _ => self
                .radial(kernel, samples.numbers().columns())
                .unwrap_or_else(|| self.other(kernel)),
        })
    }

    fn radial(&mut self, kernel: &Kernel, columns: usize) -> Option<Term> {
        let (leaf, given) = match &kernel.0 {
            Node::Transformed(leaf, Transform::Lengths(lengths)) => (&**leaf, &lengths[..]),
            _ => (kernel, &[1.0][..]),
        };
        let (profile, length) = match leaf.formula()? {
            (_, Function::Decay { gamma: 0.0 }) => return None,
            (Measure::Manhattan, Function::Decay { gamma }) => (Profile::Laplacian, gamma.recip()),
            (Measure::SquaredDistance, Function::Decay { gamma }) => {
                (Profile::Rbf, (0.5 / gamma).sqrt())
            }
            (_, Function::Matern { gamma, linear, quadratic }) => {
                let nu = 0.5 + linear + f64::from(u8::from(quadratic > 0.0));
                (Profile::Matern(nu), (2.0 * nu / gamma).sqrt())
            }
            (_, Function::RationalQuadratic { gamma, alpha }) => {
                (Profile::RationalQuadratic(self.free(alpha)), (0.5 / (alpha * gamma)).sqrt())
            }
            (_, Function::Periodic { period, gamma }) => {
                let profile = Profile::Periodic(self.free((2.0 / gamma).sqrt()));
                return Some(Term::Radial(profile, vec![self.free(period)]));
            }
            _ => return None,
        };
        let is_spread = self.length_per_column && given.len() == 1 && columns <= MOST_LENGTHS;
        let lengths = given.repeat(if is_spread { columns } else { 1 });
        Some(Term::Radial(profile, lengths.iter().map(|each| self.free(length * each)).collect()))
    }

    /// A kernel whose derivatives come from differences. Its own checks narrow the bounds.
    fn other(&mut self, kernel: &Kernel) -> Term {
        let values = kernel.continuous_values();
        let hyperparameter = |at: usize| {
            let accepts = |log: f64| {
                let mut moved = values.clone();
                moved[at] = log.exp();
                kernel.with_continuous_values(&moved).is_ok()
            };
            let start = values[at].ln();
            let range = [start - RANGE.ln(), start + RANGE.ln()];
            self.within(values[at], range.map(|end| furthest(start, end, accepts)))
        };
        Term::Kernel(kernel.clone(), (0..values.len()).map(hyperparameter).collect())
    }

    fn free(&mut self, value: f64) -> usize {
        self.within(value, [value.ln() - RANGE.ln(), value.ln() + RANGE.ln()])
    }

    fn within(&mut self, value: f64, log_bounds: [f64; 2]) -> usize {
        let Covariance { values, free, bounds, .. } = &mut self.covariance;
        free.push(values.len());
        values.push(value);
        bounds.push(log_bounds);
        values.len() - 1
    }
}

fn has_factor(kernel: &Kernel) -> bool {
    match &kernel.0 {
        Node::Constant(_) | Node::Scaled(..) | Node::Sum(_) => true,
        Node::Product(_) | Node::On(..) | Node::Power(..) => {
            kernel.children().iter().any(has_factor)
        }
        _ => false,
    }
}

/// The accepted point that is nearest to `end`, by bisection from one that is accepted.
fn furthest(mut accepted: f64, mut end: f64, accepts: impl Fn(f64) -> bool) -> f64 {
    if accepts(end) {
        return end;
    }
    for _ in 0..40 {
        let middle = 0.5 * (accepted + end);
        *(if accepts(middle) { &mut accepted } else { &mut end }) = middle;
    }
    accepted
}
