//! Lets the caller stop a factorisation several times a second, however large it is.

use faer::MatMut;
use rayon::prelude::*;

use crate::product::{BLOCK, split_columns};

/// The multiplications that each thread makes between two questions: a fifth of a second's worth.
const PRODUCTS_PER_WAVE: usize = 5_000_000_000;

/// Is told the share of the work that is done, and says whether to give up.
pub type ShouldStop<'a> = &'a mut dyn FnMut(f64) -> bool;

/// Runs `update` on each block of columns of the part of an `n` × `n` matrix that is still to be
/// factorised. The blocks go in waves, each after a question. `None` if the answer was to stop.
pub(crate) fn update_trailing<T: Send + Sync>(
    trailing: MatMut<T>,
    n: usize,
    should_stop: ShouldStop,
    update: impl Fn(usize, MatMut<T>) + Sync,
) -> Option<()> {
    let done = 1.0 - (trailing.ncols() as f64 / n as f64).powi(3);
    let each = (PRODUCTS_PER_WAVE / (BLOCK * BLOCK * trailing.nrows().max(1))).max(1);
    let mut blocks = split_columns(trailing);
    for wave in blocks.chunks_mut(each * rayon::current_num_threads()) {
        if should_stop(done) {
            return None;
        }
        wave.par_iter_mut()
            .with_max_len(1)
            .for_each(|(start, block)| update(*start, block.as_mut()));
    }
    Some(())
}
