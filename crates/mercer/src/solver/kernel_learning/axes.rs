//! The columns that a kernel is learned on, each cut into segments at its quantiles.

use std::ops::Range;

use crate::Matrix;

/// The segments of equal numbers of rows. More would let a curve fit noise.
const QUANTILES: usize = 8;
/// The share of the rows in each tail that gets a segment of its own, to hold the outliers.
const TAIL: f64 = 0.02;
/// At the start a segment's rise is mostly its share of the rows, so that skew does no harm, and
/// this much its width.
const SHARE_OF_WIDTH: f64 = 0.2;
/// Widths are compressed from this many standard deviations on.
const FAR: f64 = 4.0;

/// One column, and the knots of the rising curve that it goes through.
pub(crate) struct Axis {
    pub(crate) column: usize,
    pub(super) knots: Vec<f64>,
    /// How far the curve rises over each segment before anything is learned.
    pub(super) rises: Vec<f64>,
    /// The same for a curve that starts straight, but for its outliers.
    pub(super) widths: Vec<f64>,
}

/// Where a value lies: its segment, and how far along that.
pub(super) type Position = (u32, f32);

impl Axis {
    /// The axis of `values`, unless they are all the same. `weight` scales its first rises.
    pub(crate) fn new(column: usize, mut values: Vec<f64>, weight: f64) -> Option<Self> {
        values.sort_unstable_by(f64::total_cmp);
        let knots = knots(&values);
        if knots.len() < 2 {
            return None;
        }
        let [rises, widths] = [SHARE_OF_WIDTH, 1.0].map(|share| match knots.len() {
            2 => vec![weight],
            _ => first_rises(&values, &knots, share).iter().map(|rise| weight * rise).collect(),
        });
        Some(Self { column, knots, rises, widths })
    }

    pub(super) fn positions(&self, x: &Matrix, rows: &[u32]) -> Vec<Position> {
        let locate = |&row: &u32| {
            let (value, inner) =
                (x.row(row as usize).get(self.column), &self.knots[1..self.knots.len() - 1]);
            let segment = inner.partition_point(|&knot| knot <= value);
            let (low, high) = (self.knots[segment], self.knots[segment + 1]);
            (segment as u32, ((value - low) / (high - low)).clamp(0.0, 1.0) as f32)
        };
        rows.iter().map(locate).collect()
    }
}

/// Where each axis's segments lie among those of all the axes.
pub(super) fn spans(axes: &[Axis]) -> impl Iterator<Item = Range<usize>> {
    axes.iter().scan(0, |end, axis| {
        *end += axis.rises.len();
        Some(*end - axis.rises.len()..*end)
    })
}

fn knots(sorted: &[f64]) -> Vec<f64> {
    let last = sorted.len() - 1;
    let even = (0..=QUANTILES).map(|step| step as f64 / QUANTILES as f64);
    let mut places: Vec<usize> = even
        .chain([TAIL, 1.0 - TAIL])
        .map(|share| (share * last as f64).round() as usize)
        .collect();
    // A common value, such as 0, swallows quantiles. It gets a knot on each side, so that the curve
    // can set it apart, and the values above it get some more.
    let mut start = 0usize;
    for run in sorted.chunk_by(|a, b| a == b) {
        let end = start + run.len();
        if run.len() * QUANTILES > sorted.len() {
            places.push(start.saturating_sub(1));
            places.extend((0..3).map(|third| (end + (sorted.len() - end) * third / 3).min(last)));
        }
        start = end;
    }
    places.sort_unstable();
    let mut knots: Vec<f64> = places.into_iter().map(|place| sorted[place]).collect();
    knots.dedup();
    knots
}

fn first_rises(sorted: &[f64], knots: &[f64], share_of_width: f64) -> Vec<f64> {
    let count = sorted.len() as f64;
    // Measured on [0, 1], where squares neither overflow nor vanish.
    let unit = |value: f64| {
        (value / 2.0 - knots[0] / 2.0) / (knots[knots.len() - 1] / 2.0 - knots[0] / 2.0)
    };
    let mean = sorted.iter().map(|&value| unit(value)).sum::<f64>() / count;
    let deviation =
        (sorted.iter().map(|&value| (unit(value) - mean).powi(2)).sum::<f64>() / count).sqrt();
    let height = |&knot: &f64| {
        let below = sorted.partition_point(|&v| v < knot) + sorted.partition_point(|&v| v <= knot);
        let rank = 12f64.sqrt() * below as f64 / (2.0 * count);
        let standard = FAR * ((unit(knot) - mean) / deviation / FAR).asinh();
        share_of_width * standard + (1.0 - share_of_width) * rank
    };
    let heights: Vec<f64> = knots.iter().map(height).collect();
    heights.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
