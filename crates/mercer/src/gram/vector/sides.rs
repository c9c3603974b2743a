//! Columns with two values far apart, such as a category's indicators under a narrow RBF kernel.
//!
//! Rows on opposite sides of a few of them cannot interact, and a pair of bit masks shows that far
//! more quickly than a bounding box.

/// A column that separates rows, by its slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Separator {
    pub(super) slot: usize,
    pub(super) low: f64,
    pub(super) high: f64,
}

/// The most separators that a mask holds.
pub(super) const MOST_SEPARATORS: usize = 64;

/// For each separator, whether some rows are all at or under its low value, or all at or over its
/// high one. The first separator has the highest bit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sides {
    low: u64,
    pub(super) high: u64,
}

impl Sides {
    /// The sides of rows whose values lie between `least` and `most`.
    pub(super) fn new(separators: &[Separator], least: &[f64], most: &[f64]) -> Self {
        separators.iter().fold(Self::default(), |sides, &Separator { slot, low, high }| Self {
            low: sides.low << 1 | u64::from(most[slot] <= low),
            high: sides.high << 1 | u64::from(least[slot] >= high),
        })
    }

    /// Whether the two are on opposite sides of at least `count` separators.
    #[inline]
    pub(super) fn differ(self, other: Self, count: u32) -> bool {
        let mut opposed = (self.low & other.high) | (self.high & other.low);
        for _ in 1..count {
            opposed &= opposed.wrapping_sub(1);
        }
        opposed != 0
    }
}

/// How many separators, whichever they are, put rows a squared distance of `reach` apart.
pub(super) fn count_for(separators: &[Separator], reach: f64) -> u32 {
    let gaps = separators.iter().map(|separator| (separator.high - separator.low).powi(2));
    (reach / gaps.fold(f64::INFINITY, f64::min)).ceil().clamp(1.0, 65.0) as u32
}
