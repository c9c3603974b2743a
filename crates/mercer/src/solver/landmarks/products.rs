//! Products of matrices as wide as there are landmarks. With thousands of those a product takes
//! many seconds, so it is made in bands of rows, with a check for cancellation before each.

use mercer_linalg::{View, add_product, add_upper_product};

use crate::context::Context;
use crate::{Result, cancel};

/// About the multiplications that a core does in a cycle, in a product of matrices.
pub(super) const PRODUCTS_PER_CYCLE: f64 = 12.0;
/// A thinner band would spend its time reading the other matrix.
const THINNEST_BAND: usize = 96;

/// A B, where B has rows of `width` values, and A has a column for each of those rows.
pub(super) fn product(a: &[f64], b: &[f64], width: usize) -> Result<Vec<f64>> {
    let (inner, band) = (b.len() / width, band(width));
    let mut out = vec![0.0; a.len() / inner * width];
    for (a, out) in a.chunks(band * inner).zip(out.chunks_mut(band * width)) {
        cancel::check()?;
        add_product(out, 1.0, View::new(a, a.len() / inner, inner), View::new(b, inner, width));
    }
    Ok(out)
}

/// Adds `scale` · Aᵀ B to the upper triangle of `upper`. Both have rows of `width` values.
pub(super) fn add_symmetric_product(
    upper: &mut [f64],
    scale: f64,
    (a, b): (&[f64], &[f64]),
    width: usize,
) -> Result<()> {
    let size = band(width) * width;
    for (a, b) in a.chunks(size).zip(b.chunks(size)) {
        cancel::check()?;
        let [a, b] = [a, b].map(|rows| View::new(rows, rows.len() / width, width));
        add_upper_product(upper, scale, a.transposed(), b);
    }
    Ok(())
}

fn band(width: usize) -> usize {
    Context::between_checks((width * width) as f64 / PRODUCTS_PER_CYCLE)
        .clamp(THINNEST_BAND, 1 << 16)
}
