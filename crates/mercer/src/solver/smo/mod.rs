//! Two-level sequential minimal optimisation, which solves every kernel SVM:
//!
//! ```text
//! maximise    tᵀβ − ε‖β‖₁ − ½ βᵀKβ
//! subject to  lower ≤ β ≤ upper,  and Σβ (or each sign's sum) staying as it starts
//! ```
//!
//! β is signed: for a classifier βᵢ = yᵢαᵢ and t = y. Each round chooses a working set of some
//! hundreds of variables, optimises it on its own tile of K, and passes the steps on to the rows
//! that are still in play. Shrinking follows Joachims (1999), and the choice of pairs Fan, Chen and
//! Lin (2005).

mod active;
mod cut_off;
mod history;
mod momentum;
mod newton;
mod problem;
mod refine;
mod round;
mod select;
mod shrink;
mod solution;
mod split;
mod state;
mod stop;
#[cfg(test)]
mod tests;
mod tile;
mod unit;
mod violators;
mod working_set;

use std::sync::Arc;

pub(crate) use problem::{Problem, Sums, Variable};
pub(crate) use solution::Solution;
pub(crate) use tile::LARGEST_TILE_BYTES;

use crate::context::Context;
use crate::gram::Gram;
use crate::{Result, Status};
use state::State;
use tile::Tiles;

pub(crate) fn solve(
    gram: &Arc<dyn Gram>,
    problem: &Problem,
    context: &Context,
) -> Result<Solution> {
    let sorted = gram.hints().ranks.map(|ranks| problem.sorted_by(ranks));
    let Some(mut state) =
        context.in_time(State::new(gram, sorted.as_ref().unwrap_or(problem), context))?
    else {
        return Ok(Solution::unstarted(problem));
    };
    let at_start = context.in_time(state.estimate_at_start())?.unwrap_or_default();
    if context.in_time(state.begin())?.is_none() {
        return Ok(state.cut_off(at_start));
    }
    Ok(match context.in_time(iterate(&mut state))? {
        Some(status) => state.into_solution(status),
        None => state.cut_off(state.estimate()),
    })
}

fn iterate(state: &mut State) -> Result<Status> {
    let mut tiles = Tiles::default();
    loop {
        if let Some(status) = state.should_stop()? {
            return Ok(status);
        }
        state.shrink();
        let parts = state.select();
        let round = tiles.optimise(state, &parts)?;
        state.apply(round)?;
    }
}
