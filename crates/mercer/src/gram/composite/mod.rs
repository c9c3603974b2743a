//! Gram matrices made of others, one for each rule of the kernel algebra.
//!
//! Sums, multiples, normalisation and maps of the rows are linear in the values below them, so they
//! pass the fused sums and the primal forms of their parts through. Products have to see every
//! value.

mod banded;
mod constant;
mod mapped;
mod normalized;
mod pointwise;
mod scaled;
mod sum;

pub(super) use constant::Constant;
pub(super) use mapped::Mapped;
pub(super) use normalized::Normalized;
pub(super) use pointwise::{Pointwise, Then};
pub(super) use scaled::Scaled;
pub(super) use sum::Sum;

use super::{BLOCK_VALUES, Columns, Rows};
use crate::Result;
use crate::parallel::*;

/// Less work than this many values is not worth waking another thread for.
const VALUES_PER_TASK: usize = 1 << 15;

/// Runs `work` on all of `values`, a chunk at a time on each thread.
fn for_each_chunk<T: Send>(values: &mut [T], work: impl Fn(&mut [T]) + Send + Sync) {
    values.par_chunks_mut(VALUES_PER_TASK).for_each(work);
}

/// Has `fill` write the block of the first of `parts`, and merges each further one into it.
fn fill_merged<T: Copy + Default + Send + Sync>(
    parts: &[Box<dyn Columns>],
    (rows, out): (Rows, &mut [T]),
    fill: impl Fn(&dyn Columns, Rows, &mut [T]) -> Result<()>,
    merge: impl Fn(T, T) -> T + Sync,
) -> Result<()> {
    let width = parts[0].width();
    fill(parts[0].as_ref(), rows, out)?;
    if width == 0 || parts.len() == 1 {
        return Ok(());
    }
    let step = (BLOCK_VALUES / width).max(16);
    let mut block = vec![T::default(); step.min(rows.len()) * width];
    for start in (0..rows.len()).step_by(step) {
        let some = rows.slice(start..rows.len().min(start + step));
        let block = &mut block[..some.len() * width];
        for part in &parts[1..] {
            fill(part.as_ref(), some, block)?;
            let chunks = out[start * width..].par_chunks_mut(VALUES_PER_TASK);
            chunks.zip(block.par_chunks(VALUES_PER_TASK)).for_each(|(out, block)| {
                out.iter_mut().zip(block).for_each(|(a, &b)| *a = merge(*a, b));
            });
        }
    }
    Ok(())
}
