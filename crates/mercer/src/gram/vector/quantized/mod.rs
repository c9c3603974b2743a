//! Buckets for data whose values are all whole steps above one lowest value, as are indicators,
//! small counts and pixels. Their products are exact in whole numbers, and two to twenty times
//! quicker.

mod fallback;

use std::sync::Arc;

use mercer_simd::{Levels, Measure, Packing, Panels, Totals, WordMeasure, WordRows};

use super::dense::DensePlan;
use super::packed::{Buckets, Packed, Scratch, cut};
use super::slots::Slots;
use super::strip::Strip;
use super::{Formula, Plan};
use crate::Matrix;
use crate::gram::{Columns, Rows};
use crate::parallel::*;
use fallback::QuantizedColumns;

/// With fewer rows or columns, coding them costs more than it saves.
pub(super) const FEWEST_ROWS: usize = 1000;
const FEWEST_COLUMNS: usize = 12;
/// With more, a squared distance could pass 2³¹.
const MOST_COLUMNS: usize = 32_768;
const SAMPLED_VALUES: usize = 1 << 14;
const ROWS_PER_TASK: usize = 64;
const BUCKET_ROWS: usize = 1024;
/// A strip of these many queries and packed rows stays in the first-level cache.
const STRIP_QUERIES: usize = 24;
const STRIP_WIDTH: usize = 256;

pub(super) struct QuantizedPlan {
    coder: Coder,
    /// The packed rows of `x`, and their totals.
    words: Vec<u32>,
    totals: Vec<Totals>,
}

struct Coder {
    formula: Formula,
    slots: Slots,
    levels: Levels,
    /// The words in a row.
    depth: usize,
}

impl QuantizedPlan {
    /// The plan, if all of `x` is quantized and a value then costs less than `rival` cycles.
    pub(super) fn new(formula: Formula, x: &Matrix, rival: f64) -> Option<Self> {
        let is_product = matches!(formula.measure, Measure::Dot | Measure::SquaredDistance);
        if !is_product || x.rows() < FEWEST_ROWS {
            return None;
        }
        let slots = Slots::of(x);
        let pays = |packing: &Packing| {
            let products = |cost: f64| (cost * packing.words(slots.len()) as f64) as usize;
            let cost = packing.cost(formula.isa).map(products);
            cost.is_some_and(|depth| DensePlan::expected_cost(formula, depth) < rival)
        };
        let packings = [Packing::Bits, Packing::Bytes, Packing::Halves];
        if !(FEWEST_COLUMNS..=MOST_COLUMNS).contains(&slots.len()) || !packings.iter().any(pays) {
            return None;
        }
        let (low, step, top) = guess_levels(x, &slots)?;
        if formula.measure == Measure::Dot && low != 0.0 {
            return None;
        }
        // Data that was once in f32 is off its levels by that much, which f32 could not show anyway.
        let slack = top * f64::from(f32::EPSILON);
        let packings = packings.into_iter().skip(usize::from(top > 1.0));
        packings.filter(pays).find_map(|packing| {
            let (levels, depth) =
                (Levels { packing, low, step, slack }, packing.words(slots.len()));
            Self::pack_all(Coder { formula, slots: slots.clone(), levels, depth }, x)
        })
    }

    fn pack_all(coder: Coder, x: &Matrix) -> Option<Self> {
        let mut words = vec![0; x.rows() * coder.depth];
        let rows = words.par_chunks_mut(coder.depth).enumerate().with_min_len(ROWS_PER_TASK);
        let totals: Vec<Totals> = rows
            .map_init(Vec::new, |bytes, (row, words)| {
                Some(coder.code(x, row as u32, bytes, words)?.0)
            })
            .collect::<Option<_>>()?;
        let square = coder.levels.step.powi(2);
        let radius2 = square * f64::from(totals.iter().map(|totals| totals.squares).max()?);
        (square > 1e-15 && coder.formula.single_is_safe(radius2, 1)).then_some(Self {
            coder,
            words,
            totals,
        })
    }

    fn row(&self, row: u32) -> (&[u32], Totals) {
        let depth = self.coder.depth;
        (&self.words[row as usize * depth..][..depth], self.totals[row as usize])
    }

    /// `plan` serves the rows that are not quantized.
    pub(super) fn pack(self: &Arc<Self>, columns: &[u32], plan: Plan) -> Box<dyn Columns> {
        let Coder { formula, levels, depth, .. } = self.coder;
        let spans = cut(&[columns.len()], BUCKET_ROWS);
        let bucket = |span: &std::ops::Range<usize>| {
            let mut panels = Panels::for_dense(formula.isa, span.len(), depth);
            for (index, &row) in columns[span.clone()].iter().enumerate() {
                let (words, totals) = self.row(row);
                let words = words.iter().map(|&word| levels.packing.for_panel(word));
                panels.set(index, self.coder.norm(totals), words.enumerate());
            }
            panels
        };
        let panels: Vec<_> = spans.par_iter().map(bucket).collect();
        let buckets = QuantizedBuckets { plan: Arc::clone(self), panels };
        let on_levels = Packed::new(formula, buckets, spans, None);
        Box::new(QuantizedColumns::new(on_levels, plan, columns))
    }
}

/// The lowest value, the step and the highest level that a sample of `x` suggests.
fn guess_levels(x: &Matrix, slots: &Slots) -> Option<(f64, f64, f64)> {
    let mut seen: Vec<f64> = Vec::new();
    for row in
        (0..x.rows()).step_by((x.rows() * slots.len() / SAMPLED_VALUES).clamp(1, x.rows() / 16))
    {
        for &value in slots.spread(x.row(row), Measure::Dot).0.iter() {
            let at = seen.partition_point(|&known| known < value);
            if seen.get(at) != Some(&value) {
                seen.insert(at, value);
            }
            if seen.len() > 256 {
                return None;
            }
        }
    }
    let gap = seen.windows(2).map(|pair| pair[1] - pair[0]).min_by(f64::total_cmp)?;
    let range = seen[seen.len() - 1] - seen[0];
    let top = (range / gap).round();
    (top <= 255.0).then_some((seen[0], range / top, top))
}

impl Coder {
    /// Packs a row that is quantized. Returns its totals, and what its other columns add.
    fn code(
        &self,
        x: &Matrix,
        row: u32,
        bytes: &mut Vec<u8>,
        words: &mut [u32],
    ) -> Option<(Totals, f64)> {
        let (values, outside) = self.slots.spread(x.row(row as usize), self.formula.measure);
        Some((self.levels.pack(self.formula.isa, &values, bytes, words)?, outside))
    }

    fn measure(&self) -> WordMeasure {
        let factor = if self.formula.measure == Measure::Dot { 1 } else { -2 };
        WordMeasure { packing: self.levels.packing, factor, scale: self.levels.step.powi(2) as f32 }
    }

    /// What a row adds to the measure on its own.
    fn norm(&self, totals: Totals) -> u32 {
        if self.formula.measure == Measure::Dot { 0 } else { totals.squares }
    }

    /// As [`Coder::norm`] for a query, which also makes up for the bias of the panels.
    fn offset(&self, totals: Totals) -> u32 {
        let missing = self.levels.packing.bias() * totals.sum;
        self.norm(totals).wrapping_add(missing.wrapping_mul(self.measure().factor as u32))
    }
}

struct QuantizedBuckets {
    plan: Arc<QuantizedPlan>,
    panels: Vec<Panels<u32>>,
}

impl Buckets<f32> for QuantizedBuckets {
    /// The words and the offsets of rows that are known to be quantized.
    type Queries<'a> = (Vec<u32>, Vec<(u32, f32)>);

    fn queries<'a>(&'a self, rows: Rows<'a>) -> Self::Queries<'a> {
        let (coder, mut bytes) = (&self.plan.coder, Vec::new());
        let mut words = vec![0; rows.len() * coder.depth];
        let query = |(&row, words): (&u32, &mut [u32])| {
            let (totals, outside) = match rows {
                Rows::New(x, _) => {
                    coder.code(x.numbers(), row, &mut bytes, words).expect("a row quantized")
                }
                Rows::Own(_) => {
                    let (own, totals) = self.plan.row(row);
                    words.copy_from_slice(own);
                    (totals, 0.0)
                }
            };
            (coder.offset(totals), outside as f32)
        };
        let offsets = rows.indices().iter().zip(words.chunks_mut(coder.depth)).map(query).collect();
        (words, offsets)
    }

    fn padded_rows(&self, bucket: usize) -> usize {
        self.panels[bucket].padded_rows()
    }

    fn run(
        &self,
        bucket: usize,
        (words, offsets): &Self::Queries<'_>,
        scratch: &mut Scratch<f32>,
        sink: &mut dyn FnMut(Strip<f32>),
    ) {
        let (panels, coder, Scratch { strip, near, .. }) =
            (&self.panels[bucket], &self.plan.coder, scratch);
        near.clear();
        near.extend(0..offsets.len() as u32);
        for first in (0..panels.padded_rows()).step_by(STRIP_WIDTH) {
            let span = first..panels.padded_rows().min(first + STRIP_WIDTH);
            let batches =
                words.chunks(STRIP_QUERIES * coder.depth).zip(offsets.chunks(STRIP_QUERIES));
            for (queries, (words, offsets)) in near.chunks(STRIP_QUERIES).zip(batches) {
                let values = strip.scratch(queries.len() * span.len());
                coder.measure().strip(panels, first, WordRows { words, offsets }, values);
                sink(Strip { queries, span: span.clone(), values });
            }
        }
    }
}
