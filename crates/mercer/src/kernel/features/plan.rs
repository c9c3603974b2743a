//! A feature map as a tree, in which each rule of the kernel algebra has its counterpart.

use std::collections::BTreeSet;

use super::fourier::{Fourier, Spectrum};
use super::{Approximation, Dimension, FeatureMap, binomial};
use crate::kernel::{Family, Node, Projection, StringKernel, VectorKernel};
use crate::{Alphabet, Error, Gamma, Kernel, Matrix, Result, Samples, Strings};

/// Above this degree the weights of the monomials overflow.
const HIGHEST_DEGREE: u32 = 1000;

pub(super) enum Plan {
    /// The columns of the numbers as they are.
    Columns(usize),
    /// Features that were computed with the plan, and their names.
    Given(Matrix, Vec<String>),
    /// A space that can be counted and not built, and why not.
    Closed(Dimension, String),
    Constant(f64),
    /// One set of features after another, all times a factor.
    Joined(f64, Vec<Plan>),
    /// Every product of a feature from each.
    Outer(Vec<Plan>),
    Monomials {
        inner: Box<Plan>,
        series: Series,
        ordered: bool,
    },
    /// Each row times exp(−γ‖x‖²).
    Damped(f64, Box<Plan>),
    Fourier(Fourier),
    Normalized(Box<Plan>),
    On(Projection, Box<Plan>),
}

/// A power series in the inner kernel's value t.
#[derive(Clone, Copy)]
pub(super) enum Series {
    /// (γt + c)^degree
    Binomial { gamma: f64, coef0: f64, degree: u32 },
    /// exp(rate · t), up to t^degree
    Exponential { rate: f64, degree: u32 },
}

impl Series {
    fn powers(self) -> (u32, u32) {
        match self {
            Self::Binomial { coef0: 0.0, degree, .. } => (degree, degree),
            Self::Binomial { degree, .. } | Self::Exponential { degree, .. } => (0, degree),
        }
    }

    /// Each power of t with its coefficient, the largest term of the series first.
    pub(super) fn terms(self) -> Vec<(u32, f64)> {
        let (least, most) = self.powers();
        let coefficient = |p: u32| match self {
            Self::Binomial { gamma, coef0, degree } => {
                binomial(degree, p) * gamma.powi(p as i32) * coef0.powi((degree - p) as i32)
            }
            Self::Exponential { rate, .. } => (1..=p).map(|i| rate / f64::from(i)).product(),
        };
        let terms = (least..=most).map(|power| (power, coefficient(power)));
        if matches!(self, Self::Binomial { .. }) { terms.rev().collect() } else { terms.collect() }
    }
}

impl Plan {
    /// The plan for rows like `x`. One for a kernel that is not resolved serves only to count and
    /// to name.
    pub(super) fn new(kernel: &Kernel, x: &Samples, map: &FeatureMap) -> Result<Self> {
        Planner { map, leaves: 0 }.plan(kernel, x)
    }

    pub(super) fn dimension(&self) -> Result<Dimension> {
        Ok(match self {
            Self::Columns(count) => Dimension::of(*count),
            Self::Given(features, _) => Dimension::of(features.columns()),
            Self::Closed(dimension, _) => dimension.clone(),
            Self::Constant(_) => Dimension::of(1),
            Self::Fourier(fourier) => Dimension::of(fourier.count),
            Self::Joined(_, parts) => parts
                .iter()
                .try_fold(Dimension::of(0), |sum, part| part.dimension().map(|d| sum.plus(d)))?,
            Self::Outer(parts) => {
                parts.iter().try_fold(Dimension::of(1), |all, part| all.times(part.dimension()?))?
            }
            Self::Monomials { inner, series, ordered } => {
                let (least, most) = series.powers();
                inner.dimension()?.tuples(least, most, *ordered)?
            }
            Self::Damped(_, inner) | Self::Normalized(inner) | Self::On(_, inner) => {
                inner.dimension()?
            }
        })
    }

    /// The number of features of a plan that was found small enough to build.
    pub(super) fn count(&self) -> usize {
        self.dimension().ok().and_then(|count| count.as_u64()).unwrap_or(0) as usize
    }

    pub(super) fn require_buildable(&self) -> Result<()> {
        match self {
            Self::Closed(_, reason) => Err(Error::Unsupported(reason.clone())),
            Self::Monomials { series, .. } if series.powers().1 > HIGHEST_DEGREE => {
                let expected = format!("at most {HIGHEST_DEGREE} in a feature map");
                Err(Error::parameter("degree", &expected, series.powers().1))
            }
            Self::Joined(_, parts) | Self::Outer(parts) => {
                parts.iter().try_for_each(Self::require_buildable)
            }
            Self::Monomials { inner, .. }
            | Self::Damped(_, inner)
            | Self::Normalized(inner)
            | Self::On(_, inner) => inner.require_buildable(),
            _ => Ok(()),
        }
    }
}

struct Planner<'a> {
    map: &'a FeatureMap,
    /// The random maps so far. Those of a product have to be independent.
    leaves: u64,
}

impl Planner<'_> {
    fn plan(&mut self, kernel: &Kernel, x: &Samples) -> Result<Plan> {
        Ok(match &kernel.0 {
            Node::Vector(leaf) => self.vector(*leaf, x.numbers().columns())?,
            Node::String(leaf) => string(*leaf, x)?,
            Node::Features(phi) if x.rows() > 0 => {
                let features = phi.call(x)?;
                let names = (1..=features.columns()).map(|j| format!("phi{j}")).collect();
                Plan::Given(features, names)
            }
            Node::Features(_) | Node::Custom(_) | Node::Precomputed => {
                return Err(Error::Unsupported(format!("the features of {kernel} are not known")));
            }
            Node::Constant(value) => Plan::Constant(value.sqrt()),
            Node::Sum(terms) => Plan::Joined(1.0, self.plans(terms, x)?),
            Node::Scaled(c, inner) => Plan::Joined(c.sqrt(), vec![self.plan(inner, x)?]),
            Node::Product(factors) => Plan::Outer(self.plans(factors, x)?),
            &Node::Power(ref inner, degree) => {
                let inner = self.plan(inner, x)?;
                self.monomials(inner, Series::Binomial { gamma: 1.0, coef0: 0.0, degree })
            }
            Node::Exp(inner) => match (self.plan(inner, x)?, self.map.approximation) {
                (inner, Approximation::Truncated { degree }) => {
                    self.monomials(inner, Series::Exponential { rate: 1.0, degree })
                }
                _ => infinite("exp(...)", "; give a degree at which to cut its series off"),
            },
            Node::Normalized(inner) => Plan::Normalized(self.plan(inner, x)?.into()),
            Node::On(inner, columns) => {
                let projection = Projection::new(columns, x)?;
                let chosen = projection.apply(x, &crate::data::all_rows(x.rows()));
                Plan::On(projection, self.plan(inner, &chosen)?.into())
            }
        })
    }

    fn plans(&mut self, kernels: &[Kernel], x: &Samples) -> Result<Vec<Plan>> {
        kernels.iter().map(|kernel| self.plan(kernel, x)).collect()
    }

    fn monomials(&self, inner: Plan, series: Series) -> Plan {
        // Only the count of the whole is held against memory, and here the part could be larger.
        if series.powers().1 == 0 {
            return Plan::Constant(1.0);
        }
        Plan::Monomials { inner: inner.into(), series, ordered: self.map.ordered }
    }

    fn vector(&mut self, leaf: VectorKernel, columns: usize) -> Result<Plan> {
        let gamma = if let Some(Gamma::Value(gamma)) = leaf.gamma() { gamma } else { 1.0 };
        let (name, columns) = (leaf.name(), Plan::Columns(columns));
        let spectrum = match leaf {
            VectorKernel::Linear => return Ok(columns),
            VectorKernel::Polynomial { degree: 0, .. } => return Ok(Plan::Constant(1.0)),
            VectorKernel::Polynomial { degree, coef0: coef0 @ 0.0.., .. } => {
                return Ok(self.monomials(columns, Series::Binomial { gamma, coef0, degree }));
            }
            VectorKernel::Polynomial { .. } | VectorKernel::Sigmoid { .. } => {
                let problem = format!("{leaf} is not a valid kernel, so it has no feature map");
                return Err(Error::Unsupported(problem));
            }
            VectorKernel::ChiSquared { .. } | VectorKernel::Intersection => {
                return Ok(infinite(name, ", and no finite map stands in for them here"));
            }
            VectorKernel::Rbf { .. } => Spectrum::Normal { gamma },
            VectorKernel::Laplacian { .. } => Spectrum::Cauchy { gamma },
            VectorKernel::Matern { nu, length_scale } => Spectrum::Student { nu, length_scale },
        };
        Ok(match (self.map.approximation, spectrum) {
            (Approximation::Random { count: 0, .. }, _) => {
                return Err(Error::parameter("count", "1 or more", 0));
            }
            (Approximation::Random { count, seed }, _) => {
                self.leaves += 1;
                let seed = seed.wrapping_add((self.leaves - 1) << 48);
                Plan::Fourier(Fourier { spectrum, count, seed })
            }
            // exp(−γ‖x − z‖²) = exp(−γ‖x‖²) exp(2γ⟨x, z⟩) exp(−γ‖z‖²)
            (Approximation::Truncated { degree }, Spectrum::Normal { .. }) => {
                let series = Series::Exponential { rate: 2.0 * gamma, degree };
                Plan::Damped(gamma, self.monomials(columns, series).into())
            }
            (_, Spectrum::Normal { .. }) => infinite(
                name,
                "; give a degree at which to cut its series off, or ask for random features",
            ),
            _ => infinite(name, "; ask for random features"),
        })
    }
}

fn infinite(name: &str, advice: &str) -> Plan {
    Plan::Closed(Dimension::INFINITE, format!("{name} has infinitely many features{advice}"))
}

/// The counts of the tuples that occur in `strings`.
fn spectrum(leaf: StringKernel, strings: &Strings) -> Result<Plan> {
    let kernel = Kernel(Node::String(leaf));
    let rows = strings.iter().map(|text| kernel.counts(text)).collect::<Result<Vec<_>>>()?;
    let tuples = Vec::from_iter(BTreeSet::from_iter(rows.iter().flatten().map(|t| t.0.clone())));
    // Both rows' counts take in both strands, and the kernel only one row's.
    let scale = if leaf.alphabet == Alphabet::DnaBothStrands { 0.5f64.sqrt() } else { 1.0 };
    let entry = |(tuple, count): &(String, u64)| {
        (tuples.partition_point(|other| other < tuple) as u32, scale * *count as f64)
    };
    let counts = Matrix::from_entries(tuples.len(), rows.iter().map(|row| row.iter().map(entry)));
    Ok(Plan::Given(counts, tuples))
}

fn string(leaf: StringKernel, x: &Samples) -> Result<Plan> {
    if let (Family::Spectrum { .. }, [strings]) = (leaf.family, x.texts()) {
        return spectrum(leaf, strings);
    }
    let reason = format!("the features of {leaf} can be listed only for spectrum(...) on strings");
    let letters = leaf.alphabet.size().map_or(Dimension::INFINITE, |n| Dimension::of(n as usize));
    let dimension = match leaf.family {
        Family::Spectrum { min_k, k } => letters.tuples(min_k, k, true)?,
        Family::Mismatch { k, .. } | Family::Subsequence { k, .. } => letters.tuples(k, k, true)?,
        Family::Gapped { length, k, .. } if leaf.is_always_valid() => {
            letters.tuples(k, k, true)?.times(Dimension::of(binomial(length, k) as usize))?
        }
        _ => return Err(Error::Unsupported(reason)),
    };
    Ok(Plan::Closed(dimension, reason))
}
