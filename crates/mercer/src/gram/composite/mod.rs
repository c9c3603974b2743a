//! Gram matrices made of others, one for each rule of the kernel algebra.
//!
//! Sums, normalisation and maps of the rows are linear in the values below them, so they pass the
//! fused products and the folding of their parts through. Products have to see every value.

mod constant;
mod mapped;
mod normalized;
mod pointwise;
mod sum;

pub(super) use constant::Constant;
pub(super) use mapped::Mapped;
pub(super) use normalized::Normalized;
pub(super) use pointwise::{Pointwise, Then};
pub(super) use sum::Sum;

use super::{BLOCK_VALUES, Columns, Rows};
use crate::Result;

/// Writes the block of the first of `parts`, and merges each further one into it.
fn fill_merged(
    parts: &[Box<dyn Columns>],
    rows: Rows,
    out: &mut [f64],
    merge: impl Fn(f64, f64) -> f64,
) -> Result<()> {
    let width = parts[0].width();
    parts[0].fill(rows, out)?;
    if width == 0 || parts.len() == 1 {
        return Ok(());
    }
    let step = (BLOCK_VALUES / width).max(16);
    let mut block = vec![0.0; step.min(rows.len()) * width];
    for start in (0..rows.len()).step_by(step) {
        let some = rows.slice(start..rows.len().min(start + step));
        let block = &mut block[..some.len() * width];
        for part in &parts[1..] {
            part.fill(some, block)?;
            out[start * width..].iter_mut().zip(&*block).for_each(|(a, &b)| *a = merge(*a, b));
        }
    }
    Ok(())
}
