//! Solves for many α from one eigendecomposition: S K S = V Λ Vᵀ gives A⁻¹ = V (Λ + αI)⁻¹ Vᵀ.

use std::sync::{Arc, OnceLock};

use mercer_linalg::{Eigen, View, product};

use super::{Sides, Solution, System};
use crate::Result;
use crate::gram::Precision;
use crate::solver::Report;

/// A decomposition takes about as long as this many fits that factorise.
const FEWEST_FITS: usize = 24;
/// Beyond this size the fits iterate, which is quicker still.
const MOST_ROWS: usize = 2000;
/// The bytes that it takes for each entry of the matrix.
const BYTES_PER_ENTRY: usize = 48;

/// The decomposition for one kernel on one set of rows, made when first needed.
#[derive(Default)]
pub(crate) struct Spectrum(OnceLock<Option<Decomposed>>);

struct Decomposed {
    eigen: Eigen,
    /// The α and the √w of the system that was decomposed.
    alpha: f64,
    roots: Vec<f64>,
}

impl Spectrum {
    /// One for `fits` fits on the same `rows` rows, if it pays and `memory` holds it.
    pub(crate) fn for_path(fits: usize, rows: usize, memory: usize) -> Option<Arc<Self>> {
        (fits >= FEWEST_FITS && rows <= MOST_ROWS && BYTES_PER_ENTRY * rows * rows <= memory)
            .then(Arc::default)
    }

    /// As [`super::solve`], or `None` where α is too small for the decomposition's accuracy, or
    /// its answer does not hold.
    pub(crate) fn solve(
        &self,
        system: &System,
        targets: &[f64],
        intercept: bool,
        tol: f64,
    ) -> Result<Option<Solution>> {
        let n = system.size();
        // A large α would swamp the digits of K that the small ones need.
        if self.0.get().is_none() && system.alpha <= system.trace {
            let matrix = system.upper_triangle(Precision::Double, false, |value| value)?;
            let eigen = system.decompose(matrix.unwrap_or_default())?;
            let _ = self.0.set(eigen.map(|eigen| Decomposed {
                eigen,
                alpha: system.alpha,
                roots: system.roots.clone(),
            }));
        }
        let known =
            self.0.get().and_then(Option::as_ref).filter(|known| known.roots == system.roots);
        let Some(Decomposed { eigen, alpha, .. }) = known else { return Ok(None) };
        let values: Vec<f64> =
            eigen.values.iter().map(|value| value + (system.alpha - alpha)).collect();
        if values[0] <= 1e-9 * eigen.values[n - 1].abs() {
            return Ok(None);
        }
        let sides = Sides::new(system, targets, intercept);
        let (count, vectors) = (sides.vectors.len() / n, View::new(&eigen.vectors, n, n));
        let mut turned = product(View::new(&sides.vectors, count, n), vectors.transposed());
        turned.iter_mut().zip(values.iter().cycle()).for_each(|(share, value)| *share /= value);
        let solved = product(View::new(&turned, count, n), vectors);
        let holds = system.confirms(&solved, &sides.vectors, tol)?;
        Ok(holds.then(|| sides.solution(system, solved, Report::default(), None)))
    }
}
