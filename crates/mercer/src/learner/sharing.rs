//! What a learner can take over from the other fits of a search.

use std::fmt;
use std::sync::Arc;

use super::Learner;
use crate::Kernel;
use crate::gram::Gram;
use crate::solver::least_squares::Spectrum;

/// What a search has computed for several fits at once.
#[derive(Clone)]
pub(crate) struct SharedWork {
    /// The learner's kernel on the samples that it is given.
    pub(crate) gram: Arc<dyn Gram>,
    /// Its eigendecomposition, where many fits on the same rows would repay one.
    pub(crate) spectrum: Option<Arc<Spectrum>>,
}

impl fmt::Debug for SharedWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedWork").finish_non_exhaustive()
    }
}

/// How a learner uses a search's kernel matrix. It is then given all the rows, with a weight of 0 on
/// those that are held out, and must treat such a row as no row.
#[derive(Clone, Copy)]
pub(super) struct Sharing {
    /// Whether it reads only some rows of the matrix, so that a cache of rows serves it.
    pub(super) reads_some_rows: bool,
    /// The regularisation path that it lies on, if one fit's work is of use to the next.
    pub(super) path: Option<Path>,
}

/// Fits that differ in one parameter, and are made in order.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) varied: &'static str,
    /// Lower places come first. A path starts at the easy end, where the penalty is strong.
    pub(super) place: f64,
}

impl Learner {
    /// The kernel, if a search may compute its values for this learner.
    pub(crate) fn shared_kernel(&self) -> Option<&Kernel> {
        self.sharing().map(|_| self.kernel())
    }

    /// Whether it reads only some rows of a shared kernel matrix.
    pub(crate) fn reads_some_rows(&self) -> bool {
        self.sharing().is_some_and(|sharing| sharing.reads_some_rows)
    }

    /// Whether the two differ only in the strength of their penalty.
    pub(crate) fn is_on_one_path_with(&self, other: &Self) -> bool {
        let (Some(path), Some(_)) = (self.path(), other.path()) else { return false };
        self.settings().differ_only_in(other.settings(), path.varied)
    }

    pub(crate) fn place_on_path(&self) -> f64 {
        self.path().map_or(0.0, |path| path.place)
    }

    fn path(&self) -> Option<Path> {
        self.sharing()?.path
    }

    /// Whether the rows have a column for each other, so that none can be taken out of them.
    pub(crate) fn is_precomputed(&self) -> bool {
        *self.kernel() == Kernel::precomputed()
    }

    pub(crate) fn share(&mut self, work: Option<SharedWork>) {
        self.settings_mut().shared = work;
    }

    pub(crate) fn options_mut(&mut self) -> &mut crate::Options {
        &mut self.settings_mut().options
    }
}
