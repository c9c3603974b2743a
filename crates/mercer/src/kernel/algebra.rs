//! The rules that make a valid kernel out of valid kernels.
//!
//! Sums and products are kept flat and constants become factors, so that a kernel and the parse of
//! its printed form are the same tree.

use std::ops::{Add, Mul};

use super::{Column, Kernel, Node};

impl Kernel {
    /// k(x, z)^`exponent`
    pub fn pow(self, exponent: u32) -> Self {
        Self(Node::Power(Box::new(self), exponent))
    }

    /// exp(k(x, z))
    pub fn exp(self) -> Self {
        Self(Node::Exp(Box::new(self)))
    }

    /// k(x, z) / √(k(x, x) k(z, z)), and 0 where that is 0/0.
    pub fn normalized(self) -> Self {
        Self(Node::Normalized(Box::new(self)))
    }

    /// This kernel on some columns alone, given by name or by position from 0.
    pub fn on<C: Into<Column>>(self, columns: impl IntoIterator<Item = C>) -> Self {
        Self(Node::On(Box::new(self), columns.into_iter().map(C::into).collect()))
    }

    /// The kernel whose every value is `value`, which is 0 or more.
    pub(crate) fn constant(value: f64) -> Self {
        Self(Node::Constant(value))
    }

    /// The terms of a sum, or else this kernel alone.
    pub(crate) fn terms(&self) -> &[Self] {
        if let Node::Sum(terms) = &self.0 { terms } else { std::slice::from_ref(self) }
    }

    fn into_terms(self) -> Vec<Self> {
        if let Node::Sum(terms) = self.0 { terms } else { vec![self] }
    }

    fn into_factors(self) -> Vec<Self> {
        if let Node::Product(factors) = self.0 { factors } else { vec![self] }
    }
}

fn joined(mut first: Vec<Kernel>, second: Vec<Kernel>) -> Vec<Kernel> {
    first.extend(second);
    first
}

impl Add for Kernel {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(Node::Sum(joined(self.into_terms(), other.into_terms())))
    }
}

impl Mul for Kernel {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(match (self.0, other.0) {
            (Node::Constant(a), Node::Constant(b)) => Node::Constant(a * b),
            (Node::Constant(factor), inner) | (inner, Node::Constant(factor)) => {
                Node::Scaled(factor, Box::new(Self(inner)))
            }
            (a, b) => Node::Product(joined(Self(a).into_factors(), Self(b).into_factors())),
        })
    }
}

impl Add<f64> for Kernel {
    type Output = Self;

    fn add(self, constant: f64) -> Self {
        self + Self::constant(constant)
    }
}

impl Add<Kernel> for f64 {
    type Output = Kernel;

    fn add(self, kernel: Kernel) -> Kernel {
        Kernel::constant(self) + kernel
    }
}

impl Mul<f64> for Kernel {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        self * Self::constant(factor)
    }
}

impl Mul<Kernel> for f64 {
    type Output = Kernel;

    fn mul(self, kernel: Kernel) -> Kernel {
        kernel * self
    }
}
