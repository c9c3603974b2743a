//! The size of a problem's own values, to which a solver tightens its tolerance.
//!
//! `tol` suits functions whose values differ by about 1. With targets, kernel values or a C near
//! 1e-4, a constant function would meet it.

/// Values that differ by this much or more are of ordinary size, and `tol` stays as it is. Targets
/// between 0 and 1, and the decision values of a well-regularised classifier, are above it.
pub(crate) const ORDINARY: f64 = 0.1;

/// What `tol` is multiplied by for values that differ by about `size`: 1 for an ordinary size, the
/// size itself from 0.01 down, and no jump between. A size of 0 has nothing to resolve, and gives 1.
pub(crate) fn unit_for(size: f64) -> f64 {
    if size > 0.0 { (size / ORDINARY).powi(2).max(size).min(1.0) } else { 1.0 }
}

/// The upper quartile of the magnitudes that are not 0, or 0 if all are. Unlike a mean, it is
/// moved neither by a few huge values nor by many repeated rows.
pub(crate) fn typical(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sizes: Vec<f64> = values.into_iter().map(f64::abs).filter(|&size| size > 0.0).collect();
    let Some(last) = sizes.len().checked_sub(1) else { return 0.0 };
    *sizes.select_nth_unstable_by(3 * last / 4, f64::total_cmp).1
}

/// The typical distance of `values` from their median.
pub(crate) fn deviation(mut values: Vec<f64>) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let median = *values.select_nth_unstable_by(last / 2, f64::total_cmp).1;
    typical(values.into_iter().map(|value| value - median))
}

/// Half the typical squared distance in feature space between the rows of a `size` × `size` kernel
/// matrix. It leaves out what all values have in common, such as the 1 of a very wide RBF kernel,
/// which only moves the intercept.
pub(crate) fn feature_variance(matrix: &[f64], size: usize) -> f64 {
    let k = |i: usize, j: usize| matrix[i * size + j];
    // Each row meets one other, so that a long row spoils only two of the distances.
    let pairs = (0..size).map(|i| (i, (i + 1) % size));
    typical(pairs.map(|(i, j)| k(i, i).midpoint(k(j, j)) - k(i, j)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_sizes_tighten_the_tolerance() {
        assert_eq!(
            [1e6, 1.0, 0.1, 0.05, 1e-4, 0.0].map(unit_for),
            [1.0, 1.0, 1.0, 0.25, 1e-4, 1.0]
        );
    }

    #[test]
    fn one_far_value_does_not_move_the_deviation() {
        assert_eq!(deviation(vec![8.0, 9.0, 10.0, 11.0, 12.0, 10.0, 1e9]), 2.0);
        assert_eq!(deviation(vec![3.0; 5]), 0.0);
    }
}
