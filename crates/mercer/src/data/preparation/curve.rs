//! Rising curves that take the skew out of a column of numbers.

use std::sync::Arc;

use super::Scaling;

/// No training value's rank is off by more than one part in this many.
const RANK_RESOLUTION: f64 = 128.0;
/// Beside zeros, this share of a column's other values lies below the logarithm's unit. The very
/// smallest may be a rounding error, which would put 0 far from everything else.
const SHARE_BELOW_UNIT: f64 = 0.05;

/// A strictly rising function of all numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum Curve {
    /// x itself.
    Straight,
    /// x / `unit` between −`unit` and `unit`, and ±(1 + ln |x / `unit`|) beyond.
    Log {
        /// The size from which the curve is a logarithm. It is above 0.
        unit: f64,
    },
    /// The line through two or more (value, rank) knots, which rise in both. At d times the width
    /// of an end segment beyond that end, it has gone on by [`Curve::TAIL`] · ln(1 + d).
    Ranks(Arc<[(f64, f64)]>),
}

impl Curve {
    /// Small enough that an outlier ranks with the extreme training value, and large enough that
    /// its own value can be recovered.
    pub const TAIL: f64 = 1e-3;

    /// The curve that `scaling` gives to (value, weight) pairs, which are not all one value.
    pub(super) fn learn(scaling: Scaling, pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let pairs = pairs.filter(|&(value, weight)| !value.is_nan() && weight > 0.0);
        match scaling {
            Scaling::None | Scaling::Standard | Scaling::Range => Self::Straight,
            Scaling::Log => Self::Log { unit: log_unit(pairs.collect()) },
            Scaling::Quantile => match knots(&distinct_ranks(pairs.collect())) {
                knots if knots.len() < 2 => Self::Straight,
                knots => Self::Ranks(knots.into()),
            },
        }
    }

    #[inline]
    pub(super) fn apply(&self, value: f64) -> f64 {
        match self {
            Self::Straight => value,
            Self::Log { unit } if value.abs() <= *unit => value / unit,
            Self::Log { unit } => (1.0 + (value.abs().ln() - unit.ln())).copysign(value),
            Self::Ranks(knots) => {
                let (low, high) = segment(knots, |knot| knot.0 <= value);
                let along = (value / 2.0 - low.0 / 2.0) / (high.0 / 2.0 - low.0 / 2.0);
                match along.clamp(f64::MIN, f64::MAX) {
                    along if along < 0.0 => low.1 - Self::TAIL * (-along).ln_1p(),
                    along if along > 1.0 => high.1 + Self::TAIL * along.ln(),
                    along => low.1 + along * (high.1 - low.1),
                }
            }
        }
    }

    pub(super) fn undo(&self, height: f64) -> f64 {
        match self {
            Self::Straight => height,
            Self::Log { unit } if height.abs() <= 1.0 => height * unit,
            Self::Log { unit } => (height.abs() - 1.0 + unit.ln()).exp().copysign(height),
            Self::Ranks(knots) => {
                let (low, high) = segment(knots, |knot| knot.1 <= height);
                let along = if height < low.1 {
                    -((low.1 - height) / Self::TAIL).exp_m1()
                } else if height > high.1 {
                    ((height - high.1) / Self::TAIL).exp()
                } else {
                    (height - low.1) / (high.1 - low.1)
                };
                2.0 * (low.0 / 2.0 + along * (high.0 / 2.0 - low.0 / 2.0))
            }
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Straight => true,
            Self::Log { unit } => unit.is_finite() && *unit > 0.0,
            Self::Ranks(knots) => {
                knots.len() >= 2
                    && knots.iter().all(|knot| knot.0.is_finite() && (0.0..=1.0).contains(&knot.1))
                    && knots.is_sorted_by(rises)
            }
        }
    }
}

/// Widths are taken between halves, where they cannot overflow, so it is those that must differ.
fn rises(from: &(f64, f64), to: &(f64, f64)) -> bool {
    from.0 / 2.0 < to.0 / 2.0 && from.1 < to.1
}

/// The neighbouring knots of which only the first `is_passed`, or else the two at an end.
fn segment(
    knots: &[(f64, f64)],
    is_passed: impl Fn(&(f64, f64)) -> bool,
) -> ((f64, f64), (f64, f64)) {
    let at = knots[1..knots.len() - 1].partition_point(is_passed);
    (knots[at], knots[at + 1])
}

/// Each different value in order, with its whole weight.
fn distinct(mut pairs: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let merged = |ties: &[(f64, f64)]| (ties[0].0, ties.iter().map(|tie| tie.1).sum());
    pairs.chunk_by(|a, b| a.0 == b.0).map(merged).collect()
}

/// A column of one sign gets a true logarithm throughout. One of both signs is straight over its
/// middle half, since a logarithm there would split it in two.
fn log_unit(pairs: Vec<(f64, f64)>) -> f64 {
    let has = |test: fn(f64) -> bool| pairs.iter().any(|pair| test(pair.0));
    let share = match (has(|v| v < 0.0) && has(|v| v > 0.0), has(|v| v == 0.0)) {
        (true, _) => 0.5,
        (false, true) => SHARE_BELOW_UNIT,
        (false, false) => 0.0,
    };
    let others = pairs.iter().filter(|pair| pair.0 != 0.0);
    let sizes = distinct(others.map(|&(value, weight)| (value.abs(), weight)).collect());
    let mut left = share * sizes.iter().map(|size| size.1).sum::<f64>();
    let reached = sizes.iter().find(|size| {
        left -= size.1;
        left <= 0.0
    });
    reached.map_or(1.0, |size| size.0)
}

/// Each different value of (value, weight) pairs in order, with its rank from 0 to 1. Ties take the
/// middle of the ranks that they span.
pub(crate) fn distinct_ranks(pairs: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    let distinct = distinct(pairs);
    let (total, mut below) = (distinct.iter().map(|value| value.1).sum::<f64>(), 0.0);
    let rank = |&(value, weight): &(f64, f64)| {
        let rank = (below + weight / 2.0) / total;
        below += weight;
        (value, rank)
    };
    distinct.iter().map(rank).collect()
}

/// Enough of the `ranked` values to give every other its rank.
fn knots(ranked: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut knots: Vec<(f64, f64)> = Vec::new();
    for (at, knot) in ranked.iter().enumerate() {
        let is_needed = knots.last().is_none_or(|last| {
            let is_far = |next: &(f64, f64)| next.1 - last.1 > 1.0 / RANK_RESOLUTION;
            rises(last, knot) && ranked.get(at + 1).is_none_or(is_far)
        });
        knots.extend(is_needed.then_some(*knot));
    }
    knots
}
