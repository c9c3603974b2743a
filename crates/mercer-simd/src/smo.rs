//! The two scans in each step of sequential minimal optimisation.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::lanes::{Lanes, lanes, load, splat, store};

const LANE_NUMBERS: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The variables of a working set. All slices have one length, a multiple of the padding.
pub struct Variables<'a, T> {
    /// The gain in the objective for each unit that a variable rises, before its offset.
    pub residual: &'a mut [T],
    /// Added to the residual for a rise: −∞ where the variable cannot rise.
    pub rise: &'a [T],
    /// Added to the residual for a fall: +∞ where the variable cannot fall.
    pub fall: &'a [T],
}

/// Makes a variable's distance from `level` count by its weight.
#[derive(Clone, Copy)]
pub struct Weighting<'a, T> {
    pub weights: &'a [T],
    pub level: T,
}

/// The best variable to raise, its gain, and the least loss of lowering any.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremes {
    pub riser: usize,
    pub highest: f64,
    pub lowest: f64,
}

impl Extremes {
    /// By how much the best pair violates the conditions of the optimum.
    #[inline]
    pub fn gap(self) -> f64 {
        self.highest - self.lowest
    }
}

/// Keeps, in each lane, the largest value seen and its position.
struct Leader<S: Simd, T: Lanes> {
    value: T::Vector<S>,
    position: T::Vector<S>,
    next: T::Vector<S>,
}

impl<S: Simd, T: Lanes> Leader<S, T> {
    #[inline(always)]
    fn new(simd: S, floor: f64) -> Self {
        let next = load(simd, &LANE_NUMBERS.map(|lane| T::of(lane.into())), 0);
        Self { value: splat(simd, T::of(floor)), position: next, next }
    }

    #[inline(always)]
    fn offer(&mut self, simd: S, value: T::Vector<S>) {
        self.position = value.simd_gt(self.value).select(self.next, self.position);
        self.value = value.max(self.value);
        self.next += splat(simd, T::of(lanes::<S, T>() as f64));
    }

    /// The largest value, and the first position that has it.
    #[inline(always)]
    fn winner(self, simd: S) -> (f64, usize) {
        let best = self.value.reduce_max();
        let is_best = self.value.simd_eq(splat(simd, best));
        let first = is_best.select(self.position, splat(simd, T::of(f64::INFINITY))).reduce_min();
        (best.into(), first.into() as u32 as usize)
    }
}

/// Takes `step` × (`raised` − `lowered`) off the residuals, and finds their new extremes, which
/// are those of the weighted distances if there is a `weighting`.
#[inline(always)]
pub(crate) fn advance<S: Simd, T: Lanes>(
    simd: S,
    variables: Variables<T>,
    step: T,
    rows: [&[T]; 2],
    weighting: Option<Weighting<T>>,
) -> Extremes {
    match weighting {
        Some(weighting) => advance_as::<S, T, true>(simd, variables, step, rows, weighting),
        None => {
            let unread = Weighting { weights: variables.rise, level: step };
            advance_as::<S, T, false>(simd, variables, step, rows, unread)
        }
    }
}

#[inline(always)]
fn advance_as<S: Simd, T: Lanes, const WEIGHTED: bool>(
    simd: S,
    Variables { residual, rise, fall }: Variables<T>,
    step: T,
    [raised, lowered]: [&[T]; 2],
    Weighting { weights, level }: Weighting<T>,
) -> Extremes {
    let width = lanes::<S, T>();
    let (step, mut lowest) = (splat(simd, step), splat(simd, T::of(f64::INFINITY)));
    let mut leader = Leader::<S, T>::new(simd, f64::NEG_INFINITY);
    let offsets = rise.chunks_exact(width).zip(fall.chunks_exact(width));
    let rows = raised.chunks_exact(width).zip(lowered.chunks_exact(width));
    let residuals = residual.chunks_exact_mut(width).zip(weights.chunks_exact(width));
    for (((residual, weight), (rise, fall)), (raised, lowered)) in residuals.zip(offsets).zip(rows)
    {
        let change = load(simd, lowered, 0) - load(simd, raised, 0);
        let value = step.mul_add(change, load(simd, residual, 0));
        store::<S, T>(value, residual, 0);
        let (mut gain, mut loss) = (value + load(simd, rise, 0), value + load(simd, fall, 0));
        if WEIGHTED {
            let (weight, level) = (load(simd, weight, 0), splat(simd, level));
            (gain, loss) = ((gain - level) * weight, (loss - level) * weight);
        }
        leader.offer(simd, gain);
        lowest = loss.min(lowest);
    }
    let (highest, riser) = leader.winner(simd);
    Extremes { riser, highest, lowest: lowest.reduce_min().into() }
}

/// The variable whose fall, against the rise of one with gain `highest`, gains most: the second
/// order rule of Fan, Chen and Lin (2005).
///
/// `row` is the riser's row of the kernel matrix, and `own` its diagonal value. Curvatures under
/// `flat` count as `flat`.
#[inline(always)]
pub(crate) fn partner<S: Simd, T: Lanes>(
    simd: S,
    [residual, fall]: [&[T]; 2],
    [diagonal, row]: [&[T]; 2],
    [highest, own, flat]: [T; 3],
) -> usize {
    let width = lanes::<S, T>();
    let (highest, own, flat) = (splat(simd, highest), splat(simd, own), splat(simd, flat));
    let (zero, minus_two) = (splat(simd, T::of(0.0)), splat(simd, T::of(-2.0)));
    let mut leader = Leader::<S, T>::new(simd, -1.0);
    let losses = residual.chunks_exact(width).zip(fall.chunks_exact(width));
    let values = diagonal.chunks_exact(width).zip(row.chunks_exact(width));
    for ((residual, fall), (diagonal, row)) in losses.zip(values) {
        let slope = (highest - (load(simd, residual, 0) + load(simd, fall, 0))).max(zero);
        let curvature = minus_two.mul_add(load(simd, row, 0), own + load(simd, diagonal, 0));
        leader.offer(simd, slope * slope * curvature.max(flat).approximate_recip());
    }
    leader.winner(simd).1
}
