//! A feature map as a tree, in which each rule of the kernel algebra has its counterpart.

use std::collections::BTreeSet;

use super::fourier::{Draw, Fourier};
use super::{Approximation, Dimension, FeatureMap, Features, binomial};
use crate::data::TEXT;
use crate::kernel::{Leaf, Node, Projection, Reads};
use crate::{Alphabet, Error, Kernel, Matrix, Result, Samples, Strings};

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
    /// The features of these rows, which were transformed with the plan.
    Transformed(Samples, Box<Plan>),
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
        Planner { map, random_maps: 0 }.plan(kernel, x)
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
            Self::Damped(_, inner)
            | Self::Normalized(inner)
            | Self::On(_, inner)
            | Self::Transformed(_, inner) => inner.dimension()?,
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
            | Self::On(_, inner)
            | Self::Transformed(_, inner) => inner.require_buildable(),
            _ => Ok(()),
        }
    }
}

struct Planner<'a> {
    map: &'a FeatureMap,
    /// The random maps so far. Those of a product have to be independent.
    random_maps: u64,
}

impl Planner<'_> {
    fn plan(&mut self, kernel: &Kernel, x: &Samples) -> Result<Plan> {
        Ok(match &kernel.0 {
            Node::Leaf(leaf) => self.leaf(leaf, x)?,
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
            Node::Transformed(inner, transform) => {
                let rows = transform.apply_to_all(x)?;
                let inner = self.plan(inner, &rows)?;
                Plan::Transformed(rows, inner.into())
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

    fn leaf(&mut self, leaf: &Leaf, x: &Samples) -> Result<Plan> {
        if !leaf.definiteness().is_valid_on(x.numbers().columns()) {
            let limit = if leaf.definiteness().is_valid_on(1) { " on several columns" } else { "" };
            let problem = format!("{leaf} is not a valid kernel{limit}, so it has no feature map");
            return Err(Error::Unsupported(problem));
        }
        let (name, columns) = (leaf.name(), Plan::Columns(x.numbers().columns()));
        let unlisted = match leaf.reads() {
            Reads::One(kind) if *kind == TEXT => {
                format!("the features of {leaf} can be listed only for spectrum(...) on strings")
            }
            Reads::Numbers | Reads::Histograms | Reads::Fingerprints | Reads::One(_) => {
                format!("the features of {leaf} cannot be listed")
            }
        };
        // Counting and naming features takes no data, and any γ will do for it.
        let mut resolved = leaf.clone();
        resolved.arguments.close(1.0);
        Ok(match (resolved.features()?, self.map.approximation) {
            (Features::Columns, _) => columns,
            (Features::Monomials { gamma, coef0, degree }, _) => {
                self.monomials(columns, Series::Binomial { gamma, coef0, degree })
            }
            // exp(−γ‖x − z‖²) = exp(−γ‖x‖²) exp(2γ⟨x, z⟩) exp(−γ‖z‖²)
            (Features::Gaussian { gamma }, Approximation::Truncated { degree }) => {
                let series = Series::Exponential { rate: 2.0 * gamma, degree };
                Plan::Damped(gamma, self.monomials(columns, series).into())
            }
            (Features::Gaussian { gamma }, Approximation::Random { count, seed }) => {
                let deviation = (2.0 * gamma).sqrt();
                let draw: Draw =
                    Box::new(move |random, w| w.fill_with(|| deviation * random.normal()));
                self.fourier(draw, count, seed)?
            }
            (Features::Gaussian { .. }, Approximation::None) => infinite(
                name,
                "; give a degree at which to cut its series off, or ask for random features",
            ),
            (Features::Fourier(draw), Approximation::Random { count, seed }) => {
                self.fourier(draw, count, seed)?
            }
            (Features::Fourier(_), _) => infinite(name, "; ask for random features"),
            (Features::Infinite, _) => {
                infinite(name, ", and no finite map stands in for them here")
            }
            (Features::NgramCounts(dimension), _) => match x.texts() {
                [strings] => ngram_counts(resolved, strings)?,
                _ => Plan::Closed(dimension, unlisted),
            },
            (Features::Counted(dimension), _) => Plan::Closed(dimension, unlisted),
            (Features::Unknown, _) => return Err(Error::Unsupported(unlisted)),
        })
    }

    fn fourier(&mut self, draw: Draw, count: usize, seed: u64) -> Result<Plan> {
        if count == 0 {
            return Err(Error::parameter("count", "1 or more", 0));
        }
        let seed = seed.wrapping_add(self.random_maps << 48);
        self.random_maps += 1;
        Ok(Plan::Fourier(Fourier { draw, count, seed }))
    }
}

fn infinite(name: &str, advice: &str) -> Plan {
    Plan::Closed(Dimension::INFINITE, format!("{name} has infinitely many features{advice}"))
}

/// The counts of the n-grams that occur in `strings`.
fn ngram_counts(leaf: Leaf, strings: &Strings) -> Result<Plan> {
    let (alphabet, kernel) = (leaf.arguments.alphabet(), Kernel(Node::Leaf(leaf)));
    let rows = strings.iter().map(|text| kernel.counts(text)).collect::<Result<Vec<_>>>()?;
    let ngrams = Vec::from_iter(BTreeSet::from_iter(rows.iter().flatten().map(|t| t.0.clone())));
    // Both rows' counts take in both strands, and the kernel only one row's.
    let scale = if alphabet == Alphabet::DnaBothStrands { 0.5f64.sqrt() } else { 1.0 };
    let entry = |(ngram, count): &(String, u64)| {
        (ngrams.partition_point(|other| other < ngram) as u32, scale * *count as f64)
    };
    let counts = Matrix::from_entries(ngrams.len(), rows.iter().map(|row| row.iter().map(entry)));
    Ok(Plan::Given(counts, ngrams))
}
