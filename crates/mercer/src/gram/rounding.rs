//! How far off a sum of kernel values in reduced precision may be, row by row.
//!
//! Every Gram matrix gives each row a [scale](super::Gram::scales) s, such that
//!
//! ```text
//! |k(x, z)| ≤ s(x) s(z)    and    |rounded k(x, z) − k(x, z)| ≤ A s(x) s(z),
//! ```
//!
//! where A depends on the kernel and the arithmetic, but not on the two rows. So the error of
//! Σ βⱼ k(xⱼ, x) is at most s(x) times A Σ |βⱼ| s(xⱼ), a factor that is the same for every x.
//!
//! That factor is the worst case, in which thousands of roundings all go the same way. It is
//! hundreds of times the errors that occur, and would rule out f32 for most data. So the bound
//! says how the error grows from row to row, and the factor is measured: on a few probe rows that
//! are also summed in f64, which include those where the bound is largest and where it is tightest.

/// About the largest error of a value in single precision, and of a rough one, as a share of its
/// rows' scales.
pub(crate) const SINGLE_EPSILON: f64 = f32::EPSILON as f64;
pub(crate) const ROUGH_EPSILON: f64 = 5e-5;

/// The factor is this many times the largest that a probe shows.
const MARGIN: f64 = 4.0;
/// One probe in this many goes to the largest scales, and one to the largest terms.
const SHARE_OF_EXTREMES: usize = 8;
/// The median scale is that of at most this many rows.
const ROWS_FOR_MEDIAN: usize = 1024;

/// The error of a sum in reduced precision, as a function of the row's scale.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ErrorBound {
    per_scale: f64,
    /// Smaller scales count as this, since a short row may still meet a term that rounds coarsely.
    median_scale: f64,
}

impl ErrorBound {
    /// The bound for sums over rows with these `scales` and `coefficients`, given the position and
    /// the error of each of the [`probes`], and the `epsilon` of one value.
    pub(crate) fn measured(
        epsilon: f64,
        scales: &[f64],
        coefficients: &[f64],
        errors: impl Iterator<Item = (u32, f64)>,
    ) -> Self {
        let median_scale = median(scales);
        let shown = errors.map(|(at, error)| error.abs() / scales[at as usize].max(median_scale));
        // The probes may be lucky, and no sum is safe from the rounding of its largest term.
        let terms = coefficients.iter().zip(scales).filter(|term| *term.0 != 0.0);
        let least = terms.map(|(beta, scale)| epsilon * beta.abs() * scale);
        let factors = shown.chain(least).map(or_infinite);
        Self { per_scale: MARGIN * factors.fold(0.0, f64::max), median_scale }
    }

    /// The most that the sum for a row of this scale is taken to be off by. It is never NaN.
    pub(crate) fn at(self, scale: f64) -> f64 {
        or_infinite(self.per_scale * or_infinite(scale).max(self.median_scale))
    }

    /// The bound for the shorter half of the rows, which is the lowest for any row.
    pub(crate) fn least(self) -> f64 {
        self.at(0.0)
    }
}

/// Up to `count` of `candidates` on which to measure the error, in rising order. They are positions
/// in `scales` and `coefficients`.
///
/// The bound is largest for the longest rows. It is tightest for a row that is itself a large term
/// of the sum, since k(x, x) reaches s(x)². The other probes are spread evenly.
pub(crate) fn probes(
    candidates: &[u32],
    scales: &[f64],
    coefficients: &[f64],
    count: usize,
) -> Vec<u32> {
    if candidates.len() <= count {
        return candidates.to_vec();
    }
    let extremes = count / SHARE_OF_EXTREMES;
    let largest = |size: &dyn Fn(usize) -> f64| {
        let mut sized: Vec<_> = candidates.iter().map(|&at| (size(at as usize), at)).collect();
        sized.select_nth_unstable_by(extremes, |a, b| b.0.total_cmp(&a.0));
        sized[..extremes].iter().map(|entry| entry.1).collect::<Vec<_>>()
    };
    let mut probes = largest(&|at| scales[at]);
    probes.extend(largest(&|at| coefficients[at].abs() * scales[at]));
    probes.sort_unstable();
    probes.dedup();
    let spread = count - probes.len();
    probes.extend((0..spread).map(|k| candidates[(2 * k + 1) * candidates.len() / (2 * spread)]));
    probes.sort_unstable();
    probes.dedup();
    probes
}

/// The scales √k(x, x), which bound any valid kernel by the Cauchy–Schwarz inequality. They serve
/// where values are computed in f64, and only rounded afterwards.
pub(super) fn scales_of_valid(diagonal: Vec<f64>) -> Vec<f64> {
    diagonal.into_iter().map(|k| k.abs().sqrt()).collect()
}

/// About the median of those of `scales` that are positive.
pub(crate) fn median(scales: &[f64]) -> f64 {
    let sample = scales.iter().step_by(scales.len().div_ceil(ROWS_FOR_MEDIAN).max(1));
    let mut sample: Vec<f64> = sample.copied().filter(|&scale| scale > 0.0).collect();
    if sample.is_empty() {
        return f64::MIN_POSITIVE;
    }
    let middle = sample.len() / 2;
    *sample.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// NaN comes of an overflow, and `f64::max` would pass over it.
fn or_infinite(value: f64) -> f64 {
    if value.is_nan() { f64::INFINITY } else { value }
}
