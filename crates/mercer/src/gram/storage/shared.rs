//! The Gram matrices of many kernels on the same samples, with what they have in common computed
//! once: the distances under every γ, a string kernel inside every sum, or a whole kernel.

use std::sync::Arc;

use mercer_simd::{Function, Measure};

use super::planner::{self, whole_bytes};
use super::stored::{Stored, Values};
use crate::context::Context;
use crate::gram::Gram;
use crate::gram::build::{build, build_from};
use crate::gram::vector::VectorGram;
use crate::kernel::Node;
use crate::{Kernel, Result, Samples};

/// Something that kernels are made of.
#[derive(Clone, PartialEq)]
enum Piece {
    Measure(Measure),
    Kernel(Kernel),
}

/// The stored pieces of kernels on one set of samples.
#[derive(Default)]
pub(crate) struct SharedGrams(Vec<(Piece, Arc<Values>)>);

impl SharedGrams {
    /// Stores the expensive pieces that occur in several of `kernels`, as many as `context.memory`
    /// holds, and drops those that none uses. A kernel is listed once for each of its fits, and may
    /// be such a piece itself.
    pub(crate) fn prepare(
        &mut self,
        kernels: &[&Kernel],
        samples: &Samples,
        context: &Context,
    ) -> Result<()> {
        let mut wanted = Vec::new();
        choose(kernels, &mut wanted);
        let is_used = |piece: &Piece| kernels.iter().any(|kernel| piece.occurs_in(kernel));
        let room = context.memory / whole_bytes(samples.rows()).max(1);
        self.0.retain(|(piece, _)| is_used(piece));
        self.0.truncate(room);
        for piece in wanted {
            if self.0.len() >= room || self.find(&piece).is_some() {
                continue;
            }
            let gram = match &piece {
                Piece::Kernel(kernel) => self.gram(kernel, samples),
                Piece::Measure(measure) => {
                    let formula = (*measure, Function::Identity);
                    Ok(Arc::new(VectorGram::new(context.isa, formula, samples.numbers())) as _)
                }
            };
            let fits = piece.fits_among(kernels);
            // A kernel that fails will fail again in its own fits, which say why.
            let timed = context.all_or_nothing();
            let values = gram.and_then(|gram| {
                planner::store_for_search(gram.as_ref(), samples.rows(), fits, &timed)
            });
            context.check_observer()?;
            self.0.extend(values.ok().flatten().map(|values| (piece, Arc::new(values))));
        }
        Ok(())
    }

    /// The bytes that the stored pieces take.
    pub(crate) fn bytes(&self, samples: &Samples) -> usize {
        self.0.len() * whole_bytes(samples.rows())
    }

    /// The Gram matrix of a resolved kernel, from stored pieces where there are any.
    pub(crate) fn gram(&self, kernel: &Kernel, samples: &Samples) -> Result<Arc<dyn Gram>> {
        match self.source(kernel) {
            Some((values, f)) => Ok(Arc::new(Stored::new(values, f, build(kernel, samples)?))),
            None => match self.0.iter().find(|(piece, _)| piece.occurs_in(kernel)) {
                Some((_, stored)) => {
                    build_from(stored.isa, kernel, samples, &|part| self.gram(part, samples))
                }
                None => build(kernel, samples),
            },
        }
    }

    /// Whether every value of `kernel` among the samples comes from stored ones.
    pub(crate) fn covers(&self, kernel: &Kernel) -> bool {
        let covered = |part: &Kernel| matches!(part.0, Node::Constant(_)) || self.covers(part);
        self.source(kernel).is_some()
            || (!parts(kernel).is_empty() && parts(kernel).iter().all(covered))
    }

    /// The stored values that `kernel` is a function of, and that function.
    fn source(&self, kernel: &Kernel) -> Option<(Arc<Values>, Function)> {
        let whole = self.find(&Piece::Kernel(kernel.clone())).map(|v| (v, Function::Identity));
        whole.or_else(|| {
            kernel.formula().and_then(|(m, f)| Some((self.find(&Piece::Measure(m))?, f)))
        })
    }

    fn find(&self, piece: &Piece) -> Option<Arc<Values>> {
        self.0.iter().find(|stored| stored.0 == *piece).map(|stored| Arc::clone(&stored.1))
    }
}

impl Piece {
    /// The number of fits whose kernel this is. If it is also part of another kernel, whose sums
    /// may be slower than its own, the number is taken to be unlimited.
    fn fits_among(&self, kernels: &[&Kernel]) -> usize {
        let users = || kernels.iter().filter(|kernel| self.occurs_in(kernel));
        let is_whole = |kernel: &&Kernel| matches!(self, Self::Kernel(piece) if piece == *kernel);
        if users().all(is_whole) { users().count() } else { usize::MAX }
    }

    fn occurs_in(&self, kernel: &Kernel) -> bool {
        let is_root = match self {
            Self::Kernel(piece) => piece == kernel,
            Self::Measure(measure) => kernel.formula().is_some_and(|formula| formula.0 == *measure),
        };
        is_root || parts(kernel).iter().any(|part| self.occurs_in(part))
    }
}

/// Adds the pieces that repeat among `kernels` to `wanted`, each after those that it is made of.
fn choose(kernels: &[&Kernel], wanted: &mut Vec<Piece>) {
    let mut distinct: Vec<(&Kernel, usize)> = Vec::new();
    for &kernel in kernels {
        match distinct.iter_mut().find(|known| known.0 == kernel) {
            Some(known) => known.1 += 1,
            None => distinct.push((kernel, 1)),
        }
    }
    let inner: Vec<_> = distinct.iter().flat_map(|known| parts(known.0)).collect();
    if !inner.is_empty() {
        choose(&inner, wanted);
    }
    let measures: Vec<_> = distinct.iter().filter_map(|known| Some(known.0.formula()?.0)).collect();
    let repeated = (0..measures.len()).filter(|&at| measures[..at].contains(&measures[at]));
    wanted.extend(repeated.map(|at| Piece::Measure(measures[at])));
    let repeated = distinct.iter().filter(|known| known.1 > 1 && known.0.0 != Node::Precomputed);
    wanted.extend(repeated.map(|known| Piece::Kernel(known.0.clone())));
}

/// The kernels that `kernel` is made of, if they see the same columns as it does.
fn parts(kernel: &Kernel) -> &[Kernel] {
    if matches!(kernel.0, Node::On(..) | Node::Transformed(..)) { &[] } else { kernel.children() }
}
