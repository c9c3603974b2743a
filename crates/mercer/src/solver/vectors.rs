//! The two operations on vectors that every iterative solver needs.

/// Summed in eight lanes, so that the compiler can use vector instructions.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Adds `scale` times `values` to `out`.
#[inline]
pub(crate) fn add_scaled(out: &mut [f64], scale: f64, values: &[f64]) {
    out.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}
