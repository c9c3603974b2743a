//! A kernel as a function of its hyperparameters.

use std::ops::{Add, Mul};
use std::sync::Arc;

use mercer_simd::Function;

use crate::{Column, Kernel, Result};

/// A kernel plus white noise, and which of their numbers are to be learned.
#[derive(Clone)]
pub struct Covariance {
    /// The covariance of the function.
    pub signal: Term,
    /// The variance of the noise: a sum of products of hyperparameters.
    pub noise: Vec<Vec<usize>>,
    /// The starting value of each hyperparameter. The terms refer to them by position.
    pub values: Vec<f64>,
    /// Those that are learned. θ holds their logarithms, in this order.
    pub free: Vec<usize>,
    /// The lowest and the highest value of each entry of θ.
    pub bounds: Vec<[f64; 2]>,
}

/// A part of a [`Covariance`].
#[derive(Clone)]
pub enum Term {
    /// One hyperparameter.
    Constant(usize),
    /// A function of a distance, with one length for all the columns or one for each.
    Radial(Profile, Vec<usize>),
    /// Any resolved kernel, and the hyperparameters for its continuous values, or none to keep them.
    Kernel(Kernel, Vec<usize>),
    /// Another library's kernel, of which all the hyperparameters are. It is the only term.
    Foreign(Arc<dyn ForeignKernel>),
    /// A sum of any number of terms.
    Sum(Vec<Term>),
    /// A product of any number of terms.
    Product(Vec<Term>),
    /// A whole power, 1 or more.
    Power(Box<Term>, u32),
    /// The exponential.
    Exp(Box<Term>),
    /// A term on some of the columns.
    On(Box<Term>, Vec<Column>),
}

/// How a kernel falls with the distance, which is measured in its lengths.
#[derive(Clone, Copy)]
pub enum Profile {
    /// exp(−r² / 2)
    Rbf,
    /// exp(−r), on the Manhattan distance.
    Laplacian,
    /// Matérn's, with this ν.
    Matern(f64),
    /// With this hyperparameter as α.
    RationalQuadratic(usize),
    /// Its one length is the period, and this hyperparameter is its `length_scale`.
    Periodic(usize),
}

/// A kernel that computes its own derivatives. `rows` are positions among the training rows.
pub trait ForeignKernel: Send + Sync {
    /// The matrix among the rows, with any noise, and then its derivative by each entry of θ if
    /// those are wanted.
    fn matrices(&self, theta: &[f64], rows: &[u32], with_slopes: bool) -> Result<Vec<Vec<f64>>>;

    /// The kernel without its noise, for new rows.
    fn kernel(&self, theta: &[f64]) -> Result<Kernel>;

    /// The variance of its noise on each row.
    fn noise(&self, theta: &[f64], rows: &[u32]) -> Result<Vec<f64>>;
}

impl Covariance {
    /// A resolved kernel as it is, with no noise and nothing to learn.
    pub(crate) fn fixed(kernel: Kernel) -> Self {
        let signal = Term::Kernel(kernel, Vec::new());
        Self { signal, noise: Vec::new(), values: Vec::new(), free: Vec::new(), bounds: Vec::new() }
    }

    /// θ at the starting values.
    pub fn theta(&self) -> Vec<f64> {
        self.free.iter().map(|&at| self.values[at].ln()).collect()
    }

    /// The kernel at θ, without the noise.
    pub fn kernel(&self, theta: &[f64]) -> Result<Kernel> {
        self.signal.kernel(&self.values_at(theta))
    }

    /// The value of every hyperparameter.
    pub(super) fn values_at(&self, theta: &[f64]) -> Vec<f64> {
        let mut values = self.values.clone();
        self.free.iter().zip(theta).for_each(|(&at, log)| values[at] = log.exp());
        values
    }

    /// Each term of the noise, with its factors.
    pub(super) fn noise_terms(&self, values: &[f64]) -> impl Iterator<Item = (f64, &[usize])> {
        self.noise
            .iter()
            .map(|factors| (factors.iter().map(|&at| values[at]).product(), &factors[..]))
    }

    pub(super) fn foreign(&self) -> Option<&dyn ForeignKernel> {
        if let Term::Foreign(kernel) = &self.signal { Some(kernel.as_ref()) } else { None }
    }
}

impl Term {
    pub(super) fn parts(&self) -> &[Self] {
        match self {
            Self::Sum(parts) | Self::Product(parts) => parts,
            Self::Power(inner, _) | Self::Exp(inner) | Self::On(inner, _) => {
                std::slice::from_ref(inner)
            }
            Self::Constant(_) | Self::Radial(..) | Self::Kernel(..) | Self::Foreign(_) => &[],
        }
    }

    fn kernel(&self, values: &[f64]) -> Result<Kernel> {
        let parts: Vec<_> =
            self.parts().iter().map(|part| part.kernel(values)).collect::<Result<_>>()?;
        let joined = |join: fn(Kernel, Kernel) -> Kernel, empty| {
            parts.into_iter().reduce(join).unwrap_or(Kernel::constant(empty))
        };
        Ok(match self {
            Self::Constant(at) => Kernel::constant(values[*at]),
            Self::Radial(profile, lengths) => match pick(values, lengths)[..] {
                [length] => profile.kernel(length, values),
                ref each => profile.kernel(1.0, values).with_lengths(each),
            },
            Self::Kernel(kernel, own) if own.is_empty() => kernel.clone(),
            Self::Kernel(kernel, own) => kernel.with_continuous_values(&pick(values, own))?,
            Self::Foreign(kernel) => {
                kernel.kernel(&Vec::from_iter(values.iter().map(|v| v.ln())))?
            }
            Self::Sum(_) => joined(Kernel::add, 0.0),
            Self::Product(_) => joined(Kernel::mul, 1.0),
            Self::Power(inner, power) => match **inner {
                Self::Constant(at) => Kernel::constant(values[at].powf((*power).into())),
                _ => joined(Kernel::mul, 1.0).pow(*power),
            },
            Self::Exp(_) => joined(Kernel::mul, 1.0).exp(),
            Self::On(_, columns) => joined(Kernel::mul, 1.0).on(columns.iter().cloned()),
        })
    }
}

impl Profile {
    /// Whether the kernel is a function of the squared Euclidean distance.
    pub(super) fn is_squared(self) -> bool {
        !matches!(self, Self::Laplacian)
    }

    /// That function, at a length of 1.
    pub(super) fn function(self, values: &[f64]) -> Function {
        self.kernel(1.0, values).formula().expect("every profile is a leaf on numbers").1
    }

    fn kernel(self, length: f64, values: &[f64]) -> Kernel {
        match self {
            Self::Rbf => Kernel::rbf(0.5 / (length * length)),
            Self::Laplacian => Kernel::laplacian(length.recip()),
            Self::Matern(nu) => Kernel::matern(nu, length),
            Self::RationalQuadratic(alpha) => Kernel::rational_quadratic(values[alpha], length),
            Self::Periodic(width) => Kernel::periodic(length, values[width]),
        }
    }
}

pub(super) fn pick(values: &[f64], positions: &[usize]) -> Vec<f64> {
    positions.iter().map(|&at| values[at]).collect()
}
