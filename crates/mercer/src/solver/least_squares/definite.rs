//! Solves A u = v on the assumption that A is symmetric and positive definite, by the quickest
//! method that the budget allows.

use super::rounded_factor::RoundedFactor;
use super::{ALWAYS_FACTORISED, QUICKLY_FACTORISED, Solved, System, conjugate_gradients, nystrom};
use crate::Result;
use crate::solver::watch::Limits;
use crate::solver::{Report, Status};

/// `None` if A proves not to be such a matrix, or to be singular. The status is `Converged` only if
/// the equations hold.
pub(super) fn solve(system: &System, sides: &[f64], limits: Limits) -> Result<Option<Solved>> {
    let n = system.size();
    let is_small = n <= ALWAYS_FACTORISED || (n <= QUICKLY_FACTORISED && system.fits(8));
    let rank = nystrom::rank(n, system.context.memory);
    let iterate = |precondition: &dyn Fn(&mut [f64])| {
        conjugate_gradients::solve(system, sides, precondition, limits)
    };
    let iterate_with = |sketch: nystrom::Sketch| {
        let preconditioner = sketch.into_preconditioner()?;
        iterate(&|vectors| preconditioner.apply(vectors))
    };

    let may_round = RoundedFactor::pays(system) && system.fits(2);
    let has_stalled = |solved: &Option<Solved>| {
        solved.as_ref().is_some_and(|solved| solved.report.status == Status::Stalled)
    };

    if !is_small && (may_round || system.fits(4)) {
        if let Some(sketch) = nystrom::Sketch::new(system, rank)?
            && sketch.beats_factorising(sides.len() / n, limits.tol)
        {
            return iterate_with(sketch);
        }
        if may_round && let Some(factor) = RoundedFactor::new(system)? {
            let solve = |vectors: &mut [f32]| factor.solve(vectors, n);
            let solved = iterate(&|vectors| solve_roughly(&solve, vectors, n))?;
            if !has_stalled(&solved) {
                return Ok(solved);
            }
        }
        if system.fits(4)
            && let Some(factor) = system.factorise_roughly()?
        {
            let solve = |vectors: &mut [f32]| factor.solve(vectors);
            let solved = iterate(&|vectors| solve_roughly(&solve, vectors, n))?;
            if !has_stalled(&solved) || !system.fits(8) {
                return Ok(solved);
            }
        }
    }
    if system.fits(8) {
        if let Some(factor) = system.factorise(true)? {
            let mut vectors = sides.to_vec();
            factor.solve(&mut vectors);
            drop(factor);
            let status =
                match system.context.in_time(system.confirms(&vectors, sides, limits.tol))? {
                    Some(true) => Status::Converged,
                    Some(false) => Status::Stalled,
                    None => Status::TimeLimit,
                };
            return Ok(Some(Solved { vectors, report: Report::of(status) }));
        }
        let has_failed = is_small || !system.context.out_of_time();
        if has_failed && (system.can_decompose() || !system.is_valid) {
            return Ok(None);
        }
    }
    match nystrom::Sketch::new(system, rank)? {
        Some(sketch) => iterate_with(sketch),
        None => iterate(&|_| {}),
    }
}

fn solve_roughly(solve: &dyn Fn(&mut [f32]), vectors: &mut [f64], n: usize) {
    let largest = |vector: &[f64]| vector.iter().fold(f64::MIN_POSITIVE, |top, v| top.max(v.abs()));
    let scales: Vec<f64> = vectors.chunks(n).map(largest).collect();
    let mut narrow: Vec<f32> =
        (0..vectors.len()).map(|i| (vectors[i] / scales[i / n]) as f32).collect();
    solve(&mut narrow);
    (0..vectors.len()).for_each(|i| vectors[i] = f64::from(narrow[i]) * scales[i / n]);
}
